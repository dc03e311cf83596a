"""The real line. It has no uniform law, so that of [-π, π] stands in: a circle cut open."""

from dataclasses import dataclass
from math import log, pi

import numpy as np

from ..._base import Floats
from .factor import Factor, Kind, superscript

# A frame gives the line the spread of the directions beside it, which is about 1 at most.
_FAR = 10.0


@dataclass(frozen=True)
class Line(Factor):
    """Real numbers, in one column."""

    dim: int = 1
    compact = False

    def __str__(self) -> str:
        return "R"

    def power(self, count: int) -> str:
        return f"R{superscript(count)}" if count > 1 else "R"

    @property
    def kind(self) -> Kind:
        return Kind.LINE

    @property
    def width(self) -> int:
        return 1

    @property
    def log_volume(self) -> float:
        return log(2 * pi)

    @property
    def diameter(self) -> float:
        return np.inf

    def distance(self, x: Floats, y: Floats) -> Floats:
        return np.abs(x - y)[..., 0]

    def distance_matrix(self, x: Floats, y: Floats) -> Floats:
        return np.abs(x - y.T)

    def exp(self, x: Floats, v: Floats) -> Floats:
        return x + v

    def log(self, x: Floats, y: Floats) -> Floats:
        return y - x

    def reflect(self, x: Floats, about: Floats) -> Floats:
        return 2 * about - x

    def mean(self, rows: Floats, shares: Floats) -> Floats:
        return shares @ rows

    def mean_direction(self, rows: Floats, shares: Floats) -> Floats:
        return self.mean(rows, shares)

    def motions(self, x: Floats, v: Floats, least: float) -> tuple[Floats, Floats]:
        return v, v

    def median(self, rows: Floats, shares: Floats) -> Floats:
        """It is the middle of the gap, if one halves the mass."""
        order = np.argsort(rows[:, 0])
        halves = shares.sum() * np.array([0.5 - 1e-10, 0.5 + 1e-10])
        return rows[order[np.searchsorted(shares[order].cumsum(), halves)]].mean(axis=0)

    def normalize(self, x: Floats) -> Floats:
        return x

    def tie_keys(self, rows: Floats) -> Floats:
        """Only equal numbers are tied, since no difference is small in every unit."""
        places = [np.unique(column, return_inverse=True)[1] for column in rows[:, :, 0].T]
        return np.column_stack(places)[:, :, None] / len(rows)

    def bounded(self, x: Floats) -> Floats:
        """Beyond ±10 the scale turns logarithmic, which keeps the order."""
        near = x.clip(-_FAR, _FAR)
        return near + np.copysign(np.log1p(np.abs(x - near)), x)

    def embed(self, x: Floats) -> Floats:
        return x

    def principal_axes(self, rows: Floats, shares: Floats, poles: Floats) -> Floats:
        return self.turn(poles)

    def turn(self, poles: Floats) -> Floats:
        return np.ones((*poles.shape, 1))

    def from_normal(self, z: Floats) -> Floats:
        from scipy.special import ndtr

        return self.from_unit_cube(ndtr(z))

    def from_unit_cube(self, u: Floats) -> Floats:
        return np.pi * (2 * u - 1)

    def cube_center(self, role: str) -> float:
        return 0.5

    def depth(self, x: Floats, role: str) -> Floats:
        return np.minimum(np.abs(x[..., 0]) / np.pi, 1)

    def at_depth(self, x: Floats, depth: Floats, role: str) -> Floats:
        return np.copysign(np.pi * depth[..., None], x)

    def outward(self, x: Floats, role: str) -> Floats:
        return np.sign(x)
