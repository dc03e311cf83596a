"""Regions of axes, rotations and real factors: what must not change them, and what they hold."""

import io

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.transform import Rotation

import rmquantile as rq
from rmquantile.distributions import IsotropicRotation, Watson

METHODS = pytest.mark.parametrize("method", [rq.quantiles, rq.density_regions])


def cylinder(n, rng, unit=1, origin=0, real_first=False):
    z = np.random.default_rng(rng).standard_normal((2, n))
    parts = rq.circle(40 * z[0], "degrees"), rq.real(origin + unit * np.exp((z[0] + z[1]) / 3))
    return rq.product(*parts[:: 1 - 2 * real_first])


SAMPLERS = {
    "steep planes": Watson(rq.planes(50, 87), 12).rvs,
    "girdle": Watson(rq.decinc(40, 15, axial=True), -25).rvs,
    "strikes": Watson(rq.circle(175, "degrees", axial=True), 4).rvs,
    "half turns": IsotropicRotation(rq.rotations(np.diag([1, -1, -1])), 15).rvs,
    "cylinder": cylinder,
    "line": lambda n, rng: cylinder(n, rng).factor(1),
    "plane": lambda n, rng: rq.product(*(cylinder(n, rng + k).factor(1) for k in (0, 50))),
    "mixed": lambda n, rng: rq.product(cylinder(n, rng), Watson([1, 0, 0, 0], 9).rvs(n, rng + 50)),
}


@METHODS
@pytest.mark.parametrize("name", SAMPLERS)
def test_new_draws_are_covered_and_a_saved_fit_is_the_same(method, name):
    draw, file = SAMPLERS[name], io.BytesIO()
    regions, new = method(draw(600, 0)), draw(2000, 1)
    levels = regions.level(new)
    assert_allclose(np.mean(levels[:, None] <= [0.5, 0.9], axis=0), [0.5, 0.9], atol=0.06)
    regions.save(file)
    assert_allclose(rq.load(file).level(new), levels, atol=1e-9)
    assert str(regions.manifold) in regions.summary()


@pytest.mark.parametrize("center", ["median", "mean", "mode"])
@pytest.mark.parametrize("n", [12, 300])
def test_the_form_and_the_frame_of_rotations_change_nothing(center, n):
    r = SAMPLERS["half turns"](n + 20, 0).coordinates
    left, right = Rotation.random(2, rng=1)
    signs = np.random.default_rng(2).choice([-1, 1], (n + 20, 1))
    turned = signs * (left * Rotation.from_matrix(r) * right).as_quat()
    ys = rq.rotations(r), rq.rotations(turned, scalar_first=False)
    a, b = (rq.quantiles(y[:n], center=center) for y in ys)
    assert_array_equal(a.ranks, b.ranks)
    assert_allclose(a.tangent_signs, b.tangent_signs, atol=1e-6)
    assert_allclose(a.level(ys[0][n:]), b.level(ys[1][n:]), atol=1e-5)
    moved = left * Rotation.from_matrix(a.median.coordinates) * right
    assert moved.approx_equal(Rotation.from_quat(b.median.coordinates), atol=1e-6).all()


@pytest.mark.parametrize(
    "method", [rq.quantiles, rq.density_regions, lambda y: rq.quantiles(y, center="mode")]
)
@pytest.mark.parametrize(("unit", "origin"), [(1e-12, 0), (-1.8, 32), (1e9, 1.7e12)])
def test_unit_origin_and_order_of_a_real_factor_change_no_level(method, unit, origin):
    forms = [{}, {"unit": unit, "origin": origin, "real_first": True}]
    levels = (method(cylinder(200, 0, **form)).level(cylinder(50, 1, **form)) for form in forms)
    assert_allclose(*levels, atol=1e-5)


@pytest.mark.parametrize("name", ["steep planes", "half turns", "cylinder"])
def test_signs_point_from_the_pole_towards_the_images(name):
    for seed in range(4):
        q = rq.quantiles(SAMPLERS[name](60, seed))
        pole = q.pole.vectors[0]
        towards = q.manifold.log(pole, q.images.vectors)
        if name == "cylinder":
            towards = np.column_stack([towards[:, :2] @ [-pole[1], pole[0]], towards[:, 2]])
        assert_array_equal(np.sign(towards.round(9)), np.sign(q.signs.round(9)))


