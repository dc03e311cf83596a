"""Solving one level exactly."""

from typing import NamedTuple

import numpy as np

from ..._base import Floats, Ints, Progress
from ..plans import Plan, Solution, group_masses
from ..result import NOT_OPTIMAL
from .arcs import Arcs, listed_arcs, union
from .compiled import HUGE
from .costs import tolerance
from .paths import PathSolver
from .lanes import LANES
from .search import Query, Sieve, cheapest_arcs, open_sieve
from .simplex import SimplexSolver
from .tree import Floor, Tree, build_tree, fit_floor

_MAX_ROUNDS = 500


class Problem(NamedTuple):
    """Rows and columns in flat coordinates and in spatial order, with their masses."""

    factors: Ints
    rows: Floats
    a: Ints
    columns: Floats
    b: Ints


class Guess(NamedTuple):
    """Prices for the columns, a point `anchors[partners[j]]` that wants each, and any full plan."""

    prices: Floats
    anchors: Floats
    partners: Ints
    plan: Plan


def solve_complete(problem: Problem) -> tuple[Solution, Arcs]:
    """Solve a small problem on all of its pairs."""
    n, m = len(problem.a), len(problem.b)
    pairs = np.divmod(np.arange(n * m), m)
    arcs = listed_arcs(problem.factors, problem.rows, problem.columns, *pairs)
    # Prices that make all columns equally dear on average are a good start.
    costs = arcs.cost.reshape(n, m)
    prices = -costs.mean(axis=0)
    if problem.a.max() == 1:
        return PathSolver(problem.a, problem.b, prices).solve(arcs), arcs
    values = costs + prices
    best = values.min(axis=1)
    penalty = _penalty(best, values.max(axis=1), prices)
    return SimplexSolver(problem.a, problem.b, best, prices, penalty).solve(arcs), arcs


X = dict(q0=1, pre=4, end=0.5, coarse=500, precheck=500, pen=1)


def refine(problem: Problem, guess: Guess, n_arcs: int, final: bool = True) -> tuple[Solution, Arcs]:
    """Solve on each row's `n_arcs` cheapest arcs, and add arcs until no pair undercuts the result.

    The guessed plan's arcs join the graph, so that it always holds a complete plan.
    """
    a, b = problem.a, problem.b
    graph = _Graph(problem, guess, n_arcs)
    rounds = _MAX_ROUNDS if final else X["coarse"]
    if a.max() == 1:
        return graph.optimum(PathSolver(a, b, guess.prices), rounds), graph.arcs
    size, units = max(len(a), len(b)), X["q0"]
    paths = PathSolver(*_rounded(guess.plan, units * size), guess.prices)
    rough = paths.solve(graph.arcs)
    while units < X["end"] * size**0.5:
        units *= 4
        paths.rescale(*_rounded(guess.plan, units * size))
        rough = graph.optimum(paths, min(rounds, X["precheck"]) if units == X["pre"] else 0)
    del paths
    penalty = max(X["pen"] * graph.penalty / units, 1e3 * tolerance(rough.u, rough.v))
    return graph.optimum(SimplexSolver(a, b, rough.u, -rough.v, penalty), rounds), graph.arcs


def _rounded(plan: Plan, total: int) -> tuple[Ints, Ints]:
    ends = plan.mass.cumsum()
    mass = np.diff(np.rint(ends * (total / ends[-1])).astype(np.int64), prepend=0)
    return group_masses(plan.rows, mass), group_masses(plan.columns, mass)


class _Graph:
    def __init__(self, problem: Problem, guess: Guess, n_arcs: int) -> None:
        factors, rows, _, columns, _ = problem
        n, m, prices = len(rows), len(columns), guess.prices
        self._rows, self._tree, self._prices = rows, build_tree(factors, columns), prices
        floor = fit_floor(self._tree, prices, guess.anchors, guess.partners)
        query = Query(rows, np.arange(n), min(n_arcs, m), np.full(n, HUGE), open_sieve(n, m))
        arcs = cheapest_arcs(self._tree, floor, query)
        # No column outside row i's arcs has a value below proven[i], at the guessed prices.
        best, self._proven = (
            arcs.cost[a] + prices[arcs.column[a]] for a in (arcs.start, arcs.stop - 1)
        )
        self.penalty = _penalty(best, self._proven, prices)
        self.arcs = union(arcs, listed_arcs(factors, rows, columns, *guess.plan[:2]), m)

    def optimum(self, solver: PathSolver | SimplexSolver, rounds: int) -> Solution:
        rows, tree, n = self._rows, self._tree, len(self._rows)
        packet = np.arange(n) // LANES
        troubled = np.zeros(packet[-1] + 1, dtype=bool)
        for k in range(_MAX_ROUNDS):
            Progress.pulse(f"{n:,} points")
            solution = solver.solve(self.arcs)
            if k >= rounds:
                return solution
            enough = solution.u - tolerance(solution.u, solution.v)
            sieve = Sieve(-solution.v - self._prices, enough - self._proven)
            if sieve.needs.max() <= sieve.rises.min():
                return solution
            floor = fit_floor(tree, -solution.v, rows, partners(solution))
            # Arcs go missing in the same places again, so all rows are checked only once those pass.
            for among in [troubled, ~troubled] if troubled.any() else [~troubled]:
                chosen = among[packet].nonzero()[0]
                missed = _undercutting(tree, floor, Query(rows, chosen, 4, enough, sieve))
                wrong = missed.stop > missed.start
                if wrong.any():
                    break
            else:
                return solution
            troubled[packet[wrong]] = True
            self.arcs = union(self.arcs, missed, len(self._prices))
        raise RuntimeError(NOT_OPTIMAL)


def partners(solution: Solution) -> Ints:
    """Return, for each column, one row that sends it mass."""
    rows = np.zeros(len(solution.v), dtype=np.int64)
    rows[solution.plan.columns] = solution.plan.rows
    return rows


def _penalty(best: Floats, worst: Floats, prices: Floats) -> float:
    # A low penalty at first lets mass settle nearby, while the subtrees are still small.
    return max(float((worst - best).mean()) / 8, 1e3 * tolerance(best, prices))


def _undercutting(tree: Tree, floor: Floor, query: Query) -> Arcs:
    """Answer the query, and ask for more arcs of the rows that may have more."""
    arcs = cheapest_arcs(tree, floor, query)
    while True:
        full = query.chosen[(arcs.stop - arcs.start)[query.chosen] >= query.n_arcs]
        query = query._replace(chosen=full, n_arcs=4 * query.n_arcs)
        # Memory stays linear: the more rows are wrong, the fewer arcs each one gets.
        if not 0 < query.n_arcs * len(full) <= 16 * len(query.rows):
            return arcs
        arcs = union(arcs, cheapest_arcs(tree, floor, query), len(floor.prices))
