"""Samples and checks that several files of tests share."""

import numpy as np
import pytest
from scipy import stats

import rmquantile as rq
from rmquantile._geometry import AxialCircle, Line, Projective, Rotations
from rmquantile.distributions import Product, VonMisesFisher


@pytest.fixture(scope="session")
def fisher():
    """Return independent von Mises–Fisher factors, turned from a direction on no lattice."""

    def law(dims, kappa=10, turn=0.0):
        means = [np.append([np.cos(0.7 + turn), np.sin(0.7 + turn)], np.zeros(p - 1)) for p in dims]
        return Product(*(VonMisesFisher(rq.sphere(mean, resolution=0), kappa) for mean in means))

    return law


@pytest.fixture(scope="session")
def recorded():
    """Return a function that rounds points in degrees, sorts them, and does not say the step."""

    def record(y, step):
        v = y.vectors
        lon = np.round(np.degrees(np.arctan2(v[:, 1], v[:, 0])) / step) * step
        if y.manifold.dim == 1:
            return rq.circle(np.sort(lon), "degrees")
        lat = np.round(np.degrees(np.arcsin(v[:, 2])) / step) * step
        return rq.latlon(lat, lon)[np.lexsort([lat, lon])]

    return record


@pytest.fixture(scope="session")
def assert_level():
    """Check the share of p-values up to 5%, 25% and 50%; from below only if `exact`.

    At 300 runs, a test whose p-values are half of what they should be fails nearly surely.
    """

    def check(trial, runs=300, exact=True):
        rng = np.random.default_rng(0)
        pvalues = np.array([trial(rng).pvalue for _ in range(runs)])
        for level in 0.05, 0.25, 0.5:
            low, high = stats.binom.interval(0.998, runs, level)
            assert low * exact <= np.sum(pvalues <= level + 1e-12) <= high * (1 if exact else 1.1)

    return check


@pytest.fixture(scope="session")
def cloud():
    """Return a function that draws normal points about a place of any space."""

    def draw(manifold, n, sd, rng, shift=0.0):
        center, tangents = manifold.pole, np.zeros((n, manifold.width))
        tangents[:, center == 0] = rng.normal(size=(n, manifold.dim)) * sd + shift
        return rq.Points.on(manifold, manifold.exp(center, tangents))

    return draw


@pytest.fixture(
    scope="session",
    params=[(2,), (1,) * 3, (Projective(2),), (Rotations(),), (1, Line()), (AxialCircle(), 2)],
    ids=lambda factors: str(rq.Manifold(factors)),
)
def space(request):
    return rq.Manifold(request.param)
