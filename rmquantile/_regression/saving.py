"""The entries of a saved regression."""

from typing import Any

import numpy as np

from .._geometry import Points
from .._storage import Archive, File, points_entry, write
from .covariates import MAX_COVARIATES, Covariates
from .local import Recipe
from .weights import Neighbours


def save(
    path: File,
    y: Points,
    x: Covariates,
    weights: Neighbours,
    recipe: Recipe,
    held_out: tuple[Points, Covariates] | None,
) -> None:
    """Write the data, the tuning and any calibration pairs."""
    header: dict[str, Any] = {
        "roles": recipe.layout.regions,
        "center": np.asarray(recipe.center).tolist(),
        "n_grid": recipe.n_grid,
        "n_rings": recipe.n_rings,
        "n_rays": recipe.n_rays,
        "bandwidth": None if weights.bandwidth is None else weights.bandwidth.tolist(),
        "k": weights.k,
        "tuned": weights.tuned,
        "labels": x.labels,
    }
    entries = _named("", y, x) | (_named("held_out_", *held_out) if held_out else {})
    arrays: dict[str, Any] = {}
    for name, values in entries.items():
        if isinstance(values, Points):
            header[name] = values.describe()
        arrays |= points_entry(name, values) if isinstance(values, Points) else {name: values}
    write(path, "regression", header, arrays)


def _named(prefix: str, y: Points, x: Covariates) -> dict[str, Any]:
    return {f"{prefix}y": y} | {f"{prefix}x{k}": part for k, part in enumerate(x.parts)}


def read_pairs(archive: Archive, prefix: str) -> tuple[Points, Covariates]:
    """Return the responses and the covariates that were saved under a prefix."""
    y, labels = archive.points(f"{prefix}y"), tuple(map(str, archive.header["labels"]))
    archive.require(1 <= len(labels) <= MAX_COVARIATES, "labels")
    parts = tuple(
        archive.points(name) if name in archive.header else archive.floats(name, None, missing=True)
        for name in (f"{prefix}x{k}" for k in range(len(labels)))
    )
    single = all(len(getattr(part, "charts", [None])) == 1 for part in parts)
    archive.require(single and {len(part) for part in parts} == {len(y)}, f"{prefix}x")
    return y, Covariates(parts, labels)
