"""How far a confidence region reaches: along rays from the centre, and at its farthest."""

from functools import cached_property

import numpy as np

from ..._base import Bools, Floats
from ..pool import from_tangents, tangents
from .fit import CenterFit
from .roots import reweighted, settled

# A contour has this many points. The rays that find it read about so many numbers in a step, since
# a large sample's contour is an ellipse, which a few rays fix.
_POINTS, _FEWEST_RAYS, _NUMBERS = 96, 8, 25_000
_TOLERANCE, _ROUGH = 1e-3, 0.05
_STEPS, _PROPORTIONAL_STEPS = 60, 4
# The farthest place is sought from both ends of the covariance's longest axis, from halfway to
# these of ten rows, counted outwards, and from the rival.
_ROWS = [9, 8, 6]
# A region may have lobes if its axis is over 1 / this of the near side. They are sought among so
# many places, as far as those read this many numbers.
_LARGE, _SCOUTS, _SCOUTED = 6, 1000, 200_000
# Only many rows give a p-value this small, and then the region is nowhere near.
_HOPELESS = 1e-100
# If only the axis is left, and its ends' room agrees to this share and is above the next,
# the region is an ellipsoid.
_SYMMETRIC, _MISJUDGED = 0.1, 0.5
# Otherwise probes climb so many times. If one goes too far, these shares of its way count.
_CLIMBS = 3
_ON_THE_WAY = np.arange(1, 6) / 6
# They aim at this share of the level's statistic, and change their force by at most this share.
_INSIDE, _CHANGE = 0.98, 0.3


