"""The space of the covariates, in which real ones count in standard deviations."""

from functools import cached_property

import numpy as np

from .._base import Floats
from .._geometry import Line, Manifold, Points
from .._ranking import find_frame
from .covariates import Covariates


class Ruler:
    """Turns covariates into *places*: points of a product with one factor for each covariate.

    Attributes
    ----------
    manifold : Manifold
    units : ndarray
        For each covariate, its standard deviation if it is real, and otherwise 1.
    """

    def __init__(self, x: Covariates) -> None:
        self.manifold = manifold = Manifold(
            part.manifold.factors[0] if isinstance(part, Points) else Line() for part in x.parts
        )
        self._x, real = x, manifold.real_columns
        # Sorting makes the sums, down to their rounding, independent of the order of the rows.
        ordered = np.sort(x.table[:, real], axis=0)
        medians = ordered[len(ordered) // 2]
        deviations = (ordered - medians).std(axis=0)
        self._origin, self.units = np.zeros(manifold.width), np.ones(len(x.parts))
        self._origin[real] = medians
        # For a constant column, any other value is far away.
        self.units[manifold.column_factors[real]] = np.where(
            deviations > 0, deviations, 1e-9 * (abs(medians) + 1)
        )

    def places(self, x: Covariates) -> Floats:
        """Return the rows as points of `manifold`."""
        units = self.units[self.manifold.column_factors]
        return ((x.table - self._origin) / units).clip(-1e100, 1e100)

    def squares(self, a: Floats, b: Floats) -> Floats:
        """Return each covariate's squared distance between places, along a new first axis."""
        return np.moveaxis(self.manifold.factor_distances(a, b) ** 2, -1, 0)

    def embed(self, places: Floats, radii: Floats | None = None) -> Floats:
        """Return Euclidean coordinates, in which north plays no part.

        With `radii`, each covariate is measured in its own radius.
        """
        coordinates = self.manifold.embed(places @ self._axes)
        return coordinates if radii is None else coordinates / radii[self.manifold.embedded_factors]

    @cached_property
    def _axes(self) -> Floats:
        """Each direction's own frame. Covariates keep their order, since bandwidths differ."""
        manifold = self.manifold
        distinct, axes = manifold.ties(self.places(self._x)).vectors, np.eye(manifold.width)
        for factor, s in zip(manifold.factors, manifold.slices, strict=True):
            if factor.compact:
                axes[s, s] = find_frame(Manifold([factor]), distinct[:, s]).axes
        return axes
