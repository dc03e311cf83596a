"""How samples were written down is no difference between them."""

import numpy as np
import pytest

import rmquantile as rq

QUICK = {"n_resamples": 199, "rng": 0}


def winds(n, step, rng):
    return np.round(np.degrees(rng.vonmises(1, 2, n)) / step) * step % 360


@pytest.mark.parametrize(
    ("step", "rewrite"),
    [
        (10, lambda d: rq.circle(np.radians(d).astype(np.float32), "radians")),
        (10, lambda d: rq.circle(np.radians(d).round(3), "radians")),
        (10, lambda d: rq.circle(d / 15, "hours")),
        (22.5, lambda d: rq.circle(d.round(), "degrees")),
    ],
)
def test_the_same_rows_written_in_two_ways_are_the_same(step, rewrite):
    degrees = winds(1000, step, np.random.default_rng(0))
    a, b = rq.circle(degrees, "degrees"), rewrite(degrees)
    for result in rq.two_sample_test(a, b), rq.two_sample_test(b, a, **QUICK):
        assert result.pvalue > 0.99
        assert not result.approximation


@pytest.mark.parametrize("steps", [(1, 22.5), (5, 10), (10, 45), (1e-9, 45)])
def test_one_law_on_two_lattices_is_one_law(assert_level, steps):
    def trial(rng):
        a, b = (rq.circle(winds(100, step, rng), "degrees") for step in steps)
        return rq.two_sample_test(a, b, n_resamples=19, rng=rng)

    assert_level(trial, 150, exact=False)


def test_groups_of_one_table_may_have_their_own_lattices_and_the_report_says_so():
    rng = np.random.default_rng(0)
    fine, coarse = winds(200, 1, rng), winds(200, 22.5, rng)
    result = rq.two_sample_test(rq.circle(fine, "degrees"), rq.circle(coarse, "degrees"), **QUICK)
    y, groups = rq.circle(np.append(fine, coarse), "degrees"), np.arange(400) >= 200
    assert rq.k_sample_test(y, groups, **QUICK).pvalue == result.pvalue > 0.05
    assert "coarsest lattice: steps of 22.5 in angle" in repr(result)
    assert not result.exact
    stated = rq.circle(np.append(fine, coarse), "degrees", resolution=0)
    assert rq.k_sample_test(stated, groups, **QUICK).pvalue == 0.005


def test_one_repeated_value_is_not_taken_for_a_coarse_lattice():
    zeros = rq.circle([0] * 8, "degrees")
    assert rq.two_sample_test(zeros, rq.circle([20] * 8, "degrees"), **QUICK).pvalue <= 0.01
    near = rq.circle(np.arange(7, 15), "degrees")
    with pytest.raises(ValueError, match="resolution="):
        rq.two_sample_test(zeros, near)
    stated = rq.circle([0] * 8, "degrees", resolution=1)
    assert rq.two_sample_test(stated, near, **QUICK).pvalue <= 0.01


def test_uniform_dates_coded_as_mid_month_days_are_uniform(assert_level):
    ends = np.cumsum([31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31])
    middles = np.append(0, ends[:-1]) + 15

    def trial(rng):
        days = middles[np.searchsorted(ends, rng.uniform(0, 365, 500))]
        return rq.uniformity_test(rq.circle(days, 365), n_resamples=19, rng=rng)

    assert_level(trial, 100, exact=False)


def test_very_tight_samples_are_not_rounded_to_one_point():
    rng = np.random.default_rng(0)
    a, b = (rq.latlon(*rng.normal(40 + shift, 2e-6, (2, 20))) for shift in (0, 1e-5))
    assert rq.two_sample_test(a, b, **QUICK).pvalue == 0.005
