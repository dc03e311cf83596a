"""Plots as coordinates and colours, for base graphics and ggplot2 to paint."""

from typing import Any

import numpy as np

from .._base import draw
from .._geometry import Points
from .._plotting import (
    FILL_STRENGTH,
    NO_LABEL,
    Axis,
    Mark,
    Scene,
    Sheet,
    choose_view,
    entries,
    grid_of,
)
from ._columns import text_parts

Scenes = dict[tuple[int, int], Scene]


def figure(
    what: Any,
    options: Any,
    at: Any = None,
    under: Any = None,
    under_options: Any = (),
    rows: Any = None,
) -> dict[str, Any]:
    """Return the panels and the legend.

    Over an `under` plot they have only the new marks. With `rows`, numbered from 1, they show those
    of the points, in the view that suits them all.
    """
    sheet, painted, options = Sheet(), 0, dict(options)
    if options.get("view") == "ring":
        raise ValueError('R draws flat views only. Use view="square".')
    if at is not None:
        options["at"] = at
    if under is not None:
        draw(under, ax=sheet, **dict(under_options))
        painted = len(sheet.scenes[0, 0].marks)
    if rows is not None:
        framing = [options.get(name) for name in ("view", "center", "radius")]
        sheet.view = choose_view(what[~what.missing], *framing)
        what = what[np.array(rows, dtype=np.int64, ndmin=1) - 1]
    draw(what, ax=sheet, **options)
    scenes, in_matrix = sheet.scenes, (1, 0) in sheet.scenes
    if under is not None and len(scenes) > 1:
        raise ValueError("Only points and regions can be added to a plot of points or regions.")
    if not in_matrix:
        across = grid_of(len(scenes))[1]
        scenes = {divmod(column, across): scene for (_, column), scene in scenes.items()}
    n_rows, n_columns = np.max(list(scenes), axis=0) + 1
    return {
        "panels": [_panel(scenes, *place, painted, in_matrix) for place in sorted(scenes)],
        "rows": n_rows,
        "columns": n_columns,
        "matrix": bool(in_matrix and n_rows == n_columns),
        "key": [_look(mark) for mark in entries(sheet.key)],
        "key_title": sheet.key_title,
        "fill_strength": FILL_STRENGTH,
        "no_label": NO_LABEL,
        **_rows(
            what if isinstance(what, Points) else getattr(what, "data", getattr(what, "y", None))
        ),
    }


def _rows(points: Points | None) -> dict[str, Any]:
    if points is None:
        return {"n": 0}
    missing = np.flatnonzero(points.missing) + 1
    return {"n": len(points), "missing": missing, "dim": points.manifold.dim}


def _panel(scenes: Scenes, row: int, column: int, painted: int, in_matrix: bool) -> dict[str, Any]:
    scene = scenes[row, column]
    below, left = scenes.get((row + 1, column)), scenes.get((row, column - 1))
    most = scene.most_ticks if scene.framed else 0
    marks = sorted(scene.marks[painted:], key=lambda mark: mark.layer)
    return {
        "row": row + 1,
        "column": column + 1,
        "title": scene.title,
        "framed": scene.framed,
        "aspect": float(scene.aspect),
        "x": _axis(scene.x, most, shared=below is not None and below.x == scene.x),
        "y": _axis(scene.y, most, shared=in_matrix and left is not None and left.y == scene.y),
        "marks": [_mark(mark) for mark in marks if len(mark.xy)],
    }


def _axis(axis: Axis, most_ticks: int, shared: bool) -> dict[str, Any]:
    ticks = axis.ticks(most=most_ticks) if most_ticks and axis.ticked else np.empty(0)
    return {
        "limits": np.array([axis.low, axis.high], dtype=float),
        "title": axis.title,
        "ticks": ticks,
        "labels": [axis.label(tick) for tick in ticks],
        "labelled": not shared,
        "real": axis.angle is None and len(ticks) > 0,
    }


def _look(mark: Mark) -> dict[str, Any]:
    names = ("kind", "size", "style", "hollow", "rim", "label", "series")
    look = {name: getattr(mark, name) for name in names}
    return look | {"color": mark.color[:7], "alpha": mark.opacity}


def _mark(mark: Mark) -> dict[str, Any]:
    parts = {**_look(mark), "x": mark.xy[:, 0], "y": mark.xy[:, 1]}
    if mark.rows is not None:
        parts["rows"] = mark.rows + 1
    if mark.colors is not None:
        parts["colors"] = text_parts(*mark.row_colors)
    if mark.anchors is not None:
        parts |= {"texts": mark.texts, "hjust": mark.anchors[:, 0], "vjust": mark.anchors[:, 1]}
    return parts
