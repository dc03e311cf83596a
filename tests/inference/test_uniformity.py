import numpy as np
import pytest
from scipy import stats

import rmquantile as rq
from rmquantile.distributions import Mixture, Uniform

QUICK = {"n_resamples": 199, "rng": 0}


@pytest.mark.parametrize(
    ("dims", "n", "step"),
    [((5,), 8, 0), ((2, 1), 30, 0), ((1,), 100, 45), ((2,), 100, 45), ((1,), 600, 10)],
)
def test_the_level_is_exact_also_when_rounded(recorded, assert_level, dims, n, step):
    def trial(rng):
        y = Uniform(dims).rvs(n, rng)
        resamples = 19 if n < 500 else None
        return rq.uniformity_test(recorded(y, step) if step else y, n_resamples=resamples, rng=rng)

    assert_level(trial, 200)


def test_one_broad_mode_gives_a_few_times_rayleighs_pvalue(fisher):
    y = fisher((2,), 0.12).rvs(3000, rng=0)
    rayleigh = stats.chi2.sf(3 * len(y) * np.sum(y.vectors.mean(axis=0) ** 2), 3)
    result = rq.uniformity_test(y)
    assert result.method == "limit law"
    assert rayleigh < result.pvalue < min(15 * rayleigh, 0.01)


def test_every_compact_space_has_a_uniform_law_and_a_symmetry(cloud, space):
    rng = np.random.default_rng(0)
    y, axis = cloud(space, 40, 0.4, rng), rq.Points.on(space, space.pole)
    if space.real_columns.size:
        for test, *given in (rq.uniformity_test, y), (rq.symmetry_test, y, axis):
            with pytest.raises(ValueError, match="a real factor has no uniform law"):
                test(*given)
        return
    assert rq.uniformity_test(rq.Points.on(space, space.uniform(40, rng)), **QUICK).pvalue > 0.01
    assert rq.uniformity_test(y, **QUICK).pvalue == 0.005
    assert rq.symmetry_test(y, axis, **QUICK).pvalue > 0.02
    assert rq.symmetry_test(cloud(space, 40, 0.2, rng, 0.2), axis, **QUICK).pvalue == 0.005


@pytest.mark.parametrize("modes", [2, 3, 7, 11])
def test_any_number_of_modes_is_found(fisher, modes):
    law = Mixture([fisher((1,), modes**2, 2 * np.pi * k / modes) for k in range(modes)])
    assert rq.uniformity_test(law.rvs(250, rng=0), **QUICK).pvalue == 0.005


def test_a_lattice_that_is_declared_exact_is_not_uniform():
    angles = np.tile(np.arange(0, 360, 45), 15)
    assert rq.uniformity_test(rq.circle(angles, "degrees"), **QUICK).pvalue > 0.05
    assert rq.uniformity_test(rq.circle(angles, "degrees", resolution=0), **QUICK).pvalue == 0.005


def test_equal_points_are_not_uniform():
    for y in rq.circle([90] * 8, "degrees"), rq.latlon([0] * 8, [0] * 8):
        assert rq.uniformity_test(y, **QUICK).pvalue == 0.005


def test_missing_rows_are_refused_or_counted():
    y = rq.circle([1, np.nan, 2, 7], "hours")
    with pytest.raises(rq.RowError, match="row 1"):
        rq.uniformity_test(y)
    assert rq.uniformity_test(y, nan_policy="omit", **QUICK).n_dropped == 1
    with pytest.raises(ValueError, match="too few complete rows"):
        rq.uniformity_test(y[:2], nan_policy="omit")


@pytest.mark.parametrize(("modes", "n"), [(3, 12), (4, 12), (5, 15), (12, 36), (24, 240)])
def test_evenly_spaced_tight_modes_are_seen(modes, n):
    angles = np.arange(n) * 360 / modes % 360 + np.random.default_rng(0).normal(10, 2, n)
    assert rq.uniformity_test(rq.circle(angles, "degrees"), rng=0).pvalue < 0.01


def test_the_six_modes_of_an_octahedron_are_seen_in_twelve_rows():
    vectors = np.tile([np.eye(3), -np.eye(3)], (2, 1, 1)).reshape(12, 3)
    vectors = rq.Manifold([2]).normalize(np.random.default_rng(0).normal(vectors, 0.03))
    assert rq.uniformity_test(rq.sphere(vectors), rng=0).pvalue < 0.01


@pytest.mark.parametrize("finer", [[17], [17.5, 203]])
def test_a_few_finer_rows_leave_compass_points_uniform(finer):
    y = rq.circle(np.append(np.random.default_rng(0).integers(8, size=300) * 45, finer), "degrees")
    assert y.resolution == 45
    assert rq.uniformity_test(y, rng=0).pvalue > 0.05


def test_the_report_names_a_coarse_step():
    y = rq.planes(np.arange(40) * 3, [90] * 30 + [0] * 10, resolution=[3, 90])
    assert "rounded to steps of 90 in dip" in rq.uniformity_test(y, rng=0).null_hypothesis


@pytest.mark.parametrize("axial", [False, True])
@pytest.mark.parametrize(("dim", "n", "shift"), [(25, 40, 3), (60, 40, 4), (300, 200, 3)])
def test_opposite_clusters_are_seen_in_many_dimensions(dim, n, shift, axial):
    vectors = np.random.default_rng(0).normal(size=(n, dim + 1))
    vectors[:, 0] += np.tile([shift, -shift], n // 2)
    y = rq.sphere(rq.Manifold([dim]).normalize(vectors), axial=axial)
    assert rq.uniformity_test(y, rng=0).pvalue <= 0.01


@pytest.mark.parametrize(("dims", "n"), [([40], 6), ([40], 200), ([1] * 20 + [5], 200)])
def test_the_level_holds_in_many_dimensions(assert_level, dims, n):
    def trial(rng):
        resamples = 19 if n < 200 else None
        return rq.uniformity_test(Uniform(dims).rvs(n, rng), n_resamples=resamples, rng=rng)

    assert_level(trial, 200)


def test_coarsely_rounded_rows_with_thousands_of_harmonics_hold_the_level():
    rng = np.random.default_rng(0)
    tables = 120 * rng.integers(3, size=(40, 8, 26))
    draws = (rq.torus(angles, "degrees", resolution=120) for angles in tables)
    pvalues = [rq.uniformity_test(y, n_resamples=19, rng=rng).pvalue for y in draws]
    assert 0.38 < np.mean(pvalues) < 0.67
