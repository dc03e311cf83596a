"""Checks of the arguments that many public functions share."""

from collections.abc import Collection
from numbers import Real
from typing import Any

import numpy as np

from .arrays import Floats, as_numbers
from .errors import refuse_rows
from .index import Index, aligned
from .text import Message


def check_choice(value: Any, name: str, choices: Collection[str]) -> str:
    """Return `value` if it is one of the `choices`."""
    if not isinstance(value, str) or value not in choices:
        listed = ", ".join(f'"{choice}"' for choice in choices)
        raise ValueError(
            Message(
                "{name} must be one of {listed}, not {value!r}.",
                name=name,
                listed=listed,
                value=value,
            )
        )
    return value


def check_count(value: Any, name: str, minimum: int = 1, maximum: int | None = None) -> int:
    """Return a whole number within its limits as an int; 5.0 counts as 5."""
    if isinstance(value, bool) or not isinstance(value, Real) or not float(value).is_integer():
        raise TypeError(
            Message("{name} must be a whole number, not {value!r}.", name=name, value=value)
        )
    count = int(float(value))
    if count < minimum:
        raise ValueError(f"{name} must be at least {minimum:,}, not {count:,}.")
    if maximum is not None and count > maximum:
        raise ValueError(f"{name} must be at most {maximum:,}, not {count:,}.")
    return count


def check_levels(value: Any, name: str = "level") -> Floats:
    """Return probabilities as an array of at least one dimension."""
    levels = as_numbers(value, name)
    outside = levels[~((levels >= 0) & (levels <= 1))]
    if outside.size:
        first = outside[0]
        hint = f" For {first:g}%, write {first / 100:g}." if 1 < first <= 100 else ""
        raise ValueError(f"{name} must be a probability between 0 and 1, not {first:g}.{hint}")
    return levels


def check_weights(value: Any, name: str, n_rows: int, index: Index = None) -> Floats:
    """Return one weight for each row, none negative; missing weights stay NaN."""
    weights = as_numbers(aligned(value, index, name), name)
    if weights.shape != (n_rows,):
        raise ValueError(
            f"{name} must have one value for each of the {n_rows:,} rows, "
            f"but its shape is {weights.shape}."
        )
    refuse_rows(weights < 0, f"{name} is negative in {{rows}}.")
    if not np.any(weights > 0):
        raise ValueError(f"{name} has no positive value.")
    return weights


def check_level(level: Any) -> float:
    """Return one probability."""
    levels = check_levels(level)
    if levels.size != 1:
        raise ValueError(f"level must be one probability, not {levels.size:,} of them.")
    return float(levels.item())


def check_design(flags: dict[str, Any], labels: dict[str, Any]) -> None:
    """Refuse flags that are not True or False, and more than one of the flags and labels."""
    for name, flag in flags.items():
        if not isinstance(flag, bool | np.bool_):
            raise TypeError(
                Message("{name} must be True or False, not {flag!r}.", name=name, flag=flag)
            )
    names = [name for name in labels if labels[name] is not None]
    if len(names := names + [name for name in flags if flags[name]]) > 1:
        raise ValueError(
            f"{names[0]}= and {names[1]}= cannot be combined. Give the largest sets of dependent "
            "rows as clusters=, such as the site that holds the pairs, or the week of a series."
        )
