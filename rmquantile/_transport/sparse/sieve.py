"""Sparing a search the pairs whose prices have not moved far enough since an earlier one."""

from typing import NamedTuple

import numpy as np

from ..._base import Floats, Ints
from .compiled import HUGE, U, kernel, step
from .tree import Tree


class Clearance(NamedTuple):
    """At these prices, no column outside row i's arcs has a value below values[i]."""

    prices: Floats
    values: Floats


class Sieve(NamedTuple):
    """Row i may skip column j if rises[k, j] ≥ needs[k, i] for either of two clearances k."""

    rises: Floats
    needs: Floats
    #: The least of the rises in each node of the tree. No row passes to an empty node.
    node_rises: Floats


def open_sieve(tree: Tree, n_rows: int) -> Sieve:
    """Return the sieve that skips nothing."""
    return _sieve(tree, np.zeros((2, len(tree.points))), np.ones((2, n_rows)))


def sieve_of(tree: Tree, now: Clearance, *earlier: Clearance) -> tuple[Sieve, Ints]:
    """Return the sieve that leads from two clearances to a new one, and the rows left to search."""
    rises = np.array([now.prices - then.prices for then in earlier])
    needs = np.array([now.values - then.values for then in earlier])
    sieve = _sieve(tree, rises, needs)
    return sieve, np.flatnonzero((needs > sieve.node_rises[:, 1:2]).all(axis=0))


def _sieve(tree: Tree, rises: Floats, needs: Floats) -> Sieve:
    sieve = Sieve(rises, needs, np.empty((2, len(tree.span))))
    _gather(tree.span, rises, sieve.node_rises)
    return sieve


@step
def passes(rises: Floats, j: int, needs: tuple[float, float]) -> bool:
    """Say whether column or node j must be searched."""
    return (rises[0, U(j)] < needs[0]) & (rises[1, U(j)] < needs[1])


@kernel
def _gather(span: Ints, rises: Floats, node_rises: Floats) -> None:
    for k in range(2):
        for node in range(len(span) - 1, 0, -1):
            least = HUGE
            if 2 * node < len(span):
                least = min(node_rises[k, 2 * node], node_rises[k, 2 * node + 1])
            else:
                for j in range(U(span[node, 0]), U(span[node, 1])):
                    least = min(least, rises[k, j])
            node_rises[k, node] = least
