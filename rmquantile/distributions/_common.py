"""What all distributions share, and the uniform distribution."""

from abc import ABC, abstractmethod
from typing import Any

import numpy as np

from .._base import MAX_ROWS, Floats, Message, Seed, as_numbers, check_count, check_weights
from .._geometry import Manifold, Points, check_points, complete_rows


class FitError(ValueError):
    """The likelihood of these points has no maximum within the family's limits."""


class Distribution(ABC):
    """A distribution of directions, axes or rotations, or on a product of their spaces.

    Draws come in the coordinates that the distribution's centre was given in. Densities are
    with respect to surface area in radians, whatever the coordinates.

    Attributes
    ----------
    manifold : Manifold
        The space.
    """

    def __init__(self, like: Points) -> None:
        self.manifold = like.manifold
        self._like = like.with_vectors(like.vectors[:0].copy())

    def rvs(self, size: int, rng: Seed = None) -> Points:
        """Draw `size` independent points."""
        n = check_count(size, "size", 0, MAX_ROWS)
        return Points(self._like.charts, self._sample(n, np.random.default_rng(rng)))

    def logpdf(self, points: Points) -> Floats:
        """Return the logarithm of the density at each point; NaN for a missing one."""
        present = ~check_points(points, "points", self._like).missing
        values = np.full(len(points), np.nan)
        if present.any():
            values[present] = self._logpdf(points.vectors[present])
        return values

    def pdf(self, points: Points) -> Floats:
        """Return the density at each point; NaN for a missing one."""
        return np.exp(self.logpdf(points))

    @abstractmethod
    def _sample(self, n: int, rng: np.random.Generator) -> Floats:
        """Draw unit vectors."""

    @abstractmethod
    def _logpdf(self, vectors: Floats) -> Floats:
        """Evaluate the log density at unit vectors."""


class Exponential(Distribution):
    """A member of a family whose log density is ⟨η, T(y)⟩ and a constant.

    A fit depends on a sample only through its mean of T, so many samples can be fitted at once.
    """

    @abstractmethod
    def _statistics(self, vectors: Floats) -> Floats:
        """Return T for each row."""

    @abstractmethod
    def _naturals(self, means: Floats, tolerance: float) -> Floats:
        """Return the η of greatest likelihood for each row of means of T; NaN where there is none.

        A search may start from this member, and stop at about this relative error.
        """


class Uniform(Distribution):
    """The uniform distribution.

    Parameters
    ----------
    space : Points, Manifold or sequence of int
        Points whose space and coordinates to use, or the dimension of each factor.

    Examples
    --------
    >>> import rmquantile as rq
    >>> rq.distributions.Uniform([2, 1]).rvs(100, rng=0)
    <100 points on S² × S¹: x_1, y_1, z_1, angle2>
    """

    def __init__(self, space: Any) -> None:
        if not isinstance(space, Points | Manifold):
            space = Manifold(tuple(as_numbers(space, "space").tolist()))
        super().__init__(Points.on(space, np.empty(0)) if isinstance(space, Manifold) else space)
        if self.manifold.real_columns.size:
            raise ValueError(
                f"There is no uniform distribution on {self.manifold}: a factor is real."
            )
        self.space = self._like

    def _sample(self, n: int, rng: np.random.Generator) -> Floats:
        return self.manifold.uniform(n, rng)

    def _logpdf(self, vectors: Floats) -> Floats:
        return np.full(len(vectors), -sum(f.log_volume for f in self.manifold.factors))

    def __repr__(self) -> str:
        return Message(f"Uniform({self.manifold!s})")


def check_parameter(value: Any, name: str, low: float, high: float, count: int = 1) -> Floats:
    """Return `count` numbers within their limits; a single number serves for all of them."""
    numbers = as_numbers(value, name)
    if numbers.shape not in ((1,), (count,)) or not np.all((numbers >= low) & (numbers <= high)):
        amount = "one number" if count == 1 else f"one or {count} numbers"
        raise ValueError(
            Message(
                "{name} must be {amount} from {low:g} to {high:g}, not {value!r}.",
                name=name,
                amount=amount,
                low=low,
                high=high,
                value=value,
            )
        )
    return np.resize(numbers, count)


def one_point(point: Points, name: str, manifold: Manifold | None = None) -> Points:
    """Return a parameter that is a single, complete point, free of any rounding step."""
    if len(check_points(point, name, manifold)) != 1:
        raise ValueError(f"{name} must be one point, not {len(point):,}.")
    if point.missing[0]:
        raise ValueError(f"{name} has a missing coordinate.")
    return point.with_vectors(point.vectors)


def sample_to_fit(
    points: Points, weights: Any, family: type, minimum: int, nan_policy: str
) -> tuple[Floats, Floats]:
    """Return the vectors and the shares of the rows that count, if there are enough of them."""
    given = (
        np.ones(len(points))
        if weights is None
        else check_weights(weights, "weights", len(points), points.index)
    )
    keep = complete_rows(nan_policy, points=points, weights=given) & (given > 0)
    if keep.sum() < minimum:
        raise FitError(
            Message(
                "{family} cannot be fitted to so few points: it needs {minimum}, and has {n}.",
                family=family,
                minimum=minimum,
                n=keep.sum(),
            )
        )
    shares = given[keep] / given[keep].max()
    return points.vectors[keep], shares / shares.sum()


def show(values: Points | Floats) -> str:
    """Format a parameter for a repr."""
    numbers = values.columns[0] if isinstance(values, Points) else values
    text = ", ".join(f"{number:.4g}" for number in numbers)
    return f"({text})" if len(numbers) > 1 else text
