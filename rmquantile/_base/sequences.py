"""Fixed sequences that stand in for random ones, and permutations."""

import numpy as np

from .arrays import Floats, Ints


def oblique(length: int) -> Floats:
    """Return a fixed vector whose entries follow no pattern that data could share."""
    return np.sin(np.arange(1.0, length + 1) ** 1.5)


def kronecker(count: int, dim: int) -> Floats:
    """Return evenly spread points of the unit cube, whose first coordinate is equispaced."""
    return np.outer(np.arange(count) + 0.5, np.append(1 / max(count, 1), irrationals(dim - 1))) % 1


def irrationals(count: int) -> Floats:
    """Return the golden ratio, and then square roots of primes.

    Unlike the powers of one number, their multiples stay unrelated in many dimensions.
    """
    roots, k = [(1 + 5**0.5) / 2], 1
    while len(roots) < count:
        k += 1
        # The golden ratio already stands for √5.
        if k != 5 and all(k % j for j in range(2, int(k**0.5) + 1)):
            roots.append(k**0.5)
    return np.array(roots[:count])


def inverse_permutation(order: Ints) -> Ints:
    """Return the place of each index in `order`."""
    places = np.empty_like(order)
    places[order] = np.arange(len(order))
    return places
