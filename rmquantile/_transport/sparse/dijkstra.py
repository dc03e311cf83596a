"""The search for one shortest augmenting path, and the change in mass and prices that it makes."""

from typing import NamedTuple

import numpy as np

from ..._base import Floats, Ints
from .arcs import Arcs, Spans, prefetch_row
from .compiled import BUDGET, HUGE, U, kernel, step
from .flows import NONE, Ends, Entries, add_mass, take_mass
from .heap import Heap, drop_least, push

_UNSEEN, _BORDER = -2, -3


class District(NamedTuple):
    """The sources first:last, and the targets that no other source has an arc to.

    A search that stays inside changes nothing that one in another district reads.
    """

    first: int
    last: int
    #: The least and the greatest source of each target. Without them there is no border.
    spans: Spans


EVERYWHERE = District(0, 0, np.empty((0, 2), np.int32))


class Labels(NamedTuple):
    """Dijkstra's working space. Sources are on the root's side, and targets on the other."""

    #: The source and the arc by which each target was reached.
    via_source: Ints
    via_arc: Ints
    #: The entry by which each source was reached.
    via_entry: Ints
    #: The targets whose distance is final, and for each its price minus that distance.
    settled: Ints
    held: Floats
    #: The partners of those targets.
    queue: Ints
    #: Scanned sources, by the distance of their nearest arc that is not yet followed.
    heap: Heap
    tight: Ints

    @classmethod
    def of(cls, n: int) -> "Labels":
        """Return room for so many nodes on either side."""
        via_source, via_arc = np.empty((2, n), dtype=np.int64)
        return cls(via_source, via_arc, np.full(n, _UNSEEN), *cls._lists(n))

    def apart(self) -> "Labels":
        """Return room for the searches of one district, which share what belongs to a node."""
        return Labels(
            self.via_source, self.via_arc, self.via_entry, *self._lists(len(self.via_entry))
        )

    @staticmethod
    def _lists(n: int) -> tuple[Ints, Floats, Ints, Heap, Ints]:
        (settled, queue, items, tight), (held, keys) = np.empty((4, n), np.int64), np.empty((2, n))
        return settled, held, queue, Heap(keys, items), tight


@kernel
def search_all(
    arcs: Arcs,
    sources: Ends,
    targets: Ends,
    entries: Entries,
    labels: Labels,
    district: District,
    roots: Ints,
    limit: int,
) -> tuple[int, int]:
    """Search from each root until the budget or the room is spent, and return `done, tried`.

    Then roots[done:tried] are those whose search met the border, and roots[tried:] still wait.
    """
    work = done = tried = 0
    # A path can need a new entry for each of its sources.
    room = min(limit, len(sources.free))
    while tried < len(roots) and work < BUDGET and entries.spare[0] >= room:
        root = roots[tried]
        goal, scans = _search_from(arcs, sources, targets, entries, labels, district, root, limit)
        work += scans
        if goal == NONE or sources.free[root] == 0:
            roots[tried] = roots[done]
            done, tried = done + 1, tried + 1
        tried += goal == _BORDER
    return done, tried


@step
def _search_from(
    arcs: Arcs,
    sources: Ends,
    targets: Ends,
    entries: Entries,
    labels: Labels,
    district: District,
    root: int,
    limit: int,
) -> tuple[int, int]:
    """Run Dijkstra to the nearest free target, for at most `limit` scans; return it and those.

    Most targets are reached over arcs with no slack, and those bypass the heap. A search that is
    cut short leaves its root free, but its change in prices is still a step towards the optimum.
    While the search runs, a queued source's price also holds its distance.
    """
    size = n_settled = scans = 0
    n_queued = n_scanned = 1
    i, reached, goal = root, 0.0, NONE
    labels.queue[0], labels.via_entry[root] = root, NONE
    while True:
        n_tight, following = _scan(arcs, targets.prices, labels, i, sources.prices[U(i)], reached)
        for k in range(n_tight):
            j = arcs.column[U(labels.tight[k])]
            if _beyond(district, j):
                goal = _BORDER
                break
            labels.via_source[U(j)], labels.via_arc[U(j)] = i, labels.tight[k]
            held = targets.prices[U(j)] - reached
            labels.settled[U(n_settled)], labels.held[U(n_settled)] = j, held
            # A huge price hides a settled target from later scans.
            targets.prices[U(j)] = HUGE
            n_settled += 1
            if targets.free[U(j)] > 0:
                goal = j
                break
            e = targets.first[U(j)]
            while e != NONE:
                partner = U(sources.node[U(e)])
                if labels.via_entry[partner] == _UNSEEN:
                    labels.queue[U(n_queued)], labels.via_entry[partner] = partner, e
                    sources.prices[partner] = -entries.cost[U(e)] - held
                    n_queued += 1
                    prefetch_row(arcs, partner)
                e = targets.after[U(e)]
        scans += 1
        if goal != NONE or scans >= limit:
            break
        if following < HUGE / 2:
            push(labels.heap, size, following, i)
            size += 1
        if n_scanned < n_queued:
            i = labels.queue[U(n_scanned)]
            n_scanned += 1
        elif size > 0:
            i, reached = labels.heap.item[0], labels.heap.key[0]
            drop_least(labels.heap, size)
            size -= 1
            prefetch_row(arcs, U(labels.heap.item[0]))  # likely the next
        else:
            break
    if goal >= 0:
        _augment(arcs, sources, targets, entries, labels, root, goal)
    for k in range(n_settled):
        targets.prices[U(labels.settled[k])] = labels.held[k] + reached
    for k in range(n_queued):
        sources.prices[U(labels.queue[k])] -= reached
        labels.via_entry[U(labels.queue[k])] = _UNSEEN
    return goal, scans


@step
def _beyond(district: District, j: int) -> bool:
    first, last, spans = district
    return len(spans) > 0 and (spans[U(j), 0] < first or spans[U(j), 1] >= last)


@step
def _scan(
    arcs: Arcs, prices: Floats, labels: Labels, i: int, base: float, reached: float
) -> tuple[int, float]:
    """List i's arcs within the distance reached; return their number and the next distance."""
    # The margin is wider than the rounding error, so a node from the heap always makes progress.
    enough = reached - base + 1e-15 * (abs(reached) + abs(base))
    count, following = U(0), HUGE
    for a in range(U(arcs.start[U(i)]), U(arcs.stop[U(i)])):
        value = arcs.cost[a] + prices[U(arcs.column[a])]
        labels.tight[count] = a
        count += U(value <= enough)
        following = min(following, value + (value <= enough) * HUGE)
    return count, base + following


@step
def _augment(
    arcs: Arcs, sources: Ends, targets: Ends, entries: Entries, labels: Labels, root: int, j: int
) -> None:
    """Move as much mass as the path carries, from the free target j back to the root."""
    mass = min(sources.free[U(root)], targets.free[U(j)])
    e = labels.via_entry[U(labels.via_source[U(j)])]
    while e != NONE and mass > 1:
        mass = min(mass, entries.mass[U(e)])
        e = labels.via_entry[U(labels.via_source[U(targets.node[U(e)])])]
    sources.free[U(root)] -= mass
    targets.free[U(j)] -= mass
    while j != NONE:
        i, earlier = labels.via_source[U(j)], NONE
        if i != root:
            e = labels.via_entry[U(i)]
            earlier = targets.node[U(e)]
            take_mass(entries, sources, targets, e, mass)
        add_mass(entries, sources, targets, i, j, arcs.cost[U(labels.via_arc[U(j)])], mass)
        j = earlier
