"""One axis of a panel: its range, its title, and ticks that suit angles."""

from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from .._base import Bools, Floats
from .._geometry import COMPASS_POINTS, MONTHS, Angle, wrap

_TITLES = {"degrees": "°", "radians": "rad", "hours": "h"}
# Numbers of ticks in a turn that give round values in each unit.
_PARTS = {
    "degrees": (4, 6, 8, 12, 18, 24, 36),
    "radians": (4, 8, 12, 16, 24),
    "hours": (4, 8, 12, 24),
    "compass": (4, 8, 16),
}
# A shorter stretch of the calendar might hold the first of only one month.
_FEWEST_DAYS = 62


@dataclass(frozen=True)
class Axis:
    """The range from `low` to `high`. With an `angle`, values a whole cycle apart are one place."""

    low: float
    high: float
    title: str = ""
    angle: Angle | None = None
    ticked: bool = True

    @classmethod
    def around(cls, angle: Angle, middle: float | None = None) -> "Axis":
        """Return one cycle of an angle: the range that it came in, or the one about `middle`."""
        half = angle.cycle / 2
        middle = (0 if angle.signed else half) if middle is None else middle
        unit = f" ({_TITLES[angle.units]})" if angle.units and not angle.dial else ""
        return cls(middle - half, middle + half, angle.names[0] + unit, angle)

    @classmethod
    def over(cls, values: Floats, title: str, margin: float = 0.04) -> "Axis":
        """Return an ordinary axis that holds the values. Positive ones allow it a log scale."""
        low, high = np.nanmin(values), np.nanmax(values)
        room = margin * (high - low) if high > low else 0.5
        start = max(low - room, low / 2) if low > 0 else low - room
        return cls(float(start), float(high + room), title)

    def place(self, values: Floats) -> Floats:
        """Bring angles into the range."""
        if self.angle is None:
            return values
        # The allowance keeps a value on the seam at the low end, in spite of rounding error.
        slack = 1e-12 * self.angle.cycle
        return self.low + wrap(values - self.low + slack, self.angle.cycle, False) - slack

    def holds(self, values: Floats) -> Bools:
        """Return which values lie in the range, as every angle does."""
        return (self.angle is not None) | ((values >= self.low) & (values <= self.high))

    def ticks(self, span: tuple[float, float] | None = None, most: int = 6) -> Floats:
        """Return round values with at most `most` steps, over the range or another span."""
        low, high = sorted(span or (self.low, self.high))
        if self.angle and self.angle.dial == "calendar" and high - low > _FEWEST_DAYS:
            return _months(low, high, most, self.angle.period)
        step = round_step((high - low) / most, self.angle)
        return step * np.arange(np.ceil(low / step - 1e-9), np.floor(high / step + 1e-9) + 1) + 0.0

    def label(self, value: float) -> str:
        """Write a tick, as an angle in the range that the data came in."""
        if self.angle is not None:
            period, signed = self.angle.cycle, self.angle.signed
            if value < self.high - 1e-9 or not np.isclose(value, period / 2 if signed else period):
                value = float(wrap(np.array(value + 1e-12), period, signed)) - 1e-12
            if self.angle.dial:
                return _on_dial(value % period, self.angle)
            turn = Fraction(value / np.pi).limit_denominator(12)
            if self.angle.units == "radians" and turn and abs(turn - value / np.pi) < 1e-10:
                top = {1: "", -1: "−"}.get(turn.numerator, number(turn.numerator))
                return f"{top}π" + (f"/{turn.denominator}" if turn.denominator > 1 else "")
        return number(value) if self.angle else f"{value + 0.0:.10g}".replace("-", "−")


def _months(low: float, high: float, most: int, year: float) -> Floats:
    """Return the first day of every month, or of every second, third, fourth or sixth."""
    years = np.arange(low // year, high // year + 1)[:, None]
    every = next((k for k in (1, 2, 3, 4) if k * most * year >= 12 * (high - low) - 1e-6), 6)
    starts = (year * years + list(MONTHS.values())[::every]).ravel()
    return starts[(starts >= low - 1e-9) & (starts <= high + 1e-9)]


def _on_dial(value: float, angle: Angle) -> str:
    """Write a point of the compass, a time or a month."""
    value = round(value, 9) % angle.period
    if angle.dial != "compass":
        months: dict[float, str] = {
            day: name for name, day in MONTHS.items() if angle.dial == "calendar"
        }
        return months.get(value) or angle.label(value)
    point, rest = divmod(value * len(COMPASS_POINTS) / angle.period, 1)
    return f"{number(value)}°" if rest else COMPASS_POINTS[int(point)]


def round_step(least: float, angle: Angle | None = None) -> float:
    """Return the smallest round step that is at least `least`."""
    if angle is not None:
        steps = angle.period / np.array(
            _PARTS.get(angle.dial) or _PARTS.get(angle.units, (4, 8, 12))
        )
        if least > steps.min() / 2:
            return float(min(steps[steps >= least * (1 - 1e-9)], default=angle.period / 2))
    decade = 10 ** np.floor(np.log10(least))
    return float(next(k * decade for k in (1, 2, 5, 10) if k * decade >= least * (1 - 1e-9)))


def number(value: float) -> str:
    """Write a number briefly, with a true minus sign."""
    return f"{round(value, 10) + 0.0:.8g}".replace("-", "−")
