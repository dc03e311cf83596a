"""Transport in one dimension: the sorted order on the line, and a cyclic shift of it on the circle.

Unroll the target periodically along the line. Pouring the sorted source into it from some
offset gives a plan whose cost is convex in the offset, so bisection on the slope finds the best.
"""

from collections.abc import Callable
from math import log

import numpy as np

from .._base import Floats, Ints, inverse_permutation
from .plans import Plan, Solution, staircase

_TURN = 2 * np.pi
# Each pass of the check takes this many times the rows, and reads every column about as often.
_BRANCHES = 4


def solve_circle(source: Floats, target: Floats, a: Ints, b: Ints) -> Solution:
    """Solve between unit vectors of the plane."""
    return _in_order(_solve_sorted_circle, _coordinate(source), _coordinate(target), a, b)


def solve_line(source: Floats, target: Floats, a: Ints, b: Ints) -> Solution:
    """Solve between two columns of numbers."""
    return _in_order(_solve_sorted_line, source[:, 0], target[:, 0], a, b)


def largest_violation(source: Floats, target: Floats, u: Floats, v: Floats) -> float:
    """Return the most by which u[i] + v[j] exceeds the cost of any pair.

    Whatever v is, a row further right has its cheapest column further right. So the answers of a
    few rows confine those of the rows between them.
    """
    x, y = _coordinate(source), _coordinate(target)
    rows, columns = x.argsort(), y.argsort()
    x, u, y, v = x[rows], u[rows], y[columns], v[columns]
    if source.shape[1] == 2:
        y, v = np.concatenate([y - _TURN, y, y + _TURN]), np.tile(v, 3)
    worst, limits = 0.0, np.array([0, len(y) - 1])
    for power in reversed(range(int(log(len(x) + 0.5, _BRANCHES)) + 1)):
        stride = _BRANCHES**power
        gaps = np.arange(len(x[::stride])) // _BRANCHES
        counts = limits[gaps + 1] - limits[gaps] + 1
        starts = counts.cumsum() - counts
        j = np.arange(counts.sum()) + (limits[gaps] - starts).repeat(counts)
        values = (x[::stride].repeat(counts) - y[j]) ** 2 / 2 - v[j]
        least = np.minimum.reduceat(values, starts)
        worst = max(worst, float((u[::stride] - least).max()))
        cheapest = np.maximum.reduceat(j * (values == least.repeat(counts)), starts)
        # Rounding error can put columns of equal value out of order.
        limits = np.append(np.maximum.accumulate(cheapest), len(y) - 1)
    return worst


def _coordinate(points: Floats) -> Floats:
    return np.arctan2(points[:, 1], points[:, 0]) if points.shape[1] == 2 else points[:, 0]


def _in_order(solver: Callable[..., Solution], x: Floats, y: Floats, a: Ints, b: Ints) -> Solution:
    rows, columns = np.argsort(x, kind="stable"), np.argsort(y, kind="stable")
    (i, j, mass), u, v = solver(x[rows], y[columns], a[rows], b[columns])
    plan = Plan(rows[i], columns[j], mass)
    return Solution(plan, u[inverse_permutation(rows)], v[inverse_permutation(columns)])


def _solve_sorted_line(x: Floats, y: Floats, a: Ints, b: Ints) -> Solution:
    """The source that fills the last of a target is indifferent between it and the next."""
    plan, gaps = staircase(a, b), np.diff(y)
    crossing = x[np.searchsorted(np.cumsum(a), np.cumsum(b)[:-1])]
    v = np.append(0, np.cumsum(gaps * (y[:-1] - crossing + gaps / 2)))
    u = np.empty(len(x))
    u[plan.rows] = (x[plan.rows] - y[plan.columns]) ** 2 / 2 - v[plan.columns]
    return Solution(plan, u, v)


def _solve_sorted_circle(x: Floats, y: Floats, a: Ints, b: Ints) -> Solution:
    ends_a, ends_b = np.cumsum(a), np.cumsum(b)
    total = int(ends_a[-1])
    gaps = np.diff(y, append=y[0] + _TURN)

    def rises(offset: int) -> Floats:
        """Return cost(y[k + 1]) − cost(y[k]) for the source whose mass is about to cross there."""
        turns, position = np.divmod(ends_b - 1 - offset, total)
        crossing = x[np.searchsorted(ends_a, position, side="right")] + _TURN * turns
        return gaps * (y + gaps / 2 - crossing)

    # No point moves more than half a turn, so the best offset is within one turn of zero.
    low, high = -total - 1, total + 1
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (low, middle) if rises(middle).sum() >= 0 else (middle, high)
    # Either set of rises, and any blend of them, fits the plan. One blend closes the loop.
    before, after = rises(low), rises(high)
    spread = after.sum() - before.sum()
    steps = after if spread <= 0 else after - (after - before) * (after.sum() / spread)
    # What rounding leaves open is shared out, so that no single pair is off by all of it.
    v = np.cumsum(steps - steps.mean()) - (steps - steps.mean())
    plan = _shifted_plan(a, b, ends_b, high % total)
    u = np.empty(len(x))
    difference = x[plan.rows] - y[plan.columns]
    u[plan.rows] = (difference - _TURN * np.rint(difference / _TURN)) ** 2 / 2 - v[plan.columns]
    return Solution(plan, u, v)


def _shifted_plan(a: Ints, b: Ints, ends_b: Ints, offset: int) -> Plan:
    first = np.searchsorted(ends_b, offset, side="right")
    columns = (first + np.arange(len(b) + 1)) % len(b)
    masses = b[columns]
    masses[0] = ends_b[first] - offset
    masses[-1] -= masses[0]
    poured = staircase(a, masses)
    return Plan(poured.rows, columns[poured.columns], poured.mass)
