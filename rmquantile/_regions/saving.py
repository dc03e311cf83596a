"""The entries of a saved file that all regions have."""

from typing import Any, TypeVar

from .._base import Floats
from .._geometry import Points
from .._storage import Archive, File, points_entry, write
from .regions import Regions
from .rows import check_sample

R = TypeVar("R", bound=Regions)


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
