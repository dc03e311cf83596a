"""The result of a transport."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING

from .._base import Floats, Ints

if TYPE_CHECKING:
    from scipy.sparse import csr_array

Potentials = tuple[Floats, Floats]

NOT_OPTIMAL = "The transport solver could not prove its plan optimal. Please report this."


@dataclass(frozen=True, eq=False)
class Transport:
    """An optimal plan, with the potentials that prove it optimal.

    Attributes
    ----------
    cost : float
        The sum of mass × d² / 2 over the plan, with d in radians.
    rows, columns, mass : ndarray
        The plan's entries, sorted by row: `mass[k]` goes from source `rows[k]` to target
        `columns[k]`. The masses are positive and add up to 1.
    """

    cost: float
    _potentials: Potentials | Callable[[], Potentials] = field(repr=False)
    rows: Ints = field(repr=False)
    columns: Ints = field(repr=False)
    mass: Floats = field(repr=False)
    #: The numbers of sources and targets, where the potentials that would tell them are deferred.
    _shape: tuple[int, int] | None = field(default=None, repr=False)

    @cached_property
    def potentials(self) -> Potentials:
        """(u, v) with u[i] + v[j] ≤ d(i, j)² / 2 for every pair, and equality wherever mass moves.

        They are not unique. Omitted rows hold NaN.
        """
        return self._potentials() if callable(self._potentials) else self._potentials

    @cached_property
    def plan(self) -> "csr_array":
        """The plan as a sparse array, with a row for each source and a column for each target."""
        from scipy.sparse import csr_array

        shape = self._shape or tuple(map(len, self.potentials))
        return csr_array((self.mass, (self.rows, self.columns)), shape=shape)
