"""Columns of labels: groups, clusters and categories."""

from collections.abc import Hashable
from typing import Any

import numpy as np

from .arrays import Ints, check_length


def read_labels(groups: Any, name: str) -> tuple[Ints, list[Hashable]]:
    """Return each row's label as a number, or −1 if missing, and the labels in their order."""
    import pandas as pd

    check_length(groups, name)
    if isinstance(groups, np.ma.MaskedArray):
        groups = groups.tolist()
    values = (
        groups if isinstance(groups, pd.Series | pd.Categorical) else np.asarray(groups, object)
    )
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
