"""The bivariate sine model on the torus, and its exact sampler."""

from typing import Any, Self

import numpy as np

from .._base import Floats, Message
from .._geometry import Manifold, Points, check_points, torus
from ._common import Exponential, check_parameter, one_point, sample_to_fit, show
from ._fisher import with_units
from ._rounded import allowing_for_rounding
from ._sine_likelihood import (
    MAX_PARAMETER,
    bessel_terms,
    climb,
    coefficients,
    cumulants,
    maximise,
    products,
)

TORUS = Manifold((1, 1))
_PROPOSALS_AT_ONCE = 2**18


class BivariateSine(Exponential):
    """The sine model of Singh, Hnizdo and Demchuk on T²: equation (3.4).

    With a and b the angles' differences from μ, the density is proportional to
    exp(κ₁ cos a + κ₂ cos b + λ sin a sin b). It has two modes if λ² > κ₁ κ₂.

    Parameters
    ----------
    mu : Points or array_like
        The centre: one point of T², or two angles in `units`.
    kappa : float or (float, float)
        The concentrations, from 0 to 1e6.
    dependence : float
        λ, from −1e6 to 1e6. At 0 the angles are independent von Mises.
    units : {"degrees", "radians", "hours"} or float
        The unit of `mu` and of the draws. It must be given if `mu` is numbers.

    Examples
    --------
    >>> from rmquantile.distributions import BivariateSine
    >>> model = BivariateSine([-60, 140], kappa=(4, 6), dependence=-3, units="degrees")
    >>> fitted = BivariateSine.fit(model.rvs(50_000, rng=0))
    >>> fitted.kappa.round(), round(fitted.dependence)
    (array([4., 6.]), -3)
    """

    def __init__(
        self, mu: Any, kappa: Any, dependence: float = 0.0, units: str | float | None = None
    ) -> None:
        self.mu = one_point(with_units(mu, units, torus), "mu", TORUS)
        self.kappa = check_parameter(kappa, "kappa", 0, MAX_PARAMETER, 2)
        self.dependence = float(
            check_parameter(dependence, "dependence", -MAX_PARAMETER, MAX_PARAMETER)[0]
        )
        super().__init__(self.mu)

    @classmethod
    @allowing_for_rounding
    def fit(cls, points: Points, *, nan_policy: str = "raise", weights: Any = None) -> Self:
        """Return the maximum-likelihood member of the family, or raise a `FitError`."""
        if check_points(points, "points").manifold != TORUS:
            raise ValueError(
                Message(
                    "BivariateSine cannot be fitted on {manifold}: it needs T².",
                    manifold=points.manifold,
                )
            )
        centre, natural = maximise(*sample_to_fit(points, weights, cls, 4, nan_policy))
        return cls(points.with_vectors(to_vectors(centre)), natural[:2], natural[2])

    def _statistics(self, vectors: Floats) -> Floats:
        return products(vectors)

    def _naturals(self, means: Floats, tolerance: float) -> Floats:
        start = [*_to_angles(self.mu.vectors)[0], *self.kappa, self.dependence]
        peaks = climb(means.reshape(-1, 3, 3), np.tile(start, (len(means), 1)), tolerance)[1]
        return coefficients(peaks)

    def _sample(self, n: int, rng: np.random.Generator) -> Floats:
        return sample_sine(_to_angles(self.mu.vectors), *self.kappa, self.dependence, n=n, rng=rng)

    def _logpdf(self, vectors: Floats) -> Floats:
        offsets = _to_angles(vectors) - _to_angles(self.mu.vectors)
        exponent = np.cos(offsets) @ self.kappa + self.dependence * np.sin(offsets).prod(axis=1)
        return exponent - cumulants(np.array([[*self.kappa, self.dependence]]))[0]

    def __repr__(self) -> str:
        return Message(
            f"BivariateSine(mu={show(self.mu)}, kappa={show(self.kappa)}, "
            f"dependence={self.dependence:.4g})"
        )


def to_vectors(angles: Floats) -> Floats:
    """Turn pairs of angles in radians into rows of T²."""
    return np.stack([np.cos(angles), np.sin(angles)], axis=-1).reshape(-1, 4)


def _to_angles(vectors: Floats) -> Floats:
    return np.arctan2(vectors[:, 1::2], vectors[:, ::2])


def sample_sine(centre: Any, *natural: Any, n: int, rng: np.random.Generator) -> Floats:
    """Draw from the model; each of κ₁, κ₂ and λ is one number, or one for each draw."""
    parameters = np.array(np.broadcast_arrays(*natural), dtype=np.float64).reshape(3, -1)
    first = _sample_first_angle(parameters, n, rng)
    _, kappa, dependence = parameters
    pull = dependence * np.sin(first)
    second = rng.vonmises(np.arctan2(pull, kappa), np.hypot(pull, kappa))
    return to_vectors(centre + np.column_stack([first, second]))


def _log_marginal(cosine: Floats, parameters: Floats) -> tuple[Floats, Floats]:
    """Return κ₁ c + log I₀(√(κ₂² + λ² (1 − c²))), and its slope in the first angle's cosine c."""
    first, second, dependence = parameters
    log_bessel, ratio = bessel_terms(np.sqrt(second**2 + dependence**2 * (1 - cosine**2)))
    return first * cosine + log_bessel, first - dependence**2 * cosine * ratio


def _envelope(parameters: Floats) -> Floats:
    """Return the intercept and slope of a line in c that lies above the log marginal.

    The log marginal is concave in c, so every tangent is such a line, and is the log density
    of a von Mises. The one with least mass touches at its own mean cosine; bisection finds it.
    """
    size = np.abs(parameters).max(initial=1.0)
    cosine = np.zeros(parameters.shape[1])
    for halving in range(1, 5 + int(np.log2(size))):
        slope = _log_marginal(cosine, parameters)[1]
        cosine += np.sign(slope * bessel_terms(np.abs(slope))[1] - cosine) / 2**halving
    value, slope = _log_marginal(cosine, parameters)
    return np.array([value - slope * cosine, slope])


def _sample_first_angle(parameters: Floats, n: int, rng: np.random.Generator) -> Floats:
    """Draw by rejection, with more proposals for each row in every round that it stays open."""
    columns = np.broadcast_to(np.vstack([_envelope(parameters), parameters]), (5, n))
    angles, open_rows, tries = np.empty(n), np.arange(n), 1
    while len(open_rows):
        intercept, slope, *rest = columns[:, open_rows]
        proposals = rng.vonmises(np.pi * (slope < 0), np.abs(slope), (tries, len(open_rows)))
        cosine = np.cos(proposals)
        gap = intercept + slope * cosine - _log_marginal(cosine, np.array(rest))[0]
        accepted = rng.standard_exponential(gap.shape) > gap
        angles[open_rows] = proposals[accepted.argmax(axis=0), np.arange(len(open_rows))]
        open_rows = open_rows[~accepted.any(axis=0)]
        tries = min(2 * tries, 1 + _PROPOSALS_AT_ONCE // max(len(open_rows), 1))
    return angles
