"""Values (cost plus price) of one column, and lower bounds for a node, for a packet of rows.

Every innermost loop runs over the packet's lanes, and compiles to vector instructions.
"""

from math import pi, sqrt
from typing import NamedTuple

from ..._base import Floats
from .compiled import step
from .costs import CIRCLE, FIRST, KIND, LAST, LINE, PROJECTIVE, SPHERE, WEIGHT, arc
from .tree import Floor, Tree, tangent_line


class Lanes(NamedTuple):
    """The rows of a packet, as points[coordinate, lane], and scratch space for each lane."""

    points: Floats
    near: Floats
    far: Floats
    along: Floats
    steepness: Floats
    #: One factor's bound, for the lane's point and for its antipode.
    this_way: Floats
    other_way: Floats


@step
def column_values(tree: Tree, floor: Floor, lanes: Lanes, j: int, values: Floats) -> None:
    """Set each lane's value to its cost to column j, plus the price."""
    fill(values, floor.prices[j])
    for f in range(len(tree.factors)):
        first, last = tree.factors[f, FIRST], tree.factors[f, LAST]
        kind, coordinate = tree.factors[f, KIND], tree.points[j, first]
        if kind == CIRCLE:
            for lane in range(len(values)):
                gap = abs(lanes.points[first, lane] - coordinate)
                values[lane] += min(gap, 2 * pi - gap) ** 2 / 2
        elif kind == LINE:
            for lane in range(len(values)):
                values[lane] += (lanes.points[first, lane] - coordinate) ** 2 / 2
        else:
            _chords(lanes, tree.points, j, first, last)
            # The nearer end of an axis has the shorter chord, and no chord exceeds 4.
            longer = 4.0 if kind == PROJECTIVE else 0.0
            half = tree.factors[f, WEIGHT] / 2
            for lane in range(len(values)):
                near, far = lanes.near[lane], lanes.far[lane]
                near = min(near, far) if kind == PROJECTIVE else near
                values[lane] += half * arc(near, max(far, longer)) ** 2


@step
def node_bounds(tree: Tree, floor: Floor, lanes: Lanes, node: int, bounds: Floats) -> None:
    """Set each lane's bound to a value that no column of the node undercuts."""
    fill(bounds, floor.height[node])
    for f in range(len(tree.factors)):
        kind = tree.factors[f, KIND]
        if kind == CIRCLE:
            _bound_arc(tree, floor, lanes, node, f, bounds)
        elif kind == LINE:
            _bound_interval(tree, floor, lanes, node, f, bounds)
        elif kind == SPHERE:
            _chords(lanes, tree.center, node, tree.factors[f, FIRST], tree.factors[f, LAST])
            _bound_cap(tree, floor, lanes, node, f, bounds)
        else:
            _bound_axes(tree, floor, lanes, node, f, bounds)


@step
def _bound_interval(
    tree: Tree, floor: Floor, lanes: Lanes, node: int, f: int, bounds: Floats
) -> None:
    """(gap + e)²/2 + slope · e − e²/2 is linear in the offset e."""
    k = tree.factors[f, FIRST]
    center, slope, reach = tree.center[node, k], floor.slope[node, k], tree.reach[node, f]
    for lane in range(len(bounds)):
        gap = center - lanes.points[k, lane]
        bounds[lane] += gap * gap / 2 - abs(gap + slope) * reach


@step
def _bound_arc(tree: Tree, floor: Floor, lanes: Lanes, node: int, f: int, bounds: Floats) -> None:
    """Take the smaller of the bounds of an interval, going round either way."""
    k = tree.factors[f, FIRST]
    center, slope, reach = tree.center[node, k], floor.slope[node, k], tree.reach[node, f]
    for lane in range(len(bounds)):
        gap = center - lanes.points[k, lane]
        other = gap - 2 * pi if gap > 0 else gap + 2 * pi
        bounds[lane] += min(
            gap * gap / 2 - abs(gap + slope) * reach, other * other / 2 - abs(other + slope) * reach
        )


