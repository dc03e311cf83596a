"""Plans, and the whole-number masses in which the solvers keep every sum exact."""

from math import gcd
from typing import NamedTuple

import numpy as np

from .._base import Floats, Ints, inverse_permutation

# Weights with no small common unit are rounded to this many parts of the whole.
_PARTS = 1 << 60


class Plan(NamedTuple):
    """Entry k moves `mass[k]` from row `rows[k]` to column `columns[k]`."""

    rows: Ints
    columns: Ints
    mass: np.ndarray

    def transposed(self) -> "Plan":
        return Plan(self.columns, self.rows, self.mass)

    def in_order(self) -> "Plan":
        """Return the plan sorted by row and then by column, with one entry for a pair."""
        pairs = self.rows * (self.columns.max() + 1) + self.columns
        order = pairs.argsort()
        pairs = pairs[order]
        starts = np.append(0, (pairs[1:] != pairs[:-1]).nonzero()[0] + 1)
        firsts, mass = order[starts], np.add.reduceat(self.mass[order], starts)
        return Plan(self.rows[firsts], self.columns[firsts], mass)


class Solution(NamedTuple):
    """A plan and its potentials: u[i] + v[j] ≤ cost(i, j), with equality on the plan."""

    plan: Plan
    u: Floats
    v: Floats

    def transposed(self) -> "Solution":
        return Solution(self.plan.transposed(), self.v, self.u)


def whole_masses(a: np.ndarray, b: np.ndarray) -> tuple[Ints, Ints]:
    """Turn two sets of weights into positive integers with the same total.

    Counts, and any multiples of the smallest weight, stay exact. A weight of zero becomes one
    part in 2⁶⁰, which moves no digit of the cost and gives its point a potential like any other.
    """
    counts_a, counts_b = _counts(a), _counts(b)
    if counts_a is not None and counts_b is not None:
        total_a, total_b = int(counts_a.sum()), int(counts_b.sum())
        common = gcd(total_a, total_b)
        if total_a * total_b // common <= _PARTS:
            return counts_a * (total_b // common), counts_b * (total_a // common)
    return _parts(a), _parts(b)


def _counts(weights: np.ndarray) -> Ints | None:
    smallest, largest = weights.min(), weights.max()
    if smallest <= largest * 1e-9:
        return None
    if smallest == largest:
        return np.ones(len(weights), dtype=np.int64)
    for ratios in (weights / smallest, weights):
        counts = np.rint(ratios)
        if counts.max() < 1e9 and (np.abs(ratios - counts) <= 1e-15 * ratios).all():
            return counts.astype(np.int64)
    return None


def _parts(weights: np.ndarray) -> Ints:
    shares = weights / weights.max()
    parts = np.maximum(shares * (_PARTS / shares.sum()), 1).astype(np.int64)
    parts[parts.argmax()] += _PARTS - parts.sum()
    return parts


def staircase(a: Ints, b: Ints) -> Plan:
    """Return the plan that pours the masses `a` into the masses `b`, both in order."""
    ends = np.concatenate([[0], a.cumsum(), b.cumsum()])
    order = ends.argsort(kind="stable")
    ends = ends[order]
    mass = ends[1:] - ends[:-1]
    steps = mass.nonzero()[0]
    # So many rows and columns have ended before each step.
    columns = (order > len(a)).cumsum()[steps]
    return Plan(steps - columns, columns, mass[steps])


def split(plan: Plan, row_groups: Ints, a: Ints, column_groups: Ints, b: Ints) -> Plan:
    """Turn a plan between groups into one between their members.

    Member i of the rows has the mass a[i] and belongs to the plan's row `row_groups[i]`.
    """
    return split_rows(split_rows(plan.transposed(), column_groups, b).transposed(), row_groups, a)


def split_rows(plan: Plan, groups: Ints, masses: Ints) -> Plan:
    """Do the same for the rows alone."""
    if len(groups) == groups.max() + 1:  # every group has one member
        return Plan(inverse_permutation(groups)[plan.rows], plan.columns, plan.mass)
    members, entries = groups.argsort(kind="stable"), plan.rows.argsort(kind="stable")
    poured = staircase(masses[members], plan.mass[entries])
    return Plan(members[poured.rows], plan.columns[entries[poured.columns]], poured.mass)


def group_masses(groups: Ints, masses: Ints) -> Ints:
    """Add up the masses in each group."""
    totals = np.zeros(groups.max() + 1, dtype=np.int64)
    np.add.at(totals, groups, masses)
    return totals
