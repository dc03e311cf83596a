"""Two factors of one dimension as a flat square, whose opposite edges are one for an angle."""

from dataclasses import replace

import numpy as np

from ..._base import Bools, Floats
from ..._geometry import Points
from ..axis import Axis
from ..scene import Scene
from .coordinates import angle_chart, coordinate_axes
from .view import View, split_at

# Regions reach a little beyond the data, by this share of the range of a real factor.
_ROOM = 0.12


class Square(View):
    """Two coordinates in the units that they came in; angles about a centre if one is given."""

    def __init__(self, like: Points, center: Points | None = None, from_zero: bool = False) -> None:
        parts = like.factor(0), like.factor(1)
        charts = [angle_chart(p) if p.manifold.factors[0].compact else p.charts[0] for p in parts]
        self.manifold, self._like = like.manifold, Points(charts, like.vectors[:0])
        axes = coordinate_axes(Points(charts, like.vectors), center, _ROOM)
        self.x, self.y = (replace(a, low=0.0) if from_zero and not a.angle else a for a in axes)

    def visible(self, vectors: Floats) -> Bools:
        x, y = self.project(vectors).T
        return self.x.holds(x) & self.y.holds(y)

    def project(self, vectors: Floats) -> Floats:
        x, y = self._like.with_vectors(vectors).columns.T
        return np.column_stack([self.x.place(x), self.y.place(y)])

    def unproject(self, xy: Floats) -> Floats:
        return Points.from_parts(self._like.charts, [xy[:, :1], xy[:, 1:]]).vectors

    def lines(self, curve: Floats) -> list[Floats]:
        return [part for xy in super().lines(curve) for part in cut_at_seams(xy, self.x, self.y)]

    def outline(self) -> Floats:
        x, y = self.x, self.y
        return np.column_stack(
            [[x.low, x.high, x.high, x.low, x.low], [y.low, y.low, y.high, y.high, y.low]]
        )

    def scene(self) -> Scene:
        return Scene(self.x, self.y, framed=True, aspect=1)


def cut_at_seams(xy: Floats, *axes: Axis) -> list[Floats]:
    """Break a line wherever the short way between two of its points crosses an angle's seam."""
    periods = np.array([axis.angle.cycle if axis.angle else np.inf for axis in axes])
    pieces = [xy]
    for k, axis in enumerate(axes):
        if axis.angle is None:
            continue
        cut = []
        for piece in pieces:
            steps = np.diff(piece, axis=0)
            turns = np.round(steps / periods)
            steps -= turns * np.where(turns, periods, 0)
            rows = np.flatnonzero(turns[:, k])
            edges = np.where(turns[rows, k] < 0, axis.high, axis.low)
            lengths = np.where(steps[rows, k], steps[rows, k], 1)
            shares = np.clip((edges - piece[rows, k]) / lengths, 0, 1)
            ends = piece[rows] + shares[:, None] * steps[rows]
            ends[:, 1 - k] = axes[1 - k].place(ends[:, 1 - k]) if k == 0 else ends[:, 0]
            ends[:, k] = edges
            starts = ends.copy()
            starts[:, k] = axis.low + axis.high - edges
            cut += split_at(piece, rows, ends, starts)
        pieces = cut
    return pieces
