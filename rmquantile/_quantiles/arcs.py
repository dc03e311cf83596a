"""The score of a place in one dimension, where regions are equal-tailed arcs."""

from typing import NamedTuple

import numpy as np

from .._base import Floats, Ints, effective_size
from .._geometry import Factor
from .._ranking import is_median
from .._regions import Sample, logit
from .landscape import Landscape, Penalty, with_odds

# Past the last row but one, the miss rate falls as this power of the distance from the median.
# The normal law's does so between its 80% and 90% points.
_TAIL_POWER = 3
# There the miss rate stops at this share of a rank: only empty space is further out than the rows.
_LEAST_MISS = 0.25
# One of several modes has knots up to this level. Its rows stop short where the next mode's begin.
_LAST_OF_A_MODE = 0.9
_SAME = 1e-12
_TURN = 2 * np.pi
# A line is wrapped onto a circle of this radius, which leaves data of spread 1 nearly straight.
_RADIUS = 8.0


class _Tail(NamedTuple):
    """The level beyond which no row is a knot, and the level to which the tail rises."""

    start: float
    highest: float


class _Side(NamedTuple):
    """Levels at distances from the median, and the distance and level at which the side ends."""

    distances: Floats
    levels: Floats
    end: float
    highest: float

    @classmethod
    def of(cls, distances: Floats, masses: Floats, end: float, size: float, tail: _Tail) -> "_Side":
        """Make a knot of each row but the outermost, which may be a stray."""
        distances, masses = distances[masses > 0], masses[masses > 0]
        last, highest = min(1 - 1.5 / size, tail.start), tail.highest
        count = max(int(np.searchsorted(masses, last)), min(len(masses), 1))
        if not count:
            return cls(np.array([0, _SAME]), np.array([0, 0.5]), end, highest)
        levels = masses[:count] * size / (size + 1)
        return cls(np.append(0, distances[:count]), np.append(0, levels), end, highest)

    def shortened(self) -> "_Side":
        """Return the side as its outer rows find it when they are left out: with a knot less."""
        count = max(len(self.levels) - 1, 2)
        return self._replace(distances=self.distances[:count], levels=self.levels[:count])

    def __call__(self, distances: Floats, reach: float) -> Floats:
        """Return levels whose tail falls as if the last knot were at least `reach` out."""
        last, beyond = self.distances[-1], np.maximum(distances, self.distances[-1])
        reach = max(reach, last)
        # This is 1 up to the last knot, and 0 at the end.
        ratio = reach / (reach + (beyond - last))
        ratio *= (self.end - beyond + _SAME) / (self.end - last + _SAME)
        tail = (self.highest - self.levels[-1]) * (1 - ratio**_TAIL_POWER)
        return np.interp(distances, self.distances, self.levels) + tail


