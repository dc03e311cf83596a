"""The test of fit to a family: a parametric bootstrap that refits, on scores that stay fixed."""

from dataclasses import replace
from functools import partial
from itertools import repeat
from typing import Any

import numpy as np

from .._base import Floats, Ints
from .._geometry import Points
from ..distributions import FitError
from . import nulls
from .combination import gaussian_moments
from .copies import reference_size
from .flips import flip_test
from .one_sample import Sample, recorded
from .refits import is_ours, refits_of
from .resampling import Outcome, Resampling, from_resamples, run_sums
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
# The relative errors of a resample's fit, which is far below its noise, and of the data's.
_ROUGH, _PRECISE = 3e-3, 1e-9
# Dependent rows are refitted without each of at most this many units.
_JACKKNIFE = 50
# Rounds of stochastic EM for a user's family, after which its fit has settled.
_ROUNDS = 12
_UNFITTED = "The family cannot be fitted to parts of these points, or to samples from its own fit."


def fit_and_test(sample: Sample, family: Any, resampling: Resampling) -> tuple[Outcome, Any]:
    """Return the outcome of the test, and the fitted distribution."""
    y = sample.y
    own = nulls.as_family(family, y.manifold)
    if len(y.manifold.ties(y.vectors).counts) == 1:
        raise FitError("The family cannot be fitted: the points are all equal.")
    fitted = nulls.fit(
        own, y if is_ours(own) else unround(y, partial(_draw_from_fit, own), _ROUNDS)
    )
    bootstrap = Bootstrap(own, fitted, y, resampling.generator())
    if sample.design.declared:
        units = sample.units()
        sums = bootstrap.jackknife(units.merged(_JACKKNIFE))
        outcome = flip_test(sums, bootstrap.scores.weights, resampling)
        return outcome._replace(n_units=units.count), nulls.as_given(family, fitted)
    judge = partial(_judge, bootstrap.scores.weights, bootstrap.observed())
    outcome = replace(resampling, default=_REFITS).simulate(
        bootstrap.gaps, bootstrap.refits.cost, judge
    )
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
    that this leaves even in a huge sample from the fit is subtracted.
    """

    def __init__(self, family: Any, fitted: Any, y: Points, rng: np.random.Generator) -> None:
        self._fitted, self._y, self._rows = fitted, y, min(len(y), _MOST_ROWS)
        self.scores = nulls.NullScores(fitted, y)
        draws = nulls.draw(fitted, y.manifold, _POOL * self._rows + _POOL_BESIDES, rng)
        self.refits = refits = refits_of(family, fitted, y, self.scores, draws)
        self._offset = refits.table.mean(axis=0) - self._expected(refits.rows, 10 * len(draws))

    def observed(self) -> Floats:
        """Return the data's gap, times √n."""
        y, size, rng = self._y, reference_size(len(self._y)), np.random.default_rng(0)
        huge = recorded(y, nulls.draw(self._fitted, y.manifold, size, rng))
        own, offset = (
            self.scores.mean(rows) - self._expected(rows, size) for rows in (y.vectors, huge)
        )
        return (own - offset)[0] / np.sqrt(1 / len(y) + 1 / size)

    def jackknife(self, units: Units) -> Floats:
        """Share the data's gap among the units, by refitting without each."""
        y, size = self._y, _DRAWS * _MOST_ROWS
        sums = np.array([self.scores.mean(y.vectors[r]) * len(r) for r in units.members])
        shares = np.bincount(units.index)[:, None] / len(y)
        means = (sums.sum(axis=0) - sums) / (len(y) * (1 - shares))
        rests = [np.flatnonzero(units.index != unit) for unit in range(len(sums))]
        gaps = means - self._expected(y.vectors, size, rests)
        whole = sums.sum(axis=0) / len(y) - self._expected(y.vectors, size)
        terms = (1 - shares) * (whole - gaps)
        return units.inflated(
            terms + shares * (self.observed() / len(y) ** 0.5 - terms.sum(axis=0))
        )

    def gaps(self, count: int, rng: np.random.Generator) -> Floats:
        """Draw and refit `count` samples, and return the gap of each, times √n, in a row."""
        refits, n = self.refits, self._rows
        gaps = np.full((count, refits.table.shape[1]), np.nan)
        # A sample counts only if it can be fitted, as the data could.
        for _ in range(_ATTEMPTS):
            missing = np.flatnonzero(np.isnan(gaps).any(axis=1))
            if not len(missing):
                return (gaps - self._offset) * np.sqrt(n / (1 + (not refits.reweights) / _DRAWS))
            chosen = rng.integers(len(refits.rows), size=(len(missing), n))
            means = run_sums(refits.table, chosen.ravel(), np.full(len(missing), n)) / n
            fits = refits.expected(refits.rows, list(chosen), _DRAWS * n, repeat(rng), _ROUGH)
            gaps[missing] = means - fits
        raise FitError(_UNFITTED)

    def _expected(self, rows: Floats, draws: int, samples: list[Ints] | None = None) -> Floats:
        """Return the mean scores of the fits to all rows, or to samples of them, with one seed."""
        rngs = map(np.random.default_rng, repeat(2))
        means = self.refits.expected(rows, samples or [np.arange(len(rows))], draws, rngs, _PRECISE)
        if np.isnan(means).any():
            raise FitError(_UNFITTED)
        return means


def _draw_from_fit(family: Any, points: Points, count: int, rng: np.random.Generator) -> Floats:
    return nulls.draw(nulls.fit(family, points), points.manifold, count, rng)
