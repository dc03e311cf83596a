"""The public tests that compare samples."""

from collections.abc import Hashable
from functools import partial
from numbers import Real
from typing import Any

import numpy as np

from .._base import (
    Bools,
    Ints,
    Seed,
    aligned,
    check_choice,
    check_length,
    one_blas_thread,
    read_labels,
)
from .._geometry import Points, check_points, complete_rows
from .comparison import NULLS, Comparison
from .comparison_result import EFFECTS, ComparisonResult
from .designs import Design, read_design
from .estimates import MAX_GROUPS, Contrasts
from .likeness import check_independent
from .pool import SCORES
from .resampling import Resampling
from .result import reported

_EFFECT_NAMES = {"location": "angle between centres", "spread": "ratio of spreads"}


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
    paired: bool = False,
    clusters: tuple[Any, Any] | None = None,
    serial: bool = False,
) -> ComparisonResult:
    """Test whether two samples differ, and say by how much.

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
    paired : bool
        Whether each row of `a` belongs with the same row of `b`. The two are swapped at random,
        which is exact for "any" and "location". ``nan_policy="omit"`` drops whole pairs.
    clusters : tuple of two array_like, optional
        The cluster of each row of `a`, and of each row of `b`. Rows of one cluster may be
        dependent. A label that both samples have is one cluster.
    serial : bool
        Whether each sample is a stationary series, in order and equally spaced. An omitted row
        keeps its place in time. Only one of `paired`, `clusters` and `serial` can be given.

    Returns
    -------
    ComparisonResult
        The ``statistic``, ``pvalue`` and ``method``, and the ``differences`` by name. The
        ``estimate`` is the angle between the centres or, against "spread", a's spread over b's.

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
    design = _two_sample_design(a, b, paired, clusters, serial)
    if paired:
        b = aligned(b, a.index, "b")
        keep_a = keep_b = complete_rows(nan_policy, a=a, b=b)
    else:
        gaps = np.split(design.missing, [len(a)])
        keep_a, keep_b = map(partial(_complete, nan_policy), "ab", (a, b), gaps)
    return _compare(
        "Two-sample",
        a.with_vectors(np.vstack([a.vectors, b.vectors])),
        {"a": a[keep_a], "b": b[keep_b]},
        np.flatnonzero(np.append(keep_a, keep_b)),
        design,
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
    blocks: Any = None,
    clusters: Any = None,
    serial: bool = False,
) -> ComparisonResult:
    """Test whether groups differ, and say by how much.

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
    blocks : array_like, optional
        Each row's block, such as the subject. Groups are compared within blocks, which may be
        unequal or incomplete.
    clusters : array_like, optional
        Each row's cluster. Clusters may be unequal, and may hold rows of several groups.
    serial : bool
        Whether the rows of `y` are one stationary series, in order and equally spaced.

    Returns
    -------
    ComparisonResult
        Its ``pairwise()`` says which groups differ. The ``estimate`` is that of the two groups
        that differ most, and its interval allows for having picked them.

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
    design = read_design(len(y), y.index, blocks=blocks, clusters=clusters, serial=serial)
    keep = complete_rows(nan_policy, y=y, groups=codes < 0, **design.inputs)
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
    return _compare(f"{len(labels)}-sample", y, samples, rows, design, against, scores, resampling)


def _two_sample_design(a: Points, b: Points, paired: Any, clusters: Any, serial: Any) -> Design:
    """Return the design of the rows of `a`, followed by those of `b`."""
    if clusters is not None and not paired and not serial:
        if not isinstance(clusters, tuple | list) or len(clusters) != 2:
            raise ValueError(
                "clusters must be two columns of labels, one for the rows of a and one for those "
                "of b. For one table, use k_sample_test."
            )
        columns = []
        for name, y, own in zip("ab", (a, b), clusters, strict=True):
            codes, labels = read_labels(own, f"clusters of {name}", y.index)
            _complete("omit", name, y, codes < 0)
            # As text, 1 and "1" are one cluster. Joining is safe, and parting is not.
            names = [f"{label:.15g}" if isinstance(label, Real) else str(label) for label in labels]
            columns.append(np.array([*names, ""])[codes])
        clusters = np.concatenate(columns)
    design = read_design(len(a) + len(b), None, paired=paired, clusters=clusters, serial=serial)
    if paired and len(a) != len(b):
        raise ValueError(
            f"Paired samples must have the same length, but a has {len(a):,} rows and b has "
            f"{len(b):,}. Keep a missing partner as a row with missing values."
        )
    return design


def _complete(nan_policy: str, name: str, y: Points, unlabelled: Bools) -> Bools:
    inputs: dict[str, Any] = {name: y, f"clusters of {name}": unlabelled}
    return complete_rows(nan_policy, **inputs)


@one_blas_thread
def _compare(
    name: str,
    data: Points,
    samples: dict[Hashable, Points],
    rows: Ints,
    design: Design,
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
    comparison = Comparison(samples, design := design.take(rows), scores, resampling)
    design.check(dict(zip(samples, comparison.groups, strict=True)))
    contrasts, effect = Contrasts(comparison), EFFECTS[against]
    test = "rank test" if scores == "ranks" else "test"
    difference = "any difference" if against == "any" else f"a difference in {against}"
    return ComparisonResult(
        **reported(comparison.test(against), design, comparison.approximation(against)),
        title=f"{name} {test} on {data.manifold}, against {difference}",
        null_hypothesis=NULLS[against] + design.scope,
        n_dropped=len(data) - len(rows),
        caution=check_independent(design, list(samples.values())),
        effect=_EFFECT_NAMES.get(effect, ""),
        units=contrasts.ruler.units * (effect == "location"),
        against=against,
        data=data,
        _comparison=comparison,
        _contrasts=contrasts,
        _rows=rows,
    )
