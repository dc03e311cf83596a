"""The coordinates in which one factor came in, and in which its answers go back."""

from abc import ABC, abstractmethod
from dataclasses import asdict, dataclass, replace
from typing import Any, ClassVar, Literal, Self

import numpy as np

from .._base import Floats, Message
from .dial_terms import LABELS
from .factors import AxialCircle, Factor, Line, Projective, Sphere
from .rounding import FEWEST_USUAL_PARTS

# Lattices that differ by this share of a step differ by rounding error.
_SAME_SITE = 1e-6


@dataclass(frozen=True, kw_only=True)
class Chart(ABC):
    """One factor's columns: their names, and the lattice origin + k · step they are rounded to."""

    kind: ClassVar[str]
    names: tuple[str, ...]
    steps: tuple[float, ...]
    origins: tuple[float, ...]
    #: Whether the user gave the steps. Otherwise they were read off the values.
    stated: bool = False
    #: For each column, whether its step is a guess from very few values; empty if none is.
    guessed: tuple[bool, ...] = ()

    @property
    @abstractmethod
    def factor(self) -> Factor:
        """The space that the coordinates describe."""

    @property
    def n_columns(self) -> int:
        """The number of coordinates."""
        return self.factor.dim

    @property
    def cycle(self) -> float | None:
        """What `read_rounding` takes as the period of the coordinates."""
        return None

    @property
    def per_radian(self) -> float:
        """How many of the data's units of angle make one unit of distance."""
        return 1.0

    @property
    def form(self) -> tuple[Any, ...]:
        """Equal for two charts of a factor whose columns mean the same, in the same order."""
        return (self.kind,)

    @abstractmethod
    def to_vectors(self, columns: Floats) -> Floats:
        """Turn coordinates into the factor's own columns."""

    @abstractmethod
    def to_columns(self, vectors: Floats) -> Floats:
        """Turn the factor's own columns into coordinates."""

    def present(self, columns: Floats) -> Any:
        """Return coordinates in the form that the data came in."""
        return columns[:, 0] if self.n_columns == 1 else columns

    def label(self, value: float) -> str:
        """Write one coordinate for a report."""
        # Angles and unit vectors have rounding error near 0. A real factor can be of any size.
        return f"{(np.round(value, 10) if self.factor.compact else value) + 0.0:.5g}"

    def round(self, columns: Floats) -> Floats:
        """Round coordinates as the data were rounded."""
        steps = np.where(self.steps, self.steps, 1.0)
        rounded = self.origins + steps * np.round((columns - self.origins) / steps)
        return np.where(self.steps, rounded, columns)

    def jitter(self, columns: Floats, rng: np.random.Generator) -> Floats:
        """Move each point to a uniformly random place in its rounding cell."""
        return columns + np.multiply(self.steps, rng.uniform(-0.5, 0.5, columns.shape))

    def shifted(self, columns: Floats, fractions: Floats) -> Floats:
        """Move points through their rounding cells, which fractions from −½ to ½ fill."""
        return columns + fractions * self.steps

    def refuse_guess(self, matters: Any) -> None:
        """Ask for the step of a column where it is a guess, and `matters` to the answer."""
        for k in np.flatnonzero(np.logical_and(self.guessed or False, matters)):
            raise ValueError(
                Message(
                    "{name} has so few distinct values that they may be exact, or rounded to "
                    "steps as coarse as {step:.6g}, and the answer depends on which. Give the "
                    "step, or 0, as resolution= when you make the points.",
                    name=self.names[k],
                    step=self.steps[k],
                )
            )

    def check_cells(self) -> None:
        """Refuse to take rows for their cells, if those are a guess and unusually coarse."""
        if any(self.guessed):
            self.refuse_guess(
                np.round(np.divide(self.steps, self.cycle or 1) * FEWEST_USUAL_PARTS, 6) > 1
            )

    def opposite(self, columns: Floats) -> Floats:
        """Return the coordinates of the opposite directions. What has no direction stays."""
        return columns

    def reversed(self, wholly: bool) -> Self:
        """Return the chart of rows that were reversed. If only some were, a lattice may be lost."""
        steps = np.where(self.steps, self.steps, 1.0)
        origins = self.opposite(np.array([self.origins]))[0] % steps
        moves = (origins - self.origins) / steps
        kept = np.where(wholly | (np.abs(moves - moves.round()) < _SAME_SITE), self.steps, 0.0)
        return replace(self, steps=tuple(kept.tolist()), origins=tuple(origins.tolist()))

    def describe(self) -> dict[str, Any]:
        """Return the chart as plain values, for JSON."""
        return {"kind": self.kind, **asdict(self)}


