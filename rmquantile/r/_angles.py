"""R's `circular` objects, which carry their units, their zero and their sense of rotation."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np

from .._geometry import Angle, Points, circle, product, read_flags, torus

_DIALS = {("geographics", "degrees"): "compass", ("clock24", "hours"): "clock"}
_DEFAULT_NAMES = ("angle", "value", "bearing", "time", "date")
# The arguments that run clockwise from the top, and so may be `circular` objects that do.
_BEARINGS = ("dec", "strike", "directions", "times")


def from_circular(values: Any, properties: dict[str, Any]) -> Points:
    """Make points from a column or a table, and the attribute ``circularp`` that came with it."""
    make: Any = torus if np.ndim(values) == 2 else circle
    axial = properties["modulo"] == "pi"
    plain = make(values, properties["units"], axial=axial)
    template = properties.get("template", "none")
    stated = {
        "zero": float(properties["zero"]),
        "clockwise": properties["rotation"] == "clock",
        "template": template,
        "dial": "" if axial else _DIALS.get((template, properties["units"]), ""),
    }
    charts = [replace(chart, **stated) for chart in plain.charts]
    return Points.from_parts(charts, np.hsplit(plain.columns, len(charts)))


def circular_attributes(points: Points) -> dict[str, Any]:
    """Return the attributes that make a circle's coordinates `circular`, if they came as that."""
    chart = points.charts[0]
    if len(points.charts) > 1 or not isinstance(chart, Angle) or chart.zero is None:
        return {}
    properties = {
        "type": "angles",
        "units": chart.units,
        "template": chart.template or ("geographics" if _is_bearing(chart) else "none"),
        "modulo": "pi" if chart.axial else "asis",
        "zero": chart.zero,
        "rotation": "clock" if chart.clockwise else "counter",
    }
    return {"circularp": properties, "class": ["circular", "numeric"]}


def restate(columns: Points | list[Any], units: Any, resolution: Any, axial: Any = False) -> Points:
    """Do the work of `circle` or `torus` for columns of which some are points already."""
    blocks = []
    for block in columns if isinstance(columns, list) else [columns]:
        if isinstance(block, Points):
            blocks += [block.factor(k) for k in range(len(block.charts))]
        else:
            blocks.append(circle(block, units))
    steps = np.atleast_1d(resolution)
    if len(steps) not in (1, len(blocks)):
        raise ValueError("resolution must be one step of 0 or more, or one for each column.")
    flags = read_flags(axial, "axial", len(blocks))
    parts = zip(blocks, np.resize(steps, len(blocks)), flags, strict=True)
    return product(*(_restate_one(block, units, step, flag) for block, step, flag in parts))


def _restate_one(points: Points, units: Any, resolution: Any, axial: bool) -> Points:
    chart = points.charts[0]
    if not isinstance(chart, Angle):
        raise TypeError(f"Angles are needed, and these are points on {points.manifold}.")
    if units is not None and units not in (chart.units, chart.period):
        raise ValueError(
            f"units = {units!r} contradicts the angles, which state that they are in "
            f"{chart.units or chart.period}. Leave units out, or convert the angles first."
        )
    if resolution is None and axial <= chart.axial:
        return points
    axial |= chart.axial
    chart = replace(chart, dial="") if axial else chart
    plain = circle(points.coordinates, chart.period, resolution=resolution, axial=axial)
    rounding = {
        key: getattr(plain.charts[0], key) for key in ("steps", "origins", "stated", "guessed")
    }
    chart = replace(chart, axial=axial, **rounding)
    return Points.from_parts([chart], [plain.columns])


def named(points: Points, name: str | None) -> Points:
    """Give a name to the coordinate of a circle or a line, if it has only the default."""
    if not name or len(points.names) > 1 or points.names[0] not in _DEFAULT_NAMES:
        return points
    return Points([replace(points.charts[0], names=(name,))], points.vectors, points.columns)


def in_degrees(points: Points, name: str) -> Any:
    """Return a `circular` column as the constructors of S² take it; `name` is their argument."""
    chart = points.charts[0]
    if not isinstance(chart, Angle) or len(points.charts) > 1:
        raise TypeError(f"{name} must be one column of angles, not points on {points.manifold}.")
    if chart.axial:
        raise ValueError(f'{name} has modulo = "pi", which loses the side that a line dips to.')
    if not (_is_standard(chart) or (name in _BEARINGS and _is_bearing(chart))):
        raise ValueError(
            f"{name} has a zero and rotation that do not fit it. Give plain numbers in degrees."
        )
    degrees = points.coordinates * (360 / chart.period)
    return (
        degrees if name in ("lon", *_BEARINGS) else np.where(degrees > 180, degrees - 360, degrees)
    )


def check_conventions(named: Iterable[tuple[str, Points]]) -> None:
    """Refuse to compare, say, compass bearings with angles that do not say where their zero is."""
    stated, unstated = {}, {}
    for name, points in named:
        for k, chart in enumerate(points.charts):
            if isinstance(chart, Angle) and chart.zero is None:
                unstated[points.manifold, k] = name
            elif isinstance(chart, Angle) and not _is_standard(chart):
                stated[points.manifold, k] = name
    for factor in stated.keys() & unstated.keys():
        raise ValueError(
            f"{stated[factor]} has its own zero or rotation, and {unstated[factor]} states "
            "neither, so their angles cannot be compared. Give both as circular objects, or "
            "both as plain angles."
        )


def _is_standard(chart: Angle) -> bool:
    return not chart.zero and not chart.clockwise


def _is_bearing(chart: Angle) -> bool:
    return chart.zero == np.pi / 2 and chart.clockwise
