"""The plots of tests."""

from dataclasses import replace

import numpy as np
import pytest

import rmquantile as rq
from rmquantile._plotting import Sheet
from rmquantile._plotting.images import excess, images_scene
from rmquantile._plotting.results import groups_of, null_scene
from rmquantile._plotting.views import choose_view
from rmquantile._plotting.views.view import signed_area
from rmquantile.distributions import Uniform, VonMisesFisher


def area(mark):
    parts = np.split(mark.xy, np.flatnonzero(np.isnan(mark.xy[:, 0])))
    return sum(signed_area(part[~np.isnan(part[:, 0])]) for part in parts)


def two_caps(kappa):
    center = rq.latlon(85, 170)
    a, b = VonMisesFisher(center, 60).rvs(60, 1), VonMisesFisher(center, kappa).rvs(60, 2)
    return rq.two_sample_test(a, b, n_resamples=499, rng=0)


def test_the_dark_tail_is_the_p_value():
    result = rq.uniformity_test(Uniform(1).rvs(20, rng=3), n_resamples=1999, rng=0)
    body, tail, line = null_scene(result).marks
    assert area(body) + area(tail) == pytest.approx(1)
    assert area(tail) == pytest.approx(result.pvalue, abs=1e-3)
    assert line.xy[0, 0] == result.statistic


@pytest.mark.parametrize("statistic", [1e9, np.inf])
def test_a_statistic_far_out_leaves_the_histogram_readable(statistic):
    result = replace(two_caps(60), statistic=statistic)
    ax = result.plot(panel="null")
    assert np.ptp(ax.get_xlim()) < 2 * np.ptp(result.null_distribution)
    assert "off the scale" in ax.get_legend().get_texts()[1].get_text()


@pytest.mark.parametrize("n", [40, 900])
def test_excess_is_standard_under_permutation(n):
    manifold, rng = rq.Manifold((2,)), np.random.default_rng(0)
    images, places, numbers = manifold.lattice(n), manifold.lattice(8), np.arange(n) % 4 // 3
    scores = [excess(manifold, images, rng.permutation(numbers), places) for _ in range(300)]
    assert np.mean(scores, axis=0) == pytest.approx(0, abs=0.2)
    assert np.std(scores) == pytest.approx(1, abs=0.05)


def test_a_tighter_sample_is_shaded_in_the_middle_and_equal_ones_nowhere():
    def shaded(result):
        marks = images_scene(
            result.images, groups_of(result), result.pvalue, choose_view(result.data, "disc")
        ).marks
        return {m.label: np.nanmean(np.hypot(*m.xy.T)) for m in marks if m.kind == "area"}

    radii = shaded(two_caps(6))
    assert radii["excess of a"] < 0.65 < radii["excess of b"]
    assert shaded(two_caps(60)) == {}


@pytest.mark.parametrize("dims", [(1,), (2,), (1, 1), (2, 1)])
@pytest.mark.parametrize("panel", ["images", "data"])
def test_every_tested_row_is_drawn_under_its_label(dims, panel):
    groups = ["_a", "$b", None, "c$"] * 8
    y = Uniform(dims).rvs(32, rng=0)
    result = rq.k_sample_test(y, groups, n_resamples=19, rng=0, nan_policy="omit")
    axes = np.atleast_2d(result.plot(panel=panel, confidence=False))
    dots = [line for line in axes[0, 0].lines if line.get_marker() != "None"]
    assert [len(line.get_xdata()) for line in dots] == [8, 8, 8]
    assert {t.get_text() for t in axes[0, -1].get_legend().get_texts()} >= {"_a", "$b", "c$"}
    axes[0, 0].figure.canvas.draw()


def test_a_comparison_shows_its_data_and_says_when_it_shows_images():
    result = two_caps(6)
    scene = result.plot(ax=Sheet(), view="mollweide").scenes[0, 0]
    shown = np.vstack([mark.xy for mark in scene.marks if mark.rows is not None])
    assert shown == pytest.approx(
        choose_view(result.data, "mollweide").project(result.data.vectors)
    )
    images, null = result.plot(panel="both")
    assert "not the data" in images.get_title()
    assert null.get_xlabel() == "statistic"
