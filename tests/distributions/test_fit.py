"""Maximum likelihood against SciPy, a general optimiser, and changes of coordinates."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import optimize, special, stats

import rmquantile as rq
from rmquantile.distributions import (
    BivariateSine,
    FitError,
    ProductFamily,
    Uniform,
    VonMises,
    VonMisesFisher,
    paper_model,
)

seeds = st.integers(0, 2**32)


@given(st.sampled_from([1, 2, 3, 9, 30]), st.floats(-2, 7.5), seeds)
def test_von_mises_fisher_fit_matches_scipy(p, exponent, seed):
    y = VonMisesFisher(np.eye(p + 1)[0], 10**exponent).rvs(40, seed)
    mu, kappa = stats.vonmises_fisher.fit(y.vectors)
    fitted = VonMisesFisher.fit(y)
    assert_allclose(fitted.mu.vectors[0], mu, atol=1e-12)
    assert fitted.kappa == pytest.approx(kappa, rel=1e-6)


def test_balanced_points_have_no_concentration():
    assert VonMises.fit(rq.circle([0, 90, 180, 270], "degrees")).kappa < 1e-12


@pytest.mark.parametrize(
    "law",
    [
        paper_model("T2"),
        paper_model("T3"),
        paper_model("Tb"),
        Uniform([1, 1]),
        BivariateSine([1, 2], (0.5, 0.5), -8, "radians"),
    ],
    ids=repr,
)
def test_no_search_from_random_starts_beats_the_sine_fit(law):
    check_against_random_starts(law.rvs(60, rng=0), 4)


@pytest.mark.parametrize(("n", "seed"), [(6, 1202), (8, 3454)])
def test_the_sine_fit_finds_the_highest_of_several_peaks(n, seed):
    angles = np.random.default_rng(seed).uniform(0, 2 * np.pi, (n, 2))
    check_against_random_starts(rq.torus(angles, "radians", resolution=0), 12)


def check_against_random_starts(y, count):
    angles = np.arctan2(y.vectors[:, 1::2], y.vectors[:, ::2])
    mesh = np.indices((32, 32)).reshape(2, -1).T * np.pi / 16

    def loss(theta):
        def exponent(offsets):
            return np.cos(offsets) @ theta[2:4] + theta[4] * np.sin(offsets).prod(axis=1)

        constant = special.logsumexp(exponent(mesh)) + 2 * np.log(np.pi / 16)
        return constant - exponent(angles - theta[:2]).mean()

    starts = np.random.default_rng(1).uniform(-2, 2, (count, 5))
    best = min(optimize.minimize(loss, start).fun for start in starts)
    assert -BivariateSine.fit(y).logpdf(y).mean() == pytest.approx(best, abs=1e-6)


@given(st.floats(-1, 5), st.floats(-2, 2), seeds)
def test_sine_fit_beats_the_truth_and_follows_the_coordinates(exponent, ratio, seed):
    kappa = 10**exponent
    law = BivariateSine([30, 200], (kappa, kappa / 2), ratio * kappa, "degrees")
    y = law.rvs(50, seed)
    height = BivariateSine.fit(y).logpdf(y)
    assert height.sum() >= law.logpdf(y).sum()
    moved = rq.torus(y.coordinates[:, ::-1] * [1, -1] / 15 + [3, 7], "hours")
    assert_allclose(BivariateSine.fit(moved).logpdf(moved), height, atol=5e-3)


def test_product_family_fits_each_factor_alone():
    parts = [paper_model(name).rvs(50, rng=k) for k, name in enumerate(["S1", "T2", "Ta"])]
    y = rq.product(*parts)
    fitted = ProductFamily(VonMisesFisher, BivariateSine, VonMises, Uniform(1)).fit(y)
    alone = zip([VonMisesFisher, BivariateSine, VonMises], [*parts[:2], y.factor(3)], strict=True)
    expected = sum(family.fit(part).logpdf(part) for family, part in alone) - np.log(2 * np.pi)
    assert_allclose(fitted.logpdf(y), expected)
    assert fitted.rvs(2).manifold == y.manifold


def test_missing_rows_follow_nan_policy():
    y = rq.circle([10, np.nan, 30, 80], "degrees")
    with pytest.raises(rq.RowError, match="row 1"):
        VonMises.fit(y)
    assert VonMises.fit(y, nan_policy="omit").kappa == VonMises.fit(y[[0, 2, 3]]).kappa


@pytest.mark.parametrize(
    ("family", "points"),
    [
        (VonMises, rq.circle([5], "hours")),
        (VonMises, rq.circle([5] * 9, "hours")),
        (VonMisesFisher, rq.latlon([90] * 3, [0, 10, 20])),
        (BivariateSine, rq.torus([[1, 2]] * 9, "hours")),
        (BivariateSine, rq.torus([[1, 2], [3, 5]] * 9, "hours")),
        (BivariateSine, rq.torus([[k, 2] for k in range(9)], "hours")),
        (ProductFamily(VonMises, VonMises), rq.torus([[k, 2] for k in range(9)], "hours")),
    ],
)
def test_a_likelihood_without_a_maximum_is_refused(family, points):
    with pytest.raises(FitError, match="cannot be fitted"):
        family.fit(points)


@pytest.mark.parametrize(
    "family", [VonMises, VonMisesFisher, BivariateSine, ProductFamily(VonMises)]
)
def test_a_family_on_another_space_is_refused(family):
    with pytest.raises(ValueError, match="cannot be fitted on S² × S¹"):
        family.fit(Uniform([2, 1]).rvs(10, rng=0))


@pytest.mark.parametrize(
    ("family", "dims"),
    [
        (rq.distributions.VonMises, (1,)),
        (rq.distributions.VonMisesFisher, (3,)),
        (rq.distributions.BivariateSine, (1, 1)),
        (rq.distributions.ProductFamily(*[rq.distributions.VonMisesFisher] * 2), (2, 1)),
    ],
)
def test_whole_weights_fit_as_repeated_rows_do(family, dims):
    manifold, rng = rq.Manifold(dims), np.random.default_rng(0)
    y = rq.Points.on(manifold, manifold.normalize(1 + rng.normal(size=(40, manifold.width))))
    counts = rng.integers(4, size=40)
    weighted, repeated = family.fit(y, weights=counts / 7), family.fit(y.repeat(counts))
    np.testing.assert_allclose(weighted.logpdf(y), repeated.logpdf(y), atol=1e-6)
    with pytest.raises(rq.RowError, match="weights has missing values in row 0"):
        family.fit(y, weights=[np.nan, *counts[1:]])
