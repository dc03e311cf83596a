"""The engine of the one-sample tests: rows are compared with copies that the null makes of them."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

import numpy as np

from .._base import Floats, Ints, group_sums
from .._geometry import Points
from .combination import LimitLaw, Moments, gaussian_moments
from .flips import MOST_UNITS, flip_test, one_sided_flip_test, unskewed
from .one_sample import Sample, recorded
from .resampling import (
    ROWS_PER_KURTOSIS,
    Outcome,
    Resampling,
    from_limit,
    from_normal,
    from_resamples,
    run_sums,
)
from .rounding import is_rounded
from .scores import blocks, moments
from .squares import Squares

#: From this many rows on, one-sample tests use their limit law.
LARGE = 200
# The copies add Monte Carlo error of their own. So a row has at least 16, and enough for this
# many in all, or for so many scores; but fewer if their scores would be more than `_NUMBERS`.
_ALL_COPIES, _ALL_SCORES = 20_000, 2_000_000
# With more sets than this, resamples would be slower and no more varied.
_SETS = 32
_COPIES, _FEWEST_COPIES, _NUMBERS = 16, 4, 30_000_000
# Squares take a product of every two sets and, in many dimensions, of every two rows.
_SQUARED_SETS, _SQUARED_ROWS = 384, 1200
# The scores' covariance under the null comes from at most this many draws.
_COVARIANCE_ROWS = 20_000
# More scores are harmonics in many dimensions. Their covariance would take too long, so the
# identity puts their parts on one scale, and no limit law is used.
_MOST_COVARIED = 1200


#: Draws, unrounded, the given number of copies of all n rows, one copy after another.
Draw = Callable[[int, np.random.Generator], Floats]


@dataclass(frozen=True, eq=False)
class Null:
    """A null hypothesis about n rows, with the scores by which to judge it."""

    draw: Draw
    score: Callable[[Floats], Floats]
    #: The weight of each score in each part.
    weights: Floats
    #: Whether the scores of unrounded draws are known to have mean 0.
    centered: bool = False
    #: Whether those of draws that are rounded like the rows have mean 0 and covariance I.
    orthonormal: bool = False
    #: Whether there is one score, of which only a high mean speaks against the null.
    one_sided: bool = False
    #: The weight of each part in the statistic, if they differ. Dependent rows take none.
    shares: Floats | None = None
    #: A last part, whose scores are too many to list.
    squares: Squares | None = None

    def widened(self, table: Floats) -> Floats:
        """Return the weights of the columns of a table of sums, which ends with any squares."""
        from scipy.linalg import block_diag

        unlisted = table.shape[1] - len(self.weights)
        return block_diag(self.weights, np.ones((unlisted, int(bool(self.squares)))))


class _Reference(NamedTuple):
    """What fixed draws of the null show of its scores. A covariance of None is the identity."""

    mean: Floats
    #: The variance of that mean, over one row's.
    error: Floats
    covariance: Floats | None
    kurtosis: float
    draws: Floats


def reference_size(n: int) -> int:
    """Return how many fixed draws stand for the null: enough for their error to be negligible."""
    return min(max(50 * n, 2000), 4 * n + 100_000)


def mean_score(score: Callable[[Floats], Floats], vectors: Floats) -> Floats:
    """Return the mean of the rows' scores, which are never all held at once."""
    return np.sum([score(vectors[r]).sum(axis=0) for r in blocks(len(vectors))], 0) / len(vectors)


