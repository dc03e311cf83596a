"""Putting points in an order that keeps neighbours together."""

import numpy as np

from ..._base import Floats, Ints
from ..._geometry import Manifold
from .compiled import U, kernel, step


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
    _sort_cells(flat.copy(), order)
    return order


@kernel
def _sort_cells(flat: Floats, order: Ints) -> None:
    size = 1
    while size < len(flat):
        size *= 2
    while size > 4:
        for first in range(0, len(flat) - size // 2, size):
            last = min(first + size, len(flat))
            axis = _widest_axis(flat, first, last)
            _partition(flat, order, axis, first, last - 1, first + size // 2)
        size //= 2


@step
def _widest_axis(flat: Floats, first: int, last: int) -> int:
    """Return the axis of largest extent. Variance would overlook a few far points, whose cells
    would then stay huge all the way down, and be opened by every search.
    """
    best, widest = 0, -1.0
    for k in range(flat.shape[1]):
        low = high = flat[first, k]
        for j in range(U(first), U(last)):
            low, high = min(low, flat[j, k]), max(high, flat[j, k])
        if high - low > widest:
            best, widest = k, high - low
    return best


@step
def _partition(flat: Floats, order: Ints, axis: int, low: int, high: int, cut: int) -> None:
    """Quickselect: reorder rows low..high so that none before `cut` exceeds any from it on."""
    while low < high:
        # A scrambled pivot position keeps sorted and periodic input from being the worst case.
        pivot = flat[low + (low * 40503 + high * 2654435761) % 1000003 % (high - low + 1), axis]
        i, j = low, high
        while i <= j:
            while flat[i, axis] < pivot:
                i += 1
            while flat[j, axis] > pivot:
                j -= 1
            if i <= j:
                order[i], order[j] = order[j], order[i]
                for k in range(flat.shape[1]):
                    flat[i, k], flat[j, k] = flat[j, k], flat[i, k]
                i += 1
                j -= 1
        if j < cut:
            low = i
        if cut < i:
            high = j
