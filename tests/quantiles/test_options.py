"""Bands, weights and tangent signs."""

import numpy as np
import ot
import pytest

import rmquantile as rq
from rmquantile.distributions import paper_model


@pytest.mark.parametrize("dims", [(1,), (2,), (1, 1)])
def test_bands_fold_the_caps_levels_and_have_both_their_contours(lopsided, dims):
    y, new = lopsided(dims, 300, 0), lopsided(dims, 2000, 1)
    caps, bands = rq.quantiles(y), rq.quantiles(y, "bands")
    np.testing.assert_allclose(bands.levels, np.abs(2 * caps.levels - 1))
    np.testing.assert_allclose(bands.level(new), np.abs(2 * caps.level(new) - 1))
    assert bands.contains(new, 0.4).mean() == pytest.approx(0.4, abs=0.07)
    pieces = bands.contour(0.4)
    assert len(pieces) == len(caps.contour(0.3)) + len(caps.contour(0.7))
    edges = np.concatenate([caps.level(piece) for piece in pieces])
    assert set(edges.round(4)) == {0.3, 0.7}
    if dims == (1,):
        middles = y.with_vectors(y.manifold.normalize(np.array([p.vectors.sum(0) for p in pieces])))
        assert bands.contains(middles, 0.4).all()
        assert all(np.diff(p.coordinates) % (2 * np.pi) < np.pi for p in pieces)


def test_bands_of_a_regression_survive_saving(tmp_path):
    x, y = rq.distributions.regression_model("TS1").rvs(300, 0)
    rq.quantile_regression(y, x, "knn", k=100, regions="bands").save(tmp_path / "fit")
    local = rq.load(tmp_path / "fit").at(x[0])
    assert local.level(local.median) > 0.99


def test_a_weighted_fit_has_the_levels_of_pots_plan():
    y, weights = paper_model("S2").rvs(60, 0), np.random.default_rng(0).gamma(2, size=60)
    q = rq.quantiles(y, weights=weights)
    fit = q._fit
    costs = y.manifold.cost_matrix(y.vectors, fit.ranking.frame.invert(fit.grid.vectors))
    plan = ot.emd(weights / weights.sum(), [], costs)
    np.testing.assert_allclose(q.levels, plan @ fit.grid.levels / plan.sum(axis=1), atol=1e-6)
    assert np.abs(q.ranks / (q.n_rings + 1) - q.levels).max() <= 0.5 / (q.n_rings + 1) + 1e-9


@pytest.mark.parametrize("weights", [None, np.arange(1.0, 81)])
@pytest.mark.parametrize(
    ("dims", "regions"), [((1,), "caps"), ((3,), "caps"), ((1, 2, 2), "caps"), ((2, 1), "strips")]
)
def test_tangent_signs_are_the_signs_in_an_orthonormal_basis(lopsided, dims, regions, weights):
    q = rq.quantiles(lopsided(dims, 80, 0), regions, weights=weights)
    assert q.tangent_signs.shape == (80, sum(dims))
    np.testing.assert_allclose(q.tangent_signs @ q.tangent_signs.T, q.signs @ q.signs.T, atol=1e-9)
    np.testing.assert_allclose(np.linalg.norm(q.tangent_signs, axis=1), q.ranks > 0)


def test_wide_bands_hold_the_modal_class():
    y = rq.circle(range(0, 360, 45), units="degrees").repeat([40, 24, 5, 1, 0, 1, 5, 24])
    bands = rq.quantiles(y, "bands")
    assert bands.level(y[0]) == pytest.approx(0.6)
    assert bands.contains(y, 0.95).mean() > 0.95
    assert len(bands.contour(0.9)) == 1
