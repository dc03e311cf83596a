"""The null of a test of fit: ours, SciPy's, or any object with `rvs` and `fit`."""

import copy
import inspect
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

import numpy as np

from .._base import Floats, Ints, Nearby, as_numbers
from .._geometry import Manifold, Points, check_points, torus
from ..distributions import Distribution
from .harmonics import degree_for
from .ranks import Ranks

_BLOCK = 200_000


def is_family(null: Any) -> bool:
    """Return whether the null has to be fitted. Our distributions inherit their family's `fit`."""
    if not isinstance(null, Distribution) and callable(getattr(null, "fit", None)):
        return True
    if isinstance(null, type):
        raise TypeError(
            f"{null.__name__} has no fit, so it is not a family. Give it its parameters, as in "
            f"{null.__name__}(...)."
        )
    if not callable(getattr(null, "rvs", None)):
        raise TypeError(
            f"null must be a distribution with rvs or a family with fit, not {type(null).__name__}."
        )
    return False


def fit(family: Any, points: Points) -> Any:
    """Return the member of the family that fits the points."""
    if type(family).__module__.startswith("scipy.stats"):
        return _fit_scipy(family, points)
    # Some objects fit themselves in place, and the caller's must stay as it is.
    family = copy.deepcopy(family)
    fitted = family.fit(points)
    fitted = family if fitted is None else fitted
    if not callable(getattr(fitted, "rvs", None)):
        raise TypeError(
            f"The family's fit must return a distribution with rvs, not {type(fitted).__name__}."
        )
    return fitted


def draw(null: Any, manifold: Manifold, count: int, rng: np.random.Generator) -> Floats:
    """Return `count` unit vectors from the null."""
    return np.vstack(list(draw_in_blocks(null, manifold, count, rng)))


def draw_in_blocks(
    null: Any, manifold: Manifold, count: int, rng: np.random.Generator
) -> Iterator[Floats]:
    """Yield the same draws a block at a time, which bounds the memory."""
    for start in range(0, count, _BLOCK):
        yield _draw_block(null, manifold, min(_BLOCK, count - start), rng)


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


class NullRanks:
    """The null's F₀ as scores: a point takes those of the nearest of many transported draws."""

    def __init__(self, manifold: Manifold, draws: Floats, degree: int) -> None:
        self.scores = Ranks(manifold, draws).scores(degree)
        self._tree = Nearby(draws)

    @staticmethod
    def of(null: Any, manifold: Manifold, n: int) -> "NullRanks":
        """Prepare for `n` rows. Any scores give a valid test, so a fixed seed makes them steady."""
        # The solver compiles nothing for 128 points, so a small first test starts at once.
        count = 128 if n <= 32 else min(8 * n, max(n // 3, 1500), 50_000)
        draws = draw(null, manifold, count, np.random.default_rng(0))
        return _null_ranks(manifold, draws.tobytes(), degree_for(manifold.dims, n))

    def index(self, vectors: Floats) -> Ints:
        """Return each point's row in the table of scores."""
        return self.scores.index[self._tree.nearest(vectors)[1][:, 0]]


@lru_cache(maxsize=4)
def _null_ranks(manifold: Manifold, draws: bytes, degree: int) -> NullRanks:
    return NullRanks(manifold, np.frombuffer(draws).reshape(-1, manifold.width), degree)


def _fit_scipy(family: Any, points: Points) -> Any:
    """SciPy's families of one variable take radians, and its others take unit vectors."""
    from scipy.stats import rv_continuous

    values = points.vectors
    if isinstance(family, rv_continuous):
        if points.manifold.dim != 1:
            raise ValueError(
                f"The null is from another space: {family.name} has one variable, and y lies on "
                f"{points.manifold}."
            )
        values = np.arctan2(values[:, 1], values[:, 0])
    return family(*family.fit(values))


def _from_bare(numbers: Floats, manifold: Manifold) -> Points:
    """Read an array as unit vectors or, on a circle or a torus, as radians."""
    table = numbers.reshape(len(numbers), -1)
    if table.shape[1] == manifold.width:
        vectors = manifold.normalize(table)
        if np.abs(vectors - table).max() < 1e-5:
            return Points.on(manifold, vectors)
    elif table.shape[1] == manifold.dim == len(manifold.dims):
        if np.nanmedian(np.abs(table), axis=0).max() > 4 * np.pi:
            raise ValueError(
                "The null's rvs gave bare angles, which are read as radians, but most are beyond "
                "two turns. Give them in radians, or return points made with circle() or torus()."
            )
        return torus(table % (2 * np.pi), "radians", resolution=0)
    raise ValueError(
        f"The null is from another space: its rvs gave an array of shape {numbers.shape}, which "
        f"holds neither unit vectors nor angles of {manifold}."
    )
