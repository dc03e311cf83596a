"""`quantile_regression`: checking its arguments, and choosing the weights."""

from dataclasses import replace
from typing import Any

import numpy as np

from .._base import (
    Bools,
    Floats,
    Message,
    Seed,
    aligned,
    as_numbers,
    check_choice,
    check_count,
    one_blas_thread,
)
from .._geometry import Points, check_points, check_varying, complete_rows
from .._ranking import MIN_POINTS, Layout, check_center
from .covariates import Covariates, aligned_covariates
from .estimator import Estimator
from .local import Recipe
from .model import QuantileRegression
from .movement import Movement
from .pairs import Pairs, read_units
from .ruler import IGNORED, Ruler
from .tuning import tune
from .weights import Custom, Kernel, Nearest, Nearness, missing_rows

# However wide tuned windows are, half a spread beyond the data is outside them. The trend's kernel
# is not trimmed, and has next to no weight beyond two bandwidths.
_REACH, _TREND_REACH = 0.5, 2.0


@one_blas_thread
def quantile_regression(
    y: Points,
    x: Any,
    weights: Any = "kernel",
    *,
    bandwidth: Any = None,
    k: int | None = None,
    regions: Any = "caps",
    center: Any = "median",
    n_grid: int | None = None,
    n_rings: int | None = None,
    n_rays: int | None = None,
    rng: Seed = None,
    nan_policy: str = "raise",
    trend: bool | None = None,
    clusters: Any = None,
    serial: bool = False,
) -> QuantileRegression:
    """Find the quantile regions of a direction, given covariates (§4).

    At each x0 the rows are weighted by how near their covariates are. Their responses are carried
    along the moving centre to x0, and transported to a grid of N points, as in `quantiles`. This
    call chooses the centre and the weights; transports are solved when the result is asked.

    Parameters
    ----------
    y : Points
        The responses.
    x : array, table, Points, or a tuple of them
        The covariates: numbers, times, durations, categories, directions, or a mix such as
        ``(hour, speed)``. Real ones are measured in standard deviations, and directions in radians.
    weights : {"kernel", "knn"} or callable
        The kernel exp(−u²) for u ≤ 1, where u is the distance in bandwidths (4.8); equal weights
        on the `k` nearest rows (4.7); or a function ``(x0, x)`` that returns a weight for each
        row. With a function, `x` may be any sequence.
    bandwidth : float or sequence of float, optional
        One for all covariates or one for each, in standard deviations and radians. By default
        each is chosen by cross-validation.
    k : int, optional
        The number of neighbours for ``weights="knn"``; by default chosen likewise.
    regions, center
        As in `quantiles`.
    n_grid, n_rings, n_rays : int, optional
        The grid's size N and shape. By default N is the effective number of rows at each x0, up
        to 5,000.
    rng : int or numpy.random.Generator, optional
        Picks the balls that cross-validation scores. By default they are the same in every run.
    nan_policy : {"raise", "omit"}
        With "omit", rows that miss a value of `y`, `x` or `clusters` are left out.
    trend : bool, optional
        Whether to follow the moving centre. By default it is followed unless held-out loss speaks
        against it. False gives the paper's estimator.
    clusters : array_like, optional
        A label for each row. Rows with one label may depend on each other, and leave a
        cross-validation together.
    serial : bool
        Whether the rows are a series, in order. Stretches of it then leave together.

    Returns
    -------
    QuantileRegression

    Examples
    --------
    >>> import numpy as np
    >>> import rmquantile as rq
    >>> x = np.linspace(0, 10, 500)
    >>> y = rq.circle(20 * x + np.random.default_rng(0).normal(0, 10, 500), units="degrees")
    >>> m = rq.quantile_regression(y, x)
    >>> m.median([2, 5, 8]).coordinates.round(-1)
    array([ 40., 100., 160.])
    """
    layout = Layout.of(check_points(y, "y").manifold, regions)
    recipe = Recipe.of(layout, check_center(center, y), n_grid, n_rings, n_rays)
    kind = "function" if callable(weights) else check_choice(weights, "weights", ("kernel", "knn"))
    for name, value, owner in (("bandwidth", bandwidth, "kernel"), ("k", k, "knn")):
        if value is not None and kind != owner:
            raise ValueError(
                Message('{name} goes with weights="{owner}" only.', name=name, owner=owner)
            )
    trend = _check_trend(trend, recipe, callable(weights))
    x, clusters = aligned_covariates(x, y.index), aligned(clusters, y.index, "clusters")
    x, units = (
        x if callable(weights) else Covariates.read(x, "x"),
        read_units(clusters, serial, len(y)),
    )
    keep = usable_rows(y, missing_rows(x) if callable(weights) else x.missing, units, nan_policy)
    if callable(weights):
        estimator = Estimator(y[keep], Custom(weights, x, keep), None, False, recipe)
        return QuantileRegression(y, x, estimator)

    # A row without a cluster counts as one without a response from here on.
    if (lost := ~(keep | y.missing | x.missing)).any():
        y = Points(
            y.charts, *(np.where(lost[:, None], np.nan, a) for a in (y.vectors, y.columns))
        ).labelled_like(y)
    x, tuned = x.with_categories_of(keep), bandwidth is None and k is None
    if tuned:
        bandwidth, k = (1, None) if kind == "kernel" else (None, MIN_POINTS)
    nearness = build_nearness(y, x, keep, bandwidth, k, tuned)
    pairs = Pairs.of(
        y[keep], nearness.ruler, nearness.places, None if units is None else units[keep]
    )
    if clusters is not None and (tuned or trend is not False):
        _check_replicated(pairs, x)
    seed = int(np.random.default_rng(0 if rng is None else rng).integers(2**63))
    nearness, movement = tune(nearness, pairs, layout, trend, seed)
    anchored = tuned and trend is not False
    return QuantileRegression(
        y, x, build_estimator(y[keep], nearness, movement, anchored, recipe), pairs
    )


