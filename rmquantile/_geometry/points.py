"""Points that know their space and their coordinates."""

from collections.abc import Iterator, Sequence
from copy import copy
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from .._base import (
    MAX_ROWS,
    Bools,
    Floats,
    Index,
    Message,
    Seed,
    aligned,
    check_choice,
    check_length,
    check_weights,
    positions,
    printable,
    read_mask,
    refuse_rows,
)
from .charts import Chart
from .descriptions import chart_from_description, plain_chart
from .manifold import Manifold, frechet_mean

if TYPE_CHECKING:
    from pandas import DataFrame

# A line of text has room for so many coordinates.
_MOST_LISTED = 12
_DIALS = {"compass": "bearings", "clock": "times of day", "calendar": "times of year"}


class Points:
    """Rows of points that know their space and their coordinates.

    Make them with `circle`, `torus`, `sphere`, `latlon`, `decinc`, `planes`, `rotations`, `real`,
    `compass`, `time_of_day`, `time_of_year` or `product`.
    They are immutable. ``len(y)`` counts the rows, and ``y[rows]`` takes a number, a
    slice, a list of numbers, a mask, or a pandas Index of labels. A row with a missing coordinate
    is kept, for ``nan_policy`` to deal with.

    Attributes
    ----------
    manifold : Manifold
        The space.
    vectors : ndarray
        The factors' unit vectors side by side, one row for each point. Axes in the plane have
        that of the doubled angle, rotations a quaternion (x, y, z, w), and a real factor its value.
    row_labels : pandas.Index or None
        The labels of the rows, if they came from pandas. Tables of results have them too.
    index : pandas.Index or None
        The same, for matching: groups, weights, covariates and other points that have these labels
        in another order are put in this one. It is None once ``y[rows]`` has reordered the rows, as
        for a shuffled control, and they are then matched by position.

    Examples
    --------
    >>> import rmquantile as rq
    >>> wind = rq.circle([360, 10, 350, 20, 40, 90, 180], units="degrees")
    >>> wind
    <7 points on S¹: angle>
    >>> wind[:3].coordinates, wind.resolution
    (array([  0.,  10., 350.]), 10.0)
    """

    index: Index = None
    row_labels: Index = None

    def __init__(
        self,
        charts: Sequence[Chart],
        vectors: Floats,
        columns: Floats | None = None,
        index: Index = None,
    ) -> None:
        self.index = self.row_labels = index
        self.charts = tuple(charts)
        self.manifold = Manifold(chart.factor for chart in charts)
        rows = np.reshape(vectors, (-1, self.manifold.width))
        self.vectors = _frozen(self.manifold.canonical(rows))
        if columns is not None:
            self.columns = _frozen(columns)

    @classmethod
    def on(cls, manifold: Manifold, vectors: Floats) -> "Points":
        """Wrap unit vectors: circles get radians in [-π, π), and spheres Cartesian coordinates."""
        numbered = len(manifold.factors) > 1
        charts = [plain_chart(f, str(k) * numbered) for k, f in enumerate(manifold.factors, 1)]
        return cls(charts, vectors)

    @classmethod
    def from_description(cls, description: list[dict[str, Any]], vectors: Floats) -> "Points":
        """Wrap unit vectors in the coordinates that `describe` gave."""
        return cls([chart_from_description(chart) for chart in description], vectors)

    def describe(self) -> list[dict[str, Any]]:
        """Return the coordinate system as plain values, for JSON."""
        return [chart.describe() for chart in self.charts]

    @cached_property
    def columns(self) -> Floats:
        """The coordinates as a table, also when there is only one column."""
        factors = zip(self.charts, self.manifold.slices, strict=True)
        return _frozen(np.hstack([chart.to_columns(self.vectors[:, s]) for chart, s in factors]))

    @property
    def coordinates(self) -> Any:
        """The points in the form that they came in; one-dimensional for a circle."""
        return self.charts[0].present(self.columns) if len(self.charts) == 1 else self.columns

    @property
    def names(self) -> tuple[str, ...]:
        """The name of each coordinate."""
        return tuple(name for chart in self.charts for name in chart.names)

    @property
    def resolution(self) -> float | Floats:
        """The step to which each coordinate is rounded, or 0; one number for a circle."""
        steps = [step for chart in self.charts for step in chart.steps]
        return steps[0] if len(steps) == 1 else np.array(steps)

    @property
    def missing(self) -> Bools:
        """Which rows lack a coordinate."""
        return np.isnan(self.vectors @ np.ones(self.manifold.width))

    @cached_property
    def complete(self) -> bool:
        """Whether no row lacks a coordinate."""
        return not self.missing.any()

    def frechet_mean(
        self, weights: ArrayLike | None = None, *, nan_policy: str = "raise"
    ) -> "Points":
        """Return the point of least mean squared geodesic distance, equation (2.11).

        On circles it is exact. On a sphere it is provably the global minimum unless the data are
        diffuse, and then it is the best of seven descents from well-separated starts. Diffuse
        axes and rotations get up to 17 descents, or one from the best start in large problems.

        Examples
        --------
        >>> import rmquantile as rq
        >>> rq.circle([350, 10, 30], units="degrees").frechet_mean()
        <1 point on S¹: angle = 10>
        """
        keep, mass = weighted_rows(self, "y", weights, "weights", nan_policy)
        return self.with_vectors(frechet_mean(self.manifold, self.vectors[keep], mass))

    def with_vectors(self, vectors: Floats) -> "Points":
        """Return other unit vectors of the same space, unrounded, in these coordinates."""
        exact = [
            replace(chart, steps=(0.0,) * len(chart.steps), guessed=()) for chart in self.charts
        ]
        return Points(exact, vectors)

    def with_index(self, index: Index, matched: bool = True) -> "Points":
        """Return the same rows with these labels, which are for results alone unless `matched`."""
        labelled = copy(self)
        labelled.index, labelled.row_labels = index if matched else None, index
        return labelled

    def labelled_like(self, other: "Points") -> "Points":
        """Return the same rows with the labels of others."""
        return self.with_index(other.row_labels, other.index is not None)

    def check_cells(self) -> None:
        """Ask for ``resolution=`` if it is unclear which cells the rows stand for."""
        for chart in self.charts:
            chart.check_cells()

    def round_like(self, vectors: Floats) -> "Points":
        """Return other unit vectors of the same space, rounded as these points are."""
        self.check_cells()
        parts = Points(self.charts, vectors)._parts()
        return Points.from_parts(self.charts, [chart.round(part) for chart, part in parts])

    def jitter(self, rng: Seed = None) -> "Points":
        """Return the points, each moved to a uniformly random place in its rounding cell."""
        self.check_cells()
        rng = np.random.default_rng(rng)
        moved = [chart.to_vectors(chart.jitter(part, rng)) for chart, part in self._parts()]
        return self.with_vectors(np.hstack(moved)).labelled_like(self)

    def shifted(self, vectors: Floats, fractions: Floats) -> Floats:
        """Move vectors of this space along each coordinate, by fractions of its rounding step."""
        self.check_cells()
        parts = zip(
            Points(self.charts, vectors)._parts(),
            Points(self.charts, vectors, fractions)._parts(),
            strict=True,
        )
        moved = [chart.shifted(columns, own) for (chart, columns), (_, own) in parts]
        return Points.from_parts(self.charts, moved).vectors

    def repeat(self, counts: ArrayLike) -> "Points":
        """Return each row as often as its count says, as for a table of frequencies.

        Examples
        --------
        >>> import rmquantile as rq
        >>> rq.circle([0, 90, 180], units="degrees").repeat([2, 0, 1]).coordinates
        array([  0.,   0., 180.])
        """
        times = check_weights(counts, "counts", len(self), self.index)
        refuse_rows(np.isnan(times), "counts has missing values in {rows}.")
        refuse_rows(
            times % 1 != 0, "counts is not a whole number in {rows}. For shares, use weights=."
        )
        if times.sum() > MAX_ROWS:
            raise ValueError(
                f"counts add up to {times.sum():,.0f} rows, and the limit is {MAX_ROWS:,}."
            )
        return self[np.repeat(np.arange(len(self)), times.astype(np.int64))]

    def antipodes(self, where: ArrayLike | None = None) -> "Points":
        """Return the opposite directions, as for a reversed polarity, rounded as these are.

        Each circle turns by half a turn, and each unit vector changes sign. An axis is its own
        opposite, and a real factor, such as a speed, stays. Rotations have no opposite.

        Parameters
        ----------
        where : array_like of bool, optional
            The rows to reverse. By default all are.

        Examples
        --------
        >>> import rmquantile as rq
        >>> rq.decinc([10, 185], [-80, 75]).antipodes(where=[False, True]).coordinates
        array([[ 10., -80.],
               [  5., -75.]])
        """
        chosen = np.ones(len(self), dtype=bool)
        if where is not None:
            chosen = read_mask(where, "where", len(self), self.index)
        charts = [
            chart.reversed(bool(chosen.all())) if chosen.any() else chart for chart in self.charts
        ]
        parts = [np.where(chosen[:, None], c.opposite(part), part) for c, part in self._parts()]
        return Points.from_parts(charts, parts).labelled_like(self)

    def to_frame(self) -> "DataFrame":
        """Return the coordinates as a pandas table, with the rows' labels."""
        from pandas import DataFrame

        return DataFrame(self.columns, self.row_labels, self.names, copy=True)

    def factor(self, *indices: int) -> "Points":
        """Return the same rows on some of the factors."""
        parts = list(self._parts())
        charts = [self.charts[k] for k in indices]
        return Points.from_parts(charts, [parts[k][1] for k in indices]).labelled_like(self)

    @classmethod
    def from_parts(
        cls, charts: Sequence[Chart], parts: Sequence[Floats], index: Index = None
    ) -> "Points":
        """Make points from each chart's checked coordinates."""
        vectors = [chart.to_vectors(part) for chart, part in zip(charts, parts, strict=True)]
        return cls(charts, np.hstack(vectors), np.hstack(parts), index)

    def _parts(self) -> Iterator[tuple[Chart, Floats]]:
        start = 0
        for chart in self.charts:
            yield chart, self.columns[:, start : start + len(chart.names)]
            start += len(chart.names)

    def __len__(self) -> int:
        return len(self.vectors)

    def __getitem__(self, rows: Any) -> "Points":
        if not isinstance(rows, slice):
            several_axes = isinstance(rows, tuple)
            is_mask = getattr(getattr(rows, "dtype", None), "kind", "") == "b"
            if not is_mask:
                check_length(rows, "The selection")
                rows = positions(rows, self.row_labels)
            rows = np.atleast_1d(aligned(rows, self.index, "The mask") if is_mask else rows)
            if several_axes or rows.ndim > 1:
                raise IndexError("Points take rows only. For columns, index .coordinates.")
            if rows.size == 0:
                rows = rows.astype(np.int64)
        known = self.__dict__.get("columns")
        columns, index = (None if part is None else part[rows] for part in (known, self.row_labels))
        taken = Points(self.charts, self.vectors[rows], columns)
        return taken.with_index(index, self.index is not None and _in_order(rows, len(self)))

    def __repr__(self) -> str:
        if len(self) == 1:
            return printable(f"<1 point on {self.manifold}: {describe_point(self)}>")
        return printable(f"<{len(self):,} points on {self.manifold}: {_listed(self.names)}>")


