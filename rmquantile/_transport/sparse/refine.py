"""Solving one level exactly, by the method that suits its masses."""

import numpy as np

from ..._base import Floats, Ints
from ..plans import Plan, Solution, group_masses
from .arcs import Arcs, Network, add_pairs, empty_arcs
from .costs import tolerance
from .graph import Graph, Guess, Problem
from .paths import PathSolver
from .simplex import SimplexSolver

# Each rounding of the masses has so many times the units of the last.
_FINER = 3
# The simplex's work grows as the points over the units that each had, times the points. A further
# rounding saves more than it costs while that ratio is above this.
_POINTS_PER_UNIT = 200


def solve_complete(problem: Problem) -> tuple[Solution, Arcs]:
    """Solve a small problem on all of its pairs."""
    factors, rows, a, columns, b = problem
    n, m = len(a), len(b)
    arcs = empty_arcs(np.full(n, m))
    add_pairs(arcs, factors, rows, columns, *np.divmod(np.arange(n * m), m), 0)
    # Prices that make all columns equally dear on average are a good start.
    costs = arcs.cost[: n * m].reshape(n, m)
    prices = -costs.mean(axis=0)
    if a.max() == 1:
        return PathSolver(a, b, prices).solve(Network(arcs, m)), arcs
    values = costs + prices
    best = values.min(axis=1)
    simplex = _simplex(problem, best, prices, (values.max(axis=1) - best).mean(), False)
    return simplex.solve(Network(arcs, m)), arcs


def refine(problem: Problem, guess: Guess, n_arcs: int) -> tuple[Solution, Arcs]:
    """Solve on each row's `n_arcs` cheapest arcs, and on whichever others prove necessary."""
    graph = Graph(problem, guess, n_arcs)
    if problem.a.max() == 1:
        return graph.optimum(PathSolver(problem.a, problem.b, guess.prices)), graph.network.arcs
    values, prices, units = _by_scaling(graph, guess)
    simplex = _simplex(problem, values, prices, graph.range / units, close=units > _FINER)
    return graph.optimum(simplex), graph.network.arcs


def _by_scaling(graph: Graph, guess: Guess) -> tuple[Floats, Floats, int]:
    """Return values and prices that are optimal for rounded masses, and the units for each point.

    A pivot of the simplex moves only what the thinnest arc of a long cycle holds. A path between
    rounded masses moves a whole unit, and each rounding leaves the next only local repairs.
    """
    values, prices, finest = graph.values, guess.prices, 1
    few, size = sorted([len(values), len(prices)])
    # Where many points share each of a few, the simplex's tree is shallow and its pivots cheap.
    most, units = few * (few / size) ** 0.5 / _POINTS_PER_UNIT, 1
    while units <= most:
        masses = _rounded(guess.plan, units * size)
        if units == 1:
            paths = PathSolver(*masses, prices)
        else:
            paths.rescale(*masses)
        rough = paths.solve(graph.network)
        values, prices, finest = rough.u, -rough.v, units
        # A missing arc is cheap to bring in now, and dear once the units are small.
        if units == _FINER and units * _FINER <= most:
            while graph.add_undercutting(rough):
                rough = paths.solve(graph.network)
        units *= _FINER
    return values, prices, finest


def _rounded(plan: Plan, total: int) -> tuple[Ints, Ints]:
    """Return the masses of a plan in so many whole units, which its own arcs can therefore carry.

    Rounding the running sum keeps the error of any region, and not only of each point, small.
    """
    ends = plan.mass.cumsum()
    mass = np.diff(np.rint(ends * (total / ends[-1])).astype(np.int64), prepend=0)
    return group_masses(plan.rows, mass), group_masses(plan.columns, mass)


def _simplex(
    problem: Problem, values: Floats, prices: Floats, error: float, close: bool
) -> SimplexSolver:
    # A low penalty at first lets mass settle nearby, while the subtrees are still small.
    penalty = max(error / 8, 1e3 * tolerance(values, prices))
    return SimplexSolver(problem.a, problem.b, values, prices, penalty, close)
