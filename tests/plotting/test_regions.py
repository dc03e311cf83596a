"""What matplotlib paints, read back from its pixels and artists."""

import pickle
import subprocess
import sys
from dataclasses import replace
from functools import cache
from io import BytesIO

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest

import rmquantile as rq
from rmquantile._plotting.colors import GROUPS, ramp, to_rgb
from rmquantile.distributions import BivariateSine, VonMises, VonMisesFisher, paper_model

MODELS = {
    "corner": (BivariateSine((355, 3), (3, 2), 1.5, "degrees"), "caps"),
    "modes": (paper_model("T3"), "caps"),
    "band": (paper_model("Tb"), "strips"),
    "pole": (VonMisesFisher(rq.latlon(80, -179), 4), "caps"),
    "needle": (VonMisesFisher(rq.latlon(-30, 180), 1e5), "caps"),
    "belt": (paper_model("Sb"), "strips"),
    "horizon": (VonMisesFisher(rq.decinc(350, 10), 8), "caps"),
    "north": (VonMises(355, 2, "degrees"), "caps"),
}


@cache
def fitted(name):
    model, regions = MODELS[name]
    return rq.quantiles(model.rvs(500, rng=1), regions)


def is_red(ax, xy):
    ax.figure.canvas.draw()
    pixels = np.asarray(ax.figure.canvas.buffer_rgba()).astype(int)
    columns, rows = ax.transData.transform(xy).astype(int).T
    red, green = pixels[len(pixels) - 1 - rows, columns, :2].T
    return red - green > 25


def legend_of(ax):
    return [entry.get_text() for entry in ax.get_legend().get_texts()]


def drawn_points(ax):
    return np.vstack([line.get_xydata() for line in ax.lines if line.get_marker() != "None"])


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("corner", {}),
        ("corner", {"center": "median"}),
        ("corner", {"view": "ring"}),
        ("modes", {}),
        ("band", {}),
        ("pole", {"view": "globe"}),
        ("pole", {"view": "globe", "center": rq.latlon(0, 20)}),
        ("pole", {"view": "mollweide"}),
        ("pole", {"view": "disc", "center": rq.latlon(-60, 0)}),
        ("needle", {}),
        ("belt", {}),
        ("belt", {"view": "globe"}),
        ("horizon", {}),
        ("north", {"view": "compass"}),
    ],
)
def test_the_shaded_pixels_are_those_that_the_region_contains(name, options):
    q = fitted(name)
    ax = q.plot(0.8, fill=True, data=False, median=False, colors="red", **options)
    for line in ax.lines:
        line.set_visible(False)
    view = ax._rmquantile[0]
    outline = view.outline()
    xy = np.random.default_rng(0).uniform(outline.min(axis=0), outline.max(axis=0), (4000, 2))
    if q.manifold.dim == 1:
        xy = xy[np.hypot(*xy.T) < 0.97]
    else:
        xy = xy[np.abs(view.project(view.unproject(1.02 * xy)) / 1.02 - xy).max(axis=1) < 1e-3]
    sheets = [sheet for sheet in (view, view.back) if sheet]
    inside = np.any([q.contains(q.data.with_vectors(s.unproject(xy)), 0.8) for s in sheets], 0)
    assert len(xy) > 1500
    assert 0.04 < inside.mean() < 0.96
    assert np.mean(is_red(ax, xy) != inside) < 0.015


def test_regions_of_clockwise_angles_are_shaded_on_the_right_side():
    y = fitted("corner").data
    charts = [replace(y.charts[0], zero=np.pi / 2, clockwise=True), y.charts[1]]
    q = rq.quantiles(rq.Points.from_parts(charts, np.hsplit(y.columns, 2)))
    ax = q.plot(0.5, fill=True, data=False, colors="red")
    assert is_red(ax, [(350, 5), (180, 180)]).tolist() == [True, False]


def test_a_region_that_is_the_whole_space_is_all_shaded():
    q = fitted("corner")
    few = q.calibrate(MODELS["corner"][0].rvs(9, rng=2))
    assert is_red(few.plot(0.99, fill=True, data=False, colors="red"), [(180, 180)]).all()


def test_the_square_is_in_the_users_coordinates():
    y = rq.torus([[350, -170], [10, 175], [np.nan, 3], [20, 160]], "degrees")
    assert drawn_points(rq.plot(y)) == pytest.approx(y.columns[[0, 1, 3]])
    centred = rq.plot(y, center=rq.torus([0, np.pi], "radians"))
    assert drawn_points(centred) % 360 == pytest.approx(y.columns[[0, 1, 3]] % 360)
    assert np.ptp(drawn_points(centred), axis=0) == pytest.approx([30, 30])


def test_the_area_of_a_dot_counts_its_tied_rows():
    ax = rq.plot(rq.torus([[10, 10]] * 40 + [[50, 50]] * 10, "degrees"))
    sizes = {round(line.get_xdata()[0]): line.get_markersize() for line in ax.lines}
    assert (sizes[10] / sizes[50]) ** 2 == pytest.approx(4)


def test_a_sign_curve_joins_the_rows_of_one_sign_in_order_of_rank():
    q = rq.quantiles(BivariateSine((0, 0), (30, 30), 0, "radians").rvs(121, 0), n_rings=3)
    ax = q.plot(0.9, signs=1, center="median")
    (curve,) = [line.get_xydata() for line in ax.lines if line.get_color() == GROUPS[2]]
    gaps = q.manifold.cost_matrix(rq.torus(curve, "radians").vectors, q.data.vectors)
    rows = gaps.argmin(axis=1)[gaps.min(axis=1) < 1e-20]
    assert q.ranks[rows].tolist() == [1, 2, 3]
    assert np.ptp(q.signs[rows], axis=0) == pytest.approx(0)


