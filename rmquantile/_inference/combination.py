"""The one rule that turns several quadratic forms into a statistic, and its limit law."""

from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from .._base import Floats

SMALLEST_PVALUE = 1e-300
# The limit law is integrated with this many fixed draws. Beyond their last hundredth it follows
# the tail that a mean of reciprocal p-values has whatever their dependence, c · exp(−T).
_DRAWS, _TAIL = 40_000, 0.01
# With this many degrees of freedom, χ² is as good as normal.
_NORMAL = 1e4
# A form whose standard deviation is a smaller share of its mean is constant.
_CONSTANT = 1e-6


class Moments(NamedTuple):
    """The null law of each form: its mean and variance, and what else fixes its shape."""

    mean: Floats
    variance: Floats
    #: The degrees of freedom of the χ² that is as skewed.
    df: Floats
    #: The largest value of a sum of squared correlations; infinite for other forms.
    top: Floats

    @classmethod
    def of(
        cls,
        mean: Floats,
        variance: Floats,
        squares: Floats,
        cubes: Floats,
        top: Floats | float = np.inf,
    ) -> "Moments":
        """Take the skewness from Σλ² and Σλ³ of a form Σ λ_j χ²₁."""
        df = squares * (squares / np.maximum(cubes, 1e-100 * np.abs(squares) + 1e-300)) ** 2
        df = np.where(cubes > 0, df, _NORMAL).clip(1, _NORMAL)
        return cls(mean, variance, df, np.broadcast_to(top, df.shape))

    @classmethod
    def sampled(cls, forms: Floats) -> "Moments":
        """Take the moments of forms in columns. With the data's among them, a test stays exact."""
        mean = forms.mean(axis=0)
        variance, third = (np.mean((forms - mean) ** power, axis=0) for power in (2, 3))
        return cls.of(mean, variance, variance / 2, third / 8)

    @property
    def varies(self) -> np.ndarray:
        """Which forms can take more than one value."""
        return self.variance > (_CONSTANT * self.mean) ** 2 + 1e-200

    def combine(self, forms: Floats, shares: Floats | None = None) -> Floats:
        """Return T = log mean(1 / p) over the forms in each row, weighted by any `shares`.

        Each p is from the χ² with the form's three moments or, below a top, the beta law with two.
        The p only put the forms on one scale. The test's p-value comes from the null law of T.
        """
        varies = self.varies
        normal_scores = _normal_scores(forms.T[varies], *(v[varies, None] for v in self))
        return _combined(normal_scores.T, None if shares is None else shares[varies])


def gaussian_moments(weights: Floats, covariance: Floats | None) -> tuple[Moments, Floats]:
    """Return the law of the parts Σ_j w_j z_j², and half their covariance; z is normal.

    A covariance of None is the identity.
    """
    if covariance is None:
        mean, overlap, cubes = weights.sum(axis=0), weights.T @ weights, np.sum(weights**3, axis=0)
    else:
        mean, overlap = covariance.diagonal() @ weights, weights.T @ covariance**2 @ weights
        used = ((np.sqrt(w[w > 0]), np.ix_(w > 0, w > 0)) for w in weights.T)
        parts = (np.outer(roots, roots) * covariance[block] for roots, block in used)
        cubes = np.array([np.vdot(part @ part.T, part) for part in parts])
    squares = overlap.diagonal()
    return Moments.of(mean, 2 * squares, squares, cubes), overlap


def _normal_scores(
    forms: Floats, mean: Floats, variance: Floats, df: Floats, top: Floats
) -> Floats:
    """Use Paulson's cube root of F, which for χ² is Wilson and Hilferty's. A row is a part."""
    ratio = 1 + (forms - mean) * np.sqrt(2 / (df * variance))
    df, other = df.copy(), np.full(df.shape, np.inf)
    if (bounded := np.isfinite(top[:, 0])).any():
        forms, mean, variance, top = (values[bounded] for values in (forms, mean, variance, top))
        size = 2 * (mean * (top - mean) / variance - 1)
        df[bounded], other[bounded] = np.maximum([size * mean / top, size * (1 - mean / top)], 1)
        ratio[bounded] = forms / np.maximum(top - forms, _CONSTANT * top) * (top - mean) / mean
    root, a, b = np.cbrt(ratio), 2 / (9 * df), 2 / (9 * other)
    return ((1 - b) * root - (1 - a)) / np.sqrt(a + b * root**2)


@dataclass(frozen=True, eq=False)
class LimitLaw:
    """The law of T when the parts' normal scores are jointly normal, with this covariance."""

    covariance: Floats
    shares: Floats | None = None

    def draws(self) -> Floats:
        """Return a fixed sample: this is an integral, and must not vary between calls."""
        scales = np.sqrt(self.covariance.diagonal())
        values, axes = np.linalg.eigh(self.covariance / np.outer(scales, scales))
        root = axes * np.sqrt(np.maximum(values, 0)) @ axes.T
        return _combined(_normal_draws(len(scales)) @ root, self.shares)

    @staticmethod
    def tail(statistic: float, draws: Floats) -> float:
        """Return the probability of a value at least this large."""
        edge = np.quantile(draws, 1 - _TAIL)
        if statistic <= edge:
            return float(np.mean(draws >= statistic))
        return max(float(_TAIL * np.exp(edge - statistic)), SMALLEST_PVALUE)


#: The limit law of a statistic that is −log p.
ONE_PART = LimitLaw(np.ones((1, 1)))


@lru_cache(maxsize=4)
def _normal_draws(columns: int) -> Floats:
    from scipy.special import ndtri

    strata = np.tile(ndtri((np.arange(_DRAWS) + 0.5) / _DRAWS), (columns, 1))
    return np.random.default_rng(0).permuted(strata, axis=1).T


def _combined(normal_scores: Floats, shares: Floats | None) -> Floats:
    from scipy.special import log_ndtr

    count, parts = normal_scores.shape
    if parts == 0:
        return np.zeros(count)
    surprises = np.ascontiguousarray(-log_ndtr(-normal_scores).T)
    top = surprises.max(axis=0)
    return top + np.log(np.average(np.exp(surprises - top), axis=0, weights=shares))
