"""A priority queue in which every entry has four children."""

from typing import NamedTuple

from ..._base import Floats, Ints
from .compiled import U, step


class Heap(NamedTuple):
    """The caller keeps the size. The least key is at place 0."""

    key: Floats
    item: Ints


@step
def push(heap: Heap, size: int, key: float, item: int) -> None:
    """Add to a heap that has `size` entries."""
    place = U(size)
    while place > 0:
        parent = (place - U(1)) >> U(2)
        if heap.key[parent] <= key:
            break
        heap.key[place], heap.item[place] = heap.key[parent], heap.item[parent]
        place = parent
    heap.key[place], heap.item[place] = key, item


@step
def drop_least(heap: Heap, size: int) -> None:
    """Remove the least of `size` entries."""
    keys, last = heap.key, U(size - 1)
    key, place, child = keys[last], U(0), U(1)
    while child < last:
        # Arithmetic picks the child, since a branch would be mispredicted half the time.
        left = child + U(keys[child + U(1)] < keys[child])
        right = min(child + U(2), last)
        right += U(keys[min(child + U(3), last)] < keys[right])
        child = left + (right - left) * U(keys[right] < keys[left])
        if keys[child] >= key:
            break
        keys[place], heap.item[place] = keys[child], heap.item[child]
        place, child = child, U(4) * child + U(1)
    keys[place], heap.item[place] = key, heap.item[last]
