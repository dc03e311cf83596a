"""A few rows' places that stand in for all others, so that many sites need few fits."""

import numpy as np

from .._base import Floats, Ints, Nearby, group_means, group_sums, oblique
from .ruler import IGNORED
from .weights import Nearness

# So many anchors share a window along one covariate. Its sites are then a tenth of its radius from
# theirs at most, and the window is a few percent wider in effect. More covariates need twice this.
_OVERLAP = 10
# Tuned windows are as wide as their noise allows, so fewer anchors do: so many in a window, and no
# more than one for so many rows or, if that is more, so many in all. That is what a quick `level`
# can afford. With a dozen, the regions of two narrow modes can be a fifth larger.
_TUNED_OVERLAP, _ROWS_PER_ANCHOR, _ENOUGH = 4, 24, 21
# A response of one dimension shows the steps between anchors most: without this factor, the regions
# of two moving modes can be 4% larger. Its fits also cost least.
_ON_A_CURVE = 1.75
# Anchors are placed among at least so many rows, and so many for each.
_ROWS, _ROWS_EACH = 5000, 8
# A cell is halved if its sum of squares is this share of the greatest: its halves have about that.
_LARGE = 0.25
# Settles ties, such as that of a row half way between two anchors, whatever the rounding error.
_TRACE = 1e-6


class Anchors:
    """The rows nearest to the means of cells that are compact in the distance of the weights.

    There are never fewer than the windows that it takes to hold all rows.
    """

    def __init__(self, weights: Nearness, on_a_curve: bool) -> None:
        self._weights, ruler, count = weights, weights.ruler, _count(weights, on_a_curve)
        places = weights.some_places(max(_ROWS, _ROWS_EACH * count))
        points = self._embedded(places)
        cells = _halved(points, count)
        # In the covariates that the weights ignore, an anchor is a middling row.
        wide = np.hstack([points, _TRACE**0.5 * ruler.embed(places, ruler.spreads)])
        order = np.lexsort((np.sum((_offsets(cells, wide) + _TRACE) ** 2, axis=1), cells))
        self.places = places[order[np.flatnonzero(np.diff(cells[order], prepend=-1))]]

    def near(self, sites: Floats) -> tuple[Floats, Ints]:
        """Return the anchors that these sites need, and the position among them of each one's."""
        anchors = self._embedded(self.places)
        search = Nearby(anchors + _TRACE * oblique(anchors.shape[1]))
        nearest = search.nearest(self._embedded(sites))[1][:, 0]
        needed, positions = np.unique(nearest, return_inverse=True)
        return self.places[needed], positions

    def _embedded(self, places: Floats) -> Floats:
        """A column of zeros serves weights that ignore everything."""
        points = self._weights.ruler.embed(places, self._weights.radii)
        return points if points.shape[1] else np.zeros((len(places), 1))


def _count(weights: Nearness, on_a_curve: bool) -> int:
    n, dim = len(weights.places), weights.ruler.manifold.dims @ (weights.radii < IGNORED)
    if not dim:
        return 1
    windows = np.mean(n / weights.typical_sizes)
    if not weights.tuned:
        return round(_OVERLAP * (1 + (dim > 1)) * windows)
    count = min(max(n / _ROWS_PER_ANCHOR, _ENOUGH), _TUNED_OVERLAP * windows)
    return round(max(count * (_ON_A_CURVE if on_a_curve else 1), windows))


def _halved(points: Floats, count: int) -> Ints:
    """Number up to `count` cells, by cutting the largest at their means across their widths."""
    cells, tilts = np.zeros(len(points), dtype=np.int64), 1 + _TRACE * oblique(points.shape[1])
    while (made := cells.max() + 1) < count:
        offsets = _offsets(cells, points)
        squares = group_sums(cells, np.ones(len(cells)), offsets**2) * tilts
        beyond = offsets[np.arange(len(cells)), squares.argmax(axis=1)[cells]] > _TRACE
        sizes = squares.sum(axis=1) * (np.bincount(cells, beyond) > 0)
        sizes *= 1 + _TRACE * oblique(made)
        cut = np.argsort(-sizes)[: min(np.sum(sizes > _LARGE * sizes.max()), count - made)]
        if not len(cut):
            break
        cells = np.unique(2 * cells + (beyond & np.isin(cells, cut)), return_inverse=True)[1]
    return cells


def _offsets(cells: Ints, points: Floats) -> Floats:
    return points - group_means(cells, np.ones(len(cells)), points)[cells]
