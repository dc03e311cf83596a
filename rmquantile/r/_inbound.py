"""R values become Python values.

An R value arrives taken apart, as a dict. ``type`` is R's ``typeof``. ``values`` holds floats with
NaN for every kind of NA, strings with None for NA, a function, or more such dicts.
``class``, ``names``, ``dim``, ``levels``, ``units`` and ``circularp`` are R's attributes; a
matrix's ``names`` are its column names. ``measure`` is the unit of a `units` object. Points have
the type "points", with ``charts``, ``coordinates``, and whether they were ``joined``.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from .. import distributions
from .._base import Measured
from .._geometry import Points, product
from ._angles import from_circular, named
from ._outbound import to_parts
from ._parts import plain
from ._vectors import points_from_parts

Parts = dict[str, Any]

TIMES = frozenset({"Date", "POSIXt", "difftime"})
_SECONDS = {"secs": 1, "mins": 60, "hours": 3600, "days": 86_400, "weeks": 604_800}
_MOMENTS = ("times", "dates")
# The arguments that take labels or text, and so factors.
_LABELS = ("groups", "clusters", "blocks", "directions", *_MOMENTS)


def from_parts(parts: Parts | None, name: str, label: str | None = None) -> Any:
    """Rebuild a value. Errors call it `name`, and `label` is its name as a table's column."""
    if parts is None:
        return None
    classes = strings(parts.get("class"))
    if parts["type"] == "closure":
        return _callback(parts["values"], name)
    if parts["type"] == "points":
        return named(points_from_parts(parts), label)
    if parts["type"] == "list":
        return _from_list(parts, classes, name)
    if "factor" in classes:
        return _factor(parts, name)
    if not TIMES.isdisjoint(classes):
        times = _times(parts, classes, label)
        # With a zone, a column of midnights is not taken for dates.
        return times.dt.tz_localize("UTC") if "POSIXt" in classes and name in _MOMENTS else times
    values = _atomic(parts, label)
    if parts.get("measure"):
        return Measured(values, **parts["measure"])
    if "circular" in classes:
        return from_circular(values, from_parts(parts["circularp"], name))
    return values


def strings(values: Any) -> list[Any]:
    """Return a character vector as a list; reticulate makes a scalar of one of length 1."""
    return [values] if isinstance(values, str) else list(values or [])


def _atomic(parts: Parts, label: str | None) -> Any:
    text = parts["type"] == "character"
    values: Any = np.array(parts["values"], dtype=object if text else float, ndmin=1)
    if parts["type"] == "logical" and not np.isnan(values).all():
        values = np.where(np.isnan(values), None, values == 1)
    if np.size(parts.get("dim") or 0) > 1:
        values = values.reshape(np.array(parts["dim"], dtype=int), order="F")
    names = strings(parts.get("names"))
    if label or (names and values.ndim == 2):
        import pandas as pd

        table = values.ndim == 2
        return (
            pd.DataFrame(values, columns=names or None) if table else pd.Series(values, name=label)
        )
    if values.shape != (1,):
        return values.tolist() if text else values
    value = values.item()
    # R writes whole numbers, such as seeds, as doubles.
    whole = isinstance(value, float) and value.is_integer() and abs(value) <= 2**53
    return int(value) if whole else value


def _times(parts: Parts, classes: list[str], label: str | None) -> Any:
    import pandas as pd

    unit = "days" if "Date" in classes else parts.get("units") or "secs"
    micros = np.round(np.atleast_1d(parts["values"]) * _SECONDS[unit] * 1e6)
    spans = pd.to_timedelta(micros, unit="us")
    start = pd.Timestamp(0).as_unit("us")
    return pd.Series(spans if "difftime" in classes else start + spans, name=label)


def _factor(parts: Parts, name: str) -> Any:
    if name not in _LABELS:
        raise TypeError(
            f"{name} is a factor, not numbers. If its labels are numbers, convert it with "
            "as.numeric(as.character(.)); as.numeric(.) alone would give the codes."
        )
    return categorical(parts)


def categorical(parts: Parts) -> Any:
    """Rebuild a factor."""
    from pandas import Categorical

    codes = np.nan_to_num(np.atleast_1d(parts["values"])).astype(int) - 1
    return Categorical.from_codes(codes, strings(parts["levels"]))


def _from_list(parts: Parts, classes: list[str], name: str) -> Any:
    items, names = parts["values"], strings(parts.get("names"))
    if "data.frame" in classes:
        return _table([from_parts(item, n, n) for n, item in zip(names, items, strict=True)])
    fields = dict(zip(names, items, strict=False))
    if not names or not all(names):
        return [from_parts(item, name) for item in items]
    values = {key: from_parts(item, key) for key, item in fields.items()}
    if "rmq_family" in classes:
        return _public(values["family"])
    if "rmq_model" in classes:
        maker = _public(values.pop("family"))
        if maker in (distributions.Product, distributions.ProductFamily):
            return maker(*next(iter(values.values())))
        return maker(**values)
    return values


def _public(name: str) -> Any:
    return {public: getattr(distributions, public) for public in distributions.__all__}[name]


def _table(columns: list[Any]) -> Any:
    """Return a data frame, points if every column is, and a list of columns that are unlike."""
    import pandas as pd

    if any(isinstance(column, Measured) for column in columns):
        return columns
    kinds = {isinstance(column, Points) for column in columns}
    if kinds == {True}:
        return product(*columns)
    return columns if True in kinds else pd.concat(columns or [pd.DataFrame()], axis=1)


def _as_row(value: Any) -> Any:
    """A pandas series is one row of a table, on its way to a weight function."""
    is_series = hasattr(value, "iloc") and value.ndim == 1
    return value.to_frame().T.infer_objects().reset_index(drop=True) if is_series else value


def _callback(function: Callable[..., Parts], name: str) -> Callable[..., Any]:
    """Wrap an R function. With a `seed`, it runs with R's generator set to that."""

    def call(*arguments: Any, seed: int | None = None) -> Any:
        result = function(plain(to_parts(tuple(map(_as_row, arguments)))), seed)
        if result and result.get("type") == "logical":
            result["type"] = "double"  # weights such as x == x0
        return from_parts(result, f"The result of {name}")

    return call
