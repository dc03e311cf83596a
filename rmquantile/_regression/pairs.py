"""The pairs (y, x) that tuning looks at, in folds and gathered into cells."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np

from .._base import (
    Floats,
    Ints,
    Nearby,
    check_design,
    group_sums,
    inverse_permutation,
    irrationals,
    oblique,
    read_labels,
)
from .._geometry import Manifold, Points
from .._ranking import find_frame
from .ruler import IGNORED, Ruler

_FOLDS = 5
# Tuning works on all pairs of cells. Up to this many rows each is a cell, and leaves on its own.
_FEWEST_CELLS, _MOST_CELLS = 160, 640
#: The most cells of which all pairs are compared.
DENSE_CELLS = 2 * _MOST_CELLS
# In spreads, a bandwidth that follows about seven cycles.
_NARROW = 1 / 16
# The number of cells grows as this multiple of √n, which keeps them well inside a tuned window.
_CELLS_PER_ROOT = 8
# A stratum needs cells of its own: so many are sixteen in each fold.
_CELLS_PER_STRATUM = 80
# So many numbers in all the tangent vectors between cells, for a response of many columns.
_MOST_NUMBERS = 8_000_000
# The lattice's step is found between 2 to the power of minus and plus this, to within a tenth.
_FINEST, _BISECTIONS = 16.0, 8
# Cells of a quarter of a bandwidth blur the centre a hundredth as much as the kernel does.
_FITTED_STEP = -2.0
# With fewer distinct responses than this share of the rows, their rounding would show.
_DISTINCT_SHARE = 0.75


class Cells(NamedTuple):
    """Row i is in cell `of[i]`. A cell's rows are in one fold, and close in the covariates."""

    of: Ints
    weights: Floats
    places: Floats
    folds: Ints
    strata: Ints


