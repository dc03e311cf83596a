"""The engine of every test: simulate a null law, and turn it into a p-value."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from .._base import Bools, Floats, Ints, Seed, check_count, check_jobs, in_workers
from .arrangements import PICK, all_arrangements, permute
from .combination import SMALLEST_PVALUE, LimitLaw, Moments
from .orbits import Orbits, orbit_size

DEFAULT_RESAMPLES = 9999
MAX_RESAMPLES = 1_000_000

#: The limit law needs this many rows in all, and this many in each group.
LIMIT_ROWS, LIMIT_GROUP = 1000, 200
#: It also needs this many rows for each unit of kurtosis: about eight of each rare value.
ROWS_PER_KURTOSIS = 25

# A batch touches about this many numbers. Its size depends on the problem alone, and it has its
# own seed, so results are the same for any number of workers.
_BATCH = 400_000
# Resamples whose statistic equals the observed one in theory differ from it by rounding error,
# which for one sample and for independence is that of single precision.
_TIE = 2e-5
# Resampling stops once the p-value is sure to be above this. A round of it is so much longer than
# the p-value so far suggests.
_SETTLED, _MARGIN = 0.05, 1.1
# A dense product is quicker than a sparse one once a sum takes in this share of a table's rows,
# where filling in the dense matrix costs as much as so many columns of the table.
_DENSE, _FILLING = 0.05, 60
# Orbits hold a copy of every row's scores, so they are used for no more numbers than this.
_MOST_COPIED = 10_000_000
# If all rows but this share have one value, it is quickest to deal only the others.
_RARE = 0.02

#: Simulates a given number of statistics under the null.
Sampler = Callable[[int, np.random.Generator], Floats]


class Outcome(NamedTuple):
    """A statistic, and where it stands in its null law."""

    statistic: float
    pvalue: float
    method: str
    null_distribution: Floats
    #: The independent units, if they are not the rows.
    n_units: int = 0


@dataclass(frozen=True)
class Resampling:
    """The caller's options. It holds a seed and no state, so every use of it is repeatable."""

    n_resamples: int | None
    seed: int
    n_jobs: int | None
    #: The number of resamples if the caller gave none, and no limit law holds.
    default: int = DEFAULT_RESAMPLES
    #: Each unit counts as this many rows towards the limit law, since a mean is nearer to normal.
    worth: float = 1

    @classmethod
    def of(cls, n_resamples: Any, rng: Seed, n_jobs: Any) -> "Resampling":
        """Check the options that every test takes."""
        if n_resamples is not None:
            n_resamples = check_count(n_resamples, "n_resamples", 1, MAX_RESAMPLES)
        return cls(n_resamples, int(np.random.default_rng(rng).integers(2**63)), check_jobs(n_jobs))

    @property
    def count(self) -> int:
        """The number of resamples."""
        return self.n_resamples or self.default

    @property
    def allows_limit(self) -> bool:
        """Whether a limit law may stand in for resamples, where it is accurate."""
        return self.n_resamples is None

    def is_large(self, sizes: np.ndarray, kurtosis: float) -> bool:
        """Return whether groups of these sizes may and can use a limit law."""
        many = self.worth * sizes.sum() >= LIMIT_ROWS and self.worth * sizes.min() >= LIMIT_GROUP
        return bool(self.allows_limit and many and sizes.min() >= ROWS_PER_KURTOSIS * kurtosis)

    def generator(self) -> np.random.Generator:
        """Return a generator that is independent of the resamples."""
        return np.random.default_rng(self.seed)

    def simulate(
        self,
        sampler: Sampler,
        cost: int,
        judge: Callable[[Floats], Outcome],
        mates: Floats | None = None,
    ) -> Outcome:
        """Run resamples, each of which touches about `cost` numbers, and `judge` what they give.

        By default they stop at the one that makes a p-value above 5% certain. If that is the h-th
        to reach the statistic, among L, then p = h / L is exact still (Besag and Clifford, 1991).
        `mates` are the first resamples, with which the data make an orbit. The rest are then drawn
        in whole orbits too.
        """
        enough = self.count + 1 if self.n_resamples else int(_SETTLED * (self.count + 1)) + 1
        batches = [] if mates is None else [mates]
        drawn = sum(map(len, batches))
        orbit, wanted = drawn + 1, 2 * enough
        while True:
            size = min(_BATCH // max(cost, 1), max(enough, wanted - drawn))
            size = orbit * max(size // orbit, 1)
            starts = range(drawn, min(wanted, self.count), size)
            tasks = ((sampler, min(size, self.count - start), self.seed, start) for start in starts)
            batches += in_workers(_batch, tasks, len(starts), self.n_jobs, "Resampling")
            drawn, outcome = drawn + size * len(starts), judge(np.concatenate(batches))
            statistic, null = outcome.statistic, outcome.null_distribution
            reached = np.flatnonzero(_reaches(null, statistic))
            if len(reached) >= enough:
                return from_resamples(statistic, null[: reached[enough - 1]], outcome.method)
            if drawn >= self.count:
                return outcome
            wanted = max(int(_MARGIN * enough / outcome.pvalue), drawn + 1)

    def permute_orbits(
        self, orbits: Orbits, statistic: Callable[[Floats], Floats], cost: int, observed: float
    ) -> Outcome:
        """Run a permutation test whose statistic depends on the sums of `orbits`."""
        judge = partial(from_resamples, observed, method="permutation")
        sampler = partial(_in_orbits, orbits, statistic)
        return self.simulate(sampler, cost, judge, statistic(orbits.own())[1:])

    def permute_groups(
        self,
        table: Floats,
        groups: list[Ints],
        statistic: Callable[[Floats, Ints], Floats],
        limit: LimitLaw | None = None,
    ) -> Outcome:
        """Run a permutation test whose statistic depends on each group's sum of scores.

        `groups` lists the rows of `table` that each group holds, with repeats. `statistic` gets
        sums of shape (resamples, groups, columns) and the sizes, and treats all groups alike.
        `limit` is the limit law, if it is accurate here.
        """
        sums = GroupSums(table, groups)
        observed = float(statistic(sums.observed, sums.sizes)[0])
        if limit:
            return from_limit(observed, limit)
        judge = partial(from_resamples, observed, method="permutation")
        every = None if self.n_resamples else all_arrangements(sums.sizes, self.default + 1)
        if every is not None:
            pieces = in_batches(every[1:], sums.cost)
            return judge(np.concatenate([statistic(sums.of(p), sums.sizes) for p in pieces]))
        if rare := RareSums.of(sums):
            return self.simulate(partial(_permuted, rare, statistic), rare.cost, judge)
        if orbits := sums.orbits(orbit_size(len(sums.pool), self.count), self.generator()):
            cost = len(groups) * (len(sums.pool) // orbits.size + 4 * table.shape[1])
            return self.permute_orbits(orbits, partial(_completed, sums, statistic), cost, observed)
        cost = min(sums.cost, sums.drawn * (PICK + 3) + 4 * len(groups) * table.shape[1])
        return self.simulate(partial(_permuted, sums, statistic), cost, judge)


class GroupSums:
    """Each group's sum of scores, smallest group first. The largest gets what the rest leave."""

    def __init__(self, table: Floats, groups: list[Ints]) -> None:
        groups = sorted(groups, key=len)
        self.sizes = np.array([len(rows) for rows in groups])
        self.table, self.pool = np.ascontiguousarray(table), np.concatenate(groups)
        self._total = np.bincount(self.pool, minlength=len(table)) @ table
        self.drawn = int(self.sizes[:-1].sum())
        self.cost = 3 * self.drawn + len(self.pool) + 4 * len(groups) * table.shape[1]
        self.observed = self.of(np.arange(self.drawn)[None])

    def permuted(self, count: int, rng: np.random.Generator) -> Floats:
        """Deal the rows to the groups at random, `count` times."""
        return self._of(permute(self.pool, self.drawn, count, rng))

    def of(self, places: Ints) -> Floats:
        """Deal the rows at these places, counted through the groups, to all but the last group."""
        return self._of(self.pool[places])

    def orbits(self, size: int, rng: np.random.Generator) -> Orbits | None:
        """Return orbits of the labels of all but the last group, if they save work."""
        k, n = len(self.sizes), len(self.pool)
        if (k - 1) * n > size * self.drawn or n * (k + self.table.shape[1]) > _MOST_COPIED:
            return None
        # Groups of one size are numbered by their contents, which hides the order they came in.
        members = np.split(self.pool, self.sizes.cumsum()[:-1])
        members.sort(key=lambda rows: (len(rows), np.sort(rows).tolist()))
        labels = np.eye(k, k - 1), np.repeat(np.arange(k), self.sizes)
        return Orbits((self.table, np.concatenate(members)), labels, size, rng)

    def completed(self, sums: Floats) -> Floats:
        """Add the last group's sums to those of the others."""
        return np.concatenate([sums, self._total - sums.sum(axis=1, keepdims=True)], axis=1)

    def _of(self, rows: Ints) -> Floats:
        sums = run_sums(self.table, rows.ravel(), np.tile(self.sizes[:-1], len(rows)))
        return self.completed(sums.reshape(len(rows), len(self.sizes) - 1, self.table.shape[1]))


class RareSums(NamedTuple):
    """The same sums where nearly all rows have one value: only the others are given groups."""

    sizes: Ints
    #: The scores of the common value, and how far each other row's are from them.
    common: Floats
    rare: Floats
    cost: int

    @classmethod
    def of(cls, sums: GroupSums) -> "RareSums | None":
        """Return None unless the other rows are few."""
        usual = np.bincount(sums.pool).argmax()
        rows, table = np.sort(sums.pool[sums.pool != usual]), sums.table
        if len(rows) > min(_RARE * len(sums.pool), sums.drawn):
            return None
        cost = 3 * len(rows) + 4 * len(sums.sizes) * table.shape[1]
        return cls(sums.sizes, table[usual], table[rows] - table[usual], cost)

    def permuted(self, count: int, rng: np.random.Generator) -> Floats:
        """Deal the rows to the groups at random, `count` times."""
        from scipy.sparse import csc_array

        k, rows = len(self.sizes), len(self.rare)
        labels = permute(np.repeat(np.arange(k), self.sizes), rows, count, rng)
        cells = (labels.T + k * np.arange(count)).ravel()
        entries = np.ones(len(cells)), cells, count * np.arange(rows + 1)
        sums = csc_array(entries, shape=(count * k, rows)) @ self.rare
        return sums.reshape(count, k, len(self.common)) + np.outer(self.sizes, self.common)


def in_batches(arrangements: Ints, cost: int) -> list[Ints]:
    """Split arrangements, each of which touches about `cost` numbers."""
    return np.array_split(
        arrangements, min(1 + len(arrangements) * cost // _BATCH, len(arrangements))
    )


def run_sums(table: Floats, rows: Ints, lengths: Ints) -> Floats:
    """Add up ``table[rows]`` in consecutive runs of these lengths."""
    from scipy.sparse import csr_array

    entries = np.ones(len(rows), table.dtype), rows, np.append(0, np.cumsum(lengths))
    counts = csr_array(entries, shape=(len(lengths), len(table)))
    dense = lengths.mean() * table.shape[1] > _DENSE * len(table) * (table.shape[1] + _FILLING)
    return (counts.toarray() if dense else counts) @ table


def from_resamples(statistic: float, null: Floats, method: str) -> Outcome:
    """Return the Monte Carlo p-value, (1 + count) / (1 + resamples), counting ties."""
    count = int(np.count_nonzero(_reaches(null, statistic)))
    return Outcome(statistic, (1 + count) / (1 + len(null)), method, null)


def from_forms(forms: Floats, method: str) -> Outcome:
    """Combine the parts of the data, in the first row, and of the resamples, by their moments."""
    statistics = Moments.sampled(forms).combine(forms)
    return from_resamples(float(statistics[0]), statistics[1:], method)


def from_limit(statistic: float, law: LimitLaw) -> Outcome:
    """Return the p-value of the limit law."""
    draws = law.draws()
    return Outcome(statistic, law.tail(statistic, draws), "limit law", draws[:DEFAULT_RESAMPLES])


def from_normal(statistic: float) -> Outcome:
    """Return the upper tail of the standard normal law."""
    from scipy.special import ndtr, ndtri

    quantiles = ndtri((np.arange(DEFAULT_RESAMPLES) + 0.5) / DEFAULT_RESAMPLES)
    return Outcome(statistic, max(float(ndtr(-statistic)), SMALLEST_PVALUE), "limit law", quantiles)


def _reaches(null: Floats, statistic: float) -> Bools:
    return null >= statistic - _TIE * (1 + abs(statistic))


def _batch(sampler: Sampler, count: int, seed: int, start: int) -> Floats:
    return sampler(count, np.random.default_rng(np.random.SeedSequence(seed, spawn_key=[start])))


def _in_orbits(
    orbits: Orbits, statistic: Callable[[Floats], Floats], count: int, rng: np.random.Generator
) -> Floats:
    sums = orbits.draw(count // orbits.size, rng)
    return statistic(sums.reshape(count, *sums.shape[2:])).reshape(orbits.size, -1).T.ravel()


def _completed(
    sums: GroupSums, statistic: Callable[[Floats, Ints], Floats], others: Floats
) -> Floats:
    return statistic(sums.completed(others), sums.sizes)


def _permuted(
    sums: GroupSums | RareSums,
    statistic: Callable[[Floats, Ints], Floats],
    count: int,
    rng: np.random.Generator,
) -> Floats:
    return statistic(sums.permuted(count, rng), sums.sizes)
