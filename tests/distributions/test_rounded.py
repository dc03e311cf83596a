import numpy as np
import pytest
from scipy import optimize, stats

import rmquantile as rq
from rmquantile.distributions import BivariateSine, VonMises, VonMisesFisher, Watson


def test_a_fit_maximises_the_likelihood_of_the_cells():
    middles, counts = np.radians([-90, -45, 0, 45, 90]), np.array([3, 260, 1400, 330, 7])

    def loss(values):
        law = stats.vonmises(values[1], values[0])
        return -counts @ np.log(law.cdf(middles + np.pi / 8) - law.cdf(middles - np.pi / 8))

    best = optimize.minimize(loss, [0, 5], method="Nelder-Mead").x
    y = rq.circle(middles, "radians", resolution=np.pi / 4)
    fitted = VonMises.fit(y.repeat(counts))
    assert (fitted.mu.coordinates[0], fitted.kappa) == pytest.approx(best, rel=0.005)
    exact = rq.circle(middles, "radians", resolution=0)
    assert VonMises.fit(exact, weights=counts).kappa < 0.85 * fitted.kappa
    assert VonMises.fit(y, weights=counts).kappa == pytest.approx(fitted.kappa, rel=0.005)


@pytest.mark.parametrize(
    ("law", "like"),
    [
        (VonMisesFisher(rq.latlon(70, 10), 8), rq.latlon(0, 0, resolution=45)),
        (Watson(rq.decinc(20, 10, axial=True), 8), rq.decinc(0, 0, axial=True, resolution=30)),
        (BivariateSine([1, 2], 8, 3, units="radians"), rq.torus([0, 0], "degrees", resolution=45)),
    ],
)
def test_coarse_rounding_does_not_widen_a_fit(law, like):
    y = law.rvs(20_000, rng=0)
    fitted = type(law).fit(like.round_like(y.vectors))
    np.testing.assert_allclose(fitted.kappa, type(law).fit(y).kappa, rtol=0.03)


def test_two_neighbouring_cells_give_a_finite_fit():
    fitted = VonMises.fit(rq.circle([0] * 4 + [45] * 4, "degrees"))
    assert fitted.mu.coordinates[0] == pytest.approx(22.5)
    assert 7 < fitted.kappa < 100