@step
def _bound_cap(tree: Tree, floor: Floor, lanes: Lanes, node: int, f: int, bounds: Floats) -> None:
    """The cost's tangent plus the prices' plane is linear; minimise it over the cap's cylinder.

    The lanes hold their chords to the node's centre.
    """
    first, last = tree.factors[f, FIRST], tree.factors[f, LAST]
    reach, depth, rise = tree.reach[node, f], tree.depth[node, f], floor.rise[node, f]
    slope_square = _along(lanes, floor.slope[node], tree.center[node], first, last)
    # Two short loops overlap in the processor better than one long one.
    for lane in range(len(bounds)):
        value, steepness = tangent_line(lanes.near[lane], lanes.far[lane], reach)
        bounds[lane] += value
        lanes.steepness[lane] = steepness
    for lane in range(len(bounds)):
        near, far, steepness = lanes.near[lane], lanes.far[lane], lanes.steepness[lane]
        # The squared gradient along the sphere. The margin covers what the subtraction cancels.
        squares = steepness * steepness * near * far / 4 + slope_square
        sideways = max(squares * (1 + 1e-13) - 2 * steepness * lanes.along[lane], 0.0)
        downwards = max(rise - steepness * (far - near) / 4, 0.0)
        bounds[lane] -= sqrt(sideways) * reach + downwards * depth


@step
def _bound_axes(tree: Tree, floor: Floor, lanes: Lanes, node: int, f: int, bounds: Floats) -> None:
    """The cost of axes is the smaller of the sphere's from x and from −x, and so is its bound.

    −x matters only if some of the cap is more than 90° from x, where ⟨x, centre⟩ ≤ reach.
    """
    first, last = tree.factors[f, FIRST], tree.factors[f, LAST]
    _chords(lanes, tree.center, node, first, last)
    _reverse(lanes, first, last, True)
    fill(lanes.this_way, 0.0)
    _bound_cap(tree, floor, lanes, node, f, lanes.this_way)
    crossing = 0
    for lane in range(len(bounds)):
        crossing += lanes.far[lane] - lanes.near[lane] <= 4 * tree.reach[node, f] + 1e-12
    if crossing:
        _reverse(lanes, first, last, False)
        fill(lanes.other_way, 0.0)
        _bound_cap(tree, floor, lanes, node, f, lanes.other_way)
        for lane in range(len(bounds)):
            lanes.this_way[lane] = min(lanes.this_way[lane], lanes.other_way[lane])
    for lane in range(len(bounds)):
        bounds[lane] += tree.factors[f, WEIGHT] * lanes.this_way[lane]


@step
def _reverse(lanes: Lanes, first: int, last: int, nearer: bool) -> None:
    """Turn each lane's axis so that its nearer end, or else its farther end, is the one held."""
    for k in range(first, last):
        xs = lanes.points[k]
        for lane in range(len(xs)):
            xs[lane] = xs[lane] if (lanes.near[lane] <= lanes.far[lane]) == nearer else -xs[lane]
    for lane in range(len(lanes.near)):
        short, long = min(lanes.near[lane], lanes.far[lane]), max(lanes.near[lane], lanes.far[lane])
        lanes.near[lane], lanes.far[lane] = (short, long) if nearer else (long, short)


@step
def _along(lanes: Lanes, slope: Floats, center: Floats, first: int, last: int) -> float:
    """Set each lane's ⟨slope, x − centre⟩ in one factor, and return |slope|²."""
    xs, ys, zs = lanes.points[first], lanes.points[first + 1], lanes.points[first + 2]
    a, b, c = slope[first], slope[first + 1], slope[first + 2]
    x, y, z = center[first], center[first + 1], center[first + 2]
    for lane in range(len(xs)):
        lanes.along[lane] = a * (xs[lane] - x) + b * (ys[lane] - y) + c * (zs[lane] - z)
    square = a * a + b * b + c * c
    for k in range(first + 3, last):
        a, x, xs = slope[k], center[k], lanes.points[k]
        square += a * a
        for lane in range(len(xs)):
            lanes.along[lane] += a * (xs[lane] - x)
    return square


@step
def _chords(lanes: Lanes, points: Floats, j: int, first: int, last: int) -> None:
    """Set the squared chords from each lane to point j and to its antipode, in one factor."""
    # A sphere has at least three coordinates, and one pass over all three is the fastest.
    x, y, z = points[j, first], points[j, first + 1], points[j, first + 2]
    xs, ys, zs = lanes.points[first], lanes.points[first + 1], lanes.points[first + 2]
    for lane in range(len(xs)):
        a, b, c = xs[lane], ys[lane], zs[lane]
        lanes.near[lane] = (a - x) ** 2 + (b - y) ** 2 + (c - z) ** 2
        lanes.far[lane] = (a + x) ** 2 + (b + y) ** 2 + (c + z) ** 2
    for k in range(first + 3, last):
        x, xs = points[j, k], lanes.points[k]
        for lane in range(len(xs)):
            a = xs[lane]
            lanes.near[lane] += (a - x) ** 2
            lanes.far[lane] += (a + x) ** 2


@step
def fill(values: Floats, value: float) -> None:
    for lane in range(len(values)):
        values[lane] = value
