"""A fitted centre: the p-value of every other place, and each row's influence on it."""

from functools import cached_property

import numpy as np

from ..._base import Floats, oblique
from ..._geometry import Points
from ..._ranking import Frame, origin_and_scale
from ..designs import Design
from ..flips import flip_pvalues
from ..pool import closeness, from_tangents, tangents
from .cells import Slack, spread_in_cells
from .pulls import Pulls
from .roots import dragged, roots

# The centre is dragged with so many standard errors of the mean pull, but with no more than this
# share of what the rows could hold against it.
_DRAG, _STRONGEST = 1.7, 0.75
# So many axes of a factor get a force of their own, and the others share one.
_PROBED = 3
# Every row of a frame lies this near on a real factor, or counts as if it did.
_FAR = 1e4
# Pulls are computed in blocks of about this many numbers.
_BLOCK = 200_000
# A rival lies outside the region if a place at one of these shares of the way has so low a p-value.
_BETWEEN, _SEPARATED = np.arange(1, 6) / 6, 0.05
# Of so many evenly spaced rows, those on the far side are tried as centres too.
_FAR_ROWS = 10
# Within a tight mode pulls swing from row to row, so they are also read a little before it.
_BEFORE = 0.8, 1
# A smaller doubt is none.
_SURE = 1e-9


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

        root, rival = roots(pulls := Pulls(manifold, points, given, kind))
        self.units = design.units(lambda: pulls(root[None])[:, 0]).weighted(given)
        weights = self.units.weights
        if np.ptp(weights / given) > 1e-9 * np.max(weights / given):
            root, rival = roots(Pulls(manifold, points, weights, kind))
        self.estimate = scaling.invert(root)
        if kind != "ranks" and np.any(y.resolution):
            recorded = Pulls(manifold, scaling.apply(y.vectors), weights, kind)
            self.estimate = scaling.invert(roots(recorded)[0])

        origin = scaling.invert(root) * ~np.isfinite(manifold.diameters)[manifold.column_factors]
        self.frame = Frame(scaling.axes, None, origin, scale).turned_to(manifold, root)
        self._pulls = Pulls(manifold, self.frame.apply(scaling.invert(points)), weights, kind)
        #: The next best place where the pulls balance; the pole in factors that have none.
        self.rival = self.frame.apply(scaling.invert(rival))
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

    def far_pvalues(self, centers: Floats) -> Floats:
        """Return the p-value of the test that each place is on the right side of the rows.

        Pulls also balance beyond the `near_side`, and around a rival.
        """
        distances = self.manifold.factor_distances
        far = distances(centers, self.manifold.pole) >= self.near_side
        far |= distances(centers, self.rival) < self._rival_reach
        return np.maximum(np.where(far, self.doubts, 1).min(axis=1), self.least_pvalue)

    @property
    def least_pvalue(self) -> float:
        """No p-value is smaller, since n units have 2ⁿ⁻¹ reflections."""
        return 2.0 ** (1 - self.units.count)

    @property
    def too_few(self) -> bool:
        """Whether the units are too few to reject a far place more firmly, whatever they show."""
        return bool(self.doubts.max() < 2 * self.least_pvalue)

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

        The centre is clear if the rows lean towards it more than uniform ones would, if the places
        halfway to the far side are rejected, as in Fieller's interval, and if so are the rival
        and the far rows, by their pulls or their dispersion.
        A girdle fails the second test, and modes of equal mass the third.
        """
        from scipy.special import chdtrc

        manifold = self.manifold
        widest = self._axes[0][self._firsts].T @ self.near_side
        doubts = self._each_factor(from_tangents(manifold, np.outer([-1, 1], widest))).max(axis=0)
        leans = self.units.weights @ closeness(manifold, self._pulls.points, manifold.pole)
        leans = np.maximum(leans / self.units.weights.sum(), 0) ** 2 * self.units.size
        for k, factor in enumerate(manifold.factors):
            if factor.compact:
                uniform = chdtrc(factor.dim + 1, leans[k] * factor.harmonic_count(1))
                doubts[k] = max(doubts[k], uniform)
        others = np.vstack([self.rival, self._pulls.outwards(manifold.pole, _FAR_ROWS)])
        far = manifold.factor_distances(others, manifold.pole) >= self.near_side
        far[0] |= self._rival_reach > 0
        for other, own in zip(others[far.any(axis=1)], far[far.any(axis=1)], strict=True):
            if np.any((pvalues := own * self._no_worse(other)) > np.maximum(doubts, _SURE)):
                way = from_tangents(manifold, np.outer(_BEFORE, tangents(manifold, other)))
                doubts = np.maximum(doubts, np.minimum(pvalues, self._each_factor(way).max(axis=0)))
        return doubts

    @cached_property
    def influence(self) -> Floats:
        """Each row's share of the centre's error, in the frame's tangent coordinates.

        It is the row's pull, times the way that the centre gives when it is dragged. That need not
        be the way of the force, as in the valley between two modes.
        """
        manifold, shares = self.manifold, self.units.weights / self.units.weights.sum()
        axes, errors = self._axes
        own, dims = self._at_pole @ axes.T, np.array(manifold.dims)
        factors = np.repeat(np.arange(len(dims)), dims)
        probes = np.minimum(np.arange(manifold.dim) - self._firsts[factors], _PROBED)
        forces = np.minimum(_DRAG * errors, _STRONGEST * shares @ np.abs(own)) + 1e-100
        forces = (np.arange(probes.max() + 1)[:, None] == probes) * forces
        forces[_PROBED:] /= np.sqrt(np.maximum(dims - _PROBED, 1))[factors]
        sizes = np.sqrt(np.add.reduceat(forces**2, self._firsts, axis=1)) + 1e-150
        moves = self._dragged(np.vstack([forces, -forces]) @ axes) @ axes.T
        moves = np.subtract(*np.split(moves, 2)) / (2 * sizes[:, factors])
        # The axes that share a force give alike, and only along themselves.
        alike = np.add.reduceat(moves[-1] * forces[-1], self._firsts) / sizes[-1]
        gives = moves[probes] * (factors[:, None] == factors)
        shared = probes == _PROBED
        gives[shared] = gives.T[shared]
        gives[np.ix_(shared, shared)] = np.diag(alike[factors][shared])
        return shares[:, None] * own @ gives @ axes

    @cached_property
    def covariance(self) -> Floats:
        """The covariance of the centre, in the same coordinates."""
        return self._errors.T @ self._errors * self.units.count / max(self.units.count - 1, 1)

    def outposts(self, directions: Floats, multiples: Floats) -> Floats:
        """Return the steps to where forces of so many standard errors drag the centre.

        Each force is the one that moves it farthest in one of the directions.
        """
        errors = self._errors @ directions.T
        forces = (errors / (np.linalg.norm(errors, axis=0) + 1e-150)).T @ self.units.sums(
            self._at_pole
        )
        return self._dragged(np.kron(multiples[:, None], forces) / self.units.weights.sum())

    def _dragged(self, forces: Floats) -> Floats:
        """Return the steps by which forces move the centre, both in tangent coordinates."""
        manifold = self.manifold
        sizes = np.sqrt(np.add.reduceat(forces**2, self._firsts, axis=1)) + 1e-150
        ways = forces * np.repeat(self.near_side / sizes, manifold.dims, axis=1)
        ends = dragged(self._pulls, manifold.pole, from_tangents(manifold, ways), sizes)
        return tangents(manifold, ends)

    @cached_property
    def _errors(self) -> Floats:
        return self.units.sums(self.influence / self.units.weights[:, None])

    @cached_property
    def _rival_reach(self) -> Floats:
        """Each rival's distance from the first rejected place on the way to it; 0 if none is."""
        manifold = self.manifold
        gaps = manifold.factor_distances(self.rival, manifold.pole)
        if np.allclose(gaps, 0):
            return 0 * gaps
        way = from_tangents(manifold, np.outer(_BETWEEN, tangents(manifold, self.rival)))
        return gaps * np.max(
            (self._each_factor(way) < _SEPARATED) * (1 - _BETWEEN[:, None]), axis=0
        )

    def _no_worse(self, place: Floats) -> Floats:
        """Return each factor's p-value for a dispersion as low at the place as at the centre.

        It is two-sided, since the centre was chosen as the lower.
        """
        from scipy.special import stdtr

        units, df = self.units, max(self.units.count - 1, 1)
        gaps = self._pulls.dispersions(place[None])[:, 0] - self._dispersions
        excess = np.average(gaps, 0, units.weights)
        variance = np.sum(units.sums(gaps - excess) ** 2, axis=0) * units.count / df
        return 2 * stdtr(df, -excess.clip(0) * units.weights.sum() / (variance**0.5 + 1e-100))

    @cached_property
    def _dispersions(self) -> Floats:
        return self._pulls.dispersions(self.manifold.pole[None])[:, 0]

    def _each_factor(self, centers: Floats) -> Floats:
        """Return the p-value for the balance of each factor's own pulls: centres × factors."""
        sums, pvalues = self._sums(centers), np.empty((len(centers), len(self.manifold.factors)))
        for batch in self.manifold.batches:
            own = np.moveaxis(batch.take(sums), 2, 1)
            pvalues[:, batch.members] = flip_pvalues(own, batch.factor.dim)
        return pvalues

    def _sums(self, centers: Floats) -> Floats:
        return self.units.sums(self._pulls(centers)).swapaxes(0, 1)

    @cached_property
    def _at_pole(self) -> Floats:
        return self._pulls(self.manifold.pole[None], scaled=False)[:, 0, self.manifold.pole == 0]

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
