"""Placing rounded rows in their cells, for a null that is fitted and knows nothing of rounding."""

from collections.abc import Callable

import numpy as np

from .._base import Floats, Ints
from .._geometry import Points

# If this share of the rows is alone in its cell, the density hardly changes within one.
_ALONE = 0.9


def is_rounded(y: Points) -> bool:
    """Return whether any coordinate has a rounding step."""
    return bool(np.any(y.resolution))


def unround(
    y: Points, draw: Callable[[Points, int, np.random.Generator], Floats], rounds: int
) -> Points:
    """Place each row in its rounding cell as the fitted null would, and keep the rows' order.

    `draw(points, count, rng)` fits the null to unrounded points and samples from the fit. Each
    row takes a draw that rounds to its cell, and the null is fitted again: stochastic EM. This
    only estimates the null, and its seed is fixed.
    """
    if not is_rounded(y):
        return y
    rng = np.random.default_rng(0)
    n, current = len(y), y.jitter(rng)
    rounded = y.round_like(y.vectors).vectors
    if len(y.manifold.ties(rounded).counts) > _ALONE * n:
        return current
    for _ in range(rounds):
        draws = draw(current, 2 * n + 300, rng)
        cells = y.manifold.ties(np.vstack([rounded, y.round_like(draws).vectors])).inverse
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
