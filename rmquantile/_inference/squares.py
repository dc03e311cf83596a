"""Degree 2 in many dimensions, where its harmonics are too many to list."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from .._base import Floats, Ints
from .._geometry import Factor, harmonic_counts
from .combination import Moments

# Beyond so many harmonics of degree 2, the squares give the same in less time. The squares of
# axes are their degree 1 alone, so their degree 2 is listed for longer.
_MOST_LISTED, _MOST_LISTED_OF_AXES = 500, 5200
# A product of rows with rows, or a slice of the sets' matrices, holds about this many numbers.
_HELD = 4_000_000
# A product of two rows costs as much again as so many coordinates, in the steps that follow it.
_PAIR_COST = 100


def are_many(factors: Sequence[Factor]) -> bool:
    """Return whether `Squares` stand for the harmonics of degree 2."""
    most = _MOST_LISTED_OF_AXES if any(factor.signless for factor in factors) else _MOST_LISTED
    return harmonic_counts(factors, 2)[1] > most


@dataclass(frozen=True, eq=False)
class Squares:
    """The scores a · (z zᵀ − I), whose squared sum is Bingham's statistic on a sphere.

    z holds the factors' unit vectors, each scaled so that E z zᵀ = I under the uniform law. An axis
    has no sign, so it is multiplied by itself alone. The `waves` a have mean square 1.
    """

    factors: Sequence[Factor]
    #: Returns the rows' unit vectors, and their waves in columns.
    read: Callable[[Floats], tuple[Floats, Floats]]
    waves: int = 1

    @cached_property
    def law(self) -> Moments:
        """The limit law Σ λ χ²₁ of the squared sum over √n rows, under the uniform law.

        λ is 2 for products of two factors, and 2w / (w + 2) within a factor of the width w.
        """
        widths = np.array([factor.width for factor in self.factors])
        signed = widths[[not factor.signless for factor in self.factors]]
        values = np.append(2 * widths / (widths + 2), 2)
        counts = np.append(widths * (widths + 1) - 2, signed.sum() ** 2 - signed @ signed) / 2
        mean, squares, cubes = (self.waves * counts[None] @ values**k for k in (1, 2, 3))
        return Moments.of(mean, 2 * squares, squares, cubes)

    def sums(self, vectors: Floats, sets: Ints, weights: Floats) -> Floats:
        """Return each set's weighted sum of scores, in a basis of the sums' own span."""
        order = np.argsort(sets, kind="stable")
        units, waves = self.read(vectors[order])
        waves, starts = waves * weights[order, None], np.append(0, np.bincount(sets).cumsum())
        widths = np.array([factor.width for factor in self.factors])
        blocks = np.cumsum([f.signless for f in self.factors]) * [f.signless for f in self.factors]
        scales, blocks = np.repeat(widths**0.5, widths), np.repeat(blocks, widths)
        products = np.zeros((len(starts) - 1, len(starts) - 1))
        for block in np.unique(blocks):
            z = units.compress(blocks == block, axis=1) * scales[blocks == block]
            n, width = z.shape
            by_rows = n * n * (width + _PAIR_COST) < self.waves * (n + products.size) * width**2
            products += (_by_rows if by_rows else _by_matrices)(z, waves, starts)
        values, axes = np.linalg.eigh(products)
        return axes * np.sqrt(values.clip(0))


def _by_rows(z: Floats, waves: Floats, starts: Ints) -> Floats:
    """Return the sets' inner products, from ⟨x xᵀ − I, y yᵀ − I⟩ = (xᵀy)² − xᵀx − yᵀy + tr I."""
    from scipy.sparse import csr_array

    n, halves = len(z), np.einsum("ij,ij->i", z, z) - z.shape[1] / 2
    adders = [csr_array((wave, np.arange(n), starts)) for wave in waves.T]
    products = np.zeros((len(starts) - 1, len(starts) - 1))
    for first in range(0, n, step := _HELD // n + 1):
        some = slice(first, first + step)
        pairs = (z @ z[some].T) ** 2 - halves[:, None] - halves[some]
        products += sum(adder[:, some] @ (adder @ pairs).T for adder in adders)
    return products


def _by_matrices(z: Floats, waves: Floats, starts: Ints) -> Floats:
    """Return the same from the sets' matrices Σ a (z zᵀ − I), a few rows of them at a time."""
    count, width = len(starts) - 1, z.shape[1]
    products, identity = np.zeros((count, count)), np.eye(width)
    for first in range(0, width, step := _HELD // (count * width) + 1):
        some = slice(first, first + step)
        for wave in waves.T:
            sets = zip(np.split(z, starts[1:-1]), np.split(wave, starts[1:-1]), strict=True)
            slices = [(x[:, some].T * a) @ x - a.sum() * identity[some] for x, a in sets]
            table = np.reshape(slices, (count, -1))
            products += table @ table.T
    return products
