"""Separate modes: stretches of a curve, or of the distances from a point, with valleys between."""

import numpy as np

from .._base import Floats, Ints, evenly_by_weight
from .._geometry import Manifold

# One mode with strays holds the last of these shares of the rows. A small sample can show a fifth
# of strays as 1 / √n more, so there the share falls as far as the second.
_CLEAN_SHARE, _LEAST_SHARE, _MOST_SHARE = 0.8, 0.6, 0.75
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


def majority(size: float) -> float:
    """Return the share of the rows that makes a mode the only one, and the others strays."""
    return min(max(_CLEAN_SHARE - size**-0.5, _LEAST_SHARE), _MOST_SHARE)


def separate_modes(
    manifold: Manifold, points: Floats, shares: Floats, size: float, center: Floats
) -> list[Ints]:
    """Return the rows of each mode, first that next to `center`; or none if it holds a majority.

    Off a curve, the others count as one where they are equally far from the first one's peak.
    """
    if len(points) < 3 or round(size) < _FEWEST:
        return []
    distances = manifold.distance(points, center)
    if manifold.dim == 1:
        order, values = _unrolled(manifold, points, shares, size)
        gaps = np.diff(values)
        nearest = np.minimum(gaps[1:], gaps[:-1])
    else:
        peak, nearest = _climb(manifold, points, shares, distances)
        distances = manifold.distance(points, peak).round(9)
        order = np.argsort(distances, kind="stable")
        values = distances[order]
    # A rounded value stands for its cell, which reaches to the next value.
    cell = np.sort(nearest)[len(nearest) // 2] + 1e-12
    modes = np.split(order, _cuts(values, shares[order], size, cell))
    modes.sort(key=lambda rows: distances[rows].min().round(9))
    return modes if shares[modes[0]].sum() < majority(size) - 1e-9 else []


def _climb(
    manifold: Manifold, points: Floats, shares: Floats, distances: Floats
) -> tuple[Floats, Floats]:
    """Step from the nearest row to its densest neighbour, and on to a peak.

    Return the peak, and how far some rows are from their nearest.
    """
    rows, masses = evenly_by_weight(shares, _ROWS_CLIMBED)
    apart = np.sqrt(2 * manifold.cost_matrix(points[rows], points[rows])).round(7)
    order = np.argsort(apart, axis=1, kind="stable")
    apart = np.take_along_axis(apart, order, 1)
    counts = (masses[order].cumsum(axis=1) < _NEIGHBOURHOOD - 1e-9).sum(axis=1).clip(_LEAST_PEAK)
    radii = apart[np.arange(len(rows)), counts.clip(max=len(rows) - 1)]
    at = distances[rows].round(9).argmin()
    while radii[near := order[at, : counts[at] + 1]].min() < radii[at]:
        at = near[radii[near].argmin()]
    return points[rows[at]], apart[:, min(1, len(rows) - 1)]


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


def _cuts(values: Floats, shares: Floats, size: float, cell: float) -> list[int]:
    """Return the first of the sorted rows of each mode but the first."""
    beside = np.pad(shares, 1)
    shares = np.minimum(shares, _HEAP * np.maximum(beside[2:], beside[:-2]))
    size *= shares.sum()
    if round(size) < _FEWEST:
        return []
    knots = _knots(shares / shares.sum(), size)
    rows_in_a_step, least = size / len(knots), _EVIDENCE * len(knots) / _STEPS

    def within(knots: Ints) -> list[int]:
        evidence, first, last = _deepest_valley(values[knots], cell)
        if evidence * rows_in_a_step < least:
            return []
        cut = _after_widest_gap(values, knots[first], knots[last])
        return [*within(knots[knots < cut]), cut, *within(knots[knots >= cut])]

    return within(knots)


def _knots(shares: Floats, size: float) -> Ints:
    """Return the rows in the middle of steps of equal mass."""
    count = min(round(size), _STEPS)
    return np.searchsorted(shares.cumsum(), (np.arange(count) + 0.5 - 1e-6) / count)


def _after_widest_gap(values: Floats, first: int, last: int) -> int:
    return int(first + 1 + np.diff(values[first : last + 1]).round(9).argmax())


def _deepest_valley(places: Floats, cell: float) -> tuple[float, int, int]:
    """Return the evidence for the best valley between knots, and its first and last knot.

    Take j steps of mean length v, and k steps of mean length p / depth on one side of them. If
    v > p, exponential spacings give the log likelihood ratio j log(m / v) + k log(m / p) against
    their common mean m. A valley has the evidence of the best peak on its weaker side.
    """
    count, spans = len(places), _SPANS[:, None]
    ends = np.arange(count) + spans
    lengths = np.append(places, np.full(_SPANS[-1], np.inf))[ends] - places
    tall = _SPANS >= _LEAST_PEAK
    k, peaks = spans[tall, None], _DEPTH * (lengths[tall] + cell)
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
