"""Rows by group, stacks, centres, and the colours of rows."""

from io import BytesIO
from itertools import pairwise

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from matplotlib.colors import to_rgba_array
from matplotlib.path import Path
from numpy.testing import assert_allclose
from scipy.spatial.distance import pdist

import rmquantile as rq
from rmquantile._plotting import Sheet
from rmquantile.distributions import BivariateSine

RNG = np.random.default_rng(0)
GROUPS = np.repeat(["b", "_a", "$c$"], 20)
ANGLES = np.round(RNG.normal(np.repeat([80, 90, 100], 20), 20), -1)
BIRDS = rq.circle(ANGLES, "degrees")
PAIRS = BivariateSine((180, 180), (4, 4), 2, "degrees").rvs(60, rng=0)


def scene_of(what, *args, **options):
    return rq.plot(what, *args, ax=Sheet(), **options).scenes[0, 0]


def of_group(scene, label, kind):
    return [mark for mark in scene.marks if mark.series == label and mark.kind == kind]


def angles_of(xy):
    return np.degrees(np.arctan2(xy[:, 1], xy[:, 0])) % 360


@given(st.lists(st.sampled_from([0, 0.5, 1, 10, 90, 359, 359.9]), min_size=1, max_size=6))
def test_stacked_rows_keep_their_angles_and_do_not_touch(angles):
    (dots,) = [m for m in scene_of(rq.circle(angles, "degrees")).marks if m.rows is not None]
    assert_allclose(angles_of(dots.xy), np.array(angles)[dots.rows], atol=1e-9)
    assert (pdist(dots.xy) > 0.035).all()


def test_tall_stacks_stay_inside_the_dial_in_proportion_to_their_counts():
    y = rq.circle([0, 90], "degrees").repeat([3000, 1000])
    (dots,) = [mark for mark in scene_of(y).marks if mark.rows is not None]
    depths = 1 - np.hypot(*dots.xy.T)
    assert depths.max() < 0.5
    assert depths[:3000].max() / depths[3000:].max() == pytest.approx(3, rel=0.01)


def test_on_the_circle_no_group_hides_another():
    scene = scene_of(BIRDS, 0.5, groups=GROUPS)
    dots = [mark for mark in scene.marks if mark.rows is not None]
    assert [set(GROUPS[mark.rows]) for mark in dots] == [{mark.label} for mark in dots]
    assert len({(mark.color, mark.style) for mark in dots}) == 3
    assert pdist(np.vstack([mark.xy for mark in dots])).min() > 0.02
    arcs = [m for g in set(GROUPS) for m in of_group(scene, g, "lines") if np.hypot(*m.xy[0]) > 1]
    assert len({np.hypot(*arc.xy[0]).round(3) for arc in arcs}) == 6


