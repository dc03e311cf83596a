"""The nodes and cells of a mesh: two families of lines, or one, which crowd around the data."""

from typing import NamedTuple

import numpy as np

from .._base import Bools, Floats, Ints, weighted_quantiles
from .._geometry import Manifold

# The mesh of a real factor goes on beyond the data by these shares of their range.
_BEYOND = 10.0 ** np.arange(-3, 2.1, 0.5)


class Detail(NamedTuple):
    """How many lines a family has."""

    near_data: int
    anywhere: int
    #: The data and the blur are each stood for by so many quantiles.
    quantiles: int
    #: On a surface, levels are first found where every so many lines cross.
    stride: int

    @property
    def middles(self) -> Floats:
        return (np.arange(self.quantiles) + 0.5) / self.quantiles


FINE, ROUGH = Detail(130, 50, 200, 3), Detail(32, 12, 40, 1)


class Net(NamedTuple):
    """Nodes, and the nodes of each cell."""

    nodes: Floats
    cells: Ints
    #: For axes, the node opposite each node; otherwise the node itself.
    twins: Ints
    #: The nodes at the two ends of a real factor. They are joined, and lie outside every region.
    far: Bools
    #: The node of the coarser mesh that is next to each node.
    coarse: Ints


def lay_out(
    manifold: Manifold, points: Floats, shares: Floats, scale: float, rows: Floats, detail: Detail
) -> Net:
    """Cover a space of one or two dimensions, finely over distances of `scale` near the points.

    `rows` are those of the points that are to get a node.
    """
    if manifold.factors[0].dim == 2:
        return _on_sphere(points, shares, scale, manifold.factors[0].signless, detail)
    lines = [
        (_around if factor.compact else _along)(
            factor.flat(points[:, s])[:, 0], shares, scale, detail
        )
        for factor, s in zip(manifold.factors, manifold.slices, strict=True)
    ]
    if manifold.dim == 1:
        # A curve has room for a node at each row, and one between each two.
        own = np.unique(manifold.factors[0].flat(rows))
        lines = [np.unique(np.concatenate([*lines, own, (own[:-1] + own[1:]) / 2]))]
    grids = np.meshgrid(*lines, indexing="ij")
    parts: list[Floats] = []
    far = np.zeros(grids[0].size, dtype=bool)
    for factor, values in zip(manifold.factors, map(np.ravel, grids), strict=True):
        parts += [np.cos(values), np.sin(values)] if factor.compact else [values]
        far |= np.isin(values, [] if factor.compact else [values.min(), values.max()])
    numbers = np.arange(len(far))
    if manifold.dim == 1:
        cells, coarse = np.column_stack([numbers, np.roll(numbers, -1)]), numbers
    else:
        table = numbers.reshape(grids[0].shape)
        cells, coarse = _triangles(table).reshape(-1, 3), _coarse(table, detail.stride)
    return Net(np.column_stack(parts), cells, numbers, far, coarse)


def _on_sphere(points: Floats, shares: Floats, scale: float, axial: bool, detail: Detail) -> Net:
    # The mesh's own poles go where the data are scarcest.
    axes = np.linalg.eigh((points.T * shares) @ points)[1]
    axes[:, 0] = np.cross(axes[:, 2], axes[:, 1])
    z, y, x = (points @ axes).T
    lon, lat = np.arctan2(y, x), np.arctan2(z, np.hypot(x, y))
    if axial:
        lon = _around(np.arctan2(2 * x * y, x * x - y * y), shares, 2 * scale, detail) / 2
        lat = np.unique(np.abs(_around(2 * np.abs(lat), shares, 2 * scale, detail)))[::-2][::-1] / 2
        lon, lat = np.append(lon, lon + np.pi), np.concatenate([-lat[::-1], [0], lat])
    else:
        lon = _around(lon, shares, scale, detail)
        lat = np.append(_around(2 * lat, shares, 2 * scale, detail) / 2, np.pi / 2)
    lon, lat = np.meshgrid(lon, lat, indexing="ij")
    nodes = np.stack([np.sin(lat), np.cos(lat) * np.sin(lon), np.cos(lat) * np.cos(lon)], -1)
    nodes[:, [0, -1], 1:] = 0
    twins = numbers = np.arange(lon.size).reshape(lon.shape)
    cells = _triangles(numbers)[:, :-1].reshape(-1, 3)
    if axial:
        twins = np.roll(numbers, len(lon) // 2, axis=0)[:, ::-1]
        # The cells of one half are the mirror images of the other's, so that curves come in pairs.
        half = _triangles(numbers)[: len(lon) // 2, :-1].reshape(-1, 3)
        cells = np.vstack([half, twins.ravel()[half[:, ::-1]]])
    far = np.zeros(lon.size, dtype=bool)
    coarse = _coarse(numbers, detail.stride)
    return Net(nodes.reshape(-1, 3) @ axes.T, cells, twins.ravel(), far, coarse)


def _around(angles: Floats, shares: Floats, scale: float, detail: Detail) -> Floats:
    """Return angles in [-π, π): quantiles of the data blurred with heavy tails, and even steps."""
    typical = weighted_quantiles(angles, shares, detail.middles)
    spread = np.sqrt(2 * abs(1 - abs(np.exp(1j * typical).mean())))
    blurred = _blurred(typical, spread, scale, detail)
    near = _picked(blurred - 2 * np.pi * np.floor(blurred / (2 * np.pi) + 0.5), detail)
    return np.union1d(near, np.linspace(-np.pi, np.pi, detail.anywhere, endpoint=False))


def _along(values: Floats, shares: Floats, scale: float, detail: Detail) -> Floats:
    """Return the like for a real factor, with lines just beyond the ends of the data too."""
    typical = weighted_quantiles(values, shares, detail.middles)
    low, high = values.min(), values.max()
    beyond = _BEYOND * max(high - low, scale)
    even = np.linspace(low, high, detail.anywhere)
    near = _picked(_blurred(typical, typical.std(), scale, detail), detail)
    return np.unique(np.concatenate([near, even, low - beyond, high + beyond]))


def _blurred(typical: Floats, spread: float, scale: float, detail: Detail) -> Floats:
    width = np.clip(spread, 1e-9, scale) / 2
    return (typical[:, None] + width * np.tan(np.pi * (detail.middles - 0.5))).ravel()


def _picked(values: Floats, detail: Detail) -> Floats:
    return np.sort(values)[np.linspace(0, len(values) - 1, detail.near_data, dtype=int)]


def _coarse(table: Ints, stride: int) -> Ints:
    rows, columns = (np.arange(count) // stride * stride for count in table.shape)
    return table[np.ix_(rows, columns)].ravel()


def _triangles(here: Ints) -> Ints:
    """Return the corners of two triangles for each node of a table whose edges are joined."""
    down, right = np.roll(here, -1, axis=0), np.roll(here, -1, axis=1)
    across = np.roll(down, -1, axis=1)
    return np.stack([here, down, across, here, across, right], axis=-1)
