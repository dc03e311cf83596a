"""How the rows of a study may be exchanged under the null."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations
from math import lgamma, log

import numpy as np

from .._base import Ints

# Picking a few rows costs about as much as shuffling this many for each, and this many besides.
_PICK, _PICK_OVERHEAD = 4, 1000


@dataclass(frozen=True)
class Design:
    """Independent rows. Every resample is made here, so another design overrides these methods."""

    def __str__(self) -> str:
        return "that the rows are independent"

    @property
    def has_limit_law(self) -> bool:
        """Whether sums of scores vary as those of independent rows do."""
        return True

    def permute(self, values: Ints, first: int, count: int, rng: np.random.Generator) -> Ints:
        """Rearrange one value for each row `count` times, and return those of the `first` rows."""
        # Sorted, the values do not show in which order the rows came.
        values = np.sort(np.asarray(values))
        if len(values) > _PICK * first + _PICK_OVERHEAD:
            return np.array([rng.choice(values, first, replace=False) for _ in range(count)])
        rows = np.tile(values, (count, 1))
        return rng.permuted(rows, axis=1, out=rows)[:, :first]

    def enumerate(self, sizes: Ints, most: int) -> Ints | None:
        """Return the rows of all groups but the last in every other arrangement, if they are few.

        The rows' own arrangement is the one left out.
        """
        if lgamma(sizes.sum() + 1) - sum(lgamma(size + 1) for size in sizes) > log(most + 1):
            return None
        return np.array(list(_arrangements(range(sizes.sum()), sizes[:-1].tolist()))[1:])

    def choose(self, n: int, copies: int, count: int, rng: np.random.Generator) -> Ints:
        """Choose for each of n rows one of its exchangeable copies, `count` times."""
        return rng.integers(copies, size=(count, n))


def _arrangements(rows: Sequence[int], sizes: list[int]) -> Iterator[tuple[int, ...]]:
    if len(sizes) == 1:
        yield from combinations(rows, sizes[0])
        return
    for chosen in combinations(rows, sizes[0]):
        for others in _arrangements([row for row in rows if row not in chosen], sizes[1:]):
            yield chosen + others
