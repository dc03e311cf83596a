"""Array types, and the one place where users' columns become arrays of floats."""

import re
from contextlib import suppress
from datetime import date, time, timedelta
from decimal import Decimal
from numbers import Real
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from .errors import RowError, refuse_rows
from .text import Message
from .units import Measured, refuse_unit

Floats: TypeAlias = NDArray[np.float64]
Ints: TypeAlias = NDArray[np.int64]
Bools: TypeAlias = NDArray[np.bool_]
Seed: TypeAlias = int | np.random.Generator | np.random.SeedSequence | None

MAX_ROWS = 10_000_000

_FOR_TIMES = Message("For dates or times as points, use time_of_day() or time_of_year().")
# The advice for text that matches each pattern.
_ADVICE = {
    r"[-+]?[\d.]*,\d+": "For decimal commas, read the file with a comma as its decimal mark.",
    r".*\d(:\d\d|[-/.]\d+[-/.]\d).*": _FOR_TIMES,
    r"(?i)(?:(?:north|south|east|west|[nsew])[\s-]*){1,3}": Message(
        "For points of the compass, use compass()."
    ),
    r"(?s).*": 'Convert it to numbers first, with a word such as "calm" as a missing value.',
}


def check_length(values: Any, name: str) -> None:
    """Refuse too many rows, before anything is copied."""
    with suppress(TypeError):  # a scalar has no length
        if len(values) > MAX_ROWS:
            raise ValueError(f"{name} has {len(values):,} rows, and the limit is {MAX_ROWS:,}.")


def as_numbers(values: Any, name: str) -> Floats:
    """Copy an array, a list, or pandas or polars data into floats, with NaN where missing.

    The result has at least one dimension. Text and infinite values are refused.
    """
    check_length(values, name)
    refuse_unit(values, name)
    if hasattr(values, "iter_columns") and values.width:
        # polars would cast its columns to one type, and make numbers of dates and truth values.
        named = (as_numbers(c, f"The column {c.name!r} of {name}") for c in values.iter_columns())
        return np.column_stack(list(named))
    try:
        array = np.atleast_1d(np.asarray(values))
    except ValueError:
        raise ValueError(f"The rows of {name} differ in length.") from None
    if array.dtype.kind in "OUST":
        array = _from_objects(np.atleast_1d(np.asarray(values, dtype=object)), name)
    elif array.dtype.kind not in "iuf":
        _refuse_type(array.dtype.type, name)
    numbers = np.array(array, dtype=np.float64, order="C")
    if isinstance(values, np.ma.MaskedArray):
        numbers[np.ma.getmaskarray(values)] = np.nan
    refuse_rows(np.isinf(numbers), f"{name} has infinite values in {{rows}}.")
    return numbers


def _from_objects(array: np.ndarray, name: str) -> Floats:
    from pandas import isna

    missing = isna(array)
    is_number = np.vectorize(
        lambda value: isinstance(value, Real | Decimal) and not isinstance(value, bool), [bool]
    )
    foreign = ~missing & ~is_number(array)
    if foreign.any():
        example = array[foreign][0]
        if not isinstance(example, str | bytes):
            _refuse_type(type(example), name)
        _refuse_text(array, foreign, name)
    return np.where(missing, np.nan, array).astype(np.float64)


def _refuse_type(kind: type, name: str) -> None:
    is_time = issubclass(kind, date | time | timedelta | np.datetime64 | np.timedelta64)
    message = Message("{name} must hold real numbers, not {kind}.", name=name, kind=kind)
    raise TypeError(message + " " + _FOR_TIMES if is_time else message)


def _refuse_text(array: np.ndarray, text: Bools, name: str) -> None:
    """Name the rows that do not read as numbers: one of them makes a whole column text."""
    from pandas import isna, to_numeric

    unreadable = text & isna(to_numeric(array.ravel(), errors="coerce")).reshape(array.shape)
    faulty = unreadable if unreadable.any() else text
    example = str(array[faulty][0])
    advice = next(text for form, text in _ADVICE.items() if re.fullmatch(form, example.strip()))
    raise RowError(
        f"{name} holds text, such as {example!r}, in {{rows}}. " + advice,
        np.unique(np.nonzero(faulty)[0]),
    )


def column_names(values: Any, defaults: list[str]) -> tuple[str, ...]:
    """Return the names that a data frame or series gives its columns, or else the defaults."""
    values = values.numbers if isinstance(values, Measured) else values
    # One row of a pandas table has the names of the columns as its index.
    is_row = len(defaults) > 1 and hasattr(values, "iloc")
    names = list(
        getattr(values, "columns", values.index if is_row else [getattr(values, "name", None)])
    )
    named = len(names) == len(defaults) and all(isinstance(name, str) and name for name in names)
    return tuple(names if named else defaults)


def realign(keep: Bools, values: np.ndarray) -> np.ndarray:
    """Put the values of the kept rows back in line with the input, with NaN for the others."""
    if keep.all():
        return values
    aligned = np.full((len(keep), *values.shape[1:]), np.nan)
    aligned[keep] = values
    return aligned
