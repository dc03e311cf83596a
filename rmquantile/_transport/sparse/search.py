"""Finding each row's cheapest columns (cost plus price) by branch and bound.

Neighbouring rows want nearly the same columns, so a packet of them descends the tree together.
"""

from typing import NamedTuple

import numpy as np

from ..._base import Floats, Ints, in_threads
from .arcs import Arcs, empty_arcs
from .bounds import node_bounds, packet_costs
from .compiled import HUGE, U, kernel, step
from .costs import pair_cost
from .frontier import Frontier, extend
from .lanes import (
    LANES,
    Lanes,
    any_below,
    empty_lanes,
    greater,
    if_below,
    least,
    lesser,
    load,
    spread,
    store,
)
from .sieve import Sieve, passes
from .tree import LEAF, Floor, Tree

# In a node up to this size, counting the columns that the sieve leaves is cheaper than bounds.
_COUNTED = 4 * LEAF
_MAX_DEPTH = 40
# A piece of work finds up to so many arcs, with so many products of coordinates if the tree prunes
# nothing. Half a millisecond pays for a thread.
_PIECE_ARCS, _PRODUCTS = 1 << 14, 1 << 32


class Query(NamedTuple):
    """Asks, for each of the `chosen` rows i, for its `n_arcs` cheapest below `ceilings[i]`.

    Each packet of those rows starts from its `frontier`, whose gaps add to the sieve's first rises.
    A search without ceilings starts from the root, and moves the frontier to where it stops.
    """

    rows: Floats
    chosen: Ints
    n_arcs: int
    ceilings: Floats
    sieve: Sieve
    frontier: Frontier


class _Packet(NamedTuple):
    """Working space. Each array of floats is a table of lanes."""

    rows: Floats
    #: The cheapest values so far in rising order, and their columns. The last is the one to beat.
    best: Floats
    best_column: Floats
    #: The stack of nodes still to visit, with their lower bounds.
    nodes: Ints
    bounds: Floats


def cheapest_arcs(tree: Tree, floor: Floor, query: Query) -> Arcs:
    """Answer the query. Each row's arcs come in rising order of value."""
    room = np.zeros(len(query.rows), dtype=np.int64)
    room[query.chosen] = query.n_arcs
    arcs = empty_arcs(room)
    find_arcs(tree, floor, query, arcs)
    return arcs


