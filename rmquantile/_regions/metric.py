"""The metric in which a sample is locally round."""

import numpy as np

from .._base import Floats, Ints, evenly_by_weight, group_means, group_sums, taper
from .._geometry import Manifold
from .sample import Part, embedded

# This many points find a ratio of two widths to within a tenth.
_POINTS = 256
# Pairs further apart than this many times the distance to this neighbour bridge empty space.
_BRIDGE, _NEIGHBOUR = 5.0, 4
# Each step can stretch an axis several times, so these reach any ratio that data have.
_STEPS = 8
# Above this dimension so few points show each factor's width, but not its shape.
_LARGEST_CORRELATED = 30
# Keeps the stretch finite for points that lie exactly on a curve.
_THINNEST = 0.02
# A real factor already has the directions' spread, and is stretched at most this much more than
# they are. Rows that pile up at one value, as rainfall does at 0, would stretch it without end.
_MOST_FOR_REAL = 2.0


class Metric:
    """Euclidean coordinates in which the sample's clusters are round.

    The shape S is the mean of u uᵀ over the unit directions u between nearby points. Axes are
    stretched by S^(−1/2), after S is shrunk towards I by the share of it that noise explains, and
    that is repeated until only noise is left.
    """

    def __init__(self, manifold: Manifold, part: Part) -> None:
        dim, factors = manifold.dim, manifold.embedded_factors
        self._manifold, self._stretch = manifold, np.eye(dim)
        tangents = _tangents(manifold, part.points[evenly_by_weight(part.shares, _POINTS)[0]])
        for done in range(_STEPS if dim > 1 and len(tangents) > _NEIGHBOUR else 0):
            step = _rounding_step(
                tangents @ self._stretch, factors[:dim], min(part.size, len(tangents)), done > 0
            )
            if step is None:
                break
            self._stretch = self._stretch @ step
        real = np.isin(factors[:dim], manifold.column_factors[manifold.real_columns])
        if real.any() and not real.all():
            norms = np.linalg.norm(self._stretch, axis=1)
            limits = np.where(real, _MOST_FOR_REAL * norms[~real].max(), np.inf)
            self._stretch *= np.minimum(limits / norms, 1)[:, None]
        # A factor's other coordinates stretch as its widest axis does.
        least = np.full(factors.max() + 1, np.inf)
        np.minimum.at(least, factors[:dim], np.linalg.norm(self._stretch, axis=1))
        self._stretch /= least.min()
        self._others = least[factors[dim:]] / least.min()
        self._within = _within_axes(manifold, self._stretch, least / least.min())

    @classmethod
    def of(cls, manifold: Manifold, part: Part, whole: "Metric | None" = None) -> "Metric":
        """Find a part's metric. In a large sample, that of the `whole` serves every fold."""
        return whole if whole and len(part.points) > _POINTS else cls(manifold, part)

    def __call__(self, points: Floats) -> Floats:
        """Return the coordinates of points of the frame."""
        places, dim = embedded(self._manifold, points), self._manifold.dim
        others = places if self._within is None else self._manifold.embed(points @ self._within)
        return np.hstack([places[:, :dim] @ self._stretch, others[:, dim:] * self._others])


def _within_axes(manifold: Manifold, stretch: Floats, least: Floats) -> Floats | None:
    """Return the matrix that stretches each factor of axes by its own block, if there is one.

    Their tangent coordinates x₀ xᵢ vanish at right angles to the pole. The products xᵢ xⱼ take over
    there, and must be stretched too, or a girdle would be thin in one part only.
    """
    signless = np.flatnonzero([factor.signless for factor in manifold.factors])
    if not len(signless):
        return None
    within = np.eye(manifold.width)
    for k in signless:
        own, s = manifold.embedded_factors[: manifold.dim] == k, manifold.slices[k]
        within[s, s][1:, 1:] = stretch[np.ix_(own, own)] / least[k]
    return within


def _tangents(manifold: Manifold, points: Floats) -> Floats:
    """Return normal coordinates about the pole, which keep lengths along every radius."""
    dim, factors = manifold.dim, manifold.embedded_factors
    across = embedded(manifold, points)[:, :dim]
    lengths = np.sqrt(group_sums(factors[:dim], np.ones(dim), across.T**2)).T
    distances = manifold.factor_distances(manifold.bounded(points), manifold.pole)
    return across * (distances / (lengths + 1e-100))[:, factors[:dim]]


def _rounding_step(places: Floats, factors: Ints, size: float, shaped: bool) -> Floats | None:
    """Return the shrunk S^(−1/2), or None if the places are round enough."""
    from scipy.spatial.distance import cdist

    dim, distances = places.shape[1], cdist(places, places)
    reach = np.partition(distances, _NEIGHBOUR, axis=1)[:, _NEIGHBOUR] + 1e-100
    inverse_squares = np.divide(1, distances**2, where=distances > 0, out=np.zeros_like(distances))
    weights = taper(distances, _BRIDGE * np.minimum.outer(reach, reach)) * inverse_squares
    tangents = places - places[0]
    # Σ w_ij (x_i − x_j)(x_i − x_j)ᵀ / 2, through the graph's Laplacian.
    shape = tangents.T @ (weights.sum(axis=1)[:, None] * tangents - weights @ tangents)
    entries = dim * (dim + 1) / 2 - 1
    if dim > _LARGEST_CORRELATED:
        widths = group_means(factors, np.ones(dim), shape.diagonal())
        shape, entries = np.diag(widths[factors]), len(widths) - 1
    if entries == 0 or not np.trace(shape) > 0:
        return None
    excess = shape * dim / np.trace(shape) - np.eye(dim)
    # For round data Σ excess² is a multiple of χ², and the noise is its mean. Until the data have
    # shown that they have a shape, it is two sd more.
    noise = 2 * dim / (dim + 2) / size * (entries + (0 if shaped else 2 * (2 * entries) ** 0.5))
    if np.sum(excess**2) <= noise:
        return None
    values, axes = np.linalg.eigh(np.eye(dim) + excess * (1 - noise / 2 / np.sum(excess**2)))
    return (axes * np.maximum(values, _THINNEST) ** -0.5) @ axes.T
