"""A direction and a real factor as a wind rose has them: the one around, the other outwards."""

from dataclasses import replace

import numpy as np

from ..._base import Bools, Floats
from ..._geometry import Points
from ..axis import Axis
from ..colors import GUIDE
from ..scene import Layer, Mark, Scene, joined, text
from .dial import Dial
from .square import Square
from .view import View, circle

# An edge of the square is cut into so many steps, to be bent into an arc.
_STEPS_IN_A_TURN = 360


def starts_at_zero(points: Points) -> bool:
    """Say whether a real factor is a size, such as a speed, to be drawn from zero outwards."""
    values = points.vectors[:, points.manifold.real_columns]
    return bool(0 <= values.min() <= np.ptp(values))


class Polar(View):
    """The cylinder's `Square`, bent into the unit disc. `name` orients it, as for a `Dial`."""

    def __init__(self, like: Points, name: str) -> None:
        self.manifold = like.manifold
        self._around = int(like.manifold.factors[1].compact)
        self._dial = Dial(like.factor(self._around), name, reach=1.0)
        self._square = Square(like, from_zero=starts_at_zero(like))
        self._angle, self._radius = (self._square.x, self._square.y)[:: 1 - 2 * self._around]

    def project(self, vectors: Floats) -> Floats:
        return self._bend(self._square.project(vectors))

    def copies(self, xy: Floats) -> list[Floats]:
        return self._dial.copies(xy)

    def visible(self, vectors: Floats) -> Bools:
        return self._square.visible(vectors)

    def unproject(self, xy: Floats) -> Floats:
        low, high = self._radius.low, self._radius.high
        values = low + (high - low) * np.minimum(np.hypot(*xy.T), 1)[:, None]
        return np.hstack([self._dial.unproject(xy), values][:: 1 - 2 * self._around])

    def outline(self) -> Floats:
        return circle()

    def lines(self, curve: Floats) -> list[Floats]:
        return [
            copy for part in self._square.lines(curve) for copy in self.copies(self._bend(part))
        ]

    def area(self, boundary: list[Floats], holds_middle: bool) -> list[Floats]:
        rings = (self._bend(self._refined(r)) for r in self._square.area(boundary, holds_middle))
        return [copy for ring in rings for copy in self.copies(ring)]

    def middle(self) -> Floats:
        return self._square.middle()

    def scene(self) -> Scene:
        scene, axis = self._dial.scene(), self._radius
        ticks = axis.ticks(most=5)
        radii = (ticks - axis.low) / (axis.high - axis.low)
        ticks, radii = ticks[radii > 0.05], radii[radii > 0.05]
        places = np.outer(radii, (np.sin(np.pi / 8), np.cos(np.pi / 8)))
        scene.marks += [
            Mark("lines", joined([r * circle() for r in radii]), Layer.GUIDE, GUIDE, 0.5),
            text(places, [*map(axis.label, ticks)], 0 * places, 7),
        ]
        title = f"{scene.x.title} around, {axis.title} outwards"
        return replace(scene, x=Axis(scene.x.low, scene.x.high, title))

    def _bend(self, xy: Floats) -> Floats:
        angles, values = xy[:, self._around], xy[:, 1 - self._around]
        radii = (values - self._radius.low) / (self._radius.high - self._radius.low)
        return radii[:, None] * self._dial.on_page(angles)

    def _refined(self, ring: Floats) -> Floats:
        turns = np.abs(np.diff(ring[:, self._around])) / (self._angle.high - self._angle.low)
        ends = np.append(0, (1 + np.floor(turns * _STEPS_IN_A_TURN)).cumsum())
        return np.column_stack([np.interp(np.arange(ends[-1] + 1), ends, c) for c in ring.T])
