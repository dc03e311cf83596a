"""Painting scenes with matplotlib, which only this module and `tube` import."""

from dataclasses import replace
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from matplotlib.legend_handler import HandlerLine2D
from matplotlib.lines import Line2D
from matplotlib.patches import Patch, PathPatch
from matplotlib.path import Path
from matplotlib.patheffects import withStroke
from matplotlib.ticker import FuncFormatter, Locator, MaxNLocator
from matplotlib.transforms import offset_copy

from .axis import Axis
from .colors import INK
from .scene import FEW_COLORS, FEW_TICKS, Layer, Mark, Scene, in_turns

#: Users' names are text, never mathematics or TeX.
PLAIN: dict[str, Any] = {"parse_math": False, "usetex": False}

_MARKERS = {
    "circle": "o",
    "triangle": "^",
    "square": "s",
    "diamond": "D",
    "wedge": "v",
    "star": "*",
    "arrow": ">",
}
_EQUAL_AREA = {"triangle": 1.2, "wedge": 1.2, "square": 0.89, "diamond": 0.89}
_DASHES: dict[str, Any] = {"solid": "-", "dashed": (0, (3, 1.3)), "dotted": (0, (1, 1))}
# Above this many points, PDF and SVG files get them as an image.
_RASTER_FROM = 5_000
# In so many turns, colours mix to the eye as they do row by row.
_TURNS = 32
_PANEL_INCHES, _WIDEST = 4.2, 7.5
# A figure of fewer inches, as in one column of a journal, has no room for a legend at its side.
_NARROW = 4.5
# In printer's points: how far an axis's title reaches below the axes, with and without ticks.
_UNDER_TICKS, _UNDER_TITLE = 30, 13


def panels(
    ax: Any, shape: tuple[int, int], aspect: float = 1, projection: str = "rectilinear"
) -> Any:
    """Return a table of axes: those given, those that take the place of one, or a new figure's."""
    rows, columns = shape
    if ax is None:
        width = min(_PANEL_INCHES / min(aspect, 1) ** 0.65, _WIDEST) / max(rows, columns - 1) ** 0.5
        size = (columns * width + 1.3, rows * width * aspect + 0.5)
        options: dict[str, Any] = {"subplot_kw": {"projection": projection}, "layout": "compressed"}
        return plt.subplots(rows, columns, figsize=size, squeeze=False, **options)[1]
    given = np.array(ax, dtype=object).ravel()
    if not all(isinstance(one, Axes) for one in given):
        raise TypeError(f"ax must be matplotlib axes, not {type(ax).__name__}.")
    if len(given) == rows * columns and all(one.name == projection for one in given):
        return given.reshape(shape)
    if len(given) != 1 or given[0].get_subplotspec() is None:
        raise ValueError(
            f"This plot needs {rows * columns} {projection} axes, or one subplot to take the "
            f"place of, but ax has {len(given)}."
        )
    cells = given[0].get_subplotspec().subgridspec(rows, columns)
    given[0].remove()
    return cells.subplots(squeeze=False, subplot_kw={"projection": projection})


def frame(ax: Axes, scene: Scene) -> None:
    """Set the limits, shape, titles and ticks."""
    ax.set(xlim=(scene.x.low, scene.x.high), ylim=(scene.y.low, scene.y.high))
    if scene.title:
        ax.set_title(scene.title, **PLAIN)
    if scene.framed:
        ax.set_box_aspect(scene.aspect)
    else:
        ax.set(aspect="equal", frame_on=False, xticks=[], yticks=[])
    if scene.most_ticks == FEW_TICKS:
        ax.tick_params(labelsize="small")
    set_axis(ax.xaxis, scene.x, scene.most_ticks if scene.framed else 0)
    set_axis(ax.yaxis, scene.y, scene.most_ticks if scene.framed else 0)


