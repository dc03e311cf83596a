"""The test of fit to a family: a parametric bootstrap that refits, on scores that stay fixed."""

from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from .. import distributions
from .._base import Floats
from .._geometry import Points
from ..distributions import Distribution, FitError, ProductFamily
from . import nulls
from .combination import gaussian_moments
from .flips import flip_test
from .one_sample import Sample, mean_score, recorded, reference_size
from .resampling import Outcome, Resampling, from_resamples
from .rounding import unround
from .units import Units

_REFITS = 999
# The gap's law hardly changes beyond this many rows, so larger samples are stood for by these.
_MOST_ROWS = 300
# Samples are taken from a pool of this many draws for each of their rows, and this many besides.
_POOL, _POOL_BESIDES = 10, 1500
# A fit without a density is known by this many draws for each row.
_DRAWS = 5
# A part of which the fit leaves less than this share of the variance has nothing more to say.
_ABSORBED = 0.25
_ATTEMPTS = 50
# Dependent rows are refitted without each of at most this many units.
_JACKKNIFE = 50
# Rounds of stochastic EM for a user's family, after which its fit has settled.
_ROUNDS = 12


def fit_and_test(sample: Sample, family: Any, resampling: Resampling) -> tuple[Outcome, Any]:
    """Return the outcome of the test, and the fitted distribution."""
    y = sample.y
    own = nulls.as_family(family, y.manifold)
    if len(y.manifold.ties(y.vectors).counts) == 1:
        raise FitError("The family cannot be fitted: the points are all equal.")
    fitted = nulls.fit(
        own, y if _knows_rounding(own) else unround(y, partial(_draw_from_fit, own), _ROUNDS)
    )
    bootstrap = Bootstrap(own, fitted, y, resampling.generator())
    if sample.design.declared:
        units = sample.units()
        sums = bootstrap.jackknife(units.merged(_JACKKNIFE))
        outcome = flip_test(sums, bootstrap.scores.weights, resampling)
        return outcome._replace(n_units=units.count), nulls.as_given(family, fitted)
    cost = 30_000 + 100 * min(len(y), _MOST_ROWS)
    judge = partial(_judge, bootstrap.scores.weights, bootstrap.observed())
    outcome = replace(resampling, default=_REFITS).simulate(bootstrap.gaps, cost, judge)
    return outcome, nulls.as_given(family, fitted)


def _judge(weights: Floats, observed: Floats, gaps: Floats) -> Outcome:
    """Fitting shrinks the scores' variances, so the parts' laws are taken from the resamples.

    The data count among them, which keeps the two exchangeable, but with no more than their share.
    """
    reach = min(np.sum(gaps**2, axis=1).max() / max(observed @ observed, 1e-300), 1) ** 0.5
    both = np.vstack([observed * reach, gaps])
    left = np.mean(both**2, axis=0) @ weights / np.maximum(weights.sum(axis=0), 1e-300)
    weights = weights[:, left >= min(_ABSORBED, left.max())]
    law = gaussian_moments(weights, both.T @ both / len(both))[0]
    statistics = law.combine(np.vstack([observed, gaps]) ** 2 @ weights)
    return from_resamples(float(statistics[0]), statistics[1:], "bootstrap")


class Bootstrap:
    """A sample's gap is its mean score, less that of the distribution fitted to it.

    Samples are rounded as the data are, and refitted as if they were not, which is quick. The gap
    that this leaves even in a huge sample from the fit is subtracted. A refit's mean score is that
    of a pool of draws, reweighted by the ratio of the densities; without those, of new draws.
    """

    def __init__(self, family: Any, fitted: Any, y: Points, rng: np.random.Generator) -> None:
        self._family, self._fitted, self._y = family, fitted, y
        self._rows = min(len(y), _MOST_ROWS)
        self.scores = nulls.NullScores(fitted, y)
        draws = nulls.draw(fitted, y.manifold, _POOL * self._rows + _POOL_BESIDES, rng)
        self._pool, self._recorded = y.with_vectors(draws), recorded(y, draws)
        self._table = self.scores(self._recorded)
        self._log_density = fitted.logpdf(self._pool) if isinstance(fitted, Distribution) else None
        self._offset = self._gap(self._recorded, self._table.mean(axis=0), 10 * len(draws), rng)

    def observed(self) -> Floats:
        """Return the data's gap, times √n."""
        y, size, rng = self._y, reference_size(len(self._y)), np.random.default_rng(0)
        huge = recorded(y, nulls.draw(self._fitted, y.manifold, size, rng))
        own, offset = (
            self._gap(rows, mean_score(self.scores, rows), size, np.random.default_rng(2))
            for rows in (y.vectors, huge)
        )
        return (own - offset) / np.sqrt(1 / len(y) + 1 / size)

    def jackknife(self, units: Units) -> Floats:
        """Share the data's gap among the units, by refitting without each."""
        y, size = self._y, _DRAWS * _MOST_ROWS
        sums = np.array([mean_score(self.scores, y.vectors[r]) * len(r) for r in units.members])
        shares = np.bincount(units.index)[:, None] / len(y)
        means = (sums.sum(axis=0) - sums) / (len(y) * (1 - shares))
        gaps = np.array(
            [
                self._gap(np.delete(y.vectors, rows, 0), mean, size, np.random.default_rng(2))
                for rows, mean in zip(units.members, means, strict=True)
            ]
        )
        whole = self._gap(y.vectors, sums.sum(axis=0) / len(y), size, np.random.default_rng(2))
        terms = (1 - shares) * (whole - gaps)
        return units.inflated(
            terms + shares * (self.observed() / len(y) ** 0.5 - terms.sum(axis=0))
        )

    def gaps(self, count: int, rng: np.random.Generator) -> Floats:
        """Draw and refit `count` samples, and return the gap of each, times √n, in a row."""
        gaps = np.array([self._resampled(rng) for _ in range(count)]) - self._offset
        return gaps * np.sqrt(self._rows / (1 + (self._log_density is None) / _DRAWS))

    def _resampled(self, rng: np.random.Generator) -> Floats:
        """Return the gap of a sample that can be fitted, as the data could."""
        for _ in range(_ATTEMPTS):
            chosen = rng.integers(len(self._table), size=self._rows)
            mean = self._table[chosen].mean(axis=0)
            with suppress(FitError):
                return self._gap(self._recorded[chosen], mean, _DRAWS * self._rows, rng)
        raise FitError("The family cannot be fitted to samples from its own fit to these points.")

    def _gap(self, rows: Floats, mean: Floats, draws: int, rng: np.random.Generator) -> Floats:
        refitted = nulls.fit(self._family, self._pool.with_vectors(rows))
        if self._log_density is None:
            drawn = nulls.draw(refitted, self._y.manifold, draws, rng)
            return mean - mean_score(self.scores, recorded(self._y, drawn))
        log_ratio = refitted.logpdf(self._pool) - self._log_density
        ratios = np.exp(log_ratio - log_ratio.max())
        return mean - ratios @ self._table / ratios.sum()


def _knows_rounding(family: Any) -> bool:
    if isinstance(family, ProductFamily):
        return all(map(_knows_rounding, family.families))
    return getattr(family, "__module__", "").startswith(distributions.__name__)


def _draw_from_fit(family: Any, points: Points, count: int, rng: np.random.Generator) -> Floats:
    return nulls.draw(nulls.fit(family, points), points.manifold, count, rng)
