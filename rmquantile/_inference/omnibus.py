"""Permutation tests of scores: against groups, and against the scores of another variable."""

from functools import partial

import numpy as np

from .._base import Floats, Ints
from .arrangements import permute
from .combination import LimitLaw, Moments
from .resampling import (
    ROWS_PER_KURTOSIS,
    Outcome,
    Resampling,
    from_limit,
    from_resamples,
)
from .scores import PARTS, Scores, Spectrum, blocks

# With its exact mean and variance, the limit law of independence holds from this many rows.
_LIMIT_PAIRS = 250

#: The parts of two variables that are correlated with each other. Each pair counts both ways.
_ONE_WAY = [
    ("linear", "linear"),
    ("energy", "energy"),
    ("local", "local"),
    ("energy", "local"),
    ("linear", "detail"),
    ("sparsity", "detail"),
]
PAIRS = _ONE_WAY + [pair[::-1] for pair in _ONE_WAY]
_LEFT, _RIGHT = ([PARTS.index(name) for name in names] for names in zip(*PAIRS, strict=True))


def any_difference(scores: Scores, groups: list[Ints], resampling: Resampling) -> Outcome:
    """Test whether groups of rows differ. Each part is Σ_g ‖sum_g‖² / n_g, in its weights."""
    n, sizes = len(scores.index), np.array([len(rows) for rows in groups])
    own, moments = _own_terms_and_moments(scores, sizes)
    limit = None
    if resampling.is_large(_as_two(sizes), scores.kurtosis()) and moments.varies.any():
        limit = LimitLaw(scores.overlap()[np.ix_(moments.varies, moments.varies)])
    members = [scores.index[rows] for rows in groups]
    statistic = partial(_between, moments, scores.weights / n)
    return resampling.permute_groups(np.hstack([scores.table, own]), members, statistic, limit)


def _as_two(sizes: Ints) -> Floats:
    """Return the sizes of two groups for which the limit law is as good.

    The statistic of k groups has an excess kurtosis in proportion to Σ n_g⁻² / k².
    """
    least = max(sizes.min(), len(sizes) / 2 / np.linalg.norm(1 / sizes))
    return np.array([least, sizes.sum() - least])


def _own_terms_and_moments(scores: Scores, sizes: Ints) -> tuple[Floats, Moments]:
    """Return each row's term with itself in the kernels' parts, and the parts' law without those.

    Such a term only measures how outlying a row is, as "sparsity" does. Left in, it would hide a
    small group that is tighter than a large one. It is uncorrelated with the rest of its part.
    """
    n, k = len(scores.index), np.array([len(sizes) - 1.0])
    mean = k / (n - 1)
    excess = n * (n + 1) * np.sum(sizes * (1 / sizes - 1 / n) ** 2) - (n - 1) * k * (k + 2)
    labels = Spectrum(k, k * (1 - mean), k * (1 - mean) * (1 - 2 * mean), excess, k > 0)
    moments = permutation_moments(scores.spectrum, labels, n)
    own = scores.diagonals() * ~scores.spectrum.flat * n / max(n - 2, 1)
    unequal = np.sum(sizes * (1 / sizes - len(sizes) / n) ** 2)
    variance = moments.variance - scores.shares @ own**2 * n * unequal / (n - 1)
    return own, moments._replace(variance=variance)


def any_dependence(first: Scores, second: Scores, resampling: Resampling) -> Outcome:
    """Test whether two variables' scores are correlated. Each part sums squared correlations."""
    n = len(first.index)
    left, right = _LEFT, _RIGHT
    a, b = (
        Spectrum._make(values[parts] for values in side.spectrum)
        for side, parts in [(first, left), (second, right)]
    )
    moments = permutation_moments(a, b, n)
    weights = paired_weights(first, second)
    statistic = partial(_crossed, moments, weights[0] / n, weights[1] / n)
    products = sum(second.table[second.index[r]].T @ first.table[first.index[r]] for r in blocks(n))
    observed = float(statistic(np.asarray(products)[None])[0])

    least = max(_LIMIT_PAIRS, 2 * ROWS_PER_KURTOSIS * first.kurtosis() * second.kurtosis())
    if resampling.allows_limit and n >= least and moments.varies.any():
        overlap = first.overlap()[np.ix_(left, left)] * second.overlap()[np.ix_(right, right)]
        return from_limit(observed, LimitLaw(overlap[np.ix_(moments.varies, moments.varies)]))
    # Nearly all of the time goes to products of matrices, which single precision halves.
    left_table, right_table = (side.table.astype(np.float32) for side in (first, second))
    fixed = left_table[np.sort(first.index)]
    sampler = partial(_permuted, statistic, fixed, right_table, second.index)
    judge = partial(from_resamples, observed, method="permutation")
    return resampling.simulate(sampler, (n + fixed.shape[1]) * (1 + right_table.shape[1]), judge)


def paired_weights(first: Scores, second: Scores) -> tuple[Floats, Floats]:
    """Return each side's weights in the parts of a test of independence."""
    return first.weights[:, _LEFT], second.weights[:, _RIGHT]


def crossed_forms(left: Floats, right: Floats, products: Floats) -> Floats:
    """Return the parts, from stacked sums of products with the second side's scores in rows."""
    return np.einsum("bjp,jp->bp", products**2 @ left.astype(products.dtype), right)


def permutation_moments(a: Spectrum, b: Spectrum, n: int) -> Moments:
    """Return the law of tr(A B) when the rows of B are permuted. Mean and variance are exact."""
    variance = 2 * a.squares * b.squares / ((n + 1) * max(n - 2, 1))
    if n > 3:
        variance += a.excess * b.excess / ((n + 1.0) * n * (n - 1) * (n - 2) * (n - 3))
    mean = a.trace * b.trace / (n - 1)
    top = np.where(a.flat & b.flat, np.minimum(a.trace, b.trace), np.inf)
    return Moments.of(mean, variance, a.squares * b.squares, a.cubes * b.cubes, top)


def _between(moments: Moments, weights: Floats, sums: Floats, sizes: Ints) -> Floats:
    scores, own = np.split(sums, [len(weights)], axis=2)
    return moments.combine((1 / sizes) @ scores**2 @ weights - (1 / sizes) @ own)


def _crossed(moments: Moments, left: Floats, right: Floats, products: Floats) -> Floats:
    return moments.combine(crossed_forms(left, right, products))


def _permuted(
    statistic: partial[Floats],
    fixed: np.ndarray,
    table: np.ndarray,
    index: Ints,
    count: int,
    rng: np.random.Generator,
) -> Floats:
    return statistic(table.take(permute(index, len(fixed), count, rng), axis=0).mT @ fixed)
