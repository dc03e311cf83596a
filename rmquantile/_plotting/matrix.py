"""Any space as a matrix of scatter plots, one for each pair of coordinates."""

from dataclasses import replace
from itertools import combinations
from typing import Any

import numpy as np

from .._base import Floats, check_choice
from .._geometry import Euler, Points, Rotations, frechet_mean, product, real
from .scene import Mark, Scene
from .views import coordinate_axes

_MOST_COLUMNS = 10


def matrix_scenes(
    like: Points, sets: list[tuple[Points, Mark]], center: Points | None, columns: Any = None
) -> dict[tuple[int, int], Scene]:
    """Return the lower triangle, by row and column. Each set is drawn like the mark beside it."""
    if (
        columns is None
        and like.manifold.factors == (Rotations(),)
        and not isinstance(like.charts[0], Euler)
    ):
        about = frechet_mean(like.manifold, like.vectors) if center is None else center.vectors[0]
        sets = [(_turns_from(about, points), mark) for points, mark in sets]
        like, center = _turns_from(about, like), None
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
            f"Choose some by name, as in columns={list(names[:3])}."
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
    return scenes


def _turns_from(center: Floats, points: Points) -> Points:
    """Return rotation vectors from the centre, in its own axes. Unlike quaternions, they do not
    part a cluster where a sign changes.
    """
    from scipy.spatial.transform import Rotation

    turns = Rotation.from_quat(center.copy()).inv() * Rotation.from_quat(points.vectors.copy())
    plain = product(*(real(column, resolution=0) for column in turns.as_rotvec(degrees=True).T))
    pairs = zip(plain.charts, "xyz", strict=True)
    return Points(
        [replace(c, names=(f"turn about {axis} (°)",)) for c, axis in pairs], plain.vectors
    )
