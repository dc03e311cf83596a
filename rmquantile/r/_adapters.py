"""The few calls whose arguments or results differ in R."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from .._base import Measured, Message, as_numbers, check_count, check_level
from .._geometry import (
    Points,
    check_points,
    circle,
    compass,
    decinc,
    latlon,
    planes,
    real,
    time_of_day,
    time_of_year,
    torus,
)
from ._angles import in_degrees, named, restate
from ._figures import figure
from ._parts import RValue
from ._summaries import mean, median, quantile
from ._vectors import converted, dial_labels, joined, places


def _has_points(value: Any) -> bool:
    return any(isinstance(item, Points) for item in (value if isinstance(value, list) else [value]))


def _circle(angles: Any, units: Any, resolution: Any, axial: Any, name: str | None) -> Points:
    if isinstance(angles, list) and len(angles) == 1 and isinstance(angles[0], Measured):
        angles = angles[0]
    if not _has_points(angles):
        return named(circle(angles, units, resolution=resolution, axial=axial), name)
    points = restate(angles, units, resolution, axial)
    if len(points.charts) > 1:
        raise ValueError(Message("angles must be one column. For several, use torus()."))
    return named(points, name)


def _torus(angle_columns: Any, units: Any, resolution: Any, axial: Any) -> Points:
    is_mixed = isinstance(angle_columns, list) and any(
        isinstance(c, Measured) for c in angle_columns
    )
    if is_mixed or _has_points(angle_columns):
        return restate(angle_columns, units, resolution, axial)
    return torus(angle_columns, units, resolution=resolution, axial=axial)


def _real(values: Any, resolution: Any, name: str | None) -> Points:
    if _has_points(values):
        raise TypeError("values must be plain numbers, not angles or points.")
    return named(real(values, resolution=resolution), name)


def _compass(directions: Any, resolution: Any, name: str | None) -> Points:
    if isinstance(directions, Points):
        directions = in_degrees(directions, "directions")
    return named(compass(directions, resolution=resolution), name)


def _time_of_day(times: Any, resolution: Any, name: str | None) -> Points:
    if isinstance(times, Points):
        times = in_degrees(times, "times") / 15
    return named(time_of_day(times, resolution=resolution), name)


def _time_of_year(dates: Any, resolution: Any, name: str | None) -> Points:
    return named(time_of_year(dates, resolution=resolution), name)


def _from_degrees(constructor: Callable[..., Points], **arguments: Any) -> Points:
    for name, value in arguments.items():
        arguments[name] = in_degrees(value, name) if isinstance(value, Points) else value
    return constructor(**arguments)


def _factor(points: Points, factors: Any) -> Points:
    count = len(check_points(points, "points").charts)
    chosen = as_numbers(factors, "factors").tolist()
    return points.factor(*(check_count(k, "Each of factors", 1, count) - 1 for k in chosen))


def _frechet_mean(y: Points, weights: Any, nan_policy: str) -> Points:
    return check_points(y, "y").frechet_mean(weights, nan_policy=nan_policy)


def _repeat(points: Points, counts: Any) -> Points:
    return check_points(points, "points").repeat(counts)


def _antipodes(points: Points, where: Any) -> Points:
    return check_points(points, "points").antipodes(
        where if where is None else np.atleast_1d(where)
    )


def _contains(fit: Any, level: Any, **arguments: Any) -> RValue:
    """Say NA for an omitted row, where Python, which has no logical NA, says False."""
    limit, levels = check_level(level), fit.level(**arguments)
    return RValue(np.where(np.isnan(levels), np.nan, levels <= limit), mode="logical")


FUNCTIONS: dict[str, Callable[..., Any]] = {
    "circle": _circle,
    "torus": _torus,
    "latlon": partial(_from_degrees, latlon),
    "decinc": partial(_from_degrees, decinc),
    "planes": partial(_from_degrees, planes),
    "real": _real,
    "factor": _factor,
    "frechet_mean": _frechet_mean,
    "repeat": _repeat,
    "antipodes": _antipodes,
    "compass": _compass,
    "time_of_day": _time_of_day,
    "time_of_year": _time_of_year,
    "mean": mean,
    "median": median,
    "quantile": quantile,
    "joined": joined,
    "converted": converted,
    "places": places,
    "dial_labels": dial_labels,
    "figure": figure,
}
METHODS: dict[str, Callable[..., Any]] = {
    "contains": _contains,
    "confidence_interval": lambda result, level: np.array(result.confidence_interval(level)),
}
