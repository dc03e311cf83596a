"""The sample behind a level function: rounded rows fill their cells, and replicates count once."""

from dataclasses import dataclass

import numpy as np

from .._base import Bools, Floats, Ints, Nearby, effective_size, group_sums, irrationals, oblique
from .._geometry import Manifold, Points
from .._ranking import Frame

# Enough points to fill the cells of any table; more would only take time.
_MOST_COPIES = 20_000
# A weighted table does not say how many rows it counts. This many for each cell fill them evenly.
_ROWS_IN_A_CELL, _MOSTLY = 16, 0.75
# A jump in the levels of less than this does no harm.
_HEAVY_CELL = 0.02
# Trials fill their cells wherever contours are drawn, and beyond that shrink as 1 / dim.
_FILLED_DIMENSIONS = 2
_LARGEST_REPLICATE = 16
# Up to so many tight groups are more likely to be modes than specimens.
_FEW_CLUSTERS = 8
# In a larger sample every neighbourhood holds many times the largest replicate.
_MOST_SEARCHED = 40_000
# Replicates are nearer than these fractions of the distance to the 16th neighbour, on a curve and
# elsewhere. Independent points have such a twin one time in twenty-five at most.
_TWIN_ON_A_CURVE, _TWIN = 0.001, 0.05
# A large sample is not searched if, of so many rows, no more have a twin than chance explains.
_PROBED, _BY_CHANCE = 2000, 0.06
# Even if all rows are equal, they make this many points, so that some can be left out.
_FEWEST_COPIES = 10


@dataclass(frozen=True, eq=False)
class Sample:
    """Points in a frame, with their shares of the mass.

    Attributes
    ----------
    sources : ndarray
        The distinct row that each point stands for; of replicates, the first.
    recorded : ndarray
        That row's value.
    trials : ndarray
        Where each point is scored when it is left out. That is the recorded value, where a new
        draw would be, unless the point's cell is full.
    full : ndarray
        Whether the point is one of an atom, or of a cell that is heavy or has more than two points
        along each axis. Such a cell's trials lie towards its points, so that levels do not jump.
    size : float
        The effective number of independent points.
    """

    points: Floats
    shares: Floats
    sources: Ints
    recorded: Floats
    trials: Floats
    full: Bools
    size: float

    @classmethod
    def of(
        cls,
        manifold: Manifold,
        like: Points,
        frame: Frame,
        points: Floats,
        shares: Floats,
        rows: Ints,
    ) -> "Sample":
        """Prepare distinct points, on each of which `rows` rows lie, recorded as `like` is.

        `manifold` is the space in the frame. Tied rows that are not rounded become copies of one
        point. A few copies are replicates, and many are an atom, which new draws meet again.
        """
        n, rounded = rows.sum(), np.any(like.resolution)
        if not rounded:
            wanted = rows / min(np.median(rows), max(n / _FEWEST_COPIES, 1))
        elif _is_table(like.with_vectors(frame.invert(points)).columns, like.resolution, shares, n):
            wanted = shares * n * _ROWS_IN_A_CELL
        else:
            wanted = rows * 1.0
        counts = np.round(wanted * min(_MOST_COPIES / wanted.sum(), 1)).clip(min=1).astype(np.int64)
        sources = np.repeat(np.arange(len(points)), counts)
        filled = trials = points[sources]
        full = counts[sources] > _LARGEST_REPLICATE
        if rounded:
            edges = cell_edges(manifold, like, frame, points[shares.argmax()])
            filled = _fill_cells(like, frame, points, counts, edges)
            full = ((shares > _HEAVY_CELL) | (counts ** (1 / manifold.dim) > 2)) & (counts > 1)
            full = full[sources]
            # In many dimensions nearly all of a cell is far sparser than its recorded value.
            offsets = manifold.log(trials, filled) * min(_FILLED_DIMENSIONS / manifold.dim, 1)
            trials = np.where(full[:, None], manifold.exp(trials, offsets), trials)
        replicates = _replicates(embedded(manifold, filled), manifold.dim)
        firsts, groups = np.unique(replicates, return_inverse=True)
        shares = group_sums(groups, (shares / counts)[sources])
        size = effective_size(shares)
        sources, trials, full = sources[firsts], trials[firsts], full[firsts]
        return cls(filled[firsts], shares, sources, points[sources], trials, full, size)

    def part(self, count: int) -> "Sample":
        """Return `count` of the points, by priority sampling: heavier ones are likelier."""
        if len(self.points) <= count:
            return self
        priorities = self.shares / (1 - np.random.default_rng(0).random(len(self.shares)))
        bar = np.partition(priorities, -count - 1)[-count - 1]
        kept = priorities > bar
        shares = np.maximum(self.shares[kept], bar)
        shares /= shares.sum()
        facts = self.sources[kept], self.recorded[kept], self.trials[kept], self.full[kept]
        return Sample(self.points[kept], shares, *facts, effective_size(shares))


