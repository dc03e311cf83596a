"""The sample that is transported at a site: the rows near it, carried along the trend."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from .._base import Floats, Ints, evenly_by_weight, inverse_permutation, tree_order
from .._geometry import Points
from .._quantiles import Core, Fit
from .._ranking import find_frame
from .local import LARGEST_DEFAULT_GRID, Local, carried_fit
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
        here = self.movement.centers(site[None])[0]
        vectors = self.movement.carried(rows, here)
        return Local(self.y.with_vectors(vectors), weights, here)

    def carry(self, vectors: Floats, sites: Any, to: Any) -> Floats:
        """Carry points from the centres at some sites to those at others."""
        if self.movement is None:
            return vectors
        return self.y.manifold.carry(vectors, *map(self.movement.centers, (sites, to)))

    def moved(self, fit: Fit, sample: Points, anchor: Any, site: Any) -> tuple[Fit, Points]:
        """Carry a fit and its sample from an anchor to a site."""
        if self.movement is None:
            return fit, sample
        manifold, (start, end) = self.y.manifold, self.movement.centers(np.array([anchor, site]))
        moved = sample.with_vectors(manifold.carry(sample.vectors, start, end))
        return carried_fit(fit, manifold, start, end), moved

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
        """Each row's place in an order that keeps like responses together, and their median."""
        manifold, vectors = self.y.manifold, self.y.vectors
        if self.movement:
            vectors = self.movement.residuals().y[self.movement.pairs.positions]
        distinct, counts, inverse = manifold.ties(vectors)
        frame = find_frame(manifold, distinct, counts)
        points = frame.apply(distinct)
        order = tree_order(manifold.embed(manifold.bounded(points)), len(points))
        some, shares = evenly_by_weight(counts[order].astype(np.float64), LARGEST_DEFAULT_GRID)
        points = points[order[some]]
        median = Core.of(manifold, points, shares).median(manifold, points, shares)
        return inverse_permutation(order)[inverse], frame.invert(median)
