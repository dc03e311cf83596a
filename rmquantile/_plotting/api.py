"""`plot`, and the plots of regions."""

from typing import Any

import numpy as np

from .._base import check_choice, draw
from .._geometry import Points
from .._quantiles import QuantileRegions
from .._regions import Regions, fitted_rows
from .colors import INK, PAPER, read_colors
from .figures import show_in_view, show_matrix, side_by_side
from .marks import dot_style, symbol
from .matrix import Matrix, needs_matrix
from .regions import (
    LEVELS,
    Style,
    fitted_points,
    grid_levels,
    grid_points,
    grid_scene,
    middle_of,
    regions_scene,
)
from .scene import Layer
from .views import choose_view, read_center


def plot(what: Any, *args: Any, **options: Any) -> Any:
    """Draw points, regions, a regression or the result of a test, with matplotlib.

    ``q.plot(...)`` is ``plot(q, ...)``. Axes that already hold a plot keep their view, so plots
    can be laid over one another. The manual's page on plots shows every view and option.

    Parameters
    ----------
    what : Points, Regions, Center, QuantileRegression or TestResult
    levels : float or sequence of float
        The probabilities of the regions. By default 0.25, 0.5, 0.75 and 0.9; for a centre 0.95;
        and for points or a comparison none.
    groups : column of labels, optional
        For points: each group gets a colour and a symbol, and its centre and confidence region.
    confidence : float or False, optional
        The level of those regions, by default 0.95. Give it without `groups` for one centre.
    clusters, serial
        How rows depend on each other, as in `center`.
    ax : matplotlib.axes.Axes, optional
        Where to draw; by default a new figure. A plot of several panels takes as many axes, or
        one subplot whose place they share.
    view : str, optional
        "polar", "compass" or "clock" on the circle, and these or "square" on the cylinder;
        "square" or "ring" on the 2-torus; "globe", "disc", "mollweide" or "net" on the sphere,
        and all but "mollweide" for its axes; "matrix" in two dimensions or more. The default
        suits the coordinates, and hides no point.
    center : "median" or Points, optional
        What lies in the middle of the picture.
    radius : float, optional
        How many degrees of the sphere a globe, disc or net shows around its centre.
    fill : bool, default False
        Whether to shade the regions.
    data : bool or "level", default True
        Whether to draw the observations, in grey or coloured by level.
    signs : int, default 0
        The number of sign curves.
    panel : str, optional
        The regions of the "data", those of the "grid", or "both" side by side. For a comparison
        of samples: "data" (the default), "images", "null", or "both" of the last two.
    median, legend : bool, default True
    colors, linestyle
        One matplotlib colour, or one for each level or group, which a dict may name;
        "solid" or "dashed".
    color, size, label, line
        For points: one colour or one for each row, a diameter in printer's points, an entry for
        the legend, and whether to join the rows by geodesics.
    columns : sequence of str, optional
        The coordinates that a matrix shows.
    at : covariates, optional
        For a regression: the values at which to draw the regions.
    kind : {"panels", "overlay", "bands", "tube"}, optional
        A panel for each group or value of `at`, or all in one. For a regression without `at`,
        bands along the covariate, or a tube of slices in two dimensions.

    Returns
    -------
    matplotlib.axes.Axes
        Or an array of them, if there are several panels.

    Examples
    --------
    >>> import rmquantile as rq
    >>> y = rq.torus(rq.datasets.proteins()[["phi", "psi"]][:120], units="degrees")
    >>> ax = rq.quantiles(y).plot([0.5, 0.9], fill=True)
    >>> ax = rq.plot(rq.torus([60, 45], units="degrees"), ax=ax, color="red", label="new")
    >>> ax.get_xlabel(), [entry.get_text() for entry in ax.get_legend().get_texts()]
    ('phi (°)', ['50%', '90%', 'median', 'new'])
    """
    # A frame of the dispatcher's would keep warnings from pointing at the caller.
    return draw.dispatch(type(what))(what, *args, **options)


@draw.register
def plot_regions(
    regions: Regions,
    levels: Any = LEVELS,
    *,
    ax: Any = None,
    view: str | None = None,
    center: Any = None,
    radius: float | None = None,
    fill: bool = False,
    data: bool | str = True,
    signs: int = 0,
    panel: str = "data",
    median: bool = True,
    legend: bool = True,
    colors: Any = None,
    linestyle: str = "solid",
    columns: Any = None,
) -> Any:
    """Draw regions, the grid behind quantile regions, or both."""
    style = Style.of(levels, fill, data, signs, median, read_colors(colors), linestyle)
    check_choice(panel, "panel", ("data", "grid", "both"))
    quantiles = regions if isinstance(regions, QuantileRegions) else None
    if quantiles is None and (panel != "data" or style.signs):
        raise ValueError("Only quantile regions have a grid and signs.")
    points, middle = fitted_points(regions), middle_of(regions)[0]
    if needs_matrix(points, view, columns):
        if panel == "both" or fill or style.signs:
            raise ValueError('A matrix colours points by level. It has no fill, signs or "both".')
        shown = read_center(center, points, middle)
        return _plot_matrix(regions, style, panel == "grid", shown, columns, ax, legend)

    def show_data(where: Any, title: str = "") -> Any:
        return show_in_view(
            regions.manifold,
            lambda: choose_view(points, view, center, radius, middle),
            lambda shown, scene: regions_scene(regions, shown, style, scene),
            where,
            legend,
            title,
        )

    def show_grid(fitted: QuantileRegions, where: Any, key: bool, title: str = "") -> Any:
        # The grid covers the whole space, whatever part of it the data take.
        pole = middle if len(middle) > 1 else fitted.pole
        return show_in_view(
            regions.manifold,
            lambda: choose_view(grid_points(fitted), view, center, None, pole),
            lambda shown, scene: grid_scene(fitted, shown, style, scene),
            where,
            key,
            title,
        )

    if quantiles is None or panel == "data":
        return show_data(ax)
    if panel == "grid":
        return show_grid(quantiles, ax, legend)
    left, right = axes = side_by_side(ax, 2)
    show_grid(quantiles, left, False, "Grid")
    show_data(right, "Data")
    return axes


def _plot_matrix(
    regions: Regions,
    style: Style,
    of_grid: bool,
    center: Points | None,
    columns: Any,
    ax: Any,
    legend: bool,
) -> Any:
    middle, middle_name = middle_of(regions)
    grid = regions if of_grid and isinstance(regions, QuantileRegions) else None
    points, star = (grid_points(grid), grid.pole) if grid else (fitted_points(regions), middle)
    matrix = Matrix(points, center, columns)
    kept, used = matrix.thinned(), np.flatnonzero(fitted_rows(regions.data, regions.weights))
    levels = grid_levels(grid)[kept] if grid else regions.level(points[kept])
    size = 0.8 * dot_style(len(kept))["size"]
    sets = [
        (points[kept[part]], symbol(size=size, rows=None if grid else used[kept[part]], **look))
        for part, look in style.bands(levels)
    ]
    key = [mark for _, mark in sets] + matrix.note(len(kept))
    # The inner bands go on top, so each panel shows the shadows of the nested regions.
    sets.reverse()
    if style.median and len(middle) == 1:
        key.append(symbol(INK, middle_name, Layer.MEDIAN, size=10, style="star", rim=PAPER))
        sets.append((star, key[-1]))
    return show_matrix(matrix.scenes(sets), ax, key if legend else [])
