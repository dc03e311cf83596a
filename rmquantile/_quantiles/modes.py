"""Separate modes: stretches of a curve, an axis or a radius, with valleys between."""

from typing import NamedTuple

import numpy as np

from .._base import Floats, Ints, evenly_by_weight, inverse_permutation
from .._geometry import Manifold

# One mode with strays holds the last of these shares of the rows. A small sample can show a fifth
# of strays as 1 / √n more, so there the share falls as far as the second.
_CLEAN_SHARE, _LEAST_SHARE, _MOST_SHARE = 0.8, 0.6, 0.75
# A mode with less is never the only one: the larger of two even modes often has 0.6 of 20 rows.
_SOLE = 0.7
# Rows are summed up in so many steps of equal mass, and a peak or a valley spans some of them.
_STEPS, _SPANS = 32, np.array([1, 2, 3, 4, 6, 8, 12])
# A peak spans at least so many steps, which is a tenth of a large sample. Two need so many rows.
_LEAST_PEAK, _FEWEST = 3, 8
# Peaks are sought among so many rows, by neighbourhoods of half the mass of one of four modes.
_ROWS_CLIMBED, _NEIGHBOURHOOD = 128, 0.125
# A valley is this many times thinner than a peak on each side: that of two normal laws which are
# 3.4 sd apart. And the log of the likelihood ratio for each is at least this, or less in proportion
# if there are fewer rows than steps, and so fewer places for a valley to arise by chance.
_DEPTH, _EVIDENCE = 2.0, 2.0
# Round numbers gather heaps of rows, which are no peaks. So a value counts at most this many times
# as much as the heavier of its neighbours.
_HEAP = 2.0
# Steps of more radians than this, which is 4°, are too wide for a heap to stand out from a peak.
_COARSE = 0.07
# A sample with fewer values than this share of its rows is rounded. Each value is then spread over
# so many places in its cell, or fewer if there would be more than so many in all.
_UNTIED, _IN_A_CELL, _MOST_SPREAD = 0.6, 16, 20_000
# A chord is shorter than its arc, and the next site may lie across a corner.
_ACROSS_A_CELL = 1.25
# Long modes that lie side by side part along one of so many principal axes, of so many rows.
_AXES, _ROWS_FOR_AXES = 3, 500
# On an axis a ring has two peaks that are six times as dense as its middle. So as a sample's power
# to show that grows with √n, a valley must be deeper.
_DEPTH_PER_ROOT, _DEEPER_THAN_A_RING = 0.4, 7.0
# Few rows have a gap in some direction, so the depth is also at least this times axes / n.
_ROWS_PER_AXIS = 45
# A sample's axes are some degrees off, which so many steps mend.
_TURNS = 3


class _Line(NamedTuple):
    """Each point's place on a line and its mass, and how deep a valley must be.

    `rounded` values are spread over a `cell` of that width. Others are as unsure as that.
    """

    values: Floats
    shares: Floats
    cell: float
    rounded: bool
    depth: float


def majority(size: float) -> float:
    """Return the share of the rows that makes a mode the only one, and the others strays."""
    return min(max(_CLEAN_SHARE - size**-0.5, _LEAST_SHARE), _MOST_SHARE)


