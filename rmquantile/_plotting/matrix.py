"""Any space as a matrix of scatter plots, one for each pair of coordinates."""

from dataclasses import replace
from itertools import combinations
from typing import Any

import numpy as np

from .._base import Floats, Ints, Message, check_choice
from .._geometry import Chart, Euler, Points, Rotations, real
from .colors import PAPER
from .marks import sampled, symbol
from .scene import FEW_TICKS, Layer, Mark, Scene
from .views import coordinate_axes, views_of

_MOST_COLUMNS = 10
# More dots only cover each other, and take ggplot2 over a second: in one panel, and in all.
_MOST_ROWS, _MOST_DOTS = 20_000, 120_000
# A row lies apart if no other shares its box, of which so many span a panel: a few dots wide.
_BOXES = 40


def needs_matrix(points: Points, view: str | None, columns: Any = None) -> bool:
    """Return whether points are drawn as a matrix, which is the only view above two dimensions."""
    if view is not None:
        check_choice(view, f"On {points.manifold}, view", views_of(points.manifold))
    matrix = view == "matrix" or points.manifold.dim > 2
    if columns is not None and not matrix:
        raise ValueError('columns is for view="matrix".')
    return matrix


class Matrix:
    """The axes that suit some complete rows, with `center` in their middle if it is given."""

    def __init__(self, like: Points, center: Points | None, columns: Any = None) -> None:
        self._like, self._about = like, None
        if columns is None and any(map(_is_rotation, like.charts)):
            self._about = (like.frechet_mean() if center is None else center).vectors[0]
        shown = self._converted(like)
        names = shown.names
        self._chosen = [
            names.index(check_choice(str(name), "Each column", names))
            for name in np.ravel(names if columns is None else columns)
        ]
        if not 2 <= (count := len(self._chosen)) <= _MOST_COLUMNS:
            raise ValueError(
                f"A matrix shows from 2 to {_MOST_COLUMNS} coordinates, not {count}. "
                + Message("Choose some by name, as in columns={names!r}.", names=list(names[:3]))
            )
        axes = coordinate_axes(shown, None if center is None else self._converted(center))
        self._axes = [axes[k] for k in self._chosen]
        self._pairs = list(combinations(range(count), 2))

    def thinned(self, classes: Ints | None = None) -> Ints:
        """Return the numbers of the rows to draw, which are all unless the panels would overflow.

        Then they are a random sample, with enough of each class, and every row that would lie
        apart from those in any panel.
        """
        n = len(self._like)
        classes = np.zeros(n, dtype=np.int64) if classes is None else classes
        if (drawn := sampled(classes, min(_MOST_ROWS, _MOST_DOTS // len(self._pairs)))).all():
            return np.arange(n)
        boxes = [
            ((values - axis.low) * (_BOXES / (axis.high - axis.low))).astype(int).clip(0, _BOXES)
            for axis, values in zip(self._axes, self._places(self._like), strict=True)
        ]
        for i, j in self._pairs:
            cells = boxes[i] * (_BOXES + 1) + boxes[j]
            apart = np.flatnonzero(np.bincount(cells, drawn)[cells] == 0)
            drawn[apart[np.unique(cells[apart], return_index=True)[1]]] = True
        return np.flatnonzero(drawn)

    def note(self, count: int) -> list[Mark]:
        """Return the legend's entry that says how many rows are drawn, if not all are."""
        label = f"{count:,} of {len(self._like):,} rows"
        return [symbol(PAPER, label, Layer.TEXT)] * (count < len(self._like))

    def scenes(self, sets: list[tuple[Points, Mark]]) -> dict[tuple[int, int], Scene]:
        """Return the lower triangle, by row and column. Each set is drawn like its mark."""
        tables, scenes = [self._places(points) for points, _ in sets], {}
        for i, j in self._pairs:
            marks = [
                replace(mark, xy=np.column_stack([table[i], table[j]]))
                for table, (_, mark) in zip(tables, sets, strict=True)
            ]
            scenes[j - 1, i] = Scene(self._axes[i], self._axes[j], True, aspect=1, marks=marks)
            if len(self._pairs) > 1:
                scenes[j - 1, i].most_ticks = FEW_TICKS
        return scenes

    def _converted(self, points: Points) -> Points:
        points = self._like.with_vectors(points.vectors)
        return points if self._about is None else _with_turns(self._about, points)

    def _places(self, points: Points) -> list[Floats]:
        table = self._converted(points).columns
        return [axis.place(table[:, k]) for axis, k in zip(self._axes, self._chosen, strict=True)]


def _is_rotation(chart: Chart) -> bool:
    return chart.factor == Rotations() and not isinstance(chart, Euler)


def _with_turns(center: Floats, points: Points) -> Points:
    """Replace rotations by rotation vectors from the centre, in its own axes. Unlike quaternions,
    they do not part a cluster where a sign changes.
    """
    from scipy.spatial.transform import Rotation

    several = sum(map(_is_rotation, points.charts)) > 1
    charts, parts = [], []
    for k, (chart, own) in enumerate(zip(points.charts, points.manifold.slices, strict=True), 1):
        part = points.vectors[:, own].copy()
        if _is_rotation(chart):
            turns = Rotation.from_quat(center[own].copy()).inv() * Rotation.from_quat(part)
            part, number = turns.as_rotvec(degrees=True), real([0], resolution=0).charts[0]
            name = f"turn {k}" if several else "turn"
            charts += [replace(number, names=(f"{name} about {axis} (°)",)) for axis in "xyz"]
        else:
            charts.append(chart)
        parts.append(part)
    return Points(charts, np.hstack(parts))
