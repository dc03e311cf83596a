"""Slopes that strata share.

A category with a class too small for a slope, or with too many classes for a column each, splits
the rows into *strata*. A stratum's own rows set its height, and its slope and bend are drawn
towards the others'. Those are carried across, not responses, so strata may lie anywhere.
"""

import numpy as np

from .._base import Floats, Nearby
from .._geometry import Manifold
from .blocks import Sums
from .pairs import Cells

# The slopes of so many other strata are a steady mean.
_LENDERS = 12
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

    def pooled(
        self, manifold: Manifold, bases: Floats, sums: Sums, places: Floats
    ) -> tuple[Floats, Floats]:
        """Return the lenders' moments and products about their own means, at each cell's base."""
        means = sums.moments[:, 1:, :1] / sums.moments[:, :1, :1]
        moments = sums.moments[:, 1:, 1:] - means * sums.moments[:, :1, 1:]
        products = sums.products[:, 1:] - means * sums.products[:, :1]
        step = _SHORT / (1 + np.abs(products).max(axis=(1, 2), keepdims=True))
        ends = manifold.exp(bases[:, None], step * products)[self.cells]
        here = bases[:, None, None]
        carried = manifold.log(here, manifold.carry(ends, bases[self.cells][:, :, None], here))
        squares = np.sum((places[self.cells] - places[:, None]) ** 2, axis=2)
        kernel = np.exp(-np.minimum(squares, 200))[:, :, None, None]
        return (
            np.sum(kernel * moments[self.cells], axis=1),
            np.sum(kernel * carried / step[self.cells], axis=1),
        )
