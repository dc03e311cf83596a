"""Nearest neighbours, with weights that vary continuously as the query moves."""

from collections.abc import Callable
from functools import partial

import numpy as np

from .arrays import Floats, Ints
from .sequences import inverse_permutation
from .threads import in_threads

# More than a few points repay the start of threads, which end together if they share many pieces.
_FEW, _PIECES, _BLOCK = 5000, 8, 10_000
# A wider tree prunes less, and is quicker with larger leaves.
_LEAF, _LEAF_PER_COLUMN = 24, 4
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
        leaf = max(_LEAF, _LEAF_PER_COLUMN * points.shape[1])
        self._tree = cKDTree(points, leaf, balanced_tree=False) if narrow else None

    def nearest(self, queries: Floats, k: int = 1, slack: float = 0) -> tuple[Floats, Ints]:
        """Return the distances and rows of the `k` nearest points, in k columns.

        With `slack`, points that are up to 1 + slack times as far will do.
        """
        search = partial(self._scan, k=k)
        if self._tree:
            search = partial(self._tree.query, k=range(1, k + 1), eps=slack)
        if len(queries) <= _BLOCK:
            return search(queries)
        found = in_threads(lambda part: search(queries[part]), _blocks(len(queries)), "Neighbours")
        distances, rows = zip(*found, strict=True)
        return np.concatenate(distances), np.concatenate(rows)

    def around(self, queries: Floats, k: int, slack: float = 0) -> tuple[Floats, Ints, Floats]:
        """Return up to `k` neighbours, and a column of radii within which there are no others."""
        distances, rows = self.nearest(queries, min(k + 1, len(self._points)), slack)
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


def by_block(function: Callable[..., Floats], points: Floats, label: str, *more: Ints) -> Floats:
    """Apply a function that searches around each point; to many points, in threads.

    `more` are further arguments, with a value for each point.
    """
    if len(points) <= _FEW:
        return function(points, *more)
    order = _rough_order(points)

    def apply(part: slice) -> Floats:
        return function(*(values.take(order[part], axis=0) for values in (points, *more)))

    found = in_threads(apply, _blocks(len(points)), label)
    return np.concatenate(found)[inverse_permutation(order)]


def _blocks(count: int) -> list[slice]:
    """Cut rows into pieces for threads. A search cuts no piece again, so threads do not nest."""
    size = min(count // _PIECES + 1, _BLOCK)
    return [slice(start, start + size) for start in range(0, count, size)]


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
