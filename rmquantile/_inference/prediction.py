"""The test that the centre is a predicted one."""

from functools import partial
from typing import Any

import numpy as np

from .._base import Floats, Seed, check_choice, one_blas_thread
from .._geometry import Points, describe_point
from .combination import SMALLEST_PVALUE
from .estimates import KINDS, CenterFit, Ruler, angle_to
from .flips import flip_pvalues, resample_signs, whitened
from .one_sample import Sample, check_direction
from .resampling import Outcome, Resampling
from .result import TestResult

# From this many units on, the law with the reflections' three moments stands in for them.
_LIMIT_UNITS = 200
_NAMES = {"ranks": "centre", "mean": "mean", "median": "median"}


@one_blas_thread
def center_test(
    y: Points,
    center: Any,
    kind: str = "ranks",
    *,
    n_resamples: int | None = None,
    rng: Seed = None,
    nan_policy: str = "raise",
    n_jobs: int | None = None,
    clusters: Any = None,
    serial: bool = False,
) -> TestResult:
    """Test whether the centre is a given point, such as the homeward direction.

    The rows' pulls at that point are summed and studentised, and reflecting rows about it at random
    gives the null law. That is exact for a symmetric law, and right in the limit for others. Pulls
    balance on the far side of the rows too, so a point there is rejected if the centre is clear.

    Parameters
    ----------
    y : Points
    center : Points or array_like
        One point of the same space or, on a sphere, a unit vector.
    kind, clusters, serial
        As in `center`.
    n_resamples, rng, nan_policy, n_jobs
        As in `two_sample_test`.

    Returns
    -------
    TestResult
        The ``estimate`` is the angle from the given point to the sample's centre.

    Examples
    --------
    >>> import rmquantile as rq
    >>> y = rq.circle([341, 348, 352, 357, 3, 8, 12, 19, 24], units="degrees")
    >>> [rq.center_test(y, rq.circle(a, units="degrees")).pvalue < 0.05 for a in (0, 40, 180)]
    [False, True, True]
    """
    check_choice(kind, "kind", KINDS)
    sample = Sample.of(y, clusters, serial, nan_policy)
    point, resampling = (
        check_direction(center, "center", y),
        Resampling.of(n_resamples, rng, n_jobs),
    )
    fit, manifold = CenterFit(sample.y, kind, sample.design), y.manifold
    place = fit.frame.apply(point)
    outcome = _reflect(fit.field.sums(place[None])[0], manifold.dim, resampling)
    least = (outcome.method != "limit law") / (1 + resampling.count)
    if (pvalue := max(fit.sides.pvalues(place[None])[0], least, SMALLEST_PVALUE)) < outcome.pvalue:
        statistic = float(np.quantile(outcome.null_distribution, 1 - pvalue))
        outcome = outcome._replace(statistic=statistic, pvalue=float(pvalue))
    scaling = fit.frame.scaling
    ruler = Ruler.of(y, scaling.scale)
    return sample.report(
        outcome._replace(n_units=fit.units.count),
        sample.design.approximation or "it is exact if the law is symmetric about a clear centre",
        title=f"Test of the {_NAMES[kind]} on {manifold}",
        null_hypothesis=f"the {_NAMES[kind]} is {describe_point(y.with_vectors(point))}",
        effect=f"angle from the sample's {_NAMES[kind]}",
        units=ruler.units,
        _measure=partial(angle_to, fit, point, sample.design, scaling, ruler),
    )


def _reflect(sums: Floats, dim: int, resampling: Resampling) -> Outcome:
    from scipy.special import chdtri

    statistic = partial(_hotelling, root := whitened(sums, dim))
    if len(sums) < _LIMIT_UNITS or not resampling.allows_limit:
        return resample_signs(statistic, len(root), root.shape[1], resampling)
    pvalue = max(float(flip_pvalues(sums, dim)), SMALLEST_PVALUE)
    law = chdtri(max(np.sum(root**2), 1), (np.arange(resampling.count) + 0.5) / resampling.count)
    return Outcome(float(statistic(np.ones((1, len(sums))))[0]), pvalue, "limit law", law)


def _hotelling(root: Floats, signs: Floats) -> Floats:
    return np.sum((signs @ root) ** 2, axis=1)
