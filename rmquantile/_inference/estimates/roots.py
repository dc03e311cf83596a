"""The search for the place where the pulls balance, which is that of least dispersion."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from ..._base import Bools, Floats
from ..._geometry import Points
from .pulls import Pulls

# The search stops once a step is this share of the centre's standard error, or after so many.
_TOLERANCE, _ROUNDS = 1e-4, 60
# The same for a dragged centre, whose way is over a standard error long.
_ROUGH, _DRAG_ROUNDS = 0.05, 15
# A reweighted centre must end within the valley between two modes, which can be this narrow.
_FINE = 0.002
# Where a step finds less curvature than expected, the next is longer by at most this factor.
_GROWTH = 1.5
# For normal rows the root lies about so many median distances away, for each unit of mean pull.
_STRIDE = 1.5
# Rows can have two centres only if this share of them lie beyond this share of the diameter.
_FAR_SHARE, _WIDE = 0.24, 1 / 6
# So many more searches start from rows, and see at most so many rows. They only tell which hollow
# they end in, for which a few steps suffice. Ends within this share of the diameter are one.
_STARTS, _SEEN, _ROUGH_ROUNDS, _APART = 10, 200, 6, 1 / 24
#: A shorter mean resultant is rounding error, and has no direction.
NO_LEAD = 1e-12


def center_of(y: Points, kind: str, weights: Floats | None = None) -> Floats:
    """Return the centre of the rows as they were recorded. Rows that balance have no mean: NaN."""
    manifold, given = y.manifold, np.ones(len(y)) if weights is None else weights
    center = roots(Pulls(manifold, y.vectors, given, kind))[0]
    for factor, s in zip(manifold.factors, manifold.slices, strict=True):
        if kind == "mean" and factor.lead(y.vectors[:, s], given / given.sum()) < NO_LEAD:
            center[s] = np.nan
    return center


def roots(pulls: Pulls) -> Floats:
    """Return the centre, and its rival: the next best place where the pulls balance.

    Each factor has its own. Where it has no rival, the centre stands in that row too.
    """
    manifold, shares = pulls.manifold, pulls.weights / pulls.weights.sum()
    parts = [
        (f, pulls.points[:, s]) for f, s in zip(manifold.factors, manifold.slices, strict=True)
    ]
    exact = (np.array(manifold.dims) == 1) & (pulls.kind == "median")
    first = np.concatenate(
        [
            (f.median if own else f.mean_direction)(x, shares)
            for (f, x), own in zip(parts, exact, strict=True)
        ]
    )
    if pulls.kind == "mean":
        return np.array([first, first])
    columns = manifold.column_factors
    if not exact.all():
        first = np.where(exact[columns], first, _descend(pulls, first[None], _ROUNDS)[0])
    if (start := _other_hollow(pulls, first)) is None:
        return np.array([first, first])
    second = _descend(pulls, start[None], _ROUNDS)[0]
    apart = manifold.factor_distances(first, second) > _APART * manifold.diameters
    both = np.array([first, np.where(apart[columns], second, first)])
    own, other = pulls.totals(both)[0]
    return np.where(((other < own - 1e-9) & ~exact)[columns], both[::-1], both)


def is_wide(pulls: Pulls, center: Floats) -> Bools:
    """Return which factors have rows far enough out for a second centre."""
    distances = pulls.manifold.factor_distances(pulls.points, center)
    far = distances > _WIDE * pulls.manifold.diameters + 1e-9
    return pulls.weights @ far > _FAR_SHARE * pulls.weights.sum()


def dragged(pulls: Pulls, center: Floats, targets: Floats, forces: Floats) -> Floats:
    """Return where the centre goes if each target pulls at it, with its force in each factor."""
    manifold, columns = pulls.manifold, pulls.manifold.column_factors

    def totals(centers: Floats) -> tuple[Floats, Floats]:
        (heights, pull), ways = pulls.totals(centers), manifold.log(centers, targets)
        lengths = manifold.factor_lengths(ways) + 1e-300
        return heights + forces * lengths, pull + ways * (forces / lengths)[:, columns]

    ends = _descend(pulls, center[None], _DRAG_ROUNDS, _ROUGH, totals)
    return np.broadcast_to(ends, targets.shape)


def reweighted(pulls: Pulls, centers: Floats, changes: Floats) -> Floats:
    """Move each centre towards where the pulls balance once the rows' weights change.

    `changes` are shares of the weights, as centres × rows. They scale the ranks at the start.
    """
    totals = partial(pulls.totals, tilts=changes[:, None] * pulls.scores(centers))
    return _descend(pulls, centers, _DRAG_ROUNDS, _FINE, totals)


def settled(pulls: Pulls, places: Floats) -> Floats:
    """Let places slide to the floor of their valley, by too few steps to follow it far."""
    return _descend(pulls, places, _ROUGH_ROUNDS)


def _other_hollow(pulls: Pulls, center: Floats) -> Floats | None:
    """Return a point in the dispersion's lowest hollow but the centre's, if there is another."""
    manifold, columns = pulls.manifold, pulls.manifold.column_factors
    if not is_wide(pulls, center).any():
        return None
    seen = pulls
    if len(pulls.weights) > _SEEN:
        seen = replace(pulls, points=pulls.outwards(center, _SEEN), weights=np.ones(_SEEN))
    ends = _descend(seen, np.vstack([center, pulls.outwards(center, _STARTS)]), _ROUGH_ROUNDS)
    apart = manifold.factor_distances(ends, ends[0]) > _APART * manifold.diameters
    if not apart.any():
        return None
    heights = np.where(apart, seen.totals(ends)[0], np.inf)
    return ends[heights.argmin(axis=0)[columns], np.arange(manifold.width)]


def _descend(
    pulls: Pulls,
    centers: Floats,
    rounds: int,
    precision: float = _TOLERANCE,
    totals: Callable[[Floats], tuple[Floats, Floats]] | None = None,
) -> Floats:
    """Follow the pulls from each centre, by a quasi-Newton method (BFGS).

    Ranks jump where two modes are equally far, and the root can lie in that narrow valley. Plain
    steps would swing across it, and these turn along it.
    """
    manifold = pulls.manifold
    columns, sums = manifold.column_factors, manifold.factor_sums
    totals = totals or pulls.totals
    heights, pull = totals(centers)
    usual = pulls.usual(centers)
    stride = _STRIDE * (1.0 if pulls.kind == "mean" else usual[:, columns])
    tolerance = precision * usual / len(pulls.weights) ** 0.5 + 1e-14
    # Each factor's inverse curvature is the stride, plus a sᵀ + s aᵀ for each past step s.
    left, right = np.empty((2, 2 * rounds, *pull.shape))

    def give(force: Floats, steps: int) -> Floats:
        shares = sums(right[: 2 * steps] * force)[..., columns]
        return stride * force + np.einsum("kcj,kcj->cj", shares, left[: 2 * steps])

    for k in range(rounds):
        step = give(pull, k)
        if not (moving := manifold.factor_lengths(step) > tolerance).any():
            break
        step *= moving[:, columns]
        ends = manifold.normalize(manifold.exp(centers, step))
        reached, there = totals(ends)
        rose = reached > heights + 1e-12 * np.abs(heights)
        # A step that went uphill is not taken, and the next one that way is at most half as long.
        expected, change = sums(step * pull), pull - there
        found = sums(step * change)
        added = np.maximum(np.where(rose, 2, 1 / _GROWTH) - found / (expected + 1e-300), 0)
        change += added[:, columns] * pull
        scale = (expected > 0) / np.maximum(found + added * expected, 1e-300)
        given = give(change, k)
        own = (1 + scale * sums(change * given))[:, columns] / 2 * step - given
        left[2 * k] = right[2 * k + 1] = scale[:, columns] * own
        right[2 * k] = left[2 * k + 1] = step
        rose = rose[:, columns]
        centers, pull = np.where(rose, centers, ends), np.where(rose, pull, there)
        heights = np.minimum(heights, reached)
    return centers
