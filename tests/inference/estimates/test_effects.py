import pickle

import numpy as np
import pytest
from scipy import stats
from scipy.spatial.distance import pdist, squareform
from scipy.spatial.transform import Rotation

import rmquantile as rq

ONCE = {"n_resamples": 1, "rng": 0}


def assert_covers(trial, truth, runs=150):
    """80% intervals miss no more than they should, and not next to never."""
    rng = np.random.default_rng(0)
    low, high = np.transpose([trial(rng).confidence_interval(0.8) for _ in range(runs)])
    assert 0.04 * runs < np.sum((low > truth) | (high < truth)) <= stats.binom.ppf(0.999, runs, 0.2)


@pytest.mark.parametrize("shift", [0, 0.4])
@pytest.mark.parametrize("design", ["rows", "paired", "clusters"])
def test_the_angle_is_covered(cloud, shift, design):
    space, clusters = rq.Manifold([2]), np.arange(40) // 4

    def trial(rng):
        shared = rng.normal(0, 0.1, (2, 40, 2))
        shared = {"rows": 0 * shared, "paired": shared[[0, 0]], "clusters": shared[:, clusters]}[
            design
        ]
        a, b = (cloud(space, 40, 0.1, rng, s) for s in np.add(shared, [[[0, 0]], [[shift, 0]]]))
        options = {"paired": {"paired": True}, "clusters": {"clusters": (clusters, clusters + 10)}}
        return rq.two_sample_test(a, b, **options.get(design, {}), **ONCE)

    assert_covers(trial, shift)


def test_the_angle_is_that_between_the_reports_centres(space, cloud):
    rng = np.random.default_rng(0)
    a, b = (cloud(space, 30, 0.1, rng, shift).factor(0) for shift in (0, 0.2))
    result, centers = rq.two_sample_test(a, b, **ONCE), [rq.center(y).estimate for y in (a, b)]
    angle = a.manifold.distance(*(c.vectors for c in centers))[0] * a.charts[0].per_radian
    assert result.estimate == pytest.approx(angle)
    np.testing.assert_array_equal(result.centers["b"].estimate.vectors, centers[1].vectors)


def test_on_a_line_the_interval_is_near_welchs():
    rng = np.random.default_rng(0)
    a, b = rng.normal(0, 1, 400), rng.normal(1, 3, 300)
    ours = rq.two_sample_test(rq.real(a), rq.real(b), **ONCE).confidence_interval()
    welch = stats.ttest_ind(b, a, equal_var=False).confidence_interval()
    assert ours.high - ours.low == pytest.approx(welch.high - welch.low, rel=0.12)


def test_effects_are_in_hours_and_shown_when_they_are_not_significant():
    rng = np.random.default_rng(1)
    a, b = rng.normal(7, 1, (2, 30))
    hours = rq.two_sample_test(rq.circle(a, "hours"), rq.circle(b, "hours"), rng=0)
    degrees = rq.two_sample_test(rq.circle(15 * a, "degrees"), rq.circle(b, "hours"), rng=0)
    assert hours.pvalue > 0.05
    assert f"{hours.estimate:.3g} hours (95%: 0 to " in repr(hours)
    assert degrees.confidence_interval().high == pytest.approx(
        15 * hours.confidence_interval().high
    )
    assert pickle.loads(pickle.dumps(hours)).to_frame().high[0] == hours.confidence_interval().high


def test_a_paired_shift_is_found_among_rounded_rows_all_round_the_circle():
    rng = np.random.default_rng(0)
    before = rng.uniform(0, 360, 3000)
    for shift in 3, 178:
        a, b = (
            rq.circle(np.round(v, -1), "degrees")
            for v in (before, before + rng.normal(shift, 12, 3000))
        )
        low, high = rq.two_sample_test(a, b, "location", paired=True, **ONCE).confidence_interval(
            0.99
        )
        assert shift - 1.5 < low < shift < high < shift + 1.5


@pytest.mark.parametrize("ratio", [1, 2.5])
def test_the_ratio_of_spreads_is_covered(cloud, ratio):
    space = rq.Manifold([1, 1])
    assert_covers(
        lambda rng: rq.two_sample_test(
            cloud(space, 25, 0.05 * ratio, rng), cloud(space, 60, 0.05, rng, 1), "spread", **ONCE
        ),
        ratio,
    )


def test_of_many_equal_groups_the_largest_angle_is_not_called_positive(cloud):
    rng, space = np.random.default_rng(0), rq.Manifold([1])
    results = [
        rq.k_sample_test(cloud(space, 160, 0.3, rng), np.arange(160) % 8, **ONCE) for _ in range(40)
    ]
    assert sum(result.confidence_interval().low > 0 for result in results) <= 5
    assert results[0].estimate == results[0].pairwise().estimate.max()


def test_two_circles_get_fisher_and_lees_correlation():
    rng = np.random.default_rng(0)
    a = rng.uniform(0, 2 * np.pi, 60)
    b = rng.vonmises(1 - a, 3)
    f, g = np.sin(a - a[:, None]), np.sin(b - b[:, None])
    result = rq.independence_test(rq.circle(a, "radians"), rq.circle(b, "radians"), **ONCE)
    assert result.estimate == pytest.approx(np.sum(f * g) / np.sqrt(np.sum(f * f) * np.sum(g * g)))
    assert (
        result.confidence_interval().low < result.estimate < result.confidence_interval().high < 0
    )


