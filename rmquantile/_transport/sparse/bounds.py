"""Values (cost plus price) of one column, and lower bounds for a node, for a packet of rows.

Every innermost loop runs over the packet's lanes, and compiles to vector instructions.
"""

from math import pi, sqrt
from typing import NamedTuple

from ..._base import Floats
from .compiled import step
from .costs import CIRCLE, FIRST, KIND, LAST, LINE, SPHERE, WEIGHT, arc, arc_over_chord
from .tree import Floor, Tree, tangent_line


class Lanes(NamedTuple):
    """The rows of a packet, as points[coordinate, lane], and scratch space for each lane."""

    points: Floats
    near: Floats
    far: Floats
    along: Floats
    steepness: Floats
    distance: Floats


class _Cap(NamedTuple):
    """A node's cap in one factor, and the plane under its prices."""

    reach: float
    depth: float
    rise: float
    slope_square: float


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
        elif kind == SPHERE:
            _chords(lanes, tree.points, j, first, last)
            for lane in range(len(values)):
                values[lane] += arc(lanes.near[lane], lanes.far[lane]) ** 2 / 2
        else:
            _chords(lanes, tree.points, j, first, last)
            half = tree.factors[f, WEIGHT] / 2
            for lane in range(len(values)):
                near = min(lanes.near[lane], lanes.far[lane])
                values[lane] += half * near * arc_over_chord(near / 4) ** 2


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
    """The cost's tangent plus the prices' plane is linear; minimise it over the cap's cylinder."""
    first, last = tree.factors[f, FIRST], tree.factors[f, LAST]
    _chords(lanes, tree.center, node, first, last)
    slope_square = _along(lanes, floor.slope[node], tree.center[node], first, last)
    cap = _Cap(tree.reach[node, f], tree.depth[node, f], floor.rise[node, f], slope_square)
    # Two short loops overlap in the processor better than one long one.
    for lane in range(len(bounds)):
        value, steepness = tangent_line(lanes.near[lane], lanes.far[lane], cap.reach)
        bounds[lane] += value
        lanes.steepness[lane] = steepness
    for lane in range(len(bounds)):
        near, far, steepness = lanes.near[lane], lanes.far[lane], lanes.steepness[lane]
        sine_square, cosine, along = near * far / 4, (far - near) / 4, lanes.along[lane]
        bounds[lane] -= _drop(cap, steepness, sine_square, cosine, along)


@step
def _drop(cap: _Cap, steepness: float, sine_square: float, cosine: float, along: float) -> float:
    """Return how far the tangent plus the plane can fall below its value at the cap's centre."""
    # The squared gradient along the sphere. The margin covers what the subtraction cancels.
    squares = steepness * steepness * sine_square + cap.slope_square
    sideways = max(squares * (1 + 1e-13) - 2 * steepness * along, 0.0)
    return sqrt(sideways) * cap.reach + max(cap.rise - steepness * cosine, 0.0) * cap.depth


@step
def _bound_axes(tree: Tree, floor: Floor, lanes: Lanes, node: int, f: int, bounds: Floats) -> None:
    """The cost of axes is the smaller of the sphere's from x and from −x, and so is its bound.

    With x the nearer end, −x matters only if some of the cap is more than 90° from x: that is,
    if ⟨x, centre⟩ ≤ reach. Its distance is π less that of x.
    """
    first, last = tree.factors[f, FIRST], tree.factors[f, LAST]
    _chords(lanes, tree.center, node, first, last)
    _take_nearer_ends(lanes, first, last)
    slope_square = _along(lanes, floor.slope[node], tree.center[node], first, last)
    cap = _Cap(tree.reach[node, f], tree.depth[node, f], floor.rise[node, f], slope_square)
    for lane in range(len(bounds)):
        near = max(lanes.near[lane], 1e-200)
        lanes.distance[lane] = sqrt(near) * arc_over_chord(near / 4)
        lanes.steepness[lane] = 2 / sqrt(near * lanes.far[lane])  # per unit of distance
    weight = float(tree.factors[f, WEIGHT])
    for lane in range(len(bounds)):
        near, far, along = lanes.near[lane], lanes.far[lane], lanes.along[lane]
        sine_square, cosine = near * far / 4, (far - near) / 4
        this, other, rate = lanes.distance[lane], pi - lanes.distance[lane], lanes.steepness[lane]
        this_way = this * this / 2 - _drop(cap, this * rate, sine_square, cosine, along)
        other_way = other * other / 2 - _drop(cap, other * rate, sine_square, -cosine, -along)
        crossing = cosine <= cap.reach + 1e-12
        bounds[lane] += weight * (min(this_way, other_way) if crossing else this_way)


@step
def _take_nearer_ends(lanes: Lanes, first: int, last: int) -> None:
    """Reverse each lane's axis where its other end is the nearer, which changes no cost."""
    for k in range(first, last):
        xs = lanes.points[k]
        for lane in range(len(xs)):
            xs[lane] = xs[lane] if lanes.near[lane] <= lanes.far[lane] else -xs[lane]
    for lane in range(len(lanes.near)):
        near, far = lanes.near[lane], lanes.far[lane]
        lanes.near[lane], lanes.far[lane] = min(near, far), max(near, far)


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
