"""Which rows are paired with which, to measure spread and shape. The two are never dependent."""

from collections.abc import Iterator
from math import ceil
from typing import NamedTuple

import numpy as np

from .._base import Floats, Ints

# In a large group a unit has this many partners, which loses about 2% of the information.
_PARTNERS = 48
_BLOCK = 100_000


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
        shuffled = np.random.default_rng(0).permutation(np.sort(places))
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
        """Yield blocks of units, and their neighbours on both sides around a ring.

        The two broadcast to units × partners × layers × columns.
        """
        n, k, own = len(self.keys), np.arange(1, self.partners + 1), points[self.places]
        size = 1 + _BLOCK // (len(k) * own[0].size)
        for start in range(0, n, size):
            units = np.arange(start, min(start + size, n))[:, None]
            yield own[units], own[(units + (k + 1) // 2 * (-1) ** k) % n]
