"""Ranks, signs, the median and quantile regions of a sample."""

from .api import Quantiles, quantiles
from .fit import Fit
from .median import Core
from .regions import QuantileRegions, fit_of

__all__ = ["Core", "Fit", "QuantileRegions", "Quantiles", "fit_of", "quantiles"]
