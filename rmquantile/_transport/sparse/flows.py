"""A partial plan that changes along paths: its entries, in a linked list at each of their ends."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..._base import Floats, Ints
from .compiled import U, step

NONE = -1


class Ends(NamedTuple):
    """The rows, or the columns.

    An arc's slack is its cost plus the prices of both ends, so a row's price is minus its value.
    """

    prices: Floats
    #: The mass that each node has yet to place, and its first entry.
    free: Ints
    first: NDArray[np.int32]
    #: For each entry, its node on this side, and that node's next entry.
    node: NDArray[np.int32]
    after: NDArray[np.int32]

    @classmethod
    def of(cls, prices: Floats, room: int) -> "Ends":
        """Return nodes without mass, and room for so many entries."""
        n, links = len(prices), np.zeros(len(prices) + 2 * room, dtype=np.int32)
        free = np.zeros(n, dtype=np.int64)
        return cls(prices, free, links[:n], links[n : n + room], links[n + room :])


class Entries(NamedTuple):
    """The mass and cost of each entry. The unused ones are spare[1 : 1 + spare[0]]."""

    mass: Ints
    cost: Floats
    spare: NDArray[np.int32]

    @classmethod
    def of(cls, room: int) -> "Entries":
        """Return so many entries without mass."""
        return cls(np.zeros(room, dtype=np.int64), np.zeros(room), np.zeros(room + 1, np.int32))

    def shares(self, count: int) -> list["Entries"]:
        """Deal out the unused entries, so that several threads can each take from their own."""
        shares = []
        for unused in np.array_split(self.spare[1 : 1 + self.spare[0]], count)[::-1]:
            spare = np.empty_like(self.spare)
            spare[0], spare[1 : 1 + len(unused)] = len(unused), unused
            shares.append(self._replace(spare=spare))
        return shares

    def gather(self, shares: list["Entries"]) -> None:
        """Take back what those shares have left."""
        unused = np.concatenate([spare[1 : 1 + spare[0]] for *_, spare in shares[::-1]])
        self.spare[0], self.spare[1 : 1 + len(unused)] = len(unused), unused


@step
def link(ends: Ends, node: int, e: int) -> None:
    ends.node[U(e)], ends.after[U(e)] = node, ends.first[U(node)]
    ends.first[U(node)] = e


@step
def discard(entries: Entries, e: int) -> None:
    entries.mass[U(e)] = 0
    entries.spare[0] += 1
    entries.spare[U(entries.spare[0])] = e


@step
def add_mass(
    entries: Entries, sources: Ends, targets: Ends, i: int, j: int, cost: float, mass: int
) -> None:
    """Move more mass between source i and target j."""
    e = sources.first[U(i)]
    while e != NONE and targets.node[U(e)] != j:
        e = sources.after[U(e)]
    if e == NONE:
        e = entries.spare[U(entries.spare[0])]
        entries.spare[0] -= 1
        entries.cost[U(e)] = cost
        link(sources, i, e)
        link(targets, j, e)
    entries.mass[U(e)] += mass


@step
def take_mass(entries: Entries, sources: Ends, targets: Ends, e: int, mass: int) -> None:
    """Move less mass in entry e."""
    entries.mass[U(e)] -= mass
    if entries.mass[U(e)] == 0:
        _unlink(sources, e)
        _unlink(targets, e)
        discard(entries, e)


@step
def _unlink(ends: Ends, e: int) -> None:
    node = U(ends.node[U(e)])
    before = ends.first[node]
    if before == e:
        ends.first[node] = ends.after[U(e)]
        return
    while ends.after[U(before)] != e:
        before = ends.after[U(before)]
    ends.after[U(before)] = ends.after[U(e)]
