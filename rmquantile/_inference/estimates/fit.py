"""A fitted centre: the p-value of every other place, and each row's influence on it."""

from functools import cache, cached_property

import numpy as np

from ..._base import Floats, oblique
from ..._geometry import Factor, Manifold, Points
from ..._ranking import Frame, origin_and_scale
from ..designs import Design
from ..flips import flip_pvalues
from ..pool import from_tangents, tangents
from .cells import Slack, spread_in_cells
from .pulls import Pulls

# Slopes are secants over about two standard errors: this many of the mean pull's.
_SECANT = 3
# So many axes of a factor get a secant of their own, and the others share one.
_PROBED = 3
# Every row of a frame lies this near on a real factor, or counts as if it did.
_FAR = 1e4
# Pulls are computed in blocks of about this many numbers.
_BLOCK = 200_000


class CenterFit:
    """The centre of complete rows. It is the pole of the `frame`, but for rounding."""

    def __init__(self, y: Points, kind: str, design: Design, weights: Floats | None = None) -> None:
        self.manifold = manifold = y.manifold
        given = np.ones(len(y)) if weights is None else weights
        # The order depends on the values and the design alone.
        self.order = np.lexsort([given, design.keys, y.vectors.round(9) @ oblique(manifold.width)])
        y, given, design = y[self.order], given[self.order], design.take(self.order)
        origin, scale = origin_and_scale(manifold, y.vectors, given / given.sum())
        scaling = Frame(np.eye(manifold.width), None, origin, scale)
        points = scaling.apply(spread_in_cells(y))

        root = (pulls := Pulls(manifold, points, given, kind)).balance()
        self.units = design.units(lambda: pulls(root[None])[:, 0]).weighted(given)
        weights = self.units.weights
        if np.ptp(weights / given) > 1e-9 * np.max(weights / given):
            root = Pulls(manifold, points, weights, kind).balance()
        self.estimate = scaling.invert(root)
        if kind != "ranks" and np.any(y.resolution):
            recorded = Pulls(manifold, scaling.apply(y.vectors), weights, kind)
            self.estimate = scaling.invert(recorded.balance())

        origin = scaling.invert(root) * ~np.isfinite(manifold.diameters)[manifold.column_factors]
        self.frame = Frame(scaling.axes, None, origin, scale).turned_to(manifold, root)
        self._pulls = Pulls(manifold, self.frame.apply(scaling.invert(points)), weights, kind)
        self._slack = Slack.of(y, self.frame, self.estimate)
        #: How far the near side reaches in each factor: halfway to the far side.
        self.near_side = np.minimum(manifold.diameters / 2, _FAR)

    def sums(self, centers: Floats) -> Floats:
        """Return the units' sums of pulls about places of the frame: centres × units × columns."""
        if self._slack.widths.any():
            moved = self._slack.taken_up(tangents(self.manifold, centers))
            centers = from_tangents(self.manifold, moved)
        return self._sums(centers)

    def pvalues(self, centers: Floats) -> Floats:
        """Return the p-value of the test that the pulls balance at each place."""
        blocks = np.array_split(
            centers, 1 + min(len(centers) * self.cost // _BLOCK, len(centers) - 1)
        )
        return np.concatenate([flip_pvalues(self.sums(c), self.manifold.dim) for c in blocks])

    @property
    def cost(self) -> int:
        """The count of numbers that one p-value reads."""
        return self._pulls.points.size

    @property
    def hidden(self) -> Floats:
        """The steps from the estimate by which rounding alone could have moved the centre."""
        return self._slack.widths[:, None] * self._slack.steps

    @cached_property
    def doubts(self) -> Floats:
        """For each factor, the p-value of the null that the rows have no clear centre in it.

        The centre is clear if the rows lean towards it more than uniform ones would, and if the
        places halfway to the far side are rejected, as in Fieller's interval. A girdle fails that.
        """
        from scipy.special import chdtrc

        manifold = self.manifold
        widest = self._axes[0][self._firsts] * self.near_side[:, None]
        sums = self._sums(from_tangents(manifold, np.outer([-1, 1], widest.sum(axis=0))))
        distances = manifold.factor_distances(self._pulls.points, manifold.pole)
        doubts = np.empty(len(manifold.factors))
        for batch in manifold.batches:
            factor, members = batch.factor, batch.members
            own = flip_pvalues(np.moveaxis(batch.take(sums), 2, 1), factor.dim).max(axis=0)
            if factor.compact:
                mean, variance = _uniform_closeness(factor)
                closeness = np.average(
                    _closeness(factor, distances[:, members]), 0, self.units.weights
                )
                lean = np.maximum(closeness - mean, 0) ** 2 * self.units.size / variance
                own = np.maximum(own, chdtrc(factor.dim + 1, lean))
            doubts[members] = own
        return doubts

    @cached_property
    def influence(self) -> Floats:
        """Each row's share of the centre's error, in the frame's tangent coordinates.

        It is the row's pull over the slope of the total pull, along each principal axis.
        """
        manifold, weights = self.manifold, self.units.weights
        axes, errors = self._axes
        factors = np.repeat(np.arange(len(manifold.dims)), manifold.dims)
        probes = np.minimum(np.arange(manifold.dim) - self._firsts[factors], _PROBED)
        shared = np.where(probes < _PROBED, 1, np.subtract(manifold.dims, _PROBED)[factors])
        steps = np.minimum(_SECANT * errors, self.near_side[factors] / 2) / np.sqrt(shared)
        moves = (np.arange(probes.max() + 1)[:, None] == probes) * steps @ axes
        centers = from_tangents(manifold, np.vstack([-moves, moves]))
        totals = np.vstack([self._sums(center[None]).sum(axis=1) for center in centers])
        before, after = np.split(totals[:, manifold.pole == 0] @ axes.T, 2)
        falls = (before - after)[probes, np.arange(manifold.dim)]
        slopes = np.maximum(falls / (2 * steps + 1e-300), 1e-6 * weights.sum())
        return (weights[:, None] * self._at_pole @ axes.T / slopes) @ axes

    @cached_property
    def covariance(self) -> Floats:
        """The covariance of the centre, in the same coordinates."""
        sums = self.units.sums(self.influence / self.units.weights[:, None])
        return sums.T @ sums * self.units.count / max(self.units.count - 1, 1)

    def _sums(self, centers: Floats) -> Floats:
        return self.units.sums(self._pulls(centers)).swapaxes(0, 1)

    @cached_property
    def _at_pole(self) -> Floats:
        return self._pulls(self.manifold.pole[None])[:, 0, self.manifold.pole == 0]

    @cached_property
    def _firsts(self) -> np.ndarray:
        """The first tangent coordinate of each factor."""
        return np.cumsum([0, *self.manifold.dims[:-1]])

    @cached_property
    def _axes(self) -> tuple[Floats, Floats]:
        """Each factor's principal axes of the pulls, widest first, and the mean pull's errors."""
        from scipy.linalg import block_diag

        parts = np.split(self.units.sums(self._at_pole), self._firsts[1:], axis=1)
        values, axes = zip(*(np.linalg.eigh(part.T @ part) for part in parts), strict=True)
        errors = np.sqrt(np.concatenate([v[::-1] for v in values]).clip(0))
        return block_diag(*(a.T[::-1] for a in axes)), errors / self.units.weights.sum()


def _closeness(factor: Factor, distances: Floats) -> Floats:
    return np.cos(np.pi * distances / factor.diameter)


@cache
def _uniform_closeness(factor: Factor) -> tuple[float, float]:
    closeness = _closeness(factor, factor.distance(Manifold([factor]).lattice(512), factor.pole))
    return float(closeness.mean()), float(closeness.var())