@dataclass(frozen=True, kw_only=True)
class Angle(Chart):
    """A circle, with answers in [-cycle / 2, cycle / 2) if signed and in [0, cycle) if not."""

    kind = "angle"
    #: The length of a full turn.
    period: float
    signed: bool
    #: Where angle 0 points, in radians counter-clockwise from the first axis, and which way
    #: angles grow. R's `circular` objects state both; None means that the data did not.
    zero: float | None = None
    clockwise: bool = False
    axial: bool = False
    #: The terms in which reports and plots show the angles. It changes no number.
    dial: Literal["", "compass", "clock", "calendar"] = ""
    #: The template of R's `circular` object, if the angles came in one that had any.
    template: str = ""

    @property
    def factor(self) -> Factor:
        return AxialCircle() if self.axial else Sphere(1)

    @property
    def cycle(self) -> float:
        """The angle after which points repeat: a turn, or half a turn for axes."""
        return self.period / (1 + self.axial)

    @property
    def per_radian(self) -> float:
        return self.cycle / (2 * np.pi)

    @property
    def units(self) -> str:
        """The name of the unit, or "" for a period that has none."""
        if self.dial == "calendar":
            return "days"
        return next((name for name, period in PERIODS.items() if period == self.period), "")

    def label(self, value: float) -> str:
        return (
            LABELS[self.dial](value) if self.dial and not np.isnan(value) else super().label(value)
        )

    def to_vectors(self, columns: Floats) -> Floats:
        return np.column_stack(_cos_sin(columns[:, 0], self.cycle)) @ self._axes

    def to_columns(self, vectors: Floats) -> Floats:
        x, y = self._axes @ vectors.T
        return _angle(x, y, self.cycle, self.signed)[:, None]

    def opposite(self, columns: Floats) -> Floats:
        return columns if self.axial else wrap(columns + self.period / 2, self.period, self.signed)

    @property
    def _axes(self) -> Floats:
        """The directions of angle 0 and of a quarter cycle, as rows."""
        zero = (self.zero or 0.0) * (1 + self.axial)
        x, y = np.cos(zero), np.sin(zero)
        return np.array([[x, y], [y, -x] if self.clockwise else [-y, x]])


@dataclass(frozen=True, kw_only=True)
class UnitVector(Chart):
    """Directions or axes of any dimension, in Cartesian coordinates."""

    kind = "vector"
    axial: bool = False

    @property
    def factor(self) -> Factor:
        dim = len(self.names) - 1
        if not self.axial:
            return Sphere(dim)
        return AxialCircle() if dim == 1 else Projective(dim)

    @property
    def n_columns(self) -> int:
        return len(self.names)

    @property
    def per_radian(self) -> float:
        return 0.5 if self.factor == AxialCircle() else 1.0

    def to_vectors(self, columns: Floats) -> Floats:
        vectors = columns / np.linalg.norm(columns, axis=1, keepdims=True)
        return AxialCircle.doubled(vectors) if self.factor == AxialCircle() else vectors

    def to_columns(self, vectors: Floats) -> Floats:
        return AxialCircle.halved(vectors) if self.factor == AxialCircle() else vectors

    def opposite(self, columns: Floats) -> Floats:
        return columns if self.axial else 0.0 - columns


@dataclass(frozen=True, kw_only=True)
class Number(Chart):
    """A real factor, in the unit and from the origin that it came in."""

    kind = "real"

    @property
    def factor(self) -> Factor:
        return Line()

    @property
    def cycle(self) -> float:
        return np.inf

    def to_vectors(self, columns: Floats) -> Floats:
        return columns

    def to_columns(self, vectors: Floats) -> Floats:
        return vectors


