"""A plan onto the grid, and what follows from it. Everything here is in the frame."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from .._base import Floats, Ints, Nearby, group_sums
from .._geometry import frechet_mean
from .._ranking import Center, Frame, Grid, Layout, Ranking, centered_frame, rank
from .._transport import Plan


@dataclass(frozen=True, eq=False)
class Fit:
    """The outcome of the two steps: a plan from distinct points, in a frame, to a grid.

    `layout` and `center` are as the data came; the grid has the same factors in sorted order.
    `size` is the effective number of rows, (Σw)² / Σw².
    """

    layout: Layout
    center: Center
    grid: Grid
    ranking: Ranking
    size: float

    @property
    def frame(self) -> Frame:
        return self.ranking.frame

    @property
    def points(self) -> Floats:
        return self.ranking.points

    @property
    def plan(self) -> Plan:
        return self.ranking.plan

    @cached_property
    def shares(self) -> Floats:
        """The mass of each distinct point."""
        return group_sums(self.plan.rows, self.plan.mass)

    @cached_property
    def levels(self) -> Floats:
        """The mean level of the grid points that each distinct point goes to."""
        # Averaging whole ranks gives exactly r / (n_rings + 1) to a point on a single ring.
        return self.ranking.average(self.grid.ranks).round(9) / (self.grid.n_rings + 1)

    @cached_property
    def images(self) -> Floats:
        """The mean of the grid points that each distinct point goes to, moved to its level."""
        layout = self.grid.layout
        # The trace of the pole decides where the grid points cancel.
        means = self.ranking.average(self.grid.vectors) + 1e-13 * layout.pole
        return layout.slide(layout.manifold.normalize(means), self.levels)

    @cached_property
    def suppliers(self) -> Ints:
        """Q on the grid: the distinct point that sends most mass to each grid point (§4.2)."""
        rows, columns, mass = self.plan
        order = np.lexsort((self.levels[rows], -mass.round(14), columns))
        return rows[order[np.flatnonzero(np.diff(columns[order], prepend=-1))]]

    @cached_property
    def median(self) -> Floats:
        """Q(M₀). For caps it is one point: the mean of what goes to the innermost grid points."""
        grid, (rows, columns, mass) = self.grid, self.plan
        count = grid.n_center or grid.n_rays
        if grid.layout.median_dim:
            return self.points[self.suppliers[:count]]
        central = columns < count
        return frechet_mean(grid.layout.manifold, self.points[rows[central]], mass[central])

    def quantiles_at(self, images: Floats) -> Floats:
        """Return Q at the nearest grid point, or at the nearest shared image of tied rows."""
        sources = np.concatenate([self.suppliers, np.arange(len(self.points))])
        return self.points[sources[self._targets.nearest(images)[1][:, 0]]]

    @cached_property
    def _targets(self) -> Nearby:
        # Lifting the grid off the surface lets an image win where the two coincide.
        return Nearby(np.vstack([self.grid.vectors * (1 + 1e-6), self.images]))


def two_steps(
    layout: Layout,
    center: Center,
    vectors: Floats,
    grid: Grid,
    weights: Floats | None = None,
) -> Fit:
    """Put the grid's pole at F(θ) (Step 1), and transport the sample to the grid (Step 2).

    The grid is one for the sorted layout, ``layout.in_order()``.
    """
    standard, sorting = layout.in_order()
    vectors = vectors @ sorting
    theta = center if isinstance(center, str) else center @ sorting

    def step_one(distinct: Floats, shares: Floats) -> Frame:
        return centered_frame(standard, distinct, shares, theta)

    ranking = rank(standard.manifold, vectors, grid.vectors, weights, frame_of=step_one)
    size = len(vectors) if weights is None else weights.sum() ** 2 / (weights @ weights)
    frame = ranking.frame.after(sorting)
    return Fit(layout, center, grid, replace(ranking, frame=frame), size)