def _in_order(rows: slice | np.ndarray, count: int) -> bool:
    if isinstance(rows, slice):
        return (rows.step or 1) > 0
    return rows.dtype == bool or not np.any(np.diff(rows % max(count, 1)) < 0)


def describe_point(point: Points) -> str:
    """Write one point in its own coordinates."""
    values = (chart.label(value) for chart, part in point._parts() for value in part[0])
    return _listed([f"{name} = {value}" for name, value in zip(point.names, values, strict=True)])


def _listed(items: Sequence[str]) -> str:
    rest = len(items) - _MOST_LISTED
    return ", ".join(items[:_MOST_LISTED]) + (f" and {rest:,} more" if rest > 0 else "")


def check_points(value: Any, name: str, like: Points | Manifold | None = None) -> Points:
    """Return `value` if it is Points, in the space of `like` and with no column out of place."""
    manifold = like.manifold if isinstance(like, Points) else like
    if not isinstance(value, Points):
        raise TypeError(
            Message(
                "{name} must be points, not {kind}: bare numbers have no units or "
                "space. Make points with circle(), torus(), sphere(), latlon() or decinc().",
                name=name,
                kind=type(value),
            )
        )
    if manifold is not None and value.manifold != manifold:
        raise ValueError(
            f"{name} is from another space: it lies on {value.manifold}, not on {manifold}."
            + _hint(value.manifold, manifold)
        )
    if isinstance(like, Points) and _is_shuffled(value, like):
        raise ValueError(
            f"{name} has the columns ({_listed(value.names)}), where the points that it goes with "
            f"have ({_listed(like.names)}). Give them in the same order. If they are meant to be "
            "swapped, rename them."
        )
    for pair in zip(value.charts, like.charts, strict=True) if isinstance(like, Points) else ():
        own, other = (_DIALS.get(getattr(chart, "dial", "")) for chart in pair)
        if own and other and own != other:
            raise ValueError(f"{name} holds {own}, and the points that it goes with hold {other}.")
    check_length(value, name)
    return value


