"""Pricing a level's columns from the solution of the coarser one."""

from typing import NamedTuple

import numpy as np

from ..._base import Floats, Ints
from ..plans import Solution
from .arcs import Arcs
from .bounds import packet_costs
from .compiled import HUGE, U, kernel, step
from .graph import partners
from .lanes import LANES, empty_lanes, greater, if_below, load, spread, store


class _Coarse(NamedTuple):
    """A coarse level's rows with their values, and their neighbours: holders[arcs.column]."""

    rows: Floats
    values: Floats
    arcs: Arcs
    holders: Ints


class _Climb(NamedTuple):
    """Working space for a packet of columns."""

    columns: Floats
    #: The best offer for each, and the row that made it.
    best: Floats
    #: The last packet for which each row was tried, and for which its neighbours were.
    tried: Ints
    left: Ints
    waiting: Ints


def best_offers(
    factors: Ints, columns: Floats, rows: Floats, solution: Solution, arcs: Arcs, starts: Ints
) -> tuple[Floats, Ints]:
    """Return the most that a coarse row would pay for each column, and that row.

    This is the c-transform of the rows' values. It is found by walking uphill from `starts`.
    """
    prices, bidders, room = np.empty(len(columns)), starts.copy(), empty_lanes(2 + columns.shape[1])
    coarse = _Coarse(rows, solution.u, arcs, partners(solution))
    climb = _Climb(room[2:], room[:2], *np.full((3, len(rows)), -1))
    _climb(factors, columns, coarse, climb, prices, bidders)
    return prices, bidders


@kernel
def _climb(
    factors: Ints, columns: Floats, coarse: _Coarse, climb: _Climb, prices: Floats, bidders: Ints
) -> None:
    """Neighbouring columns try much the same rows, so a packet of them walks together."""
    for first in range(0, len(columns), LANES):
        count = 0
        for lane in range(LANES):
            j = min(first + lane, len(columns) - 1)
            for k in range(columns.shape[1]):
                climb.columns[k, lane] = columns[j, k]
            count = _offer(climb, count, bidders[j], first)
        store(climb.best, 0, spread(-HUGE))
        while count:
            best, bidder = load(climb.best, 0), load(climb.best, 1)
            for k in range(count):
                i = U(climb.waiting[U(k)])
                offer = coarse.values[i] - packet_costs(factors, climb.columns, coarse.rows, i)
                best, bidder = greater(best, offer), if_below(best, offer, float(i), bidder)
            store(climb.best, 0, best)
            store(climb.best, 1, bidder)
            count = 0
            for lane in range(LANES):
                i = U(climb.best[1, lane])
                if climb.left[i] != first:
                    climb.left[i] = first
                    for a in range(U(coarse.arcs.start[i]), U(coarse.arcs.stop[i])):
                        count = _offer(
                            climb, count, coarse.holders[U(coarse.arcs.column[a])], first
                        )
        for lane in range(min(LANES, len(columns) - first)):
            prices[first + lane], bidders[first + lane] = climb.best[0, lane], climb.best[1, lane]


@step
def _offer(climb: _Climb, count: int, i: int, packet: int) -> int:
    """Add row i to the `count` that wait, unless this packet has tried it."""
    if climb.tried[U(i)] == packet:
        return count
    climb.tried[U(i)], climb.waiting[U(count)] = packet, i
    return count + 1
