"""Scores: functions of a row whose sums, in five parts, see every kind of difference."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from math import isqrt, log2
from typing import NamedTuple

import numpy as np

from .._base import Bools, Floats, Ints

PARTS = ("linear", "energy", "local", "detail", "sparsity")

#: The kernels are approximated from this many rows for each doubling of the sample.
_LANDMARKS = 11
#: "detail" weighs about this many of the local kernel's components alike, for each coordinate.
_DETAIL = 3
# No local scale is less than a tenth of this quantile of the distances, so ties have a width.
_CLOSE = 0.02
# Components that hold less than this share of each part's null variance, together, are dropped.
_NEGLIGIBLE = 0.003
# A smaller variance than this share of the largest is rounding error.
_NOISE = 1e-10
# Variances are measured against at least this, so that rounding error alone makes no component.
_LEAST_SCALE = 1e-8
_BLOCK = 2048


class Spectrum(NamedTuple):
    """Sums over the centred kernel matrix A of each part, as its permutation law needs them."""

    trace: Floats
    #: tr Ã² and tr Ã³, where Ã is A less its mean eigenvalue.
    squares: Floats
    cubes: Floats
    #: n (n + 1) Σ A_ii² − (n − 1) ((tr A)² + 2 tr A²), which is near 0 for normal scores.
    excess: Floats
    #: Whether every eigenvalue is 0 or 1.
    flat: Bools


@dataclass(frozen=True, eq=False)
class Scores:
    """Row i has the scores ``table[index[i]]``. A part is Σ_j weights[j, part] · (Σ_i score_ij)².

    The scores have mean 0 and variance 1 over the rows, and those of one part are uncorrelated.
    """

    table: Floats
    index: Ints
    weights: Floats

    @classmethod
    def of(cls, coordinates: Floats, index: Ints, most: int | None = None) -> "Scores":
        """Score the rows ``coordinates[index]``, with at most `most` columns for each kernel."""
        scorer = Scorer(coordinates, np.bincount(index), len(index), most)
        return cls(scorer(coordinates), index, scorer.weights)

    @classmethod
    def linear(cls, values: Floats, index: Ints) -> "Scores":
        """Return a single part: the principal components, weighted by their variances."""
        counts = np.bincount(index)
        mean, covariance = moments(iter([(values, counts)]))
        variances, basis = _components(covariance, np.abs(values).max() ** 2)
        return cls((values - mean) @ basis, index, (variances / variances[:1])[:, None])

    def of_units(self, table: Floats) -> "Scores":
        """Return the same parts for other rows, which have these values of the scores."""
        from scipy.linalg import block_diag

        index, tables, weights = np.arange(len(table)), [], []
        for own, flat in zip(self.weights.T, self.spectrum.flat, strict=True):
            if own.any():
                part = Scores.linear(table[:, own > 0] * np.sqrt(own[own > 0]), index)
                own = _flat(part.weights, len(table)) if flat else _leading(part.weights, None)
                tables.append(part.table[:, : len(own)])
                weights.append(own / own[:1])
        # Equal rows have no parts at all.
        return Scores(np.hstack([table[:, :0], *tables]), index, block_diag(np.eye(0), *weights))

    @cached_property
    def rows(self) -> Floats:
        """The scores of each row."""
        return self.table[self.index]

    def leading(self, count: int = 4) -> Floats:
        """Return each row's first scores and its last: where it lies, and how outlying it is."""
        columns = np.arange(self.table.shape[1])
        return self.table[:, (columns < count) | (columns == len(columns) - 1)][self.index]

    @cached_property
    def shares(self) -> Floats:
        """The share of the rows that each row of the table stands for."""
        return np.bincount(self.index, minlength=len(self.table)) / len(self.index)

    @cached_property
    def spectrum(self) -> Spectrum:
        """The sums over each part's kernel, whose eigenvalues are the weights."""
        n, weights = len(self.index), self.weights
        trace, squares, cubes = (np.sum(weights**power, axis=0) for power in (1, 2, 3))
        mean = trace / (n - 1)
        return Spectrum(
            trace,
            np.maximum(squares - mean * trace, 0),
            cubes - 3 * mean * squares + 2 * mean**2 * trace,
            (n + 1) * self._fourth - (n - 1) * (trace**2 + 2 * squares),
            trace - squares < _NOISE,
        )

    @cached_property
    def covariance(self) -> Floats:
        """The covariance of the scores over the rows."""
        return moments((self.table[r], self.shares[r]) for r in blocks(len(self.table)))[1]

    def diagonals(self) -> Floats:
        """Return each part's A_ii less its mean, for each row of the table."""
        squares = np.vstack([self.table[r] ** 2 @ self.weights for r in blocks(len(self.table))])
        return (squares - self.spectrum.trace) / len(self.index)

    def overlap(self) -> Floats:
        """Return tr(A B) for the kernels of every two parts, to which their covariance tends."""
        return self.weights.T @ self.covariance**2 @ self.weights

    def kurtosis(self) -> float:
        """Return the largest kurtosis of a part, over that of normal scores.

        Rare values make it large, and then the limit law is far off.
        """
        normal = self.weights.sum(axis=0) ** 2 + 2 * np.sum(self.weights**2, axis=0)
        return float(np.max(self._fourth / np.maximum(normal, 1e-300), initial=0))

    @cached_property
    def _fourth(self) -> Floats:
        rows = blocks(len(self.table))
        return np.sum([self.shares[r] @ (self.table[r] ** 2 @ self.weights) ** 2 for r in rows], 0)


