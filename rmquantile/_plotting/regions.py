"""The picture of quantile regions, and that of the grid behind them."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from .._base import Floats, Ints, Message, check_choice, check_count, check_levels
from .._geometry import Points
from .._quantiles import QuantileRegions, fit_of
from .._ranking import make_grid
from .._regions import DensityRegions, Regions, fitted_rows
from .colors import DATA, GROUPS, INK, PAPER, ramp, tint, to_rgb
from .marks import (
    Rows,
    counted_dots,
    curves,
    dot_style,
    dots,
    grey,
    hemisphere_key,
    rose,
    row_dots,
    without_inner_labels,
)
from .notes import note
from .scene import Layer, Mark, Scene, joined
from .views import Rail, Ring, View

LEVELS = (0.25, 0.5, 0.75, 0.9)
_MOST_LEVELS = 50
# With fewer rows expected beyond it than one on each side, a contour is an extrapolation.
_LEAST_BEYOND = 2
FILL_STRENGTH = 0.24


@dataclass(frozen=True)
class Style:
    """The checked options of a plot of regions; `plot` describes them."""

    levels: list[float]
    colors: list[str]
    fill: bool
    data: bool | str
    signs: int
    median: bool
    linestyle: str
    #: Whether the picture is so small that rough contours do.
    rough: bool = False

    @classmethod
    def of(
        cls,
        levels: Any = LEVELS,
        fill: bool = False,
        data: bool | str = True,
        signs: Any = 0,
        median: bool = True,
        colors: list[str] | None = None,
        linestyle: str = "solid",
    ) -> "Style":
        """Check the options. `colors` has one "#rrggbb" for each level, or one for all."""
        given = check_levels(levels, "levels").ravel()
        if len(given) > _MOST_LEVELS:
            raise ValueError(f"levels has {len(given):,} values, and the limit is {_MOST_LEVELS}.")
        ordered, places = np.unique(given, return_index=True)
        if colors is not None and len(colors) not in (1, len(given)):
            raise ValueError(f"colors needs one colour, or one for each of {len(given)} levels.")
        chosen = ramp(len(ordered)) if colors is None else [colors[k % len(colors)] for k in places]
        if isinstance(data, str):
            check_choice(data, Message("data, if not True or False,"), ("level",))
        count = 12 * signs if isinstance(signs, bool) else check_count(signs, "signs", 0)
        check_choice(linestyle, "linestyle", ("solid", "dashed"))
        return cls(ordered.tolist(), chosen, fill, data, count, median, linestyle)

    def bands(self, levels: Floats) -> list[Rows]:
        """Return the rows between each level and the one before, with a colour and a label."""
        numbers = np.searchsorted(self.levels, levels)
        looks = [
            {"color": color, "label": f"≤ {percent(level)}", "series": percent(level)}
            for level, color in zip(self.levels, self.colors, strict=True)
        ]
        looks.append({"color": tint(DATA, 0.6), "label": "beyond", "series": "beyond"})
        return [(np.flatnonzero(numbers == k), look) for k, look in enumerate(looks)]


def percent(level: float) -> str:
    """Write a level for the legend, without rounding it to 100%."""
    return f"{100 * level:.{3 if level < 0.999 else 8}g}%"


def too_few_rows(n: int, levels: list[float]) -> str:
    """Return a note on the levels that n rows cannot show, or no text."""
    # The rows cut the probability into n + 1 equal shares, on average.
    beyond = [percent(level) for level in levels if level > 1 - _LEAST_BEYOND / (n + 1) + 1e-9]
    return f"too few rows\nfor {', '.join(beyond)}" if beyond else ""


def fitted_points(regions: Regions) -> Points:
    """Return the rows of the data that take part in the fit."""
    return regions.data[fitted_rows(regions.data, regions.weights)]


def middle_of(regions: Regions) -> tuple[Points, str]:
    """Return what the regions nest around, and its name."""
    if isinstance(regions, QuantileRegions):
        return regions.median, "median"
    assert isinstance(regions, DensityRegions)
    return regions.mode, "mode"


def holds_everything(regions: Regions, level: float) -> bool:
    """Return whether a region that has no boundary is the whole space, rather than empty."""
    probes = regions.data.with_vectors(regions.manifold.lattice(9))
    return bool(regions.contains(probes, level).mean() > 0.5)


def regions_scene(regions: Regions, view: View, style: Style, scene: Scene | None = None) -> Scene:
    """Return the data with their contours, fills, sign curves and median."""
    scene = scene or view.scene()
    rows = np.flatnonzero(fitted_rows(regions.data, regions.weights))
    vectors = regions.data.vectors
    scene.marks += outlines(regions, view, style)
    if style.signs and isinstance(regions, QuantileRegions) and not isinstance(view, Rail):
        scene.marks += _sign_marks(view, _sign_curves(regions, style))
    if style.data:
        weights = None if regions.weights is None else regions.weights[rows]
        scene.marks += rose(view, vectors[rows], weights)
    if style.data == "level":
        scene.marks += _banded_dots(view, vectors, rows, regions.level(regions.data[rows]), style)
    elif style.data:
        scene.marks += counted_dots(
            view, vectors, rows, color=DATA if style.fill else grey(len(rows))
        )
    if style.median:
        middle, name = middle_of(regions)
        scene.marks += median_marks(view, middle.vectors, style, name)
    if reason := too_few_rows(len(rows), style.levels):
        scene.marks.append(note(scene, view, {reason: []}, named=False))
    scene.marks += hemisphere_key(view, vectors[rows])
    return scene


def grid_points(regions: QuantileRegions) -> Points:
    """Return the grid, in the coordinates of the data."""
    fit = fit_of(regions)
    return regions.data.with_vectors(fit.ranking.frame.invert(fit.grid.vectors))


def grid_levels(regions: QuantileRegions) -> Floats:
    """Return the level of each point of the grid."""
    fit = fit_of(regions)
    return fit.layout.folded(fit.grid.levels)


def grid_scene(
    regions: QuantileRegions, view: View, style: Style, scene: Scene | None = None
) -> Scene:
    """Return the grid, with the uniform contours and rays that the data's are the images of."""
    scene = without_inner_labels(scene or view.scene())
    fit = fit_of(regions)
    grid, frame = fit.grid, fit.ranking.frame
    vectors, layout = frame.invert(grid.vectors), grid.layout
    rays = make_grid(layout, 1440, 1, 1440).vectors
    two_sided = layout.median_dim > 0 and not layout.manifold.factors[0].signless
    for level, color in zip(style.levels, style.colors, strict=True):
        edges = [(1 - level) / 2, (1 + level) / 2] if fit.layout.bands else [level]
        rings = [frame.invert(layout.slide(rays, np.full(len(rays), edge))) for edge in edges]
        if not isinstance(view, Rail):
            name = percent(level)
            sides = [np.vstack([s, s[:1]]) for ring in rings for s in np.split(ring, 1 + two_sided)]
            scene.marks += curves(view, sides, color=color, size=1.4, label=name, series=name)
    if style.signs and not isinstance(view, Rail):
        scene.marks += _sign_marks(view, [vectors[ray] for ray in _rays(regions, style)])
    if style.data == "level" or isinstance(view, Rail):
        marks = _banded_dots(view, vectors, np.arange(len(vectors)), grid_levels(regions), style)
        scene.marks += [replace(mark, rows=None) for mark in marks]
    elif style.data:
        scene.marks += dots(view, vectors)
    if style.median:
        central = vectors[: grid.n_center] if layout.median_dim else regions.pole.vectors
        scene.marks += median_marks(view, central, style) if len(central) else []
    return scene


