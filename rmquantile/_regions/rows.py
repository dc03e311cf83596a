"""The rows and weights that regions are fitted to."""

from typing import Any

import numpy as np

from .._base import Bools, Floats, check_weights
from .._geometry import Points, check_points, check_varying, complete_rows
from .._ranking import MIN_POINTS

# Lighter rows than this, relative to the heaviest, could lose their mass in the dense solver.
_LIGHTEST = 1e-8


def fitted_rows(data: Points, weights: Floats | None) -> Bools:
    """Return which rows take part in a fit: the complete ones that have weight."""
    return ~data.missing if weights is None else ~data.missing & (weights > 0)


def check_sample(y: Points, weights: Any, nan_policy: str) -> Floats | None:
    """Check the rows and their weights, and return those."""
    inputs: dict[str, Any] = {"y": check_points(y, "y")}
    if weights is not None:
        inputs["weights"] = weights = check_weights(weights, "weights", len(y), y.index)
    complete_rows(nan_policy, **inputs)
    if (n := fitted_rows(y, weights).sum()) < MIN_POINTS:
        rows = "complete rows" + " of positive weight" * (weights is not None)
        raise ValueError(f"y has too few points: {n} {rows}, and {MIN_POINTS} are needed.")
    check_varying(y, "y", fitted_rows(y, weights))
    return weights


def relative_weights(y: Points, weights: Floats | None) -> Floats | None:
    """Return the weights of the fitted rows, as shares of the largest; None if all are equal."""
    if weights is None:
        return None
    used = weights[fitted_rows(y, weights)]
    return np.maximum(used / used.max(), _LIGHTEST) if used.min() < used.max() else None
