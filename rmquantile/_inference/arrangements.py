"""Rearranging rows: at random, or in every way."""

from collections.abc import Iterator, Sequence
from itertools import combinations
from math import lgamma, log

import numpy as np

from .._base import Ints

# Picking a few rows costs about as much as shuffling this many for each, and this many besides.
_PICK, _PICK_OVERHEAD = 4, 1000


def permute(values: Ints, first: int, count: int, rng: np.random.Generator) -> Ints:
    """Rearrange one value for each row `count` times, and return those of the `first` rows."""
    # Sorted, the values do not show in which order the rows came.
    values = np.sort(np.asarray(values))
    if len(values) > _PICK * first + _PICK_OVERHEAD:
        return np.array([rng.choice(values, first, replace=False) for _ in range(count)])
    rows = np.tile(values, (count, 1))
    return rng.permuted(rows, axis=1, out=rows)[:, :first]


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
