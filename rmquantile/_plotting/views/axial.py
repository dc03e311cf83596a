"""Axes in space, drawn where they pierce one hemisphere."""

import numpy as np

from ..._base import Bools, Floats
from ..._geometry import Manifold
from ..scene import Scene
from .sphere import Azimuthal
from .view import View


class Hemisphere(View):
    """A view of at most half of the sphere. What leaves at its rim comes in again opposite."""

    def __init__(self, manifold: Manifold, sphere: Azimuthal) -> None:
        self.manifold, self._sphere, self._center = manifold, sphere, sphere.middle()

    def project(self, vectors: Floats) -> Floats:
        return self._sphere.project(self.manifold.aligned(vectors, self._center))

    def visible(self, vectors: Floats) -> Bools:
        return self._sphere.visible(self.manifold.aligned(vectors, self._center))

    def unproject(self, xy: Floats) -> Floats:
        return self._sphere.unproject(xy)

    def outline(self) -> Floats:
        return self._sphere.outline()

    def scene(self) -> Scene:
        return self._sphere.scene()

    def lines(self, curve: Floats) -> list[Floats]:
        return [piece for path in _both_ends(curve) for piece in self._sphere.lines(path)]

    def area(self, boundary: list[Floats], holds_middle: bool) -> list[Floats]:
        paths = [path for curve in boundary for path in _both_ends(curve)]
        return self._sphere.area(paths, holds_middle)


def _both_ends(curve: Floats) -> list[Floats]:
    """Return the paths of the two ends of a moving axis, with the same side on their left."""
    turns = np.where(np.einsum("ij,ij->i", curve[:-1], curve[1:]) < 0, -1.0, 1.0)
    path = curve * np.append(1, turns.cumprod())[:, None]
    # The antipodal map is a reflection, so that path runs backwards.
    return [path, -path[::-1]]
