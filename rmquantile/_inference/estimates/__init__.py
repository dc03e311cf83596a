"""Estimates with their uncertainty: centres, effects, and the table that describes a sample."""

from .angles import angle_to
from .center import Center, center, write_radius
from .coefficients import circular_correlation, distance_correlation, mean_cosine, resultant_length
from .contrasts import Contrasts
from .description import MAX_GROUPS, describe
from .effects import Effect
from .fit import CenterFit
from .pulls import KINDS
from .roots import center_of
from .ruler import Ruler, write_interval

__all__ = [
    "KINDS",
    "MAX_GROUPS",
    "Center",
    "CenterFit",
    "Contrasts",
    "Effect",
    "Ruler",
    "angle_to",
    "center",
    "center_of",
    "circular_correlation",
    "describe",
    "distance_correlation",
    "mean_cosine",
    "resultant_length",
    "write_interval",
    "write_radius",
]
