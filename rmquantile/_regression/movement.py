"""How the centre of the whole response moves: the trend in its factors that have a pole."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from .._base import Floats, Ints
from .._geometry import Manifold, frechet_mean
from .._ranking import Layout, find_frame
from .pairs import Pairs
from .trend import Trend


@dataclass(frozen=True, eq=False)
class Movement:
    """A trend in some `columns` of the responses, after they are divided by `scale`."""

    pairs: Pairs
    trend: Trend
    columns: Ints
    scale: Floats

    @classmethod
    def of(cls, pairs: Pairs, layout: Layout, radii: Floats, weights: Floats) -> "Movement":
        """Build the movement that has these bandwidths, and a robustness weight for each pair."""
        moving, columns, scale = moving_part(pairs, layout)
        return cls(pairs, Trend(moving, radii, weights), columns, scale)

    def centers(self, places: Floats) -> Floats:
        """Return the centre at each place."""
        return self._whole(self.trend(places))

    def carried(self, rows: Ints, center: Floats) -> Floats:
        """Return some of the fit's rows, carried from their own centres to another."""
        pairs = self.pairs.positions[rows]
        return self.pairs.manifold.carry(self.pairs.y[pairs], self._held_out_centers[pairs], center)

    def residuals(self) -> Pairs:
        """Return the pairs, with every response carried to one centre."""
        manifold, centers = self.pairs.manifold, self._held_out_centers
        common = frechet_mean(manifold, centers[:: len(centers) // 1000 + 1])
        return replace(self.pairs, y=manifold.carry(self.pairs.y, centers, common))

    @cached_property
    def _held_out_centers(self) -> Floats:
        return self._whole(self.trend.held_out_centers)

    def _whole(self, moving: Floats) -> Floats:
        centers = np.tile(self.pairs.manifold.pole, (len(moving), 1))
        centers[:, self.columns] = moving * self.scale
        return centers


def moving_part(pairs: Pairs, layout: Layout) -> tuple[Pairs, Ints, Floats]:
    """Return the pairs on the factors that have a pole, and those factors' columns and scales.

    An equator, or a free factor, has no centre to follow.
    """
    poles = np.equal(layout.roles, "pole")
    manifold = Manifold(f for f, pole in zip(layout.manifold.factors, poles, strict=True) if pole)
    columns = np.flatnonzero(poles[layout.manifold.column_factors])
    y = pairs.y[:, columns]
    scale = np.ones(len(columns)) * (
        find_frame(manifold, y).scale if manifold.real_columns.size else 1
    )
    return replace(pairs, manifold=manifold, y=y / scale), columns, scale
