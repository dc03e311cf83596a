"""Distributions of axes and of rotations: Bingham's, and its two symmetric cases."""

from typing import Any, Self

import numpy as np

from .._base import Floats, Message
from .._geometry import AxialCircle, Factor, Points, Rotations, Sphere, check_points, sphere
from . import _quadratic
from ._common import (
    Distribution,
    FitError,
    check_parameter,
    one_point,
    sample_to_fit,
    show,
)
from ._fisher import MAX_KAPPA
from ._rounded import allowing_for_rounding

# Axes that were rounded to whole degrees have cosines up to this.
_SKEW = 0.03


class _Quadratic(Distribution):
    """The density ∝ exp(Σ κ_j ⟨y, a_j⟩²), for orthogonal axes a_j."""

    def __init__(self, axes: Points, kappa: Floats) -> None:
        super().__init__(axes)
        self._factor = factor = axes.manifold.factors[0]
        left, _, right = np.linalg.svd(_ends(factor, axes.vectors))
        self._basis = np.vstack([left @ right[: len(axes)], right[len(axes) :]])
        exponents = np.pad(kappa, (0, factor.width - len(axes)))
        self._rates = exponents.max() - exponents
        # The integral is over the whole sphere, of which the space is a scaled half.
        log_share = factor.log_volume - Sphere(factor.dim).log_volume
        self._log_constant = _quadratic.integrals(self._rates)[0] + log_share

    def _sample(self, n: int, rng: np.random.Generator) -> Floats:
        return _points(self._factor, _quadratic.sample(self._rates, n, rng) @ self._basis)

    def _logpdf(self, vectors: Floats) -> Floats:
        squares = (_ends(self._factor, vectors) @ self._basis.T) ** 2
        return -squares @ self._rates - self._log_constant


class Bingham(_Quadratic):
    """The distribution of axes or rotations with density ∝ exp(Σ κ_j ⟨y, a_j⟩²).

    For rotations y is the quaternion, and this is the matrix Fisher distribution.

    Parameters
    ----------
    axes : Points or array_like
        The principal axes a_j, at right angles to each other: points, or rows of unit vectors.
        Those that are left out have κ = 0.
    kappa : array_like
        One number for each, from -1e9 to 1e9. Adding a constant to a full set changes nothing, and
        a fit has the main axis first, with κ = 0.

    Examples
    --------
    >>> import rmquantile as rq
    >>> model = rq.distributions.Bingham(rq.decinc([0, 90], [90, 0], axial=True), kappa=[-30, -4])
    >>> rq.distributions.Bingham.fit(model.rvs(100_000, rng=0)).kappa.round()
    array([  0.,  -4., -30.])
    """

    def __init__(self, axes: Any, kappa: Any) -> None:
        given = _check_axial(_as_points(axes), "axes", type(self))
        ends = _ends(given.manifold.factors[0], given.vectors)
        if not len(ends) or not np.abs(ends @ ends.T - np.eye(len(ends))).max() <= _SKEW:
            raise ValueError("axes must be complete points, at right angles to each other.")
        self.axes = given.with_vectors(given.vectors)
        self.kappa = check_parameter(kappa, "kappa", -MAX_KAPPA, MAX_KAPPA, len(ends))
        super().__init__(self.axes, self.kappa)

    @classmethod
    @allowing_for_rounding
    def fit(cls, points: Points, *, nan_policy: str = "raise", weights: Any = None) -> Self:
        """Return the maximum-likelihood member of the family, or raise a `FitError`."""
        axes, squares = _scatter(cls, points, weights, nan_policy)
        return cls(axes, 0.0 - _rates(cls, squares))

    def __repr__(self) -> str:
        axes = ", ".join(show(self.axes[k]) for k in range(len(self.axes)))
        return Message(f"Bingham(axes=[{axes}], kappa={show(self.kappa)})")


class Watson(_Quadratic):
    """The distribution of axes with density proportional to exp(κ ⟨y, μ⟩²).

    Parameters
    ----------
    mu : Points or array_like
        The axis of symmetry: one point, or a unit vector.
    kappa : float
        From -1e9 to 1e9: positive for a cluster along μ, and negative for a girdle around it.

    Examples
    --------
    >>> import rmquantile as rq
    >>> girdle = rq.distributions.Watson(rq.decinc(40, 10, axial=True), kappa=-20)
    >>> fitted = rq.distributions.Watson.fit(girdle.rvs(100_000, rng=0))
    >>> fitted.mu.coordinates.round(), round(fitted.kappa)
    (array([[40., 10.]]), -20)
    """

    def __init__(self, mu: Any, kappa: float) -> None:
        self.mu = one_point(_check_axial(_as_points(mu), "mu", type(self)), "mu")
        given = check_parameter(kappa, "kappa", -MAX_KAPPA, MAX_KAPPA)
        self.kappa = float(given[0])
        super().__init__(self.mu, given)

    @classmethod
    @allowing_for_rounding
    def fit(cls, points: Points, *, nan_policy: str = "raise", weights: Any = None) -> Self:
        """Return the cluster or the girdle of greatest likelihood, or raise a `FitError`."""
        axes, squares = _scatter(cls, points, weights, nan_policy)
        fits = []
        # In the plane, a girdle is the cluster at right angles to it.
        for k in (0, len(squares) - 1) if len(squares) > 2 else (0,):
            pooled = _pooled(squares, k)
            rates = _rates(cls, pooled)
            likelihood = -rates @ pooled - _quadratic.integrals(rates)[0]
            fits.append((likelihood, k, rates[1] - rates[0]))
        _, k, kappa = max(fits)
        return cls(axes[k], kappa)

    def __repr__(self) -> str:
        return Message(f"Watson(mu={show(self.mu)}, kappa={self.kappa:.4g})")


