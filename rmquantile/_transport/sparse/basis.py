"""The spanning tree of the network simplex, and its pivot."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..._base import Floats, Ints
from .compiled import HUGE, U, step


class Basis(NamedTuple):
    """A tree over the rows, then the columns, then an artificial root, which is its own parent.

    Mass runs from rows to columns, so up the arc from a row to its parent and down the arc to a
    column. The tree stays strongly feasible (an arc without flow points up), which rules out
    cycling.
    """

    n_rows: int
    parent: NDArray[np.int32]
    #: On the arc to the parent: the flow, and how far the node's potential exceeds the parent's.
    flow: Ints
    excess: Floats
    #: A row's value or a column's price. Pivots leave it stale, until `set_potentials`.
    potential: Floats
    #: The nodes, with parents mostly before their children, and room for two more such lists.
    order: NDArray[np.int32]
    #: The walks up from an arc's row and from its column: their nodes, and the excess so far.
    path: NDArray[np.int32]
    climbed: Floats
    #: When a walk last met each node. A row's walk has the even times, and a column's the odd.
    met: NDArray[np.int32]


def star_basis(a: Ints, b: Ints, potentials: Floats) -> Basis:
    """Return the basis in which all mass runs through the root."""
    root = len(potentials)
    order, path = np.empty((3, root), np.int32), np.empty((2, root + 1), np.int32)
    order[0] = np.arange(root)
    flow, excess = np.concatenate([a, b, [0]]), np.append(potentials, 0)
    parent, met = np.full(root + 1, root, np.int32), np.full(root + 1, -1, np.int32)
    return Basis(
        len(a), parent, flow, excess, excess.copy(), order, path, np.empty(path.shape), met
    )


@step
def set_potentials(basis: Basis) -> int:
    """Add up the excesses from the root down, and return how many of its arcs carry flow."""
    root, potential, order = U(len(basis.parent) - 1), basis.potential, basis.order
    wet = 0
    for x in range(root):
        potential[x], order[1, x], basis.met[x] = HUGE, order[0, x], -1
        wet += (U(basis.parent[x]) == root) & (basis.flow[x] > 0)
    potential[root], basis.met[root], done = 0.0, -1, U(0)
    for k in range(root):
        x = U(order[1, k])
        above = potential[U(basis.parent[x])]
        if above != HUGE:
            if potential[x] == HUGE:
                potential[x], order[0, done] = above + basis.excess[x], x
                done += U(1)
            continue
        waiting = U(0)
        while potential[x] == HUGE:
            order[2, waiting], x = x, U(basis.parent[x])
            waiting += U(1)
        above = potential[x]
        while waiting:
            waiting -= U(1)
            x = U(order[2, waiting])
            above += basis.excess[x]
            potential[x], order[0, done] = above, x
            done += U(1)
    return wet


@step
def walk(basis: Basis, row: int, column: int, limit: float, time: int) -> tuple[int, int, int]:
    """Climb from both ends of an arc, to learn whether value − price exceeds the limit.

    Return the lengths of the two paths to their common ancestor, or zeros if it does not, and the
    time. A walk renews the potentials on its way. So once both ends reach nodes that earlier walks
    met, these give an estimate, and an arc that fails it waits for the next `set_potentials`.
    """
    met, potential, path, climbed = basis.met, basis.potential, basis.path, basis.climbed
    x, y, k, up_x, up_y = U(row), U(column), 0, 0.0, 0.0
    end_x = end_y = -1
    asked = closed = False
    while True:
        path[0, U(k)], path[1, U(k)], climbed[0, U(k)], climbed[1, U(k)] = x, y, up_x, up_y
        if met[x] < time:
            end_x = k if end_x < 0 and met[x] >= 0 else end_x
            met[x] = time + 2 * k
        elif met[x] & 1:
            end_x, end_y, closed = k, (met[x] - time) >> 1, True
            break
        if met[y] < time:
            end_y = k if end_y < 0 and met[y] >= 0 else end_y
            met[y] = time + 2 * k + 1
        elif not met[y] & 1:
            end_x, end_y, closed = (met[y] - time) >> 1, k, True
            break
        if not asked and end_x >= 0 and end_y >= 0:
            asked = True
            if _estimate(basis, 0, end_x) - _estimate(basis, 1, end_y) <= limit:
                break
        up_x, up_y = up_x + basis.excess[x], up_y + basis.excess[y]
        x, y, k = U(basis.parent[x]), U(basis.parent[y]), k + 1
    value, price = _estimate(basis, 0, end_x), _estimate(basis, 1, end_y)
    for place in range(U(end_x)):
        potential[U(path[0, place])] = value - climbed[0, place]
    for place in range(U(end_y)):
        potential[U(path[1, place])] = price - climbed[1, place]
    enters = closed and value - price > limit
    return end_x * enters, end_y * enters, time + 2 * k + 2


@step
def _estimate(basis: Basis, side: int, place: int) -> float:
    """Return the potential at the start of a walk, given the one at this place on it."""
    return basis.potential[U(basis.path[side, U(place)])] + basis.climbed[side, U(place)]


@step
def pivot(basis: Basis, n_x: int, n_y: int, cost: float) -> tuple[int, int, float]:
    """Bring in the arc whose walks were so long. Return the ends and excess of the one that left.

    Of the arcs that run dry first, the last one after the apex in the direction of flow leaves.
    """
    n, flow, path = basis.n_rows, basis.flow, basis.path
    amount, side, leaving = 1 << 62, 0, 0
    # Rows and columns alternate on a path, so every second arc loses flow.
    for k in range(0, n_x, 2):
        if flow[U(path[0, U(k)])] < amount:
            amount, leaving = flow[U(path[0, U(k)])], k
    for k in range(0, n_y, 2):
        if flow[U(path[1, U(k)])] <= amount:
            amount, side, leaving = flow[U(path[1, U(k)])], 1, k
    for k in range(U(n_x)):
        flow[U(path[0, k])] += -amount if path[0, k] < n else amount
    for k in range(U(n_y)):
        flow[U(path[1, k])] += amount if path[1, k] < n else -amount
    above, excess = U(path[1 - side, 0]), -cost if side else cost
    for k in range(U(leaving + 1)):
        x = U(path[U(side), k])
        basis.parent[x], basis.potential[x] = above, basis.potential[above] + excess
        flow[x], amount = amount, flow[x]
        basis.excess[x], excess, above = excess, -basis.excess[x], x
    return path[U(side), U(leaving)], path[U(side), U(leaving + 1)], -excess
