"""The constructors of axes, planes, rotations and real factors."""

import json

import numpy as np
import pytest
from scipy import stats
from scipy.spatial.transform import Rotation

import rmquantile as rq
from rmquantile._geometry import check_varying

R = Rotation.from_quat(Rotation.random(40, rng=0).as_quat(canonical=True))
FORMS = {
    "object": (R, {}),
    "matrices": (R.as_matrix(), {}),
    "scalar first": (R.as_quat(True, scalar_first=True), {"scalar_first": True}),
    "scalar last": (R.as_quat(True), {"scalar_first": False}),
    "Bunge": (R.as_euler("ZXZ", degrees=True) % 360, {"euler": "ZXZ", "units": "degrees"}),
    "fixed axes": (R.as_euler("xyz"), {"euler": "xyz", "units": "radians"}),
}
SAMPLES = [rq.rotations(values, **options) for values, options in FORMS.values()] + [
    rq.circle([10, 170, 95], "degrees", axial=True),
    rq.torus([[-10, 170], [80, 300]], "degrees", axial=[True, False]),
    rq.sphere([[0.6, 0.8], [-1, 0.001]], axial=True),
    rq.sphere([[0.6, 0, 0.8], [0, 1, 0]], axial=True),
    rq.decinc([10, 250], [3, 80], axial=True),
    rq.planes([10, 250], [3, 80]),
    rq.real([-3, 1e9]),
]


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_rotations_and_gets_its_own_back(form):
    values, options = FORMS[form]
    y = rq.rotations(values, **options)
    np.testing.assert_allclose(y.vectors, R.as_quat(canonical=True), atol=1e-14)
    back = y.with_vectors(-y.vectors).coordinates
    assert back.approx_equal(R).all() if form == "object" else np.allclose(back, values)


@pytest.mark.parametrize("y", SAMPLES, ids=repr)
def test_coordinates_survive_vectors_descriptions_and_missing_rows(y):
    vectors = np.vstack([y.vectors, np.full(y.manifold.width, np.nan)])
    again = rq.Points.from_description(json.loads(json.dumps(y.describe())), vectors)
    assert again.charts == y.charts
    assert again.factor(*range(len(y.charts))).missing.tolist() == [False] * len(y) + [True]
    np.testing.assert_allclose(again.columns[:-1], y.columns, atol=1e-6)
    assert rq.Points.on(y.manifold, y.vectors).manifold == y.manifold


def test_both_ends_of_an_axis_are_one_point():
    for y in (
        rq.circle([20, 200, -160], "degrees", axial=True),
        rq.decinc([20, 200], [10, -10], axial=True),
        rq.decinc([20, 200], [0, 0], axial=True),
        rq.planes([30, 210], [90, 90]),
        rq.planes([30, 75], [0, 0]),
        rq.sphere([[0.6, 0.8], [-0.6, -0.8]], axial=True),
    ):
        np.testing.assert_allclose(y.vectors - y.vectors[0], 0, atol=1e-15)
    assert rq.decinc(200, -10, axial=True).coordinates.tolist() == [[20, 10]]


def test_a_pole_is_normal_to_the_strike_and_to_the_line_of_dip():
    strike, dip = np.random.default_rng(0).uniform(0, [[360], [90]], (2, 20))
    poles = rq.planes(strike, dip).vectors
    for line in (rq.decinc(strike, 0 * dip), rq.decinc((strike + 90) % 360, dip)):
        np.testing.assert_allclose((poles * line.vectors).sum(axis=1), 0, atol=1e-14)


@pytest.mark.parametrize("form", ["planes", "ZXZ", "xyz"])
def test_jitter_makes_rounded_uniform_points_uniform_again(form):
    if form == "planes":
        like, law = rq.planes(0, 0, resolution=30), lambda t: 1 - np.cos(t)
    else:
        like = rq.rotations([0, 0, 0], euler=form, units="degrees", resolution=45)
        law = lambda t: (t - np.sin(t)) / np.pi  # noqa: E731
    y = like.round_like(like.manifold.uniform(20_000, 0)).jitter(1)
    assert stats.kstest(y.manifold.distance(y.vectors, like.vectors), law).pvalue > 0.01


@pytest.mark.parametrize(("unit", "origin"), [(1, 0), (1e-9, 0), (0.514444, 273.15), (-3, 1e6)])
def test_the_step_of_a_real_column_follows_its_unit(unit, origin):
    knots = np.random.default_rng(0).gamma(4, 3, 200)
    assert rq.real(knots.round() * unit + origin).resolution == pytest.approx(abs(unit))
    assert rq.real(knots * unit + origin).resolution == 0


def test_a_step_is_seen_through_printing():
    speeds = (np.random.default_rng(0).gamma(4, 3, 200).round() * 0.514444).round(2)
    assert rq.real(speeds).resolution == pytest.approx(0.514444, rel=1e-3)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: rq.rotations(R.as_quat()), "need scalar_first"),
        (lambda: rq.rotations(R.as_quat(), scalar_first="no"), "True or False"),
        (lambda: rq.rotations(2 * R.as_quat(), scalar_first=True), "unit length"),
        (lambda: rq.rotations(R.as_euler("ZXZ"), units="radians"), "sequence of axes"),
        (lambda: rq.rotations(R.as_euler("ZXZ"), euler="ZXZ"), "need units"),
        (lambda: rq.rotations(R.as_euler("ZXZ"), euler="ZZx", units="radians"), "three axes"),
        (lambda: rq.rotations(-R.as_matrix()), "reflection in rows 0, 1"),
        (lambda: rq.rotations(1.02 * R.as_matrix()), "not orthogonal"),
        (lambda: rq.rotations(R.as_matrix().reshape(-1, 9)), "n × 3 × 3"),
        (lambda: rq.rotations(R, scalar_first=True), "different forms"),
        (lambda: rq.planes([10, 20], [45, 91]), "beyond 90° in row 1"),
        (lambda: rq.torus([[1, 2]], "degrees", axial=[True] * 3), "each of the 2 columns"),
        (lambda: rq.transport(rq.decinc(0, 0), rq.planes(0, 0)), "axes and the other directions"),
        (lambda: rq.transport(rq.circle(0, 1), rq.circle(0, 1, axial=True)), "axes and the other"),
        (lambda: check_varying(rq.real([2, np.nan, 2]), "y"), "value of y is constant"),
    ],
)
def test_bad_input_is_refused_with_its_cause(call, message):
    with pytest.raises((TypeError, ValueError), match=message):
        call()


def test_matrices_rounded_to_two_places_are_accepted():
    many = Rotation.random(5000, rng=1)
    y = rq.rotations(many.as_matrix().round(2))
    assert y.manifold.distance(y.vectors, many.as_quat()).max() < 0.015
