"""The angle between two groups within blocks: how far the best common motion moves them."""

import numpy as np

from ..._base import Floats, Ints, effective_size
from ..._geometry import Factor, Manifold
from ..location import taming
from .effects import Errors, Length
from .ruler import Ruler

# Leaving out motions with less than this share of the greatest mean squared speed costs under 1%.
_MOVING = 0.02
_ROUNDS, _SMALL = 12, 1e-3
# A motion that only a few strays show has their degrees of freedom. The squared speeds of normal
# places have an effective number that is smaller by this factor.
_NORMAL = 3
# A shift within a step moves a few sets by a whole one, and a sample may hold none of them. With
# the variance of so many more, the upper limits of small Poisson counts hold.
_UNSEEN = 3


def angle_within(
    manifold: Manifold, sides: list[Floats], sets: tuple[Ints, Ints], ruler: Ruler, edges: Floats
) -> Length:
    """Fit one rotation to the steps between two groups in each set, and return their mean length.

    That is the root mean square of the fitted steps. The sets may lie anywhere. `edges` has
    each factor's rounding step.
    """
    top = ruler.greatest(manifold)
    if sets[0].max() < 0:
        return Length(np.nan, np.zeros(1), Errors(np.zeros((1, 1)), 0), top)
    first, second = (
        manifold.centroids(own[own >= 0], np.ones(len(own))[own >= 0], points[own >= 0])
        for points, own in zip(sides, sets, strict=True)
    )
    middles = manifold.exp(first, manifold.log(first, second) / 2)
    steps, count = 2 * manifold.log(middles, second), len(middles)
    vectors, shares, used, doubt, support = [], [], 1.0, 0.0, float(count)
    factors = zip(manifold.factors, manifold.slices, ruler.per_factor, edges, strict=True)
    for factor, s, length, edge in factors:
        moved, basis = steps[:, s], _rotations(factor, middles[:, s])
        if factor.dim == 1 and factor.compact:
            # Steps near half a turn go either way, and are counted about their mean direction.
            turns = np.exp(1j * np.sum(moved * basis[..., 0], axis=1))
            angles = np.angle(turns.mean()) + np.angle(turns / (turns.mean() + 1e-300))
            moved, doubt = (
                angles[:, None] * basis[..., 0],
                max(doubt, np.exp(-count * abs(turns.mean()) ** 2)),
            )
        vector, own = _robust_fit(basis, moved, edge)
        vectors.append(length * vector)
        shares.append(length * own)
        support = min(support, *map(effective_size, np.sum(basis**2, axis=1).T))
        used = max(used, len(vector) / factor.dim)
    df = max(min(count, _NORMAL * support) - used, 0)
    unseen = np.repeat(edges * ruler.per_factor, [*map(len, vectors)]) * _UNSEEN**0.5 / count
    sums = np.vstack([np.hstack(shares), np.diag(unseen)])
    errors = Errors(sums, df * (df >= 1))
    vector = np.concatenate(vectors)
    return Length(min(float(np.linalg.norm(vector)), top), vector, errors, top, doubt)


def _rotations(factor: Factor, places: Floats) -> Floats:
    """Return rotations as velocities at the places, orthonormal in the mean: places × width × k."""
    count, width = places.shape
    speeds, _ = factor.motions(
        places.repeat(width, axis=0), np.tile(np.eye(width), (count, 1)), _MOVING
    )
    basis, values, _ = np.linalg.svd(speeds, full_matrices=False)
    return basis[:, values > 1e-6 * values[0]].reshape(count, width, -1) * count**0.5


def _robust_fit(basis: Floats, steps: Floats, edge: float) -> tuple[Floats, Floats]:
    """Return the coefficients, by tamed least squares, and each place's share of their error.

    Rounding errors cancel only in a plain mean, so a residual is tamed for its excess over `edge`.
    """
    weights, flat = np.ones(len(steps)), basis.reshape(steps.size, -1)
    for _ in range(_ROUNDS):
        weighted = flat.T * weights.repeat(steps.shape[1])
        fitted: np.ndarray = np.linalg.solve(weighted @ flat, weighted @ steps.ravel())
        residuals = steps - basis @ fitted
        lengths = np.linalg.norm(residuals, axis=1)
        median = max(np.median(lengths**2) + 1e-3 * np.mean(lengths**2), (edge / 2) ** 2, 1e-30)
        weights, further = taming((np.outer([1, 1 + _SMALL], lengths) - edge).clip(0) ** 2, median)
    # This is the slope of w(r) r in r.
    slopes = weights + (further - weights) / _SMALL
    # The shares are the jackknife's, since a few outlying places can settle a motion alone.
    gives = basis @ np.linalg.inv(flat.T * slopes.repeat(steps.shape[1]) @ flat)
    kept = (1 + _SMALL) * np.eye(steps.shape[1]) - slopes[:, None, None] * gives @ basis.mT
    pulls = np.linalg.solve(kept, (weights[:, None] * residuals)[..., None])
    return fitted, np.sum(gives * pulls, axis=1) * (1 - 1 / len(steps)) ** 0.5
