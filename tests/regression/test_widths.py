"""Regions that widen with the spread, and with the error of the centre."""

import io

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import norm

import rmquantile as rq
from rmquantile._regression.dilation import dilate


def degrees(angles):
    return rq.circle((np.asarray(angles) + 180) % 360 - 180, units="degrees")


def test_regions_cover_at_the_thin_end_of_a_skewed_covariate():
    rng, covered = np.random.default_rng(0), []
    for _ in range(20):
        x = np.sort(rng.beta(1, 3, 300))
        truth = 25 * np.sin(8 * np.pi * x)
        m = rq.quantile_regression(degrees(truth + rng.normal(0, 5, 300)), x)
        ends = np.array([m.at(x[k]).contour(0.9)[0].coordinates - truth[k] for k in (150, -1)])
        covered.append(np.diff(norm.cdf(ends / 5))[:, 0])
    # Regions of one width cover under 60% at the end.
    middle, end = np.mean(covered, axis=0)
    assert middle == pytest.approx(0.9, abs=0.025)
    assert end == pytest.approx(0.9, abs=0.07)


@pytest.mark.parametrize("slope", [0, 90])
def test_regions_follow_the_spread_out_to_the_edges(slope):
    rng = np.random.default_rng(0)
    x = rng.random(1000)
    m = rq.quantile_regression(degrees(slope * x + rng.normal(0, 2 * 5**x)), x)
    widths = [np.ptp(regions.contour(0.9)[0].coordinates) for regions in m.sweep([0, 0.5, 1])]
    np.testing.assert_allclose(widths, 2 * 1.645 * 2 * 5 ** np.array([0, 0.5, 1]), rtol=0.15)
    assert m.trend == bool(slope)
    assert "rescaled along x" in m.summary()


@pytest.mark.parametrize("scatter", [3, 1000], ids=["a second mode", "strays"])
def test_strays_that_grow_more_frequent_do_not_pass_for_a_growing_spread(scatter):
    rng, ratios = np.random.default_rng(0), []
    for x in rng.beta(1, 3, (12, 300)):
        others = rng.random(300) < 0.6 * x
        y = degrees(60 * x + np.where(others, rng.normal(90, scatter, 300), rng.normal(0, 3, 300)))
        movement = rq.quantile_regression(y, x, trend=True)._estimator.movement
        spreads = movement.trend.spread(movement.trend.pairs.places)
        ratios.append(spreads.max() / spreads.min())
    assert np.median(ratios) < 1.2


@pytest.mark.parametrize(
    ("sd", "at"),
    [
        (lambda x: 1 + 20 * x, [0, 0.03, 0.5, 1]),
        (lambda x: np.sqrt(400 - 398 * x), [0, 0.5, 0.9, 0.98]),
        (lambda x: 1 + 30 * np.abs(x - 0.4), [0, 0.3, 0.45, 1]),
        (lambda x: np.where(x < 0.3, 3, 12), [0, 0.2, 0.4, 1]),
    ],
    ids=["line", "root", "dip", "step"],
)
def test_regions_hold_their_share_whatever_the_shape_of_the_spread(sd, at):
    rng, covered = np.random.default_rng(0), []
    new = np.repeat(at, 200).astype(float)
    draws = degrees(60 * new + sd(new) * np.tile(norm.ppf((np.arange(200) + 0.5) / 200), 4))
    for x in rng.random((8, 600)):
        m = rq.quantile_regression(degrees(60 * x + rng.normal(0, sd(x))), x)
        covered.append(m.contains(draws, new, 0.5).reshape(4, -1).mean(axis=1))
    np.testing.assert_allclose(np.mean(covered, axis=0), 0.5, atol=0.07)


@pytest.mark.parametrize("space", ["sphere", "axes", "cylinder"])
def test_all_that_widened_regions_say_agrees(space):
    rng = np.random.default_rng(0)

    def draw(x):
        a, b = rng.normal(0, 3 * 4**x, (2, len(x))) + np.outer([50, 0], x)
        if space == "cylinder":
            return rq.product(rq.real(1000 * b), degrees(a))
        return rq.decinc(a % 360, b, axial=space == "axes")

    x, at, file = rng.random(1000), np.full(2000, 0.97), io.BytesIO()
    m, new = rq.quantile_regression(draw(x), x), draw(at)
    regions, levels = m.at(0.97), m.level(new, at)
    assert np.mean(levels <= 0.9) == pytest.approx(0.9, abs=0.06)
    np.testing.assert_allclose(regions.level(new), levels, atol=1e-6)
    np.testing.assert_allclose(regions.level(regions.contour(0.8)[0]), 0.8, atol=0.005)
    assert m.manifold.distance(regions.median.vectors, m.median(0.97).vectors) < 1e-6
    assert regions.contains(regions.data, 0.5).mean() == pytest.approx(0.5, abs=0.06)
    back = regions.level(regions.ppf(regions.cdf(new)))
    assert np.abs(back - levels).mean() < 0.1
    m.save(file)
    np.testing.assert_allclose(rq.load(file).level(new, at), levels, atol=1e-9)


