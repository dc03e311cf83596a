"""The metric in which a sample is locally round."""

import numpy as np

from .._base import Bools, Floats, group_sums
from .._geometry import Manifold
from .sample import embedded

# Pairs further apart than this many times the distance to this neighbour bridge empty space.
_BRIDGE, _NEIGHBOUR = 5.0, 4
_OUT_OF_REACH = 1e100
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
    """Euclidean coordinates in which the tangent axes at the pole are stretched by a matrix.

    With a stack of matrices, the coordinates have the same leading axis.
    """

    def __init__(self, manifold: Manifold, stretch: Floats) -> None:
        dim, factors = manifold.dim, manifold.embedded_factors
        norms = np.linalg.norm(stretch, axis=-1)
        real = np.isin(factors[:dim], manifold.column_factors[manifold.real_columns])
        if real.any() and not real.all():
            most = _MOST_FOR_REAL * norms[..., ~real].max(axis=-1, keepdims=True)
            shrunk = np.where(real, np.minimum(norms, most), norms)
            stretch, norms = stretch * (shrunk / norms)[..., None], shrunk
        unit = norms.min(axis=-1, keepdims=True)
        # A factor's other coordinates stretch as its widest axis does.
        least = np.minimum.reduceat(norms / unit, np.cumsum([0, *manifold.dims[:-1]]), axis=-1)
        self._manifold, self._stretch = manifold, stretch / unit[..., None]
        self._others = least[..., None, factors[dim:]]
        self._within = _within_axes(manifold, self._stretch, least)

    def __call__(self, points: Floats) -> Floats:
        """Return the coordinates of points of the frame."""
        places, dim = embedded(self._manifold, points), self._manifold.dim
        others = places if self._within is None else self._manifold.embed(points @ self._within)
        return np.concatenate(
            [places[:, :dim] @ self._stretch, others[..., dim:] * self._others], axis=-1
        )


def rounding_stretches(manifold: Manifold, points: Floats, kept: Bools, sizes: Floats) -> Floats:
    """Return, for each row of `kept`, the stretch that makes the clusters of those points round.

    The shape S is the mean of u uᵀ over the unit directions u between nearby points. Axes are
    stretched by S^(−1/2), after S is shrunk towards I by the share of it that noise explains among
    `sizes` independent points, and that is repeated until only noise is left.
    """
    dim, factors = manifold.dim, manifold.embedded_factors[: manifold.dim]
    stretches = np.tile(np.eye(dim), (len(kept), 1, 1))
    if free_entries(manifold) == 0:
        return stretches
    tangents, active = _tangents(manifold, points), np.flatnonzero(kept.sum(axis=1) > _NEIGHBOUR)
    for done in range(_STEPS):
        if not len(active):
            break
        shapes = _shapes(tangents @ stretches[active], kept[active])
        if dim > _LARGEST_CORRELATED:
            widths = np.einsum("fii->fi", shapes) @ (factors[:, None] == factors)
            shapes = (widths / np.bincount(factors)[factors])[..., None] * np.eye(dim)
        shaped, steps = _rounding_steps(shapes, free_entries(manifold), sizes[active], done > 0)
        active = active[shaped]
        stretches[active] = stretches[active] @ steps
    return stretches


def free_entries(manifold: Manifold) -> int:
    """Return how many numbers of a stretch are estimated."""
    dim = manifold.dim
    return (len(manifold.factors) if dim > _LARGEST_CORRELATED else dim * (dim + 1) // 2) - 1


def _within_axes(manifold: Manifold, stretch: Floats, least: Floats) -> Floats | None:
    """Return the matrix that stretches each factor of axes by its own block, if there is one.

    Their tangent coordinates x₀ xᵢ vanish at right angles to the pole. The products xᵢ xⱼ take over
    there, and must be stretched too, or a girdle would be thin in one part only.
    """
    signless = np.flatnonzero([factor.signless for factor in manifold.factors])
    if not len(signless) or np.all(stretch == np.eye(manifold.dim)):
        return None
    within = np.tile(np.eye(manifold.width), (*least.shape[:-1], 1, 1))
    for k in signless:
        own, s = manifold.embedded_factors[: manifold.dim] == k, manifold.slices[k]
        within[..., s, s][..., 1:, 1:] = stretch[..., own, :][..., own] / least[..., k, None, None]
    return within


def _tangents(manifold: Manifold, points: Floats) -> Floats:
    """Return normal coordinates about the pole, which keep lengths along every radius."""
    dim, factors = manifold.dim, manifold.embedded_factors
    across = embedded(manifold, points)[:, :dim]
    lengths = np.sqrt(group_sums(factors[:dim], np.ones(dim), across.T**2)).T
    distances = manifold.factor_distances(manifold.bounded(points), manifold.pole)
    return across * (distances / (lengths + 1e-100))[:, factors[:dim]]


def _shapes(stack: Floats, kept: Bools) -> Floats:
    """Return a multiple of S for each table of places, from the kept ones."""
    from scipy.spatial.distance import cdist

    # Everything is in squares, and in place: this is half the work of a small level function.
    squares = np.empty((*kept.shape, kept.shape[1]))
    for places, own, table in zip(stack, kept, squares, strict=True):
        cdist(places, places, "sqeuclidean", out=table)
        table[:, ~own] = _OUT_OF_REACH
    reach = _BRIDGE**2 * np.partition(squares, _NEIGHBOUR)[..., _NEIGHBOUR] * kept
    closeness = -1 / (reach + 1 / _OUT_OF_REACH)
    squares[squares == 0] = _OUT_OF_REACH
    # w = (1 − d² / r²)² / d², within the shorter reach r of the two points.
    weights = np.minimum(closeness[:, :, None], closeness[:, None])
    weights *= squares
    weights += 1
    np.maximum(weights, 0, out=weights)
    weights *= weights
    weights /= squares
    tangents = stack - stack[:, :1]
    # Σ w_ij (x_i − x_j)(x_i − x_j)ᵀ / 2, through the graph's Laplacian.
    return tangents.mT @ (weights.sum(axis=2, keepdims=True) * tangents - weights @ tangents)


def _rounding_steps(
    shapes: Floats, entries: int, sizes: Floats, again: bool
) -> tuple[Bools, Floats]:
    """Return which shapes are not round enough, and the shrunk S^(−1/2) of those."""
    dim, traces = shapes.shape[-1], np.einsum("fii->f", shapes)
    excess = shapes * dim / np.maximum(traces, 1e-100)[:, None, None] - np.eye(dim)
    # For round data Σ excess² is a multiple of χ², and the noise is its mean. Until the data have
    # shown that they have a shape, it is two sd more.
    noise = 2 * dim / (dim + 2) / sizes * (entries + (0 if again else 2 * (2 * entries) ** 0.5))
    squares = np.sum(excess**2, axis=(1, 2))
    shaped = (traces > 0) & (squares > noise)
    trusted = 1 - noise[shaped] / 2 / squares[shaped]
    shrunk = np.eye(dim) + excess[shaped] * trusted[:, None, None]
    if dim > _LARGEST_CORRELATED:
        return shaped, np.maximum(shrunk, _THINNEST) ** -0.5 * np.eye(dim)
    values, axes = np.linalg.eigh(shrunk)
    return shaped, (axes * np.maximum(values[:, None], _THINNEST) ** -0.5) @ axes.mT
