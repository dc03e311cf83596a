"""The tangent von Mises–Fisher distribution, which is skewed about its axis."""

from typing import Any

import numpy as np

from .._base import Floats, Message
from .._geometry import Manifold, Points
from ._common import Distribution, check_parameter, show
from ._fisher import VonMisesFisher, one_direction, tangent_basis


class TangentVonMisesFisher(Distribution):
    """The law of V μ + √(1 − V²) U on S^p, for p ≥ 2; model (S2) of §3.4.

    The cosine V is 2 B − 1 with B ~ Beta(a, b). Independently of it, the direction U around
    the axis is von Mises–Fisher on the equator of μ. The density has no limit at ±μ, and its
    value there is that of one direction of approach.

    Parameters
    ----------
    mu : Points or array_like
        The axis: one point, or a unit vector.
    nu : Points or array_like
        A point of the same sphere, other than ±μ. The skew is from μ towards it.
    kappa : float
        The concentration of U; 0 gives rotational symmetry.
    shape : (float, float)
        The parameters (a, b). With a > b most of the mass is on the side of μ.

    Examples
    --------
    >>> import rmquantile as rq
    >>> model = rq.distributions.TangentVonMisesFisher([0, 0, 1], [1, 0, 0], 10, shape=(8, 2))
    >>> abs(model.rvs(10_000, rng=0).vectors.mean(axis=0)).round(1)
    array([0.7, 0. , 0.6])
    """

    def __init__(self, mu: Any, nu: Any, kappa: float, shape: Any) -> None:
        self.mu = one_direction(mu, "mu")
        super().__init__(self.mu)
        if self.manifold.dim < 2:
            raise ValueError(
                Message("TangentVonMisesFisher needs a sphere of two or more dimensions.")
            )
        self.nu = one_direction(nu, "nu", self.manifold)
        self.shape = check_parameter(shape, "shape", 1e-3, 1e9, 2)
        self._basis = tangent_basis(self.mu.vectors[0])
        skew = self.nu.vectors @ self._basis.T
        if np.linalg.norm(skew) < 1e-8:
            raise ValueError("nu lies on the axis of mu, so it gives no direction of skew.")
        equator = Manifold((self.manifold.dim - 1,))
        self._around = VonMisesFisher(Points.on(equator, equator.normalize(skew)), kappa)
        self.kappa = self._around.kappa

    def _sample(self, n: int, rng: np.random.Generator) -> Floats:
        height = rng.beta(self.shape[0], self.shape[1], size=(n, 1))
        around = self._around._sample(n, rng) @ self._basis
        return (2 * height - 1) * self.mu.vectors + 2 * np.sqrt(height * (1 - height)) * around

    def _logpdf(self, vectors: Floats) -> Floats:
        from scipy.special import betaln, xlogy

        (a, b), p = self.shape, self.manifold.dim
        height, depth = (np.square(vectors + s * self.mu.vectors).sum(axis=1) / 4 for s in (1, -1))
        # Area is 2^(p−1) (B (1 − B))^(p/2 − 1) dB dU.
        along = xlogy(a - p / 2, height) + xlogy(b - p / 2, depth) - betaln(a, b)
        around = self._around.manifold.normalize(vectors @ self._basis.T)
        return along - (p - 1) * np.log(2) + self._around._logpdf(around)

    def __repr__(self) -> str:
        return Message(
            f"TangentVonMisesFisher(mu={show(self.mu)}, nu={show(self.nu)}, "
            f"kappa={self.kappa:.4g}, shape={show(self.shape)})"
        )
