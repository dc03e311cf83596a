"""The tests of spread and shape. They look at pairs of rows within a group, and fit no centre.

A mean over pairs has no bias however few the rows, and does not change when the group is moved.
"""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from .._base import Floats, Ints, group_means, inverse_permutation
from .pool import Pool, half_steps, midranks
from .resampling import Outcome
from .scores import Scores
from .strata import Stratum

# Distances are compared to this many places, so that rounding error does not order equal ones.
_PLACES = 10
# In more dimensions than this, shapes are compared along so many leading axes.
_AXES = 12

#: Tests that groups have one mean, from scores for the units of the strata, one after another.
Exchange = Callable[[Scores, list[Ints]], Outcome]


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


def spread_test(pool: Pool, strata: list[Stratum], exchange: Exchange) -> Outcome:
    """Rank all the distances within groups together, and compare the groups' mean ranks."""
    distances = [
        np.vstack([pool.manifold.distance(*pair) for pair in stratum.pairs(pool.points)])
        for stratum in strata
    ]
    ranks = midranks(np.concatenate([np.ravel(d) for d in distances]).round(_PLACES))
    # Pairs with a stray hold the top ranks, so the score levels off there.
    ranks = 1 - (1 - ranks) ** 2
    ends = np.cumsum([np.size(d) for d in distances])
    means = []
    for own, table in zip(np.split(ranks, ends[:-1]), distances, strict=True):
        own = own.reshape(table.shape).mean(axis=2)
        means.append(PairMean.of(own.mean(axis=1)[:, None], float(np.mean(own**2)), own.shape[1]))
    return _compare(means, strata, exchange)


def shape_test(pool: Pool, strata: list[Stratum], exchange: Exchange) -> Outcome:
    """Compare the groups' means of uuᵀ, with u the unit vector from one row to another."""
    axes = np.eye(pool.manifold.dim)
    if len(axes) > _AXES:
        pieces = (u.reshape(len(u), -1, len(axes)) for s in strata for u in _signs(pool, s))
        total = sum(np.tensordot(u, u, ([0, 1], [0, 1])) / u.shape[1] for u in pieces)
        axes = np.linalg.eigh(total)[1][:, : -_AXES - 1 : -1]
    return _compare(_direction_means(pool, strata, axes), strata, exchange)


def _compare(means: list[PairMean], strata: list[Stratum], exchange: Exchange) -> Outcome:
    """Compare the groups' pseudo-values, in a one-way analysis of variance.

    Under the null all groups have the same two terms of variance. A mean varies more in a small
    group than one of independent rows would, so each is scaled to that of a large group.
    """
    sizes, partners = np.transpose([(len(s.keys), s.partners) for s in strata])
    by_row = max(np.average([m.rows for m in means], weights=sizes - 1), 0)
    by_pair = np.average([m.pairs for m in means] * partners, weights=sizes * (partners - 2))
    scales = (by_row + by_pair / partners + 1e-12) ** -0.5
    families = np.unique([s.family for s in strata], return_inverse=True)[1]
    centered = np.array([m.mean for m in means])
    centered -= group_means(families, sizes * scales**2, centered)[families]
    values = np.vstack(
        [(gap + m.residuals) * s for gap, m, s in zip(centered, means, scales, strict=True)]
    )
    # The table is in an order that does not show the groups'.
    order = np.argsort(np.sum(values**2, axis=1), kind="stable")
    labels = np.repeat([s.group for s in strata], sizes)
    groups = [np.flatnonzero(labels == group) for group in np.unique(labels)]
    return exchange(Scores.linear(values[order], inverse_permutation(order)), groups)


def _direction_means(pool: Pool, strata: list[Stratum], axes: Floats) -> list[PairMean]:
    """Return each stratum's mean of uuᵀ, along these axes."""
    first, second = np.triu_indices(axes.shape[1])
    # Off the diagonal an entry stands for two, so that lengths do not depend on the axes.
    twice = np.where(first == second, 1, np.sqrt(2))

    def unit_means(signs: Floats) -> Floats:
        """Return the means of the entries, of their squared length, and of two shares of ties."""
        along, layers = signs @ axes, signs.shape[2]
        flat = along.reshape(len(along), -1, axes.shape[1])
        entries = (flat.mT @ flat)[:, first, second] * twice / flat.shape[1]
        inner = along @ along.mT if layers < axes.shape[1] else along.mT @ along
        squares = np.sum(inner**2, axis=(2, 3)).mean(axis=1) / layers**2
        tied = np.mean(~signs.any(axis=3), axis=2)
        return np.column_stack([entries, squares, tied.mean(1), np.mean(tied * (2 - tied), 1)])

    tables = [np.vstack([*map(unit_means, _signs(pool, stratum))]) for stratum in strata]
    # Tied rows have no direction between them. They get the others' mean, and so say nothing.
    pooled = np.vstack(tables).mean(axis=0)
    typical = pooled[:-3] / max(1 - pooled[-2], 1e-12)
    return [
        PairMean.of(
            t[:, :-3] + t[:, [-2]] * typical,
            np.mean(t[:, -3] + t[:, -1] * (typical @ typical)),
            stratum.partners,
        )
        for t, stratum in zip(tables, strata, strict=True)
    ]


def _signs(pool: Pool, stratum: Stratum) -> Iterator[Floats]:
    """Yield each pair's direction at its middle, carried along a geodesic to the pole; or 0."""
    for pair in stratum.pairs(pool.points):
        steps = half_steps(pool.manifold, *pair)
        lengths = np.linalg.norm(steps, axis=-1, keepdims=True)
        yield steps / np.where(lengths > 10.0**-_PLACES, lengths, np.inf)
