"""The kinds of factor that spaces are products of, one file for each."""

from .factor import Factor, Kind
from .line import Line
from .projective import Projective, Rotations
from .sphere import AxialCircle, Sphere, cap_angle, cap_mass

__all__ = [
    "AxialCircle",
    "Factor",
    "Kind",
    "Line",
    "Projective",
    "Rotations",
    "Sphere",
    "cap_angle",
    "cap_mass",
]
