"""Rows by group, with each group's centre, confidence region and quantile regions."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from .._base import Ints, check_choice
from .._geometry import Points
from .._inference import Center
from .._regions import Regions
from .centers import center_marks, is_unclear, unclear_reason
from .colors import DATA, INK, PAPER, SYMBOLS, group_colors
from .figures import MOST_PANELS, show_in_view, show_matrix, show_panels
from .marks import Rows, by_ties, dot_style, hemisphere_key, rose, row_dots, symbol
from .matrix import Matrix, needs_matrix
from .notes import note
from .regions import Style, outlines, percent, too_few_rows
from .scene import FEW_COLORS, Layer, Mark, Scene, in_turns
from .views import Rail, View, choose_view, read_center

# Above this many rows a group's cloud is solid. Groups then take turns, and their centres and
# curves get a white edge.
_CROWD, _TURNS = 1000, 8
# A group with less than this share of a crowd waits for the last turn, and gets larger dots.
_RARE = 0.03
# In a matrix each turn of each group is a layer of a ggplot, and costs time.
_TURNS_IN_A_MATRIX = 4
# The opacity of each of the quantile regions.
_QUANTILE_SHADE = 0.1
# No legend can tell more apart, and so many labels are usually a column of measurements.
_MOST_GROUPS = 100
# Panels are about this much smaller than a figure of one, and so are their dots.
_IN_PANELS = 0.75
#: Rows that are in no group are drawn under this name, in grey and without a centre.
NO_LABEL = "(no label)"


@dataclass(frozen=True)
class Group:
    """Some rows, their look, and what is drawn with them. A lone sample has no label."""

    label: str
    rows: Ints
    color: str
    style: str
    center: Center | None = None
    regions: Regions | None = None
    #: A lone sample's rows are grey, so that its centre stands out, unless a colour was given.
    grey: bool = False


def split(numbers: Ints, labels: list[Any], colors: Any = None) -> list[Group]:
    """Return the groups that have rows. A row's number is −1 if it is in none."""
    if len(labels) > _MOST_GROUPS:
        raise ValueError(f"groups has {len(labels):,} labels, and a plot shows {_MOST_GROUPS}.")
    palette, grey = group_colors(colors, labels), labels == [""] and colors is None
    return [
        Group(str(label), rows, palette[k], SYMBOLS[k % len(SYMBOLS)], grey=grey)
        for k, label in enumerate(labels)
        if len(rows := np.flatnonzero(numbers == k))
    ]


def rows_of(groups: list[Group]) -> tuple[Ints, Ints]:
    """Return the rows of all the groups, and the number of each row's group."""
    rows = [group.rows for group in groups]
    return np.concatenate(rows), np.repeat(np.arange(len(rows)), list(map(len, rows)))


def among(groups: list[Group], rows: Ints) -> list[Group]:
    """Return the groups with only these of their rows."""
    return [replace(group, rows=group.rows[np.isin(group.rows, rows)]) for group in groups]


def check_kind(kind: str, count: int) -> None:
    """Refuse a layout that cannot show so many groups, before anything is fitted to them."""
    if check_choice(kind, "kind", ("overlay", "panels")) == "panels" and count > MOST_PANELS:
        raise ValueError(f"That would take {count:,} panels, and the limit is {MOST_PANELS}.")


def show_groups(
    points: Points,
    groups: list[Group],
    confidence: list[float],
    style: Style,
    *,
    kind: str = "overlay",
    size: float | None = None,
    ax: Any = None,
    view: str | None = None,
    center: Any = None,
    radius: float | None = None,
    legend: bool = True,
    columns: Any = None,
    key_title: str = "",
) -> Any:
    """Draw the groups in one panel, or each in its own."""
    check_kind(kind, len(groups))
    shown = points[rows_of(groups)[0]]
    if needs_matrix(points, view, columns):
        if kind == "panels" or style.levels:
            raise ValueError('A matrix shows rows and centres. It has no levels or "panels".')
        scenes, key = group_matrix(points, groups, read_center(center, shown), columns, size)
        return show_matrix(scenes, ax, key if legend else [], key_title)
    chosen = choose_view(_with_error_bars(shown, groups, confidence), view, center, radius)

    def compose(some: list[Group], view: View, scene: Scene) -> Scene:
        scene.key_title = key_title
        scene.marks += _summaries(some, view, confidence, style)
        if style.data:
            alone = len(some) == 1 and not some[0].label
            scene.marks += rose(view, shown.vectors) if alone else []
            shrink = _IN_PANELS if kind == "panels" and size is None else 1
            marks = group_dots(view, points, some, size, rose=alone)
            scene.marks += [replace(mark, size=shrink * mark.size) for mark in marks]
        if reasons := _doubts(some, confidence, style.levels):
            scene.marks.append(note(scene, view, reasons, named=len(some) > 1))
        if kind == "panels":
            scene.marks = [replace(m, label="") if m.series else m for m in scene.marks]
        scene.marks += _key(groups, view, confidence, style) + hemisphere_key(view, shown.vectors)
        return scene

    if kind == "panels":
        titles = [group.label for group in groups]
        return show_panels(chosen, titles, lambda k, v, s: compose([groups[k]], v, s), ax, legend)
    return show_in_view(
        points.manifold, lambda: chosen, lambda v, s: compose(groups, v, s), ax, legend
    )


def _doubts(
    groups: list[Group], confidence: list[float], levels: list[float]
) -> dict[str, list[str]]:
    """Return the reasons why some groups' regions tell little, with the labels of those groups."""
    reasons: dict[str, list[str]] = {}
    for group in groups:
        if group.center is not None and is_unclear(group.center, confidence):
            reasons.setdefault(unclear_reason(group.center), []).append(group.label)
        reason = too_few_rows(0 if group.regions is None else len(group.rows), levels)
        if reason and group.label != NO_LABEL:
            reasons.setdefault(reason, []).append(group.label)
    return reasons


