"""The network simplex, for masses that do not move in whole units.

With such masses an augmenting path carries only what its thinnest arc holds, and the same region
is searched again and again. A spanning tree keeps that work from one step to the next.

A pivot shifts the potentials of a whole subtree, which would be most of its cost. So the pivots
come in sweeps: the arcs that undercut the potentials enter in turn, the worst first, if their
cycles show that they still do. Only then are all potentials set anew.
"""

from math import log2
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..._base import Floats, Ints, Progress
from ..plans import Plan, Solution
from .arcs import Arcs, Network
from .basis import Basis, pivot, set_potentials, star_basis, walk
from .compiled import BUDGET, HUGE, U, kernel, step
from .costs import tolerance

# A low penalty at first, as a share of the start's error, lets mass settle while cycles are short.
_PENALTY, _GROWTH = 1 / 16, 3
# The penalty grows once there are so few undercutting arcs for each one with flow at the root.
_SETTLED = 0.4
# The sweeps look at the arcs whose slack is within this share of their row's range, or less from
# a close start. After so many sweeps the potentials have moved enough to need a new list.
_MARGIN, _SWEEPS = 0.25, 24
# No arc undercuts by more than 2⁶⁴ times the rounding error.
_OCTAVES = 64


class Start(NamedTuple):
    """Potentials that are right to about the range of values on a node's arcs, over `units`."""

    values: Floats
    prices: Floats
    #: For the rows and then for the columns.
    ranges: Floats
    units: int


class _Shortlist(NamedTuple):
    """The arcs outside the tree that have little slack, with their ends as nodes of the basis."""

    row: NDArray[np.int32]
    column: NDArray[np.int32]
    cost: Floats
    #: Those that undercut the potentials, their octaves of that, and the same in falling order.
    found: NDArray[np.int32]
    octave: NDArray[np.int32]
    queue: NDArray[np.int32]
    counts: Ints


class SimplexSolver:
    """Keeps its tree from one call to the next, so that more arcs cost only a repair.

    At first all mass runs through an artificial root, at the guessed potentials plus a penalty.
    The penalty grows only until the root is dry, because a huge one would cost digits.
    """

    def __init__(self, a: Ints, b: Ints, start: Start) -> None:
        values, prices, ranges, units = start
        self._margins = ranges[: len(a)] * (_MARGIN / units**0.5)
        self._penalty = np.maximum(ranges * (_PENALTY / units), 1e3 * tolerance(values, prices))
        self._penalty[len(a) :] *= -1
        self._basis = star_basis(a, b, np.concatenate([values, prices]) + self._penalty)

    def solve(self, network: Network) -> Solution:
        """Return the best plan on the arcs, which must hold a complete one."""
        basis, n, room = self._basis, self._basis.n_rows, len(network.arcs.cost)
        root = len(basis.parent) - 1
        row, column, found, octave, queue = np.empty((5, room), np.int32)
        counts = np.empty(_OCTAVES + 1, np.int64)
        shortlist = _Shortlist(row, column, np.empty(room), found, octave, queue, counts)
        u, prices = basis.potential[:n], basis.potential[n:root]
        while True:
            noise = tolerance(u, prices) / 2
            sweeps, settled = _improve(network.arcs, basis, shortlist, self._margins, noise)
            Progress.pulse()
            top = (basis.parent[:root] == root).nonzero()[0]
            if not basis.flow[top].any():
                if sweeps == 0:
                    break
                # Take the penalty out of the potentials' level.
                basis.excess[top] -= u[0]
                basis.potential[:root] -= u[0]
            elif settled:
                basis.excess[top] += (_GROWTH - 1) * self._penalty[top]
                self._penalty *= _GROWTH
                if self._penalty[0] > 1e20:
                    raise RuntimeError("The transport solver found no complete plan.")
        nodes = basis.flow.nonzero()[0]
        parents = basis.parent[nodes]
        plan = Plan(np.minimum(nodes, parents), np.maximum(nodes, parents) - n, basis.flow[nodes])
        return Solution(plan, u.copy(), -prices)


@kernel
def _improve(
    arcs: Arcs, basis: Basis, shortlist: _Shortlist, margins: Floats, noise: float
) -> tuple[int, bool]:
    """Make a shortlist and sweep over it. Return the sweeps, and whether few arcs were left."""
    sweeps = size = work = 0
    while True:
        wet = set_potentials(basis)
        if sweeps == 0:
            size = _list_arcs(arcs, basis, shortlist, margins)
        count = _rank(shortlist, size, basis.potential, noise)
        settled = count <= _SETTLED * wet
        if count == 0 or (settled and sweeps > 0) or sweeps == _SWEEPS or work > 32 * BUDGET:
            return sweeps, settled
        work += size + _sweep(basis, shortlist, count, noise)
        sweeps += 1


@step
def _list_arcs(arcs: Arcs, basis: Basis, shortlist: _Shortlist, margins: Floats) -> int:
    n, size = basis.n_rows, 0
    prices, near = basis.potential[n:], shortlist.found
    for i in range(n):
        limit, count = basis.potential[U(i)] + margins[U(i)], U(0)
        for a in range(U(arcs.start[U(i)]), U(arcs.stop[U(i)])):
            near[count] = a - U(arcs.start[U(i)])
            count += U(arcs.cost[a] + prices[U(arcs.column[a])] <= limit)
        for k in range(count):
            a = U(arcs.start[U(i)] + near[k])
            j = n + arcs.column[a]
            shortlist.row[U(size)], shortlist.column[U(size)] = i, j
            shortlist.cost[U(size)] = arcs.cost[a]
            size += (basis.parent[U(i)] != j) & (basis.parent[U(j)] != i)
    return size


@step
def _rank(shortlist: _Shortlist, size: int, potential: Floats, noise: float) -> int:
    """Queue the arcs that undercut the potentials, the worst first, and return their number."""
    row, column, cost, found, octaves, queue, counts = shortlist
    count = U(0)
    for a in range(U(size)):
        found[count] = a
        count += U(potential[U(row[a])] - potential[U(column[a])] - cost[a] > noise)
    for k in range(_OCTAVES + 1):
        counts[k] = 0
    for k in range(count):
        a = U(found[k])
        excess = (potential[U(row[a])] - potential[U(column[a])] - cost[a]) / noise
        octaves[k] = max(_OCTAVES - 1 - int(log2(excess)), 0)
        counts[U(octaves[k] + 1)] += 1
    for k in range(_OCTAVES):
        counts[k + 1] += counts[k]
    for k in range(count):
        queue[U(counts[U(octaves[k])])] = found[k]
        counts[U(octaves[k])] += 1
    return counts[_OCTAVES]


@step
def _sweep(basis: Basis, shortlist: _Shortlist, count: int, noise: float) -> int:
    """Pivot on the queued arcs that still undercut, and return the work. Ousted arcs are listed."""
    root, time = len(basis.parent) - 1, 0
    for k in range(count):
        a = U(shortlist.queue[U(k)])
        # The first is not stale, and entering it whatever the rounding makes sure of progress.
        limit = shortlist.cost[a] + noise if k else -HUGE
        n_x, n_y, time = walk(basis, shortlist.row[a], shortlist.column[a], limit, time)
        if n_x + n_y:
            x, y, excess = pivot(basis, n_x, n_y, shortlist.cost[a])
            shortlist.row[a], shortlist.column[a] = min(x, y), max(x, y)
            shortlist.cost[a] = HUGE if y == root else excess if x < y else -excess
        if time > 64 * BUDGET:
            break
    return time
