"""`quantile_regression`: checking its arguments, and choosing the weights."""

from typing import Any

import numpy as np

from .._base import Bools, Floats, Seed, as_numbers, check_choice, check_count
from .._geometry import Points, check_points, check_varying, complete_rows
from .._ranking import MIN_POINTS, Layout, check_center, read_center
from .._storage import Archive, reads
from .covariates import Covariates
from .local import Recipe
from .model import QuantileRegression
from .ruler import Ruler
from .saving import read_pairs
from .tuning import HeldOutLoss, search_bandwidth, search_k, tune
from .weights import Custom, Neighbours, missing_rows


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
) -> QuantileRegression:
    """Find the quantile regions of a direction, given covariates (§4).

    At each x0 the rows are weighted by how near their covariates are, and the weighted responses
    are transported to a grid of N points, as in `quantiles`. This call chooses the weights; the
    transports are solved when the result is asked about an x0.

    Parameters
    ----------
    y : Points
        The responses.
    x : array, table, Points, or a tuple of them
        The covariates: real columns, directions, or a mix such as ``(hour, speed)``. Real columns
        are measured in standard deviations, and directions in radians.
    weights : {"kernel", "knn"} or callable
        The kernel exp(−u²) for u ≤ 1, where u is the distance in bandwidths (4.8); equal weights
        on the `k` nearest rows (4.7); or a function ``(x0, x)`` that returns a weight for each
        row. With a function, `x` may be any sequence.
    bandwidth : float or sequence of float, optional
        One for all covariates or one for each, in standard deviations and radians. By default
        each is chosen by leave-one-out cross-validation.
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
        With "omit", rows that miss a value of `y` or `x` are left out.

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
    recipe = Recipe.of(layout, check_center(center, y.manifold), n_grid, n_rings, n_rays)
    kind = "function" if callable(weights) else check_choice(weights, "weights", ("kernel", "knn"))
    for name, value, owner in (("bandwidth", bandwidth, "kernel"), ("k", k, "knn")):
        if value is not None and kind != owner:
            raise ValueError(f'{name} goes with weights="{owner}" only.')
    x = x if callable(weights) else Covariates.read(x, "x")
    keep = _usable_rows(y, missing_rows(x) if callable(weights) else x.missing, nan_policy)
    if callable(weights):
        return QuantileRegression(y, x, keep, Custom(weights, x, keep), recipe)

    ruler = Ruler(x[keep])
    places, tuned = ruler.places(x[keep]), bandwidth is None and k is None
    if tuned:
        generator = np.random.default_rng(0 if rng is None else rng)
        loss = HeldOutLoss(ruler, places, y.vectors[keep], layout, generator)
        bandwidth = tune(loss, search_bandwidth) if kind == "kernel" else None
        k = tune(loss, search_k) if kind == "knn" else None
    return QuantileRegression(y, x, keep, _neighbours(ruler, places, bandwidth, k, tuned), recipe)


def _usable_rows(y: Points, x_missing: Bools, nan_policy: str) -> Bools:
    keep = complete_rows(nan_policy, y=y, x=x_missing)
    if (n := keep.sum()) < MIN_POINTS:
        raise ValueError(
            f"There are too few points: {n} complete rows, and {MIN_POINTS} are needed."
        )
    check_varying(y, "y", keep)
    return keep


def _neighbours(ruler: Ruler, places: Floats, bandwidth: Any, k: Any, tuned: bool) -> Neighbours:
    if k is None:
        return Neighbours(ruler, places, check_bandwidth(bandwidth, len(ruler.units)), None, tuned)
    return Neighbours(ruler, places, None, check_count(k, "k", MIN_POINTS, len(places)), tuned)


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


@reads("regression")
def _read(archive: Archive) -> QuantileRegression:
    """Build the model from its data and its tuning, with the checks of a new one."""
    header, (y, x) = archive.header, read_pairs(archive, "")
    layout, center = (
        Layout.of(y.manifold, header["roles"]),
        read_center(header["center"], y.manifold),
    )
    recipe = Recipe.of(layout, center, header["n_grid"], header["n_rings"], header["n_rays"])
    archive.require((header["bandwidth"] is None) != (header["k"] is None), "the tuning")
    keep = _usable_rows(y, x.missing, "omit")
    ruler = Ruler(x[keep])
    tuning = header["bandwidth"], header["k"], header["tuned"] is True
    held_out = None
    if "held_out_y" in header:
        new, at = read_pairs(archive, "held_out_")
        complete_rows("raise", y=check_points(new, "held_out_y", y.manifold), x=at.missing)
        held_out = new, Covariates.read(at, "held_out_x", x)
    neighbours = _neighbours(ruler, ruler.places(x[keep]), *tuning)
    return QuantileRegression(y, x, keep, neighbours, recipe, held_out)
