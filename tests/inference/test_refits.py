import numpy as np
import pytest

import rmquantile as rq
from rmquantile import distributions as laws
from rmquantile._inference.refits import ExponentialRefits, Refits, refits_of

AXIS = rq.decinc(10, 20, axial=True)
TURN = rq.rotations([30, 60, 90], euler="ZXZ", units="degrees")
SINE = laws.BivariateSine([1, 2], (5, 3), 3, units="radians")


@pytest.mark.parametrize(
    ("law", "family"),
    [
        (laws.VonMises(1, 0.3, units="radians"), laws.VonMises),
        (laws.VonMisesFisher(np.eye(8)[0], 1e7), laws.VonMisesFisher),
        (SINE, laws.BivariateSine),
        (laws.BivariateSine([1, 2], (9e3, 4e3), -5e3, units="radians"), laws.BivariateSine),
        (laws.Watson(AXIS, 8), laws.Bingham),
        (laws.Watson(AXIS, -1), laws.Watson),
        (laws.Watson(rq.circle(40, "degrees", axial=True), 3), laws.Watson),
        (laws.IsotropicRotation(TURN, 300), laws.IsotropicRotation),
        (
            laws.Product(laws.Watson(AXIS, 2), SINE, laws.Uniform(1)),
            laws.ProductFamily(laws.Watson(AXIS, 2), laws.BivariateSine, laws.Uniform(1)),
        ),
    ],
    ids=repr,
)
def test_fitting_all_samples_at_once_is_fitting_each(law, family):
    y = law.rvs(500, rng=0)
    arguments = family, family.fit(y), y, y.manifold.embed, y.vectors
    # The last sample has no fit.
    samples = [*np.random.default_rng(0).integers(500, size=(8, 30)), np.zeros(30, dtype=int)]
    together, scale = refits_of(*arguments), y.manifold.embed(y.vectors).std(axis=0).max()
    assert isinstance(together, ExponentialRefits)
    each = Refits(*arguments).expected(y.vectors, samples, 0, [None] * 9, 0)
    assert np.isnan(each).any(axis=1).tolist() == [False] * 8 + [True]
    for tolerance, error in (1e-9, 1e-5), (3e-3, 5e-3):
        found = together.expected(y.vectors, samples, 0, None, tolerance)
        np.testing.assert_allclose(found, each, atol=error * scale + 1e-6)
