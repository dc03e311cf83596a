"""The tests of spread and shape. They look at pairs of rows within a group, and fit no centre.

A mean over pairs has no bias however few the rows, and does not change when the group is moved.
"""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from .._base import Floats, Ints, group_means, inverse_permutation
from .._geometry import Points
from .grain import Grain, grains
from .hidden import converging_moves
from .pool import Pool, half_steps, midranks
from .resampling import Outcome
from .scores import Scores
from .strata import Stack, Stratum

# Distances are compared to this many places, so that rounding error does not order equal ones.
_PLACES = 10
# In more dimensions than this, shapes are compared along so many leading axes.
_AXES = 12

#: Tests that groups have one mean, from scores for the units of the strata, one after another.
Exchange = Callable[[Scores, list[Ints]], Outcome]


class PairMeans(NamedTuple):
    """For each stratum of a stack: the mean of h_ij = μ + a_i + a_j + e_ij, and how it varies."""

    mean: Floats
    #: One row for each unit: jackknife residuals, scaled to the variance n · var(mean).
    residuals: Floats
    #: n · var(mean) = 4 var(a) + 2 var(e) / partners. These are the two terms, over all columns.
    rows: Floats
    pairs: Floats

    @classmethod
    def of(cls, stack: Stack, row_means: Floats, squares: Floats) -> "PairMeans":
        """Analyse the variance, from each unit's means of h and of ‖h‖² over its partners."""
        (strata, n, _), partners = stack.places.shape, stack.partners
        row_means, count = row_means.reshape(strata, n, -1), n * partners / 2
        mean = row_means.mean(axis=1)
        residuals = 2 * (row_means - mean[:, None]) * partners / (partners - 1)
        jackknife = np.sum(residuals**2, axis=(1, 2)) / (n - 1)
        between = jackknife * (n - 1) * (partners - 1) / 4
        total = count * (squares.reshape(strata, n).mean(axis=1) - np.sum(mean**2, axis=1))
        error = np.maximum((total - between) / (count - n), 0)
        rows, pairs = jackknife - 4 * error / (partners - 1), 2 * error / partners
        share = (np.maximum(rows, 0) + pairs) / np.where(jackknife > 1e-20, jackknife, np.inf)
        return cls(mean, residuals * np.sqrt(np.minimum(share, 1))[:, None, None], rows, pairs)


def spread_test(
    pool: Pool, strata: list[Stratum], exchange: Exchange, y: Points, hidden: Floats
) -> Outcome:
    """Rank all the distances within groups together, and compare the groups' mean ranks."""
    stacks = Stack.all_of(strata)
    distances = [
        np.vstack([pool.manifold.distance(*pair) for pair in stack.pairs(pool.points)])
        for stack in stacks
    ]
    pooled = np.concatenate([np.ravel(d) for d in distances]).round(_PLACES)
    ranks = midranks(pooled)
    # Pairs with a stray hold the top ranks, so the score levels off there.
    ranks = 1 - (1 - ranks) ** 2
    ends = np.cumsum([np.size(d) for d in distances])
    means = []
    for stack, own, table in zip(stacks, np.split(ranks, ends[:-1]), distances, strict=True):
        own = own.reshape(table.shape).mean(axis=2)
        means.append(PairMeans.of(stack, own.mean(axis=1), np.mean(own**2, axis=1)))
    slacks = np.zeros(len(strata))
    if hidden.any():
        known, first = np.unique(pooled**2, return_index=True)
        for stack, grain, own in zip(
            stacks, grains(pool, stacks, y, hidden), distances, strict=True
        ):
            # A grain is in half steps.
            squares = own.ravel() ** 2 - [[0], [4 * grain.hidden if grain else 0]]
            slacks[stack.members] = np.ptp(np.interp(squares, known, ranks[first]).mean(axis=1))
    return _compare(means, stacks, strata, exchange, slacks, shape=False)


