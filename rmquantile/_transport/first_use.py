"""The dense solver stands in for the sparse one, until compiling that would have been worth it.

No result may depend on which of them ran. So the dense plan counts only if it is the one optimal
plan by a margin, and its masses are worked out again in whole numbers.
"""

import numpy as np

from .._base import Floats, Ints
from .._geometry import Manifold
from . import store
from .plans import Plan
from .pot import emd

# POT takes a third of the compiler's time for so many pairs, and under 1 GB if they come at once.
_ALLOWANCE = 20_000_000
# As shares of the largest cost: a slack that covers the error of POT's potentials, the rounding
# error of recomputed ones, and a slack that the sparse solver cannot mistake for none.
_ROUGH, _ROUNDING, _MARGIN = 1e-10, 5e-14, 1e-12
# Costs are computed for so many pairs at a time, whose temporary arrays stay in the cache.
_BLOCK = 1 << 15


class Allowance:
    """The pairs that the dense solver may still take. Later processes inherit what is left."""

    _FILE = "pairs-left"

    def __init__(self) -> None:
        self._left = _ALLOWANCE

    def spend(self, pairs: int) -> bool:
        """Take so many pairs, and return whether they were there."""
        if self._left <= 0:
            return False
        self._left = min(self._left, int(store.read(self._FILE) or _ALLOWANCE)) - pairs
        store.write(self._FILE, b"%d" % self._left)
        return self._left > 0

    def end(self) -> None:
        """Leave every further problem to the sparse solver."""
        self.spend(_ALLOWANCE)


allowance = Allowance()


def only_plan(manifold: Manifold, x: Floats, y: Floats, a: Ints, b: Ints) -> Plan | None:
    """Return the optimal plan between distinct points, or None if another may be as good."""
    costs, step = np.empty((len(x), len(y))), _BLOCK // len(y) + 1
    for start in range(0, len(x), step):
        costs[start : start + step] = manifold.cost_matrix(x[start : start + step], y)
    # The rounding error of a small cost falls only as its square root.
    costs /= max(costs.max(), costs.max() ** 0.5) or 1
    moved, log = emd(a / a.sum(), b / b.sum(), costs)
    costs -= log["u"][:, None]
    costs -= log["v"]
    rows, columns = np.nonzero(costs < _ROUGH)
    slack, used = costs[rows, columns], moved[rows, columns] > 0
    if slack.min() < -_ROUGH / 4:
        return None
    plan, shifts = _on_tightest_tree(rows, columns, np.where(used, 0, abs(slack)), costs, a, b)
    if plan is None:
        return None
    slack = slack - shifts[rows] + shifts[len(a) + columns]
    if slack.min() < -_ROUNDING or np.ptp(shifts) > _ROUGH / 4:
        return None
    tight = slack < _MARGIN
    return None if _can_circulate(plan, rows[tight], columns[tight], len(a), len(b)) else plan


def _on_tightest_tree(
    rows: Ints, columns: Ints, looseness: Floats, slack: Floats, a: Ints, b: Ints
) -> tuple[Plan | None, Floats]:
    """Span the rows and then the columns by the least loose arcs, which fixes a plan, if any.

    Also return a shift for each node, with slack = shift[row] − shift[column] on those arcs.
    """
    from scipy.sparse import csr_matrix
    from scipy.sparse.csgraph import breadth_first_order, minimum_spanning_tree

    n, root = len(a), len(a) + len(b)
    # An extra root joins the parts that no arc joins. SciPy reads a weight of 0 as no arc.
    ends = np.append(rows, np.arange(root)), np.append(n + columns, np.full(root, root))
    weights = np.append(1 + looseness / _ROUGH, np.full(root, 3))
    tree = minimum_spanning_tree(csr_matrix((weights, ends), shape=(root + 1, root + 1)))
    order, parents = breadth_first_order(tree, root, directed=False)
    shifts, surplus = np.zeros(root + 1), np.concatenate([a, -b, [0]])
    for node, parent in zip(order[1:], parents[order[1:]], strict=True):
        if parent != root:
            step = slack[node, parent - n] if node < n else -slack[parent, node - n]
            shifts[node] = shifts[parent] + step
    for node in order[:0:-1]:
        surplus[parents[node]] += surplus[node]
    nodes = np.flatnonzero(surplus)
    first, second = np.sort([nodes, parents[nodes]], axis=0)
    mass = np.where(nodes < n, 1, -1) * surplus[nodes]
    feasible = mass.min() > 0 and second.max() < root
    return Plan(first, second - n, mass) if feasible else None, shifts


def _can_circulate(plan: Plan, rows: Ints, columns: Ints, n: int, m: int) -> bool:
    """Say whether mass can go round a cycle, forwards on these arcs and backwards on the plan's.

    The plan is a forest, so such a cycle needs an arc that is not in it.
    """
    from scipy.sparse import csr_matrix
    from scipy.sparse.csgraph import connected_components

    ends = np.append(rows, n + plan.columns), np.append(n + columns, plan.rows)
    graph = csr_matrix((np.ones(len(ends[0])), ends), shape=(n + m, n + m))
    parts = connected_components(graph, connection="strong")[1]
    return int(np.sum(parts[rows] == parts[n + columns])) > len(plan.rows)
