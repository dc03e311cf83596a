"""Covariates: real columns, and points on one factor each."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np

from .._base import Bools, Floats, as_numbers, column_names
from .._geometry import Points

MAX_COVARIATES = 50


@dataclass(frozen=True, eq=False)
class Covariates:
    """Rows of covariates.

    Attributes
    ----------
    parts : tuple
        One entry for each covariate: a column of real numbers, or Points on one other factor.
    labels : tuple of str
        The name that each real column came with, or "".
    """

    parts: tuple[Floats | Points, ...]
    labels: tuple[str, ...]

    @classmethod
    def read(cls, x: Any, name: str, like: "Covariates | None" = None) -> "Covariates":
        """Read numbers, a table, points, or a sequence of them; as `like` has them, if given."""
        if isinstance(x, Covariates):
            return x if like is None else x._matched(like, name)
        parts: list[Floats | Points] = []
        labels: list[str] = []
        for item in x if _is_mix(x) else [x]:
            if isinstance(item, Points):
                for factor in map(item.factor, range(len(item.charts))):
                    is_real = factor.manifold.real_columns.size > 0
                    parts.append(factor.coordinates if is_real else factor)
                    labels.append(factor.names[0] if is_real else "")
                continue
            table = as_numbers(item, name)
            several = like is not None and item is x and len(like.parts) > 1
            table = table[None] if table.ndim == 1 and several else table
            if table.ndim > 2 or table[:1].size > MAX_COVARIATES:
                raise ValueError(
                    f"{name} must have one row for each observation and at most "
                    f"{MAX_COVARIATES} columns, but its shape is {table.shape}."
                )
            columns = list(table.T) if table.ndim == 2 else [table]
            parts += columns
            labels += _labels(item, len(columns))
        if not 1 <= len(parts) <= MAX_COVARIATES:
            raise ValueError(
                f"{name} must have 1 to {MAX_COVARIATES} covariates, not {len(parts)}."
            )
        if len({len(part) for part in parts}) > 1:
            lengths = [len(part) for part in parts]
            raise ValueError(f"The parts of {name} differ in their numbers of rows: {lengths}.")
        found = cls(tuple(parts), tuple(labels))
        return found if like is None else found._matched(like, name)

    def __len__(self) -> int:
        return len(self.parts[0])

    def __getitem__(self, rows: Any) -> Self:
        rows = rows if isinstance(rows, slice) else np.atleast_1d(rows)
        return type(self)(tuple(part[rows] for part in self.parts), self.labels)

    @property
    def names(self) -> tuple[str, ...]:
        """A name for each covariate."""
        numbers = range(1, len(self.parts) + 1) if len(self.parts) > 1 else [""]
        return tuple(
            ", ".join(part.names) if isinstance(part, Points) else label or f"x{number}"
            for part, label, number in zip(self.parts, self.labels, numbers, strict=True)
        )

    @property
    def kinds(self) -> tuple[str, ...]:
        """The space of each covariate: "real", "S¹", "S²" and so on."""
        return tuple(str(getattr(part, "manifold", "real")) for part in self.parts)

    @cached_property
    def table(self) -> Floats:
        """The real columns and the unit vectors, side by side."""
        return np.column_stack([getattr(part, "vectors", part) for part in self.parts])

    @property
    def missing(self) -> Bools:
        """Which rows lack a value."""
        return np.isnan(self.table).sum(axis=1) > 0

    def _matched(self, like: "Covariates", name: str) -> "Covariates":
        """Check the kinds against those of the fit, and put named columns in its order."""
        if self.kinds != like.kinds:
            raise ValueError(
                f"{name} must have the covariates of the fit, ({', '.join(like.kinds)}), "
                f"but it has ({', '.join(self.kinds)})."
            )
        real = [k for k, kind in enumerate(self.kinds) if kind == "real"]
        given, wanted = ([side.labels[k] for k in real] for side in (self, like))
        if given == wanted or len(real) < 2 or not all(given + wanted):
            return self
        if sorted(given) != sorted(set(wanted)):
            raise ValueError(f"{name} must have the columns {wanted}, but it has {given}.")
        order = [self.labels.index(label) if label else k for k, label in enumerate(like.labels)]
        return Covariates(tuple(self.parts[k] for k in order), like.labels)


def _is_mix(x: Any) -> bool:
    """A tuple holds covariates. So does a list of points or pandas or polars data; others, rows."""
    if isinstance(x, list) and len(x) <= MAX_COVARIATES:
        return any(isinstance(item, Points) or hasattr(item, "to_numpy") for item in x)
    return isinstance(x, tuple) and len(x) <= MAX_COVARIATES


def _labels(item: Any, count: int) -> tuple[str, ...]:
    # One row of a pandas table carries the names of the columns as its index.
    index = getattr(item, "index", None) if count > 1 and np.ndim(item) == 1 else None
    if index is not None and not callable(index) and all(isinstance(key, str) for key in index):
        return tuple(index)
    return column_names(item, [""] * count)
