"""The level function of quantile regions: the transport's order, with empty space put last."""

from typing import Any

import numpy as np

from .._base import Floats, by_block
from .._ranking import is_median
from .._regions import CrossValidated, Landmarks, Sample
from .arcs import Arcs
from .fit import Fit
from .landscape import Landscape
from .luck import Luck
from .scores import Caps, Strips


class QuantileLevel(CrossValidated):
    """A continuous extension of a fit's levels and images to the whole space, in its frame."""

    def __init__(self, fit: Fit) -> None:
        ranking, self._fit = fit.ranking, fit
        sample = Sample.of(
            fit.manifold,
            fit.like,
            ranking.frame,
            ranking.points,
            ranking.shares,
            np.bincount(ranking.inverse),
        )
        kind: Any = (
            Arcs if fit.manifold.dim == 1 else Strips if fit.grid.layout.median_dim else Caps
        )
        self._kind = kind(Landscape(fit, sample))
        # The scores are logits already, so their rate is 1.
        super().__init__(fit.manifold, ranking.frame, sample, self._kind, rate=1)
        self._luck = None
        if fit.modes:
            self._luck = Luck(fit.manifold, sample, np.ones(len(sample.shares)))
        elif kind is Caps and is_median(fit.center):
            self._luck = Luck(fit.manifold, sample, fit.centrality[sample.sources])

    def __call__(self, points: Floats) -> Floats:
        levels = super().__call__(points)
        return self._luck(levels) if self._luck else levels

    def images(self, points: Floats) -> Floats:
        """Return F: the point of the interpolated image's ray that has the right level."""
        directions = by_block(self._kind.directions, points, "Images")
        return self._fit.grid.layout.slide(directions, self(points))

    def landmarks(self) -> Landmarks:
        layout, landscape = self._fit.grid.layout, self._kind.landscape
        k = layout.constrained[0]
        # A circle's ray runs along its last column, and an equator's along its first.
        s = self.manifold.slices[k]
        across = s.stop - 1 if layout.roles[k] == "pole" else s.start

        def side(points: Floats) -> Floats:
            return self.manifold.aligned(self._kind.directions(points), points)[:, across]

        deepest = side if layout.median_dim else self._fit.median
        return Landmarks(
            landscape.sample.points,
            landscape.sample.shares,
            np.exp(landscape.usual_sparsity),
            deepest,
        )
