"""How rows pull at a centre, and the point at which their pulls balance."""

from dataclasses import dataclass

import numpy as np

from ..._base import Floats
from ..._geometry import Manifold

KINDS = ("ranks", "mean", "median")

# The search stops once a step is this share of the centre's standard error, or after so many. Ranks
# of few rows can balance all along a short stretch, where more steps would only creep.
_TOLERANCE = 1e-4
_ROUNDS = {"ranks": 25, "median": 100}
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

    def __call__(self, centers: Floats) -> Floats:
        """Return the pulls as tangent vectors: rows × centres × columns."""
        tangents, distances = self._tangents(centers)
        per_length = self._per_length(distances)
        if self.kind != "median":
            per_length = per_length * np.sinc(distances / self.manifold.diameters[:, None])
        if self.kind != "mean":
            # Pulls that grow with the usual distance can be set beside another factor's.
            usual = np.median(distances, axis=-1, keepdims=True)
            per_length *= usual + 1e-3 * distances.mean(axis=-1, keepdims=True)
        return tangents * per_length.transpose(2, 0, 1)[..., self.manifold.column_factors]

    def balance(self) -> Floats:
        """Return the centre, by reweighted means that start from the mean direction."""
        manifold, weights = self.manifold, self.weights
        center = self._mean_direction(np.tile(weights, (len(manifold.factors), 1)))
        if self.kind == "mean":
            return center
        moving = np.ones(len(manifold.factors))
        if self.kind == "median":
            for k, (factor, s) in enumerate(zip(manifold.factors, manifold.slices, strict=True)):
                if factor.dim == 1:
                    center[s], moving[k] = (
                        factor.median(self.points[:, s], weights / weights.sum()),
                        0,
                    )
        last = np.zeros(manifold.width)
        for _ in range(_ROUNDS[self.kind] * moving.any()):
            tangents, distances = self._tangents(center[None])
            shares = self._per_length(distances)[0] * weights
            shares /= shares.sum(axis=1, keepdims=True) + 1e-300
            if self.kind == "median":
                step = np.einsum("ij,ji->j", tangents[:, 0], shares[manifold.column_factors])
            else:
                step = manifold.log(center, self._mean_direction(shares))
            # Ranks jump, so the steps can swing about the root. Each swing halves them.
            moving[np.bincount(manifold.column_factors, step * last) < 0] /= 2
            last = step * moving[manifold.column_factors]
            center = manifold.normalize(manifold.exp(center, last))
            errors = np.median(distances[0], axis=1) / len(weights) ** 0.5
            if np.all(_lengths(manifold, last) <= _TOLERANCE * errors + 1e-14):
                break
        return center

    def _tangents(self, centers: Floats) -> tuple[Floats, Floats]:
        """Return the log maps, and their lengths as centres × factors × rows."""
        tangents = self.manifold.log(centers, self.points[:, None])
        return tangents, np.ascontiguousarray(_lengths(self.manifold, tangents).transpose(1, 2, 0))

    def _per_length(self, distances: Floats) -> Floats:
        """Return a row's weight in the mean that the centre is: its score over its chord."""
        if self.kind == "mean":
            return np.ones_like(distances)
        floor = 1e-9 * distances.mean(axis=-1, keepdims=True) + 1e-14
        if self.kind == "median":
            return 1 / np.maximum(distances, floor)
        scores = _midranks(distances.round(_PLACES), self.weights)
        scores **= 1 / np.minimum(self.manifold.dims, 2)[:, None]
        chords = distances * np.sinc(distances / (2 * self.manifold.diameters[:, None]))
        return scores / np.maximum(chords, floor)

    def _mean_direction(self, weights: Floats) -> Floats:
        factors = zip(self.manifold.factors, self.manifold.slices, weights, strict=True)
        return np.concatenate(
            [f.mean_direction(self.points[:, s], w / w.sum()) for f, s, w in factors]
        )


def _lengths(manifold: Manifold, tangents: Floats) -> Floats:
    starts = [s.start for s in manifold.slices]
    return np.sqrt(np.add.reduceat(tangents**2, starts, axis=-1))


def _midranks(values: Floats, weights: Floats) -> Floats:
    """Return the share of the weight below each value, along the last axis. Ties count by half."""
    order = np.argsort(values, axis=-1)
    ordered, above = np.take_along_axis(values, order, -1), weights[order].cumsum(axis=-1)
    below, tied = above - weights[order], np.diff(ordered, axis=-1) == 0
    if tied.any():
        below[..., 1:][tied], above[..., :-1][tied] = 0, np.inf
        below = np.maximum.accumulate(below, axis=-1)
        above = np.minimum.accumulate(above[..., ::-1], axis=-1)[..., ::-1]
    ranks = np.empty_like(values)
    np.put_along_axis(ranks, order, (below + above) / (2 * weights.sum()), -1)
    return ranks
