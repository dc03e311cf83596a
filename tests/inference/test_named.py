"""Location, spread and shape each find their own difference, and ignore the others."""

import numpy as np
import pytest
from scipy import stats

import rmquantile as rq

QUICK = {"n_resamples": 199, "rng": 0}
CIRCLE, SPHERE, TORUS = rq.Manifold((1,)), rq.Manifold((2,)), rq.Manifold((1, 1))


@pytest.mark.parametrize(
    ("against", "manifold", "first", "second"),
    [
        ("location", SPHERE, (5, 0.32, 0), (50, 0.1, 0)),
        ("location", rq.Manifold((9,)), (6, 0.1, 0), (60, 0.01, 0)),
        ("shape", rq.Manifold((4,)), (6, 0.1, 0), (60, 0.05, 0.2)),
        ("location", CIRCLE, (30, 0.03, 0), (30, 0.9, 0)),
        ("spread", SPHERE, (20, [0.3, 0.05], 0), (100, [0.05, 0.3], 0)),
        ("spread", TORUS, (5, 0.2, 0), (50, 0.2, 2)),
        ("shape", TORUS, (10, [0.5, 0.2], 0), (50, [0.1, 0.04], 1)),
        ("shape", rq.Manifold((10,)), (20, 0.2, 0), (20, 0.05, 0)),
    ],
)
def test_other_differences_are_ignored(cloud, assert_level, against, manifold, first, second):
    def trial(rng):
        a, b = (cloud(manifold, n, sd, rng, shift) for n, sd, shift in (first, second))
        return rq.two_sample_test(a, b, against, n_resamples=39, rng=rng)

    assert_level(trial, exact=False)


def test_many_small_groups_with_their_own_centres_have_one_spread(cloud, assert_level):
    groups = np.repeat(np.arange(30), 5)

    def trial(rng):
        y = cloud(CIRCLE, 150, 0.2, rng, rng.uniform(0, 7, (30, 1))[groups])
        return rq.k_sample_test(y, groups, "spread", n_resamples=39, rng=rng)

    assert_level(trial, 200, exact=False)


def test_location_has_about_the_power_of_watsons_f_in_small_samples(cloud):
    rng, ours, theirs = np.random.default_rng(0), [], []
    for _ in range(200):
        a, b = cloud(SPHERE, 5, 0.1, rng), cloud(SPHERE, 5, 0.1, rng, [0.21, 0])
        ours.append(rq.two_sample_test(a, b, "location").pvalue)
        sums = a.vectors.sum(axis=0), b.vectors.sum(axis=0)
        apart, pooled = np.linalg.norm(sums, axis=1).sum(), np.linalg.norm(sum(sums))
        theirs.append(stats.f.sf(8 * (apart - pooled) / (10 - apart), 2, 16))
    assert np.mean(np.less(ours, 0.05)) > np.mean(np.less(theirs, 0.05)) - 0.1 > 0.55


@pytest.mark.parametrize("against", ["location", "spread", "shape"])
def test_each_difference_is_found_on_every_space_among_strays(cloud, space, against):
    rng, first = np.random.default_rng(0), np.arange(space.dim) == 0
    sd = {"location": 0.1, "spread": 0.2, "shape": np.where(first, 0.2, 0.05)}[against]
    strays = rng.normal(size=(2, 60, space.dim)) * (np.arange(60) < 5)[:, None]
    a = cloud(space, 60, 0.1, rng, strays[0])
    b = cloud(space, 60, sd, rng, strays[1] + 0.1 * (against == "location"))
    assert rq.two_sample_test(a, b, against, **QUICK).pvalue <= 0.01


@pytest.mark.parametrize("against", ["spread", "shape"])
@pytest.mark.parametrize("size", [15, 100])
def test_shifting_a_real_factor_changes_neither_spread_nor_shape(against, size):
    angles, values = np.random.default_rng(0).normal(0, [[60], [1]], (2, 100 + size))

    def pvalue(shift):
        groups = np.arange(100 + size) >= 100
        y = rq.product(rq.circle(angles, "degrees"), rq.real(values + shift * groups))
        return rq.k_sample_test(y, groups, against, n_resamples=999, rng=0).pvalue

    assert pvalue(1000) == pytest.approx(pvalue(0), abs=0.01)


@pytest.mark.parametrize("count", [3, 4, 6])
def test_one_of_several_groups_is_seen_to_move_across_a_thin_direction(count):
    rng, groups = np.random.default_rng(count), np.repeat(np.arange(count), 10)
    angles = rng.normal(0, [1, 40], (len(groups), 2)) + np.outer(groups == 2, [6, 0])
    assert rq.k_sample_test(rq.torus(angles, "degrees"), groups, "location", rng=0).pvalue < 0.01


def test_shapes_are_not_compared_across_a_sphere():
    a, b = np.random.default_rng(0).normal(0, [10, 3], (2, 40, 2))
    a, near, far = (rq.latlon(t[:, 0], t[:, 1] + lon) for t, lon in ((a, 0), (b, 80), (b, 170)))
    assert rq.two_sample_test(a, near, against="shape", rng=0).pvalue > 0.05
    with pytest.raises(ValueError, match="Turn one onto the other"):
        rq.two_sample_test(a, far, against="shape")
    assert list(rq.two_sample_test(a, far, rng=0).differences.index) == ["location", "spread"]