def find_arcs(tree: Tree, floor: Floor, query: Query, arcs: Arcs) -> None:
    """Put the answer into arcs that have room for it."""
    # Packets do not depend on the threads.
    most = max(min(_PIECE_ARCS // query.n_arcs, _PRODUCTS // tree.points.size) // LANES, 1)
    packets = len(query.frontier.counts)
    pieces = -(-packets // most)

    def search_piece(k: int) -> None:
        start, stop = packets * k // pieces, packets * (k + 1) // pieces
        _search(tree, floor, query, arcs, _new_packet(query), start, stop)

    in_threads(search_piece, range(pieces), "Search")


def _new_packet(query: Query) -> _Packet:
    width, k = query.rows.shape[1], query.n_arcs
    room = empty_lanes(2 * k + width + _MAX_DEPTH)
    best, best_column, rest = room[:k], room[k : 2 * k], room[2 * k :]
    return _Packet(rest[:width], best, best_column, np.empty(_MAX_DEPTH, np.int64), rest[width:])


@kernel
def _search(
    tree: Tree, floor: Floor, query: Query, arcs: Arcs, packet: _Packet, start: int, stop: int
) -> None:
    for p in range(start, stop):
        first = p * LANES
        used = min(LANES, len(query.chosen) - first)
        needs = -HUGE, -HUGE
        for lane in range(LANES):
            i = U(query.chosen[first + min(lane, used - 1)])
            needs = max(needs[0], query.sieve.needs[0, i]), max(needs[1], query.sieve.needs[1, i])
            for k in range(query.rows.shape[1]):
                packet.rows[k, lane] = query.rows[i, k]
            packet.best[0, lane] = query.ceilings[i]
        for rank in range(query.n_arcs):
            store(packet.best, rank, load(packet.best, 0))
            store(packet.best_column, rank, spread(-1.0))
        guide = query.chosen[first + used // 2]
        for k in range(U(query.frontier.counts[p])):
            node, left = (
                query.frontier.nodes[p, k],
                (needs[0] - query.frontier.gaps[p, k], needs[1]),
            )
            if passes(query.sieve.node_rises, node, left):
                _descend(tree, floor, packet, query, p, guide, node, left)
        for lane in range(used):
            i = U(query.chosen[first + lane])
            a = arcs.stop[i]
            for rank in range(query.n_arcs):
                j = int(packet.best_column[rank, lane])
                if j < 0:
                    break
                arcs.column[U(a)], arcs.cost[U(a)] = j, packet.best[rank, lane] - floor.prices[U(j)]
                a += 1
            arcs.stop[i] = a


@step
def _descend(
    tree: Tree,
    floor: Floor,
    packet: _Packet,
    query: Query,
    p: int,
    guide: int,
    origin: int,
    needs: tuple[float, float],
) -> None:
    """Visit every node below the origin that could hold a better column for some lane."""
    # Under a ceiling few columns are found, and the order of the visits hardly matters.
    ordered = recording = query.ceilings[guide] >= HUGE
    if recording:
        query.frontier.counts[p] = 0
    last, top = len(packet.best) - 1, -1
    # The nodes to bound next, if any: the origin at first, and then two children.
    low, high = U(origin), U(origin + 1)
    while True:
        open_nodes = 0
        for child in range(low, high):
            if passes(query.sieve.node_rises, child, needs):
                bounds = node_bounds(tree, floor, packet.rows, child)
                top += 1
                store(packet.bounds, top, bounds)
                packet.nodes[U(top)] = child
                open_nodes += any_below(bounds, load(packet.best, last))
        if open_nodes == 2 and ordered and _left_first(tree, floor, low, query.rows, guide):
            right_bounds = load(packet.bounds, top)
            store(packet.bounds, top, load(packet.bounds, top - 1))
            store(packet.bounds, top - 1, right_bounds)
            packet.nodes[U(top - 1)], packet.nodes[U(top)] = low + U(1), low
        if top < 0:
            return
        if recording and query.frontier.counts[p] + top + 1 == query.frontier.nodes.shape[1]:
            # No room is left to go deeper, so the nodes that wait complete the frontier.
            for k in range(top + 1):
                extend(query.frontier, p, packet.nodes[k], 0.0)
            recording = False
        node = U(packet.nodes[U(top)])
        gap = least(load(packet.bounds, top) - load(packet.best, last))
        start, stop = U(tree.span[node, 0]), U(tree.span[node, 1])
        low, high, top = U(2) * node, U(2) * node, top - 1
        if gap < 0:
            if stop - start > _COUNTED or _passing(query.sieve.rises, start, stop, needs) > LEAF:
                high += U(2)
                continue
            cheapest = _scan(tree, floor, packet, query.sieve.rises, start, stop, needs)
            gap = least(cheapest - load(packet.best, last))
        if recording:
            extend(query.frontier, p, node, gap)


@step
def _passing(rises: Floats, start: int, stop: int, needs: tuple[float, float]) -> int:
    count = 0
    for j in range(start, stop):
        count += passes(rises, j, needs)
    return count


@step
def _left_first(tree: Tree, floor: Floor, left: int, rows: Floats, guide: int) -> bool:
    """Compare real values for one row. Lower bounds would favour large, nearly empty nodes."""
    difference = 0.0
    for child in range(left, left + U(2)):
        j = tree.middle[child]
        difference = (
            pair_cost(tree.factors, rows, guide, tree.points, j) + floor.prices[U(j)] - difference
        )
    return difference > 0


@step
def _scan(
    tree: Tree,
    floor: Floor,
    packet: _Packet,
    rises: Floats,
    start: int,
    stop: int,
    needs: tuple[float, float],
) -> Lanes:
    """Offer the lanes the columns start:stop that pass the sieve, and return the least values."""
    cheapest = spread(HUGE)
    for j in range(start, stop):
        if passes(rises, j, needs):
            values = packet_costs(tree.factors, packet.rows, tree.points, j) + floor.prices[j]
            _insert(packet, values, j)
            cheapest = lesser(cheapest, values)
    return cheapest


@step
def _insert(packet: _Packet, values: Lanes, j: int) -> None:
    """Insert column j into every lane's sorted list, from its end and as far as any lane needs."""
    rank = len(packet.best) - 1
    here = load(packet.best, rank)
    while any_below(values, here):
        above = load(packet.best, rank - 1) if rank else spread(-HUGE)
        kept = if_below(values, here, float(j), load(packet.best_column, rank))
        column = if_below(values, above, load(packet.best_column, max(rank - 1, 0)), kept)
        store(packet.best_column, rank, column)
        store(packet.best, rank, greater(above, lesser(values, here)))
        rank, here = rank - 1, above
