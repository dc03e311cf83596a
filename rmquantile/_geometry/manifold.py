"""The geometry of a product of factors, on their columns laid side by side."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, groupby
from typing import NamedTuple

import numpy as np

from .._base import MAX_ROWS, Floats, Ints, Seed, check_count, group_means, kronecker, printable
from .factors import Factor, Sphere
from .ties import Ties, merge_ties

MAX_DIMENSION = 1000


class Batch(NamedTuple):
    """Equal factors of a product, which one call of a `Factor` method serves."""

    factor: Factor
    #: Their numbers in the product.
    members: Ints
    columns: slice | Ints

    def take(self, vectors: Floats) -> Floats:
        """Return their columns, with the last axis split into (member, column)."""
        shape = *vectors.shape[:-1], len(self.members), self.factor.width
        return vectors[..., self.columns].reshape(shape)

    def put(self, vectors: Floats, parts: Floats) -> None:
        """Write what `take` would read."""
        vectors[..., self.columns] = _side_by_side(parts)


@dataclass(frozen=True, init=False, repr=False)
class Manifold:
    """A product of factors: ``(1,)`` is the circle, ``(2,)`` the sphere, ``(1, 1)`` a torus.

    For spaces with axes, rotations or real factors, take the ``manifold`` of some points.

    Methods take and return plain arrays whose last axis holds the factors' columns side by side,
    as in `Points.vectors`. Leading axes broadcast. Lengths are in radians, and on a real factor
    in its own unit.

    Parameters
    ----------
    dims : tuple of int
        The dimension of each sphere. The ``factors`` of other spaces may stand among them.

    Examples
    --------
    >>> import rmquantile as rq
    >>> a = rq.torus([[0, 350]], units="degrees")
    >>> b = rq.torus([[30, 30]], units="degrees")
    >>> print(a.manifold, np.degrees(a.manifold.distance(a.vectors, b.vectors)).round(6))
    T² [50.]
    """

    factors: tuple[Factor, ...]

    def __init__(self, dims: Iterable[int | Factor]) -> None:
        factors = tuple(
            p if isinstance(p, Factor) else Sphere(check_count(p, "The dimension of a factor"))
            for p in dims
        )
        object.__setattr__(self, "factors", factors)
        if not 1 <= self.dim <= MAX_DIMENSION:
            raise ValueError(
                f"The dimension must be from 1 to {MAX_DIMENSION:,}, not {self.dim:,}. "
                "Give one row for each point, and one column for each coordinate."
            )

    def __format__(self, spec: str) -> str:
        return format(self._name, spec)

    def __str__(self) -> str:
        return printable(self._name)

    @property
    def _name(self) -> str:
        return " × ".join(factor.power(len(list(run))) for factor, run in groupby(self.factors))

    def __repr__(self) -> str:
        return f"<Manifold {self!s}>"

    @cached_property
    def dims(self) -> tuple[int, ...]:
        """The dimension of each factor."""
        return tuple(factor.dim for factor in self.factors)

    @cached_property
    def dim(self) -> int:
        """The dimension of the space."""
        return sum(self.dims)

    @cached_property
    def width(self) -> int:
        """The number of columns in a point's vector."""
        return sum(factor.width for factor in self.factors)

    @cached_property
    def slices(self) -> tuple[slice, ...]:
        """The columns of each factor."""
        widths = [factor.width for factor in self.factors]
        return tuple(slice(end - w, end) for w, end in zip(widths, accumulate(widths), strict=True))

    @cached_property
    def column_factors(self) -> Ints:
        """The number of the factor that each column belongs to."""
        return np.repeat(np.arange(len(self.factors)), [factor.width for factor in self.factors])

    @cached_property
    def tangent_firsts(self) -> Ints:
        """The first tangent coordinate of each factor."""
        return np.cumsum([0, *self.dims[:-1]])

    @cached_property
    def real_columns(self) -> Ints:
        """The columns of the real factors, which have no unit or uniform law of their own."""
        pairs = zip(self.factors, self.slices, strict=True)
        return np.array([s.start for factor, s in pairs if not factor.compact], dtype=np.int64)

    @cached_property
    def diameters(self) -> Floats:
        """The greatest distance in each factor."""
        return np.array([factor.diameter for factor in self.factors])

    @cached_property
    def pole(self) -> Floats:
        """The pole in standard position: each factor's first axis, or zero on a real factor."""
        return self.normalize(np.zeros(self.width))

    @cached_property
    def batches(self) -> tuple[Batch, ...]:
        """The factors, gathered into sets of equal ones."""
        return self.batches_by(self.factors)

    def batches_by(self, labels: Sequence[Hashable]) -> tuple[Batch, ...]:
        """Gather the factors that are equal, and have equal labels."""
        sets: dict[tuple[Factor, Hashable], list[int]] = {}
        for k, key in enumerate(zip(self.factors, labels, strict=True)):
            sets.setdefault(key, []).append(k)
        return tuple(Batch(f, np.array(ks), self._columns(ks)) for (f, _), ks in sets.items())

    def factor_distances(self, x: Floats, y: Floats) -> Floats:
        """Return the geodesic distance in each factor, along the last axis."""
        parts = [b.factor.distance(b.take(x), b.take(y)) for b in self.batches]
        if len(parts) == 1:
            return parts[0]
        order = np.concatenate([batch.members for batch in self.batches]).argsort()
        return np.concatenate(parts, axis=-1)[..., order]

    def factor_sums(self, values: Floats) -> Floats:
        """Add up each factor's part of the last axis: its columns, or its tangent coordinates."""
        firsts = self.tangent_firsts if values.shape[-1] == self.dim else self._column_firsts
        return np.add.reduceat(values, firsts, axis=-1)

    def factor_lengths(self, tangents: Floats) -> Floats:
        """Return the length of each factor's part of tangent vectors."""
        return np.sqrt(self.factor_sums(tangents * tangents))

    def distance(self, x: Floats, y: Floats) -> Floats:
        """Return the geodesic distance: the factors' squared distances add."""
        return np.sqrt(2 * self.cost(x, y))

    def cost(self, x: Floats, y: Floats) -> Floats:
        """Return the transport cost d(x, y)² / 2."""
        distances = self.factor_distances(x, y)
        return np.einsum("...k,...k->...", distances, distances) / 2

    def cost_matrix(self, x: Floats, y: Floats) -> Floats:
        """Return the cost from every row of `x` to every row of `y`; for small sets."""
        total = np.zeros((len(x), len(y)))
        for factor, s in zip(self.factors, self.slices, strict=True):
            distances = factor.distance_matrix(x[:, s], y[:, s])
            total += np.square(distances, out=distances)
        return total / 2

    def exp(self, x: Floats, v: Floats) -> Floats:
        """Follow the geodesic that leaves `x` with the tangent velocity `v`, for unit time."""
        return self._each(lambda factor: factor.exp, x, v)

    def log(self, x: Floats, y: Floats) -> Floats:
        """Return the shortest tangent vector at `x` that `exp` takes to `y`.

        Every direction leads to an antipode; there the result is one of them, of length π.
        """
        return self._each(lambda factor: factor.log, x, y)

    def log_matrix(self, x: Floats, y: Floats) -> tuple[list[Floats], Ints, Floats]:
        """Return `log` from every row of `x` to every row of `y`, in which a circle has one matrix.

        With the result (matrices, sources, multipliers), column j from row a to row b is
        ``matrices[sources[j]][a, b] * multipliers[a, j]``.
        """
        matrices: list[Floats] = []
        sources, multipliers = np.empty(self.width, dtype=np.int64), np.empty_like(x)
        for factor, s in zip(self.factors, self.slices, strict=True):
            own, multipliers[:, s] = factor.log_matrix(x[:, s], y[:, s])
            sources[s] = len(matrices) + np.arange(len(own))
            matrices += list(own)
        return matrices, sources, multipliers

    def reflect(self, vectors: Floats, about: Floats) -> Floats:
        """Return the points that lie as far from `about`, in the opposite direction."""
        return self._each(lambda factor: factor.reflect, vectors, about)

    def carry(self, vectors: Floats, start: Floats, end: Floats) -> Floats:
        """Move points by the least isometry that takes `start` to `end`: two reflections."""
        halfway = self.exp(start, self.log(start, end) / 2)
        return self.reflect(self.reflect(vectors, start), halfway)

    def normalize(self, vectors: Floats) -> Floats:
        """Scale each unit vector to its length; a zero vector becomes the factor's first axis."""
        return self._each(lambda factor: factor.normalize, vectors)

    def canonical(self, vectors: Floats) -> Floats:
        """Give axes and quaternions the sign that makes their last nonzero coordinate positive."""
        return self._each(lambda factor: factor.canonical, vectors) if self._signless else vectors

    def aligned(self, vectors: Floats, to: Floats) -> Floats:
        """Give axes and quaternions the sign that is nearer to `to`.

        With weights that add up to 1, ``normalize(weights @ aligned(vectors, to))`` is an average.
        """
        if self._signless:
            return self._each(lambda factor: factor.aligned, vectors, to)
        shape = np.broadcast_shapes(vectors.shape, to.shape)
        return vectors if shape == vectors.shape else np.broadcast_to(vectors, shape)

    def aligned_within(self, groups: Ints, vectors: Floats) -> Floats:
        """Align each point with one of its group, whose points lie close together."""
        if not self._signless:
            return vectors
        leaders = np.zeros(groups.max() + 1, dtype=np.int64)
        leaders[groups] = np.arange(len(groups))
        return self.aligned(vectors, vectors[leaders[groups]])

    def centroids(self, groups: Ints, weights: np.ndarray, vectors: Floats) -> Floats:
        """Return the weighted average of each such group."""
        return self.normalize(group_means(groups, weights, self.aligned_within(groups, vectors)))

    def bounded(self, vectors: Floats) -> Floats:
        """Draw in the far values of real factors, in a frame. Their order is kept."""
        return self._each(lambda factor: factor.bounded, vectors)

    def offsets(self, vectors: Floats) -> Floats:
        """Return how points in a frame differ from its pole, whatever the signs of axes."""
        return self._each(lambda factor: factor.offsets, vectors)

    def embed(self, vectors: Floats) -> Floats:
        """Return Euclidean coordinates of points in a frame, for neighbour searches.

        They are continuous, ignore the signs of axes, and keep short distances nearly as they are.
        The first `dim` columns are the factors' tangent coordinates at the pole, in order.
        """
        return self._embedded(vectors).take(self._embedding[0], axis=-1)

    @property
    def embedded_factors(self) -> Ints:
        """The number of the factor that each column of `embed` belongs to."""
        return self._embedding[1]

    def ties(self, vectors: Floats) -> Ties:
        """Merge the rows that are one point."""
        if not self._signless and not self.real_columns.size:
            return merge_ties(vectors)
        _, counts, inverse = merge_ties(self._each(lambda factor: factor.tie_keys, vectors))
        distinct = np.empty((len(counts), self.width))
        distinct[inverse] = self.canonical(vectors)
        return Ties(distinct, counts, inverse)

    def uniform(self, n: int, rng: Seed = None) -> Floats:
        """Draw `n` points from the uniform distribution; on a real factor, from that of [-π, π]."""
        shape = check_count(n, "n", 0, MAX_ROWS), self.width
        normal = np.random.default_rng(rng).standard_normal(shape)
        return self._each(lambda factor: factor.from_normal, normal)

    def from_unit_cube(self, u: Floats) -> Floats:
        """Map rows of [0, 1]^dim to the space, so that uniform goes to uniform.

        In a sphere of two or more dimensions, the factor's first coordinate is the mass of the
        cap around its first axis. The last coordinate of each sphere is a fraction of a turn.
        """
        vectors, firsts = np.empty((len(u), self.width)), self.tangent_firsts
        for batch in self.batches:
            cubes = u[:, firsts[batch.members, None] + np.arange(batch.factor.dim)]
            batch.put(vectors, batch.factor.from_unit_cube(cubes))
        return vectors

    def lattice(self, n: int) -> Floats:
        """Return `n` evenly spread points; on S² and T², the Fibonacci lattice."""
        return self.from_unit_cube(kronecker(check_count(n, "n", 0, MAX_ROWS), self.dim))

    @cached_property
    def _column_firsts(self) -> Ints:
        return np.array([s.start for s in self.slices])

    @cached_property
    def _signless(self) -> bool:
        return any(factor.signless for factor in self.factors)

    def _columns(self, members: list[int]) -> slice | Ints:
        if members[-1] - members[0] == len(members) - 1:
            return slice(self.slices[members[0]].start, self.slices[members[-1]].stop)
        return np.flatnonzero(np.isin(self.column_factors, members))

    def _each(self, method: Callable[[Factor], Callable[..., Floats]], *arrays: Floats) -> Floats:
        """Apply, factor by factor, a method that returns as many columns as it takes."""
        parts = [method(b.factor)(*map(b.take, arrays)) for b in self.batches]
        if len(parts) == 1:
            return _side_by_side(parts[0])
        result = np.empty((*parts[0].shape[:-2], self.width))
        for batch, part in zip(self.batches, parts, strict=True):
            batch.put(result, part)
        return result

    def _embedded(self, vectors: Floats) -> Floats:
        parts = [_side_by_side(b.factor.embed(b.take(vectors))) for b in self.batches]
        return np.concatenate(parts, axis=-1)

    @cached_property
    def _embedding(self) -> tuple[Ints, Ints]:
        """Return the order in which `embed` takes the batches' columns, and their factors."""
        owners, normal = [], []
        for factor, members, _ in self.batches:
            width = len(factor.embed(factor.pole))
            owners.append(members.repeat(width))
            normal.append(np.tile(np.arange(width) >= factor.dim, len(members)))
        order = np.lexsort((np.concatenate(owners), np.concatenate(normal)))
        return order, np.concatenate(owners)[order]


def frechet_mean(manifold: Manifold, vectors: Floats, weights: Floats | None = None) -> Floats:
    """Return the point m that minimises Σ w_i d(m, y_i)², as one vector.

    Squared distances add over the factors, so each factor has its own mean.
    """
    shares = np.ones(len(vectors)) if weights is None else weights / weights.max()
    shares = shares / shares.sum()
    pairs = zip(manifold.factors, manifold.slices, strict=True)
    return np.concatenate([factor.mean(vectors[:, s], shares) for factor, s in pairs])


def _side_by_side(parts: Floats) -> Floats:
    return parts.reshape(*parts.shape[:-2], parts.shape[-2] * parts.shape[-1])
