"""Which rows of a study are independent of which, and how the tests may rearrange them."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, ClassVar, Self

import numpy as np

from .._base import Bools, Floats, Index, Ints, Message, inverse_permutation, oblique, read_labels
from .blocks import Part, motion_parts, within_blocks
from .crossed import across_groups, across_variables, between_clusters, group_labels
from .location import location_across_units, location_of_clusters, location_test
from .omnibus import any_dependence, any_difference
from .pool import Pool
from .resampling import Outcome, Resampling
from .scores import Scores
from .shifts import shifted_dependence
from .strata import Stratum
from .units import Units, residuals

#: With fewer units in a group, a difference of one kind too often looks like one of another.
FEWEST = 5
# With fewer blocks than this, an interval rests on the variation within blocks, not between them.
_FEWEST_BLOCKS = 6
# A shift in location is a rotation, so against location a turn counts this many times a drift.
_TURNS = 3
# Towards a limit law, a cluster's mean counts as its rows do, up to this many.
_WORTH = 5


@dataclass(frozen=True, eq=False)
class Design:
    """Independent rows. The other designs override its methods.

    `keys` has a number for each row: its block, its cluster or its time, and −1 if that is missing.
    `groups` always lists the rows of each group.
    """

    keys: Ints

    #: The argument that declares the design, and what its independent units are called.
    declared: ClassVar[str] = ""
    noun: ClassVar[str] = "rows"
    #: What `replicates` counts.
    replicate: ClassVar[str] = "points"
    #: Why no test is exact.
    approximation: ClassVar[str] = ""
    #: The differences whose tests are otherwise exact.
    exact: ClassVar[tuple[str, ...]] = ("any",)
    #: Where a null hypothesis about groups holds.
    scope: ClassVar[str] = ""

    @classmethod
    def of_rows(cls, n: int) -> "Design":
        """Return the design of n independent rows."""
        return Design(np.zeros(n, dtype=np.int64))

    @property
    def missing(self) -> Bools:
        """Which rows lack their label."""
        return self.keys < 0

    @property
    def inputs(self) -> dict[str, Bools]:
        """The design's part in `complete_rows`."""
        return {self.declared: self.missing} if self.declared else {}

    def take(self, rows: Ints | Bools) -> Self:
        """Return the design of some of the rows."""
        return replace(self, keys=self.keys[rows])

    def check(self, groups: dict[Hashable, Ints] | None = None) -> None:
        """Refuse a design in which nothing can be compared."""

    def describe(self, count: int) -> str:
        """Say what the independent units are, for a report."""
        return f"{count:,} independent {self.noun[: -1 if count == 1 else None]}"

    def units(self, scores: Callable[[], Floats]) -> Units:
        """Return the independent units. Their weights and lengths suit the rows' `scores`."""
        return Units.of_rows(len(self.keys))

    def replicates(self, rows: Ints, against: str) -> float:
        """Count the units on which a named test of this group would rest."""
        return len(rows)

    def exchange(self, scores: Scores, groups: list[Ints], resampling: Resampling) -> Outcome:
        """Test that the groups have one mean of these scores."""
        return any_difference(scores, groups, resampling)

    def any_difference(
        self, pool: Pool, scoring: str, groups: list[Ints], resampling: Resampling
    ) -> Outcome:
        """Test that the groups have one distribution."""
        return self.exchange(Scores.of(*pool.coordinates(scoring)), groups, resampling)

    def location(self, pool: Pool, groups: list[Ints], resampling: Resampling) -> Outcome:
        """Test that the groups have one centre."""
        return location_test(pool, groups, resampling)

    def strata(self, pool: Pool, groups: list[Ints]) -> tuple[list[Stratum], "Design"]:
        """Return the units whose pairs show spread and shape, and the design of those units."""
        return [Stratum.of_rows(k, pool.index[rows]) for k, rows in enumerate(groups)], self

    def ranks(self, places: Ints) -> Ints:
        """Number the keys by the values of their rows, which hides the order that they came in."""
        contents = np.bincount(self._index, oblique(places.max() + 1)[places]).round(9)
        return inverse_permutation(np.argsort(contents, kind="stable"))[self._index]

    def matches(self, first: Ints, second: Ints) -> tuple[Ints, Ints] | None:
        """Number the sets within which two groups' rows are compared; −1 for a row in none.

        None means that the groups are compared as wholes.
        """
        return None

    def dependence(self, first: Scores, second: Scores, resampling: Resampling) -> Outcome:
        """Test that two variables are independent."""
        return any_dependence(first, second, resampling)

    @cached_property
    def _index(self) -> Ints:
        """The keys, numbered without gaps."""
        return np.unique(self.keys, return_inverse=True)[1]


