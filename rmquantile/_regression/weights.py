"""The weights of §4.3: a kernel, nearest neighbours, or a user's function."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from hashlib import sha256
from typing import Any, NamedTuple, Self

import numpy as np

from .._base import (
    Bools,
    Floats,
    Ints,
    Message,
    Nearby,
    as_numbers,
    effective_size,
    evenly_by_weight,
    oblique,
)
from .._geometry import Points
from .._ranking import MIN_POINTS
from .covariates import Covariates
from .ruler import IGNORED, Ruler

# Distances this close count as equal: the hours 11 and 13 are equally far from 12.
_EQUAL = 1 + 1e-9
_FEWEST_ROWS = 20
# Lighter rows together hold less mass than any grid point does.
_NEGLIGIBLE = 1e-11
# So many rows tell a typical spacing, and so many windows a typical size, to within a quarter.
_ROWS_MEASURED, _WINDOWS_MEASURED = 500, 15


class Window(NamedTuple):
    """The rows that have weight at one value of the covariates, and those weights."""

    rows: Ints
    weights: Floats

    @property
    def size(self) -> float:
        """The effective number of rows, (Σw)² / Σw²."""
        return effective_size(self.weights)


class Weights(ABC):
    """Turns values of the covariates into *sites*, and a site into a window."""

    name: str
    bandwidth: Floats | None = None
    k: int | None = None

    @abstractmethod
    def read(self, x: Any, name: str) -> tuple[Any, Bools]:
        """Check rows of covariates, and return them with a mask of the incomplete ones."""

    @abstractmethod
    def read_one(self, x0: Any) -> Any:
        """Check one value of the covariates, and return it as one row."""

    @abstractmethod
    def sites(self, x: Any, keep: Bools) -> tuple[Any, Ints]:
        """Return an array of the kept rows' distinct sites, and the position of each row's."""

    @abstractmethod
    def supported(self, sites: Any) -> Bools:
        """Return which sites have data near them."""

    @abstractmethod
    def window(self, site: Any) -> Window:
        """Return the rows near a site, with their weights."""


@dataclass(frozen=True, eq=False)
class Nearness(Weights):
    """Weights that fall with the distance between places.

    Attributes
    ----------
    like : Covariates
        The covariates of the fit, whose form new ones must have.
    radii : ndarray
        The length in which each covariate is measured.
    reach : ndarray
        How far, in each covariate, a site may be from a row and still have data near it.
    """

    like: Covariates
    ruler: Ruler
    places: Floats
    radii: Floats
    reach: Floats
    tuned: bool

    @abstractmethod
    def weigh(self, squares: Floats, counts: Floats | None = None) -> Floats:
        """Turn rows of squared distances into weights. Column j stands for `counts[j]` rows."""

    def read(self, x: Any, name: str) -> tuple[Covariates, Bools]:
        rows = Covariates.read(x, name, self.like)
        return rows, rows.missing

    def read_one(self, x0: Any) -> Covariates:
        row, missing = self.read(x0, "x0")
        if len(row) != 1 or missing.any():
            raise ValueError(
                Message(
                    "x0 must be one value of the covariates, with nothing missing. "
                    "For several, use sweep()."
                )
            )
        return row

    def sites(self, x: Covariates, keep: Bools) -> tuple[Floats, Ints]:
        return np.unique(self.ruler.places(x[keep]), axis=0, return_inverse=True)

    def supported(self, sites: Floats) -> Bools:
        """A site needs a row within `reach`, or within 1.5 times the usual gap between rows."""
        search, limit = self._support
        return search.nearest(self.ruler.embed(sites, self.reach))[0][:, 0] <= limit

    def window(self, site: Floats) -> Window:
        weights = self.weigh(self.ruler.squares(site[None], self.places, self.radii))[0]
        rows = np.flatnonzero(weights)
        return Window(rows, weights[rows])

    @cached_property
    def typical_sizes(self) -> Floats:
        """The effective numbers of rows in the windows of some rows."""
        return np.array([self.window(place).size for place in self.some_places(_WINDOWS_MEASURED)])

    def without(self, covariate: int) -> Self:
        """Return the weights that ignore one covariate."""
        return replace(
            self, radii=np.where(np.arange(len(self.radii)) == covariate, IGNORED, self.radii)
        )

    def some_places(self, count: int) -> Floats:
        """Return places that are spread as the rows are, whatever the rows' order."""
        embedded = self.ruler.embed(self.places, self.ruler.spreads)
        order = np.argsort(embedded @ oblique(embedded.shape[1]))
        return self.places[order[evenly_by_weight(np.ones(len(order)), count)[0]]]

    @cached_property
    def _support(self) -> tuple[Nearby, float]:
        distinct = self.ruler.embed(self.ruler.manifold.ties(self.places).vectors, self.reach)
        search = Nearby(distinct)
        some = self.ruler.embed(self.some_places(_ROWS_MEASURED), self.reach)
        gaps = search.nearest(some, min(2, len(distinct)))[0][:, -1]
        return search, max(1.5 * float(np.quantile(gaps, 0.9, method="lower")), 1) * _EQUAL


