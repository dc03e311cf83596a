"""The circle as a dial, with the data inside it and arcs around it."""

from dataclasses import replace

import numpy as np

from ..._base import Floats, Message
from ..._geometry import COMPASS_POINTS, Points
from ..axis import Axis
from ..colors import GUIDE
from ..scene import Layer, Mark, Scene, joined, text
from .coordinates import angle_chart
from .rail import TRACKS, Rail
from .view import circle, unframed

_MOST_PETALS = 36
# The lengths of a full turn in the units of bearings: also grads, mils, and points of the compass.
_FULL_TURNS = 360, 2 * np.pi, 24, 400, 6000, 6400, 1, 8, 16, 32, 36


class Dial(Rail):
    """The unit circle. "polar" starts on the right and runs anticlockwise, unless the data state
    otherwise; "clock" and "compass" start at the top and run clockwise. Axes have both ends drawn.
    """

    room = 0.95

    def __init__(self, like: Points, name: str, reach: float = 1 + TRACKS) -> None:
        self.manifold, self._compass, self._reach = like.manifold, name == "compass", reach
        self._chart = angle_chart(like)
        self._page = replace(self._chart, axial=False)
        if name != "polar":
            self._page = replace(self._page, zero=np.pi / 2, clockwise=True)
        if self._compass and not np.isclose(self._chart.period, _FULL_TURNS, rtol=1e-3).any():
            raise ValueError(
                f'view="compass" needs bearings, and {self._chart.period:g} is not a full turn in '
                "any of their units. "
                + Message(
                    'For undirected lines, give units="degrees" or "radians" with axial=True.'
                )
            )

    def on_page(self, angles: Floats) -> Floats:
        """Return the place on the circle of each angle, in the data's units."""
        return self._page.to_vectors(angles[:, None])

    def project(self, vectors: Floats) -> Floats:
        return self.on_page(self._chart.to_columns(vectors)[:, 0])

    def unproject(self, xy: Floats) -> Floats:
        return self._chart.to_vectors(self._page.to_columns(xy))

    def copies(self, xy: Floats) -> list[Floats]:
        return [xy, -xy] if self._chart.axial else [xy]

    def outline(self) -> Floats:
        return circle()

    def beside(self, xy: Floats, offset: Floats | float) -> Floats:
        return xy * (1 + offset)

    def lengths(self, vectors: Floats) -> Floats:
        # The circle is cut open in its widest gap, so that no stack is parted.
        turn = 2 * np.pi * self._chart.cycle / self._chart.period
        lengths = self._chart.to_columns(vectors)[:, 0] * (2 * np.pi / self._chart.period)
        ends = np.sort(lengths)
        start = ends[np.diff(ends, prepend=ends[-1] - turn).argmax()] if len(ends) else 0
        return (lengths - start) % turn

    def arcs(self, ends: Floats) -> list[Floats]:
        start, end = self._chart.to_columns(ends)[:, 0]
        return self.copies(self._sweep(start, start + (end - start) % self._chart.cycle))

    def rose(self, vectors: Floats, weights: Floats | None = None) -> list[Floats]:
        """Return the petals of a rose diagram, whose areas are proportional to the counts."""
        period, step, origin = self._chart.cycle, self._chart.steps[0], self._chart.origins[0]
        wanted = int(
            np.clip(2 * len(vectors) ** 0.5, 12, _MOST_PETALS) * period / self._chart.period
        )
        cells = round(period / step) if step else 360
        # Each petal must take equally many of the values that rounding allows.
        divisors = [k for k in range(1, 2 * _MOST_PETALS) if cells % k == 0]
        count = min(divisors, key=lambda k: abs(np.log(k / wanted)))
        count = wanted if count < min(cells, 8 * period / self._chart.period) else count
        edges = origin - step / 2 + np.linspace(0, period, count + 1)
        angles = edges[0] + (self._chart.to_columns(vectors)[:, 0] - edges[0]) % period
        masses = np.histogram(angles, edges, weights=weights)[0]
        radii = np.sqrt(masses / max(masses.max(), 1e-300))
        return [
            np.vstack([(0, 0), radii[k] * arc, (0, 0)])
            for k in np.flatnonzero(masses)
            for arc in self.copies(self._sweep(edges[k], edges[k + 1]))
        ]

    def scene(self) -> Scene:
        axis = Axis.around(self._page)
        ticks = axis.ticks(most=12 if self._chart.dial == "calendar" else 8)[:-1]
        unit = "°" * (self._chart.units == "degrees" and not self._chart.dial)
        names = [axis.label(tick) + unit for tick in ticks]
        if self._compass:
            ticks = np.arange(8) / 8 * self._chart.period
            names = list(COMPASS_POINTS[::2])
        ends, reach = self.on_page(ticks), self._reach
        scene = unframed(reach + 0.32, reach + 0.2, self._chart.names[0])
        spokes = [np.array([(0, 0), reach * end]) for end in ends]
        scene.marks += [
            Mark("lines", joined(spokes), Layer.SURFACE, GUIDE, 0.5),
            Mark("lines", circle(), Layer.GUIDE, size=0.8),
            text((reach + 0.03) * ends, names, ends),
        ]
        return scene

    def _sweep(self, start: float, end: float) -> Floats:
        count = 2 + int(360 * (end - start) / self._chart.period)
        return self.on_page(np.linspace(start, end, count))
