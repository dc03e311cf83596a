"""The pairs (y, x) that tuning looks at, in folds and gathered into cells."""

from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self

import numpy as np

from .._base import Floats, Ints, group_sums, oblique, read_labels
from .._geometry import Manifold
from .._ranking import find_frame
from .ruler import Ruler

_FOLDS = 5
# Tuning works on all pairs of cells. Up to this many rows each is a cell, and leaves on its own.
_FEWEST_CELLS, _MOST_CELLS = 300, 800
# The number of cells grows as this multiple of √n, which keeps them well inside a tuned window.
_CELLS_PER_ROOT = 12
# So many numbers in all the tangent vectors between cells, for a response of many columns.
_MOST_NUMBERS = 8_000_000
# The lattice's step is found between 2 to the power of minus and plus this, to within a tenth.
_FINEST, _BISECTIONS = 16.0, 8


class Cells(NamedTuple):
    """Row i is in cell `of[i]`. A cell's rows are in one fold, and close in the covariates."""

    of: Ints
    weights: Floats
    places: Floats
    #: Whether two cells are in the same fold.
    together: np.ndarray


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
    def of(
        cls, manifold: Manifold, y: Floats, ruler: Ruler, places: Floats, units: Ints | None
    ) -> Self:
        """Sort the pairs. Without `units` the rows are independent."""
        distinct = manifold.ties(y)
        frame = find_frame(manifold, distinct.vectors, distinct.counts)
        keys = manifold.embed(frame.apply(y)), ruler.embed(places, ruler.spreads)
        rows = np.lexsort([(key @ oblique(key.shape[1])).round(9) for key in keys])
        numbers = np.arange(len(y))
        if units is not None:
            _, firsts, inverse = np.unique(units[rows], return_index=True, return_inverse=True)
            numbers = np.argsort(np.argsort(firsts))[inverse]
        return cls(manifold, ruler, y[rows], places[rows], numbers, rows)

    def __len__(self) -> int:
        return len(self.y)

    def thinned(self, count: int) -> Self:
        """Return up to `count` pairs, evenly spread over the covariates."""
        if len(self) <= count:
            return self
        some = np.linspace(0, len(self) - 1, count, dtype=np.int64)
        units = np.unique(self.units[some], return_inverse=True)[1]
        return replace(
            self, y=self.y[some], places=self.places[some], units=units, rows=self.rows[some]
        )

    def cells(self, radii: Floats, weights: Floats) -> Cells:
        """Gather weighted rows into cells that are small in these radii."""
        count = np.clip(_CELLS_PER_ROOT * len(self) ** 0.5, _FEWEST_CELLS, _MOST_CELLS)
        count = min(count, (_MOST_NUMBERS / self.manifold.width) ** 0.5)
        if len(self) <= count:
            return Cells(
                np.arange(len(self)), weights, self.places, self.units[:, None] == self.units
            )
        folds = self.units % _FOLDS
        cells = _lattice_cells(self.ruler.embed(self.places, radii), folds, int(count))
        numbers = np.zeros(cells.max() + 1, dtype=np.int64)
        numbers[cells] = folds
        places = self.ruler.manifold.centroids(cells, weights, self.places)
        return Cells(cells, group_sums(cells, weights), places, numbers[:, None] == numbers)


def _lattice_cells(places: Floats, folds: Ints, most: int) -> Ints:
    """Number the cells of the finest lattice that needs no more than `most` of them.

    Cells of one size, unlike cells of one weight, keep the detail in the thin tail of a covariate.
    """
    # Each fold has its own offset, so that together they are finer still.
    offsets, hashes = (folds[:, None] + 0.5) / _FOLDS + 1e-4, 1 + np.abs(oblique(places.shape[1]))
    low, high, keys = -_FINEST, _FINEST, folds * 1.0
    for _ in range(_BISECTIONS if places.size else 0):
        middle = (low + high) / 2
        trial = np.einsum("ij,j->i", np.floor(places / 2**middle + offsets), hashes) + folds / np.pi
        if len(np.unique(trial)) <= most:
            high, keys = middle, trial
        else:
            low = middle
    return np.unique(keys, return_inverse=True)[1]


def read_units(clusters: Any, serial: Any, n: int) -> Floats | None:
    """Return the number of each row's cluster or stretch of the series; NaN if it is missing."""
    if not isinstance(serial, bool | np.bool_):
        raise TypeError(f"serial must be True or False, not {serial!r}.")
    if serial and clusters is not None:
        raise ValueError("Give clusters= or serial=True, not both.")
    if serial:
        # Stretches of √n rows grow longer than any fixed memory, and also more numerous.
        return np.arange(n) // np.ceil(n**0.5)
    if clusters is None:
        return None
    codes, _ = read_labels(clusters, "clusters")
    return np.where(codes < 0, np.nan, codes)
