"""Choosing the solver, and checking what it returns."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from .._base import Floats, Ints, Progress
from .._geometry import Kind, Manifold
from .dense import solve_dense
from .first_use import allowance, only_plan
from .plans import Plan, Solution, group_masses, split, whole_masses
from .result import NOT_OPTIMAL, Potentials, Transport
from .sorting import largest_violation, solve_circle, solve_line

# Up to this many pairs POT takes about a millisecond, and spares the import of Numba. Sorting needs
# none, and is the faster from a quarter of them.
DENSE_PAIRS = 150 * 150
_TOLERANCE = 1e-11
# A real factor can have potentials far larger than the plan's costs, with their own error.
_ROUNDING = 2e-13
# So many rows are compared with every column, which takes a few hundredths of the solver's time.
_SAMPLED_ROWS = 32
# Their costs to so many columns stay in the processor's cache.
_BLOCK = 1 << 10


def solve(
    manifold: Manifold,
    source: Floats,
    target: Floats,
    source_weights: np.ndarray | None = None,
    target_weights: np.ndarray | None = None,
) -> Transport:
    """Transport between two trusted arrays of points, with weights of any scale."""
    if len(source) * len(target) * (4 if manifold.dim == 1 else 1) <= DENSE_PAIRS:
        return solve_dense(manifold, source, target, source_weights, target_weights)
    weights = [
        np.ones(len(points)) if given is None else given
        for points, given in ((source, source_weights), (target, target_weights))
    ]
    a, b = whole_masses(*weights)
    with Progress("Transport"):
        find = _by_sorting if manifold.dim == 1 else _by_distinct_points
        (rows, columns, mass), costs, potentials = find(manifold, source, target, a, b)
    kept = (weights[0][rows] > 0) & (weights[1][columns] > 0)
    shares = mass[kept] / a.sum()
    cost = float(np.sum(costs[kept] * shares))
    return Transport(cost, potentials, rows[kept], columns[kept], shares, (len(a), len(b)))


class _Found(NamedTuple):
    """An optimal plan in order, the cost of each entry, and its potentials or a way to them."""

    plan: Plan
    costs: Floats
    potentials: Potentials | Callable[[], Potentials]


def _by_sorting(manifold: Manifold, x: Floats, y: Floats, a: Ints, b: Ints) -> _Found:
    on_circle = manifold.factors[0].kind == Kind.CIRCLE
    plan, u, v = (solve_circle if on_circle else solve_line)(x, y, a, b)
    solution = Solution(plan.in_order(), u, v)
    return _checked(manifold, x, y, a, b, solution, largest_violation(x, y, u, v))


def _by_distinct_points(manifold: Manifold, x: Floats, y: Floats, a: Ints, b: Ints) -> _Found:
    (few_x, _, row_of), (few_y, _, column_of) = manifold.ties(x), manifold.ties(y)
    merged = manifold, few_x, few_y, group_masses(row_of, a), group_masses(column_of, b)

    def ungrouped(plan: Plan) -> Plan:
        """How tied points share their entries depends on the order of those, so that is fixed."""
        tied = len(few_x) < len(x) or len(few_y) < len(y)
        return split(plan.in_order() if tied else plan, row_of, a, column_of, b).in_order()

    if allowance.spend(len(few_x) * len(few_y)) and (only := only_plan(*merged)):
        plan = ungrouped(only)
        # Potentials are not unique, so they always come from the sparse solver.
        later = partial(_sparse_potentials, manifold, x, y, a, b)
        return _Found(plan, _costs(manifold, x, y, plan), later)
    allowance.end()
    from .sparse import solve_sparse

    plan, u, v = solve_sparse(*merged)
    solution = Solution(ungrouped(plan), u[row_of], v[column_of])
    # This solver ends only when its own search finds no violation.
    return _checked(manifold, x, y, a, b, solution, _sampled_violation(manifold, x, y, solution))


def _sparse_potentials(*problem: Any) -> Any:
    allowance.end()
    return _by_distinct_points(*problem).potentials


def _costs(manifold: Manifold, x: Floats, y: Floats, plan: Plan) -> Floats:
    return manifold.cost(x.take(plan.rows, axis=0), y.take(plan.columns, axis=0))


def _sampled_violation(manifold: Manifold, x: Floats, y: Floats, solution: Solution) -> float:
    """Return the most by which u[i] + v[j] exceeds the cost, in a few rows of the larger side.

    The solver's last search trusts the bounds that did its pruning, and this does not. The rows
    are spread over the range of u, from the easiest to serve to the hardest.
    """
    if len(x) < len(y):
        return _sampled_violation(manifold, y, x, solution.transposed())
    rows = np.argsort(solution.u)[np.linspace(0, len(x) - 1, _SAMPLED_ROWS, dtype=int)]
    worst = 0.0
    for start in range(0, len(y), _BLOCK):
        block = slice(start, start + _BLOCK)
        values = manifold.cost_matrix(x[rows], y[block]) - solution.v[block]
        worst = max(worst, float((solution.u[rows] - values.min(axis=1)).max()))
    return worst


def _checked(
    manifold: Manifold, x: Floats, y: Floats, a: Ints, b: Ints, solution: Solution, violation: float
) -> _Found:
    """A plan is optimal if it has the right masses, and its pairs are tight in feasible potentials.

    The costs come from the geometry, which shares no code with the solvers.
    """
    (rows, columns, mass), u, v = solution
    costs = _costs(manifold, x, y, solution.plan)
    error = max(violation, np.abs(costs - u[rows] - v[columns]).max())
    if not (
        error <= _TOLERANCE * (1 + costs.max()) + _ROUNDING * (np.abs(u).max() + np.abs(v).max())
        and mass.min() > 0
        and np.array_equal(group_masses(rows, mass), a)
        and np.array_equal(group_masses(columns, mass), b)
    ):
        raise RuntimeError(NOT_OPTIMAL)
    return _Found(solution.plan, costs, (u, v))
