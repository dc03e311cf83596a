"""Columns of labels: groups, clusters and categories."""

from collections.abc import Hashable
from typing import Any

import numpy as np

from .arrays import Bools, Ints, check_length
from .errors import refuse_rows
from .index import Index, aligned


def read_labels(groups: Any, name: str, index: Index = None) -> tuple[Ints, list[Hashable]]:
    """Return each row's label as a number, or −1 if missing, and the labels in their order.

    `index` is that of the points that the labels belong to.
    """
    import pandas as pd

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
    if len(codes) != n_rows or not all(isinstance(label, bool | np.bool_) for label in labels):
        raise ValueError(f"{name} must have one truth value for each of the {n_rows:,} rows.")
    refuse_rows(codes < 0, f"{name} has missing values in {{rows}}.")
    return np.array(labels, dtype=bool)[codes]