def outlines(
    regions: Regions,
    view: View,
    style: Style,
    first: int = 0,
    count: int | None = None,
    widths: list[float] | None = None,
) -> list[Mark]:
    """Return the contours and fills. In one dimension they take some of `count` tracks."""
    lines: list[Mark] = []
    fills: list[Mark] = []
    count = count or len(style.levels)
    contours = regions._contours(style.levels, style.rough)
    for k, (level, color) in enumerate(zip(style.levels, style.colors, strict=True)):
        edge = [piece.vectors for piece in contours[k]]
        name = percent(level)
        line: dict[str, Any] = {"color": color, "style": style.linestyle, "label": name}
        shade: dict[str, Any] = {"color": tint(color, FILL_STRENGTH), "series": name}
        if not isinstance(view, Rail):
            lines += curves(view, edge, size=widths[k] if widths else 1.4, series=name, **line)
            if style.fill and not isinstance(view, Ring):
                fills = areas(regions, view, level, edge, **shade) + fills
            continue
        arcs = [arc for ends in edge for arc in view.arcs(ends)]
        if not arcs and holds_everything(regions, level):
            arcs = [view.outline()]
        xy = view.beside(joined(arcs), view.track(first + k, count))
        width = widths[k] if widths else min(3.5, 15 / count)
        lines.append(Mark("lines", xy, Layer.CURVE, size=width, series=name, **line))
        if style.fill:
            sectors = [np.vstack([arc, view.beside(arc[[-1, 0]], -1), arc[:1]]) for arc in arcs]
            fills.insert(0, Mark("area", joined(sectors), Layer.SURFACE, **shade))
    if style.fill and isinstance(view, Ring):
        levels = regions.level(regions.data.with_vectors(view.pixels()[1]))
        palette = np.array([*(to_rgb(tint(c, FILL_STRENGTH)) for c in style.colors), (1, 1, 1)])
        fills = [view.surface(palette[np.searchsorted(style.levels, levels)], Layer.FILL)]
    return lines + fills


