"""Making scores uniform for new draws."""

from collections.abc import Callable, Iterator
from functools import lru_cache, partial

import numpy as np

from .._base import Floats, Ints, by_block, oblique
from .._geometry import Manifold
from .._ranking import Frame
from .ends import Ends
from .level import LevelFunction
from .sample import Part, Sample
from .scale import ProbabilityScale

#: Gives each point of the frame a number that grows outwards.
ScoreFunction = Callable[[Floats], Floats]
#: Fits to a part of the sample. The result gets the other points, numbered here, and then probes.
Refit = Callable[[Part, Ints], ScoreFunction]

# Enough held-out scores to place the 99.9% contour to within a fifth of its miss rate.
_ENOUGH = 25_000
# A small sample would miss a fifth of its rows more than a large one does.
_FOLDS, _FOLDS_IF_SMALL, _SMALL = 5, 10, 100
# These measure a share of the space to within a point or two.
_PROBES = 1000
# Stands for the share of a region that holds no probe.
_SMALLEST_AREA = 1e-6
# A weight that moves no level by a tenth of a point.
_NEGLIGIBLE = 1e-3


def _folds(sample: Sample) -> Iterator[tuple[Part, Ints]]:
    """Yield the part of the sample to fit and the points to score, until enough are scored."""
    count = len(sample.points)
    n_folds = max(min(_FOLDS_IF_SMALL if count <= _SMALL else _FOLDS, count), count // _ENOUGH)
    # Folds that were spread evenly over the data would move the fit less than chance does.
    numbers = np.argsort(oblique(count)) % n_folds
    for fold in range(min(n_folds, -(-_ENOUGH * n_folds // count))):
        held = numbers == fold
        yield sample.without(held), np.flatnonzero(held)


class CrossValidated(LevelFunction):
    """A score on the scale that makes each fold's scores, from a fit to the others, uniform.

    If the sample could be uniform, its centre and its dense places are chance, and a region's
    share of the space says more than its share of the rows. The share of the space then gets the
    weight exp(−n D / 4), where n D is the Berk–Jones statistic of the held-out rows against it.
    A real factor has no uniform law, and has `Ends` instead.
    """

    def __init__(
        self,
        manifold: Manifold,
        frame: Frame,
        sample: Sample,
        score: ScoreFunction,
        refit: Refit,
        rate: float,
    ) -> None:
        self.manifold, self.frame = manifold, frame
        self._score = _with_ends(manifold, sample.whole, score, rate)
        splits, probes = list(_folds(sample)), _probes(manifold)
        scores, at_probes = [], []
        for (part, held), some in zip(splits, np.array_split(probes, len(splits)), strict=True):
            fold_score = _with_ends(manifold, part, refit(part, held), rate)
            found = fold_score(np.vstack([sample.trials[held], some]))
            scores.append(found[: len(held)])
            at_probes.append(found[len(held) :])
        shares = sample.shares[np.concatenate([held for _, held in splits])]
        size = sample.size * shares.sum()
        self._scale = scale = ProbabilityScale(np.concatenate(scores), shares, size, rate)
        self._evenness = 0.0
        if len(probes):
            areas = np.searchsorted(np.sort(np.concatenate(at_probes)), scale.knots) / len(probes)
            self._evenness = np.exp(-size * _divergence(scale.levels, areas).max() / 4)
        if self._evenness > _NEGLIGIBLE:
            self._areas = ProbabilityScale(score(probes), np.ones(len(probes)), len(probes), rate)

    def __call__(self, points: Floats) -> Floats:
        return by_block(self._levels, points, "Levels")

    def _levels(self, points: Floats) -> Floats:
        scores = self._score(points)
        levels = self._scale(scores)
        if self._evenness > _NEGLIGIBLE:
            levels += self._evenness * (self._areas(scores) - levels)
        return levels


def _with_ends(manifold: Manifold, part: Part, score: ScoreFunction, rate: float) -> ScoreFunction:
    return (
        partial(_beyond, Ends(manifold, part), score, rate) if manifold.real_columns.size else score
    )


def _beyond(ends: Ends, score: ScoreFunction, rate: float, points: Floats) -> Floats:
    return score(points) + ends(points) / rate


def _divergence(rows: Floats, areas: Floats) -> Floats:
    """Return the Kullback–Leibler divergence of the rows' share where it exceeds the area's."""
    areas = np.clip(areas, _SMALLEST_AREA, rows)
    return rows * np.log(rows / areas) + (1 - rows) * np.log((1 - rows) / (1 - areas))


@lru_cache(maxsize=16)
def _probes(manifold: Manifold) -> Floats:
    """In many dimensions a small lattice is no more even than random points, and takes longer."""
    if manifold.real_columns.size:
        return np.empty((0, manifold.width))
    return manifold.lattice(_PROBES) if manifold.dim <= 2 else manifold.uniform(_PROBES, 0)
