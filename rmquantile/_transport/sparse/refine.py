"""Solving one level exactly, by the method that suits its masses."""

from math import ceil, log, sqrt

import numpy as np

from ..._base import Floats, Ints
from ..plans import Plan, Solution, group_masses
from .arcs import Arcs, Network, add_pairs, empty_arcs
from .graph import Graph, Guess, Problem
from .paths import PathSolver
from .simplex import SimplexSolver, Start

# The longest paths would detour round missing arcs, and be undone when those come. From so many
# rows on it pays to check the arcs before any search may scan more than this share of the rows.
_MANY_ROWS, _SHORT_SEARCH = 20_000, 1 / 10
# Each rounding of the masses has at most so many times the units of the last.
_FINER = 5.5
# The simplex's sweeps grow with the points, and fall with the units that each had. From so many
# points on a rounding saves more than it costs, and the best units grow as this power of them.
_ROUNDED_POINTS, _UNITS_POWER = 256, 2 / 3
# The last rounding's long paths cost more than the simplex's pivots do.
_LAST_SCANS = 100
# A row's range can be zero, at ties, and so it counts as at least this share of the mean.
_LEAST_RANGE = 1 / 30


def solve_complete(problem: Problem) -> tuple[Solution, Arcs]:
    """Solve a small problem on all of its pairs."""
    factors, rows, a, columns, b = problem
    n, m = len(a), len(b)
    arcs = empty_arcs(np.full(n, m))
    add_pairs(arcs, factors, rows, columns, *np.divmod(np.arange(n * m), m), np.full(m, -1))
    # Prices that make all columns equally dear on average are a good start.
    costs = arcs.cost[: n * m].reshape(n, m)
    prices = -costs.mean(axis=0)
    if a.max() == 1:
        return PathSolver(a, b, prices).solve(Network(arcs, m)), arcs
    values = costs + prices
    best = values.min(axis=1)
    ranges = np.full(n + m, (values.max(axis=1) - best).mean())
    simplex = SimplexSolver(a, b, Start(best, prices, ranges, 1))
    return simplex.solve(Network(arcs, m)), arcs


def refine(problem: Problem, guess: Guess, n_arcs: int) -> tuple[Solution, Arcs]:
    """Solve on each row's `n_arcs` cheapest arcs, and on whichever others prove necessary."""
    graph = Graph(problem, guess, n_arcs)
    if problem.a.max() == 1:
        paths = PathSolver(problem.a, problem.b, guess.prices)
        if (n := len(problem.a)) >= _MANY_ROWS:
            graph.add_undercutting(paths.solve(graph.network, int(_SHORT_SEARCH * n)))
        return graph.optimum(paths), graph.network.arcs
    values, prices, units = _by_scaling(graph, guess)
    ranges = np.concatenate([graph.ranges, prices])
    ranges[len(values) + guess.plan.columns] = graph.ranges[guess.plan.rows]
    ranges = np.maximum(ranges, _LEAST_RANGE * ranges.mean())
    simplex = SimplexSolver(problem.a, problem.b, Start(values, prices, ranges, units))
    return graph.optimum(simplex), graph.network.arcs


def _by_scaling(graph: Graph, guess: Guess) -> tuple[Floats, Floats, int]:
    """Return values and prices that suit rounded masses, and the units for each point.

    A pivot of the simplex moves only what the thinnest arc of a long cycle holds. A path between
    rounded masses moves a whole unit, and each rounding leaves the next only local repairs.
    """
    few, size = sorted([len(graph.values), len(guess.prices)])
    # Where many points share each of a few, the simplex's tree is shallow and its pivots cheap.
    most = (few * sqrt(few / size) / _ROUNDED_POINTS) ** _UNITS_POWER
    if most <= 1:
        return graph.values, guess.prices, 1
    steps = ceil(log(most, _FINER))
    finer = max(round(most ** (1 / steps)), 2)
    paths = PathSolver(*_rounded(guess.plan, size), guess.prices, rescaled=True)
    for step in range(1, steps + 1):
        # A missing arc is cheap to bring in now, and dear once the units are small.
        graph.add_undercutting(paths.solve(graph.network))
        paths.rescale(*_rounded(guess.plan, finer**step * size))
    _, u, v = paths.solve(graph.network, _LAST_SCANS)
    return u, -v, finer**steps


def _rounded(plan: Plan, total: int) -> tuple[Ints, Ints]:
    """Return the masses of a plan in so many whole units, which its own arcs can therefore carry.

    Rounding the running sum keeps the error of any region, and not only of each point, small.
    """
    ends = plan.mass.cumsum()
    mass = np.diff(np.rint(ends * (total / ends[-1])).astype(np.int64), prepend=0)
    return group_masses(plan.rows, mass), group_masses(plan.columns, mass)
