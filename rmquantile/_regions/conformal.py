"""Split-conformal levels."""

from dataclasses import dataclass

import numpy as np

from .._base import Floats

# Lifts a level just past the multiple of 1 / (m + 1) that must not count as reaching it.
_JUST_ABOVE = 1 + 1e-12


@dataclass(frozen=True, eq=False)
class Conformal:
    """A step function of the plain level, from the sorted plain levels of m held-out points.

    A point has level τ or less exactly when its plain level is at most the ⌈τ(m + 1)⌉-th of
    them. A new draw, exchangeable with those points, does so with probability τ or more.
    """

    held_out: Floats

    def __call__(self, levels: Floats) -> Floats:
        below = np.searchsorted(self.held_out, levels)
        return np.where(np.isnan(levels), np.nan, below / (len(self.held_out) + 1) * _JUST_ABOVE)

    def plain_level(self, level: float) -> float:
        """Return the plain level whose region is the conformal region of this level."""
        m = len(self.held_out)
        count = np.count_nonzero(np.arange(m + 1) / (m + 1) * _JUST_ABOVE <= level)
        return float(np.concatenate([[0], self.held_out, [1]])[count])
