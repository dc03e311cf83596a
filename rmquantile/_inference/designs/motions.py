"""Scores of how rows move within their blocks, from which a block's own place drops out."""

from typing import NamedTuple

import numpy as np

from ..._base import Floats, Ints, group_sums, inverse_permutation
from ..._geometry import Manifold
from ..location import taming
from ..means import principal_axes
from ..pool import Pool, midranks
from ..units import residuals

# A motion that hardly moves the blocks would only add noise.
_MOVING = 0.25
# Rows this share of the diameter from their block's centre may lie all round it.
_WIDE = 1 / 6
# Turns between every two rows of a block are listed up to this many numbers.
_MOST_TURNS = 20_000_000

#: Scores with a row for each row, and their weights in one or more parts.
Part = tuple[Floats, Floats]


def motion_parts(pool: Pool, blocks: Ints) -> list[Part]:
    """Score how each row lies from its block's centre: as a turn, as a drift, and by distance.

    So a block's own place drops out, and blocks may lie all over the space.
    """
    manifold, centers, points = pool.manifold, _centers(pool, blocks), pool.points[pool.index]
    # A pair's turn is the sine of its whole angle, which has no seam at half a turn.
    turns, drifts = _motions(manifold, centers, points, 1)
    distances = manifold.distance(centers, points)
    away = distances > 1e-10
    weights = taming(distances**2, np.median(distances[away] ** 2) if away.any() else 1)[:, None]
    parts = weights * turns, weights * drifts, midranks(distances.round(9))[:, None]
    return [_whitened(part, blocks) for part in parts]


def _centers(pool: Pool, blocks: Ints) -> Floats:
    # In this order, the centres do not depend on which row had which label.
    order = np.argsort(pool.index, kind="stable")
    points = pool.points[pool.index[order]]
    return pool.manifold.centroids(blocks[order], np.ones(len(order)), points)[blocks]


def _motions(manifold: Manifold, starts: Floats, ends: Floats, power: int) -> tuple[Floats, Floats]:
    """Return the turns of steps, of the length sin r cosᵖ r, and their drifts, of sin r."""
    angles = manifold.factor_distances(starts, ends) / manifold.diameters
    sines = manifold.log(starts, ends) * np.sinc(angles)[:, manifold.column_factors]
    turns, drifts = [], []
    for k, (factor, s) in enumerate(zip(manifold.factors, manifold.slices, strict=True)):
        turn, drift = factor.motions(starts[:, s], sines[:, s], _MOVING)
        turns.append(turn * np.cos(np.pi * angles[:, [k]]).clip(0) ** power)
        drifts.append(drift)
    return np.hstack(turns), np.hstack(drifts)


class Rounds(NamedTuple):
    """The turn from each row of a block to each other one: ``turns[starts[i] + places[j]]``.

    Where three groups or more lie all round their blocks, those have no centres to measure from.
    """

    turns: Floats
    starts: Ints
    places: Ints

    @classmethod
    def of(cls, pool: Pool, blocks: Ints) -> "Rounds | None":
        """Return None where the blocks' centres serve, or the blocks are too large."""
        manifold, sizes, points = pool.manifold, np.bincount(blocks), pool.points[pool.index]
        scatter = np.median(manifold.factor_distances(_centers(pool, blocks), points), axis=0)
        if (
            np.all(scatter < _WIDE * manifold.diameters)
            or sizes @ sizes * manifold.width > _MOST_TURNS
        ):
            return None
        order, firsts = np.argsort(blocks, kind="stable"), sizes.cumsum() - sizes
        starts = sizes[blocks].cumsum() - sizes[blocks]
        rows = np.repeat(np.arange(len(blocks)), sizes[blocks])
        others = order[firsts[blocks[rows]] + np.arange(len(rows)) - starts[rows]]
        turns = _motions(manifold, points[rows], points[others], 0)[0]
        return cls(turns, starts, inverse_permutation(order) - firsts[blocks])

    def sums(self, ends: Ints, kinds: Ints, sets: Ints, rows: Ints) -> Floats:
        """Return the sums of turns over √count, for the `kinds` of pairs of slots with `ends`.

        `rows` says which row is in each slot, for each arrangement, and `sets` divides the slots.
        The result is arrangements × sets × the kinds' sums side by side.
        """
        turns = self.turns[self.starts[rows[:, ends[0]].T] + self.places[rows[:, ends[1]].T]]
        counts, count = np.bincount(kinds), sets.max() + 1
        cells, weights = sets[ends[0]] * len(counts) + kinds, counts[kinds] ** -0.5
        sums = group_sums(cells, weights, turns.reshape(len(kinds), -1))
        sums = np.pad(sums, [(0, count * len(counts) - len(sums)), (0, 0)])
        return sums.reshape(len(sums), len(rows), -1).swapaxes(0, 1).reshape(len(rows), count, -1)


def centered(scores: Floats, blocks: Ints) -> Floats:
    """Take out each block's mean, and the rounding error that this leaves."""
    rest = residuals(scores, blocks)
    return rest * (np.abs(rest) > 1e-12 * np.abs(scores).max(initial=0))


def _whitened(scores: Floats, blocks: Ints) -> Part:
    """Weigh the components within blocks alike, with the ridge of `flips.whitened`."""
    scores = centered(scores, blocks)
    variances, axes = principal_axes(scores, np.ones(len(scores)))
    ridge = variances.sum() * scores.shape[1] / max(len(blocks) - blocks.max() - 1, 1) ** 2
    return scores @ axes / np.sqrt(variances), (variances / (variances + ridge))[:, None]
