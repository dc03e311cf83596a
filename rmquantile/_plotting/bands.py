"""The regions of one coordinate as bands along one covariate."""

from collections.abc import Callable
from dataclasses import replace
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

# The mesh of a band has a column for about every third pixel, and at least a row for each.
_COLUMNS, _ROWS = 200, 541
_LONG = 100
# A step between two fits is halved, up to so many times, while it spans more than this share of
# the covariate's range, or the median moves by more than this share of a turn.
_HALVINGS, _WIDE_STEP, _LONG_TRAVEL = 3, 1 / 16, 1 / 4
# A median that moves by this share of a turn, to a place below this level, may have changed modes.
_LEAST_JUMP, _IN_A_MODE = 1 / 16, 0.95

#: The middle and the half-length of each arc of a region.
Arcs = list[tuple[float, float]]
Fits = list[QuantileRegions | None]


def bands_scene(
    x: Axis,
    places: Floats,
    fits: Fits,
    refit: Callable[[Floats], Fits] | None,
    values: Floats,
    y: Points,
    used: Ints,
    center: Points | None,
    style: Style,
) -> Scene:
    """Return bands through the regions at increasing `places`, over the `used` rows of `y`.

    There is a gap around each place that has no fit. `refit` gives the regions at more places.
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
    medians = _medians(chart, fits)
    for _ in range(_HALVINGS):
        steps = _long_steps(places, medians, x.high - x.low, period)
        if refit is None or not len(steps):
            break
        middles = (places[steps] + places[steps + 1]) / 2
        more = refit(middles)
        kept, more = [fit is not None for fit in more], [*filter(None, more)]
        places, order = np.unique(np.r_[places, middles[kept]], return_index=True)
        medians, fits = np.r_[medians, _medians(chart, more)][order], fits + more
        fits = [fits[k] for k in order]
    medians = axis.place(medians)
    jumps = _jumps(fits, medians, period)
    path = _path(medians, jumps, period)
    low, high = axis.low, axis.high
    if 0 < np.ptp(angles) < period / 3:
        room = np.ptp(angles) / 4
        low, high = max(low, angles.min() - room), min(high, angles.max() + room)
    scene = Scene(x, Axis(low, high, axis.title, axis.angle), framed=True, aspect=0.62)

    columns = np.linspace(max(x.low, places[0]), min(x.high, places[-1]), _COLUMNS)
    columns = np.union1d(columns, places.clip(x.low, x.high))
    straight = Axis(x.low, x.high)
    # Places that share an anchor, and no trend, share their regions.
    contours = {fit: fit._contours(style.levels, rough=True) for fit in set(fits) if fit}
    for k, (level, color) in enumerate(zip(style.levels, style.colors, strict=True)):
        found = {fit: _arcs(fit, level, own[k], chart, period) for fit, own in contours.items()}
        arcs = [found[fit] if fit else None for fit in fits]
        name = percent(level)
        rings, lines = _band(places, arcs, path, period, columns)
        lines = [np.column_stack([line[:, 0], axis.place(line[:, 1])]) for line in lines]
        edges = joined([piece for line in lines for piece in cut_at_seams(line, straight, axis)])
        scene.marks.append(Mark("lines", edges, Layer.CURVE, color, 1.1, label=name, series=name))
        if style.fill:
            area = joined([copy for ring in rings for copy in _in_sight(ring, scene.y, period)])
            shade = tint(color, FILL_STRENGTH)
            scene.marks.insert(0, Mark("area", area, Layer.FILL, shade, series=name))
    if low > 0 and not axis.angle:
        # Bands end just below the panel, so that a log scale can place them.
        scene.marks = [replace(m, xy=np.maximum(m.xy, [-np.inf, low / 2])) for m in scene.marks]
    if style.data:
        scene.marks += tied_points(np.column_stack([values, angles]), used, color=DATA)
    if style.median:
        breaks = np.union1d(jumps, np.flatnonzero(np.isnan(medians)))
        runs = np.split(np.column_stack([places, medians]), breaks)
        cut = [cut_at_seams(run[~np.isnan(run[:, 1])], straight, axis) for run in runs]
        middle = joined([piece for line in cut for piece in line])
        scene.marks.append(Mark("lines", middle, Layer.MEDIAN, size=1.6, label="median"))
    return scene


def _angles(chart: Chart, points: Points) -> Floats:
    return chart.to_columns(points.vectors)[:, 0]


def _medians(chart: Chart, fits: Fits) -> Floats:
    return np.array([_angles(chart, fit.median)[0] if fit else np.nan for fit in fits])


def _shortest(steps: Floats | float, period: float) -> Floats:
    return steps - period * np.rint(steps / period)


def _long_steps(places: Floats, medians: Floats, width: float, period: float) -> Ints:
    """Return the steps between two fits that are too long to draw straight."""
    gaps = np.diff(places)
    speeds = np.abs(_shortest(np.diff(medians), period)) / gaps
    # A step of nearly a whole turn looks short, but its neighbours' speed gives it away.
    fastest = np.fmax.reduce([speeds, np.r_[0, speeds[:-1]], np.r_[speeds[1:], 0]])
    long = (gaps > _WIDE_STEP * width) | (fastest * gaps > _LONG_TRAVEL * period)
    return np.flatnonzero(long & ~np.isnan(speeds))


def _jumps(fits: Fits, medians: Floats, period: float) -> Ints:
    """Return the fits whose median has crossed a gap, to another mode of the fit before."""
    found = []
    for k in np.flatnonzero(np.abs(_shortest(np.diff(medians), period)) > _LEAST_JUMP * period):
        before, after = fits[k], fits[k + 1]
        assert before is not None
        assert after is not None
        start, end, manifold = before.median.vectors, after.median.vectors, before.manifold
        way = manifold.exp(start, np.array([[0.5], [1]]) * manifold.log(start, end))
        half_way, there = before.level(before.median.with_vectors(manifold.normalize(way)))
        if there < min(half_way, _IN_A_MODE):
            found.append(k + 1)
    return np.array(found, dtype=np.int64)


def _path(medians: Floats, jumps: Ints, period: float) -> Floats:
    """Return the unwrapped angle that the bands travel along: the median's, without its jumps."""
    known = np.flatnonzero(~np.isnan(medians))
    travels = _shortest(np.diff(medians[known]), period) * ~np.isin(known[1:], jumps)
    path = np.zeros(len(medians))
    path[known] = np.r_[medians[known[:1]], travels].cumsum()
    return path


