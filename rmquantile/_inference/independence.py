"""The test of independence: each variable is ranked on its own, and one side is permuted."""

from contextlib import suppress
from functools import partial
from typing import Any

import numpy as np

from .._base import Floats, Ints, Seed, as_numbers, check_length
from .._geometry import MAX_DIMENSION, Points, check_points, complete_rows
from .harmonics import BANDS, degree_for
from .laws import Combination, Weights, crossed, membership
from .ranks import Ranks
from .resampling import Outcome, Resampling, shuffles
from .result import TestResult
from .scores import Scores, blocks, rank_scores

TIERS = ("first", "second", "third", "rest")

_TIER_OF = {
    **dict.fromkeys(("location", BANDS[0]), "first"),
    **dict.fromkeys(("spread", "shape", BANDS[1]), "second"),
    **dict.fromkeys(("skewness", "tails", "modes", *BANDS[2:4]), "third"),
}
WEIGHTS: Weights = {
    crossed(TIERS[:1], TIERS[:1]): 0.50,
    crossed(TIERS[:1], TIERS[1:2]): 0.10,
    crossed(TIERS[1:2], TIERS[:1]): 0.10,
    crossed(TIERS[1:2], TIERS[1:2]): 0.04,
    crossed(TIERS[:2], TIERS[:2]): 0.12,
    crossed(TIERS[:1], TIERS[1:3]): 0.04,
    crossed(TIERS[1:3], TIERS[:1]): 0.04,
    crossed(TIERS[:3], TIERS[:3]): 0.04,
    crossed(TIERS, TIERS): 0.02,
}
# Every score of one side meets every score of the other, so each side gets fewer.
_SHARE = 0.4


def independence_test(
    a: Points,
    b: Any,
    *,
    n_resamples: int | None = None,
    rng: Seed = None,
    nan_policy: str = "raise",
    n_jobs: int | None = None,
) -> TestResult:
    """Test whether two variables, observed on the same independent rows, are independent.

    Points are transported to a grid of their own space (Hallin and Liu, §3.1), and real columns
    get ordinary ranks. The statistic sums squared correlations between the two sides' scores, so
    it finds dependence of any form, monotone or not. Its level is exact.

    Readings that follow each other in time are seldom independent rows. Thin them first.

    Parameters
    ----------
    a : Points
    b : Points or array_like
        Points of any space, or one or more real columns. Bare numbers are never read as angles.
    n_resamples, rng, nan_policy, n_jobs
        As in `two_sample_test`.

    Returns
    -------
    TestResult

    Examples
    --------
    >>> import rmquantile as rq
    >>> winds = rq.datasets.winds()[::72]  # one reading in three days
    >>> jfk = rq.circle(winds.jfk_direction, units="degrees")
    >>> lga = rq.circle(winds.lga_direction, units="degrees")
    >>> rq.independence_test(jfk, lga, nan_policy="omit", rng=0).pvalue
    0.0001
    """
    check_points(a, "a")
    b = check_points(b, "b") if isinstance(b, Points) else _real_columns(b)
    keep = complete_rows(nan_policy, a=a, b=b)
    n = int(keep.sum())
    if n < 3:
        raise ValueError(f"There are too few complete rows: the test needs 3, and has {n}.")
    resampling = Resampling.of(n_resamples, rng, n_jobs)
    outcome = any_dependence(_scores(a[keep]), _scores(b[keep]), resampling)
    other = b.manifold if isinstance(b, Points) else "real columns"
    return TestResult(
        *outcome,
        title=f"Rank test of independence between {a.manifold} and {other}",
        null_hypothesis="the two variables are independent",
        n=n,
        n_dropped=len(keep) - n,
    )


def any_dependence(first: Scores, second: Scores, resampling: Resampling) -> Outcome:
    """Test whether two sets of tiered scores of the same rows are correlated."""
    n = len(first.index)
    dfs = np.outer(list(first.widths.values()), list(second.widths.values()))
    law = Combination.of(
        dict(zip(crossed(TIERS, TIERS), dfs.ravel().tolist(), strict=True)), WEIGHTS
    )
    products = sum(first.table[first.index[r]].T @ second.table[second.index[r]] for r in blocks(n))
    statistic = partial(_statistic, law, first, second)
    return resampling.calibrate(
        float(statistic(np.asarray(products)[None])[0]),
        partial(_permuted, law, first, second),
        n * (1 + second.table.shape[1]),
        "permutation",
        key=first.key and second.key and ("independence", first.key, second.key),
        limit=law if n >= 1000 and 50 * first.kurtosis() * second.kurtosis() <= n else None,
    )


def point_scores(ranking: Ranks) -> Scores:
    """Return the tiered scores of one side's points."""
    return tiered(ranking.scores(degree_for(ranking.manifold.dims, ranking.n, _SHARE)))


def tiered(scores: Scores) -> Scores:
    """Standardize scores, and merge their parts into the four tiers."""
    scores = scores.standardized()
    widths = dict.fromkeys(TIERS, 0)
    for name, width in scores.widths.items():
        widths[_TIER_OF.get(name, "rest")] += width
    return Scores(scores.table, scores.index, widths, scores.key)


def _scores(values: Points | Floats) -> Scores:
    if isinstance(values, Points):
        return point_scores(Ranks(values.manifold, values.vectors))
    return tiered(rank_scores(values, 2 * degree_for((1,), len(values), _SHARE)))


def _real_columns(values: Any) -> Floats:
    check_length(values, "b")
    # Ranks need only an order, so yes and no may stand as 1 and 0.
    with suppress(ValueError):
        values = 1 * np.asarray(values) if np.asarray(values).dtype == bool else values
    columns = as_numbers(values, "b")
    columns = columns[:, None] if columns.ndim == 1 else columns
    if columns.ndim != 2 or not 1 <= columns.shape[1] <= MAX_DIMENSION:
        raise ValueError(
            f"b must be points, or from 1 to {MAX_DIMENSION} real columns with a row for each "
            f"point, but its shape is {columns.shape}."
        )
    return columns


def _statistic(law: Combination, first: Scores, second: Scores, products: Floats) -> Floats:
    """Combine (n − 1) times the sum of squared correlations in each pair of tiers."""
    n = len(first.index)
    forms = membership(first.widths.values()).T @ products**2 @ membership(second.widths.values())
    return law.statistic(forms.reshape(len(products), -1) * (n - 1) / n**2)


def _permuted(
    law: Combination, first: Scores, second: Scores, count: int, rng: np.random.Generator
) -> Floats:
    rows: Ints = shuffles(np.sort(second.index), count, rng)
    products = first.table[np.sort(first.index)].T @ second.table.take(rows, axis=0)
    return _statistic(law, first, second, products)