def test_other_spaces_get_the_distance_correlation(fisher):
    a = fisher((2,), 3).rvs(600, rng=0)
    b = rq.sphere(
        (v := a.vectors + np.random.default_rng(0).normal(0, 0.7, (600, 3)))
        / np.linalg.norm(v, axis=1)[:, None]
    )
    f, g = (squareform(pdist(y.vectors)) for y in (a, b))
    f, g = (d - d.mean(0) - d.mean(1)[:, None] + d.mean() for d in (f, g))
    naive = (np.vdot(f, g) / np.sqrt(np.vdot(f, f) * np.vdot(g, g))) ** 0.5
    assert rq.independence_test(a, b, **ONCE).estimate == pytest.approx(naive, abs=0.015)
    assert (
        rq.independence_test(a, fisher((2,), 3).rvs(600, rng=1), **ONCE).confidence_interval().low
        == 0
    )


def test_uniformity_reports_the_resultant_length(fisher):
    y = fisher((2,), 2).rvs(80, rng=0)
    length = stats.directional_stats(y.vectors).mean_resultant_length
    assert rq.uniformity_test(y, **ONCE).estimate == pytest.approx(length)
    assert np.isnan(rq.symmetry_test(y, [0, 0, 1], **ONCE).estimate)


@pytest.mark.parametrize("scatter", [0.01, 0.5, 3])
def test_one_rotation_of_all_subjects_is_the_paired_angle(scatter):
    before = Rotation.from_rotvec(np.random.default_rng(0).normal(0, scatter, (30, 3)))
    turn = Rotation.from_rotvec([0, 0.3, 0.4])
    for after in before * turn, turn * before:
        result = rq.two_sample_test(rq.rotations(before), rq.rotations(after), paired=True, **ONCE)
        assert result.estimate == pytest.approx(0.5, rel=1e-3)


def test_a_real_shift_grows_on_the_scale_of_the_spreads():
    rng = np.random.default_rng(0)
    angles, speeds = rng.normal(0, 15, (2, 300)), rng.normal(0, 1, (2, 300))
    for shift in 3, 1000:
        a, b = (
            rq.product(rq.circle(angles[k], "degrees"), rq.real(speeds[k] + k * shift))
            for k in (0, 1)
        )
        assert rq.two_sample_test(a, b, **ONCE).estimate == pytest.approx(15 * shift, rel=0.15)


@pytest.mark.parametrize("toward", [None, rq.circle(0, "radians")])
def test_the_resultant_is_covered_when_strays_are_too_rare_to_be_seen(toward):
    rng, truth = np.random.default_rng(0), 0.98 * np.exp(-0.02 / 2)
    covered = 0
    for _ in range(60):
        angles = np.where(
            rng.random(50) < 0.02, rng.uniform(-3.14, 3.14, 50), rng.normal(0, 0.02**0.5, 50)
        )
        low, high = rq.uniformity_test(
            rq.circle(angles, "radians"), toward=toward, **ONCE
        ).confidence_interval()
        covered += low < truth < high
    assert covered >= 54


@pytest.mark.parametrize(("dim", "sizes", "strays"), [(2, (7, 7), 0.17), (20, (15, 150), 0.08)])
def test_the_ratio_is_covered_where_a_small_group_may_lack_the_strays(dim, sizes, strays):
    manifold, rng, groups = rq.Manifold([dim]), np.random.default_rng(0), np.repeat([0, 1], sizes)
    misses = 0
    for _ in range(100):
        noise = rng.standard_normal((len(groups), dim + 1))
        vectors = noise + 50 * manifold.pole * (rng.random((len(groups), 1)) > strays)
        y = rq.Points.on(manifold, manifold.normalize(vectors))
        low, high = rq.k_sample_test(y, groups, "spread", n_resamples=1).confidence_interval()
        misses += not low <= 1 <= high
    assert misses <= 7


def test_a_motion_that_only_stray_pairs_show_does_not_exclude_an_angle_of_zero():
    rng, excluded = np.random.default_rng(0), []
    for _ in range(60):
        sides = rng.normal([0, 0, 0, 0, 1], 0.03, (2, 25, 5))
        sides[:, :2] = rng.normal([1, 0, 0, 0, 1], 0.15, (2, 2, 5))
        a, b = (rq.sphere(rq.Manifold([4]).normalize(side)) for side in sides)
        test = rq.two_sample_test(a, b, "location", paired=True, n_resamples=1, rng=0)
        excluded.append(test.confidence_interval()[0] > 0)
    assert np.mean(excluded) < 0.09


def test_a_correlation_of_zero_is_covered_where_both_circles_have_a_clump_of_strays():
    rng, missed = np.random.default_rng(0), []
    for _ in range(150):
        angles = rng.normal(0, 0.05, (2, 70)) + 1.5 * (rng.random((2, 70)) < 0.15)
        test = rq.independence_test(*(rq.circle(a, "radians") for a in angles), n_resamples=1)
        missed.append(np.prod(test.confidence_interval()) > 0)
    assert np.mean(missed) < 0.07
