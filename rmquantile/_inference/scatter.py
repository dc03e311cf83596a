"""The tests of spread and shape. They look at pairs of rows within a group, and fit no centre.

A mean over pairs has no bias however few the rows, and does not change when the group is moved.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from .._base import Floats, Ints, inverse_permutation
from .._geometry import Manifold
from .omnibus import any_difference
from .pool import Pool, midranks, tangents
from .resampling import Outcome, Resampling
from .scores import Scores

# In a large group a row has this many partners, which loses about 2% of the information.
_PARTNERS = 48
# Distances are compared to this many places, so that rounding error does not order equal ones.
_PLACES = 10
# In more dimensions than this, shapes are compared along so many leading axes.
_AXES = 12
_BLOCK = 100_000


class PairMean(NamedTuple):
    """The mean of h_ij = μ + a_i + a_j + e_ij over a group's pairs, and how it varies."""

    mean: Floats
    #: One row for each of the group's: jackknife residuals, scaled to the variance n · var(mean).
    residuals: Floats
    #: n · var(mean) = 4 var(a) + 2 var(e) / partners. These are the two terms, over all columns.
    rows: float
    pairs: float

    @classmethod
    def of(cls, row_means: Floats, mean_square: float, partners: int) -> "PairMean":
        """Analyse the variance, from each row's mean over its partners and the mean of ‖h‖²."""
        n, mean = len(row_means), row_means.mean(axis=0)
        count = n * partners / 2
        residuals = 2 * (row_means - mean) * partners / (partners - 1)
        jackknife = float(np.sum(residuals**2)) / (n - 1)
        between = jackknife * (n - 1) * (partners - 1) / 4
        error = max((count * (mean_square - mean @ mean) - between) / (count - n), 0)
        rows, pairs = jackknife - 4 * error / (partners - 1), 2 * error / partners
        scale = np.sqrt((max(rows, 0) + pairs) / jackknife) if jackknife > 1e-20 else 0
        return cls(mean, residuals * min(scale, 1), rows, pairs)


def spread_test(pool: Pool, groups: list[Ints], resampling: Resampling) -> Outcome:
    """Rank all the distances within groups together, and compare the groups' mean ranks."""
    distances = [
        np.vstack([pool.manifold.distance(*pair) for pair in _pairs(_shuffled(pool, rows))])
        for rows in groups
    ]
    ranks = midranks(np.concatenate([np.ravel(d) for d in distances]).round(_PLACES))
    # Pairs with a stray hold the top ranks, so the score levels off there.
    ranks = 1 - (1 - ranks) ** 2
    ends = np.cumsum([np.size(d) for d in distances])
    means = []
    for own, rows in zip(np.split(ranks, ends[:-1]), groups, strict=True):
        own = own.reshape(len(rows), -1)
        means.append(PairMean.of(own.mean(axis=1)[:, None], float(np.mean(own**2)), own.shape[1]))
    return _compare(means, resampling)


def shape_test(pool: Pool, groups: list[Ints], resampling: Resampling) -> Outcome:
    """Compare the groups' means of uuᵀ, with u the unit vector from one row to another."""
    manifold, samples = pool.manifold, [_shuffled(pool, rows) for rows in groups]
    axes = np.eye(manifold.dim)
    if manifold.dim > _AXES:
        pieces = (signs for points in samples for signs in _signs(manifold, points))
        total = sum(np.tensordot(u, u, ([0, 1], [0, 1])) / u.shape[1] for u in pieces)
        axes = np.linalg.eigh(total)[1][:, : -_AXES - 1 : -1]
    return _compare(_direction_means(manifold, samples, axes), resampling)


def _compare(means: list[PairMean], resampling: Resampling) -> Outcome:
    """Permute the groups' pseudo-values, in a one-way analysis of variance.

    Under the null all groups have the same two terms of variance. A mean varies more in a small
    group than one of independent rows would, so each is scaled to that of a large group.
    """
    sizes = np.array([len(m.residuals) for m in means])
    partners = np.array([_partners(n) for n in sizes])
    by_row = max(np.average([m.rows for m in means], weights=sizes - 1), 0)
    by_pair = np.average([m.pairs for m in means] * partners, weights=sizes * (partners - 2))
    scales = (by_row + by_pair / partners + 1e-12) ** -0.5
    grand = np.average([m.mean for m in means], axis=0, weights=sizes * scales**2)
    values = np.vstack(
        [(m.mean - grand + m.residuals) * s for m, s in zip(means, scales, strict=True)]
    )
    # The rows go in an order that does not show the groups'.
    order = np.argsort(np.sum(values**2, axis=1), kind="stable")
    members = np.split(inverse_permutation(order), np.cumsum(sizes)[:-1])
    return any_difference(Scores.linear(values[order], np.arange(len(order))), members, resampling)


def _direction_means(manifold: Manifold, samples: list[Floats], axes: Floats) -> list[PairMean]:
    """Return each sample's mean of uuᵀ, along these axes."""
    first, second = np.triu_indices(axes.shape[1])
    # Off the diagonal an entry stands for two, so that lengths do not depend on the axes.
    twice = np.where(first == second, 1, np.sqrt(2))

    def row_means(signs: Floats) -> Floats:
        """Return the means of the entries, of their squared length, and of being tied."""
        along = signs @ axes
        entries = (along.mT @ along)[:, first, second] * twice / signs.shape[1]
        squares = np.mean(np.sum(along**2, axis=2) ** 2, axis=1)
        return np.column_stack([entries, squares, np.mean(~signs.any(axis=2), axis=1)])

    tables = [np.vstack([*map(row_means, _signs(manifold, points))]) for points in samples]
    # Tied rows have no direction between them. They get the others' mean, and so say nothing.
    pooled = np.vstack(tables).mean(axis=0)
    typical = pooled[:-2] / max(1 - pooled[-1], 1e-12)
    tables = [t[:, :-1] + t[:, -1:] * np.append(typical, typical @ typical) for t in tables]
    return [PairMean.of(t[:, :-1], t[:, -1].mean(), _partners(len(t))) for t in tables]


def _signs(manifold: Manifold, points: Floats) -> Iterator[Floats]:
    """Yield each pair's direction at its middle, carried along a geodesic to the pole; or 0.

    The reflection that swaps the middle with the pole carries it so, but for the sign.
    """
    for first, second in _pairs(points):
        middles = manifold.exp(first, manifold.log(first, second) / 2)
        halfway = manifold.exp(manifold.pole, manifold.log(manifold.pole, middles) / 2)
        steps = tangents(manifold, manifold.reflect(second, halfway))
        lengths = np.linalg.norm(steps, axis=2, keepdims=True)
        yield steps / np.where(lengths > 10.0**-_PLACES, lengths, np.inf)


def _pairs(points: Floats) -> Iterator[tuple[Floats, Floats]]:
    """Yield blocks of rows, and each one's partners: its neighbours on both sides around a ring."""
    n, k = len(points), np.arange(1, _partners(len(points)) + 1)
    size = 1 + _BLOCK // (len(k) * points.shape[1])
    for start in range(0, n, size):
        rows = np.arange(start, min(start + size, n))[:, None]
        yield points[rows], points[(rows + (k + 1) // 2 * (-1) ** k) % n]


def _partners(n: int) -> int:
    return min(n - 1, _PARTNERS)


def _shuffled(pool: Pool, rows: Ints) -> Floats:
    """Return a group's points in an order that has nothing to do with their values or input."""
    return pool.points[np.random.default_rng(0).permutation(np.sort(pool.index[rows]))]
