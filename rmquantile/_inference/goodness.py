"""Tests of fit to a distribution, or to a family."""

from functools import partial
from typing import Any

import numpy as np

from .._base import Floats, Message, Seed, one_blas_thread
from .._geometry import Points, check_points
from ..distributions import Distribution, ProductFamily, Uniform
from . import nulls
from .copies import Null, against_null
from .families import fit_and_test
from .one_sample import Sample, as_recorded
from .resampling import Outcome, Resampling
from .result import TestResult
from .uniformity import uniformity_test


@one_blas_thread
def goodness_of_fit_test(
    y: Points,
    null: Any,
    *,
    n_resamples: int | None = None,
    rng: Seed = None,
    nan_policy: str = "raise",
    n_jobs: int | None = None,
    clusters: Any = None,
    serial: bool = False,
) -> TestResult:
    """Test whether rows come from a given distribution, or from a family.

    The scores of `two_sample_test` are fitted to draws of the null, and the data's mean scores are
    compared with the null's. For a given distribution the level is exact, and the draws are
    rounded as `y` is. A family is refitted in every simulated sample, and the level is approximate.

    Parameters
    ----------
    y : Points
    null : distribution or family
        A distribution is one of `rmquantile.distributions`, a frozen SciPy distribution, or any
        object with ``rvs(size, rng)`` or ``rvs(size, random_state)``. That returns points, unit
        vectors or, on a circle or a torus, radians. A family is a class such as `VonMises`, a
        `ProductFamily`, ``scipy.stats.vonmises`` or ``vonmises_fisher``, or any object whose
        ``fit(points)`` returns a distribution.
    n_resamples : int, optional
        By default 9,999 for a distribution and 999 for a family. For a distribution, large samples
        use the limit law.
    rng, nan_policy, n_jobs
        As in `two_sample_test`.
    clusters, serial
        As in `center`.

    Returns
    -------
    TestResult
        For a family, ``fitted`` is the fitted distribution.

    Examples
    --------
    >>> import rmquantile as rq
    >>> from rmquantile.distributions import Mixture, VonMises
    >>> peaks = Mixture([VonMises(8, 20, units="hours"), VonMises(17, 20, units="hours")])
    >>> y = peaks.rvs(60, rng=1)
    >>> rq.goodness_of_fit_test(y, peaks, rng=0).pvalue > 0.05
    True
    >>> rq.goodness_of_fit_test(y, VonMises, n_resamples=199, rng=0).pvalue
    0.005
    """
    check_points(y, "y")
    if isinstance(null, Distribution):
        check_points(null.rvs(1), "The null", y)
    if isinstance(null, Uniform):
        options: dict[str, Any] = {"n_resamples": n_resamples, "rng": rng, "n_jobs": n_jobs}
        return uniformity_test(
            y, nan_policy=nan_policy, clusters=clusters, serial=serial, **options
        )
    sample = Sample.of(y, clusters, serial, nan_policy).in_value_order()
    resampling = Resampling.of(n_resamples, rng, n_jobs)
    if family := nulls.is_family(null):
        outcome, fitted = fit_and_test(sample, null, resampling)
    else:
        outcome, fitted = _test_distribution(sample, null, resampling), None
    return sample.report(
        outcome,
        "the parameters are estimated" * family,
        title=f"Test of goodness of fit on {y.manifold}",
        null_hypothesis=f"the distribution is {'in the family ' * family}"
        + _name(null)
        + as_recorded(y),
        fitted=fitted,
    )


def _test_distribution(sample: Sample, null: Any, resampling: Resampling) -> Outcome:
    scores = nulls.NullScores(null, sample.y)
    return against_null(
        sample, Null(partial(_copies, null, sample.y), scores, scores.weights), resampling
    )


def _copies(null: Any, y: Points, copies: int, rng: np.random.Generator) -> Floats:
    return nulls.draw(null, y.manifold, copies * len(y), rng)


def _name(null: Any) -> str:
    if isinstance(null, Distribution | ProductFamily):
        return repr(null)
    if isinstance(null, type):
        return Message("{family}", family=null)
    frozen_from = getattr(null, "dist", null)
    name = getattr(null, "__name__", None) or getattr(frozen_from, "name", None)
    return str(name or type(null).__name__).removesuffix("_frozen").removesuffix("_gen")
