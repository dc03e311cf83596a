"""The data around a place: the mean of their levels and images, and whether the place is empty."""

from functools import cached_property

import numpy as np

from .._base import Floats, Ints, evenly_by_weight, weighted_quantiles
from .._regions import Folds, Neighbourhoods, Nodes, Sample
from .fit import Fit
from .modes import majority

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
# A place is remote if it is this many times as far from the median as a majority of the rows. The
# 95% point of an exponential law is not.
_REMOTE = 4.0
# A normal law in two dimensions has a twentieth of its mass where the density is this much lower.
EMPTY = 5.0
# The odds grow twenty-fold where a place is e times emptier or more remote than these limits.
_STEEPNESS = 3.0


class Landscape:
    """A sample, gathered into nodes."""

    def __init__(self, fit: Fit, sample: Sample) -> None:
        self.fit, self.sample, self.folds = fit, sample, Folds(fit.manifold, sample)
        self.metric, size = self.folds.metric, sample.size
        count = max(size ** max(2 / (fit.manifold.dim + 3), _LEAST_POWER), _FEWEST)
        mass = min(count / size, 1)
        self.nodes = Nodes(self.metric, sample, mass, _SEARCHED)
        self._stretched = self.folds.sparsities(mass)
        rows, masses = evenly_by_weight(sample.shares, _ROWS_MEASURED)
        sparsity = self.nodes.sparsity(self.nodes.places[rows])
        self.usual_sparsity: float = weighted_quantiles(sparsity, masses, _DENSE_SHARE)

    def around(self, places: Floats, without: Ints | None = None) -> Neighbourhoods:
        """Look around places in the metric's coordinates, each without one point if given."""
        near = self.nodes.around(places, without)
        if without is None:
            return near
        return near._replace(sparsity=near.sparsity + self._stretched[without])

    def rarity(self, sparsity: Floats) -> Floats:
        """Return the log of the usual density over the density here."""
        return self.fit.manifold.dim * (sparsity - self.usual_sparsity)

    def smoothed(self, table: Floats) -> Floats:
        """Average a table that has a row for each node over the nodes' neighbourhoods."""
        for _ in range(_PASSES):
            table = self._around_nodes.average(table)
        return table

    @cached_property
    def _around_nodes(self) -> Neighbourhoods:
        return self.around(self.nodes.centers)


class Penalty:
    """0 for most of a clean sample, and more where a place is empty, or remote from the median."""

    def __init__(self, landscape: Landscape) -> None:
        self._landscape, self._median = landscape, landscape.metric(landscape.fit.median[None])
        #: The log distance of each of the sample's points from the median.
        self.row_radii = self.radii(landscape.nodes.places)
        share = majority(landscape.sample.size)
        usual = weighted_quantiles(self.row_radii, landscape.sample.shares, share)
        self._remote = max(usual, landscape.usual_sparsity) + np.log(_REMOTE)

    def radii(self, places: Floats) -> Floats:
        """Return the log distance from the median."""
        offsets = places - self._median
        return np.log(np.einsum("ij,ij->i", offsets, offsets) + 1e-28) / 2

    def __call__(self, near: Neighbourhoods, radii: Floats) -> Floats:
        # The median counts as data, however few rows are around it.
        emptiness = self._landscape.rarity(np.minimum(near.sparsity, radii)) - np.log(EMPTY)
        return _STEEPNESS * (emptiness.clip(0) ** 2 + (radii - self._remote).clip(0))


def with_odds(logits: Floats, penalty: Floats, power: float = 1) -> Floats:
    """Return the logits after (exp(penalty) − 1) ** power is added to their odds."""
    penalty = np.maximum(penalty, 1e-100)
    return np.logaddexp(logits, power * (penalty + np.log(-np.expm1(-penalty))))
