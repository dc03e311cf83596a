"""Numbers that carry a unit: those of astropy, pint and unyt, and of R's `units`."""

from dataclasses import dataclass
from typing import Any

import numpy as np

_LIBRARIES = ("astropy", "pint", "unyt")


@dataclass(frozen=True)
class Measured:
    """Plain numbers, with what their unit is called and how large it is."""

    numbers: Any
    unit: str
    #: The unit in degrees and in hours; NaN if it is no angle, or no time.
    degrees: float
    hours: float


def measured(values: Any) -> Measured | None:
    """Take the unit off numbers; return None if they have none."""
    if isinstance(values, Measured):
        return values
    if hasattr(values, "iloc"):  # pandas looks unknown attributes up among its labels
        return None
    unit = getattr(values, "unit", getattr(values, "units", None))
    if type(unit).__module__.partition(".")[0] not in _LIBRARIES:
        return None
    if str(unit) in ("", "dimensionless"):
        return None
    numbers = _magnitude(values)
    if hasattr(numbers, "unmasked"):  # astropy's own kind of masked array
        numbers = numbers.filled(np.nan)
    return Measured(numbers, str(unit), _size(unit, "degree"), _size(unit, "hour"))


def refuse_unit(values: Any, name: str) -> None:
    """Refuse numbers whose unit would be lost."""
    first = values[0] if isinstance(values, list | tuple) and len(values) else None
    if found := measured(values) or measured(first):
        raise TypeError(
            f"{name} carries the unit {found.unit}, which would be lost here. Give plain numbers, "
            "in one unit throughout."
        )


def _magnitude(quantity: Any) -> Any:
    return quantity.magnitude if hasattr(quantity, "magnitude") else quantity.value


def _size(unit: Any, other: str) -> float:
    try:
        return float(_magnitude((1.0 * unit).to(other)))
    except Exception:  # each library has its own error for a unit of another kind
        return np.nan
