import warnings

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import signal, stats
from scipy.spatial.transform import Rotation
from scipy.stats import ttest_1samp

import rmquantile as rq
from rmquantile._inference.crossed import centered_products
from rmquantile._inference.designs.shifts import _at_all_shifts
from rmquantile._inference.flips import unskewed
from rmquantile._inference.units import Units
from rmquantile.distributions import VonMises

QUICK = {"n_resamples": 39}
PLANE = rq.Manifold([2])


def radians(values):
    return rq.circle((values + np.pi) % (2 * np.pi) - np.pi, "radians")


def autoregression(rng, shape, phi=0.9):
    noise = rng.standard_normal(shape)
    noise[1:] *= (1 - phi**2) ** 0.5
    return signal.lfilter([1], [1, -phi], noise, axis=0)


def unequal_clusters(rng, count):
    return np.repeat(np.arange(count), np.exp(rng.uniform(0, np.log(30), count)).astype(int))


@pytest.mark.parametrize("against", ["any", "location"])
def test_unequal_and_incomplete_blocks_are_exact(assert_level, cloud, against):
    blocks = np.repeat(np.arange(8), [2, 2, 3, 3, 4, 5, 6, 1])
    groups = (np.arange(len(blocks)) % 2 + blocks // 4) % 3

    def trial(rng):
        y = cloud(
            PLANE, len(blocks), 0.1, rng, rng.normal(0, 0.5, (8, 2))[blocks] + blocks[:, None] / 4
        )
        return rq.k_sample_test(y, groups, against, blocks=blocks, rng=rng, **QUICK)

    assert_level(trial, 200)


def test_on_a_line_all_swaps_of_pairs_give_scipys_pvalue():
    # Differences of one size all get one weight.
    a = np.array([3.1, 0.2, 7.7, 5.4, 1.9, 9.3, 4.8, 6.5, 2.6, 8.1])
    b = a + 0.37 * np.array([1, 1, 1, -1, 1, 1, 1, 1, -1, 1])
    result = rq.two_sample_test(
        rq.real(a, resolution=0), rq.real(b, resolution=0), "location", paired=True
    )
    assert result.pvalue == pytest.approx(stats.binomtest(8, 10).pvalue)
    assert (result.exact, result.n_units, result.design) == (True, 10, "10 independent pairs")


@pytest.mark.parametrize("against", ["any", "location"])
def test_a_small_turn_shows_in_subjects_that_lie_everywhere(against):
    rng = np.random.default_rng(0)
    before = PLANE.uniform(40, rng)
    after = PLANE.normalize(
        Rotation.from_rotvec([0, 0.04, 0]).apply(before) + rng.normal(0, 0.03, (40, 3))
    )
    a, b = rq.sphere(before), rq.sphere(after)
    assert rq.two_sample_test(a, b, against, paired=True, rng=0).pvalue < 0.01
    assert rq.two_sample_test(a, b, against, rng=0).pvalue > 0.5


@pytest.mark.parametrize(("count", "step"), [(3, 100), (3, 120), (4, 90)])
@pytest.mark.parametrize("against", ["any", "location"])
def test_groups_that_lie_all_round_their_blocks_are_told_apart(assert_level, count, step, against):
    blocks, groups = np.divmod(np.arange(20 * count), count)

    def trial(rng, shuffled=True, **options):
        places = rng.permuted(groups.reshape(20, -1), axis=1).ravel() if shuffled else groups
        y = radians(np.radians(rng.uniform(0, 360, 20)[blocks] + rng.normal(step * places, 5)))
        return rq.k_sample_test(y, groups, against, blocks=blocks, rng=rng, **options)

    assert trial(np.random.default_rng(0), False).pvalue < 0.001
    assert_level(lambda rng: trial(rng, **QUICK), 60)


def test_sets_of_blocks_with_groups_all_round_give_the_null_law_of_plain_permutations():
    blocks, groups = np.divmod(np.arange(900), 3)
    y = radians(np.random.default_rng(0).uniform(0, 2 * np.pi, 900))
    plain, by_sets = (
        rq.k_sample_test(y, groups, "location", blocks=blocks, n_resamples=count, rng=0)
        for count in (2999, 9999)
    )
    assert by_sets.pvalue == pytest.approx(plain.pvalue, abs=0.05)
    quantiles = (np.quantile(r.null_distribution, [0.5, 0.95]) for r in (plain, by_sets))
    np.testing.assert_allclose(*quantiles, rtol=0.12)


def test_groups_that_share_no_block_are_not_tested():
    blocks, groups = np.arange(32) // 2, np.arange(32) % 2 + np.arange(32) // 16
    y = radians(np.random.default_rng(0).normal(groups, 0.1))
    table = rq.k_sample_test(y, groups, "location", blocks=blocks, rng=0).pairwise("bonferroni")
    np.testing.assert_allclose(table.pvalue_corrected, [2 / 128, np.nan, 2 / 128])


def test_a_number_and_its_text_are_one_cluster():
    assert (
        rq.two_sample_test(Y, Y, clusters=(np.arange(12.0), list(map(str, range(12))))).n_units
        == 12
    )


def test_pairs_that_are_a_series_are_pointed_out():
    rng = np.random.default_rng(0)
    a, b = 0.3 * autoregression(rng, (300, 2)).T
    with pytest.warns(UserWarning, match="in place of paired="):
        rq.two_sample_test(radians(a), radians(b), paired=True, **QUICK)
    with warnings.catch_warnings(action="error"):
        rq.two_sample_test(radians(a), radians(rng.normal(a, 0.1)), paired=True, **QUICK)


def test_blocks_undo_simpsons_paradox():
    rng = np.random.default_rng(0)
    site, treated = (
        np.repeat([0, 0, 1, 1], [50, 10, 10, 50]),
        np.repeat([0, 1, 0, 1], [50, 10, 10, 50]),
    )
    y = rq.circle(rng.normal(60 * site - 10 * treated, 4), "degrees")
    low, high = rq.k_sample_test(y, treated, "location", blocks=site, rng=0).confidence_interval()
    assert 5 < low < 10 < high < 15


def test_replicates_show_the_spread_within_blocks():
    rng = np.random.default_rng(0)
    subject, hand = np.arange(96) // 12, np.arange(96) % 2
    y = rq.circle(rng.normal(45 * subject, 1 + 2 * hand) % 360, "degrees")
    result = rq.k_sample_test(y, hand, "spread", blocks=subject, rng=0)
    assert result.pvalue < 0.001
    assert result.confidence_interval().low < 1 / 3 < result.confidence_interval().high < 0.6


@pytest.mark.parametrize("sizes", [(2, 2), (3, 7)])
def test_the_limit_law_of_blocks_is_that_of_their_permutations(cloud, sizes):
    rng = np.random.default_rng(0)
    blocks = np.repeat(np.arange(800), np.resize(sizes, 800))
    y = cloud(PLANE, len(blocks), 0.2, rng, rng.normal(0, 0.3, (800, 2))[blocks])
    groups = np.arange(len(blocks)) % min(sizes)
    limit, permuted = (
        rq.k_sample_test(y, groups, "location", blocks=blocks, n_resamples=k, rng=0)
        for k in (None, 1999)
    )
    assert limit.method == "limit law"
    assert limit.pvalue == pytest.approx(permuted.pvalue, abs=0.04)


@pytest.mark.parametrize("against", ["any", "location", "spread", "shape"])
@pytest.mark.parametrize("nested", [True, False])
def test_unequal_clusters_keep_the_level(assert_level, cloud, against, nested):
    def trial(rng):
        clusters = np.sort(np.append(unequal_clusters(rng, 14), np.arange(14)))
        groups = clusters % 2 if nested else np.append(0, np.diff(clusters)) == 0
        groups[0] = groups[0] and nested
        y = cloud(PLANE, len(clusters), 0.1, rng, rng.normal(0, 0.2, (14, 2))[clusters])
        return rq.k_sample_test(y, groups, against, clusters=clusters, rng=rng, **QUICK)

    assert_level(trial, 120, exact=False)


ONE_SAMPLE = {
    "uniformity": rq.uniformity_test,
    "toward": lambda y, **options: rq.uniformity_test(y, toward=radians(1.0), **options),
    "symmetry": lambda y, **options: rq.symmetry_test(y, radians(1.0), **options),
    "centre": lambda y, **options: rq.center_test(y, radians(1.0), **options),
    "fit": lambda y, **options: rq.goodness_of_fit_test(
        y, VonMises(1, 4, units="radians"), **options
    ),
    "family": lambda y, **options: rq.goodness_of_fit_test(y, VonMises, **options),
}


@pytest.mark.parametrize("name", ONE_SAMPLE)
def test_one_sample_tests_allow_for_clusters_and_keep_their_power(assert_level, name):
    grid = np.linspace(-np.pi, np.pi, 2001)
    cdf = stats.vonmises.cdf(grid, 1e-9 if name in ("uniformity", "toward") else 4)

    def trial(rng, count=12, change=lambda angles: angles):
        clusters = unequal_clusters(rng, count)
        z = 0.8 * rng.standard_normal(count)[clusters] + 0.6 * rng.standard_normal(len(clusters))
        y = radians(1 + change(np.interp(stats.norm.cdf(z), cdf, grid)))
        return ONE_SAMPLE[name](y, clusters=clusters, rng=rng, **QUICK)

    assert_level(trial, 60 if "f" in name[0] else 120, exact=False)
    assert trial(np.random.default_rng(0), 60, lambda angles: angles**2 / 8).pvalue <= 0.05


@pytest.mark.parametrize("test", ["samples", "location", "independence", "clusters", "centre"])
def test_series_keep_the_level(assert_level, test):
    def trial(rng):
        a, b = map(radians, 0.5 * autoregression(rng, (300, 2)).T)
        options = {"serial": True, "rng": rng, "n_resamples": 99}
        if test == "clusters":
            options = {"clusters": np.arange(300) // 38, "rng": rng, "n_resamples": 99}
        if test in ("independence", "clusters"):
            return rq.independence_test(a, b, **options)
        if test == "centre":
            return rq.center_test(a, radians(0.0), **options)
        return rq.two_sample_test(a, b, "any" if test == "samples" else test, **options)

    assert_level(trial, 100, exact=False)


def test_clusters_of_strays_that_coincide_by_chance_show_no_dependence(assert_level):
    clusters = np.arange(60) // 5

    def trial(rng):
        a, b = (radians(rng.normal(2 * (rng.random(12) < 0.15)[clusters], 0.01)) for _ in "ab")
        return rq.independence_test(a, b, clusters=clusters, rng=rng, **QUICK)

    assert_level(trial, 150, exact=False)


def test_dependent_rows_still_show_true_effects():
    rng = np.random.default_rng(0)
    a, b = 0.5 * autoregression(rng, (1000, 2), 0.7).T
    for design in {"serial": True}, {"clusters": np.arange(1000) // 25}:
        assert rq.independence_test(radians(a), radians(a + 2 * b), rng=0, **design).pvalue < 0.01
        y, half = radians(a + 0.7 * (np.arange(1000) % 400 < 210)), np.arange(1000) % 400 < 210
        for against in "any", "location":
            assert rq.k_sample_test(y, half, against, rng=0, **design).pvalue < 0.01
        opposite = radians(a + np.pi * half)
        assert rq.k_sample_test(opposite, half, "location", rng=0, **design).pvalue < 0.01


@settings(max_examples=20, deadline=None, derandomize=True)
@given(st.integers(0, 2**32), st.integers(1, 4))
def test_shifts_by_transform_are_shifts_of_the_series_with_its_gaps(seed, stride):
    rng = np.random.default_rng(seed)
    times = np.union1d([0, 23], rng.choice(24, 15))
    f, g = rng.standard_normal((2, len(times), 3))
    full = np.zeros((2, 24, 3))
    full[:, times] = f, g
    naive = [full[1].T @ np.roll(full[0], -k, axis=0) for k in range(0, 24, stride)]
    np.testing.assert_allclose(_at_all_shifts(f, g, times, stride), naive, atol=1e-10)


@settings(max_examples=20, deadline=None, derandomize=True)
@given(st.integers(0, 2**32))
def test_the_units_terms_add_up_to_the_covariance(seed):
    rng = np.random.default_rng(seed)
    clusters = rng.permutation(unequal_clusters(rng, 7))
    f, g = rng.standard_normal((2, len(clusters), 2)) + clusters[:, None]
    units = Units.of_clusters(clusters, f)
    covariance = np.cov(f.T, g.T, aweights=units.weights, bias=True)[:2, 2:]
    total = centered_products(units, f, g).sum(axis=0) / units.weights.sum()
    np.testing.assert_allclose(total, covariance.ravel())


def test_the_order_of_rows_changes_nothing(cloud):
    rng = np.random.default_rng(0)
    y, groups = cloud(PLANE, 72, 0.2, rng), np.arange(72) % 2
    order = rng.permutation(72)
    for design in (
        {"blocks": np.arange(72) // 6},
        {"clusters": np.arange(72) // 6},
        {"clusters": np.arange(72) % 12},
    ):
        moved = {name: labels[order] for name, labels in design.items()}
        first = rq.k_sample_test(y, groups, rng=0, n_resamples=199, **design)
        second = rq.k_sample_test(y[order], groups[order], rng=0, n_resamples=199, **moved)
        assert first.pvalue == second.pvalue
        pd.testing.assert_frame_equal(first.differences, second.differences)


def test_pairwise_tests_keep_the_design(cloud):
    rng = np.random.default_rng(0)
    subject, group = np.arange(30) // 3, np.arange(30) % 3
    y = cloud(
        PLANE, 30, 0.02, rng, rng.normal(0, 0.3, (10, 2))[subject] + 0.1 * (group[:, None] == 2)
    )
    table = rq.k_sample_test(y, group, "location", blocks=subject, rng=0).pairwise()
    alone = rq.two_sample_test(y[group == 0], y[group == 2], "location", paired=True)
    assert table.pvalue[1] == alone.pvalue < 0.01
    assert table.estimate[1] == pytest.approx(alone.estimate, rel=0.01)


def test_the_report_gives_the_least_possible_pvalue():
    a, b = radians(np.array([0.11, 0.52, 0.93, 1.38])), radians(np.array([0.51, 0.95, 1.31, 1.82]))
    result = rq.two_sample_test(a, b, "location", paired=True)
    assert result.pvalue == result.least_pvalue == 1 / 8
    assert "the least possible p is 0.125" in repr(result)
    clustered = rq.two_sample_test(a, b, clusters=([1, 1, 2, 2], [3, 3, 4, 4]))
    assert clustered.least_pvalue == pytest.approx(1 / 3)
    assert "4 independent clusters" in repr(clustered)


def test_omitting_drops_whole_pairs_and_keeps_the_spacing_of_a_series():
    rng = np.random.default_rng(0)
    a, b = autoregression(rng, (40, 2)).T
    gaps = np.where(np.arange(40) % 7 == 3, np.nan, a)
    paired = rq.two_sample_test(radians(gaps), radians(b), paired=True, nan_policy="omit", rng=0)
    kept = ~np.isnan(gaps)
    assert (
        paired.pvalue
        == rq.two_sample_test(radians(a[kept]), radians(b[kept]), paired=True, rng=0).pvalue
    )
    assert (paired.n_units, paired.n_dropped) == (34, 12)
    # All 39 other shifts of 40 times are tried, and not the 33 of the rows that are left.
    assert (
        rq.independence_test(radians(gaps), radians(b), serial=True, nan_policy="omit").n_resamples
        == 39
    )


Y, GROUPS = radians(np.random.default_rng(0).normal(size=12)), np.arange(12) % 2


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: rq.two_sample_test(Y, Y[:5], paired=True), "a has 12 rows and b has 5"),
        (lambda: rq.two_sample_test(Y, Y, paired="yes"), "True or False"),
        (lambda: rq.two_sample_test(Y, Y, clusters=GROUPS), "two columns of labels"),
        (lambda: rq.two_sample_test(Y, Y, clusters=(GROUPS, [1, 2])), "clusters of b has 2"),
        (lambda: rq.two_sample_test(Y, Y, paired=True, serial=True), "cannot be combined"),
        (lambda: rq.k_sample_test(Y, GROUPS, blocks=GROUPS, clusters=GROUPS), "cannot be combined"),
        (lambda: rq.k_sample_test(Y, GROUPS, blocks=GROUPS), "No block holds two groups"),
        (
            lambda: rq.k_sample_test(Y, np.arange(12) // 4, blocks=np.arange(12) // 8),
            "2 shares no block",
        ),
        (lambda: rq.k_sample_test(Y, GROUPS, blocks=[1, 2]), "blocks has 2"),
        (
            lambda: rq.k_sample_test(Y, GROUPS, "location", clusters=np.arange(12) % 4),
            "too few clusters",
        ),
        (
            lambda: rq.center(Y, clusters=["a"] * 11 + [None]),
            "clusters has missing values in row 11",
        ),
        (lambda: rq.uniformity_test(Y, clusters=["a"] * 12), "single cluster"),
        (lambda: rq.independence_test(Y, Y, clusters=["a"] * 12), "single cluster"),
    ],
)
def test_bad_designs_are_refused_with_their_cause(call, cause):
    with pytest.raises((ValueError, TypeError), match=cause):
        call()


def test_undeclared_dependence_is_pointed_out_and_changes_no_pvalue():
    rng = np.random.default_rng(0)
    y, other = radians(autoregression(rng, 200)), radians(rng.normal(size=200))
    with pytest.warns(UserWarning, match="serial=True.*clusters=") as caught:
        result = rq.two_sample_test(y, other, rng=0)
    assert caught[0].filename == __file__
    assert "far more alike" in repr(result)
    with warnings.catch_warnings(action="error"):
        assert rq.two_sample_test(y[rng.permutation(200)], other, rng=0).pvalue == result.pvalue
        rq.two_sample_test(y, other, serial=True, rng=0)
        # One variable with independent rows is enough for that test.
        rq.independence_test(y, other, rng=0, **QUICK)


def test_sorted_and_independent_rows_draw_no_warning():
    rng = np.random.default_rng(0)
    angles = rng.vonmises(0, 2, (3, 80))
    table = rq.circle(rng.permutation(36) * 10, "degrees").repeat(rng.integers(1, 30, 36))
    by_latitude = rq.latlon(np.sort(rng.normal(40, 10, 300)), rng.normal(0, 1, 300))
    with warnings.catch_warnings(action="error"):
        for y in (
            radians(np.sort(angles.ravel())[::-1]),
            radians(np.sort(angles).ravel()),
            table,
            by_latitude,
        ):
            rq.center(y)
        for n in rng.integers(5, 300, 200):
            rq.center(radians(rng.standard_t(2, n)), "mean")


@pytest.mark.parametrize(("size", "groups"), [(2, 2), (7, 3), (30, 2)])
def test_many_resamples_within_blocks_have_the_law_of_a_few(size, groups):
    """Many resamples recombine sets of blocks, and a few are each permuted afresh."""
    rows = np.arange(210)
    y = rq.circle(np.random.default_rng(size).normal(rows // size % 6, 0.3), "radians")
    many, few = (
        rq.k_sample_test(y, rows % groups, blocks=rows // size, n_resamples=count, rng=0)
        for count in (9999, 2500)
    )
    assert stats.ks_2samp(many.null_distribution, few.null_distribution).statistic < 0.05
    assert many.pvalue == pytest.approx(few.pvalue, abs=0.04)


def test_strays_in_both_variables_make_no_dependence_within_clusters():
    rng, clusters = np.random.default_rng(0), np.arange(150) // 5

    def draw():
        angles, strays = rng.normal(0, 0.01, (150, 6)), rng.random(150) < 0.09
        angles[strays] = rng.uniform(-np.pi, np.pi, (strays.sum(), 6))
        return rq.torus(angles, "radians")

    options = {"clusters": clusters, "n_resamples": 39, "rng": rng}
    pvalues = [rq.independence_test(draw(), draw(), **options).pvalue for _ in range(150)]
    assert np.mean(np.less_equal(pvalues, 0.05)) < 0.085


def test_skewed_sums_of_mean_zero_seldom_give_a_large_t_once_corrected():
    sums = np.random.default_rng(0).gamma(0.3, size=(38, 4000)) - 0.3
    plain, corrected = (ttest_1samp(s, 0).pvalue < 0.05 for s in (sums, unskewed(sums)))
    assert corrected.mean() < 0.07 < 0.1 < plain.mean()
    assert np.mean(ttest_1samp(unskewed(sums + 0.3), 0).pvalue < 0.05) > 0.9
