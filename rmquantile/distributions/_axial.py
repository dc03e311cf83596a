"""Distributions of axes and of rotations: Bingham's, and its two symmetric cases."""

from abc import abstractmethod
from typing import Any, Self

import numpy as np

from .._base import Floats, Message
from .._geometry import AxialCircle, Factor, Points, Rotations, Sphere, check_points, sphere
from . import _quadratic
from ._common import (
    Exponential,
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


class _Quadratic(Exponential):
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
        self._log_constant = _quadratic.integrals(self._rates[None])[0][0] + log_share

    @staticmethod
    @abstractmethod
    def _solve(squares: Floats, tolerance: float) -> Floats:
        """Return the rates along the principal axes, from rows of mean squares, largest first."""

    @classmethod
    def _fitted(cls, points: Points, weights: Any, nan_policy: str) -> tuple[Points, Floats]:
        """Return the principal axes, and the rate of greatest likelihood along each."""
        factor = _check_axial(points, "points", cls).manifold.factors[0]
        vectors, shares = sample_to_fit(points, weights, cls, 2, nan_policy)
        ends = _ends(factor, vectors)
        axes, rates = cls._principal(((ends.T * shares) @ ends)[None], _quadratic.PRECISION)
        if np.isnan(rates).any():
            raise FitError(
                Message(
                    "{family} cannot be fitted: the points are all equal or all in one plane, or "
                    "so nearly that kappa would pass {max_kappa:g}.",
                    family=cls,
                    max_kappa=MAX_KAPPA,
                )
            )
        return points.with_vectors(_points(factor, axes[0].T)), rates[0]

    @classmethod
    def _principal(cls, scatters: Floats, tolerance: float) -> tuple[Floats, Floats]:
        squares, axes = np.linalg.eigh(scatters, "U")
        return axes[..., ::-1], cls._solve(squares[:, ::-1], tolerance)

    def _statistics(self, vectors: Floats) -> Floats:
        ends, (first, second) = _ends(self._factor, vectors), np.triu_indices(self._factor.width)
        return ends[:, first] * ends[:, second]

    def _naturals(self, means: Floats, tolerance: float) -> Floats:
        first, second = np.triu_indices(width := self._factor.width)
        scatters = np.zeros((len(means), width, width))
        scatters[:, first, second] = means
        axes, rates = self._principal(scatters, tolerance)
        return -((axes * rates[:, None]) @ axes.mT)[:, first, second] * (2 - (first == second))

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
        axes, rates = cls._fitted(points, weights, nan_policy)
        return cls(axes, 0.0 - rates)

    @staticmethod
    def _solve(squares: Floats, tolerance: float) -> Floats:
        return _rates(squares, tolerance)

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
        axes, rates = cls._fitted(points, weights, nan_policy)
        girdle = rates[-1] > rates[1]
        return cls(axes[len(rates) - 1], -rates[-1]) if girdle else cls(axes[0], rates[-1])

    @staticmethod
    def _solve(squares: Floats, tolerance: float) -> Floats:
        fits, likelihoods = [], []
        # In the plane, a girdle is the cluster at right angles to it.
        for k in (0, -1) if squares.shape[1] > 2 else (0,):
            fits.append(rates := _rates(_pooled(squares, k), tolerance))
            log_integrals = _quadratic.integrals(np.nan_to_num(rates), tolerance)[0]
            likelihoods.append(-np.sum(rates * squares, axis=1) - log_integrals)
        # A likelihood without a maximum is NaN, which counts as the greatest.
        return np.array(fits)[np.argmax(likelihoods, axis=0), np.arange(len(squares))]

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
        axes, rates = cls._fitted(_check_rotations(points, "points"), weights, nan_policy)
        return cls(axes[0], rates[1] / 2)

    @staticmethod
    def _solve(squares: Floats, tolerance: float) -> Floats:
        return _rates(_pooled(squares, 0), tolerance)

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


def _pooled(squares: Floats, k: int) -> Floats:
    """Give all columns but the k-th their mean."""
    pooled = np.tile(np.delete(squares, k, axis=1).mean(axis=1, keepdims=True), squares.shape[1])
    pooled[:, k] = squares[:, k]
    return pooled


def _rates(squares: Floats, tolerance: float) -> Floats:
    """Return NaN where a rate would pass its limit."""
    rates, bounded = np.full(squares.shape, np.nan), squares.min(axis=1) * MAX_KAPPA > 1
    rates[bounded] = _quadratic.rates_for(squares[bounded], tolerance)
    return rates