def _band(
    places: Floats, arcs: list[Arcs | None], path: Floats, period: float, columns: Floats
) -> tuple[list[Floats], list[Floats]]:
    """Return the rings and the edges of a band, in unwrapped angles.

    Between two places the depths inside their arcs are blended. The mesh follows the path, so that
    a thin, steep band stays in one piece.
    """
    reaches = [
        abs(_shortest(middle - angle, period)) + half
        for own, angle in zip(arcs, path, strict=True)
        for middle, half in own or []
    ]
    reach = min(1.05 * max(reaches, default=0) + 1e-12 * period, period / 2)
    rows = np.linspace(-reach, reach, _ROWS)
    profiles = [
        None if own is None else _inside(own, angle + rows, period)
        for own, angle in zip(arcs, path, strict=True)
    ]
    depths = np.full((len(rows), len(columns)), np.nan)
    for k, (before, after) in enumerate(pairwise(profiles)):
        if before is not None and after is not None:
            between = (columns >= places[k]) & (columns <= places[k + 1])
            t = (columns[between] - places[k]) / (places[k + 1] - places[k])
            depths[:, between] = np.outer(before, 1 - t) + np.outer(after, t)
    rings, lines = areas_above(columns, rows, depths), lines_at_zero(columns, rows, depths)
    for xy in rings + lines:
        xy[:, 1] += np.interp(xy[:, 0], places, path)
    return rings, lines


def _in_sight(ring: Floats, y: Axis, period: float) -> list[Floats]:
    """Return the copies of a ring, whole turns apart, that reach into the panel."""
    first, last = np.ceil((y.low - ring[:, 1].max()) / period), (y.high - ring[:, 1].min()) / period
    return [ring + np.array([0, turns * period]) for turns in np.arange(first, last)]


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
        depths = np.maximum(depths, half - np.abs(_shortest(angles - middle, period)))
    return depths