class Clusters(Design):
    """Rows of one cluster may be dependent.

    If each cluster lies in one group, whole clusters are permuted. Otherwise their terms in the
    statistic change sign.
    """

    declared = noun = replicate = "clusters"
    approximation = "the clusters are taken as a sample of clusters"

    def check(self, groups: dict[Hashable, Ints] | None = None) -> None:
        if not self._index.any():
            raise ValueError(
                "clusters has a single cluster, so there is one independent unit and nothing to "
                "compare it with. For a question about this one cluster, leave clusters out."
            )

    def units(self, scores: Callable[[], Floats]) -> Units:
        return Units.of_clusters(self._index, scores())

    def replicates(self, rows: Ints, against: str) -> float:
        return len(np.unique(self.keys[rows]))

    def exchange(self, scores: Scores, groups: list[Ints], resampling: Resampling) -> Outcome:
        if self._nested(groups):
            outcome = between_clusters(scores, self._index, groups, self._of_means(resampling))
            return outcome._replace(n_units=int(self._index.max()) + 1)
        return _across_groups(self, scores, groups, resampling)

    def location(self, pool: Pool, groups: list[Ints], resampling: Resampling) -> Outcome:
        test = location_of_clusters if self._nested(groups) else location_across_units
        outcome = test(pool, self.units, groups, self._of_means(resampling))
        return outcome._replace(n_units=int(self._index.max()) + 1)

    def strata(self, pool: Pool, groups: list[Ints]) -> tuple[list[Stratum], Design]:
        strata = [Stratum.of_units(k, pool.index[r], self.keys[r]) for k, r in enumerate(groups)]
        return strata, replace(self, keys=np.concatenate([stratum.keys for stratum in strata]))

    def dependence(self, first: Scores, second: Scores, resampling: Resampling) -> Outcome:
        units = self.units(lambda: np.hstack([first.leading(), second.leading()]))
        return across_variables(first, second, units, resampling)._replace(n_units=units.count)

    def _of_means(self, resampling: Resampling) -> Resampling:
        return replace(resampling, worth=min(len(self.keys) / (self._index.max() + 1), _WORTH))

    def _nested(self, groups: list[Ints]) -> bool:
        return sum(len(np.unique(self._index[rows])) for rows in groups) == self._index.max() + 1


