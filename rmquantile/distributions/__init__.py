"""Distributions of directions, axes and rotations, and the models of Hallin and Liu."""

from ._axial import Bingham, IsotropicRotation, Watson
from ._combined import Mixture, Product, ProductFamily
from ._common import Distribution, FitError, Uniform
from ._fisher import VonMises, VonMisesFisher
from ._paper import RegressionModel, paper_model, regression_model
from ._sine import BivariateSine
from ._tangent import TangentVonMisesFisher

__all__ = [
    "Bingham",
    "BivariateSine",
    "Distribution",
    "FitError",
    "IsotropicRotation",
    "Mixture",
    "Product",
    "ProductFamily",
    "RegressionModel",
    "TangentVonMisesFisher",
    "Uniform",
    "VonMises",
    "VonMisesFisher",
    "Watson",
    "paper_model",
    "regression_model",
]
