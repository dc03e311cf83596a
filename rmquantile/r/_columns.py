"""pandas' columns as R's vectors, with NA for whatever is missing."""

from typing import Any

import numpy as np

from ._parts import LARGEST_INTEGER, RValue

_NUMBERS = ("floating", "mixed-integer-float", "decimal")


def column_parts(values: Any) -> RValue:
    """Take one column apart. Categories become a factor, and dates and times R's own."""
    import pandas as pd

    column = pd.Series(values)
    kind = pd.api.types.infer_dtype(column.dropna() if column.dtype == object else column)
    if kind == "categorical":
        levels = list(map(str, column.cat.categories))
        classes = ["ordered"] * bool(column.cat.ordered) + ["factor"]
        attributes = {"levels": RValue(levels, mode="character"), "class": classes}
        return RValue(_from_one(column.cat.codes.to_numpy()), attributes, "integer")
    if kind == "date":
        days = (pd.to_datetime(column) - pd.Timestamp(0).as_unit("s")) / pd.Timedelta(days=1)
        return RValue(_floats(days), {"class": "Date"})
    if kind in ("datetime64", "datetime"):
        zone = getattr(column.dtype, "tz", None)
        since = pd.to_datetime(column, utc=True) - pd.Timestamp(0, tz="UTC").as_unit("s")
        # R knows zones by name, and shows a time with a bare offset in UTC.
        name = getattr(zone, "key", None) or getattr(zone, "zone", None) or "UTC"
        attributes = {"class": ["POSIXct", "POSIXt"], "tzone": name}
        return RValue(_floats(since.dt.total_seconds()), attributes)
    if kind in ("timedelta64", "timedelta"):
        days = pd.to_timedelta(column) / pd.Timedelta(days=1)
        return RValue(_floats(days), {"class": "difftime", "units": "days"})
    if kind == "boolean":
        return RValue(_floats(column), mode="logical")
    if kind == "integer" or kind in _NUMBERS:
        numbers = _floats(column)
        fits = kind == "integer" and not (np.abs(numbers) > LARGEST_INTEGER).any()
        return RValue(numbers, mode="integer" if fits else None)
    codes, labels = pd.factorize(column.astype(object).map(str, na_action="ignore"))
    return text_parts(codes, list(labels))


def text_parts(codes: np.ndarray, labels: list[str]) -> RValue:
    """Describe a character vector by positions in its labels, with −1 for NA."""
    return RValue(_from_one(codes), labels=labels)


def _from_one(codes: np.ndarray) -> np.ndarray:
    return np.where(codes < 0, np.nan, codes + 1.0)


def _floats(column: Any) -> np.ndarray:
    return column.to_numpy(dtype=float, na_value=np.nan, copy=True)
