"""Reading and checking the columns that constructors are given."""

import re
from numbers import Real
from typing import Any

import numpy as np

from .._base import (
    Floats,
    Index,
    Message,
    as_numbers,
    column_names,
    index_of,
    measured,
    on_one_index,
    refuse_rows,
)
from .charts import PERIODS
from .rounding import Rounding, real_step, rounding_step

#: Rounding each coordinate of a unit vector to two places moves it by at most this much.
ROUNDING_ERROR = 0.005
# What columns are called, for the arguments that have several usual names.
_CALLED = {
    "lat": {"latitude"},
    "lon": {"long", "lng", "longitude"},
    "dec": {"declination", "trend"},
    "inc": {"inclination", "plunge"},
}


def read_period(units: Any) -> float:
    """Return the length of one turn."""
    if isinstance(units, str) and units in PERIODS:
        return PERIODS[units]
    if isinstance(units, Real) and not isinstance(units, bool) and 0 < float(units) < np.inf:
        return float(units)
    choices = '"degrees", "radians", "hours", or the length of one turn as a positive number'
    if units is None:
        raise TypeError(
            Message(
                "Angles need units, and there is no default. Pass units= {choices}.",
                choices=choices,
            )
        )
    raise ValueError(
        Message("units must be {choices}, not {units!r}.", choices=choices, units=units)
    )


def stated_period(values: Any, units: Any) -> float:
    """Return the length of one turn. Angles that carry a unit need no `units`."""
    if units is None and (found := measured(values)) and found.degrees > 0:
        return PERIODS["radians" if np.isclose(found.degrees, np.degrees(1)) else "degrees"]
    return read_period(units)


def read_angles(values: Any, name: str, period: float) -> Any:
    """Convert angles that carry a unit to a turn of this length, and leave others as they are."""
    if not (found := measured(values)):
        return values
    size = found.degrees * period / 360
    if np.isnan(size) and period == PERIODS["hours"]:
        size = found.hours
    if np.isnan(size):
        raise ValueError(f"{name} is in {found.unit}, which is no unit of angle.")
    return as_numbers(found.numbers, name) * (1 if np.isclose(size, 1, rtol=1e-12) else size)


def check_angles(angles: Floats, name: str, period: float) -> bool:
    """Refuse angles beyond two turns, and return whether the column uses negative ones."""
    beyond = np.abs(angles) > 2 * period * (1 + 1e-6)
    if beyond.any():
        refuse_rows(
            beyond,
            f"{name} is more than two turns from zero in {{rows}}: {angles[beyond][0]:g}, where "
            f"a turn is {period:g}. That is usually a code for a missing value, such as -999, or "
            "wrong units, such as degrees declared as radians. If the angles really are "
            f"cumulative, wrap them first: take them modulo {period:.16g}.",
        )
    return bool((angles < 0).any())


def read_rounding(table: Floats, period: Any, resolution: Any) -> dict[str, Any]:
    """Return the steps and origins of each column's rounding, as a chart takes them.

    `period` is one for all columns or one for each. It is None for the coordinates of unit
    vectors, and infinite for real numbers.
    """
    periods = np.broadcast_to(period, table.shape[1:])
    if resolution is None and period is None:
        # Entries are printed alike. A column of 0 and ±1, or of 0.6 and 0.8, shows no rounding.
        finest = min(rounding_step(column, None).step for column in table.T)
        step = finest if finest <= 2 * ROUNDING_ERROR else 0.0
        return {"steps": (step,) * len(periods), "origins": (0.0,) * len(periods)}
    if resolution is None:
        found = [
            real_step(column) if turn == np.inf else rounding_step(column, turn)
            for column, turn in zip(table.T, periods.tolist(), strict=True)
        ]
        # One repeated angle shows no step. It was read as finely as the angles beside it.
        varies = np.fmax.reduce(table, axis=0, initial=-np.inf) > np.fmin.reduce(
            table, axis=0, initial=np.inf
        )
        for k in np.flatnonzero([own.guessed for own in found] & ~varies):
            beside = [found[j].step for j in np.flatnonzero(varies & (periods == periods[k]))]
            if min(beside, default=np.inf) < found[k].step:
                step = min(beside)
                found[k] = Rounding(step, float(np.nanmin(table[:, k]) % step) if step else 0.0)
        return dict(zip(("steps", "origins", "guessed"), zip(*found, strict=True), strict=True))
    given = as_numbers(resolution, "resolution")
    if given.shape not in ((1,), table.shape[1:]) or not np.all(given >= 0):
        raise ValueError("resolution must be one step of 0 or more, or one for each column.")
    if np.any(given > (1 if period is None else periods / 2)):
        raise ValueError(f"A resolution of {given.max():g} is too coarse. Is it in other units?")
    given = np.broadcast_to(given, table.shape[1:])
    lowest = np.fmin.reduce(table, axis=0, initial=np.finfo(float).max)
    offsets = np.where(given, lowest % np.where(given, given, 1), 0.0)
    return {"steps": tuple(given.tolist()), "origins": tuple(offsets.tolist()), "stated": True}