def set_axis(target: Any, axis: Axis, most_ticks: int) -> None:
    """Give a matplotlib axis its title, and ticks that follow it when it is zoomed."""
    target.set_label_text(axis.title, **PLAIN)
    if not axis.ticked:
        target.set_ticks([])
    elif most_ticks and axis.angle is not None:
        target.set_major_locator(_AngleLocator(axis, most_ticks))
        target.set_major_formatter(FuncFormatter(_Label(axis)))
    elif most_ticks and isinstance(target.get_major_locator(), MaxNLocator):
        target.get_major_locator().set_params(nbins=most_ticks)


def paint(ax: Axes, marks: list[Mark]) -> None:
    """Draw marks, and leave the limits as they are."""
    crowded = sum(len(mark.xy) for mark in marks if mark.kind == "points") > _RASTER_FROM
    for mark in marks:
        if not len(mark.xy):
            continue
        many = crowded and mark.kind == "points" and mark.layer == Layer.DATA
        if mark.kind == "text":
            _paint_text(ax, mark)
        elif mark.kind == "image":
            extent: Any = mark.xy.T.ravel().tolist()
            limits = {"xlim": ax.get_xlim(), "ylim": ax.get_ylim()}
            ax.imshow(np.asarray(mark.pixels), origin="lower", extent=extent, zorder=_height(mark))
            ax.set(**limits)
        elif mark.kind == "area":
            ax.add_artist(PathPatch(_path(mark.xy), **_area_style(mark)))
        elif mark.colors is not None:
            _paint_colored(ax, mark, many)
        else:
            ax.add_line(Line2D(*mark.xy.T, rasterized=many, **line_style(mark)))


