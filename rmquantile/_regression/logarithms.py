"""The logarithms of skewed covariates, such as doses, along which a trend is often smoother."""

from typing import NamedTuple

import numpy as np

from .._base import Floats

# A covariate is skewed if one outer decile is this many times as far from the median as the other.
# That of an exponential law is not quite, and that of a lognormal one with σ = 1 is.
_SKEWED = 3.0
# The origin is no further below the data than so many of the lowest values span. One that is too
# far crowds them together, while one that is too near only sets the lowest apart.
_LOWEST = 3
# A covariate's own zero serves up to so many times as far below the data as the estimated origin,
# unless it is a value itself, to within this share of the way to the median.
_FARTHEST, _NO_GAP = 10.0, 1e-9


class Logarithm(NamedTuple):
    """log(sense · x − origin), moved and scaled to the median and the spread of x."""

    sense: float
    origin: float
    #: The argument stops at half of its least value in the data.
    least: float
    middle: float
    scale: float

    @classmethod
    def of(cls, values: Floats, zero: float, spread: float) -> "Logarithm | None":
        """Return None unless the values are skewed.

        The origin is the covariate's own `zero`, if that is about where the data start. Otherwise
        it puts the median half way between the extremes on the log scale, or is nearer.
        """
        low, median, high = np.quantile(values, [0.1, 0.5, 0.9])
        sense = 1.0 if high - median > median - low else -1.0
        values, median = np.sort(sense * values), sense * median
        below, above = median - values[0], values[-1] - median
        short, long = sorted([high - sense * median, sense * median - low])
        if not (long > _SKEWED * short > 0 and above > _SKEWED * below):
            return None
        distinct, offset = np.unique(values), below**2 / (above - below)
        own = values[0] - sense * zero
        if not _NO_GAP * below < own <= _FARTHEST * offset:
            own = min(offset, distinct[:_LOWEST][-1] - distinct[0])
        origin, least = values[0] - own, own / 2
        logs = np.log(np.maximum(values - origin, least))
        return cls(sense, origin, least, np.log(median - origin), sense * spread / logs.std())

    def __call__(self, values: Floats) -> Floats:
        """Return the values on this scale."""
        logs = np.log(np.maximum(self.sense * values - self.origin, self.least))
        return (logs - self.middle) * self.scale
