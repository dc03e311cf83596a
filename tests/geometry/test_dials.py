import datetime as dt
import io
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

import rmquantile as rq

NAN = np.nan
WORDS = ["N", " nne ", "South-West", "west north west", "", None]


@pytest.mark.parametrize(
    "column", [list, pd.Series, pd.Categorical, pl.Series, lambda v: pd.array(v, "string")]
)
def test_letters_and_words_in_any_case(column):
    y = rq.compass(column(WORDS))
    assert_array_equal(y.coordinates, [0, 22.5, 225, 292.5, NAN, NAN])
    assert y.resolution == 22.5


def test_bearings_are_degrees_that_answer_in_points_of_the_compass():
    winds = rq.datasets.winds().jfk_direction.dropna()[:200]
    y, plain = rq.compass(winds), rq.circle(winds, "degrees")
    assert_array_equal(y.vectors, plain.vectors)
    assert (y.resolution, y.index is winds.index) == (10, True)
    assert rq.compass(["N", "NE", "E", "SE"] * 2).resolution == 45
    file = io.BytesIO()
    rq.quantiles(rq.compass([-20, -10, 0, -30, -45])).save(file)
    assert "bearing = 340° (NNW)" in rq.load(file).summary()


def test_a_calm_is_named_with_its_rows():
    with pytest.raises(rq.RowError, match=r"in rows 1, 3, such as 'Calm'\. Mask"):
        rq.compass(["N", "Calm", "E", "VAR"])
    column = pd.Series(["240", "VRB", "10.5"])
    with pytest.raises(rq.RowError, match="in row 1, such as 'VRB'"):
        rq.compass(column)
    y = rq.compass(column.mask(column == "VRB"))
    assert_array_equal(y.coordinates, [240, NAN, 10.5])
    assert y.resolution == 0.1


ZONE = ZoneInfo("America/New_York")
STAMPS = [dt.datetime(2024, 1, 15, 6, 30), dt.datetime(2024, 7, 15, 23, 15), None]
ZONED = [stamp and stamp.replace(tzinfo=ZONE) for stamp in STAMPS]
MOMENTS = {
    "objects": STAMPS,
    "numpy": np.array(STAMPS, "datetime64[s]"),
    "pandas": pd.Series(STAMPS),
    "index": pd.DatetimeIndex(ZONED),
    "zoned objects": ZONED,
    "two zones": [ZONED[0], STAMPS[1].replace(tzinfo=ZoneInfo("Asia/Tokyo")), None],
    "zoned pandas": pd.Series(ZONED),
    "zoned polars": pl.Series(ZONED),
    "text": ["2024-01-15 06:30", "2024-07-15T23:15:00+09:00", " "],
}
TIMES = {
    "times": [dt.time(6, 30), dt.time(23, 15), None],
    "polars times": pl.Series([dt.time(6, 30), dt.time(23, 15), None]),
    "durations": pd.to_timedelta(["06:30:00", "47:15:00", None]),
    "clock": ["6:30", " 23:15:00", None],
    "twelve hours": ["06:30 am", "11:15PM", NAN],
    "hours": [6.5, -0.75, None],
}


@pytest.mark.parametrize("values", (MOMENTS | TIMES).values(), ids=MOMENTS | TIMES)
def test_times_count_by_their_local_clock(values):
    assert_allclose(rq.time_of_day(values).coordinates, [6.5, 23.25, NAN])


@pytest.mark.parametrize("values", MOMENTS.values(), ids=MOMENTS)
def test_dates_count_by_their_local_calendar(values):
    assert_allclose(rq.time_of_year(values).coordinates, [14 + 6.5 / 24, 195 + 23.25 / 24, NAN])


def test_noon_and_midnight():
    y = rq.time_of_day(["12:00 AM", "12:30 am", "12:00 PM", "24:00"])
    assert_array_equal(y.coordinates, [0, 0.5, 12, 0])


@given(st.dates(dt.date(1700, 1, 1), dt.date(2200, 1, 1)))
def test_a_date_has_one_place_in_every_year(day):
    y = rq.time_of_year([day])
    assert repr(y).endswith(f"date = {day.day} {day:%b}>")
    assert y.coordinates == rq.time_of_year(pl.Series([day.replace(year=2000)])).coordinates


