import numpy as np
import pytest
from scipy import special

import rmquantile as rq
from rmquantile._geometry import Projective, Rotations, Sphere, harmonic_counts, harmonics


@pytest.mark.parametrize("p", [1, 2, 3, 5])
@pytest.mark.parametrize("degree", [1, 6])
def test_harmonics_obey_the_addition_theorem(p, degree):
    x = rq.Manifold((p,)).uniform(7, rng=0)
    cosines = np.clip(x @ x.T, -1, 1)
    for k, table in list(enumerate(Sphere(p).harmonics(x, degree)))[1:]:
        if p == 1:
            expected = 2 * special.eval_chebyt(k, cosines)
        else:
            expected = (1 + 2 * k / (p - 1)) * special.eval_gegenbauer(k, (p - 1) / 2, cosines)
        np.testing.assert_allclose(table.T @ table, expected, atol=1e-9)


@pytest.mark.parametrize("factors", [(1, 1), (2, 1), (1, 1, 1), (Projective(2), 1), (Rotations(),)])
def test_products_are_orthonormal_and_as_many_as_counted(factors):
    manifold = rq.Manifold(factors)
    values = harmonics(manifold.factors, manifold.lattice(30_000), 3)
    assert values.shape[1] == sum(harmonic_counts(manifold.factors, 3))
    np.testing.assert_allclose(values.mean(axis=0), 0, atol=0.01)
    np.testing.assert_allclose(values.T @ values / 30_000, np.eye(values.shape[1]), atol=0.02)
