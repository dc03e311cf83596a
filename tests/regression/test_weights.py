"""Weights and weighted plans, against the paper's formulas, `quantiles` and POT."""

import numpy as np
import ot
import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import rmquantile as rq
from rmquantile.distributions import regression_model


def weights_by_row(regions, y):
    """Spread the weights of a local fit over the rows of y, whose responses are distinct."""
    same = (y.vectors[:, None] == regions.data.vectors).all(axis=2)
    return same @ regions.weights


@pytest.mark.parametrize("dims", [(1,), (2,), (1, 1), (2, 1)])
@pytest.mark.parametrize("regions", ["caps", "strips"])
def test_equal_weights_give_quantiles(dims, regions):
    manifold = rq.Manifold(dims)
    y = rq.Points.on(manifold, manifold.normalize(manifold.uniform(520, 0) + 0.6))
    q = rq.quantiles(y[:320], regions)
    for options in ({"weights": "knn", "k": 320}, {"weights": lambda x0, x: np.ones(320)}):
        local = rq.quantile_regression(
            y[:320], np.arange(320), regions=regions, trend=False, **options
        ).at(7)
        np.testing.assert_allclose(local.level(y), q.level(y), atol=1e-8)
        np.testing.assert_allclose(local.median.vectors, q.median.vectors, atol=1e-8)


@pytest.mark.parametrize("name", ["TS1", "TS3", "SS2", "TR1", "SR"])
@pytest.mark.parametrize("options", [{"bandwidth": 0.6}, {"weights": "knn", "k": 150}])
def test_weighted_plans_cost_what_pots_do(name, options):
    model = regression_model(name)
    x, y = model.rvs(1000, 0)
    local = rq.quantile_regression(y, x, regions=model.regions, n_grid=301, **options).at(x[0])
    fit = local._fit
    costs = y.manifold.cost_matrix(fit.ranking.points, fit.grid.vectors)
    ours = costs[fit.ranking.plan.rows, fit.ranking.plan.columns] @ fit.ranking.plan.mass
    costs = y.manifold.cost_matrix(fit.ranking.frame.apply(local.data.vectors), fit.grid.vectors)
    assert ours == pytest.approx(ot.emd2(local.weights, [], costs, numItermax=10**8), abs=1e-9)


def test_kernel_weights_follow_equation_4_8_for_mixed_covariates(sample):
    y, speed = (part[:300] for part in sample)
    hour = np.random.default_rng(1).uniform(0, 24, 300)
    m = rq.quantile_regression(
        y, (rq.circle(hour, units="hours"), speed), bandwidth=[1.5, 0.8], trend=False
    )
    arcs = np.abs((hour - 23 + 12) % 24 - 12) * np.pi / 12
    squares = (arcs / 1.5) ** 2 + ((speed - 0.4) / speed.std() / 0.8) ** 2
    expected = np.exp(-squares) * (squares <= 1)
    local = m.at((rq.circle(345, units="degrees"), 0.4))
    np.testing.assert_allclose(weights_by_row(local, y), expected / expected.sum())
    assert local.n_rings * local.n_rays + local.n_center == round(1 / np.sum(local.weights**2))


def test_neighbours_follow_equation_4_7_on_the_sphere():
    x, y = regression_model("TS1").rvs(300, 0)
    nearest = np.argsort(-x.vectors @ x.vectors[5])[:40]
    local = rq.quantile_regression(y, x, "knn", k=40, trend=False).at(x[5])
    np.testing.assert_allclose(weights_by_row(local, y), np.isin(np.arange(300), nearest) / 40)


@given(st.integers(3, 120), st.integers(0, 23))
def test_neighbours_at_equal_distance_share_the_weight(sample, k, hour):
    y, hours = sample[0][:120], np.arange(120) % 24
    m = rq.quantile_regression(y, rq.circle(hours, units="hours"), "knn", k=k, trend=False)
    gaps = np.abs((hours - hour + 12) % 24 - 12)
    edge = np.sort(gaps)[k - 1]
    expected = (gaps < edge) + (gaps == edge) * (k - np.sum(gaps < edge)) / np.sum(gaps == edge)
    local = m.at(rq.circle(hour, units="hours"))
    np.testing.assert_allclose(weights_by_row(local, y), expected / k)


def test_a_weight_function_serves_any_metric_space(sample):
    y = sample[0][:200]
    words = [format(k, "08b") for k in range(200)]

    def hamming(x0, x):
        return [10.0 ** -sum(a != b for a, b in zip(x0, word, strict=True)) for word in x]

    m = rq.quantile_regression(y, words, hamming)
    expected = np.array(hamming(words[3], words))
    np.testing.assert_allclose(weights_by_row(m.at(words[3]), y), expected / expected.sum())
    singly = [m.at(words[k]).level(y[k + 50])[0] for k in (3, 9)]
    np.testing.assert_array_equal(
        m.level(y[[53, 59, 53]], ["00000011", "00001001", "00000011"])[:2], singly
    )


def test_weights_over_many_decades_give_sound_levels(sample):
    y, x = sample
    local = rq.quantile_regression(y, x, lambda x0, x: np.exp(-(((x - x0) / 0.02) ** 2))).at(0.5)
    assert local.weights.min() < 1e-10
    assert local.weights @ local.level(local.data) == pytest.approx(0.5, abs=0.02)


@pytest.mark.parametrize(
    ("regions", "n_grid", "n_center"), [("caps", 2001, 1), ("strips", 2024, 24)]
)
def test_the_papers_grids(sample, regions, n_grid, n_center):
    options = {"regions": regions, "n_grid": n_grid, "n_rings": 20, "n_rays": 100}
    local = rq.quantile_regression(*sample, bandwidth=0.5, **options).at(0.5)
    assert (local.n_rings, local.n_rays, local.n_center) == (20, 100, n_center)


@pytest.mark.parametrize("weights", ["kernel", "knn"])
def test_units_zero_direction_and_row_order_change_nothing(sample, weights):
    y, dose = sample[0], np.round(sample[1] * 30)
    hours, rows = np.arange(1500) % 24, np.random.default_rng(0).permutation(1500)

    def plain(rows):
        return rq.circle(hours[rows], units="hours"), dose[rows]

    def converted(rows):
        return rq.circle(37 - 15 * hours[rows], units="degrees"), 1000 * dose[rows] + 273

    m = rq.quantile_regression(y, plain(slice(None)), weights)
    other = rq.quantile_regression(y[rows], converted(rows), weights)
    assert (other.k or other.bandwidth) == pytest.approx(m.k or m.bandwidth, rel=1e-5)
    new = y.with_vectors(y.manifold.normalize(y.vectors[:3] + 0.03))
    np.testing.assert_allclose(
        other.level(new, converted(slice(3))), m.level(new, plain(slice(3))), atol=1e-6
    )


def test_tables_of_every_kind_are_matched_by_name(sample):
    y, x = sample
    columns = {"dose": x, "age": np.arange(1500) % 50}
    m = rq.quantile_regression(y, pd.DataFrame(columns).convert_dtypes(), bandwidth=0.7)
    expected = m.at([0.5, 20]).weights
    backwards = {"age": [20], "dose": [0.5]}
    for x0 in (
        pd.DataFrame(backwards),
        pd.DataFrame(backwards).iloc[0],
        pl.DataFrame(backwards),
        (0.5, 20),
        np.array([[0.5, 20]]),
    ):
        np.testing.assert_array_equal(m.at(x0).weights, expected)
    assert m.x.names == ("dose", "age")
    with pytest.raises(ValueError, match="must have the columns"):
        m.at(pd.DataFrame({"dose": [0.5], "weight": [20]}))
