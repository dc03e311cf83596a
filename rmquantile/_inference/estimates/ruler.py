"""Lengths in the units that the data came in."""

from typing import NamedTuple

import numpy as np

from ..._base import Floats
from ..._geometry import AxialCircle, Manifold, Points

#: The name of the unit that has so many to a turn.
_UNITS = {360.0: "degrees", 24.0: "hours", 365.0: "days", round(2 * np.pi, 6): "radians"}


class Ruler(NamedTuple):
    """What one unit of distance in each factor comes to, and the name of the result's unit."""

    per_factor: Floats
    units: str

    @classmethod
    def of(cls, y: Points, scale: Floats | float) -> "Ruler":
        """Measure in the angles' own unit, or in degrees if they have several.

        `scale` is what a frame divides each column by. A real factor alone keeps its unit, and
        beside others it counts as the angle that it is scaled to.
        """
        compact = np.isfinite(y.manifold.diameters)
        doubled = np.array([1 + (factor == AxialCircle()) for factor in y.manifold.factors])
        turns = np.array([chart.per_radian for chart in y.charts]) * doubled * 2 * np.pi
        if not compact.any():
            return (
                cls(np.ravel(scale), "") if len(turns) == 1 else cls(doubled * 1.0, "scaled units")
            )
        turn = turns[compact][0] if np.ptp(turns[compact]) < 1e-9 else 360.0
        units = _UNITS.get(round(turn, 6), f"units of 1/{turn:g} turn")
        return cls(turn / (2 * np.pi) / doubled, units if compact.all() else f"scaled {units}")

    def greatest(self, manifold: Manifold) -> float:
        """Return the greatest distance in the space."""
        return float(np.linalg.norm(manifold.diameters * self.per_factor))


def write_interval(units: str, *values: float) -> str:
    """Write a value in its units, and in brackets any 95% interval that follows it."""
    if np.isnan(values[0]):
        return "unknown"
    first, *ends = (f"{value:.3g}" + "°" * (units == "degrees") for value in values)
    first += f" {units}" * (units not in ("degrees", ""))
    return f"{first} (95%: {ends[0]} to {ends[1]})" if ends else first
