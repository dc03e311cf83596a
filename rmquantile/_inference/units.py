"""Independent units: the rows themselves, their clusters, or the stretches of a series."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from .._base import Floats, Ints, effective_size, group_sums, inverse_permutation, oblique

# Fewer stretches have too few reflections for a test at 5%. A series of n rows has at most 2√n.
FEWEST_STRETCHES, _MOST_STRETCHES = 8, 2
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
    def of_clusters(cls, labels: Ints, scores: Floats) -> "Units":
        """Weigh the rows so that the clusters' sums of these scores vary alike.

        With the correlation ρ within clusters, m rows say as much as m / (1 + (m − 1) ρ) do.
        """
        _, index, sizes = np.unique(labels, return_inverse=True, return_counts=True)
        between, within = (float(part.sum()) for part in variance_components(index, scores))
        worth = sizes / (1 + (sizes - 1) * (between + 1e-300) / (between + within + 1e-300))
        totals = np.sqrt(worth) / np.sqrt(worth).mean()
        return cls(index, (totals / sizes)[index], len(sizes) ** 2 / (totals**2 / worth).sum())

    @classmethod
    def of_series(cls, times: Ints, scores: Floats) -> "Units":
        """Cut a series into stretches that are long beside its memory Γ.

        Sums over L successive rows miss the share Γ / L of the variance, and `inflation` adds it.
        """
        n = len(times)
        correlation_time, memory = _memory(times - times.min(), scores[:, :_WATCHED])
        count = min(n / (_MEMORIES * memory + 1e-9), _MOST_STRETCHES * n**0.5)
        count = min(max(int(count), FEWEST_STRETCHES), n)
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

    def weighted(self, weights: Floats) -> "Units":
        """Give the rows sampling weights as well."""
        share = effective_size(weights) / len(weights)
        return replace(
            self, weights=self.weights * weights / weights.mean(), size=self.size * share
        )

    def merged(self, most: int, values: Floats) -> "Units":
        """Deal the units into at most so many, which are independent still.

        The order is a fixed shuffle of the units' sums of `values`, and does not show the rows'.
        """
        keys = np.bincount(self.index, self.weights * (values @ oblique(values.shape[1])))
        order = np.argsort((keys / (np.abs(keys).max() + 1e-300)).round(9), kind="stable")
        places = inverse_permutation(np.random.default_rng(0).permutation(order))
        return replace(self, index=places[self.index] % most)

    def sums(self, values: Floats) -> Floats:
        """Return each unit's weighted sum. The rows run along the first axis, here and there."""
        sums = group_sums(self.index, self.weights, values.reshape(len(values), -1))
        return self.inflated(sums.reshape(self.count, *values.shape[1:]))

    def inflated(self, sums: Floats) -> Floats:
        """Stretch the units' sums about their mean, which leaves the total as it is."""
        if self.inflation == 1:
            return sums
        return sums + (self.inflation - 1) * (sums - sums.mean(axis=0))


def variance_components(index: Ints, scores: Floats) -> tuple[Floats, Floats]:
    """Return each column's variance between and within clusters, by the analysis of variance."""
    n, sizes = len(index), np.bincount(index)
    scores = scores - scores.mean(axis=0)
    between = (1 / sizes) @ group_sums(index, np.ones(n), scores) ** 2
    within = np.maximum(np.einsum("ij,ij->j", scores, scores) - between, 0) / max(n - len(sizes), 1)
    excess = between - (len(sizes) - 1) * within
    return np.maximum(excess, 0) / max(n - sizes @ sizes / n, 1e-9), within


def _memory(times: Ints, scores: Floats) -> tuple[float, float]:
    """Return τ = 1 + 2 Σ r_k and Γ = 2 Σ k r_k / τ, the largest over the columns.

    The sums of autocorrelations stop where two in a row add up to less than 0 (Geyer, 1992).
    """
    from scipy.fft import irfft, next_fast_len, rfft

    length = int(times.max()) + 1
    series = np.zeros((scores.shape[1], length))
    series[:, times] = (scores - scores.mean(axis=0)).T
    size = next_fast_len(2 * length, real=True)
    sums = irfft(np.abs(rfft(series, size)) ** 2, size)[:, : 2 * (length // 4 + 1)]
    r = sums / (sums[:, :1] + 1e-300)
    r *= np.cumprod(r[:, ::2] + r[:, 1::2] > 0, axis=1).repeat(2, axis=1)
    spans = np.maximum(2 * r.sum(axis=1) - 1, 1)
    return float(spans.max(initial=1)), float(
        np.max(2 * r @ np.arange(r.shape[1]) / spans, initial=0)
    )
