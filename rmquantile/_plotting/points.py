"""The plots of points, alone or in groups, and of a centre."""

from dataclasses import replace
from typing import Any

import numpy as np

from .._base import Ints, aligned, check_levels, draw, read_labels
from .._geometry import Points
from .._inference import Center
from .._inference import center as find_center
from .._quantiles import quantiles
from .._ranking import MIN_POINTS
from .colors import DATA, read_colors
from .figures import show_in_view, show_matrix
from .groups import NO_LABEL, Group, check_kind, show_groups, split
from .marks import counted_dots, curves, dot_style, hemisphere_key, rose, symbol
from .matrix import Matrix, needs_matrix
from .regions import Style
from .scene import Scene
from .views import View, choose_view, read_center

CONFIDENCE = 0.95


@draw.register
def plot_points(
    points: Points,
    levels: Any = (),
    *,
    groups: Any = None,
    confidence: Any = None,
    kind: str = "overlay",
    clusters: Any = None,
    serial: bool = False,
    fill: bool = False,
    data: bool = True,
    colors: Any = None,
    color: Any = None,
    size: float | None = None,
    label: str = "",
    line: bool = False,
    **frame: Any,
) -> Any:
    """Draw the complete rows, and if asked their groups, centres and regions."""
    sure = read_confidence(confidence, groups is not None)
    style = Style.of(levels, fill, bool(data))
    hues = color if colors is None else colors
    if points.missing.all() and (frame.get("ax") is None or groups is not None or sure):
        raise ValueError("There is nothing to draw: the points have no complete rows.")
    if groups is None and not sure and not style.levels:
        if kind != "overlay" or clusters is not None or serial or fill or not data:
            raise ValueError(
                "kind, clusters, serial, fill and data need groups, confidence or levels."
            )
        hues = read_colors(aligned(hues, points.index, "color"))
        return _plot_rows(points, hues, size, str(label), line, **frame)
    if line or label:
        raise ValueError("line and label are for bare points, without groups or regions.")
    numbers, labels = np.zeros(len(points), dtype=np.int64), [""]
    if groups is not None:
        numbers, labels = _read_column(groups, "groups", points)
    found = split(np.where(points.missing, -1, numbers), labels, hues)
    if not found:
        raise ValueError("There is nothing to draw: no complete row has a group.")
    rest = np.flatnonzero((numbers < 0) & ~points.missing)
    check_kind(kind, len(found) + bool(len(rest)))
    units = None if clusters is None else _read_column(clusters, "clusters", points)[0]

    def center_of(group: Group) -> Center:
        # Rows without a direction stay, so that a series keeps its spacing.
        rows = np.flatnonzero(numbers == numbers[group.rows[0]])
        own = None if units is None else np.where(units < 0, np.nan, units)[rows]
        return find_center(points[rows], clusters=own, serial=serial, nan_policy="omit")

    centers = [center_of(group) for group in found] if sure else None
    found = with_fits(points, found, centers, style)
    if len(rest):
        found.append(Group(NO_LABEL, rest, DATA, "circle"))
    return show_groups(points, found, sure, style, kind=kind, size=size, **frame)


@draw.register
def plot_center(
    result: Center,
    levels: Any = CONFIDENCE,
    *,
    data: bool = True,
    colors: Any = None,
    **frame: Any,
) -> Any:
    """Draw the rows, their centre and its confidence regions."""
    (group,) = split(-result.data.missing.astype(np.int64), [""], colors)
    sure, style = read_confidence(levels, True), Style.of((), data=bool(data))
    return show_groups(result.data, [replace(group, center=result)], sure, style, **frame)


def read_confidence(confidence: Any, by_default: bool) -> list[float]:
    """Return the levels of the confidence regions to draw."""
    if confidence is None or isinstance(confidence, bool):
        return [CONFIDENCE] * (by_default if confidence is None else confidence)
    return np.unique(check_levels(confidence, "confidence")).tolist()


def with_fits(
    points: Points, groups: list[Group], centers: list[Center] | None, style: Style
) -> list[Group]:
    """Give the groups their centres, and quantile regions if the style has levels."""
    if centers is not None:
        groups = [replace(group, center=c) for group, c in zip(groups, centers, strict=True)]
    if style.levels and points.manifold.dim <= 2:
        groups = [
            replace(g, regions=quantiles(points[g.rows], rng=0)) if len(g.rows) >= MIN_POINTS else g
            for g in groups
        ]
    return groups


def _read_column(column: Any, name: str, points: Points) -> tuple[Ints, list[Any]]:
    numbers, labels = read_labels(column, name, points.index)
    if len(numbers) != len(points):
        raise ValueError(f"{name} has {len(numbers):,} labels for {len(points):,} points.")
    return numbers, labels


def _plot_rows(
    points: Points,
    colors: list[str] | None,
    size: float | None,
    label: str,
    line: bool,
    *,
    ax: Any = None,
    view: str | None = None,
    center: Any = None,
    radius: float | None = None,
    legend: bool = True,
    columns: Any = None,
) -> Any:
    """Draw the complete rows as dots, or as a line through them."""
    rows = np.flatnonzero(~points.missing)
    complete = points[rows]
    look: dict[str, Any] = {"size": 1.4} if line else {}
    look |= {"color": colors[0] if colors else DATA, "label": label}
    look |= {} if size is None else {"size": float(size)}
    if colors is not None and len(colors) != 1:
        if line or len(colors) != len(points):
            each = "" if line else f", or one for each of {len(points):,} rows"
            raise ValueError(f"color needs one colour{each}, and has {len(colors):,}.")
        places: dict[str, int] = {}
        codes = np.array([places.setdefault(color, len(places)) for color in colors])
        look["colors"] = codes, list(places)
    if needs_matrix(complete, view, columns):
        if line:
            raise ValueError("A matrix shows points only, and no line.")
        matrix = Matrix(complete, read_center(center, complete), columns)
        rows = rows[matrix.thinned(look["colors"][0][rows] if "colors" in look else None)]
        mark = symbol(rows=rows, **dot_style(len(rows)) | look)
        key = [mark, *matrix.note(len(rows))]
        return show_matrix(matrix.scenes([(points[rows], mark)]), ax, key if legend else [])

    def compose(shown: View, scene: Scene) -> Scene:
        vectors = complete.vectors
        if line:
            scene.marks += curves(shown, [vectors] if len(vectors) else [], **look)
            return scene
        # Only a picture of its own gets a rose, which would cover that of an earlier plot.
        scene.marks += rose(shown, vectors) if scene.marks else []
        scene.marks += counted_dots(shown, points.vectors, rows, **look)
        scene.marks += hemisphere_key(shown, vectors)
        return scene

    return show_in_view(
        points.manifold, lambda: choose_view(complete, view, center, radius), compose, ax, legend
    )
