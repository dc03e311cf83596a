"""Reading a design from the arguments of a call."""

from typing import Any

import numpy as np

from ..._base import Index, Message, read_labels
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
    for name, flag in ("paired", paired), ("serial", serial):
        if not isinstance(flag, bool | np.bool_):
            raise TypeError(
                Message("{name} must be True or False, not {flag!r}.", name=name, flag=flag)
            )
    given = {
        "paired": paired,
        "blocks": blocks is not None,
        "clusters": clusters is not None,
        "serial": serial,
    }
    if len(names := [name for name in given if given[name]]) > 1:
        raise ValueError(
            f"{names[0]}= and {names[1]}= cannot be combined. Give the largest sets of dependent "
            "rows as clusters=, such as the site that holds the pairs, or the week of a series."
        )
    if paired:
        return Pairs(np.tile(np.arange(n // 2), 2))
    if blocks is not None:
        return Blocks(read_labels(blocks, "blocks", index)[0])
    if clusters is not None:
        return Clusters(read_labels(clusters, "clusters", index)[0])
    return Series(np.arange(n)) if serial else Design.of_rows(n)