class Reach:
    """Places are tangent coordinates at the frame's pole, and levels lie below the ceiling."""

    def __init__(self, fit: CenterFit, per_factor: Floats) -> None:
        """`per_factor` multiplies each factor's length in a radius."""
        self._fit, self._field, self.manifold = fit, fit.field, fit.manifold
        self._per_factor, self._metric = per_factor, np.repeat(per_factor, fit.manifold.dims)

    def radius(self, level: float) -> float:
        """Return the distance from the estimate to the region's farthest place."""
        ends = self.edge(level) if self.manifold.dim <= 2 else self._farthest(level)
        return float(self.lengths(from_tangents(self.manifold, ends)).max())

    def lengths(self, points: Floats) -> Floats:
        """Return the distances of points from the estimate."""
        estimate = self._fit.frame.apply(self._fit.estimate)
        distances = self.manifold.factor_distances(points, estimate)
        return np.linalg.norm(distances * self._per_factor, axis=-1)

    def edge(self, level: float) -> Floats:
        """Return the two ends of an arc, or a closed curve that runs anticlockwise."""
        root = self._multiple(level) * self._root
        if self.manifold.dim == 1:
            return self._ends(np.array([[-1], [1]]) @ root, level)
        from scipy.interpolate import CubicSpline

        # The rays start on an ellipse through the farthest place, and so crowd along a sliver.
        farthest = self._farthest(level)
        x, y = np.linalg.solve(root, farthest)
        axes = np.array([farthest, [-y, x] @ root / np.hypot(x, y)])
        count = int(np.clip(_NUMBERS // self._field.cost, _FEWEST_RAYS, _POINTS))
        angles, finer = (np.linspace(0, 2 * np.pi, k + 1) for k in (count, _POINTS))
        rays, all_rays = (np.column_stack([np.cos(a), np.sin(a)]) @ axes for a in (angles, finer))
        ends = np.vstack([farthest, self._ends(rays[1:-1], level), farthest])
        logs = np.log(np.hypot(*ends.T) / np.hypot(*rays.T))
        logs[-1] = logs[0]
        spline = CubicSpline(angles, logs, bc_type="periodic")
        edge = np.exp(spline(finer).clip(logs.min(), logs.max()))[:, None] * all_rays
        edge[-1] = edge[0]
        return edge

    def _farthest(self, level: float) -> Floats:
        places = self._starts(level)
        room, least = self._room(places, level), 2 * self._spans(places[:2]).max()
        kept = self._hopeful(places, room, level, least) | (np.arange(len(room)) < 2)
        places, room = places[kept], room[kept]
        large = self._halfway(places[:1]) < _LARGE
        skewed = abs(np.log(room[0] / room[1])) > _SYMMETRIC
        if len(room) > 2 or large or skewed or room[0] < _MISJUDGED:
            more = [self._corners(level)] if len(self.manifold.dims) > 1 else []
            more += [self._lobe(level)] if large else []
            ends, own = self._climbed(places, level)
            kept = self._hopeful(ends, own, level, least) & (self._spans(ends) > 0)
            more += [self._valley(ends[lost], level)] if (lost := (own >= 1) & ~kept).any() else []
            places = np.vstack([places, ends[kept], *more])
            room = self._room(places, level)
        ends = self._ends(places, level, room)
        return ends[self._spans(ends).argmax()]

    def _hopeful(self, places: Floats, room: Floats, level: float, near: float) -> Bools:
        """Return which places the region may lie towards, or if they are not `near`, be around."""
        hopeful = room > self._multiple(level) / self._multiple_of(_HOPELESS)
        # The pulls also balance in far places that are not on the side of the rows.
        if (far := (room >= 1) & (self._spans(places) > near)).any():
            pvalues = self._fit.sides.pvalues(from_tangents(self.manifold, places[far]))
            hopeful[far] = pvalues >= 1 - level
        return hopeful

    def _starts(self, level: float) -> Floats:
        manifold, fit, dims = self.manifold, self._fit, np.array(self.manifold.dims)
        longest = np.linalg.svd(self._root * self._metric)[0][:, 0] @ self._root
        axis = self._multiple(level) * longest
        rows = tangents(manifold, fit.field.pulls.outwards(manifold.pole, 10)[_ROWS]) / 2
        others = np.vstack([rows, tangents(manifold, fit.rival)])
        places = np.vstack([axis, -axis, others])
        if dims.min() == 1 < dims.max():
            # A sliver in a larger factor is lost if the others move too.
            places = np.vstack([places, others * np.repeat(dims > 1, dims)])
        places = places[self._spans(places) > _TOLERANCE * self._spans(axis)]
        return places * self._within(places)[:, None]

    def _corners(self, level: float) -> Floats:
        """Add up the far ends along the factors' own axes: the longest one, two, and so on.

        In the gap between two modes a factor's pull hardly changes, so the region is like a box.
        """
        masks = np.repeat(np.eye(len(self.manifold.dims)), self.manifold.dims, axis=1)
        axes = np.linalg.svd(self._root * masks[:, None])[2][:, 0] * masks
        axes *= self._multiple(level) * np.linalg.norm(axes @ self._root, axis=1, keepdims=True)
        ends = self._ends(np.vstack([axes, -axes]), level, tolerance=_ROUGH)
        up, down = np.split(ends, 2)
        ends = np.where((self._spans(up) > self._spans(down))[:, None], up, down)
        return ends[np.argsort(-self._spans(ends))].cumsum(axis=0)

    def _lobe(self, level: float) -> Floats:
        """Return the farthest of many even places that is in the region, if any is."""
        count = min(_SCOUTS, 1 + _SCOUTED // self._field.cost)
        return self._farthest_of(tangents(self.manifold, self.manifold.lattice(count)) / 2, level)

    def _valley(self, ends: Floats, level: float) -> Floats:
        """Return the same for the valleys to probes that have climbed on to the wrong side."""
        ways = from_tangents(self.manifold, np.vstack([share * ends for share in _ON_THE_WAY]))
        return self._farthest_of(tangents(self.manifold, settled(self._field.pulls, ways)), level)

    def _farthest_of(self, places: Floats, level: float) -> Floats:
        places = places[self._room(places, level) >= 1]
        places = places[np.argsort(-self._spans(places))]
        if not len(places):
            return places
        inside = self._fit.sides.pvalues(from_tangents(self.manifold, places)) >= 1 - level
        return places[inside][:1]

    def _climbed(self, starts: Floats, level: float) -> tuple[Floats, Floats]:
        """Return places near the far ends of a region of any shape, and their room.

        Hotelling's statistic at a place is the least ‖a‖² for which the units' pulls balance there
        with the weights 1 − a. So each root for an a of the level's length is in the region, even
        if that is a bent sliver between tight modes, which a ray would leave at once. A probe
        takes weight from each unit by how it pulls back, and moves to the new root.
        """
        manifold, field, pole = self.manifold, self._field, self.manifold.pole
        probes = from_tangents(manifold, starts)
        # The statistic about zero of G units is G T² / (G + T²), for the usual T².
        size = (self._multiple(level) ** -2 + 1 / field.units.count) ** -0.5
        sizes = np.full(len(probes), size)
        best, rooms = np.zeros_like(starts), np.zeros(len(starts))
        for _ in range(_CLIMBS):
            home = manifold.log(probes, pole) * self._per_factor[manifold.column_factors] ** 2
            back = field.units.sums(np.einsum("icj,cj->ic", field.pulls(probes, False), home))
            back *= sizes / (np.linalg.norm(back, axis=0) + 1e-150)
            changes = -field.units.inflated(back)[field.units.index].T
            probes = reweighted(field.pulls, probes, changes)
            room = self._room(places := tangents(manifold, probes), level)
            sizes *= np.clip(_INSIDE * room, 1 - _CHANGE, 1 + _CHANGE)
            # A place inside gives way only to a farther one inside.
            farther = self._spans(places) > self._spans(best)
            better = (rooms < 1) | (farther & (room >= 1))
            best[better], rooms[better] = places[better], room[better]
        return best, rooms

    def _ends(
        self, rays: Floats, level: float, room: Floats | None = None, tolerance: float = _TOLERANCE
    ) -> Floats:
        """Return where the region ends along each ray, searching from its tip.

        The root of χ² grows nearly in proportion. Where that fails, the bracket is halved. If the
        tips' `room` is given, only the farthest end is wanted, and a shorter ray is left early.
        """
        low, high = np.zeros(len(rays)), self._halfway(rays)
        reach, open_ = self._within(rays), np.arange(len(rays))
        spans = np.zeros(len(rays)) if room is None else self._spans(rays)
        for step in range(_STEPS):
            t = reach[open_]
            if step or room is None:
                room = self._room(t[:, None] * rays[open_], level)
            low[open_], high[open_] = np.where(room >= 1, [t, high[open_]], [low[open_], t])
            below, above = low[open_], high[open_]
            guess = t * room.clip(0.1, 10)
            close = np.abs(room - 1) < tolerance
            trusted = close | ((step < _PROPORTIONAL_STEPS) & (below < guess) & (guess < above))
            reach[open_] = np.where(trusted, guess, np.sqrt(np.maximum(below, above / 16) * above))
            shorter = above * spans[open_] < np.max(low * spans)
            if not len(open_ := open_[~close & ~shorter & (above - below > tolerance * above)]):
                break
        return reach[:, None] * rays

    def _room(self, places: Floats, level: float) -> Floats:
        """Return the level's multiple over that of each place's p-value, which is 1 on the edge."""
        pvalues = self._field.pvalues(from_tangents(self.manifold, places))
        return self._multiple(level) / self._multiple_of(pvalues.clip(1e-300, 1 - 1e-15))

    def _spans(self, places: Floats) -> Floats:
        return np.linalg.norm(places * self._metric, axis=-1)

    def _halfway(self, rays: Floats) -> Floats:
        """Return the multiple of each ray at which the near side ends."""
        return 1 / np.max(self.manifold.factor_lengths(rays) / self._field.near_side, axis=1)

    def _within(self, rays: Floats) -> Floats:
        """Return 1, or less for a ray whose tip is not on the near side."""
        return np.minimum(1, (1 - _TOLERANCE) * self._halfway(rays))

    def _multiple(self, level: float) -> Floats:
        return self._multiple_of(1 - level)

    def _multiple_of(self, pvalues: Floats | float) -> Floats:
        """Return the distance in standard errors at which many normal rows give these p-values."""
        from scipy.special import chdtri

        return np.sqrt(chdtri(self.manifold.dim, pvalues))

    @cached_property
    def _root(self) -> Floats:
        """The symmetric root of the centre's covariance, which no direction is missing from."""
        hidden = self._fit.hidden
        # The region is some two standard errors wide.
        values, axes = np.linalg.eigh(self._fit.give.covariance + hidden.T @ hidden / 4)
        return axes * np.sqrt(values.clip(0) + 1e-4 * values[-1] + 1e-24) @ axes.T
