"""Finding each row's cheapest columns (cost plus price) by branch and bound.

Neighbouring rows want nearly the same columns, so a packet of them descends the tree together.
"""

from typing import NamedTuple

import numpy as np

from ..._base import Floats, Ints, in_threads
from .arcs import Arcs, empty_arcs
from .bounds import Lanes, column_values, fill, node_bounds
from .compiled import HUGE, kernel, step
from .costs import pair_cost
from .tree import Floor, Tree

LANES = 32
_MAX_DEPTH = 40


class Sieve(NamedTuple):
    """Row i may skip column j if rises[j] ≥ needs[i].

    After an earlier search, this spares the pairs whose prices have not moved far enough to matter.
    """

    rises: Floats
    needs: Floats


def open_sieve(n_rows: int, n_columns: int) -> Sieve:
    """Return the sieve that skips nothing."""
    return Sieve(np.zeros(n_columns), np.ones(n_rows))


class Query(NamedTuple):
    """Asks, for each of the `chosen` rows i, for its `n_arcs` cheapest below `ceilings[i]`."""

    rows: Floats
    chosen: Ints
    n_arcs: int
    ceilings: Floats
    sieve: Sieve


class _Packet(NamedTuple):
    """Working space. The last axis of each array of floats is the lane."""

    lanes: Lanes
    #: The cheapest values so far in rising order, and their columns. The last is the one to beat.
    best: Floats
    best_column: Floats
    value: Floats
    column: Floats
    #: The stack of nodes still to visit, with their lower bounds.
    nodes: Ints
    bounds: Floats


def cheapest_arcs(tree: Tree, floor: Floor, query: Query) -> Arcs:
    """Answer the query. Each row's arcs come in rising order of value."""
    room = np.zeros(len(query.rows), dtype=np.int64)
    room[query.chosen] = query.n_arcs
    arcs = empty_arcs(room)
    # A piece is short even if the tree prunes nothing. Packets do not depend on the threads.
    size = LANES * min(max((1 << 26) // tree.points.size, 1), 16)

    def search_piece(start: int) -> None:
        piece = query._replace(chosen=query.chosen[start : start + size])
        _search(tree, floor, piece, arcs, _new_packet(query))

    in_threads(search_piece, range(0, len(query.chosen), size), "Search")
    return arcs


def _new_packet(query: Query) -> _Packet:
    lanes = Lanes(np.empty((query.rows.shape[1], LANES)), *np.empty((5, LANES)))
    best, best_column = np.empty((2, query.n_arcs, LANES))
    value, column = np.empty((2, LANES))
    nodes, bounds = np.empty(_MAX_DEPTH, dtype=np.int64), np.empty((_MAX_DEPTH, LANES))
    return _Packet(lanes, best, best_column, value, column, nodes, bounds)


@kernel
def _search(tree: Tree, floor: Floor, query: Query, arcs: Arcs, packet: _Packet) -> None:
    width = len(packet.value)
    for first in range(0, len(query.chosen), width):
        used = min(width, len(query.chosen) - first)
        need = -HUGE
        for lane in range(width):
            i = query.chosen[first + min(lane, used - 1)]
            need = max(need, query.sieve.needs[i])
            for k in range(query.rows.shape[1]):
                packet.lanes.points[k, lane] = query.rows[i, k]
            for rank in range(query.n_arcs):
                packet.best[rank, lane], packet.best_column[rank, lane] = query.ceilings[i], -1
        _descend(tree, floor, packet, query, query.chosen[first + used // 2], need)
        for lane in range(used):
            i = query.chosen[first + lane]
            for rank in range(query.n_arcs):
                j, a = int(packet.best_column[rank, lane]), arcs.stop[i]
                if j >= 0:
                    arcs.column[a], arcs.cost[a] = j, packet.best[rank, lane] - floor.prices[j]
                    arcs.stop[i] = a + 1


@step
def _descend(
    tree: Tree, floor: Floor, packet: _Packet, query: Query, guide: int, need: float
) -> None:
    """Visit every node that could hold a better column for some lane."""
    ceiling = packet.best[len(packet.best) - 1]
    packet.nodes[0] = 1
    fill(packet.bounds[0], -HUGE)
    top = 0
    while top >= 0:
        node = packet.nodes[top]
        if not _any_below(packet.bounds[top], ceiling):
            top -= 1
        elif 2 * node >= len(tree.span):
            for j in range(tree.span[node, 0], tree.span[node, 1]):
                if query.sieve.rises[j] < need:
                    column_values(tree, floor, packet.lanes, j, packet.value)
                    if _any_below(packet.value, ceiling):
                        _insert(packet, j)
            top -= 1
        elif tree.span[2 * node + 1, 0] == tree.span[2 * node + 1, 1]:
            packet.nodes[top] = 2 * node
        else:
            worse = _worse_child(tree, floor, node, query.rows, guide)
            for side in range(2):
                packet.nodes[top + side] = worse ^ side
                node_bounds(tree, floor, packet.lanes, worse ^ side, packet.bounds[top + side])
            top += 1


@step
def _worse_child(tree: Tree, floor: Floor, node: int, rows: Floats, guide: int) -> int:
    """Compare real values for one row. Lower bounds would favour large, nearly empty nodes."""
    difference = 0.0
    for child in range(2 * node, 2 * node + 2):
        j = tree.middle[child]
        difference = (
            pair_cost(tree.factors, rows, guide, tree.points, j) + floor.prices[j] - difference
        )
    return 2 * node + (difference > 0)


@step
def _insert(packet: _Packet, j: int) -> None:
    """Insert column j into every lane's sorted list, without a branch."""
    value, column = packet.value, packet.column
    fill(column, float(j))
    for rank in range(len(packet.best)):
        best, best_column = packet.best[rank], packet.best_column[rank]
        for lane in range(len(value)):
            old, new = best[lane], value[lane]
            old_column, new_column = best_column[lane], column[lane]
            kept = new_column if new < old else old_column
            best[lane], value[lane] = min(old, new), max(old, new)
            best_column[lane], column[lane] = kept, old_column + new_column - kept


@step
def _any_below(values: Floats, ceilings: Floats) -> bool:
    count = 0
    for lane in range(len(values)):
        count += values[lane] < ceilings[lane]
    return count > 0
