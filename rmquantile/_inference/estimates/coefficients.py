"""Effects that are functions of moments: dependence, and how much directions agree."""

from collections.abc import Callable
from functools import partial

import numpy as np

from ..._base import Floats
from ..._geometry import Points, harmonics
from ..designs import Design
from ..flips import MOST_UNITS
from ..scores import PARTS, Scores
from ..units import Units
from .effects import Errors, Length, Mean, Signed


def circular_correlation(a: Points, b: Points, design: Design) -> Signed:
    """Return Fisher and Lee's ρ = det E[x yᵀ] / √(det E[x xᵀ] det E[y yᵀ]), for two circles.

    It is positive where the two columns of numbers grow together.
    """
    sense = np.prod([-1 if getattr(y.charts[0], "clockwise", False) else 1 for y in (a, b)])

    def rho(moments: Floats) -> Floats:
        det = np.linalg.det
        own = np.abs(det(moments[:, :2, :2]) * det(moments[:, 2:, 2:]))
        return sense * det(moments[:, :2, 2:])[:, None] / np.sqrt(own + 1e-28)[:, None]

    table = np.hstack([a.vectors, b.vectors])
    value, errors = _jackknife(rho, table, table, design.units(lambda: table))
    r = float(value[0].clip(-1, 1))
    # The jackknife misses the chance of strays on both sides if no row has them. So the variance is
    # at least that of independent variables, the product of their x̄ᵀ E[x xᵀ]⁻¹ x̄ over n.
    sides = (y.vectors for y in (a, b))
    leans = [x.mean(axis=0) @ np.linalg.pinv(x.T @ x) @ x.sum(axis=0) for x in sides]
    lacking = max(np.prod(leans) * (1 - r * r) ** 2 / len(a) - np.sum(errors.sums**2), 0)
    return Signed(r, errors._replace(sums=np.vstack([errors.sums, [lacking**0.5]])))


def distance_correlation(first: Scores, second: Scores, design: Design) -> Length:
    """Return ‖C_fg‖ / √(‖C_ff‖ ‖C_gg‖), for the covariances of the energy kernel's components.

    The estimate is less the length that chance alone gives.
    """
    weights = (side.weights[:, PARTS.index("energy")] for side in (first, second))
    f, g = (
        (side.table[:, w > 0] * np.sqrt(w[w > 0]))[side.index]
        for side, w in zip((first, second), weights, strict=True)
    )
    table = np.column_stack([np.ones(len(f)), f, g])
    watched = np.hstack([f[:, :3], g[:, :3]])
    vector, errors = _jackknife(
        partial(_scaled_covariance, f.shape[1]), table, table, design.units(lambda: watched)
    )
    estimate = np.clip(vector @ vector - np.sum(errors.sums**2), 0, 1) ** 0.5
    return Length(float(estimate), vector, errors, 1.0)


def resultant_length(y: Points, design: Design) -> Length:
    """Return the root mean square of the means of the first harmonics: on a sphere, R."""
    table = harmonics(y.manifold.factors, y.vectors, degree=1)
    table /= table.shape[1] ** 0.5
    vector, errors = _mean(table, design)
    return Length(min(float(np.linalg.norm(vector)), 1), vector, errors, 1.0)


def mean_cosine(cosines: Floats, design: Design) -> Mean:
    """Return the mean of a column of cosines."""
    value, errors = _mean(cosines, design)
    return Mean(float(value[0]), errors)


def _mean(table: Floats, design: Design) -> tuple[Floats, Errors]:
    """A sample may hold none of its law's strays, so the errors have one more unit that is one."""
    units = design.units(lambda: table)
    mean, (sums, df) = _jackknife(lambda m: m[:, 0], np.ones((len(table), 1)), table, units)
    return mean, Errors(np.vstack([sums, mean / units.size]), df)


def _scaled_covariance(width: int, moments: Floats) -> Floats:
    covariance = moments[:, 1:, 1:] - moments[:, 1:, :1] * moments[:, :1, 1:]
    parts = covariance[:, :width, :width], covariance[:, width:, width:]
    scale = np.prod([np.sum(part**2, axis=(1, 2)) for part in parts], axis=0) ** 0.25
    return covariance[:, :width, width:].reshape(len(moments), -1) / (scale[:, None] + 1e-12)


def _jackknife(
    function: Callable[[Floats], Floats],
    left: Floats,
    right: Floats,
    units: Units,
) -> tuple[Floats, Errors]:
    """Return a function of the mean of ``outer(left, right)``, and its errors without each unit."""
    units = units.merged(MOST_UNITS)
    sums = np.array([(left[r].T * units.weights[r]) @ right[r] for r in units.members])
    masses = np.bincount(units.index, units.weights)[:, None, None]
    without = function((sums.sum(axis=0) - sums) / (masses.sum() - masses + 1e-300))
    shares = (without.mean(axis=0) - without) * (1 - 1 / units.count) ** 0.5
    value = function(sums.sum(axis=0, keepdims=True) / masses.sum())[0]
    return value, Errors(units.inflated(shares), units.effective_count - 1)
