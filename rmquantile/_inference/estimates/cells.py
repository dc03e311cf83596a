"""What rounding hides from an estimate."""

from typing import NamedTuple

import numpy as np

from ..._base import Floats, irrationals
from ..._geometry import Points
from ..._ranking import Frame
from ..hidden import MODE, SMALL, cell_steps
from ..pool import tangents
from ..rounding import is_rounded

# Rows more than this many steps apart may belong to different modes.
_NEAR = 2.5
# The rows within this many steps of the centre are its mode, if they are most of the rows.
_CENTRAL = 1.5
# With this variance in steps, the hidden error stays just above √(¼ − s²) until that runs out.
_FADING = 0.23


def spread_in_cells(y: Points, mirrored: bool = False) -> Floats:
    """Lay tied rows out evenly over their rounding cell, in mirrored pairs, in their order.

    Otherwise ranks would tie a centre to the lattice. A row alone in its cell stays where it is.
    If `mirrored`, every row takes the opposite place in its cell.
    """
    if not is_rounded(y):
        return y.vectors
    multipliers = np.split(irrationals(len(y.names)), np.cumsum([len(c.names) for c in y.charts]))
    return np.hstack(
        [_spread(y.factor(k), own, mirrored) for k, own in enumerate(multipliers[:-1])]
    )


def _spread(y: Points, multipliers: Floats, mirrored: bool) -> Floats:
    """Each factor has its own ranks, and so its own ties."""
    distinct, counts, cells = y.manifold.ties(y.vectors)
    order, places = np.argsort(cells, kind="stable"), np.empty(len(y))
    places[order] = np.arange(len(y)) - (counts.cumsum() - counts)[cells[order]]
    # Multiples of irrational numbers keep neighbours in a cluster or a series apart in the cell.
    places -= (counts[cells] - 1) / 2
    fractions = np.outer(np.abs(places), multipliers)
    moved = y.shifted(middles := distinct[cells], fractions - fractions.round())
    return np.where((places[:, None] < 0) != mirrored, y.manifold.reflect(moved, middles), moved)


class Slack(NamedTuple):
    """A box of tangent vectors at the pole, within which centres cannot be told apart."""

    #: The tangent vector of one rounding step in each coordinate.
    steps: Floats
    #: Half the box's width along each, in steps.
    widths: Floats

    @classmethod
    def of(cls, y: Points, frame: Frame, estimate: Floats) -> "Slack":
        """Take a box about the frame's pole that also holds the `estimate` from recorded rows."""
        manifold, columns = y.manifold, np.flatnonzero(y.resolution)
        if not len(columns):
            return cls(np.zeros((0, manifold.dim)), np.zeros(0))
        steps = cell_steps(y, frame)[columns]
        inverse = np.linalg.pinv(steps, SMALL)
        places = tangents(manifold, frame.apply(y.vectors)) @ inverse
        # Strays can blur a narrow mode in one coordinate, so the central one is also taken alone.
        factors = np.repeat(np.arange(len(y.charts)), [len(c.names) for c in y.charts])[columns]
        central = ~((np.abs(places) > _CENTRAL) @ (factors[:, None] == factors))
        hidden = [
            max(_hidden(np.sort(column)), _hidden(np.sort(column[own])) if own.mean() > 0.5 else 0)
            for column, own in zip(places.T, central.T, strict=True)
        ]
        gap = np.abs(tangents(manifold, frame.apply(estimate)) @ inverse)
        return cls(steps, np.maximum(hidden, gap))

    def taken_up(self, vectors: Floats) -> Floats:
        """Move tangent vectors towards 0, as far as the box allows."""
        places = vectors @ np.linalg.pinv(self.steps, SMALL)
        return vectors - places.clip(-self.widths, self.widths) @ self.steps


def _hidden(places: Floats) -> float:
    """Return how far sorted rows may lie from their recorded places on average, in steps.

    If a row's neighbours have the variance s² < ¼, they could all lie at the edge between two
    cells, √(¼ − s²) from their mean. A skewed mode hides some beyond that too, so the allowance
    fades as ½ exp(−(s² / 0.23)²).
    """
    # Long gaps are shortened, which keeps the sums of squares small enough to subtract.
    places = np.append(0, np.diff(places).clip(max=2 * _NEAR).cumsum())
    low, high = np.searchsorted(places, [places - _NEAR, places + _NEAR])
    sums = np.pad(np.cumsum([places, places**2], axis=1), [(0, 0), (1, 0)])
    means, squares = (sums[:, high] - sums[:, low]) / (high - low)
    shared = np.minimum((high - low - 1) / (MODE * max(len(places) - 1, 1)), 1)
    return float(np.mean(shared * np.exp(-(((squares - means**2) / _FADING) ** 2)) / 2))
