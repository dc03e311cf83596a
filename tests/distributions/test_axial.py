"""Distributions of axes and rotations, against closed forms, quadrature and SciPy's rotations."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import integrate, special, stats
from scipy.spatial.transform import Rotation

import rmquantile as rq
from rmquantile.distributions import (
    Bingham,
    FitError,
    IsotropicRotation,
    Uniform,
    VonMises,
    VonMisesFisher,
    Watson,
)

TURN = rq.rotations(Rotation.from_rotvec([0.3, -2, 1]))
LAWS = [
    Watson(rq.circle(170, "degrees", axial=True), 3),
    Watson(rq.planes(30, 85), 6),
    Watson([0.6, 0, 0.8], -12),
    Bingham(rq.decinc([0, 90], [40, 0], axial=True), [5, -3]),
    Bingham(rq.rotations(np.eye(4)[:3], scalar_first=True), [-1, -4, -9]),
    IsotropicRotation(TURN, 2.5),
]
VOLUMES = {"RP¹": 2 * np.pi, "RP²": 2 * np.pi, "SO(3)": 8 * np.pi**2}


@pytest.mark.parametrize("law", [*LAWS, Uniform(TURN)], ids=repr)
def test_density_integrates_to_one_and_gives_the_moments_of_the_draws(law):
    space = law.manifold
    nodes = space.lattice(30_000)
    mass = law.pdf(rq.Points.on(space, nodes)) * VOLUMES[str(space)] / len(nodes)
    assert mass.sum() == pytest.approx(1, abs=3e-3)
    drawn = space.embed(law.rvs(40_000, rng=1).vectors)
    assert_allclose(drawn.mean(axis=0), mass @ space.embed(nodes), atol=0.012)
    assert len(law.rvs(0)) == 0


@pytest.mark.parametrize("width", [3, 4, 30, 1001])
@pytest.mark.parametrize("kappa", [-1e9, -600, -2, 0, 1e-6, 7, 600, 1e5])
def test_watsons_constant_is_kummers_function(width, kappa):
    if width * abs(kappa) > 1e7 and width > 30:
        kappa = np.sign(kappa) * 650
    mu = np.eye(width)[:1]
    half_area = width / 2 * np.log(np.pi) - special.gammaln(width / 2)
    # Kummer's transformation keeps the argument negative, where the function does not overflow.
    kummer = special.hyp1f1((width - 1) / 2 if kappa > 0 else 0.5, width / 2, -abs(kappa))
    found = Watson(mu, kappa).logpdf(rq.sphere(np.eye(width)[int(kappa < 0)], axial=True))
    assert found[0] == pytest.approx(-half_area - np.log(kummer), abs=1e-8)


@pytest.mark.parametrize("kappa", [0.5, 1e4])
def test_angles_of_isotropic_rotations_follow_their_law(kappa):
    y = IsotropicRotation(TURN, kappa).rvs(3000, rng=0)
    vectors = (TURN.coordinates.inv() * y.coordinates).as_rotvec()
    grid = np.linspace(0, min(np.pi, 10 / kappa**0.5), 2000)
    density = (1 - np.cos(grid)) * np.exp(kappa * (np.cos(grid) - 1))
    cdf = integrate.cumulative_trapezoid(density, initial=0)
    angles = np.linalg.norm(vectors, axis=1)
    assert stats.kstest(np.interp(angles, grid, cdf / cdf[-1]), "uniform").pvalue > 0.01
    assert stats.kstest(vectors[:, 0] / angles, "uniform", (-1, 2)).pvalue > 0.01


@pytest.mark.parametrize("law", LAWS, ids=repr)
def test_no_nearby_member_is_more_likely_than_the_fit(law):
    y, family, rng = law.rvs(40, rng=2), type(law), np.random.default_rng(0)
    fitted = family.fit(y)
    best = fitted.logpdf(y).sum()
    assert best >= law.logpdf(y).sum()
    for _ in range(10):
        kappa = fitted.kappa + 1e-3 * rng.standard_normal(np.shape(fitted.kappa))
        assert family(fitted.axes if family is Bingham else fitted.mu, kappa).logpdf(y).sum() < best


@pytest.mark.parametrize("kappa", [-1e7, -300, 150, 1e7])
def test_watsons_fit_in_many_dimensions(kappa):
    y = Watson(np.eye(60)[3], kappa).rvs(4000, rng=0)
    assert Watson.fit(y).kappa == pytest.approx(kappa, rel=0.08)


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: Watson(rq.decinc(0, 0), 1), ValueError, "axial=True"),
        (lambda: Bingham(rq.planes([0, 10], [80, 80]), [1, 2]), ValueError, "right angles"),
        (lambda: Bingham.fit(rq.decinc([0, 40, 70], [0] * 3, axial=True)), FitError, "one plane"),
        (lambda: IsotropicRotation(rq.planes(0, 0), 1), ValueError, "rotations"),
        (lambda: VonMisesFisher(rq.planes(0, 0), 1), ValueError, "Watson"),
        (lambda: VonMisesFisher.fit(LAWS[-1].rvs(9)), ValueError, "one sphere"),
        (lambda: VonMises.fit(LAWS[0].rvs(9)), ValueError, "Watson"),
        (lambda: Uniform(rq.real(1)), ValueError, "no uniform"),
    ],
)
def test_a_family_on_the_wrong_space_is_refused(call, error, message):
    with pytest.raises(error, match=message):
        call()
