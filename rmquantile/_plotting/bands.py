"""The regions of one coordinate as bands along one covariate."""

from itertools import pairwise

import numpy as np

from .._base import Floats, Ints
from .._geometry import Chart, Points
from .._quantiles import QuantileRegions
from .axis import Axis
from .colors import DATA, tint
from .isolines import areas_above, lines_at_zero
from .marks import tied_points
from .regions import FILL_STRENGTH, Style, holds_everything, percent
from .scene import Layer, Mark, Scene, joined
from .views import angle_chart, cut_at_seams

# The mesh of a band has a column for about every third pixel, and a row for each.
_COLUMNS, _ROWS = 200, 541
_LONG = 100

#: The middle and the half-length of each arc of a region.
Arcs = list[tuple[float, float]]


def bands_scene(
    x: Axis,
    places: Floats,
    fits: list[QuantileRegions | None],
    values: Floats,
    y: Points,
    used: Ints,
    center: Points | None,
    style: Style,
) -> Scene:
    """Return bands through the regions at increasing `places`, over the `used` rows of `y`.

    There is a gap around each place that has no fit.
    """
    if len(places) < 2:
        raise ValueError("Bands need at least two values of the covariate. For one, use at=.")
    if y.manifold.real_columns.size:
        chart, axis = y.charts[0], Axis.over(y.vectors[used], y.names[0])
    else:
        chart = angle_chart(y)
        axis = Axis.around(chart, None if center is None else _angles(chart, center)[0])
    angles = axis.place(_angles(chart, y[used]))
    # A real response is drawn as a short stretch of a long circle.
    period = (axis.high - axis.low) * (1 if axis.angle else _LONG)
    if x.angle is not None:
        places = np.r_[places[-1] - x.angle.cycle, places, places[0] + x.angle.cycle]
        fits = [fits[-1], *fits, fits[0]]
    medians = axis.place(np.array([_angles(chart, f.median)[0] if f else np.nan for f in fits]))
    low, high = axis.low, axis.high
    if 0 < np.ptp(angles) < period / 3:
        room = np.ptp(angles) / 4
        low, high = max(low, angles.min() - room), min(high, angles.max() + room)
    scene = Scene(x, Axis(low, high, axis.title, axis.angle), framed=True, aspect=0.62)

    columns = np.linspace(max(x.low, places[0]), min(x.high, places[-1]), _COLUMNS)
    columns = np.union1d(columns, places.clip(x.low, x.high))
    rows = np.linspace(low, high, _ROWS)
    # Places that share an anchor, and no trend, share their regions.
    contours = {fit: fit._contours(style.levels, rough=True) for fit in set(fits) if fit}
    for k, (level, color) in enumerate(zip(style.levels, style.colors, strict=True)):
        found = {fit: _arcs(fit, level, own[k], chart, period) for fit, own in contours.items()}
        arcs = [found[fit] if fit else None for fit in fits]
        depths, name = _depths(places, arcs, medians, period, columns, rows), percent(level)
        edges = joined(lines_at_zero(columns, rows, depths))
        scene.marks.append(Mark("lines", edges, Layer.CURVE, color, 1.1, label=name, series=name))
        if style.fill:
            rings = joined(areas_above(columns, rows, depths))
            shade = tint(color, FILL_STRENGTH)
            scene.marks.insert(0, Mark("area", rings, Layer.FILL, shade, series=name))
    if style.data:
        scene.marks += tied_points(np.column_stack([values, angles]), used, color=DATA)
    if style.median:
        runs = np.split(np.column_stack([places, medians]), np.flatnonzero(np.isnan(medians)))
        straight = Axis(x.low, x.high)
        lines = [cut_at_seams(run[~np.isnan(run[:, 1])], straight, axis) for run in runs]
        path = joined([piece for line in lines for piece in line])
        scene.marks.append(Mark("lines", path, Layer.MEDIAN, size=1.6, label="median"))
    return scene


def _angles(chart: Chart, points: Points) -> Floats:
    return chart.to_columns(points.vectors)[:, 0]


def _depths(
    places: Floats,
    arcs: list[Arcs | None],
    medians: Floats,
    period: float,
    columns: Floats,
    rows: Floats,
) -> Floats:
    """Return how far inside the band each node of a mesh lies, with a row for each angle.

    Between two places the arcs are blended while they travel with the median, so that a thin,
    steep band stays in one piece.
    """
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


def _arcs(
    regions: QuantileRegions, level: float, contour: list[Points], chart: Chart, period: float
) -> Arcs:
    ends = [_angles(chart, arc) for arc in contour]
    if not ends and holds_everything(regions, level):
        return [(0, period)]
    halves = [(end - start) % period / 2 for start, end in ends]
    return [(start + half, half) for (start, _), half in zip(ends, halves, strict=True)]


def _inside(arcs: Arcs, angles: Floats, period: float) -> Floats:
    """Return the distance to the nearest end of an arc, negative outside them."""
    depths = np.full(angles.shape, -period / 2)
    for middle, half in arcs:
        offsets = angles - middle
        offsets -= period * np.rint(offsets / period)
        depths = np.maximum(depths, half - np.abs(offsets))
    return depths
