"""Shortest augmenting paths on all pairs, for a few hundred units of mass.

A whole row of costs is only a few `Lanes`, and scanning it costs less than choosing arcs would.
"""

from typing import NamedTuple

import numpy as np

from ..._base import Floats, Ints
from ..plans import Plan, Solution
from .bounds import packet_costs
from .compiled import HUGE, U, kernel, step
from .flows import NONE
from .lanes import LANES, empty_lanes, if_below, least, lesser, load, spread, store


class _Columns(NamedTuple):
    """For each column, and for those that fill up the last lanes at a huge price."""

    prices: Floats
    #: Dijkstra's distance, and the row by which it was reached.
    distances: Floats
    via: Floats
    numbers: Floats


class _Seating(NamedTuple):
    row_of: Ints
    column_of: Ints
    #: The columns whose distance is final, and for each its price minus that distance.
    settled: Ints
    held: Floats


def assign(factors: Ints, rows: Floats, columns: Floats) -> Solution:
    """Match as many rows as columns. The potentials hold for every pair."""
    n, packets = len(rows), -(-len(rows) // LANES)
    room = empty_lanes((n + 4) * packets + columns.shape[1])
    state = room[: (n + 4) * packets].reshape(n + 4, -1)
    costs, labels = state[4:], _Columns(*state[:4])
    row_of, column_of, settled = np.full((3, n), NONE)
    seating, values = _Seating(row_of, column_of, settled, np.empty(n)), np.empty(n)
    _assign(factors, rows, columns, room[(n + 4) * packets :], costs, labels, seating, values)
    plan = Plan(np.arange(n), seating.column_of, np.ones(n, dtype=np.int64))
    return Solution(plan, values, -labels.prices[:n])


@kernel
def _assign(
    factors: Ints,
    rows: Floats,
    columns: Floats,
    packet: Floats,
    costs: Floats,
    labels: _Columns,
    seating: _Seating,
    values: Floats,
) -> None:
    n, packets = len(rows), len(labels.prices) // LANES
    for p in range(packets):
        for lane in range(LANES):
            for k in range(columns.shape[1]):
                packet[k, lane] = columns[min(p * LANES + lane, n - 1), k]
        total = spread(0.0)
        for i in range(n):
            row = packet_costs(factors, packet, rows, i)
            store(costs, i * packets + p, row)
            total = total + row
        # Prices that make all columns equally dear on average are a good start.
        store(labels.prices, p, -total / n)
    for j in range(len(labels.prices)):
        labels.numbers[j] = j
        if j >= n:
            labels.prices[j] = HUGE
    for root in range(n):
        _seat(costs, labels, seating, root)
    for i in range(n):
        best = spread(HUGE)
        for p in range(packets):
            best = lesser(best, load(costs, i * packets + p) + load(labels.prices, p))
        values[i] = least(best)


@step
def _seat(costs: Floats, labels: _Columns, seating: _Seating, root: int) -> None:
    """Run Dijkstra from a row to the nearest free column, and shift the rows along that path."""
    for p in range(len(labels.prices) // LANES):
        store(labels.distances, p, spread(HUGE))
    i, base, count = root, 0.0, 0
    while True:
        reached, j = _relax(costs, labels, i, base)
        i = seating.row_of[U(j)]
        if i == NONE:
            break
        held = labels.prices[U(j)] - reached
        seating.settled[U(count)], seating.held[U(count)] = j, held
        # A huge price hides a settled column from later scans.
        labels.prices[U(j)] = labels.distances[U(j)] = HUGE
        base, count = -costs[U(i), U(j)] - held, count + 1
    for k in range(count):
        labels.prices[U(seating.settled[k])] = seating.held[k] + reached
    while j != NONE:
        i = seating.row_of[j] = int(labels.via[j])
        seating.column_of[i], j = j, seating.column_of[i]


@step
def _relax(costs: Floats, labels: _Columns, i: int, base: float) -> tuple[float, int]:
    """Follow row i's arcs, and return the nearest open column's distance and number."""
    packets = len(labels.prices) // LANES
    nearest, number = spread(HUGE), spread(0.0)
    for p in range(packets):
        old, new = load(labels.distances, p), load(costs, i * packets + p) + load(labels.prices, p)
        new = new + base
        store(labels.via, p, if_below(new, old, float(i), load(labels.via, p)))
        new = lesser(new, old)
        store(labels.distances, p, new)
        nearest, number = (
            lesser(new, nearest),
            if_below(new, nearest, load(labels.numbers, p), number),
        )
    reached = least(nearest)
    return reached, int(least(if_below(reached, nearest, HUGE, number)))
