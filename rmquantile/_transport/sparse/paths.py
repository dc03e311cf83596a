"""Shortest augmenting paths, for masses of a few whole units.

Invariant: mass moves only on a row's cheapest arcs (cost plus price). Once all of it is placed, the
plan is therefore optimal among the arcs.

A search leaves behind a tree of arcs with no slack, which the next search in that direction would
have to cross in full. So passes from the free rows take turns with passes from the free columns.
"""

from collections.abc import Iterator
from itertools import cycle
from typing import NamedTuple

import numpy as np

from ..._base import Floats, Ints, Progress
from ..plans import Plan, Solution
from .arcs import Arcs, Network, prefetch_row
from .compiled import BUDGET, HUGE, U, kernel, step
from .costs import tolerance
from .flows import NONE, Ends, Entries, add_mass, discard, link, take_mass
from .heap import Heap, drop_least, push

#: More scans than any search needs.
ENDLESS = 1 << 40
_UNSEEN = -2
_GOLDEN = (5**0.5 - 1) / 2
# The scans allowed to each search of the first pass, and their growth from one pass to the next.
_SHORTEST, _GROWTH = 8, 3
# So few rows leave only small trees behind, and a single pass places them sooner.
_FEW_ROWS = 500


class _Labels(NamedTuple):
    """Dijkstra's working space. Sources are on the root's side, and targets on the other."""

    #: The source and the arc by which each target was reached.
    via_source: Ints
    via_arc: Ints
    #: The targets whose distance is final, and for each its price minus that distance.
    settled: Ints
    held: Floats
    #: The partners of those targets, and for each source the entry by which it was reached.
    queue: Ints
    via_entry: Ints
    #: Scanned sources, by the distance of their nearest arc that is not yet followed.
    heap: Heap
    tight: Ints


