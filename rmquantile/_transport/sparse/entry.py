"""Preparing a problem for the compiled solvers: units of mass, sides, and spatial order."""

from math import log2
from typing import NamedTuple

import numpy as np

from ..._base import Floats, Ints
from ..._geometry import Manifold
from ..plans import Plan, Solution
from .assignment import assign
from .costs import factor_table, flatten
from .multiscale import Side, solve_ordered
from .order import spatial_order, together

# Up to so many units of mass, scanning all pairs is the faster.
_FEW_UNITS = 300


class _Prepared(NamedTuple):
    """One side as the solver sees it. Piece k is part of distinct point `point[k]`."""

    side: Side
    point: Ints


def solve_sparse(manifold: Manifold, x: Floats, y: Floats, a: Ints, b: Ints) -> Solution:
    """Solve between distinct points, in linear memory, and check the result against every pair."""
    if a.sum() <= _FEW_UNITS:
        point = [np.arange(len(mass)).repeat(mass) for mass in (a, b)]
        flat = flatten(manifold, np.concatenate([x[point[0]], y[point[1]]]))
        return _on_points(assign(factor_table(manifold), *np.split(flat, 2)), *point)
    masses = a, b
    fit_rows = [_splits_into_units(mass, int(a.sum())) for mass in masses]
    whole_units = any(fit_rows)
    sides = _prepare(manifold, x, a, whole_units), _prepare(manifold, y, b, whole_units)
    # The rows search a tree of the columns. Its bounds are tight when the columns are the more
    # concentrated side, and a row's few arcs are enough when the rows are the lighter points.
    merit = [
        (fit, round(log2(len(p.point) / len(sides[0].point))), _spacing(p.side))
        for fit, p in zip(fit_rows, sides, strict=True)
    ]
    r = int(merit[1] > merit[0])
    tied = len(sides[1 - r].point) > len(masses[1 - r])
    solution = solve_ordered(manifold, sides[r].side, sides[1 - r].side, tied)
    return _on_points(solution.transposed() if r else solution, sides[0].point, sides[1].point)


def _on_points(solution: Solution, row_points: Ints, column_points: Ints) -> Solution:
    """Turn a solution between pieces into one between the points that they are part of."""
    (rows, columns, mass), *potentials = solution
    u, v = np.empty(row_points.max() + 1), np.empty(column_points.max() + 1)
    u[row_points], v[column_points] = potentials
    return Solution(Plan(row_points[rows], column_points[columns], mass), u, v)


def _splits_into_units(mass: Ints, total: int) -> bool:
    """Say whether these points can be cut into unit rows. Copies of a row need an arc each."""
    return total <= 2 * len(mass) and int(mass @ mass) <= 8 * total


def _prepare(manifold: Manifold, vectors: Floats, mass: Ints, whole_units: bool) -> _Prepared:
    point = np.repeat(np.arange(len(mass)), mass if whole_units else 1)
    vectors = together(manifold, vectors)
    flat = flatten(manifold, vectors)
    point = point[spatial_order(flat.take(point, axis=0))]
    mass = np.ones_like(point) if whole_units else mass[point]
    return _Prepared(Side(vectors.take(point, axis=0), flat.take(point, axis=0), mass), point)


def _spacing(side: Side) -> float:
    """Return the typical size of a cell of eight points, on a logarithmic scale."""
    stride = 8 * (1 + len(side.mass) // 2048)
    chords = side.vectors[7::stride] - side.vectors[:-7:stride]
    return float(np.log((chords * chords).sum(axis=1) + 1e-30).sum() / max(len(chords), 1))
