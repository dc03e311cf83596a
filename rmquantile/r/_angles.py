"""R's `circular` objects, which carry their units, their zero and their sense of rotation."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from .._geometry import Angle, Points, circle, product, read_flags, torus, wrap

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


def in_one_frame(free: dict[str, Points], fixed: dict[str, Points]) -> dict[str, Points]:
    """Return the `free` points so that their vectors compare, also with those of `fixed` fits.

    A compass or clock has the vectors of plain angles, but runs clockwise from the top. Beside a
    `circular` object it takes that zero and rotation; where it cannot, the object gives up its own.
    """
    stated, held = _factors(free | fixed, _is_stated), _factors(fixed, _is_dial)
    free = {name: _reframed(points, stated, held) for name, points in free.items()}
    everything = free | fixed
    for own, other in ((_is_unusual, _is_unstated), (_is_stated, _is_dial)):
        first, second = _factors(everything, own), _factors(everything, other)
        for factor in first.keys() & second.keys():
            raise ValueError(
                f"The angles of {first[factor]} have their own zero or rotation, and cannot be "
                f"compared with those of {second[factor]}. Give both as circular objects, or both "
                "as plain angles."
            )
    return free


def _factors(named: dict[str, Points], test: Callable[[Angle], bool]) -> dict[Any, str]:
    """Return the circles on which some points' chart passes the test, with those points' name."""
    return {
        (points.manifold, k): name
        for name, points in named.items()
        for k, chart in enumerate(points.charts)
        if isinstance(chart, Angle) and test(chart)
    }


def _reframed(points: Points, stated: dict[Any, str], held: dict[Any, str]) -> Points:
    for k, chart in enumerate(points.charts):
        if not isinstance(chart, Angle) or (points.manifold, k) not in stated:
            continue
        is_held, columns = (points.manifold, k) in held, points.factor(k).columns
        if is_held and chart.zero is not None:
            sense = 1 if chart.clockwise else -1
            shift = (np.pi / 2 - chart.zero) / (2 * np.pi) * chart.period
            columns = wrap(sense * columns + shift, chart.period, chart.signed)
            origins = ((sense * chart.origins[0] + shift) % (chart.steps[0] or 1),)
            chart = replace(chart, zero=None, clockwise=False, template="", origins=origins)
        elif not is_held and _is_dial(chart):
            chart = replace(chart, zero=np.pi / 2, clockwise=True)
        else:
            continue
        factors = [points.factor(j) for j in range(len(points.charts))]
        factors[k] = Points.from_parts([chart], [columns])
        points = product(*factors)
    return points


def _is_stated(chart: Angle) -> bool:
    return chart.zero is not None


def _is_unstated(chart: Angle) -> bool:
    return chart.zero is None


def _is_unusual(chart: Angle) -> bool:
    return not _is_standard(chart)


def _is_dial(chart: Angle) -> bool:
    return chart.zero is None and chart.dial in _DIALS.values()


def _is_standard(chart: Angle) -> bool:
    return not chart.zero and not chart.clockwise


def _is_bearing(chart: Angle) -> bool:
    return chart.zero == np.pi / 2 and chart.clockwise
