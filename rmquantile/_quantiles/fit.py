"""A plan onto the grid, and what follows from it. Everything here is in the frame."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from .._base import Floats, Ints, Nearby, effective_size, group_means
from .._geometry import Manifold, Points, frechet_mean
from .._ranking import Center, Frame, Grid, Layout, Ranking, centered_frame, is_median, rank
from .._regions import cell_edges
from .median import Core, central_weights
from .modes import separate_modes


@dataclass(frozen=True, eq=False)
class Fit:
    """A sample ranked on a grid of rings.

    `layout` and `center` are as the data came; the grid has the same factors in sorted order.
    `size` is the effective number of rows, (Σw)² / Σw². `like` has their coordinates and rounding.
    """

    layout: Layout
    center: Center
    grid: Grid
    ranking: Ranking
    size: float
    like: Points

    @classmethod
    def of(
        cls,
        layout: Layout,
        center: Center,
        rows: Points,
        grid: Grid,
        weights: Floats | None = None,
    ) -> "Fit":
        """Place the pole of a grid for ``layout.in_order()``, and transport the sample to it."""
        standard, sorting = layout.in_order()
        theta = center if isinstance(center, str) else center @ sorting

        def frame_of(distinct: Floats, shares: Floats) -> Frame:
            return centered_frame(standard, distinct, shares, theta)

        ranking = rank(
            standard.manifold, rows.vectors @ sorting, grid.vectors, weights, frame_of=frame_of
        )
        ranking = replace(ranking, frame=ranking.frame.after(sorting))
        size = len(rows) if weights is None else effective_size(weights)
        return cls(
            layout, center, grid, ranking, size, Points(rows.charts, rows.vectors[:0].copy())
        )

    @property
    def manifold(self) -> Manifold:
        """The space, with its factors in the frame's order."""
        return self.grid.layout.manifold

    @cached_property
    def levels(self) -> Floats:
        """The mean level of the grid points that each distinct point goes to."""
        # Averaging whole ranks gives exactly r / (n_rings + 1) to a point on a single ring.
        return self.ranking.average(self.grid.ranks).round(9) / (self.grid.n_rings + 1)

    @cached_property
    def inner_shares(self) -> Floats:
        """The share of the grid inside each distinct point's ring, with half of the ring itself."""
        counts = np.bincount(self.grid.ranks)
        return self.ranking.average((counts.cumsum() - counts / 2)[self.grid.ranks]) / counts.sum()

    @cached_property
    def images(self) -> Floats:
        """The mean of the grid points that each distinct point goes to, moved to its level."""
        layout = self.grid.layout
        rows, columns, mass = self.ranking.plan
        targets = self.manifold.aligned(self.grid.vectors[columns], self.ranking.points[rows])
        # The trace of the pole decides where the grid points cancel.
        means = group_means(rows, mass, targets) + 1e-13 * layout.pole
        return layout.slide(self.manifold.normalize(means), self.levels)

    @cached_property
    def suppliers(self) -> Ints:
        """Q on the grid: the distinct point that sends most mass to each grid point (§4.2)."""
        rows, columns, mass = self.ranking.plan
        order = np.lexsort((self.levels[rows], -mass.round(14), columns))
        return rows[order[np.flatnonzero(np.diff(columns[order], prepend=-1))]]

    @cached_property
    def median(self) -> Floats:
        """Q(M₀): one point for caps, and otherwise the rows that go to the central set.

        Of separate modes it is the plain median of the one next to Q(M₀).
        """
        points, shares, grid = self.ranking.points, self.ranking.shares, self.grid
        count = grid.n_center or grid.n_rays
        if grid.layout.median_dim:
            return points[self.suppliers[:count]]
        if not is_median(self.center):
            rows, columns, mass = self.ranking.plan
            central = columns < count
            return frechet_mean(self.manifold, points[rows[central]], mass[central])
        if not self.modes:
            return self._middle
        own = self.modes[0]
        if self.manifold.dim == 1:
            return self.manifold.factors[0].median(points[own], shares[own])
        return self._own_core.median(self.manifold, points[own], shares[own])

    @cached_property
    def modes(self) -> list[Ints]:
        """The distinct points of each separate mode, first those of the median's; or no modes."""
        if self.grid.layout.median_dim or not is_median(self.center):
            return []
        points, shares = self.ranking.points, self.ranking.shares
        step = 0.0
        if self.manifold.dim > 1 and np.any(self.like.resolution):
            # Levels ask for a step that is only a guess. Here it at worst keeps modes together.
            like = Points([replace(c, guessed=()) for c in self.like.charts], self.like.vectors[:0])
            edges = cell_edges(self.manifold, like, self.ranking.frame, self._middle)
            step = float(np.linalg.norm(edges, axis=1).max())
        return separate_modes(self.manifold, points, shares, self.size, self._middle, step)

    def medians_without(self, rows: Ints, shares: Floats) -> Floats:
        """Return where the median of caps would be without a share of each of these points."""
        # Outer rows pull too, through the plan, so this is a step for the cluster's plain median.
        points, weights = self.ranking.points, self.ranking.shares
        core = self._own_core if self.modes else self._core
        steps = core.steps_without(self.manifold, points, weights, self.median, rows, shares)
        return self.manifold.exp(self.median, steps)

    def quantiles_at(self, images: Floats) -> Floats:
        """Return Q at the nearest grid point, or at the nearest shared image of tied rows."""
        points = self.ranking.points
        sources = np.concatenate([self.suppliers, np.arange(len(points))])
        places = np.pad(self.manifold.embed(images), ((0, 0), (0, 1)))
        return points[sources[self._targets.nearest(places)[1][:, 0]]]

    @cached_property
    def centrality(self) -> Floats:
        """How much each distinct point counts towards the median, for its share."""
        return self.ranking.average(central_weights(self.grid.levels, self.size, self.manifold.dim))

    @cached_property
    def _middle(self) -> Floats:
        """The point from which ranks count. Between separate modes it is at the fringe of one."""
        points, shares = self.ranking.points, self.ranking.shares
        if self.manifold.dim == 1:
            return self.manifold.factors[0].median(points, shares)
        return self._core.median(self.manifold, points, shares * self.centrality)

    @cached_property
    def _own_core(self) -> Core:
        own = self.modes[0]
        return Core.of(self.manifold, self.ranking.points[own], self.ranking.shares[own])

    @cached_property
    def _core(self) -> Core:
        weights = self.ranking.shares * self.centrality
        return Core.of(self.manifold, self.ranking.points, weights)

    @cached_property
    def _targets(self) -> Nearby:
        # Lifting the grid off the surface lets an image win where the two coincide.
        lifts = np.repeat([1e-6, 0], [len(self.grid), len(self.images)])
        places = self.manifold.embed(np.vstack([self.grid.vectors, self.images]))
        return Nearby(np.column_stack([places, lifts]))
