"""Which rows are paired with which, to measure spread and shape. The two are never dependent."""

from collections.abc import Iterator
from functools import lru_cache
from math import ceil
from typing import NamedTuple

import numpy as np

from .._base import Floats, Ints

# In a large group a unit has this many partners, which loses about 2% of the information.
_PARTNERS = 48
_BLOCK = 100_000


@lru_cache(maxsize=32)
def _shuffle(n: int) -> Ints:
    """Return a fixed order. Seeding a generator for each of many small strata would be slow."""
    return np.random.default_rng(0).permutation(n)


class Stratum(NamedTuple):
    """Independent units of one group, in an order that has nothing to do with their values."""

    group: int
    #: Each unit's points, as places in the pool, in layers. A layer is paired with itself.
    places: Ints
    #: Each unit's number in the design.
    keys: Ints
    #: Strata of one family have one spread and shape under the null.
    family: int = 0

    @classmethod
    def of_rows(cls, group: int, places: Ints, key: int = 0) -> "Stratum":
        """Make a unit of each row."""
        shuffled = np.sort(places)[_shuffle(len(places))]
        return cls(group, shuffled[:, None], np.full(len(places), key), key)

    @classmethod
    def of_units(cls, group: int, places: Ints, keys: Ints) -> "Stratum":
        """Make a unit of the rows with one key. A small one repeats its rows in the layers."""
        rng = np.random.default_rng(0)
        order = rng.permutation(np.lexsort([places, keys]))
        order = order[np.argsort(keys[order], kind="stable")]
        units, starts, sizes = np.unique(keys[order], return_index=True, return_counts=True)
        layers: Ints = np.arange(min(sizes.max(), ceil(2 * sizes.mean()))) % sizes[:, None]
        table = places[order[starts[:, None] + layers]]
        shuffle = rng.permutation(np.lexsort(np.sort(table).T))
        return cls(group, table[shuffle], units[shuffle])

    @property
    def partners(self) -> int:
        """The number of units that each is paired with."""
        return min(len(self.keys) - 1, _PARTNERS)

    def pairs(self, points: Floats) -> Iterator[tuple[Floats, Floats]]:
        """Yield the pairs of this stratum alone, as `Stack.pairs` does."""
        return Stack(self.group, [0], self.places[None], self.partners).pairs(points)


class Stack(NamedTuple):
    """Strata of one group and one size, whose pairs are found together."""

    group: int
    #: Their numbers among all strata.
    members: list[int]
    #: Strata × units × layers.
    places: Ints
    partners: int

    @classmethod
    def all_of(cls, strata: list[Stratum]) -> list["Stack"]:
        """Put each stratum into a stack."""
        by_size: dict[tuple[int, ...], list[int]] = {}
        for number, stratum in enumerate(strata):
            by_size.setdefault((stratum.group, *stratum.places.shape), []).append(number)
        return [
            cls(key[0], own, np.array([strata[k].places for k in own]), strata[own[0]].partners)
            for key, own in by_size.items()
        ]

    def pairs(self, points: Floats) -> Iterator[tuple[Floats, Floats]]:
        """Yield blocks of units, and their neighbours on both sides around their stratum's ring.

        The two broadcast to units × partners × layers × columns.
        """
        n, k = self.places.shape[1], np.arange(1, self.partners + 1)
        own = points[self.places.reshape(-1, self.places.shape[2])]
        size = 1 + _BLOCK // (len(k) * own[0].size)
        for start in range(0, len(own), size):
            units = np.arange(start, min(start + size, len(own)))[:, None]
            yield own[units], own[units // n * n + (units + (k + 1) // 2 * (-1) ** k) % n]
