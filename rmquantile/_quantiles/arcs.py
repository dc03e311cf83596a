"""The score of a place in one dimension, where regions are equal-tailed arcs."""

from typing import NamedTuple

import numpy as np

from .._base import Floats, Ints
from .._geometry import Factor
from .._ranking import is_median
from .._regions import Sample, logit
from .landscape import Landscape, Penalty, with_odds

# Past the last row but one, the miss rate falls as this power of the distance from the median.
# The normal law's does so between its 80% and 90% points.
_TAIL_POWER = 3
# There the miss rate stops at this share of a rank: only empty space is further out than the rows.
_LEAST_MISS = 0.25
_SAME = 1e-12
_TURN = 2 * np.pi
# A line is wrapped onto a circle of this radius, which leaves data of spread 1 nearly straight.
_RADIUS = 8.0


class _Side(NamedTuple):
    """Levels at distances from the median, and the distance and level at which the side ends."""

    distances: Floats
    levels: Floats
    end: float
    highest: float

    @classmethod
    def of(cls, distances: Floats, masses: Floats, end: float, size: float) -> "_Side":
        """Make a knot of each row but the outermost, which may be a stray."""
        distances, masses = distances[masses > 0], masses[masses > 0]
        count = max(int(np.searchsorted(masses, 1 - 1.5 / size)), min(len(masses), 1))
        highest = 1 - _LEAST_MISS / (size + 1)
        if not count:
            return cls(np.array([0, _SAME]), np.array([0, 0.5]), end, highest)
        levels = masses[:count] * size / (size + 1)
        return cls(np.append(0, distances[:count]), np.append(0, levels), end, highest)

    def __call__(self, distances: Floats) -> Floats:
        last, beyond = self.distances[-1], np.maximum(distances, self.distances[-1])
        # This is 1 up to the last knot, and 0 at the end.
        ratio = last / beyond * (self.end - beyond + _SAME) / (self.end - last + _SAME)
        tail = (self.highest - self.levels[-1]) * (1 - ratio**_TAIL_POWER)
        return np.interp(distances, self.distances, self.levels) + tail


class Sides:
    """|2F − 1|, for the interpolated distribution function F that is ½ at the median.

    If the median's diameter `bisects` the rows, F starts opposite it. Rows that are tied with the
    median then count on whichever side is short of them. The two ends of a line meet opposite it.
    """

    def __init__(self, factor: Factor, median: Floats, sample: Sample, bisects: bool) -> None:
        self._factor, self._median = factor, median
        ahead = self._ahead(sample.points)
        # A row at the median lies half on each side.
        rows = np.flatnonzero(np.minimum(ahead, _TURN - ahead) > _SAME)
        rows = rows[np.argsort(ahead[rows])]
        ahead, masses = ahead[rows], sample.shares[rows]
        passed = (1 - masses.sum()) / 2 + masses.cumsum() - masses / 2
        if bisects or not factor.compact:
            passed += (
                0.5 - (1 - masses.sum()) / 2 - masses @ (np.sign((np.pi - ahead).round(9)) + 1) / 2
            )
        half = np.searchsorted(passed, 0.5 - _SAME)
        last, first = np.concatenate([[0], ahead, [_TURN]])[half : half + 2]
        seam = np.pi if last < np.pi < first else (last + first) / 2
        self._forward = _Side.of(ahead[:half], 2 * passed[:half], seam, sample.size)
        behind, left = _TURN - ahead[half:][::-1], 1 - passed[half:][::-1]
        self._backward = _Side.of(behind, 2 * left, _TURN - seam, sample.size)

    def __call__(self, points: Floats) -> Floats:
        """Return the levels, with a minus sign on the side of smaller angles."""
        ahead, seam = self._ahead(points), self._forward.end
        forward = self._forward(np.minimum(ahead, seam))
        return np.where(ahead <= seam, forward, -self._backward(_TURN - np.maximum(ahead, seam)))

    def _ahead(self, points: Floats) -> Floats:
        if not self._factor.compact:
            return 2 * np.arctan((points - self._median)[:, 0] / _RADIUS) % _TURN
        (a, b), (u, v) = self._median, points.T
        x, y = a * u + b * v, a * v - b * u
        return np.arctan2(y, x) % _TURN


class Arcs:
    """The log of the odds of |2F − 1| plus exp(penalty) − 1.

    The penalty adds to the odds, so it hardly moves the ends of a 90% arc, even on the long side
    of an exponential law, and yet puts a gap last however central it is.

    Between ordered rows a new draw is equally likely to fall anywhere, so F needs no
    cross-validation.
    """

    def __init__(self, landscape: Landscape) -> None:
        self.landscape, self.metric, fit = landscape, landscape.metric, landscape.fit
        self._penalty = Penalty(landscape)
        self._sides = Sides(
            fit.manifold.factors[0], fit.median, landscape.sample, is_median(fit.center)
        )

    def __call__(self, points: Floats, places: Floats) -> Floats:
        penalty = self._penalty(self.landscape.around(places), self._penalty.radii(places))
        return with_odds(logit(np.abs(self._sides(points))), penalty)

    def left_out(self, rows: Ints, places: Floats) -> Floats:
        """Score points of the sample, with the emptiness that the others leave there."""
        sample = self.landscape.sample
        signed = self._sides(sample.trials[rows])
        levels = np.abs(signed)
        # Two rows share each rank. One of them stands for the draws that fall before the next.
        levels += (signed > -1e-9) * np.minimum(1 / (sample.size + 1), (1 - levels) / 2)
        near = self.landscape.around(places, rows)
        return with_odds(logit(levels), self._penalty(near, self._penalty.radii(places)))

    def directions(self, points: Floats) -> Floats:
        """Return a point on the ray of each point's image."""
        forward = self.landscape.fit.manifold.pole == 0
        return np.outer(np.where(self._sides(points) < 0, -1.0, 1.0), forward)
