"""Putting points in an order that keeps neighbours together."""

import numpy as np

from ..._base import Floats, Ints
from ..._geometry import Manifold
from .compiled import HUGE, U, kernel, step


def together(manifold: Manifold, vectors: Floats) -> Floats:
    """Turn all axes towards their principal axis, so that a change of sign cuts no cluster."""
    if not any(factor.signless for factor in manifold.factors):
        return vectors
    principal = np.zeros(manifold.width)
    for batch in manifold.batches:
        parts = batch.take(vectors).swapaxes(0, 1)
        batch.put(principal, np.linalg.eigh(parts.mT @ parts)[1][:, :, -1])
    return manifold.aligned(vectors, principal)


def spatial_order(flat: Floats) -> Ints:
    """Return the order in which every aligned run of 4, 8, 16, … rows is one cell of a k-d tree."""
    order = np.arange(len(flat))
    _sort_cells(np.ascontiguousarray(flat), order, np.empty(len(flat)))
    return order


@kernel
def _sort_cells(flat: Floats, order: Ints, keys: Floats) -> None:
    """Halve the cells depth first, so that small ones are finished while they are in the cache."""
    n, whole = len(flat), 1
    while whole < n:
        whole *= 2
    for first in range(0, n, 8):
        size = first & -first if first else whole
        while size > 4:
            if first + size // 2 < n:
                last = min(first + size, n)
                axis = _widest_axis(flat, order, first, last)
                for j in range(U(first), U(last)):
                    keys[j] = flat[U(order[j]), U(axis)]
                _select(keys, order, first, last, first + size // 2)
            size //= 2


@step
def _widest_axis(flat: Floats, order: Ints, first: int, last: int) -> int:
    """Return the axis of largest extent. Variance would overlook a few far points, whose cells
    would then stay huge all the way down, and be opened by every search.
    """
    best, widest = 0, -1.0
    for k in range(flat.shape[1]):
        low, high = HUGE, -HUGE
        for j in range(U(first), U(last)):
            value = flat[U(order[j]), U(k)]
            low, high = min(low, value), max(high, value)
        if high - low > widest:
            best, widest = k, high - low
    return best


@step
def _select(keys: Floats, order: Ints, low: int, high: int, cut: int) -> None:
    """Quickselect: reorder low:high so that no key before `cut` exceeds any from it on."""
    while low < cut < high:
        # A scrambled pivot position keeps sorted and periodic input from being the worst case.
        scramble = (low * 40503 + high * 26544) % 65521
        pivot = keys[U(low + (scramble * (high - low) >> 16))]
        middle = _gather_below(keys, order, low, high, pivot, False)
        if middle == low:
            # Keys that equal the least need no order among them.
            low = _gather_below(keys, order, low, high, pivot, True)
        elif middle < cut:
            low = middle
        else:
            high = middle


@step
def _gather_below(keys: Floats, order: Ints, low: int, high: int, pivot: float, equal: bool) -> int:
    """Move the lower keys to the front, with no branch to mispredict, and return their end."""
    end = low
    for j in range(U(low), U(high)):
        key, point = keys[j], order[j]
        keys[j], order[j] = keys[U(end)], order[U(end)]
        keys[U(end)], order[U(end)] = key, point
        end += key <= pivot if equal else key < pivot
    return end