def areas(
    regions: Regions, view: View, level: float, edge: list[Floats], **look: Any
) -> list[Mark]:
    """Return what can be seen of the region that has this edge."""
    marks = []
    for sheet in filter(None, (view, view.back)):
        middle = regions.data.with_vectors(sheet.middle())
        holds = regions.contains(middle, level).item() if edge else holds_everything(regions, level)
        marks.append(Mark("area", joined(sheet.area(edge, holds)), Layer.FILL, **look))
    return marks


def _banded_dots(
    view: View, vectors: Floats, rows: Ints, levels: Floats, style: Style
) -> list[Mark]:
    common = {"size": dot_style(len(rows))["size"], "alpha": 0.9, "label": ""}
    sets = [(rows[part], look | common) for part, look in reversed(style.bands(levels))]
    return row_dots(view, vectors, sets)


def _rays(regions: QuantileRegions, style: Style) -> list[np.ndarray]:
    """Return the grid's rows along evenly spaced rays, out to the last contour."""
    grid = fit_of(regions).grid
    count = min(style.signs, grid.n_rays)
    rings = np.arange(grid.n_rings)
    rings = rings[(rings + 1) / (grid.n_rings + 1) <= max(style.levels, default=1)]
    firsts = grid.n_center + (2 * np.arange(count) + 1) * grid.n_rays // (2 * count)
    return [first + grid.n_rays * rings for first in firsts if len(rings)]


def _sign_curves(regions: QuantileRegions, style: Style) -> list[Floats]:
    """Return the observations of one sign, in order of rank, for some signs."""
    fit = fit_of(regions)
    return [
        fit.ranking.frame.invert(fit.ranking.points[fit.suppliers[ray]])
        for ray in _rays(regions, style)
    ]


def _sign_marks(view: View, lines: list[Floats]) -> list[Mark]:
    return curves(view, lines, color=GROUPS[2], size=0.9, label="sign curves")


def median_marks(view: View, vectors: Floats, style: Style, name: str = "median") -> list[Mark]:
    """Return a star for a cap's median, or the points of a strip's."""
    color = style.colors[0] if len(set(style.colors)) == 1 < len(style.colors) else INK
    symbol, size = ("star", 10) if len(vectors) == 1 else ("diamond", 3.4)
    look: dict[str, Any] = {"color": color, "size": size, "style": symbol, "alpha": 1}
    return dots(view, vectors, Layer.MEDIAN, label=name, rim=PAPER, **look)
