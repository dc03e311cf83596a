"""The geometry of a product of spheres, on unit vectors laid side by side."""

from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, groupby

import numpy as np
from numpy.typing import ArrayLike

from .._base import MAX_ROWS, Floats, Seed, check_count, kronecker

MAX_DIMENSION = 100

_SUPERSCRIPTS = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")


@dataclass(frozen=True)
class Manifold:
    """A product of spheres: ``(1,)`` is the circle, ``(2,)`` the sphere, ``(1, 1)`` a torus.

    Methods take and return plain arrays whose last axis holds the factors' unit vectors side
    by side, as in `Points.vectors`. Leading axes broadcast. Lengths are in radians.

    Parameters
    ----------
    dims : tuple of int
        The dimension of each factor.

    Examples
    --------
    >>> import rmquantile as rq
    >>> a = rq.torus([[0, 350]], units="degrees")
    >>> b = rq.torus([[30, 30]], units="degrees")
    >>> print(a.manifold, np.degrees(a.manifold.distance(a.vectors, b.vectors)).round(6))
    T² [50.]
    """

    dims: tuple[int, ...]

    def __post_init__(self) -> None:
        dims = tuple(check_count(p, "The dimension of a factor") for p in self.dims)
        if not 1 <= sum(dims) <= MAX_DIMENSION:
            raise ValueError(
                f"The dimension must be from 1 to {MAX_DIMENSION}, not {sum(dims):,}. "
                "Give one row for each point, and one column for each coordinate."
            )
        object.__setattr__(self, "dims", dims)

    def __str__(self) -> str:
        names = []
        for p, run in groupby(self.dims):
            count = len(list(run))
            names += [f"T{count}"] if p == 1 and count > 1 else [f"S{p}"] * count
        return " × ".join(names).translate(_SUPERSCRIPTS)

    @property
    def dim(self) -> int:
        """The dimension of the space."""
        return sum(self.dims)

    @property
    def width(self) -> int:
        """The number of columns in a point's vector."""
        return self.dim + len(self.dims)

    @cached_property
    def slices(self) -> tuple[slice, ...]:
        """The columns of each factor."""
        ends = accumulate(p + 1 for p in self.dims)
        return tuple(slice(end - p - 1, end) for p, end in zip(self.dims, ends, strict=True))

    def factor_distances(self, x: Floats, y: Floats) -> Floats:
        """Return the great-circle distance in each factor, along the last axis."""
        # Unlike arccos⟨x, y⟩, the two chords keep every digit near 0 and near π.
        return 2 * np.arctan2(self._lengths(x - y), self._lengths(x + y))

    def distance(self, x: Floats, y: Floats) -> Floats:
        """Return the geodesic distance: the factors' squared distances add."""
        return np.sqrt(2 * self.cost(x, y))

    def cost(self, x: Floats, y: Floats) -> Floats:
        """Return the transport cost d(x, y)² / 2."""
        angles = self.factor_distances(x, y)
        return np.einsum("...k,...k->...", angles, angles) / 2

    def cost_matrix(self, x: Floats, y: Floats) -> Floats:
        """Return the cost from every row of `x` to every row of `y`; for small sets."""
        total = np.zeros((len(x), len(y)))
        for s in self.slices:
            angles = _all_angles(x[:, s], y[:, s])
            total += np.square(angles, out=angles)
        return total / 2

    def exp(self, x: Floats, v: Floats) -> Floats:
        """Follow the geodesic that leaves `x` with the tangent velocity `v`, for unit time."""
        angles = self._spread(self._lengths(v))
        return np.cos(angles) * x + np.sinc(angles / np.pi) * v

    def log(self, x: Floats, y: Floats) -> Floats:
        """Return the shortest tangent vector at `x` that `exp` takes to `y`.

        Every direction leads to an antipode; there the result is one of them, of length π.
        """
        x, y = np.broadcast_arrays(x, y)
        # Measuring from the nearer of ±x avoids cancellation in the projection.
        nearer = np.where(self._spread(self._sums(x * y)) < 0, -x, x)
        tangent = self._project(x, y - nearer)
        stuck = self._spread(self._lengths(tangent) < 1e-15)
        if stuck.any():
            tangent = np.where(stuck, self._any_tangent(x), tangent)
        return self.normalize(tangent) * self._spread(self.factor_distances(x, y))

    def normalize(self, vectors: Floats) -> Floats:
        """Scale each factor to unit length; a zero vector becomes the factor's first axis."""
        lengths = self._spread(self._lengths(vectors))
        vanished = lengths == 0
        if vanished.any():
            first_axes = np.isin(np.arange(self.width), self._starts)
            return np.where(vanished, first_axes, vectors / np.where(vanished, 1, lengths))
        return vectors / lengths

    def uniform(self, n: int, rng: Seed = None) -> Floats:
        """Draw `n` points from the uniform distribution."""
        shape = check_count(n, "n", 0, MAX_ROWS), self.width
        return self.normalize(np.random.default_rng(rng).standard_normal(shape))

    def from_unit_cube(self, u: Floats) -> Floats:
        """Map rows of [0, 1]^dim to the space, so that uniform goes to uniform.

        In a sphere of two or more dimensions, the factor's first coordinate is the mass of the
        cap around its first axis. The last coordinate of each factor is a fraction of a turn.
        """
        vectors = np.empty((len(u), self.width))
        coordinates = iter(u.T)
        for p, s in zip(self.dims, self.slices, strict=True):
            radius = np.ones(len(u))
            for k in range(p):
                mass = next(coordinates)
                angle = cap_angle(p - k, mass) if k < p - 1 else 2 * np.pi * mass
                vectors[:, s.start + k] = radius * np.cos(angle)
                radius = radius * np.sin(angle)
            vectors[:, s.stop - 1] = radius
        return vectors

    def lattice(self, n: int) -> Floats:
        """Return `n` evenly spread points; on S² and T², the Fibonacci lattice."""
        return self.from_unit_cube(kronecker(check_count(n, "n", 0, MAX_ROWS), self.dim))

    def embed(self, vectors: Floats) -> Floats:
        """Return Euclidean coordinates, of which the first `dim` are tangent at the first axes."""
        return vectors[:, np.append(np.delete(np.arange(self.width), self._starts), self._starts)]

    @cached_property
    def embedded_factors(self) -> np.ndarray:
        """The factor that each of those coordinates belongs to."""
        numbers = np.arange(len(self.dims))
        return np.append(numbers.repeat(self.dims), numbers)

    @cached_property
    def _starts(self) -> list[int]:
        return [s.start for s in self.slices]

    def _sums(self, values: Floats) -> Floats:
        return values @ self._membership

    @cached_property
    def _membership(self) -> Floats:
        return np.repeat(np.eye(len(self.dims)), np.add(self.dims, 1), axis=0)

    def _lengths(self, vectors: Floats) -> Floats:
        return np.sqrt(self._sums(vectors * vectors))

    def _spread(self, per_factor: np.ndarray) -> np.ndarray:
        """Repeat each factor's value over that factor's columns."""
        return per_factor.repeat([p + 1 for p in self.dims], axis=-1)

    def _project(self, x: Floats, v: Floats) -> Floats:
        return v - self._spread(self._sums(x * v)) * x

    def _any_tangent(self, x: Floats) -> Floats:
        """Project the axis that is most nearly perpendicular to `x`, in each factor."""
        axes = [np.eye(s.stop - s.start)[np.abs(x[..., s]).argmin(axis=-1)] for s in self.slices]
        return self._project(x, np.concatenate(axes, axis=-1))


