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
        chords, steps = self._chords(centers)
        shares = self._terms(chords, self._scores(chords))[1]
        if scaled and self.kind != "mean":
            shares = shares * usual_distance(chords)[..., None]
        pairs = zip(self.manifold.batches, steps, strict=True)
        pulls = self._tangents(centers, [own * shares[:, b.members, None] for b, own in pairs])
        return pulls.transpose(2, 0, 1)

    def totals(self, centers: Floats, tilts: Floats | None = None) -> tuple[Floats, Floats]:
        """Return each factor's dispersion D about each centre, and the mean pull, which is −grad D.

        D is the mean of 1 − cos r for "mean", of r for "median", and of √u · chord for "ranks".
        `tilts` are added to the `scores`.
        """
        chords, steps = self._chords(centers)
        scores = self._scores(chords) if tilts is None else self._scores(chords) + tilts
        costs, shares = self._terms(chords, scores * self._shares)
        pairs = zip(self.manifold.batches, steps, strict=True)
        pull = self._tangents(centers, [own @ shares[:, b.members, :, None] for b, own in pairs])
        return costs.sum(axis=-1), pull[..., 0]

    def scores(self, centers: Floats) -> Floats:
        """Return √u, or 1 for the kinds without ranks: centres × factors × rows."""
        return self._scores(self._chords(centers)[0])

    def usual(self, centers: Floats) -> Floats:
        """Return the rows' median chord in each factor."""
        return usual_distance(self._chords(centers)[0])

    def dispersions(self, centers: Floats) -> Floats:
        """Return terms that have the mean D, and vary as it does: rows × centres × factors.

        For ranks that is the integral of √u over the chords up to the row's own, plus a constant.
        """
        chords = self._chords(centers)[0]
        scores = self._scores(chords)
        if self.kind != "ranks":
            return self._terms(chords, scores)[0].transpose(2, 0, 1)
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

    @cached_property
    def _rows(self) -> list[Floats]:
        """Each batch of factors' rows, as members × columns × rows."""
        return [b.take(self.points).transpose(1, 2, 0).copy() for b in self.manifold.batches]

    @cached_property
    def _shares(self) -> Floats:
        return self.weights / self.weights.sum()

    @cached_property
    def _rank_weights(self) -> Floats | None:
        return self.weights if np.ptp(self.weights) else None

    @cached_property
    def _powers(self) -> Floats:
        return 1 / np.minimum(self.manifold.dims, 2)[:, None]

    def _chords(self, centers: Floats) -> tuple[Floats, list[Floats]]:
        """Return the chords as centres × factors × rows, and each batch's vectors along them."""
        chords, steps = np.empty((len(centers), len(self.manifold.factors), len(self.points))), []
        for batch, rows in zip(self.manifold.batches, self._rows, strict=True):
            chords[:, batch.members], own = batch.factor.chords(
                batch.take(centers)[..., None], rows
            )
            steps.append(own)
        return chords, steps

    def _tangents(self, centers: Floats, vectors: list[Floats]) -> Floats:
        """Return the tangent parts of the batches' vectors, as centres × columns × vectors."""
        count = vectors[0].shape[-1]
        parts = np.empty((*centers.shape, count))
        for batch, own in zip(self.manifold.batches, vectors, strict=True):
            tangent = batch.factor.tangent(batch.take(centers)[..., None], own)
            parts[:, batch.columns] = tangent.reshape(len(centers), -1, count)
        return parts

    def _scores(self, chords: Floats) -> Floats:
        if self.kind != "ranks":
            return np.ones_like(chords)
        ranks = midranks(chords.round(_PLACES), self._rank_weights)
        return np.sqrt(ranks, out=ranks, where=self._powers < 1)

    def _terms(self, chords: Floats, scores: Floats) -> tuple[Floats, Floats]:
        """Return each row's term in the dispersion, and its pull over its chord's vector."""
        if self.kind == "mean":
            return scores * chords**2 / 2, scores
        floor = chords.sum(axis=-1, keepdims=True) * (1e-9 / chords.shape[-1]) + 1e-14
        if self.kind == "ranks":
            return scores * chords, scores / np.maximum(chords, floor)
        # On a sphere these are the sine of r / 2, and then sin r.
        halves = np.clip(chords * (np.pi / 2 / self.manifold.diameters[:, None]), 1e-100, 1)
        sines = chords * np.sqrt(np.maximum(1 - halves**2, 1e-14))
        return scores * chords * np.arcsin(halves) / halves, scores / np.maximum(sines, floor)


def usual_distance(distances: Floats) -> Floats:
    """Return the median along the last axis, but not 0 where most rows are tied."""
    ordered, n = np.sort(distances), distances.shape[-1]
    return (ordered[..., n // 2] + ordered[..., (n - 1) // 2]) / 2 + ordered.sum(axis=-1) / n / 1000