def _check_trend(trend: Any, recipe: Recipe, has_function: bool) -> bool | None:
    if trend is not None and not isinstance(trend, bool | np.bool_):
        raise TypeError(Message("trend must be True, False or None, not {trend!r}.", trend=trend))
    obstacles = {
        "a weight function gives the covariates no geometry": has_function,
        "regions around an equator have no centre": "pole" not in recipe.layout.roles,
        "center is a fixed point": not isinstance(recipe.center, str),
    }
    for reason in filter(obstacles.get, obstacles):
        if trend:
            raise ValueError(f"There is no trend to follow, since {reason}.")
        return False
    return None if trend is None else bool(trend)


def usable_rows(y: Points, x_missing: Bools, units: Floats | None, nan_policy: str) -> Bools:
    """Return which rows are complete, and refuse too few."""
    keep = complete_rows(
        nan_policy, y=y, x=x_missing, **({} if units is None else {"clusters": units})
    )
    if (n := keep.sum()) < MIN_POINTS:
        raise ValueError(
            f"There are too few points: {n} complete rows, and {MIN_POINTS} are needed."
        )
    if units is not None and np.ptp(units[keep]) == 0:
        raise ValueError("There is a single cluster, and cross-validation needs at least two.")
    check_varying(y, "y", keep)
    return keep


def _check_replicated(pairs: Pairs, x: Covariates) -> None:
    """Refuse a covariate whose classes leave a cross-validation whole, and so would be ignored."""
    for k in pairs.ruler.class_sizes:
        classes = pairs.ruler.classes(pairs.places, k)
        if 1 < classes.max() + 1 == len(np.unique(classes * len(pairs) + pairs.units)):
            raise ValueError(
                f"Each value of the covariate {x.names[k]} lies in a single cluster, so its effect "
                "cannot be told from the clusters'. Leave out that covariate, or clusters=."
            )


def build_nearness(
    y: Points, x: Covariates, keep: Bools, bandwidth: Any, k: Any, tuned: bool
) -> Nearness:
    """Return the kernel, or with `k` the nearest neighbours, on the rows to `keep`."""
    ruler = Ruler(x[keep], y[keep])
    places, reach = ruler.places(x[keep]), _REACH * ruler.spreads
    if k is None:
        return Kernel(x, ruler, places, check_bandwidth(bandwidth, len(reach)), reach, tuned)
    return Nearest(
        x, ruler, places, ruler.spreads, reach, tuned, check_count(k, "k", MIN_POINTS, len(places))
    )


def build_estimator(
    y: Points, nearness: Nearness, movement: Movement | None, anchored: bool, recipe: Recipe
) -> Estimator:
    """Settle how far from the rows the model answers, now that its bandwidths are known."""
    reach = nearness.reach
    if movement:
        reach = np.minimum(reach, _TREND_REACH * movement.trend.radii)
    if nearness.bandwidth is not None:
        reach = (
            np.minimum(reach, nearness.radii)
            if nearness.tuned
            else nearness.radii.clip(max=IGNORED / 2)
        )
    return Estimator(y, replace(nearness, reach=reach), movement, anchored, recipe)


def check_bandwidth(bandwidth: Any, count: int) -> Floats:
    """Return one positive bandwidth for each covariate."""
    values = as_numbers(bandwidth, "bandwidth")
    if values.shape not in ((1,), (count,)):
        raise ValueError(
            f"bandwidth must be one number, or one for each of the {count} covariates, "
            f"but its shape is {values.shape}."
        )
    if not (values > 0).all():
        raise ValueError(f"bandwidth must be positive, not {values[~(values > 0)][0]:g}.")
    return np.broadcast_to(values, count).clip(1e-30, 1e30)
