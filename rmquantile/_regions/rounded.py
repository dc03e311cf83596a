"""Left-out scores of rows that are spread over their rounding cells."""

import numpy as np

from .._base import Floats, Ints, group_sums

# Recorded values may have levels that are this much too low on average, however light their cells.
_HARMLESS = 0.01
# The shares of the spread that are tried; at the least of them cells no longer overlap.
_SHARES = 0.5 ** np.arange(10)


def drawn_in(spread: Floats, recorded: Floats, shares: Floats, cells: Ints) -> Floats:
    """Move scores from over the cells towards those of the recorded values, as little as will do.

    Spread scores keep levels from jumping. But across a band that is one cell wide, every recorded
    value is denser than the rest of its cell, and new draws would all get low levels. Their mean
    level should be ½, or less by Σ m² / 2 if each is the lowest in its cell of mass m.
    """
    wanted = 0.5 - max(np.sum(group_sums(cells, shares) ** 2) / 2, _HARMLESS)
    means = []
    for share in _SHARES:
        scores = recorded + share * (spread - recorded)
        order = np.argsort(scores)
        below = np.append(0, shares[order].cumsum())
        means.append(shares @ below[scores[order].searchsorted(recorded)])
        if means[-1] >= wanted:
            share = np.interp(wanted, means[-2:], _SHARES[: len(means)][-2:])
            break
    return recorded + share * (spread - recorded)
