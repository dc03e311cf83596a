"""A unit that values carry is converted or refused, and never dropped."""

import datetime as dt

import astropy.units as u
import numpy as np
import pint
import polars as pl
import pytest
from astropy.table import MaskedColumn, QTable, Table
from numpy.testing import assert_allclose

import rmquantile as rq

DEGREES = np.array([10.0, 40.0, 80.0])
RADIANS = np.radians(DEGREES)


@pytest.fixture(params=[u.Quantity, pint.Quantity], ids=["astropy", "pint"])
def quantity(request):
    return request.param


def test_angles_are_converted(quantity):
    angles = quantity(RADIANS, "radian")
    for y in rq.latlon(angles, angles), rq.decinc(angles, DEGREES), rq.planes(DEGREES, angles):
        assert_allclose(y.coordinates, np.c_[DEGREES, DEGREES])
    assert_allclose(rq.circle(angles).coordinates, RADIANS)
    assert_allclose(rq.circle(angles, "degrees").coordinates, DEGREES)
    assert_allclose(rq.compass(angles).coordinates, DEGREES)
    assert_allclose(rq.torus(quantity(60 * DEGREES, "arcmin")).coordinates, [DEGREES])
    assert_allclose(rq.rotations(angles, euler="ZXZ", units="degrees").coordinates, [DEGREES])
    assert_allclose(rq.time_of_day(quantity([90.0], "minute")).coordinates, 1.5)


def test_other_units_are_refused(quantity):
    y, lengths = rq.circle(DEGREES, "degrees"), quantity(DEGREES, "km")
    with pytest.raises(ValueError, match=r"lat is in k.*no unit of angle"):
        rq.latlon(lengths, DEGREES)
    for call in (
        lambda: rq.real(lengths),
        lambda: rq.quantile_regression(y, lengths),
        lambda: rq.latlon(list(quantity(RADIANS, "radian")), DEGREES),
        lambda: rq.compass(list(quantity(RADIANS, "radian"))),
        lambda: rq.circle(DEGREES, "degrees", resolution=quantity(0.1, "radian")),
    ):
        with pytest.raises(TypeError, match="carries the unit"):
            call()


@pytest.mark.parametrize("table", [Table, QTable])
def test_each_column_of_an_astropy_table_has_its_unit(table):
    y = rq.torus(table({"a": DEGREES * u.deg, "b": RADIANS * u.rad}))
    assert y.names == ("a", "b")
    assert_allclose(y.coordinates, np.c_[DEGREES, DEGREES])
    with pytest.raises(TypeError, match="need units"):
        rq.torus(table({"a": DEGREES * u.deg, "b": RADIANS}))


def test_a_masked_column_keeps_its_unit_and_its_mask():
    column = MaskedColumn(RADIANS, unit="rad", mask=[False, True, False])
    assert_allclose(rq.circle(column, "degrees").coordinates, [10, np.nan, 80])


@pytest.mark.parametrize("other", [dt.date(1970, 1, 9), True, dt.timedelta(0)])
def test_each_column_of_a_polars_table_is_checked(other):
    with pytest.raises(TypeError, match="column 'b' of angle_columns must hold real numbers"):
        rq.torus(pl.DataFrame({"a": [1.5], "b": [other]}), "degrees")