def shape_test(
    pool: Pool, strata: list[Stratum], exchange: Exchange, y: Points, hidden: Floats
) -> Outcome:
    """Compare the groups' means of uuᵀ, with u the unit vector from one row to another.

    `y` has the lattice to which the rows are rounded.
    """
    axes, stacks = np.eye(pool.manifold.dim), Stack.all_of(strata)
    rounded = list(zip(stacks, grains(pool, stacks, y, hidden), strict=True))
    if len(axes) > _AXES:
        pieces = (u.reshape(len(u), -1, len(axes)) for own in rounded for u in _signs(pool, *own))
        total = sum(np.tensordot(u, u, ([0, 1], [0, 1])) / u.shape[1] for u in pieces)
        axes = np.linalg.eigh(total)[1][:, : -_AXES - 1 : -1]
    sums = [_Directions.of(pool, *own, axes) for own in rounded]
    matrices, lost = (np.concatenate([own[k] for own in sums]).mean(axis=0) for k in (0, 1))
    typical = matrices / max(1 - lost, 1e-12)
    means = [own.completed(stack, typical) for own, stack in zip(sums, stacks, strict=True)]
    slacks = np.zeros(len(strata))
    for stack, grain in rounded:
        slacks[stack.members] = grain.slack if grain else 0
    return _compare(means, stacks, strata, exchange, slacks, shape=True)


def _compare(
    means: list[PairMeans],
    stacks: list[Stack],
    strata: list[Stratum],
    exchange: Exchange,
    slacks: Floats,
    shape: bool,
) -> Outcome:
    """Compare the groups' pseudo-values, in a one-way analysis of variance.

    Under the null all groups have the same two terms of variance. A mean varies more in a small
    group than one of independent rows would, so each is scaled to that of a large group.
    `slacks` say what rounding may hide of each stratum: a shape's typical error, or how much
    lower a spread would be in the middle of a cell.
    """
    sizes, partners = np.transpose([(len(s.keys), s.partners) for s in strata])
    stacked = np.concatenate([stack.members for stack in stacks])
    centered, rows, pairs = (
        np.concatenate(values)[inverse_permutation(stacked)]
        for values in zip(*((m.mean, m.rows, m.pairs) for m in means), strict=True)
    )
    residuals = np.vstack([m.residuals.reshape(-1, centered.shape[1]) for m in means])
    residuals = residuals[np.argsort(np.repeat(stacked, sizes[stacked]), kind="stable")]
    by_row = max(np.average(rows, weights=sizes - 1), 0)
    by_pair = np.average(pairs * partners, weights=sizes * (partners - 2))
    scales = (by_row + by_pair / partners + 1e-12) ** -0.5
    families = np.unique([s.family for s in strata], return_inverse=True)[1]
    if not shape:
        centered += converging_moves(centered, -slacks[:, None], 0, families)
    centered -= group_means(families, sizes * scales**2, centered)[families]
    values = (centered.repeat(sizes, axis=0) + residuals) * scales.repeat(sizes)[:, None]
    labels = np.repeat([s.group for s in strata], sizes)
    # Where the pairs' term is large, a spread's variance is overstated already: its rows' term is
    # often estimated below 0, and counts as 0.
    doubt = 1 if shape else max(1 - 2 * np.mean(by_pair / partners * scales**2), 0)
    values = _discounted(values, labels, (shape * slacks * scales).repeat(sizes), doubt)
    # Their variance is about 1, unless they are rounding error alone.
    values *= np.abs(values).max() > 10.0**-_PLACES
    # The table is in an order that does not show the groups'.
    order = np.argsort(np.sum(values**2, axis=1), kind="stable")
    groups = [np.flatnonzero(labels == group) for group in np.unique(labels)]
    return exchange(Scores.linear(values[order], inverse_permutation(order)), groups)


