"""A smooth outlyingness score for any point of the space, from the matched pairs alone.

The sample is gathered into evenly spaced nodes, each with a mass and a mean image. The score of
a point is the level of the image interpolated from the nodes around it, plus a penalty where those
nodes are unusually far away. The potentials play no part, since they are not unique.
"""

import numpy as np

from .._base import Floats, Ints, Nearby, group_sums, taper, weighted_quantiles
from .._geometry import Manifold
from .._ranking import Layout

_LLOYD_STEPS = 3
# Sparsity is the root mean square distance to the nearest mass of this many average nodes.
_SPARSITY_NODES = 4
# The penalty starts at the sparsity that this share of the mass stays below.
_DENSE_SHARE = 0.9


class Landscape:
    """The smooth image and score, given distinct points with their shares of mass and images.

    `size` is the number of independent rows that the points stand for.

    Attributes
    ----------
    metric : ndarray
        Distances are Euclidean between rows of ``points @ metric``.
    scale : float
        The sparsity at which the penalty starts.
    """

    def __init__(
        self, layout: Layout, points: Floats, shares: Floats, images: Floats, size: float
    ) -> None:
        self._layout = layout
        manifold = layout.manifold
        count = int(4.5 * size**0.5)
        coarse = _grid_cells(manifold, images, min(count, len(points) // 5 + 1))
        self.metric = _local_metric(manifold, points, shares, coarse)
        places = points @ self.metric
        cells = np.arange(len(points))
        if len(points) > 1.5 * count:
            cells = _grid_cells(manifold, images, count) if len(points) < 5 * count else coarse
            for _ in range(_LLOYD_STEPS):
                cells = _nearest_cells(_means(cells, shares, places), places)
        places, self._images = _means(cells, shares, places), _means(cells, shares, images)
        self._masses = group_sums(cells, shares) / shares.sum()
        self._nodes = Nearby(places)
        k = min(4 * manifold.dim + 4, 24, 4 + int((count * manifold.dim / 2) ** 0.5))
        # Heavy ties leave fewer nodes than wanted. These have little noise, so few are needed, but
        # their images lie too far apart to interpolate well, so their levels count instead.
        self._fineness = min(len(points) / count, 1)
        self._k = max(int(k * self._fineness), min(k, 2 * manifold.dim + 1))
        self._levels = _means(cells, shares, layout.level(images))
        self._quota = min(_SPARSITY_NODES / count, 0.25)
        # The steps between rounded values are not empty space, however heavy the nodes are.
        steps = self._nodes.nearest(places, min(2, len(places)))[0][:, -1]
        sparsity = self._interpolate(places)[2]
        usual_step = weighted_quantiles(steps, self._masses, np.array([0.5]))[0]
        usual = weighted_quantiles(sparsity, self._masses, np.array([_DENSE_SHARE]))[0]
        self.scale = max(usual, usual_step * min(manifold.dim**0.5 / 2, 1), 1e-9)

    def __call__(self, points: Floats) -> tuple[Floats, Floats]:
        """Return the smooth image and the score of each point."""
        images, levels, sparsity = self._interpolate(points @ self.metric)
        excess = np.maximum(sparsity / self.scale - 1, 0)
        return images, levels + np.hypot(1, excess) - 1

    def _interpolate(self, places: Floats) -> tuple[Floats, Floats, Floats]:
        """Return the image, the level and the sparsity at each place."""
        distances, nodes, radius = self._nodes.around(places, self._k)
        masses = self._masses[nodes]
        # The cap keeps a heavily tied point from drowning its neighbours.
        weights = np.minimum(masses, self._quota) * taper(distances, radius)
        weights /= weights.sum(axis=1, keepdims=True)
        images = self._layout.manifold.normalize((weights[:, None, :] @ self._images[nodes])[:, 0])
        levels = self._fineness * self._layout.level(images)
        if self._fineness < 1:
            levels += (1 - self._fineness) * (weights * self._levels[nodes]).sum(axis=1)
        # Each stretch of the quota is charged the squared distance of the node that supplies it.
        lacking = np.maximum(1 - masses.cumsum(axis=1) / self._quota, 0)
        squares = np.hstack([distances, radius]) ** 2
        sparsity = np.sqrt(squares[:, 0] + np.einsum("ij,ij->i", lacking, np.diff(squares)))
        return images, levels, sparsity


def _local_metric(manifold: Manifold, points: Floats, shares: Floats, cells: Ints) -> Floats:
    """Return the linear map that makes the average cell round, by stretching its thin axes."""
    offsets = points - _means(cells, shares, points)[cells]
    sizes = _means(cells, shares, np.einsum("ij,ij->i", offsets, offsets))[cells]
    # Every cell counts by its shape alone, so that the few that straddle two modes do no harm.
    shape = (offsets.T * (shares / (sizes + 1e-24))) @ offsets
    # Cells have no thickness across the surface, and that direction must not be stretched.
    for p, s in zip(manifold.dims, manifold.slices, strict=True):
        shape[s, s] += np.trace(shape[s, s]) / p * (points[:, s].T * shares) @ points[:, s]
    values, axes = np.linalg.eigh(shape)
    values = np.maximum(values / max(values[-1], 1e-300), 1e-8)
    # Ratios of a few cells are mostly noise, which a power below 1 damps.
    trust = len(points) / (len(points) + 4 * manifold.dim)
    return (axes * (values / values[-1]) ** (-trust / 2)) @ axes.T


def _means(cells: Ints, shares: Floats, values: Floats) -> Floats:
    return group_sums(cells, shares / group_sums(cells, shares)[cells], values)


def _grid_cells(manifold: Manifold, images: Floats, count: int) -> Ints:
    """Group points whose images are close: cells of even mass, without any random choice."""
    return _nearest_cells(manifold.lattice(count), images)


def _nearest_cells(centers: Floats, points: Floats) -> Ints:
    """Give each point the number of its nearest centre, skipping centres that get no point."""
    cells = Nearby(centers).nearest(points)[1][:, 0]
    return (np.cumsum(np.bincount(cells) > 0) - 1)[cells]
