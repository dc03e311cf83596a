"""The level function, from which everything about nested regions follows."""

from abc import ABC, abstractmethod
from functools import cached_property

import numpy as np

from .._base import Floats
from .._geometry import Manifold
from .._ranking import Frame
from .contours import Landmarks, Mesh


class LevelFunction(ABC):
    """A continuous function from a space to [0, 1], in a frame. Its sublevel sets are regions."""

    manifold: Manifold
    frame: Frame

    @abstractmethod
    def __call__(self, points: Floats) -> Floats:
        """Return the level of each point."""

    @abstractmethod
    def landmarks(self) -> Landmarks:
        """Say where the function changes fast, and where it is least."""

    def boundaries(self, levels: list[float], rough: bool = False) -> list[list[Floats]]:
        """Return each region's boundary in pieces, largest first, with the region on their left.

        `rough` ones are quicker to find, and good enough for a picture an inch wide.
        """
        found = {}
        if proper := [level for level in levels if 0 < level < 1]:
            mesh = self._rough_mesh if rough else self._mesh
            found = dict(zip(proper, mesh.boundaries(proper), strict=True))
        return [found.get(level, []) for level in levels]

    @cached_property
    def _mesh(self) -> Mesh:
        return Mesh(self.manifold, self, self.landmarks(), rough=False)

    @cached_property
    def _rough_mesh(self) -> Mesh:
        return Mesh(self.manifold, self, self.landmarks(), rough=True)


class Bands(LevelFunction):
    """The level |2τ − 1|, for another function's level τ: equation (2.9).

    Rows that are tied at the median would all have the level 1. So τ counts as no less than
    `least`, which is their mean level.
    """

    def __init__(self, inner: LevelFunction, least: float) -> None:
        self._least = least
        self._inner, self.manifold, self.frame = inner, inner.manifold, inner.frame

    def __call__(self, points: Floats) -> Floats:
        return np.abs(2 * np.maximum(self._inner(points), self._least) - 1)

    def landmarks(self) -> Landmarks:
        return self._inner.landmarks()

    def boundaries(self, levels: list[float], rough: bool = False) -> list[list[Floats]]:
        outer = [(1 + level) / 2 if level > 0 else 0 for level in levels]
        inner = [1 - edge if edge and 1 - edge > self._least else 0 for edge in outer]
        found = self._inner.boundaries(outer + inner, rough)
        return list(map(self._between, found[: len(levels)], found[len(levels) :]))

    def _between(self, outer: list[Floats], inner: list[Floats]) -> list[Floats]:
        pieces = [*outer, *(piece[::-1] for piece in inner)]
        if self.manifold.dim > 1 or not pieces:
            return pieces
        # An arc runs from any start to the next end.
        ends = np.array(pieces)
        (factor,) = self.manifold.factors
        places = factor.flat(ends)[..., 0]
        lengths = places[:, 1] - places[:, :1]
        lengths = (
            lengths % (2 * np.pi) if factor.compact else np.where(lengths < 0, np.inf, lengths)
        )
        arcs = np.stack([ends[:, 0], ends[lengths.argmin(axis=1), 1]], axis=1)
        return list(arcs[np.argsort(-lengths.min(axis=1))])