def _all_angles(x: Floats, y: Floats) -> Floats:
    """Return the angle between every two rows of one factor, by the quickest accurate route."""
    if x.shape[1] == 2:
        gaps = np.abs(np.arctan2(x[:, 1:], x[:, :1]) - np.arctan2(y[:, 1], y[:, 0]))
        return np.minimum(gaps, 2 * np.pi - gaps, out=gaps)
    cosines = x @ y.T
    # arccos loses digits near ±1, so those few pairs take the chords.
    close = (np.abs(cosines) > 1 - 1e-6).ravel().nonzero()[0]
    if len(close) == 0:
        return np.arccos(cosines, out=cosines)
    i, j = np.divmod(close, len(y))
    angles = np.arccos(cosines.clip(-1, 1))
    angles[i, j] = Manifold((x.shape[1] - 1,)).distance(x[i], y[j])
    return angles


def cap_mass(p: int, angle: ArrayLike) -> Floats:
    """Return the uniform mass of S^p within `angle` of a pole: equation (2.3)."""
    angle = np.asarray(angle, dtype=np.float64)
    if p == 1:
        return angle / np.pi
    height = np.sin(angle / 2) ** 2
    if p == 2:
        return height
    from scipy.special import betainc

    return betainc(p / 2, p / 2, height)


def cap_angle(p: int, mass: ArrayLike) -> Floats:
    """Return the angular radius of the cap of S^p with this uniform mass."""
    mass = np.asarray(mass, dtype=np.float64)
    if p == 1:
        return np.pi * mass
    if p > 2:
        from scipy.special import betaincinv

        mass = betaincinv(p / 2, p / 2, mass)
    return 2 * np.arcsin(np.sqrt(mass))
