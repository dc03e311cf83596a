"""The engine of the one-sample tests: rows are compared with copies that the null makes of them."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from math import log2
from typing import Any, NamedTuple

import numpy as np

from .._base import Bools, Floats, Ints, as_numbers, group_sums
from .._geometry import (
    Factor,
    Manifold,
    Points,
    check_points,
    complete_rows,
    harmonic_counts,
    on_lattice,
    sphere,
)
from .._ranking import origin_and_scale
from .combination import LimitLaw, Moments, gaussian_moments
from .designs import Design, read_design
from .flips import MOST_UNITS, flip_test, one_sided_flip_test, unskewed
from .likeness import check_independent
from .resampling import (
    ROWS_PER_KURTOSIS,
    Outcome,
    Resampling,
    from_limit,
    from_normal,
    from_resamples,
    run_sums,
)
from .result import TestResult, reported
from .rounding import is_rounded
from .scores import blocks, moments
from .units import Units

#: From this many rows on, one-sample tests use their limit law.
LARGE = 200
# The copies add Monte Carlo error of their own. So a row has at least 16, and enough for this
# many in all, or for so many scores; but fewer if their scores would be more than `_NUMBERS`.
_ALL_COPIES, _ALL_SCORES = 20_000, 2_000_000
# With more sets than this, resamples would be slower and no more varied.
_SETS = 32
_COPIES, _FEWEST_COPIES, _NUMBERS = 16, 4, 30_000_000
# The scores' covariance under the null comes from at most this many draws.
_COVARIANCE_ROWS = 20_000
# More scores are harmonics in many dimensions. Their covariance would take too long, so the
# identity puts their parts on one scale, and no limit law is used.
_MOST_COVARIED = 1200
#: Degree 2 has this many harmonics in about 100 dimensions, as has the lowest degree of axes.
MOST_HARMONICS = 5200
# This many harmonics are used for each doubling of the sample beyond 16 rows.
_HARMONICS = 12
# A bias of this many standard errors leaves the level as it is.
_UNSEEN = 0.02
# A report names steps of about 5° or more.
_COARSE = 0.087


@dataclass(frozen=True, eq=False)
class Null:
    """A null hypothesis about n rows, with the scores by which to judge it."""

    #: Draws, unrounded, the given number of copies of all n rows, one copy after another.
    draw: Callable[[int, np.random.Generator], Floats]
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


class Sample(NamedTuple):
    """The complete rows of a one-sample test's input, with their design."""

    y: Points
    design: Design
    n_dropped: int
    caution: str

    @classmethod
    def of(cls, y: Points, clusters: Any, serial: Any, nan_policy: str) -> "Sample":
        """Check the arguments that all these tests share."""
        design = read_design(len(check_points(y, "y")), y.index, clusters=clusters, serial=serial)
        keep = complete_rows(nan_policy, y=y, **design.inputs)
        if keep.sum() < 2:
            raise ValueError(
                f"y has too few complete rows: the test needs 2, and has {keep.sum()}."
            )
        (design := design.take(keep)).check()
        caution = check_independent(design, [y[keep]])
        return cls(on_lattice(y[keep]), design, len(y) - int(keep.sum()), caution)

    def take(self, rows: Ints | Bools) -> "Sample":
        """Return some of the rows, or all in another order."""
        return self._replace(y=self.y[rows], design=self.design.take(rows))

    def in_value_order(self) -> "Sample":
        """Return the rows in an order that depends on their values and the design alone."""
        y = self.y
        return self.take(np.lexsort([self.design.keys, *y.columns.T, *y.vectors.round(9).T]))

    def units(self) -> Units:
        """Return the independent units, as the rows' coordinates show them."""
        manifold, vectors = self.y.manifold, self.y.vectors
        origin, scale = origin_and_scale(manifold, vectors, np.full(len(vectors), 1 / len(vectors)))
        return self.design.units(
            lambda: manifold.embed(manifold.bounded((vectors - origin) / scale))
        )

    def report(self, outcome: Outcome, approximation: str = "", **fields: Any) -> TestResult:
        """Return the result of a test of these rows."""
        shared = reported(outcome, self.design, approximation)
        return TestResult(**shared, n_dropped=self.n_dropped, caution=self.caution, **fields)


def check_direction(value: Any, name: str, y: Points) -> Floats:
    """Return one given point of the space of `y`. On a sphere it may be a bare unit vector."""
    manifold = y.manifold
    is_sphere = manifold == Manifold([manifold.dim]) and manifold.dim > 1
    if (
        is_sphere
        and not isinstance(value, Points)
        and as_numbers(value, name).size == manifold.width
    ):
        value = sphere(np.ravel(value))
    if len(check_points(value, name, y)) != 1:
        raise ValueError(f"{name} must be one point, not {len(value):,}.")
    if value.missing[0]:
        raise ValueError(f"{name} has a missing coordinate.")
    return value.vectors[0]


def refuse_real_factors(y: Points, question: str) -> None:
    """Refuse a question that has no meaning on the real line."""
    manifold = check_points(y, "y").manifold
    if manifold.real_columns.size:
        raise ValueError(
            f"{question} cannot be tested on {manifold}: a real factor has no uniform law, and no "
            "turns about an axis. Test the other factors, which y.factor(...) picks out."
        )


def degree_for(factors: list[Factor], n: int, share: float = 1.0) -> int:
    """Return the highest degree of harmonics to use on `n` rows. It grows without bound.

    All harmonics together number at most `share` · 12 log₂(n / 16), or in a small sample
    half its rows, and a circle gets fewer.
    """
    budget = share * max(_HARMONICS * log2(n / 16), min(n / 2, 2 * _HARMONICS))
    counts = harmonic_counts(factors, int(budget / 4) + 2)
    affordable = np.searchsorted(np.cumsum(counts, dtype=np.float64), budget, side="right")
    least = 2 if counts[1] <= MOST_HARMONICS else 1
    return min(max(int(affordable), least), int(np.count_nonzero(counts)))