def embedded(manifold: Manifold, points: Floats) -> Floats:
    """Return Euclidean coordinates of points of the frame, in which no stray is very far away."""
    return manifold.embed(manifold.bounded(points))


def cell_edges(manifold: Manifold, like: Points, frame: Frame, point: Floats) -> Floats:
    """Return the chord across a point's rounding cell, along each coordinate."""
    steps = np.eye(len(like.names)) / 2
    copies = np.tile(frame.invert(point), (len(steps), 1))
    ahead, behind = (frame.apply(like.shifted(copies, half)) for half in (steps, -steps))
    return embedded(manifold, ahead) - embedded(manifold, behind)


def _is_table(columns: Floats, steps: Floats | float, shares: Floats, n: int) -> bool:
    """Return whether n weighted rows mostly lie in adjacent cells, and yet mostly one in each."""
    unweighted = np.allclose(shares * n, np.round(shares * n))
    if unweighted or len(shares) < _MOSTLY * n or not np.all(steps):
        return False
    gaps = Nearby(columns / steps).nearest(columns / steps, 2)[0][:, 1]
    return bool(np.mean(np.abs(gaps - 1) < 0.01) > _MOSTLY)


def _fill_cells(like: Points, frame: Frame, points: Floats, counts: Ints, edges: Floats) -> Floats:
    """Replace each point by `counts` points that are spread evenly over its rounding cell."""
    filled, sizes = np.repeat(points, counts, axis=0), np.repeat(counts, counts)
    tied = sizes > 1
    if not tied.any():
        return filled
    # A Kronecker set, counted from its middle so that it is symmetric about the recorded value.
    places = (np.arange(len(filled)) - np.repeat(counts.cumsum() - (counts + 1) / 2, counts))[tied]
    width = len(like.names)
    offsets = np.column_stack([places / sizes[tied], np.outer(places, irrationals(width - 1))])
    offsets -= np.round(offsets)
    # The frame decides which column takes which sequence, and in which sense.
    slants = edges @ oblique(edges.shape[1])
    offsets = offsets[:, np.argsort(np.argsort(-np.abs(slants)))] * np.where(slants < 0, -1, 1)
    filled[tied] = frame.apply(like.shifted(frame.invert(filled[tied]), offsets))
    return filled


def _replicates(points: Floats, dim: int) -> Ints:
    """Return, for each point, the first of those that are far closer to it than chance would be."""
    if len(points) > _MOST_SEARCHED:
        return np.arange(len(points))
    # A fifth of a small sample may be a cluster, which is no replicate.
    k = min(_LARGEST_REPLICATE, len(points) // 5) + 1
    search = Nearby(points)
    if len(points) > 2 * _PROBED:
        twins = _close(search.nearest(points[:: len(points) // _PROBED], k)[0], dim)[:, 1]
        if twins.mean() < _BY_CHANCE:
            return np.arange(len(points))
    distances, rows = search.nearest(points, k)
    return np.where(_close(distances, dim), rows, np.arange(len(points))[:, None]).min(axis=1)


def _close(distances: Floats, dim: int) -> Bools:
    # The neighbours of a small cluster lie in other clusters, and are no measure of its spacing.
    # A few such clusters can hold most of a small sample, so there the tightest fifth is heeded.
    farthest = distances[:, -1]
    usual = np.quantile(
        farthest, 0.5 if len(farthest) > _FEW_CLUSTERS * _LARGEST_REPLICATE else 0.2
    )
    reach = np.minimum(farthest, usual)[:, None]
    return distances < (_TWIN_ON_A_CURVE if dim == 1 else _TWIN) * reach
