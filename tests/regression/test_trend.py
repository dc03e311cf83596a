"""The moving centre, on ordinary samples whose answers are known."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.signal import lfilter

import rmquantile as rq
from rmquantile.distributions import regression_model


def degrees(angles):
    return rq.circle((np.asarray(angles) + 180) % 360 - 180, units="degrees")


@pytest.mark.parametrize(("cycles", "idle"), [(8, 0), (4, 1), (4, 5)])
def test_fast_cycles_are_followed_among_idle_covariates(cycles, idle):
    rng = np.random.default_rng(0)
    x = rng.random((2000, 1 + idle))
    m = rq.quantile_regression(
        degrees(40 * np.sin(2 * np.pi * cycles * x[:, 0]) + rng.normal(0, 5, 2000)), x
    )
    peak = m.at([1.25 / cycles] + [0.5] * idle)
    assert peak.median.coordinates == pytest.approx(40, abs=3)
    assert np.ptp(peak.contour(0.9)[0].coordinates) == pytest.approx(2 * 1.645 * 5, rel=0.15)


def test_a_line_through_doses_does_not_lag_at_the_ends():
    dose = np.repeat(np.arange(8), 8)
    y = degrees(20 + 40 * dose + np.random.default_rng(0).normal(0, 5, 64))
    medians = rq.quantile_regression(y, dose).median([0, 3.5, 7]).coordinates
    np.testing.assert_allclose(medians % 360, [20, 160, 300], atol=3)


def test_a_wild_covariate_and_stray_responses_leave_the_trend_alone():
    rng = np.random.default_rng(0)
    x = rng.random((400, 2))
    angles = np.where(rng.random(400) < 0.15, 170, 60 * x[:, 0] + rng.normal(0, 4, 400))
    x[7, 0] = 9999
    for weights in ("kernel", "knn"):
        medians = rq.quantile_regression(degrees(angles), x, weights).median(
            [[0.05, 0.5], [0.95, 0.5]]
        )
        np.testing.assert_allclose(medians.coordinates, [3, 57], atol=2.5)


def test_the_rarer_value_of_a_binary_covariate_gets_its_own_answer():
    x = np.arange(1000) < 19
    y = degrees(50 * x + np.random.default_rng(0).normal(0, 5, 1000))
    for column, at in ((x, [False, True]), (1.0 * x, [0, 1])):
        np.testing.assert_allclose(
            rq.quantile_regression(y, column).median(at).coordinates, [0, 50], atol=3
        )


def test_the_summer_winds_at_night_have_an_arc():
    winds = rq.datasets.winds().dropna(subset="jfk_direction")
    winds = winds[winds.time.dt.month.between(6, 8)]
    m = rq.quantile_regression(degrees(winds.jfk_direction), rq.circle(winds.hour, "hours"))
    night = m.at(rq.circle(3, "hours"))
    assert 1 <= len(night.contour(0.9)) <= 2
    assert night.contains(degrees(np.arange(0.5, 360)), 0.9).mean() < 0.9


@pytest.mark.parametrize("name", ["TR1", "SR", "TS1"])
def test_many_pairs_get_the_levels_of_their_own_regions(name):
    x, y = regression_model(name).rvs(830, 0)
    m = rq.quantile_regression(y[:800], x[:800])
    singly = [m.at(x[k]).level(y[k])[0] for k in range(800, 812)]
    np.testing.assert_allclose(m.level(y[800:812], x[800:812]), singly, atol=1e-6)
    np.testing.assert_allclose(m.at(x[800]).median.vectors, m.median(x[800:801]).vectors, atol=1e-9)


def test_a_trend_is_followed_only_where_it_helps():
    rng = np.random.default_rng(0)
    x, noise = rng.random(600), rng.normal(0, 4, 600)
    assert rq.quantile_regression(degrees(90 * x + noise), x).trend
    assert not rq.quantile_regression(degrees(noise), x).trend
    assert not rq.quantile_regression(degrees(noise + 100 * (rng.random(600) < x)), x).trend
    assert rq.quantile_regression(degrees(noise), x, trend=True).trend


@pytest.mark.parametrize("design", ["clusters", "serial"])
def test_dependent_rows_do_not_lure_the_trend_into_their_own_wiggles(design):
    rng, x = np.random.default_rng(0), np.arange(1600)
    y = degrees(np.repeat(rng.normal(0, 10, 100), 16) + rng.normal(0, 2, 1600))
    assert rq.quantile_regression(y, x).trend_bandwidth[0] < 0.1
    m = rq.quantile_regression(y, x, **{design: x // 16 if design == "clusters" else True})
    assert m.at(800).contains(degrees(rng.normal(0, 10.2, 2000)), 0.9).mean() > 0.82


@pytest.mark.parametrize("space", ["axes", "rotations", "cylinder"])
def test_the_trend_is_followed_on_every_kind_of_factor(space):
    rng = np.random.default_rng(0)

    def draw(x, sd):
        a, b, c = rng.normal(0, sd, (3, len(x))) + np.array([[150], [0], [0]]) * x
        if space == "axes":
            return rq.decinc(a, b, axial=True)
        if space == "rotations":
            return rq.rotations(np.column_stack([a, b, c]), euler="ZYX", units="degrees")
        return rq.product(degrees(a), rq.real(1000 * (b + 50 * x)))

    x, at = rng.random(400), np.array([0.02, 0.5, 0.98])
    m = rq.quantile_regression(draw(x, 3), x)
    errors = m.manifold.factor_distances(m.median(at).vectors, draw(at, 0).vectors)
    assert (errors < ([0.03, 1500] if space == "cylinder" else 0.04)).all()
    new = rng.random(1500)
    assert m.contains(draw(new, 3), new, 0.9).mean() == pytest.approx(0.9, abs=0.05)
    assert m.at(0.3).contains(draw(np.full(1500, 0.3), 3), 0.9).mean() == pytest.approx(
        0.9, abs=0.06
    )


@settings(max_examples=15)
@given(st.integers(3, 40), st.sampled_from([1, 45]), st.integers(1, 5), st.integers(0, 1000))
def test_tiny_tied_samples_answer_at_their_own_rows(n, step, values, seed):
    rng = np.random.default_rng(seed)
    x = rng.integers(values, size=(n, 2))
    y = degrees(np.round((30 * x[:, 0] + rng.normal(0, 10, n)) / step) * step)
    m = rq.quantile_regression(y, x)
    assert not m.median(x).missing.any()
    assert np.all((m.level(y, x) >= 0) & (m.level(y, x) <= 1))
    assert "Loss without it" in m.summary()


def test_the_summary_says_which_covariates_matter():
    rng = np.random.default_rng(0)
    x = pd.DataFrame(rng.random((800, 3)), columns=["shift", "spread", "idle"])
    y = degrees(90 * x["shift"] + rng.normal(0, 1, 800) * 12 ** x["spread"])
    lines = rq.quantile_regression(y, x).summary().splitlines()[-3:]
    shift, spread, idle = (float(line.split()[2].rstrip("%")) for line in lines)
    assert shift > 20 > spread > 1 > abs(idle)


@pytest.mark.parametrize(("n", "cycles"), [(720, 30), (2000, 150), (8760, 365)])
def test_many_cycles_are_not_averaged_away(n, cycles):
    x = np.arange(n)
    truth = 40 * np.sin(2 * np.pi * cycles * x / n)
    m = rq.quantile_regression(degrees(truth + np.random.default_rng(1).normal(0, 10, n)), x)
    # A flat curve would miss by 28°.
    assert np.std(m.median(x[50:150:3]).coordinates - truth[50:150:3]) < 10


@pytest.mark.parametrize(("n", "cycles"), [(600, 100), (40_000, 3000), (100_000, 20_000)])
@pytest.mark.parametrize("regular", [True, False])
def test_cycles_too_fine_to_follow_are_refused(n, cycles, regular):
    rng = np.random.default_rng(0)
    t = np.arange(n) / n if regular else rng.random(n)
    y = degrees(60 * t + 40 * np.sin(2 * np.pi * cycles * t) + rng.normal(0, 10, n))
    with pytest.raises(ValueError, match="cycles along time that are too fine"):
        rq.quantile_regression(y, pd.DataFrame({"idle": rng.random(n), "time": t}))


def test_such_cycles_are_followed_by_their_phase():
    t = np.arange(3000)
    y = degrees(
        t / 50 + 40 * np.sin(2 * np.pi * t / 4.7) + np.random.default_rng(0).normal(0, 5, 3000)
    )
    m = rq.quantile_regression(y, (t, rq.circle(360 * t / 4.7 % 360, "degrees")))
    assert m.at((1500, rq.circle(90, "degrees"))).median.coordinates == pytest.approx(70, abs=3)


@pytest.mark.parametrize(("n", "memory"), [(300, 0.5), (3000, 0.8), (30_000, 0.6)])
def test_a_series_with_memory_but_no_cycle_is_not_refused(n, memory):
    angles = lfilter([1], [1, -memory], np.random.default_rng(0).normal(0, 8, n))
    m = rq.quantile_regression(degrees(angles), np.arange(n))
    assert abs(m.at(n // 2).median.coordinates) < 30


@pytest.mark.parametrize("seed", range(3))
def test_covariates_that_matter_only_jointly_are_found(seed):
    rng = np.random.default_rng(seed)
    x = rng.uniform(-1, 1, (400, 6))
    m = rq.quantile_regression(degrees(60 * x[:, 1] * x[:, 3] + rng.normal(0, 5, 400)), x)
    np.testing.assert_array_equal(np.flatnonzero(m.trend_bandwidth < 1000), [1, 3])
    assert m.median([[0, 0.7, 0, -0.7, 0, 0]]).coordinates == pytest.approx(-29.4, abs=5)


def test_with_no_trend_the_median_is_nearly_as_steady_as_the_mean():
    samples = np.random.default_rng(0).normal(0, 5, (60, 55))
    medians = [rq.quantile_regression(degrees(a), np.arange(55)).median(27) for a in samples]
    errors = np.array([median.coordinates for median in medians])
    # The plain median has 1.57 times the mean's variance.
    assert np.mean(errors**2) < 1.25 * np.mean(samples.mean(axis=1) ** 2)


def test_two_even_modes_are_not_moved_towards_a_centre():
    rng = np.random.default_rng(0)
    x, at = rng.random(400), np.linspace(0.05, 0.95, 19)
    angles = 90 * (rng.random(400) < x) + rng.normal(0, 3, 400)
    m = rq.quantile_regression(rq.latlon(rng.normal(0, 3, 400), angles), x)
    for regions in m.sweep(at):
        assert np.isin(regions.data.vectors[:, 0].round(9), m.y.vectors[:, 0].round(9)).all()
        assert m.manifold.distance(regions.median.vectors, m.y.vectors).min() < np.radians(3)


def test_a_centre_that_crosses_from_one_mode_to_another_is_seldom_followed():
    rng, followed = np.random.default_rng(0), 0
    for x in rng.random((32, 1500)):
        path = np.where(rng.random(1500) < 0.85 * x, 114 - 56 * x, 56 * x - 28)
        followed += rq.quantile_regression(degrees(rng.normal(path, 6 * 2**x)), x).trend
    # Taken all together, the rows look like one mode in a quarter of the samples.
    assert followed <= 2


def test_planes_in_blocks_are_those_of_all_cells_at_once(monkeypatch):
    from rmquantile._regression import blocks, planes

    rng = np.random.default_rng(0)
    x = rng.random(900)
    y = degrees(40 * np.sin(2 * np.pi * 25 * x) + rng.normal(0, 5, 900))
    trend = rq.quantile_regression(y, x)._estimator.movement.trend
    whole = trend.held_out_centers
    monkeypatch.setattr(blocks, "DENSE_CELLS", 0)
    fit = planes.LocalLinear(trend.pairs, trend.weights, trend.radii, fitted=True)
    apart = y.manifold.distance(fit.held_out_centers(trend.radii), whole)
    assert len(fit._blocks) > 2
    assert np.degrees(np.quantile(apart, 0.9)) < 0.3


def test_thinned_windows_give_nearly_the_levels_of_whole_ones(drifting):
    rng = np.random.default_rng(0)
    x = rng.random(15_000)
    m = rq.quantile_regression(drifting(x, rng)[0], x, bandwidth=1.5, trend=False)
    # At an anchor, thinning is the only difference.
    anchors = x[np.isin(m._weights.places[:, 0], m._estimator._anchors.places)]
    at = np.full(200, anchors[np.abs(anchors - 0.5).argmin()])
    new = drifting(at, rng)[0]
    assert len(m.at(at[0]).data) > 12_000
    assert 0 < np.abs(m.level(new, at) - m.level(new, at, exact=True)).mean() < 0.02


def test_a_line_through_a_few_repeated_values_is_found_straight():
    rng, x = np.random.default_rng(0), np.arange(8).repeat(300)
    fits = [rq.quantile_regression(degrees(rng.normal(5 * x, 5)), x) for _ in range(10)]
    assert sum(m.trend_bandwidth[0] >= 2 and m.bandwidth[0] == 1000 for m in fits) >= 8
