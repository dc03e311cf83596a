"""The tests of spread and shape. They look at pairs of rows within a group, and fit no centre.

A mean over pairs has no bias however few the rows, and does not change when the group is moved.
"""

from functools import partial
from typing import NamedTuple

import numpy as np

from .._base import Floats, Ints, inverse_permutation
from .._geometry import Manifold
from .combination import ONE_PART
from .means import MOST_PAIRED, Welch, principal_axes
from .omnibus import any_difference, is_large
from .pool import Pool, midranks, tangents
from .resampling import Outcome, Resampling
from .scores import Scores

# In a large group a row has this many partners, which loses about 2% of the information.
_PARTNERS = 48
# Distances are compared to this many places, so that rounding error does not order equal ones.
_PLACES = 10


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
    distances = []
    for rows in groups:
        points = _shuffled(pool, rows)
        shifts = range(1, _partners(len(rows)) + 1)
        distances.append([pool.manifold.distance(points, _partner(points, k)) for k in shifts])
    ranks = midranks(np.concatenate([np.ravel(d) for d in distances]).round(_PLACES))
    ends = np.cumsum([np.size(d) for d in distances])
    means = []
    for own, rows in zip(np.split(ranks, ends[:-1]), groups, strict=True):
        own = own.reshape(-1, len(rows))
        means.append(PairMean.of(own.mean(axis=0)[:, None], np.mean(own**2), len(own)))

    # Under the null all groups have the same two terms. A mean varies more in a small group than
    # one of independent rows would, so each is scaled to the variance that a large group has.
    sizes = np.array([len(rows) for rows in groups])
    partners = np.array([_partners(n) for n in sizes])
    by_row = max(np.average([m.rows for m in means], weights=sizes - 1), 0)
    by_pair = np.average([m.pairs for m in means] * partners, weights=sizes * (partners - 2))
    scales = (by_row + by_pair / partners + 1e-12) ** -0.5
    grand = np.average([m.mean[0] for m in means], weights=sizes * scales**2)
    values = np.vstack(
        [(m.mean - grand + m.residuals) * s for m, s in zip(means, scales, strict=True)]
    )
    values, members = _sorted(values, sizes)
    return any_difference(Scores.linear(values, np.arange(len(values))), members, resampling)


def shape_test(pool: Pool, groups: list[Ints], resampling: Resampling) -> Outcome:
    """Compare the groups' means of uuᵀ, with u the unit vector from one row to another."""
    manifold, samples = pool.manifold, [_shuffled(pool, rows) for rows in groups]
    axes = np.eye(manifold.dim)
    if manifold.dim > MOST_PAIRED:
        signs = np.vstack([_signs(manifold, points, 1) for points in samples])
        axes = np.linalg.eigh(signs.T @ signs)[1][:, : -MOST_PAIRED - 1 : -1]
    # Tied rows have no direction between them. They get the others' mean, and so say nothing.
    some = np.vstack([_entries(manifold, points, 1, axes) for points in samples])
    typical = some.sum(axis=0) / max(np.count_nonzero(some.any(axis=1)), 1)
    means = [_mean_entries(manifold, points, axes, typical) for points in samples]
    sizes = np.array([len(rows) for rows in groups])
    values = np.vstack([m.mean + m.residuals for m in means])
    values -= values.mean(axis=0)
    variances, axes = principal_axes(values, np.ones(len(values)))
    values = values @ axes / np.sqrt(variances[0]) if len(variances) else 0 * values[:, :1]
    large = is_large(sizes, Scores.linear(values[:, :1], np.arange(len(values))).kurtosis())
    values, members = _sorted(values, sizes)
    welch = Welch(values.shape[1])
    statistic = partial(Welch.surprise, welch)
    return resampling.permute_groups(
        welch.table(values), members, statistic, ONE_PART if large else None
    )


def _mean_entries(manifold: Manifold, points: Floats, axes: Floats, typical: Floats) -> PairMean:
    n, partners = len(points), _partners(len(points))
    totals, squares = np.zeros((n, len(typical))), 0.0
    for k in range(1, partners + 1):
        entries = _entries(manifold, points, k, axes)
        entries[~entries.any(axis=1)] = typical
        totals += entries + _partner(entries, k, backwards=True)
        squares += np.sum(entries**2)
    return PairMean.of(totals / (2 * partners), squares / (n * partners), partners)


def _entries(manifold: Manifold, points: Floats, k: int, axes: Floats) -> Floats:
    """Return the entries of uuᵀ. Off the diagonal one stands for two, so that lengths are kept."""
    first, second = np.triu_indices(axes.shape[1])
    signs = _signs(manifold, points, k) @ axes
    return signs[:, first] * signs[:, second] * np.where(first == second, 1, np.sqrt(2))


def _signs(manifold: Manifold, points: Floats, k: int) -> Floats:
    """Return the direction from each row to its k-th partner, carried along a geodesic to the pole.

    The reflection that swaps a row with the pole does that, but for the sign. Ties have none.
    """
    halfway = manifold.exp(manifold.pole, manifold.log(manifold.pole, points) / 2)
    steps = tangents(manifold, manifold.reflect(_partner(points, k), halfway))
    lengths = np.linalg.norm(steps, axis=1, keepdims=True)
    return steps / np.where(lengths > 10.0**-_PLACES, lengths, np.inf)


def _partners(n: int) -> int:
    return min(n - 1, _PARTNERS)


def _partner(rows: Floats, k: int, backwards: bool = False) -> Floats:
    """Return each row's k-th partner around a ring: the next, the previous, the next but one..."""
    return np.roll(rows, (k + 1) // 2 * (-1) ** (k + backwards), axis=0)


def _shuffled(pool: Pool, rows: Ints) -> Floats:
    """Return a group's points in an order that has nothing to do with their values or input."""
    return pool.points[np.random.default_rng(0).permutation(np.sort(pool.index[rows]))]


def _sorted(values: Floats, sizes: Ints) -> tuple[Floats, list[Ints]]:
    """Put the rows in an order that does not show the groups', and return each group's places."""
    order = np.argsort(np.sum(values**2, axis=1), kind="stable")
    return values[order], np.split(inverse_permutation(order), np.cumsum(sizes)[:-1])
