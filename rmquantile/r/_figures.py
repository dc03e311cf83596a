"""Plots as coordinates and colours, for base graphics and ggplot2 to paint."""

from typing import Any

import numpy as np

from .._base import draw
from .._plotting import Axis, Mark, Scene, Sheet, entries

Scenes = dict[tuple[int, int], Scene]


def figure(
    what: Any, options: Any, at: Any = None, under: Any = None, under_options: Any = ()
) -> dict[str, Any]:
    """Return the panels and the legend; over an `under` plot, with only the new marks."""
    sheet, painted, options = Sheet(), 0, dict(options)
    if options.get("view") == "ring":
        raise ValueError('R draws flat views only. Use view="square".')
    if at is not None:
        options["at"] = at
    if under is not None:
        draw(under, ax=sheet, **dict(under_options))
        painted = len(sheet.scenes[0, 0].marks)
    draw(what, ax=sheet, **options)
    scenes = sheet.scenes
    if under is not None and len(scenes) > 1:
        raise ValueError("Only points and regions can be added to a plot of points or regions.")
    rows, columns = np.max(list(scenes), axis=0) + 1
    return {
        "panels": [_panel(scenes, *place, painted) for place in sorted(scenes)],
        "rows": rows,
        "columns": columns,
        "matrix": rows > 1 and rows == columns,
        "key": [_look(mark) for mark in entries(sheet.key)],
        "key_title": sheet.key_title,
    }


def _panel(scenes: Scenes, row: int, column: int, painted: int) -> dict[str, Any]:
    scene = scenes[row, column]
    below, left = scenes.get((row + 1, column)), scenes.get((row, column - 1))
    in_matrix = (1, 0) in scenes
    most = (4 if in_matrix else 6) if scene.framed else 0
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
    ticks = axis.ticks(most=most_ticks) if most_ticks else np.empty(0)
    return {
        "limits": np.array([axis.low, axis.high], dtype=float),
        "title": axis.title,
        "ticks": ticks,
        "labels": [axis.label(tick) for tick in ticks],
        "labelled": not shared,
    }


def _look(mark: Mark) -> dict[str, Any]:
    names = ("kind", "color", "size", "style", "alpha", "hollow", "label")
    return {name: getattr(mark, name) for name in names}


def _mark(mark: Mark) -> dict[str, Any]:
    parts = {**_look(mark), "x": mark.xy[:, 0], "y": mark.xy[:, 1]}
    if mark.anchors is not None:
        parts |= {"texts": mark.texts, "hjust": mark.anchors[:, 0], "vjust": mark.anchors[:, 1]}
    return parts
