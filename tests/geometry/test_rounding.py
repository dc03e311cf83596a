import numpy as np
import pytest
from scipy import stats

import rmquantile as rq

ANGLES = np.random.default_rng(0).uniform(0, 360, 400)


@pytest.mark.parametrize("step", [0.01, 0.5, 1, 2, 5, 10, 22.5, 45, 90])
@pytest.mark.parametrize("period", [360, 2 * np.pi])
def test_the_step_is_read_off_the_angles(step, period):
    if step < 0.1 and period != 360:
        step = 0.1
    rounded = np.round(ANGLES / step) * step * period / 360
    assert rq.circle(rounded, period).resolution == pytest.approx(step * period / 360)


@pytest.mark.parametrize(
    ("angles", "units", "step"),
    [
        (ANGLES, "degrees", 0),
        (ANGLES.astype(np.float32), "degrees", 0),
        (ANGLES // 10 * 10 + 5, "degrees", 10),
        (np.radians(ANGLES.round(-1)).round(4), "radians", np.radians(10)),
        (np.radians(ANGLES.round(-1)).astype(np.float32), "radians", np.radians(10)),
        (np.round(ANGLES // 22.5 * 22.5), "degrees", 22.5),
        ([0, 1, 359, 90, 91, 180, 270], "degrees", 1),
        (np.repeat([11, 13, 15, 17], [3, 8, 7, 2]), "degrees", 2),
        ([45, 45, 45, 90, 45, 45], "degrees", 45),
    ],
)
def test_steps_as_files_really_hold_them(angles, units, step):
    assert rq.circle(angles, units).resolution == pytest.approx(step)


def test_a_given_resolution_wins_and_survives_subsetting():
    assert rq.circle([10, 20, 30], "degrees", resolution=0).resolution == 0
    assert rq.torus([[10, 1], [20, 2]], "degrees", resolution=[10, 0.5])[0].resolution.tolist() == [
        10,
        0.5,
    ]


def test_jittering_rounded_uniform_points_makes_them_uniform_again():
    sphere = rq.Manifold((2,))
    lat, lon = rq.latlon(0, 0).with_vectors(sphere.uniform(500_000, 1)).coordinates.T
    y = rq.latlon(np.round(lat / 45) * 45, np.round(lon / 45) * 45)
    spread = y.jitter(2)
    for column in spread.vectors.T:  # Archimedes: each coordinate is uniform
        assert stats.kstest(column, stats.uniform(-1, 2).cdf).pvalue > 0.01
    np.testing.assert_allclose(y.round_like(spread.vectors).vectors, y.vectors, atol=1e-12)


MID_MONTHS = np.array([15, 45, 74, 105, 135, 166, 196, 227, 258, 288, 319, 349])


def test_tied_values_near_an_even_lattice_are_that_lattice():
    y = rq.circle(np.tile(MID_MONTHS, 5), 365)
    assert y.resolution == pytest.approx(365 / 12)
    assert np.abs(y.round_like(y.vectors).coordinates - y.coordinates).max() < 2


@pytest.mark.parametrize("modes", [4, 8, 12])
def test_evenly_spaced_clusters_are_no_lattice(modes):
    rng = np.random.default_rng(0)
    angles = rng.integers(modes, size=300) * 360 / modes + rng.normal(0, 1, 300)
    assert rq.circle(angles.round(), "degrees").resolution == 1


@pytest.mark.parametrize("values", [[0, 90], [0, 180], [0, 90, 180], [0, 60, 120]])
@pytest.mark.parametrize("period", [360, 2 * np.pi])
def test_a_few_coarse_values_need_their_step_where_it_matters(values, period):
    angles = np.tile(values, 8) * period / 360
    y = rq.circle(angles, period)
    for analysis in (
        rq.uniformity_test,
        rq.distributions.VonMises.fit,
        lambda y: rq.quantiles(y).level(y),
    ):
        with pytest.raises(ValueError, match=r"so few distinct values.*resolution="):
            analysis(y)
    assert rq.uniformity_test(rq.circle(angles, period, resolution=0), rng=0).pvalue < 0.01
    assert rq.independence_test(y, angles, rng=0).pvalue < 0.01
    assert rq.k_sample_test(y, angles > 0, rng=0).pvalue < 0.01


@pytest.mark.parametrize("gap", [10, 45, 90])
def test_two_values_do_not_silently_round_another_sample(gap):
    few = np.repeat([0, gap], 10)
    others = np.repeat([0.3, 0.7], 10) * gap + np.random.default_rng(0).normal(0, gap / 20, 20)
    b = rq.circle(others, "degrees")
    with pytest.raises(ValueError, match="resolution="):
        rq.two_sample_test(rq.circle(few, "degrees"), b)
    with pytest.raises(ValueError, match="resolution="):
        rq.k_sample_test(rq.circle(np.append(few, others), "degrees"), np.arange(40) < 20)
    exact, rounded = (rq.circle(few, "degrees", resolution=step) for step in (0, gap))
    assert rq.two_sample_test(exact, b, rng=0).pvalue < 0.01
    assert rq.two_sample_test(rounded, b, rng=0).pvalue > 0.5


@pytest.mark.parametrize(("places", "step"), [(15, 0), (3, 0.001), (2, 0.01)])
def test_a_column_of_zeros_has_the_step_of_the_entries_beside_it(places, step):
    vectors = np.column_stack([np.zeros(50), stats.uniform_direction(4).rvs(50, random_state=0)])
    assert rq.sphere(vectors.round(places)).resolution == pytest.approx([step] * 5)


def test_unit_vectors_with_one_digit_are_exact():
    assert not rq.sphere([[0, 0, 1], [0.6, 0.8, 0], [-1, 0, 0]]).resolution.any()


def test_a_dozen_tied_rows_show_even_degrees():
    angles = np.array([44, 46, 48]).repeat(4)
    assert rq.circle(angles, "degrees").resolution == 2
    assert rq.circle([*angles, 45], "degrees").resolution == 1
