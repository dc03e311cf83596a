"""How the whole response moves: the trend and the spread in its factors that have a pole."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from .._base import Bools, Floats, Ints
from .._geometry import Manifold, frechet_mean
from .._ranking import Layout
from .dilation import dilate
from .modes import largest_mode
from .pairs import Pairs, column_scales
from .ruler import IGNORED
from .spread import Spread
from .trend import Trend


@dataclass(frozen=True, eq=False)
class Movement:
    """A trend in some `columns` of the responses, after they are divided by `scale`.

    A response is its centre, plus a *standard* residual times a width in each factor. That is the
    trend's width; where several factors move, rescaled to each one's `own` spread.
    """

    pairs: Pairs
    trend: Trend
    own: tuple[Spread, ...]
    columns: Ints
    scale: Floats

    @classmethod
    def tuned(cls, pairs: Pairs, layout: Layout, forced: bool, spreading: bool) -> "Movement":
        """Tune the trend, and fit the spreads if they may be `spreading`."""
        moving, columns, scale = moving_part(pairs, layout)
        trend = Trend.tuned(moving, forced, spreading)
        return cls(pairs, trend, trend.factor_spreads() if spreading else (), columns, scale)

    def along_a_mode(self, layout: Layout, radii: Floats) -> "Movement | None":
        """Return the movement of the largest mode, if several show within these radii."""
        moving = moving_part(self.pairs, layout)[0]
        if radii.min() >= IGNORED or (mode := largest_mode(moving, radii)) is None:
            return None
        trend = Trend.along(moving, mode, radii)
        own = (trend.spread,) * len(self.own)
        return replace(self, trend=trend, own=own) if trend.moves else None

    @classmethod
    def of(
        cls,
        pairs: Pairs,
        layout: Layout,
        radii: Floats,
        weights: Floats,
        logged: bool,
        spreads: Sequence[Spread],
    ) -> "Movement":
        """Build the movement that has these bandwidths, and a robustness weight for each pair."""
        moving, columns, scale = moving_part(pairs, layout)
        trend = Trend(moving.logged() if logged else moving, radii, weights, logged, spreads[0])
        return cls(pairs, trend, tuple(spreads[1:]), columns, scale)

    @property
    def spreads(self) -> tuple[Spread, ...]:
        """The common spread, and then the factors' own."""
        return self.trend.spread, *self.own

    @property
    def widens(self) -> Bools:
        """Whether any spread changes along each covariate."""
        return np.array([spread.covariates for spread in self.spreads]).sum(axis=0) > 0

    def at(self, places: Floats) -> tuple[Floats, Floats]:
        """Return the centre and the widths at each place."""
        centers, widths = self.trend(places)
        return self._whole(centers), self._by_factor(widths, self.trend.scaled(places))

    def standard(self, pairs: Ints | slice, center: Floats) -> Floats:
        """Return the standard residuals of some pairs, about another centre."""
        carried = self.pairs.manifold.carry(self.pairs.y[pairs], self._centers[pairs], center)
        return dilate(self.pairs.manifold, carried, center, 1 / self.widths[pairs])

    @cached_property
    def widths(self) -> Floats:
        """The widths of each pair, about the centre that the other folds give it."""
        return self._by_factor(self.trend.held_out_widths, self.trend.pairs.places)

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

    def _by_factor(self, widths: Floats, places: Floats) -> Floats:
        manifold = self.pairs.manifold
        found, moving = (
            np.ones((len(places), len(manifold.factors))),
            np.unique(manifold.column_factors[self.columns]),
        )
        found[:, moving] = widths[:, None]
        for factor, spread in zip(moving, self.own, strict=False):
            found[:, factor] *= spread(places) / self.trend.spread(places)
        return found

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
    scale = column_scales(manifold, y)
    return replace(pairs, manifold=manifold, y=y / scale), columns, scale
