"""Ranks, signs, the median and quantile regions of a sample."""

from .api import Quantiles, quantiles
from .fit import Fit, two_steps
from .regions import Regions

__all__ = ["Fit", "Quantiles", "Regions", "quantiles", "two_steps"]