@pytest.mark.parametrize(
    ("y", "regions"),
    [
        (SAMPLERS["steep planes"](300, 0), "caps"),
        (SAMPLERS["steep planes"](300, 1), "bands"),
        (SAMPLERS["girdle"](300, 0), "strips"),
        (cylinder(300, 0), "caps"),
        (cylinder(300, 1, -1, real_first=True), "caps"),
        (cylinder(300, 2), ["pole", "free"]),
        (SAMPLERS["plane"](300, 0), "caps"),
        (SAMPLERS["plane"](300, 1), ["free", "pole"]),
    ],
    ids=str,
)
def test_contours_come_once_with_the_region_on_their_left(y, regions):
    q = rq.quantiles(y, regions)
    curves = q.contour(0.6)
    assert sum(len(curve) > 60 for curve in curves) == 1 + (regions == "bands")
    for curve in curves:
        assert_allclose(q.level(curve), 0.6, atol=1e-6)
        if len(y.charts) == 1:
            start = curve.vectors[0]
            ahead = y.manifold.log(start, curve.vectors[1])
            sides = y.with_vectors(
                y.manifold.exp(start, np.outer([0.05, -0.05], np.cross(start, ahead)))
            )
        else:
            start, (dx, dy) = curve.columns[0], curve.columns[1] - curve.columns[0]
            spreads = y.columns.std(axis=0)
            left = np.array([-dy, dx]) / spreads[::-1] * spreads
            table = start + np.outer([0.05, -0.05], left)
            sides = rq.Points.from_parts(y.charts, np.hsplit(table, 2))
        assert q.contains(sides, 0.6).tolist() == [True, False]


def test_on_a_line_the_median_and_the_intervals_are_the_classical_ones():
    values = np.random.default_rng(0).gamma(3, 1000, 199)
    q = rq.quantiles(rq.real(values))
    assert q.median.coordinates == pytest.approx(np.median(values))
    (ends,) = q.contour(0.5)
    assert_allclose(np.searchsorted(np.sort(values), ends.coordinates), [50, 150], atol=1)
    bands = np.sort([arc.coordinates for arc in rq.quantiles(q.data, "bands").contour(0.2)], axis=0)
    assert_allclose(np.searchsorted(np.sort(values), bands), [[40, 60], [140, 160]], atol=1)


def test_axes_in_the_plane_are_ranked_as_their_doubled_angles():
    angles = np.random.default_rng(0).normal(170, 25, 80) + 180 * (np.arange(80) % 2)
    axes = rq.quantiles(rq.circle(angles, "degrees", axial=True))
    doubled = rq.quantiles(rq.circle(2 * angles % 360, "degrees"))
    assert_array_equal(axes.ranks, doubled.ranks)
    assert axes.median.coordinates == pytest.approx(doubled.median.coordinates / 2)
    with pytest.raises(ValueError, match="axes and the other directions"):
        axes.level(doubled.data)


def test_poles_that_cross_the_horizontal_keep_their_plunge():
    truth = rq.decinc(140, 3, axial=True)
    y = Watson(truth, 20).rvs(400, rng=0)
    median = rq.quantiles(rq.decinc(*y.coordinates.round().T, axial=True)).median
    assert np.degrees(y.manifold.distance(median.vectors, truth.vectors)) < 2
    fold = rq.quantiles(SAMPLERS["girdle"](400, 0), "strips").pole
    assert_allclose(fold.coordinates, [[40, 15]], atol=2)


@METHODS
def test_regions_stop_where_speeds_do(method):
    rng = np.random.default_rng(0)
    y = rq.product(rq.circle(rng.normal(0, 30, 300), "degrees"), rq.real(rng.exponential(5, 300)))
    lowest = min(curve.columns[:, 1].min() for curve in method(y).contour(0.9))
    assert -0.1 < lowest < 0.1


