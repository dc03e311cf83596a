"""Solving one level, with the solver that suits its masses."""

import numpy as np

from ..._base import Floats, Ints
from ..plans import Plan, Solution, group_masses
from .arcs import Arcs, Network, add_pairs, empty_arcs
from .costs import tolerance
from .graph import Graph, Guess, Problem
from .paths import PathSolver
from .simplex import SimplexSolver

X = dict(q0=1, pre=4, end=0.25, coarse=0, precheck=1, pen=1, cend=.25,g=4)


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
    simplex = _simplex(problem, best, prices, (values.max(axis=1) - best).mean())
    return simplex.solve(Network(arcs, m)), arcs


def refine(problem: Problem, guess: Guess, n_arcs: int, final: bool = True) -> tuple[Solution, Arcs]:
    a, b = problem.a, problem.b
    graph = Graph(problem, guess, n_arcs)
    def opt(solver, rounds):
        s = solver.solve(graph.network)
        for _ in range(rounds):
            if not graph.add_undercutting(s): break
            s = solver.solve(graph.network)
        return s
    rounds = 500 if final else X["coarse"]
    if a.max() == 1:
        return opt(PathSolver(a, b, guess.prices), rounds), graph.network.arcs
    size, units = max(len(a), len(b)), X["q0"]
    paths = PathSolver(*_rounded(guess.plan, units * size), guess.prices)
    rough = opt(paths, min(rounds, X["precheck"]) if units == X["pre"] else 0)
    while units < X["end" if final else "cend"] * size**0.5:
        units *= X["g"]
        paths.rescale(*_rounded(guess.plan, units * size))
        rough = opt(paths, min(rounds, X["precheck"]) if units == X["pre"] else 0)
    del paths
    return opt(_simplex(problem, rough.u, -rough.v, X["pen"] * graph.range / units), rounds), graph.network.arcs


def _rounded(plan: Plan, total: int) -> tuple[Ints, Ints]:
    ends = plan.mass.cumsum()
    mass = np.diff(np.rint(ends * (total / ends[-1])).astype(np.int64), prepend=0)
    return group_masses(plan.rows, mass), group_masses(plan.columns, mass)


def _simplex(problem: Problem, values: Floats, prices: Floats, error: float) -> SimplexSolver:
    # A low penalty at first lets mass settle nearby, while the subtrees are still small.
    penalty = max(error / 8, 1e3 * tolerance(values, prices))
    return SimplexSolver(problem.a, problem.b, values, prices, penalty)