@pytest.mark.parametrize("design", [{}, {"clusters": np.arange(60) // 2}, {"serial": True}])
def test_an_error_bar_is_the_groups_confidence_interval(design):
    scene = scene_of(BIRDS, groups=GROUPS, confidence=0.9, **design)
    own = {name: value if name == "serial" else value[:20] for name, value in design.items()}
    center = rq.center(BIRDS[:20], **own)
    _, bar = of_group(scene, "b", "lines")
    ends = np.nanmin(angles_of(bar.xy)), np.nanmax(angles_of(bar.xy))
    assert_allclose(ends, center.contour(0.9)[0].coordinates)
    assert_allclose(angles_of(of_group(scene, "b", "points")[0].xy), center.estimate.coordinates)


def test_a_confidence_region_is_shaded_and_dotted_and_a_quantile_region_is_neither():
    scene, center = scene_of(PAIRS, 0.5, groups=GROUPS), rq.center(PAIRS[:20])
    (area,) = of_group(scene, "b", "area")
    places = RNG.uniform(140, 220, (2000, 2))
    inside = center.contains(rq.torus(places, "degrees"), 0.95)
    assert 0.05 < inside.mean() < 0.95
    assert np.mean(Path(area.xy).contains_points(places) != inside) < 0.01
    assert [line.style for line in of_group(scene, "b", "lines")] == ["dotted", "solid"]
    assert [entry.label for entry in scene_of(center).key] == ["centre", "95% confidence"]


def test_a_group_without_a_clear_centre_gets_a_note_and_a_whole_ring():
    y = rq.circle(np.r_[ANGLES[:20], np.arange(0, 360, 18)], "degrees")
    scene = scene_of(y, groups=["home"] * 20 + ["lost"] * 20)
    (ring,) = of_group(scene, "lost", "lines")
    assert np.ptp(angles_of(ring.xy)) > 358
    assert any(text.endswith("centre: lost") for mark in scene.marks for text in mark.texts)


def test_the_warning_about_a_series_points_at_the_users_line():
    drifting = rq.circle(np.cumsum(RNG.normal(0, 10, 300)) % 360, "degrees")
    with pytest.warns(UserWarning, match="Successive rows") as caught:
        scene_of(drifting, confidence=0.95)
    assert caught[0].filename == __file__


def test_panels_share_a_view_and_have_their_groups_as_titles():
    axes = rq.plot(PAIRS, groups=GROUPS, kind="panels", center="median")
    assert [ax.get_title() for ax in axes] == ["$c$", "_a", "b"]
    assert len({ax.get_xlim() for ax in axes}) == 1
    axes[0].figure.canvas.draw()


def test_groups_follow_pandas_labels_and_incomplete_rows_are_left_out():
    table = pd.DataFrame({"angle": ANGLES, "group": GROUPS})
    table.loc[0, "angle"], table.loc[1, "group"] = np.nan, None
    scene = scene_of(rq.circle(table.angle, "degrees"), groups=table.group[::-1])
    assert of_group(scene, "b", "points")[-1].rows.tolist() == list(range(2, 20))


@pytest.mark.parametrize("y", [BIRDS, PAIRS, rq.product(BIRDS, PAIRS), rq.real(ANGLES)], ids=repr)
def test_groups_of_one_row_or_one_value_are_drawn(y):
    scene = scene_of(y[[0, 1, 1, 1, 1, 1, 1, 2, 3]], groups=list("abbbbbbcc"))
    assert sum(len(mark.xy) for mark in scene.marks if mark.rows is not None) == 9


def test_a_crowd_in_groups_is_one_image_in_a_vector_file():
    y = BivariateSine((180, 180), (4, 4), 2, "degrees").rvs(6000, rng=0)
    rq.plot(y, groups=np.arange(6000) % 3).figure.savefig(svg := BytesIO(), format="svg")
    assert svg.getvalue().count(b"<image") == 1
    assert svg.getvalue().count(b"<use") < 500


def test_each_row_can_have_its_own_colour():
    colors = plt.get_cmap("viridis")(np.linspace(0, 1, 60), alpha=0.4)
    vectors = PAIRS.vectors.copy()
    vectors[0] = np.nan
    (dots,) = rq.plot(PAIRS.with_vectors(vectors), color=colors).collections
    assert_allclose(dots.get_facecolors(), colors[1:], atol=0.003)
    assert_allclose(dots.get_offsets(), PAIRS.columns[1:])


@pytest.mark.parametrize("color", [(1, 0, 0, 0.2), "#ff000033", ("red", 0.2)])
def test_a_colour_keeps_its_opacity(color):
    ax = rq.plot(PAIRS, color=color)
    rq.quantiles(PAIRS).plot(0.5, ax=ax, colors=color, data=False, median=False, fill=True)
    for line in ax.lines:
        assert_allclose(to_rgba_array(line.get_color(), line.get_alpha()), [[1, 0, 0, 0.2]])
    assert ax.patches[0].get_alpha() == pytest.approx(0.2)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"groups": GROUPS[1:]}, "59 labels for 60"),
        ({"groups": [None] * 60}, "no complete row has a group"),
        ({"groups": GROUPS, "colors": ["red", "blue"]}, "each of 3 groups"),
        ({"groups": GROUPS, "confidence": 95}, "write 0.95"),
        ({"groups": np.arange(60), "kind": "panels"}, "limit is 24"),
        ({"groups": GROUPS, "line": True}, "bare points"),
        ({"kind": "panels"}, "need groups"),
        ({"color": GROUPS}, "pass it as groups="),
        ({"color": ["red", "blue"]}, "each of 60 rows"),
    ],
)
def test_bad_options_are_refused_before_a_figure_opens(options, message):
    with pytest.raises(ValueError, match=message):
        rq.plot(BIRDS, **options)
    assert not plt.get_fignums()


