"""The cost d²/2 inside compiled loops.

The solver works in flat coordinates: one angle for a circle, and a factor's own columns otherwise.
Row f of the table `factors` says where factor f lies among them, and what kind it is.
"""

from functools import cache
from math import pi

import numpy as np

from ..._base import Floats, Ints
from ..._geometry import Kind, Manifold
from .compiled import step
from .lanes import Lanes, if_below, lesser, root

CIRCLE, LINE, SPHERE, PROJECTIVE = map(int, (Kind.CIRCLE, Kind.LINE, Kind.SPHERE, Kind.PROJECTIVE))
#: The table's columns: the span FIRST:LAST of coordinates, the kind, and the cost's multiplier.
FIRST, LAST, KIND, WEIGHT = range(4)


def tolerance(u: Floats, v: Floats) -> float:
    """Return by how much a pair may undercut potentials of this size, for rounding error."""
    return 1e-13 * float(np.abs(u).max() + np.abs(v).max()) + 1e-40


@cache
def factor_table(manifold: Manifold) -> Ints:
    """Describe the factors to the compiled loops."""
    factors = manifold.factors
    edges = np.cumsum([0, *(len(factor.flat(factor.pole)) for factor in factors)])
    weights = [round(factor.stretch**2) for factor in factors]
    return np.column_stack([edges[:-1], edges[1:], [factor.kind for factor in factors], weights])


def flatten(manifold: Manifold, vectors: Floats) -> Floats:
    """Return flat coordinates."""
    table = factor_table(manifold)
    flat = np.empty((len(vectors), table[-1, LAST]))
    for batch in manifold.batches:
        parts = batch.factor.flat(batch.take(vectors))
        flat[:, table[batch.members, FIRST, None] + np.arange(parts.shape[-1])] = parts
    return flat


# The Chebyshev approximation of arcsin(√s) / √s on [0, 1/2], in powers of z = 4s − 1 from the
# 17th down. Its error is below 2e-16.
_ARCSIN = np.array(
    [
        4.1052321165594074e-11,
        1.341285869549988e-10,
        2.557903437341297e-10,
        8.51835175897071e-10,
        3.2049513486427854e-09,
        1.0809676130669179e-08,
        3.647300159179633e-08,
        1.257815733346819e-07,
        4.4020387647402136e-07,
        1.5669849102494064e-06,
        5.701782186274753e-06,
        2.1345548279996328e-05,
        8.302317801518925e-05,
        0.00034086372383630546,
        0.0015196685395952834,
        0.007798902238958053,
        0.05375149359132692,
        1.0471975511965979,
    ]
)


@step
def arc(near: Lanes, far: Lanes) -> Lanes:
    """Return the distance on a sphere from the squared chords |x − y|² and |x + y|².

    The shorter chord is 2 sin of half the distance to ±y. A polynomial stands in for arcsin
    because the maths library has none for lanes.
    """
    shorter = lesser(near, far)
    angle = root(shorter) * arc_over_chord(shorter / 4)
    return if_below(far, near, pi - angle, angle)


@step
def arc_over_chord(s: Lanes) -> Lanes:
    """Return the ratio of an arc of at most 90° to its chord, whose square is 4s."""
    z = 4 * s - 1
    square = z * z
    even = odd = 0 * z
    for k in range(0, len(_ARCSIN), 2):
        odd = odd * square + _ARCSIN[k]
        even = even * square + _ARCSIN[k + 1]
    return even + z * odd


@step
def wrapped(difference: float) -> float:
    """Bring the difference of two angles of [-π, π] into that range."""
    if difference > pi:
        return difference - 2 * pi
    return difference + 2 * pi if difference < -pi else difference


@step
def is_flat(factors: Ints, f: int) -> bool:
    """Say whether factor f is one coordinate, whose differences are distances."""
    return factors[f, KIND] <= LINE


@step
def gap(factors: Ints, f: int, difference: float) -> float:
    """Return the shortest step, in a flat factor, between points that differ by so much."""
    return wrapped(difference) if factors[f, KIND] == CIRCLE else difference


@step
def chords(factors: Ints, f: int, x: Floats, i: int, y: Floats, j: int) -> tuple[float, float]:
    """Return |x − y|² and |x + y|² in one factor."""
    near = far = 0.0
    for k in range(factors[f, FIRST], factors[f, LAST]):
        near += (x[i, k] - y[j, k]) ** 2
        far += (x[i, k] + y[j, k]) ** 2
    return near, far


@step
def pair_cost(factors: Ints, x: Floats, i: int, y: Floats, j: int) -> float:
    """Return the cost between row i of x and row j of y."""
    total = 0.0
    for f in range(len(factors)):
        if is_flat(factors, f):
            total += gap(factors, f, x[i, factors[f, FIRST]] - y[j, factors[f, FIRST]]) ** 2
        else:
            near, far = chords(factors, f, x, i, y, j)
            if factors[f, KIND] == PROJECTIVE:
                near, far = min(near, far), max(near, far)
            total += factors[f, WEIGHT] * arc(near, far) ** 2
    return total / 2
