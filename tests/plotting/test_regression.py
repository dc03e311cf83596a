"""The plots of a regression, against the regions that the model gives at each x."""

from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd
import pytest
from matplotlib.path import Path

import rmquantile as rq
from rmquantile._plotting.regions import Style, regions_scene
from rmquantile._plotting.sheet import Sheet
from rmquantile._plotting.views import choose_view
from rmquantile.distributions import Uniform, regression_model


@cache
def drifting(circular=False):
    """An angle that crosses its seam as x grows. A real x has a hole."""
    rng = np.random.default_rng(0)
    x = rng.uniform(0, 24, 1200)
    x = x if circular else x[(x < 14) | (x > 19)]
    y = rq.circle(200 + 15 * x + rng.normal(0, 15, len(x)), "degrees")
    return rq.quantile_regression(y, rq.circle(x, "hours") if circular else x, bandwidth=0.15)


@cache
def on_torus():
    x, y = regression_model("TR1").rvs(900, rng=0)
    return rq.quantile_regression(y, pd.Series(x, name="$t_"), "knn", k=120)


def scene_of(what, *args, **options):
    (scene,) = what.plot(*args, ax=Sheet(), **options).scenes.values()
    return scene


def shaded(scene, xy):
    (area,) = [mark for mark in scene.marks if mark.kind == "area"]
    rings = np.split(area.xy, np.flatnonzero(np.isnan(area.xy[:, 0])))
    return sum(Path(ring[~np.isnan(ring[:, 0])]).contains_points(xy) for ring in rings) % 2 == 1


@pytest.mark.parametrize("circular", [False, True])
def test_bands_are_the_regions_at_each_x(circular):
    model = drifting(circular)
    scene, angles = scene_of(model, 0.8), np.arange(0.5, 360)
    for x in (0.7, 5.1, 10.7, 22.9):
        regions = model.at(rq.circle(x, "hours") if circular else x)
        inside = regions.contains(rq.circle(angles, "degrees"), 0.8)
        drawn = shaded(scene, np.column_stack([np.full(360, x), angles]))
        assert inside.sum() > 25
        assert np.sum(drawn != inside) < 0.25 * inside.sum()


@pytest.mark.parametrize(
    ("n", "slope", "level"),
    [(500, 150, 0.9), (500, 150, 0.25), (500, -400, 0.25), (500, -700, 0.9), (12, 20, 0.25)],
)
def test_a_steep_band_is_unbroken_and_holds_the_middle_of_each_region(n, slope, level):
    rng = np.random.default_rng(0)
    x, noise = rng.uniform(0, 10, 500)[:n], rng.normal(0, 10, 500)[:n]
    y = rq.compass((slope * x + noise) % 360)
    model = rq.quantile_regression(y, x)
    scene, between = scene_of(model, level), np.linspace(x.min(), x.max(), 62)[1:-1]
    ends = np.array([fit.contour(level)[0].coordinates for fit in model.sweep(between)])
    middles = (ends[:, 0] + (ends[:, 1] - ends[:, 0]) % 360 / 2) % 360
    assert shaded(scene, np.column_stack([between, middles])).all()
    drawn = shaded(scene, np.column_stack([x, y.coordinates]))
    assert np.sum(drawn != model.contains(y, x, level)) <= 1 + 0.03 * n


def test_bands_leave_a_gap_without_data_and_never_jump_across_the_panel():
    scene = scene_of(drifting(), 0.8)
    assert not shaded(scene, np.column_stack([np.full(360, 16.5), np.arange(360)])).any()
    for mark in scene.marks:
        if mark.kind == "lines":
            assert np.nanmax(np.abs(np.diff(mark.xy, axis=0)) / (24, 360)) < 0.1


