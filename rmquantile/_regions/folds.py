"""A sample's metric, and how much nearer it brings the rows that it was fitted to."""

import numpy as np

from .._base import Floats, effective_size, evenly_by_weight, oblique
from .._geometry import Manifold
from .metric import Metric, free_entries, rounding_stretches
from .sample import Sample

# This many points find a ratio of two widths to within a tenth.
_POINTS = 256
# A small sample would miss a fifth of its rows more than a large one does.
_FOLDS, _FOLDS_IF_SMALL, _SMALL = 5, 10, 100
# With more rows than this for each number in the metric, their part in it moves no level by a
# point.
_ROWS_PER_ENTRY = 100
# Squared distances from a matrix product are noise below this share of the largest.
_PRECISION = 1e-14


class Folds:
    """The `metric` of the whole sample, and those that each leave out a fold of its rows.

    A held-out row's distances in its fold's metric are carried to the whole's by the map that
    matches the quantiles of the other rows' distances in the two.

    A fit favours its own rows as 1 / n does where they far outnumber the dimensions, and equally
    at any n where they do not. A fold's smaller fit is allowed for as 1 / √n, halfway between.
    """

    def __init__(self, manifold: Manifold, sample: Sample) -> None:
        self._count, self._rows = len(sample.points), evenly_by_weight(sample.shares, _POINTS)[0]
        points, shares = sample.points[self._rows], sample.shares[self._rows]
        folds = min(_FOLDS_IF_SMALL if len(points) <= _SMALL else _FOLDS, len(points))
        if len(points) < 2 or sample.size > _ROWS_PER_ENTRY * free_entries(manifold):
            folds = 0
        # Folds that were spread evenly over the data would move the fit less than chance does.
        numbers = np.argsort(oblique(len(points))) % max(folds, 1)
        self._kept = numbers != np.arange(-1, folds)[:, None]
        if len(points) < self._count:
            sizes = self._kept.mean(axis=1) * min(sample.size, len(points))
        else:
            sizes = np.array([effective_size(shares[kept]) for kept in self._kept])
        stretches = rounding_stretches(manifold, points, self._kept, sizes)
        self.metric = Metric(manifold, stretches[0])
        self._all = Metric(manifold, stretches) if np.any(stretches != stretches[0]) else None
        if self._all:
            self._places = self._all(points)

    def radii(self, center: Floats) -> Floats:
        """Return what leaving each point out adds to its log distance from a centre."""
        if not self._all:
            return np.zeros(self._count)
        offsets = self._places - self._all(center[None])
        return self._rises(np.log(np.einsum("fij,fij->fi", offsets, offsets) + 1e-28) / 2)

    def sparsities(self, mass: float) -> Floats:
        """Return the same for its mean log distance from the nearest share `mass` of the rows."""
        if not self._all:
            return np.zeros(self._count)
        places = self._places - self._places.mean(axis=1, keepdims=True)
        lengths = np.einsum("fij,fij->fi", places, places)
        squares = np.sort(lengths[:, :, None] + lengths[:, None] - 2 * places @ places.mT)
        nearest = squares[..., 1 : 1 + max(round(mass * len(self._rows)), 2)]
        return self._rises(np.log(nearest.clip(_PRECISION * lengths.max())).mean(axis=2) / 2)

    def _rises(self, logs: Floats) -> Floats:
        rises = np.zeros(self._count)
        for kept, own in zip(self._kept[1:], logs[1:], strict=True):
            known = np.sort(own[kept])
            shifts = np.interp(own, known, np.sort(logs[0, kept]) - known)
            rises[self._rows[~kept]] = kept.mean() ** 0.5 * (own + shifts - logs[0])[~kept]
        return rises
