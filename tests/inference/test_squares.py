import numpy as np
import pytest
from scipy.linalg import block_diag

from rmquantile._geometry import Manifold, Projective, Sphere
from rmquantile._inference import squares
from rmquantile._inference.squares import Squares

PRODUCTS = [
    [Sphere(4)],
    [Projective(3)],
    [Sphere(1), Sphere(1), Sphere(2)],
    [Sphere(2), Projective(2), Sphere(1), Projective(3)],
]


def listed(factors, vectors):
    """Each row's z zᵀ − I in full, with zeros where an axis would meet another factor."""
    scales = np.concatenate([[f.width**0.5] * f.width for f in factors])
    signed = np.concatenate([[not f.signless] * f.width for f in factors])
    own = block_diag(*(np.ones((f.width, f.width)) for f in factors))
    kept, z = (own > 0) | np.outer(signed, signed), vectors * scales
    return (z[:, :, None] * z[:, None] - np.eye(len(scales)))[:, kept]


@pytest.mark.parametrize("factors", PRODUCTS)
@pytest.mark.parametrize("pair_cost", [-1e9, 1e9])
def test_sums_have_the_inner_products_of_the_listed_scores(factors, pair_cost, monkeypatch):
    monkeypatch.setattr(squares, "_PAIR_COST", pair_cost)
    monkeypatch.setattr(squares, "_HELD", 50)
    rng = np.random.default_rng(0)
    vectors, weights = Manifold(factors).uniform(40, rng), rng.random(40)
    sets = rng.permutation(40) % 7

    def read(rows):
        return rows, np.cos(rows[:, :2] ** 2)

    scores = np.hstack([wave[:, None] * listed(factors, vectors) for wave in read(vectors)[1].T])
    expected = (np.eye(7)[sets].T * weights) @ scores
    sums = Squares(factors, read, 2).sums(vectors, sets, weights)
    np.testing.assert_allclose(sums @ sums.T, expected @ expected.T, atol=1e-8)


@pytest.mark.parametrize("factors", PRODUCTS)
def test_the_law_is_that_of_the_scores_covariance(factors):
    scores = listed(factors, Manifold(factors).uniform(40_000, np.random.default_rng(0)))
    values = np.linalg.eigvalsh(scores.T @ scores / len(scores))
    law = Squares(factors, lambda rows: (rows, np.ones((len(rows), 1)))).law
    assert law.mean == pytest.approx(values.sum(), rel=0.01)
    assert law.variance == pytest.approx(2 * values @ values, rel=0.02)
