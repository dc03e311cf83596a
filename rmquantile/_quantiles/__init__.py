"""Ranks, signs, the median and quantile regions of a sample."""

from .api import Quantiles, quantiles
from .fit import Fit
from .regions import QuantileRegions, fit_of

__all__ = ["Fit", "QuantileRegions", "Quantiles", "fit_of", "quantiles"]
