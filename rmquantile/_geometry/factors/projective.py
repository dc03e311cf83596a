"""The projective space RP^p of axes, in which the unit vectors x and −x are one point."""

from dataclasses import dataclass
from functools import lru_cache
from math import log, pi

import numpy as np

from ..._base import Floats
from .factor import Kind, dot, superscript
from .mean import axial_mean
from .sphere import Sphere

# A smaller coordinate is rounding error, as cos 90° is, and has no sign to go by.
_ZERO = 1e-12
# `embed` has every product of two coordinates up to this width. Beyond it, so many random
# projections stand for the products that leave out the first coordinate.
_WIDEST_IN_FULL, _PROJECTIONS = 24, 256


@dataclass(frozen=True)
class Projective(Sphere):
    """Axes in dim + 1 ≥ 3 dimensions. The distance is the acute angle."""

    signless = True

    def __str__(self) -> str:
        return f"RP{superscript(self.dim)}"

    @property
    def kind(self) -> Kind:
        return Kind.PROJECTIVE

    @property
    def log_volume(self) -> float:
        return super().log_volume - log(2) + self.dim * log(self.stretch)

    @property
    def diameter(self) -> float:
        return self.stretch * pi / 2

    def distance(self, x: Floats, y: Floats) -> Floats:
        return self.stretch * super().distance(x, self.aligned(y, x))

    def distance_matrix(self, x: Floats, y: Floats) -> Floats:
        cosines = x @ y.T
        return self._from_cosines(np.abs(cosines, out=cosines), x, y)

    def exp(self, x: Floats, v: Floats) -> Floats:
        return super().exp(x, v / self.stretch)

    def log(self, x: Floats, y: Floats) -> Floats:
        return self.stretch * super().log(x, self.aligned(y, x))

    def chords(self, x: Floats, rows: Floats) -> tuple[Floats, Floats]:
        """They are those of xxᵀ / √2: the sine of the angle."""
        cosines = x.mT @ rows
        chords, steps = super().chords(x, rows * np.copysign(1, cosines))
        steps *= self.stretch * np.abs(cosines)
        return self.stretch * chords * np.sqrt(1 - chords**2 / 4), steps

    def mean(self, rows: Floats, shares: Floats) -> Floats:
        return self.canonical(axial_mean(rows, shares))

    def mean_direction(self, rows: Floats, shares: Floats) -> Floats:
        """It is the principal axis."""
        return self.canonical(np.linalg.eigh((rows.T * shares) @ rows)[1][:, -1])

    def lead(self, rows: Floats, shares: Floats) -> float:
        return float(np.diff(np.linalg.eigvalsh((rows.T * shares) @ rows))[-1])

    def canonical(self, x: Floats) -> Floats:
        """The last coordinate that is not zero is positive."""
        backwards = x[..., ::-1]
        last = (np.abs(backwards) > _ZERO).argmax(axis=-1, keepdims=True)
        return x * np.copysign(1, np.take_along_axis(backwards, last, axis=-1)) + 0.0

    def aligned(self, x: Floats, to: Floats) -> Floats:
        return x * np.copysign(1, dot(x, to))

    def embed(self, x: Floats) -> Floats:
        """The entries of xxᵀ / √2, each once; of a wide matrix, its first row and a sketch."""
        wide = self.width > _WIDEST_IN_FULL
        i, j = (np.roll(k, -1) for k in np.triu_indices(1 if wide else self.width, m=self.width))
        entries = x[..., i] * x[..., j] * np.where(i == j, 0.5**0.5, 1)
        if wide:
            rest, (a, b) = x[..., 1:].reshape(-1, self.dim), _projections(self.dim)
            sketch = ((rest @ a) * (rest @ b)).reshape(*x.shape[:-1], _PROJECTIONS)
            entries = np.concatenate([entries, sketch], axis=-1)
        return self.stretch * entries

    def harmonics(self, rows: Floats, degree: int) -> list[Floats]:
        """They are the sphere's of twice the degree."""
        return super().harmonics(rows, 2 * degree)[::2]

    def harmonic_count(self, degree: int) -> int:
        return super().harmonic_count(2 * degree)

    def offsets(self, x: Floats) -> Floats:
        return self.stretch * (x * x[..., :1] - self.pole)

    def from_unit_cube(self, u: Floats) -> Floats:
        return super().from_unit_cube(_first_halved(u))

    def equator(self, u: Floats) -> Floats:
        return super().equator(_first_halved(u))

    def cube_center(self, role: str) -> float:
        return 0.0 if role == "pole" else 1.0

    def depth(self, x: Floats, role: str) -> Floats:
        return super().depth(self.aligned(x, self.pole), role) * (2 if role == "pole" else 1)

    def at_depth(self, x: Floats, depth: Floats, role: str) -> Floats:
        on_sphere = depth / 2 if role == "pole" else depth
        return super().at_depth(self.aligned(x, self.pole), on_sphere, role)

    def outward(self, x: Floats, role: str) -> Floats:
        # A strip is a Möbius band, with one side. Its sides are told apart along the widest axis.
        return super().outward(self.aligned(x, np.roll(self.pole, role == "equator")), role)


@dataclass(frozen=True)
class Rotations(Projective):
    """SO(3), as unit quaternions (x, y, z, w). The distance is the angle of rotation."""

    dim: int = 3
    stretch = 2.0

    def __str__(self) -> str:
        return "SO(3)"


@lru_cache(maxsize=4)
def _projections(dim: int) -> Floats:
    """Return fixed normal vectors a and b, over which Σ (aᵀ M b)² has the mean ‖M‖² / 2."""
    normal = np.random.default_rng(0).standard_normal((2, dim, _PROJECTIONS))
    return normal / (2 * _PROJECTIONS) ** 0.25


def _first_halved(u: Floats) -> Floats:
    """Half of a sphere holds each axis once."""
    return np.concatenate([u[..., :1] / 2, u[..., 1:]], axis=-1)
