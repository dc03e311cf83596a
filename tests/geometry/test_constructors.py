import io
import json
import pickle
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import rmquantile as rq
from rmquantile._geometry import merge_ties

ANGLES = [10, 200, 350]
EXPECTED = np.column_stack([np.cos(np.radians(ANGLES)), np.sin(np.radians(ANGLES))])


@pytest.mark.parametrize(
    ("values", "units"),
    [
        (ANGLES, "degrees"),
        ([10, -160, -10], "degrees"),
        ([370, -520, 710], 360),
        (np.radians(ANGLES), "radians"),
        (np.divide(ANGLES, 15), "hours"),
        (np.array(ANGLES, dtype=np.uint16), "degrees"),
        (np.broadcast_to(np.array(ANGLES, dtype=float), 3), "degrees"),
        ([Decimal(angle) for angle in ANGLES], "degrees"),
        (pd.Series(ANGLES, dtype="Int64", index=[7, 3, 5]), "degrees"),
        (pd.Series(ANGLES, dtype="category"), "degrees"),
        (pd.DataFrame({"wind": ANGLES}), "degrees"),
        (pl.Series("wind", ANGLES), "degrees"),
    ],
)
def test_ordinary_forms_give_the_same_points(values, units):
    np.testing.assert_allclose(rq.circle(values, units).vectors, EXPECTED, rtol=0, atol=1e-14)


@pytest.mark.parametrize(
    "table",
    [
        [[1, 2], [None, 3], [4, 5]],
        np.ma.masked_equal([[1, 2], [-999, 3], [4, 5]], -999),
        pd.DataFrame({"a": pd.array([1, None, 4], dtype="Int64"), "b": [2.0, 3, 5]}),
        pl.DataFrame({"a": [1, None, 4], "b": [2, 3, 5]}),
    ],
)
def test_every_kind_of_gap_is_a_missing_row(table):
    assert rq.torus(table, "degrees").missing.tolist() == [False, True, False]


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: rq.circle([1, 2]), "need units"),
        (lambda: rq.torus([[1, 2]], "deg"), "units must be"),
        (lambda: rq.circle([1, 2], -360), "units must be"),
        (lambda: rq.circle([1, np.inf], "degrees"), "infinite values in row 1"),
        (lambda: rq.circle([1, -999, -999], "degrees"), "rows 1, 2: -999.*missing.*modulo 360"),
        (lambda: rq.circle([10, 200], "radians"), "row 1.*degrees declared as radians"),
        (lambda: rq.circle(["1,5", "2"], "degrees"), "'1,5', in row 0.*decimal commas"),
        (lambda: rq.circle(pd.Series(["1", "calm", None]), "degrees"), "'calm', in row 1"),
        (lambda: rq.circle(pl.Series(["1.5", "2"]), "degrees"), "holds text"),
        (lambda: rq.circle([True, False], "degrees"), "real numbers"),
        (lambda: rq.circle(pd.to_datetime(["2020-01-01"]), "hours"), "real numbers"),
        (lambda: rq.circle([[1, 2], [3, 4]], "degrees"), "one column"),
        (lambda: rq.circle([1, 2], "radians", resolution=10), "other units"),
        (lambda: rq.torus([[1, 2], [3]], "degrees"), "differ in length"),
        (lambda: rq.torus(np.zeros((2, 5000)), "degrees"), "one row for each point"),
        (lambda: rq.latlon([0, 120], [10, 20]), "lat is beyond ±90° in row 1.*swapped"),
        (lambda: rq.decinc([10, 20], [0, -120]), "inc is beyond ±90° in row 1"),
        (lambda: rq.latlon([0, 1], [10, -999]), "lon is more than two turns"),
        (lambda: rq.latlon([0, 1], [10]), "lat has 2 rows, but lon has 1"),
        (lambda: rq.sphere([[0, 0, 1], [0, 0, 0]]), "zero in row 1"),
        (lambda: rq.sphere([[0, 0, 1], [0, 0.5, 1]]), "unit length in row 1"),
        (lambda: rq.product(rq.latlon(0, 0), [1.0]), "must be points"),
        (lambda: rq.product(rq.latlon(0, 0), rq.circle([1, 2], 7)), "same number of rows"),
    ],
)
def test_bad_input_names_its_cause_and_rows(make, message):
    with pytest.raises((ValueError, TypeError), match=message):
        make()


