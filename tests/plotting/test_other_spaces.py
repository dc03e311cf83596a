"""Pictures of axes, rotations and cylinders."""

import matplotlib.pyplot as plt
import numpy as np
import pytest
from matplotlib.path import Path
from numpy.testing import assert_allclose
from scipy.spatial.transform import Rotation

import rmquantile as rq
from rmquantile._plotting import Sheet
from rmquantile._plotting.views import choose_view
from rmquantile.distributions import Watson

RNG = np.random.default_rng(0)
STEEP = Watson(rq.planes(50, 87), 8).rvs(200, rng=0)
GIRDLE = Watson([0.6, 0, 0.8], -15).rvs(200, rng=0)
SPEEDS = rq.real(RNG.gamma(3, 1e5, 200))
WINDS = rq.product(rq.circle(RNG.normal(0, 70, 200) % 360, "degrees"), SPEEDS)
DYKES = rq.product(SPEEDS, rq.circle(RNG.normal(0, 20, 200) % 360, "degrees", axial=True))


def marks(what, kind, *args, **options):
    scenes = rq.plot(what, *args, ax=Sheet(), **options).scenes
    return [mark for mark in scenes[0, 0].marks if mark.kind == kind]


@pytest.mark.parametrize(
    ("y", "regions", "view"),
    [
        (STEEP, "caps", "net"),
        (STEEP, "bands", "net"),
        (STEEP, "caps", "globe"),
        (GIRDLE, "strips", "disc"),
        (GIRDLE, "strips", "net"),
        (WINDS, "caps", "compass"),
        (WINDS, "caps", "square"),
        (WINDS, ["free", "pole"], "polar"),
        (DYKES, "caps", "compass"),
        (DYKES, "caps", "square"),
    ],
    ids=str,
)
def test_the_shaded_places_are_those_that_the_region_contains(y, regions, view):
    q = rq.quantiles(y, regions)
    shown = choose_view(y, view, median=q.median)
    (area,) = marks(q, "area", 0.8, view=view, fill=True)
    outline = shown.outline()
    xy = np.random.default_rng(1).uniform(outline.min(axis=0), outline.max(axis=0), (3000, 2))
    xy = xy[Path(outline).contains_points(xy)]
    rings = np.split(area.xy, np.flatnonzero(np.isnan(area.xy[:, 0])))
    shaded = sum(Path(ring[~np.isnan(ring[:, 0])]).contains_points(xy) for ring in rings) % 2
    inside = q.contains(y.with_vectors(shown.unproject(xy)), 0.8)
    assert inside.mean() > 0.03
    assert np.mean(shaded != inside) < 0.003


def test_a_net_shows_the_pole_of_a_plane_opposite_its_dip():
    (dot,) = marks(rq.planes(0, 60), "points")
    assert_allclose(dot.xy, [[-(2**0.5) * np.sin(np.radians(30)), 0]], atol=1e-12)


def test_east_west_axes_lie_east_and_west_on_a_compass():
    y = rq.circle([90, 270, 90], "degrees", axial=True)
    xy = np.vstack([mark.xy for mark in marks(y, "points", view="compass")])
    assert_allclose(xy[:, 1], 0, atol=1e-9)
    assert np.sign(xy[:, 0]).tolist() == [1] * 3 + [-1] * 3
    petals = marks(y, "area", view="compass")[0].xy
    assert np.nanmax(petals[:, 0]) == pytest.approx(-np.nanmin(petals[:, 0]))
    with pytest.raises(ValueError, match="180 is not a full turn"):
        rq.plot(rq.circle([90, 85], 180), view="compass", ax=Sheet())


def test_a_wind_rose_has_speeds_outwards_from_zero():
    y = rq.product(rq.circle([0, 90, 180], "degrees"), rq.real([1, 2, 4]))
    (dots,) = marks(y, "points", view="compass")
    assert_allclose(dots.xy / dots.xy[0, 1], [[0, 1], [2, 0], [0, -4]], atol=1e-12)


def test_rotations_near_a_half_turn_stay_together():
    turns = np.array([[10.0, 0, 0], [-10, 0, 0], [0, 20, 0], [0, -20, 0]])
    y = rq.rotations(
        Rotation.from_rotvec([np.pi, 0, 0]) * Rotation.from_rotvec(turns, degrees=True)
    )
    assert_allclose(marks(y, "points")[0].xy, turns[:, :2], atol=1e-6)
    with_others = rq.product(y, rq.circle([1, 2, 3, 4], "hours"), y)
    scenes = rq.plot(with_others, ax=Sheet()).scenes
    assert_allclose(scenes[4, 4].marks[0].xy, turns[:, :2], atol=1e-6)
    assert scenes[4, 4].x.title == "turn 3 about x (°)"


def test_a_real_factor_alone_has_its_regions_under_its_own_axis():
    q = rq.quantiles(SPEEDS)
    (line,) = [mark for mark in marks(q, "lines", 0.5) if mark.label == "50%"]
    assert_allclose(line.xy[:, 0], np.quantile(SPEEDS.coordinates, [0.25, 0.75]), rtol=0.05)
    (dots,) = marks(SPEEDS, "points")
    assert_allclose(dots.xy[:, 0], SPEEDS.coordinates)


def test_bands_of_a_real_response_hold_their_share_on_a_log_axis():
    dose = np.geomspace(1, 100, 600)
    y = rq.real(1e4 * (np.log(dose) + RNG.normal(size=600)))
    ax = plt.subplots(subplot_kw={"xscale": "log"})[1]
    rq.quantile_regression(y, dose).plot(0.8, ax=ax).figure.canvas.draw()
    inside = ax.patches[0].get_path().contains_points(np.column_stack([dose, y.coordinates]))
    assert ax.get_xscale() == "log"
    assert inside.mean() == pytest.approx(0.8, abs=0.05)


def test_bands_of_a_positive_response_stay_positive():
    rng = np.random.default_rng(0)
    dose = 10 ** rng.uniform(-1, 3, 400)
    model = rq.quantile_regression(rq.real(rng.lognormal(np.log10(dose), 0.8)), dose)
    ax = model.plot(0.999)
    assert min(np.nanmin(line.get_ydata()) for line in ax.lines) == pytest.approx(
        ax.get_ylim()[0] / 2
    )
