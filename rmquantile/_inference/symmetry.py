"""The test of rotational symmetry about a known axis."""

from functools import partial
from typing import Any

import numpy as np

from .._base import Floats, Seed, one_blas_thread
from .._geometry import (
    Manifold,
    Points,
    Sphere,
    describe_point,
    harmonic_counts,
    harmonics,
)
from .._ranking import Frame, find_frame
from .copies import Null, against_null
from .one_sample import (
    Sample,
    as_recorded,
    check_direction,
    degree_for,
    refuse_real_factors,
)
from .pool import frame_at, from_tangents, midranks
from .resampling import Resampling
from .result import TestResult
from .rounding import is_rounded, unround
from .squares import Squares, are_many

# Every harmonic meets every wave along the axis, so there are fewer than in a test of uniformity.
_SHARE = 0.3
# So many waves run along the axis. The longest, a constant and a half cosine, also have own parts.
_WAVES, _LONG_WAVES = 4, 2
# Rounds of stochastic EM. More would let the distances follow the cells, and hide asymmetry.
_ROUNDS = 3
# Distances are compared to this many places, so that rounding error does not order equal ones.
_PLACES = 9
# Many distances tie by chance. With this share distinct, the waves are orthonormal to a millionth.
_DISTINCT = 0.99


@one_blas_thread
def symmetry_test(
    y: Points,
    axis: Any,
    *,
    n_resamples: int | None = None,
    rng: Seed = None,
    nan_policy: str = "raise",
    n_jobs: int | None = None,
    clusters: Any = None,
    serial: bool = False,
) -> TestResult:
    """Test whether the distribution of the rows is symmetric about a known axis.

    Under the null, the direction around the axis is uniform and independent of the distance
    from it: the signs and ranks of Hallin and Liu's Definition 3.1, about a given pole. The null
    law turns each point about the axis at random, so the level is exact. On a circle that is a
    reflection, and on a product each factor is turned on its own.

    For rounded points the distances from the axis are estimated, and the turned points are rounded
    alike, which makes the level approximate.

    Parameters
    ----------
    y : Points
    axis : Points or array_like
        One point of the same space or, on a sphere, a unit vector. It must not be estimated
        from `y`.
    n_resamples, rng, nan_policy, n_jobs
        As in `two_sample_test`.
    clusters, serial
        As in `center`.

    Returns
    -------
    TestResult

    Examples
    --------
    >>> import rmquantile as rq
    >>> y = rq.distributions.VonMisesFisher(rq.latlon(75, 0), kappa=20).rvs(100, rng=1)
    >>> rq.symmetry_test(y, rq.latlon(75, 0), rng=0).pvalue > 0.05
    True
    >>> rq.symmetry_test(y, rq.latlon(90, 0), rng=0).pvalue < 0.001
    True
    """
    refuse_real_factors(y, "Symmetry")
    sample = whole = Sample.of(y, clusters, serial, nan_policy)
    manifold, pole = y.manifold, check_direction(axis, "axis", y)
    resampling = Resampling.of(n_resamples, rng, n_jobs)
    # An exact point on the axis is symmetric as it is, and counts for nothing.
    off_axis = _sines(manifold, frame_at(manifold, pole).apply(sample.y.vectors)).any(axis=1)
    if not is_rounded(y) and off_axis.any():
        sample = sample.take(np.flatnonzero(off_axis))
    # The frame and the order of the rows follow the data, and so do not show their coordinates.
    distinct, counts, _ = manifold.ties(sample.y.vectors)
    frame = find_frame(manifold, distinct, counts, pole=pole)
    sample = sample.in_value_order()
    sample = sample.take(np.lexsort(frame.apply(sample.y.vectors).round(_PLACES).T))
    factors = enumerate(manifold.slices)
    placed = np.hstack(
        [
            unround(sample.y.factor(k), partial(_fitted, pole[s]), _ROUNDS).vectors
            for k, s in factors
        ]
    )
    draw = partial(
        _turned, manifold, frame, manifold.factor_distances(frame.apply(placed), manifold.pole)
    )
    around = [Sphere(p - 1) for p in manifold.dims]
    many = are_many(around)
    degree = 1 if many else degree_for(list(around), len(sample.y), _SHARE)
    distances = manifold.distance(sample.y.vectors, pole).round(_PLACES)
    levels = np.unique(distances), np.unique(midranks(distances))
    directions = _directions(manifold, _sines(manifold, frame.apply(sample.y.vectors)))
    directed = np.all(np.sum(directions**2, axis=1).round() == len(manifold.factors))
    distinct_ranks = len(levels[0]) >= max(_WAVES, _DISTINCT * len(distances))
    read = partial(_signs_and_waves, manifold, frame, levels)
    null = Null(
        draw,
        partial(_scores, around, degree, partial(read, _WAVES)),
        _parts(np.repeat(np.arange(1, degree + 1), harmonic_counts(around, degree))),
        centered=True,
        # At the ranks of distinct distances, the waves are those of a discrete cosine transform.
        orthonormal=bool(directed) and distinct_ranks and not is_rounded(y),
        squares=Squares(around, partial(read, _LONG_WAVES), _LONG_WAVES) if many else None,
    )
    about = describe_point(y.with_vectors(pole))
    return whole.report(
        against_null(sample, null, resampling),
        "the points are rounded" * is_rounded(y),
        title=f"Test of rotational symmetry on {manifold}",
        null_hypothesis=f"the distribution is symmetric about {about}{as_recorded(y)}",
    )


