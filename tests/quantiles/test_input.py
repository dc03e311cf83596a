"""Ordinary, awkward and bad input."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import rmquantile as rq

ANGLES = np.random.default_rng(0).normal(20, 30, (40, 2))
Y = rq.torus(ANGLES, units="degrees")
SPHERE = rq.latlon([10, 20, 30], [0, 5, 50])


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: rq.quantiles(ANGLES), TypeError, "must be points"),
        (lambda: rq.quantiles(Y[:2]), ValueError, "too few points"),
        (lambda: rq.quantiles(Y[:0]), ValueError, "too few points"),
        (lambda: rq.quantiles(Y, "cap"), ValueError, '"caps", "strips"'),
        (lambda: rq.quantiles(Y, ["pole"]), ValueError, "one role for each factor"),
        (lambda: rq.quantiles(Y, ["pole", "north"]), ValueError, '"equator"'),
        (lambda: rq.quantiles(Y, ["free", "free"]), ValueError, "at least one factor"),
        (lambda: rq.quantiles(Y, center="middle"), ValueError, '"median", "mean", "mode"'),
        (lambda: rq.quantiles(Y, center=Y), ValueError, "one point"),
        (lambda: rq.quantiles(Y, center=[0, 0]), TypeError, "center must be points"),
        (lambda: rq.quantiles(Y, center=SPHERE[0]), ValueError, "another space"),
        (lambda: rq.quantiles(Y, n_rings=0), ValueError, "n_rings must be at least 1"),
        (lambda: rq.quantiles(Y, n_rings=21), ValueError, "n_rings must be at most 20"),
        (lambda: rq.quantiles(Y, n_rays=2.5), TypeError, "whole number"),
        (lambda: rq.quantiles(Y, n_rings=5, n_rays=9), ValueError, "only one of the two"),
        (lambda: rq.quantiles(Y, n_rings=2, n_rays=9), ValueError, "only one of the two"),
        (lambda: rq.quantiles(Y, nan_policy="drop"), ValueError, "nan_policy"),
        (lambda: rq.quantiles(Y).contains(Y, 90), ValueError, "write 0.9"),
        (lambda: rq.quantiles(Y).contour([0.5, 0.9]), ValueError, "one probability"),
        (lambda: rq.quantiles(Y).level(SPHERE), ValueError, "another space"),
        (lambda: rq.quantiles(Y).ppf(0.5), TypeError, "contour"),
        (lambda: rq.quantiles(Y).calibrate(Y[:0]), ValueError, "no complete rows"),
    ],
)
def test_bad_input_is_refused_by_name(call, error, message):
    with pytest.raises(error, match=message):
        call()


def test_missing_rows_are_named_or_omitted_in_line():
    table = pd.DataFrame(np.insert(ANGLES, [3, 7], np.nan, axis=0), dtype="Float64")
    gappy = rq.torus(table, units="degrees")
    with pytest.raises(rq.RowError, match="rows 3, 8"):
        rq.quantiles(gappy)
    q, clean = rq.quantiles(gappy, nan_policy="omit"), rq.quantiles(Y)
    expected = clean.to_frame().set_axis(np.delete(np.arange(42), [3, 8])).reindex(range(42))
    pd.testing.assert_frame_equal(q.to_frame(), expected)
    assert "40 (2 omitted)" in q.summary()
    with pytest.raises(rq.RowError, match="rows 3, 8"):
        q.level(gappy)
    np.testing.assert_array_equal(
        q.level(gappy, nan_policy="omit"), np.insert(clean.level(Y), [3, 7], np.nan)
    )
    np.testing.assert_array_equal(q.contains(gappy, 1, nan_policy="omit"), ~gappy.missing)
    np.testing.assert_array_equal(q.cdf(gappy, nan_policy="omit").missing, gappy.missing)
    np.testing.assert_array_equal(q.ppf(gappy, nan_policy="omit").missing, gappy.missing)
    assert q.calibrate(gappy, nan_policy="omit").n_held_out == 40


def test_no_new_points_give_no_answers():
    q = rq.quantiles(Y)
    assert len(q.level(Y[:0])) == len(q.cdf(Y[:0])) == len(q.ppf(Y[:0])) == 0


def test_answers_come_in_the_datas_coordinates():
    signed, unsigned = (rq.torus(a, units="degrees") for a in (ANGLES - 60, (ANGLES - 60) % 360))
    median = rq.quantiles(signed).median.coordinates
    assert np.all(np.abs(median + 40) < 15)
    np.testing.assert_allclose(rq.quantiles(unsigned).median.coordinates, median + 360)


def test_a_column_named_like_a_result_is_kept():
    table = pd.DataFrame(ANGLES, columns=["level", "rank"])
    q = rq.quantiles(rq.torus(table, units="degrees"))
    np.testing.assert_array_equal(q.to_frame()[["level_", "rank_"]], ANGLES)
    np.testing.assert_array_equal(q.to_frame()["level"], q.levels)


@pytest.mark.parametrize("y", [Y, SPHERE, Y.factor(0)], ids=["T2", "S2", "S1"])
@pytest.mark.parametrize("regions", ["caps", "strips"])
def test_all_points_equal(y, regions):
    q = rq.quantiles(y[[0] * 25], regions)
    assert len(set(q.levels)) == 1
    assert np.allclose(q.median.vectors, y.vectors[0])
    np.testing.assert_array_equal(q.contains(y[:3], 0.99), [True, False, False])
    assert "on 1 distinct" in q.summary()


@settings(max_examples=20)
@given(
    st.lists(st.tuples(st.integers(-2, 2), st.integers(0, 7)), min_size=3, max_size=14),
    st.sampled_from(["caps", "strips"]),
    st.sampled_from(["median", "mean", "mode"]),
    st.booleans(),
)
def test_degenerate_lattice_data_give_sound_answers(cells, regions, center, on_sphere):
    degrees = 45 * np.array(cells)
    y = rq.latlon(*degrees.T) if on_sphere else rq.torus(degrees, units="degrees")
    q = rq.quantiles(y, regions, center=center, rng=0)
    assert q.levels.mean() == pytest.approx(q.ranks.mean() / (q.n_rings + 1))
    everywhere = y.with_vectors(y.manifold.lattice(200))
    assert np.all((q.level(everywhere) >= 0) & (q.level(everywhere) <= 1))
    assert not q.cdf(everywhere).missing.any()
    assert not any(curve.missing.any() for curve in q.contour(0.6))


def test_the_summary_counts_rows_and_measures_regions(fisher):
    q = rq.quantiles(fisher(1001, 0))
    level, rows, share = q.summary().splitlines()[-2].split()
    assert (level, rows) == ("0.9", str(np.sum(q.contains(q.data, 0.9))))
    # The true 90% cap has the height log(10) / κ.
    assert float(share.rstrip("%")) == pytest.approx(100 * np.log(10) / 20, abs=1.5)
