"""The level function of a confidence region, and its edge along rays from the centre."""

from functools import cached_property

import numpy as np

from ..._base import Floats
from ..._regions import Landmarks, LevelFunction
from ..pool import from_tangents, tangents
from .fit import CenterFit

# A contour has this many points. The rays that find it read about so many numbers in a step, since
# a large sample's contour is an ellipse, which a few rays fix.
_POINTS, _FEWEST_RAYS, _NUMBERS = 96, 8, 25_000
# In more dimensions the rays are this many longest axes. The region can bend away from those, so
# others go to where the centre is dragged by these shares of the force that this level allows.
_AXES, _FORCES, _DRAGGED_LEVEL = 3, np.array([-0.95, -0.5, 0.5, 0.95]), 0.95
# A region reaches as far as a round one of the same variance, or surely this share of that.
_USUAL = 0.85
_TOLERANCE = 1e-3
_STEPS, _PROPORTIONAL_STEPS = 60, 4
# Where a smaller p-value is left, the level is 1 without a look at the rows, if that would read so
# many numbers.
_NEGLIGIBLE, _MANY = 1e-9, 10_000_000


class ConfidenceLevel(LevelFunction):
    """1 − p for the test that a place is the centre, but no more than the `ceiling`."""

    def __init__(self, fit: CenterFit, per_factor: Floats) -> None:
        """`per_factor` multiplies each factor's length in a radius."""
        self._fit, self.manifold, self.frame = fit, fit.manifold, fit.frame
        self._per_factor, self._metric = per_factor, np.repeat(per_factor, fit.manifold.dims)

    @cached_property
    def ceiling(self) -> float:
        """The level from which the region is the whole space."""
        return 1 - max(self._fit.sides.doubts.max(), self._fit.sides.least_pvalue)

    def __call__(self, points: Floats) -> Floats:
        manifold, fit = self.manifold, self._fit
        near = np.all(
            manifold.factor_distances(points, manifold.pole) < fit.field.near_side, axis=1
        )
        if len(points) * fit.field.cost > _MANY and self.ceiling > 1 - _NEGLIGIBLE:
            near &= self._lengths(points) < 2 * self.radius(1 - _NEGLIGIBLE)
        levels = np.full(len(points), self.ceiling)
        if near.any():
            levels[near] = np.minimum(1 - fit.field.pvalues(points[near]), self.ceiling)
        if (kept := levels < min(self.ceiling, 1 - _NEGLIGIBLE)).any():
            levels[kept] = np.maximum(levels[kept], 1 - fit.sides.pvalues(points[kept]))
        levels[manifold.distance(points, self.frame.apply(fit.estimate)) < 1e-12] = 0
        return levels

    def landmarks(self) -> Landmarks:
        pole = self.manifold.pole
        return Landmarks(
            pole[None], np.ones(1), float(np.trace(self._fit.give.covariance)) ** 0.5, pole
        )

    def boundaries(self, levels: list[float], rough: bool = False) -> list[list[Floats]]:
        return [
            [from_tangents(self.manifold, self._edge(level))] if 0 < level < self.ceiling else []
            for level in levels
        ]

    def radius(self, level: float) -> float:
        """Return the farthest reach, below the `ceiling`."""
        manifold, fit, multiple = self.manifold, self._fit, self._multiple(level)
        rays = np.zeros((0, manifold.dim))
        if manifold.dim > 2 or (manifold.dim == 2 and fit.sides.wide.any()):
            rays = multiple * self._long_rays
        ends = self._reach(rays, level, farthest=True)[:, None] * rays
        if manifold.dim <= 2:
            return float(
                self._lengths(from_tangents(manifold, np.vstack([ends, self._edge(level)]))).max()
            )
        # Between tight modes the region is a bent sliver, which every ray may leave at once.
        usual = _USUAL * multiple * np.linalg.norm(self._root * self._metric) / manifold.dim**0.5
        least = min(usual, np.linalg.norm(fit.field.near_side * self._per_factor))
        return float(self._lengths(from_tangents(manifold, ends)).max(initial=least))

    @cached_property
    def _long_rays(self) -> Floats:
        """Steps of one standard error that may point to the region's farthest place."""
        axes, _, directions = np.linalg.svd(self._root * self._metric)
        straight, multiple = axes.T[:_AXES] @ self._root, self._multiple(_DRAGGED_LEVEL)
        bent = (
            self._fit.give.outposts(directions[:_AXES] * self._metric, multiple * _FORCES)
            / multiple
        )
        others = np.vstack([bent, tangents(self.manifold, self._fit.rival) / multiple])
        # Few rows give a region with corners, which point towards rows, or between far ones.
        field = self._fit.field
        count = min(_NUMBERS // (2 * field.cost), len(field.pulls.points), _POINTS)
        ways = tangents(self.manifold, field.pulls.outwards(self.manifold.pole, count))
        ways /= np.linalg.norm(ways, axis=1, keepdims=True) + 1e-300
        ways = np.vstack([ways, ways[::-1].cumsum(axis=0)[1:]])
        ways /= np.linalg.norm(np.linalg.solve(self._root, ways.T), axis=0)[:, None] + 1e-300
        rays = np.vstack([straight, -straight, others, ways])
        return rays[np.abs(rays).max(axis=1) > 1e-13]

    def _lengths(self, points: Floats) -> Floats:
        distances = self.manifold.factor_distances(points, self.frame.apply(self._fit.estimate))
        return np.linalg.norm(distances * self._per_factor, axis=1)

    def _multiple(self, level: float) -> float:
        """Return the radius in standard errors, for many normal rows."""
        from scipy.special import chdtri

        return float(chdtri(self.manifold.dim, 1 - level) ** 0.5)

    @cached_property
    def _root(self) -> Floats:
        """The symmetric root of the centre's covariance, which no direction is missing from."""
        hidden = self._fit.hidden
        # The region is some two standard errors wide.
        values, axes = np.linalg.eigh(self._fit.give.covariance + hidden.T @ hidden / 4)
        return axes * np.sqrt(values.clip(0) + 1e-4 * values[-1] + 1e-24) @ axes.T

    def _edge(self, level: float) -> Floats:
        """Return the two ends of an arc, or a closed curve that runs anticlockwise."""
        root = self._multiple(level) * self._root
        if self.manifold.dim == 1:
            rays = np.array([[-1], [1]]) @ root
            return self._reach(rays, level)[:, None] * rays
        from scipy.interpolate import CubicSpline

        count = int(np.clip(_NUMBERS // self._fit.field.cost, _FEWEST_RAYS, _POINTS))
        longest = np.linalg.eigh(self._root)[1][:, -1]
        start = np.arctan2(longest[1], longest[0])
        angles, finer = (start + np.linspace(0, 2 * np.pi, k + 1) for k in (count, _POINTS))
        rays, all_rays = (np.column_stack([np.cos(a), np.sin(a)]) @ root for a in (angles, finer))
        reach = np.log(self._reach(rays[:-1], level))
        spline = CubicSpline(angles, np.append(reach, reach[0]), bc_type="periodic")
        edge = np.exp(spline(finer).clip(reach.min(), reach.max()))[:, None] * all_rays
        edge[-1] = edge[0]
        return edge

    def _reach(self, rays: Floats, level: float, farthest: bool = False) -> Floats:
        """Return the multiple of each ray at which the region ends, searching from 1.

        The root of χ² grows nearly in proportion to it. Where that fails, the bracket is halved.
        If only the `farthest` end is wanted, a ray is left once it is known to be shorter.
        """
        from scipy.special import chdtri

        manifold, fit = self.manifold, self._fit
        low, high = (
            np.zeros(len(rays)),
            1 / np.max(manifold.factor_lengths(rays) / fit.field.near_side, axis=1),
        )
        target, lengths = self._multiple(level), np.linalg.norm(rays * self._metric, axis=1)
        reach, open_ = np.minimum(1, high / 2) + 1e-300, np.arange(len(rays))
        for step in range(_STEPS):
            if not len(open_):
                break
            t = reach[open_]
            p = fit.field.pvalues(from_tangents(manifold, t[:, None] * rays[open_]))
            ratio = target / np.sqrt(chdtri(manifold.dim, p.clip(1e-300, 1 - 1e-15)) + 1e-300)
            low[open_], high[open_] = np.where(ratio >= 1, [t, high[open_]], [low[open_], t])
            below, above = low[open_], high[open_]
            guess = t * ratio.clip(0.1, 10)
            close = np.abs(ratio - 1) < _TOLERANCE
            trusted = close | ((step < _PROPORTIONAL_STEPS) & (below < guess) & (guess < above))
            reach[open_] = np.where(trusted, guess, np.sqrt(np.maximum(below, above / 16) * above))
            longest = farthest * np.max(low * lengths)
            unsure = (above - below > _TOLERANCE * above) & (above * lengths[open_] > longest)
            open_ = open_[~close & unsure]
        return reach
