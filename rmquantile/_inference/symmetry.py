"""The test of rotational symmetry about a known axis."""

from functools import partial
from typing import Any

import numpy as np

from .._base import Bools, Floats, Seed, as_numbers
from .._geometry import Manifold, Points, check_points, describe_point, sphere
from .._ranking import Frame
from .harmonics import degree_for, harmonic_counts, squared_sums
from .images import poles
from .independence import TIERS, tiered
from .laws import Combination, Weights, crossed, membership
from .one_sample import LARGE, complete_sample
from .resampling import Outcome, Resampling
from .result import TestResult
from .rounding import is_rounded, unround, value_order
from .scores import rank_scores

# Harmonics of the direction around the axis, and the scores of latitude that they are weighted by.
_AROUND = ("degree 1", "degree 2", "higher")
_ALONG = ("constant", *TIERS)

WEIGHTS: Weights = {
    crossed(_AROUND[:1], _ALONG[:1]): 0.22,
    crossed(_AROUND[1:2], _ALONG[:1]): 0.16,
    crossed(_AROUND[:1], _ALONG[:2]): 0.20,
    crossed(_AROUND[1:2], _ALONG[:2]): 0.14,
    crossed(_AROUND[2:], _ALONG[:2]): 0.08,
    crossed(_AROUND[:1], _ALONG[:4]): 0.08,
    crossed(_AROUND[:2], _ALONG[:3]): 0.08,
    crossed(_AROUND, _ALONG): 0.04,
}
_SHARE = 0.3
_TIE_BREAK = 1e-6
# Latitudes are compared to this many places, so that rounding error does not order equal ones.
_PLACES = 11


