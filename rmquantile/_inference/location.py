"""The test that groups have one centre, whatever their spreads and shapes."""

from functools import partial

import numpy as np

from .._base import Floats, Ints, weighted_quantiles
from .._geometry import Manifold
from .means import Welch, principal_axes, studentized
from .omnibus import is_large
from .pool import Pool, frame_at, from_tangents
from .resampling import Outcome, Resampling
from .scores import Scores

# A row's pull levels off at this many median distances. On normal data that costs under 3%.
_KNEE = 2.5
# From there it grows as this power of the distance, so that a wide group is more than signs.
_GROWTH = 0.2
_ROUNDS = 12
# The scores are whitened by half when there are this many rows for each dimension.
_ROWS_TO_WHITEN = 10
# The limit law needs every group's mean direction to be clear by this many standard errors.
_CLEAR = 4
_STEP = 1e-3


def robust_center(manifold: Manifold, points: Floats, counts: Ints) -> Floats:
    """Return the point at which the scores add up to zero, for points in their own frame."""
    center = manifold.pole
    for _ in range(_ROUNDS):
        frame = frame_at(manifold, center)
        offsets, weights, _ = _pulls(manifold, frame.apply(points), counts)
        step = (counts * weights) @ offsets[:, : manifold.dim] / (counts @ weights)
        center = manifold.normalize(frame.invert(from_tangents(manifold, step)))
    return center


def location_test(pool: Pool, groups: list[Ints], resampling: Resampling) -> Outcome:
    """Compare the groups' mean scores w(r) u, by Welch's statistic.

    u holds a row's sines about the pooled centre, and r is its chord from there. Sines vanish
    at the far side too, so a group's mean cosine counts as well if it is negative.
    """
    manifold, counts = pool.manifold, pool.counts
    points = frame_at(manifold, robust_center(manifold, pool.points, counts)).apply(pool.points)
    offsets, weights, decay = _pulls(manifold, points, counts)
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
    cosines = _cosines(manifold, offsets, each)

    welch, members = Welch(scores.shape[1]), [pool.index[rows] for rows in groups]
    table = np.hstack([welch.table(scores), weights[:, None] * slopes, cosines])
    sizes = np.array([len(rows) for rows in groups])
    directed = np.all(counts @ cosines / counts.sum() >= _CLEAR * np.sqrt(noise / sizes.min()))
    large = bool(directed) and is_large(sizes, Scores.linear(scores, pool.index).kurtosis())
    statistic = partial(_statistic, welch, noise)
    return studentized(table, members, statistic, large, resampling)


def _statistic(welch: Welch, noise: Floats, sums: Floats, sizes: Ints) -> Floats:
    """`noise` is the variance of each axis's cosine under the uniform law."""
    means, dim = sums[..., -len(noise) - welch.size :] / sizes[:, None], len(noise)
    # This is about −log of the chance that uniform rows would have so negative a mean cosine.
    away = (-means[..., -dim:]).clip(0, 1 - _STEP)
    away = away * np.arctanh(away) * sizes[:, None] / (2 * noise)
    slopes = np.maximum(means[..., :-dim], 1e-9)
    # The largest of so many is about their log by chance, so only what is beyond that counts.
    beyond = away.max(axis=(1, 2)) - np.log(2 * len(sizes) * dim)
    return welch.surprise(sums, sizes, slopes) + np.maximum(beyond, 0)


def _pulls(manifold: Manifold, points: Floats, counts: Ints) -> tuple[Floats, Floats, Floats]:
    """Return the offsets from the pole, their weights w, and −w′ / (r w)."""
    offsets = _offsets(manifold, points)
    squares = np.sum(offsets**2, axis=1)
    # If most rows are one point, the others' mean square keeps the knee from closing on it.
    knee = _KNEE**2 * max(weighted_quantiles(squares, counts, 0.5), _tied(squares, counts), 1e-24)
    power = (1 - _GROWTH) / 2
    return offsets, (1 + squares / knee) ** -power, 2 * power / (knee + squares)


def _tied(squares: Floats, counts: Ints) -> float:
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