@METHODS
def test_a_wild_real_value_is_outermost_and_harms_no_other_row(method):
    y = cylinder(200, 0)
    wild = rq.product(y.factor(0), rq.real(np.append(1e30, y.columns[1:, 1])))
    levels = method(wild).level(wild)
    assert levels[0] > 0.99
    assert np.abs(levels - method(y).level(y))[1:].mean() < 0.05


@pytest.mark.parametrize(
    "call", [rq.quantiles, rq.density_regions, lambda y: rq.quantile_regression(y, np.arange(9))]
)
def test_a_constant_real_factor_is_refused(call):
    with pytest.raises(ValueError, match="value of y is constant"):
        call(rq.product(cylinder(9, 0).factor(0), rq.real([3.5] * 9)))


def test_a_thousand_dimensions_are_ranked_and_more_are_refused():
    angles = np.random.default_rng(0).normal(0, 20, (12, 1001))
    q = rq.quantiles(rq.torus(angles[:, :1000], "degrees", resolution=0))
    assert q.tangent_signs.shape == (12, 1000)
    assert np.bincount(q.ranks)[1:].tolist() == [q.n_rays] * q.n_rings
    with pytest.raises(ValueError, match="from 1 to 1,000, not 1,001"):
        rq.torus(angles, "degrees")


def sized(angles, sizes):
    return rq.product(rq.circle(angles, "degrees"), rq.real(sizes))


@pytest.mark.parametrize("fit", [rq.quantiles, rq.density_regions])
@pytest.mark.parametrize(("dry", "digits"), [(0.6, 1), (0.8, 1), (0.8, 12), (0.95, 1)])
def test_a_column_that_is_mostly_zero_does_not_swamp_the_direction(fit, dry, digits):
    rng = np.random.default_rng(1)
    rain = np.where(rng.random(1000) < dry, 0, rng.exponential(5, 1000)).round(digits)
    regions = fit(sized(np.degrees(rng.vonmises(1, 8, 1000)), rain))
    # No row is within 100° of these places.
    assert regions.level(sized([237, 237], [2, 8])).min() > 0.98


@pytest.mark.parametrize("n", [100, 500, 5000])
@pytest.mark.parametrize("scale", [4, 8])
def test_a_step_shows_through_printing_and_a_finer_value(n, scale):
    knots = np.round(np.random.default_rng(0).weibull(2, n) * scale)
    assert rq.real((knots * 0.514444).round(1)).resolution == pytest.approx(0.514, abs=0.01)
    assert rq.real(np.append(knots, 7.3)).resolution == pytest.approx(1)


def test_values_that_pile_up_at_both_bounds_have_no_step():
    shares = np.random.default_rng(0).normal(50, 4000, 5000).clip(0, 100)
    assert rq.real(shares).resolution == 0


@pytest.mark.parametrize("n", [150, 1000])
def test_the_cell_of_level_planes_is_round(n):
    rng = np.random.default_rng(0)
    planes = rq.planes(rng.integers(0, 36, n) * 10, np.abs(rng.normal(0, 8, n)).round(-1))
    strikes = np.arange(0, 360, 5)
    levels = rq.density_regions(planes).level(rq.planes(strikes, 0 * strikes + 4))
    # P(|N(0, 8)| < 4) is 0.38, and the cell reaches 5°, where it is 0.47.
    assert 0.1 < levels.min() < levels.max() < 0.55


@pytest.mark.parametrize("fit", [rq.quantiles, rq.density_regions])
@pytest.mark.parametrize("code", [1e20, 9.97e36])
def test_a_fill_value_is_only_a_stray(fit, code):
    rng = np.random.default_rng(0)
    regions = fit(sized(np.degrees(rng.vonmises(1, 2, 300)), [code, *rng.normal(10, 1, 299)]))
    assert regions.level(sized([237, 57], [-code, 100 * code])).min() > 0.99


def test_names_that_contradict_the_order_of_a_quaternion_are_refused():
    with pytest.raises(ValueError, match="contradicts scalar_first=True"):
        rq.rotations(pd.DataFrame([[0, 0, 0, 1]], columns=list("xyzw")), scalar_first=True)
