"""Points that know their space and their coordinates."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .._base import (
    MAX_ROWS,
    Bools,
    Floats,
    Seed,
    check_choice,
    check_length,
    check_weights,
    refuse_rows,
)
from .charts import Chart
from .descriptions import chart_from_description, plain_chart
from .manifold import Manifold, frechet_mean

# A line of text has room for so many coordinates.
_MOST_LISTED = 12


class Points:
    """Rows of points that know their space and their coordinates.

    Make them with `circle`, `torus`, `sphere`, `latlon`, `decinc`, `planes`, `rotations`, `real`
    or `product`. They are immutable. ``len(y)`` counts the rows, and ``y[rows]`` takes a number, a
    slice, a list of numbers or a mask. A row with a missing coordinate is kept, for ``nan_policy``
    to deal with.

    Attributes
    ----------
    manifold : Manifold
        The space.
    vectors : ndarray
        The factors' unit vectors side by side, one row for each point. Axes in the plane have
        that of the doubled angle, rotations a quaternion (x, y, z, w), and a real factor its value.

    Examples
    --------
    >>> import rmquantile as rq
    >>> wind = rq.circle([360, 10, 350, 20, 40, 90, 180], units="degrees")
    >>> wind
    <7 points on S¹: angle>
    >>> wind[:3].coordinates, wind.resolution
    (array([  0.,  10., 350.]), 10.0)
    """

    def __init__(
        self, charts: Sequence[Chart], vectors: Floats, columns: Floats | None = None
    ) -> None:
        self.charts = tuple(charts)
        self.manifold = Manifold(chart.factor for chart in charts)
        rows = np.reshape(vectors, (-1, self.manifold.width))
        self.vectors = _frozen(self.manifold.canonical(rows))
        if columns is not None:
            self.columns = _frozen(columns)

    @classmethod
    def on(cls, manifold: Manifold, vectors: Floats) -> "Points":
        """Wrap unit vectors: circles get radians in [-π, π), and spheres Cartesian coordinates."""
        numbered = len(manifold.factors) > 1
        charts = [plain_chart(f, str(k) * numbered) for k, f in enumerate(manifold.factors, 1)]
        return cls(charts, vectors)

    @classmethod
    def from_description(cls, description: list[dict[str, Any]], vectors: Floats) -> "Points":
        """Wrap unit vectors in the coordinates that `describe` gave."""
        return cls([chart_from_description(chart) for chart in description], vectors)

    def describe(self) -> list[dict[str, Any]]:
        """Return the coordinate system as plain values, for JSON."""
        return [chart.describe() for chart in self.charts]

    @cached_property
    def columns(self) -> Floats:
        """The coordinates as a table, also when there is only one column."""
        factors = zip(self.charts, self.manifold.slices, strict=True)
        return _frozen(np.hstack([chart.to_columns(self.vectors[:, s]) for chart, s in factors]))

    @property
    def coordinates(self) -> Any:
        """The points in the form that they came in; one-dimensional for a circle."""
        return self.charts[0].present(self.columns) if len(self.charts) == 1 else self.columns

    @property
    def names(self) -> tuple[str, ...]:
        """The name of each coordinate."""
        return tuple(name for chart in self.charts for name in chart.names)

    @property
    def resolution(self) -> float | Floats:
        """The step to which each coordinate is rounded, or 0; one number for a circle."""
        steps = [step for chart in self.charts for step in chart.steps]
        return steps[0] if len(steps) == 1 else np.array(steps)

    @property
    def missing(self) -> Bools:
        """Which rows lack a coordinate."""
        return np.isnan(self.vectors @ np.ones(self.manifold.width))

    @cached_property
    def complete(self) -> bool:
        """Whether no row lacks a coordinate."""
        return not self.missing.any()

    def frechet_mean(
        self, weights: ArrayLike | None = None, *, nan_policy: str = "raise"
    ) -> "Points":
        """Return the point of least mean squared geodesic distance, equation (2.11).

        On circles it is exact. On a sphere it is provably the global minimum unless the data are
        diffuse, and then it is the best of seven descents from well-separated starts. Diffuse
        axes and rotations get up to 17 descents, or one from the best start in large problems.

        Examples
        --------
        >>> import rmquantile as rq
        >>> rq.circle([350, 10, 30], units="degrees").frechet_mean()
        <1 point on S¹: angle = 10>
        """
        keep, mass = weighted_rows(self, "y", weights, "weights", nan_policy)
        return self.with_vectors(frechet_mean(self.manifold, self.vectors[keep], mass))

    def with_vectors(self, vectors: Floats) -> "Points":
        """Return other unit vectors of the same space, unrounded, in these coordinates."""
        exact = [replace(chart, steps=(0.0,) * len(chart.steps)) for chart in self.charts]
        return Points(exact, vectors)

    def round_like(self, vectors: Floats) -> "Points":
        """Return other unit vectors of the same space, rounded as these points are."""
        parts = Points(self.charts, vectors)._parts()
        return Points.from_parts(self.charts, [chart.round(part) for chart, part in parts])

    def jitter(self, rng: Seed = None) -> "Points":
        """Return the points, each moved to a uniformly random place in its rounding cell."""
        rng = np.random.default_rng(rng)
        moved = [chart.to_vectors(chart.jitter(part, rng)) for chart, part in self._parts()]
        return self.with_vectors(np.hstack(moved))

    def shifted(self, vectors: Floats, fractions: Floats) -> Floats:
        """Move vectors of this space along each coordinate, by fractions of its rounding step."""
        parts = zip(
            Points(self.charts, vectors)._parts(),
            Points(self.charts, vectors, fractions)._parts(),
            strict=True,
        )
        moved = [chart.shifted(columns, own) for (chart, columns), (_, own) in parts]
        return Points.from_parts(self.charts, moved).vectors

    def repeat(self, counts: ArrayLike) -> "Points":
        """Return each row as often as its count says, as for a table of frequencies.

        Examples
        --------
        >>> import rmquantile as rq
        >>> rq.circle([0, 90, 180], units="degrees").repeat([2, 0, 1]).coordinates
        array([  0.,   0., 180.])
        """
        times = check_weights(counts, "counts", len(self))
        refuse_rows(np.isnan(times), "counts has missing values in {rows}.")
        refuse_rows(
            times % 1 != 0, "counts is not a whole number in {rows}. For shares, use weights=."
        )
        if times.sum() > MAX_ROWS:
            raise ValueError(
                f"counts add up to {times.sum():,.0f} rows, and the limit is {MAX_ROWS:,}."
            )
        return self[np.repeat(np.arange(len(self)), times.astype(np.int64))]

    def factor(self, *indices: int) -> "Points":
        """Return the same rows on some of the factors."""
        parts = list(self._parts())
        return Points.from_parts([self.charts[k] for k in indices], [parts[k][1] for k in indices])

    @classmethod
    def from_parts(cls, charts: Sequence[Chart], parts: Sequence[Floats]) -> "Points":
        """Make points from each chart's checked coordinates."""
        vectors = [chart.to_vectors(part) for chart, part in zip(charts, parts, strict=True)]
        return cls(charts, np.hstack(vectors), np.hstack(parts))

    def _parts(self) -> Iterator[tuple[Chart, Floats]]:
        start = 0
        for chart in self.charts:
            yield chart, self.columns[:, start : start + len(chart.names)]
            start += len(chart.names)

    def __len__(self) -> int:
        return len(self.vectors)

    def __getitem__(self, rows: Any) -> "Points":
        if not isinstance(rows, slice):
            several_axes = isinstance(rows, tuple)
            rows = np.atleast_1d(np.asarray(rows))
            if several_axes or rows.ndim > 1:
                raise IndexError("Points take rows only. For columns, index .coordinates.")
            if rows.size == 0:
                rows = rows.astype(np.int64)
        known = self.__dict__.get("columns")
        return Points(self.charts, self.vectors[rows], None if known is None else known[rows])

    def __repr__(self) -> str:
        if len(self) == 1:
            pairs = zip(self.names, self.columns[0], strict=True)
            values = _listed([f"{name} = {value:.6g}" for name, value in pairs])
            return f"<1 point on {self.manifold}: {values}>"
        return f"<{len(self):,} points on {self.manifold}: {_listed(self.names)}>"


