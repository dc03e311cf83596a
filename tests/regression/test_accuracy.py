"""Coverage, tuning and the scoring of many pairs, against closed forms and held-out data."""

import numpy as np
import pytest
from joblib import parallel_config

import rmquantile as rq
from rmquantile.distributions import regression_model

LEVELS = np.array([0.5, 0.8, 0.9])


def errors(drifting, n, points):
    """Return the worst coverage error and the mean level error at each x."""
    rng = np.random.default_rng(1)
    x = rng.random(n)
    m = rq.quantile_regression(drifting(x, rng)[0], x)
    found = []
    for x0 in points:
        new, exact = drifting(np.full(10_000, x0), rng)
        levels = m.at(x0).level(new)
        coverage = np.mean(levels[:, None] <= LEVELS, axis=0)
        found.append((np.abs(coverage - LEVELS).max(), np.abs(levels - exact).mean()))
    return np.transpose(found)


def test_conditional_coverage_and_levels_match_the_closed_form(drifting):
    points = (0.1, 0.3, 0.5, 0.7, 0.9)
    coverage, level = errors(drifting, 10_000, points)
    assert coverage.max() < 0.04
    assert level.max() < 0.06
    assert level.mean() < 0.7 * errors(drifting, 1000, points)[1].mean()


def test_the_median_curve_follows_the_centre(sample):
    x = np.linspace(0.15, 0.85, 8)
    medians = rq.quantile_regression(*sample).median(x)
    assert (
        np.arccos(medians.vectors[:, 0] * np.cos(x) + medians.vectors[:, 1] * np.sin(x)).max() < 0.1
    )


def test_tuning_widens_along_an_irrelevant_covariate(sample):
    y, x = sample
    noise = np.random.default_rng(5).random(1500)
    relevant, irrelevant = rq.quantile_regression(
        y, np.column_stack([x, noise]), trend=False
    ).bandwidth
    assert relevant < 0.7
    assert irrelevant > 3 * relevant
    assert (
        rq.quantile_regression(y, noise, "knn").k
        > 2 * rq.quantile_regression(y, x, "knn", trend=False).k
    )


def test_tuning_sees_a_change_of_shape_alone():
    samples = [regression_model("TR1").rvs(3000, seed) for seed in range(3)]
    widths = [rq.quantile_regression(y, x).bandwidth[0] * x.std() for x, y in samples]
    assert np.median(widths) < 0.7


def test_tuning_finds_a_fast_oscillation():
    rng = np.random.default_rng(0)
    x = rng.uniform(0, 10, 5000)
    y = rq.circle(rng.vonmises(np.sin(2 * np.pi * x), 5), units="radians")
    assert rq.quantile_regression(y, x, trend=False).bandwidth[0] * x.std() < 0.2
    assert rq.quantile_regression(y, x).trend_bandwidth[0] * x.std() < 0.2


@pytest.mark.parametrize("weights", ["kernel", "knn"])
def test_tuning_goes_as_narrow_as_it_may_for_a_response_with_little_noise(weights):
    rng = np.random.default_rng(0)
    x = rng.uniform(0, 360, 10_000)
    m = rq.quantile_regression(
        rq.circle(x + rng.normal(0, 0.3, len(x)), "degrees"), x, weights, trend=False
    )
    assert len(m.at(180).data) < 150


def test_tuning_is_not_lured_by_short_runs_of_dependent_rows():
    """Longitudes linger for a while, as sunspots' do, and the belt narrows slowly."""
    rng, x = np.random.default_rng(0), np.linspace(0, 1, 20_000)
    lingering = np.repeat(rng.uniform(0, 360, 200), 100)
    lon = np.where(rng.random(len(x)) < 0.2, lingering, rng.uniform(0, 360, len(x)))
    y = rq.latlon(rng.normal(0, 18 - 10 * x), lon)
    assert rq.quantile_regression(y, x, regions="strips", serial=True).bandwidth[0] * x.std() > 0.03


def test_many_pairs_get_nearly_the_levels_of_their_own_fits(drifting):
    rng = np.random.default_rng(2)
    x = rng.random(7000)
    y, exact = drifting(x, rng)
    m = rq.quantile_regression(y[:5000], x[:5000], trend=False)
    levels = m.level(y[5000:], x[5000:])
    assert np.abs(levels - exact[5000:]).mean() < 0.05
    own = m.level(y[5000:5020], x[5000:5020], exact=True)
    assert own[3] == m.at(x[5003]).level(y[5003])[0]
    assert np.abs(levels[:20] - own).mean() < 0.03


def test_results_depend_on_neither_the_other_queries_nor_the_workers(sample):
    y, x = sample
    m = rq.quantile_regression(y[:1400], x[:1400], bandwidth=2)
    y, x = y[1400:], x[1400:]
    levels, medians = m.level(y, x), m.median(x[:4]).vectors
    # BLAS may round a product with one row differently.
    np.testing.assert_allclose(m.level(y[7], x[7]), levels[7:8], rtol=1e-13)
    for backend in ("threading", "loky"):
        with parallel_config(backend):
            np.testing.assert_allclose(
                m.level(y[::-1], x[::-1], n_jobs=2), levels[::-1], atol=1e-12
            )
            np.testing.assert_allclose(
                m.median(x[3::-1], n_jobs=2).vectors, medians[::-1], atol=1e-12
            )
    np.testing.assert_allclose(m.sweep(x[:4])[2].median.vectors[0], medians[2], atol=1e-12)


def test_calibration_covers_exactly_the_conformal_share_of_held_out_pairs(sample):
    y, x = sample
    plain = rq.quantile_regression(y[:1401], x[:1401], bandwidth=1.5)
    m = plain.calibrate(y[1401:], x[1401:])
    levels = m.level(y[1401:], x[1401:])
    np.testing.assert_allclose(np.sort(levels), np.arange(99) / 100)
    assert m.contains(y[1401:], x[1401:], 0.9).sum() == 90
    assert (plain.n_held_out, m.n_held_out, m.at(0.5).n_held_out) == (0, 99, 99)


def test_wind_regions_cover_held_out_weeks_and_beat_the_unconditional_ones():
    winds = rq.datasets.winds().dropna(subset=["jfk_direction", "jfk_speed"])
    y, speed = rq.circle(winds.jfk_direction, units="degrees"), winds.jfk_speed.to_numpy(float)
    anywhere = rq.circle(np.random.default_rng(0).integers(36, size=len(y)) * 10, units="degrees")
    found = []
    for fold in range(3):
        out = (winds.time.dt.day_of_year // 7 % 3 == fold).to_numpy()
        m = rq.quantile_regression(y[~out], speed[~out], serial=True)
        covered, size = (m.contains(z[out], speed[out], 0.9, far="omit") for z in (y, anywhere))
        unconditional = rq.quantiles(y[~out]).contains(anywhere[out], 0.9)
        found.append([covered.mean(), size.mean(), unconditional.mean()])
    covered, size, unconditional = np.mean(found, axis=0)
    assert covered == pytest.approx(0.9, abs=0.02)
    assert size < unconditional