def _with_error_bars(rows: Points, groups: list[Group], confidence: list[float]) -> Points:
    """Add what must fit on a real axis besides the rows."""
    if rows.manifold.dim > 1 or not rows.manifold.real_columns.size:
        return rows
    centers = [group.center for group in groups if group.center is not None]
    ends = [arc.vectors for c in centers for level in confidence for arc in c.contour(level)]
    return rows.with_vectors(np.vstack([rows.vectors, *ends]))


def group_dots(
    view: View, points: Points, groups: list[Group], size: float | None = None, rose: bool = False
) -> list[Mark]:
    """Return each group's rows in its own colour and symbol, so that no tie hides a group."""
    sets = _sets(groups, size, 1 if isinstance(view, Rail) else _TURNS)
    if not isinstance(view, Rail):
        rows, numbers = rows_of(groups)
        if tied := by_ties(view.manifold.ties(points.vectors[rows]), numbers, size):
            sets = [
                (rows[part & (numbers == k)], look | _rows_look(group))
                for part, look in tied
                for k, group in enumerate(groups)
            ]
    return row_dots(view, points.vectors, sets, rose)


def group_matrix(
    points: Points,
    groups: list[Group],
    center: Points | None,
    columns: Any,
    size: float | None = None,
) -> tuple[dict[tuple[int, int], Scene], list[Mark]]:
    """Return the scenes of a matrix with the rows and the centres, and its legend."""
    rows, numbers = rows_of(groups)
    matrix = Matrix(points[rows], center, columns)
    kept = matrix.thinned(numbers)
    some = among(groups, rows[kept])
    parts = _sets(some, size, _TURNS_IN_A_MATRIX)
    sets = [(points[part], symbol(rows=part, **look)) for part, look in parts]
    key = [mark for _, mark in sets]
    for group in groups:
        if group.center is not None:
            sets.append((group.center.estimate, symbol(layer=Layer.MEDIAN, **_center(group))))
    return matrix.scenes(sets), key + _center_key(groups) + matrix.note(len(kept))


def _sets(groups: list[Group], size: float | None, n_turns: int) -> list[Rows]:
    count = sum(len(group.rows) for group in groups)
    given = {} if size is None else {"size": float(size)}
    mixed = count > _CROWD and 1 < len(groups) <= FEW_COLORS
    sets: list[list[Rows]] = []
    for group in groups:
        turns, look = in_turns(group.rows, n_turns) if mixed else [group.rows], dot_style(count)
        if mixed and len(group.rows) < _RARE * count:
            turns = [group.rows[:0]] * (n_turns - 1) + [group.rows]
            look = dot_style(int(len(group.rows) / _RARE))
        sets.append([(rows, look | given | _rows_look(group)) for rows in turns])
    return [own for turn in zip(*sets, strict=True) for own in turn]


def _rows_look(group: Group) -> dict[str, Any]:
    return {"color": DATA} if group.grey else _look(group) | {"label": group.label}


def _look(group: Group) -> dict[str, Any]:
    return {"color": group.color, "style": group.style, "series": group.label}


def _center(group: Group) -> dict[str, Any]:
    return _look(group) | {"size": 7.5, "rim": INK, "alpha": 1}


def _summaries(
    groups: list[Group], view: View, confidence: list[float], style: Style
) -> list[Mark]:
    """Return the centres and the regions. In one dimension each has a track of its own."""
    each = len(confidence) + len(style.levels)
    count, marks = each * len(groups), []
    for k, group in enumerate(groups):
        own = []
        if group.center is not None:
            own += center_marks(group.center, _center(group), view, confidence, k * each, count)
        if group.regions is not None:
            first = k * each + len(confidence)
            for mark in outlines(group.regions, view, style, first, count, _widths(style)):
                alpha = _QUANTILE_SHADE if mark.kind == "area" else 1
                own += [replace(mark, alpha=alpha)] * (mark.kind != "image")
        if len(group.rows) > _CROWD and not isinstance(view, Rail):
            marks += [_white_edge(mark) for mark in own if mark.kind != "area"]
        marks += [replace(m, color=group.color, series=group.label, label="") for m in own]
    return marks


def _white_edge(mark: Mark) -> Mark:
    if mark.kind == "lines":
        return Mark("lines", mark.xy, mark.layer, PAPER, mark.size + 1.2, alpha=0.8)
    return Mark("points", mark.xy, mark.layer, PAPER, mark.size + 2.5, mark.style)


def _widths(style: Style) -> list[float]:
    """Return the width of each quantile contour: the inner ones are the heavier."""
    return np.linspace(2.2, 0.8, len(style.levels)).tolist() if style.levels[1:] else [1.8]


def _center_key(groups: list[Group]) -> list[Mark]:
    drawn = any(group.center is not None for group in groups)
    return [symbol(PAPER, "centre", Layer.TEXT, size=7.5, rim=INK)] * drawn


def _key(groups: list[Group], view: View, confidence: list[float], style: Style) -> list[Mark]:
    """Return the entries of the legend that explain symbols and lines."""
    line = Mark("lines", np.empty((0, 2)), Layer.TEXT, DATA)
    key = _center_key(groups)
    if key:
        label = ", ".join(map(percent, confidence)) + " confidence"
        bar = isinstance(view, Rail)
        key.append(replace(line, size=1.1, style="capped" if bar else "dotted", label=label))
    if not style.data:
        key += [symbol(label=group.label, size=4.5, **_look(group)) for group in groups]
    for level, width in zip(style.levels, _widths(style), strict=False):
        key.append(replace(line, size=width, label=f"{percent(level)} of rows"))
    return key
