"""The score of a place in two dimensions or more: a logit that grows outwards from the median."""

from functools import cached_property

import numpy as np

from .._base import Floats, Ints, group_means
from .._ranking import is_median
from .._regions import Neighbourhoods, ProbabilityScale, logit
from .landscape import EMPTY, Landscape, Penalty, with_odds
from .tilt import Tilt

# With fewer rows than this, the transport's departure from an ellipse is mostly chance.
_ROWS_TO_TRUST = 50
# Rows count as this far from the median at least (a log), and scores stop at this logit. So an atom
# at the median gets the lowest score, left out or not.
_NEAREST, _DEEPEST = -20.0, -20.0
# A step in the log distance that passes all of a tie.
_TIED = 1e-5
# The plan's innermost rows are the facing fringes of separate modes. So that regions start around
# the median too, a row's level then counts as at most this many times the share of nearer rows.
_AROUND_A_MODE = 5.0
# A level τ rises by τ (1 − τ) for each step of its logit. A tilt is turned into logits as if that
# were at least this, and stops at so many, which is where a girdle's rows end.
_LEAST_RISE, _MOST_TILT = 0.15, 3.0


class Score:
    """What caps and strips share: a place's image lies towards the mean of its neighbours'."""

    def __init__(self, landscape: Landscape) -> None:
        self.landscape, self.metric = landscape, landscape.metric

    def directions(self, points: Floats) -> Floats:
        """Return a point on the ray of each point's image."""
        return self._mean_image(self.landscape.around(self.landscape.metric(points)))

    def _mean_image(self, near: Neighbourhoods) -> Floats:
        manifold, images = self.landscape.fit.manifold, self._images.take(near.nodes, axis=0)
        images = manifold.aligned(images, images[:, :1])
        return manifold.normalize(np.einsum("ij,ijk->ik", near.weights, images))

    @cached_property
    def _images(self) -> Floats:
        fit, sample, nodes = self.landscape.fit, self.landscape.sample, self.landscape.nodes
        return nodes.means(fit.manifold.aligned_within(nodes.cells, fit.images[sample.sources]))


class Caps(Score):
    """logit R + λ (logit τ̄ − logit R̄), with its miss rate then divided by exp(penalty).

    R is the share of the rows that are nearer to the median. Bars are averages over the
    neighbourhood, of the rows' R and of their levels τ. So the second term bends the ellipses of
    R to the transport's shape, as far as λ = n / (n + 50) trusts it. Across a thin band of data
    τ̄ also has a `Tilt`.
    """

    def __init__(self, landscape: Landscape) -> None:
        super().__init__(landscape)
        fit, sample = landscape.fit, landscape.sample
        self._penalty = Penalty(landscape)
        radii = self._penalty.row_radii
        # The logit of a normal radius rises about 3 √dim times as fast as its log. The farthest
        # row gets no knot, so that a stray does not vouch for itself.
        rate = 3 * fit.manifold.dim**0.5
        self._nearer = ProbabilityScale(
            radii.clip(_NEAREST), sample.shares, sample.size, rate, ignored=1
        )
        # A rounded value has one τ for its whole cell, which is compared with the cell's mean R.
        cells = np.unique(sample.sources, return_inverse=True)[1]
        # R jumps at an atom, whose τ is the middle of that jump too.
        below, above = (self._nearer(radii.clip(_NEAREST) + side) for side in (-_TIED, _TIED))
        nearer = group_means(cells, sample.shares, (below + above) / 2)[cells]
        levels = fit.inner_shares[sample.sources]
        if fit.modes:
            levels = np.minimum(levels, _AROUND_A_MODE * nearer)
        self._table = landscape.smoothed(landscape.nodes.means(np.column_stack([levels, nearer])))
        self._trust = sample.size / (sample.size + _ROWS_TO_TRUST)
        # In more dimensions a neighbourhood has too few rows for a slope.
        surface = fit.manifold.dim == 2
        self._tilt = Tilt(landscape, self._trust * (levels - nearer)) if surface else None

    def __call__(self, points: Floats, places: Floats) -> Floats:
        return self._score(self.landscape.around(places), places, self._penalty.radii(places))

    def left_out(self, rows: Ints, places: Floats) -> Floats:
        """Score points of the sample from the neighbours, median and metric of the others."""
        plain = np.exp(2 * self._penalty.radii(places))
        squares = plain * np.exp(2 * self.landscape.folds.radii(self.landscape.fit.median)[rows])
        if is_median(self.landscape.fit.center):
            squares += self._giving_way(rows, places, plain)
        return self._score(self.landscape.around(places, rows), places, np.log(squares) / 2)

    def _giving_way(self, rows: Ints, places: Floats, squares: Floats) -> Floats:
        """Return what the median's step adds to these rows' squared distances in the metric.

        Along a girdle's thin axes the step is long, but the metric gives way to the same offset. So
        what the metric's stretch adds to the distance grows at most as it would by a mean's step.
        """
        fit, sample = self.landscape.fit, self.landscape.sample
        medians = fit.medians_without(sample.sources[rows], sample.shares[rows])
        gains = np.sum((places - self.metric(medians)) ** 2, axis=1) - squares
        trials = fit.manifold.embed(sample.trials[rows])
        moved, unstretched = (
            np.sum((trials - fit.manifold.embed(at)) ** 2, axis=1)
            for at in (medians, fit.median[None])
        )
        most = moved - unstretched + 2 * sample.shares[rows] * (squares - unstretched)
        return np.minimum(gains, most).clip(0)

    def _score(self, near: Neighbourhoods, places: Floats, radii: Floats) -> Floats:
        transported, nearer = near.average(self._table).T
        bend = self._trust * (logit(transported) - logit(nearer))
        if self._tilt:
            rates = 1 / np.maximum(transported * (1 - transported), _LEAST_RISE)
            bend += (rates * self._tilt(near, places)).clip(-_MOST_TILT, _MOST_TILT)
        penalty = self._penalty(near, radii)
        return with_odds(np.maximum(self._nearer.logits(radii) + bend, _DEEPEST) + penalty, penalty)


class Strips(Score):
    """The log of the odds of the mean image's level, plus (e − 1)² where e > 1.

    Means of images stop rising at the edge of the data, and reach the central set in empty space
    too. So here the penalty adds to the odds, and starts early: e is the usual density over twice
    the density.
    """

    def __call__(self, points: Floats, places: Floats) -> Floats:
        return self._score(self.landscape.around(places))

    def left_out(self, rows: Ints, places: Floats) -> Floats:
        """Score points of the sample from their neighbours."""
        return self._score(self.landscape.around(places, rows))

    def _score(self, near: Neighbourhoods) -> Floats:
        levels = self.landscape.fit.grid.layout.level(self._mean_image(near))
        rarity = self.landscape.rarity(near.sparsity) - np.log(EMPTY / 2)
        return with_odds(logit(levels), rarity, power=2)
