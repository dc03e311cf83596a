"""The test of uniformity. Under this null every point is its own image, so nothing is moved."""

from functools import partial
from typing import Any

import numpy as np

from .._base import Floats, Seed, one_blas_thread
from .._geometry import Manifold, Points, describe_point, harmonic_counts, harmonics
from .._ranking import Frame
from .copies import LARGE, Draw, Null, against_null
from .estimates import mean_cosine, resultant_length
from .one_sample import (
    Sample,
    as_recorded,
    check_direction,
    degree_for,
    refuse_real_factors,
    rounds_finely,
)
from .pool import Pool, closeness, frame_at
from .resampling import Resampling
from .result import TestResult
from .squares import Squares, are_many

# Evenly spaced modes show in one high degree and in no low one. So even a few rows get each degree
# up to this, as far as all have so many harmonics. Together they weigh this share of another part,
# in inverse proportion to their degrees.
_FINE_DEGREE, _FINE_HARMONICS, _FINE_SHARE = 24, 125, 0.15


@one_blas_thread
def uniformity_test(
    y: Points,
    *,
    n_resamples: int | None = None,
    rng: Seed = None,
    nan_policy: str = "raise",
    n_jobs: int | None = None,
    toward: Any = None,
    clusters: Any = None,
    serial: bool = False,
) -> TestResult:
    """Test whether rows are uniformly distributed.

    The uniform distribution's own distribution function is the identity (Hallin and Liu, §2.2),
    so the scores are harmonics of the points themselves. Degree 1 is Rayleigh's statistic, and
    on a sphere degree 2 is Bingham's. Higher degrees count for more as the sample grows.

    The null's draws are rounded as the points are, so rounding alone is not called non-uniform.
    The step is ``y.resolution``; give ``resolution=0`` when you make the points if
    they really are confined to a lattice.

    Parameters
    ----------
    y : Points
    n_resamples, rng, nan_policy, n_jobs
        As in `two_sample_test`.
    toward : Points, optional
        A direction that was predicted before the data were seen. The test then looks only for a
        lean towards it, by the mean cosine of the rows' angles from it: on a circle, the V test.
        That does not show that the centre is there, which `center_test` asks.
    clusters, serial
        As in `center`.

    Returns
    -------
    TestResult
        The ``estimate`` is the mean resultant length or, with `toward`, the mean cosine.

    Examples
    --------
    >>> import rmquantile as rq
    >>> axes = [2, 7, 11, 14, 19, 352, 357, 171, 176, 181, 184, 189, 193, 198]
    >>> rq.uniformity_test(rq.circle(axes, units="degrees"), rng=0).pvalue < 0.001
    True
    """
    refuse_real_factors(y, "Uniformity")
    sample = Sample.of(y, clusters, serial, nan_policy)
    resampling = Resampling.of(n_resamples, rng, n_jobs)
    manifold, n = y.manifold, len(sample.y)
    if toward is not None:
        return _test_toward(sample, check_direction(toward, "toward", y), resampling)
    frame = Frame(np.eye(manifold.width))
    if n < LARGE or not resampling.allows_limit:
        # Draws that turn with the data give the same p-value in any coordinates.
        pool = Pool(manifold, sample.y.vectors)
        frame, sample = pool.frame, sample.take(np.lexsort([sample.design.keys, pool.index]))
    draw = partial(_draw, manifold, frame, n)
    null = (_by_squares if are_many(manifold.factors) else _by_harmonics)(sample, draw)
    return sample.report(
        against_null(sample, null, resampling),
        title=f"Test of uniformity on {manifold}",
        null_hypothesis=f"the distribution is uniform{as_recorded(y)}",
        effect="mean resultant length",
        _measure=partial(resultant_length, sample.y, sample.design),
    )


def _by_harmonics(sample: Sample, draw: Draw) -> Null:
    factors = sample.y.manifold.factors
    usual = degree = degree_for(list(factors), len(sample.y))
    if not sample.design.declared:
        totals = np.cumsum(harmonic_counts(factors, _FINE_DEGREE), dtype=np.float64)
        degree = max(usual, int(np.sum(totals <= _FINE_HARMONICS)))
    degrees = np.repeat(np.arange(1, degree + 1), harmonic_counts(factors, degree))
    score, (weights, shares) = partial(harmonics, factors, degree=degree), _parts(degrees, usual)
    fine = rounds_finely(sample.y, degree)
    return Null(draw, score, weights, centered=True, orthonormal=fine, shares=shares)


def _by_squares(sample: Sample, draw: Draw) -> Null:
    """The parts are Rayleigh's statistic, of the factors that have a sign, and Bingham's."""
    factors = sample.y.manifold.factors
    scales = np.concatenate([[f.width**0.5 * (not f.signless)] * f.width for f in factors])
    return Null(
        draw,
        partial(_scaled, scales),
        np.ones((np.count_nonzero(scales), 1)),
        centered=True,
        orthonormal=rounds_finely(sample.y, 2),
        squares=Squares(factors, _unweighted),
    )


def _scaled(scales: Floats, vectors: Floats) -> Floats:
    return (vectors * scales).compress(scales > 0, axis=1)


def _unweighted(vectors: Floats) -> tuple[Floats, Floats]:
    return vectors, np.ones((len(vectors), 1))


def _test_toward(sample: Sample, point: Floats, resampling: Resampling) -> TestResult:
    sample = sample.in_value_order()
    y, manifold = sample.y, sample.y.manifold
    cosines = partial(_cosines, manifold, point)
    draw = partial(_draw, manifold, frame_at(manifold, point), len(y))
    null = Null(draw, cosines, np.ones((1, 1)), centered=True, one_sided=True)
    return sample.report(
        against_null(sample, null, resampling),
        title=f"Test of uniformity on {manifold}, against a lean towards "
        + describe_point(y.with_vectors(point)),
        null_hypothesis=f"the distribution is uniform{as_recorded(y)}",
        effect="mean cosine",
        _measure=partial(mean_cosine, cosines(y.vectors), sample.design),
    )


def _cosines(manifold: Manifold, point: Floats, vectors: Floats) -> Floats:
    return closeness(manifold, vectors, point).mean(axis=1, keepdims=True)


def _parts(degrees: np.ndarray, usual: int) -> tuple[Floats, Floats]:
    """Return the parts and their shares.

    They are degree 2, the degrees up to 1, 2, 4, 8 and so on to the `usual`, and each one beyond.
    """
    tops = np.minimum(2 ** np.arange((usual - 1).bit_length() + 1), usual)
    fine = np.arange(usual, degrees.max()) + 1
    weights = np.column_stack([degrees == 2, degrees[:, None] <= tops, degrees[:, None] == fine])
    shares = np.append(np.ones(1 + len(tops)), _FINE_SHARE / fine / np.sum(1 / fine))
    return weights.astype(float), shares


def _draw(
    manifold: Manifold, frame: Frame, n: int, copies: int, rng: np.random.Generator
) -> Floats:
    return frame.invert(manifold.uniform(copies * n, rng))