def test_the_grid_panel_shows_the_images():
    q = fitted("corner")
    grid, _ = q.plot(panel="both", median=False)
    shown = rq.torus(drawn_points(grid), "degrees")
    assert rq.transport(shown, q.images).cost < 1e-12


def test_a_matrix_colours_every_row_by_its_level():
    y = rq.product(fitted("pole").data, fitted("north").data)
    q = rq.quantiles(y)
    axes = q.plot([0.5], colors="red")
    assert axes.shape == (2, 2)
    (inner,) = [line for line in axes[1, 0].lines if line.get_color() == "#ff0000"]
    assert inner.get_xydata() == pytest.approx(y.columns[q.contains(y, 0.5)][:, [0, 2]])
    assert len(drawn_points(axes[1, 1])) == len(y) + 1
    assert q.plot(columns=["lon", "angle"]).item().get_xlabel() == "lon (°)"


def test_plots_laid_over_one_another_share_the_view_until_the_axes_are_cleared():
    q = fitted("pole")
    ax = q.plot(0.5, view="globe", data=False, median=False)
    assert rq.plot(q.median, ax=ax, label="centre") is ax
    assert drawn_points(ax) == pytest.approx(0, abs=1e-9)
    assert legend_of(ax) == ["50%", "centre"]
    with pytest.raises(ValueError, match="already shows S²"):
        fitted("corner").plot(ax=ax)
    ax.clear()
    assert legend_of(fitted("corner").plot(0.9, ax=ax)) == ["90%", "median"]


def test_no_levels_leave_the_data_and_the_median():
    assert legend_of(fitted("corner").plot([])) == ["median"]


def test_several_panels_take_the_place_of_one_subplot():
    figure, (left, right) = plt.subplots(1, 2)
    axes = fitted("corner").plot(ax=right, panel="both")
    assert figure.axes == [left, *axes]


@pytest.mark.parametrize("view", ["square", "ring", "matrix"])
def test_names_stay_text(view):
    table = pd.DataFrame(fitted("corner").data.columns, columns=[r"$\bad_$", "_x_1"])
    ax = np.ravel(rq.plot(rq.torus(table, "degrees"), view=view, label=r"_$\no$"))[0]
    with plt.rc_context({"svg.fonttype": "none"}):
        ax.figure.savefig(svg := BytesIO(), format="svg")
    for words in (r">$\bad_$ ", ">_x_1 ", r"_$\no$"):
        assert words in svg.getvalue().decode()


@pytest.mark.parametrize(
    "y",
    [
        rq.circle([7] * 5, "hours"),
        rq.torus([[0, 0]] * 5, "radians"),
        rq.latlon([90] * 5, [0] * 5),
        rq.decinc([10, 20, np.nan, 30], [-80, 80, 0, 0]),
        rq.sphere([[1, 0], [0, 1], [0.6, 0.8]]),
        rq.sphere([[1, 0, 0, 0]] * 4),
        rq.product(rq.sphere([[1, 0], [0, 1], [0.6, 0.8]]), rq.circle([1, 2, 3], "hours")),
    ],
    ids=repr,
)
def test_tiny_and_degenerate_samples_show_every_row(y):
    ax = np.ravel(rq.quantiles(y, nan_policy="omit").plot(data="level", median=False))[0]
    shown = drawn_points(ax)
    assert len(shown) == (~y.missing).sum()
    assert (np.abs(ax.transLimits.transform(shown) - 0.5) <= 0.5 + 1e-9).all()
    pickle.loads(pickle.dumps(ax.figure)).canvas.draw()


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("corner", {"levels": 90}, "write 0.9"),
        ("corner", {"view": "globe"}, 'On T², view must be one of "square"'),
        ("corner", {"center": rq.latlon(0, 0)}, "another space"),
        ("corner", {"center": "middle"}, "median"),
        ("corner", {"radius": 20}, "radius is for"),
        ("corner", {"colors": ["red", "blue"]}, "one for each of 4"),
        ("corner", {"view": "matrix", "fill": True}, "no fill"),
        ("corner", {"view": "matrix", "columns": ["nope"]}, "Each column"),
        ("pole", {"view": "globe", "radius": 120}, "at most 90"),
    ],
)
def test_bad_options_are_refused_before_a_figure_opens(name, options, message):
    with pytest.raises(ValueError, match=message):
        fitted(name).plot(**options)
    assert not plt.get_fignums()


def test_level_colours_keep_their_order_in_grey():
    luminance = np.array([to_rgb(color) for color in ramp(9)]) ** 2.2 @ (0.2126, 0.7152, 0.0722)
    assert (np.diff(luminance) > 0).all()


def test_scenes_are_made_without_matplotlib():
    program = """
import sys, rmquantile as rq
from rmquantile._plotting.sheet import Sheet
q = rq.quantiles(rq.distributions.paper_model("S1").rvs(30, 0))
q.plot(0.5, ax=(sheet := Sheet()), panel="both", fill=True, colors="#ff0000")
assert [sheet.scenes[0, k].title for k in (0, 1)] == ["Grid", "Data"]
assert [mark.label for mark in sheet.key] == ["50%", "median"]
assert "matplotlib" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", program], check=True)
