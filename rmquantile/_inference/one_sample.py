"""What the one-sample tests share: their rows, their checks and their harmonics."""

from math import log2
from typing import Any, NamedTuple

import numpy as np

from .._base import Bools, Floats, Ints, as_numbers
from .._geometry import (
    Factor,
    Manifold,
    Points,
    check_points,
    complete_rows,
    harmonic_counts,
    on_lattice,
    sphere,
)
from .._ranking import origin_and_scale
from .designs import Design, read_design
from .likeness import check_independent
from .resampling import Outcome
from .result import TestResult, reported
from .rounding import is_rounded
from .units import Units

# This many harmonics are used for each doubling of the sample beyond 16 rows.
_HARMONICS = 12
# A bias of this many standard errors leaves the level as it is.
_UNSEEN = 0.02
# A report names steps of about 5° or more.
_COARSE = 0.087


class Sample(NamedTuple):
    """The complete rows of a one-sample test's input, with their design."""

    y: Points
    design: Design
    n_dropped: int
    caution: str

    @classmethod
    def of(cls, y: Points, clusters: Any, serial: Any, nan_policy: str) -> "Sample":
        """Check the arguments that all these tests share."""
        design = read_design(len(check_points(y, "y")), y.index, clusters=clusters, serial=serial)
        keep = complete_rows(nan_policy, y=y, **design.inputs)
        if keep.sum() < 2:
            raise ValueError(
                f"y has too few complete rows: the test needs 2, and has {keep.sum()}."
            )
        (design := design.take(keep)).check()
        caution = check_independent(design, [y[keep]])
        return cls(on_lattice(y[keep]), design, len(y) - int(keep.sum()), caution)

    def take(self, rows: Ints | Bools) -> "Sample":
        """Return some of the rows, or all in another order."""
        return self._replace(y=self.y[rows], design=self.design.take(rows))

    def in_value_order(self) -> "Sample":
        """Return the rows in an order that depends on their values and the design alone."""
        y = self.y
        return self.take(np.lexsort([self.design.keys, *y.columns.T, *y.vectors.round(9).T]))

    def units(self) -> Units:
        """Return the independent units, as the rows' coordinates show them."""
        manifold, vectors = self.y.manifold, self.y.vectors
        origin, scale = origin_and_scale(manifold, vectors, np.full(len(vectors), 1 / len(vectors)))
        return self.design.units(
            lambda: manifold.embed(manifold.bounded((vectors - origin) / scale))
        )

    def report(self, outcome: Outcome, approximation: str = "", **fields: Any) -> TestResult:
        """Return the result of a test of these rows."""
        shared = reported(outcome, self.design, approximation)
        return TestResult(**shared, n_dropped=self.n_dropped, caution=self.caution, **fields)


def check_direction(value: Any, name: str, y: Points) -> Floats:
    """Return one given point of the space of `y`. On a sphere it may be a bare unit vector."""
    manifold = y.manifold
    is_sphere = manifold == Manifold([manifold.dim]) and manifold.dim > 1
    if (
        is_sphere
        and not isinstance(value, Points)
        and as_numbers(value, name).size == manifold.width
    ):
        value = sphere(np.ravel(value))
    if len(check_points(value, name, y)) != 1:
        raise ValueError(f"{name} must be one point, not {len(value):,}.")
    if value.missing[0]:
        raise ValueError(f"{name} has a missing coordinate.")
    return value.vectors[0]


def refuse_real_factors(y: Points, question: str) -> None:
    """Refuse a question that has no meaning on the real line."""
    manifold = check_points(y, "y").manifold
    if manifold.real_columns.size:
        raise ValueError(
            f"{question} cannot be tested on {manifold}: a real factor has no uniform law, and no "
            "turns about an axis. Test the other factors, which y.factor(...) picks out."
        )


def degree_for(factors: list[Factor], n: int, share: float = 1.0) -> int:
    """Return the highest degree of harmonics to use on `n` rows. It grows without bound.

    All harmonics together number at most `share` · 12 log₂(n / 16), or in a small sample
    half its rows, and a circle gets fewer.
    """
    budget = share * max(_HARMONICS * log2(n / 16), min(n / 2, 2 * _HARMONICS))
    counts = harmonic_counts(factors, int(budget / 4) + 2)
    affordable = np.searchsorted(np.cumsum(counts, dtype=np.float64), budget, side="right")
    return min(max(int(affordable), 2), int(np.count_nonzero(counts)))


def as_recorded(y: Points) -> str:
    """Return the end of a null hypothesis: the steps that are coarse enough to hide a pattern."""
    steps = [
        f"{step:.4g} in {name}"
        for chart in y.charts
        for name, step in zip(chart.names, chart.steps, strict=True)
        if chart.factor.compact and step >= _COARSE * chart.per_radian
    ]
    return f", and rounded to steps of {' and '.join(steps[:3])}" * bool(steps)


def rounds_finely(y: Points, degree: int) -> bool:
    """Return whether rounding is too fine to show in the rows' mean harmonics up to this degree.

    A step h changes a wave of the degree k by the share (k h)² / 24 on average.
    """
    step = max(max(chart.steps) / chart.per_radian for chart in y.charts)
    return bool((degree * step) ** 2 / 24 * len(y) ** 0.5 < _UNSEEN)


def recorded(y: Points, vectors: Floats) -> Floats:
    """Round vectors as `y` is rounded."""
    return y.round_like(vectors).vectors if is_rounded(y) else vectors
