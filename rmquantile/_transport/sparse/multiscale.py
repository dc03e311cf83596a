"""The multiscale scheme: solve a four times smaller problem, and start from its prices."""

from typing import NamedTuple

import numpy as np

from ..._base import Floats, Ints, inverse_permutation
from ..._geometry import Manifold
from ..plans import Plan, Solution, split, split_rows
from .arcs import Arcs
from .compiled import kernel
from .costs import factor_table, flatten, pair_cost
from .graph import Guess, Problem, partners
from .order import spatial_order, together
from .refine import refine, solve_complete

_GROUP = 4
_COARSEST = 64


class Side(NamedTuple):
    """Unit vectors in `spatial_order`, the same in flat coordinates, and their masses."""

    vectors: Floats
    flat: Floats
    mass: Ints


class _Level(NamedTuple):
    """A solved level. Its solution and arcs are on merged columns, and its plan on the side's."""

    problem: Problem
    solution: Solution
    arcs: Arcs
    plan: Plan
    #: The merged column of each of the side's points.
    merged: Ints


def solve_ordered(manifold: Manifold, rows: Side, columns: Side, tied: bool) -> Solution:
    """Solve with searches from the rows into a tree of the columns.

    Either every mass is 1, and then the columns may be `tied`, or the columns are distinct.
    """
    level = _solve_level(manifold, rows, columns, tied, True)
    return Solution(level.plan, level.solution.u, level.solution.v[level.merged])


def _solve_level(manifold: Manifold, rows: Side, columns: Side, tied: bool, final: bool = False) -> _Level:
    points, b, merged = columns.flat, columns.mass, np.arange(len(columns.mass))
    if tied:
        ties = manifold.ties(columns.vectors)
        points = flatten(manifold, together(manifold, ties.vectors))
        order = spatial_order(points)
        points, b, merged = (
            points[order],
            ties.counts[order],
            inverse_permutation(order)[ties.inverse],
        )
    problem = Problem(factor_table(manifold), rows.flat, rows.mass, points, b)
    if len(rows.mass) <= _COARSEST:
        solution, arcs = solve_complete(problem)
    else:
        coarse, groups, plan = _solve_coarser(manifold, rows, columns, tied)
        guess = _guess(problem, coarse, groups, plan._replace(columns=merged[plan.columns]))
        del coarse
        # Where many rows share each column, a row's choice lies among fewer of them.
        fewer = min(len(b) / len(rows.mass), 1) ** 0.25
        n_arcs = max(round(min(10 + 3 * manifold.dim, 32) * fewer), 6)
        solution, arcs = refine(problem, guess, n_arcs, final)
    plan = solution.plan
    if tied:
        plan = split_rows(plan.transposed(), merged, columns.mass).transposed()
    return _Level(problem, solution, arcs, plan, merged)


def _solve_coarser(
    manifold: Manifold, rows: Side, columns: Side, tied: bool
) -> tuple[_Level, Ints, Plan]:
    """Return the coarser level, each row's group in it, and its plan spread over the members."""
    whole_units = bool(rows.mass.max() == 1)
    size = _GROUP if len(columns.mass) > _COARSEST else 1
    row_groups, few_rows = _coarsen(manifold, rows, _GROUP, whole_units)
    column_groups, few_columns = _coarsen(manifold, columns, size, whole_units)
    coarse = _solve_level(manifold, few_rows, few_columns, tied)
    if not whole_units:
        plan = split(coarse.plan, row_groups, rows.mass, column_groups, columns.mass)
        return coarse, row_groups, plan
    # A coarse unit stands for one full group. The few points left over pair off with each other.
    plan = Plan(np.arange(len(rows.mass)), np.arange(len(rows.mass)), rows.mass)
    sent, taken = (ends[:, None] * _GROUP + np.arange(_GROUP) for ends in coarse.plan[:2])
    plan.columns[sent] = taken
    return coarse, row_groups, plan


def _coarsen(manifold: Manifold, side: Side, size: int, whole_units: bool) -> tuple[Ints, Side]:
    """Replace each run of `size` points, which is a cell of the k-d tree, by its centroid."""
    starts = np.arange(0, len(side.mass) - size + 1, size)
    groups = np.minimum(np.arange(len(side.mass)) // size, len(starts) - 1)
    totals = np.add.reduceat(side.mass, starts)
    sums = np.add.reduceat(side.vectors * side.mass[:, None], starts)
    centroids = manifold.normalize(sums / totals[:, None])
    mass = side.mass[starts] if whole_units else totals
    return groups, Side(centroids, flatten(manifold, centroids), mass)


class _Slope(NamedTuple):
    """A coarse level's rows with their values, and their neighbours: holders[arcs.column]."""

    rows: Floats
    values: Floats
    arcs: Arcs
    holders: Ints
    #: The last column for which each row was tried.
    tried: Ints


def _guess(problem: Problem, coarse: _Level, groups: Ints, plan: Plan) -> Guess:
    anchors, solution = coarse.problem.rows, coarse.solution
    guess = Guess(np.empty(len(problem.b)), anchors, np.empty_like(problem.b), plan)
    guess.partners[plan.columns] = groups[plan.rows]
    slope = _Slope(anchors, solution.u, coarse.arcs, partners(solution), np.full(len(anchors), -1))
    _climb(problem.factors, problem.columns, slope, guess.partners, guess.prices)
    return guess


@kernel
def _climb(factors: Ints, columns: Floats, slope: _Slope, partner: Ints, prices: Floats) -> None:
    """Price each column at the most that a coarse row would pay: the c-transform of its values.

    The maximum is found by walking uphill from the column's partner, which moves along.
    """
    for j in range(len(columns)):
        best, here = partner[j], -1
        price = slope.values[best] - pair_cost(factors, slope.rows, best, columns, j)
        while here != best:
            here = best
            for a in range(slope.arcs.start[here], slope.arcs.stop[here]):
                i = slope.holders[slope.arcs.column[a]]
                if slope.tried[i] != j:
                    slope.tried[i] = j
                    offer = slope.values[i] - pair_cost(factors, slope.rows, i, columns, j)
                    if offer > price:
                        price, best = offer, i
        partner[j], prices[j] = best, price