def test_colours_of_rows_follow_pandas_labels():
    table = pd.DataFrame({"angle": [10, 100, 200], "color": ["red", "lime", "blue"]})
    (dots,) = rq.plot(rq.circle(table.angle, "degrees"), color=table.color[::-1]).collections
    assert_allclose(dots.get_facecolors()[:, :3], np.eye(3))


@pytest.mark.parametrize("kind", [dict, pd.Series])
def test_colours_of_groups_are_matched_by_name(kind):
    named = {"b": "#ff0000", "unused": "#111111", "$c$": "#00ff00", "_a": "#0000ff"}
    test = rq.k_sample_test(BIRDS, GROUPS, n_resamples=19)
    for what, options in (BIRDS, {"groups": GROUPS}), (test, {}):
        marks = scene_of(what, colors=kind(named), **options).marks
        assert {(m.series, m.color) for m in marks if m.series} == {(g, named[g]) for g in GROUPS}
    with pytest.raises(ValueError, match="none is that of the group"):
        scene_of(BIRDS, groups=GROUPS, colors={"b": "red"})
    with pytest.raises(TypeError, match="only to groups"):
        scene_of(BIRDS, color=named)


def test_rows_without_a_label_are_drawn_without_a_centre():
    scene = scene_of(BIRDS, groups=["", None, np.nan, *GROUPS[3:]])
    (rest,) = [mark for mark in scene.marks if mark.series == "(no label)"]
    assert rest.rows.tolist() == [0, 1, 2]
    assert "(no label)" in [mark.label for mark in scene.key]


@pytest.mark.parametrize("reds", [1, 10, 25, 40, 49])
def test_tied_rows_share_their_dot_by_colour(reds):
    y = rq.torus([[60, 60]] * 50 + [[200, 200]], "degrees")
    ax = rq.plot(y, color=["red"] * reds + ["blue"] * (51 - reds))
    outer, inner = (c for c in ax.collections if c.get_offsets()[0, 0] < 100)
    is_red = inner.get_facecolors()[0, 0]
    assert outer.get_facecolors()[0, 0] == 1 - is_red
    share = inner.get_sizes()[0] / outer.get_sizes()[0]
    assert share == pytest.approx((reds if is_red else 50 - reds) / 50, abs=0.06)


def test_positive_data_fill_a_log_axis():
    ax = rq.plot(rq.product(BIRDS, rq.real(np.arange(1, 61))), view="square")
    ax.set_yscale("log")
    heights = (ax.transData - ax.transAxes).transform([(90, 1), (90, 60)])[:, 1]
    assert 0 < heights[0] < 0.2 < 0.9 < heights[1] < 1


def test_rows_beyond_a_round_cylinder_are_refused():
    y = rq.product(BIRDS, rq.real(np.arange(60)))
    ax = rq.plot(y[:30])
    rq.plot(y[:31], ax=ax)
    with pytest.raises(ValueError, match="leaves out 1 of these 2 rows"):
        rq.plot(y[[0, 59]], ax=ax)
    ax = rq.plot(y[[0, 59]], ax=rq.plot(y[:30], view="square"))
    assert_allclose(ax.lines[-1].get_ydata(), [0, 59])


