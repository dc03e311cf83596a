"""Nested regions as a level function on a space."""

from .conformal import Conformal
from .contours import Landmarks
from .cross_validation import CrossValidated
from .density import DensityRegions, density_regions
from .folds import Folds
from .level import Bands, LevelFunction
from .regions import Regions
from .rows import check_sample, fitted_rows, relative_weights
from .sample import Sample, cell_edges
from .saving import read_calibration, read_sample, save_regions
from .scale import ProbabilityScale, logit
from .sparsity import Neighbourhoods, Nodes

__all__ = [
    "Bands",
    "Conformal",
    "CrossValidated",
    "DensityRegions",
    "Folds",
    "Landmarks",
    "LevelFunction",
    "Neighbourhoods",
    "Nodes",
    "ProbabilityScale",
    "Regions",
    "Sample",
    "cell_edges",
    "check_sample",
    "density_regions",
    "fitted_rows",
    "logit",
    "read_calibration",
    "read_sample",
    "relative_weights",
    "save_regions",
]
