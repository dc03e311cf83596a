"""The entries of a saved regression."""

from typing import Any

import numpy as np

from .._geometry import Points
from .._storage import Archive, File, points_entry, write
from .columns import EPOCH, MAX_CATEGORIES
from .covariates import MAX_COVARIATES, Covariates
from .estimator import Estimator
from .pairs import Pairs
from .weights import Nearness

_MICROSECOND = np.timedelta64(1, "us")


def save_model(
    path: File, y: Points, estimator: Estimator, pairs: Pairs, held_out: tuple[Points, Any] | None
) -> None:
    """Write the data, the options and the tuning."""
    assert isinstance(estimator.weights, Nearness)
    entries = [_model_entries(estimator, pairs), _pair_entries("", y, estimator.weights.like)]
    entries += [_pair_entries("held_out_", *held_out)] if held_out else []
    header, arrays = (
        {k: v for part in parts for k, v in part.items()} for parts in zip(*entries, strict=True)
    )
    write(path, "regression", header, arrays)


def _model_entries(estimator: Estimator, pairs: Pairs) -> tuple[dict[str, Any], dict[str, Any]]:
    weights, movement, recipe = estimator.weights, estimator.movement, estimator.recipe
    assert isinstance(weights, Nearness)
    header = {
        "roles": recipe.layout.regions,
        "center": np.asarray(recipe.center).tolist(),
        "n_grid": recipe.n_grid,
        "n_rings": recipe.n_rings,
        "n_rays": recipe.n_rays,
        "bandwidth": None if weights.bandwidth is None else weights.bandwidth.tolist(),
        "k": weights.k,
        "tuned": weights.tuned,
        "anchored": estimator.anchored,
        "labels": weights.like.labels,
    }
    # Arrays in the order of the rows do not depend on how a release sorts the pairs.
    by_row = pairs.positions
    arrays = {"radii": weights.radii, "units": pairs.units[by_row]}
    if movement:
        header["logged"] = movement.trend.logged
        arrays |= {
            "trend_bandwidth": movement.trend.radii,
            "robustness": movement.trend.weights[by_row],
            "spread": np.concatenate([spread.coefficients for spread in movement.spreads]),
        }
    return header, arrays


def _pair_entries(prefix: str, y: Points, x: Covariates) -> tuple[dict[str, Any], dict[str, Any]]:
    """Return the header and the arrays of responses and their covariates."""
    header: dict[str, Any] = {}
    arrays: dict[str, Any] = {}
    names = [f"{prefix}y", *(f"{prefix}x{k}" for k in range(len(x.parts)))]
    for name, part, kind in zip(names, (y, *x.parts), ("", *x.kinds), strict=True):
        if isinstance(part, Points):
            header[name] = part.describe()
            arrays |= points_entry(name, part)
        elif kind == "category":
            header[f"{name}_categories"], arrays[name] = list(part.categories), part.codes + 1
        elif kind == "real":
            arrays[name] = part
        else:
            header[f"{name}_kind"] = kind
            arrays[name] = (part - EPOCH if kind == "time" else part) / _MICROSECOND
    return header, arrays


def read_pairs(archive: Archive, prefix: str) -> tuple[Points, Covariates]:
    """Return the responses and the covariates that were saved under a prefix."""
    y, labels = archive.points(f"{prefix}y"), tuple(map(str, archive.header["labels"]))
    archive.require(1 <= len(labels) <= MAX_COVARIATES, "labels")
    parts = tuple(_read_part(archive, f"{prefix}x{k}") for k in range(len(labels)))
    single = all(len(getattr(part, "charts", [None])) == 1 for part in parts)
    archive.require(single and {len(part) for part in parts} == {len(y)}, f"{prefix}x")
    return y, Covariates(parts, labels)


def _read_part(archive: Archive, name: str) -> Any:
    if name in archive.header:
        return archive.points(name)
    if categories := archive.header.get(f"{name}_categories"):
        from pandas import Categorical

        archive.require(len(categories) <= MAX_CATEGORIES, name)
        codes = archive.indices(name, None, len(categories) + 1) - 1
        return Categorical.from_codes(codes, list(map(str, categories)))
    numbers, kind = archive.floats(name, None, missing=True), archive.header.get(f"{name}_kind")
    return numbers if kind is None else numbers * _MICROSECOND + (EPOCH if kind == "time" else 0)
