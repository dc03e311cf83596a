"""Permutation tests of scores: against groups, and against the scores of another variable."""

from functools import partial

import numpy as np

from .._base import Floats, Ints
from .combination import LimitLaw, Moments
from .orbits import Orbits, orbit_size
from .resampling import ROWS_PER_KURTOSIS, Outcome, Resampling, from_limit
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
    fixed, moving = ((side.table.astype(np.float32), side.index) for side in (first, second))
    orbits = Orbits(fixed, moving, orbit_size(n, resampling.count), resampling.generator())
    cost = (n // orbits.size + first.table.shape[1]) * (1 + second.table.shape[1])
    return resampling.permute_orbits(orbits, statistic, cost, observed)


def paired_weights(first: Scores, second: Scores) -> tuple[Floats, Floats]:
    """Return each side's weights in the parts of a test of independence."""
    return first.weights[:, _LEFT], second.weights[:, _RIGHT]


def crossed_forms(left: Floats, right: Floats, products: Floats) -> Floats:
    """Return the parts, from stacked sums of products with the second side's scores in rows."""
    count, rows, columns = products.shape
    halves = (products**2).reshape(count * rows, columns) @ left.astype(products.dtype)
    return np.einsum("bjp,jp->bp", halves.reshape(count, *right.shape), right.astype(halves.dtype))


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
    squares = np.einsum("g,bgj->bj", 1 / sizes, scores**2)
    return moments.combine(squares @ weights - np.einsum("g,bgp->bp", 1 / sizes, own))


def _crossed(moments: Moments, left: Floats, right: Floats, products: Floats) -> Floats:
    return moments.combine(crossed_forms(left, right, products))
