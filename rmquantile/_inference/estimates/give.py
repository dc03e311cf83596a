"""How a centre gives under a force, and so what each row adds to its error."""

from functools import cached_property

import numpy as np

from ..._base import Floats
from ..pool import from_tangents, tangents
from .field import Field
from .roots import dragged

# The centre is dragged with so many standard errors of the mean pull, but with no more than this
# share of what the rows could hold against it.
_DRAG, _STRONGEST = 1.7, 0.75
# So many axes of a factor get a force of their own, and the others share one.
_PROBED = 3


class Give:
    """Forces and steps are both in the tangent coordinates of the frame's pole."""

    def __init__(self, field: Field) -> None:
        self._field, self._units = field, field.units

    @cached_property
    def influence(self) -> Floats:
        """Each row's share of the centre's error.

        It is the row's pull, times the way that the centre gives when it is dragged. That need not
        be the way of the force, as in the valley between two modes.
        """
        field, shares = self._field, self._units.weights / self._units.weights.sum()
        (axes, errors), dims = field.axes, np.array(field.manifold.dims)
        own, factors = field.at_pole @ axes.T, np.repeat(np.arange(len(dims)), dims)
        probes = np.minimum(
            np.arange(len(factors)) - field.manifold.tangent_firsts[factors], _PROBED
        )
        forces = np.minimum(_DRAG * errors, _STRONGEST * shares @ np.abs(own)) + 1e-100
        forces = (np.arange(probes.max() + 1)[:, None] == probes) * forces
        forces[_PROBED:] /= np.sqrt(np.maximum(dims - _PROBED, 1))[factors]
        sizes = self._sizes(forces)
        moves = self._dragged(np.vstack([forces, -forces]) @ axes) @ axes.T
        moves = np.subtract(*np.split(moves, 2)) / (2 * sizes[:, factors])
        # The axes that share a force give alike, and only along themselves.
        alike = field.manifold.factor_sums(moves[-1] * forces[-1]) / sizes[-1]
        gives, shared = moves[probes] * (factors[:, None] == factors), probes == _PROBED
        gives[shared] = gives.T[shared]
        gives[np.ix_(shared, shared)] = np.diag(alike[factors][shared])
        return shares[:, None] * own @ gives @ axes

    @cached_property
    def covariance(self) -> Floats:
        """The covariance of the centre."""
        errors = self._units.sums(self.influence / self._units.weights[:, None])
        return errors.T @ errors * self._units.count / max(self._units.count - 1, 1)

    def _sizes(self, forces: Floats) -> Floats:
        return self._field.manifold.factor_lengths(forces) + 1e-150

    def _dragged(self, forces: Floats) -> Floats:
        field, manifold, sizes = self._field, self._field.manifold, self._sizes(forces)
        ways = forces * np.repeat(field.near_side / sizes, manifold.dims, axis=1)
        ends = dragged(field.pulls, manifold.pole, from_tangents(manifold, ways), sizes)
        return tangents(manifold, ends)
