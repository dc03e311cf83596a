"""How far labelled samples lie apart, and how their spreads compare."""

from collections.abc import Callable
from dataclasses import replace
from functools import cached_property
from math import comb

import numpy as np

from ..._base import Floats, one_blas_thread
from ..comparison import Comparison
from ..hidden import cell_steps
from .angles import angle_between, hidden_length
from .center import Center
from .effects import Effect, Largest
from .ruler import Ruler
from .spreads import Spread
from .steps import angle_within

# Of many groups, so many pairs are looked at that lie farthest apart, and so many that may.
_CANDIDATES = 15


class Contrasts:
    """The effects in a comparison. Of more than two groups, they are the largest over the pairs."""

    def __init__(self, comparison: Comparison) -> None:
        self._comparison, self._samples = comparison, list(comparison.samples.values())
        # Real factors are scaled by their spread within groups, which no shift changes.
        frame = comparison.levelled_pool.frame
        self._scaling = frame.scaling
        self.ruler = Ruler.of(self._samples[0], frame.scale)
        #: The length of each coordinate's rounding step, in each factor.
        self._edges = comparison.manifold.factor_lengths(cell_steps(comparison.rows, frame))

    @cached_property
    def centers(self) -> list[Center]:
        """Each sample's centre."""
        designs = map(self._comparison.design.take, self._comparison.groups)
        return [Center(y, None, "ranks", d) for y, d in zip(self._samples, designs, strict=True)]

    @cached_property
    def spreads(self) -> list[Spread]:
        """Each sample's spread."""
        pool, (strata, _) = self._comparison.levelled_pool, self._comparison.strata
        edges = self._edges @ self.ruler.per_factor
        return [
            Spread.of(k, pool, strata, self.ruler, edges, hidden)
            for k, hidden in enumerate(self._comparison.hidden.variance)
        ]

    @cached_property
    def location(self) -> Largest:
        """The angle between centres."""
        centers = np.array([self._scaling.apply(c.estimate.vectors[0]) for c in self.centers])
        gaps = np.sqrt(2 * self._comparison.manifold.cost_matrix(centers, centers))
        errors = np.array([np.trace(c._fit.give.covariance) for c in self.centers])
        return self._largest(self.angle, np.triu(gaps + 1, 1), errors, comb(len(gaps), 2))

    @cached_property
    def spread(self) -> Largest:
        """The first spread over the second; of more groups, the widest over the tightest."""
        if (count := len(self.spreads)) == 2:
            return Largest({(0, 1): self.ratio(0, 1)}, 1)
        sizes = np.log(np.nan_to_num([spread.size for spread in self.spreads]) + 1e-100)
        # The mean of h falls by about 0.4 for each unit of log s.
        errors = np.array([np.sum(spread.shares**2) for spread in self.spreads]) / 0.4**2
        gaps = (sizes[:, None] - sizes + 1e3) * (1 - np.eye(count))
        return self._largest(self.ratio, gaps, errors, comb(count, 2))

    @one_blas_thread
    def angle(self, first: int, second: int) -> Effect:
        """Return the angle between two samples' centres, or within their blocks."""
        comparison = self._comparison
        pool, design, pair = comparison.pool, comparison.design, (first, second)
        fits = self.centers[first]._fit, self.centers[second]._fit
        a, b = (comparison.groups[k] for k in pair)
        # In these orders, the rows do not show how they came.
        orders = [np.lexsort([design.ranks(pool.index)[rows], pool.index[rows]]) for rows in (a, b)]
        if (sets := design.matches(a[orders[0]], b[orders[1]])) is None:
            return angle_between(fits, (a, b), design, self._scaling, self.ruler)
        sides = [self._samples[k].vectors[o] for k, o in zip(pair, orders, strict=True)]
        sides, edges = [*map(self._scaling.apply, sides)], self._edges.max(axis=0)
        angle = angle_within(pool.manifold, sides, sets, self.ruler, edges)
        return replace(angle, margin=hidden_length(list(fits), self.ruler))

    def ratio(self, first: int, second: int) -> Effect:
        """Return one sample's spread over another's."""
        return self.spreads[first].over(self.spreads[second], self._comparison.strata[1])

    @staticmethod
    def _largest(
        effect: Callable[[int, int], Effect], gaps: Floats, variances: Floats, count: int
    ) -> Largest:
        """`gaps` orders the pairs, and is 0 for those that are none."""
        reach = (gaps + 2 * np.sqrt(variances[:, None] + variances)) * (gaps > 0)
        best = np.unique([np.argsort(-t, axis=None)[:_CANDIDATES] for t in (gaps, reach)])
        pairs = [divmod(int(k), len(gaps)) for k in best if gaps.flat[k]]
        return Largest({pair: effect(*pair) for pair in pairs}, count)
