"""Levels and images of new points."""

import numpy as np

from .._base import Floats, Ints, Nearby, by_block, taper
from .fit import Fit, two_steps
from .landscape import Landscape
from .uniform import Twins, UniformScale

# An observation keeps its own level out to this fraction of the way to its nearest neighbour.
_PIN = 0.1
# Up to here the centre and the plan follow the sample so closely that folds need their own.
_SMALL_GRID = 300


class LevelFunction:
    """A continuous extension of a fit's levels and images to the whole space, in its frame."""

    def __init__(self, fit: Fit) -> None:
        self.fit, self.layout = fit, fit.grid.layout
        dim = self.layout.manifold.dim
        twins = Twins(fit.points, fit.shares, fit.size, dim)
        self._size = twins.size
        self.landscape = Landscape(self.layout, fit.points, fit.shares, fit.images, self._size)
        small = len(fit.grid) <= _SMALL_GRID
        refit = self._scores_from_new_plan if small else self._scores_from_same_plan
        # The smallest samples leave out one point at a time: a tenth less would blur their fit.
        n_folds = min(max(900 // len(fit.grid), 5), 30)
        self._uniform = UniformScale(refit, fit.shares, twins, n_folds)
        self._observations = Nearby(fit.points @ self.landscape.metric)
        self._spacing = self.landscape.scale * self._size ** (-1 / (2 * dim))

    def smooth(self, points: Floats) -> Floats:
        """Return the levels before they are pinned to those of the observations."""
        return self._uniform(self.landscape(points)[1])

    def levels(self, points: Floats) -> Floats:
        """Return the level of each point."""
        return by_block(lambda block: self._evaluate(block)[1], points, "Levels")

    def images(self, points: Floats) -> Floats:
        """Return F: the point of the interpolated image's ray that has the right level."""
        return by_block(lambda block: self.layout.slide(*self._evaluate(block)), points, "Levels")

    def pins(self, points: Floats) -> tuple[Ints, Floats]:
        """Return each point's nearest observation, and that observation's say, from 0 to 1."""
        places = points @ self.landscape.metric
        # Few points are near enough to matter, and a short search finds them.
        gaps, rows = self._observations.nearest(places, within=_PIN * self._spacing)
        near = np.isfinite(gaps[:, 0])
        distances = self._observations.nearest(places[near], 2, within=self._spacing)[0]
        first, second = np.minimum(distances, self._spacing).T
        say = np.zeros(len(points))
        # The flat top absorbs rounding error, so that observations get their levels exactly.
        say[near] = np.clip(1.001 * taper(first, _PIN * second + 1e-300) - 1e-30, 0, 1)
        return np.where(say > 0, rows[:, 0], 0), say

    def _evaluate(self, points: Floats) -> tuple[Floats, Floats]:
        images, scores = self.landscape(points)
        levels = self._uniform(scores)
        rows, say = self.pins(points)
        near = np.flatnonzero(say)
        rows, say = rows[near], say[near]
        levels[near] = (1 - say) * levels[near] + say * self.fit.levels[rows]
        mixed = (1 - say[:, None]) * images[near] + say[:, None] * self.fit.images[rows]
        images[near] = self.layout.manifold.normalize(mixed)
        return images, levels

    def _scores_from_same_plan(self, shares: Floats, rows: Ints) -> Floats:
        fit, used = self.fit, shares > 0
        rest = Landscape(self.layout, fit.points[used], shares[used], fit.images[used], self._size)
        return rest(fit.points[rows])[1]

    def _scores_from_new_plan(self, shares: Floats, rows: Ints) -> Floats:
        fit, used = self.fit, shares > 0
        center = fit.center if isinstance(fit.center, str) else fit.frame.apply(fit.center)
        other = two_steps(self.layout, center, fit.points[used], fit.grid, shares[used])
        rest = Landscape(self.layout, other.points, other.shares, other.images, self._size)
        return rest(other.frame.apply(fit.points[rows]))[1]
