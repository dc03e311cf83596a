"""Coordinates taken from the data alone, so that answers depend on neither north nor units."""

from dataclasses import dataclass, replace

import numpy as np

from .._base import Floats
from .._geometry import Batch, Manifold, frechet_mean
from .scaling import origin_and_scale


@dataclass(frozen=True, eq=False)
class Frame:
    """The map x ↦ ((x − origin) / scale) @ axes, into standard position.

    Attributes
    ----------
    axes : ndarray
        An orthogonal matrix, whose columns are the new axes.
    manifold : Manifold, optional
        The space in the frame. With it, axes and quaternions get the sign nearer to the pole.
    origin, scale : ndarray or float
        For each column of the data. They are 0 and 1 except on real factors, so on other factors
        the map is an isometry.
    """

    axes: Floats
    manifold: Manifold | None = None
    origin: Floats | float = 0.0
    scale: Floats | float = 1.0

    @property
    def scaling(self) -> "Frame":
        """The frame that moves and scales the real factors as this one does, and turns nothing."""
        return Frame(np.eye(len(self.axes)), None, self.origin, self.scale)

    def apply(self, vectors: Floats) -> Floats:
        """Express points in the frame."""
        points = (vectors - self.origin) / self.scale @ self.axes
        return self.manifold.aligned(points, self.manifold.pole) if self.manifold else points

    def invert(self, vectors: Floats) -> Floats:
        """Bring points back from the frame."""
        return self.turn_back(vectors) * self.scale + self.origin

    def turn_back(self, tangents: Floats) -> Floats:
        """Bring tangent vectors back from the frame, and keep their lengths."""
        return tangents @ self.axes.T

    def after(self, sorting: Floats) -> "Frame":
        """Return the frame that does to x what this one does to ``x @ sorting``, a permutation."""
        origin, scale = (
            sorting @ np.broadcast_to(v, len(sorting)) for v in (self.origin, self.scale)
        )
        return Frame(sorting @ self.axes, self.manifold, origin, scale)

    def turned_to(self, manifold: Manifold, pole: Floats) -> "Frame":
        """Return the frame after the least rotation that puts its poles at `pole`, given in it.

        Real factors stay as they are, since a shift changes no plan.
        """
        turns = [batch.factor.turn(batch.take(pole)) for batch in manifold.batches]
        return replace(self, axes=self.axes @ _block_diagonal(manifold, turns), manifold=manifold)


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
    axes across it, widest first, each pointing to the side of positive third moment. A real factor
    starts at its median, whatever the pole. Equal factors of one role are put in order of spread,
    tightest first.
    """
    shares = np.full(len(vectors), 1 / len(vectors)) if weights is None else weights / weights.sum()
    if pole is None:
        pole = frechet_mean(manifold, vectors, shares)
    blocks = [
        b.factor.principal_axes(b.take(vectors), shares, b.take(pole)) for b in manifold.batches
    ]
    axes = _block_diagonal(manifold, blocks)
    frame = Frame(axes, manifold, *origin_and_scale(manifold, vectors, shares))

    offsets = manifold.offsets(frame.apply(vectors))
    squares = offsets**2
    # Rounded data can have a third moment of exactly 0, or two factors of equal spread. A trace
    # of an irregular function of the distance from the pole then decides.
    radii = squares.sum(axis=1)
    shares = shares * (1 + 1e-4 * np.sin(1 + 7 * radii / (shares @ radii + 1e-300)))
    axes[:, (shares @ (offsets * squares) < 0) & (manifold.pole == 0)] *= -1

    spreads = np.bincount(manifold.column_factors, shares @ squares)
    order = np.arange(manifold.width)
    for batch in manifold.batches_by(roles) if roles else manifold.batches:
        tightest_first = np.argsort(spreads[batch.members], kind="stable")
        order[batch.columns] = _columns(manifold, batch)[tightest_first].ravel()
    return replace(frame, axes=axes.take(order, axis=1))


def _columns(manifold: Manifold, batch: Batch) -> np.ndarray:
    """Return the numbers of the columns, with a row for each member."""
    return np.arange(manifold.width)[batch.columns].reshape(len(batch.members), -1)


def _block_diagonal(manifold: Manifold, blocks: list[Floats]) -> Floats:
    matrix = np.zeros((manifold.width, manifold.width))
    for batch, block in zip(manifold.batches, blocks, strict=True):
        columns = _columns(manifold, batch)
        matrix[columns[:, :, None], columns[:, None, :]] = block
    return matrix
