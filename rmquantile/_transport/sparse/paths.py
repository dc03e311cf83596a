"""Shortest augmenting paths, for masses of a few whole units.

Invariant: mass moves only on a row's cheapest arcs (cost plus price). Once all of it is placed, the
plan is therefore optimal among the arcs.

A search leaves behind a tree of arcs with no slack, which the next search in that direction would
have to cross in full. So passes from the free rows take turns with passes from the free columns.
"""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import cycle

import numpy as np

from ..._base import Floats, Ints, Progress, in_threads
from ..plans import Plan, Solution
from .arcs import Arcs, Network, Spans
from .compiled import HUGE, U, kernel
from .costs import tolerance
from .dijkstra import EVERYWHERE, District, Labels, search_all
from .flows import NONE, Ends, Entries, discard, link

# More scans than any search needs.
_ENDLESS = 1 << 40
_GOLDEN = (5**0.5 - 1) / 2
# The scans allowed to each search of the first pass, and their growth from one pass to the next.
_SHORTEST, _GROWTH = 8, 3
# So few rows leave only small trees behind, and a single pass places them sooner.
_FEW_ROWS = 500
# Two threads pay where there are so many sources, and so many for each scan of a search. The
# districts are the same on any number of cores, and so is the result.
_HALVED, _ROOM = 10_000, 6

_Search = Callable[..., tuple[int, int]]


class PathSolver:
    """Keeps its plan from one call to the next, so that more arcs or mass cost only a repair."""

    def __init__(self, a: Ints, b: Ints, prices: Floats, rescaled: bool = False) -> None:
        """If the masses will be `rescaled`, room is made for their entries at once."""
        self._a, self._b = a, b
        n = max(len(a), len(b)) + 1
        # An entry holds a unit or more, and a forest has fewer entries than nodes.
        forest = len(a) + len(b)
        room = n + (forest if rescaled else min(int(a.sum()), forest))
        self._rows, self._columns = Ends.of(np.zeros(len(a)), room), Ends.of(prices.copy(), room)
        self._entries = Entries.of(room)
        self._labels = Labels.of(n)

    def rescale(self, a: Ints, b: Ints) -> None:
        """Take new masses, which are about a whole multiple of the old."""
        self._entries.mass[:] *= a.sum() // self._a.sum()
        self._a, self._b = a, b

    def solve(self, network: Network, longest: int = _ENDLESS) -> Solution:
        """Return the best plan on the arcs, which must hold a complete one.

        Mass that searches of the `longest` number of scans cannot place is left out.
        """
        self._place(network, longest)
        rows, columns, mass = self._rows, self._columns, self._entries.mass
        used = mass.nonzero()[0]
        ends = rows.node[used].astype(np.int64), columns.node[used].astype(np.int64)
        return Solution(Plan(*ends, mass[used]), -rows.prices, -columns.prices)

    def _place(self, network: Network, longest: int) -> None:
        while self._release(network.arcs):
            for passes, (turned, limit) in enumerate(self._turns(network)):
                if passes and limit > longest:
                    return
                if self._pass(network, turned, min(limit, longest)):
                    break

    def _release(self, arcs: Arcs) -> bool:
        """Keep what the masses and the invariant allow, and return whether any mass is free."""
        rows, columns = self._rows, self._columns
        rows.free[:], columns.free[:] = self._a, self._b
        _keep_tight(arcs, rows, columns, self._entries, tolerance(rows.prices, columns.prices) / 2)
        return bool(rows.free.any())

    def _turns(self, network: Network) -> Iterator[tuple[bool, int]]:
        """Yield passes of ever longer searches: whether each is from the columns, and its limit."""
        n, free = len(self._a), int(np.count_nonzero(self._rows.free))
        limit = max(n // free, _SHORTEST) if n > _FEW_ROWS else _ENDLESS
        yield False, limit
        # A node is scanned again for each arc that it follows, which is too slow at heavy ties.
        both = _rescans(network.turned) <= 64 * _rescans(network.arcs)
        for turned in cycle([both, False]):
            limit = min(limit * (_GROWTH if both else _GROWTH**2), _ENDLESS)
            yield turned, limit

    def _pass(self, network: Network, turned: bool, limit: int) -> bool:
        """Search from each source that has free mass, and return whether the passes are over."""
        arcs = network.turned if turned else network.arcs
        sources, targets = (self._columns, self._rows) if turned else (self._rows, self._columns)
        free, n = sources.free.nonzero()[0], len(sources.free)
        search = partial(search_all, arcs, sources, targets)
        # A repair has too few roots to pay for the spans.
        if n >= max(_ROOM * limit, _HALVED) and len(free) * limit > 2 * n:
            free = self._in_halves(search, free, limit, network.spans(turned))
        free = _shuffled(free, limit)
        while len(free):
            if self._entries.spare[0] < n:
                self._make_room()
                return True
            done, _ = search(self._entries, self._labels, EVERYWHERE, free, limit)
            free = free[done:]
            Progress.pulse()
        return not sources.free.any()

    def _in_halves(self, search: _Search, free: Ints, limit: int, spans: Spans) -> Ints:
        """Search in two districts side by side, and return the roots left over."""
        entries, halves = self._entries.shares(2), np.array_split(free, 2)
        ends = 0, int(free[len(halves[0])]), np.iinfo(np.int32).max
        waiting = [_shuffled(half, limit) for half in halves]
        at_border: list[list[Ints]] = [[], []]

        def search_district(k: int) -> bool:
            """Spend one budget, and return whether another would get further."""
            district, own = District(ends[k], ends[k + 1], spans), waiting[k]
            done, tried = search(entries[k], self._labels.apart(), district, own, limit)
            at_border[k].append(own[done:tried])
            waiting[k] = own[tried:]
            return 0 < tried < len(own)

        while any(in_threads(search_district, range(2), "Paths")):
            Progress.pulse()
        self._entries.gather(entries)
        return np.concatenate([*at_border[0], *at_border[1], *waiting])

    def _make_room(self) -> None:
        """Double the entries, for finer masses or cycles of tied costs. Their links are lost."""
        old, room = self._entries, len(self._entries.mass)
        self._entries = Entries.of(2 * room)
        self._entries.mass[:room], self._entries.cost[:room] = old.mass, old.cost
        sides = self._rows, self._columns
        self._rows, self._columns = (Ends.of(side.prices, 2 * room) for side in sides)
        self._rows.node[:room], self._columns.node[:room] = (side.node for side in sides)


def _shuffled(roots: Ints, limit: int) -> Ints:
    """Block by block stays in cache. In spatial order, roots would push a wave of debt ahead."""
    turns = roots * _GOLDEN
    return roots[(roots // max(16 * limit, 1024) + turns - np.floor(turns)).argsort()]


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
