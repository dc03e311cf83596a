"""The two steps of §4.2 at one value of the covariates."""

from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from .._base import Floats, check_count, effective_size, evenly_by_weight, taper, weighted_quantiles
from .._geometry import Manifold, Points
from .._quantiles import Fit, QuantileRegions
from .._ranking import MIN_POINTS, Center, Layout, grid_shape, is_median, make_grid

MAX_GRID = 1_000_000
# Beyond this, the error of the weights is far larger than that of the grid.
LARGEST_DEFAULT_GRID = 5000
# Each step leaves about a sixth of the way from the median to the biweight mean.
_BIWEIGHT_STEPS = 3
# The pairs of so many rows are seldom this much closer than those of a normal law, if they are one.
_ROWS_PAIRED, _CLUMPED = 64, 0.7


class Local(NamedTuple):
    """The weighted responses at one site, and where their centre is expected, if anywhere."""

    y: Points
    weights: Floats
    expected: Floats | None


@dataclass(frozen=True)
class Recipe:
    """Everything that a local fit needs but its data. Counts that are None follow the data."""

    layout: Layout
    center: Center
    n_grid: int | None
    n_rings: int | None
    n_rays: int | None

    @classmethod
    def of(cls, layout: Layout, center: Center, n_grid: Any, n_rings: Any, n_rays: Any) -> "Recipe":
        """Check the counts of the grid."""
        size = None if n_grid is None else check_count(n_grid, "n_grid", MIN_POINTS, MAX_GRID)
        rings = None if n_rings is None else check_count(n_rings, "n_rings", 1, MAX_GRID // 2)
        rays = None if n_rays is None else check_count(n_rays, "n_rays", 2, MAX_GRID)
        if rings and rays and not size:
            central = rays // 2 if layout.median_dim else 1
            size = check_count(rings * rays + central, "n_rings × n_rays", maximum=MAX_GRID)
        if size:
            grid_shape(layout, size, rings, rays)
        return cls(layout, center, size, rings, rays)

    def grid_size(self, effective_rows: float) -> int:
        """Return N: as given, or else the effective number of rows."""
        least = max(MIN_POINTS, 2 * (self.n_rings or 0), self.n_rays or 0)
        return self.n_grid or max(min(round(effective_rows), LARGEST_DEFAULT_GRID), least)

    def fit(self, local: Local) -> Fit:
        """Transport weighted responses to a grid around their own centre."""
        size = self.grid_size(effective_size(local.weights))
        grid = make_grid(self.layout.in_order()[0], size, self.n_rings, self.n_rays)
        fit = Fit.of(self.layout, self.center, local.y, grid, local.weights)
        steadied = (
            local.expected is not None and is_median(self.center) and not self.layout.median_dim
        )
        return _steadied(fit, local) if steadied else fit

    def levels(self, local: Local, new: Points) -> Floats:
        """Fit, and return the plain levels of new points."""
        return QuantileRegions(self.fit(local), local.y).level(new)

    def median(self, local: Local) -> Floats:
        """Fit, and return the vectors of the median."""
        fit = self.fit(local)
        return fit.ranking.frame.invert(fit.median)


def nearest_fifth(dim: int) -> float:
    """Return about how far a fifth of a normal law reaches from its centre, in median distances."""
    return 0.375 ** (1 / dim)


def close_pairs(median: float, dim: int) -> float:
    """Return how close a fifth of a normal law's pairs are, given its median radius."""
    return 2**0.5 * nearest_fifth(dim) * median


def is_hollow(distances: Floats, weights: Floats, dim: int) -> bool:
    """Return whether the nearest fifth of the rows lie far out, as from a centre between modes."""
    near, median = weighted_quantiles(distances, weights, [0.2, 0.5])
    return bool(near > nearest_fifth(dim) ** 0.5 * median)


def is_one_mode(distances: Floats, weights: Floats, dim: int) -> bool:
    """Return whether rows at these distances from a centre form one mode around it.

    A normal law has its 75% point at 1.7 medians at most. A centre in one mode of several has it
    higher, or the 20% point much lower if that mode holds just under half of the rows.
    """
    near, median, far = weighted_quantiles(distances, weights, [0.2, 0.5, 0.75])
    in_one_of_several = near < 0.4 * nearest_fifth(dim) * median or far > 2.6 * median
    return not (in_one_of_several or is_hollow(distances, weights, dim))


def stray_distance(median: float, dim: int) -> float:
    """Return how far from the centre a row is a stray, given the rows' median distance.

    That is 7 medians in one dimension, the usual 4.7 sd. In more, the distances vary less.
    """
    return (2 + 5 / dim) * median + 1e-12


def robust_mean(manifold: Manifold, points: Floats, shares: Floats, median: Floats) -> Floats:
    """Return Tukey's biweight mean, which for one mode is steadier than the median it starts at."""
    distances = manifold.distance(median, points)
    end, mean = stray_distance(weighted_quantiles(distances, shares, 0.5), manifold.dim), median
    for _ in range(_BIWEIGHT_STEPS):
        tangents = manifold.log(mean, points)
        pulls = shares * taper(np.linalg.norm(tangents, axis=1), end)
        mean = manifold.normalize(manifold.exp(mean, pulls @ tangents / pulls.sum()))
    return mean


def _steadied(fit: Fit, local: Local) -> Fit:
    """Move a fit towards the expected centre, by the share of its offset that chance explains.

    A window that is narrow for the sake of the spread would otherwise undo a smooth centre.
    """
    manifold, frame, dim = fit.manifold, fit.ranking.frame, fit.manifold.dim
    assert local.expected is not None
    offset = manifold.log(fit.median, frame.apply(local.expected))
    distances = manifold.distance(fit.median, fit.ranking.points)
    radius = weighted_quantiles(distances, fit.ranking.shares, 0.5)
    if not is_one_mode(distances, fit.ranking.shares, dim) or _is_clumped(fit, radius):
        return fit
    # A normal sample's median has about this variance; the second factor adds two sd of a χ².
    chance = radius**2 * (1 + 2.4 / dim) / fit.size * (1 + 2 * (2 / dim) ** 0.5)
    end = manifold.exp(fit.median, offset * min(chance / (offset @ offset + 1e-300), 1))
    return carried_fit(fit, local.y.manifold, frame.invert(fit.median), frame.invert(end))


def _is_clumped(fit: Fit, radius: float) -> bool:
    """Return whether the rows lie closer to each other than one mode of this radius allows.

    Seen from the inner end of one of two even modes, their distances are like those of one.
    """
    rows, shares = evenly_by_weight(fit.ranking.shares, _ROWS_PAIRED)
    points, (i, j) = fit.ranking.points[rows], np.triu_indices(len(rows), 1)
    if not len(i):
        return False
    apart = fit.manifold.distance(points[i], points[j])
    close = weighted_quantiles(apart, shares[i] * shares[j], 0.2)
    return bool(close < _CLUMPED * close_pairs(radius, fit.manifold.dim))


def carried_fit(fit: Fit, manifold: Manifold, start: Floats, end: Floats) -> Fit:
    """Return the fit of the same rows after they are carried from `start` to `end`."""
    # Carrying is affine: it turns directions, and shifts real factors.
    shift = manifold.carry(np.zeros(manifold.width), end, start)
    turn = manifold.carry(np.eye(manifold.width), end, start) - shift
    frame = fit.ranking.frame
    frame = replace(frame, axes=turn @ frame.axes, origin=frame.origin - shift)
    return with_ranking(fit, frame=frame)


def with_ranking(fit: Fit, **changes: Any) -> Fit:
    """Return a fit with another frame or points, that keeps its modes and its median."""
    changed = replace(fit, ranking=replace(fit.ranking, **changes))
    vars(changed).update(median=fit.median, modes=fit.modes)
    return changed
