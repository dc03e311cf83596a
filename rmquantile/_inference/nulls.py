"""The null of a test of fit: ours, SciPy's, or any object with `rvs` and `fit`."""

import copy
import inspect
from typing import Any

import numpy as np

from .._base import Floats, Message, as_numbers
from .._geometry import Manifold, Points, check_points, torus
from ..distributions import Distribution, VonMises, VonMisesFisher
from .pool import Pool
from .scores import Scorer

_BLOCK = 200_000
_FITTED_DRAWS = 2000


def is_family(null: Any) -> bool:
    """Return whether the null has to be fitted. Our distributions inherit their family's `fit`."""
    if not isinstance(null, Distribution) and callable(getattr(null, "fit", None)):
        return True
    if isinstance(null, type):
        raise TypeError(
            Message(
                "{null} has no fit, so it is not a family. Give it its parameters, as in "
                "{null}(...).",
                null=null,
            )
        )
    if not callable(getattr(null, "rvs", None)):
        raise TypeError(
            Message(
                "null must be a distribution with rvs or a family with fit, not {kind}.",
                kind=type(null),
            )
        )
    return False


def fit(family: Any, points: Points) -> Any:
    """Return the member of the family that fits the points."""
    # Some objects fit themselves in place, and the caller's must stay as it is.
    family = copy.deepcopy(family)
    fitted = family.fit(points)
    fitted = family if fitted is None else fitted
    if not callable(getattr(fitted, "rvs", None)):
        raise TypeError(
            Message(
                "The family's fit must return a distribution with rvs, not {kind}.",
                kind=type(fitted),
            )
        )
    return fitted


def draw(null: Any, manifold: Manifold, count: int, rng: np.random.Generator) -> Floats:
    """Return `count` unit vectors from the null."""
    sizes = (min(_BLOCK, count - start) for start in range(0, count, _BLOCK))
    return np.vstack([_draw_block(null, manifold, size, rng) for size in sizes])


def _draw_block(null: Any, manifold: Manifold, count: int, rng: np.random.Generator) -> Floats:
    names = inspect.signature(null.rvs).parameters
    seed = {"rng" if "rng" in names else "random_state": rng}
    draws = null.rvs(size=count, **seed) if "size" in names else null.rvs(count, **seed)
    if not isinstance(draws, Points):
        draws = _from_bare(as_numbers(draws, "The null's sample"), manifold)
    if len(check_points(draws, "The null", manifold)) != count:
        raise ValueError(f"The null's rvs gave {len(draws):,} points when asked for {count:,}.")
    if draws.missing.any():
        raise ValueError("The null's rvs gave missing values.")
    return draws.vectors


class NullScores:
    """The scores that are fitted to fixed draws of a null, which are not rounded.

    Any scores give a valid test, and a fixed seed makes them the same in every call.
    """

    def __init__(self, null: Any, y: Points) -> None:
        draws = draw(null, y.manifold, _FITTED_DRAWS, np.random.default_rng(1))
        pool = Pool(y.manifold, draws)
        self._manifold, self._frame = y.manifold, pool.frame
        self._scorer = Scorer(y.manifold.embed(pool.points), pool.counts, len(y))
        self.weights = self._scorer.weights

    def __call__(self, vectors: Floats) -> Floats:
        return self._scorer(self._embedded(vectors))

    def mean(self, vectors: Floats) -> Floats:
        """Return the mean of the rows' scores."""
        return self._scorer.mean(self._embedded(vectors))

    def _embedded(self, vectors: Floats) -> Floats:
        return self._manifold.embed(self._manifold.bounded(self._frame.apply(vectors)))


def as_family(family: Any, manifold: Manifold) -> Any:
    """Return our own family for SciPy's two of directions; refuse those that are no law here."""
    if not _is_scipys(family):
        return family
    from scipy import stats

    known = (stats.vonmises, VonMises), (stats.vonmises_fisher, VonMisesFisher)
    for theirs, ours in known:
        if type(family) is type(theirs):
            if manifold != Manifold([1 if ours is VonMises else manifold.dim]):
                raise ValueError(f"The null is from another space: it is no law on {manifold}.")
            return ours
    if isinstance(family, stats.rv_continuous) and manifold.width == 1:
        return _RealFamily(family)
    raise ValueError(
        Message(
            "SciPy's {name} is not known to be a family of laws on {manifold}: "
            "its fit treats the coordinates as real numbers, which it shifts and "
            "stretches. Of SciPy's families, use vonmises or vonmises_fisher. For another, pass an "
            "object whose fit(points) returns a distribution on this space.",
            name=getattr(family, "name", type(family).__name__),
            manifold=manifold,
        )
    )


def as_given(family: Any, fitted: Any) -> Any:
    """Return a fit as a member of the family that the caller gave, which may be SciPy's."""
    if not _is_scipys(family) or not isinstance(fitted, VonMisesFisher):
        return fitted
    mu = fitted.mu.vectors[0]
    if isinstance(fitted, VonMises):
        return family(fitted.kappa, np.arctan2(mu[1], mu[0]), 1)
    return family(mu, fitted.kappa)


def _is_scipys(family: Any) -> bool:
    return type(family).__module__.startswith("scipy.stats")


class _RealFamily:
    """One of SciPy's families on the real line."""

    def __init__(self, family: Any) -> None:
        self._family = family

    def fit(self, points: Points) -> Any:
        return self._family(*self._family.fit(points.vectors[:, 0]))


def _from_bare(numbers: Floats, manifold: Manifold) -> Points:
    """Read an array as unit vectors or, on a circle or a torus, as radians."""
    table = numbers.reshape(len(numbers), -1)
    if manifold != Manifold(manifold.dims) and len(manifold.real_columns) < manifold.width:
        raise ValueError(
            f"The null's rvs gave bare numbers, which on {manifold} could be read in several ways. "
            "Return points, made as y was."
        )
    if table.shape[1] == manifold.width:
        vectors = manifold.normalize(table)
        if np.abs(vectors - table).max() < 1e-5:
            return Points.on(manifold, vectors)
    elif table.shape[1] == manifold.dim == len(manifold.dims):
        if np.nanmedian(np.abs(table), axis=0).max() > 4 * np.pi:
            raise ValueError(
                Message(
                    "The null's rvs gave bare angles, which are read as radians, but most are "
                    "beyond two turns. Give them in radians, or return points made with "
                    "circle() or torus()."
                )
            )
        return torus(table % (2 * np.pi), "radians", resolution=0)
    raise ValueError(
        f"The null is from another space: its rvs gave an array of shape {numbers.shape}, which "
        f"holds neither unit vectors nor angles of {manifold}."
    )
