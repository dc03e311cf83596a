"""The test of independence: each variable is scored on its own, and one side is permuted."""

from contextlib import suppress
from functools import partial
from typing import Any

import numpy as np

from .._base import (
    Floats,
    Ints,
    Seed,
    aligned,
    as_numbers,
    check_choice,
    check_length,
    one_blas_thread,
)
from .._geometry import (
    MAX_DIMENSION,
    Line,
    Manifold,
    Points,
    check_points,
    complete_rows,
    on_lattice,
)
from .designs import Design, read_design
from .estimates import Effect, circular_correlation, distance_correlation
from .likeness import check_independent
from .pool import SCORES, Pool, midranks
from .resampling import Resampling
from .result import TestResult, reported
from .scores import Scores

# Every score of one side meets every score of the other, so a kernel keeps only this many
# components beyond one for each coordinate.
_COMPONENTS = 16


@one_blas_thread
def independence_test(
    a: Points,
    b: Any,
    *,
    n_resamples: int | None = None,
    rng: Seed = None,
    nan_policy: str = "raise",
    n_jobs: int | None = None,
    scores: str = "adaptive",
    clusters: Any = None,
    serial: bool = False,
) -> TestResult:
    """Test whether two variables, observed on the same rows, are independent.

    Each side gets the scores of `two_sample_test`, and the statistic sums squared correlations
    between them, so it finds dependence of any form, monotone or not. Its parts include distance
    covariance and Pillai's trace. Real columns count by their ranks alone. On independent rows
    the level is exact.

    Parameters
    ----------
    a : Points
    b : Points or array_like
        Points of any space, or one or more real columns. Bare numbers are never read as angles.
    n_resamples, rng, nan_policy, n_jobs, scores
        As in `two_sample_test`.
    clusters : array_like, optional
        Each row's cluster. Rows of one cluster may be dependent.
    serial : bool
        Whether the rows are a stationary series, in order and equally spaced. One variable is then
        shifted in time against the other, around a ring, in up to 2,000 ways.

    Returns
    -------
    TestResult
        The ``estimate`` is Fisher and Lee's circular correlation for two circles, which has a sign,
        and otherwise the distance correlation.

    Examples
    --------
    >>> import rmquantile as rq
    >>> winds = rq.datasets.winds()
    >>> jfk = rq.circle(winds.jfk_direction, units="degrees")
    >>> lga = rq.circle(winds.lga_direction, units="degrees")
    >>> rq.independence_test(jfk, lga, serial=True, nan_policy="omit").pvalue < 0.001
    True
    """
    check_points(a, "a")
    check_choice(scores, "scores", SCORES)
    b = aligned(b, a.index, "b")
    b = check_points(b, "b") if isinstance(b, Points) else _real_columns(b)
    design = read_design(len(a), a.index, clusters=clusters, serial=serial)
    keep = complete_rows(nan_policy, a=a, b=b, **design.inputs)
    n = int(keep.sum())
    if n < 3:
        raise ValueError(f"There are too few complete rows: the test needs 3, and has {n}.")
    resampling = Resampling.of(n_resamples, rng, n_jobs)
    a, b, design = a[keep], b[keep], design.take(keep)
    design.check()
    outcome = design.dependence(_scores(a, scores), _scores(b, scores), resampling)
    other = b if isinstance(b, Points) else Points.on(Manifold([Line()] * b.shape[1]), b)
    test = "Rank test" if scores == "ranks" else "Test"
    circles = all(y.manifold.dim == 1 < y.manifold.width for y in (a, other))
    return TestResult(
        **reported(outcome, design),
        title=f"{test} of independence between {a.manifold} and "
        f"{b.manifold if b is other else 'real columns'}",
        null_hypothesis="the two variables are independent",
        n_dropped=len(keep) - n,
        caution=check_independent(design, [a], [other]),
        effect="circular correlation" if circles else "distance correlation",
        _measure=partial(circular_correlation if circles else _distance_correlation, a, b, design),
    )


def _distance_correlation(a: Points, b: Points | Floats, design: Design) -> Effect:
    return distance_correlation(_scores(a, "adaptive"), _scores(b, "adaptive"), design)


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
