"""The default median, and the regions around it, on untidy samples."""

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from scipy.optimize import minimize

import rmquantile as rq
from rmquantile._quantiles import fit_of


def degrees(angles):
    return rq.circle(angles, units="degrees")


@settings(max_examples=60)
@given(st.integers(5, 200), st.floats(0, 0.4), st.integers(0, 10**6))
def test_on_the_circle_the_median_has_least_mean_distance_and_ranks_count_from_it(n, strays, seed):
    rng = np.random.default_rng(seed)
    angles = np.where(rng.random(n) < strays, rng.uniform(-180, 180, n), rng.gamma(2, 15, n))
    q = rq.quantiles(degrees(angles))
    assume(not fit_of(q).modes)
    offsets = (angles - q.median.coordinates + 180) % 360 - 180
    pairs = np.abs((angles[:, None] - angles + 180) % 360 - 180)
    assert np.abs(offsets).mean() == pytest.approx(pairs.mean(axis=1).min())
    from_middle = np.argsort(np.argsort(offsets)) - (n - 1) / 2
    np.testing.assert_array_equal(q.ranks, np.ceil(np.abs(from_middle)))


@pytest.mark.parametrize("n", [30, 31, 400])
@pytest.mark.parametrize("level", [0.25, 0.5, 0.9])
def test_arcs_are_equal_tailed(n, level):
    angles = np.random.default_rng(n).gamma(3, 8, n)
    (arc,) = rq.quantiles(degrees(angles)).contour(level)
    start, end = (arc.coordinates + 180) % 360 - 180
    tails = np.sum(angles < start), np.sum(angles > end)
    np.testing.assert_allclose(tails, n * (1 - level) / 2, atol=1.01)


def test_rows_tied_with_the_median_leave_the_strays_outside():
    angles = np.repeat([-160, -60, 20, 90, 105, 106, 107, 108, 140], [5, 5, 4, 1, 8, 20, 22, 4, 4])
    q = rq.quantiles(degrees(angles + np.where(abs(angles - 106) > 5, np.arange(73), 0) % 9))
    assert q.median.coordinates == pytest.approx(106)
    assert q.level(q.median) < 0.01
    assert q.level(q.data)[abs(angles - 106) > 5].min() > 0.6


@pytest.mark.parametrize("dims", [(1,), (2,), (1, 1), (2, 1), (20,)])
def test_a_clump_of_strays_is_outermost_and_hardly_moves_the_median(dims):
    manifold, rng = rq.Manifold(dims), np.random.default_rng(0)
    center, other = manifold.uniform(2, rng)
    towards = manifold.log(center, other)
    clump = manifold.exp(center, towards * 2.1 / np.linalg.norm(towards))
    noise = 0.05 / manifold.dim**0.5 * rng.normal(size=(1000, manifold.width))
    vectors = manifold.normalize(np.repeat([center, clump], [900, 100], axis=0) + noise)
    q = rq.quantiles(rq.Points.on(manifold, vectors))
    geodesic = minimize(lambda m: manifold.distance(manifold.normalize(m), vectors).sum(), center).x
    errors = manifold.distance(np.vstack([q.median.vectors, manifold.normalize(geodesic)]), center)
    assert errors[0] < 1.5 * errors[1]
    assert q.level(q.data[900:]).min() > 0.88
    assert q.ranks[900:].min() > q.n_rings / 3


def test_the_median_of_several_modes_is_central_and_among_data():
    y = rq.torus(rq.datasets.proteins()[["phi", "psi"]], units="degrees")
    q = rq.quantiles(y)
    # The α helix, which holds a tenth of all rows within 5° of its middle.
    assert q.median.coordinates[0] == pytest.approx([-63, -42], abs=3)
    close = np.argsort(y.manifold.distance(y.vectors, q.median.vectors))[:50]
    assert np.median(q.level(y[close])) < 0.05


def test_the_median_of_two_equal_modes_is_not_in_the_gap():
    angles = np.random.default_rng(0).normal([0, 100], [2, 4], (50, 2)).ravel()
    q = rq.quantiles(degrees(angles))
    assert q.median.coordinates == pytest.approx(np.median(angles[::2]))
    assert q.level(degrees([50])) > 0.95


def test_regression_has_the_same_default():
    rng = np.random.default_rng(0)
    angles = rng.normal(0, 5, 600) + 120 * (rng.random(600) < 0.1)
    model = rq.quantile_regression(degrees(angles), np.arange(600), "knn", k=600)
    assert model.median([300]).coordinates == pytest.approx(np.median(angles))


@pytest.mark.parametrize("seed", range(3))
def test_the_median_of_a_ring_lies_on_it(seed):
    rng = np.random.default_rng(seed)
    y = rq.latlon(rng.normal(40, 2, 2000), rng.uniform(-180, 180, 2000))
    assert np.degrees(y.manifold.distance(y.vectors, rq.quantiles(y).median.vectors).min()) < 5


@pytest.mark.parametrize(("dim", "width"), [(5, 0.05), (20, 0.5), (60, 0.6)])
def test_one_step_moves_the_median_as_far_from_a_row_as_a_fit_without_it_does(dim, width):
    rng, stepped, refitted = np.random.default_rng(0), [], []
    for _ in range(4):
        vectors = np.column_stack([np.ones(30), rng.normal(0, width, (30, dim))])
        y = rq.sphere(vectors / np.linalg.norm(vectors, axis=1, keepdims=True))
        fit, distance = fit_of(rq.quantiles(y)), y.manifold.distance
        rows = fit.ranking.inverse
        points = fit.ranking.points[rows]
        before = distance(points, fit.median)
        stepped += [distance(points, fit.medians_without(rows, np.full(30, 1 / 30))) - before]
        others = [rq.quantiles(y[np.arange(30) != k]).median.vectors for k in range(30)]
        refitted += [distance(y.vectors, np.vstack(others)) - before]
    assert np.mean(stepped) == pytest.approx(np.mean(refitted), rel=0.25)


def test_a_clump_as_tight_as_the_majority_does_not_take_the_median_in_many_dimensions():
    rng = np.random.default_rng(0)
    for _ in range(40):
        angles = rng.normal(0, 2, (17, 16)) + 90 * (np.arange(17) < 6)[:, None]
        y = rq.torus(angles, "degrees")
        assert y.manifold.distance(rq.quantiles(y).median.vectors, y.manifold.pole) < 0.2
