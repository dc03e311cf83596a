"""The level function of a confidence region, and its edge along rays from the centre."""

from functools import cached_property

import numpy as np

from ..._base import Floats
from ..._regions import Landmarks, LevelFunction
from ..pool import from_tangents
from .fit import CenterFit

# A contour has this many points. The rays that find it read about so many numbers in a step, since
# a large sample's contour is an ellipse, which a few rays fix.
_POINTS, _FEWEST_RAYS, _NUMBERS = 96, 8, 100_000
# In more dimensions the rays are this many longest axes, and then this many beside the best.
_AXES, _NEIGHBOURS, _CLIMBS = 3, 12, 3
_TOLERANCE = 1e-3
_STEPS, _PROPORTIONAL_STEPS = 60, 4
# Where a smaller p-value is left, the level is 1 without a look at the rows.
_NEGLIGIBLE = 1e-9


class ConfidenceLevel(LevelFunction):
    """1 − p for the test that a place is the centre, but no more than the `ceiling`."""

    def __init__(self, fit: CenterFit) -> None:
        self._fit, self.manifold, self.frame = fit, fit.manifold, fit.frame

    @cached_property
    def ceiling(self) -> float:
        """The level from which the region is the whole space. n units have 2ⁿ⁻¹ reflections."""
        return 1 - max(self._fit.doubts.max(), 2.0 ** (1 - self._fit.units.count))

    def __call__(self, points: Floats) -> Floats:
        manifold, fit = self.manifold, self._fit
        near = np.all(manifold.factor_distances(points, manifold.pole) < fit.near_side, axis=1)
        if len(points) * fit.cost > 100 * _NUMBERS and self.ceiling > 1 - _NEGLIGIBLE:
            ones = np.ones(len(manifold.factors))
            near &= manifold.distance(points, manifold.pole) < 2 * self.radius(
                1 - _NEGLIGIBLE, ones
            )
        levels = np.full(len(points), self.ceiling)
        if near.any():
            levels[near] = np.minimum(1 - fit.pvalues(points[near]), self.ceiling)
        levels[manifold.distance(points, self.frame.apply(fit.estimate)) < 1e-12] = 0
        return levels

    def landmarks(self) -> Landmarks:
        pole = self.manifold.pole
        return Landmarks(pole[None], np.ones(1), float(np.trace(self._fit.covariance)) ** 0.5, pole)

    def boundaries(self, levels: list[float]) -> list[list[Floats]]:
        return [
            [from_tangents(self.manifold, self._edge(level))] if 0 < level < self.ceiling else []
            for level in levels
        ]

    def radius(self, level: float, per_factor: Floats) -> float:
        """Return the farthest reach, below the `ceiling`, with each factor's length multiplied."""
        manifold = self.manifold
        estimate = self.frame.apply(self._fit.estimate)

        def lengths(edge: Floats) -> Floats:
            distances = manifold.factor_distances(from_tangents(manifold, edge), estimate)
            return np.linalg.norm(distances * per_factor, axis=1)

        if manifold.dim <= 2:
            return float(lengths(self._edge(level)).max())
        metric = np.repeat(per_factor, manifold.dims)
        axes = np.linalg.svd(self._root * metric)[0].T[:_AXES]
        rays, best, rng = np.vstack([axes, -axes]), 0.0, np.random.default_rng(0)
        for climb in range(1 + _CLIMBS * (self._fit.cost * _NEIGHBOURS < _NUMBERS)):
            reach = lengths(self._reach(rays @ self._root, level)[:, None] * rays @ self._root)
            best = max(best, reach.max())
            noise = rng.standard_normal((_NEIGHBOURS, manifold.dim)) / manifold.dim**0.5
            rays = rays[reach.argmax()] + np.vstack([0 * noise[0], noise / 2**climb])
            rays /= np.linalg.norm(rays, axis=1, keepdims=True)
        return float(best)

    @cached_property
    def _root(self) -> Floats:
        """The symmetric root of the centre's covariance, which no direction is missing from."""
        hidden = self._fit.hidden
        # The region is some two standard errors wide.
        values, axes = np.linalg.eigh(self._fit.covariance + hidden.T @ hidden / 4)
        return axes * np.sqrt(values.clip(0) + 1e-4 * values[-1] + 1e-24) @ axes.T

    def _edge(self, level: float) -> Floats:
        """Return the two ends of an arc, or a closed curve that runs anticlockwise."""
        if self.manifold.dim == 1:
            rays = np.array([[-1], [1]]) @ self._root
            return self._reach(rays, level)[:, None] * rays
        from scipy.interpolate import CubicSpline

        count = int(np.clip(_NUMBERS // self._fit.cost, _FEWEST_RAYS, _POINTS))
        longest = np.linalg.eigh(self._root)[1][:, -1]
        start = np.arctan2(longest[1], longest[0])
        angles, finer = (start + np.linspace(0, 2 * np.pi, k + 1) for k in (count, _POINTS))
        rays, all_rays = (
            np.column_stack([np.cos(a), np.sin(a)]) @ self._root for a in (angles, finer)
        )
        reach = np.log(self._reach(rays[:-1], level))
        spline = CubicSpline(angles, np.append(reach, reach[0]), bc_type="periodic")
        edge = np.exp(spline(finer).clip(reach.min(), reach.max()))[:, None] * all_rays
        edge[-1] = edge[0]
        return edge

    def _reach(self, rays: Floats, level: float) -> Floats:
        """Return the multiple of each ray at which the region ends.

        The root of χ² grows nearly in proportion to it. Where that fails, the bracket is halved.
        """
        from scipy.special import chdtri

        manifold, fit = self.manifold, self._fit
        squares = np.add.reduceat(rays**2, np.cumsum([0, *manifold.dims[:-1]]), axis=1)
        low, high = np.zeros(len(rays)), 1 / np.max(np.sqrt(squares) / fit.near_side, axis=1)
        target = chdtri(manifold.dim, 1 - level) ** 0.5
        reach, open_ = np.minimum(target, high / 2) + 1e-300, np.arange(len(rays))
        for step in range(_STEPS):
            t = reach[open_]
            p = fit.pvalues(from_tangents(manifold, t[:, None] * rays[open_]))
            ratio = target / np.sqrt(chdtri(manifold.dim, p.clip(1e-300, 1 - 1e-15)) + 1e-300)
            low[open_], high[open_] = np.where(ratio >= 1, [t, high[open_]], [low[open_], t])
            below, above = low[open_], high[open_]
            guess = t * ratio.clip(0.1, 10)
            close = np.abs(ratio - 1) < _TOLERANCE
            trusted = close | ((step < _PROPORTIONAL_STEPS) & (below < guess) & (guess < above))
            reach[open_] = np.where(trusted, guess, np.sqrt(np.maximum(below, above / 16) * above))
            open_ = open_[~close & (above - below > _TOLERANCE * above)]
            if not len(open_):
                break
        return reach