def test_a_file_with_decimal_commas_names_them():
    table = pd.read_csv(io.StringIO("a;b\n1,5;2\n3,5;4"), sep=";")
    with pytest.raises(ValueError, match="decimal commas"):
        rq.torus(table, "degrees")


@pytest.mark.parametrize("places", [2, 3])
@pytest.mark.parametrize("p", [1, 2, 20])
def test_rounded_vectors_are_scaled_to_unit_length(p, places):
    y = rq.sphere(rq.Manifold((p,)).uniform(2000, 0).round(places))
    np.testing.assert_allclose(np.linalg.norm(y.vectors, axis=1), 1)
    np.testing.assert_allclose(y.resolution, 10.0**-places)


def test_declination_runs_from_north_to_east_and_inclination_down():
    np.testing.assert_allclose(rq.decinc([0, 90, 0], [0, 0, 90]).vectors, np.eye(3), atol=1e-15)


@given(st.sampled_from([0, -180]), st.integers(0))
def test_answers_come_back_in_the_users_coordinates(low, seed):
    rng = np.random.default_rng(seed)
    up, around = rng.uniform(-90, 90, 30), np.append(low + 1, rng.uniform(low, low + 360, 29))
    y = rq.product(rq.latlon(up, around), rq.decinc(around, up), rq.circle(around / 15, "hours"))
    expected = np.column_stack([up, around, around, up, around / 15])
    restored = rq.Points.from_description(json.loads(json.dumps(y.describe())), y.vectors)
    for points in (y, y.with_vectors(y.vectors), restored, pickle.loads(pickle.dumps(y))):
        np.testing.assert_allclose(points.coordinates, expected, atol=1e-9)


@pytest.mark.parametrize(
    "damage", [{"kind": "cube"}, {"period": 0}, {"steps": [1, 2]}, {"names": 3}, {"extra": 1}]
)
def test_a_damaged_description_is_refused(damage):
    y = rq.circle([1], "degrees")
    with pytest.raises(ValueError, match="damaged"):
        rq.Points.from_description([y.describe()[0] | damage], y.vectors)


def test_rows_are_taken_by_position_and_a_pandas_mask_by_label():
    y = rq.torus(pd.DataFrame({"phi": [1, 2, 3], "psi": [4, 5, 6]}, index=[2, 1, 0]), "degrees")
    assert y.names == ("phi", "psi")
    for rows in (-1, [2], slice(2, None), pd.Series([True, False, False])):
        assert y[rows].coordinates.tolist() == [[3, 6]]
    assert len(y[[]]) == 0
    with pytest.raises(IndexError, match="rows only"):
        y[:, 0]


def test_points_neither_follow_nor_change_their_input():
    table = np.array([[0, 0, 1.0]])
    y = rq.sphere(table)
    table[0] = [1, 0, 0]
    assert y.coordinates.tolist() == y.vectors.tolist() == [[0, 0, 1]]
    with pytest.raises(ValueError, match="read-only"):
        y.vectors[0] = 0


def test_one_direction_written_in_two_ways_is_a_tie():
    wind = rq.circle([0, 360, -360, 180, -180, 0.1, 360.1, 0.1 + 1e-9], "degrees")
    assert sorted(merge_ties(wind.vectors).counts) == [1, 2, 2, 3]
    assert merge_ties(rq.latlon([90, 90, 90], [0, 77, -120]).vectors).counts.tolist() == [3]


@pytest.mark.parametrize(
    ("counts", "message"),
    [
        ([1, -2, 1], "negative in row 1"),
        ([1, 2, None], "missing values in row 2"),
        ([0.5, 2, 1.5], "not a whole number in rows 0, 2"),
        ([0, 0, 0], "no positive value"),
        ([1, 2], "each of the 3 rows"),
        ([1, 1, 1e12], "the limit is 10,000,000"),
    ],
)
def test_bad_counts_are_refused_by_name(counts, message):
    with pytest.raises(ValueError, match=message):
        rq.circle([10, 20, 30], units="degrees").repeat(counts)
