"""The harmonic polynomials of a sphere."""

from math import prod

import numpy as np

from ..._base import Floats


def solid_harmonics(coordinates: Floats, degree: int) -> list[Floats]:
    """Return one sphere's harmonics as homogeneous polynomials of its rows of coordinates.

    They are built one coordinate at a time, from S⁰ upwards. A harmonic polynomial of degree m
    in q coordinates, times the Gegenbauer polynomial of index m + (q − 1) / 2 in a new coordinate,
    is harmonic in q + 1. Powers of the squared radius keep every term homogeneous.
    """
    n = coordinates.shape[1]
    if degree == 1:
        return [np.ones((1, n)), coordinates * len(coordinates) ** 0.5]
    tables = [np.ones((1, n)), coordinates[:1], *[np.empty((0, n))] * degree][: degree + 1]
    radius2 = coordinates[0] ** 2
    for q, t in enumerate(coordinates[1:], start=1):
        radius2 = radius2 + t * t
        grown: list[list[Floats]] = [[] for _ in tables]
        for m, table in enumerate(tables):
            if not len(table):
                continue
            index = m + (q - 1) / 2
            mean_square = prod((q + 2 * j) / (q + 1 + 2 * j) for j in range(m))
            before, current, link = table, table / mean_square**0.5, 0.0
            grown[m].append(current)
            for k in range(1, degree - m + 1):
                ratio = k * (k + 2 * index - 1) / (k + index - 1) if k > 1 else 2
                step = (ratio / (4 * (k + index))) ** 0.5
                before, current = current, (t * current - link * radius2 * before) / step
                link = step
                grown[m + k].append(current)
        tables = [np.vstack(rows) for rows in grown]
    return tables