class Sides:
    """|2F − 1|, for the interpolated distribution function F that is ½ at the median.

    If the median's diameter `bisects` the rows, F starts opposite it. Rows that are tied with the
    median then count on whichever side is short of them. The two ends of a line meet opposite it.
    """

    def __init__(
        self,
        factor: Factor,
        median: Floats,
        points: Floats,
        shares: Floats,
        bisects: bool,
        tail: _Tail,
    ) -> None:
        self._factor, self._median = factor, median
        self.size, self._one_of_several = effective_size(shares), tail.start < 1
        ahead, shares = self._ahead(points), shares / shares.sum()
        # A row at the median lies half on each side.
        rows = np.flatnonzero(np.minimum(ahead, _TURN - ahead) > _SAME)
        rows = rows[np.argsort(ahead[rows])]
        ahead, masses = ahead[rows], shares[rows]
        passed = (1 - masses.sum()) / 2 + masses.cumsum() - masses / 2
        if bisects or not factor.compact:
            passed += (
                0.5 - (1 - masses.sum()) / 2 - masses @ (np.sign((np.pi - ahead).round(9)) + 1) / 2
            )
        half = np.searchsorted(passed, 0.5 - _SAME)
        last, first = np.concatenate([[0], ahead, [_TURN]])[half : half + 2]
        seam = np.pi if last < np.pi < first else (last + first) / 2
        self._forward = _Side.of(ahead[:half], 2 * passed[:half], seam, self.size, tail)
        behind, left = _TURN - ahead[half:][::-1], 1 - passed[half:][::-1]
        self._backward = _Side.of(behind, 2 * left, _TURN - seam, self.size, tail)

    def __call__(self, points: Floats, left_out: bool = False) -> Floats:
        """Return the levels, with a minus sign on the side of smaller angles."""
        forward, backward = self._forward, self._backward
        reach = 0.0
        # Several modes have few rows each. Their outermost decide the usual levels, and by chance
        # all of one side's may lie close to the median.
        if self._one_of_several:
            if left_out:
                forward, backward = forward.shortened(), backward.shortened()
            reach = (forward.distances[-1] + backward.distances[-1]) / 2
        ahead, seam = self._ahead(points), forward.end
        levels = forward(np.minimum(ahead, seam), reach)
        return np.where(ahead <= seam, levels, -backward(_TURN - np.maximum(ahead, seam), reach))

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

    Separate modes each have an F of their own, about their own median. The miss rate 1 − |2F − 1|
    is multiplied by m² for a mode of mass m, unless it is the median's, and the largest counts. So
    regions start in the median's mode, and trim every mode on both sides.

    Between ordered rows a new draw is equally likely to fall anywhere, so F needs no
    cross-validation.
    """

    def __init__(self, landscape: Landscape) -> None:
        self.landscape, self.metric, fit = landscape, landscape.metric, landscape.fit
        self._penalty, (factor,) = Penalty(landscape), fit.manifold.factors
        sample, bisects = landscape.sample, is_median(fit.center)
        modes = [np.isin(sample.sources, rows) for rows in fit.modes]
        parts = [(sample.points[rows], sample.shares[rows]) for rows in modes]
        parts = parts or [(sample.points, sample.shares)]
        medians = [fit.median] + [factor.median(*part) for part in parts[1:]]
        weights = [1.0] + [shares.sum() ** 2 for _, shares in parts[1:]]
        least_miss = _LEAST_MISS * min(weights) / (sample.size + 1)
        tail = _Tail(_LAST_OF_A_MODE if fit.modes else 1, 1 - least_miss)
        self._modes = [
            (weight, Sides(factor, median, *part, bisects, tail))
            for weight, median, part in zip(weights, medians, parts, strict=True)
        ]
        self._sides = self._modes[0][1]
        self._ceiling = 1.0 if fit.modes else _seam_level(self._sides, sample)

    def __call__(self, points: Floats, places: Floats) -> Floats:
        return self._score(points, places)

    def left_out(self, rows: Ints, places: Floats) -> Floats:
        """Score points of the sample, with the emptiness that the others leave there."""
        return self._score(self.landscape.sample.trials[rows], places, rows)

    def directions(self, points: Floats) -> Floats:
        """Return a point on the ray of each point's image."""
        forward = self.landscape.fit.manifold.pole == 0
        return np.outer(np.where(self._sides(points) < 0, -1.0, 1.0), forward)

    def _score(self, points: Floats, places: Floats, without: Ints | None = None) -> Floats:
        levels = np.full(len(points), self._ceiling)
        for weight, sides in self._modes:
            signed = sides(points, left_out=without is not None)
            own = np.abs(signed)
            if without is not None:
                # Two rows share each rank. One stands for the draws that fall before the next.
                own += (signed > -1e-9) * np.minimum(1 / (sides.size + 1), (1 - own) / 2)
            levels = np.minimum(levels, 1 - weight + weight * own)
        penalty = self._penalty(self.landscape.around(places, without), self._penalty.radii(places))
        return with_odds(logit(levels), penalty)


def _seam_level(sides: Sides, sample: Sample) -> float:
    """Return the lowest level of a rounding cell in which the two sides meet; 1 if there is none.

    All of that cell gets this level. Otherwise its recorded value, where all its new draws fall,
    would be the outermost place however many rows it holds.
    """
    if not sample.full.any():
        return 1.0
    signed = sides(sample.trials)
    levels = np.abs(signed)
    cell = sample.sources == sample.sources[levels.argmax()]
    parted = signed[cell].min() < 0 < signed[cell].max() and not cell[levels.argmin()]
    return float(levels[cell].min()) if parted else 1.0
