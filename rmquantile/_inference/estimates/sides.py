"""Whether a centre is clear, and which places lie on the wrong side of the rows.

Pulls also balance on the far side and, among several modes, behind a *ridge*: a place on the way
from the centre where they pull clearly back towards it.
"""

from functools import cached_property

import numpy as np

from ..._base import Bools, Floats
from ..flips import flip_pvalues
from ..pool import closeness, from_tangents, tangents
from .field import Field
from .roots import is_wide

# A ridge before a place is looked for at these shares of the way.
_BEFORE = np.array([1, 2, 4, 6]) / 8
# Other centres are looked for at these shares of the way to the rival, and to so many rows. With
# more than so many numbers in all the rows are fewer, since only the rival can then be as good.
_ALONG, _ROWS, _NUMBERS = np.arange(1, 11) / 10, 10, 200_000
# A ridge has a p-value below this, and below this share of that of the place behind it.
_RIDGE, _DIP = 0.05, 0.25
# A smaller doubt is none.
_SURE = 1e-9


class Sides:
    """The tests of a centre against distant places. The `rival` is the next best root."""

    def __init__(self, field: Field, rival: Floats) -> None:
        self._field, self._rival, self.manifold = field, rival, field.manifold
        #: No p-value is smaller, since n units have 2ⁿ⁻¹ reflections.
        self.least_pvalue = 2.0 ** (1 - field.units.count)

    @cached_property
    def doubts(self) -> Floats:
        """For each factor, the p-value of the null that the rows have no clear centre in it.

        The centre is clear if the rows lean towards it more than uniform ones would, if the places
        halfway to the far side are rejected, as in Fieller's interval, and if no distant place is
        as good. A girdle fails the second test, and modes of equal mass the third.
        """
        return np.max([self._uniform(), self._halfway(), self._as_good()], axis=0)

    @property
    def too_few(self) -> bool:
        """Whether the units are too few to reject a far place more firmly, whatever they show."""
        return bool(self.doubts.max() < 2 * self.least_pvalue)

    @cached_property
    def wide(self) -> Bools:
        """Which factors may have a second centre."""
        return is_wide(self._field.pulls, self.manifold.pole)

    def pvalues(self, centers: Floats) -> Floats:
        """Return the p-value of the test that each place is on the right side of the rows."""
        manifold = self.manifold
        pvalues = 1.0 * (manifold.factor_distances(centers, manifold.pole) < self._field.near_side)
        ridges = self._ridges(self._field.homeward(self._ways(centers, _BEFORE)))
        pvalues *= ridges.reshape(len(_BEFORE), *pvalues.shape).min(axis=0)
        return np.maximum(pvalues, self.doubts).min(axis=1).clip(self.least_pvalue)

    def _uniform(self) -> Floats:
        from scipy.special import chdtrc

        manifold, units = self.manifold, self._field.units
        leans = units.weights @ closeness(manifold, self._field.pulls.points, manifold.pole)
        leans = np.maximum(leans / units.weights.sum(), 0) ** 2 * units.size
        pairs = zip(manifold.factors, leans, strict=True)
        return np.array(
            [chdtrc(f.dim + 1, lean * f.harmonic_count(1)) if f.compact else 0 for f, lean in pairs]
        )

    def _halfway(self) -> Floats:
        field, pvalues = self._field, np.empty(len(self.manifold.factors))
        widest = field.axes[0][self.manifold.tangent_firsts].T @ field.near_side
        places = from_tangents(self.manifold, np.outer([-1, 1], widest))
        sums = field.units.sums(field.pulls(places)).swapaxes(0, 1)
        for batch in self.manifold.batches:
            own = np.moveaxis(batch.take(sums), 2, 1)
            pvalues[batch.members] = flip_pvalues(own, batch.factor.dim).max(axis=0)
        return pvalues

    def _as_good(self) -> Floats:
        """Return the p-value of the best place that is far, or behind a ridge.

        It is rejected if the rows pull it back to the centre, or if its dispersion is higher.
        """
        from scipy.special import chdtrc

        manifold, field = self.manifold, self._field
        if not self.wide.any():
            return np.zeros(len(self.wide))
        count = min(_ROWS, _NUMBERS // (len(_ALONG) * field.cost))
        ends = np.vstack([self._rival, field.pulls.outwards(manifold.pole, count)])
        places = self._ways(ends, _ALONG)
        homeward = field.homeward(places).reshape(len(_ALONG), len(ends), -1)
        pvalues = chdtrc(1, homeward.clip(0) ** 2)
        ridges = np.minimum.accumulate(self._ridges(homeward))
        distant = (ridges < np.minimum(_RIDGE, _DIP * pvalues)).reshape(len(places), -1)
        distant |= manifold.factor_distances(places, manifold.pole) >= field.near_side
        pvalues = pvalues.reshape(distant.shape) * distant * self.wide
        open_ = np.any(pvalues > _SURE, axis=1)
        return np.minimum(pvalues[open_], self._no_worse(places[open_])).max(axis=0, initial=0)

    def _ways(self, ends: Floats, shares: Floats) -> Floats:
        steps = shares[:, None, None] * tangents(self.manifold, ends)
        return from_tangents(self.manifold, steps.reshape(-1, self.manifold.dim))

    def _ridges(self, homeward: Floats) -> Floats:
        """With χ²'s degrees of freedom, this rejects no place that Hotelling's statistic keeps."""
        from scipy.special import chdtrc

        return chdtrc(self.manifold.dim, homeward.clip(0) ** 2)

    def _no_worse(self, places: Floats) -> Floats:
        """Return each factor's p-value for a dispersion as low at each place as at the centre.

        It is two-sided, since the centre was chosen as the lower.
        """
        from scipy.special import stdtr

        units, df = self._field.units, max(self._field.units.count - 1, 1)
        terms = self._field.pulls.dispersions(np.vstack([self.manifold.pole, places]))
        gaps = terms - terms[:, :1]
        excess = np.average(gaps, 0, units.weights)
        errors = np.sqrt(np.sum(units.sums(gaps - excess) ** 2, axis=0) * units.count / df)
        return 2 * stdtr(df, -excess.clip(0) * units.weights.sum() / (errors + 1e-100))[1:]
