"""Gathering points into equally full cells."""

import numpy as np

from .arrays import Floats, Ints
from .sequences import oblique


def tree_cells(points: Floats, count: int) -> Ints:
    """Number the points by their cell, among `count` (a power of 2) equally full k-d cells."""
    if len(points) <= count:
        return np.arange(len(points))
    from scipy.spatial import cKDTree

    edges = np.array([0, len(points)])
    while len(edges) <= count:
        edges = np.union1d(edges, (edges[:-1] + edges[1:]) // 2)
    # The shear keeps rounded points from sharing a coordinate, which would leave splits to chance.
    sheared = points + 1e-6 * (points @ oblique(points.shape[1]))[:, None]
    cells = np.empty(len(points), dtype=np.int64)
    order = cKDTree(sheared, leafsize=len(points) // count).indices
    cells[order] = np.repeat(np.arange(len(edges) - 1), np.diff(edges))
    return cells
