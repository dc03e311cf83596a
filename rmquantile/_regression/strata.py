"""Slopes that strata share.

A category whose classes are too small, too many or too far apart for a column each splits the
rows into *strata*. A stratum's own rows set its height, and its slope and bend are drawn
towards the others'. Those are carried across, not responses, so strata may lie anywhere.
"""

import numpy as np

from .._base import Floats, Ints, Nearby
from .._geometry import Manifold
from .blocks import Sums
from .pairs import Cells

# Where strata have a row or two in a window, it takes so many of them to show a bend.
_LENDERS = 30
# A first slope comes from each cell and so many next to it, with this bandwidth in spreads. Over
# an even covariate, it can make three turns before a pair that counts is half a turn apart.
_CHORDS, _CLOSE = 4, 0.25
# In spreads, a distance that no kernel crosses.
_APART = 1e3
# Tangents are carried as steps this much shorter, which stay clear of antipodes.
_SHORT = 1e-4


class Lenders:
    """For each cell, the nearest cell of some other strata. `places` leave out the strata."""

    def __init__(self, cells: Cells, places: Floats) -> None:
        members = [np.flatnonzero(cells.strata == k) for k in np.unique(cells.strata)]
        found = [Nearby(places[m]).nearest(places) for m in members]
        nearest = np.hstack([m[rows] for m, (_, rows) in zip(members, found, strict=True)])
        distances = np.hstack([distances for distances, _ in found])
        distances[cells.strata[nearest] == cells.strata[:, None]] = np.inf
        best = np.argsort(distances.round(9), axis=1, kind="stable")[:, : len(members) - 1]
        self.cells = np.take_along_axis(nearest, best[:, :_LENDERS], axis=1)
        self._nearest = nearest

    def bridges(self, places: Floats, partners: Ints) -> tuple[Ints, Ints]:
        """Return the cells that another stratum links to their `partners` by shorter steps.

        A partner is the nearest cell that a cell's own plane rests on. The second result has a row
        of that stratum's cells beside the cells, and one of those beside their partners.
        """
        gaps = np.linalg.norm(places - places[partners], axis=1)
        far = np.flatnonzero(gaps > 1)
        ends = np.array([far, partners[far]])
        beside = self._nearest[ends]
        # The squared steps: across to that stratum at each end, and on to its own partners there.
        across = np.sum((places[beside] - places[ends, None]) ** 2, axis=-1)
        steps = np.sum(across + gaps[beside] ** 2, axis=0)
        best, shorter = steps.round(9).argmin(axis=1), steps.min(axis=1) + 1 < gaps[far] ** 2
        return far[shorter], beside[:, np.flatnonzero(shorter), best[shorter]]

    def pooled(
        self, manifold: Manifold, bases: Floats, sums: Sums, places: Floats
    ) -> tuple[Floats, Floats]:
        """Return the lenders' moments and products about their own means, at each cell's base."""
        means = sums.moments[:, 1:, :1] / sums.moments[:, :1, :1]
        moments = sums.moments[:, 1:, 1:] - means * sums.moments[:, :1, 1:]
        products = sums.products[:, 1:] - means * sums.products[:, :1]
        carried = _carried(manifold, products[self.cells], bases[self.cells], bases[:, None])
        squares = np.sum((places[self.cells] - places[:, None]) ** 2, axis=2)
        kernel = (np.exp(-np.minimum(squares, 200)) * sums.nearness[self.cells])[:, :, None, None]
        return np.sum(kernel * moments[self.cells], axis=1), np.sum(kernel * carried, axis=1)


def common_slopes(
    manifold: Manifold, cells: Cells, means: Floats, features: Floats, bases: Floats
) -> Floats:
    """Return the one slope that suits close cells in all strata, carried to each base.

    `features` are in spreads.
    """
    places = np.column_stack([features, _APART * cells.strata])
    distances, near = Nearby(places).nearest(places, min(_CHORDS + 1, len(places)))
    weights = np.minimum(cells.weights[:, None], cells.weights[near])
    offsets = features[near] - features[:, None]
    weighted = offsets.mT * (weights * np.exp(-((distances / _CLOSE) ** 2)))[:, None]
    products = weighted @ manifold.log(means[:, None], means[near])
    total = _carried(manifold, products, means, means[:1]).sum(axis=0)
    slopes = np.linalg.lstsq((weighted @ offsets).sum(axis=0), total)[0]
    return _carried(manifold, slopes[None], means[:1], bases)


def _carried(manifold: Manifold, tangents: Floats, start: Floats, end: Floats) -> Floats:
    """Move the rows of tangents at each start to its end."""
    step = _SHORT / (1 + np.abs(tangents).max(axis=(-2, -1), keepdims=True))
    start, end = start[..., None, :], end[..., None, :]
    return (
        manifold.log(end, manifold.carry(manifold.exp(start, step * tangents), start, end)) / step
    )
