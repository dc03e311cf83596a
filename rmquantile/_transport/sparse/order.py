"""Putting points in an order that keeps neighbours together."""

from typing import NamedTuple

import numpy as np

from ..._base import Floats, Ints
from ..._geometry import Manifold
from .compiled import HUGE, U, kernel, step

# A cell's axis comes from so many of its points, by so many steps of the power method. More of
# either leave the solver's work as it is.
_SAMPLED, _TURNS = 64, 3


def together(manifold: Manifold, vectors: Floats) -> Floats:
    """Turn all axes towards their principal axis, so that a change of sign cuts no cluster."""
    if not any(factor.signless for factor in manifold.factors):
        return vectors
    principal = np.zeros(manifold.width)
    for batch in manifold.batches:
        parts = batch.take(vectors).swapaxes(0, 1)
        batch.put(principal, np.linalg.eigh(parts.mT @ parts)[1][:, :, -1])
    return manifold.aligned(vectors, principal)


class _Axis(NamedTuple):
    """Working space for a cell's principal axis."""

    direction: Floats
    #: Some of the cell's points less their mean, by coordinate, and how far along the axis each is.
    sample: Floats
    scores: Floats


def spatial_order(flat: Floats) -> Ints:
    """Return the order in which every aligned run of 4, 8, 16, … rows is one cell of a tree.

    Each cell is halved across its principal axis. Halving its longest side would let a few far
    points peel off ever thinner slices, whose small cells then reach across a whole mode.
    """
    order, width = np.arange(len(flat)), flat.shape[1]
    axis = _Axis(np.empty(width), np.empty((width, _SAMPLED)), np.empty(_SAMPLED))
    _sort_cells(np.ascontiguousarray(flat), order, np.empty(len(flat)), axis)
    return order


@kernel
def _sort_cells(flat: Floats, order: Ints, keys: Floats, axis: _Axis) -> None:
    """Halve the cells depth first, so that small ones are finished while they are in the cache."""
    n, whole = len(flat), 1
    while whole < n:
        whole *= 2
    for first in range(0, n, 8):
        size = first & -first if first else whole
        while size > 4:
            if first + size // 2 < n:
                last = min(first + size, n)
                count = min(last - first, _SAMPLED)
                square = _take_sample(axis, flat, order, first, (last - first) // count, count)
                _turn_to_principal(axis, count, square)
                for j in range(U(first), U(last)):
                    key = 0.0
                    for k in range(flat.shape[1]):
                        key += flat[U(order[j]), k] * axis.direction[k]
                    keys[j] = key
                _select(keys, order, first, last, first + size // 2)
            size //= 2


@step
def _take_sample(
    axis: _Axis, flat: Floats, order: Ints, first: int, stride: int, count: int
) -> float:
    """Score the sample by its coordinate with the largest sum of squares, and return that sum."""
    widest, largest = 0, 1 / HUGE
    for k in range(flat.shape[1]):
        total = square = 0.0
        for j in range(U(count)):
            axis.sample[k, j] = flat[U(order[U(first) + j * U(stride)]), k]
            total += axis.sample[k, j]
        for j in range(U(count)):
            axis.sample[k, j] -= total / count
            square += axis.sample[k, j] ** 2
        if square > largest:
            widest, largest = k, square
    for j in range(U(count)):
        axis.scores[j] = axis.sample[U(widest), j]
    return largest


@step
def _turn_to_principal(axis: _Axis, count: int, square: float) -> None:
    """Run the power method from the scores. Dividing by the sum of squares keeps them in range."""
    for left in range(_TURNS - 1, -1, -1):
        for k in range(len(axis.direction)):
            total = 0.0
            for j in range(U(count)):
                total += axis.sample[k, j] * axis.scores[j]
            axis.direction[k] = total / square
        for j in range(U(count if left else 0)):
            score = 0.0
            for k in range(len(axis.direction)):
                score += axis.sample[k, j] * axis.direction[k]
            axis.scores[j] = score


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
