"""The forms that rotations come in. SciPy's `Rotation` makes every conversion."""

import warnings
from abc import abstractmethod
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from .._base import Floats, realign, refuse_rows
from .charts import Chart, jitter_elevation, wrap
from .factors import Factor, Rotations

if TYPE_CHECKING:
    from scipy.spatial.transform import Rotation


@dataclass(frozen=True, kw_only=True)
class RotationChart(Chart):
    """A form of rotations. SciPy sees the complete rows only."""

    @property
    def factor(self) -> Factor:
        return Rotations()

    @abstractmethod
    def _read(self, rotation: type["Rotation"], columns: Floats) -> "Rotation":
        """Make rotations from complete rows."""

    @abstractmethod
    def _write(self, rotations: "Rotation") -> Floats:
        """Return the columns of rotations."""

    def opposite(self, columns: Floats) -> Floats:
        raise ValueError(
            "Rotations have no antipodes: every half turn away from one is equally far from it."
        )

    def to_vectors(self, columns: Floats) -> Floats:
        from scipy.spatial.transform import Rotation

        known = ~np.isnan(columns.sum(axis=1))
        if not known.any():
            return np.full((len(columns), 4), np.nan)
        return realign(known, self._read(Rotation, columns[known]).as_quat())

    def to_columns(self, vectors: Floats) -> Floats:
        from scipy.spatial.transform import Rotation

        known = ~np.isnan(vectors.sum(axis=1))
        if not known.any():
            return np.full((len(vectors), self.n_columns), np.nan)
        return realign(known, self._write(Rotation.from_quat(vectors[known])))


@dataclass(frozen=True, kw_only=True)
class Quaternion(RotationChart):
    """Unit quaternions. In answers the scalar part is not negative."""

    kind = "quaternion"
    scalar_first: bool

    @property
    def form(self) -> tuple[Any, ...]:
        return Quaternion.kind, self.scalar_first

    @property
    def n_columns(self) -> int:
        return 4

    def _read(self, rotation: type["Rotation"], columns: Floats) -> "Rotation":
        return rotation.from_quat(columns, scalar_first=self.scalar_first)

    def _write(self, rotations: "Rotation") -> Floats:
        return rotations.as_quat(scalar_first=self.scalar_first)


@dataclass(frozen=True, kw_only=True)
class RotationObject(Quaternion):
    """SciPy's `Rotation`, whose columns are its quaternions."""

    kind = "rotation"
    scalar_first: bool = False

    def present(self, columns: Floats) -> Any:
        from scipy.spatial.transform import Rotation

        message = "A Rotation cannot hold the missing values in {rows}. Use .columns instead."
        refuse_rows(np.isnan(columns), message)
        return self._read(Rotation, columns.copy())


@dataclass(frozen=True, kw_only=True)
class Matrix(RotationChart):
    """3 × 3 matrices, whose columns are their entries row by row."""

    kind = "matrix"

    @property
    def n_columns(self) -> int:
        return 9

    def present(self, columns: Floats) -> Any:
        return columns.reshape(-1, 3, 3).copy()  # SciPy 1.15 takes no read-only matrices

    def _read(self, rotation: type["Rotation"], columns: Floats) -> "Rotation":
        return rotation.from_matrix(columns.reshape(-1, 3, 3))

    def _write(self, rotations: "Rotation") -> Floats:
        return rotations.as_matrix().reshape(-1, 9)


@dataclass(frozen=True, kw_only=True)
class Euler(RotationChart):
    """Three angles about the axes of `sequence`. `signed` is for the first and the last."""

    kind = "euler"
    sequence: str
    period: float
    signed: tuple[bool, ...]

    def __post_init__(self) -> None:
        axes = self.sequence if isinstance(self.sequence, str) else ""
        known = set(axes) <= set("xyz") or set(axes) <= set("XYZ")
        if not known or len(axes) != 3 or axes[1] in (axes[0], axes[2]):
            raise ValueError(
                "euler must name three axes, with no two in a row equal: in capitals, such as "
                '"ZXZ", for axes that turn with the body, or in small letters, such as "xyz", for '
                f"fixed ones. It is {self.sequence!r}."
            )
        first, last = self.signed
        object.__setattr__(self, "signed", (bool(first), bool(last)))

    @property
    def form(self) -> tuple[Any, ...]:
        return self.kind, self.sequence

    @property
    def cycle(self) -> float:
        return self.period

    @property
    def per_radian(self) -> float:
        return self.period / (2 * np.pi)

    def _read(self, rotation: type["Rotation"], columns: Floats) -> "Rotation":
        return rotation.from_euler(self.sequence, columns * (2 * np.pi / self.period))

    def _write(self, rotations: "Rotation") -> Floats:
        with warnings.catch_warnings():
            # Where two axes coincide the last angle is set to zero, and the rotation is right.
            warnings.filterwarnings("ignore", "Gimbal lock")
            radians = rotations.as_euler(self.sequence)
        # Without this, rounding error would report 0° as 359.99999999999994°.
        angles = np.where(np.abs(radians) < 1e-14, 0.0, radians) * (self.period / (2 * np.pi))
        for k, signed in zip((0, 2), self.signed, strict=True):
            angles[:, k] = wrap(angles[:, k], self.period, signed)
        return angles

    def jitter(self, columns: Floats, rng: np.random.Generator) -> Floats:
        moved = super().jitter(columns, rng)
        if self.steps[1]:
            # The middle angle is a latitude, or a colatitude if the outer axes are the same.
            degrees, shift = 360 / self.period, 90 * (self.sequence[0] == self.sequence[2])
            latitudes = columns[:, 1] * degrees - shift
            drawn = (jitter_elevation(latitudes, self.steps[1] * degrees, rng) + shift) / degrees
            moved[:, 1] = np.where(np.abs(latitudes) <= 90 + 1e-9, drawn, moved[:, 1])
        return moved
