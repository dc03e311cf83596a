"""Columns of labels: groups, clusters and categories."""

from collections.abc import Hashable
from typing import Any

import numpy as np

from .arrays import Bools, Ints, check_length
from .errors import refuse_rows
from .index import Index, aligned
from .text import Message


def read_labels(groups: Any, name: str, index: Index = None) -> tuple[Ints, list[Hashable]]:
    """Return each row's label as a number, or −1 if missing, and the labels in their order.

    `index` is that of the points that the labels belong to.
    """
    import pandas as pd

    if hasattr(type(groups), "frechet_mean"):
        raise TypeError(f"{name} must be labels, such as names or numbers, and not points.")
    check_length(groups, name)
    groups = aligned(groups, index, name)
    if isinstance(groups, np.ma.MaskedArray):
        groups = groups.tolist()
    typed = isinstance(groups, pd.Series | pd.Categorical) or (
        isinstance(groups, np.ndarray) and groups.dtype.kind in "iub"
    )
    values = groups if typed else np.asarray(groups, object)
    if values.ndim == 2 and values.shape[1] == 1:
        values = values[:, 0]
    if values.ndim != 1:
        raise ValueError(
            f"{name} must be one column with a label for each row, but its shape is {values.shape}."
        )
    codes, found = pd.factorize(values, sort=True)
    labels = list(found.tolist())
    blank = np.array([isinstance(label, str) and not label.strip() for label in labels] + [True])
    numbers = np.where(blank, -1, np.cumsum(~blank) - 1)
    return numbers[codes], [label for label, gap in zip(labels, blank, strict=False) if not gap]


def read_mask(values: Any, name: str, n_rows: int, index: Index = None) -> Bools:
    """Return one truth value for each row."""
    codes, labels = read_labels(values, name, index)
    if others := [label for label in labels if not isinstance(label, bool | np.bool_)]:
        raise ValueError(
            Message(
                "{name} must hold True or False, not values such as {value!r}. Give a condition.",
                name=name,
                value=others[0],
            )
        )
    if len(codes) != n_rows:
        raise ValueError(f"{name} must have one truth value for each of the {n_rows:,} rows.")
    refuse_rows(codes < 0, f"{name} has missing values in {{rows}}.")
    return np.array(labels, dtype=bool)[codes]
