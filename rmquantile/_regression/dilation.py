"""Widening points, about a centre, and moving an anchor's regions to a site."""

from collections.abc import Callable
from functools import cached_property

import numpy as np

from .._base import Floats, realign
from .._geometry import Manifold, Points
from .._quantiles import QuantileRegions, fit_of
from .._regions import Landmarks, LevelFunction
from .local import carried_fit, with_ranking


def dilate(manifold: Manifold, vectors: Floats, about: Floats, by: Floats) -> Floats:
    """Move points away from `about` `by` a ratio for each factor.

    A distance d in a factor of diameter D changes so that artanh(d / D) is multiplied. Two
    dilations make that by the product of their ratios. A bell that widens so becomes uniform, much
    as a von Mises law does.
    """
    tangents = manifold.log(about, vectors)
    columns = np.equal.outer(manifold.column_factors, np.arange(len(manifold.factors)))
    shares = _shares(manifold, np.sqrt(tangents**2 @ columns))
    ratios = np.tanh(by * np.arctanh(shares)) / shares
    return manifold.normalize(manifold.exp(about, tangents * ratios[..., manifold.column_factors]))


def dilatable(manifold: Manifold, vectors: Floats, about: Floats) -> Floats:
    """Return each factor's distance from `about`, on the scale that a dilation multiplies."""
    distances = manifold.factor_distances(about, vectors)
    shares = _shares(manifold, distances)
    return distances * np.arctanh(shares) / shares


def _shares(manifold: Manifold, distances: Floats) -> Floats:
    """Return d / D. That of a real factor is next to 0, where a dilation is linear."""
    return np.clip(distances / manifold.diameters, 1e-9, 1 - 1e-15)


class _DilatedLevel(LevelFunction):
    def __init__(self, inner: LevelFunction, dilation: Callable[[Floats, int], Floats]) -> None:
        self._inner, self._dilation = inner, dilation
        self.manifold, self.frame = inner.manifold, inner.frame

    def __call__(self, points: Floats) -> Floats:
        return self._inner(self._dilation(points, -1))

    def landmarks(self) -> Landmarks:
        return self._inner.landmarks()

    def boundaries(self, levels: list[float], rough: bool = False) -> list[list[Floats]]:
        found = self._inner.boundaries(levels, rough)
        pieces = [piece for own in found for piece in own]
        points = np.vstack([np.empty((0, self.manifold.width)), *pieces])
        moved = self.manifold.aligned(self._dilation(points, 1), points)
        parts = iter(np.split(moved, np.cumsum([len(piece) for piece in pieces], dtype=np.int64)))
        return [[next(parts) for _ in own] for own in found]


class MovedRegions(QuantileRegions):
    """The image of `plain` regions that are carried from `start` to `end`, and dilated about it.

    A point has the level of its preimage. Carrying only changes the frame, in which all else is.
    """

    def __init__(self, plain: QuantileRegions, start: Floats, end: Floats, by: Floats) -> None:
        manifold, fit = plain.manifold, carried_fit(fit_of(plain), plain.manifold, start, end)
        self._plain, self._end, self._by = plain, end, by
        self._frame = fit.ranking.frame
        data = dilate(manifold, manifold.carry(plain.data.vectors, start, end), end, by)
        points = np.empty_like(fit.ranking.points)
        points[fit.ranking.inverse] = self._frame.apply(data)
        fit = with_ranking(fit, points=fit.manifold.aligned(points, fit.ranking.points))
        super().__init__(fit, plain.data.with_vectors(data), plain.weights, plain._conformal)

    @cached_property
    def median(self) -> Points:
        return self._points(self._dilated(self._fit.median, 1))

    def cdf(self, new: Points, *, nan_policy: str = "raise") -> Points:
        keep, points = self._enter(new, "new", nan_policy)
        return self._points(realign(keep, self._plain._caps.images(self._dilated(points, -1))))

    def __repr__(self) -> str:
        return super().__repr__().replace(type(self).__name__, QuantileRegions.__name__, 1)

    def _level_function(self) -> LevelFunction:
        return _DilatedLevel(self._plain._function, self._dilated)

    def _dilated(self, points: Floats, power: int) -> Floats:
        """Dilate points of the frame, or with a `power` of −1 undo that."""
        vectors, by = self._frame.invert(points), self._by**power
        return self._frame.apply(dilate(self._plain.manifold, vectors, self._end, by))
