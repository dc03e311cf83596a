"""Reading columns of dates, times and text, by the clock and calendar of their own place."""

import re
from collections.abc import Callable
from datetime import date
from functools import cache, partial
from typing import TYPE_CHECKING, Any

import numpy as np

from .._base import Floats, RowError, check_length, measured, refuse_unit

if TYPE_CHECKING:
    import pandas as pd

_CLOCK = re.compile(r"(\d\d?):([0-5]\d)(?::([0-5]\d(?:\.\d+)?))?\s*(?:([ap])\.?m\.?)?", re.I)
_YEAR_FIRST = re.compile(r"(\d{4}[-/]\d\d?[-/]\d\d?)(?:[T ]\s*(.+))?")
_ZONE = re.compile(r"\s*(Z|UTC|[-+]\d\d(:?\d\d){0,2})$")
# polars' dates; and NumPy's and pandas' times without a zone, which serve for dates as well.
_MAY_BE_DATES = re.compile(r"Date|datetime64\[\w+\]")
_NOON = 12
_HOUR, _MICROSECONDS = np.timedelta64(1, "h"), 3_600_000_000
_NUMBERS = ("floating", "integer", "mixed-integer-float", "decimal", "empty")


def is_numeric(values: Any) -> bool:
    """Return whether a column holds numbers, or nothing."""
    from pandas.api.types import infer_dtype

    return bool(measured(values)) or infer_dtype(_series(values, "The input").dropna()) in _NUMBERS


def read_text(values: Any, name: str, read: Callable[[str], Any], what: str, advice: str) -> Any:
    """Apply `read` to each distinct text, and name the rows where it raises a ValueError."""
    codes, distinct = _series(values, name).factorize()
    labels, found, faulty = distinct.tolist(), [], []
    for code, label in enumerate(labels):
        try:
            found.append(read(text) if (text := str(label).strip()) else np.nan)
        except ValueError:
            faulty.append(code)
    if faulty:
        rows = np.flatnonzero(np.isin(codes, faulty))
        example = str(labels[codes[rows[0]]])
        raise RowError(f"{name} is not {what} in {{rows}}, such as {example!r}. {advice}", rows)
    return np.array([*found, np.nan])[codes]


def hours_of_day(values: Any, name: str) -> Floats:
    """Return the hours since midnight of times, dates with times, durations or text."""
    from pandas import to_timedelta
    from pandas.api.types import infer_dtype

    column = _series(values, name)
    kind = infer_dtype(column.dropna())
    if kind in ("timedelta", "timedelta64"):
        return (
            to_timedelta(column).to_numpy("timedelta64[ns]", na_value=np.timedelta64("NaT")) / _HOUR
        )
    if kind == "datetime64":
        moments = _local(column)
        if _are_dates(values, moments) and column.nunique() > 1:
            raise ValueError(
                f"{name} holds dates with no time of day: every one is at midnight. If midnight "
                "is meant, give the hours as numbers."
            )
        return _since_midnight(moments)
    advice = 'Write times as "06:30" or "2024-03-14 06:30", or convert them first.'
    return read_text(
        _written(column), name, partial(_hours, cache(_clock)), "a time of day", advice
    )


def dates_and_times(values: Any, name: str) -> np.ndarray:
    """Return NumPy's times, as the local calendar and clock show them. Dates stand at noon."""
    from pandas import to_datetime
    from pandas.api.types import infer_dtype

    column = _series(values, name)
    if infer_dtype(column) == "datetime64":
        moments = _local(column)
        return moments + _NOON * _HOUR * int(_are_dates(values, moments))
    advice = (
        'Write dates with the year first, as "2024-03-14", or convert them first. Numbers of days '
        "are angles, in units of 365.25."
    )
    # However many the moments, their days and their times of day are few.
    read = partial(_microseconds, cache(_day), cache(_clock))
    micros = read_text(_written(column), name, read, "a date", advice)
    return to_datetime(micros, unit="us").to_numpy("datetime64[us]")


def _local(column: "pd.Series") -> np.ndarray:
    from pandas import to_datetime

    local = to_datetime(column).dt.tz_localize(None)
    return local.to_numpy("datetime64[us]", na_value=np.datetime64("NaT"))


def _since_midnight(moments: np.ndarray) -> Floats:
    return (moments - moments.astype("datetime64[D]")) / _HOUR


def _are_dates(values: Any, moments: np.ndarray) -> bool:
    """Only where the type may hold dates or times do the other rows say what a midnight is."""
    typed = values[0] if isinstance(values, list | tuple) else _only_column(values)
    may_be = _MAY_BE_DATES.fullmatch(str(getattr(typed, "dtype", "")))
    return bool(may_be) and not np.any(_since_midnight(moments) > 0)


def _only_column(values: Any) -> Any:
    return values[values.columns[0]] if len(getattr(values, "columns", ())) == 1 else values


def _series(values: Any, name: str) -> "pd.Series":
    import pandas as pd

    check_length(values, name)
    refuse_unit(values, name)
    values = _only_column(values)
    if getattr(getattr(values, "dtype", None), "time_zone", None):  # polars would give UTC
        values = values.dt.replace_time_zone(None)
    if not hasattr(values, "isna"):
        is_array = hasattr(values, "dtype") and not isinstance(values, np.ma.MaskedArray)
        listed = values.tolist() if isinstance(values, np.ma.MaskedArray) else values
        values = np.atleast_1d(np.asarray(listed, None if is_array else object))
    if np.shape(values)[1:] not in ((), (1,)):
        raise ValueError(f"{name} must be one column, but its shape is {np.shape(values)}.")
    return pd.Series(values[:, 0] if np.ndim(values) == 2 else values)


def _written(column: "pd.Series") -> "pd.Series":
    """Objects of mixed kinds and zones all write themselves as text that `_YEAR_FIRST` reads."""
    return column.astype(object).map(str, na_action="ignore")


def _microseconds(day: Callable[[str], int], clock: Callable[[str], float], text: str) -> int:
    if not (parts := _YEAR_FIRST.fullmatch(text)):
        raise ValueError(text)
    hours = clock(parts[2]) if parts[2] else _NOON
    return day(parts[1]) * 24 * _MICROSECONDS + round(hours * _MICROSECONDS)


def _day(text: str) -> int:
    return (date(*map(int, re.split("[-/]", text))) - date(1970, 1, 1)).days


def _hours(clock: Callable[[str], float], text: str) -> float:
    parts = _YEAR_FIRST.fullmatch(text)
    return clock(parts[2] if parts and parts[2] else text)


def _clock(text: str) -> float:
    """Read hours, minutes and seconds, and pass over a zone after them."""
    if not (parts := _CLOCK.fullmatch(_ZONE.sub("", text))):
        raise ValueError(text)
    hours, half = int(parts[1]), (parts[4] or "").lower()
    if half:
        if not 1 <= hours <= 12:
            raise ValueError(text)
        hours = hours % 12 + 12 * (half == "p")
    seconds = 3600 * hours + 60 * int(parts[2]) + float(parts[3] or 0)
    if seconds > 24 * 3600:
        raise ValueError(text)
    return seconds / 3600