def test_each_factor_follows_its_own_spread():
    rng, file, covered = np.random.default_rng(0), io.BytesIO(), []

    def draw(x):
        return rq.product(degrees(rng.normal(0, 40 * 0.25**x)), rq.real(rng.normal(0, 1 + 4 * x)))

    at = np.repeat([0.02, 0.5, 0.98], 500)
    for x in rng.random((8, 300)):
        m, new = rq.quantile_regression(draw(x), x), draw(at)
        covered.append(m.contains(new, at, 0.9).reshape(3, -1).mean(axis=1))
    # One width for both factors covers under 80% at the first place.
    np.testing.assert_allclose(np.mean(covered, axis=0), 0.9, atol=0.055)
    m.save(file)
    np.testing.assert_allclose(rq.load(file).level(new, at), m.level(new, at), atol=1e-9)


def test_the_summary_measures_the_widened_region():
    rng = np.random.default_rng(0)
    x = rng.random(500)
    regions = rq.quantile_regression(degrees(rng.normal(0, 3 * 8**x)), x).at(1)
    share = float(regions.summary().splitlines()[-2].split()[-1].rstrip("%"))
    assert share == pytest.approx(np.ptp(regions.contour(0.9)[0].coordinates) / 3.6, abs=0.2)


@settings(max_examples=25)
@given(st.floats(0.05, 20), st.integers(0, 1000))
def test_a_dilation_scales_short_distances_and_can_be_undone(ratio, seed):
    parts = rq.circle(0, "degrees"), rq.decinc(0, 0, axial=True), rq.real([0]), rq.latlon(0, 0)
    manifold, by = rq.product(*parts).manifold, np.array([ratio, ratio**0.5, 1 / ratio, 1])
    about, *points = manifold.uniform(20, seed)
    # Shrinking comes first, since a long stretch rounds far points to the antipode.
    there = dilate(manifold, np.array(points), about, np.minimum(by, 1 / by))
    back = dilate(manifold, there, about, np.maximum(by, 1 / by))
    assert manifold.distance(back, np.array(points)).max() < 1e-6
    close = manifold.exp(about, 1e-4 * manifold.log(about, np.array(points)))
    after = manifold.factor_distances(about, dilate(manifold, close, about, by))
    expected = manifold.factor_distances(about, close) * by
    np.testing.assert_allclose(after, expected, rtol=1e-3, atol=1e-9)


@pytest.mark.parametrize("sense", [1, -1])
def test_a_trend_in_the_logarithm_of_a_skewed_covariate_is_followed_to_its_ends(sense):
    rng, covered, file = np.random.default_rng(0), [], io.BytesIO()
    for _ in range(6):
        dose = np.sort(rng.lognormal(0, 1.5, 400))
        x, truth = sense * 1000 * dose, 20 * np.log(dose)
        m = rq.quantile_regression(degrees(truth + rng.normal(0, 3, 400)), x)
        ends = np.repeat(np.r_[:10, 390:400], 50)
        covered.append(m.contains(degrees(truth[ends] + rng.normal(0, 3, 1000)), x[ends], 0.9))
        np.testing.assert_allclose(m.median(x[:10]).coordinates, truth[:10], atol=10)
    np.testing.assert_allclose(np.reshape(covered, (6, 2, -1)).mean(axis=(0, 2)), 0.9, atol=0.06)
    assert "on a log scale" in m.summary()
    m.save(file)
    np.testing.assert_allclose(rq.load(file).median(x[:3]).vectors, m.median(x[:3]).vectors)


def test_a_line_in_a_skewed_covariate_stays_on_its_own_scale():
    rng = np.random.default_rng(0)
    x = rng.lognormal(0, 1.2, 400)
    m = rq.quantile_regression(degrees(5 * x + rng.normal(0, 3, 400)), x)
    assert "log scale" not in m.summary()


def test_a_few_rows_that_agree_by_chance_do_not_narrow_their_category():
    rng = np.random.default_rng(0)
    few = np.arange(400) < 5
    y = degrees(40 * few + rng.normal(0, np.where(few, 1.5, 4)))
    m = rq.quantile_regression(y, np.where(few, "b", "a"))
    widths = [np.ptp(regions.contour(0.9)[0].coordinates) for regions in m.sweep(["a", "b"])]
    assert widths[1] > 0.9 * widths[0]


def test_idle_covariates_do_not_hide_a_spread_that_grows_along_the_trend():
    rng, growths = np.random.default_rng(0), []
    for x in rng.random((30, 300, 6)):
        y = degrees(60 * x[:, 0] + rng.normal(0, 4 * 1.75 ** x[:, 0]))
        ends = rq.quantile_regression(y, x).sweep([[0.05] + [0.5] * 5, [0.95] + [0.5] * 5])
        growths.append(np.diff(np.log([np.ptp(end.contour(0.9)[0].coordinates) for end in ends])))
    assert np.mean(growths) > 0.8 * 0.9 * np.log(1.75)
