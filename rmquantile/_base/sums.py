"""Weighted sums, means and quantiles."""

from typing import Any

import numpy as np

from .arrays import Floats, Ints

# So many values are added up in the time that it takes to set up a sparse matrix.
_FEW_VALUES = 10_000


def group_sums(groups: Ints, weights: np.ndarray, values: np.ndarray | None = None) -> np.ndarray:
    """Return the sum of the weights in each group, or the weighted sum of the rows of `values`."""
    if values is None or values.ndim == 1:
        return np.bincount(groups, weights if values is None else weights * values)
    if 0 < values.size <= _FEW_VALUES:
        width = values.shape[1]
        places = groups[:, None] * width + np.arange(width)
        return np.bincount(places.ravel(), (weights[:, None] * values).ravel()).reshape(-1, width)
    from scipy.sparse import csc_array

    entries = np.asarray(weights, dtype=np.float64), groups, np.arange(len(groups) + 1)
    return csc_array(entries, shape=(groups.max() + 1, len(groups))) @ values


def group_means(groups: Ints, weights: np.ndarray, values: np.ndarray) -> Floats:
    """Return the weighted mean of the rows of `values` in each group."""
    return group_sums(groups, weights / np.bincount(groups, weights)[groups], values)


def weighted_quantiles(values: Floats, weights: np.ndarray, probabilities: Any) -> Any:
    """Interpolate between the values, each of which stands in the middle of its own weight."""
    order = np.argsort(values)
    middles = (weights[order].cumsum() - weights[order] / 2) / weights.sum()
    return np.interp(probabilities, middles, values[order])


def effective_size(weights: np.ndarray) -> float:
    """Return Kish's effective number of rows, (Σw)² / Σw²."""
    return float(weights.sum() ** 2 / (weights @ weights))


def evenly_by_weight(weights: Floats, count: int) -> tuple[Ints, Floats]:
    """Return up to `count` rows, sampled systematically, and the shares that they stand for."""
    if len(weights) <= count:
        return np.arange(len(weights)), weights / weights.sum()
    ends = weights.cumsum()
    # The irrational offset keeps the marks off the ends of equal weights.
    marks = (np.arange(count) + 0.5**0.5) * (ends[-1] / count)
    rows, hits = np.unique(np.searchsorted(ends, marks), return_counts=True)
    return rows, hits / count
