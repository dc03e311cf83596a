"""Preparing a problem for the multiscale scheme: ties, the choice of sides, and spatial order."""

from math import log2
from typing import NamedTuple

import numpy as np

from ..._base import Floats, Ints
from ..._geometry import Manifold, Ties
from ..plans import Plan, Solution, group_masses, split
from .costs import factor_table, flatten
from .multiscale import Side, solve_ordered
from .order import spatial_order, together
from .refine import partners
from .search import Query, cheapest_arcs, open_sieve
from .tree import build_tree, fit_floor


class _Prepared(NamedTuple):
    """One side as the solver sees it. Piece k is part of distinct point `point[k]`."""

    side: Side
    point: Ints


def solve_sparse(manifold: Manifold, x: Floats, y: Floats, a: Ints, b: Ints) -> Solution:
    """Solve exactly, in linear memory. The result has been checked against every pair."""
    ties = manifold.ties(x), manifold.ties(y)
    masses = group_masses(ties[0].inverse, a), group_masses(ties[1].inverse, b)
    fit_rows = [_splits_into_units(mass, int(a.sum())) for mass in masses]
    whole_units = any(fit_rows)
    sides = [_prepare(manifold, t, mass, whole_units) for t, mass in zip(ties, masses, strict=True)]
    inverse = [t.inverse for t in ties]
    del ties  # frees their vectors for the length of the solve
    # The rows search a tree of the columns. Its bounds are tight when the columns are the more
    # concentrated side, and a row's few arcs are enough when the rows are the lighter points.
    merit = [
        (fit, round(log2(len(p.point) / len(sides[0].point))), _spacing(p.side))
        for fit, p in zip(fit_rows, sides, strict=True)
    ]
    r = int(merit[1] > merit[0])
    tied = len(sides[1 - r].point) > len(masses[1 - r])
    solution = solve_ordered(manifold, sides[r].side, sides[1 - r].side, tied)
    (rows, columns, mass), *potentials = solution.transposed() if r else solution
    u, v = (np.empty(len(m)) for m in masses)
    u[sides[0].point], v[sides[1].point] = potentials
    plan = Plan(sides[0].point[rows], sides[1].point[columns], mass)
    plan = split(plan, inverse[0], a, inverse[1], b)
    return Solution(plan, u[inverse[0]], v[inverse[1]])


def _splits_into_units(mass: Ints, total: int) -> bool:
    """Say whether these points can be cut into unit rows. Copies of a row need an arc each."""
    return total <= 2 * len(mass) and int(mass @ mass) <= 8 * total


def _prepare(manifold: Manifold, ties: Ties, mass: Ints, whole_units: bool) -> _Prepared:
    point = np.repeat(np.arange(len(mass)), mass if whole_units else 1)
    vectors = together(manifold, ties.vectors)
    flat = flatten(manifold, vectors)
    point = point[spatial_order(flat.take(point, axis=0))]
    mass = np.ones_like(point) if whole_units else mass[point]
    return _Prepared(Side(vectors.take(point, axis=0), flat.take(point, axis=0), mass), point)


def _spacing(side: Side) -> float:
    """Return the typical size of a cell of eight points, on a logarithmic scale."""
    stride = 8 * (1 + len(side.mass) // 2048)
    chords = side.vectors[7::stride] - side.vectors[:-7:stride]
    return float(np.log((chords * chords).sum(axis=1) + 1e-30).sum() / max(len(chords), 1))


def largest_violation(manifold: Manifold, x: Floats, y: Floats, solution: Solution) -> float:
    """Return the most by which u[i] + v[j] exceeds the cost of any pair, or 0."""
    rows, columns = flatten(manifold, x), flatten(manifold, y)
    row_order, order = spatial_order(rows), spatial_order(columns)
    tree, prices = build_tree(factor_table(manifold), columns[order]), -solution.v[order]
    floor = fit_floor(tree, prices, rows, partners(solution)[order])
    query = Query(rows, row_order, 1, solution.u, open_sieve(len(x), len(y)))
    arcs = cheapest_arcs(tree, floor, query)
    i = np.flatnonzero(arcs.stop > arcs.start)
    values = arcs.cost[arcs.start[i]] + prices[arcs.column[arcs.start[i]]]
    return float((solution.u[i] - values).max(initial=0))
