"""Any space as a matrix of scatter plots, one for each pair of coordinates."""

from dataclasses import replace
from itertools import combinations
from typing import Any

import numpy as np

from .._base import Floats, Message, check_choice
from .._geometry import Chart, Euler, Points, Rotations, frechet_mean, real
from .scene import FEW_TICKS, Mark, Scene
from .views import coordinate_axes, views_of

_MOST_COLUMNS = 10


def needs_matrix(points: Points, view: str | None, columns: Any = None) -> bool:
    """Return whether points are drawn as a matrix, which is the only view above two dimensions."""
    if view is not None:
        check_choice(view, f"On {points.manifold}, view", views_of(points.manifold))
    matrix = view == "matrix" or points.manifold.dim > 2
    if columns is not None and not matrix:
        raise ValueError('columns is for view="matrix".')
    return matrix


def matrix_scenes(
    like: Points, sets: list[tuple[Points, Mark]], center: Points | None, columns: Any = None
) -> dict[tuple[int, int], Scene]:
    """Return the lower triangle, by row and column. Each set is drawn like the mark beside it."""
    if columns is None and any(map(_is_rotation, like.charts)):
        about = frechet_mean(like.manifold, like.vectors) if center is None else center.vectors[0]
        sets = [(_with_turns(like, about, points), mark) for points, mark in sets]
        center = None if center is None else _with_turns(like, about, center)
        like = _with_turns(like, about, like)
    names = like.names
    if columns is None:
        chosen = list(range(len(names)))
    else:
        chosen = [
            names.index(check_choice(str(c), "Each column", names)) for c in np.ravel(columns)
        ]
    if not 2 <= len(chosen) <= _MOST_COLUMNS:
        raise ValueError(
            f"A matrix shows from 2 to {_MOST_COLUMNS} coordinates, not {len(chosen)}. "
            + Message("Choose some by name, as in columns={names!r}.", names=list(names[:3]))
        )
    axes = coordinate_axes(like, center)
    tables = [like.with_vectors(points.vectors).columns for points, _ in sets]
    scenes = {}
    for (column, i), (row, j) in combinations(enumerate(chosen), 2):
        marks = [
            replace(mark, xy=np.column_stack([axes[k].place(table[:, k]) for k in (i, j)]))
            for table, (_, mark) in zip(tables, sets, strict=True)
        ]
        scenes[row - 1, column] = Scene(axes[i], axes[j], framed=True, aspect=1, marks=marks)
        if len(chosen) > 2:
            scenes[row - 1, column].most_ticks = FEW_TICKS
    return scenes


def _is_rotation(chart: Chart) -> bool:
    return chart.factor == Rotations() and not isinstance(chart, Euler)


def _with_turns(like: Points, center: Floats, points: Points) -> Points:
    """Replace rotations by rotation vectors from the centre, in its own axes. Unlike quaternions,
    they do not part a cluster where a sign changes.
    """
    from scipy.spatial.transform import Rotation

    several = sum(map(_is_rotation, like.charts)) > 1
    charts, parts = [], []
    for k, (chart, own) in enumerate(zip(like.charts, like.manifold.slices, strict=True), 1):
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