def against_null(sample: Sample, null: Null, resampling: Resampling) -> Outcome:
    """Test whether the mean scores of `y` are those of the null's draws, rounded alike.

    The statistic has no random step. The rows are dealt into sets, and a resample takes each set
    either as it is or from one of its copies. Under the null those are exchangeable with it, so the
    level is exact. Dependent rows have no such copies, and their units' sums change sign instead.
    """
    y, n = sample.y, len(sample.y)
    reference = _reference(y, null)
    if sample.design.declared:
        return _by_flips(sample, null, reference, resampling)
    law, overlap = gaussian_moments(null.weights, reference.covariance)
    if null.squares:
        law = Moments(*map(np.append, law, null.squares.law))
        overlap = np.pad(overlap, (0, 1))
        overlap[-1, -1] = law.variance[-1] / 2
    statistic = (
        partial(_standardized, law) if null.one_sided else partial(_combined, law, null.shares)
    )
    gap = _sums(null, reference.mean, y.vectors, np.zeros(n, np.intp), np.full(n, n**-0.5))
    large = n >= max(LARGE, ROWS_PER_KURTOSIS * reference.kurtosis) and law.varies.any()
    if large and resampling.allows_limit:
        observed = float(statistic(null.widened(gap), gap / (1 + n * reference.error) ** 0.5)[0])
        if null.one_sided:
            return from_normal(observed)
        shares = None if null.shares is None else null.shares[law.varies]
        return from_limit(observed, LimitLaw(overlap[np.ix_(law.varies, law.varies)], shares))

    width, sets = len(null.weights) + 1, min(n, _SETS)
    wanted = max(_COPIES, min(_ALL_COPIES, _ALL_SCORES // width) // n)
    most = (
        min(_SQUARED_SETS // sets, _SQUARED_ROWS // n) if null.squares else _NUMBERS // n // width
    )
    copies = max(min(wanted, resampling.count + 1, most), _FEWEST_COPIES)
    rng = resampling.generator()
    rows = np.vstack([y.vectors, recorded(y, null.draw(copies - 1, rng))])
    members = (np.arange(copies)[:, None] * sets + rng.permutation(n) % sets).ravel()
    table = _sums(null, reference.mean, rows, members, np.full(len(rows), n**-0.5))
    observed = float(statistic(null.widened(gap), gap)[0])
    return resampling.simulate(
        partial(_chosen, table.astype(np.float32), copies, partial(statistic, null.widened(table))),
        3 * sets + 2 * table.shape[1],
        partial(from_resamples, observed, method="simulation"),
    )


def _by_flips(sample: Sample, null: Null, reference: _Reference, resampling: Resampling) -> Outcome:
    """Change the signs of the units' sums."""
    units = sample.units()
    merged = units.merged(MOST_UNITS)
    vectors, sets, weights = sample.y.vectors, merged.index, merged.weights
    if null.squares and not null.orthonormal:
        # The squares' mean has to be in the basis of their sums, so its draws are one more set.
        draws, count = reference.draws, len(reference.draws)
        sets, weights = np.append(sets, [merged.count] * count), np.append(weights, [1] * count)
        sums = _sums(null, reference.mean, np.vstack([vectors, draws]), sets, weights)
        sums = sums[:-1] - np.outer(np.bincount(merged.index, merged.weights), sums[-1] / count)
    else:
        sums = _sums(null, reference.mean, vectors, sets, weights)
    # The error of the null's mean adds to that of the rows'.
    inflation = units.inflation * (1 + units.size * reference.error.min()) ** 0.5
    sums, parts = replace(merged, inflation=inflation).inflated(sums), null.widened(sums)
    if null.one_sided:
        return one_sided_flip_test(sums[:, 0], resampling)._replace(n_units=units.count)
    # In a part of many scores, their skewness averages out.
    lone = parts[:, np.count_nonzero(parts, axis=0) == 1].any(axis=1)
    sums[:, lone] = unskewed(sums[:, lone])
    return flip_test(sums, parts, resampling)._replace(n_units=units.count)


def _sums(null: Null, mean: Floats, vectors: Floats, sets: Ints, weights: Floats) -> Floats:
    """Return each set's weighted sum of scores less their mean. They are never all held at once."""
    table = np.zeros((sets.max() + 1, len(mean)))
    for r in blocks(len(vectors)):
        first = sets[r].min()
        sums = group_sums(sets[r] - first, weights[r], null.score(vectors[r]))
        table[first : first + len(sums)] += sums
    table -= np.outer(np.bincount(sets, weights), mean)
    return np.hstack([table, null.squares.sums(vectors, sets, weights)]) if null.squares else table


def _reference(y: Points, null: Null) -> _Reference:
    n, rounded, mean = len(y), is_rounded(y), np.zeros(len(null.weights))
    if null.orthonormal:
        return _Reference(mean, np.zeros(1), None, 1.0, y.vectors[:0])
    size = (
        min(reference_size(n), _COVARIANCE_ROWS)
        if null.centered and not rounded
        else reference_size(n)
    )
    exact = null.draw(-(-size // n), np.random.default_rng(0))
    exact = np.random.default_rng(0).permutation(exact) if len(exact) > _COVARIANCE_ROWS else exact
    draws = recorded(y, exact)
    if len(mean) > _MOST_COVARIED or null.squares:
        mean = mean_score(null.score, draws) if rounded or not null.centered else mean
        return _Reference(mean, np.full(1, 1 / len(draws)), None, np.inf, draws)
    # Each draw is scored once. The first of them are kept, for the covariance.
    some = np.vstack(
        [null.score(draws[:_COVARIANCE_ROWS][r]) for r in blocks(min(len(draws), _COVARIANCE_ROWS))]
    )
    center, covariance = moments((some[r], np.ones(len(some[r]))) for r in blocks(len(some)))
    if rounded or not null.centered:
        rest = draws[len(some) :]
        mean = (
            center + (mean_score(null.score, rest) - center) * len(rest) / len(draws)
            if len(rest)
            else center
        )
    # What none of the draws did, as leaving a cell, still has about the chance of one of them.
    covariance += np.eye(len(center)) / len(draws)
    error = np.full(1, float(not null.centered))
    if rounded and null.centered:
        # Only the change that rounding makes has to be estimated, unless that varies even more.
        first = blocks(len(some))[0]
        change = np.var(some[first] - null.score(exact[first]), axis=0) / covariance.diagonal()
        mean, error = mean - mean_score(null.score, exact) * (change < 1), np.minimum(change, 1)
    fourth = np.mean(((some - center) ** 2 @ null.weights) ** 2, axis=0)
    law = gaussian_moments(null.weights, covariance)[0]
    kurtosis = np.max(fourth / np.maximum(law.mean**2 + law.variance, 1e-12))
    return _Reference(mean, error / len(draws), covariance, float(kurtosis), draws)


def _chosen(
    table: np.ndarray,
    copies: int,
    statistic: Callable[[Floats], Floats],
    count: int,
    rng: np.random.Generator,
) -> Floats:
    n = len(table) // copies
    rows: Ints = rng.integers(copies, size=(count, n)) * n + np.arange(n)
    return statistic(run_sums(table, rows.ravel(), np.full(count, n)))


def _combined(law: Moments, shares: Floats | None, weights: Floats, gaps: Floats) -> Floats:
    return law.combine(gaps**2 @ weights.astype(gaps.dtype), shares)


def _standardized(law: Moments, weights: Floats, gaps: Floats) -> Floats:
    return gaps[:, 0] * np.sqrt(weights[0] / law.mean)