@dataclass(frozen=True, eq=False)
class Pairs:
    """Responses and places, in an order that depends on their values alone.

    Attributes
    ----------
    rows : ndarray
        Where each pair stands among the fit's complete rows.
    units : ndarray
        Rows with one number depend on each other, and are left out together.
    """

    manifold: Manifold
    ruler: Ruler
    y: Floats
    places: Floats
    units: Ints
    rows: Ints

    @classmethod
    def of(cls, y: Points, ruler: Ruler, places: Floats, units: Any) -> Self:
        """Sort the pairs. Without `units` the rows are independent.

        Carried responses leave their lattice, so heavily rounded ones first fill their cells.
        """
        manifold, distinct = y.manifold, y.manifold.ties(y.vectors)
        frame = find_frame(manifold, distinct.vectors, distinct.counts)
        parts = manifold.embed(frame.apply(y.vectors)), ruler.embed(places, ruler.spreads)
        # The rows of a rare class follow each other, so that different folds get them.
        rare = ruler.rare_classes(places)
        keys = np.array([*((part @ oblique(part.shape[1])).round(9) for part in parts), rare])
        rows = np.lexsort(keys)
        vectors = y.vectors[rows]
        if np.any(y.resolution) and len(distinct.counts) < _DISTINCT_SHARE * len(y):
            vectors = y.shifted(
                vectors, np.outer(np.arange(len(y)), irrationals(len(y.names))) % 1 - 0.5
            )
        # Folds dealt in the order of a place's responses would all share that place's luck, and
        # the narrowest bandwidth would seem to foresee it.
        shuffle = np.lexsort([np.random.default_rng(0).random(len(y)), *keys[1:, rows]])
        rows, vectors, numbers = rows[shuffle], vectors[shuffle], np.arange(len(y))
        if units is not None:
            _, firsts, inverse = np.unique(units[rows], return_index=True, return_inverse=True)
            numbers = np.argsort(np.argsort(firsts))[inverse]
        return cls(manifold, ruler, vectors, places[rows], numbers, rows)

    @cached_property
    def positions(self) -> Ints:
        """Where each of the fit's complete rows stands among the pairs."""
        return inverse_permutation(self.rows)

    def __len__(self) -> int:
        return len(self.y)

    def thinned(self, count: int) -> Self:
        """Return up to `count` pairs, evenly spread over the covariates."""
        if len(self) <= count:
            return self
        some = evenly(len(self), count)
        units = np.unique(self.units[some], return_inverse=True)[1]
        return replace(
            self, y=self.y[some], places=self.places[some], units=units, rows=self.rows[some]
        )

    def logged(self) -> Self:
        """Return the pairs with their skewed covariates on log scales."""
        return replace(self, places=self.ruler.logged(self.places))

    def neighbours(self, radii: Floats, count: int, most: int) -> tuple[Ints, Ints]:
        """Return up to `most` pairs, and for each the `count` nearest others in these radii."""
        rows = np.arange(0, len(self), len(self) // most + 1)
        # The trace gives tied places an order that has nothing to do with their responses.
        places = np.column_stack([self.ruler.embed(self.places, radii), 1e-6 * oblique(len(self))])
        return rows, Nearby(places).nearest(places[rows], min(count + 1, len(self)))[1][:, 1:]

    def cells(
        self, radii: Floats, weights: Floats, fitted: bool, room: int = 0, stratified: bool = False
    ) -> Cells:
        """Gather weighted rows into cells that are small in these radii.

        If the radii are `fitted` bandwidths, the cells are as many as those need, within limits.
        Only for a very narrow one are they more than `DENSE_CELLS`, and then up to `room`.
        """
        count = np.clip(_CELLS_PER_ROOT * len(self) ** 0.5, _FEWEST_CELLS, _MOST_CELLS)
        most = min(DENSE_CELLS, (_MOST_NUMBERS / self.manifold.width) ** 0.5)
        strata = self.ruler.strata(self.places, radii if stratified else radii + IGNORED)
        count = min(max(count * (1 + fitted), _CELLS_PER_STRATUM * (strata.max() + 1)), most)
        if len(self) <= min(count, _FEWEST_CELLS):
            return Cells(np.arange(len(self)), weights, self.places, self.units, strata)
        # Cells wider than a spread would hide a slope.
        radii = np.where(radii < IGNORED, np.minimum(radii, self.ruler.spreads), IGNORED)
        radii, folds = self.ruler.apart(radii) if stratified else radii, self.units % _FOLDS
        places = self.ruler.embed(self.places, radii)
        cells, step = _lattice_cells(places, folds, count, _FITTED_STEP if fitted else -_FINEST)
        narrow = np.any((radii < _NARROW * self.ruler.spreads) & ~self.ruler.discrete)
        if fitted and step > 0 and (narrow or places.shape[1] <= 2):
            # Cells wider than the bandwidth would blur what it was chosen to show.
            cells, _ = _lattice_cells(places, folds, max(most, room) if narrow else most, 0)
        numbers = np.zeros((2, cells.max() + 1), dtype=np.int64)
        numbers[:, cells] = folds, strata
        places = self.ruler.manifold.centroids(cells, weights, self.places)
        return Cells(cells, group_sums(cells, weights), places, *numbers)


def column_scales(manifold: Manifold, y: Floats) -> Floats:
    """Return by what to divide the responses' columns, so that no real factor's unit matters."""
    scale = find_frame(manifold, y).scale if manifold.real_columns.size else 1
    return np.ones(manifold.width) * scale


def evenly(n: int, count: int) -> Ints:
    """Return up to `count` of n positions, evenly spaced."""
    return np.linspace(0, n - 1, count, dtype=np.int64) if count < n else np.arange(n)


def _lattice_cells(places: Floats, folds: Ints, most: float, low: float) -> tuple[Ints, float]:
    """Number the cells of the finest lattice that needs up to `most`, with a step of 2^low or more.

    Cells of one size, unlike cells of one weight, keep the detail in the thin tail of a covariate.
    The step's logarithm comes second.
    """
    # Each fold has its own offset, so that together they are finer still.
    offsets, hashes = (folds[:, None] + 0.5) / _FOLDS + 1e-4, 1 + np.abs(oblique(places.shape[1]))
    high, keys = _FINEST, folds * 1.0
    for _ in range(_BISECTIONS if places.size else 0):
        middle = (low + high) / 2
        trial = np.einsum("ij,j->i", np.floor(places / 2**middle + offsets), hashes) + folds / np.pi
        if len(np.unique(trial)) <= most:
            high, keys = middle, trial
        else:
            low = middle
    return np.unique(keys, return_inverse=True)[1], high


def read_units(clusters: Any, serial: Any, n: int) -> Floats | None:
    """Return the number of each row's cluster or stretch of the series; NaN if it is missing."""
    check_design({"serial": serial}, {"clusters": clusters})
    if serial:
        # Stretches of √n rows grow longer than any fixed memory, and also more numerous.
        return np.arange(n) // np.ceil(n**0.5)
    if clusters is None:
        return None
    codes, _ = read_labels(clusters, "clusters")
    return np.where(codes < 0, np.nan, codes)
