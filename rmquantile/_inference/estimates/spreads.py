"""A group's spread, as the typical distance between two of its rows."""

from typing import NamedTuple

import numpy as np

from ..._base import Floats, Ints
from ..designs import Design
from ..pool import Pool
from ..strata import Stratum
from .effects import Errors, Ratio
from .ruler import Ruler

_ROUNDS, _TOLERANCE = 40, 1e-7
# An error so large that the interval holds every ratio.
_UNKNOWN = 1e3
# Squared steps below this share of the median d² are ignored. Rows within one cell get this share
# of what rounding adds, as if their sd were a tenth of a step.
_FINE, _LEAST = 1e-3, 1 / 16
# The mean of h is read from so many pairs, at these steps in log s, and at most this far from ½.
_PAIRS, _STEPS, _FARTHEST = 500, np.geomspace(1e-3, 30, 40), 0.45


class Spread(NamedTuple):
    """The s at which h = d² / (d² + s²) has the mean ½ over pairs of independent rows.

    It is a smooth median of their distance d, and needs no centre.
    """

    size: float
    #: The places of its units among those of all strata, and their shares of the error in mean h.
    units: Ints
    shares: Floats
    #: Some of the pairs' log d.
    logs: Floats = np.zeros(1)
    #: s² of rows that are blurred over their cells, what rounding adds to it, and what it may hide.
    blurred: float = 1
    added: float = 0
    hidden: float = 0

    @classmethod
    def of(
        cls,
        group: int,
        pool: Pool,
        strata: list[Stratum],
        ruler: Ruler,
        edges: Floats,
        hidden: Floats,
    ) -> "Spread":
        """Measure one group, whose coordinates have these rounding steps and `hidden` shares."""
        units = np.flatnonzero(np.concatenate([[s.group == group] * len(s.keys) for s in strata]))
        own, unknown = [s for s in strata if s.group == group], np.full((len(units), 1), _UNKNOWN)
        if not all(stratum.partners for stratum in own):
            return cls(np.nan, units, unknown)
        distances = pool.manifold.factor_distances
        squares = [
            np.vstack(
                [distances(*pair) ** 2 @ ruler.per_factor**2 for pair in s.pairs(pool.points)]
            )
            for s in own
        ]
        if np.sum(edges**2) < _FINE * np.median(squares[0]):
            edges = 0 * edges
        squares = [_blurred(table, edges[edges > 0]) for table in squares]
        scale = np.median(pairs := np.concatenate([table.ravel() for table in squares]))
        if scale < 1e-24:
            return cls(0.0, units, unknown)
        for _ in range(_ROUNDS):
            scores = [table / (table + scale) for table in squares]
            means = np.concatenate([h.mean(axis=(1, 2)) for h in scores])
            slope = np.concatenate([np.mean(h - h * h, axis=(1, 2)) for h in scores]).mean()
            scale *= np.exp(np.clip(step := (means.mean() - 0.5) / slope, -2, 2))
            if abs(step) < _TOLERANCE:
                break
        shares = [_shares(h.mean(axis=(1, 2)) - means.mean(), h.shape[1]) for h in scores]
        some = np.quantile(
            pairs[:: 1 + len(pairs) // _PAIRS**2], (np.arange(_PAIRS) + 0.5) / _PAIRS
        )
        logs = np.log(some / scale + 1e-100) / 2
        # Rounding and blurring each add a twelfth of a squared step to both rows' variances.
        # A normal law's s² is about exp(−1 / dim) times the mean of d².
        per_edge = np.exp(-1 / pool.manifold.dim) * edges**2 / 3
        added, errors = per_edge.sum(), np.concatenate(shares)[:, None] / len(units)
        size = max(scale - added, _LEAST * added) ** 0.5
        return cls(float(size), units, errors, logs, scale, added, per_edge @ hidden)

    def over(self, other: "Spread", design: Design) -> Ratio:
        """Return the ratio to another group's spread. `design` is that of the strata's units."""
        with np.errstate(divide="ignore", invalid="ignore"):
            ratio = float(np.divide(self.size, other.size))
        least = np.average(
            [self._variance, other._variance], weights=[len(self.units), len(other.units)]
        )
        below, above = (
            Errors.of(design, self._in_logs(side, least), other._in_logs(-side, least))
            for side in (-1, 1)
        )
        return Ratio(ratio, below, above)

    @property
    def _variance(self) -> float:
        """One unit's variance."""
        return float(np.sum(self.shares**2) * len(self.units)) + 1e-100

    def _in_logs(self, side: int, least: float) -> tuple[Ints, Floats]:
        """Return the units and their signed shares of the error in log s, towards one side.

        A small group may hold none of its law's strays, so a unit has the `least` variance. The
        mean of h levels off between the close pairs and those with a stray, so its slope is a
        secant over two standard errors (Woodruff, 1952).
        """
        from scipy.special import expit

        variance = max(self._variance, least)
        error = min(2 * (variance / len(self.units)) ** 0.5, _FARTHEST)
        means = expit(2 * (self.logs - side * np.append(0, _STEPS)[:, None])).mean(axis=1)
        step = np.interp(error, np.abs(means - means[0]), np.append(0, _STEPS))
        if self.added:
            end = self.blurred * np.exp(2 * side * step) - self.added + side * self.hidden
            step = max(side * np.log(max(end / self.size**2, 1e-300)) / 2, step)
        return self.units, side * self.shares * (variance / self._variance) ** 0.5 * step / error


def _blurred(squares: Floats, edges: Floats) -> Floats:
    """Return squared distances as if both rows lay anywhere in their cells, so that none is 0."""
    if not len(edges):
        return squares
    rng, variance = np.random.default_rng(0), np.mean(edges**2) / 6
    along = np.sqrt(squares) + rng.normal(0, variance**0.5, squares.shape)
    return along**2 + rng.gamma((len(edges) - 1) / 2, 2 * variance, squares.shape)


def _shares(means: Floats, partners: int) -> Floats:
    """Return the jackknife's pseudo-values, from the means of h in one stratum.

    The root takes off about the jackknife's excess of variance.
    """
    if partners < 2:
        return np.full(len(means), _UNKNOWN)
    return means.mean() + 2 * (means - means.mean()) * (partners / (partners - 1)) ** 0.5
