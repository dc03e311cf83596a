"""How rows pull at a centre, and the dispersion that their pulls would lower."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..._base import Floats
from ..._geometry import Manifold
from ..pool import midranks

KINDS = ("ranks", "mean", "median")

# Distances are compared to this many places, so that rounding error does not order equal ones.
_PLACES = 12


@dataclass(frozen=True, eq=False)
class Pulls:
    """In each factor a row pulls towards itself, with a strength that depends on its distance r.

    On a sphere that is sin r for "mean", 1 for "median", and √u · cos(r / 2) for "ranks", where u
    is the rank of r; in one dimension u stands for √u. The cosine lets a row at the far side pull
    neither way. For axes, angles count double.
    """

    manifold: Manifold
    points: Floats
    weights: Floats
    kind: str

    def __call__(self, centers: Floats, scaled: bool = True) -> Floats:
        """Return the pulls as tangent vectors: rows × centres × columns.

        Pulls that are `scaled` by the usual distance can be set beside another factor's.
        """
        tangents, distances = self._tangents(centers)
        per_length = self._per_length(distances) * self._sines(distances)
        if scaled and self.kind != "mean":
            per_length *= usual_distance(distances)[..., None]
        return tangents * per_length.transpose(2, 0, 1)[..., self.manifold.column_factors]

    def totals(self, centers: Floats) -> tuple[Floats, Floats]:
        """Return each factor's dispersion D about each centre, and the mean pull, which is −grad D.

        D is the mean of 1 − cos r for "mean", of r for "median", and of √u · chord for "ranks".
        """
        tangents, distances = self._tangents(centers)
        shares = self._per_length(distances) * (self.weights / self.weights.sum())
        pulled = (shares * self._sines(distances))[:, self.manifold.column_factors]
        heights = np.sum(shares * self._costs(distances), axis=-1)
        return heights, np.einsum("icj,cji->cj", tangents, pulled)

    def dispersions(self, centers: Floats) -> Floats:
        """Return terms that have the mean D, and vary as it does: rows × centres × factors.

        For ranks that is the integral of √u over the chords up to the row's own, plus a constant.
        """
        distances = self._tangents(centers)[1]
        if self.kind != "ranks":
            return (self._costs(distances) * self._per_length(distances)).transpose(2, 0, 1)
        chords, scores = self._chords(distances), self._scores(distances)
        order, terms = np.argsort(chords, axis=-1), np.empty_like(chords)
        gaps = np.diff(np.take_along_axis(chords, order, -1), prepend=0)
        below = (self.weights[order].cumsum(axis=-1) - self.weights[order]) / self.weights.sum()
        np.put_along_axis(terms, order, np.cumsum(below**self._powers * gaps, axis=-1), -1)
        terms += np.average(scores * chords - terms, -1, self.weights, keepdims=True)
        return terms.transpose(2, 0, 1)

    def outwards(self, center: Floats, count: int) -> Floats:
        """Return each factor's rows at so many equal steps of weight, outwards from a centre."""
        distances = self.manifold.factor_distances(self.points, center).round(_PLACES)
        steps = (np.arange(count) + 0.5) / count * self.weights.sum()
        orders = np.argsort(distances.T, kind="stable")
        rows = np.array([o[np.searchsorted(self.weights[o].cumsum(), steps)] for o in orders])
        return np.take_along_axis(self.points, rows.T[:, self.manifold.column_factors], 0)

    def _tangents(self, centers: Floats) -> tuple[Floats, Floats]:
        """Return the log maps, and their lengths as centres × factors × rows."""
        tangents = self.manifold.log(centers, self.points[:, None])
        return tangents, np.ascontiguousarray(
            factor_lengths(self.manifold, tangents).transpose(1, 2, 0)
        )

    def _per_length(self, distances: Floats) -> Floats:
        """Return a row's weight in the mean that the centre is: its score over its chord."""
        if self.kind == "mean":
            return np.ones_like(distances)
        floor = 1e-9 * distances.mean(axis=-1, keepdims=True) + 1e-14
        if self.kind == "median":
            return 1 / np.maximum(distances, floor)
        return self._scores(distances) / np.maximum(self._chords(distances), floor)

    def _scores(self, distances: Floats) -> Floats:
        return midranks(distances.round(_PLACES), self.weights) ** self._powers

    @cached_property
    def _powers(self) -> Floats:
        return 1 / np.minimum(self.manifold.dims, 2)[:, None]

    def _chords(self, distances: Floats) -> Floats:
        return distances * np.sinc(distances / (2 * self.manifold.diameters[:, None]))

    def _costs(self, distances: Floats) -> Floats:
        """Return each row's term in the dispersion, over its weight in `_per_length`."""
        if self.kind == "median":
            return distances**2
        return self._chords(distances) ** 2 / (2 if self.kind == "mean" else 1)

    def _sines(self, distances: Floats) -> Floats | float:
        """Return sin r / r, which turns a log map into the tangent part of a unit vector."""
        return (
            1.0 if self.kind == "median" else np.sinc(distances / self.manifold.diameters[:, None])
        )


def usual_distance(distances: Floats) -> Floats:
    """Return the median along the last axis, but not 0 where most rows are tied."""
    return np.median(distances, axis=-1) + 1e-3 * distances.mean(axis=-1)


def factor_lengths(manifold: Manifold, tangents: Floats) -> Floats:
    """Return the length of each factor's part of tangent vectors."""
    starts = [s.start for s in manifold.slices]
    return np.sqrt(np.add.reduceat(tangents**2, starts, axis=-1))
