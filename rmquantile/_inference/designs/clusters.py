"""The design of clusters."""

from collections.abc import Callable, Hashable
from dataclasses import replace

import numpy as np

from ..._base import Floats, Ints
from ..crossed import across_groups, across_variables, between_clusters, group_labels
from ..location import location_across_units, location_of_clusters
from ..pool import Pool
from ..resampling import Outcome, Resampling
from ..scores import Scores
from ..strata import Stratum
from ..units import Units, residuals
from .design import Design

# Towards a limit law, a cluster's mean counts as its rows do, up to this many.
_WORTH = 5


class Clusters(Design):
    """Rows of one cluster may be dependent.

    If each cluster lies in one group, whole clusters are permuted. Otherwise their terms in the
    statistic change sign.
    """

    declared = noun = replicate = "clusters"
    approximation = "the clusters are taken as a sample of clusters"

    def fault(self, groups: dict[Hashable, Ints]) -> str:
        return (not self._index.any()) * (
            "clusters has a single cluster, so there is one independent unit and nothing to "
            "compare it with. For a question about this one cluster, leave clusters out."
        )

    def units(self, scores: Callable[[], Floats]) -> Units:
        return Units.of_clusters(self._index, scores())

    def replicates(self, rows: Ints, against: str) -> float:
        return len(np.unique(self.keys[rows]))

    def exchange(self, scores: Scores, groups: list[Ints], resampling: Resampling) -> Outcome:
        if self._nested(groups):
            outcome = between_clusters(scores, self._index, groups, self._of_means(resampling))
            return outcome._replace(n_units=int(self._index.max()) + 1)
        return exchange_across(self, scores, groups, resampling)

    def location(self, pool: Pool, groups: list[Ints], resampling: Resampling) -> Outcome:
        test = location_of_clusters if self._nested(groups) else location_across_units
        outcome = test(pool, self.units, groups, self._of_means(resampling))
        return outcome._replace(n_units=int(self._index.max()) + 1)

    def strata(self, pool: Pool, groups: list[Ints]) -> tuple[list[Stratum], Design]:
        strata = [Stratum.of_units(k, pool.index[r], self.keys[r]) for k, r in enumerate(groups)]
        return strata, replace(self, keys=np.concatenate([stratum.keys for stratum in strata]))

    def dependence(self, first: Scores, second: Scores, resampling: Resampling) -> Outcome:
        units = self.units(lambda: np.hstack([first.leading(), second.leading()]))
        return across_variables(first, second, units, resampling)._replace(n_units=units.count)

    def _of_means(self, resampling: Resampling) -> Resampling:
        return replace(resampling, worth=min(len(self.keys) / (self._index.max() + 1), _WORTH))

    def _nested(self, groups: list[Ints]) -> bool:
        return sum(len(np.unique(self._index[rows])) for rows in groups) == self._index.max() + 1


def exchange_across(
    design: Design, scores: Scores, groups: list[Ints], resampling: Resampling
) -> Outcome:
    units = design.units(lambda: residuals(scores.leading(), group_labels(groups)))
    outcome = across_groups(scores.rows, scores.weights, units, groups, resampling)
    return outcome._replace(n_units=units.count)
