"""Where a search stopped, so that a later one at other prices need not descend from the root."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..._base import Ints
from .compiled import U, step
from .lanes import LANES

# Few packets in two dimensions need more nodes. These take up to 128 bytes for each row.
MOST_NODES = 512
# Gaps are kept in single precision, and must neither be rounded up nor overflow.
_ROUNDED_DOWN, _WIDEST = 1 - 1e-6, 1e30


class Frontier(NamedTuple):
    """For packet p of the rows, nodes[p, : counts[p]] hold every column once.

    In each such node, any column outside a row's arcs is dearer than its last arc by the gap.
    """

    nodes: NDArray[np.int32]
    gaps: NDArray[np.float32]
    counts: Ints

    @classmethod
    def at_root(cls, n_rows: int, room: int = 1) -> "Frontier":
        """Return the frontier before any search, with room for so many nodes of each packet."""
        shape = -(-n_rows // LANES), room
        nodes, gaps = np.empty(shape, np.int32), np.empty(shape, np.float32)
        nodes[:, 0], gaps[:, 0] = 1, 0
        return cls(nodes, gaps, np.ones(shape[0], np.int64))


@step
def extend(frontier: Frontier, packet: int, node: int, gap: float) -> None:
    """Add a node to a packet's frontier, which must have room for it."""
    k = U(frontier.counts[U(packet)])
    frontier.nodes[U(packet), k] = node
    frontier.gaps[U(packet), k] = min(max(gap, 0.0) * _ROUNDED_DOWN, _WIDEST)
    frontier.counts[U(packet)] += 1