def _signs_and_waves(
    manifold: Manifold, frame: Frame, levels: tuple[Floats, Floats], count: int, vectors: Floats
) -> tuple[Floats, Floats]:
    """Return the directions, and 1, √2 cos(π u), √2 cos(2π u), … of the distance's rank u."""
    points = frame.apply(vectors)
    distances = manifold.factor_distances(points, manifold.pole)
    ranks = np.interp(np.linalg.norm(distances, axis=1).round(_PLACES), *levels)
    waves = np.cos(np.pi * np.outer(ranks, np.arange(count))) * np.sqrt([1] + [2] * (count - 1))
    return _directions(manifold, _sines(manifold, points)), waves


def _scores(
    around: list[Sphere], degree: int, read: partial[tuple[Floats, Floats]], vectors: Floats
) -> Floats:
    """Return each harmonic of the direction times each wave."""
    directions, waves = read(vectors)
    table = np.ascontiguousarray(harmonics(around, directions, degree))
    return (waves[:, :, None] * table[:, None]).reshape(len(vectors), -1)


def _sines(manifold: Manifold, points: Floats) -> Floats:
    """A factor has no direction on its axis, nor at the far end of it: there these are 0."""
    return manifold.embed(points)[:, : manifold.dim].round(_PLACES)


def _parts(degrees: np.ndarray) -> Floats:
    """Return the parts: degree 1 and degree 2 with j ≤ 1, degree 1 with every j, and everything."""
    degree, j = np.tile(degrees, _WAVES), np.repeat(np.arange(_WAVES), len(degrees))
    long = j < _LONG_WAVES
    parts = [(degree == 1) & long, (degree == 2) & long, degree == 1, degree > 0]
    return np.column_stack(parts).astype(float)


def _directions(manifold: Manifold, coordinates: Floats) -> Floats:
    """Scale each factor's tangent coordinates to unit length, and leave zeros."""
    lengths = manifold.factor_lengths(coordinates)
    return coordinates / np.repeat(lengths + (lengths == 0), manifold.dims, axis=1)


def _turned(
    manifold: Manifold, frame: Frame, distances: Floats, copies: int, rng: np.random.Generator
) -> Floats:
    """Return copies of points at these distances from each factor's pole, in random directions."""
    lengths = np.tile(np.repeat(distances, manifold.dims, axis=1), (copies, 1))
    return frame.invert(
        from_tangents(manifold, lengths * _directions(manifold, rng.standard_normal(lengths.shape)))
    )


def _fitted(pole: Floats, points: Points, count: int, rng: np.random.Generator) -> Floats:
    """Draw from the symmetric law that has these points' distances from the pole."""
    distances = np.resize(rng.permutation(points.manifold.distance(points.vectors, pole)), count)
    return _turned(points.manifold, frame_at(points.manifold, pole), distances[:, None], 1, rng)
