"""The network simplex, for masses that do not move in whole units.

With such masses an augmenting path carries only what its thinnest arc holds, and the same region
is searched again and again. A spanning tree keeps that work from one step to the next.

A pivot shifts the potentials of a whole subtree, which would be most of its cost. So the pivots
come in sweeps: the arcs that undercut the potentials enter in turn, the worst first, if their
cycles show that they still do. Only then are all potentials set anew.
"""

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
_PENALTY, _GROWTH = 1 / 48, 3
# The penalty grows once there are so few undercutting arcs for each one with flow at the root.
# From so many ranges on it waits until no arc undercuts, or it could outrun the pivots for ever.
_SETTLED, _HIGH_PENALTY = 0.4, 10
# The sweeps look at the arcs whose slack is within so many penalties, and within this share of
# their row's range, or less from a close start.
_PENALTIES, _MARGIN = 2, 0.25
# After so many sweeps the potentials have moved enough to need a new list.
_SWEEPS = 24
# Arcs are ranked by the leading bits of their excess, in eighths of an octave below the worst.
_UNRANKED_BITS, _RANKS = 49, 128


class Start(NamedTuple):
    """Potentials that are right to about the range of values on a node's arcs, over `units`."""

    values: Floats
    prices: Floats
    #: For the rows and then for the columns.
    ranges: Floats
    units: int


class _Stage(NamedTuple):
    """The terms of one shortlist and its sweeps."""

    #: The list's margin is a share of each row's range.
    ranges: Floats
    margin: float
    #: By so much the penalty rises first.
    rise: float
    #: The undercutting arcs that may be left, for each one with flow at the root.
    few: float
    noise: float


class _Shortlist(NamedTuple):
    """The arcs outside the tree that have little slack, with their ends as nodes of the basis."""

    row: NDArray[np.int32]
    column: NDArray[np.int32]
    cost: Floats
    #: Those that undercut the potentials, their ranks, and the same in falling order.
    found: NDArray[np.int32]
    rank: NDArray[np.int32]
    queue: NDArray[np.int32]
    counts: Ints


class SimplexSolver:
    """Keeps its tree from one call to the next, so that more arcs cost only a repair.

    At first all mass runs through an artificial root, at the guessed potentials plus a penalty.
    The penalty grows only until the root is dry, because a huge one would cost digits. It grows
    by the same step at every node, or the mass left over would travel to the cheapest of them.
    """

    def __init__(self, a: Ints, b: Ints, start: Start) -> None:
        values, prices, ranges, units = start
        self._penalty, self._margin = _PENALTY / units, _MARGIN / units**0.5
        self._ranges = np.maximum(ranges, 1e3 * tolerance(values, prices) / self._penalty)
        penalties = self._penalty * self._ranges
        penalties[len(a) :] *= -1
        self._basis = star_basis(a, b, np.concatenate([values, prices]) + penalties)

    def solve(self, network: Network) -> Solution:
        """Return the best plan on the arcs, which must hold a complete one."""
        basis, n, room = self._basis, self._basis.n_rows, len(network.arcs.cost)
        root = len(basis.parent) - 1
        row, column, found, rank, queue = np.empty((5, room), np.int32)
        counts = np.empty(_RANKS + 1, np.int64)
        shortlist = _Shortlist(row, column, np.empty(room), found, rank, queue, counts)
        u, prices = basis.potential[:n], basis.potential[n:root]
        noise, rise, unit = tolerance(u, prices) / 2, 0.0, self._ranges[:n].mean()
        while True:
            margin = min(_PENALTIES * self._penalty, self._margin)
            few = _SETTLED if self._penalty < _HIGH_PENALTY else 0.0
            stage = _Stage(self._ranges, margin, rise * unit, few, noise)
            sweeps, wet, settled = _improve(network.arcs, basis, shortlist, stage)
            Progress.pulse()
            if not wet and not sweeps:
                break
            grows = wet and (settled if few else not sweeps)
            rise = (_GROWTH - 1) * self._penalty if grows else 0.0
            self._penalty += rise
            if self._penalty > 1e20:
                raise RuntimeError("The transport solver found no complete plan.")
            if not wet:
                # Take the penalty out of the potentials' level.
                basis.excess[:root][basis.parent[:root] == root] -= u[0]
                basis.potential[:root] -= u[0]
            if not wet or not few:
                noise = tolerance(u, prices) / 2
        nodes = basis.flow.nonzero()[0]
        parents = basis.parent[nodes]
        plan = Plan(np.minimum(nodes, parents), np.maximum(nodes, parents) - n, basis.flow[nodes])
        return Solution(plan, u.copy(), -prices)


@kernel
def _improve(
    arcs: Arcs, basis: Basis, shortlist: _Shortlist, stage: _Stage
) -> tuple[int, int, bool]:
    """Raise the penalty, make a shortlist and sweep over it.

    Return the sweeps, the arcs at the root that have flow, and whether few undercutting were left.
    """
    root = len(basis.parent) - 1
    for x in range(root):
        rise = stage.rise if x < basis.n_rows else -stage.rise
        basis.excess[x] += rise * (basis.parent[x] == root)
    sweeps = size = work = 0
    while True:
        wet = set_potentials(basis)
        if sweeps == 0:
            size = _list_arcs(arcs, basis, shortlist, stage)
        count = _rank(shortlist, size, basis.potential, stage.noise)
        settled = count <= stage.few * wet
        if count == 0 or (settled and sweeps > 0) or sweeps == _SWEEPS or work > 32 * BUDGET:
            return sweeps, wet, settled
        work += size + _sweep(basis, shortlist, count, stage.noise)
        sweeps += 1


@step
def _list_arcs(arcs: Arcs, basis: Basis, shortlist: _Shortlist, stage: _Stage) -> int:
    n, count, size = basis.n_rows, U(0), 0
    prices, near, owners = basis.potential[n:], shortlist.found, shortlist.queue
    for i in range(U(n)):
        limit = basis.potential[i] + stage.margin * stage.ranges[i]
        for a in range(U(arcs.start[i]), U(arcs.stop[i])):
            near[count], owners[count] = a, i
            count += U(arcs.cost[a] + prices[U(arcs.column[a])] <= limit)
    for k in range(count):
        row, column = owners[k], n + arcs.column[U(near[k])]
        shortlist.row[U(size)], shortlist.column[U(size)] = row, column
        shortlist.cost[U(size)] = arcs.cost[U(near[k])]
        size += (basis.parent[U(row)] != column) & (basis.parent[U(column)] != row)
    return size


@step
def _rank(shortlist: _Shortlist, size: int, potential: Floats, noise: float) -> int:
    """Queue the arcs that undercut the potentials, the worst first, and return their number."""
    row, column, cost, found, ranks, queue, counts = shortlist
    count, worst = U(0), 0
    for a in range(U(size)):
        excess = potential[U(row[a])] - potential[U(column[a])] - cost[a]
        if excess > noise:
            found[count], ranks[count] = a, np.float64(excess).view(np.int64) >> _UNRANKED_BITS
            worst = max(worst, ranks[count])
            count += U(1)
    for k in range(_RANKS + 1):
        counts[k] = 0
    for k in range(count):
        ranks[k] = min(worst - ranks[k], _RANKS - 1)
        counts[U(ranks[k] + 1)] += 1
    for k in range(_RANKS):
        counts[k + 1] += counts[k]
    for k in range(count):
        queue[U(counts[U(ranks[k])])] = found[k]
        counts[U(ranks[k])] += 1
    return counts[_RANKS]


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
