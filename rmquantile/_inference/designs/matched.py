"""The designs of blocks and of pairs."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import replace
from typing import ClassVar

import numpy as np

from ..._base import Bools, Floats, Ints
from ..._geometry import Points
from ..pool import Pool, from_tangents, half_steps
from ..resampling import Outcome, Resampling
from ..scores import Scores
from ..strata import Stratum
from ..units import Units
from .blocks import within_blocks
from .clusters import Clusters
from .design import FEWEST, Design
from .motions import Part, Rounds, motion_parts

# With fewer blocks than this, an interval rests on the variation within blocks, not between them.
_FEWEST_BLOCKS = 6
# A shift in location is a rotation, so against location a turn counts this many times a drift.
_TURNS = 3


class Blocks(Design):
    """Groups are compared within blocks, by permuting the rows of each."""

    declared = noun = replicate = "blocks"
    exact: ClassVar[tuple[str, ...]] = ("any", "location")
    scope = " within each block"

    def fault(self, groups: dict[Hashable, Ints]) -> str:
        mixed = self._mixed(list(groups.values()))
        if not mixed.any():
            return (
                "No block holds two groups, so groups cannot be compared within blocks. If each "
                "label marks dependent rows of one group, pass the labels as clusters=."
            )
        for label, rows in groups.items():
            if not mixed[self._index[rows]].any():
                return (
                    f"Group {label!r} shares no block with another group, so it cannot be compared "
                    "within blocks. Leave it out, or pass the labels as clusters=."
                )
        return ""

    def units(self, scores: Callable[[], Floats]) -> Units:
        few = self._index.max() + 1 < _FEWEST_BLOCKS
        return super().units(scores) if few else Units.of_clusters(self._index, scores())

    def replicates(self, rows: Ints, against: str) -> float:
        if against == "location":
            return np.inf
        sizes = np.unique(self.keys[rows], return_counts=True)[1]
        return max(len(sizes), sizes[sizes >= FEWEST - 1].sum())

    def exchange(self, scores: Scores, groups: list[Ints], resampling: Resampling) -> Outcome:
        return self._test([(scores.rows, scores.weights)], scores.index, groups, resampling)

    def any_difference(
        self, pool: Pool, scoring: str, groups: list[Ints], resampling: Resampling
    ) -> Outcome:
        if scoring == "ranks":
            return super().any_difference(pool, scoring, groups, resampling)
        scores = Scores.of(*pool.coordinates(scoring))
        # The motions take the place of the linear part, which is the first.
        kept = scores.weights[:, 0] == 0
        parts = [(scores.rows[:, kept], scores.weights[kept, 1:]), *motion_parts(pool, self._index)]
        return self._test(parts, pool.index, groups, resampling, pool)

    def location(self, pool: Pool, groups: list[Ints], resampling: Resampling) -> Outcome:
        (turns, weights), drift, _ = motion_parts(pool, self._index)
        parts = [(turns, np.tile(weights, _TURNS)), drift]
        return self._test(parts, pool.index, groups, resampling, pool)

    def strata(self, pool: Pool, groups: list[Ints]) -> tuple[list[Stratum], Design]:
        """Replicates show the spread within a block. Without them, it is that between blocks."""
        strata = []
        for k, rows in enumerate(groups):
            cells = Units.of_labels(self.keys[rows]).members
            large = (rows[cell] for cell in cells if len(cell) >= FEWEST - 1)
            strata += [Stratum.of_rows(k, pool.index[r], self.keys[r[0]]) for r in large]
        kept = np.bincount([s.group for s in strata], [len(s.keys) for s in strata], len(groups))
        many = all(len(np.unique(self.keys[rows])) >= FEWEST for rows in groups)
        if not kept.all() or (many and 2 * kept.sum() < len(self.keys)):
            strata = Clusters(self.keys).strata(pool, groups)[0]
        return strata, replace(self, keys=np.concatenate([stratum.keys for stratum in strata]))

    def matches(self, first: Ints, second: Ints) -> tuple[Ints, Ints]:
        sides = [self._index[rows] for rows in (first, second)]
        shared = np.min([np.bincount(side, minlength=self._index.max() + 1) for side in sides], 0)
        # Few blocks are dealt into as many sets as hold both groups.
        sets = shared if np.count_nonzero(shared) < _FEWEST_BLOCKS else np.sign(shared)
        numbers = []
        for side in sides:
            order = np.random.default_rng(0).permutation(len(side))
            order, own = order[np.argsort(side[order], kind="stable")], np.empty_like(side)
            own[order] = np.arange(len(side)) % np.maximum(sets, 1)[side[order]]
            numbers.append(np.where(sets[side], (sets.cumsum() - sets)[side] + own, -1))
        return numbers[0], numbers[1]

    def _mixed(self, groups: list[Ints]) -> Bools:
        """Return which blocks hold two groups or more."""
        held = np.concatenate([np.unique(self._index[rows]) for rows in groups])
        return np.bincount(held) > 1

    def _test(
        self,
        parts: list[Part],
        places: Ints,
        groups: list[Ints],
        resampling: Resampling,
        pool: Pool | None = None,
    ) -> Outcome:
        rounds = Rounds.of(pool, self._index) if pool and len(groups) > 2 else None
        outcome = within_blocks(parts, self.ranks(places), places, groups, resampling, rounds)
        return outcome._replace(n_units=int(self._mixed(groups).sum()))


class Pairs(Blocks):
    """Blocks of one row from each of two samples."""

    declared, noun = "paired", "pairs"
    replicate = noun
    scope = " within each pair"

    def in_sequence(self, samples: Sequence[Points]) -> Sequence[Points]:
        """They are the steps within the pairs."""
        a, b = samples
        steps = half_steps(a.manifold, a.vectors, b.vectors)
        return [Points.on(a.manifold, from_tangents(a.manifold, 2 * steps))]
