"""Orthonormal harmonics on a product of compact factors."""

from collections.abc import Sequence
from functools import reduce

import numpy as np

from .._base import Floats
from .factors import Factor


def harmonics(factors: Sequence[Factor], vectors: Floats, degree: int) -> Floats:
    """Return each row's harmonics of total degree 1 to `degree`, in order of degree.

    Under the uniform distribution they are uncorrelated and have mean square 1. A factor may be S⁰.
    """
    parts = np.split(vectors, np.cumsum([factor.width for factor in factors])[:-1], axis=1)
    tables = [factor.harmonics(part, degree) for factor, part in zip(factors, parts, strict=True)]
    return np.vstack((tables[0] if len(tables) == 1 else _product(tables))[1:]).T


def harmonic_counts(factors: Sequence[Factor], degree: int) -> list[int]:
    """Return the number of harmonics of each total degree from 1 to `degree`."""

    def multiply(first: list[int], second: list[int]) -> list[int]:
        return [sum(first[j] * second[k - j] for j in range(k + 1)) for k in range(degree + 1)]

    counts = ([factor.harmonic_count(k) for k in range(degree + 1)] for factor in factors)
    return reduce(multiply, counts)[1:]


def _product(tables: list[list[Floats]]) -> list[Floats]:
    """Multiply each function of one half of the factors by each of the other, by total degree."""
    if len(tables) == 1:
        return tables[0]
    first, second = _product(tables[: len(tables) // 2]), _product(tables[len(tables) // 2 :])
    n = first[0].shape[1]
    return [
        np.vstack([(first[j][:, None] * second[k - j]).reshape(-1, n) for j in range(k + 1)])
        for k in range(len(first))
    ]