def add_legend(ax: Axes, entries: list[Mark], title: str = "", place: str = "right") -> None:
    """List marks to the right of the axes, below them on a narrow page, or at a place inside."""
    if not entries:
        return
    handles = [_handle(mark) for mark in entries]
    bars = [h for h, mark in zip(handles, entries, strict=True) if mark.style == "capped"]
    where: dict[str, Any] = {"loc": place, "ncols": 1 + len(handles) // 20}
    page = ax.figure.canvas.figure
    if place == "right" and len(page.axes) == 1 and page.get_figwidth() < _NARROW:
        depth = _UNDER_TICKS if len(ax.get_xticks()) else _UNDER_TITLE
        under = offset_copy(ax.transAxes, page, y=-depth, units="points")
        where = {"loc": "upper center", "bbox_to_anchor": (0.5, 0), "bbox_transform": under}
        where |= {"ncols": 2, "columnspacing": 1.2, "labelspacing": 0.25}
    elif place == "right":
        where |= {"loc": "center left", "bbox_to_anchor": (1.01, 0.5)}
    # matplotlib would drop a label that starts with an underscore, so they are written afterwards.
    legend = ax.legend(
        handles,
        ["label"] * len(handles),
        title=title or None,
        frameon=False,
        fontsize="small",
        title_fontsize="small",
        alignment="left",
        handlelength=1.6,
        handler_map=dict.fromkeys(bars, HandlerLine2D(marker_pad=0, numpoints=2)),
        **where,
    )
    legend.get_title().set(**PLAIN)
    for entry, mark in zip(legend.get_texts(), entries, strict=True):
        entry.set(text=mark.label, **PLAIN)


def line_style(mark: Mark) -> dict[str, Any]:
    """Return the properties of a Line2D that shows points or lines."""
    style: dict[str, Any] = {
        "color": mark.color[:7],
        "alpha": mark.opacity,
        "zorder": _height(mark),
    }
    if mark.kind == "lines":
        ends = {"solid_capstyle": "butt", "solid_joinstyle": "round"}
        style["color"] = mark.rim or style["color"]
        return style | ends | {"linewidth": mark.size, "linestyle": _DASHES[mark.style]}
    size = mark.size * _EQUAL_AREA.get(mark.style, 1)
    style |= {"linestyle": "none", "marker": _MARKERS[mark.style], "markersize": size}
    if mark.hollow:
        style["color"] = INK if mark.rim == INK else style["color"]
        edge = 1.1 if mark.rim else min(mark.size / 5, 0.9)
        return style | {"markerfacecolor": "white", "markeredgewidth": edge}
    rim = min(mark.size / 9, 0.8) if mark.rim else 0
    return style | {"markeredgecolor": mark.rim or "none", "markeredgewidth": rim}


def _height(mark: Mark) -> float:
    """Return a zorder below 2.5, where matplotlib draws the spines."""
    return 1 + mark.layer / 5


def _area_style(mark: Mark) -> dict[str, Any]:
    return {"facecolor": mark.color, "linewidth": 0, "alpha": mark.opacity, "zorder": _height(mark)}


def _handle(mark: Mark) -> Any:
    if mark.kind == "area":
        return Patch(**_area_style(mark))
    if mark.style == "capped":
        line = line_style(replace(mark, style="solid"))
        return Line2D([], [], marker="|", markersize=5, markeredgewidth=mark.size, **line)
    if mark.kind == "points":
        mark = replace(mark, alpha=1, size=max(mark.size, 5))
    return Line2D([], [], **line_style(mark))


def _paint_colored(ax: Axes, mark: Mark, many: bool) -> None:
    codes, palette = mark.row_colors
    if len(codes) > _RASTER_FROM and len(palette) <= FEW_COLORS:
        # Dots of one colour are several times as quick to draw.
        for rows in in_turns(np.arange(len(codes)), _TURNS):
            for k, color in enumerate(palette):
                style = line_style(replace(mark, color=color))
                ax.add_line(Line2D(*mark.xy[rows[codes[rows] == k]].T, rasterized=many, **style))
        return
    digits = "".join(palette).replace("#", "")
    rgba = np.frombuffer(bytes.fromhex(digits), np.uint8).reshape(-1, 4)[codes] / 255
    look: dict[str, Any] = {"facecolors": rgba, "linewidths": 0}
    if mark.hollow:
        look = {"facecolors": "white", "edgecolors": rgba, "linewidths": min(mark.size / 5, 0.9)}
    x, y = mark.xy.T
    ax.scatter(x, y, s=mark.size**2, zorder=_height(mark), rasterized=many, **look)


def _path(xy: np.ndarray) -> Path:
    gaps = np.isnan(xy[:, 0])
    codes = np.where(np.append(True, gaps[:-1]), Path.MOVETO, Path.LINETO)
    return Path(xy[~gaps], codes[~gaps].astype(Path.code_type))


def _paint_text(ax: Axes, mark: Mark) -> None:
    halo = [withStroke(linewidth=1.6, foreground="white", alpha=0.8)]
    sides = np.round(2 * np.asarray(mark.anchors)).astype(int)
    for (x, y), words, (across, up) in zip(mark.xy, mark.texts, sides, strict=True):
        ax.text(
            x,
            y,
            words,
            ha=("left", "center", "right")[across],
            va=("bottom", "center", "top")[up],
            color=mark.color,
            fontsize=mark.size,
            zorder=_height(mark),
            path_effects=halo if across == 1 else [],
            **PLAIN,
        )


class _AngleLocator(Locator):
    axis: Any

    def __init__(self, axis: Axis, most: int) -> None:
        self._scale, self._most = axis, most

    def __call__(self) -> Any:
        most = min(self._most, max(self.axis.get_tick_space(), FEW_TICKS))
        return self._scale.ticks(tuple(self.axis.get_view_interval()), most)


class _Label:
    """A tick's text; unlike a lambda, it lets figures be pickled."""

    def __init__(self, axis: Axis) -> None:
        self._scale = axis
        # Laying out a figure asks for each label some thirty times.
        self._known: dict[float, str] = {}

    def __call__(self, value: float, _: Any) -> str:
        if value not in self._known:
            self._known[value] = self._scale.label(value)
        return self._known[value]
