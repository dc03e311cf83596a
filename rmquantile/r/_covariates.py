"""Covariates as R users give them: a vector, a matrix, points, a data frame or a list of these."""

from typing import Any

from .._geometry import Points
from .._regression import Covariates, QuantileRegression
from ._angles import in_one_frame
from ._inbound import TIMES, Parts, categorical, from_parts, strings


def read_covariates(parts: Parts | None, name: str, model: QuantileRegression | None) -> Any:
    """Rebuild covariates for a new fit with neighbours' weights, or for a fitted `model`.

    In a named list or a data frame each entry is a covariate. A model picks its own by name.
    """
    if parts is None or parts["type"] != "list":
        x = _column(parts, name, None)
    else:
        items = entries(parts, model)
        x = tuple(_column(item, label or name, label) for label, item in items)
    if model is not None:
        x = Covariates.read(x, name, model.x)
        framed = tuple(
            in_one_frame({name: given}, {"the fit's covariate": fitted})[name]
            if isinstance(fitted, Points) and isinstance(given, Points)
            else given
            for fitted, given in zip(model.x.parts, x.parts, strict=True)
        )
        x = Covariates(framed, x.labels)
    return x


def _column(parts: Parts | None, name: str, label: str | None) -> Any:
    """Rebuild one entry. Unlike angles, a covariate may be a factor."""
    if parts is None or "factor" not in strings(parts.get("class")):
        return from_parts(parts, name, label)
    import pandas as pd

    return pd.Series(categorical(parts), name=label)


def entries(parts: Parts, model: QuantileRegression | None) -> list[tuple[Any, Any]]:
    """Return a list's names and entries: those of the model, in its order, if it has them all."""
    names = strings(parts.get("names")) or [None] * len(parts["values"])
    items = list(zip(names, parts["values"], strict=True))
    if model is not None and set(model.x.names) <= set(names) and len(set(names)) == len(names):
        return [(name, dict(items)[name]) for name in model.x.names]
    return items


def read_for_function(parts: Parts | None, name: str) -> Any:
    """Rebuild covariates for a weight function, which takes any rows: numbers, text or lists."""
    columns = parts["values"] if parts and parts["type"] == "list" else [parts]
    if any(own and not TIMES.isdisjoint(strings(own.get("class"))) for own in columns):
        raise TypeError(f"With a weight function, give the dates or times in {name} as numbers.")
    x = from_parts(parts, name)
    if isinstance(x, dict) and name != "x0":
        raise TypeError(f"With a weight function, {name} must be a data frame, not a named list.")
    if parts and "data.frame" in strings(parts.get("class")) and isinstance(x, list):
        raise TypeError(
            f"With a weight function, {name} cannot mix directions and numbers. "
            "Give the angles as numbers, and let the function measure their distance."
        )
    return [x] if name == "x" and isinstance(x, int | float | str) else x
