"""Gathering points into equally full cells."""

import numpy as np

from .arrays import Floats, Ints
from .neighbours import Nearby
from .sequences import oblique
from .sums import evenly_by_weight, group_means

# So many points place a cell's centre, but there is no time to gain below this many in all.
_PER_CELL, _QUICK = 16, 5000


def tree_cells(points: Floats, count: int) -> Ints:
    """Number the points by their cell, among `count` (a power of 2) equally full k-d cells."""
    if len(points) <= count:
        return np.arange(len(points))
    edges = np.array([0, len(points)])
    while len(edges) <= count:
        edges = np.union1d(edges, (edges[:-1] + edges[1:]) // 2)
    cells = np.empty(len(points), dtype=np.int64)
    cells[tree_order(points, count)] = np.repeat(np.arange(len(edges) - 1), np.diff(edges))
    return cells


def even_cells(points: Floats, weights: Floats, count: int) -> Ints:
    """Number the points by their cell, among about `count` compact cells of similar weight.

    The cells start around points taken evenly from a k-d order, and get one step of k-means.
    """
    if len(points) <= count:
        return np.arange(len(points))
    # A fixed trace decides where a rounded point is equally far from two centres.
    points = points + 1e-9 * points.std() * np.outer(*map(oblique, points.shape))
    rows, weights = evenly_by_weight(weights, max(_PER_CELL * count, _QUICK))
    some = points.take(rows, axis=0)
    order = tree_order(some, 2 * count)
    cells = _nearest(some[order[evenly_by_weight(weights[order], count)[0]]], some)
    return _nearest(group_means(cells, weights, some), points)


def tree_order(points: Floats, leaves: int) -> Ints:
    """Return the order of the points in a k-d tree with about this many leaves."""
    from scipy.spatial import cKDTree

    # The shear keeps rounded points from sharing a coordinate, which would leave splits to chance.
    sheared = points + 1e-6 * (points @ oblique(points.shape[1]))[:, None]
    return cKDTree(sheared, leafsize=max(len(points) // leaves, 1)).indices


def _nearest(centers: Floats, points: Floats) -> Ints:
    """Give each point the number of its nearest centre, skipping centres that get no point."""
    # In six dimensions a centre that is nearly always the nearest is found three times as fast.
    cells = Nearby(centers).nearest(points, slack=float(len(points) > _QUICK))[1][:, 0]
    return (np.cumsum(np.bincount(cells) > 0) - 1)[cells]