class IsotropicRotation(_Quadratic):
    """The distribution of rotations with density ∝ exp(κ cos ω), where ω is the angle from μ.

    It is the matrix Fisher distribution exp(κ tr(μᵀR) / 2), in which no axis is preferred. For
    large κ each component of the rotation vector has the variance 1 / κ.

    Parameters
    ----------
    mu : Points
        The central rotation.
    kappa : float
        The concentration, from 0 (uniform) to 1e9.

    Examples
    --------
    >>> import rmquantile as rq
    >>> mu = rq.rotations([30, 60, 90], euler="ZXZ", units="degrees")
    >>> y = rq.distributions.IsotropicRotation(mu, kappa=50).rvs(100_000, rng=0)
    >>> fitted = rq.distributions.IsotropicRotation.fit(y)
    >>> fitted.mu.coordinates.round(), round(fitted.kappa)
    (array([[30., 60., 90.]]), 50)
    """

    def __init__(self, mu: Points, kappa: float) -> None:
        self.mu = one_point(_check_rotations(mu, "mu"), "mu")
        given = check_parameter(kappa, "kappa", 0, MAX_KAPPA)
        self.kappa = float(given[0])
        # For quaternions, cos ω = 2⟨y, μ⟩² − 1.
        super().__init__(self.mu, 2 * given)

    @classmethod
    @allowing_for_rounding
    def fit(cls, points: Points, *, nan_policy: str = "raise", weights: Any = None) -> Self:
        """Return the maximum-likelihood member of the family, or raise a `FitError`."""
        axes, squares = _scatter(cls, _check_rotations(points, "points"), weights, nan_policy)
        return cls(axes[0], _rates(cls, _pooled(squares, 0))[1] / 2)

    def __repr__(self) -> str:
        return Message(f"IsotropicRotation(mu={show(self.mu)}, kappa={self.kappa:.4g})")


def _as_points(value: Any) -> Points:
    return value if isinstance(value, Points) else sphere(value, axial=True)


def _check_axial(points: Points, name: str, family: type) -> Points:
    factor, *others = check_points(points, name).manifold.factors
    if others or not (factor.signless or factor == AxialCircle()):
        raise ValueError(
            Message(
                "{family} is a distribution of axes, but {name} lies on {manifold}. "
                "Make undirected lines with axial=True. For independent factors, use Product.",
                family=family,
                name=name,
                manifold=points.manifold,
            )
        )
    return points


def _check_rotations(points: Points, name: str) -> Points:
    if check_points(points, name).manifold.factors != (Rotations(),):
        raise ValueError(
            Message(
                "{name} must be made with rotations(), but lies on {manifold}.",
                name=name,
                manifold=points.manifold,
            )
        )
    return points


def _ends(factor: Factor, vectors: Floats) -> Floats:
    """Return a unit vector along each axis. Axes in the plane are kept as doubled angles."""
    return vectors if factor.signless else AxialCircle.halved(vectors)


def _points(factor: Factor, ends: Floats) -> Floats:
    return ends if factor.signless else AxialCircle.doubled(ends)


def _scatter(family: type, points: Points, weights: Any, nan_policy: str) -> tuple[Points, Floats]:
    """Return the principal axes, and the mean of ⟨y, a⟩² along each, largest first."""
    factor = _check_axial(points, "points", family).manifold.factors[0]
    vectors, shares = sample_to_fit(points, weights, family, 2, nan_policy)
    ends = _ends(factor, vectors)
    squares, axes = np.linalg.eigh((ends.T * shares) @ ends)
    return points.with_vectors(_points(factor, axes.T[::-1])), squares[::-1]


def _pooled(squares: Floats, k: int) -> Floats:
    """Put the k-th first, and give the others their mean."""
    others = np.delete(squares, k)
    return np.append(squares[k], np.full(len(others), others.mean()))


def _rates(family: type, squares: Floats) -> Floats:
    if squares.min() * MAX_KAPPA <= 1:
        raise FitError(
            Message(
                "{family} cannot be fitted: the points are all equal or all in one plane, or "
                "so nearly that kappa would pass {max_kappa:g}.",
                family=family,
                max_kappa=MAX_KAPPA,
            )
        )
    return _quadratic.rates_for(squares)
