import numpy as np
import pytest

import rmquantile as rq

QUICK = {"n_resamples": 199, "rng": 0}


def axis_of(law):
    return rq.product(*(factor.mu for factor in law.factors))


@pytest.mark.parametrize(
    ("dims", "n", "step"),
    [((1,), 20, 0), ((2,), 8, 0), ((3, 1), 30, 0), ((1,), 8, 45), ((2,), 100, 45)],
)
def test_the_level_holds(fisher, recorded, assert_level, dims, n, step):
    law = fisher(dims)

    def trial(rng):
        y = recorded(law.rvs(n, rng), step) if step else law.rvs(n, rng)
        return rq.symmetry_test(y, axis_of(law), n_resamples=19, rng=rng)

    assert_level(trial, 200, exact=not step)


@pytest.mark.parametrize(
    "longitude",
    [
        lambda lat, rng: rng.vonmises(0, 1, len(lat)),
        lambda lat, rng: rng.vonmises(0, 1, len(lat)) / 2 + np.pi * rng.integers(2, size=len(lat)),
        # Here longitude alone is uniform, and only its dependence on latitude shows.
        lambda lat, rng: np.radians(6 * lat) + rng.vonmises(0, 2, len(lat)),
    ],
)
def test_departures_are_found(longitude):
    rng = np.random.default_rng(0)
    lat = rng.uniform(0, 60, 120)
    y = rq.latlon(lat, np.degrees(longitude(lat, rng)) % 360)
    assert rq.symmetry_test(y, [0, 0, 1], **QUICK).pvalue <= 0.01


def test_skewness_about_the_median_is_found_on_the_circle():
    angles = 0.5 * (np.random.default_rng(0).exponential(size=150) - np.log(2))
    y, axis = rq.circle(angles, "radians"), rq.circle(0, "degrees")
    assert rq.symmetry_test(y, axis, **QUICK).pvalue <= 0.01


def test_turning_points_and_axis_or_reversing_the_axis_keeps_the_statistic(fisher):
    y, axis = fisher((2,), 2).rvs(50, rng=0), np.array([0.6, 0.8, 0])
    turn = np.linalg.qr(np.random.default_rng(1).normal(size=(3, 3)))[0]
    expected = pytest.approx(rq.symmetry_test(y, axis, **QUICK).statistic)
    assert rq.symmetry_test(rq.sphere(y.vectors @ turn), axis @ turn, **QUICK).statistic == expected
    opposite = rq.symmetry_test(y, -axis, **QUICK).statistic
    assert opposite == pytest.approx(expected.expected, rel=0.1)


def test_points_on_the_axis_are_symmetric():
    y = rq.latlon([90] * 6 + [-90] * 4, [0] * 10, resolution=0)
    assert rq.symmetry_test(y, y[0], **QUICK).pvalue == 1


@pytest.mark.parametrize("n", [2, 40, 600])
def test_a_point_on_the_axis_changes_nothing(fisher, n):
    y = fisher((2,)).rvs(n + 1, rng=0)
    with_it, without = (rq.symmetry_test(rows, y[0], rng=0) for rows in (y, y[1:]))
    assert (with_it.pvalue, with_it.method) == (without.pvalue, without.method)
    assert with_it.n == n + 1


def test_one_point_off_the_axis_is_no_evidence(fisher):
    y = fisher((2,)).rvs(2, rng=0)
    assert rq.symmetry_test(y, y[0], **QUICK).pvalue == 1


@pytest.mark.parametrize(
    ("axis", "message"),
    [
        (rq.circle(0, "degrees"), "axis is from another space"),
        (rq.latlon([0, 1], [0, 1]), "axis must be one point"),
        (rq.latlon(np.nan, 0), "axis has a missing coordinate"),
        ([90, 0], "axis must be points"),
    ],
)
def test_a_bad_axis_is_refused(fisher, axis, message):
    with pytest.raises((ValueError, TypeError), match=message):
        rq.symmetry_test(fisher((2,)).rvs(5, rng=0), axis)


@pytest.mark.parametrize("n", [30, 200])
def test_opposite_lobes_are_seen_in_many_dimensions(n):
    vectors = np.random.default_rng(0).normal(size=(n, 201))
    vectors[:, :2] += np.tile([[10, 5], [10, -5]], (n // 2, 1))
    y = rq.sphere(rq.Manifold([200]).normalize(vectors))
    assert rq.symmetry_test(y, np.eye(201)[0], rng=0).pvalue <= 0.01


def test_the_level_holds_in_many_dimensions(assert_level):
    def trial(rng):
        vectors = rng.normal(size=(200, 41)) + 5 * np.eye(41)[0]
        y = rq.sphere(rq.Manifold([40]).normalize(vectors))
        return rq.symmetry_test(y, np.eye(41)[0], rng=rng)

    assert_level(trial, 200)
