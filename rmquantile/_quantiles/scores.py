"""The score of a place in two dimensions or more: a logit that grows outwards from the median."""

from functools import cached_property

import numpy as np

from .._base import Floats, group_means
from .._regions import Neighbourhoods, ProbabilityScale, logit
from .landscape import Landscape, Penalty

# With fewer rows than this, the transport's departure from an ellipse is mostly chance.
_ROWS_TO_TRUST = 50
# A normal law in two dimensions has a twentieth of its mass where the density is this much lower.
_EMPTY = 5.0
# Rows count as this far from the median at least (a log), and scores stop at this logit. So an atom
# at the median gets the lowest score in every fold.
_NEAREST, _DEEPEST = -20.0, -20.0


class Score:
    """What caps and strips share: a place's image lies towards the mean of its neighbours'."""

    def __init__(self, landscape: Landscape) -> None:
        self.landscape = landscape

    def directions(self, points: Floats) -> Floats:
        """Return a point on the ray of each point's image."""
        return self._mean_image(self.landscape.around(self.landscape.metric(points)))

    def _mean_image(self, near: Neighbourhoods) -> Floats:
        manifold, images = self.landscape.fit.manifold, self._images.take(near.nodes, axis=0)
        images = manifold.aligned(images, images[:, :1])
        return manifold.normalize(np.einsum("ij,ijk->ik", near.weights, images))

    @cached_property
    def _images(self) -> Floats:
        fit, part, nodes = self.landscape.fit, self.landscape.part, self.landscape.nodes
        return nodes.means(fit.manifold.aligned_within(nodes.cells, fit.images[part.sources]))


class Caps(Score):
    """logit R + λ (logit τ̄ − logit R̄), plus the penalty of empty space.

    R is the share of the rows that are nearer to the median. Bars are averages over the
    neighbourhood, of the rows' R and of their levels τ. So the second term bends the ellipses of
    R to the transport's shape, as far as λ = n / (n + 50) trusts it.
    """

    def __init__(self, landscape: Landscape, whole: "Caps | None") -> None:
        super().__init__(landscape)
        fit, part = landscape.fit, landscape.part
        median = fit.median_of(part.sources, part.shares) if whole else fit.median
        self._penalty = Penalty(landscape, median, _EMPTY)
        radii = self._penalty.row_radii
        # The logit of a normal radius rises about 3 √dim times as fast as its log. The farthest
        # row gets no knot, so that a stray does not vouch for itself.
        rate = 3 * fit.manifold.dim**0.5
        self._nearer = ProbabilityScale(
            radii.clip(_NEAREST), part.shares, part.size, rate, ignored=1
        )
        # A rounded value has one τ for its whole cell, which is compared with the cell's mean R.
        cells = np.unique(part.sources, return_inverse=True)[1]
        nearer = group_means(cells, part.shares, self._nearer(radii))[cells]
        levels = np.column_stack([fit.inner_shares[part.sources], nearer])
        self._table = landscape.table(levels)
        self._trust = part.size / (part.size + _ROWS_TO_TRUST)

    def __call__(self, points: Floats) -> Floats:
        places = self.landscape.metric(points)
        near, radii = self.landscape.around(places), self._penalty.radii(places)
        transported, nearer = logit(near.average(self._table)).T
        bend = self._trust * (transported - nearer)
        return np.maximum(self._nearer.logits(radii) + bend, _DEEPEST) + self._penalty(near, radii)


class Strips(Score):
    """The log of the odds of the mean image's level, plus (e − 1)² where e > 1.

    Means of images stop rising at the edge of the data, and reach the central set in empty space
    too. So here the penalty adds to the odds, and starts early: e is the usual density over twice
    the density.
    """

    def __init__(self, landscape: Landscape, whole: "Strips | None") -> None:
        super().__init__(landscape)

    def __call__(self, points: Floats) -> Floats:
        near = self.landscape.around(self.landscape.metric(points))
        levels = self.landscape.fit.grid.layout.level(self._mean_image(near))
        rarity = np.maximum(self.landscape.rarity(near.sparsity) - np.log(_EMPTY / 2), 1e-100)
        return np.logaddexp(logit(levels), 2 * (rarity + np.log(-np.expm1(-rarity))))
