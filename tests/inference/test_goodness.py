import numpy as np
import pytest
from scipy import stats

import rmquantile as rq
from rmquantile.distributions import (
    BivariateSine,
    FitError,
    Mixture,
    ProductFamily,
    Uniform,
    VonMises,
    VonMisesFisher,
)

QUICK = {"n_resamples": 99, "rng": 0}


class WrappedNormal:
    """A user's own family, which fits itself in place and draws bare radians."""

    fits = 0

    def fit(self, points):
        WrappedNormal.fits += 1
        mean = complex(*points.vectors.mean(axis=0))
        self.mean, self.scale = np.angle(mean), np.sqrt(-2 * np.log(abs(mean)))

    def rvs(self, size, random_state):
        return random_state.normal(self.mean, self.scale, size)


@pytest.mark.parametrize(("dims", "n", "step"), [((1, 1), 12, 0), ((1,), 8, 45), ((2,), 60, 45)])
def test_the_level_is_exact_for_a_given_law(fisher, recorded, assert_level, dims, n, step):
    law = fisher(dims)

    def trial(rng):
        y = recorded(law.rvs(n, rng), step) if step else law.rvs(n, rng)
        return rq.goodness_of_fit_test(y, law, n_resamples=19, rng=rng)

    assert_level(trial, 200, exact=not step)


@pytest.mark.parametrize("step", [0, 45])
def test_the_level_holds_for_a_family(fisher, recorded, assert_level, step):
    def trial(rng):
        y = fisher((1,), 6).rvs(60, rng)
        y = recorded(y, step) if step else y
        return rq.goodness_of_fit_test(y, VonMises, n_resamples=19, rng=rng)

    assert_level(trial, 200, exact=False)


def test_the_level_holds_for_a_family_in_many_dimensions(fisher, assert_level):
    def trial(rng):
        y = fisher((20,), 50).rvs(500, rng)
        return rq.goodness_of_fit_test(y, VonMisesFisher, n_resamples=19, rng=rng)

    assert_level(trial, 20, exact=False)


def test_scipys_families_of_the_line_fit_a_real_factor():
    y = rq.real(np.random.default_rng(0).exponential(size=80))
    assert rq.goodness_of_fit_test(y, stats.norm, **QUICK).pvalue == 0.01
    assert rq.goodness_of_fit_test(y, stats.expon(), **QUICK).pvalue > 0.05


def test_the_fit_to_coarsely_rounded_points_is_not_too_wide(fisher, recorded):
    y = recorded(fisher((1,), 8).rvs(3000, rng=0), 45)
    result = rq.goodness_of_fit_test(y, VonMises, rng=0)
    assert result.fitted.kappa == pytest.approx(VonMises.fit(y).kappa)
    own = rq.goodness_of_fit_test(y, WrappedNormal(), **QUICK).fitted
    assert own.scale == pytest.approx(7.5**-0.5, rel=0.05)
    assert result.fitted.kappa == pytest.approx(8, rel=0.08)
    assert (result.method, result.exact) == ("bootstrap", False)
    assert result.pvalue > 0.01


@pytest.mark.parametrize(("kappa", "turn"), [(10, 0.25), (25, 0)])
def test_wrong_parameters_fail_the_law_and_pass_the_family(fisher, kappa, turn):
    y = fisher((2,), kappa, turn).rvs(80, rng=0)
    assert rq.goodness_of_fit_test(y, fisher((2,)), **QUICK).pvalue == 0.01
    assert rq.goodness_of_fit_test(y, VonMisesFisher, **QUICK).pvalue > 0.05


@pytest.mark.parametrize("n", [10, 600])
def test_a_null_within_one_cell_can_be_met_and_missed(n):
    law = VonMises(0, 1e4, "degrees")
    met, missed = (rq.circle([0] * n + [far] * 3, "degrees", resolution=45) for far in (0, 45))
    assert rq.goodness_of_fit_test(met, law, rng=0).pvalue > 0.5
    assert rq.goodness_of_fit_test(missed, law, rng=0).pvalue < 0.01


def test_dependent_angles_need_the_sine_model():
    y = BivariateSine([0, 1], 5, 4, units="radians").rvs(200, rng=0)
    assert rq.goodness_of_fit_test(y, ProductFamily(VonMises, VonMises), **QUICK).pvalue == 0.01
    assert rq.goodness_of_fit_test(y, BivariateSine, **QUICK).pvalue > 0.05


@pytest.mark.parametrize(
    ("dims", "null"),
    [
        ((1,), stats.vonmises(10, loc=0.7)),
        ((1,), stats.vonmises),
        ((1,), stats.vonmises_fisher),
        ((2,), stats.vonmises_fisher([np.cos(0.7), np.sin(0.7), 0], 10)),
        ((2,), stats.vonmises_fisher),
        ((1,), WrappedNormal()),
    ],
)
def test_scipys_and_users_nulls_work(fisher, dims, null):
    two_modes = Mixture([fisher(dims, 100, turn) for turn in (-0.4, 0.4)])
    assert rq.goodness_of_fit_test(fisher(dims).rvs(60, rng=1), null, **QUICK).pvalue > 0.05
    assert rq.goodness_of_fit_test(two_modes.rvs(60, rng=1), null, **QUICK).pvalue <= 0.02


def test_a_users_family_is_refitted_every_time_and_left_untouched(fisher):
    family, WrappedNormal.fits = WrappedNormal(), 0
    result = rq.goodness_of_fit_test(fisher((1,)).rvs(30, rng=0), family, **QUICK)
    assert WrappedNormal.fits >= 100
    assert result.fitted.mean == pytest.approx(0.7, abs=0.2)
    assert vars(family) == {}


def test_scipys_radians_meet_points_in_degrees():
    y = VonMises(90, 4, "degrees").rvs(60, rng=1)
    assert rq.goodness_of_fit_test(y, stats.vonmises(4, loc=np.pi / 2), **QUICK).pvalue > 0.05


def test_the_uniform_null_is_the_test_of_uniformity(fisher):
    y = fisher((2,), 0.5).rvs(30, rng=0)
    own = rq.goodness_of_fit_test(y, Uniform(y), **QUICK)
    assert own.pvalue == rq.uniformity_test(y, **QUICK).pvalue


@pytest.mark.parametrize("family", [VonMises, stats.vonmises, WrappedNormal()])
def test_equal_points_cannot_be_fitted(family):
    with pytest.raises(FitError, match="all equal"):
        rq.goodness_of_fit_test(rq.circle([40] * 9, "degrees"), family)


@pytest.mark.parametrize(
    ("dims", "null", "message"),
    [
        ([1], Uniform([2]), "null is from another space"),
        ([1], VonMisesFisher([0, 0, 1], 3), "null is from another space"),
        ([1], stats.vonmises_fisher([0, 0, 1], 3), "null is from another space"),
        ([1, 1], stats.vonmises_fisher([0, 0, 0, 1], 3), "null is from another space"),
        ([2], stats.vonmises, "null is from another space"),
        ([2], VonMises, "cannot be fitted on S²"),
        ([1], stats.uniform(0, 360), "read as radians"),
        ([1], stats.wrapcauchy, "not known to be a family of laws on S¹"),
        ([2], stats.multivariate_normal, "not known to be a family of laws on S²"),
        ([1], Uniform, "not a family"),
        ([1], "vonmises", "null must be a distribution"),
    ],
)
def test_a_bad_null_names_its_cause(dims, null, message):
    with pytest.raises((ValueError, TypeError), match=message):
        rq.goodness_of_fit_test(Uniform(dims).rvs(10, rng=0), null)