def separate_modes(
    manifold: Manifold, points: Floats, shares: Floats, size: float, center: Floats, step: float
) -> list[Ints]:
    """Return the rows of each mode, first that next to `center`; or none if it holds a majority.

    Off a curve, the others count as one where the cut does not part them. `step` is the longest
    edge of a rounding cell.
    """
    if len(points) < 3 or round(size) < _FEWEST:
        return []
    tied = len(points) < _UNTIED * size
    if manifold.dim == 1:
        order, values = _unrolled(manifold, points, shares, size)
        masses, cell = _without_heaps(values, shares[order], size)
        back = inverse_permutation(order)
        lines = [_Line(values[back], masses[back], cell, tied, _DEPTH)]
        distances = manifold.distance(points, center).round(9)
    else:
        center, cell = _climb(manifold, points, shares, size, center)
        step *= _ACROSS_A_CELL
        distances = manifold.distance(points, center).round(9)
        depth = max(_DEPTH_PER_ROOT * size**0.5, _ROWS_PER_AXIS * min(manifold.dim, _AXES) / size)
        depth = min(depth, _DEEPER_THAN_A_RING)
        lines = [_Line(distances, shares, max(cell, step), tied, _DEPTH)] + [
            _Line(own, shares, step, step > 0, depth) for own in _on_axes(manifold, points, shares)
        ]
    for line in lines:
        labels = np.searchsorted(_cuts(line, size), line.values)
        modes = [np.flatnonzero(labels == label) for label in np.unique(labels)]
        modes.sort(key=lambda rows: distances[rows].min())
        if shares[modes[0]].sum() < max(majority(size), _SOLE) - 1e-9:
            return modes
    return []


def _on_axes(manifold: Manifold, points: Floats, shares: Floats) -> Floats:
    """Return a row of places for each principal axis at the pole."""
    tangents = manifold.log(manifold.pole, points)
    rows, masses = evenly_by_weight(shares, _ROWS_FOR_AXES)
    tangents, roots = tangents - masses @ tangents[rows], np.sqrt(masses)[:, None]
    axes = np.linalg.svd(tangents[rows] * roots, full_matrices=False)[2]
    places = tangents @ axes[: min(_AXES, manifold.dim)].T
    fit, turns = np.linalg.pinv(places[rows] * roots, 1e-6), np.eye(places.shape[1])
    # Each axis turns to Fisher's discriminant between its two sides.
    for _ in range(_TURNS):
        turns = fit @ (np.sign((places[rows] @ turns).round(9)) * roots)
        turns /= np.linalg.norm(turns, axis=0) + 1e-300
    return (places @ turns).T.round(9)


