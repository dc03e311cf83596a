"""The row labels of points, as plain arrays."""

import json
from typing import TYPE_CHECKING, Any

import numpy as np

from .._base import Index

if TYPE_CHECKING:
    import pandas as pd


def label_entries(name: str, index: Index) -> dict[str, np.ndarray]:
    """Return an array of numbers for each level of the labels, and JSON that says what they are."""
    if index is None or (index.dtype.kind == "i" and _counts_from_zero(index)):
        return {}
    arrays, levels = {}, []
    for k in range(index.nlevels):
        level = index.get_level_values(k)
        arrays[f"{name}{k}"], meaning = _as_numbers(level)
        levels.append({"name": None if level.name is None else str(level.name), **meaning})
    return {name: np.frombuffer(json.dumps(levels, default=str).encode(), np.uint8), **arrays}


def read_index(name: str, arrays: dict[str, np.ndarray]) -> Index:
    """Invert `label_entries`."""
    if name not in arrays:
        return None
    import pandas as pd

    meanings = json.loads(arrays[name].tobytes())
    levels = [_from_numbers(arrays[f"{name}{k}"], own) for k, own in enumerate(meanings)]
    return levels[0] if len(levels) == 1 else pd.MultiIndex.from_arrays(levels)


def _counts_from_zero(index: "pd.Index") -> bool:
    return index.name is None and np.array_equal(index, np.arange(len(index)))


def _as_numbers(level: "pd.Index") -> tuple[np.ndarray, dict[str, Any]]:
    if hasattr(level, "asi8"):  # times, durations and periods
        return level.asi8, {"dtype": str(level.dtype)}
    if isinstance(level.dtype, np.dtype) and level.dtype.kind in "iuf":
        return level.to_numpy(), {}
    codes, labels = level.factorize()
    return codes, {"labels": [*labels.tolist(), *[None] * level.hasnans]}


def _from_numbers(numbers: np.ndarray, meaning: dict[str, Any]) -> "pd.Index":
    import pandas as pd

    if "labels" in meaning:
        return pd.Index(meaning["labels"], name=meaning["name"]).take(numbers)
    dtype = pd.api.types.pandas_dtype(meaning.get("dtype", numbers.dtype))
    if isinstance(dtype, pd.PeriodDtype):
        return pd.PeriodIndex.from_ordinals(numbers, freq=dtype.freq, name=meaning["name"])
    return pd.Index(numbers, name=meaning["name"]).astype(dtype)
