"""Putting scenes on matplotlib axes, new or already in use, or on a `Sheet`."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from textwrap import wrap
from typing import Any

import numpy as np

from .._geometry import Manifold
from .scene import FEW_TICKS, Layer, Mark, Scene
from .sheet import Sheet
from .views import View

# Axes remember their view and scene under this name, so that later plots can be laid over them.
_MEMORY = "_rmquantile"
#: A page has room for so many panels, of which four fit side by side.
MOST_PANELS = 24
_MOST_ACROSS = 4
# So many letters of a title fit over one of matplotlib's panels.
_TITLE_WIDTH = 24


def grid_of(count: int) -> tuple[int, int]:
    """Return the numbers of rows and columns for some panels."""
    rows = 2 if count == _MOST_ACROSS else -(-count // _MOST_ACROSS)
    return rows, -(-count // rows)


def side_by_side(ax: Any, count: int, aspect: float = 1) -> Any:
    """Return places for panels, in reading order."""
    if isinstance(ax, Sheet):
        return np.array([Sheet(ax.scenes) for _ in range(count)])
    from . import canvas

    shape = (1, count) if ax is not None and np.size(ax) == count else grid_of(count)
    axes = canvas.panels(ax, shape, aspect).ravel()
    for spare in axes[count:]:
        spare.remove()
    return axes[:count]


def show(scene: Scene, ax: Any, legend: bool) -> Any:
    """Paint one scene on fresh axes."""
    scene.key = entries(scene.marks) if legend else []
    if isinstance(ax, Sheet):
        ax.add({(0, 0): scene})
        return ax
    from . import canvas

    ax = canvas.panels(ax, (1, 1), scene.aspect).item()
    canvas.frame(ax, scene)
    canvas.paint(ax, scene.marks)
    canvas.add_legend(ax, scene.key, scene.key_title, scene.key_place)
    return ax


def show_in_view(
    manifold: Manifold,
    choose: Callable[[], View],
    compose: Callable[[View, Scene], Scene],
    ax: Any,
    legend: bool,
    title: str = "",
) -> Any:
    """Paint in the view that the axes already show, or else in a newly chosen one."""
    view, scene, witness = getattr(ax, _MEMORY, (None, None, None))
    # Clearing matplotlib axes replaces their title, and ends the claim of the earlier view.
    if view is None or scene is None or witness is not getattr(ax, "title", None):
        view = (ax.view if isinstance(ax, Sheet) else None) or choose()
        scene = compose(view, replace(view.scene(), title=title))
        ax = show(scene, ax, legend)
        setattr(ax, _MEMORY, (view, scene, getattr(ax, "title", None)))
        return ax
    if view.manifold != manifold:
        raise ValueError(f"ax already shows {view.manifold}, and cannot show {manifold} as well.")
    added = compose(view, replace(scene, marks=[]))
    scene.marks += added.marks
    if legend:
        scene.key, scene.key_title = entries(scene.key + added.marks), added.key_title
    if not isinstance(ax, Sheet):
        from . import canvas

        canvas.paint(ax, added.marks)
        canvas.add_legend(ax, scene.key if legend else [], scene.key_title)
    return ax


def show_panels(
    view: View,
    titles: list[str],
    compose: Callable[[int, View, Scene], Scene],
    ax: Any,
    legend: bool,
) -> Any:
    """Paint a panel for each title, all in one view. The legend stands beside the last."""
    count = len(titles)
    places = [ax] if count == 1 else side_by_side(ax, count, view.scene().aspect)

    # Round panels share one caption, under the middle of the last row. R places it by itself.
    captioned = count - 1 - ((count - 1) % grid_of(count)[1] + 1) // 2

    def fill(k: int, view: View, scene: Scene) -> Scene:
        if not (scene.framed or k == captioned or isinstance(ax, Sheet)):
            scene = replace(scene, x=replace(scene.x, title=""))
        return compose(k, view, replace(scene, most_ticks=FEW_TICKS) if count > 2 else scene)

    for k, title in enumerate(titles):
        key = legend and k == count - 1
        if count > 1 and not isinstance(ax, Sheet) and "\n" not in title:
            title = "\n".join(wrap(title, _TITLE_WIDTH, break_long_words=False))
        places[k] = show_in_view(
            view.manifold, lambda: view, partial(fill, k), places[k], key, title
        )
    return places[0] if count == 1 else places


def show_matrix(
    scenes: dict[tuple[int, int], Scene], ax: Any, key: list[Mark], key_title: str = ""
) -> Any:
    """Paint a lower triangle of scenes, with ticks on its outer edges only."""
    if isinstance(ax, Sheet):
        scenes[0, 0].key, scenes[0, 0].key_title = entries(key), key_title
        ax.add(scenes)
        return ax
    from . import canvas

    size = max(scenes)[0] + 1
    axes = canvas.panels(ax, (size, size))
    for (row, column), cell in np.ndenumerate(axes):
        if column > row:
            cell.set_axis_off()
            continue
        canvas.frame(cell, scenes[row, column])
        canvas.paint(cell, scenes[row, column].marks)
        cell.tick_params(labelbottom=row == size - 1, labelleft=column == 0)
        cell.xaxis.label.set_visible(row == size - 1)
        cell.yaxis.label.set_visible(column == 0)
    canvas.add_legend(axes[0, -1], entries(key), key_title, "center" if size > 1 else "right")
    return axes


def entries(marks: list[Mark]) -> list[Mark]:
    """Return the labelled marks, each look once, and those that only explain symbols last."""
    marks = sorted(marks, key=lambda mark: mark.layer == Layer.TEXT)
    return list({(m.label, m.color, m.style): m for m in marks if m.label}.values())
