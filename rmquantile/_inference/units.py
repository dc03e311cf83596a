"""Independent units: the rows themselves, their clusters, or the stretches of a series."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from .._base import Floats, Ints, effective_size, group_means, group_sums, inverse_permutation

# Fewer stretches have too few reflections for a test at 5%. A series of n rows has at most 2√n,
# or so many for each column of scores, whose covariance they must show.
_FEWEST_STRETCHES, _MOST_STRETCHES, _PER_COLUMN = 8, 2, 10
# A stretch is this many times as long as the series' memory, where the series is long enough.
_MEMORIES = 6
# A short series shows only about two thirds of its memory, since its own mean is taken out.
_HIDDEN = 1.5
# The memory is read from this many leading scores.
_WATCHED = 6


@dataclass(frozen=True, eq=False)
class Units:
    """Row i belongs to the unit ``index[i]``, and has the weight ``weights[i]`` in its sum."""

    index: Ints
    weights: Floats
    #: As many independent rows would say as much.
    size: float
    #: The standard deviation of the total, over the one that the units' sums show.
    inflation: float = 1.0

    @classmethod
    def of_rows(cls, n: int) -> "Units":
        """Make each row a unit."""
        return cls(np.arange(n), np.ones(n), n)

    @classmethod
    def of_labels(cls, labels: Ints) -> "Units":
        """Make a unit of the rows with each label, and give all rows one weight."""
        found, index = np.unique(labels, return_inverse=True)
        return cls(index, np.ones(len(index)), len(found))

    @classmethod
    def of_clusters(cls, index: Ints, scores: Floats) -> "Units":
        """Weigh the rows so that the clusters' sums of these scores vary alike.

        With the correlation ρ within clusters, m rows say as much as m / (1 + (m − 1) ρ) do.
        """
        sizes = np.bincount(index)
        between, within = (float(part.sum()) for part in variance_components(index, scores))
        worth = sizes / (1 + (sizes - 1) * (between + 1e-300) / (between + within + 1e-300))
        totals = np.sqrt(worth) / np.sqrt(worth).mean()
        return cls(index, (totals / sizes)[index], len(sizes) ** 2 / (totals**2 / worth).sum())

    @classmethod
    def of_series(cls, times: Ints, scores: Floats, fewest: int = 0) -> "Units":
        """Cut a series into stretches that are long beside its memory Γ.

        Sums over L successive rows miss the share Γ / L of the variance, and `inflation` adds it.
        """
        n = len(times)
        correlation_time, memory = _memory(times - times.min(), scores[:, :_WATCHED])
        most = max(_MOST_STRETCHES * n**0.5, _PER_COLUMN * scores.shape[1])
        count = min(n / (_MEMORIES * memory + 1e-9), most)
        count = min(max(int(count), fewest, _FEWEST_STRETCHES), n)
        index = inverse_permutation(np.argsort(times)) * count // n
        missed = min(_HIDDEN * memory * count / n, 0.5)
        return cls(index, np.ones(n), n / correlation_time, (1 - missed) ** -0.5)

    @cached_property
    def count(self) -> int:
        """The number of units."""
        return int(self.index.max()) + 1

    @cached_property
    def effective_count(self) -> float:
        """The number of units of equal weight that they are worth."""
        return effective_size(np.bincount(self.index, self.weights))

    @cached_property
    def _are_rows(self) -> bool:
        return np.array_equal(self.index, np.arange(len(self.index)))

    def weighted(self, weights: Floats) -> "Units":
        """Give the rows sampling weights as well."""
        share = effective_size(weights) / len(weights)
        return replace(
            self, weights=self.weights * weights / weights.mean(), size=self.size * share
        )

    @cached_property
    def members(self) -> list[Ints]:
        """The rows of each unit."""
        return np.split(
            np.argsort(self.index, kind="stable"), np.bincount(self.index).cumsum()[:-1]
        )

    def merged(self, most: int) -> "Units":
        """Deal the units, in a fixed shuffle, into at most so many, which are independent still."""
        places = np.random.default_rng(0).permutation(self.count)
        return replace(self, index=places[self.index] % most)

    def sums(self, values: Floats) -> Floats:
        """Return each unit's weighted sum. The rows run along the first axis, here and there."""
        if self._are_rows:
            return self.inflated((values.T * self.weights).T)
        sums = group_sums(self.index, self.weights, values.reshape(len(values), -1))
        return self.inflated(sums.reshape(self.count, *values.shape[1:]))

    def inflated(self, sums: Floats) -> Floats:
        """Stretch the units' sums about their mean, which leaves the total as it is."""
        if self.inflation == 1:
            return sums
        return sums + (self.inflation - 1) * (sums - sums.mean(axis=0))


def residuals(scores: Floats, labels: Ints) -> Floats:
    """Take out each group's mean, so that a difference between groups is not read as memory."""
    return scores - group_means(labels, np.ones(len(labels)), scores)[labels]


def variance_components(index: Ints, scores: Floats) -> tuple[Floats, Floats]:
    """Return each column's variance between and within clusters, by the analysis of variance."""
    n, sizes = len(index), np.bincount(index)
    scores = scores - scores.mean(axis=0)
    between = (1 / sizes) @ group_sums(index, np.ones(n), scores) ** 2
    within = np.maximum(np.einsum("ij,ij->j", scores, scores) - between, 0) / max(n - len(sizes), 1)
    excess = between - (len(sizes) - 1) * within
    return np.maximum(excess, 0) / max(n - sizes @ sizes / n, 1e-9), within


def _memory(times: Ints, scores: Floats) -> tuple[float, float]:
    """Return τ = 1 + 2 Σ r_k and Γ = 2 Σ k r_k / τ, for the columns' mean autocorrelations r_k.

    The sums stop where two in a row add up to less than 0 (Geyer, 1992).
    """
    from scipy.fft import irfft, next_fast_len, rfft

    length = int(times.max()) + 1
    series = np.zeros((scores.shape[1], length))
    series[:, times] = (scores - scores.mean(axis=0)).T
    size = next_fast_len(2 * length, real=True)
    sums = irfft(np.sum(np.abs(rfft(series, size)) ** 2, axis=0), size)[: 2 * (length // 4 + 1)]
    r = sums / (sums[0] + 1e-300)
    r *= np.cumprod(r[::2] + r[1::2] > 0).repeat(2)
    span = max(2 * float(r.sum()) - 1, 1)
    return span, max(2 * float(r @ np.arange(len(r))) / span, 0)
