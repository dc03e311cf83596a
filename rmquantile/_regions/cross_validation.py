"""Making scores uniform for new draws."""

from functools import lru_cache
from typing import Protocol

import numpy as np

from .._base import Floats, Ints, by_block, effective_size, evenly_by_weight
from .._geometry import Manifold
from .._ranking import Frame
from .ends import Ends
from .level import LevelFunction
from .metric import Metric
from .own_rows import OwnRows
from .sample import Sample
from .scale import ProbabilityScale

# Enough left-out scores to place the 99.9% contour to within a fifth of its miss rate.
_ENOUGH = 25_000
# These measure a share of the space to within a point or two. A smaller sample needs no more than
# so many for each row, and a tiny one as many as 30 rows do.
_PROBES, _PROBES_PER_ROW, _FEWEST_PROBES = 1000, 10, 300
_FEW_PROBES = 60
# Stands for the share of a region that holds no probe.
_SMALLEST_AREA = 1e-6
# A weight that moves no level by a tenth of a point.
_NEGLIGIBLE = 1e-3
# Rows whose own levels are on average too low by less than this, or than one rank, keep them, and
# contours stay smooth. From twice as much on they get their left-out levels in full.
_HARMLESS = 0.04
# A row that is put back outside a contour cuts an arc in two, and dents a curve. So in those
# dimensions it keeps this much of its fall in level, unless it lies as far out as a stray does.
_SPARED, _STRAY = {1: 0.06, 2: _HARMLESS}, 0.95
# So many rows find that average to within a few tenths of a point.
_ROWS_FOR_A_MEAN = 2000


class Score(Protocol):
    """A number that grows outwards. `places` are the points in the coordinates of the `metric`."""

    metric: Metric

    def __call__(self, points: Floats, places: Floats) -> Floats:
        """Score points of the frame."""

    def left_out(self, rows: Ints, places: Floats) -> Floats:
        """Score the trials of some of the sample's points, each as if it were not in the sample."""


class CrossValidated(LevelFunction):
    """A score on the scale that makes the rows' left-out scores uniform.

    The logit of the level rises about `rate` times as fast as the score.

    If the sample could be uniform, its centre and its dense places are chance, and a region's
    share of the space says more than its share of the rows. The share of the space then gets the
    weight exp(−n D / 2), where n D is the Berk–Jones statistic of the left-out rows against it.
    A real factor has no uniform law, and has `Ends` instead.
    """

    def __init__(
        self, manifold: Manifold, frame: Frame, sample: Sample, score: Score, rate: float
    ) -> None:
        self.manifold, self.frame, self._score, self._rate = manifold, frame, score, rate
        self._ends = Ends(manifold, sample) if manifold.real_columns.size else None
        self._own: OwnRows | None = None
        rows, shares = evenly_by_weight(sample.shares, _ENOUGH)
        trials, size = sample.trials[rows], effective_size(shares)
        places = score.metric(trials)
        scores = score.left_out(rows, places)
        if self._ends:
            scores += self._ends.left_out(rows) / rate
        self._scale = ProbabilityScale(scores, shares, size, rate)

        #: The sample's points that were scored, from the lowest left-out score to the highest.
        self._by_score = rows[np.argsort(scores, kind="stable")]

        def gains_of(some: slice) -> Floats:
            # New draws meet an atom or a full cell as its rows do. A row that outweighs two twins
            # lowers the scores far around it, and taking that back at its place would make a spike.
            heaviness = np.maximum(shares[some] * size - 1, 1)
            gains = scores[some] - self._scores(trials[some])
            return gains * ~sample.full[rows[some]] / heaviness**2

        some = slice(None, None, 1 + len(rows) // _ROWS_FOR_A_MEAN)
        gains = gains_of(some)
        falls = self._scale(scores[some]) - self._scale(scores[some] - gains)
        optimism = float(np.average(falls, weights=shares[some]))
        if (part := min(optimism / max(_HARMLESS, 1 / size) - 1, 1)) > 0:
            gains = gains if len(gains) == len(rows) else gains_of(slice(None))
            taken = part * gains
            if most := _SPARED.get(manifold.dim):
                taken = np.minimum(taken, (gains - _spared(self._scale, scores, most)).clip(0))
            self._own = OwnRows(places, sample.sources[rows], taken)
            self._scale = ProbabilityScale(scores + self._own.from_others, shares, size, rate)

        self._evenness = 0.0
        if not self._ends:
            count = int(np.clip(_PROBES_PER_ROW * len(rows), _FEWEST_PROBES, _PROBES))
            self._compare_with_areas(even_points(manifold, count), size)

    def __call__(self, points: Floats) -> Floats:
        return by_block(self._levels, points, "Levels")

    def _compare_with_areas(self, probes: Floats, size: float) -> None:
        def evenness(at_probes: Floats, margin: float) -> float:
            inside = np.searchsorted(at_probes, self._scale.knots)
            areas = (np.sqrt(inside) + margin) ** 2 / len(at_probes)
            return np.exp(-size * _divergence(self._scale.levels, areas).max() / 2)

        # A few probes show that most samples are far from uniform. The root of a count has sd ½.
        if evenness(np.sort(self._scores(probes[:: len(probes) // _FEW_PROBES])), 1) > _NEGLIGIBLE:
            at_probes, count = np.sort(self._scores(probes)), len(probes)
            self._evenness = evenness(at_probes, 0)
            self._areas = ProbabilityScale(at_probes, np.ones(count), count, self._rate)

    def _scores(self, points: Floats) -> Floats:
        places = self._score.metric(points)
        scores = self._score(points, places)
        if self._ends:
            scores += self._ends(points) / self._rate
        return scores + self._own(places) if self._own else scores

    def _levels(self, points: Floats) -> Floats:
        scores = self._scores(points)
        levels = self._scale(scores)
        if self._evenness > _NEGLIGIBLE:
            levels += self._evenness * (self._areas(scores) - levels)
        return levels


def _spared(scale: ProbabilityScale, scores: Floats, most: float) -> Floats:
    """Return by how much each left-out score may fall without being put back."""
    levels = scale(scores)
    lowest = levels - np.clip(_STRAY - levels, 0, most)
    upper, lower = np.interp([levels, lowest], scale.levels, scale.knots, left=-np.inf)
    return np.maximum(upper, scale.knots[0]) - lower


def _divergence(rows: Floats, areas: Floats) -> Floats:
    """Return the Kullback–Leibler divergence of the rows' share where it exceeds the area's."""
    areas = np.clip(areas, _SMALLEST_AREA, rows)
    return rows * np.log(rows / areas) + (1 - rows) * np.log((1 - rows) / (1 - areas))


@lru_cache(maxsize=16)
def even_points(manifold: Manifold, count: int) -> Floats:
    """Return points that fill the space, and that the caller must not change.

    In many dimensions a small lattice is no more even than random points, and takes longer.
    """
    return manifold.lattice(count) if manifold.dim <= 2 else manifold.uniform(count, 0)
