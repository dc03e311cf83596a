"""The network simplex, for masses that do not move in whole units.

With such masses an augmenting path carries only what its thinnest arc holds, and the same region
is searched again and again. A spanning tree keeps that work from one step to the next. A pivot can
touch much of that tree, so a large problem must start from prices that are nearly optimal.
"""

from math import gcd, isqrt

import numpy as np

from ..._base import Floats, Ints, Progress
from ..plans import Plan, Solution
from .arcs import Arcs, Network, prefetch_row
from .basis import Basis, pivot, star_basis
from .compiled import BUDGET, HUGE, U, kernel, step
from .costs import tolerance


class SimplexSolver:
    """Keeps its tree from one call to the next, so that more arcs cost only a repair.

    At first all mass runs through an artificial root, at the guessed potentials plus a penalty.
    The penalty grows only until the root is dry, because a huge one would cost digits.
    """

    def __init__(
        self, a: Ints, b: Ints, values: Floats, prices: Floats, penalty: float, close: bool
    ) -> None:
        """From prices that are `close` to the optimum, nearly any pivot is a right one."""
        self._basis, self._penalty, n = star_basis(a, b, values, prices), penalty, len(a)
        # Otherwise neighbouring rows offer much the same pivot, so many are seen, in long strides.
        self._stride, self._block = (1, 2) if close else (int(0.618 * n), 4 + isqrt(n) // 10)
        while gcd(self._stride, n) != 1:
            self._stride += 1

    def solve(self, network: Network) -> Solution:
        """Return the best plan on the arcs, which must hold a complete one."""
        arcs, basis, n = network.arcs, self._basis, self._basis.n_rows
        root = len(basis.parent) - 1
        change = 0.0
        while True:
            _recompute_potentials(basis, change)
            u, prices = basis.potential[:n], basis.potential[n:root]
            if _improve(arcs, basis, self._stride, self._block, tolerance(u, prices) / 2):
                change = 0.0
                Progress.pulse()
            elif basis.flow[basis.parent == root].any():
                change, self._penalty = self._penalty, 4 * self._penalty
                if change > 1e20:
                    raise RuntimeError("The transport solver found no complete plan.")
            else:
                break
        nodes = np.flatnonzero(basis.flow)
        ends = np.sort([nodes, basis.parent[nodes]], axis=0)
        plan = Plan(ends[0], ends[1] - n, basis.flow[nodes])
        return Solution(plan, u.copy(), -prices)


@kernel
def _recompute_potentials(basis: Basis, penalty: float) -> None:
    """Add to the penalty on the root's arcs, and clear the rounding error that pivots left."""
    root = len(basis.parent) - 1
    level = basis.potential[basis.after[root]]
    node = basis.after[root]
    while node != root:
        parent, sign = basis.parent[node], 1 if node < basis.n_rows else -1
        if parent == root:
            basis.potential[node] += sign * penalty - level
        else:
            basis.potential[node] = basis.potential[parent] + sign * basis.cost[node]
        node = basis.after[node]


@kernel
def _improve(arcs: Arcs, basis: Basis, stride: int, block: int, noise: float) -> bool:
    """Pivot on the best arc of each block of rows. Return whether anything changed."""
    n, prices = basis.n_rows, basis.potential[basis.n_rows :]
    i = scanned = work = 0
    ahead = 4 * stride % n
    best, best_row = -noise, -1
    while (scanned < n or best_row >= 0) and work < 32 * BUDGET:
        prefetch_row(arcs, i + ahead - n * (i + ahead >= n))
        least = HUGE
        for a in range(U(arcs.start[U(i)]), U(arcs.stop[U(i)])):
            least = min(least, arcs.cost[a] + prices[U(arcs.column[a])])
        if least - basis.potential[U(i)] < best:
            best, best_row = least - basis.potential[U(i)], i
        i = i + stride - n * (i + stride >= n)
        scanned += 1
        if scanned >= block and best_row >= 0:
            a = _cheapest_arc(arcs, prices, best_row)
            work += 16 * scanned + pivot(basis, best_row, n + arcs.column[a], arcs.cost[a])
            best, best_row, scanned = -noise, -1, 0
    return work > 0


@step
def _cheapest_arc(arcs: Arcs, prices: Floats, i: int) -> int:
    least, cheapest = HUGE, 0
    for a in range(arcs.start[i], arcs.stop[i]):
        value = arcs.cost[a] + prices[arcs.column[a]]
        if value < least:
            least, cheapest = value, a
    return cheapest
