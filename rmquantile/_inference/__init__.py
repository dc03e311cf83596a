"""Tests: one resampling engine, one result type, and a module for each question."""

from .comparison_result import ComparisonResult
from .estimates import Center, center, center_of, describe
from .goodness import goodness_of_fit_test
from .independence import independence_test
from .prediction import center_test
from .result import TestResult
from .samples import k_sample_test, two_sample_test
from .symmetry import symmetry_test
from .uniformity import uniformity_test

__all__ = [
    "Center",
    "ComparisonResult",
    "TestResult",
    "center",
    "center_of",
    "center_test",
    "describe",
    "goodness_of_fit_test",
    "independence_test",
    "k_sample_test",
    "symmetry_test",
    "two_sample_test",
    "uniformity_test",
]