@dataclass(frozen=True, kw_only=True)
class LatLon(Chart):
    """S² in degrees: (cos lat · cos lon, cos lat · sin lon, sin lat). `signed` is for longitude."""

    kind = "latlon"
    #: The columns of the elevation and of the azimuth.
    order: ClassVar[tuple[int, int]] = (0, 1)
    signed: bool
    #: Whether the points are axes. Their answers have no negative elevation.
    axial: bool = False

    @property
    def factor(self) -> Factor:
        return Projective(2) if self.axial else Sphere(2)

    @property
    def cycle(self) -> float:
        return 360.0

    @property
    def per_radian(self) -> float:
        return 180 / np.pi

    def to_vectors(self, columns: Floats) -> Floats:
        (radius, z), (x, y) = (_cos_sin(columns[:, k], 360.0) for k in self.order)
        return np.column_stack([radius * x, radius * y, z])

    def to_columns(self, vectors: Floats) -> Floats:
        x, y, z = self.factor.canonical(vectors).T
        elevation = np.degrees(np.arctan2(np.abs(z) if self.axial else z, np.hypot(x, y)))
        return np.column_stack([elevation, _angle(x, y, 360.0, self.signed)])[:, self.order]

    def opposite(self, columns: Floats) -> Floats:
        up, around = columns[:, self.order].T
        turned = np.column_stack([0.0 - up, wrap(around + 180, 360.0, self.signed)])
        return columns if self.axial else turned[:, self.order]

    def jitter(self, columns: Floats, rng: np.random.Generator) -> Floats:
        moved = super().jitter(columns, rng)
        k = self.order[0]
        if self.steps[k]:
            moved[:, k] = jitter_elevation(columns[:, k], self.steps[k], rng)
        return moved

    def shifted(self, columns: Floats, fractions: Floats) -> Floats:
        # At a pole all azimuths are one point, whose cell is a cap.
        (up, around), in_cap = self.order, np.empty_like(columns)
        radii = np.sign(fractions[:, up]) * np.sqrt(np.abs(fractions[:, up]) / 2)
        in_cap[:, up], in_cap[:, around] = radii * self.steps[up], 180 * fractions[:, around]
        at_pole = np.abs(self.to_vectors(columns)[:, 2:]) > 1 - 1e-15
        return np.where(at_pole, columns + in_cap, super().shifted(columns, fractions))


@dataclass(frozen=True, kw_only=True)
class DecInc(LatLon):
    """S² as declination and inclination in degrees; the axes are north, east and down."""

    kind = "decinc"
    order = (1, 0)


@dataclass(frozen=True, kw_only=True)
class StrikeDip(DecInc):
    """Planes in degrees, by the right-hand rule. The points are their poles."""

    kind = "strikedip"
    axial: bool = True

    def to_vectors(self, columns: Floats) -> Floats:
        return super().to_vectors(columns * [1, -1] + [-90, 90])

    def to_columns(self, vectors: Floats) -> Floats:
        north, east, down = self.factor.canonical(vectors).T
        dip = np.degrees(np.arctan2(np.hypot(north, east), np.abs(down)))
        return np.column_stack([_angle(-east, north, 360.0, self.signed), dip])

    def jitter(self, columns: Floats, rng: np.random.Generator) -> Floats:
        # The pole plunges by 90° less the dip.
        return super().jitter(columns * [1, -1] + [0, 90], rng) * [1, -1] + [0, 90]


PERIODS = {"degrees": 360.0, "radians": 2 * np.pi, "hours": 24.0}


def jitter_elevation(degrees: Floats, step: float, rng: np.random.Generator) -> Floats:
    """Draw from each rounding cell. Area is uniform in the sine, and a cell ends at the pole."""
    edges = degrees + np.array([[-0.5], [0.5]]) * step
    low, high = np.sin(np.radians(edges.clip(-90, 90)))
    return np.degrees(np.arcsin(low + (high - low) * rng.random(len(degrees))))


def wrap(angles: Floats, period: float, signed: bool) -> Floats:
    """Bring angles into their range, and leave those inside it untouched."""
    low = -period / 2 if signed else 0.0
    wrapped = angles - period * np.floor((angles - low) / period)
    # A tiny negative angle rounds up to the excluded end of the range.
    return np.where(wrapped >= low + period, low, wrapped)


def _cos_sin(angles: Floats, period: float) -> tuple[Floats, Floats]:
    radians = wrap(angles, period, signed=True) * (2 * np.pi / period)
    return np.cos(radians), np.sin(radians)


def _angle(x: Floats, y: Floats, period: float, signed: bool) -> Floats:
    radians = np.arctan2(y, x)
    # Without this, rounding error would report 0° as 359.99999999999994°.
    radians = np.where(np.abs(radians) < 4e-15, 0.0, radians)
    return wrap(radians * (period / (2 * np.pi)), period, signed)
