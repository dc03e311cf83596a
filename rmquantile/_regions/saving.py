"""The checked input of a fit of regions, and its entries in a saved file."""

from typing import Any, TypeVar

import numpy as np

from .._base import Floats, check_weights
from .._geometry import Points, check_points, check_varying, complete_rows
from .._ranking import MIN_POINTS
from .._storage import Archive, File, points_entry, write
from .regions import Regions, fitted_rows

# Lighter rows than this, relative to the heaviest, could lose their mass in the dense solver.
_LIGHTEST = 1e-8

R = TypeVar("R", bound=Regions)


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


def save_regions(
    regions: Regions, path: File, kind: str, header: dict[str, Any], arrays: dict[str, Any]
) -> None:
    """Write the data, their weights and any calibration points, with a result's own entries."""
    shared = {**points_entry("data", regions.data), "held_out": regions._held_out}
    shared |= {} if regions.weights is None else {"weights": regions.weights}
    write(path, kind, {"data": regions.data.describe(), **header}, shared | arrays)


def read_sample(archive: Archive) -> tuple[Points, Floats | None]:
    """Return the data and the weights that `save_regions` wrote."""
    data = archive.points("data")
    weights = archive.floats("weights", len(data), missing=True) if "weights" in archive else None
    return data, check_sample(data, weights, "omit")


def read_calibration(archive: Archive, regions: R) -> R:
    """Calibrate regions as they were when they were saved."""
    held_out = archive.vectors("held_out", regions.manifold)
    return regions.calibrate(regions.data.with_vectors(held_out)) if len(held_out) else regions
