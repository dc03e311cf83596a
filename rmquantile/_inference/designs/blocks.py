"""Comparing groups within blocks, of which pairs are the smallest."""

from collections.abc import Callable
from functools import partial
from math import prod

import numpy as np

from ..._base import Floats, Ints
from ..arrangements import all_arrangements
from ..combination import LimitLaw, Moments, gaussian_moments
from ..resampling import GroupSums, Outcome, Resampling, from_forms, from_limit, in_batches
from .motions import Part, Rounds, centered


def within_blocks(
    parts: list[Part],
    blocks: Ints,
    places: Ints,
    groups: list[Ints],
    resampling: Resampling,
    rounds: Rounds | None = None,
) -> Outcome:
    """Permute the rows within their blocks. A part is Σ_g ‖sum_g‖² / v_g, in its weights.

    The sums are of scores less their block's mean, and v_g is the variance of a group's sum for
    scores of variance 1. `places` orders the rows by their values.
    """
    from scipy.linalg import block_diag
    from scipy.sparse import csr_array

    table = centered(np.hstack([scores for scores, _ in parts]), blocks)
    weights = block_diag(*(weights for _, weights in parts))
    sums = GroupSums(table, [rows[np.lexsort([places[rows], blocks[rows]])] for rows in groups])
    labels, slots = np.repeat(np.arange(len(groups)), sums.sizes), blocks[sums.pool]
    cells, sizes = csr_array((np.ones(len(slots)), (slots, labels))), np.bincount(blocks)
    covariance = np.diag(sums.sizes) - cells.T @ cells.multiply(1 / sizes[:, None])
    scales = np.where(covariance.diagonal() > 1e-9, 1 / (covariance.diagonal() + 1e-300), 0)
    forms = partial(_forms, scales, weights)

    if not rounds and resampling.is_large(2 * covariance.diagonal(), 1):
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
    around = partial(rounds.forms, *_neighbours(members, labels)) if rounds else None
    arranged = partial(_arranged, forms, sums, around)
    cost = sums.cost + (len(labels) * rounds.turns.shape[1] if rounds else 0)
    every = None if resampling.n_resamples else _every(members, labels, resampling.default + 1)
    if every is not None:
        return from_forms(np.vstack([*map(arranged, in_batches(every, cost))]), "permutation")
    stacks = [np.array([m for m in members if len(m) == size]) for size in np.unique(sizes)]
    observed = arranged(np.arange(len(labels))[None])
    return resampling.simulate(
        partial(_permuted, arranged, stacks),
        cost,
        lambda null: from_forms(np.vstack([observed, null]), "permutation"),
    )


def _neighbours(members: list[Ints], labels: Ints) -> tuple[Ints, Ints]:
    """Return pairs of slots in successive groups of a block, and number them by their groups."""
    pairs = []
    for slots in members:
        stride = np.bincount(labels[slots]).max()
        pairs.append([slots[:-stride], slots[stride:]])
    ends = np.hstack(pairs)
    return ends, np.unique(labels[ends[0]] * len(labels) + labels[ends[1]], return_inverse=True)[1]


def _arranged(
    forms: Callable[[Floats], Floats],
    sums: GroupSums,
    around: Callable[[Ints], Floats] | None,
    places: Ints,
) -> Floats:
    """Return the parts of arrangements, which give each slot the row of another."""
    own = forms(sums.of(places[:, : sums.drawn]))
    return np.column_stack([own, around(sums.pool[places])]) if around else own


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
    arranged: Callable[[Ints], Floats], stacks: list[Ints], count: int, rng: np.random.Generator
) -> Floats:
    places = np.empty((count, sum(stack.size for stack in stacks)), dtype=np.int64)
    for stack in stacks:
        places[:, stack] = rng.permuted(np.broadcast_to(stack, (count, *stack.shape)), axis=2)
    return arranged(places)
