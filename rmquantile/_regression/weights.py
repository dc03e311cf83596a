"""The weights of §4.3, and where there are data enough to use them."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from hashlib import sha256
from typing import Any, NamedTuple

import numpy as np

from .._base import Bools, Floats, Ints, Nearby, as_numbers, effective_size, weighted_quantiles
from .._geometry import Points
from .._ranking import MIN_POINTS
from .ruler import Ruler

# Distances this close count as equal: the hours 11 and 13 are equally far from 12.
_EQUAL = 1 + 1e-9
_FEWEST_ROWS = 20
# Lighter rows together hold less mass than any grid point does.
_NEGLIGIBLE = 1e-11


class Window(NamedTuple):
    """The rows that have weight at one value of the covariates, and those weights."""

    rows: Ints
    weights: Floats

    @property
    def size(self) -> float:
        """The effective number of rows, (Σw)² / Σw²."""
        return effective_size(self.weights)


def fewest_rows(n: int) -> int:
    """Return the number of rows that a tuned kernel widens to hold."""
    return max(min(_FEWEST_ROWS, n // 2), MIN_POINTS)


def kernel(squares: Floats) -> Floats:
    """Return the paper's trimmed Gaussian kernel, exp(−u²) for u ≤ 1, from u²."""
    return np.where(squares <= _EQUAL, np.exp(-np.minimum(squares, 2)), 0)


@dataclass(frozen=True, eq=False)
class Neighbours:
    """Kernel weights (4.8) with a bandwidth for each covariate, or those of `k` neighbours (4.7).

    A kernel that was `tuned` widens where it would hold too few rows.
    """

    ruler: Ruler
    places: Floats
    bandwidth: Floats | None
    k: int | None
    tuned: bool

    def squares(self, place: Floats, others: Floats) -> Floats:
        """Return squared distances from one place, in bandwidths if there are any."""
        squares = self.ruler.squares(place, others)
        return self._scales**-2.0 @ squares

    def squared_radius(self, squares: Floats) -> float:
        """Return how far the weights reach, given the squared distances to all rows."""
        if self.k is None and not self.tuned:
            return 1.0
        count = self.k or fewest_rows(len(squares))
        return max(float(np.partition(squares, count - 1)[count - 1]), 0.0 if self.k else 1.0)

    def window(self, place: Floats) -> Window:
        """Return the rows near a place, with their weights."""
        squares = self.squares(place, self.places)
        edge = self.squared_radius(squares)
        rows = np.flatnonzero(squares <= edge * _EQUAL + 1e-24)
        if self.k is None:
            return Window(rows, kernel(np.minimum(squares[rows] / edge, 1)))
        # Rows as far away as the k-th share what weight is left.
        inside = squares[rows] * _EQUAL + 1e-24 < edge
        return Window(rows, np.where(inside, 1, (self.k - inside.sum()) / (~inside).sum()))

    def in_windows(self, places: Floats) -> Floats:
        """Scale places so that a typical window has radius 1; directions count by their chords."""
        return self.ruler.embed(places, self._scales * self._typical_radius)

    def supported(self, places: Floats) -> Bools:
        """Return which places have data near them."""
        if self.k is None and not self.tuned:
            # Chords are shorter than arcs, so the rows that the tree finds are measured again.
            rows = self._tree.nearest(self.in_windows(places), MIN_POINTS)[1]
            return np.all([self.squares(places, self.places[k]) <= _EQUAL for k in rows.T], axis=0)
        return self._support.holds(places)

    @cached_property
    def distinct(self) -> tuple[Floats, Ints]:
        """The distinct places, in an order that ignores that of the rows, and their counts."""
        return self.ruler.manifold.ties(self.places)[:2]

    @cached_property
    def samples(self) -> Floats:
        """A few places that are spread as the data are."""
        places, counts = self.distinct
        return places[np.searchsorted(counts.cumsum(), (np.arange(15) + 0.5) / 15 * counts.sum())]

    @cached_property
    def _scales(self) -> Floats:
        return np.ones(len(self.ruler.units)) if self.bandwidth is None else self.bandwidth

    @cached_property
    def _typical_radius(self) -> float:
        if self.k is None:
            return 1.0
        edges = [self.squared_radius(self.squares(place, self.places)) for place in self.samples]
        return max(float(np.median(edges)) ** 0.5, 1e-6)

    @cached_property
    def _tree(self) -> Nearby:
        return Nearby(self.in_windows(self.places))

    @cached_property
    def _support(self) -> "Support":
        return Support(self.ruler, *self.distinct, self._scales * self._typical_radius)


