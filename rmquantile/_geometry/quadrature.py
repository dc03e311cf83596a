"""Integrating over the cells that rounded rows stand for."""

from itertools import product

import numpy as np

from .._base import Floats
from .points import Points

# Coordinates are differenced over this share of a step.
_SMALL = 1e-3


def angle_steps(y: Points) -> Floats:
    """Return each column's step. Rounded unit vectors have no cells to speak of, and get 0."""
    y.check_cells()
    return np.concatenate([np.multiply(c.steps, c.cycle is not None) for c in y.charts])


def cell_nodes(y: Points, order: int) -> tuple[Floats, Floats]:
    """Return Gauss's nodes in each row's cell, `order` along each rounded column, and their masses.

    The shapes are (rows, nodes, width) and (rows, nodes). The masses are shares of the cell's area.
    """
    steps = angle_steps(y)
    moves = np.diag(steps)[steps > 0]
    places, weights = np.polynomial.legendre.leggauss(order)
    grid = np.array(list(product(range(order), repeat=len(moves))))
    columns = (y.columns[:, None] + places[grid] / 2 @ moves).reshape(-1, len(steps))

    def vectors(columns: Floats) -> Floats:
        parts = np.split(columns, np.cumsum([c.n_columns for c in y.charts])[:-1], axis=1)
        return Points.from_parts(y.charts, parts).vectors

    nodes = vectors(columns)
    edges = np.stack([y.manifold.log(nodes, vectors(columns + _SMALL * m)) for m in moves], axis=1)
    areas = np.sqrt(np.abs(np.linalg.det(edges @ edges.mT))).reshape(len(y), -1)
    masses = (areas + 1e-100) * weights[grid].prod(axis=1)
    return nodes.reshape(*masses.shape, -1), masses / masses.sum(axis=1, keepdims=True)
