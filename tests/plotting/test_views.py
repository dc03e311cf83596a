"""The views against closed forms, and their cutting against regions with known boundaries."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import rmquantile as rq
from rmquantile._plotting.axis import Axis
from rmquantile._plotting.views import choose_view
from rmquantile._plotting.views.view import signed_area

SPHERE, TORUS = rq.Manifold((2,)), rq.Manifold((1, 1))
LATITUDES = st.sampled_from([90, -90, 0]) | st.floats(-90, 90)
LONGITUDES = st.sampled_from([0, 180]) | st.floats(-180, 180)


def cap(center, radius):
    """A small circle with its centre on the left, seen from outside."""
    first = np.linalg.svd(center[None])[2][1]
    turn = np.linspace(0, 2 * np.pi, 500)[:, None] + 0.1
    around = np.cos(turn) * first + np.sin(turn) * np.cross(center, first)
    ring = np.cos(radius) * center + np.sin(radius) * around
    return np.vstack([ring[:-1], ring[:1]])


@pytest.mark.parametrize("name", ["disc", "mollweide", "net"])
@given(lat=LATITUDES, lon=LONGITUDES, radius=st.floats(0.05, 3))
def test_a_cap_takes_its_share_of_an_equal_area_view(name, lat, lon, radius):
    like = rq.decinc(-20, 35) if name == "net" else rq.latlon(35, -20)
    view, center = choose_view(like, name), rq.latlon(lat, lon).vectors[0]
    sheets = [sheet for sheet in (view, view.back) if sheet]
    covered = sum(
        signed_area(ring)
        for sheet in sheets
        for ring in sheet.area([cap(center, radius)], sheet.middle() @ center > np.cos(radius))
    )
    whole = sum(signed_area(sheet.outline()) for sheet in sheets)
    assert covered / whole == pytest.approx(np.sin(radius / 2) ** 2, abs=0.004)


@given(a=LONGITUDES, b=LONGITUDES, radius=st.floats(1, 175), inside=st.booleans())
def test_a_disc_on_the_torus_keeps_its_area_across_the_seams(a, b, radius, inside):
    turn = np.append(np.arange(720), 0)[:, None] * np.pi / 360 * (1 if inside else -1)
    curve = rq.torus((a, b) + radius * np.hstack([np.cos(turn), np.sin(turn)]), "degrees")
    view = choose_view(rq.torus([[-10, 10]], "degrees"))
    area = sum(map(signed_area, view.area([curve.vectors], holds_middle=False)))
    assert area == pytest.approx(np.pi * radius**2 if inside else 360**2 - np.pi * radius**2, 1e-3)
    for piece in view.lines(curve.vectors):
        assert np.abs(np.diff(piece, axis=0)).max() < 1
        assert (np.abs(piece - (0, 180)) <= 180 + 1e-6).all()


def test_mollweide_solves_its_defining_equation():
    y = rq.latlon(np.linspace(-89, 89, 50), np.linspace(-170, 170, 50))
    x, height = choose_view(y, "mollweide").project(y.vectors).T
    theta, (lat, lon) = np.arcsin(height), np.radians(y.columns.T)
    assert 2 * theta + np.sin(2 * theta) == pytest.approx(np.pi * np.sin(lat), abs=1e-5)
    assert x == pytest.approx(2 * lon / np.pi * np.cos(theta))


def test_the_net_has_north_up_east_right_and_schmidts_radii():
    y = rq.decinc([0, 90, 225, 90], [0, 30, 90, -30])
    view = choose_view(y)
    radius = np.sqrt(2) * np.sin(np.radians(30))
    assert view.project(y.vectors[:3]) == pytest.approx(np.array([[0, 1], [radius, 0], [0, 0]]))
    assert view.visible(y.vectors).tolist() == [True, True, True, False]
    assert view.back.project(y.vectors[3:])[0] == pytest.approx([radius, 0])


def test_the_globe_has_north_up_east_right_and_hides_its_far_side():
    y = rq.latlon([30, 0, 0], [170, -160, 0])
    view = choose_view(y, "globe", rq.latlon(0, 170))
    assert view.project(y.vectors[:2]) == pytest.approx(np.array([[0, 0.5], [0.5, 0]]))
    assert view.visible(y.vectors).tolist() == [True, True, False]


@pytest.mark.parametrize(
    ("units", "name", "east"),
    [(360, "compass", 90), (360, None, 0), ("hours", None, 6), (365.25, None, 365.25 / 4)],
)
def test_dials_run_the_way_that_their_readers_expect(units, name, east):
    y = rq.circle([east], units)
    assert choose_view(y, name).project(y.vectors)[0] == pytest.approx([1, 0])


def test_the_ring_hides_exactly_what_a_ray_does_not_reach():
    view = choose_view(rq.torus([[350, 10]], "degrees"), "ring")
    points = TORUS.lattice(3000)
    reached = TORUS.distance(view.unproject(view.project(points)), points) < 0.03
    assert 0.3 < reached.mean() < 0.5
    assert np.mean(view.visible(points) != reached) < 0.01


@given(lat=LATITUDES, lon=LONGITUDES, kappa=st.sampled_from([0, 3, 30, 1e4, 1e8]))
def test_the_default_view_hides_no_point(lat, lon, kappa):
    y = rq.distributions.VonMisesFisher(rq.latlon(lat, lon), kappa).rvs(40, rng=0)
    view = choose_view(y)
    assert view.visible(y.vectors).all()
    assert SPHERE.distance(view.unproject(view.project(y.vectors)), y.vectors).max() < 1e-4
    assert np.ptp(view.project(y.vectors), axis=0).min() > 0.2
    assert view.scene().marks


@pytest.mark.parametrize(
    ("values", "units", "middle", "labels"),
    [
        ([-1], "radians", None, ["−π", "−π/2", "0", "π/2", "π"]),
        ([1], "degrees", None, ["0", "60", "120", "180", "240", "300", "360"]),
        ([1], "degrees", 10, ["240", "300", "0", "60", "120", "180"]),
        ([-1], "degrees", 170, ["0", "60", "120", "−180", "−120", "−60"]),
        ([1], "hours", 1, ["18", "0", "6", "12"]),
    ],
)
def test_ticks_are_in_the_users_units_and_range(values, units, middle, labels):
    axis = Axis.around(rq.circle(values, units).charts[0], middle)
    assert [axis.label(tick) for tick in axis.ticks()] == labels


@pytest.mark.parametrize("step", [10, 22.5, 45, 1])
def test_a_rose_of_evenly_spread_rounded_angles_is_round(step):
    y = rq.circle(np.tile(np.arange(0, 360, step), 7), "degrees")
    radii = [np.hypot(*petal[1]) for petal in choose_view(y).rose(y.vectors)]
    assert len(radii) >= 8
    assert np.ptp(radii) < 1e-12


@pytest.mark.parametrize(
    ("y", "names"),
    [
        (rq.compass(["E", "S"]), ["E", "S"]),
        (rq.time_of_day(["06:00", "12:00"]), ["06:00", "12:00"]),
        (rq.time_of_year(np.array(["2001-04-01", "2001-07-01"], "M8[D]")), ["Apr", "Jul"]),
    ],
    ids=["compass", "clock", "calendar"],
)
def test_bearings_times_and_dates_are_drawn_in_their_own_terms(y, names):
    ax = rq.plot(y)
    places = {text.get_text(): np.array(text.get_position()) for text in ax.texts}
    (dots,) = [line.get_xydata() for line in ax.lines if line.get_marker() == "o"]
    assert dots == pytest.approx(np.array([(1, 0), (0, -1)]), abs=0.04)
    assert np.array([places[name] for name in names]) / 1.33 == pytest.approx(dots, abs=0.02)
    flat = rq.plot(rq.product(y, rq.real([1, 2])), view="square")
    assert names[1] in [tick.get_text() for tick in flat.get_xticklabels()]