class Support:
    """Decides whether a place lies among the data, for weights that reach as far as they must.

    It does if two things hold. Its nearest row is within a window's radius, or else no further
    than that row is from its own neighbours, which admits thin tails and the steps between tied
    values. And the fewest rows that make a fit lie within three windows or 1.5 units.
    """

    def __init__(self, ruler: Ruler, places: Floats, counts: Ints, radii: Floats) -> None:
        # However wide the windows, half a unit beyond the data is outside them.
        self._ruler, self._units = ruler, np.minimum(radii, 0.5)
        self._places, self._counts = ruler.embed(places, self._units), counts
        self._tree, self._fewest = Nearby(self._places), fewest_rows(int(counts.sum()))
        some = slice(None, None, len(places) // 500 + 1)
        usual = weighted_quantiles(self._look(self._places[some])[2], counts[some], np.array([0.5]))
        # With many covariates, no row has another within a window.
        self._close = max(1.5 * usual[0], 1)
        self._reach = max(3 * max(usual[0], 1), 1.5 / self._units.min())

    def holds(self, places: Floats) -> Bools:
        """Return which places lie among the data."""
        blocks = np.array_split(self._ruler.embed(places, self._units), len(places) // 50_000 + 1)
        return np.concatenate([self._holds(block) for block in blocks])

    def _holds(self, places: Floats) -> Bools:
        distances, nearest, radius = self._look(places)
        near = distances[:, 0] <= self._close
        around, _, own_radius = self._look(self._places[nearest[~near]])
        step = around[:, min(1, around.shape[1] - 1)]
        near[~near] = distances[~near, 0] <= np.maximum(own_radius, 0.75 * step)
        return near & (radius <= self._reach)

    def _look(self, places: Floats) -> tuple[Floats, Ints, Floats]:
        """Return the nearest distances, the nearest place, and the radius of the fewest rows."""
        distances, rows = self._tree.nearest(places, min(self._fewest, len(self._places)))
        enough = (self._counts[rows].cumsum(axis=1) >= self._fewest).argmax(axis=1)
        return distances, rows[:, 0], distances[np.arange(len(places)), enough]


@dataclass(frozen=True, eq=False)
class Custom:
    """Weights from a user's function of (x0, x), for covariates in any metric space."""

    function: Callable[[Any, Any], Any]
    x: Any
    keep: Bools

    def window(self, x0: Any) -> Window:
        """Return the kept rows to which the function gives weight."""
        given = np.asarray(self.function(x0, self.x))
        name = "The result of the weight function"
        weights = as_numbers(given.astype(float) if given.dtype == bool else given, name)
        if weights.shape != self.keep.shape:
            raise ValueError(
                f"{name} must have one value for each of the {len(self.keep):,} rows of x, "
                f"but its shape is {weights.shape}."
            )
        weights = weights[self.keep]
        if not (weights >= 0).all():
            raise ValueError(f"{name} has negative or missing values.")
        weights = weights / (weights.max() or 1)
        rows = np.flatnonzero(weights > _NEGLIGIBLE * weights.sum())
        return Window(rows, weights[rows])

    def distinct_windows(self, values: Iterable[Any]) -> tuple[list[Window], Ints]:
        """Return the distinct windows of many values of x0, and the position of each value's."""
        found: dict[bytes, tuple[int, Window]] = {}
        positions = []
        for window in map(self.window, values):
            key = sha256(window.rows.tobytes() + window.weights.tobytes()).digest()
            positions.append(found.setdefault(key, (len(found), window))[0])
        return [window for _, window in found.values()], np.array(positions, dtype=np.int64)


def rows_of(x: Any) -> list[Any]:
    """Split covariates of any kind into the values that a weight function gets as x0."""
    if isinstance(x, Points):
        return [x[k] for k in range(len(x))]
    if hasattr(x, "columns"):
        return [x[k : k + 1] if not hasattr(x, "iloc") else x.iloc[k] for k in range(len(x))]
    return list(x)


def missing_rows(x: Any) -> Bools:
    """Return which rows of covariates of any kind have a missing value."""
    from pandas import isna

    if isinstance(x, Points):
        return x.missing
    if not hasattr(x, "__len__") or isinstance(x, str):
        raise TypeError(f"x must have one entry for each row, but it is a {type(x).__name__}.")
    if isinstance(x, list | tuple):
        return np.array([np.any(isna(value)) for value in x], dtype=bool)
    gaps = isna(np.asarray(x))
    return gaps.any(axis=tuple(range(1, gaps.ndim)))