def test_the_days_of_several_years_are_in_order_and_uniform():
    days = pd.date_range("2020-01-01", "2023-12-31")
    y = rq.time_of_year(days)
    assert (np.diff(y.coordinates[:366]) > 0).all()
    assert y.resolution == 1
    assert rq.uniformity_test(y.repeat([5] * len(y)), rng=0).pvalue > 0.5
    assert rq.time_of_year(days[days.day == 1]).resolution == pytest.approx(365 / 12)


@pytest.mark.parametrize(
    ("make", "values", "cause"),
    [
        (rq.time_of_day, ["06:30", "25:10"], "row 1, such as '25:10'"),
        (rq.time_of_day, [630, 1415], "more than two turns"),
        (rq.time_of_day, [dt.date(2024, 1, 1)], "not a time of day"),
        (rq.time_of_day, pd.date_range("2024-01-01", periods=3), "no time of day"),
        (rq.time_of_year, ["01/02/2024"], "year first"),
        (rq.time_of_year, ["2023-02-29"], "not a date in row 0"),
        (rq.time_of_year, [45, 200], "Numbers of days"),
    ],
)
def test_what_is_ambiguous_or_impossible_is_refused(make, values, cause):
    with pytest.raises(ValueError, match=cause):
        make(values)


@pytest.mark.parametrize(
    ("values", "advice"),
    [
        (["N", "SW"], r"compass\(\)"),
        (["06:30"], r"time_of_day\(\)"),
        (["2024-03-14"], r"time_of_year\(\)"),
        (pd.Series(STAMPS), r"time_of_day\(\) or time_of_year\(\)"),
        (ZONED, r"time_of_day\(\)"),
        (["12,5"], "decimal commas"),
        (["10", "calm"], "as a missing value"),
    ],
)
def test_other_constructors_point_to_the_right_one(values, advice):
    with pytest.raises((TypeError, ValueError), match=advice):
        rq.circle(values, "degrees")


@pytest.mark.parametrize(
    ("letters", "step"), [("NS", 45), ("NNNE", 45), ("N", 45), ("NESW", 90), (["N", "NNE"], 22.5)]
)
def test_letters_always_have_a_step(letters, step):
    y = rq.compass(list(letters) * 10)
    assert y.resolution == step
    assert rq.describe(y).n.item() == len(y)


@pytest.mark.parametrize(
    ("first", "later", "day"),
    [
        ("2024-03-14", "2024-03-15 06:00", 72.5),
        ("2024-03-14 00:00", "2024-03-15 06:00", 72),
        (dt.date(2024, 3, 14), dt.datetime(2024, 3, 15, 6), 72.5),
        (dt.datetime(2024, 3, 14), dt.datetime(2024, 3, 15, 6), 72),
    ],
)
def test_a_date_is_read_without_regard_to_other_rows(first, later, day):
    for column in [first], [first, later], pl.Series([first]):
        assert rq.time_of_year(column).coordinates[0] == day


def test_midnights_are_dates_only_in_a_type_that_holds_both():
    days = pd.Series(pd.date_range("2024-03-14", periods=2))
    for column in days, days.to_frame(), days.to_numpy(), list(days.to_numpy()):
        assert_array_equal(rq.time_of_year(column).coordinates, [72.5, 73.5])
    for column in days.dt.tz_localize("UTC"), pl.Series(days.tolist()):
        assert_array_equal(rq.time_of_day(column).coordinates, [0, 0])


def test_different_dials_share_no_space():
    times, dates = rq.time_of_day(range(6)), rq.time_of_year(pd.date_range("2024", periods=6))
    for call in rq.two_sample_test, rq.transport, lambda a, b: rq.quantiles(a).level(b):
        with pytest.raises(ValueError, match=r"holds times of year.* hold times of day"):
            call(times, dates)
    assert rq.transport(times, rq.circle(range(0, 90, 15), "degrees")).cost == pytest.approx(0)
    assert rq.independence_test(times, dates, rng=0).n == 6
