"""The von Mises–Fisher distribution on any sphere, and the von Mises on the circle."""

from typing import Any, Self

import numpy as np

from .._base import Floats, Message
from .._geometry import Manifold, Points, Sphere, check_points, circle, sphere
from ._common import (
    Exponential,
    FitError,
    check_parameter,
    one_point,
    sample_to_fit,
    show,
)
from ._rounded import allowing_for_rounding

# SciPy's Bessel functions return NaN just above this.
MAX_KAPPA = 1e9
# The first guess of κ errs by under 7%, and each of Newton's steps squares that.
_STEPS = 4


class VonMisesFisher(Exponential):
    """The distribution on S^p with density proportional to exp(κ ⟨y, μ⟩); model (S1) of §3.4.

    Parameters
    ----------
    mu : Points or array_like
        The mean direction: one point, or a unit vector.
    kappa : float
        The concentration, from 0 (uniform) to 1e9.

    Examples
    --------
    >>> import rmquantile as rq
    >>> model = rq.distributions.VonMisesFisher(rq.decinc(10, 60), kappa=30)
    >>> fitted = rq.distributions.VonMisesFisher.fit(model.rvs(100_000, rng=0))
    >>> fitted.mu.coordinates.round(), round(fitted.kappa)
    (array([[10., 60.]]), 30)
    """

    def __init__(self, mu: Any, kappa: float) -> None:
        self.mu = one_direction(mu, "mu")
        self.kappa = float(check_parameter(kappa, "kappa", 0, MAX_KAPPA)[0])
        super().__init__(self.mu)

    @classmethod
    @allowing_for_rounding
    def fit(cls, points: Points, *, nan_policy: str = "raise", weights: Any = None) -> Self:
        """Return the maximum-likelihood member of the family, or raise a `FitError`.

        `weights` has a weight for each row; whole numbers count as repeated rows.
        """
        manifold = check_points(points, "points").manifold
        cls._check_space(manifold)
        vectors, shares = sample_to_fit(points, weights, cls, 2, nan_policy)
        mean = shares @ vectors
        # This is 1 − |mean|², without the cancellation.
        variance = float(shares @ np.square(vectors - mean).sum(axis=1))
        kappa = _concentration(manifold.dim, np.linalg.norm([mean], axis=1), np.array([variance]))
        if np.isnan(kappa[0]):
            raise FitError(
                Message(
                    "{kind} cannot be fitted: the points are all equal, or so nearly equal "
                    "that kappa would pass {max_kappa:g}.",
                    kind=cls,
                    max_kappa=MAX_KAPPA,
                )
            )
        return cls(points.with_vectors(manifold.normalize(mean)), kappa[0])

    def _statistics(self, vectors: Floats) -> Floats:
        return vectors

    def _naturals(self, means: Floats, tolerance: float) -> Floats:
        lengths = np.linalg.norm(means, axis=1)
        kappa = _concentration(self.manifold.dim, lengths, 1 - lengths**2)
        return means * (kappa / (lengths + 1e-300))[:, None]

    @classmethod
    def _check_space(cls, manifold: Manifold) -> None:
        if manifold != Manifold([manifold.dim]):
            raise ValueError(
                Message(
                    "{kind} cannot be fitted on {manifold}: it lives on one sphere. "
                    "For independent factors, use ProductFamily. For axes, use Watson.",
                    kind=cls,
                    manifold=manifold,
                )
            )

    def _sample(self, n: int, rng: np.random.Generator) -> Floats:
        mu = self.mu.vectors[0]
        if self.manifold.dim <= 2:
            return sample_low_dimension(mu, self.kappa, n, rng)
        if self.kappa == 0 or n == 0:
            return self.manifold.uniform(n, rng)
        from scipy.stats import vonmises_fisher

        return vonmises_fisher.rvs(mu, self.kappa, size=n, random_state=rng).reshape(n, -1)

    def _logpdf(self, vectors: Floats) -> Floats:
        mu, kappa = self.mu.vectors[0], self.kappa
        if kappa < 1e-3:
            # SciPy refuses κ = 0 and underflows near it; the series' next term is below 1e-13.
            return kappa * vectors @ mu - kappa**2 / (2 * len(mu)) - Sphere(len(mu) - 1).log_volume
        from scipy.stats import vonmises_fisher

        return np.atleast_1d(vonmises_fisher.logpdf(vectors, mu, kappa))

    def __repr__(self) -> str:
        return Message(f"{type(self).__name__}(mu={show(self.mu)}, kappa={self.kappa:.4g})")


