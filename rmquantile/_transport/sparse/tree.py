"""A tree whose nodes bound the points, and the prices, below them."""

from math import sqrt
from typing import NamedTuple

import numpy as np

from ..._base import Floats, Ints
from .compiled import HUGE, kernel, step
from .costs import FIRST, KIND, LAST, PROJECTIVE, WEIGHT, arc, chords, gap, is_flat
from .lanes import LANES, Lanes, greater, if_below, least, lesser, load, root, spread

LEAF = 16


class Tree(NamedTuple):
    """A complete binary tree over points in `spatial_order`.

    Node 1 is the root, node k has the children 2k and 2k + 1, and the second half are leaves.
    """

    factors: Ints
    points: Floats
    #: The same in packets: each coordinate, and last the points' numbers, as lanes.
    packets: Floats
    #: Each node's points are span[node, 0]:span[node, 1]; nodes past the last point are empty.
    span: Ints
    center: Floats
    #: The point nearest to the centre.
    middle: Ints
    #: Per factor, how far the points reach from the centre: along the tangent, and below it.
    reach: Floats
    depth: Floats


class Floor(NamedTuple):
    """Prices, and in each node a plane under them.

    With e a point's offset from the centre, its price is at least `height` plus, per factor,
    ⟨slope, e⟩ + rise · ⟨centre, e⟩ on a sphere (slope is tangent) or slope · e − e²/2 on a circle
    or a line. Each factor's term is multiplied by its weight.
    """

    #: Padded to whole packets.
    prices: Floats
    height: Floats
    slope: Floats
    rise: Floats