@dataclass(frozen=True, eq=False)
class Kernel(Nearness):
    """The paper's trimmed Gaussian kernel (4.8), which widens where it would hold too few rows."""

    name = "kernel"

    @property
    def bandwidth(self) -> Floats:  # type: ignore[override]
        return self.radii

    def weigh(self, squares: Floats, counts: Floats | None = None) -> Floats:
        fewest = fewest_rows(len(self.places)) if self.tuned else MIN_POINTS
        within = squares <= 1
        short = (within.sum(axis=1) if counts is None else within @ counts) < fewest
        squares = squares.copy()
        squares[short] /= np.maximum(_radius_holding(fewest, squares[short], counts), 1)
        return np.exp(-np.minimum(squares, _EQUAL)) * (squares <= _EQUAL)


@dataclass(frozen=True, eq=False)
class Nearest(Nearness):
    """Equal weights on the k nearest rows (4.7). Rows as far as the k-th share what is left."""

    k: int = MIN_POINTS

    @property
    def name(self) -> str:  # type: ignore[override]
        return f"{self.k:,} nearest neighbours"

    def weigh(self, squares: Floats, counts: Floats | None = None) -> Floats:
        edge = _radius_holding(self.k, squares, counts)
        inside = squares * _EQUAL + 1e-24 < edge
        on_edge = ~inside & (squares <= edge * _EQUAL + 1e-24)
        counts = np.ones(squares.shape[1]) if counts is None else counts
        return (
            1.0 * inside
            + on_edge * np.minimum((self.k - inside @ counts) / (on_edge @ counts), 1)[:, None]
        )


def fewest_rows(n: int) -> int:
    """Return the number of rows that a tuned kernel widens to hold."""
    return max(min(_FEWEST_ROWS, n // 2), MIN_POINTS)


def _radius_holding(rows: int, squares: Floats, counts: Floats | None) -> Floats:
    """Return a column of the squared radii that hold this many rows, or all that are in reach."""
    if counts is None:
        return np.partition(squares, rows - 1, axis=1)[:, [rows - 1]]
    # Tuning puts the rows that it leaves out at an infinite distance.
    order = np.argsort(squares, axis=1)
    last = np.minimum(
        (counts[order].cumsum(axis=1) < rows).sum(axis=1), np.isfinite(squares).sum(axis=1) - 1
    )
    return np.take_along_axis(squares, np.take_along_axis(order, last[:, None], 1), 1)


@dataclass(frozen=True, eq=False)
class Custom(Weights):
    """Weights from a user's function of (x0, x), for covariates in any metric space.

    Its sites are the windows themselves.
    """

    function: Callable[[Any, Any], Any]
    x: Any
    keep: Bools
    name = "a weight function"

    def read(self, x: Any, name: str) -> tuple[Sequence[Any], Bools]:
        missing = missing_rows(x)
        return rows_of(x), missing

    def read_one(self, x0: Any) -> list[Any]:
        return [x0]

    def sites(self, x: Sequence[Any], keep: Bools) -> tuple[np.ndarray, Ints]:
        found: dict[bytes, tuple[int, Window]] = {}
        positions = []
        for window in (self._call(x[k]) for k in np.flatnonzero(keep).tolist()):
            key = sha256(window.rows.tobytes() + window.weights.tobytes()).digest()
            positions.append(found.setdefault(key, (len(found), window))[0])
        windows = np.fromiter((window for _, window in found.values()), dtype=object)
        return windows, np.array(positions, dtype=np.int64)

    def supported(self, sites: np.ndarray) -> Bools:
        return np.array([len(window.rows) >= MIN_POINTS for window in sites], dtype=bool)

    def window(self, site: Window) -> Window:
        return site

    def _call(self, x0: Any) -> Window:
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
        raise TypeError(
            Message("x must have one entry for each row, but it is a {kind}.", kind=type(x))
        )
    if isinstance(x, list | tuple):
        return np.array([np.any(isna(value)) for value in x], dtype=bool)
    gaps = isna(np.asarray(x))
    return gaps.any(axis=tuple(range(1, gaps.ndim)))
