"""The answers at sites, from fits to the rows near their anchors."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from .._base import Floats, Ints, evenly_by_weight, in_workers, inverse_permutation, tree_order
from .._geometry import Points
from .._quantiles import Core, QuantileRegions
from .._ranking import find_frame
from .._regions import Conformal
from .anchors import Anchors
from .dilation import MovedRegions, dilate
from .local import LARGEST_DEFAULT_GRID, Local, Recipe, robust_mean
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
    recipe: Recipe

    def regions(
        self, sites: Any, conformal: Conformal | None, n_jobs: int | None
    ) -> list[QuantileRegions]:
        """Return the regions at each site. Those of one anchor share its level function."""
        anchors, nearest = self._stand_ins(sites, exact=True)
        samples = [self.local(anchor) for anchor in anchors]
        fits = _each(self.recipe.fit, zip(samples), len(anchors), n_jobs)
        plain = [
            QuantileRegions(fit, local.y, local.weights / local.weights.sum(), conformal)
            for fit, local in zip(fits, samples, strict=True)
        ]
        if self.movement is None:
            return [plain[k] for k in nearest]
        starts = self.movement.at(anchors)[0]
        return [
            MovedRegions(plain[k], starts[k], end, widths)
            for k, end, widths in zip(nearest, *self.movement.at(sites), strict=True)
        ]

    def medians(self, sites: Any, n_jobs: int | None) -> Floats:
        """Return the median of caps at each site."""
        anchors, nearest = self._stand_ins(sites, exact=True)
        found = _each(self.recipe.median, zip(map(self.local, anchors)), len(anchors), n_jobs)
        medians = np.reshape(list(found), (-1, self.y.manifold.width))[nearest]
        if self.movement is None:
            return medians
        starts, (ends, widths) = self.movement.at(anchors)[0][nearest], self.movement.at(sites)
        return dilate(self.y.manifold, self.y.manifold.carry(medians, starts, ends), ends, widths)

    def levels(self, y: Points, sites: Any, which: Ints, exact: bool, n_jobs: int | None) -> Floats:
        """Return the plain level of each response, at the site `which` it has.

        Each is carried to its anchor, so that one task serves all the rows of an anchor.
        """
        anchors, nearest = self._stand_ins(sites, exact)
        own = nearest[which]
        if self.movement:
            (starts, widths), ends = self.movement.at(sites), self.movement.at(anchors)[0][own]
            carried = y.manifold.carry(y.vectors, starts[which], ends)
            y = y.with_vectors(dilate(y.manifold, carried, ends, 1 / widths[which]))
        groups = np.split(np.argsort(own, kind="stable"), np.bincount(own).cumsum())[:-1]
        tasks = ((self.local(at, exact), y[rows]) for at, rows in zip(anchors, groups, strict=True))
        found, levels = _each(self.recipe.levels, tasks, len(anchors), n_jobs), np.empty(len(y))
        for part, rows in zip(found, groups, strict=True):
            levels[rows] = part
        return levels

    def local(self, site: Any, exact: bool = True) -> Local:
        """Return the responses that stand for those at a site or an anchor."""
        rows, weights = self._window(site, exact)
        if self.movement is None:
            # Where the law changes and no trend is followed, nothing says where the centre is.
            at_rest = self.anchored and len(self._anchors.places) == 1
            return Local(self.y[rows], weights, self._pooled[1] if at_rest else None)
        here = self.movement.at(site[None])[0][0]
        vectors = self.movement.standard(self.movement.pairs.positions[rows], here)
        return Local(self.y.with_vectors(vectors), weights, here)

    def _stand_ins(self, sites: Any, exact: bool) -> tuple[Any, Ints]:
        """Return the sites at which to fit, and the position among them of each given one's."""
        return (
            self._anchors.near(sites) if self._anchoring(exact) else (sites, np.arange(len(sites)))
        )

    def _anchoring(self, exact: bool) -> bool:
        return self.anchored or (not exact and isinstance(self.weights, Nearness))

    @cached_property
    def _anchors(self) -> Anchors:
        assert isinstance(self.weights, Nearness)
        return Anchors(self.weights, on_a_curve=self.y.manifold.dim == 1)

    def _window(self, site: Any, exact: bool) -> Window:
        """At an anchor, more rows than a grid can resolve are thinned evenly over the responses."""
        window = self.weights.window(site)
        if not self._anchoring(exact) or window.size <= LARGEST_DEFAULT_GRID:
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


def _each(
    function: Callable[..., Any], tasks: Iterator[Any], count: int, n_jobs: int | None
) -> Iterator[Any]:
    return in_workers(function, tasks, count, n_jobs, "Local fits")
