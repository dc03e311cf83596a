"""Undoing rounding, so that a one-sample test does not mistake it for a departure from the null."""

from collections.abc import Callable

import numpy as np

from .._base import Floats, Ints
from .._geometry import Points, merge_ties

_ROUNDS = 12


def is_rounded(y: Points) -> bool:
    """Return whether any coordinate has a rounding step."""
    return bool(np.any(y.resolution))


def value_order(y: Points) -> Ints:
    """Return an order of the rows that depends on their values alone."""
    return np.lexsort(y.columns.T)


def spread(y: Points, rng: np.random.Generator) -> Points:
    """Move each row to a random place in its rounding cell, whatever order the rows came in.

    The rows come back in another order. Uniform points, rounded and spread, are uniform again.
    """
    return y[value_order(y)].jitter(rng) if is_rounded(y) else y


def unround(
    y: Points, draw: Callable[[Points, int, np.random.Generator], Floats], rng: np.random.Generator
) -> Points:
    """Place each row in its rounding cell as the fitted null would, and keep the rows' order.

    `draw(points, count, rng)` fits the null to unrounded points and samples from the fit. Each
    row takes a draw that rounds to its cell, and the null is fitted again: stochastic EM. Where
    few rows tie, the density hardly changes within a cell and even spreading is enough.
    """
    if not is_rounded(y):
        return y
    n, current = len(y), y.jitter(rng)
    rounded = y.round_like(y.vectors).vectors
    if len(merge_ties(rounded).counts) > 0.9 * n:
        return current
    for _ in range(_ROUNDS):
        draws = draw(current, 2 * n + 300, rng)
        cells = merge_ties(np.vstack([rounded, y.round_like(draws).vectors])).inverse
        # The k-th row in a cell takes the k-th draw in it, and stays put if there is none.
        _, rows, chosen = np.intersect1d(
            _numbered(cells[:n], len(cells)),
            _numbered(cells[n:], len(cells)),
            assume_unique=True,
            return_indices=True,
        )
        vectors = current.vectors.copy()
        vectors[rows] = draws[chosen]
        current = y.with_vectors(vectors)
    return current


def _numbered(cells: Ints, base: int) -> Ints:
    """Encode each row's cell together with its place among the rows of that cell."""
    order = np.argsort(cells, kind="stable")
    places = np.empty_like(order)
    places[order] = np.arange(len(cells)) - np.searchsorted(cells[order], cells[order])
    return cells * base + places