def test_a_note_tells_too_few_rows_from_no_clear_centre():
    y = rq.compass(np.r_[40, 42, 45, 47, 50, np.arange(0, 360, 12)])
    scene = scene_of(y, groups=["tight"] * 5 + ["even"] * 30)
    texts = [words.replace("\n", " ") for mark in scene.marks for words in mark.texts]
    assert "no clear centre: even too few rows: tight" in texts


def test_a_transparent_colour_thins_the_shading():
    shades = [
        [p.get_alpha() for p in rq.plot(PAIRS, 0.5, confidence=0.9, fill=True, colors=c).patches]
        for c in ("#ff0000", "#ff000033")
    ]
    assert_allclose(np.divide(*shades), [5, 5])


def test_four_panels_make_a_square_and_long_titles_stay_apart():
    names = [f"the birds that were released at site number {k % 4}" for k in range(60)]
    axes = rq.plot(BIRDS, groups=names, kind="panels")
    axes[0].figure.canvas.draw()
    assert axes[0].get_subplotspec().get_geometry()[:2] == (2, 2)
    assert not axes[0].title.get_window_extent().overlaps(axes[1].title.get_window_extent())


def test_groups_on_one_tied_place_each_show_their_share_of_its_area():
    y = rq.torus([[60, 60], [90, 80]], "degrees").repeat([20, 20])
    groups = np.repeat(["a", "b", "a", "b"], [5, 15, 15, 5])
    marks = scene_of(y, groups=groups, confidence=False).marks
    dots = [m for m in marks if m.rows is not None and len(m.rows)]
    assert [(m.series, len(m.rows), m.size) for m in dots] == [
        ("a", 15, 6),
        ("b", 15, 6),
        ("a", 5, 3),
        ("b", 5, 3),
    ]


def test_every_row_of_a_crowd_keeps_its_own_colour():
    angles = np.random.default_rng(1).uniform(10, 350, (6000, 2))
    ax = rq.plot(rq.torus(angles, "degrees"), color=np.where(angles[:, 0] < 100, "red", "blue"))
    for color, own in [("#ff0000", angles[:, 0] < 100), ("#0000ff", angles[:, 0] >= 100)]:
        lines = [line.get_xydata() for line in ax.lines if line.get_color() == color]
        assert_allclose(np.vstack(lines), angles[own])


@pytest.mark.parametrize("y", [BIRDS, rq.product(BIRDS, rq.real(np.arange(60)))])
def test_a_note_names_the_levels_that_a_group_has_too_few_rows_for(y):
    # The least and the greatest of 19 values on a line enclose 90% on average.
    groups = ["pair"] * 2 + ["short"] * 18 + ["enough"] * 19 + [None] * 21
    scene = scene_of(y, [0.5, 0.9], groups=groups, confidence=False)
    notes = [words.replace("\n", " ") for m in scene.marks for words in m.texts if "few" in words]
    assert notes == ["too few rows for 50%, 90%: pair too few rows for 90%: short"]


@pytest.mark.parametrize("cylinder", [False, True])
def test_a_note_covers_no_label_in_a_small_panel(cylinder):
    y = rq.compass(np.arange(0, 360, 30))
    y = rq.product(y, rq.real(np.arange(12))) if cylinder else y
    ax = rq.plot(y, 0.9, ax=plt.figure(figsize=(1.7, 1.7)).add_axes((0, 0, 1, 1)))
    ax.figure.canvas.draw()
    (note,) = [text.get_window_extent() for text in ax.texts if "few" in text.get_text()]
    assert sum(note.overlaps(text.get_window_extent()) for text in ax.texts) == 1


