"""Putting rounded samples on one lattice, so that their recording is not taken for a difference."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from .._base import Floats, Message, irrationals
from .charts import Chart
from .columns import read_rounding
from .points import Points
from .rounding import NEAR

# A sample has a lattice of its own if finer values would all lie on it with less than this chance.
_CHANCE = 0.1
# Cells whose sizes differ by less than this ratio are equally large.
_ALIKE = 1.05
# A row that moves by less than this share of a cell has only lost the error of its last digit.
_MOVED = 0.01


class CommonLattice(NamedTuple):
    """Samples on one lattice."""

    vectors: list[Floats]
    #: The steps to which some sample was rounded further, in words; empty if none was.
    note: str
    #: Whether cells were split: rows of a finer lattice were shared among the coarser cells.
    split: bool
    #: Each factor's coordinates, with the steps of the lattice.
    charts: list[Chart]


def on_lattice(y: Points) -> Points:
    """Return rounded points exactly on their lattice, which their values may only be near."""
    if not np.any(y.resolution):
        return y
    return Points.from_parts(y.charts, [chart.round(part) for chart, part in y._parts()])


def on_common_lattice(samples: Sequence[Points]) -> CommonLattice:
    """Round complete samples of one space to the coarsest of their lattices, factor by factor."""
    factors = [_common(parts) for parts in zip(*(y._parts() for y in samples), strict=True)]
    vectors = [np.hstack(parts) for parts in zip(*(f.vectors for f in factors), strict=True)]
    notes = [factor.note for factor in factors if factor.note]
    note = ", ".join(notes[:3]) + ", and more" * (len(notes) > 3)
    charts = [factor.charts[0] for factor in factors]
    return CommonLattice(vectors, note, any(factor.split for factor in factors), charts)


def _common(parts: Sequence[tuple[Chart, Floats]]) -> CommonLattice:
    charts, tables = [_own_chart(*part) for part in parts], [table for _, table in parts]
    vectors = [chart.to_vectors(table) for chart, table in parts]
    if not any(any(chart.steps) for chart in charts):
        return CommonLattice(vectors, "", False, charts[:1])
    sizes = [_cell_sizes(chart) for chart in charts]
    # Coordinates of one kind are compared column by column, and others by their coarsest.
    alike = len({type(chart) for chart in charts}) == 1
    finest = np.min(sizes if alike else [size.max() for size in sizes], axis=0)
    believed = [_believed(*own, finest, vectors) for own in zip(charts, tables, sizes, strict=True)]
    best = max(range(len(charts)), key=lambda k: (sizes[k] @ believed[k], len(tables[k])))
    steps = np.where(believed[best], charts[best].steps, 0.0)
    target, cell = replace(charts[best], steps=tuple(steps)), (sizes[best] * believed[best]).max()

    moved = split = False
    for k, (chart, table) in enumerate(zip(charts, tables, strict=True)):
        columns = table if k == best else target.to_columns(vectors[k])
        rounded = target.round(columns)
        far = np.any(np.abs(rounded - columns) > NEAR * steps, axis=0)
        if far.any() and sizes[k].max() > _ALIKE * cell:
            continue
        target.refuse_guess(far)
        if far.any() and any(chart.steps) and k != best:
            spread = target.to_columns(chart.to_vectors(_spread_over_cells(chart, table)))
            rounded, split = np.where(far, target.round(spread), rounded), True
        moved |= bool(np.any(np.abs(rounded - columns) > _MOVED * steps))
        vectors[k] = target.to_vectors(target.round(target.to_columns(target.to_vectors(rounded))))
    note = " and ".join(f"{s:.4g} in {n}" for n, s in zip(target.names, steps, strict=True) if s)
    differ = not np.allclose([size.max() for size in sizes], cell, rtol=_ALIKE - 1, atol=0)
    note *= moved and (differ or split)
    return CommonLattice(vectors, note, split, [replace(target, guessed=())])


def _own_chart(chart: Chart, table: Floats) -> Chart:
    """A part of a table may be rounded more coarsely than the whole. That shows in its ties."""
    ordered = np.sort(table, axis=0)
    if chart.stated or chart.cycle is None or not np.any(ordered[1:] == ordered[:-1]):
        return chart
    own = read_rounding(table, chart.cycle, None)
    coarser = np.greater(own["steps"], np.multiply(chart.steps, _ALIKE))
    found: dict[str, Any] = {
        name: tuple(np.where(coarser, own[name], getattr(chart, name) or False)) for name in own
    }
    return replace(chart, **found)


def _cell_sizes(chart: Chart) -> Floats:
    """Return the length of each column's step, at a place where no coordinates degenerate."""
    factor = chart.factor
    place = factor.from_unit_cube(np.full((1, factor.dim), 0.3))
    return factor.distance(
        place, chart.to_vectors(chart.to_columns(place) + np.diag(chart.steps))
    ) * np.sign(chart.steps)


def _believed(
    chart: Chart, table: Floats, sizes: Floats, finest: Floats, samples: list[Floats]
) -> np.ndarray:
    """Return which of a sample's steps are rounding, and not the luck of a few values."""
    plain = (sizes <= _ALIKE * finest) | chart.stated
    if plain.all():
        return plain
    sites = np.array([len(np.unique(column)) for column in table.T])
    evidence = np.where(sites > 2, len(table), sites)
    unlikely = len(samples) * (finest / np.maximum(sizes, 1e-300)).clip(max=1) ** evidence < _CHANCE
    if sites.max() == 1 and np.any(unlikely & ~plain):
        _refuse_if_inside(chart, table, samples)
    return plain | (unlikely & (sites > 1))


def _refuse_if_inside(chart: Chart, table: Floats, samples: list[Floats]) -> None:
    """One repeated value does not show its step. That matters if its cell holds another sample."""
    point = chart.to_vectors(table[:1])
    for vectors in samples:
        rounded = chart.to_vectors(chart.round(chart.to_columns(vectors)))
        before, after = (
            np.mean(chart.factor.distance(point, v) < 1e-6) for v in (vectors, rounded)
        )
        if after > 0.5 > before:
            raise ValueError(
                Message(
                    "Every {name} of one sample is {value:g}, and most values of another would "
                    "be too if they were rounded as coarsely as those may be. Say how "
                    "the values were recorded, with resolution= when you make the points.",
                    name=chart.names[0],
                    value=table[0, 0],
                )
            )


def _spread_over_cells(chart: Chart, table: Floats) -> Floats:
    """Lay each cell's rows out evenly over it, whatever their order."""
    places = np.empty(len(table))
    places[np.lexsort(table.T)] = np.arange(1, len(table) + 1)
    offsets = np.outer(places, irrationals(table.shape[1])) % 1 - 0.5
    return chart.round(table) + offsets * chart.steps
