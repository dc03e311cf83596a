"""The public tests that compare samples."""

from collections.abc import Hashable
from typing import Any

import numpy as np

from .._base import Ints, Seed, check_choice, check_length, read_labels
from .._geometry import Points, check_points, complete_rows
from .comparison import NULLS, Comparison
from .comparison_result import ComparisonResult
from .estimates import MAX_GROUPS
from .pool import SCORES
from .resampling import Resampling


def two_sample_test(
    a: Points,
    b: Points,
    against: str = "any",
    *,
    n_resamples: int | None = None,
    rng: Seed = None,
    nan_policy: str = "raise",
    n_jobs: int | None = None,
    scores: str = "adaptive",
) -> ComparisonResult:
    """Test whether two samples of independent rows differ.

    Every row gets scores that depend on the pooled rows alone, the statistic compares the samples'
    sums of them, and permutations give its null law. Samples that were rounded differently are
    compared on the coarser of their lattices.

    Parameters
    ----------
    a, b : Points
        Samples from one space. Ties are allowed.
    against : {"any", "location", "spread", "shape"}
        The difference to look for. "any" is exact, and looks for every kind at once. Each of the
        others is built to ignore the other two, is approximate, and needs 5 rows in each sample.
        The circle has no shape.
    n_resamples : int, optional
        The number of permutations. By default it is 9,999, or all of them if there are no more,
        or the limit law is used where the samples are large enough for it. At most 1,000,000.
    rng : int or numpy.random.Generator, optional
        The seed or generator. The same seed gives the same result.
    nan_policy : {"raise", "omit"}
        What to do with rows that have a missing value.
    n_jobs : int, optional
        The number of joblib workers for the resamples. The result does not depend on it.
    scores : {"adaptive", "ranks"}
        For "any": whether the scores are made from the points, or from their images under the
        transport to an even grid. Without ties the images are a random permutation of the grid
        (Hallin and Liu, Proposition 3.3), so the null law of "ranks" is free of the data. It has
        less power.

    Returns
    -------
    ComparisonResult
        The ``statistic``, ``pvalue`` and ``method``, and the ``differences`` by name.

    Examples
    --------
    The reversal test: do reversed palaeomagnetic directions, flipped, share the normal ones' mean?

    >>> import rmquantile as rq
    >>> sites = rq.datasets.palaeomagnetic_sites()
    >>> normal, flipped = (sites[sites.polarity == name] for name in ("normal", "reversed"))
    >>> a, b = rq.decinc(normal.dec, normal.inc), rq.decinc(flipped.dec - 180, -flipped.inc)
    >>> rq.two_sample_test(a, b, against="location", rng=0).pvalue > 0.05
    True
    """
    check_points(b, "b", check_points(a, "a"))
    check_length(range(len(a) + len(b)), "The pooled sample")
    keep_a, keep_b = complete_rows(nan_policy, a=a), complete_rows(nan_policy, b=b)
    return _compare(
        "Two-sample",
        a.with_vectors(np.vstack([a.vectors, b.vectors])),
        {"a": a[keep_a], "b": b[keep_b]},
        np.flatnonzero(np.append(keep_a, keep_b)),
        against,
        scores,
        Resampling.of(n_resamples, rng, n_jobs),
    )


def k_sample_test(
    y: Points,
    groups: Any,
    against: str = "any",
    *,
    n_resamples: int | None = None,
    rng: Seed = None,
    nan_policy: str = "raise",
    n_jobs: int | None = None,
    scores: str = "adaptive",
) -> ComparisonResult:
    """Test whether groups of independent rows differ.

    This is `two_sample_test` for any number of groups, as Kruskal and Wallis's test is
    Wilcoxon's.

    Parameters
    ----------
    y : Points
        All the rows.
    groups : array_like
        Each row's label: numbers, text or categories. None, NaN and blank text are missing.
    against, n_resamples, rng, nan_policy, n_jobs, scores
        As in `two_sample_test`.

    Returns
    -------
    ComparisonResult
        Its ``pairwise()`` says which groups differ.

    Examples
    --------
    >>> import rmquantile as rq
    >>> hours = [1, 2, 2.5, 3, 3.5, 4, 1.5, 2.2, 2.8, 3.2, 3.8, 5, 9, 10, 11, 11.5, 12, 13]
    >>> wards = ["A"] * 6 + ["B"] * 6 + ["C"] * 6
    >>> rq.k_sample_test(rq.circle(hours, units="hours"), wards, rng=0).pvalue < 0.05
    True
    """
    check_points(y, "y")
    codes, labels = read_labels(groups, "groups", y.index)
    keep = complete_rows(nan_policy, y=y, groups=codes < 0)
    if len(labels) < 2:
        found = f"a single group, {labels[0]!r}" if labels else "no group"
        raise ValueError(f"groups has {found}, and a comparison needs at least two.")
    if len(labels) > MAX_GROUPS or len(labels) == np.count_nonzero(codes >= 0):
        raise ValueError(
            f"groups has {len(labels):,} different labels in {len(y):,} rows. There may be up to "
            f"{MAX_GROUPS:,} groups, and rows must share labels. For a numeric covariate, use "
            "independence_test."
        )
    rows = np.flatnonzero(keep)[np.argsort(codes[keep], kind="stable")]
    members = np.split(rows, np.cumsum(np.bincount(codes[keep], minlength=len(labels)))[:-1])
    samples = {label: y[part] for label, part in zip(labels, members, strict=True)}
    resampling = Resampling.of(n_resamples, rng, n_jobs)
    return _compare(f"{len(labels)}-sample", y, samples, rows, against, scores, resampling)


def _compare(
    name: str,
    data: Points,
    samples: dict[Hashable, Points],
    rows: Ints,
    against: str,
    scores: str,
    resampling: Resampling,
) -> ComparisonResult:
    check_choice(against, "against", NULLS)
    if check_choice(scores, "scores", SCORES) == "ranks" and against != "any":
        raise ValueError(f'scores="ranks" is for against="any". The test of {against} has its own.')
    for label, sample in samples.items():
        if not len(sample):
            raise ValueError(f"Sample {label!r} is empty: it has no complete row.")
    comparison = Comparison(samples, scores, resampling)
    test = "rank test" if scores == "ranks" else "test"
    difference = "any difference" if against == "any" else f"a difference in {against}"
    return ComparisonResult(
        *comparison.test(against),
        title=f"{name} {test} on {data.manifold}, against {difference}",
        null_hypothesis=NULLS[against],
        n=len(rows),
        n_dropped=len(data) - len(rows),
        approximation=comparison.approximation(against),
        against=against,
        data=data,
        _comparison=comparison,
        _rows=rows,
    )
