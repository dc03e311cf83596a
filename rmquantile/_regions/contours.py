"""Tracing the boundary of a region: arcs in one dimension, and closed curves in two."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from .._base import Bools, Floats, Ints, Nearby, evenly_by_weight
from .._geometry import Manifold
from .nets import FINE, ROUGH, lay_out
from .scale import logit

# So many rows get a node of their own, and leave most nodes where they were.
_ROWS = 2000
# This share of an edge is nothing, and so is this much of a logit.
_NOTHING = 1e-6

#: The edges that a boundary crosses, by their inner and outer nodes, and each piece's in order.
_Crossed = tuple[Ints, Ints, list[Ints]]


class Landmarks(NamedTuple):
    """What a mesh needs to know to miss no piece of a region."""

    #: The level changes fast around these weighted points, over distances of about `scale`.
    points: Floats
    shares: Floats
    scale: float
    #: Where the level is least: a point, or a function that changes sign on a curve.
    deepest: Floats | Callable[[Floats], Floats] | None


class Mesh:
    """A mesh over the whole space that is fine where the data are, with levels found as needed.

    Its cells are intervals on the circle, and anticlockwise triangles in two dimensions. The
    space of axes has no "anticlockwise", so its mesh is one of the sphere, with every axis twice.

    A `rough` mesh is for small pictures. It has fewer nodes, and interpolates between them.
    """

    def __init__(
        self,
        manifold: Manifold,
        function: Callable[[Floats], Floats],
        landmarks: Landmarks,
        rough: bool,
    ) -> None:
        self._manifold, self._function, self._rough = manifold, function, rough
        rows = landmarks.points[evenly_by_weight(landmarks.shares, _ROWS)[0]]
        rows = rows[:0] if rough and manifold.dim > 1 else rows
        net = lay_out(manifold, *landmarks[:3], rows, ROUGH if rough else FINE)
        self._nodes, cells, self._twins, far, coarse = net
        # A row for each corner, and a column for each cell.
        self._corners = np.ascontiguousarray(cells.T)
        self._firsts = np.minimum(np.arange(len(far)), self._twins)
        self._coarse = self._firsts[coarse[self._firsts]]
        # Nodes move to the rows, so that each lies on its own side of a contour, and to the deepest
        # places, so that the thinnest regions hold some.
        deepest = landmarks.deepest
        moved = self._move_to(
            np.vstack([rows, deepest]) if isinstance(deepest, np.ndarray) else rows
        )
        if callable(deepest):
            moved = np.append(moved, self._move_onto_curve(deepest))
        twinned = self._firsts < np.arange(len(far))
        self._nodes[twinned] = -self._nodes[self._firsts[twinned]]
        self._levels = np.where(far, 1, np.nan)
        seeded = np.zeros(len(far), dtype=bool)
        seeded[self._coarse] = seeded[self._firsts[moved]] = True
        self._seeds = far | seeded[self._firsts]

    def boundaries(self, levels: list[float]) -> list[list[Floats]]:
        """Return the pieces of each boundary, largest first, with the region on their left."""
        trace = self._arcs if self._manifold.dim == 1 else self._loops
        at_nodes, cells = self._follow(levels)
        inner, outer, paths = zip(*(trace(at_nodes <= k, cells) for k in levels), strict=True)
        counts = list(map(len, inner))
        edges = np.stack([np.hstack(inner), np.hstack(outer)])
        ends, wanted = logit(at_nodes[edges]), logit(np.repeat(levels, counts))
        crossings = self._crossings(edges, lambda at: logit(self._function(at)), ends, wanted)
        return list(map(self._pieces, np.split(crossings, np.cumsum(counts)[:-1]), paths))

    def _pieces(self, crossings: Floats, paths: list[Ints]) -> list[Floats]:
        if self._manifold.dim == 1:
            return [crossings[ends] for ends in paths]
        loops = sorted((_thinned(crossings, loop) for loop in paths), key=len, reverse=True)
        return [crossings[np.append(loop, loop[0])] for loop in loops if len(loop) > 2]

    def _loops(self, inside: Bools, corners: Ints) -> _Crossed:
        following = corners[:, [1, 2, 0]]
        # A triangle that the boundary crosses has one side that leaves the region and one that
        # returns to it. The latter is the side by which the next triangle leaves.
        leaving = inside[corners] & ~inside[following]
        returning = ~inside[corners] & inside[following]
        inner, outer = corners[leaving], following[leaving]
        keys = inner * len(inside) + outer
        order = np.argsort(keys)
        next_keys = following[returning] * len(inside) + corners[returning]
        successors = order[np.searchsorted(keys[order], next_keys)]
        # Of a curve and its twin, the one with the first edge is kept.
        twin_keys = self._twins[inner] * len(inside) + self._twins[outer]
        loops = [loop for loop in _cycles(successors) if keys[loop].min() <= twin_keys[loop].min()]
        kept = np.concatenate([np.empty(0, dtype=np.int64), *loops])
        numbers = np.split(np.arange(len(kept)), np.cumsum([len(loop) for loop in loops]))
        return inner[kept], outer[kept], numbers[:-1]

    def _follow(self, levels: list[float]) -> tuple[Floats, Ints]:
        """Return a level for each node, and the corners of the cells that any boundary crosses.

        A node is taken to lie with its coarse neighbour, until a boundary crosses its cell.
        """
        known, limits = self._seeds.copy(), np.sort(levels)
        fresh, at_nodes = np.flatnonzero(known), self._levels.copy()
        bands = np.zeros(len(known), dtype=np.int16)
        changed, sources = np.arange(len(known)), np.where(known, self._firsts, self._coarse)
        while len(fresh):
            wanted = np.unique(self._firsts[fresh])
            if len(wanted := wanted[np.isnan(self._levels[wanted])]):
                self._levels[wanted] = self._function(self._nodes[wanted])
            at_nodes[changed] = self._levels[sources]
            bands[changed] = limits.searchsorted(at_nodes[changed])
            sides = bands.take(self._corners)
            crossed = self._corners.compress((sides[1:] != sides[0]).any(axis=0), axis=1)
            fresh = crossed[~known[crossed]]
            changed = fresh = np.append(fresh, self._twins[fresh])
            known[fresh], sources = True, self._firsts[fresh]
        return at_nodes, crossed.T

    def _move_to(self, points: Floats) -> Ints:
        """Move the nearest node to each point, or to the last that claims it."""
        embed, firsts = self._manifold.embed, np.flatnonzero(np.bincount(self._firsts))
        nearest = firsts[Nearby(embed(self._nodes[firsts])).nearest(embed(points))[1][:, 0]]
        self._nodes[nearest] = self._manifold.aligned(points, self._nodes[nearest])
        return nearest

    def _arcs(self, inside: Bools, _: Ints) -> _Crossed:
        starts = np.flatnonzero(inside & ~np.roll(inside, 1))
        ends = np.flatnonzero(inside & ~np.roll(inside, -1))
        if len(ends) and ends[0] < starts[0]:
            ends = np.roll(ends, -1)
        inner = np.column_stack([starts, ends])[np.argsort(-((ends - starts) % len(inside)))]
        outer = (inner + np.array([-1, 1])) % len(inside)
        return inner.ravel(), outer.ravel(), list(np.arange(inner.size).reshape(-1, 2))

    def _crossings(
        self, edges: Ints, function: Callable[[Floats], Floats], ends: Floats, wanted: Floats
    ) -> Floats:
        """Return where on each edge `function` is as `wanted`, given its values at the `ends`."""
        excess = ends - wanted
        if self._rough:
            return self._along(edges, excess[0] / (excess[0] - excess[1] - 1e-300))
        from scipy.optimize.elementwise import find_root

        def excess_at(shares: Floats, numbers: Floats) -> Floats:
            k = numbers.astype(int)
            if np.all(shares % 1 == 0):
                return excess[shares.astype(int), k]
            return function(self._along(edges[:, k], shares)) - wanted[k]

        tolerances = {"xatol": _NOTHING, "fatol": _NOTHING}
        found = find_root(excess_at, (0, 1), args=(np.arange(len(wanted)),), tolerances=tolerances)
        return self._along(edges, found.x)

    def _along(self, edges: Ints, shares: Floats) -> Floats:
        a, b = self._nodes[edges]
        return self._manifold.normalize(a + shares[:, None] * (b - a))

    def _move_onto_curve(self, side: Callable[[Floats], Floats]) -> Ints:
        """Move one end of each edge on which `side` changes sign to that place, if it is deeper."""
        sides = side(self._nodes)
        edges = np.stack([self._corners.T.ravel(), np.roll(self._corners, -1, axis=0).T.ravel()])
        edges = edges[:, (sides[edges[0]] > 0) & (sides[edges[1]] <= 0)]
        zeros = self._crossings(edges, side, sides[edges], np.zeros(edges.shape[1]))
        levels = self._function(self._nodes[edges.ravel()]).reshape(edges.shape)
        ends = np.where(levels[0] <= levels[1], edges[0], edges[1])
        deeper = self._function(zeros) < levels.min(axis=0)
        self._nodes[ends[deeper]] = zeros[deeper]
        return ends


def _thinned(points: Floats, loop: Ints) -> Ints:
    """Drop points that nearly repeat the one before, as those around a node of the mesh do."""
    steps = np.linalg.norm(points[loop] - points[np.roll(loop, 1)], axis=1)
    return loop[steps * len(steps) > 0.05 * steps.sum()]


def _cycles(successors: Ints) -> list[Ints]:
    remaining = dict(enumerate(successors.tolist()))
    cycles = []
    while remaining:
        first, step = remaining.popitem()
        cycle = [first]
        while step != first:
            cycle.append(step)
            step = remaining.pop(step)
        cycles.append(np.array(cycle))
    return cycles