def describe_point(point: Points) -> str:
    """Write one point in its own coordinates."""
    # Angles and unit vectors have rounding error near 0. A real factor can be as small as it likes.
    real = np.repeat(
        [not c.factor.compact for c in point.charts], [len(c.names) for c in point.charts]
    )
    values = np.where(real, point.columns[0], np.round(point.columns[0], 10)) + 0.0
    pairs = zip(point.names, values, strict=True)
    return _listed([f"{name} = {value:.5g}" for name, value in pairs])


def _listed(items: Sequence[str]) -> str:
    rest = len(items) - _MOST_LISTED
    return ", ".join(items[:_MOST_LISTED]) + (f" and {rest:,} more" if rest > 0 else "")


def check_points(value: Any, name: str, manifold: Manifold | None = None) -> Points:
    """Return `value` if it is Points, and lies on `manifold` where one is given."""
    if not isinstance(value, Points):
        raise TypeError(
            f"{name} must be points, not {type(value).__name__}: bare numbers have no units or "
            "space. Make points with circle(), torus(), sphere(), latlon() or decinc()."
        )
    if manifold is not None and value.manifold != manifold:
        raise ValueError(
            f"{name} is from another space: it lies on {value.manifold}, not on {manifold}."
            + _hint(value.manifold, manifold)
        )
    check_length(value, name)
    return value


