"""The median as one point: the middle of the rows that the plan sends close to the pole."""

from typing import NamedTuple

import numpy as np

from .._base import Floats, Ints, evenly_by_weight, taper
from .._geometry import Manifold

# Enough starts and rows to find the cluster that holds most of the central weight.
_STARTS, _ROWS = 32, 500
# Of four modes, one holds at least this share of the weight.
_CORE = 0.25
# In units of the core's radius: a window that covers a normal cluster but stops short of others,
# and the distance within which rows pull as they would on a mean, which steadies the steps.
WINDOW, _SOFT = 8.0, 0.3
# Within so many radii lies most of a core's own cluster.
_CLUSTER = WINDOW / 2
_STEPS, _TOLERANCE = 50, 0.003
# Where the loss has no curvature, one row's absence is taken to move the median as if it had this
# share of a mean's, which is about what chance leaves along a girdle of some hundred rows; and
# never by more than twice that row's distance.
_FLATTEST, _LONGEST = 0.06, 2.0
# Curvature is measured in so many directions, over about as many radians as one row moves the
# median of a small diffuse sample.
_WAYS, _STRIDE = 12, 0.3
# A row this near the median, in radii, has no direction from it.
_STILL = 1e-6


def central_weights(levels: Floats, size: float, dim: int) -> Floats:
    """Return the weight (1 − (τ / h)²)² of each level τ up to h = dim / ∛n.

    h falls to 0 as the sample grows, so the median tends to Q(pole). In many dimensions no row is
    near the centre, and h is so large that all rows count alike.
    """
    return taper(levels, dim * size ** (-1 / 3))


def best_cores(costs: Floats, masses: Floats) -> tuple[Ints, Floats]:
    """Return the core's start and radius for each row of `masses`, given each start's costs."""
    order = np.argsort(costs, axis=1)
    last = (masses[:, order].cumsum(axis=2) < _CORE - 1e-9).sum(axis=2)
    last = np.maximum(last, min(2, costs.shape[1] - 1))
    radii = np.sqrt(2 * np.take_along_axis(costs, order, 1)[np.arange(len(costs)), last])
    radii += 1e-14
    held = np.einsum("ij,ikj->ik", masses, 2 * costs <= (_CLUSTER * radii[..., None]) ** 2)
    losses = radii / (held + 1e-100)
    best = np.argmax(losses <= losses.min(axis=1, keepdims=True) * (1 + 1e-6), axis=1)
    return best, radii[np.arange(len(best)), best]


class Core(NamedTuple):
    """A ball around a row that holds a quarter of the weight, and three rows.

    Of all such it has the least radius for the weight of its cluster. The smallest alone could be a
    clump of strays: in many dimensions every ball within a cluster is about as wide as the whole.
    """

    center: Floats
    radius: float

    @classmethod
    def of(cls, manifold: Manifold, points: Floats, weights: Floats) -> "Core":
        """Search among some of the rows."""
        starts = points[evenly_by_weight(weights, _STARTS)[0]]
        rows, masses = evenly_by_weight(weights, _ROWS)
        costs = manifold.cost_matrix(starts, points[rows])
        (best,), (radius,) = best_cores(costs, masses[None])
        return cls(starts[best], radius)

    def pulls(self, manifold: Manifold, points: Floats, at: Floats) -> tuple[Floats, Floats]:
        """Return the tangents from a place to the rows, and their weights in Weiszfeld's step."""
        tangents = manifold.log(at, points)
        distances = np.linalg.norm(tangents, axis=1) / self.radius
        return tangents, taper(distances, WINDOW) / np.hypot(distances, _SOFT)

    def steps_without(
        self,
        manifold: Manifold,
        points: Floats,
        weights: Floats,
        median: Floats,
        rows: Ints,
        removed: Floats,
    ) -> Floats:
        """Return Newton's step from the median, if each of these rows loses some weight.

        A row at the offset u with the pull p(‖u‖) gives the loss the curvature p + p′ ‖u‖ along u,
        and p κ across it, where κ is that of its cost. The first is nearly 0, and so is κ at a
        right angle. So along a girdle, and every way in a diffuse sample, the loss is flat: the
        median is where rows happen to be many, and each row holds it in place.
        """
        tangents, pulls = self.pulls(manifold, points, median)
        some, masses = evenly_by_weight(weights * pulls, _ROWS)
        offsets = tangents[some] / self.radius
        squares = np.einsum("ij,ij->i", offsets, offsets)
        along = 1 - squares / (squares + _SOFT**2) - 4 * squares / (WINDOW**2 - squares).clip(1e-9)
        across = _curvatures_across(manifold, points[some], median)
        excess = masses * (along - across) / (squares + _STILL**2)
        # The curvature is `across` in all directions that the offsets do not span.
        basis, spanned = np.linalg.qr(offsets.T)
        values, axes = np.linalg.eigh((spanned * excess) @ spanned.T)
        axes, own = basis @ axes, tangents[rows]
        gives = 1 / np.maximum(masses @ across + np.append(values, 0), _FLATTEST)
        steps = gives[-1] * own + (own @ axes * (gives[:-1] - gives[-1])) @ axes.T
        steps *= (removed * pulls[rows] / (weights @ pulls))[:, None]
        lengths, most = np.linalg.norm(steps, axis=1), _LONGEST * np.linalg.norm(own, axis=1)
        return -steps * np.minimum(most / (lengths + 1e-300), 1)[:, None]

    def median(self, manifold: Manifold, points: Floats, weights: Floats) -> Floats:
        """Return the weighted geodesic median of the rows around the core, by Weiszfeld's steps."""
        used = weights > 1e-15 * weights.max()
        points, weights, median = points[used], weights[used], self.center
        for _ in range(_STEPS):
            tangents, pull = self.pulls(manifold, points, median)
            pull *= weights
            step = pull @ tangents / pull.sum()
            median = manifold.normalize(manifold.exp(median, step))
            if np.linalg.norm(step) < _TOLERANCE * self.radius:
                break
        # The middle of a ring of rows is empty.
        return median if np.linalg.norm(tangents, axis=1).min() < self.radius else self.center


def _curvatures_across(manifold: Manifold, points: Floats, at: Floats) -> Floats:
    """Return each row's cost's curvature at a place, across the way to that row.

    It is 1 in a flat space, and θ cot θ at the angle θ on a sphere. Second differences also see
    the rows that a step brings nearer the other way round, which make it less still.
    """
    ways = manifold.log(at, manifold.uniform(_WAYS, 0))
    steps = _STRIDE * ways / np.linalg.norm(ways, axis=1, keepdims=True)
    places = np.vstack([at, manifold.exp(at, np.vstack([steps, -steps]))])
    costs = manifold.cost_matrix(places, points)
    mean = 2 * (costs[1:].mean(axis=0) - costs[0]) / _STRIDE**2
    return (manifold.dim * mean - 1) / (manifold.dim - 1)
