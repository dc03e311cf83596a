"""Costs to one point, and lower bounds on the values in a node, for a packet of rows.

The packet's coordinate k is the lanes `load(rows, k)`.
"""

from math import pi
from typing import NamedTuple

from ..._base import Floats, Ints
from .compiled import HUGE, U, step
from .costs import CIRCLE, FIRST, KIND, LAST, LINE, SPHERE, WEIGHT, arc, arc_over_chord
from .lanes import Lanes, greater, if_below, lesser, load, root, spread
from .tree import Floor, Tree, tangent_line


class _Cap(NamedTuple):
    """A node's cap in one factor, and the plane under its prices."""

    reach: float
    depth: float
    rise: float
    slope_square: float


@step
def packet_costs(factors: Ints, rows: Floats, points: Floats, j: int) -> Lanes:
    """Return each lane's cost to point j."""
    squares = spread(0.0)
    for f in range(len(factors)):
        first, last, kind = factors[f, FIRST], factors[f, LAST], factors[f, KIND]
        if kind <= LINE:
            gap = abs(load(rows, first) - points[U(j), U(first)])
            gap = lesser(gap, (2 * pi if kind == CIRCLE else HUGE) - gap)
            squares = squares + gap * gap
            continue
        near, far = _chords(rows, points, j, first, last)
        if kind == SPHERE:
            distance = arc(near, far)
            squares = squares + distance * distance
        else:
            near = lesser(near, far)
            ratio = arc_over_chord(near / 4)
            squares = squares + factors[f, WEIGHT] * near * ratio * ratio
    return squares / 2


@step
def node_bounds(tree: Tree, floor: Floor, rows: Floats, node: int) -> Lanes:
    """Return, for each lane, a value that no column of the node undercuts."""
    bounds = spread(floor.height[node])
    for f in range(len(tree.factors)):
        first, last, kind = tree.factors[f, FIRST], tree.factors[f, LAST], tree.factors[f, KIND]
        reach = tree.reach[node, f]
        if kind <= LINE:
            gap = tree.center[node, U(first)] - load(rows, first)
            bound = _bound_interval(gap, floor.slope[node, U(first)], reach)
            if kind == CIRCLE:  # the other way round
                gap = if_below(0, gap, gap - 2 * pi, gap + 2 * pi)
                bound = lesser(bound, _bound_interval(gap, floor.slope[node, U(first)], reach))
            bounds = bounds + bound
            continue
        near, far = _chords(rows, tree.center, node, first, last)
        sign = spread(1.0) if kind == SPHERE else if_below(far, near, -1, 1)
        along, slope_square = spread(0.0), 0.0
        for k in range(U(first), U(last)):
            along = along + floor.slope[node, k] * (sign * load(rows, k) - tree.center[node, k])
            slope_square += floor.slope[node, k] * floor.slope[node, k]
        cap = _Cap(reach, tree.depth[node, f], floor.rise[node, f], slope_square)
        if kind == SPHERE:
            bounds = bounds + _bound_cap(cap, near, far, along)
        else:
            bound = _bound_axes(cap, lesser(near, far), greater(near, far), along)
            bounds = bounds + tree.factors[f, WEIGHT] * bound
    return bounds


@step
def _bound_interval(gap: Lanes, slope: float, reach: float) -> Lanes:
    """(gap + e)²/2 + slope · e − e²/2 is linear in the offset e."""
    return gap * gap / 2 - abs(gap + slope) * reach


@step
def _bound_cap(cap: _Cap, near: Lanes, far: Lanes, along: Lanes) -> Lanes:
    """The cost's tangent plus the prices' plane is linear; minimise it over the cap's cylinder.

    `along` is ⟨slope, x − centre⟩.
    """
    value, steepness = tangent_line(near, far, cap.reach)
    return value - _drop(cap, steepness, near * far / 4, (far - near) / 4, along)


@step
def _bound_axes(cap: _Cap, near: Lanes, far: Lanes, along: Lanes) -> Lanes:
    """The cost of axes is the smaller of the sphere's from x and from −x, and so is its bound.

    With x the nearer end, −x matters only if some of the cap is more than 90° from x: that is,
    if ⟨x, centre⟩ ≤ reach. Its distance is π less that of x.
    """
    sine_square, cosine = near * far / 4, (far - near) / 4
    near = greater(near, 1e-200)
    this = root(near) * arc_over_chord(near / 4)
    other, rate = pi - this, 2 / root(near * far)  # the steepness for each unit of distance
    this_way = this * this / 2 - _drop(cap, this * rate, sine_square, cosine, along)
    other_way = other * other / 2 - _drop(cap, other * rate, sine_square, -cosine, -along)
    return if_below(cosine, cap.reach + 1e-12, lesser(this_way, other_way), this_way)


@step
def _drop(cap: _Cap, steepness: Lanes, sine_square: Lanes, cosine: Lanes, along: Lanes) -> Lanes:
    """Return how far the tangent plus the plane can fall below its value at the cap's centre."""
    # The squared gradient along the sphere. The margin covers what the subtraction cancels.
    squares = steepness * steepness * sine_square + cap.slope_square
    sideways = greater(squares * (1 + 1e-13) - 2 * steepness * along, 0)
    return root(sideways) * cap.reach + greater(cap.rise - steepness * cosine, 0) * cap.depth


@step
def _chords(rows: Floats, points: Floats, j: int, first: int, last: int) -> tuple[Lanes, Lanes]:
    """Return the squared chords from each lane to point j and to its antipode, in one factor."""
    near = far = spread(0.0)
    for k in range(U(first), U(last)):
        x, y = load(rows, k), points[U(j), k]
        near, far = near + (x - y) * (x - y), far + (x + y) * (x + y)
    return near, far
