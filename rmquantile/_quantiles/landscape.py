"""The data around a place: the mean of their levels and images, and whether the place is empty."""

import numpy as np

from .._base import Floats, evenly_by_weight, weighted_quantiles
from .._regions import Metric, Neighbourhoods, Nodes, Part
from .fit import Fit

# A neighbourhood holds n^(2 / (dim + 3)) rows: the more dimensions, the fewer, or else it would
# reach across the empty space that it has to find. But it holds at least ∜n, and four.
_LEAST_POWER, _FEWEST = 0.25, 4
# Densities are compared with the one that this share of the rows exceed, which leaves room for a
# fifth of strays. So many rows find it to within a few percent.
_DENSE_SHARE, _ROWS_MEASURED = 0.75, 2000
# Few nodes make a quick search, and here they need only tell empty space and bend the contours.
_SEARCHED = 8
# Each pass widens the averages, and takes the corners off the contours.
_PASSES = 2
# A place is remote if it is this many times as far from the median as that share of the rows. The
# 95% point of an exponential law is not.
_REMOTE = 4.0
# The odds grow twenty-fold where a place is e times emptier or more remote than these limits.
_STEEPNESS = 3.0


class Landscape:
    """Some or all of a sample, gathered into nodes. `whole` is the landscape of all of it."""

    def __init__(self, fit: Fit, part: Part, size: float, whole: "Landscape | None") -> None:
        self.fit, self.part = fit, part
        self.metric: Metric = Metric.of(fit.manifold, part, whole.metric if whole else None)
        count = max(size ** max(2 / (fit.manifold.dim + 3), _LEAST_POWER), _FEWEST)
        self.nodes = Nodes(self.metric, part, min(count / size, 1), _SEARCHED)
        self.usual_sparsity: float
        if whole and whole.metric is self.metric:
            self.usual_sparsity = whole.usual_sparsity
        else:
            rows, masses = evenly_by_weight(part.shares, _ROWS_MEASURED)
            sparsity = self.around(self.metric(part.points[rows])).sparsity
            self.usual_sparsity = weighted_quantiles(sparsity, masses, _DENSE_SHARE)

    def around(self, places: Floats) -> Neighbourhoods:
        """Look around places in the metric's coordinates."""
        return self.nodes.around(places)

    def rarity(self, sparsity: Floats) -> Floats:
        """Return the log of the usual density over the density here."""
        return self.fit.manifold.dim * (sparsity - self.usual_sparsity)

    def table(self, values: Floats) -> Floats:
        """Turn values on the part's points into smooth values on the nodes."""
        table, near = self.nodes.means(values), self.around(self.nodes.centers)
        for _ in range(_PASSES):
            table = near.average(table)
        return table


class Penalty:
    """What is added to the logit of a place that is empty, or remote from the median.

    A place is empty where the density is `empty` times below the usual one.
    """

    def __init__(self, landscape: Landscape, median: Floats, empty: float) -> None:
        self._landscape, self._empty = landscape, np.log(empty)
        self._median = landscape.metric(median[None])
        #: The log distance of each of the part's points from the median.
        self.row_radii = self.radii(landscape.metric(landscape.part.points))
        usual = weighted_quantiles(self.row_radii, landscape.part.shares, _DENSE_SHARE)
        self._remote = max(usual, landscape.usual_sparsity) + np.log(_REMOTE)

    def radii(self, places: Floats) -> Floats:
        """Return the log distance from the median."""
        offsets = places - self._median
        return np.log(np.einsum("ij,ij->i", offsets, offsets) + 1e-28) / 2

    def __call__(self, near: Neighbourhoods, radii: Floats) -> Floats:
        # The median counts as data, however few rows are around it.
        emptiness = self._landscape.rarity(np.minimum(near.sparsity, radii)) - self._empty
        return _STEEPNESS * (emptiness.clip(0) ** 2 + (radii - self._remote).clip(0))