class Scorer:
    """Five families of functions, fitted to points x with counts, for a test of n rows.

    With d the distance, and s(x) the mean distance to the nearest √m of m landmarks:

    - linear: the principal components of x, weighted alike, as in MANOVA;
    - energy: those of the kernel −d(x, y), weighted by their variances λ;
    - local: those of the kernel exp(−d(x, y) / √(s(x) s(y))), weighted by λ;
    - detail: the same, weighted by λ / (λ + λ_k), with k three times the rank of x;
    - sparsity: log s(x).

    The landmarks are evenly spaced among the rows, and give the kernels by Nyström's formula.
    """

    def __init__(self, points: Floats, counts: Ints, n: int, most: int | None = None) -> None:
        from scipy.linalg import block_diag

        total = int(counts.sum())
        m = min(total, round(_LANDMARKS * log2(max(n, _LANDMARKS))))
        places = np.searchsorted(np.cumsum(counts), (np.arange(m) + 0.5) * total / m)
        self._origin = counts @ points / total
        self._landmarks = points[places] - self._origin
        distances = self._distances(self._landmarks)
        apart = distances[distances > 0]
        self._floor = np.quantile(apart, _CLOSE) / 10 if len(apart) else 1.0
        self._scales = self._scale(distances)
        roots = [_inverse_root(kernel) for kernel in self._raw(points[places])[1:3]]

        self._means, self._bases, spectra = [], [], []
        # The raw functions are computed a block at a time, since n × m numbers may be too many.
        sums = [_Sums() for _ in range(4)]
        for r in blocks(len(points)):
            for accumulator, values in zip(sums, self._raw(points[r]), strict=True):
                accumulator.add(values, counts[r])
        for accumulator, root in zip(sums, [None, *roots, None], strict=True):
            mean, covariance = accumulator.moments()
            root = np.eye(len(mean)) if root is None else root
            variances, basis = _components(root.T @ covariance @ root, _LEAST_SCALE)
            self._means.append(mean)
            self._bases.append(root @ basis)
            spectra.append(variances[:, None])

        linear, energy, local, sparsity = spectra
        detail = _levelled(local, _DETAIL * len(linear))
        weights = [
            _flat(linear, n),
            _leading(energy, most),
            _leading(np.hstack([local, detail]), most),
            sparsity,
        ]
        self._bases = [basis[:, : len(w)] for basis, w in zip(self._bases, weights, strict=True)]
        self.weights = block_diag(*(w / w[:1] for w in weights))

    def __call__(self, points: Floats) -> Floats:
        """Return the scores of any points."""
        table = np.empty((len(points), len(self.weights)))
        for rows in blocks(len(points)):
            families = zip(self._raw(points[rows]), self._means, self._bases, strict=True)
            table[rows] = np.hstack([(values - mean) @ basis for values, mean, basis in families])
        return table

    def mean(self, points: Floats) -> Floats:
        """Return the mean of the points' scores, which is quicker than scoring each."""
        sums = [
            [values.sum(axis=0) for values in self._raw(points[r])] for r in blocks(len(points))
        ]
        families = zip(zip(*sums, strict=True), self._means, self._bases, strict=True)
        return np.hstack([(sum(own) / len(points) - mean) @ basis for own, mean, basis in families])

    def _raw(self, points: Floats) -> list[Floats]:
        points = points - self._origin
        distances = self._distances(points)
        scales = self._scale(distances)[:, None]
        local = np.exp(distances * -(scales**-0.5) * self._scales**-0.5)
        # Products of far smaller numbers would be subnormal, which is slow.
        return [points, -distances, np.maximum(local, 1e-30), np.log(scales)]

    def _distances(self, points: Floats) -> Floats:
        from scipy.spatial.distance import cdist

        return cdist(points, self._landmarks)

    def _scale(self, distances: Floats) -> Floats:
        """A landmark is not its own neighbour."""
        k = min(isqrt(distances.shape[1]), distances.shape[1] - 1)
        nearest = np.sort(distances, axis=1)[:, : k + 1]
        left_out = np.where(nearest[:, 0] < 1e-6 * self._floor, 0, nearest[:, -1])
        return (nearest.sum(axis=1) - left_out) / max(k, 1) + self._floor


