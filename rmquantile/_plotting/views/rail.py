"""Spaces of one dimension as a line, with rows stacked on one side and tracks on the other."""

from abc import abstractmethod
from collections import deque
from heapq import heappop, heappush

import numpy as np

from ..._base import Floats, Ints
from ..._geometry import Points
from ..axis import Axis
from ..colors import GUIDE
from ..scene import Layer, Mark, Scene
from .view import View

#: The width of the strip that holds the tracks. Lengths are in radii of a dial.
TRACKS = 0.3
# The part of that strip which the dots on the line cover in a small panel. So few tracks can do
# without it, and still lie apart.
_CLEARANCE, _FEW_TRACKS = 0.06, 4
# A dial's radius in printer's points, in a figure of the default size.
_RADIUS = 88
# A ruler's length in those radii, and the share of the data's range that it adds at each end.
_RULER, _ROOM = 4.7, 0.08


class Rail(View):
    """A circle or a straight line on the page."""

    #: How tall a stack may be.
    room: float

    @abstractmethod
    def beside(self, xy: Floats, offset: Floats | float) -> Floats:
        """Move places off the line: towards the tracks, or the other way if negative."""

    @abstractmethod
    def arcs(self, ends: Floats) -> list[Floats]:
        """Return the lines from the first point to the second, towards larger values."""

    @abstractmethod
    def lengths(self, vectors: Floats) -> Floats:
        """Return how far along the line each point lies."""

    def track(self, number: int, count: int) -> float:
        """Return the offset of one of `count` tracks, numbered from 0."""
        start = _CLEARANCE * (count <= _FEW_TRACKS)
        return start + (TRACKS - start) * (number + 1) / (max(count, 2) + 0.5)

    def stacked(self, vectors: Floats, size: float, taken: float = 0) -> Floats:
        """Return places for dots of this size, in stacks squeezed into the room not `taken`."""
        diameter = size / _RADIUS
        heights = _first_fit(self.lengths(vectors), diameter)
        step = min(1.1 * diameter, (self.room - taken) / heights.max(initial=1))
        return self.beside(self.project(vectors), -step * heights[:, None].astype(float))


class Ruler(Rail):
    """A real factor along the horizontal axis, in its own unit."""

    def __init__(self, like: Points) -> None:
        self.manifold, self._x = like.manifold, Axis.over(like.vectors, like.names[0], _ROOM)
        self.room = float(np.interp(len(like), (20, 200), (0.5, 1.9)))

    def project(self, vectors: Floats) -> Floats:
        return np.hstack([vectors, 0 * vectors])

    def unproject(self, xy: Floats) -> Floats:
        return xy[:, :1]

    def outline(self) -> Floats:
        return np.array([(self._x.low, 0), (self._x.high, 0)])

    def beside(self, xy: Floats, offset: Floats | float) -> Floats:
        return xy - offset * np.array([0, 1])

    def arcs(self, ends: Floats) -> list[Floats]:
        return [self.project(ends)]

    def lengths(self, vectors: Floats) -> Floats:
        return _RULER * (vectors[:, 0] - self._x.low) / (self._x.high - self._x.low)

    def scene(self) -> Scene:
        y = Axis(-TRACKS - 0.05, self.room + 0.1, ticked=False)
        marks = [Mark("lines", self.outline(), Layer.GUIDE, GUIDE, 0.5)]
        return Scene(self._x, y, framed=True, aspect=(y.high - y.low) / _RULER, marks=marks)


def _first_fit(lengths: Floats, gap: float) -> Ints:
    """Give each place in turn the lowest height that is free within `gap` before it."""
    order = np.argsort(lengths, kind="stable")
    heights = np.empty(len(order), dtype=np.int64)
    taken: deque[tuple[float, int]] = deque()
    free: list[int] = []
    for row, length in zip(order.tolist(), lengths[order].tolist(), strict=True):
        while taken and length - taken[0][0] >= gap:
            heappush(free, taken.popleft()[1])
        heights[row] = height = heappop(free) if free else len(taken)
        taken.append((length, height))
    return heights
