"""Ranks, quantile regions, regression and tests on spheres, tori and their products."""

from . import datasets, distributions
from ._base import RowError
from ._geometry import (
    Manifold,
    Points,
    circle,
    decinc,
    latlon,
    planes,
    product,
    real,
    rotations,
    sphere,
    torus,
)
from ._inference import (
    Center,
    ComparisonResult,
    TestResult,
    center,
    center_test,
    describe,
    goodness_of_fit_test,
    independence_test,
    k_sample_test,
    symmetry_test,
    two_sample_test,
    uniformity_test,
)
from ._plotting import plot
from ._quantiles import QuantileRegions, Quantiles, quantiles
from ._regions import DensityRegions, Regions, density_regions
from ._regression import QuantileRegression, quantile_regression
from ._storage import load
from ._transport import Transport, transport

__version__ = "0.1.0"
from ._geometry import compass, time_of_day, time_of_year

__all__ = [
    "Center",
    "ComparisonResult",
    "DensityRegions",
    "Manifold",
    "Points",
    "QuantileRegions",
    "QuantileRegression",
    "Quantiles",
    "Regions",
    "RowError",
    "TestResult",
    "Transport",
    "center",
    "center_test",
    "circle",
    "compass",
    "datasets",
    "decinc",
    "density_regions",
    "describe",
    "distributions",
    "goodness_of_fit_test",
    "independence_test",
    "k_sample_test",
    "latlon",
    "load",
    "planes",
    "plot",
    "product",
    "quantile_regression",
    "quantiles",
    "real",
    "rotations",
    "sphere",
    "symmetry_test",
    "time_of_day",
    "time_of_year",
    "torus",
    "transport",
    "two_sample_test",
    "uniformity_test",
]
