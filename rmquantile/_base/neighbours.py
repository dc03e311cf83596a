"""Nearest neighbours, with weights that vary continuously as the query moves."""

from collections.abc import Callable
from functools import partial

import numpy as np

from .arrays import Floats, Ints
from .sequences import inverse_permutation
from .threads import in_threads

_BLOCK, _LEAF = 10_000, 24
# A tree prunes nothing among points this wide, and a matrix product is several times faster.
_WIDEST_FOR_A_TREE = 16
_PAIRS_AT_ONCE = 1 << 18


class Nearby:
    """A search among rows of Euclidean coordinates."""

    def __init__(self, points: Floats) -> None:
        from scipy.spatial import cKDTree

        self._points = points
        # Splits at midpoints follow clusters, and halve a search's time in six dimensions.
        narrow = points.shape[1] <= _WIDEST_FOR_A_TREE
        self._tree = cKDTree(points, _LEAF, balanced_tree=False) if narrow else None

    def nearest(self, queries: Floats, k: int = 1, slack: float = 0) -> tuple[Floats, Ints]:
        """Return the distances and rows of the `k` nearest points, in k columns.

        With `slack`, points that are up to 1 + slack times as far will do.
        """
        search = partial(self._scan, k=k)
        if self._tree:
            search = partial(self._tree.query, k=range(1, k + 1), eps=slack)
        if len(queries) <= _BLOCK:
            return search(queries)
        distances, rows = zip(*in_threads(search, _blocks(queries), "Neighbours"), strict=True)
        return np.concatenate(distances), np.concatenate(rows)

    def around(self, queries: Floats, k: int) -> tuple[Floats, Ints, Floats]:
        """Return up to `k` neighbours, and a column of radii within which there are no others."""
        distances, rows = self.nearest(queries, min(k + 1, len(self._points)))
        if len(self._points) <= k:
            return distances, rows, 1.1 * distances[:, -1:] + 1e-300
        return distances[:, :k], rows[:, :k], distances[:, k:] + 1e-300

    def _scan(self, queries: Floats, k: int) -> tuple[Floats, Ints]:
        # Measuring from the mean keeps the digits of a tight cluster.
        origin = self._points.mean(axis=0)
        points, queries = self._points - origin, queries - origin
        lengths = np.einsum("ij,ij->i", points, points)
        squares, rows = np.empty((len(queries), k)), np.empty((len(queries), k), dtype=np.int64)
        step = max(_PAIRS_AT_ONCE // len(points), 16)
        for start in range(0, len(queries), step):
            block = slice(start, start + step)
            values = -2 * queries[block] @ points.T
            values += lengths
            best = np.argpartition(values, k - 1, axis=1)[:, :k]
            order = np.argsort(np.take_along_axis(values, best, axis=1), axis=1)
            rows[block] = np.take_along_axis(best, order, axis=1)
            squares[block] = np.take_along_axis(values, rows[block], axis=1)
        squares += np.einsum("ij,ij->i", queries, queries)[:, None]
        return np.sqrt(squares.clip(0)), rows


def by_block(function: Callable[[Floats], Floats], points: Floats, label: str) -> Floats:
    """Apply a function that searches around each point; to many points, in threads."""
    if len(points) <= _BLOCK:
        return function(points)
    order = _rough_order(points)
    found = in_threads(function, _blocks(points.take(order, axis=0)), label)
    return np.concatenate(found)[inverse_permutation(order)]


def _blocks(points: Floats) -> list[Floats]:
    """Cut rows into pieces for threads. A piece is not cut again, so threads do not nest."""
    return [points[start : start + _BLOCK] for start in range(0, len(points), _BLOCK)]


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
