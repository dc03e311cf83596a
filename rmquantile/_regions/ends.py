"""The ends of the data in real factors, which regions hardly pass."""

import numpy as np

from .._base import Floats, weighted_quantiles
from .._geometry import Manifold
from .sample import Part

# The spacing of the rows at an end is the mean of so many gaps.
_GAPS = 5
# The odds grow by e to this power with each such gap beyond the end. Steeper ends make the regions
# of small normal samples larger, and flatter ones let those of speeds reach further below 0.
_STEEPNESS = 0.7


class Ends:
    """What is added to the logit of a place beyond the least or the greatest value of a column.

    Rows that stop at a bound, as speeds do at 0, lie close together there, and the odds then rise
    at once. In a tail they lie far apart, and the odds rise no faster than they would anyway.
    """

    def __init__(self, manifold: Manifold, part: Part) -> None:
        self._columns = manifold.real_columns
        table, share = part.points[:, self._columns], min((_GAPS + 0.5) / part.size, 0.5)
        self._low, self._high = table.min(axis=0), table.max(axis=0)
        found = [
            weighted_quantiles(c, part.shares, [share, 0.25, 0.75, 1 - share]) for c in table.T
        ]
        near_low, first, third, near_high = np.reshape(found, (-1, 4)).T
        # Ties at an end leave no gaps to measure, and the central ones stand in.
        least = (third - first) / part.size + 1e-12
        self._below = np.maximum((near_low - self._low) / (share * part.size), least)
        self._above = np.maximum((self._high - near_high) / (share * part.size), least)

    def __call__(self, points: Floats) -> Floats:
        values = points[:, self._columns]
        gaps = np.maximum((self._low - values) / self._below, (values - self._high) / self._above)
        return _STEEPNESS * gaps.clip(0).sum(axis=1)