def check_varying(points: Points, name: str, rows: Bools | None = None) -> None:
    """Refuse a sample in which a real factor is constant in the used rows, and has no scale."""
    manifold, rows = points.manifold, ~points.missing if rows is None else rows
    for column in manifold.real_columns:
        values = points.vectors[rows, column]
        if len(values) > 1 and values.min() == values.max():
            label = points.charts[manifold.column_factors[column]].names[0]
            raise ValueError(
                f"The real factor {label} of {name} is constant: every value is {values[0]:g}. "
                "It has no spread to be scaled by, so leave it out."
            )


def _hint(given: Manifold, wanted: Manifold) -> str:
    if given.dims != wanted.dims or given.width != wanted.width or "SO(3)" in f"{given}{wanted}":
        return ""
    return " One holds axes and the other directions. Make both with axial=True, or neither."


def complete_rows(nan_policy: str, **inputs: Points | np.ndarray) -> Bools:
    """Apply `nan_policy` to inputs whose rows belong together, and return the rows to keep.

    An input is points, an array of floats with NaN, or a boolean mask of its missing rows.
    The keywords are the names that errors use.
    """
    check_choice(nan_policy, "nan_policy", ("raise", "omit"))
    lengths = {name: len(values) for name, values in inputs.items()}
    if len(set(lengths.values())) > 1:
        counts = " and ".join(f"{name} has {length:,}" for name, length in lengths.items())
        raise ValueError(f"The inputs must have the same number of rows, but {counts}.")
    keep = np.ones(max(lengths.values()), dtype=bool)
    for name, values in inputs.items():
        if isinstance(values, Points):
            missing = values.missing
        else:
            gaps = values if values.dtype == bool else np.isnan(values)
            missing = np.asarray(gaps.any(axis=tuple(range(1, gaps.ndim))))
        if nan_policy == "raise":
            advice = 'Pass nan_policy="omit" to leave such rows out.'
            refuse_rows(missing, f"{name} has missing values in {{rows}}. {advice}")
        keep &= ~missing
    return keep


def weighted_rows(
    points: Points, name: str, weights: ArrayLike | None, weights_name: str, nan_policy: str
) -> tuple[Bools | slice, Floats | None]:
    """Check optional weights, apply `nan_policy`, and return the rows to keep and their weights."""
    if weights is None and points.complete and len(points) and nan_policy == "raise":
        return slice(None), None
    inputs: dict[str, Any] = {name: points}
    if weights is not None:
        inputs[weights_name] = check_weights(weights, weights_name, len(points))
    keep = complete_rows(nan_policy, **inputs)
    mass = None if weights is None else inputs[weights_name][keep]
    if not (keep if mass is None else mass).any():
        raise ValueError(f"{name} has too few points: it needs at least one that carries mass.")
    return keep, mass


def _frozen(array: Floats) -> Floats:
    view = np.ascontiguousarray(array, dtype=np.float64).view()
    view.flags.writeable = False
    return view
