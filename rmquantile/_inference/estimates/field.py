"""The independent units' pulls at any place, in a frame whose pole is the centre."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..._base import Floats
from ..._geometry import Manifold
from ..flips import flip_pvalues
from ..pool import from_tangents, tangents
from ..units import Units
from .cells import Slack
from .pulls import Pulls

# Every row of a frame lies this near on a real factor, or counts as if it did.
_FAR = 1e4
# Pulls are computed in blocks of about this many numbers.
_BLOCK = 200_000
_NOISE = 1e-12


@dataclass(frozen=True, eq=False)
class Field:
    """Rows that pull, the `units` that they make, and the `slack` that rounding leaves."""

    pulls: Pulls
    units: Units
    slack: Slack

    @property
    def manifold(self) -> Manifold:
        """The space."""
        return self.pulls.manifold

    @property
    def cost(self) -> int:
        """The count of numbers that one p-value reads."""
        return self.pulls.points.size

    @cached_property
    def near_side(self) -> Floats:
        """How far the near side reaches in each factor: halfway to the far side."""
        return np.minimum(self.manifold.diameters / 2, _FAR)

    @cached_property
    def at_pole(self) -> Floats:
        """Each row's pull at the centre, in tangent coordinates."""
        return self.pulls(self.manifold.pole[None], scaled=False)[:, 0, self.manifold.pole == 0]

    @cached_property
    def axes(self) -> tuple[Floats, Floats]:
        """Each factor's principal axes of the pulls, widest first, and the mean pull's errors."""
        from scipy.linalg import block_diag

        parts = np.split(self.units.sums(self.at_pole), self.manifold.tangent_firsts[1:], axis=1)
        values, axes = zip(*(np.linalg.eigh(part.T @ part) for part in parts), strict=True)
        errors = np.sqrt(np.concatenate([v[::-1] for v in values]).clip(0))
        return block_diag(*(a.T[::-1] for a in axes)), errors / self.units.weights.sum()

    def sums(self, centers: Floats) -> Floats:
        """Return the units' sums of pulls about places: centres × units × columns."""
        if self.slack.widths.any():
            moved = self.slack.taken_up(tangents(self.manifold, centers))
            centers = from_tangents(self.manifold, moved)
        sums = self.units.sums(pulls := self.pulls(centers))
        # Where a unit's rows cancel, the rounding error that is left must not count as a pull.
        return (sums * (np.abs(sums) > _NOISE * np.abs(pulls).max(initial=0))).swapaxes(0, 1)

    def pvalues(self, centers: Floats) -> Floats:
        """Return the p-value of the test that the pulls balance at each place."""
        dim = self.manifold.dim
        return np.concatenate([flip_pvalues(self.sums(c), dim) for c in self._blocks(centers)])

    def homeward(self, centers: Floats) -> Floats:
        """Return each factor's pull towards the pole, in standard errors: centres × factors."""
        manifold, found = self.manifold, []
        for block in self._blocks(centers):
            products = self.sums(block) * manifold.log(block, manifold.pole)[:, None]
            terms = manifold.factor_sums(products)
            found.append(terms.sum(axis=1) / (np.linalg.norm(terms, axis=1) + 1e-100))
        return np.vstack(found)

    def _blocks(self, centers: Floats) -> list[Floats]:
        count = 1 + min(len(centers) * self.cost // _BLOCK, len(centers) - 1)
        return np.array_split(centers, count)
