"""Quantile regression (§4): covariates, weights, their tuning, and the local fits."""

from . import loading  # noqa: F401, registers its reader
from .api import quantile_regression
from .covariates import Covariates
from .model import QuantileRegression
from .weights import rows_of

__all__ = ["Covariates", "QuantileRegression", "quantile_regression", "rows_of"]
