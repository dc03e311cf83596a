"""An isometry taken from the data alone, so that answers do not depend on where north is."""

from dataclasses import dataclass

import numpy as np

from .._base import Floats
from .._geometry import Manifold, frechet_mean


@dataclass(frozen=True, eq=False)
class Frame:
    """An isometry of a product: an orthogonal matrix whose columns are the new axes."""

    axes: Floats

    def apply(self, vectors: Floats) -> Floats:
        """Express points or tangent vectors in the frame."""
        return vectors @ self.axes

    def invert(self, vectors: Floats) -> Floats:
        """Bring points or tangent vectors back from the frame."""
        return vectors @ self.axes.T

    def turned_to(self, manifold: Manifold, pole: Floats) -> "Frame":
        """Return the frame after the least rotation that puts its poles at `pole`, given in it."""
        turn = np.eye(manifold.width)
        for s in manifold.slices:
            first = np.eye(s.stop - s.start)[0]
            halfway = first + pole[s]
            if halfway @ halfway < 1e-20:
                halfway = np.roll(first, 1)
            # Two reflections make the rotation in the plane of the old and the new pole.
            turn[s, s] -= 2 * np.outer(halfway, halfway) / (halfway @ halfway)
            turn[s, s.start] *= -1
        return Frame(self.axes @ turn)


def find_frame(
    manifold: Manifold,
    vectors: Floats,
    weights: np.ndarray | None = None,
    *,
    pole: Floats | None = None,
    roles: tuple[str, ...] | None = None,
) -> Frame:
    """Return the frame of a sample, which is a symmetric function of its rows.

    Each factor's first axis is `pole`, by default the Fréchet mean. The others are the principal
    axes across it, widest first, each pointing to the side of positive third moment. Factors of
    one dimension and role are put in order of spread, tightest first.
    """
    shares = np.full(len(vectors), 1 / len(vectors)) if weights is None else weights / weights.sum()
    if pole is None:
        pole = frechet_mean(manifold, vectors, shares)
    axes = np.zeros((manifold.width, manifold.width))
    for s in manifold.slices:
        axes[s, s] = _principal_axes(vectors[:, s], shares, pole[s])

    offsets = (vectors - pole) @ axes
    squares = offsets**2
    starts = [s.start for s in manifold.slices]
    # Rounded data can have a third moment of exactly 0, or two factors of equal spread. A trace
    # of an irregular function of the distance from the pole then decides.
    radii = squares.sum(axis=1)
    shares = shares * (1 + 1e-4 * np.sin(1 + 7 * radii / (shares @ radii + 1e-300)))
    flips = shares @ (offsets * squares) < 0
    flips[starts] = False
    axes[:, flips] *= -1

    spreads = np.add.reduceat(shares @ squares, starts)
    kinds = list(zip(manifold.dims, roles or manifold.dims, strict=True))
    ordered = axes.copy()
    for kind in set(kinds):
        alike = [k for k, other in enumerate(kinds) if other == kind]
        for place, k in zip(alike, sorted(alike, key=lambda k: spreads[k]), strict=True):
            ordered[:, manifold.slices[place]] = axes[:, manifold.slices[k]]
    return Frame(ordered)


def _principal_axes(vectors: Floats, shares: Floats, pole: Floats) -> Floats:
    if len(pole) == 2:
        return np.array([[pole[0], -pole[1]], [pole[1], pole[0]]])
    across = np.linalg.svd(pole[None])[2][1:].T
    tangents = vectors @ across
    directions = np.linalg.eigh((tangents.T * shares) @ tangents)[1]
    return np.column_stack([pole, across @ directions[:, ::-1]])
