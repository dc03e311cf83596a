"""Tests on dependent rows by their units' sums of products: of two variables, or with groups."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from .._base import Floats, Ints, group_means
from .arrangements import permute
from .flips import MOST_UNITS, flip_test
from .omnibus import any_difference, crossed_forms, paired_weights
from .resampling import Outcome, Resampling, from_forms
from .scores import Scores
from .units import Units, variance_components

# In a test of independence, clusters beyond this many are merged, which keeps resamples quick.
_MOST_PERMUTED = 40


def between_clusters(
    scores: Scores, index: Ints, groups: list[Ints], resampling: Resampling
) -> Outcome:
    """Permute whole clusters, each of which lies in one group.

    A cluster's score is its mean's distance from the grand mean, stretched to a usual cluster's
    variance. So clusters of all sizes are nearly exchangeable, and large ones count for more. Each
    column keeps its scale, since raising those that average out within clusters would add noise.
    """
    between, within = variance_components(index, scores.rows)
    precisions = 1 / (between + within / np.bincount(index)[:, None] + 1e-300)
    means = group_means(index, np.ones(len(index)), scores.rows)
    grand = np.average(means, axis=0, weights=precisions) if means.size else 0
    units = scores.of_units((means - grand) * np.sqrt(precisions / precisions.mean(axis=0)))
    return any_difference(units, [np.unique(index[rows]) for rows in groups], resampling)


def across_groups(
    scores: Floats,
    weights: Floats,
    units: Units,
    groups: list[Ints],
    resampling: Resampling,
    beyond: float = 0,
) -> Outcome:
    """Test that groups have one mean of the rows' scores, where a unit may hold several groups."""
    from scipy.sparse import csr_array

    labels = group_labels(groups)
    sizes = np.bincount(labels, units.weights)
    members = csr_array((sizes[labels] ** -0.5, labels, np.arange(len(labels) + 1)))
    sums = centered_products(units.merged(MOST_UNITS), members, scores)
    return flip_test(sums, np.tile(weights, (len(groups), 1)), resampling, beyond)


def across_variables(
    first: Scores, second: Scores, units: Units, resampling: Resampling
) -> Outcome:
    """Test that two variables' scores are uncorrelated, between the units and within them.

    One variable's standardised means are permuted, and the products within each unit change sign.
    """
    # With these weights a unit's total is the precision of its mean.
    totals = np.bincount(units.index, units.weights)
    units = replace(units, weights=units.weights * totals[units.index]).merged(_MOST_PERMUTED)
    precisions, means, rests = np.bincount(units.index, units.weights), [], []
    for scores in first.rows, second.rows:
        own = group_means(units.index, units.weights, scores)
        means.append((own - np.average(own, 0, precisions)) * np.sqrt(precisions)[:, None])
        rests.append((scores - own[units.index]) * np.sqrt(units.weights)[:, None])
    within = np.array([rests[1][rows].T @ rests[0][rows] for rows in units.members])
    forms = partial(crossed_forms, *paired_weights(first, second))
    between = means[1][:, :, None] * means[0][:, None]
    # A stray row enters both terms of its unit, and no resample has that link. So the product of
    # a unit's two terms, whose null mean is 0, is left out.
    linked = (forms(between + within) - forms(between - within)).sum(axis=0) / 2
    observed = (forms((between + within).sum(axis=0)[None]) - linked).clip(0)
    a, b, products = (table.astype(np.float32) for table in (*means, within))
    return resampling.simulate(
        partial(_rearranged, forms, a, b, products),
        3 * within[0].size,
        lambda null: from_forms(np.vstack([observed, null]), "permutation"),
    )


def _rearranged(
    forms: Callable[[Floats], Floats],
    first: np.ndarray,
    second: np.ndarray,
    within: np.ndarray,
    count: int,
    rng: np.random.Generator,
) -> Floats:
    orders = permute(np.arange(len(first)), len(first), count, rng)
    signs = 1 - 2 * rng.integers(2, size=(count, len(first))).astype(within.dtype)
    return forms(second[orders].mT @ first + np.tensordot(signs, within, 1))


def centered_products(units: Units, first: Any, second: Floats) -> Floats:
    """Split Σ w (f − f̄)(g − ḡ)ᵀ into a term for each unit, flattened.

    A unit is centred at the means of those before it, as in Welford's recursion. Centred at the
    grand means, the terms would be correlated under the null.
    """
    terms, seen, before = [], 0.0, [np.zeros(first.shape[1]), np.zeros(second.shape[1])]
    for rows in units.members:
        w, f, g = units.weights[rows], first[rows], second[rows]
        means, share = [w @ f / w.sum(), w @ g / w.sum()], w.sum() / (seen + w.sum())
        gaps = [mean - earlier for mean, earlier in zip(means, before, strict=True)]
        terms.append(f.T @ (w[:, None] * (g - means[1])) + seen * share * np.outer(*gaps))
        before = [earlier + share * gap for earlier, gap in zip(before, gaps, strict=True)]
        seen += w.sum()
    return units.inflated(np.reshape(terms, (len(terms), -1)))


def group_labels(groups: list[Ints]) -> Ints:
    """Return the number of each row's group."""
    labels = np.empty(sum(map(len, groups)), dtype=np.int64)
    labels[np.concatenate(groups)] = np.repeat(np.arange(len(groups)), [len(g) for g in groups])
    return labels
