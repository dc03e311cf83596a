"""The regions of an angle as bands along one covariate."""

from itertools import pairwise

import numpy as np

from .._base import Floats
from .._geometry import Angle, Points
from .._quantiles import QuantileRegions
from .axis import Axis
from .colors import DATA, tint
from .isolines import areas_above, lines_at_zero
from .marks import tied_points
from .regions import FILL_STRENGTH, Style, holds_everything, percent
from .scene import Layer, Mark, Scene, joined
from .views import angle_chart, cut_at_seams

_COLUMNS, _ROWS = 400, 721


def bands_scene(
    x: Axis,
    places: Floats,
    fits: list[QuantileRegions | None],
    values: Floats,
    y: Points,
    center: Points | None,
    style: Style,
) -> Scene:
    """Return bands through the regions at increasing `places`, over the data (`values`, `y`).

    There is a gap around each place that has no fit.
    """
    if len(places) < 2:
        raise ValueError("Bands need at least two values of the covariate. For one, use at=.")
    chart = angle_chart(y)
    axis = Axis.around(chart, None if center is None else _angles(chart, center)[0])
    angles = axis.place(_angles(chart, y))
    if x.angle is not None:
        places = np.r_[places[-1] - x.angle.cycle, places, places[0] + x.angle.cycle]
        fits = [fits[-1], *fits, fits[0]]
    medians = axis.place(np.array([_angles(chart, f.median)[0] if f else np.nan for f in fits]))
    tight = Axis.over(angles, "", margin=0.25)
    low, high = axis.low, axis.high
    if 0 < np.ptp(angles) < chart.cycle / 3:
        low, high = max(low, tight.low), min(high, tight.high)
    scene = Scene(x, Axis(low, high, axis.title, chart), framed=True, aspect=0.62)

    columns = np.linspace(max(x.low, places[0]), min(x.high, places[-1]), _COLUMNS)
    columns = np.union1d(columns, places.clip(x.low, x.high))
    rows = np.linspace(low, high, _ROWS)
    for level, color in zip(style.levels, style.colors, strict=True):
        depths = _depths(places, fits, medians, level, chart, columns, rows)
        edges = joined(lines_at_zero(columns, rows, depths))
        scene.marks.append(Mark("lines", edges, Layer.CURVE, color, 1.1, label=percent(level)))
        if style.fill:
            rings = joined(areas_above(columns, rows, depths))
            scene.marks.insert(0, Mark("area", rings, Layer.FILL, tint(color, FILL_STRENGTH)))
    if style.data:
        scene.marks += tied_points(np.column_stack([values, angles]), color=DATA)
    if style.median:
        runs = np.split(np.column_stack([places, medians]), np.flatnonzero(np.isnan(medians)))
        straight = Axis(x.low, x.high)
        lines = [cut_at_seams(run[~np.isnan(run[:, 1])], straight, axis) for run in runs]
        path = joined([piece for line in lines for piece in line])
        scene.marks.append(Mark("lines", path, Layer.MEDIAN, size=1.6, label="median"))
    return scene


def _angles(chart: Angle, points: Points) -> Floats:
    return chart.to_columns(points.vectors)[:, 0]


def _depths(
    places: Floats,
    fits: list[QuantileRegions | None],
    medians: Floats,
    level: float,
    chart: Angle,
    columns: Floats,
    rows: Floats,
) -> Floats:
    """Return how far inside the band each node of a mesh lies, with a row for each angle.

    Between two places the arcs are blended while they travel with the median, so that a thin,
    steep band stays in one piece.
    """
    period = chart.cycle
    arcs = [None if fit is None else _arcs(fit, level, chart) for fit in fits]
    depths = np.full((len(rows), len(columns)), np.nan)
    for k, (before, after) in enumerate(pairwise(arcs)):
        if before is None or after is None:
            continue
        between = (columns >= places[k]) & (columns <= places[k + 1])
        t = (columns[between] - places[k]) / (places[k + 1] - places[k])
        travel = (medians[k + 1] - medians[k] + period / 2) % period - period / 2
        # A longer step is the median's jump to another mode, which the arcs do not make.
        travel *= abs(travel) < period / 8
        depths[:, between] = (1 - t) * _inside(before, rows[:, None] - t * travel, period)
        depths[:, between] += t * _inside(after, rows[:, None] + (1 - t) * travel, period)
    return depths


def _arcs(regions: QuantileRegions, level: float, chart: Angle) -> list[tuple[float, float]]:
    """Return the middle and the half-length of each arc."""
    ends = [_angles(chart, arc) for arc in regions.contour(level)]
    if not ends and holds_everything(regions, level):
        return [(0, chart.cycle)]
    halves = [(end - start) % chart.cycle / 2 for start, end in ends]
    return [(start + half, half) for (start, _), half in zip(ends, halves, strict=True)]


def _inside(arcs: list[tuple[float, float]], angles: Floats, period: float) -> Floats:
    """Return the distance to the nearest end of an arc, negative outside them."""
    depths = np.full(angles.shape, -period / 2)
    for middle, half in arcs:
        offsets = (angles - middle + period / 2) % period - period / 2
        depths = np.maximum(depths, half - np.abs(offsets))
    return depths
