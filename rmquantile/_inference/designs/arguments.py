"""Reading a design from the arguments of a call."""

from typing import Any

import numpy as np

from ..._base import Index, check_design, read_labels
from .clusters import Clusters
from .design import Design
from .matched import Blocks, Pairs
from .series import Series


def read_design(
    n: int,
    index: Index,
    *,
    paired: Any = False,
    blocks: Any = None,
    clusters: Any = None,
    serial: Any = False,
) -> Design:
    """Return the design that the arguments declare for n rows with these row labels."""
    check_design({"paired": paired, "serial": serial}, {"blocks": blocks, "clusters": clusters})
    if paired:
        return Pairs(np.tile(np.arange(n // 2), 2))
    if blocks is not None:
        return Blocks(read_labels(blocks, "blocks", index)[0])
    if clusters is not None:
        return Clusters(read_labels(clusters, "clusters", index)[0])
    return Series(np.arange(n)) if serial else Design.of_rows(n)