def as_recorded(y: Points) -> str:
    """Return the end of a null hypothesis: the steps that are coarse enough to hide a pattern."""
    steps = [
        f"{step:.4g} in {name}"
        for chart in y.charts
        for name, step in zip(chart.names, chart.steps, strict=True)
        if chart.factor.compact and step >= _COARSE * chart.per_radian
    ]
    return f", and rounded to steps of {' and '.join(steps[:3])}" * bool(steps)


def rounds_finely(y: Points, degree: int) -> bool:
    """Return whether rounding is too fine to show in the rows' mean harmonics up to this degree.

    A step h changes a wave of the degree k by the share (k h)² / 24 on average.
    """
    step = max(max(chart.steps) / chart.per_radian for chart in y.charts)
    return bool((degree * step) ** 2 / 24 * len(y) ** 0.5 < _UNSEEN)


def recorded(y: Points, vectors: Floats) -> Floats:
    """Round vectors as `y` is rounded."""
    return y.round_like(vectors).vectors if is_rounded(y) else vectors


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
    y, weights, n = sample.y, null.weights, len(sample.y)
    mean, error, covariance, kurtosis = _reference(y, null)
    if sample.design.declared:
        units = sample.units()
        # The error of the null's mean adds to that of the rows'.
        merged = replace(units, inflation=units.inflation * (1 + units.size * error.min()) ** 0.5)
        merged = merged.merged(MOST_UNITS)
        sums = merged.inflated(_sums(null, mean, y.vectors, merged.index, merged.weights))
        # In a part of many scores, their skewness averages out.
        lone = weights[:, np.count_nonzero(weights, axis=0) == 1].any(axis=1) & (not null.one_sided)
        sums[:, lone] = unskewed(sums[:, lone])
        outcome = (
            one_sided_flip_test(sums[:, 0], resampling)
            if null.one_sided
            else flip_test(sums, weights, resampling)
        )
        return outcome._replace(n_units=units.count)

    law, overlap = gaussian_moments(weights, covariance)
    combined = partial(_combined, shares=null.shares)
    statistic = partial(_standardized if null.one_sided else combined, law, weights)
    gap = np.sqrt(n) * (mean_score(null.score, y.vectors) - mean)
    large = n >= max(LARGE, ROWS_PER_KURTOSIS * kurtosis) and law.varies.any()
    if large and resampling.allows_limit:
        observed = float(statistic(gap[None] / (1 + n * error) ** 0.5)[0])
        if null.one_sided:
            return from_normal(observed)
        shares = None if null.shares is None else null.shares[law.varies]
        return from_limit(observed, LimitLaw(overlap[np.ix_(law.varies, law.varies)], shares))

    in_all = min(_ALL_COPIES, _ALL_SCORES // (len(weights) + 1))
    wanted = min(max(_COPIES, in_all // n), resampling.count + 1)
    copies = max(min(wanted, _NUMBERS // (n * len(weights) + 1)), _FEWEST_COPIES)
    rng, sets = resampling.generator(), min(n, _SETS)
    rows = np.vstack([y.vectors, recorded(y, null.draw(copies - 1, rng))])
    members = (np.arange(copies)[:, None] * sets + rng.permutation(n) % sets).ravel()
    table = _sums(null, mean, rows, members, np.full(len(rows), n**-0.5)).astype(np.float32)
    judge = partial(from_resamples, float(statistic(gap[None])[0]), method="simulation")
    return resampling.simulate(
        partial(_chosen, table, copies, statistic), 3 * sets + 2 * len(weights), judge
    )


def _sums(null: Null, mean: Floats, vectors: Floats, sets: Ints, weights: Floats) -> Floats:
    """Return each set's weighted sum of scores less their mean. They are never all held at once."""
    table = np.zeros((sets.max() + 1, len(mean)))
    for r in blocks(len(vectors)):
        first = sets[r].min()
        sums = group_sums(sets[r] - first, weights[r], null.score(vectors[r]))
        table[first : first + len(sums)] += sums
    return table - np.outer(np.bincount(sets, weights), mean)


def _reference(y: Points, null: Null) -> tuple[Floats, Floats, Floats | None, float]:
    """Return the scores' mean, its error over one row's variance, their covariance and kurtosis."""
    n, rounded, mean = len(y), is_rounded(y), np.zeros(len(null.weights))
    if null.orthonormal:
        return mean, np.zeros(1), None, 1.0
    size = (
        min(reference_size(n), _COVARIANCE_ROWS)
        if null.centered and not rounded
        else reference_size(n)
    )
    exact = null.draw(-(-size // n), np.random.default_rng(0))
    exact = np.random.default_rng(0).permutation(exact) if len(exact) > _COVARIANCE_ROWS else exact
    draws = recorded(y, exact)
    if len(mean) > _MOST_COVARIED:
        mean = mean_score(null.score, draws) if rounded or not null.centered else mean
        return mean, np.full(1, 1 / len(draws)), None, np.inf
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
    return mean, error / len(draws), covariance, float(kurtosis)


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


def _combined(law: Moments, weights: Floats, gaps: Floats, shares: Floats | None) -> Floats:
    return law.combine(gaps**2 @ weights.astype(gaps.dtype), shares)


def _standardized(law: Moments, weights: Floats, gaps: Floats) -> Floats:
    return gaps[:, 0] * np.sqrt(weights[0] / law.mean)
