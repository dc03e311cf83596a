"""Categories, times and durations as covariates, in the forms that users have them."""

import datetime
import io
from datetime import date

import numpy as np
import pandas as pd
import polars as pl
import pytest

import rmquantile as rq

SITES = np.tile(["north", "east", "lake"], 40)
DAYS = np.arange(120)
NOISE = np.random.default_rng(0).normal(0, 3, 120)
Y = rq.circle(20 + DAYS + 60 * (SITES == "east") + NOISE, units="degrees")
DATES = np.datetime64("2024-01-01") + DAYS


def medians(x, at):
    return rq.quantile_regression(Y, x).median(at).coordinates


@pytest.mark.parametrize(
    "column",
    [
        SITES,
        list(SITES),
        pd.Series(SITES, dtype="string"),
        pd.Series(SITES, dtype=pd.CategoricalDtype(["lake", "unused", "north", "east"])),
        pl.Series(SITES),
        pl.Series(SITES, dtype=pl.Categorical),
        pl.Series(SITES, dtype=pl.Enum(["north", "lake", "east"])),
    ],
    ids=lambda column: f"{type(column).__name__}-{getattr(column, 'dtype', '')}"[:30],
)
def test_categories_get_their_own_curves(column):
    np.testing.assert_allclose(
        medians((column, DAYS), (["north", "east"], [10, 100])), [30, 180], atol=2
    )


@pytest.mark.parametrize(
    ("column", "at"),
    [
        (DATES, np.datetime64("2024-02-20")),
        (list(DATES.astype(object)), datetime.date(2024, 2, 20)),
        (
            pd.Series(DATES).dt.tz_localize("UTC").dt.tz_convert("Asia/Tokyo"),
            "2024-02-20T09:00+09:00",
        ),
        (pl.Series(DATES), pd.Timestamp("2024-02-20")),
        (pd.to_timedelta(DAYS, "D"), datetime.timedelta(weeks=7, hours=24)),
    ],
)
def test_times_and_durations_count_as_their_numbers(column, at):
    assert medians((SITES, column), ("east", at)) == pytest.approx(
        medians((SITES, DAYS), ("east", 50))
    )


def test_a_mixed_table_is_matched_by_name_saved_and_drawn():
    table = pd.DataFrame(
        {"site": SITES, "late": DAYS > 60, "date": DATES, "batch": pd.Categorical(DAYS % 2)}
    )
    table.loc[5, "site"], table.loc[6, "date"] = None, pd.NaT
    m, file = rq.quantile_regression(Y, table, nan_policy="omit"), io.BytesIO()
    assert m.x.kinds == ("category", "category", "time", "category")
    expected = m.median(table[:1]).vectors
    m.save(file)
    np.testing.assert_array_equal(rq.load(file).median(table[:1]).vectors, expected)
    for row in (
        table.iloc[0, ::-1],
        ["north", False, "2024-01-01", 0.0],
        pl.DataFrame({"batch": [0], "date": DATES[:1], "late": [False], "site": ["north"]}),
    ):
        np.testing.assert_allclose(m.at(row).median.vectors, expected)
    assert (
        m.plot(at=table[:1]).get_title().startswith("site = north; late = False; date = 2024-01-01")
    )


def test_plots_run_along_times_and_across_categories():
    assert rq.quantile_regression(Y, DATES).plot().get_xlim() == pytest.approx(
        (2024, 2024.33), abs=0.01
    )
    assert [ax.get_title() for ax in rq.quantile_regression(Y, SITES).plot()] == [
        "x = east",
        "x = lake",
        "x = north",
    ]


def test_unseen_categories_and_identifiers_are_refused_by_name():
    table = pd.DataFrame({"site": pd.Categorical(SITES, [*set(SITES), "hill"]), "day": DAYS})
    with pytest.raises(rq.RowError, match=r"'site' of x has the category 'hill' in row 1"):
        medians(table, pd.DataFrame({"site": ["lake", "hill"], "day": 3}))
    with pytest.raises(ValueError, match=r"'ring' of x has one row for each value, such as 'R0'"):
        rq.quantile_regression(Y, table.assign(ring=[f"R{k}" for k in DAYS]))
    with pytest.raises(ValueError, match=r"\(time\), but it has \(real\)"):
        medians(DATES, [50])


@pytest.mark.parametrize(
    "values", [("a", "b"), (False, True), (date(2020, 1, 1), date(2021, 1, 1))]
)
def test_a_table_of_objects_is_read_by_its_values(values):
    y = rq.circle(np.tile([20, 80], 30) + np.random.default_rng(0).normal(0, 3, 60), "degrees")
    table = pd.DataFrame({"z": [*values * 29, values[0], None]}, dtype=object)
    m = rq.quantile_regression(y, table, nan_policy="omit")
    assert m.median(table[:2]).coordinates == pytest.approx([20, 80], abs=3)
