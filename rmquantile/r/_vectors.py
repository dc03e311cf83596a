"""Points as R's vectors, which can be joined although each came in its own coordinates."""

import json
from dataclasses import replace
from typing import Any

import numpy as np

from .._geometry import Angle, Chart, Points, check_points, read_rounding, wrap
from ._angles import circular_attributes, in_one_frame
from ._columns import text_parts
from ._outbound import r_object, to_parts
from ._parts import RValue

# Converted coordinates keep this many digits of a turn, so that 350° becomes −10° and no number
# beside it.
_DIGITS = 15
# A smaller entry of a unit vector is rounding error, which at a pole would decide the longitude.
_NOISE = 1e-14
# Without the R package, the class "noquote" has base R's `[` keep the attributes.
_CLASSES = ["rmq_points", "noquote"]


def r_coordinates(points: Points) -> np.ndarray:
    """Return the coordinates as an array. R has no `Rotation`, and gets its quaternions."""
    return points.coordinates if isinstance(points[:0].coordinates, np.ndarray) else points.columns


@to_parts.register
def _points(value: Points, joined: bool = False) -> RValue:
    """What `new_points` of the R package makes."""
    coordinates, width = r_coordinates(value), len(value.names)
    layout = {
        "charts": json.dumps(value.describe()),
        "names": list(value.names),
        "manifold": value.manifold,
        "resolution": value.resolution,
        "space": format(value.manifold),
        "stacked": coordinates.ndim == 3,
        "turns": np.array([_turn(chart) for chart in value.charts for _ in chart.names]),
        "dials": any(getattr(chart, "dial", "") for chart in value.charts),
    }
    layout |= {"circular": own} if (own := circular_attributes(value)) else {}
    layout |= {"joined": True} if joined else {}
    shape = {"dim": np.array([len(value), width])} if width > 1 else {}
    points = r_object(coordinates.ravel("F"), **shape, layout=layout, class_=_CLASSES)
    points.mode = "sealed"
    return r_object((points,), layout=layout, class_=_CLASSES) if len(value) == 1 else points


def _turn(chart: Chart) -> float:
    """Return the scale of a chart's rounding errors; infinite for a real factor, which has none."""
    return chart.cycle or 360.0


def points_from_parts(parts: dict[str, Any]) -> Points:
    """Rebuild points. Those that were joined from several sets have their steps read anew."""
    try:
        empty = Points.from_description(json.loads(parts["charts"]), np.empty(0))
    except (ValueError, TypeError):
        raise ValueError("These points are damaged: their coordinates have no meaning.") from None
    shape = -1, *r_coordinates(empty).shape[1:]
    columns = np.reshape(parts["coordinates"], shape, order="F").reshape(-1, len(empty.names))
    tables = np.hsplit(columns, np.cumsum([len(chart.names) for chart in empty.charts])[:-1])
    charts = empty.charts
    if parts.get("joined"):
        charts = tuple(
            chart
            if chart.stated or chart.cycle is None
            else replace(chart, **read_rounding(table, chart.cycle, None))
            for chart, table in zip(charts, tables, strict=True)
        )
    return Points.from_parts(charts, tables)


def joined(a: Points, b: Points) -> RValue:
    """Return no points, in the coordinates of `a` and in a form that suits the rows of both."""
    check_points(b, "A later set of points", a)
    in_one_frame({"the first set of points": a, "a later one": b}, {})
    charts = [_common(*pair) for pair in zip(a.charts, b.charts, strict=True)]
    return _points(Points(charts, a.vectors), joined=True)


def _common(first: Chart, other: Chart) -> Chart:
    if {first.kind, other.kind} == {"latlon", "decinc"}:
        raise ValueError("Latitude and longitude do not join with declination and inclination.")
    rounding = [(_exact(c), c.stated, c.steps, c.origins) for c in (first, other)]
    return first if first.stated and rounding[0] == rounding[1] else _exact(first, first.names)


def _exact(chart: Chart, names: tuple[str, ...] = ()) -> Chart:
    zeros = (0.0,) * len(chart.names)
    return replace(chart, names=names, steps=zeros, origins=zeros, stated=False, guessed=())


def converted(points: Points, like: Points) -> Points:
    """Return points in the coordinates of others."""
    check_points(points, "A set of points", like)
    target, points = in_one_frame({"one set of points": like, "another": points}, {}).values()
    tables = [_in_chart(points.factor(k), chart) for k, chart in enumerate(target.charts)]
    return Points.from_parts(like.charts, tables)


def _in_chart(factor: Points, chart: Chart) -> np.ndarray:
    if _exact(factor.charts[0]) == _exact(chart):
        return factor.columns
    table = chart.to_columns(factor.vectors).round(_DIGITS - int(np.ceil(np.log10(_turn(chart)))))
    return wrap(table, chart.cycle, chart.signed) if isinstance(chart, Angle) else table


def places(points: Points) -> np.ndarray:
    """Return coordinates that are the same for all the ways to write a place."""
    tables = []
    for chart, columns in zip(points.charts, points.manifold.slices, strict=True):
        vectors = chart.factor.canonical(points.vectors[:, columns])
        if len(chart.names) > 1:
            vectors = np.where(np.abs(vectors) < _NOISE, 0.0, vectors)
        tables.append(chart.to_columns(vectors))
    return np.hstack(tables)


def dial_labels(points: Points) -> dict[str, Any]:
    """Return the numbers of the columns that are bearings, times or dates, and their text."""
    charts = [chart for chart in points.charts for _ in chart.names]
    found = {}
    for k, (chart, column) in enumerate(zip(charts, points.columns.T, strict=True), 1):
        if isinstance(chart, Angle) and chart.dial:
            values, codes = np.unique(column, return_inverse=True)
            labels = [chart.label(value) for value in values.tolist()]
            found[k] = text_parts(np.where(np.isnan(column), -1, codes), labels)
    return {"columns": np.array(list(found)), "text": tuple(found.values())}
