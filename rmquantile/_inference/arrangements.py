"""Rearranging rows: at random, or in every way."""

from collections.abc import Iterator, Sequence
from itertools import combinations
from math import lgamma, log

import numpy as np

from .._base import Ints

#: Picking a few rows costs about as much as shuffling this many for each.
PICK = 16


def permute(values: Ints, first: int, count: int, rng: np.random.Generator) -> Ints:
    """Rearrange one value for each row `count` times, and return those of the `first` rows."""
    # Sorted, the values do not show in which order the rows came.
    values = np.sort(np.asarray(values))
    if len(values) > PICK * first:
        return values[_distinct(len(values), first, count, rng)]
    rows = np.tile(values, (count, 1))
    return rng.permuted(rows, axis=1, out=rows)[:, :first]


def _distinct(n: int, size: int, count: int, rng: np.random.Generator) -> Ints:
    """Draw rows of different numbers below n. Redrawing repeats favours no number over another."""
    picks, rows = np.sort(rng.integers(n, size=(count, size))), np.arange(count)
    while len(rows):
        repeats, places = np.nonzero(np.diff(picks[rows]) == 0)
        picks[rows[repeats], places] = rng.integers(n, size=len(repeats))
        rows = rows[np.unique(repeats)]
        picks[rows] = np.sort(picks[rows])
    return rng.permuted(picks, axis=1, out=picks)


def all_arrangements(sizes: Ints, most: int) -> Ints | None:
    """Return the rows of all groups but the last in every arrangement, if at most `most`.

    The rows' own arrangement comes first.
    """
    if lgamma(sizes.sum() + 1) - sum(lgamma(size + 1) for size in sizes) > log(most) + 1e-9:
        return None
    return np.array(list(_arrangements(range(sizes.sum()), sizes[:-1].tolist())), dtype=np.int64)


def _arrangements(rows: Sequence[int], sizes: list[int]) -> Iterator[tuple[int, ...]]:
    if len(sizes) == 1:
        yield from combinations(rows, sizes[0])
        return
    for chosen in combinations(rows, sizes[0]):
        for others in _arrangements([row for row in rows if row not in chosen], sizes[1:]):
            yield chosen + others