def _discounted(values: Floats, labels: Ints, slacks: Floats, doubt: float) -> Floats:
    """Draw the groups' means together, for the errors that pseudo-values do not show.

    Rounding leaves a group's mean off by its slack, which adds to the variance between groups.
    And pseudo-values share their pairs, so that in groups of n they tell that variance less surely
    than independent rows would. So its excess over chance loses the share doubt / (n − 2), which
    holds the level from 5 rows on, in 2 to 12 dimensions.
    """
    sizes, values = np.bincount(labels), values - values.mean(axis=0)
    gaps = group_means(labels, np.ones(len(labels)), values)[labels]
    between = np.sum(gaps**2) + 1e-300
    chance = np.sum((values - gaps) ** 2) * (len(sizes) - 1) / np.sum(sizes - 1)
    slack = slacks**2 @ (1 - sizes / len(labels))[labels]
    left = between * chance / (chance + slack) if slack else between
    left -= doubt * max(left - chance, 0) / (sizes.mean() - 2)
    return values - gaps * (1 - np.sqrt(left / between))


class _Directions(NamedTuple):
    """Each unit's means over its partners, of h = uuᵀ and of what that lacks, t = 1 − ‖u‖².

    Tied rows have no direction between them, and close rounded ones only part of one. What they
    lack is made up from the typical shape of all pairs, so that it says nothing.
    """

    #: h and t, without the bias of rounding.
    matrices: Floats
    lost: Floats
    #: Their variances and covariance, between the unit's partners.
    variance: Floats
    lost_variance: Floats
    covariance: Floats

    @classmethod
    def of(cls, pool: Pool, stack: Stack, grain: Grain | None, axes: Floats) -> "_Directions":
        pieces = [cls._of_block(signs, grain, axes) for signs in _signs(pool, stack, grain)]
        return cls(*map(np.concatenate, zip(*pieces, strict=True)))

    @classmethod
    def _of_block(cls, signs: Floats, grain: Grain | None, axes: Floats) -> "_Directions":
        along, (units, _, layers, _) = signs @ axes, signs.shape
        flat = along.reshape(units, -1, axes.shape[1])
        each = 1 - np.einsum("...i,...i", signs, signs)
        matrices, lost = flat.mT @ flat / flat.shape[1], each.mean(axis=(1, 2))
        inner = along @ along.mT if layers < axes.shape[1] else along.mT @ along
        variance = np.sum(inner**2, axis=(2, 3)).mean(axis=1) / layers**2
        variance -= np.sum(matrices**2, axis=(1, 2))
        deviations = each.mean(axis=2) - lost[:, None]
        covariance = flat.mT * deviations.repeat(layers, axis=1)[:, None] @ flat / flat.shape[1]
        if grain:
            bias, of_trace = grain.bias(flat, each.reshape(units, -1), axes)
            matrices, lost = matrices - bias, lost + of_trace
        return cls(_entries(matrices), lost, variance, deviations.var(axis=1), _entries(covariance))

    def completed(self, stack: Stack, typical: Floats) -> PairMeans:
        """Return the means of h + t · typical."""
        means = self.matrices + self.lost[:, None] * typical
        added = 2 * self.covariance + self.lost_variance[:, None] * typical
        variance = self.variance + added @ typical
        return PairMeans.of(stack, means, variance + np.sum(means**2, axis=1))


def _entries(matrices: Floats) -> Floats:
    """Off the diagonal an entry stands for two, so that lengths do not depend on the axes."""
    first, second = np.triu_indices(matrices.shape[1])
    return matrices[:, first, second] * np.where(first == second, 1, np.sqrt(2))


def _signs(pool: Pool, stack: Stack, grain: Grain | None) -> Iterator[Floats]:
    """Yield each pair's direction at its middle, carried along a geodesic to the pole; or 0."""
    for pair in stack.pairs(pool.points):
        steps = half_steps(pool.manifold, *pair)
        squares = np.einsum("...i,...i", steps, steps)[..., None]
        lengths = np.sqrt(squares + (grain.softness if grain else 0))
        yield steps / np.where(squares > 100.0**-_PLACES, lengths, np.inf)
