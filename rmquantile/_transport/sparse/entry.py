"""Preparing a problem for the multiscale scheme: units of mass, sides, and spatial order."""

from math import log2
from typing import NamedTuple

import numpy as np

from ..._base import Floats, Ints
from ..._geometry import Manifold
from ..plans import Plan, Solution
from .costs import flatten
from .multiscale import Side, solve_ordered
from .order import spatial_order, together


class _Prepared(NamedTuple):
    """One side as the solver sees it. Piece k is part of distinct point `point[k]`."""

    side: Side
    point: Ints


def solve_sparse(manifold: Manifold, x: Floats, y: Floats, a: Ints, b: Ints) -> Solution:
    """Solve between distinct points, in linear memory, and check the result against every pair."""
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
    (rows, columns, mass), *potentials = solution.transposed() if r else solution
    u, v = (np.empty(len(m)) for m in masses)
    u[sides[0].point], v[sides[1].point] = potentials
    return Solution(Plan(sides[0].point[rows], sides[1].point[columns], mass), u, v)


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