class VonMises(VonMisesFisher):
    """The distribution on the circle with density proportional to exp(κ cos(θ − μ)).

    Parameters
    ----------
    mu : Points or float
        The mean direction: one point, or an angle in `units`.
    kappa : float
        The concentration, from 0 (uniform) to 1e9.
    units : {"degrees", "radians", "hours"} or float
        The unit of `mu` and of the draws. It must be given if `mu` is a number.

    Examples
    --------
    >>> import rmquantile as rq
    >>> rq.distributions.VonMises.fit(rq.circle([23, 0.5, 1, 3.5], units="hours"))
    VonMises(mu=0.9772, kappa=6.023)
    """

    def __init__(self, mu: Any, kappa: float, units: str | float | None = None) -> None:
        super().__init__(one_point(with_units(mu, units, circle), "mu", Manifold((1,))), kappa)

    @classmethod
    def _check_space(cls, manifold: Manifold) -> None:
        if manifold != Manifold([1]):
            raise ValueError(
                Message(
                    "VonMises cannot be fitted on {manifold}: it lives on the circle. Use "
                    "VonMisesFisher on a sphere, BivariateSine or ProductFamily on a torus, and "
                    "Watson for axes.",
                    manifold=manifold,
                )
            )


def one_direction(value: Any, name: str, manifold: Manifold | None = None) -> Points:
    """Return one point of a single sphere, given as a point or as a unit vector."""
    point = one_point(value if isinstance(value, Points) else sphere(value), name, manifold)
    if point.manifold != Manifold([point.manifold.dim]):
        raise ValueError(
            Message(
                "{name} must lie on one sphere, not on {manifold}. Use Product for several "
                "factors, Watson for axes, and IsotropicRotation for rotations.",
                name=name,
                manifold=point.manifold,
            )
        )
    return point


def with_units(mu: Any, units: Any, constructor: Any) -> Points:
    """Return a centre that was given as a point, or as angles with their units."""
    if not isinstance(mu, Points):
        return constructor(mu, units, resolution=0)
    if units is not None:
        raise ValueError("mu is a point and has its own units, so leave units out.")
    return mu


def sample_low_dimension(
    mu: Floats, kappa: float | Floats, n: int, rng: np.random.Generator
) -> Floats:
    """Draw on S¹ or S². Unlike SciPy's sampler, this takes κ = 0 and a κ for each draw."""
    if len(mu) == 2:
        angles = rng.vonmises(np.arctan2(mu[1], mu[0]), kappa, n)
        return np.column_stack([np.cos(angles), np.sin(angles)])
    # On S², the depth 1 − ⟨y, μ⟩ is exponential with rate κ, cut off at 2.
    rate = np.maximum(kappa, 1e-100)
    depth = np.minimum(-np.log1p(rng.random(n) * np.expm1(-2 * rate)) / rate, 2)
    around = sample_low_dimension(np.array([1.0, 0.0]), 0.0, n, rng) @ tangent_basis(mu)
    return np.outer(1 - depth, mu) + np.sqrt(depth * (2 - depth))[:, None] * around


def tangent_basis(mu: Floats) -> Floats:
    """Return orthonormal rows perpendicular to `mu`: the paper's Γ, transposed."""
    # The reflection that takes the last axis to ∓μ takes the other axes to such a basis.
    normal = np.append(mu[:-1], mu[-1] + np.copysign(1, mu[-1]))
    return (np.eye(len(mu)) - np.outer(normal, normal) / abs(normal[-1]))[:-1]


def _concentration(p: int, length: Floats, variance: Floats) -> Floats:
    """Solve I_{(p+1)/2}(κ) / I_{(p−1)/2}(κ) = length, where variance = 1 − length².

    It is NaN where κ would pass its limit.
    """
    from scipy.special import ive

    variance = np.where(variance * MAX_KAPPA > p + 1, variance, np.nan)
    kappa = length * (p + variance) / variance
    # At both ends a series is more accurate than the ratio of Bessel functions.
    tight = variance < 1e-6
    kappa[tight] = (p * (1 + length) / (2 * variance) - (p - 2) / 4)[tight]
    rows = (length >= 1e-4) & (variance >= 1e-6)
    # The functions underflow only for κ far below p, where the first guess is good already.
    rows[rows] = ive((p + 1) / 2, kappa[rows]) > 1e-280
    for _ in range(_STEPS):
        ratio = ive((p + 1) / 2, kappa[rows]) / ive((p - 1) / 2, kappa[rows])
        kappa[rows] -= (ratio - length[rows]) / (1 - ratio**2 - p * ratio / kappa[rows])
    return kappa