def _is_shuffled(points: Points, like: Points) -> bool:
    """Whether the same names stand in another order, which the charts' forms do not explain."""
    if points.names == like.names or sorted(points.names) != sorted(like.names):
        return False
    return any(
        own.names != other.names if own.form == other.form else set(own.names) != set(other.names)
        for own, other in zip(points.charts, like.charts, strict=True)
    )


def check_varying(points: Points, name: str, rows: Bools | None = None) -> None:
    """Refuse a sample in which a real factor is constant in the used rows, and has no scale."""
    manifold, rows = points.manifold, ~points.missing if rows is None else rows
    for column in manifold.real_columns:
        values = points.vectors[rows, column]
        if len(values) > 1 and values.min() == values.max():
            label = points.charts[manifold.column_factors[column]].names[0]
            raise ValueError(
                f"The real factor {label} of {name} is constant: every value is {values[0]:g}. "
                "It has no spread to be scaled by, so leave it out."
            )


def _hint(given: Manifold, wanted: Manifold) -> str:
    if given.dims != wanted.dims or given.width != wanted.width or "SO(3)" in f"{given}{wanted}":
        return ""
    return Message(
        " One holds axes and the other directions. Make both with axial=True, or neither."
    )


def complete_rows(nan_policy: str, **inputs: Points | np.ndarray) -> Bools:
    """Apply `nan_policy` to inputs whose rows belong together, and return the rows to keep.

    An input is points, an array of floats with NaN, or a boolean mask of its missing rows.
    The keywords are the names that errors use.
    """
    check_choice(nan_policy, "nan_policy", ("raise", "omit"))
    lengths = {name: len(values) for name, values in inputs.items()}
    if len(set(lengths.values())) > 1:
        counts = " and ".join(f"{name} has {length:,}" for name, length in lengths.items())
        raise ValueError(f"The inputs must have the same number of rows, but {counts}.")
    keep = np.ones(max(lengths.values()), dtype=bool)
    for name, values in inputs.items():
        if isinstance(values, Points):
            missing = values.missing
        else:
            gaps = values if values.dtype == bool else np.isnan(values)
            missing = np.asarray(gaps.any(axis=tuple(range(1, gaps.ndim))))
        if nan_policy == "raise":
            advice = Message('Pass nan_policy="omit" to leave such rows out.')
            refuse_rows(missing, f"{name} has missing values in {{rows}}. " + advice)
        keep &= ~missing
    return keep


def weighted_rows(
    points: Points, name: str, weights: ArrayLike | None, weights_name: str, nan_policy: str
) -> tuple[Bools | slice, Floats | None]:
    """Check optional weights, apply `nan_policy`, and return the rows to keep and their weights."""
    if weights is None and points.complete and len(points) and nan_policy == "raise":
        return slice(None), None
    inputs: dict[str, Any] = {name: points}
    if weights is not None:
        inputs[weights_name] = check_weights(weights, weights_name, len(points), points.index)
    keep = complete_rows(nan_policy, **inputs)
    mass = None if weights is None else inputs[weights_name][keep]
    if not (keep if mass is None else mass).any():
        raise ValueError(f"{name} has too few points: it needs at least one that carries mass.")
    return keep, mass


def _frozen(array: Floats) -> Floats:
    view = np.ascontiguousarray(array, dtype=np.float64).view()
    view.flags.writeable = False
    return view
