"""Comparing groups within blocks, of which pairs are the smallest."""

from collections.abc import Callable
from functools import partial
from math import prod

import numpy as np

from ..._base import Floats, Ints
from ..arrangements import all_arrangements
from ..combination import LimitLaw, Moments, gaussian_moments
from ..resampling import (
    GroupSums,
    Outcome,
    Resampling,
    from_forms,
    from_limit,
    in_batches,
    run_sums,
)
from .motions import Part, Rounds, centered

# Blocks are dealt into at most so many sets, which are permuted this often in all. Resamples then
# combine those copies, which adds about as much to a p-value's error as 9,999 resamples leave.
_SETS, _COPIES = 8, 4000
# That is done where it takes this many times fewer permutations, and keeps at most so many numbers.
_FEWER, _MOST_KEPT = 6, 10_000_000

#: `Rounds.sums`, given the slots' sets and the arrangements' rows.
Around = Callable[[Ints, Ints], Floats]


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
    around = partial(rounds.sums, *_neighbours(members, labels)) if rounds else None
    arranged = partial(_arranged, forms, sums, around)
    cost = sums.cost + (len(labels) * rounds.turns.shape[1] if rounds else 0)
    every = None if resampling.n_resamples else _every(members, labels, resampling.default + 1)
    if every is not None:
        return from_forms(np.vstack([*map(arranged, in_batches(every, cost))]), "permutation")
    stacks = [np.array([m for m in members if len(m) == size]) for size in np.unique(sizes)]
    data = np.arange(len(labels))[None]
    observed, sampler = arranged(data), partial(_permuted, arranged, stacks)
    count, others = min(len(labels) // sizes.max(), _SETS), len(groups) - 1
    copies, width = _COPIES // count, others * table.shape[1]
    quicker = _FEWER * copies < resampling.count and 2 * count * others < sums.drawn
    turned = around(np.zeros_like(slots), sums.pool[data]).size if around else 0
    if quicker and _COPIES * (width + turned) < _MOST_KEPT:
        sets = ((sizes.cumsum() - sizes) * count // len(labels))[slots]
        by_set = partial(_set_sums, sums, labels, sets, around)
        rng, batches = resampling.generator(), in_batches(np.arange(copies - 1), cost)
        # The data are the first copy.
        kept = [by_set(data), *(_permuted(by_set, stacks, len(b), rng) for b in batches)]
        sampler = partial(_recombined, forms, others, width, np.vstack(kept))
        cost = (count + 8) * (width + turned) // 2
    return resampling.simulate(
        sampler, cost, lambda null: from_forms(np.vstack([observed, null]), "permutation")
    )


def _set_sums(
    sums: GroupSums, labels: Ints, sets: Ints, around: Around | None, places: Ints
) -> Floats:
    """Return arrangements × sets × the sums of all groups but the last, and then of any turns."""
    k, count = labels.max(), sets.max() + 1
    cells, rows = sets[: sums.drawn] * k + labels[: sums.drawn], sums.pool[places]
    lengths = np.tile(np.bincount(cells, minlength=count * k), len(places))
    own = run_sums(sums.table, rows[:, np.argsort(cells, kind="stable")].ravel(), lengths)
    own = own.reshape(len(places), count, -1)
    return np.concatenate([own, around(sets, rows)], axis=2) if around else own


def _recombined(
    forms: Callable[[Floats], Floats],
    others: int,
    width: int,
    kept: Floats,
    count: int,
    rng: np.random.Generator,
) -> Floats:
    """Take each set of blocks from any of its copies. The data are one such choice: it is exact.

    The first `width` of the `kept` sums belong to so many `others` groups beside the last.
    """
    copies, sets = kept.shape[:2]
    picks = rng.integers(copies, size=(count, sets)) * sets + np.arange(sets)
    totals = run_sums(kept.reshape(copies * sets, -1), picks.ravel(), np.full(count, sets))
    sums, turns = totals[:, :width].reshape(count, others, -1), totals[:, width:]
    own = forms(np.concatenate([sums, -sums.sum(axis=1, keepdims=True)], axis=1))
    return np.column_stack([own, np.sum(turns**2, axis=1)]) if turns.size else own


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
    around: Around | None,
    places: Ints,
) -> Floats:
    """Return the parts of arrangements, which give each slot the row of another."""
    own = forms(sums.of(places[:, : sums.drawn]))
    if not around:
        return own
    turns = around(np.zeros_like(sums.pool), sums.pool[places])
    return np.column_stack([own, np.sum(turns**2, axis=(1, 2))])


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
