"""What every kind of factor knows about itself."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from enum import IntEnum
from typing import ClassVar

import numpy as np

from ..._base import Floats

_SUPERSCRIPTS = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")


class Kind(IntEnum):
    """The codes by which the compiled solver chooses a factor's cost and bound."""

    CIRCLE = 0
    LINE = 1
    SPHERE = 2
    PROJECTIVE = 3


@dataclass(frozen=True)
class Factor(ABC):
    """One factor of a space.

    The last axis of an array holds one point's columns, and leading axes broadcast, so that one
    call serves all equal factors of a product. In *standard position* the pole is `pole`: the
    first axis, or zero on the line. A *role* is "pole" or "equator", as in §2.3.
    """

    dim: int

    #: Distance per unit of length in the columns: 2 for quaternions.
    stretch: ClassVar[float] = 1.0
    #: Whether the factor has a uniform law, and a unit of length, of its own.
    compact: ClassVar[bool] = True
    #: Whether x and −x are one point.
    signless: ClassVar[bool] = False

    @property
    @abstractmethod
    def kind(self) -> Kind:
        """The solver's code for this factor."""

    @property
    @abstractmethod
    def width(self) -> int:
        """The number of columns."""

    @property
    @abstractmethod
    def log_volume(self) -> float:
        """The logarithm of the factor's length, area or volume; on the line, of the grid's."""

    @property
    @abstractmethod
    def diameter(self) -> float:
        """The greatest distance between two points."""

    @property
    def pole(self) -> Floats:
        """The pole in standard position."""
        return self.normalize(np.zeros(self.width))

    def power(self, count: int) -> str:
        """Return the name of the product of `count` such factors."""
        return " × ".join([str(self)] * count) if count <= 3 else f"({self}){superscript(count)}"

    # Distances and geodesics

    @abstractmethod
    def distance(self, x: Floats, y: Floats) -> Floats:
        """Return the geodesic distance, without the last axis."""

    @abstractmethod
    def distance_matrix(self, x: Floats, y: Floats) -> Floats:
        """Return the distance from every row of `x` to every row of `y`."""

    @abstractmethod
    def exp(self, x: Floats, v: Floats) -> Floats:
        """Follow the geodesic that leaves `x` along `v`, for the distance |v|."""

    @abstractmethod
    def log(self, x: Floats, y: Floats) -> Floats:
        """Return a shortest tangent vector at `x` that `exp` takes to `y`."""

    def log_matrix(self, x: Floats, y: Floats) -> tuple[Floats, Floats]:
        """Return `log` from every row of `x` to every row of `y`, as matrices and multipliers.

        Column j is matrix j, or the only one, times column j of the multipliers of `x`.
        """
        return np.moveaxis(self.log(x[:, None], y), 2, 0), np.ones_like(x)

    def chords(self, x: Floats, rows: Floats) -> tuple[Floats, Floats]:
        """Return the straight distances c from `x` to rows, and vectors that point to them.

        The `tangent` part of a vector is −grad c² / 2. For speed on many rows, the columns run
        along the last axis but one, here and in `tangent`.
        """
        steps = rows - x
        return np.sqrt(np.einsum("...jn,...jn->...n", steps, steps)), steps

    def tangent(self, x: Floats, v: Floats) -> Floats:
        """Return the part of vectors that is tangent at `x`."""
        return v

    @abstractmethod
    def reflect(self, x: Floats, about: Floats) -> Floats:
        """Return exp(about, −log(about, x))."""

    @abstractmethod
    def mean(self, rows: Floats, shares: Floats) -> Floats:
        """Return the Fréchet mean (2.11) of rows, whose shares add up to 1."""

    @abstractmethod
    def mean_direction(self, rows: Floats, shares: Floats) -> Floats:
        """Return the classical mean: the point of least mean squared chord to the rows."""

    def lead(self, rows: Floats, shares: Floats) -> float:
        """Return how much better the mean direction fits than the next best; 0 if rows balance."""
        return np.inf

    @abstractmethod
    def motions(self, x: Floats, v: Floats, least: float) -> tuple[Floats, Floats]:
        """Return the parts of tangent vectors `v` at the rows `x` that turn, and that drift.

        The first add up where one rotation moves all rows, and the second where all move towards
        one place. A motion has a column if its mean squared speed at the rows is at least the
        share `least` of the greatest.
        """

    def median(self, rows: Floats, shares: Floats) -> Floats:
        """Return the point of least mean distance. Only factors of one dimension have this."""
        raise NotImplementedError

    # The columns that stand for a point

    @abstractmethod
    def normalize(self, x: Floats) -> Floats:
        """Return the nearest columns that are a point; the pole for zeros."""

    def canonical(self, x: Floats) -> Floats:
        """Return the same points, each in the one form that it has whatever form it came in."""
        return x

    def aligned(self, x: Floats, to: Floats) -> Floats:
        """Return the same points, each in the form that is nearest to `to`."""
        return x

    def tie_keys(self, rows: Floats) -> Floats:
        """Return numbers of size 1, which agree to rounding error just where rows are one point."""
        return self.canonical(rows)

    def bounded(self, x: Floats) -> Floats:
        """Draw very far points of standard position in, so that their costs drown no others."""
        return x

    def flat(self, x: Floats) -> Floats:
        """Return the solver's coordinates."""
        return x

    @abstractmethod
    def embed(self, x: Floats) -> Floats:
        """Return Euclidean coordinates of points in standard position, for neighbour searches.

        They are continuous, the same for every form of a point, and nearly isometric at short
        range. The first `dim` of them are tangent coordinates at the pole.
        """

    def harmonics(self, rows: Floats, degree: int) -> list[Floats]:
        """Return a table for each degree from 0, with a row for each harmonic.

        Under the uniform law they are uncorrelated and have mean square 1.
        """
        raise NotImplementedError(f"{self} has no uniform law.")

    def harmonic_count(self, degree: int) -> int:
        """Return the number of harmonics of one degree."""
        raise NotImplementedError(f"{self} has no uniform law.")

    # Frames

    @abstractmethod
    def principal_axes(self, rows: Floats, shares: Floats, poles: Floats) -> Floats:
        """Return orthogonal matrices whose columns are a pole, and the axes across it.

        The axes are those of the rows, widest first. For k equal factors, `rows` is
        n × k × width, `poles` is k × width, and the result is k × width × width.
        """

    @abstractmethod
    def turn(self, poles: Floats) -> Floats:
        """Return the matrices of the least rotations from the standard pole to each of `poles`."""

    def offsets(self, x: Floats) -> Floats:
        """Return how points in standard position differ from the pole, whatever their form."""
        return self.bounded(x) - self.pole

    # The uniform law and its nested regions, in standard position

    @abstractmethod
    def from_normal(self, z: Floats) -> Floats:
        """Map standard normal columns to uniform points."""

    @abstractmethod
    def from_unit_cube(self, u: Floats) -> Floats:
        """Map [0, 1]^dim to the factor, so that uniform goes to uniform.

        The first coordinate alone decides the `depth`, for either role.
        """

    @abstractmethod
    def cube_center(self, role: str) -> float:
        """Return the first coordinate that `from_unit_cube` takes to depth 0."""

    def equator(self, u: Floats) -> Floats:
        """Map [0, 1]^(dim − 1) to the equator, as `from_unit_cube` does to the whole factor."""
        return self.from_unit_cube(np.insert(u, 0, self.cube_center("equator"), axis=-1))

    def has_sides(self, role: str) -> bool:
        """Say whether the first coordinate of the cube runs away from depth 0 both ways."""
        return self.dim == 1 or 0 < self.cube_center(role) < 1

    @abstractmethod
    def depth(self, x: Floats, role: str) -> Floats:
        """Return τ: the uniform mass that is nearer than `x` to the pole or the equator."""

    @abstractmethod
    def at_depth(self, x: Floats, depth: Floats, role: str) -> Floats:
        """Move points along their rays to another depth."""

    @abstractmethod
    def outward(self, x: Floats, role: str) -> Floats:
        """Return the unit vector in which the ray of `x` leaves the pole or the equator, or 0."""


def superscript(number: int) -> str:
    """Write an exponent."""
    return str(number).translate(_SUPERSCRIPTS)


def dot(x: Floats, y: Floats) -> Floats:
    """Return inner products along the last axis, and keep that axis."""
    products = x * y
    # BLAS sums a short axis several times faster than NumPy's reductions do.
    sums = products.reshape(-1, products.shape[-1]) @ np.ones(products.shape[-1])
    return sums.reshape(*products.shape[:-1], 1)


def length(x: Floats) -> Floats:
    """Return lengths along the last axis, and keep that axis."""
    return np.sqrt(dot(x, x))


def unit(x: Floats) -> Floats:
    """Scale vectors to unit length, and leave zeros as they are."""
    return x / np.maximum(length(x), 1e-300)
