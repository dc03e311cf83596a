"""The origin and scale of real factors.

A plan weighs each factor by the data's spread in it. So a real factor is given the spread that the
directions beside it have in each of their dimensions, and neither swamps the other.
"""

import numpy as np

from .._base import Floats
from .._geometry import Line, Manifold, frechet_mean

# A spread is the mean of this share of the distances, the shortest, so that strays do not count.
_KEPT = 0.75
# Steps from the mean towards the median. Each shrinks the strays' pull several times.
_STEPS = 4
# Where most directions are tied, their spread is still this share of their mean distance.
_LEAST_SHARE = 0.05
# Directions with less spread are all one, up to rounding error.
_NO_SPREAD = 1e-9


def origin_and_scale(
    manifold: Manifold, vectors: Floats, shares: Floats
) -> tuple[Floats | float, Floats | float]:
    """Return what to subtract from each column, and what to divide it by."""
    if not manifold.real_columns.size:
        return 0.0, 1.0
    origin, scale = np.zeros(manifold.width), np.ones(manifold.width)
    target = _directional_spread(manifold, vectors, shares)
    for k in manifold.real_columns:
        origin[k] = Line().median(vectors[:, [k]], shares)[0]
        distances = np.abs(vectors[:, k] - origin[k])
        # Values at the median, such as the zeros of rainfall, say nothing about the scale.
        away = (distances > 0) & (shares > 0)
        if away.any():
            scale[k] = _trimmed_mean(distances[away], shares[away]) / target
    return origin, scale


def _directional_spread(manifold: Manifold, vectors: Floats, shares: Floats) -> float:
    """Return the spread of the other factors about their median, for one dimension."""
    if len(manifold.real_columns) == manifold.width:
        return 1.0
    compact = Manifold(factor for factor in manifold.factors if factor.compact)
    vectors = np.delete(vectors, manifold.real_columns, axis=1)
    center = frechet_mean(compact, vectors, shares)
    for _ in range(_STEPS + 1):
        distances = compact.distance(center, vectors)
        spread = max(_trimmed_mean(distances, shares), _LEAST_SHARE * float(shares @ distances))
        if spread < _NO_SPREAD:
            return 1.0
        pull = shares / (distances + spread) ** 2
        center = compact.normalize(pull @ compact.aligned(vectors, center))
    return spread / compact.dim**0.5


def _trimmed_mean(distances: Floats, shares: Floats) -> float:
    order = np.argsort(distances)
    kept = np.minimum(shares[order].cumsum() / shares.sum(), _KEPT)
    return float(np.diff(kept, prepend=0) @ distances[order] / _KEPT)
