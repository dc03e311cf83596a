"""Choosing the solver, and checking what it returns."""

import numpy as np

from .._base import Floats, Ints, Progress
from .._geometry import Kind, Manifold
from .dense import solve_dense
from .plans import Solution, group_masses, whole_masses
from .result import NOT_OPTIMAL, Transport
from .sorting import solve_circle, solve_line

# Up to this many pairs POT is the faster, and nothing has to compile. On the circle, a quarter.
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
    from .sparse import largest_violation, solve_sparse

    weights = [
        np.ones(len(points)) if given is None else given
        for points, given in ((source, source_weights), (target, target_weights))
    ]
    a, b = whole_masses(*weights)
    with Progress("Transport"):
        if manifold.dim == 1:
            on_circle = manifold.factors[0].kind == Kind.CIRCLE
            solution = (solve_circle if on_circle else solve_line)(source, target, a, b)
            violation = largest_violation(manifold, source, target, solution)
        else:
            # This solver ends only when its own search finds no violation.
            solution = solve_sparse(manifold, source, target, a, b)
            violation = _sampled_violation(manifold, source, target, solution)
    (rows, columns, mass), u, v = solution
    costs = manifold.cost(source.take(rows, axis=0), target.take(columns, axis=0))
    _check(solution, a, b, costs, violation)
    kept = np.flatnonzero((weights[0][rows] > 0) & (weights[1][columns] > 0))
    kept = kept[np.argsort(rows[kept], kind="stable")]
    shares = mass[kept] / a.sum()
    return Transport(float(costs[kept] @ shares), (u, v), rows[kept], columns[kept], shares)


def _sampled_violation(manifold: Manifold, x: Floats, y: Floats, solution: Solution) -> float:
    """Return the most by which u[i] + v[j] exceeds the cost, in a few whole rows.

    The solver's last search trusts the bounds that did its pruning, and this does not. The rows
    are spread over the range of u, from the easiest to serve to the hardest.
    """
    rows = np.argsort(solution.u)[np.linspace(0, len(x) - 1, _SAMPLED_ROWS, dtype=int)]
    worst = 0.0
    for start in range(0, len(y), _BLOCK):
        block = slice(start, start + _BLOCK)
        values = manifold.cost_matrix(x[rows], y[block]) - solution.v[block]
        worst = max(worst, float((solution.u[rows] - values.min(axis=1)).max()))
    return worst


def _check(solution: Solution, a: Ints, b: Ints, costs: Floats, violation: float) -> None:
    """A plan is optimal if it has the right masses, and its pairs are tight in feasible potentials.

    The costs come from the geometry, which shares no code with the solvers.
    """
    (rows, columns, mass), u, v = solution
    error = max(violation, np.abs(costs - u[rows] - v[columns]).max())
    if not (
        error <= _TOLERANCE * (1 + costs.max()) + _ROUNDING * (np.abs(u).max() + np.abs(v).max())
        and mass.min() > 0
        and np.array_equal(group_masses(rows, mass), a)
        and np.array_equal(group_masses(columns, mass), b)
    ):
        raise RuntimeError(NOT_OPTIMAL)
