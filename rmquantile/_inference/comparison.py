"""Samples compared: their pooled rows, and the four tests on them."""

from collections.abc import Hashable, Iterator, Mapping
from dataclasses import replace
from functools import cached_property, partial
from itertools import combinations

import numpy as np

from .._base import one_blas_thread, progress
from .._geometry import Points, frechet_mean, on_common_lattice
from .crossed import group_labels
from .designs import FEWEST, Design
from .hidden import Hidden
from .location import drawn_together
from .pool import Pool
from .resampling import MAX_RESAMPLES, Outcome, Resampling
from .rounding import is_rounded
from .scatter import shape_test, spread_test
from .strata import Stratum

NULLS = {
    "any": "the samples have one distribution",
    "location": "the samples have one centre",
    "spread": "the samples have one spread",
    "shape": "the samples have one shape",
}
# A pair that fewer resamples than this reach is run again, with so many for each pair that the
# least p-value is 0.02 after Bonferroni's correction.
_NEAR_FLOOR, _RESAMPLES_PER_PAIR = 10, 50
# Beyond this angle between centres, chance in the path between them turns a shape too much for the
# level to hold. Axes and rotations have two such paths near the greatest distance.
_OPPOSED, _OPPOSED_AXES = np.radians(100), 0.9


class Comparison:
    """Labelled samples of one space, on one lattice, with what their tests share.

    The design has the samples' rows, one sample after another.
    """

    def __init__(
        self,
        samples: Mapping[Hashable, Points],
        design: Design,
        scores: str,
        resampling: Resampling,
    ) -> None:
        self.design = design
        self.samples, self.scores, self.resampling = samples, scores, resampling
        self.manifold = next(iter(samples.values())).manifold
        self.lattice = on_common_lattice(list(samples.values()))
        self.pool = Pool(self.manifold, np.vstack(self.lattice.vectors))
        ends = np.cumsum([len(sample) for sample in samples.values()])
        self.groups = np.split(np.arange(ends[-1]), ends[:-1])
        self._outcomes: dict[str, Outcome] = {}

    def obstacle(self, against: str) -> str:
        """Say why this difference cannot be tested; empty if it can."""
        if against == "shape" and self.manifold.dim == 1:
            return 'The circle has no shape to test, nor has a line. Use against="spread" or "any".'
        for label, rows in zip(self.samples, self.groups, strict=True):
            if against != "any" and (count := self.design.replicates(rows, against)) < FEWEST:
                return (
                    f"Sample {label!r} has too few {self.design.replicate}: telling {against} from "
                    f'other differences takes {FEWEST}, and it has {count}. Use against="any", '
                    "which holds its level at every size."
                )
        if against == "shape" and self._opposed:
            return (
                "The samples lie so far apart that their shapes differ by the path along which one "
                "is carried to the other. Turn one onto the other first, as by flipping a polarity."
            )
        return ""

    def approximation(self, against: str) -> str:
        """Say why a test's level is not exact; empty if it is."""
        if against not in self.design.exact:
            return "the samples may differ in other ways"
        return (
            self.design.approximation or "the samples were rounded differently" * self.lattice.split
        )

    @one_blas_thread
    def test(self, against: str) -> Outcome:
        """Run one of the four tests, once."""
        if reason := self.obstacle(against):
            raise ValueError(reason)
        if against not in self._outcomes:
            if against == "any":
                outcome = self.design.any_difference(
                    self.pool, self.scores, self.groups, self.resampling
                )
            elif against == "location":
                outcome = self.design.location(self._centered_pool, self.groups, self.resampling)
            else:
                pool, (strata, design) = self.levelled_pool, self.strata
                exchange = partial(design.exchange, resampling=self.resampling)
                if against == "spread":
                    outcome = spread_test(pool, strata, exchange, self.rows, self.hidden.pairs)
                else:
                    outcome = shape_test(pool, strata, exchange, self.rows, self.hidden.variance)
            self._outcomes[against] = outcome
        return self._outcomes[against]

    @cached_property
    def strata(self) -> tuple[list[Stratum], Design]:
        """The units of `levelled_pool` whose pairs show spread and shape, and their design."""
        return self.design.strata(self.levelled_pool, self.groups)

    @cached_property
    def levelled_pool(self) -> Pool:
        """Each sample's real columns about their own medians, so that a shift sets no scale."""
        real = self.manifold.real_columns
        if not real.size:
            return self.pool
        samples = [vectors.copy() for vectors in self.lattice.vectors]
        for vectors in samples:
            vectors[:, real] -= np.median(vectors[:, real], axis=0)
        return Pool(self.manifold, np.vstack(samples))

    @cached_property
    def hidden(self) -> Hidden:
        """What rounding hides of each sample."""
        return Hidden.of(self.rows, group_labels(self.groups))

    @cached_property
    def rows(self) -> Points:
        """All samples, on their common lattice."""
        return Points(self.lattice.charts, np.vstack(self.lattice.vectors))

    @cached_property
    def _centered_pool(self) -> Pool:
        """The rows, without any difference in location that rounding could have made."""
        if "location" in self.design.exact or not is_rounded(self.rows):
            return self.pool
        return drawn_together(self.pool, self.rows, group_labels(self.groups), self.hidden.mean)

    @cached_property
    def _opposed(self) -> bool:
        """Whether two samples lie clearly apart, and most of the way round a curved factor."""
        manifold = self.manifold
        curved = np.array([factor.dim > 1 for factor in manifold.factors])
        if not curved.any():
            return False
        samples = [self.pool.points[self.pool.index[rows]] for rows in self.groups]
        centers = np.array([frechet_mean(manifold, v, np.ones(len(v))) for v in samples])
        spreads = np.array(
            [
                np.median(manifold.factor_distances(vectors, center), axis=0)
                for vectors, center in zip(samples, centers, strict=True)
            ]
        )
        widest = manifold.factor_distances(manifold.pole, manifold.lattice(256)).max(axis=0)
        limits = np.where([f.signless for f in manifold.factors], _OPPOSED_AXES * widest, _OPPOSED)
        for center, spread in zip(centers, spreads, strict=True):
            gaps = manifold.factor_distances(centers, center)
            if np.any(curved & (gaps > limits) & (gaps > 2 * (spreads + spread))):
                return True
        return False

    def pairs(self, against: str) -> Iterator[tuple[int, int, Outcome]]:
        """Test every two samples alone, with enough resamples to survive a correction."""
        labels, pairs = list(self.samples), list(combinations(range(len(self.samples)), 2))
        count = min(_RESAMPLES_PER_PAIR * len(pairs), MAX_RESAMPLES)
        finer = replace(self.resampling, default=count)
        for pair in progress(pairs, "Pairs", len(pairs)):
            samples = {labels[k]: self.samples[labels[k]] for k in pair}
            design = self.design.take(np.concatenate([self.groups[k] for k in pair]))
            alone = Comparison(samples, design, self.scores, self.resampling)
            if design.fault(dict(zip(samples, alone.groups, strict=True))):
                yield *pair, Outcome(np.nan, np.nan, "not comparable", np.zeros(0))
                continue
            outcome = alone.test(against)
            near_floor = outcome.pvalue * self.resampling.count < _NEAR_FLOOR
            if near_floor and outcome.method != "limit law" and finer.count > self.resampling.count:
                outcome = Comparison(samples, design, self.scores, finer).test(against)
            yield *pair, outcome
