"""What rounding hides of a mode that is narrower than its step.

Such a mode could lie anywhere in its cell. So its recorded mean may be off by half a step, and its
variance by a quarter of a squared step, however many rows it has.
"""

from collections.abc import Callable

import numpy as np

from .._base import Floats, Ints, group_means
from .._geometry import Points
from .._ranking import Frame
from .pool import tangents

#: A step that is a smaller share of the largest, as in longitude at a pole, is none.
SMALL = 1e-3
#: Rows share their rounding error in full if they are this share of all. Lone rows' errors cancel.
MODE = 0.2
# What is hidden fades as exp(−(v / this)³), for a variance of v squared steps. That stays above
# what a normal mode hides, as a skewed one needs.
_FADING = 0.22
# The chance of a tie shows a mode's place in its cell for longer. What that does to the ranks of
# distances stays below 1.2 exp(−(v / this)²) for a normal mode.
_TIES, _TIES_MARGIN = 0.29, 1.2
# Rounding that hides a smaller share is ignored.
_NEGLIGIBLE = 0.01
# An empty cell counts as holding this many rows.
_EMPTY = 0.1
# A round halves the gap between two groups.
_ROUNDS = 30


def hidden_shares(y: Points, labels: Ints, fade: Callable[[Floats], Floats]) -> Floats:
    """Return how much is hidden, from 0 to about 1, for each group of rows and each coordinate.

    For a normal mode the counts in three successive cells have log(b² / ac) = 1 / v. Unlike a
    variance, that is not raised by strays, nor by another mode.
    """
    shares, sizes = np.zeros((labels.max() + 1, len(y.names))), np.bincount(labels)
    lattices = [(s, o, c.cycle) for c in y.charts for s, o in zip(c.steps, c.origins, strict=True)]
    for j, (step, origin, cycle) in enumerate(lattices):
        if not step:
            continue
        cells = np.round((y.columns[:, j] - origin) / step) + np.array([[-1], [0], [1]])
        if cycle and np.isfinite(cycle):
            cells %= round(cycle / step)
        # Complex numbers sort by their real part first.
        keys = labels + 1j * cells
        found, first, counts = np.unique(keys[1], return_index=True, return_counts=True)
        places = np.searchsorted(found, keys[:, first]).clip(max=len(found) - 1)
        near, groups = counts[places] * (found[places] == keys[:, first]), labels[first]
        curvature = np.array([-1, 2, -1]) @ np.log(near + _EMPTY)
        narrow = fade(1 / curvature.clip(1e-3))
        shared = np.minimum((near.sum(axis=0) - 1) / (MODE * np.maximum(sizes - 1, 1))[groups], 1)
        shares[:, j] = np.bincount(groups, counts * shared * narrow, len(sizes)) / sizes
    return shares * (shares > _NEGLIGIBLE)


def fading(variances: Floats) -> Floats:
    """Return the share that rounding hides of modes with these variances, in squared steps."""
    return np.exp(-((variances / _FADING) ** 3))


def fading_of_ties(variances: Floats) -> Floats:
    """Return the same for statistics that count ties."""
    return _TIES_MARGIN * np.exp(-((variances / _TIES) ** 2))


def converging_moves(places: Floats, low: Floats | float, high: Floats, families: Ints) -> Floats:
    """Return the moves, within these bounds, that bring each family's places closest together.

    If a family's boxes share a point, the alternating projections find one.
    """
    moves = np.zeros_like(places)
    for _ in range(_ROUNDS):
        middles = group_means(families, np.ones(len(places)), places + moves)
        moves = np.clip(middles[families] - places, low, high)
    return moves


def cell_steps(y: Points, *frames: Frame) -> Floats:
    """Return the tangent vector of one step in each coordinate, at the pole of frames in a row."""
    moves, center = np.eye(len(y.names)), y.manifold.pole
    for frame in reversed(frames):
        center = frame.invert(center)
    centers = np.tile(center, (len(moves), 1))
    edges = np.array([y.shifted(centers, half * moves) for half in (0.5, -0.5)])
    for frame in frames:
        edges = frame.apply(edges)
    return np.subtract(*tangents(y.manifold, edges))
