import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import stats

import rmquantile as rq
from rmquantile.distributions import Uniform

QUICK = {"n_resamples": 199, "rng": 0}


def test_the_level_is_exact_between_points(fisher, assert_level):
    def trial(rng):
        a, b = fisher((2,)).rvs(12, rng), fisher((1, 1), 0.5).rvs(12, rng)
        return rq.independence_test(a, b, n_resamples=19, rng=rng)

    assert_level(trial)


def test_the_level_holds_with_sorted_ties_and_related_columns(fisher, recorded, assert_level):
    def trial(rng):
        a, b = recorded(fisher((1,)).rvs(30, rng), 45), rng.integers(3, size=(30, 2)).cumsum(axis=1)
        return rq.independence_test(a, b, n_resamples=19, rng=rng)

    assert_level(trial, exact=False)


@pytest.mark.parametrize(
    "link",
    [
        lambda t, noise: rq.circle(t + noise, "radians"),
        lambda t, noise: rq.circle(3 * t + noise, "radians"),
        lambda t, noise: np.cos(2 * t) + noise,
        lambda t, noise: np.exp(2 * np.sin(t)) * noise,
        lambda t, noise: np.column_stack([noise, np.sign(noise) * np.sin(t)]),
    ],
)
def test_dependence_of_many_forms_is_found(link):
    rng = np.random.default_rng(0)
    t, noise = rng.uniform(-np.pi, np.pi, 120), rng.normal(0, 0.7, 120)
    assert rq.independence_test(rq.circle(t, "radians"), link(t, noise), **QUICK).pvalue <= 0.01


def test_two_values_a_side_give_pearsons_chi_square():
    table = np.array([[420, 380], [330, 370]])
    first, second = (np.repeat(v, table.ravel()) for v in ([0, 0, 90, 90], [0, 1, 0, 1]))
    result = rq.independence_test(rq.circle(first, "degrees"), second)
    assert result.method == "limit law"
    expected = stats.chi2_contingency(table, correction=False).statistic * 1499 / 1500
    assert result.pvalue == pytest.approx(stats.chi2.sf(expected, 1), rel=0.1)


def test_only_the_order_of_real_values_counts():
    a, b = Uniform([2]).rvs(40, rng=0), np.random.default_rng(1).integers(9, size=40)
    forms = b, np.exp(b), -b, list(b), pl.Series(b), pd.DataFrame({"b": b}, dtype="Int64")
    assert len({round(rq.independence_test(a, form, **QUICK).statistic, 9) for form in forms}) == 1
    forms = b > 4, list(b > 4), pl.Series(b > 4), 1.0 * (b > 4)
    assert len({rq.independence_test(a, form, **QUICK).pvalue for form in forms}) == 1


def test_every_column_counts_alike():
    rng = np.random.default_rng(0)
    columns = rng.normal(size=(30, 20))
    y = rq.circle(0.4 * columns[:, -1] + rng.normal(0, 0.03, 30), "radians")
    last, first = (rq.independence_test(y, b, **QUICK) for b in (columns, columns[:, ::-1]))
    assert last.pvalue == first.pvalue == 0.005


@pytest.mark.parametrize("scores", ["adaptive", "ranks"])
def test_every_space_can_depend(cloud, space, scores):
    rng = np.random.default_rng(0)
    common = rng.normal(0, 0.2, (50, 1))
    a, b = cloud(space, 50, 0.1, rng, common), cloud(space, 50, 0.1, rng, -common)
    assert rq.independence_test(a, b, scores=scores, **QUICK).pvalue <= 0.01
    assert rq.independence_test(a, b[::-1], scores=scores, **QUICK).pvalue > 0.02


def test_a_constant_side_gives_one():
    y, same = Uniform([1]).rvs(20, rng=0), rq.latlon([5] * 20, [7] * 20)
    for a, b in (y, same), (same, y), (same, same), (y, np.ones(20)):
        assert rq.independence_test(a, b, **QUICK).pvalue == 1


def test_winds_at_neighbouring_airports_are_dependent_unless_shifted():
    winds = rq.datasets.winds()[::72]
    jfk, lga = (rq.circle(winds[name], "degrees") for name in ("jfk_direction", "lga_direction"))
    result = rq.independence_test(jfk, lga, nan_policy="omit", **QUICK)
    assert result.pvalue == 0.005
    assert result.n_dropped == np.sum(jfk.missing | lga.missing) > 0
    shifted = lga[np.roll(np.arange(len(lga)), 30)]
    assert rq.independence_test(jfk, shifted, nan_policy="omit", **QUICK).pvalue > 0.05


@pytest.mark.parametrize(
    ("n", "b", "message"),
    [
        (4, [1, 2, 3], "a has 4 and b has 3"),
        (4, [1, 2, np.nan, 3], "b has missing values in row 2"),
        (4, list("wxyz"), "b holds text"),
        (4, np.ones((4, 1001)), "from 1 to 1000 real columns"),
        (2, [1, 2], "too few complete rows"),
    ],
)
def test_bad_input_names_its_cause(n, b, message):
    with pytest.raises(ValueError, match=message):
        rq.independence_test(Uniform([1]).rvs(n, rng=0), b)
