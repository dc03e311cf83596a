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
# An error in log s so large that the interval holds every ratio.
_UNKNOWN = 1e3


class Spread(NamedTuple):
    """The s at which h = d² / (d² + s²) has the mean ½ over pairs of independent rows.

    It is a smooth median of their distance d, and needs no centre.
    """

    size: float
    #: The places of its units among those of all strata, and their shares of the error in log s.
    units: Ints
    shares: Floats

    @classmethod
    def of(cls, group: int, pool: Pool, strata: list[Stratum], ruler: Ruler) -> "Spread":
        """Measure one group."""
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
        scale = np.median(np.concatenate([table.ravel() for table in squares]))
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
        return cls(float(scale**0.5), units, np.concatenate(shares)[:, None] / (slope * len(units)))

    def over(self, other: "Spread", design: Design) -> Ratio:
        """Return the ratio to another group's spread. `design` is that of the strata's units."""
        with np.errstate(divide="ignore", invalid="ignore"):
            ratio = float(np.divide(self.size, other.size))
        return Ratio(
            ratio, Errors.of(design, (self.units, self.shares), (other.units, -other.shares))
        )


def _shares(means: Floats, partners: int) -> Floats:
    """Return half of the jackknife's pseudo-values, from the means of h in one stratum."""
    if partners < 2:
        return np.full(len(means), _UNKNOWN)
    return means.mean() / 2 + (means - means.mean()) * partners / (partners - 1)
