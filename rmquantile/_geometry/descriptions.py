"""Charts from outside the program, and the charts of points that came in none."""

from typing import Any

import numpy as np

from .charts import Angle, Chart, DecInc, LatLon, Number, StrikeDip, UnitVector
from .dial_terms import LABELS
from .factors import AxialCircle, Factor, Kind, Rotations
from .rotation_charts import Euler, Matrix, Quaternion, RotationObject

_CHARTS = Angle, UnitVector, Number, LatLon, DecInc, StrikeDip
_KINDS: dict[str, Any] = {c.kind: c for c in (*_CHARTS, Quaternion, RotationObject, Matrix, Euler)}


def chart_from_description(description: dict[str, Any]) -> Chart:
    """Invert `Chart.describe`. A description that is not one raises a ValueError."""
    try:
        fields = dict(description)
        kind = _KINDS[fields.pop("kind")]
        fields["names"] = tuple(map(str, fields["names"]))
        for key in ("steps", "origins"):
            fields[key] = tuple(map(float, fields[key]))
        fields["guessed"] = tuple(map(bool, fields.get("guessed", ())))
        chart = kind(**fields)
        sound = (
            len(chart.names) == len(chart.steps) == len(chart.origins) == chart.n_columns
            and len(chart.guessed) in (0, chart.n_columns)
            and fields.get("dial", "") in ("", *LABELS)
            and chart.factor.dim > 0
            and np.isfinite(chart.steps + chart.origins).all()
            and 0 < fields.get("period", 1) < np.inf
            and np.isfinite(fields.get("zero") or 0.0)
            and isinstance(fields.get("axial", False), bool)
        )
    except (KeyError, TypeError, ValueError):
        sound = False
    if not sound:
        raise ValueError("The description of the coordinates is damaged.")
    return chart


def plain_chart(factor: Factor, number: str) -> Chart:
    """Return radians for a circle, and the factor's own columns for any other."""
    if factor.kind == Kind.CIRCLE:
        axial = factor == AxialCircle()
        return Angle(**_exact(f"angle{number}"), period=2 * np.pi, signed=True, axial=axial)
    if factor.kind == Kind.LINE:
        return Number(**_exact(f"value{number}"))
    names = "xyzw" if factor == Rotations() else axis_names(factor.width)
    fields = _exact(*(name + (number and f"_{number}") for name in names))
    if factor == Rotations():
        return Quaternion(**fields, scalar_first=False)
    return UnitVector(**fields, axial=factor.signless)


def axis_names(width: int) -> list[str]:
    """Return the default names of Cartesian coordinates."""
    return list("xyz"[:width]) if width <= 3 else [f"x{k + 1}" for k in range(width)]


def _exact(*names: str) -> dict[str, Any]:
    return {"names": names, "steps": (0.0,) * len(names), "origins": (0.0,) * len(names)}
