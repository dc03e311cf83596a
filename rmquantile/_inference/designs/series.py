"""The design of a stationary series."""

from collections.abc import Callable

import numpy as np

from ..._base import Floats, Ints
from ..crossed import group_labels
from ..location import location_across_units
from ..pool import Pool
from ..resampling import Outcome, Resampling
from ..scores import Scores
from ..strata import Stratum
from ..units import Units, residuals
from .clusters import Clusters, exchange_across
from .design import FEWEST, Design
from .shifts import shifted_dependence


class Series(Design):
    """The rows are a stationary series. An omitted row keeps its place in time."""

    declared, noun = "serial", "stretches"
    approximation = "the series is taken as long beside its memory"

    def describe(self, count: int) -> str:
        return f"a stationary series, in {count:,} nearly independent stretches"

    def units(self, scores: Callable[[], Floats]) -> Units:
        return Units.of_series(self.keys, scores())

    def exchange(self, scores: Scores, groups: list[Ints], resampling: Resampling) -> Outcome:
        return exchange_across(self, scores, groups, resampling)

    def location(self, pool: Pool, groups: list[Ints], resampling: Resampling) -> Outcome:
        return location_across_units(pool, self.units, groups, resampling)

    def strata(self, pool: Pool, groups: list[Ints]) -> tuple[list[Stratum], Design]:
        manifold, points = pool.manifold, pool.points[pool.index]
        watched = np.column_stack(
            [manifold.distance(points, manifold.pole), manifold.embed(points)]
        )
        watched, count = residuals(watched, group_labels(groups)), 0
        while True:
            # Stretches are shortened until every group lies in enough of them.
            units = Units.of_series(self.keys, watched, count + count // 4 + 1)
            stretches, count = Clusters(units.index), units.count
            if all(stretches.replicates(r, "") >= min(FEWEST, len(r)) for r in groups):
                return stretches.strata(pool, groups)

    def dependence(self, first: Scores, second: Scores, resampling: Resampling) -> Outcome:
        units = self.units(lambda: np.hstack([first.leading(2), second.leading(2)]))
        outcome = shifted_dependence(first, second, self.keys, resampling)
        return outcome._replace(n_units=units.count)
