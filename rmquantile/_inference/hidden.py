"""What rounding hides of a mode that is narrower than its step.

Such a mode could lie anywhere in its cell. So its recorded mean may be off by half a step, and its
variance by a quarter of a squared step, however many rows it has.
"""

from functools import partial
from typing import NamedTuple

import numpy as np

from .._base import Floats, Ints, group_means
from .._geometry import Points
from .._ranking import Frame
from .pool import tangents

#: A step that is a smaller share of the largest, as in longitude at a pole, is none.
SMALL = 1e-3
#: Rows share their rounding error in full if they are this share of all. Lone rows' errors cancel.
MODE = 0.2
# What is hidden of a mode's variance fades as exp(−(v / this)³), for a variance of v squared steps.
# That stays above what a normal mode hides, as a skewed one needs.
_FADING = 0.22
# A mode's place shows once rows spill into both neighbouring cells. What is hidden falls by the
# factor e for each such share in the emptier one. A normal mode's falls faster.
_SPILL = 0.035
# The rows that run on into the second cell, as shares of those in the three middle ones: what a
# fifth of strays can give in four cells, and what a normal law gives with the sd 1.3 steps.
_ONWARDS = 0.1, 0.25
# Rounding that hides a smaller share is ignored.
_NEGLIGIBLE = 0.01
# An empty cell counts as holding this many rows.
_EMPTY = 0.1
# A round halves the gap between two groups.
_ROUNDS = 30


class Hidden(NamedTuple):
    """Shares from 0 to 1, for each group of rows and each coordinate."""

    #: Of half a step, by which the recorded mean may be off.
    mean: Floats
    #: Of the pairs one step apart, that lie so only because their mode is at the edge of a cell.
    pairs: Floats
    #: Of the greatest error in the recorded variance.
    variance: Floats

    @classmethod
    def of(cls, y: Points, labels: Ints) -> "Hidden":
        """Judge each mode by the counts in five cells, which strays and other modes leave alone."""
        shares, sizes = np.zeros((3, labels.max() + 1, len(y.names))), np.bincount(labels)
        lattices = [
            (s, o, c.cycle) for c in y.charts for s, o in zip(c.steps, c.origins, strict=True)
        ]
        for j, (step, origin, cycle) in enumerate(lattices):
            if not step:
                continue
            cells = np.round((y.columns[:, j] - origin) / step) + np.arange(-2, 3)[:, None]
            if cycle and np.isfinite(cycle):
                cells %= round(cycle / step)
            near, groups = _modes(cells, labels)
            rows = near[1:4].sum(axis=0)
            shared = np.minimum((rows - 1) / (MODE * np.maximum(sizes - 1, 1))[groups], 1)
            # Equally full neighbours are one mode.
            shared /= np.sum(near[1:4] == near[2], axis=0)
            shared *= _narrowness(near)
            for own, hidden in zip(shares, _hidden_of(near), strict=True):
                own[:, j] = np.bincount(groups, rows * shared * hidden, len(sizes)) / sizes
        return cls(*(shares.clip(max=1) * (shares > _NEGLIGIBLE)))


def _modes(cells: Floats, labels: Ints) -> tuple[Ints, Ints]:
    """Return the five counts around each mode, the emptier side first, and the mode's group."""
    # Complex numbers sort by their real part first.
    keys = labels + 1j * cells
    found, first, counts = np.unique(keys[2], return_index=True, return_counts=True)
    places = np.searchsorted(found, keys[:, first]).clip(max=len(found) - 1)
    near = counts[places] * (found[places] == keys[:, first])
    peaks = (near[1] <= near[2]) & (near[2] >= near[3])
    # Ties are settled without regard to the coordinate's sense.
    kept = (near[1] < near[3]) | ((near[1] == near[3]) & (near[0] >= near[4]))
    return np.where(kept, near, near[::-1])[:, peaks], labels[first[peaks]]


def _narrowness(near: Ints) -> Floats:
    """Return 1 for a mode that ends within a cell of its peak, and 0 for a ripple on a wide one."""
    onwards = np.minimum(near[[0, 4]], near[[1, 3]]).sum(axis=0) / near[1:4].sum(axis=0)
    return np.interp(onwards, _ONWARDS, (1, 0))


def _hidden_of(near: Ints) -> tuple[Floats, Floats, Floats]:
    """For a normal mode, the counts in three successive cells have log(b² / ac) = 1 / v."""
    # The rows two cells away show how many strays each cell holds.
    less, more = (near[[1, 3]] - near[0]).clip(0) / near[1:4].sum(axis=0)
    unplaced = np.exp(-less / _SPILL)
    curvature = np.array([-1, 2, -1]) @ np.log(near[1:4] + _EMPTY)
    return unplaced * (1 - 2 * more), unplaced, fading(1 / curvature.clip(1e-3))


def fading(variances: Floats) -> Floats:
    """Return the share that rounding hides of modes with these variances, in squared steps."""
    return np.exp(-((variances / _FADING) ** 3))


def converging_moves(places: Floats, low: Floats, high: Floats | float, families: Ints) -> Floats:
    """Return the moves, within these bounds, that bring each family's places closest together.

    If a family's boxes share a point, the alternating projections find one.
    """
    moves = np.zeros_like(places)
    for _ in range(_ROUNDS):
        middles = group_means(families, np.ones(len(places)), places + moves)
        moves = np.clip(middles[families] - places, low, high)
    return moves


def hidden_moves(places: Floats, reach: Floats) -> Floats:
    """Return the moves, of at most `reach`, that best explain recorded means by one centre.

    A symmetric law stays symmetric if it is centred on a site or an edge of the lattice. So its
    recorded mean lies in the same half of a cell as its centre, and what lies beyond is not hidden.
    `places` are in steps from a site.
    """
    halves = (np.floor(2 * places.mean(axis=0)) + np.arange(-1, 2)[:, None]) / 2
    converge = partial(converging_moves, low=-reach, high=reach, families=np.zeros(len(reach), int))
    moves = np.array([converge(places.clip(half, half + 0.5)) for half in halves])
    best = (places + moves).var(axis=1).argmin(axis=0)
    return np.take_along_axis(moves, best[None, None], axis=0)[0]


def lattice_place(y: Points, *frames: Frame) -> Floats:
    """Return the pole of frames in a row, in steps from a site of the lattice; 0 without a step."""
    steps = y.resolution
    origins = np.concatenate([chart.origins for chart in y.charts])
    columns = y.with_vectors(_pole(y, frames)[None]).columns[0]
    return (columns - origins) / np.where(steps, steps, np.inf)


def _pole(y: Points, frames: tuple[Frame, ...]) -> Floats:
    center = y.manifold.pole
    for frame in reversed(frames):
        center = frame.invert(center)
    return center


def cell_steps(y: Points, *frames: Frame) -> Floats:
    """Return the tangent vector of one step in each coordinate, at the pole of frames in a row."""
    moves = np.eye(len(y.names))
    centers = np.tile(_pole(y, frames), (len(moves), 1))
    edges = np.array([y.shifted(centers, half * moves) for half in (0.5, -0.5)])
    for frame in frames:
        edges = frame.apply(edges)
    return np.subtract(*tangents(y.manifold, edges))
