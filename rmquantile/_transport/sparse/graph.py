"""The arcs of one level: each row's cheapest at first, and then whichever undercut a solution."""

from typing import NamedTuple, Protocol

import numpy as np

from ..._base import Floats, Ints, Progress
from ..plans import Plan, Solution
from ..result import NOT_OPTIMAL
from .arcs import Arcs, Network, add_pairs, empty_arcs, union
from .compiled import HUGE
from .costs import tolerance
from .frontier import MOST_NODES, Frontier
from .search import Query, cheapest_arcs, find_arcs
from .sieve import Clearance, open_sieve, sieve_of
from .tree import Floor, Tree, build_tree, fit_floor

_MAX_ROUNDS = 500
# A check asks for so many arcs of a row, and for so many times more where it gets them all.
_ARCS_ADDED = 4
# Fewer than this share of the rows are packed anew, though they then start from the root.
_MANY = 1 / 4


class Problem(NamedTuple):
    """Rows and columns in flat coordinates and in spatial order, with their masses."""

    factors: Ints
    rows: Floats
    a: Ints
    columns: Floats
    b: Ints


class Guess(NamedTuple):
    """Prices for the columns, a point `anchors[partners[j]]` that wants each, and any full plan.

    Each anchor stands for an equal run of the rows.
    """

    prices: Floats
    anchors: Floats
    partners: Ints
    plan: Plan


class Solver(Protocol):
    def solve(self, network: Network) -> Solution:
        """Return the best plan on the arcs, which must hold a complete one."""


class Graph:
    """Starts from each row's `n_arcs` cheapest, the bids, and the plan that completes them."""

    def __init__(self, problem: Problem, guess: Guess, n_arcs: int) -> None:
        factors, rows, _, columns, _ = problem
        n, m, prices = len(rows), len(columns), guess.prices
        self._rows, self._tree, n_arcs = rows, build_tree(factors, columns), min(n_arcs, m)
        floor = fit_floor(self._tree, prices, guess.anchors, guess.partners)
        self._frontier = Frontier.at_root(n, min(len(self._tree.span) // 2, MOST_NODES))
        sieve = open_sieve(self._tree, n)
        query = Query(rows, np.arange(n), n_arcs, np.full(n, HUGE), sieve, self._frontier)
        i, j = np.concatenate([guess.plan[:2], _bids(guess, n)], axis=1)
        arcs = empty_arcs(n_arcs + np.bincount(i, minlength=n))
        find_arcs(self._tree, floor, query, arcs)
        best, last = (arcs.cost[a] + prices[arcs.column[a]] for a in (arcs.start, arcs.stop - 1))
        add_pairs(arcs, factors, rows, columns, i, j, np.full(m, -1))
        self.network = Network(arcs, m)
        #: At the guessed prices, each row's value and the rise from there to its last arc.
        self.values, self.ranges = best, last - best
        self._first = self._latest = Clearance(prices, last)
        self._checks = 0

    def optimum(self, solver: Solver) -> Solution:
        """Solve, and add arcs until no pair undercuts the solution."""
        for _ in range(_MAX_ROUNDS):
            solution = solver.solve(self.network)
            if not self.add_undercutting(solution):
                return solution
        raise RuntimeError(NOT_OPTIMAL)

    def add_undercutting(self, solution: Solution) -> bool:
        """Add pairs that undercut these potentials, and return whether there were any."""
        Progress.pulse(f"{len(self._rows):,} points")
        # The solvers may leave half the tolerance. Each check allows a little more than the last,
        # so that rounding error alone does not undo what that one cleared.
        allowed = 1 - 0.4 / (1 + self._checks)
        self._checks += 1
        now = Clearance(-solution.v, solution.u - allowed * tolerance(solution.u, solution.v))
        sieve, chosen = sieve_of(self._tree, now, self._first, self._latest)
        if not len(chosen):
            return False
        floor = fit_floor(self._tree, now.prices, self._rows, partners(solution))
        frontier = Frontier.at_root(len(chosen))
        if len(chosen) >= _MANY * len(self._rows):
            chosen, frontier = np.arange(len(self._rows)), self._frontier
        query = Query(self._rows, chosen, _ARCS_ADDED, now.values, sieve, frontier)
        missed = _all_below(self._tree, floor, query)
        wrong = missed.stop > missed.start
        # A row that missed some pairs may miss more.
        self._latest = Clearance(now.prices, np.where(wrong, -HUGE, now.values))
        if found := bool(wrong.any()):
            self.network.add(missed)
        return found


def _bids(guess: Guess, n_rows: int) -> Ints:
    """Return the pairs of each column with the rows of its anchor.

    Between two modes a row's cheapest arcs all go to one of them. These pairs join the modes, so
    that the first solution does not put a wrong step between their prices.
    """
    run, order = n_rows // len(guess.anchors), guess.partners.argsort(kind="stable")
    rows = run * guess.partners[order] + np.arange(run)[:, None]
    return np.array([rows.ravel(), np.tile(order, run)])


def partners(solution: Solution) -> Ints:
    """Return, for each column, one row that sends it mass; if it has none, a neighbour's."""
    rows = np.full(len(solution.v), -1)
    rows[solution.plan.columns] = solution.plan.rows
    if rows.min() < 0:
        served = (rows >= 0).nonzero()[0]
        rows = rows[served[(np.cumsum(rows >= 0) - 1).clip(0)]]
    return rows


def _all_below(tree: Tree, floor: Floor, query: Query) -> Arcs:
    """Answer the query, and ask for more arcs of the rows that may have more."""
    arcs = cheapest_arcs(tree, floor, query)
    while True:
        full = query.chosen[(arcs.stop - arcs.start)[query.chosen] >= query.n_arcs]
        more, frontier = _ARCS_ADDED * query.n_arcs, Frontier.at_root(len(full))
        query = query._replace(chosen=full, n_arcs=more, frontier=frontier)
        # Memory stays linear: the more rows are wrong, the fewer arcs each one gets.
        if not 0 < query.n_arcs * len(full) <= 16 * len(query.rows):
            return arcs
        arcs = union(arcs, cheapest_arcs(tree, floor, query), len(tree.points))
