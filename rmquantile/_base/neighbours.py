"""Nearest neighbours, with weights that vary continuously as the query moves."""

from collections.abc import Callable
from functools import partial

import numpy as np

from .arrays import Floats, Ints
from .sequences import inverse_permutation
from .threads import in_threads

_BLOCK = 10_000


class Nearby:
    """A search tree over rows of Euclidean coordinates."""

    def __init__(self, points: Floats) -> None:
        from scipy.spatial import cKDTree

        self._tree = cKDTree(points)

    def nearest(self, queries: Floats, k: int = 1, within: float = np.inf) -> tuple[Floats, Ints]:
        """Return the distances and rows of the `k` nearest points, in k columns."""
        search = partial(self._tree.query, k=range(1, k + 1), distance_upper_bound=within)
        distances, rows = zip(*in_threads(search, _blocks(queries), "Neighbours"), strict=True)
        return np.concatenate(distances), np.concatenate(rows)

    def around(self, queries: Floats, k: int) -> tuple[Floats, Ints, Floats]:
        """Return up to `k` neighbours, and a column of radii within which there are no others."""
        distances, rows = self.nearest(queries, min(k + 1, self._tree.n))
        if self._tree.n <= k:
            return distances, rows, 1.1 * distances[:, -1:] + 1e-300
        return distances[:, :k], rows[:, :k], distances[:, k:] + 1e-300


def by_block(function: Callable[[Floats], Floats], points: Floats, label: str) -> Floats:
    """Apply a function that searches around each point; to many points, in threads."""
    if len(points) <= _BLOCK:
        return function(points)
    order = _rough_order(points)
    found = in_threads(function, _blocks(points.take(order, axis=0)), label)
    return np.concatenate(found)[inverse_permutation(order)]


def _blocks(points: Floats) -> list[Floats]:
    """Cut rows into pieces for threads. A piece is not cut again, so threads do not nest."""
    return [points[start : start + _BLOCK] for start in range(0, max(len(points), 1), _BLOCK)]


def _rough_order(points: Floats) -> Ints:
    """Return an order in which neighbours mostly follow each other, and so are searched faster."""
    boxes = np.zeros(len(points), dtype=np.int16)
    for column in points.T[-3:]:
        steps = (column - column.min()) * (31.9 / (np.ptp(column) + 1e-300))
        boxes = 32 * boxes + steps.astype(np.int16)
    return np.argsort(boxes, kind="stable")


def taper(distances: Floats, radius: Floats | float) -> Floats:
    """Return weights that fall smoothly from 1 at distance 0 to nearly nothing at the radius."""
    room = np.maximum(1 - (distances / radius) ** 2, 1e-20)
    return room * room