def test_an_error_bar_clears_the_dots_of_a_small_panel_and_its_key_has_caps():
    ax = rq.plot(BIRDS, confidence=0.95, ax=plt.figure(figsize=(1.5, 1.5)).add_axes((0, 0, 1, 1)))
    ax.figure.canvas.draw()
    (bar,) = [line for line in ax.lines if line.get_linewidth() == 1.1]
    gap = np.nanmin(np.hypot(*bar.get_xydata().T)) - 1
    assert gap * 72 * 1.5 / np.ptp(ax.get_xlim()) > 4.5 / 2
    assert ax.get_legend().legend_handles[-1].get_marker() == "|"


@pytest.mark.parametrize("radius", [None, 70])
def test_the_rings_of_a_net_of_planes_are_named_by_dip(radius):
    scene = scene_of(rq.planes([0, 100], [30, 60]), radius=radius, view="net")
    (dots,) = [mark.xy for mark in scene.marks if mark.kind == "points"]
    rings = {
        words: np.hypot(*xy) for m in scene.marks for words, xy in zip(m.texts, m.xy, strict=False)
    }
    assert_allclose(np.hypot(*dots.T), [rings["30°"], rings["60°"]])


@pytest.mark.parametrize("place", [(40, 30), (40, 330), (320, 30), (320, 330)])
def test_a_note_on_regions_of_few_rows_keeps_clear_of_them(place):
    angles = np.random.default_rng(0).normal(place, 10, (10, 2))
    ax = rq.quantiles(rq.torus(angles % 360, "degrees")).plot([0.5, 0.9])
    (words,) = [words for words in ax.texts if "few" in words.get_text()]
    assert words.get_text().replace("\n", " ") == "too few rows for 90%"
    ax.figure.canvas.draw()
    assert not words.get_window_extent().count_contains(ax.transData.transform(angles))


def test_a_rare_group_is_drawn_over_a_crowd_and_larger():
    y = BivariateSine((180, 180), (4, 4), 2, "degrees").rvs(3010, rng=0)
    scene = scene_of(y, groups=["a"] * 10 + ["b"] * 3000, confidence=False)
    (rare,) = [mark for mark in of_group(scene, "a", "points") if len(mark.xy)]
    later = scene.marks[[mark is rare for mark in scene.marks].index(True) + 1 :]
    assert len(rare.xy) == 10
    assert sum(len(mark.xy) for mark in later) < 100
    assert rare.size > 1.5 * of_group(scene, "b", "points")[0].size


def test_a_lone_sample_takes_a_given_colour():
    for color, expected in [("red", "#ff0000"), (None, "#6e6e6e")]:
        marks = scene_of(PAIRS, color=color, confidence=0.95).marks
        assert {mark.color for mark in marks if mark.rows is not None} == {expected}


def test_in_one_column_of_a_journal_the_legend_stands_below():
    figure, ax = plt.subplots(figsize=(3.5, 3.5), layout="constrained")
    rq.plot(PAIRS, 0.5, groups=GROUPS, ax=ax)
    figure.canvas.draw()
    legend = ax.get_legend().get_window_extent()
    assert 0 <= legend.y0 < legend.y1 <= ax.xaxis.label.get_window_extent().y0
    ticks = [label.get_window_extent() for label in ax.get_xticklabels()]
    assert all(a.x1 < b.x0 for a, b in pairwise(ticks))


def test_round_panels_share_one_caption():
    axes = rq.plot(BIRDS, groups=np.arange(60) % 6, kind="panels", confidence=False)
    assert [bool(ax.get_xlabel()) for ax in axes] == [False] * 4 + [True, False]


def test_rows_that_a_zoomed_globe_leaves_out_draw_a_warning():
    near = rq.latlon([50, 51, 52], [10, 12, 11])
    ax = rq.plot(near)
    with pytest.warns(UserWarning, match="leaves out 1 of these 2 rows"):
        rq.plot(rq.latlon([51, 30], [11, 11]), ax=ax)


def test_a_paired_comparison_says_so():
    result = rq.two_sample_test(PAIRS[:30], PAIRS[30:], paired=True, rng=0)
    assert scene_of(result).key_title.endswith(", by pairs")
