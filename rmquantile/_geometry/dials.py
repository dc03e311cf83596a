"""Circles that people read in their own terms: the compass, the clock and the calendar."""

import re
from dataclasses import replace
from typing import Any

import numpy as np

from .._base import Floats, column_names, index_of
from .charts import Angle, wrap
from .columns import check_angles, read_angles, read_column, read_rounding
from .dial_terms import COMPASS_POINTS, LEAP_DAY, YEAR
from .moments import dates_and_times, hours_of_day, is_numeric, read_text
from .points import Points

_INITIALS = {"NORTH": "N", "EAST": "E", "SOUTH": "S", "WEST": "W"}
_POINT = 360 / len(COMPASS_POINTS)


def compass(directions: Any, *, resolution: float | None = None) -> Points:
    """Make bearings, in degrees clockwise from north.

    Reports name the nearest point of the compass, and plots have north at the top.

    Parameters
    ----------
    directions : array_like
        Degrees, or the sixteen points of the compass in letters or words, in any case: "NNE",
        "sw", "North-East". Blank text is missing. A calm has no direction, so mask it first.
    resolution : float, optional
        As for `circle`, in degrees. Letters have the step 45, or 22.5 if any needs it. It is 90 if
        all four main points occur, and no others.

    Examples
    --------
    >>> compass(["N", " nne", "NE"]).frechet_mean()
    <1 point on S¹: bearing = 22.5° (NNE)>
    """
    if is_numeric(directions):
        degrees = read_column(read_angles(directions, "directions", 360.0), "directions")
    else:
        advice = 'Mask a word such as "calm" as missing.'
        degrees = read_text(directions, "directions", _bearing, "a bearing", advice)
        numbers = read_text(directions, "directions", lambda text: not text[0].isalpha(), "", "")
        if resolution is None and 1 not in numbers:
            resolution = _step_of_letters(degrees)
    chart = _chart(directions, "bearing", 360.0, "compass", _rounding(degrees, 360.0, resolution))
    return _points(chart, degrees, directions)


def time_of_day(times: Any, *, resolution: float | None = None) -> Points:
    """Make times of day, in hours since midnight.

    Reports and plots show them as on a 24-hour clock.

    Parameters
    ----------
    times : array_like
        Times, dates with times, durations since midnight, or numbers of hours; or text such as
        "06:30", "6:30:15 pm" or "2024-03-14 06:30". A time with a zone counts by its local clock.
    resolution : float, optional
        As for `circle`, in hours.

    Examples
    --------
    >>> time_of_day(["23:30", "00:15", "1:00 AM"]).frechet_mean()
    <1 point on S¹: time = 00:15>
    """
    if is_numeric(times):
        hours = read_column(read_angles(times, "times", 24.0), "times")
    else:
        hours = hours_of_day(times, "times")
    chart = _chart(times, "time", 24.0, "clock", _rounding(hours, 24.0, resolution))
    return _points(chart, hours, times)


def time_of_year(dates: Any, *, resolution: float | None = None) -> Points:
    """Make times of year, in days since the year began.

    A date has one place in every year, on a circle of 365 days: 29 February lies midway between
    the days beside it. Dates without times stand at their noon, so 1 January is 0.5. Reports and
    plots show days and months.

    Parameters
    ----------
    dates : array_like
        Dates, with or without times; or text in the order year, month, day, such as "2024-03-14".
        A time with a zone counts by its local calendar. ``datetime64`` without a zone serves for
        both, and is read as dates if every row is at midnight.
    resolution : float, optional
        As for `circle`, in days.

    Examples
    --------
    >>> time_of_year(["2023-12-30", "2024-01-05"]).frechet_mean()
    <1 point on S¹: date = 2 Jan>
    """
    moments = dates_and_times(dates, "dates")
    years, day = moments.astype("datetime64[Y]"), np.timedelta64(1, "D")
    days = (moments - years) / day
    whole = not np.any((days + 0.5) % 1 > 0)
    # In a leap year, the two days from noon on 28 February to noon on 1 March count as one.
    leap = ((years + 1).astype("datetime64[D]") - years) / day > YEAR
    days -= leap * (days - (LEAP_DAY - 0.5)).clip(0, 2) / 2
    rounding = _rounding(np.where(days == LEAP_DAY, np.nan, days), YEAR, resolution)
    chart = _chart(dates, "date", YEAR, "calendar", rounding)
    if whole and not chart.stated and chart.steps[0] <= 1:  # however few the dates are
        chart = replace(chart, steps=(1.0,), origins=(0.5,), guessed=())
    return _points(chart, days, dates)


def _bearing(text: str) -> float:
    if re.fullmatch(r"-?\d+(\.\d*)?", text):  # one word in a file makes its whole column text
        return float(text)
    letters = re.sub(r"[\s._-]", "", text.upper())
    initials = re.sub("|".join(_INITIALS), lambda word: _INITIALS[word[0]], letters)
    return COMPASS_POINTS.index(initials) * _POINT


def _rounding(values: Floats, period: float, resolution: Any) -> dict[str, Any]:
    return read_rounding(values[:, None], period, resolution)


def _chart(given: Any, name: str, period: float, dial: Any, rounding: dict[str, Any]) -> Angle:
    names = column_names(given, [name])
    return Angle(names=names, period=period, signed=False, dial=dial, **rounding)


def _step_of_letters(degrees: Floats) -> float:
    used = np.unique(degrees[~np.isnan(degrees)])
    if used.tolist() == [0, 90, 180, 270]:
        return 90.0
    return _POINT if np.any(used % 45) else 45.0


def _points(chart: Angle, values: Floats, given: Any) -> Points:
    check_angles(values, chart.names[0], chart.period)
    return Points.from_parts([chart], [wrap(values, chart.period, False)[:, None]], index_of(given))
