"""How far a place is from the data, and averages over the data around it."""

from typing import NamedTuple

import numpy as np

from .._base import Floats, Ints, Nearby, even_cells, group_means, group_sums, taper
from .metric import Metric
from .sample import Sample

# Points are merged where they differ by less, so no distance that matters is shorter.
_SHORTEST = 1e-14
# Half of the searched nodes fill a neighbourhood on average, and this share nearly always does.
_USUALLY = 0.65


class Neighbourhoods(NamedTuple):
    """For each of some places: its sparsity, and the nodes around it with weights that add to 1."""

    sparsity: Floats
    nodes: Ints
    weights: Floats

    def average(self, values: Floats) -> Floats:
        """Average a table that has a row for each node."""
        return np.einsum("ij,ijk->ik", self.weights, values.take(self.nodes, axis=0))


class Nodes:
    """A sample gathered into nodes of about equal mass, which bounds the cost of a search.

    The squared distance from a place to a node is the mean of those to the node's points. A
    neighbourhood holds the share `mass` of the sample. A search finds `searched` nodes, and on
    average half of them hold that mass.
    """

    def __init__(self, metric: Metric, sample: Sample, mass: float, searched: int) -> None:
        self._shares, self._mass, self._searched = sample.shares, mass, searched
        self.places = places = metric(sample.points)
        self.cells = even_cells(places, self._shares, round(searched / 2 / mass))
        self._masses = group_sums(self.cells, self._shares)
        # Any so many nodes fill a neighbourhood, even if one of them is left out.
        self._enough = min(int(np.sort(self._masses).cumsum().searchsorted(mass)) + 3, searched)
        self.centers = self.means(places)
        variances = self.means(np.sum((places - self.centers[self.cells]) ** 2, axis=1))
        # One more coordinate, in which every query is 0, adds the variance to a squared distance.
        self._search = Nearby(np.column_stack([self.centers, np.sqrt(variances)]))

    def means(self, values: Floats) -> Floats:
        """Return each node's mean of values on the points."""
        return group_means(self.cells, self._shares, values)

    def sparsity(self, places: Floats, without: Ints | None = None, slack: float = 0) -> Floats:
        """Return the sparsity of places, which are in the metric's coordinates.

        With r(u) the radius of the ball that holds the share u of a neighbourhood, it is the
        integral of 6 u (1 − u) log r(u). Times the dimension it estimates minus the log density,
        up to a constant. `without` names one point to leave out for each place. `slack` is that of
        the search.
        """
        count = min(round(_USUALLY * self._searched), self._enough)
        distances, _, masses, radius = self._nearest(places, without, count, slack)
        sparsity = self._integral(distances, masses, radius)
        if count < self._enough and (short := masses[:, :-1].sum(axis=1) < self._mass).any():
            without = None if without is None else without[short]
            distances, _, masses, radius = self._nearest(
                places[short], without, self._enough, slack
            )
            sparsity[short] = self._integral(distances, masses, radius)
        return sparsity

    def around(self, places: Floats, without: Ints | None = None) -> Neighbourhoods:
        """Return the sparsity with the nodes around each place."""
        distances, nodes, masses, radius = self._nearest(places, without, self._searched)
        # The cap keeps a heavy row from drowning its neighbours.
        weights = np.minimum(masses, self._mass) * taper(distances, radius)
        sparsity = self._integral(distances, masses, radius)
        return Neighbourhoods(sparsity, nodes, weights / weights.sum(axis=1, keepdims=True))

    def _nearest(
        self, places: Floats, without: Ints | None, count: int, slack: float = 0
    ) -> tuple[Floats, Ints, Floats, Floats]:
        """Return the distances, numbers and masses of the nearest nodes, and a radius past them."""
        queries = np.column_stack([places, np.zeros(len(places))])
        distances, nodes, radius = self._search.around(queries, count, slack)
        masses = self._masses.take(nodes)
        if without is not None:
            own = (nodes == self.cells[without, None]) * self._shares[without, None]
            gaps = np.sum((places - self.places[without]) ** 2, axis=1, keepdims=True)
            sums, masses = masses * distances**2 - own * gaps, masses - own
            left = masses > 1e-9 * own
            squares = np.divide(sums.clip(0), masses, where=left, out=np.full_like(sums, np.inf))
            distances = np.minimum(np.sqrt(squares), radius)
            masses /= 1 - self._shares[without, None] * (1 - 1e-9)
            order = np.argsort(distances, axis=1)
            nodes = np.take_along_axis(nodes, order, 1)
            distances, masses = (np.take_along_axis(a, order, 1) for a in (distances, masses))
        return distances, nodes, masses, radius

    def _integral(self, distances: Floats, masses: Floats, radius: Floats) -> Floats:
        # The first step of this sum is left out. The nearest node thus counts as being as far as
        # the second, and a row cannot vouch for its own place.
        logs = np.log(np.hstack([distances[:, 1:], radius]) + _SHORTEST)
        lacking = np.maximum(1 - masses.cumsum(axis=1)[:, 1:] / self._mass, 0)
        steps = np.einsum("ij,ij->i", lacking**2 * (3 - 2 * lacking), np.diff(logs))
        return logs[:, 0] + steps
