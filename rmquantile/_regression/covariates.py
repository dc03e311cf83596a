"""Rows of covariates, read from numbers, tables, points or a mix of them."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np

from .._base import Bools, Floats, Index, aligned, check_length, column_names, index_of, refuse_unit
from .._geometry import Points, check_points
from .columns import as_vectors, kind_of, read_column

MAX_COVARIATES = 50


@dataclass(frozen=True, eq=False)
class Covariates:
    """Rows of covariates.

    Attributes
    ----------
    parts : tuple
        One entry for each covariate: real numbers, times, durations, a pandas Categorical, or
        Points on one other factor.
    labels : tuple of str
        The name that each column came with, or "" for Points and for a column that had none.
    """

    parts: tuple[Any, ...]
    labels: tuple[str, ...]

    @classmethod
    def read(cls, x: Any, name: str, like: "Covariates | None" = None) -> "Covariates":
        """Read numbers, a table, points, or a sequence of them; as `like` has them, if given."""
        if isinstance(x, Covariates):
            columns = list(zip(x.parts, x.labels, strict=True))
        else:
            one_row = like is not None and len(like.parts) > 1 and not _is_mix(x)
            x = aligned_covariates(x, None)
            columns = [
                c for item in (x if _is_mix(x) else [x]) for c in _columns(item, name, one_row)
            ]
        if not 1 <= len(columns) <= MAX_COVARIATES:
            raise ValueError(
                f"{name} must have 1 to {MAX_COVARIATES} covariates, not {len(columns)}."
            )
        if len({len(values) for values, _ in columns}) > 1:
            lengths = [len(values) for values, _ in columns]
            raise ValueError(f"The parts of {name} differ in their numbers of rows: {lengths}.")
        fitted: Any = [None] * len(columns)
        if like is not None and len(columns) == len(like.parts):
            columns, fitted = _in_order_of(like, columns, name), like.parts
        parts = (
            read_column(values, f"The column {label!r} of {name}" if label else name, part)
            for (values, label), part in zip(columns, fitted, strict=True)
        )
        found = cls(tuple(parts), tuple(label for _, label in columns))
        if like is not None and found.kinds != like.kinds:
            raise ValueError(
                f"{name} must have the covariates of the fit, ({', '.join(like.kinds)}), "
                f"but it has ({', '.join(found.kinds)})."
            )
        for part, fit in zip(found.parts, fitted, strict=True):
            if isinstance(part, Points):
                check_points(part, name, fit)
        return found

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

    @cached_property
    def kinds(self) -> tuple[str, ...]:
        """What each covariate is: "real", "time", "duration", "category", "S¹", "S²" and so on."""
        return tuple(map(kind_of, self.parts))

    @cached_property
    def table(self) -> Floats:
        """The real columns and the unit vectors, side by side."""
        return np.hstack([as_vectors(part) for part in self.parts])

    @property
    def missing(self) -> Bools:
        """Which rows lack a value."""
        return np.isnan(self.table).sum(axis=1) > 0

    def with_categories_of(self, rows: Bools) -> Self:
        """Forget the categories that none of these rows has."""
        parts = (
            part.set_categories(part[rows].remove_unused_categories().categories)
            if kind == "category"
            else part
            for part, kind in zip(self.parts, self.kinds, strict=True)
        )
        return type(self)(tuple(parts), self.labels)


def covariates_index(x: Any) -> Index:
    """Return the row labels of the first part of `x` that has any."""
    return next((own for own in map(index_of, x if _is_mix(x) else [x]) if own is not None), None)


def aligned_covariates(x: Any, index: Index) -> Any:
    """Put each part of `x` in the order of the responses' labels, or else of its own first ones."""
    if not _is_mix(x):
        return aligned(x, index, "x")
    for labels in (covariates_index(x), index):
        x = tuple(aligned(item, labels, "x") for item in x)
    return x


def _is_mix(x: Any) -> bool:
    """A tuple holds covariates. So does a list of points or pandas or polars data; others, rows."""
    if isinstance(x, list) and len(x) <= MAX_COVARIATES:
        return any(
            isinstance(item, Points) or (hasattr(item, "to_numpy") and np.ndim(item)) for item in x
        )
    return isinstance(x, tuple) and len(x) <= MAX_COVARIATES


def _columns(item: Any, name: str, one_row: bool) -> Iterator[tuple[Any, str]]:
    """Yield each column with its name. With `one_row`, a flat item is one value of each."""
    if isinstance(item, Points):
        for factor in map(item.factor, range(len(item.charts))):
            is_real = factor.manifold.real_columns.size > 0
            yield (factor.coordinates, factor.names[0]) if is_real else (factor, "")
        return
    check_length(item, name)
    refuse_unit(item, name)
    if hasattr(item, "columns"):
        series = [item.iloc[:, k] for k in range(item.shape[1])] if hasattr(item, "iloc") else item
        yield from (column for one in series for column in _columns(one, name, False))
        return
    values = _array(item, name)
    if values.ndim == 1 and not one_row:
        yield values, column_names(item, [""])[0]
        return
    table = np.atleast_2d(values)
    if table.ndim > 2 or table.shape[1] > MAX_COVARIATES:
        raise ValueError(
            f"{name} must have one row for each observation and at most "
            f"{MAX_COVARIATES} columns, but its shape is {table.shape}."
        )
    # One row of a pandas table carries the names of the columns as its index.
    index = item.index if hasattr(item, "iloc") else [""] * table.shape[1]
    yield from zip(table.T, (key if isinstance(key, str) else "" for key in index), strict=True)


def _array(item: Any, name: str) -> Any:
    """Return an array that keeps the type of each value."""
    if str(getattr(item, "dtype", "")).startswith(("Categorical", "Enum")):
        from pandas import Categorical

        return Categorical(item.to_list())
    if hasattr(item, "isna"):  # pandas' own arrays hold categories, zones and missing values
        return np.asarray(item) if item.dtype == object else getattr(item, "array", item)
    try:
        array = np.atleast_1d(item if isinstance(item, np.ndarray) else np.asarray(item))
    except ValueError:
        raise ValueError(f"The rows of {name} differ in length.") from None
    mixed = isinstance(item, list) and (
        array.dtype.kind == "U" or array.size <= MAX_COVARIATES or array.ndim > 1
    )
    return np.array(item, dtype=object) if mixed else array


def _in_order_of(like: Covariates, columns: list[tuple[Any, str]], name: str) -> list[Any]:
    """Put named columns, and the factors of points, in the order of the fit."""
    factors = {v.names: (v, label) for v, label in columns if isinstance(v, Points)}
    order = [part.names for part in like.parts if isinstance(part, Points)]
    if sorted(factors) == sorted(order) and sum(isinstance(v, Points) for v, _ in columns) == len(
        order
    ):
        matched = map(factors.__getitem__, order)
        columns = [next(matched) if isinstance(c[0], Points) else c for c in columns]
    given = [label for values, label in columns if not isinstance(values, Points)]
    places = [k for k, part in enumerate(like.parts) if not isinstance(part, Points)]
    wanted = [like.labels[k] for k in places]
    if given == wanted or len(given) != len(wanted) or len(given) < 2 or not all(given + wanted):
        return columns
    if sorted(given) != sorted(set(wanted)):
        raise ValueError(f"{name} must have the columns {wanted}, but it has {given}.")
    named = {column[1]: column for column in columns}
    points = (column for column in columns if isinstance(column[0], Points))
    return [named[label] if label else next(points) for label in like.labels]
