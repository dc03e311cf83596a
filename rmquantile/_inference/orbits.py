"""Sums of products under many permutations at once, by the Walsh–Hadamard transform.

The rows are dealt at random into g slots of equal length. The *orbit* of a permutation holds the g
that move slot t on to slot t xor s. Their sums are a convolution over the slots, so all of them
cost little more than one. Each is a uniform permutation, and any two are nearly independent.

The data's own orbit counts among the resamples, and the others are drawn. So the data are one of
exchangeable arrangements, and the level is exact.
"""

from math import gcd

import numpy as np

from .._base import Floats, Ints
from .arrangements import permute

# Transforming back takes g operations for each sum, so larger orbits save no more.
_LARGEST = 16
# With this many rows in a slot, the p-value's Monte Carlo error is that of independent resamples.
_SLOT = 6


def orbit_size(rows: int, resamples: int) -> int:
    """Return the largest power of two that suits the rows, and leaves no orbit incomplete."""
    return gcd(_LARGEST, resamples + 1, 2 ** (max(rows // _SLOT, 1).bit_length() - 1))


class Orbits:
    """The sums Σ_i moving_i ⊗ fixed_i, when the rows of `moving` are permuted.

    Each side is a table, and each row's place in it. The order of the rows has no effect.
    """

    def __init__(
        self,
        fixed: tuple[np.ndarray, Ints],
        moving: tuple[np.ndarray, Ints],
        size: int,
        rng: np.random.Generator,
    ) -> None:
        from scipy.linalg import hadamard

        (table, index), (self._table, places) = fixed, moving
        order = rng.permutation(np.lexsort([places, index]))
        self.size, self._own, self._signs = size, places[order], hadamard(size, table.dtype)
        self._dealt = len(order) - len(order) % size
        self._slots = self._transform(table[index[order[: self._dealt]]]) / size
        self._rest = table[index[order[self._dealt :]]]

    def own(self) -> Floats:
        """Return the sums of the data, and then those of the other members of their orbit."""
        return self._sums(self._own[None])[:, 0]

    def draw(self, count: int, rng: np.random.Generator) -> Floats:
        """Return the sums of `count` random orbits, with the shape members × orbits × sums."""
        return self._sums(permute(self._own, len(self._own), count, rng))

    def _sums(self, places: Ints) -> Floats:
        count, width = len(places), self._table.shape[1]
        moved = self._table.take(places.T, axis=0).reshape(places.shape[1], count * width)
        spectra = self._transform(moved[: self._dealt]).mT @ self._slots
        # Rows beyond the last full slot stay in place throughout an orbit.
        spectra[0] += moved[self._dealt :].T @ self._rest
        sums = self._transform(spectra.reshape(self.size, spectra[0].size))
        return sums.reshape(self.size, count, width, self._rest.shape[1])

    def _transform(self, rows: Floats) -> Floats:
        slots = rows.reshape(self.size, rows.size // self.size)
        spectra = self._signs @ slots if self.size > 1 else slots
        return spectra.reshape(self.size, len(rows) // self.size, rows.shape[1])
