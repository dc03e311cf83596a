"""The test that groups have one centre, whatever their spreads and shapes."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from .._base import Floats, Ints, group_means, weighted_quantiles
from .._geometry import Manifold, Points
from .crossed import across_groups, group_labels
from .hidden import SMALL, cell_steps, hidden_moves, lattice_place
from .means import Welch, principal_axes, studentized
from .pool import Pool, frame_at, from_tangents
from .resampling import Outcome, Resampling
from .scores import Scores
from .units import Units, residuals

# A row's pull levels off at this many median distances. On normal data that costs under 3%.
_KNEE = 2.5
# From there it grows as this power of the distance, so that a wide group is more than signs.
_GROWTH = 0.2
_ROUNDS = 12
# The scores are whitened by half when there are this many rows for each dimension.
_ROWS_TO_WHITEN = 10
# The limit law needs every group's mean direction to be clear by this many standard errors.
_CLEAR = 4
# A group's slope counts as at least this share of the steepest: a diffuse one's is mostly noise.
_LEAST_SLOPE = 0.1
_STEP = 1e-3

MakeUnits = Callable[[Callable[[], Floats]], Units]


class _Located(NamedTuple):
    """For each distinct point: its scores w(r) u, their slopes, and its cosine along each axis.

    u holds a row's sines about the pooled centre, and r is its chord from there.
    """

    scores: Floats
    slopes: Floats
    cosines: Floats
    #: The variance of each cosine under the uniform law.
    noise: Floats

    @classmethod
    def of(cls, pool: Pool, counts: np.ndarray) -> "_Located":
        manifold = pool.manifold
        points = frame_at(manifold, _robust_center(pool, counts)).apply(pool.points)
        offsets, weights, decay = _pulls(pool, points, counts)
        sines = offsets[:, : manifold.dim]
        scores = weights[:, None] * sines
        scores -= counts @ scores / counts.sum()
        variances, axes = principal_axes(scores, counts)
        if not len(variances):
            variances, axes = np.ones(1), np.eye(manifold.dim, 1)
        whitening = counts.sum() / (counts.sum() + _ROWS_TO_WHITEN * manifold.dim)
        scores = scores @ axes / np.sqrt(variances[0] * (variances / variances[0]) ** whitening)
        slopes = _cosines(manifold, offsets, axes.T) - decay[:, None] * (sines @ axes) ** 2

        each = np.eye(manifold.dim)
        uniform = _offsets(manifold, manifold.lattice(256))
        noise = np.maximum(_cosines(manifold, uniform, each).var(axis=0), _STEP)
        return cls(scores, weights[:, None] * slopes, _cosines(manifold, offsets, each), noise)


def location_test(pool: Pool, groups: list[Ints], resampling: Resampling) -> Outcome:
    """Compare the groups' mean scores by Welch's statistic.

    Sines vanish at the far side too, so a group's mean cosine counts as well if it is negative.
    """
    return _welch_test(_Located.of(pool, pool.counts), pool.index, groups, resampling)


def location_of_clusters(
    pool: Pool, make_units: MakeUnits, groups: list[Ints], resampling: Resampling
) -> Outcome:
    """Run the same test on the sums of clusters, each of which lies in one group."""
    units = make_units(lambda: _Located.of(pool, pool.counts).scores[pool.index])
    *tables, noise = _Located.of(pool, np.bincount(pool.index, units.weights))
    scores, slopes, cosines = (units.sums(table[pool.index]) for table in tables)
    members = [np.unique(units.index[rows]) for rows in groups]
    sums = _Located(scores, slopes, cosines, noise)
    return _welch_test(sums, np.arange(units.count), members, resampling)


def location_across_units(
    pool: Pool, make_units: MakeUnits, groups: list[Ints], resampling: Resampling
) -> Outcome:
    """Compare the groups' mean scores where a unit may hold several groups.

    Over its group's slope, a score is a step from the pooled centre, whose own error drops out.
    """
    located, labels = _Located.of(pool, pool.counts), group_labels(groups)
    ones = np.ones(len(labels))
    slopes, cosines = (group_means(labels, ones, table[pool.index]) for table in located[1:3])
    slopes = (slopes / (np.abs(slopes).max(axis=0) + 1e-300)).clip(_LEAST_SLOPE)
    scores = located.scores[pool.index] / slopes[labels]
    units = make_units(lambda: residuals(scores, labels))
    sizes = np.bincount(labels) * units.size / len(labels)
    beyond = float(_far_side(cosines[None], sizes, located.noise)[0])
    outcome = across_groups(
        scores, np.ones((scores.shape[1], 1)), units, groups, resampling, beyond
    )
    return outcome._replace(n_units=units.count)


def drawn_together(pool: Pool, y: Points, labels: Ints, hidden: Floats) -> Pool:
    """Move rounded groups towards one centre, by up to `hidden` shares of half a step."""
    manifold, moves = pool.manifold, np.zeros_like(hidden)
    step = float(np.linalg.norm(cell_steps(y, pool.frame), axis=1).max())
    pool = Pool(manifold, y.vectors, step)
    # The first moves change the pooled centre, and with it the weights.
    for _ in range(2 * bool(hidden.any())):
        turn = frame_at(manifold, _robust_center(pool, pool.counts))
        offsets, weights, _ = _pulls(pool, turn.apply(pool.points), pool.counts)
        centers = group_means(labels, weights[pool.index], offsets[pool.index, : manifold.dim])
        places = centers @ np.linalg.pinv(cell_steps(y, pool.frame, turn), SMALL) - moves
        moves = hidden_moves(places + lattice_place(y, pool.frame, turn), hidden / 2)
        pool = Pool(manifold, y.shifted(y.vectors, moves[labels]), step)
    return pool


def taming(squares: Floats, median: float) -> Floats:
    """Return the weight w of each squared distance, which levels off the pull of far rows."""
    return (1 + squares / (_KNEE**2 * median)) ** ((_GROWTH - 1) / 2)


def _robust_center(pool: Pool, counts: np.ndarray) -> Floats:
    """Return the point at which the scores add up to zero."""
    manifold, center = pool.manifold, pool.manifold.pole
    for _ in range(_ROUNDS):
        frame = frame_at(manifold, center)
        offsets, weights, _ = _pulls(pool, frame.apply(pool.points), counts)
        step = (counts * weights) @ offsets[:, : manifold.dim] / (counts @ weights)
        center = manifold.normalize(frame.invert(from_tangents(manifold, step)))
    return center


def _welch_test(
    located: _Located, index: Ints, groups: list[Ints], resampling: Resampling
) -> Outcome:
    scores, slopes, cosines, noise = located
    welch, members = Welch(scores.shape[1]), [index[rows] for rows in groups]
    table = np.hstack([welch.table(scores), slopes, cosines])
    sizes = np.array([len(rows) for rows in groups])
    clear = _CLEAR * np.sqrt(noise / sizes.min())
    directed = np.all(np.bincount(index) @ cosines / len(index) >= clear)
    large = bool(directed) and resampling.is_large(sizes, Scores.linear(scores, index).kurtosis())
    return studentized(table, members, partial(_statistic, welch, noise), large, resampling)


def _statistic(welch: Welch, noise: Floats, sums: Floats, sizes: Ints) -> Floats:
    means, dim = sums[..., -len(noise) - welch.size :] / sizes[:, None], len(noise)
    slopes = np.maximum(means[..., :-dim], 1e-9)
    return welch.surprise(sums, sizes, slopes) + _far_side(means[..., -dim:], sizes, noise)


def _far_side(cosines: Floats, sizes: np.ndarray, noise: Floats) -> Floats:
    """Return about −log of the chance that uniform groups would have so negative a mean cosine."""
    away = (-cosines).clip(0, 1 - _STEP)
    away = away * np.arctanh(away) * sizes[:, None] / (2 * noise)
    # The largest of so many is about their log by chance, so only what is beyond that counts.
    return np.maximum(away.max(axis=(1, 2)) - np.log(2 * len(sizes) * len(noise)), 0)


def _pulls(pool: Pool, points: Floats, counts: np.ndarray) -> tuple[Floats, Floats, Floats]:
    """Return the offsets from the pole, their weights w, and −w′ / (r w)."""
    offsets = _offsets(pool.manifold, points)
    squares = np.sum(offsets**2, axis=1)
    # If most rows are one point, the others' mean square keeps the knee from closing on it.
    median = max(weighted_quantiles(squares, counts, 0.5), _tied(squares, counts), 1e-24)
    # Rounding errors cancel only where the pull is nearly linear over a step.
    median = max(median, pool.step**2)
    return offsets, taming(squares, median), (1 - _GROWTH) / (_KNEE**2 * median + squares)


def _tied(squares: Floats, counts: np.ndarray) -> float:
    """Return the least square but for the commonest point's, if that holds half of the rows."""
    if len(counts) == 1 or 2 * counts.max() < counts.sum():
        return 0.0
    return float(np.delete(squares, counts.argmax()).min())


def _offsets(manifold: Manifold, points: Floats) -> Floats:
    return manifold.embed(points) - manifold.embed(manifold.pole)


def _cosines(manifold: Manifold, offsets: Floats, directions: Floats) -> Floats:
    """Return how fast each row's sine along each direction falls as the centre moves that way."""
    bends = sum(
        _offsets(manifold, from_tangents(manifold, h * directions)) for h in (-_STEP, _STEP)
    )
    return 1 - offsets @ np.transpose(bends) / _STEP**2
