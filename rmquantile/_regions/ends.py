"""The ends of the data in real factors, which regions hardly pass."""

import numpy as np

from .._base import Floats, Ints, weighted_quantiles
from .._geometry import Manifold
from .sample import Sample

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

    def __init__(self, manifold: Manifold, sample: Sample) -> None:
        self._columns, self._trials = manifold.real_columns, sample.trials
        table, size = self._outwards(sample.points), sample.size
        self._outermost = table.argmax(axis=0)
        # The first row of each array is for the whole sample, the second without its outermost.
        self._ends = np.sort(table, axis=0)[[-1, max(len(table) - 2, 0)]]
        share = min((_GAPS + 0.5) / size, 0.5)
        shares = [0.25, 0.75, 1 - share, 1 - share - 1 / size]
        found = np.transpose([weighted_quantiles(c, sample.shares, shares) for c in table.T])
        central = 2 * (found[1] - found[0]) / size + 1e-12
        # Ties at an end leave no gaps to measure, and the central ones stand in.
        gaps = np.maximum((self._ends - found[2:]) / (share * size), central / 2)
        self._gaps = gaps * np.maximum(gaps / central, 1) ** 2

    def __call__(self, points: Floats) -> Floats:
        return _rise(self._outwards(points), self._ends[0], self._gaps[0])

    def left_out(self, rows: Ints) -> Floats:
        """Score points of the sample as if they were new."""
        own = rows[:, None] == self._outermost
        ends, gaps = (np.where(own, both[1], both[0]) for both in (self._ends, self._gaps))
        return _rise(self._outwards(self._trials[rows]), ends, gaps)

    def _outwards(self, points: Floats) -> Floats:
        """Return a column for each end, which grows towards it."""
        return np.hstack([-points[:, self._columns], points[:, self._columns]])


def _rise(values: Floats, ends: Floats, gaps: Floats) -> Floats:
    return _STEEPNESS * ((values - ends) / gaps).clip(0).sum(axis=1)
