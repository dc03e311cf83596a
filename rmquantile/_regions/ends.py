"""The ends of the data in real factors, which regions hardly pass."""

import numpy as np

from .._base import Floats, weighted_quantiles
from .._geometry import Manifold
from .sample import Part

# The spacing of the rows at an end is the mean of so many gaps.
_GAPS = 5
# At a bound, the odds grow by e to this power with each such gap beyond the end.
_STEEPNESS = 1.0


class Ends:
    """What is added to the logit of a place beyond the least or the greatest value of a column.

    Rows that stop at a bound, as speeds do at 0, lie close together there, and the odds then rise
    at once. In a tail the gaps are r > 1 times those in the middle, and the rise is r² times
    slower still, so that the next extreme row of a normal sample is no surprise.
    """

    def __init__(self, manifold: Manifold, part: Part) -> None:
        self._columns = manifold.real_columns
        table, share = part.points[:, self._columns], min((_GAPS + 0.5) / part.size, 0.5)
        self._low, self._high = table.min(axis=0), table.max(axis=0)
        found = [
            weighted_quantiles(c, part.shares, [share, 0.25, 0.75, 1 - share]) for c in table.T
        ]
        near_low, first, third, near_high = np.reshape(found, (-1, 4)).T
        central = 2 * (third - first) / part.size + 1e-12
        gaps = np.array([near_low - self._low, self._high - near_high]) / (share * part.size)
        # Ties at an end leave no gaps to measure, and the central ones stand in.
        gaps = np.maximum(gaps, central / 2)
        self._below, self._above = gaps * np.maximum(gaps / central, 1) ** 2

    def __call__(self, points: Floats) -> Floats:
        values = points[:, self._columns]
        gaps = np.maximum((self._low - values) / self._below, (values - self._high) / self._above)
        return _STEEPNESS * gaps.clip(0).sum(axis=1)