def test_each_panel_is_the_plot_of_its_own_regions():
    model = on_torus()
    panels = model.plot(0.5, at=[1, 4.25], ax=Sheet()).item(0).scenes
    assert [scene.title for scene in panels.values()] == ["$t_ = 1", "$t_ = 4.25"]
    for mark, alone in zip(panels[0, 1].marks, scene_of(model.at(4.25), 0.5).marks, strict=True):
        np.testing.assert_allclose(mark.xy, alone.xy)


def test_a_tubes_slices_are_slanted_copies_of_the_contours():
    model = on_torus()
    slices = [m.xy for m in scene_of(model, 0.5, kind="tube", at=[2, 3]).marks if m.label == "50%"]
    for x, drawn in zip((2, 3), slices, strict=True):
        view, style = choose_view(model.y, None, None, None), replace(Style.of(0.5), rough=True)
        flat = regions_scene(model.at(x), view, style).marks[0].xy
        rows = ~np.isnan(flat[:, 0])
        design = np.column_stack([flat[rows], np.ones(rows.sum())])
        assert np.linalg.lstsq(design, drawn[rows])[1] == pytest.approx(0, abs=1e-15)
    assert np.nanmax(slices[0][:, 0]) < np.nanmin(slices[1][:, 0])


def test_an_overlay_names_each_x_in_the_units_of_the_fit():
    ax = drifting(True).plot(at=rq.circle([90, 180], "degrees"), kind="overlay")
    assert [text.get_text() for text in ax.get_legend().get_texts()] == ["angle = 6", "angle = 12"]


def test_every_kind_is_painted():
    assert len(on_torus().plot(0.5, at=[1, 2, 3, 4, 4.5])[0].figure.axes) == 5
    for ax in (on_torus().plot(0.5), drifting().plot(0.5)):
        ax.figure.canvas.draw()
        assert ax.patches
    y = Uniform((1, 2)).rvs(60, rng=0)
    assert rq.quantile_regression(y, np.arange(60), "knn", k=30).plot(at=20).shape == (3, 3)


def test_a_weight_function_is_drawn_at_its_own_kind_of_x():
    words = ["ab", "abcd"] * 20
    model = rq.quantile_regression(
        Uniform(1).rvs(40, rng=0), words, lambda x0, x: [float(word == x0) for word in x]
    )
    assert model.plot(at=["ab"]).get_title() == "x = ab"
    with pytest.raises(ValueError, match="with at="):
        model.plot()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"kind": "bands"}, "On T², kind"),
        ({"kind": "overlay"}, "with at="),
        ({"at": [1, 2], "kind": "overlay", "levels": [0.5, 0.9]}, "one level"),
        ({"at": np.linspace(1, 4, 500)}, "1 to 24"),
        ({"at": [1, 900]}, "no data near"),
        ({"view": "ring"}, "flat slices"),
    ],
)
def test_impossible_plots_are_refused(options, message):
    with pytest.raises(ValueError, match=message):
        on_torus().plot(**options)


def test_a_category_that_the_model_refuses_gets_no_panel():
    site = np.array(["a", "b"] * 100 + ["rare"])
    angles = np.random.default_rng(0).normal(np.where(site == "rare", 85, 25), 5)
    axes = rq.quantile_regression(rq.circle(angles, "degrees"), pd.Series(site, name="site")).plot()
    assert [ax.get_title() for ax in axes] == ["site = a", "site = b"]


@pytest.mark.parametrize("seed", range(3))
def test_nothing_is_drawn_across_a_fork_where_the_median_changes_branch(seed):
    rng = np.random.default_rng(seed)
    x = rng.uniform(0, 10, 500)
    y = rq.compass(rng.normal(180 + rng.choice([-9, 9], 500) * x, 10))
    for mark in scene_of(rq.quantile_regression(y, x)).marks:
        if mark.kind == "lines":
            crosses = np.abs(np.diff(np.sign(mark.xy[:, 1] - 180))) > 0
            assert not np.any(crosses & (mark.xy[1:, 0] > 4.2))
