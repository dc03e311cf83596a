"""The sparse graph: for each row, the few columns that it may send mass to."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..._base import Floats, Ints
from .compiled import U, kernel, prefetch, step
from .costs import pair_cost


class Arcs(NamedTuple):
    """Row i's arcs are the entries start[i]:stop[i] of `column` and `cost`, none twice."""

    start: Ints
    stop: Ints
    column: NDArray[np.int32]
    cost: Floats


#: Two node numbers for each node.
Spans = NDArray[np.int32]


class Network:
    """Arcs that can grow, and the same arcs with the columns as the rows."""

    def __init__(self, arcs: Arcs, n_columns: int) -> None:
        self.arcs, self._n_columns = arcs, n_columns
        self._turned: Arcs | None = None
        self._spans: dict[bool, Spans] = {}

    @property
    def turned(self) -> Arcs:
        if self._turned is None:
            self._turned = transposed(self.arcs, self._n_columns)
        return self._turned

    def spans(self, of_rows: bool) -> Spans:
        """Return the least and the greatest neighbour of each row, or of each column."""
        if of_rows not in self._spans:
            arcs = self.arcs if of_rows else self.turned
            self._spans[of_rows] = np.empty((len(arcs.stop), 2), np.int32)
            _find_spans(arcs, self._spans[of_rows])
        return self._spans[of_rows]

    def add(self, more: Arcs) -> None:
        self._spans = {}
        if self._turned is not None:
            self._turned = union(self._turned, transposed(more, self._n_columns), len(more.start))
        self.arcs = union(self.arcs, more, self._n_columns)


def empty_arcs(room: Ints) -> Arcs:
    """Return a graph with no arcs, room for `room[i]` of them in row i, and a spare eighth."""
    start = room.cumsum() - room
    size = (start[-1] + room[-1]) * 9 // 8
    return Arcs(start, start.copy(), np.empty(size, dtype=np.int32), np.empty(size))


def union(first: Arcs, second: Arcs, n_columns: int) -> Arcs:
    """Return the arcs of both graphs. If few rows grow, they move to the spare room of `first`."""
    degrees = first.stop - first.start + second.stop - second.start
    rows, end = (second.stop > second.start).nonzero()[0], first.stop.max()
    room = degrees[rows]
    if end + room.sum() <= len(first.cost):
        both = first._replace(start=first.start.copy(), stop=first.stop.copy())
        both.start[rows] = both.stop[rows] = end + room.cumsum() - room
    else:
        both, rows = empty_arcs(degrees), np.arange(len(degrees))
    _unite(both, first, second, rows, np.full(n_columns, -1))
    return both


def transposed(arcs: Arcs, n_columns: int) -> Arcs:
    """Return the same graph with its columns as the rows."""
    degrees = np.zeros(n_columns, dtype=np.int64)
    _count_columns(arcs, degrees)
    turned = empty_arcs(degrees)
    _turn(turned, arcs)
    return turned


@step
def prefetch_row(arcs: Arcs, i: int) -> None:
    """Start loading the cache lines that hold a typical row's arcs."""
    for offset in range(0, 24, 8):
        prefetch(arcs.cost, arcs.start[U(i)] + offset)
    for offset in range(0, 32, 16):
        prefetch(arcs.column, arcs.start[U(i)] + offset)


@kernel
def add_pairs(
    arcs: Arcs, factors: Ints, rows: Floats, columns: Floats, i: Ints, j: Ints, last_row: Ints
) -> None:
    """Add the pairs (i[k], j[k]) that are new. `last_row` is -1 at first, for each column."""
    for k in range(len(i)):
        row, end = U(i[k]), U(arcs.stop[U(i[k])])
        if k == 0 or i[k] != i[k - 1]:
            for a in range(U(arcs.start[row]), end):
                last_row[U(arcs.column[a])] = row
        if last_row[U(j[k])] != i[k]:
            arcs.column[end], arcs.cost[end] = j[k], pair_cost(factors, rows, i[k], columns, j[k])
            last_row[U(j[k])] = row
            arcs.stop[row] += 1


@kernel
def _count_columns(arcs: Arcs, degrees: Ints) -> None:
    for i in range(len(arcs.stop)):
        for a in range(U(arcs.start[i]), U(arcs.stop[i])):
            degrees[U(arcs.column[a])] += 1


@kernel
def _find_spans(arcs: Arcs, spans: Spans) -> None:
    for i in range(len(arcs.stop)):
        low, high = (1 << 31) - 1, 0
        for a in range(U(arcs.start[i]), U(arcs.stop[i])):
            low, high = min(low, arcs.column[a]), max(high, arcs.column[a])
        spans[i, 0], spans[i, 1] = low, high


@kernel
def _turn(turned: Arcs, arcs: Arcs) -> None:
    for i in range(len(arcs.stop)):
        for a in range(U(arcs.start[i]), U(arcs.stop[i])):
            j = U(arcs.column[a])
            end = U(turned.stop[j])
            turned.column[end], turned.cost[end] = i, arcs.cost[a]
            turned.stop[j] += 1


@kernel
def _unite(both: Arcs, first: Arcs, second: Arcs, rows: Ints, last_row: Ints) -> None:
    for i in rows:
        _append_new(both, i, first, last_row)
        _append_new(both, i, second, last_row)


@step
def _append_new(arcs: Arcs, i: int, source: Arcs, last_row: Ints) -> None:
    end = arcs.stop[i]
    for a in range(source.start[i], source.stop[i]):
        j = source.column[a]
        if last_row[j] != i:
            last_row[j], arcs.column[end], arcs.cost[end] = i, j, source.cost[a]
            end += 1
    arcs.stop[i] = end
