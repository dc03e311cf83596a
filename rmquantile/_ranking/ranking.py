"""From a sample to its plan onto a grid: merge ties, enter the frame, sort, and transport."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from .._base import Floats, Ints, group_means, group_sums, inverse_permutation, oblique
from .._geometry import Manifold
from .._transport import Plan, solve
from .frame import Frame

# Well above rounding error, and far below the spacing of any grid.
_NUDGE = 1e-8


@dataclass(frozen=True, eq=False)
class Ranking:
    """A sample matched to a grid: the one map behind quantiles, tests and regression.

    Attributes
    ----------
    frame : Frame
    points : ndarray
        The distinct points, in the frame and sorted there.
    inverse : ndarray
        Each row's distinct point.
    plan : Plan
        From the distinct points to the grid; its masses add up to 1.
    """

    frame: Frame
    points: Floats
    inverse: Ints
    plan: Plan

    @cached_property
    def shares(self) -> Floats:
        """The mass of each distinct point."""
        return group_sums(self.plan.rows, self.plan.mass)

    def average(self, values: np.ndarray) -> Floats:
        """Return, for each distinct point, the mean of values on the grid over where it goes."""
        rows, columns, mass = self.plan
        return group_means(rows, mass, values[columns])

    def deal(self, rng: np.random.Generator) -> Ints:
        """Give each row of an unweighted sample its own grid point; at random among tied rows."""
        n = len(self.inverse)
        rows, columns, mass = self.plan
        whole = mass > 0.5 / n
        dealt = np.empty(n, dtype=np.int64)
        shuffled = rng.permutation(n)
        queue = shuffled[np.argsort(self.inverse[shuffled], kind="stable")]
        dealt[queue] = columns[whole][np.lexsort((columns[whole], rows[whole]))]
        return dealt


def rank(
    manifold: Manifold,
    vectors: Floats,
    grid: Floats,
    weights: Floats | None = None,
    *,
    frame_of: Callable[[Floats, Floats], Frame],
) -> Ranking:
    """Transport rows with positive weights to a grid in standard position.

    `frame_of` chooses the frame, from the distinct points and their shares of the mass.
    """
    points, totals, inverse = manifold.ties(vectors)
    totals = totals if weights is None else np.bincount(inverse, weights)
    frame = frame_of(points, totals / totals.sum())
    points = frame.apply(points)
    order = np.argsort(points @ oblique(manifold.width))
    points, totals, inverse = points[order], totals[order], inverse_permutation(order)[inverse]
    return Ranking(frame, points, inverse, plan_onto(manifold, points, totals, grid))


def plan_onto(manifold: Manifold, points: Floats, weights: np.ndarray, grid: Floats) -> Plan:
    """Return the optimal plan onto a grid that is moved by a fixed, irregular trace.

    Rounded data and a regular grid can have several plans of equal cost. The trace picks one of
    them, which rounding error and the solver's path would otherwise do.
    """
    nudged = manifold.normalize(grid + _NUDGE * oblique(grid.size).reshape(grid.shape))
    found = solve(manifold, manifold.bounded(points), nudged, weights)
    return Plan(found.rows, found.columns, found.mass)