def build_tree(factors: Ints, points: Floats) -> Tree:
    """Build the tree over flat coordinates that are in `spatial_order`."""
    levels = (-(-len(points) // LEAF) - 1).bit_length()
    nodes = np.arange(2 << levels).clip(min=1)
    level = np.frexp(nodes)[1].astype(np.int64) - 1
    size = LEAF << (levels - level)
    first = (nodes - (1 << level)) * size
    span = np.column_stack([first, first + size]).clip(max=len(points))
    per_factor = (len(nodes), len(factors))
    center = np.zeros((len(nodes), points.shape[1]))
    middle = np.zeros(len(nodes), dtype=np.int64)
    packets = np.zeros((points.shape[1] + 1, len(points) + -len(points) % LANES))
    packets[:-1, : len(points)], packets[-1] = points.T, np.arange(packets.shape[1])
    tree = Tree(factors, points, packets, span, center, middle, *np.zeros((2, *per_factor)))
    _enclose(tree)
    return tree


def fit_floor(tree: Tree, prices: Floats, rows: Floats, partners: Ints) -> Floor:
    """Fit a plane under each node's prices.

    Any slope gives a valid bound. A tight one comes from the plan: prices fall exactly as fast
    as the cost from a point's partner `rows[partners[j]]` rises.
    """
    height = np.zeros(len(tree.span))
    padded = np.concatenate([prices, np.zeros(-len(prices) % LANES)])
    floor = Floor(padded, height, np.zeros(tree.center.shape), np.zeros(tree.reach.shape))
    _fit_planes(tree, floor, rows, partners)
    return floor


@step
def tangent_line(near: Lanes, far: Lanes, reach: float) -> tuple[Lanes, Lanes]:
    """Return (value, steepness) with cost(x, y) ≥ value − steepness · ⟨x, y − centre⟩ for all y.

    `near` and `far` are the squared chords from x to ±centre. The cost is convex in ⟨x, y⟩, so
    every tangent lies below it. Tangents grow vertical at the antipode, so this one is taken no
    closer to it than the node's reach.
    """
    kept = greater(far, reach * reach + 1e-30)
    near = greater(near - (kept - far), 1e-200)
    distance = arc(near, kept)
    steepness = 2 * distance / root(near * kept)
    return distance * distance / 2 + steepness * (kept - far) / 2, steepness


@kernel
def _enclose(tree: Tree) -> None:
    for node in range(1, len(tree.span)):
        if tree.span[node, 0] == tree.span[node, 1]:
            continue
        for f in range(len(tree.factors)):
            if is_flat(tree.factors, f):
                _enclose_arc(tree, node, f)
            else:
                _enclose_cap(tree, node, f)
        nearest = HUGE
        for j in range(tree.span[node, 0], tree.span[node, 1]):
            square = 0.0
            for k in range(tree.points.shape[1]):
                square += (tree.points[j, k] - tree.center[node, k]) ** 2
            if square < nearest:
                nearest, tree.middle[node] = square, j


@step
def _enclose_arc(tree: Tree, node: int, f: int) -> None:
    k = tree.factors[f, FIRST]
    low, high = HUGE, -HUGE
    for j in range(tree.span[node, 0], tree.span[node, 1]):
        low, high = min(low, tree.points[j, k]), max(high, tree.points[j, k])
    center = tree.center[node, k] = (low + high) / 2
    tree.reach[node, f] = max(high - center, center - low)


@step
def _enclose_cap(tree: Tree, node: int, f: int) -> None:
    first, last = tree.factors[f, FIRST], tree.factors[f, LAST]
    start, stop = tree.span[node, 0], tree.span[node, 1]
    square = 0.0
    for k in range(first, last):
        total = 0.0
        for j in range(start, stop):
            total += tree.points[j, k]
        tree.center[node, k] = total
        square += total * total
    for k in range(first, last):
        if square > 1e-20:
            tree.center[node, k] /= sqrt(square)
        else:
            tree.center[node, k] = tree.points[start, k]
    chord = 0.0
    for j in range(start, stop):
        square = 0.0
        for k in range(first, last):
            square += (tree.points[j, k] - tree.center[node, k]) ** 2
        chord = max(chord, square)
    # With r the cap's radius, the depth is 1 − cos r and the reach is sin r, or 1 past 90°.
    tree.depth[node, f] = chord / 2
    tree.reach[node, f] = sqrt(chord * (1 - chord / 4)) if chord < 2 else 1.0


@kernel
def _fit_planes(tree: Tree, floor: Floor, rows: Floats, partners: Ints) -> None:
    for node in range(1, len(tree.span)):
        if tree.span[node, 0] == tree.span[node, 1]:
            continue
        for f in range(len(tree.factors)):
            _choose_slope(tree, floor, node, f, rows, partners[tree.middle[node]])
        start, stop, heights = tree.span[node, 0], tree.span[node, 1], spread(HUGE)
        for packet in range(start // LANES, (stop - 1) // LANES + 1):
            room = load(floor.prices, packet) - _tilt(tree, floor, node, packet)
            j = load(tree.packets[-1], packet)
            heights = lesser(heights, if_below(j, start, HUGE, if_below(j, stop, room, HUGE)))
        floor.height[node] = least(heights)


@step
def _choose_slope(tree: Tree, floor: Floor, node: int, f: int, rows: Floats, i: int) -> None:
    first, last = tree.factors[f, FIRST], tree.factors[f, LAST]
    if is_flat(tree.factors, f):
        floor.slope[node, first] = gap(tree.factors, f, rows[i, first] - tree.center[node, first])
        return
    near, far = chords(tree.factors, f, rows, i, tree.center, node)
    sign = 1.0
    if tree.factors[f, KIND] == PROJECTIVE and far < near:
        near, far, sign = far, near, -1.0
    steepness, cosine = tangent_line(near, far, tree.reach[node, f])[1], (far - near) / 4
    # Rounding error in the plane grows with its steepness, so that is capped.
    steepness = min(steepness, 30.0)
    floor.rise[node, f] = steepness * cosine
    for k in range(first, last):
        floor.slope[node, k] = steepness * (sign * rows[i, k] - cosine * tree.center[node, k])


@step
def _tilt(tree: Tree, floor: Floor, node: int, packet: int) -> Lanes:
    """Return how far the node's plane at a packet of points lies above its height."""
    total = spread(0.0)
    for f in range(len(tree.factors)):
        first, last = tree.factors[f, FIRST], tree.factors[f, LAST]
        # On a sphere ⟨centre, e⟩ = −|e|²/2, so a circle is the case of rise 1.
        rise = 1.0 if is_flat(tree.factors, f) else floor.rise[node, f]
        for k in range(first, last):
            offset = load(tree.packets[k], packet) - tree.center[node, k]
            term = offset * (floor.slope[node, k] - rise / 2 * offset)
            total = total + tree.factors[f, WEIGHT] * term
    return total
