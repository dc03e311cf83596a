"""The sphere S^p, whose points are unit vectors. The circle is S¹."""

from dataclasses import dataclass
from math import comb, lgamma, log, pi

import numpy as np
from numpy.typing import ArrayLike

from ..._base import Floats
from .factor import Factor, Kind, dot, length, superscript, unit
from .mean import circle_mean, circular_median, sphere_mean
from .polynomials import solid_harmonics

# `motions` turns in the planes that hold one of this many leading axes, which on SO(3) is all.
_LEADING = 4


@dataclass(frozen=True)
class Sphere(Factor):
    """Directions in dim + 1 dimensions."""

    def __str__(self) -> str:
        return f"S{superscript(self.dim)}"

    def power(self, count: int) -> str:
        is_torus = self == Sphere(1) and count > 1
        return f"T{superscript(count)}" if is_torus else super().power(count)

    @property
    def kind(self) -> Kind:
        return Kind.CIRCLE if self.dim == 1 else Kind.SPHERE

    @property
    def width(self) -> int:
        return self.dim + 1

    @property
    def log_volume(self) -> float:
        return log(2) + self.width / 2 * log(pi) - lgamma(self.width / 2)

    @property
    def diameter(self) -> float:
        return pi

    def distance(self, x: Floats, y: Floats) -> Floats:
        return _angle(x, y)[..., 0]

    def distance_matrix(self, x: Floats, y: Floats) -> Floats:
        if self.dim == 1:
            gaps = np.abs(self.flat(x) - self.flat(y).T)
            return np.minimum(gaps, 2 * np.pi - gaps, out=gaps)
        return self._from_cosines(x @ y.T, x, y)

    def _from_cosines(self, cosines: Floats, x: Floats, y: Floats) -> Floats:
        # arccos loses digits near ±1, so those few pairs take the chords.
        close = (np.abs(cosines) > 1 - 1e-6).ravel().nonzero()[0]
        i, j = np.divmod(close, len(y))
        cosines[i, j] = 0
        distances = np.arccos(cosines, out=cosines)
        distances *= self.stretch
        if len(close):
            distances[i, j] = self.distance(x[i], y[j])
        return distances

    def exp(self, x: Floats, v: Floats) -> Floats:
        angles = length(v)
        return np.cos(angles) * x + np.sinc(angles / np.pi) * v

    def log(self, x: Floats, y: Floats) -> Floats:
        if self.dim == 1:
            return _circle_log(x, y)
        x, y = np.broadcast_arrays(x, y)
        # Measuring from the nearer of ±x avoids cancellation in the projection.
        tangent = _project(x, y - np.copysign(1, dot(x, y)) * x)
        stuck = length(tangent) < 1e-15
        if stuck.any():
            # Every direction leads to an antipode. Take the axis most nearly perpendicular to x.
            axes = np.arange(self.width) == np.abs(x).argmin(axis=-1, keepdims=True)
            tangent = np.where(stuck, _project(x, axes.astype(np.float64)), tangent)
        return tangent * (_angle(x, y) / length(tangent))

    def log_matrix(self, x: Floats, y: Floats) -> tuple[Floats, Floats]:
        if self.dim == 1 and not self.signless:
            angles = np.arctan2(*y.T[::-1]) - np.arctan2(*x.T[::-1])[:, None]
            angles -= 2 * np.pi * np.rint(angles / (2 * np.pi))
            return angles[None], x[:, ::-1] * (-1, 1)
        cosines = x @ y.T
        signs = np.copysign(1, cosines) if self.signless else 1
        near = (signs * cosines).clip(-1 + 1e-12, 1 - 1e-12)
        tangents = cosines * -x.T[:, :, None]
        tangents += y.T[:, None]
        tangents *= signs * self.stretch * np.arccos(near) / np.sqrt((1 - near) * (1 + near))
        return tangents, np.ones_like(x)

    def tangent(self, x: Floats, v: Floats) -> Floats:
        return v - x * (x.mT @ v)

    def reflect(self, x: Floats, about: Floats) -> Floats:
        return 2 * dot(x, about) * about - x

    def mean(self, rows: Floats, shares: Floats) -> Floats:
        return (circle_mean if self.dim == 1 else sphere_mean)(rows, shares)

    def mean_direction(self, rows: Floats, shares: Floats) -> Floats:
        return self.normalize(shares @ rows)

    def lead(self, rows: Floats, shares: Floats) -> float:
        return float(np.linalg.norm(shares @ rows))

    def motions(self, x: Floats, v: Floats, least: float) -> tuple[Floats, Floats]:
        """They are entries of xvᵀ − vxᵀ, and of v or for axes xvᵀ + vxᵀ, in the axes of x."""
        shares, axes = (a[..., ::-1] for a in np.linalg.eigh(x.T @ x / len(x)))
        x, v, (i, j) = x @ axes, v @ axes, np.triu_indices(min(self.dim, _LEADING), 1, self.width)
        moving = shares[i] + shares[j] >= least * shares[:2].sum()
        first, second = x[:, i[moving]] * v[:, j[moving]], x[:, j[moving]] * v[:, i[moving]]
        if not self.signless:
            return first - second, v[:, 1 - shares >= least]
        along = (x * v)[:, 4 * shares * (1 - shares) >= 2 * least]
        return first - second, np.hstack([first + second, 2**0.5 * along])

    def median(self, rows: Floats, shares: Floats) -> Floats:
        return (circular_median if self.dim == 1 else super().median)(rows, shares)

    def normalize(self, x: Floats) -> Floats:
        lengths = length(x)
        vanished = lengths == 0
        if vanished.any():
            return np.where(vanished, np.arange(self.width) == 0, x / (lengths + vanished))
        return x / lengths

    def flat(self, x: Floats) -> Floats:
        return np.arctan2(x[..., 1:], x[..., :1]) if self.dim == 1 else x

    def embed(self, x: Floats) -> Floats:
        return np.roll(x, -1, axis=-1)

    def harmonics(self, rows: Floats, degree: int) -> list[Floats]:
        return solid_harmonics(np.ascontiguousarray(rows.T), degree)

    def harmonic_count(self, degree: int) -> int:
        p = self.dim
        return comb(p + degree, p) - (comb(p + degree - 2, p) if degree > 1 else 0)

    def principal_axes(self, rows: Floats, shares: Floats, poles: Floats) -> Floats:
        if self.dim == 1:
            return np.stack([poles, poles[:, ::-1] * [-1, 1]], axis=-1)
        across = np.linalg.svd(poles[:, None])[2][:, 1:].mT
        tangents = rows.swapaxes(0, 1) @ across
        directions = np.linalg.eigh((tangents.mT * shares) @ tangents)[1]
        return np.concatenate([poles[:, :, None], across @ directions[:, :, ::-1]], axis=-1)

    def turn(self, poles: Floats) -> Floats:
        halfway = self.pole + self.aligned(poles, self.pole)
        halfway = unit(np.where(dot(halfway, halfway) < 1e-20, np.roll(self.pole, 1), halfway))
        # Two reflections make the rotation in the plane of the old and the new pole.
        turns = np.eye(self.width) - 2 * halfway[..., :, None] * halfway[..., None, :]
        turns[..., 0] *= -1
        return turns

    def from_normal(self, z: Floats) -> Floats:
        return self.normalize(z)

    def from_unit_cube(self, u: Floats) -> Floats:
        """The first coordinate is the mass of a cap about the pole; the last, a part of a turn."""
        x, radius = np.empty((*u.shape[:-1], self.width)), np.ones(u.shape[:-1])
        for k in range(self.dim):
            last = k == self.dim - 1
            angle = 2 * np.pi * u[..., k] if last else cap_angle(self.dim - k, u[..., k])
            x[..., k] = radius * np.cos(angle)
            radius = radius * np.sin(angle)
        x[..., -1] = radius
        return x

    def cube_center(self, role: str) -> float:
        return 0.0 if role == "pole" else 0.5

    def depth(self, x: Floats, role: str) -> Floats:
        mass = cap_mass(self.dim, np.arctan2(length(x[..., 1:])[..., 0], x[..., 0]))
        return mass if role == "pole" else np.abs(1 - 2 * mass)

    def at_depth(self, x: Floats, depth: Floats, role: str) -> Floats:
        mass = depth if role == "pole" else (1 - np.copysign(depth, x[..., 0])) / 2
        angle = cap_angle(self.dim, mass)[..., None]
        around = Sphere(self.dim - 1).normalize(x[..., 1:])
        return np.concatenate([np.cos(angle), np.sin(angle) * around], axis=-1)

    def outward(self, x: Floats, role: str) -> Floats:
        return unit(x * (self.pole == (role == "equator")))


