"""Effect sizes, and their intervals from the errors that independent units contribute."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..._base import Floats, Ints, effective_size, group_sums
from ..designs import Design

# Hotelling's ellipsoid is a second chance to exclude 0, and gets this share of the error rate.
_ELLIPSOID = 0.2


class Errors(NamedTuple):
    """Each independent unit's share of an estimate's error. Its covariance is ``sums.T @ sums``."""

    sums: Floats
    df: float

    @classmethod
    def of(cls, design: Design, *samples: tuple[Ints, Floats]) -> "Errors":
        """Add up the shares of the samples' rows, given with their places in the design.

        The degrees of freedom are Satterthwaite's.
        """
        rows, shares = (np.concatenate(parts) for parts in zip(*samples, strict=True))
        units = design.take(rows).units(lambda: shares)
        ends = np.cumsum([len(own) for own, _ in samples])[:-1]
        total, variances, dfs = np.zeros((units.count, shares.shape[1])), [], []
        parts = (np.split(values, ends) for values in (units.index, units.weights, shares))
        for index, weights, own in zip(*parts, strict=True):
            count = effective_size(np.bincount(index, weights))
            sums = group_sums(index, np.ones(len(own)), own) * (count / max(count - 1, 1)) ** 0.5
            total[: len(sums)] += sums
            variances.append(np.sum(sums**2) + 1e-150)
            dfs.append(count - 1)
        if min(dfs) < 0.5:
            return cls(total, 0)
        df = np.sum(variances) ** 2 / np.sum(np.square(variances) / dfs)
        return cls(units.inflated(total), min(df, units.count - 1))

    def multiplier(self, level: float) -> float:
        """Return Student's quantile for a two-sided interval."""
        from scipy.special import stdtrit

        return float(stdtrit(self.df, (1 + level) / 2)) if self.df else np.inf

    def reach(self, level: float) -> float:
        """Return half the width of Student's interval, for one column."""
        return self.multiplier(level) * (float(np.linalg.norm(self.sums)) + 1e-300)


class Effect(ABC):
    """A number that says how large an effect is."""

    estimate: float

    @abstractmethod
    def interval(self, level: float) -> tuple[float, float]:
        """Return the confidence interval."""


@dataclass(frozen=True, eq=False)
class Length(Effect):
    """The length d of a vector that is estimated with an error e, so d̂² = d² + 2 d e_u + ‖e‖².

    The lower limit takes both terms at their quantiles, unless Hotelling's ellipsoid lies farther
    from 0. The upper one is the farthest point of the ellipsoid of Student's multiplier, and so
    holds whichever way the true vector points.
    """

    estimate: float
    vector: Floats
    errors: Errors
    #: The greatest possible length.
    top: float
    #: The interval is the whole range if the level leaves less than this.
    doubt: float = 0
    #: What rounding may hide.
    margin: float = 0

    def interval(self, level: float) -> tuple[float, float]:
        from scipy.special import fdtri

        sums, df = self.errors
        if not df or 1 - level < self.doubt or level == 1:
            return 0.0, self.top
        t, length = self.errors.multiplier(level), float(np.linalg.norm(self.vector))
        _, roots, axes = np.linalg.svd(sums, full_matrices=False)
        variances = roots**2 + 1e-150
        along = t * np.linalg.norm(sums @ self.vector) / (length + 1e-300)
        dims = effective_size(variances)
        noise = variances.sum() * fdtri(dims, dims * df, level)
        low = np.sqrt(along**2 + max(length**2 - noise, 0)) - along
        kept = variances > 1e-12 * variances[0]
        low = max(low, _beyond_ellipsoid(axes[kept] @ self.vector, variances[kept], df, level))
        high = np.sqrt(length**2 + 2 * length * along + t**2 * variances[0]) + self.margin
        # At the far side every error shortens the distance.
        high = self.top if self.top - length <= noise**0.5 else min(high, self.top)
        return float(np.clip(low - self.margin, 0, self.estimate)), float(high)


def _beyond_ellipsoid(vector: Floats, variances: Floats, df: float, level: float) -> float:
    """Return the distance from 0 to Hotelling's ellipsoid, which sees a step across a thin axis.

    It is the greatest uᵀv − c σ_u over the directions u ∝ (Σ + μ)⁻¹ v, in the axes of Σ.
    """
    from scipy.special import fdtri

    p = len(vector)
    if not 1 < p < df:
        return 0.0
    squared = p * df / (df - p + 1) * fdtri(p, df - p + 1, 1 - _ELLIPSOID * (1 - level))
    u = vector / (variances + variances[0] * np.geomspace(1e-8, 100, 41)[:, None])
    u /= np.linalg.norm(u, axis=1, keepdims=True) + 1e-300
    return float(np.max(u @ vector - np.sqrt(squared * u**2 @ variances)))


@dataclass(frozen=True, eq=False)
class Ratio(Effect):
    """A ratio, with the errors of its logarithm towards each side."""

    estimate: float
    below: Errors
    above: Errors

    def interval(self, level: float) -> tuple[float, float]:
        reach = np.array([-self.below.reach(level), self.above.reach(level)])
        if not 0 < self.estimate < np.inf:
            return 0.0, np.inf
        low, high = self.estimate * np.exp(np.where(np.abs(reach) < 100, reach, [-np.inf, np.inf]))
        return float(low), float(high)


@dataclass(frozen=True, eq=False)
class Mean(Effect):
    """A mean of numbers from −1 to 1, with Student's interval."""

    estimate: float
    errors: Errors

    def interval(self, level: float) -> tuple[float, float]:
        reach = self.errors.reach(level)
        return max(self.estimate - reach, -1), min(self.estimate + reach, 1)


@dataclass(frozen=True, eq=False)
class Signed(Effect):
    """A coefficient from −1 to 1. The interval is Student's, on Fisher's scale."""

    estimate: float
    errors: Errors

    def interval(self, level: float) -> tuple[float, float]:
        r = np.clip(self.estimate, -1 + 1e-12, 1 - 1e-12)
        reach = self.errors.reach(level)
        low, high = np.tanh(np.arctanh(r) + np.array([-1, 1]) * reach / (1 - r * r))
        return float(low), float(high)


class Largest(Effect):
    """The largest of the effects of `count` pairs, of which those that may be it are given.

    The lower limit has Bonferroni's correction. The upper one needs none.
    """

    def __init__(self, effects: dict[tuple[int, int], Effect], count: int) -> None:
        self._effects, self._count = effects, count
        self.pair = max(effects, key=lambda pair: np.nan_to_num(effects[pair].estimate, nan=-1))
        self.estimate = effects[self.pair].estimate

    def interval(self, level: float) -> tuple[float, float]:
        low = self._effects[self.pair].interval(1 - (1 - level) / self._count)[0]
        return low, max(effect.interval(level)[1] for effect in self._effects.values())