def read_column(values: Any, name: str) -> Floats:
    """Return one column of numbers."""
    column = as_numbers(values, name)
    if column.shape[1:] not in ((), (1,)):
        raise ValueError(f"{name} must be one column, but its shape is {column.shape}.")
    return column.ravel()


def read_table(values: Any, name: str) -> Floats:
    """Return a table of numbers, in which a flat list is one row."""
    first: Any = values[0] if isinstance(values, list | tuple) and values else None
    if hasattr(first, "name") and np.ndim(first) == 1:
        raise TypeError(
            f"{name} is a list of columns, each of which would be read as one point. Give one "
            "table, such as df[['a', 'b']]."
        )
    table = np.atleast_2d(as_numbers(values, name))
    if table.ndim != 2 or table.shape[1] == 0:
        raise ValueError(f"{name} must be a table with a row for each point, not {table.shape}.")
    return table


def table_index(values: Any) -> Index:
    """Return the labels of a table's rows. A series is one point, whose labels are its columns."""
    return index_of(values) if hasattr(values, "columns") else None


def read_pair(given: dict[str, Any]) -> tuple[Floats, Index]:
    """Return two named columns of degrees as a table, with the labels of its rows."""
    (a, b), (columns, index) = given, on_one_index(given)
    if _is_called(given[a], b) and _is_called(given[b], a):
        raise ValueError(
            f"The columns' names say that they are swapped: the order is {a}, {b}. If that is "
            "meant, rename them."
        )
    first, second = (
        read_column(read_angles(values, name, 360.0), name)
        for name, values in zip(given, columns, strict=True)
    )
    if len(first) != len(second):
        raise ValueError(f"{a} has {len(first):,} rows, but {b} has {len(second):,}.")
    return np.column_stack([first, second]), index


def _is_called(column: Any, argument: str) -> bool:
    words = re.findall("[a-z]+", column_names(column, [""])[0].lower())
    return not {argument, *_CALLED.get(argument, ())}.isdisjoint(words)


def read_flags(value: Any, name: str, count: int = 1) -> list[bool]:
    """Return `count` truth values, from one for all or one for each."""
    flags = np.array(np.atleast_1d(value).tolist())
    if flags.dtype != bool or flags.shape not in ((1,), (count,)):
        each = f", or one of them for each of the {count} columns" if count > 1 else ""
        raise TypeError(
            Message(
                "{name} must be True or False{each}, not {value!r}.",
                name=name,
                each=each,
                value=value,
            )
        )
    return np.broadcast_to(flags, count).tolist()


def check_unit_length(table: Floats, name: str, advice: str) -> None:
    """Refuse rows that miss unit length by more than rounding to two places explains."""
    lengths = np.linalg.norm(table, axis=1)
    refuse_rows(lengths == 0, f"{name} is zero in {{rows}}, which is no direction.")
    refuse_rows(
        np.abs(lengths - 1) > ROUNDING_ERROR * np.sqrt(table.shape[1]),
        f"{name} does not have unit length in {{rows}}. " + advice,
    )
