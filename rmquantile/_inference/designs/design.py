"""Which rows of a study are independent of which, and how the tests may rearrange them."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import ClassVar, Self

import numpy as np

from ..._base import Bools, Floats, Ints, inverse_permutation, oblique
from ..._geometry import Points
from ..location import location_test
from ..omnibus import any_dependence, any_difference
from ..pool import Pool
from ..resampling import Outcome, Resampling
from ..scores import Scores
from ..strata import Stratum
from ..units import Units

#: With fewer units in a group, a difference of one kind too often looks like one of another.
FEWEST = 5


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
        if fault := self.fault(groups or {}):
            raise ValueError(fault)

    def fault(self, groups: dict[Hashable, Ints]) -> str:
        """Say why nothing can be compared; empty if it can."""
        return ""

    def describe(self, count: int) -> str:
        """Say what the independent units are, for a report."""
        return f"{count:,} independent {self.noun[: -1 if count == 1 else None]}"

    def units(self, scores: Callable[[], Floats]) -> Units:
        """Return the independent units. Their weights and lengths suit the rows' `scores`."""
        return Units.of_rows(len(self.keys))

    def in_sequence(self, samples: Sequence[Points]) -> Sequence[Points]:
        """Return the rows that are taken as independent in the order that they came."""
        return () if self.declared else samples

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