class Series(Design):
    """The rows are a stationary series. An omitted row keeps its place in time."""

    declared, noun = "serial", "stretches"
    approximation = "the series is taken as long beside its memory"

    def describe(self, count: int) -> str:
        return f"a stationary series, in {count:,} nearly independent stretches"

    def units(self, scores: Callable[[], Floats]) -> Units:
        return Units.of_series(self.keys, scores())

    def exchange(self, scores: Scores, groups: list[Ints], resampling: Resampling) -> Outcome:
        return _across_groups(self, scores, groups, resampling)

    def location(self, pool: Pool, groups: list[Ints], resampling: Resampling) -> Outcome:
        return location_across_units(pool, self.units, groups, resampling)

    def strata(self, pool: Pool, groups: list[Ints]) -> tuple[list[Stratum], Design]:
        manifold, points = pool.manifold, pool.points[pool.index]
        watched = np.column_stack(
            [manifold.distance(points, manifold.pole), manifold.embed(points)]
        )
        watched, count = residuals(watched, group_labels(groups)), 0
        while True:
            # Stretches are shortened until every group lies in enough of them.
            units = Units.of_series(self.keys, watched, count + count // 4 + 1)
            stretches, count = Clusters(units.index), units.count
            if all(stretches.replicates(r, "") >= min(FEWEST, len(r)) for r in groups):
                return stretches.strata(pool, groups)

    def dependence(self, first: Scores, second: Scores, resampling: Resampling) -> Outcome:
        units = self.units(lambda: np.hstack([first.leading(2), second.leading(2)]))
        outcome = shifted_dependence(first, second, self.keys, resampling)
        return outcome._replace(n_units=units.count)


class Blocks(Design):
    """Groups are compared within blocks, by permuting the rows of each."""

    declared = noun = replicate = "blocks"
    exact: ClassVar[tuple[str, ...]] = ("any", "location")
    scope = " within each block"

    def check(self, groups: dict[Hashable, Ints] | None = None) -> None:
        members = dict(groups or {})
        mixed = self._mixed(list(members.values()))
        if not mixed.any():
            raise ValueError(
                "No block holds two groups, so groups cannot be compared within blocks. If each "
                "label marks dependent rows of one group, pass the labels as clusters=."
            )
        for label, rows in members.items():
            if not mixed[self._index[rows]].any():
                raise ValueError(
                    f"Group {label!r} shares no block with another group, so it cannot be compared "
                    "within blocks. Leave it out, or pass the labels as clusters=."
                )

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
        return self._test(parts, pool.index, groups, resampling)

    def location(self, pool: Pool, groups: list[Ints], resampling: Resampling) -> Outcome:
        (turns, weights), drift, _ = motion_parts(pool, self._index)
        parts = [(turns, np.tile(weights, _TURNS)), drift]
        return self._test(parts, pool.index, groups, resampling)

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
        self, parts: list[Part], places: Ints, groups: list[Ints], resampling: Resampling
    ) -> Outcome:
        outcome = within_blocks(parts, self.ranks(places), places, groups, resampling)
        return outcome._replace(n_units=int(self._mixed(groups).sum()))


class Pairs(Blocks):
    """Blocks of one row from each of two samples."""

    declared, noun = "paired", "pairs"
    replicate = noun
    scope = " within each pair"


def read_design(
    n: int,
    index: Index,
    *,
    paired: Any = False,
    blocks: Any = None,
    clusters: Any = None,
    serial: Any = False,
) -> Design:
    """Return the design that the arguments declare for n rows with these row labels."""
    for name, flag in ("paired", paired), ("serial", serial):
        if not isinstance(flag, bool | np.bool_):
            raise TypeError(
                Message("{name} must be True or False, not {flag!r}.", name=name, flag=flag)
            )
    given = {
        "paired": paired,
        "blocks": blocks is not None,
        "clusters": clusters is not None,
        "serial": serial,
    }
    if len(names := [name for name in given if given[name]]) > 1:
        raise ValueError(
            f"{names[0]}= and {names[1]}= cannot be combined. Give the largest sets of dependent "
            "rows as clusters=, such as the site that holds the pairs, or the week of a series."
        )
    if paired:
        return Pairs(np.tile(np.arange(n // 2), 2))
    if blocks is not None:
        return Blocks(read_labels(blocks, "blocks", index)[0])
    if clusters is not None:
        return Clusters(read_labels(clusters, "clusters", index)[0])
    return Series(np.arange(n)) if serial else Design.of_rows(n)


def _across_groups(
    design: Design, scores: Scores, groups: list[Ints], resampling: Resampling
) -> Outcome:
    units = design.units(lambda: residuals(scores.leading(), group_labels(groups)))
    outcome = across_groups(scores.rows, scores.weights, units, groups, resampling)
    return outcome._replace(n_units=units.count)
