"""From a sample to its scores, through one transport."""

import numpy as np

from .._base import Floats
from .._geometry import Manifold, frechet_mean
from .._ranking import Frame, find_frame, rank
from .harmonics import degree_for
from .images import lattice_scores
from .scores import Scores

#: A factor whose mean vector is shorter than this is diffuse.
CONCENTRATED = 0.45
# If no factor's mean vector is this long, the sample has no centre to measure from.
_CENTERED = 0.2


class Ranks:
    """A sample matched to the lattice, in a frame taken from its rows.

    A factor's pole is its Fréchet mean, which keeps the lattice's antipode clear of concentrated
    data. For diffuse data it is the mean direction, which then varies far less.
    """

    def __init__(self, manifold: Manifold, vectors: Floats) -> None:
        self.manifold, self.n = manifold, len(vectors)
        self._ranking = rank(manifold, vectors, manifold.lattice(self.n), frame_of=self._frame_of)
        self.frame = self._ranking.frame
        mean = self._ranking.shares @ self._ranking.points
        #: Each factor's mean resultant length, in the frame's order of the factors.
        self.resultants = [float(np.linalg.norm(mean[s])) for s in manifold.slices]
        self.tied = len(self._ranking.points) < self.n
        #: Each row's place in the tables that `carry` returns.
        self.index = (
            self._ranking.inverse if self.tied else self._ranking.deal(np.random.default_rng(0))
        )

    def _frame_of(self, distinct: Floats, shares: Floats) -> Frame:
        manifold, mean = self.manifold, shares @ distinct
        pole = manifold.normalize(mean)
        for p, s in zip(manifold.dims, manifold.slices, strict=True):
            if np.linalg.norm(mean[s]) >= CONCENTRATED:
                pole[s] = frechet_mean(Manifold((p,)), distinct[:, s], shares)
        return find_frame(manifold, distinct, shares, pole=pole)

    def carry(self, table: Floats) -> Floats:
        """Turn scores of the lattice into a table for `index`; tied rows share their average."""
        return self._ranking.average(table) if self.tied else table

    def images(self, rng: np.random.Generator) -> Floats:
        """Return each row's lattice point, outside the frame; tied rows get theirs at random."""
        return self.frame.invert(self.manifold.lattice(self.n)[self._ranking.deal(rng)])

    def concentrations(self, most: float) -> tuple[float, ...]:
        """Return each factor's κ, rounded to p times a power of 2 that is at most `most`.

        With so few values, samples of one size mostly share their scores and their null law.
        """
        kappas = []
        for p, length in zip(self.manifold.dims, self.resultants, strict=True):
            kappa = length * (p + 1 - length**2) / max(1 - length**2, 1e-12)
            kappas.append(p * 2.0 ** round(np.log2(np.clip(kappa / p, 0.25, most))))
        return tuple(kappas)

    def scores(self, degree: int | None = None) -> Scores:
        """Return scores that between them see every difference; not yet standardized."""
        centered = max(self.resultants) >= _CENTERED
        key = (
            self.manifold,
            self.n,
            self.concentrations(most=2) if centered else None,
            degree or degree_for(self.manifold.dims, self.n),
        )
        table, widths = lattice_scores(*key)
        return Scores(self.carry(table), self.index, widths, None if self.tied else key)
