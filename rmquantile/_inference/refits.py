"""The mean scores of a family's fits to many samples.

A fit's mean score is that of a pool of draws from the first fit, reweighted by the ratio of the
densities. Without densities it is that of new draws.
"""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import numpy as np

from .. import distributions
from .._base import Floats, Ints
from .._geometry import Points
from ..distributions import Distribution, FitError, ProductFamily
from . import nulls
from .one_sample import recorded
from .resampling import run_sums

# A draw with a smaller log weight than this counts for nothing, and would be subnormal and slow.
_LEAST_LOG_WEIGHT = -50


def is_ours(family: Any) -> bool:
    """Return whether a family is one of this package's, which are exponential and know rounding."""
    if isinstance(family, ProductFamily):
        return all(map(is_ours, family.families))
    return getattr(family, "__module__", "").startswith(distributions.__name__)


class Refits:
    """Fits any family to one sample after another, as if the rows were not rounded."""

    #: About how many numbers a fit touches.
    cost = 50_000

    def __init__(self, family: Any, fitted: Any, y: Points, scores: Any, draws: Floats) -> None:
        self._family, self._y, self._scores, self._pool = family, y, scores, y.with_vectors(draws)
        #: The pool as it would be recorded, and its scores.
        self.rows = recorded(y, draws)
        self.table = scores(self.rows)
        self._single = self.table.astype(np.float32)
        self.reweights = isinstance(fitted, Distribution)
        self._log_density = self._logpdf(fitted) if self.reweights else np.zeros(0)

    def expected(
        self, rows: Floats, samples: list[Ints], draws: int, rngs: Any, tolerance: float
    ) -> Floats:
        """Return the mean score of the fit to each sample of the rows; NaN where there is none.

        Without densities, each fit makes so many `draws`, with its own of the generators.
        """
        means = np.full((len(samples), self.table.shape[1]), np.nan)
        for k, (sample, rng) in enumerate(zip(samples, rngs, strict=False)):
            with suppress(FitError):
                refitted = nulls.fit(self._family, self._pool.with_vectors(rows[sample]))
                if self.reweights:
                    means[k] = self._reweighted(refitted.logpdf(self._pool)[None])[0]
                else:
                    drawn = nulls.draw(refitted, self._y.manifold, draws, rng)
                    means[k] = self._scores.mean(recorded(self._y, drawn))
        return means

    def _logpdf(self, fitted: Any) -> Floats:
        return fitted.logpdf(self._pool)

    def _reweighted(self, log_densities: Floats) -> Floats:
        log_densities -= self._log_density
        log_densities -= log_densities.max(axis=1, keepdims=True)
        ratios = np.exp(log_densities.astype(np.float32).clip(_LEAST_LOG_WEIGHT))
        return ratios @ self._single / ratios.sum(axis=1, keepdims=True)


class ExponentialRefits(Refits):
    """Fits one of our families to all samples at once, from their sufficient statistics."""

    cost = 1500

    def __init__(self, family: Any, fitted: Any, y: Points, scores: Any, draws: Floats) -> None:
        self._members = list(_free_members(family, fitted, 0))
        super().__init__(family, fitted, y, scores, draws)
        self._of_pool = np.hstack([m._statistics(draws[:, s]) for m, s in self._members])

    def expected(
        self, rows: Floats, samples: list[Ints], draws: int, rngs: Any, tolerance: float
    ) -> Floats:
        chosen, sizes = np.concatenate(samples), np.array([len(sample) for sample in samples])
        naturals = []
        for member, columns in self._members:
            sums = run_sums(member._statistics(rows[:, columns]), chosen, sizes)
            naturals.append(member._naturals(sums / sizes[:, None], tolerance))
        return self._reweighted(np.hstack(naturals) @ self._of_pool.T)

    def _logpdf(self, fitted: Any) -> Floats:
        return np.sum([m._logpdf(self._pool.vectors[:, s]) for m, s in self._members], axis=0)


def refits_of(family: Any, fitted: Any, y: Points, scores: Any, draws: Floats) -> Refits:
    """Return the quickest way to refit a family. `draws` are the pool."""
    exponential = is_ours(family) and any(_free_members(family, fitted, 0))
    return (ExponentialRefits if exponential else Refits)(family, fitted, y, scores, draws)


def _free_members(family: Any, fitted: Any, start: int) -> Iterator[tuple[Any, slice]]:
    """Yield the factors of a fit that were estimated, each with its columns."""
    if isinstance(family, ProductFamily):
        for own, member in zip(family.families, fitted.factors, strict=True):
            yield from _free_members(own, member, start)
            start += member.manifold.width
    elif not isinstance(family, Distribution):
        yield fitted, slice(start, start + fitted.manifold.width)