class _Sums:
    """Running sums for a weighted mean and covariance, taken about the first block's mean."""

    def __init__(self) -> None:
        self._shift = np.zeros(1)
        self._total, self._first, self._second = 0.0, np.zeros(1), np.zeros((1, 1))

    def add(self, values: Floats, weights: np.ndarray) -> None:
        if not self._total:
            self._shift = values.mean(axis=0)
        values = values - self._shift
        rooted = values * np.sqrt(weights)[:, None]
        self._total += weights.sum()
        self._first = self._first + weights @ values
        self._second = self._second + rooted.T @ rooted

    def moments(self) -> tuple[Floats, Floats]:
        mean = self._first / self._total
        return mean + self._shift, self._second / self._total - np.outer(mean, mean)


def moments(pieces: Iterator[tuple[Floats, np.ndarray]]) -> tuple[Floats, Floats]:
    """Return the mean and the covariance of weighted rows that come in pieces."""
    sums = _Sums()
    for values, weights in pieces:
        sums.add(values, weights)
    return sums.moments()


def blocks(n: int) -> list[slice]:
    """Cut n rows into blocks whose scores fit in the processor's cache."""
    return [slice(start, start + _BLOCK) for start in range(0, n, _BLOCK)]


def _components(covariance: Floats, scale: float) -> tuple[Floats, Floats]:
    """Return the principal variances, largest first, and the matrix that whitens."""
    values, axes = np.linalg.eigh(covariance)
    kept = np.flatnonzero(values > _NOISE * values.max(initial=scale))[::-1]
    return values[kept], axes[:, kept] / np.sqrt(values[kept])


def _inverse_root(kernel: Floats) -> Floats:
    """Return K^(-1/2) for the centred K, less components no larger than its most negative one."""
    means = kernel.mean(axis=0)
    values, axes = np.linalg.eigh(kernel - means - means[:, None] + means.mean())
    kept = values > max(-values[0], _NOISE * values[-1], 1e-13)
    return axes[:, kept] / np.sqrt(values[kept])


def _flat(variances: Floats, n: int) -> Floats:
    """Weigh components alike, unless there are so many that every permutation gives one sum."""
    return _levelled(variances, n // 2) if len(variances) > n // 2 else np.ones_like(variances)


def _levelled(variances: Floats, k: int) -> Floats:
    """Return λ / (λ + λ_k): about the same weight for the first k components, and then less."""
    return variances / (variances + variances[: k + 1][-1:])


def _leading(weights: Floats, most: int | None) -> Floats:
    left = np.cumsum(weights[::-1] ** 2, axis=0)[::-1]
    return weights[np.any(left > _NEGLIGIBLE * left[:1], axis=1)][:most]