class PathSolver:
    """Keeps its plan from one call to the next, so that more arcs or mass cost only a repair."""

    def __init__(self, a: Ints, b: Ints, prices: Floats) -> None:
        self._a, self._b = a, b
        n = max(len(a), len(b)) + 1
        # An entry holds a unit or more, and a forest has fewer entries than nodes.
        room = min(int(a.sum()), len(a) + len(b)) + n
        self._rows, self._columns = Ends.of(np.zeros(len(a)), room), Ends.of(prices.copy(), room)
        self._entries = Entries.of(room)
        via_source, via_arc, settled, queue, items, tight = np.empty((6, n), dtype=np.int64)
        held, keys = np.zeros((2, n))
        self._labels = _Labels(
            via_source, via_arc, settled, held, queue, np.full(n, _UNSEEN), Heap(keys, items), tight
        )

    def rescale(self, a: Ints, b: Ints) -> None:
        """Take new masses, which are about a whole multiple of the old."""
        self._entries.mass[:] *= a.sum() // self._a.sum()
        self._a, self._b = a, b

    def solve(self, network: Network) -> Solution:
        """Return the best plan on the arcs, which must hold a complete one."""
        self.place(network)
        rows, columns, mass = self._rows, self._columns, self._entries.mass
        used = mass.nonzero()[0]
        ends = rows.node[used].astype(np.int64), columns.node[used].astype(np.int64)
        return Solution(Plan(*ends, mass[used]), -rows.prices, -columns.prices)

    def values_and_prices(self) -> tuple[Floats, Floats]:
        return -self._rows.prices, self._columns.prices

    def place(self, network: Network, longest: int = ENDLESS) -> None:
        """Place all mass, or what searches of at most so many scans can place."""
        while self._release(network.arcs):
            for arcs, sources, targets, limit in self._turns(network):
                if limit > longest:
                    return
                if self._pass(arcs, sources, targets, limit):
                    break

    def _release(self, arcs: Arcs) -> bool:
        """Keep what the masses and the invariant allow, and return whether any mass is free."""
        rows, columns = self._rows, self._columns
        rows.free[:], columns.free[:] = self._a, self._b
        _keep_tight(arcs, rows, columns, self._entries, tolerance(rows.prices, columns.prices) / 2)
        return bool(rows.free.any())

    def _turns(self, network: Network) -> Iterator[tuple[Arcs, Ends, Ends, int]]:
        """Yield passes of ever longer searches, from each side in turn."""
        arcs, rows, columns, n = network.arcs, self._rows, self._columns, len(self._a)
        limit = max(n // int(np.count_nonzero(rows.free)), _SHORTEST) if n > _FEW_ROWS else ENDLESS
        yield arcs, rows, columns, limit
        turns = [(network.turned, columns, rows), (arcs, rows, columns)]
        # A node is scanned again for each arc that it follows, which is too slow at heavy ties.
        if _rescans(turns[0][0]) > 64 * _rescans(arcs):
            del turns[0]
        for turn in cycle(turns):
            limit = min(limit * (_GROWTH if len(turns) == 2 else _GROWTH**2), ENDLESS)
            yield *turn, limit

    def _pass(self, arcs: Arcs, sources: Ends, targets: Ends, limit: int) -> bool:
        """Search from each source that has free mass, and return whether the passes are over."""
        free = sources.free.nonzero()[0]
        # Block by block stays in cache. In spatial order, roots would push a wave of debt ahead.
        free = free[(free // max(16 * limit, 1024) + free * _GOLDEN % 1).argsort()]
        while len(free):
            # A path can need a new entry for each of its sources.
            if self._entries.spare[0] < len(sources.free):
                self._make_room()
                return True
            done = _search_all(arcs, sources, targets, self._entries, self._labels, free, limit)
            free = free[done:]
            Progress.pulse()
        return not sources.free.any()

    def _make_room(self) -> None:
        """Double the entries, for finer masses or cycles of tied costs. Their links are lost."""
        old, room = self._entries, len(self._entries.mass)
        self._entries = Entries.of(2 * room)
        self._entries.mass[:room], self._entries.cost[:room] = old.mass, old.cost
        sides = self._rows, self._columns
        self._rows, self._columns = (Ends.of(side.prices, 2 * room) for side in sides)
        self._rows.node[:room], self._columns.node[:room] = (side.node for side in sides)


def _rescans(arcs: Arcs) -> int:
    degrees = arcs.stop - arcs.start
    return int(degrees @ degrees)


@kernel
def _keep_tight(arcs: Arcs, rows: Ends, columns: Ends, entries: Entries, noise: float) -> None:
    """Price the rows, and link anew the entries that have no slack, as far as the masses go."""
    for i in range(len(rows.free)):
        best = HUGE
        for a in range(U(arcs.start[i]), U(arcs.stop[i])):
            best = min(best, arcs.cost[a] + columns.prices[U(arcs.column[a])])
        rows.prices[i], rows.first[i] = -best, NONE
    for j in range(len(columns.free)):
        columns.first[j] = NONE
    entries.spare[0] = 0
    for e in range(len(entries.mass) - 1, -1, -1):
        i, j = U(rows.node[e]), U(columns.node[e])
        mass = min(entries.mass[e], rows.free[i], columns.free[j])
        if mass == 0 or entries.cost[e] + columns.prices[j] + rows.prices[i] > noise:
            discard(entries, e)
        else:
            entries.mass[e] = mass
            rows.free[i] -= mass
            columns.free[j] -= mass
            link(rows, i, e)
            link(columns, j, e)


@kernel
def _search_all(
    arcs: Arcs,
    sources: Ends,
    targets: Ends,
    entries: Entries,
    labels: _Labels,
    roots: Ints,
    limit: int,
) -> int:
    """Search from each root until the budget or the room is spent; return how many are done."""
    work = done = 0
    while done < len(roots) and work < BUDGET and entries.spare[0] >= len(sources.free):
        root = roots[done]
        goal, scans = _search_from(arcs, sources, targets, entries, labels, root, limit)
        work += scans
        done += goal == NONE or sources.free[root] == 0
    return done


@step
def _search_from(
    arcs: Arcs,
    sources: Ends,
    targets: Ends,
    entries: Entries,
    labels: _Labels,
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
        else:
            break
    if goal != NONE:
        _augment(arcs, sources, targets, entries, labels, root, goal)
    for k in range(n_settled):
        targets.prices[U(labels.settled[k])] = labels.held[k] + reached
    for k in range(n_queued):
        sources.prices[U(labels.queue[k])] -= reached
        labels.via_entry[U(labels.queue[k])] = _UNSEEN
    return goal, scans


@step
def _scan(
    arcs: Arcs, prices: Floats, labels: _Labels, i: int, base: float, reached: float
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
    arcs: Arcs, sources: Ends, targets: Ends, entries: Entries, labels: _Labels, root: int, j: int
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
