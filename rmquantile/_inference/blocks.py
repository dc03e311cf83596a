"""Comparing groups within blocks, of which pairs are the smallest."""

from collections.abc import Callable
from functools import partial
from math import prod

import numpy as np

from .._base import Floats, Ints
from .arrangements import all_arrangements
from .combination import LimitLaw, Moments, gaussian_moments
from .location import taming
from .means import principal_axes
from .pool import Pool, midranks
from .resampling import GroupSums, Outcome, Resampling, from_forms, from_limit
from .units import residuals

#: Scores with a row for each row, and their weights in one or more parts.
Part = tuple[Floats, Floats]


def motion_parts(pool: Pool, blocks: Ints) -> list[Part]:
    """Score how each row lies from its block's centre: as a turn, as a drift, and by distance.

    So a block's own place drops out, and blocks may lie all over the space.
    """
    manifold = pool.manifold
    # In this order, the centres do not depend on which row had which label.
    order = np.argsort(pool.index, kind="stable")
    centers = manifold.centroids(blocks[order], np.ones(len(order)), pool.points[pool.index[order]])
    centers, points = centers[blocks], pool.points[pool.index]
    distances = manifold.factor_distances(centers, points)
    squares, angles = np.sum(distances**2, axis=1), distances / manifold.diameters
    away = squares > 1e-20
    weights = taming(squares, np.median(squares[away]) if away.any() else 1)
    sines = (
        manifold.log(centers, points)
        * (weights[:, None] * np.sinc(angles))[:, manifold.column_factors]
    )
    turns, drifts = [], []
    for k, (factor, s) in enumerate(zip(manifold.factors, manifold.slices, strict=True)):
        turn, drift = factor.motions(centers[:, s], sines[:, s])
        # A pair's turn is then the sine of its whole angle, which has no seam at half a turn.
        turns.append(turn * np.cos(np.pi * angles[:, [k]]).clip(0))
        drifts.append(drift)
    ranks = midranks(np.sqrt(squares).round(9))[:, None]
    return [_whitened(np.hstack(part), blocks) for part in (turns, drifts, [ranks])]


def within_blocks(
    parts: list[Part], blocks: Ints, places: Ints, groups: list[Ints], resampling: Resampling
) -> Outcome:
    """Permute the rows within their blocks. A part is Σ_g ‖sum_g‖² / v_g, in its weights.

    The sums are of scores less their block's mean, and v_g is the variance of a group's sum for
    scores of variance 1. `places` orders the rows by their values.
    """
    from scipy.linalg import block_diag
    from scipy.sparse import csr_array

    table = _centered(np.hstack([scores for scores, _ in parts]), blocks)
    weights = block_diag(*(weights for _, weights in parts))
    sums = GroupSums(table, [rows[np.lexsort([places[rows], blocks[rows]])] for rows in groups])
    labels, slots = np.repeat(np.arange(len(groups)), sums.sizes), blocks[sums.pool]
    cells, sizes = csr_array((np.ones(len(slots)), (slots, labels))), np.bincount(blocks)
    covariance = np.diag(sums.sizes) - cells.T @ cells.multiply(1 / sizes[:, None])
    scales = np.where(covariance.diagonal() > 1e-9, 1 / (covariance.diagonal() + 1e-300), 0)
    forms = partial(_forms, scales, weights)

    if resampling.is_large(2 * covariance.diagonal(), 1):
        # A block's covariance counts by how much its labels can vary.
        freedom = (cells @ scales - cells**2 @ scales / sizes) / np.maximum(sizes - 1, 1)
        rooted = table * np.sqrt(freedom / (freedom @ (sizes - 1)))[blocks, None]
        one, overlap = gaussian_moments(weights, rooted.T @ rooted)
        kurtosis = len(table) * np.sum((rooted**2 @ weights) ** 2, axis=0)
        kurtosis /= one.mean**2 + one.variance + 1e-300
        if one.varies.any() and resampling.is_large(2 * covariance.diagonal(), kurtosis.max()):
            values = np.linalg.eigvalsh(covariance * np.sqrt(np.outer(scales, scales)))
            first, second, third = (np.sum(values**power) for power in (1, 2, 3))
            df = one.df * second**3 / third**2
            law = Moments(one.mean * first, one.variance * second, df, one.top)
            limit = LimitLaw(overlap[np.ix_(law.varies, law.varies)])
            return from_limit(float(law.combine(forms(sums.observed))[0]), limit)

    members = np.split(np.argsort(slots, kind="stable"), sizes.cumsum()[:-1])
    every = None if resampling.n_resamples else _every(members, labels, resampling.default + 1)
    if every is not None:
        return from_forms(
            np.vstack([*map(forms, sums.of_each(every[:, : sums.drawn]))]), "permutation"
        )
    stacks = [np.array([m for m in members if len(m) == size]) for size in np.unique(sizes)]
    return resampling.simulate(
        partial(_permuted, forms, sums, stacks),
        sums.cost,
        lambda null: from_forms(np.vstack([forms(sums.observed), null]), "permutation"),
    )


def _centered(scores: Floats, blocks: Ints) -> Floats:
    centered = residuals(scores, blocks)
    return centered * (np.abs(centered) > 1e-12 * np.abs(scores).max(initial=0))


def _whitened(scores: Floats, blocks: Ints) -> Part:
    """Weigh the components within blocks alike, with the ridge of `flips.whitened`."""
    scores = _centered(scores, blocks)
    variances, axes = principal_axes(scores, np.ones(len(scores)))
    ridge = variances.sum() * scores.shape[1] / max(len(blocks) - blocks.max() - 1, 1) ** 2
    return scores @ axes / np.sqrt(variances), (variances / (variances + ridge))[:, None]


def _forms(scales: Floats, weights: Floats, sums: Floats) -> Floats:
    return scales @ sums**2 @ weights


def _every(members: list[Ints], labels: Ints, most: int) -> Ints | None:
    """Return the row that each place gets in every arrangement, its own first; None if many."""
    choices: list[tuple[Ints, Ints]] = []
    for slots in members:
        sizes = np.unique(labels[slots], return_counts=True)[1]
        if len(sizes) > 1:
            own = all_arrangements(np.append(sizes, 0), most // prod(len(c) for _, c in choices))
            if own is None:
                return None
            choices.append((slots, slots[own]))
    counts = [len(own) for _, own in choices]
    every = np.tile(np.arange(len(labels)), (prod(counts), 1))
    for (slots, own), picks in zip(choices, np.indices(counts), strict=True):
        every[:, slots] = own[picks.ravel()]
    return every


def _permuted(
    forms: Callable[[Floats], Floats],
    sums: GroupSums,
    stacks: list[Ints],
    count: int,
    rng: np.random.Generator,
) -> Floats:
    places = np.empty((count, len(sums.pool)), dtype=np.int64)
    for stack in stacks:
        places[:, stack] = rng.permuted(np.broadcast_to(stack, (count, *stack.shape)), axis=2)
    return forms(sums.of(places[:, : sums.drawn]))
