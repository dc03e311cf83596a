"""Widening points, and the regions that they give, about a centre."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from .._base import Bools, Floats
from .._geometry import Manifold, Points
from .._quantiles import Fit, QuantileRegions, fit_of
from .._regions import Landmarks, LevelFunction


def dilate(manifold: Manifold, moving: Bools, vectors: Floats, about: Floats, by: Any) -> Floats:
    """Move points away from `about` in the `moving` factors, `by` a ratio for each or for all.

    A distance d in a factor of diameter D changes so that tan(πd / 2D) is multiplied. This is
    one-to-one, and two dilations make that by the product of their ratios.
    """
    tangents, by = manifold.log(about, vectors), np.asarray(by)[..., None]
    columns = np.equal.outer(manifold.column_factors, np.arange(len(moving)))
    angles = np.maximum(np.sqrt(tangents**2 @ columns) * (np.pi / 2 / manifold.diameters), 1e-9)
    ratios = np.where(moving, np.arctan2(by * np.sin(angles), np.cos(angles)) / angles, 1)
    return manifold.normalize(manifold.exp(about, tangents * ratios[..., manifold.column_factors]))


@dataclass(frozen=True, eq=False)
class Dilation:
    """One dilation, of the space of a fit."""

    fit: Fit
    moving: Bools
    about: Floats
    by: float

    def __call__(self, vectors: Floats, power: int = 1) -> Floats:
        """Dilate, or with a `power` of −1 undo that."""
        return dilate(self.fit.layout.manifold, self.moving, vectors, self.about, self.by**power)

    def in_frame(self, points: Floats, power: int = 1) -> Floats:
        """Do the same to points in the fit's frame."""
        frame = self.fit.ranking.frame
        return frame.apply(self(frame.invert(points), power))


class _DilatedLevel(LevelFunction):
    def __init__(self, inner: LevelFunction, dilation: Dilation) -> None:
        self._inner, self._dilation = inner, dilation
        self.manifold, self.frame = inner.manifold, inner.frame

    def __call__(self, points: Floats) -> Floats:
        return self._inner(self._dilation.in_frame(points, -1))

    def landmarks(self) -> Landmarks:
        return self._inner.landmarks()

    def boundaries(self, levels: list[float], rough: bool = False) -> list[list[Floats]]:
        return [
            [self.manifold.aligned(self._dilation.in_frame(piece), piece) for piece in pieces]
            for pieces in self._inner.boundaries(levels, rough)
        ]


class DilatedRegions(QuantileRegions):
    """The image of `plain` regions under a dilation: a point has the level of its preimage."""

    def __init__(self, plain: QuantileRegions, moving: Bools, about: Floats, by: float) -> None:
        fit = fit_of(plain)
        self._plain, self._dilation = plain, Dilation(fit, moving, about, by)
        ranking = replace(fit.ranking, points=self._dilation.in_frame(fit.ranking.points))
        super().__init__(
            replace(fit, ranking=ranking), self._moved(plain.data), plain.weights, plain._conformal
        )

    @cached_property
    def median(self) -> Points:
        return self._moved(self._plain.median)

    def cdf(self, new: Points, *, nan_policy: str = "raise") -> Points:
        self._enter(new, "new", nan_policy)
        return self._plain.cdf(self._moved(new, -1), nan_policy=nan_policy)

    def __repr__(self) -> str:
        return super().__repr__().replace(type(self).__name__, QuantileRegions.__name__, 1)

    def _level_function(self) -> LevelFunction:
        return _DilatedLevel(self._plain._function, self._dilation)

    def _moved(self, points: Points, power: int = 1) -> Points:
        return points.with_vectors(self._dilation(points.vectors, power))
