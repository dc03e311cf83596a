"""How places on the compass, the clock and the calendar are written."""

from collections.abc import Callable

COMPASS_POINTS = tuple("N NNE NE ENE E ESE SE SSE S SSW SW WSW W WNW NW NNW".split())  # noqa: SIM905
YEAR = 365.0
#: The days of a common year that have passed when each month begins.
MONTHS = {
    **{"Jan": 0, "Feb": 31, "Mar": 59, "Apr": 90, "May": 120, "Jun": 151},
    **{"Jul": 181, "Aug": 212, "Sep": 243, "Oct": 273, "Nov": 304, "Dec": 334},
}
#: 29 February lies where the other years pass from February to March.
LEAP_DAY = MONTHS["Mar"]


def _bearing(degrees: float) -> str:
    point = round(degrees / 360 * len(COMPASS_POINTS)) % len(COMPASS_POINTS)
    return f"{round(degrees, 1) % 360:g}° ({COMPASS_POINTS[point]})"


def _time(hours: float) -> str:
    return "{:02}:{:02}".format(*divmod(round(hours * 60) % (24 * 60), 60))


def _date(days: float) -> str:
    days = round(days, 6) % YEAR
    if days == LEAP_DAY:
        return "29 Feb"
    month = [name for name, start in MONTHS.items() if start <= days][-1]
    return f"{int(days) - MONTHS[month] + 1} {month}"


LABELS: dict[str, Callable[[float], str]] = {"compass": _bearing, "clock": _time, "calendar": _date}