def symmetry_test(
    y: Points,
    axis: Any,
    *,
    n_resamples: int | None = None,
    rng: Seed = None,
    nan_policy: str = "raise",
    n_jobs: int | None = None,
) -> TestResult:
    """Test whether the distribution of independent rows is symmetric about a known axis.

    Under the null, the direction around the axis is uniform and independent of the distance
    from it: the signs and ranks of Hallin and Liu's Definition 3.1, about a given pole. The null
    law turns each point about the axis at random, so the level is exact. On a circle that is a
    reflection, and on a product each factor is turned on its own.

    Rounded points are first placed in their cells as a fitted symmetric law would place them,
    which makes the level approximate.

    Parameters
    ----------
    y : Points
    axis : Points or array_like
        One point of the same space or, on a sphere, a unit vector. It must not be estimated
        from `y`.
    n_resamples, rng, nan_policy, n_jobs
        As in `two_sample_test`.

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
    sample, n_dropped = complete_sample(y, nan_policy)
    manifold, pole = y.manifold, _check_axis(axis, y.manifold)
    resampling = Resampling.of(n_resamples, rng, n_jobs)
    generator = resampling.generator()
    sample = sample[value_order(sample)]
    vectors = np.hstack(
        [
            unround(sample.factor(k), partial(_turned, pole[s]), generator).vectors
            for k, s in enumerate(manifold.slices)
        ]
    )
    latitudes, directions = _about(manifold, pole, vectors, generator)
    # A point on the axis is symmetric as it is, and counts for nothing.
    counted = ~_on_axis(latitudes).all(axis=1)
    about = describe_point(y.with_vectors(pole))
    return TestResult(
        *_test(manifold, latitudes[counted], directions[counted], resampling),
        title=f"Test of rotational symmetry on {manifold}",
        null_hypothesis=f"the distribution is symmetric about {about}",
        n=len(sample),
        n_dropped=n_dropped,
        approximation="the points are rounded" if is_rounded(y) else "",
    )


def _test(
    manifold: Manifold, latitudes: Floats, directions: Floats, resampling: Resampling
) -> Outcome:
    """Test that the directions around the axis are uniform, at every latitude."""
    n, dims = len(latitudes), tuple(p - 1 for p in manifold.dims)
    if n == 0:
        return resampling.calibrate(0.0, lambda count, _: np.zeros(count), 1, "simulation")
    scores = tiered(rank_scores(latitudes, 2 * degree_for((1,), n, _SHARE)))
    order = np.argsort(scores.index, kind="stable")
    weights = np.column_stack([np.ones(n), scores.table[scores.index[order]]])
    along = membership([1, *scores.widths.values()])

    degree = degree_for(dims, n, _SHARE)
    spans = [span for span in (range(1, 2), range(2, 3), range(3, degree + 1)) if span][:degree]
    counts = harmonic_counts(dims, degree)
    dfs = np.outer([sum(counts[k - 1] for k in span) for span in spans], along.sum(axis=0))
    names = crossed(_AROUND[: len(spans)], _ALONG)
    law = Combination.of(dict(zip(names, dfs.ravel().tolist(), strict=True)), WEIGHTS)
    statistic = partial(_statistic, law, dims, spans, weights, along)
    return resampling.calibrate(
        float(statistic(directions[order][None])[0]),
        partial(_simulated, statistic, dims, n),
        n * (sum(counts) + manifold.dim),
        "simulation",
        key=scores.key and ("symmetry", manifold, scores.key),
        limit=law if n >= LARGE and 50 * scores.kurtosis() <= n else None,
    )


def _on_axis(latitudes: Floats) -> Bools:
    return np.isin(latitudes, (0, round(np.pi, _PLACES)))


def _check_axis(axis: Any, manifold: Manifold) -> Floats:
    is_sphere = len(manifold.dims) == 1 and manifold.dim > 1
    if (
        is_sphere
        and not isinstance(axis, Points)
        and as_numbers(axis, "axis").size == manifold.width
    ):
        axis = sphere(np.ravel(axis))
    if len(check_points(axis, "axis", manifold)) != 1:
        raise ValueError(f"axis must be one point, not {len(axis):,}.")
    if axis.missing[0]:
        raise ValueError("axis has a missing coordinate.")
    return axis.vectors[0]


def _frame(manifold: Manifold, pole: Floats) -> Frame:
    return Frame(np.eye(manifold.width)).turned_to(manifold, pole)


def _about(
    manifold: Manifold, pole: Floats, vectors: Floats, rng: np.random.Generator
) -> tuple[Floats, Floats]:
    """Return each factor's distance from its pole, and its unit direction around it."""
    latitudes = manifold.factor_distances(vectors, pole).round(_PLACES)
    across = np.delete(_frame(manifold, pole).apply(vectors), poles(manifold), axis=1)
    # A factor that lies on its axis gets a random direction, as it does in the null law.
    undefined = np.repeat(_on_axis(latitudes), manifold.dims, axis=1)
    across[undefined] = rng.standard_normal(np.count_nonzero(undefined))
    return latitudes, _normalized(tuple(p - 1 for p in manifold.dims), across)


def _normalized(dims: tuple[int, ...], vectors: Floats) -> Floats:
    """Scale each factor to unit length. Unlike a `Manifold`'s, a factor here may be S⁰."""
    columns = membership(np.add(dims, 1))
    return vectors / np.sqrt(vectors**2 @ columns @ columns.T)


def _turned(pole: Floats, points: Points, count: int, rng: np.random.Generator) -> Floats:
    """Draw from the symmetric law that has these points' distances from the pole."""
    manifold = points.manifold
    angles = np.resize(rng.permutation(manifold.distance(points.vectors, pole)), count)[:, None]
    around = _normalized((manifold.dim - 1,), rng.standard_normal((count, manifold.dim)))
    return _frame(manifold, pole).invert(np.hstack([np.cos(angles), np.sin(angles) * around]))


def _statistic(
    law: Combination,
    dims: tuple[int, ...],
    spans: list[range],
    weights: Floats,
    along: Floats,
    directions: Floats,
) -> Floats:
    forms = squared_sums(dims, directions, weights, spans) @ along
    forms = forms.reshape(len(directions), -1) / len(weights)
    # On a circle the first part only counts signs, and so often ties. The others then decide.
    return law.statistic(forms) + _TIE_BREAK * forms.sum(axis=1)


def _simulated(
    statistic: partial[Floats], dims: tuple[int, ...], n: int, count: int, rng: np.random.Generator
) -> Floats:
    directions = _normalized(dims, rng.standard_normal((count * n, sum(dims) + len(dims))))
    return statistic(directions.reshape(count, n, -1))
