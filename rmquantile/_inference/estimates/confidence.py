"""The level function of a confidence region."""

from functools import cached_property

import numpy as np

from ..._base import Floats
from ..._regions import Landmarks, LevelFunction
from ..pool import from_tangents
from .fit import CenterFit
from .reach import Reach

# Where a smaller p-value is left, the level is 1 without a look at the rows, if that would read so
# many numbers.
_NEGLIGIBLE, _MANY = 1e-9, 10_000_000


class ConfidenceLevel(LevelFunction):
    """1 − p for the test that a place is the centre, but no more than the `ceiling`."""

    def __init__(self, fit: CenterFit, per_factor: Floats) -> None:
        """`per_factor` multiplies each factor's length in a radius."""
        self._fit, self.manifold, self.frame = fit, fit.manifold, fit.frame
        self.reach = Reach(fit, per_factor)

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
            near &= self.reach.lengths(points) < 2 * self.reach.radius(1 - _NEGLIGIBLE)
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
            [from_tangents(self.manifold, self.reach.edge(level))]
            if 0 < level < self.ceiling
            else []
            for level in levels
        ]
