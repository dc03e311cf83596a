"""The test of independence: each variable is scored on its own, and one side is permuted."""

from contextlib import suppress
from typing import Any

import numpy as np

from .._base import Floats, Ints, Seed, aligned, as_numbers, check_choice, check_length
from .._geometry import (
    MAX_DIMENSION,
    Line,
    Manifold,
    Points,
    check_points,
    complete_rows,
    on_lattice,
)
from .omnibus import any_dependence
from .pool import SCORES, Pool, midranks
from .resampling import Resampling
from .result import TestResult
from .scores import Scores

# Every score of one side meets every score of the other, so a kernel keeps only this many
# components beyond one for each coordinate.
_COMPONENTS = 16


def independence_test(
    a: Points,
    b: Any,
    *,
    n_resamples: int | None = None,
    rng: Seed = None,
    nan_policy: str = "raise",
    n_jobs: int | None = None,
    scores: str = "adaptive",
) -> TestResult:
    """Test whether two variables, observed on the same independent rows, are independent.

    Each side gets the scores of `two_sample_test`, and the statistic sums squared correlations
    between them, so it finds dependence of any form, monotone or not. Its parts include distance
    covariance and Pillai's trace. Real columns count by their ranks alone. The level is exact.

    Readings that follow each other in time are seldom independent rows. Thin them first.

    Parameters
    ----------
    a : Points
    b : Points or array_like
        Points of any space, or one or more real columns. Bare numbers are never read as angles.
    n_resamples, rng, nan_policy, n_jobs, scores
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
    check_choice(scores, "scores", SCORES)
    b = aligned(b, a.index, "b")
    b = check_points(b, "b") if isinstance(b, Points) else _real_columns(b)
    keep = complete_rows(nan_policy, a=a, b=b)
    n = int(keep.sum())
    if n < 3:
        raise ValueError(f"There are too few complete rows: the test needs 3, and has {n}.")
    resampling = Resampling.of(n_resamples, rng, n_jobs)
    outcome = any_dependence(_scores(a[keep], scores), _scores(b[keep], scores), resampling)
    other = b.manifold if isinstance(b, Points) else "real columns"
    test = "Rank test" if scores == "ranks" else "Test"
    return TestResult(
        *outcome,
        title=f"{test} of independence between {a.manifold} and {other}",
        null_hypothesis="the two variables are independent",
        n=n,
        n_dropped=len(keep) - n,
    )


def _scores(values: Points | Floats, scores: str) -> Scores:
    if isinstance(values, Points):
        coordinates, index = Pool(values.manifold, on_lattice(values).vectors).coordinates(scores)
    else:
        coordinates, index = _normal_scores(values)
    return Scores.of(coordinates, index, coordinates.shape[1] + _COMPONENTS)


def _normal_scores(columns: Floats) -> tuple[Floats, Ints]:
    """Return the distinct rows of the columns' normal scores, in the order of a `Pool`."""
    from scipy.special import ndtri

    normal = ndtri(np.column_stack([midranks(column) for column in columns.T]))
    pool = Pool(Manifold([Line()] * columns.shape[1]), normal)
    table = np.empty((len(pool.points), normal.shape[1]))
    table[pool.index] = normal
    return table, pool.index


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
