"""Rows without their labels, in a frame and an order that depend on their values alone."""

from functools import cached_property

import numpy as np

from .._base import Floats, Ints, inverse_permutation, oblique
from .._geometry import Manifold
from .._ranking import Frame, Ranking, find_frame, rank

SCORES = ("adaptive", "ranks")


class Pool:
    """The distinct points of some rows. Row i is ``points[index[i]]``, in the `frame`."""

    def __init__(self, manifold: Manifold, vectors: Floats, step: float = 0) -> None:
        """`step` is the longest edge of a rounding cell, for the scores that need it."""
        self.manifold, self._vectors, self.step = manifold, vectors, step
        distinct, counts, inverse = manifold.ties(vectors)
        self.frame = find_frame(manifold, distinct, counts)
        points = self.frame.apply(distinct)
        order = np.argsort(points @ oblique(manifold.width))
        self.points, self.counts = manifold.bounded(points[order]), counts[order]
        self.index = inverse_permutation(order)[inverse]

    def coordinates(self, scores: str) -> tuple[Floats, Ints]:
        """Return a table of Euclidean coordinates, and each row's place in it.

        They are those of the points, or for "ranks" those of their images. Tied rows share the
        average of their images', and without ties the table does not depend on the data.
        """
        if scores == "adaptive":
            return self.manifold.embed(self.points), self.index
        table = _image_coordinates(self.manifold, len(self.index))
        if len(self.points) < len(self.index):
            return self._ranking.average(table), self._ranking.inverse
        return table, self._ranking.deal(np.random.default_rng(0))

    def images(self, rng: np.random.Generator) -> Floats:
        """Return each row's lattice point, outside the frame; tied rows get theirs at random."""
        return self.frame.invert(self.manifold.lattice(len(self.index))[self._ranking.deal(rng)])

    @cached_property
    def _ranking(self) -> Ranking:
        lattice = self.manifold.lattice(len(self.index))
        return rank(self.manifold, self._vectors, lattice, frame_of=lambda *_: self.frame)


def tangents(manifold: Manifold, points: Floats) -> Floats:
    """Return the `dim` coordinates of the log map at the pole, of points in standard position."""
    return manifold.log(manifold.pole, points)[..., manifold.pole == 0]


def from_tangents(manifold: Manifold, coordinates: Floats) -> Floats:
    """Invert `tangents`."""
    vectors = np.zeros((*coordinates.shape[:-1], manifold.width))
    vectors[..., manifold.pole == 0] = coordinates
    return manifold.exp(manifold.pole, vectors)


def half_steps(manifold: Manifold, first: Floats, second: Floats) -> Floats:
    """Return half of the step from `second` to `first`, carried from its middle to the pole.

    The reflection that swaps the middle with the pole carries it along a geodesic, and negates it.
    """
    middles = manifold.exp(first, manifold.log(first, second) / 2)
    halfway = manifold.exp(manifold.pole, manifold.log(manifold.pole, middles) / 2)
    return tangents(manifold, manifold.reflect(second, halfway))


def closeness(manifold: Manifold, vectors: Floats, point: Floats) -> Floats:
    """Return for each factor a number that is 1 at the point, and 0 on average for uniform rows.

    It is the cosine, and for axes in p dimensions (p cos² − 1) / (p − 1). As the zonal harmonic of
    degree 1, it has the variance 1 / (the number of those harmonics).
    """
    cosines = np.cos(np.pi * manifold.factor_distances(vectors, point) / manifold.diameters)
    uniform = np.array([f.signless * (2 / f.width - 1) for f in manifold.factors])
    return (cosines - uniform) / (1 - uniform)


def frame_at(manifold: Manifold, point: Floats) -> Frame:
    """Return the least motion that takes a point to the pole."""
    origin = np.zeros(manifold.width)
    origin[manifold.real_columns] = point[manifold.real_columns]
    return Frame(np.eye(manifold.width), origin=origin).turned_to(manifold, point)


def midranks(values: Floats, weights: np.ndarray | None = None) -> Floats:
    """Return the share of the weight below each value, along the last axis. Ties count by half."""
    n, order = values.shape[-1], np.argsort(values, axis=-1)
    places = order + np.arange(0, values.size, max(n, 1)).reshape(*values.shape[:-1], 1)
    ordered = np.take(values, places)
    own = np.ones(n) if weights is None else weights.astype(float)[order]
    above = own.cumsum(axis=-1)
    below, total = above - own, above[..., -1:].copy()
    if (tied := ordered[..., 1:] == ordered[..., :-1]).any():
        below, above = (np.broadcast_to(ends, values.shape).copy() for ends in (below, above))
        below[..., 1:][tied], above[..., :-1][tied] = 0, np.inf
        below = np.maximum.accumulate(below, axis=-1)
        above = np.minimum.accumulate(above[..., ::-1], axis=-1)[..., ::-1]
    ranks = np.empty(values.size)
    ranks[places] = (below + above) / (2 * total)
    return ranks.reshape(values.shape)


def _image_coordinates(manifold: Manifold, n: int) -> Floats:
    """Return the lattice, and beside it the normal scores of its signs and ranks, equally wide."""
    from scipy.special import chdtri

    lattice, normal = manifold.lattice(n), []
    for factor, s in zip(manifold.factors, manifold.slices, strict=True):
        rays = factor.outward(lattice[:, s], "pole")[:, factor.pole == 0]
        levels = midranks(factor.depth(lattice[:, s], "pole").round(12))
        normal.append(rays * np.sqrt(chdtri(factor.dim, 1 - levels))[:, None])
    both = manifold.embed(lattice), np.hstack(normal)
    return np.hstack([table / np.sqrt(table.var(axis=0).sum() + 1e-300) for table in both])