@dataclass(frozen=True)
class AxialCircle(Sphere):
    """Axes in the plane: the circle of doubled angles, which is not the space of directions."""

    dim: int = 1

    def __str__(self) -> str:
        return "RP¹"

    @staticmethod
    def doubled(ends: Floats) -> Floats:
        """Return the point of each axis, from a unit vector along it."""
        x, y = ends.T
        return np.column_stack([(x - y) * (x + y), 2 * x * y])

    @staticmethod
    def halved(points: Floats) -> Floats:
        """Return the unit vector along each axis that points into the upper half plane."""
        roots = np.sqrt(points[:, 0] + 1j * points[:, 1])
        return np.column_stack([roots.real, roots.imag]) * np.where(roots.imag < 0, -1, 1)[:, None]


def _circle_log(x: Floats, y: Floats) -> Floats:
    (a, b), (c, d) = np.moveaxis(x, -1, 0), np.moveaxis(y, -1, 0)
    angles = np.arctan2(a * d - b * c, a * c + b * d)
    # As on any sphere, an antipode lies towards the axis most nearly perpendicular to x.
    if (opposite := np.abs(angles) > pi - 1e-15).any():
        angles = np.where(opposite, np.copysign(pi, np.where(abs(a) <= abs(b), -b, a)), angles)
    return np.stack([-b * angles, a * angles], axis=-1)


def _angle(x: Floats, y: Floats) -> Floats:
    # Unlike arccos⟨x, y⟩, the two chords keep every digit near 0 and near π.
    return 2 * np.arctan2(length(x - y), length(x + y))


def _project(x: Floats, v: Floats) -> Floats:
    return v - dot(x, v) * x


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
