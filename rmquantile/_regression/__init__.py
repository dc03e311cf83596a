"""Quantile regression (§4): covariates, weights, their tuning, and the local fits."""

from .api import quantile_regression
from .covariates import Covariates
from .model import QuantileRegression
from .weights import rows_of

__all__ = ["Covariates", "QuantileRegression", "quantile_regression", "rows_of"]
