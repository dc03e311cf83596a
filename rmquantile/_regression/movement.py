"""How the whole response moves: the trend and the spread in its factors that have a pole."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from .._base import Bools, Floats, Ints
from .._geometry import Manifold, frechet_mean
from .._ranking import Layout, find_frame
from .dilation import dilate
from .pairs import Pairs
from .spread import Spread
from .trend import Trend


@dataclass(frozen=True, eq=False)
class Movement:
    """A trend in some `columns` of the responses, after they are divided by `scale`.

    A response is its centre, plus a *standard* residual times the width at its place.
    """

    pairs: Pairs
    trend: Trend
    columns: Ints
    scale: Floats

    @classmethod
    def of(
        cls,
        pairs: Pairs,
        layout: Layout,
        radii: Floats,
        weights: Floats,
        logged: bool,
        spread: Spread,
    ) -> "Movement":
        """Build the movement that has these bandwidths, and a robustness weight for each pair."""
        moving, columns, scale = moving_part(pairs, layout)
        return cls(pairs, Trend.of(moving, radii, weights, logged, spread), columns, scale)

    def at(self, places: Floats) -> tuple[Floats, Floats]:
        """Return the centre and the width at each place."""
        centers, widths = self.trend(places)
        return self._whole(centers), widths

    @cached_property
    def moving(self) -> Bools:
        """Which factors move."""
        manifold = self.pairs.manifold
        return np.isin(np.arange(len(manifold.factors)), manifold.column_factors[self.columns])

    def dilate(self, vectors: Floats, about: Floats, by: Any) -> Floats:
        """Move points away from a centre by a ratio, in the factors that move."""
        return dilate(self.pairs.manifold, self.moving, vectors, about, by)

    def standard(self, pairs: Ints | slice, center: Floats) -> Floats:
        """Return the standard residuals of some pairs, about another centre."""
        carried = self.pairs.manifold.carry(self.pairs.y[pairs], self._centers[pairs], center)
        return self.dilate(carried, center, 1 / self.trend.held_out_widths[pairs])

    @cached_property
    def residuals(self) -> Pairs:
        """The pairs, with the standard residuals about the `common` centre as responses."""
        return replace(self.pairs, y=self.standard(slice(None), self.common))

    @cached_property
    def common(self) -> Floats:
        """The mean of the centres."""
        return frechet_mean(self.pairs.manifold, self._centers[:: len(self._centers) // 1000 + 1])

    @cached_property
    def _centers(self) -> Floats:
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