def _without_heaps(values: Floats, shares: Floats, size: float) -> tuple[Floats, float]:
    """Return the masses of sorted values with their heaps cut down, and the width of a cell."""
    gaps, beside = np.diff(values), np.pad(shares, 2)
    first, second = np.array([beside[1:-3], beside[3:-1]]), np.array([beside[:-4], beside[4:]])
    capped = np.minimum(shares, _HEAP * first.max(axis=0))
    if gaps.min() < _COARSE:
        return capped, float(np.sort(np.minimum(gaps[1:], gaps[:-1]))[len(gaps) // 2 - 1])
    # On a coarse lattice a heavy cell is a peak, unless every other cell is one.
    spans = np.pad(gaps[1:] + gaps[:-1], 2, constant_values=np.inf)
    unbroken = np.array([spans[:-2], spans[2:]]) < 2.5 * gaps.min()
    alternates = np.any(unbroken & (second > _HEAP * first), axis=0)
    return np.where(alternates, capped, shares), float(gaps.min())


def _climb(
    manifold: Manifold, points: Floats, shares: Floats, size: float, start: Floats
) -> tuple[Floats, float]:
    """Step from the nearest row to its densest neighbour, and on to a peak.

    Return the peak, and how far a row usually is from its nearest.
    """
    rows, masses = evenly_by_weight(shares, _ROWS_CLIMBED)
    apart = np.sqrt(2 * manifold.cost_matrix(points[rows], points[rows])).round(7)
    order = np.argsort(apart, axis=1, kind="stable")
    apart = np.take_along_axis(apart, order, 1)
    mass = max(_NEIGHBOURHOOD, (_LEAST_PEAK + 1) / size)
    counts = (masses[order].cumsum(axis=1) < mass - 1e-9).sum(axis=1)
    radii = apart[np.arange(len(rows)), counts.clip(max=len(rows) - 1)]
    at = manifold.distance(points[rows], start).round(9).argmin()
    while radii[near := order[at, : counts[at] + 1]].min() < radii[at]:
        at = near[radii[near].argmin()]
    return points[rows[at]], np.sort(apart[:, min(1, len(rows) - 1)])[len(rows) // 2]


def _unrolled(
    manifold: Manifold, points: Floats, shares: Floats, size: float
) -> tuple[Ints, Floats]:
    """Return the rows in order, and their places. A circle is cut where it is emptiest."""
    (factor,) = manifold.factors
    values = factor.flat(points)[:, 0]
    order = np.argsort(values)
    values = values[order]
    if not factor.compact:
        return order, values
    twice, knots = np.append(values, values + 2 * np.pi), _knots(shares[order], size)
    knots = np.append(knots, knots[0] + len(values))
    widest = np.diff(twice[knots]).round(9).argmax()
    start = _after_widest_gap(twice, knots[widest], knots[widest + 1])
    start %= len(values)
    return np.roll(order, -start), twice[start : start + len(values)]


def _cuts(line: _Line, size: float) -> Floats:
    """Return the places that part the modes, in order."""
    values, shares, cell, rounded, depth = line
    size *= shares.sum()
    if round(size) < _FEWEST:
        return np.zeros(0)
    if rounded:
        count = min(_IN_A_CELL, 1 + _MOST_SPREAD // len(values))
        offsets = cell * ((np.arange(count) + 0.5) / count - 0.5)
        values, shares = np.add.outer(values, offsets).ravel(), shares.repeat(count)
        cell /= count
    order = np.argsort(values, kind="stable")
    values, knots = values[order], _knots(shares[order] / shares.sum(), size)
    rows_in_a_step, least = size / len(knots), _EVIDENCE * len(knots) / _STEPS

    def within(knots: Ints) -> list[int]:
        evidence, first, last = _deepest_valley(values[knots], cell + 1e-12, depth)
        if evidence * rows_in_a_step < least:
            return []
        cut = _after_widest_gap(values, knots[first], knots[last])
        return [*within(knots[knots < cut]), cut, *within(knots[knots >= cut])]

    cuts = np.array(within(knots), dtype=np.int64)
    return (values[cuts - 1] + values[cuts]) / 2


def _knots(shares: Floats, size: float) -> Ints:
    """Return the rows in the middle of steps of equal mass."""
    count = min(round(size), _STEPS)
    return np.searchsorted(shares.cumsum(), (np.arange(count) + 0.5 - 1e-6) / count)


def _after_widest_gap(values: Floats, first: int, last: int) -> int:
    return int(first + 1 + np.diff(values[first : last + 1]).round(9).argmax())


def _deepest_valley(places: Floats, cell: float, depth: float) -> tuple[float, int, int]:
    """Return the evidence for the best valley between knots, and its first and last knot.

    Take j steps of mean length v, and k steps of mean length p / depth on one side of them. If
    v > p, exponential spacings give the log likelihood ratio j log(m / v) + k log(m / p) against
    their common mean m. A valley has the evidence of the best peak on its weaker side.
    """
    count, spans = len(places), _SPANS[:, None]
    ends = np.arange(count) + spans
    lengths = np.append(places, np.full(_SPANS[-1], np.inf))[ends] - places
    tall = _SPANS >= _LEAST_PEAK
    k, peaks = spans[tall, None], depth * (lengths[tall] + cell)
    # The shortest peak of each span that starts at a knot or later, and that ends there or earlier.
    later = np.minimum.accumulate(peaks[:, ::-1], axis=1)[:, ::-1]
    starts = np.arange(count) - spans[tall]
    earlier = np.take_along_axis(np.minimum.accumulate(peaks, axis=1), starts.clip(0), 1)
    earlier[starts < 0] = np.inf
    sides = np.stack(np.broadcast_arrays(earlier[:, None], later[:, ends.clip(max=count - 1)]))
    v = np.where(ends < count, lengths - cell, 0).clip(1e-100) / spans
    p = np.minimum(sides / k, v)
    m = (spans * v + k * p) / (spans + k)
    evidence = (spans * np.log(m / v) + k * np.log(m / p)).max(axis=1).min(axis=0)
    span, first = np.unravel_index(evidence.round(9).argmax(), evidence.shape)
    return evidence[span, first], int(first), int(ends[span, first])
