"""The multiscale scheme: solve a four times smaller problem, and start from its prices."""

from typing import NamedTuple

import numpy as np

from ..._base import Floats, Ints, inverse_permutation
from ..._geometry import Manifold
from ..plans import Plan, Solution, split, split_rows
from .arcs import Arcs
from .costs import factor_table, flatten
from .graph import Guess, Problem
from .order import spatial_order, together
from .prices import best_offers
from .refine import refine, solve_complete

_GROUP = 4
_COARSEST = 64
# With so many arcs in a row, few more are needed. A quarter more or less changes the time little.
_ARCS, _ARCS_PER_DIMENSION, _FEWEST_ARCS, _MOST_ARCS = 6, 5, 6, 40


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
    level = _solve_level(manifold, rows, columns, tied)
    return Solution(level.plan, level.solution.u, level.solution.v[level.merged])


def _solve_level(manifold: Manifold, rows: Side, columns: Side, tied: bool) -> _Level:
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
        usual = min(_ARCS + _ARCS_PER_DIMENSION * manifold.dim, _MOST_ARCS)
        n_arcs = max(round(usual * fewer), _FEWEST_ARCS)
        solution, arcs = refine(problem, guess, n_arcs)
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
    """Replace each run of `size` points, which is a cell of the tree, by its centroid."""
    starts = np.arange(0, len(side.mass) - size + 1, size)
    groups = np.minimum(np.arange(len(side.mass)) // size, len(starts) - 1)
    totals = np.add.reduceat(side.mass, starts)
    sums = np.add.reduceat(side.vectors * side.mass[:, None], starts)
    centroids = manifold.normalize(sums / totals[:, None])
    mass = side.mass[starts] if whole_units else totals
    return groups, Side(centroids, flatten(manifold, centroids), mass)


def _guess(problem: Problem, coarse: _Level, groups: Ints, plan: Plan) -> Guess:
    anchors, starts = coarse.problem.rows, np.empty_like(problem.b)
    starts[plan.columns] = groups[plan.rows]
    prices, bidders = best_offers(
        problem.factors, problem.columns, anchors, coarse.solution, coarse.arcs, starts
    )
    return Guess(prices, anchors, bidders, plan)
