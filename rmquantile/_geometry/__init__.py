"""Products of spheres, and points on them. Only this layer knows about coordinates."""

from .charts import Angle, Chart, DecInc, LatLon, UnitVector, wrap
from .constructors import circle, decinc, latlon, product, sphere, torus
from .manifold import MAX_DIMENSION, Manifold, cap_angle, cap_mass
from .mean import circular_median, frechet_mean
from .points import Points, check_points, complete_rows, describe_point, weighted_rows
from .ties import Ties, merge_ties

__all__ = [
    "MAX_DIMENSION",
    "Angle",
    "Chart",
    "DecInc",
    "LatLon",
    "Manifold",
    "Points",
    "Ties",
    "UnitVector",
    "cap_angle",
    "cap_mass",
    "check_points",
    "circle",
    "circular_median",
    "complete_rows",
    "decinc",
    "describe_point",
    "frechet_mean",
    "latlon",
    "merge_ties",
    "product",
    "sphere",
    "torus",
    "weighted_rows",
    "wrap",
]
