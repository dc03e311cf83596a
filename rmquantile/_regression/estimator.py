"""The sample that is transported at a site: the rows near it, carried along the trend."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from .._base import Floats, Ints, evenly_by_weight, inverse_permutation, tree_order
from .._geometry import Points
from .._quantiles import Core, Fit, QuantileRegions
from .._ranking import find_frame
from .._regions import Conformal
from .dilation import DilatedRegions
from .local import LARGEST_DEFAULT_GRID, Local, carried_fit, robust_mean
from .movement import Movement
from .weights import Nearness, Weights, Window


@dataclass(frozen=True, eq=False)
class Estimator:
    """Responses, their weights, and the `movement` of their centre if that is followed.

    If `anchored`, every site takes the shape that is fitted at its anchor.
    """

    y: Points
    weights: Weights
    movement: Movement | None
    anchored: bool

    def stand_ins(self, sites: Any, exact: bool) -> tuple[Any, Ints]:
        """Return the sites at which to fit, and the position among them of each given one's."""
        if exact and not self.anchored:
            return sites, np.arange(len(sites))
        return self.weights.anchors(sites)

    def local(self, site: Any, exact: bool = True) -> Local:
        """Return the responses that stand for those at one of the `stand_ins`."""
        rows, weights = self._window(site, exact)
        if self.movement is None:
            return Local(self.y[rows], weights, self._pooled[1] if self.anchored else None)
        here = self.movement.at(site[None])[0][0]
        vectors = self.movement.standard(self.movement.pairs.positions[rows], here)
        return Local(self.y.with_vectors(vectors), weights, here)

    def to_anchors(self, vectors: Floats, sites: Any, anchors: Any) -> Floats:
        """Turn responses at sites into standard residuals about the centres at their anchors."""
        if self.movement is None:
            return vectors
        (start, widths), (end, _) = self.movement.at(sites), self.movement.at(anchors)
        return self.movement.dilate(self.y.manifold.carry(vectors, start, end), end, 1 / widths)

    def to_sites(self, vectors: Floats, anchors: Any, sites: Any) -> Floats:
        """Undo `to_anchors`."""
        if self.movement is None:
            return vectors
        (start, _), (end, widths) = self.movement.at(anchors), self.movement.at(sites)
        return self.movement.dilate(self.y.manifold.carry(vectors, start, end), end, widths)

    def regions(
        self, fit: Fit, local: Local, site: Any, conformal: Conformal | None
    ) -> QuantileRegions:
        """Return the regions at a site, from the sample and the fit at its anchor."""
        shares = local.weights / local.weights.sum()
        if self.movement is None:
            return QuantileRegions(fit, local.y, shares, conformal)
        assert local.expected is not None
        manifold, start, ((end,), (width,)) = (
            self.y.manifold,
            local.expected,
            self.movement.at(site[None]),
        )
        y = local.y.with_vectors(manifold.carry(local.y.vectors, start, end))
        plain = QuantileRegions(carried_fit(fit, manifold, start, end), y, shares, conformal)
        return DilatedRegions(plain, self.movement.moving, end, width)

    def _window(self, site: Any, exact: bool) -> Window:
        """At an anchor, more rows than a grid can resolve are thinned evenly over the responses."""
        window = self.weights.window(site)
        at_anchor = self.anchored or (not exact and isinstance(self.weights, Nearness))
        if not at_anchor or window.size <= LARGEST_DEFAULT_GRID:
            return window
        order = np.argsort(self._pooled[0][window.rows])
        some, shares = evenly_by_weight(window.weights[order], LARGEST_DEFAULT_GRID)
        return Window(window.rows[order[some]], shares / shares.min())

    @cached_property
    def _pooled(self) -> tuple[Ints, Floats]:
        """Each row's place in an order that keeps like responses together, and their centre."""
        manifold, vectors = self.y.manifold, self.y.vectors
        if self.movement:
            vectors = self.movement.residuals.y[self.movement.pairs.positions]
        distinct, counts, inverse = manifold.ties(vectors)
        frame = find_frame(manifold, distinct, counts)
        points = frame.apply(distinct)
        order = tree_order(manifold.embed(manifold.bounded(points)), len(points))
        some, shares = evenly_by_weight(counts[order].astype(np.float64), LARGEST_DEFAULT_GRID)
        points = points[order[some]]
        median = Core.of(manifold, points, shares).median(manifold, points, shares)
        return inverse_permutation(order)[inverse], frame.invert(
            robust_mean(manifold, points, shares, median)
        )
