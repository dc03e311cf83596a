"""Whether groups' scores have one mean, when their covariances may differ."""

from collections.abc import Callable

import numpy as np

from .._base import Floats, Ints
from .combination import ONE_PART, SMALLEST_PVALUE
from .resampling import Outcome, Resampling, from_resamples

#: Products of two different scores are kept among this many leading ones.
MOST_PAIRED = 12
# Groups may lie apart across a direction in which all are thin, which traces do not see. James's
# test of one against the rest does, and counts if its corrected p-value is this many times smaller.
_JAMES = 10
# Its time grows as the square of the groups.
_MOST_CONTRASTED = 8
_RIDGE = 1e-10
# F is conservative for scores that were whitened on the same rows. This keeps 5% below 6.5%.
_LENIENCE = 1.3


class Welch:
    """Q = Σ n_g ‖mean_g − mean‖², over its null mean Σ c_g tr S_g, as an F statistic.

    S_g is a group's covariance and f_g its share of the rows. For plain means c_g = 1 − f_g. The
    degrees of freedom are Box's and Satterthwaite's, so one score and two groups give Welch's t.
    """

    def __init__(self, size: int) -> None:
        first, second = np.triu_indices(size)
        kept = (first == second) | (second < MOST_PAIRED)
        self.size, self._first, self._second = size, first[kept], second[kept]
        self._diagonal = self._first == self._second

    def table(self, scores: Floats) -> Floats:
        """Return the columns whose sums the statistic needs, for scores with mean 0."""
        return np.hstack([scores, self._products(scores)])

    def surprise(self, sums: Floats, sizes: Ints, slopes: Floats | None = None) -> Floats:
        """Return −log p from the groups' sums of `table`.

        If the scores were taken about a fitted centre, `slopes` says how fast each group's means
        change with it. With b_g their ratio to the mean slope, c_g = 1 − 2 f_g b_g + f_g Σ f b².
        """
        from scipy.special import fdtrc

        shares, dfs = sizes / sizes.sum(), sizes - 1.0
        means = sums[..., : self.size] / sizes[:, None]
        products = sums[..., self.size : self.size + len(self._first)]
        covariances = (products - sizes[:, None] * self._products(means)) / dfs[:, None]
        if slopes is not None:
            b, f = slopes / (shares @ slopes)[:, None], shares[:, None]
            c = 1 - 2 * f * b + f * (shares @ b**2)[:, None]
            covariances *= self._products(np.sqrt(np.maximum(c, 0) / (1 - f)))
        variances = np.maximum(covariances[..., self._diagonal], 0)
        traces, twice = variances @ np.ones(self.size), 2.0 - self._diagonal
        expected = traces @ (1 - shares)

        # tr Σ² / (tr Σ)², from estimates of both that have no bias for normal scores.
        squares = covariances**2 @ twice
        own = (squares - self._products(variances) @ twice / dfs) * dfs**2 / ((dfs - 1) * (dfs + 2))
        own = traces**2 * (own / (traces**2 - 2 * own / dfs + 1e-300)).clip(1 / self.size, 1)
        across = (shares @ covariances) ** 2 @ twice - squares @ shares**2
        # Groups without any scatter are as far apart as can be, unless they coincide.
        tiny = 1e-12 * (1 + expected)
        numerator_df = expected**2 / (own @ (1 - shares) ** 2 + across + tiny**2)
        denominator_df = expected**2 / (own @ ((1 - shares) ** 2 / dfs) + tiny**2)
        ratio = means**2 @ np.ones(self.size) @ sizes / (expected + tiny)
        tail = fdtrc(np.maximum(numerator_df, 1), np.maximum(denominator_df, dfs.min()), ratio)
        # A group with too few rows to span the scores would look thin where it is not.
        if len(sizes) <= _MOST_CONTRASTED and 1 < self.size <= min(MOST_PAIRED, dfs.min() - 1):
            contrasts = (np.eye(len(sizes)) - shares)[: len(sizes) - (len(sizes) == 2)]
            for contrast in contrasts / np.abs(contrasts).max(axis=1, keepdims=True):
                james = self._james(means, covariances, sizes, contrast)
                tail = np.minimum(tail, _JAMES * len(contrasts) * james)
        return -np.log(np.maximum(tail, SMALLEST_PVALUE))

    def _james(self, means: Floats, covariances: Floats, sizes: Ints, contrast: Floats) -> Floats:
        """Return the p-value of James's T² for a contrast, with Krishnamoorthy and Yu's df."""
        from scipy.special import fdtrc

        p, parts = self.size, np.empty((*covariances.shape[:2], self.size, self.size))
        entries = covariances * (contrast**2 / sizes)[:, None]
        parts[..., self._first, self._second] = parts[..., self._second, self._first] = entries
        inverse = np.linalg.inv(parts.sum(axis=1) + _RIDGE * np.eye(p))
        gap, shares = contrast @ means, parts @ inverse[:, None]
        spreads = np.einsum("bgij,bgji->bg", shares, shares) + np.einsum("bgii->bg", shares) ** 2
        df = (p + p * p) / (spreads @ (1 / (sizes - 1)) + _RIDGE)
        left = np.maximum(df.clip(max=sizes.sum() - len(sizes)) - p + 1, _RIDGE)
        t2 = np.maximum(np.einsum("bi,bij,bj->b", gap, inverse, gap), 0)
        return fdtrc(p, left, t2 * left / ((left + p - 1) * p))

    def _products(self, values: Floats) -> Floats:
        return values[..., self._first] * values[..., self._second]


def studentized(
    table: Floats,
    groups: list[Ints],
    statistic: Callable[[Floats, Ints], Floats],
    large: bool,
    resampling: Resampling,
) -> Outcome:
    """Place a statistic that is −log p of an F law in its null law.

    Permutations are right if the groups have one law, whatever it is, and F if their scores are
    near normal, whatever their covariances. So each quantile is the larger of those two laws',
    with F's taken at 1.3 times the level.
    """
    outcome = resampling.permute_groups(table, groups, statistic, ONE_PART if large else None)
    if outcome.method == "limit law":
        return outcome
    count = len(outcome.null_distribution)
    of_f = -np.log(np.arange(count, 0, -1) / (count + 1) * _LENIENCE)
    null = np.maximum(np.sort(outcome.null_distribution), of_f)
    return from_resamples(outcome.statistic, null, outcome.method)


def principal_axes(scores: Floats, weights: np.ndarray) -> tuple[Floats, Floats]:
    """Return the variances about zero beyond rounding error, largest first, and their axes."""
    values, axes = np.linalg.eigh((scores.T * weights) @ scores / weights.sum())
    kept = np.flatnonzero(values > max(1e-12 * values[-1], 1e-24))[::-1]
    return values[kept], axes[:, kept]
