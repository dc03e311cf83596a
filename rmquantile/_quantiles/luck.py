"""The winner's curse of a median that had several clusters to choose from."""

import numpy as np

from .._base import Floats, effective_size, evenly_by_weight
from .._geometry import Manifold
from .._regions import Sample
from .median import WINDOW, best_cores

# So many pairs of resamples, starts and rows find the excess to within a point or two.
_PAIRS, _STARTS, _ROWS = 16, 32, 128
# The excess is measured at these levels. From the last on, a region holds the rivals too.
_LEVELS, _LAST = np.array([0.25, 0.5, 0.75]), 0.9


class Luck:
    """Lowers each level by the share of the rows that its region holds only by luck.

    The median goes to the cluster that happens to have many rows, so the regions around it hold
    more rows than probability. Leaving out one row seldom changes that choice, and then changes it
    for a whole cluster at once. So this is Efron's bootstrap estimate of optimism: the mean, over
    random halves of the rows, of how much more a ball around the half's core holds of the half
    than of the whole. Only the halves whose core lies beyond the median's window count, since
    left-out scores allow for the median's place within it.
    """

    def __init__(self, manifold: Manifold, sample: Sample, centrality: Floats) -> None:
        rows, shares = evenly_by_weight(sample.shares, _ROWS)
        points, central = sample.points[rows], shares * centrality[rows] + 1e-300
        starts = evenly_by_weight(central, _STARTS)[0]
        costs = manifold.cost_matrix(points[starts], points)
        # The first resample is the whole. Rows that stand for several vary that much less.
        signs = np.random.default_rng(0).choice([-1.0, 1.0], (_PAIRS, len(rows)))
        changes = np.vstack([np.zeros(len(rows)), signs, -signs])
        changes *= min(effective_size(shares) / sample.size, 1) ** 0.5
        masses = central * (1 + changes) + 1e-300
        best, radii = best_cores(costs, masses / masses.sum(axis=1, keepdims=True))
        rivals = np.sqrt(2 * costs[best, starts[best[0]]]) > WINDOW * radii[0]

        order = np.argsort(costs, axis=1)
        nearer = np.empty_like(costs)
        np.put_along_axis(nearer, order, shares[order].cumsum(axis=1) - shares[order] / 2, 1)
        inside = (nearer[..., None] <= _LEVELS) * 1.0
        # The mean excess of the whole's own ball is 0, and taking it off removes most of the noise.
        gains = inside[best[rivals]] - inside[best[0]]
        excess = np.einsum("ij,ijk->k", changes[rivals] * shares, gains) / (2 * _PAIRS)
        # This bound keeps the levels in order.
        excess = excess.clip(0, np.minimum(_LEVELS, 1 - _LEVELS) / 3)
        self._knots, self._excess = np.r_[0, _LEVELS, _LAST], np.r_[0, excess, 0]

    def __call__(self, levels: Floats) -> Floats:
        return levels - np.interp(levels, self._knots, self._excess)
