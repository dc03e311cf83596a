"""Which rows of a study are independent of which."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Self

import numpy as np

from .._base import Bools, Floats, Ints, read_labels
from .._geometry import Points
from .units import Units


@dataclass(frozen=True, eq=False)
class Design:
    """Independent rows. The other designs override its methods.

    `keys` has a number for each row: its block, its cluster or its time, and −1 if that is missing.
    """

    keys: Ints
    #: The argument that declares the design.
    declared: ClassVar[str] = ""

    @property
    def missing(self) -> Bools:
        """Which rows lack their label."""
        return self.keys < 0

    @property
    def inputs(self) -> dict[str, Bools]:
        """The design's part in `complete_rows`."""
        return {}

    def take(self, rows: Ints | Bools) -> Self:
        """Return the design of some of the rows."""
        return replace(self, keys=self.keys[rows])

    def check(self) -> None:
        """Refuse a design that has no replicates."""

    def describe(self, count: int) -> str:
        """Say what the independent units are, for a report."""
        return f"{count:,} independent rows"

    def units(self, scores: Callable[[], Floats]) -> Units:
        """Return the independent units. Their weights and lengths suit the rows' `scores`."""
        return Units.of_rows(len(self.keys))


class Clusters(Design):
    """Rows of one cluster may be dependent."""

    declared = "clusters"

    @property
    def inputs(self) -> dict[str, Bools]:
        return {self.declared: self.missing}

    def check(self) -> None:
        if self.keys.min() == self.keys.max():
            raise ValueError(
                "clusters has a single cluster, so there is one independent unit and nothing to "
                "compare it with. For a question about this one cluster, leave clusters out."
            )

    def describe(self, count: int) -> str:
        return f"{count:,} independent clusters"

    def units(self, scores: Callable[[], Floats]) -> Units:
        return Units.of_clusters(self.keys, scores())


class Series(Design):
    """The rows are a stationary series. An omitted row keeps its place in time."""

    declared = "serial"

    def describe(self, count: int) -> str:
        return f"a stationary series, in {count:,} nearly independent stretches"

    def units(self, scores: Callable[[], Floats]) -> Units:
        return Units.of_series(self.keys, scores())


def read_design(y: Points, *, clusters: Any = None, serial: Any = False) -> Design:
    """Return the design that the arguments declare for the rows of `y`."""
    if not isinstance(serial, bool | np.bool_):
        raise TypeError(f"serial must be True or False, not {serial!r}.")
    if serial and clusters is not None:
        raise ValueError("Give clusters= or serial=True, not both.")
    if clusters is not None:
        return Clusters(read_labels(clusters, "clusters", y.index)[0])
    return Series(np.arange(len(y))) if serial else Design(np.zeros(len(y), dtype=np.int64))
