"""Products of factors, and points on them, with their coordinates."""

from .charts import Angle, Chart, DecInc, LatLon, Number, StrikeDip, UnitVector, wrap
from .columns import read_flags, read_rounding
from .constructors import circle, decinc, latlon, planes, product, real, sphere, torus
from .dial_terms import COMPASS_POINTS, MONTHS
from .dials import compass, time_of_day, time_of_year
from .factors import (
    AxialCircle,
    Factor,
    Kind,
    Line,
    Projective,
    Rotations,
    Sphere,
    cap_angle,
    cap_mass,
)
from .harmonics import harmonic_counts, harmonics
from .lattices import on_common_lattice, on_lattice
from .manifold import MAX_DIMENSION, Batch, Manifold, frechet_mean
from .points import (
    Points,
    check_points,
    check_varying,
    complete_rows,
    describe_point,
    weighted_rows,
)
from .quadrature import angle_steps, cell_nodes
from .rotation_charts import Euler
from .rotations import rotations
from .ties import Ties, merge_ties

__all__ = [
    "COMPASS_POINTS",
    "MAX_DIMENSION",
    "MONTHS",
    "Angle",
    "AxialCircle",
    "Batch",
    "Chart",
    "DecInc",
    "Euler",
    "Factor",
    "Kind",
    "LatLon",
    "Line",
    "Manifold",
    "Number",
    "Points",
    "Projective",
    "Rotations",
    "Sphere",
    "StrikeDip",
    "Ties",
    "UnitVector",
    "angle_steps",
    "cap_angle",
    "cap_mass",
    "cell_nodes",
    "check_points",
    "check_varying",
    "circle",
    "compass",
    "complete_rows",
    "decinc",
    "describe_point",
    "frechet_mean",
    "harmonic_counts",
    "harmonics",
    "latlon",
    "merge_ties",
    "on_common_lattice",
    "on_lattice",
    "planes",
    "product",
    "read_flags",
    "read_rounding",
    "real",
    "rotations",
    "sphere",
    "time_of_day",
    "time_of_year",
    "torus",
    "weighted_rows",
    "wrap",
]
