"""Axes, rotations and real factors, as responses and as covariates."""

import io

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.spatial.transform import Rotation

import rmquantile as rq


def moving(kind, t, noise):
    """Points that move with t in [0, 1], through the places where their signs change."""
    if kind == "axes":
        return rq.decinc(40 + 10 * noise[0], 80 * t - 40 + 10 * noise[1], axial=True)
    if kind == "strikes":
        return rq.circle(140 + 80 * t + 5 * noise[0], "degrees", axial=True)
    if kind == "rotations":
        turns = Rotation.from_rotvec(np.outer(2.2 + 2 * t, [0, 0.6, 0.8]))
        return rq.rotations(turns * Rotation.from_rotvec(0.15 * noise.T))
    return rq.product(
        rq.circle(100 * t + 10 * noise[0], "degrees"), rq.real(1e-7 * (9 * t + noise[1]))
    )


def draw(kind, n, seed):
    rng = np.random.default_rng(seed)
    t = rng.random(n)
    return t, moving(kind, t, rng.standard_normal((3, n)))


KINDS = pytest.mark.parametrize("kind", ["axes", "strikes", "rotations", "cylinder"])


@KINDS
def test_a_response_is_followed_and_covered(kind):
    (t, y), (s, new), file = draw(kind, 1200, 0), draw(kind, 500, 1), io.BytesIO()
    model, at = rq.quantile_regression(y, t), np.array([0.3, 0.5, 0.7])
    truth, median = moving(kind, at, np.zeros((3, 3))), model.median(at)
    errors = y.manifold.factor_distances(median.vectors, truth.vectors)
    assert (errors < [0.1, 5e-8][: len(y.charts)]).all()
    levels = model.level(new, s)
    assert np.mean(levels <= 0.9) == pytest.approx(0.9, abs=0.05)
    model.save(file)
    assert_allclose(rq.load(file).level(new, s), levels)


@KINDS
def test_a_covariate_predicts_on_both_sides_of_a_change_of_sign(kind):
    t, x = draw(kind, 1200, 2)
    model, at = rq.quantile_regression(rq.circle(100 * t, "degrees"), x), np.array([0.3, 0.5, 0.7])
    assert_allclose(model.median(moving(kind, at, np.zeros((3, 3)))).coordinates, 100 * at, atol=5)


def test_turning_a_covariate_changes_no_level():
    t, x = draw("rotations", 700, 3)
    y = rq.circle(100 * t + np.random.default_rng(0).normal(0, 5, 700), "degrees")
    turned = rq.rotations(Rotation.random(rng=4) * x.coordinates)
    models = [(rq.quantile_regression(y, places), places) for places in (x, turned)]
    assert_allclose(*(model.level(y[:40], places[:40]) for model, places in models), atol=1e-6)


def test_a_noisy_real_factor_does_not_drown_the_trend_of_a_direction():
    rng = np.random.default_rng(0)
    x = rng.random((400, 2))
    angles = 150 * x[:, 0] + 15 * x[:, 1] + rng.normal(0, 3, 400)
    y = rq.product(rq.circle(angles, "degrees"), rq.real(rng.normal(size=400)))
    medians = rq.quantile_regression(y, x).median([[0.5, 0], [0.5, 1]])
    np.testing.assert_allclose(medians.coordinates[:, 0], [75, 90], atol=2)
