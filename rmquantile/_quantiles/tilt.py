"""The slope of the levels across a band of data that is thinner than a neighbourhood."""

import numpy as np

from .._base import Floats
from .._regions import Neighbourhoods
from .landscape import Landscape

# A slope counts if it explains this variance of the values, which is an eighth of that of uniform
# levels, and in full from twice as much. Where a mean can follow the levels it explains far less.
_TELLING = 0.01
# An axis with less than this share of a neighbourhood's variance has no slope.
_RIDGE = 1e-5


class Tilt:
    """What a local linear fit of values on the sample's points adds to their local mean.

    The transport spreads a thin girdle's width over the whole sphere, so all levels occur within
    one neighbourhood. No linear metric makes a curved band round, and a mean would blur them.
    """

    def __init__(self, landscape: Landscape, values: Floats) -> None:
        nodes = landscape.nodes
        both = np.column_stack([nodes.places, values])
        sums = [nodes.means(both), *(nodes.means(both * column[:, None]) for column in both.T)]
        moments = landscape.smoothed(np.hstack(sums)).reshape(len(nodes.centers), len(sums), -1)
        means = moments[:, 0]
        covariances = moments[:, 1:] - means[:, :, None] * means[:, None]
        spreads, joint = covariances[:, :-1, :-1], covariances[:, :-1, -1]
        # The second term is above the rounding error of the moments.
        ridges = _RIDGE * np.einsum("ijj->i", spreads) + 1e-13 * np.sum(means**2, axis=1) + 1e-100
        spreads = spreads + ridges[:, None, None] * np.eye(joint.shape[1])
        slopes = np.linalg.solve(spreads, joint[..., None])[..., 0]
        slopes *= (np.sum(slopes * joint, axis=1, keepdims=True) / _TELLING - 1).clip(0, 1)
        self._planes = np.column_stack([slopes, -np.sum(slopes * means[:, :-1], axis=1)])

    def __bool__(self) -> bool:
        """Return whether any neighbourhood has a slope."""
        return bool(self._planes.any())

    def __call__(self, near: Neighbourhoods, places: Floats) -> Floats:
        planes = near.average(self._planes)
        return np.einsum("ij,ij->i", planes[:, :-1], places) + planes[:, -1]
