"""The two steps of §4.2 at one value of the covariates, and at many of them in parallel."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any, TypeVar

from .._base import Floats, Progress, check_count, effective_size
from .._geometry import Points
from .._quantiles import Fit, QuantileRegions
from .._ranking import MIN_POINTS, Center, Layout, grid_shape, make_grid

T = TypeVar("T")

MAX_GRID = 1_000_000
# Beyond this, the error of the weights is far larger than that of the grid.
_LARGEST_DEFAULT_GRID = 5000
_BATCH = 32


@dataclass(frozen=True)
class Recipe:
    """Everything that a local fit needs but its data. Counts that are None follow the data."""

    layout: Layout
    center: Center
    n_grid: int | None
    n_rings: int | None
    n_rays: int | None

    @classmethod
    def of(cls, layout: Layout, center: Center, n_grid: Any, n_rings: Any, n_rays: Any) -> "Recipe":
        """Check the counts of the grid."""
        size = None if n_grid is None else check_count(n_grid, "n_grid", MIN_POINTS, MAX_GRID)
        rings = None if n_rings is None else check_count(n_rings, "n_rings", 1, MAX_GRID // 2)
        rays = None if n_rays is None else check_count(n_rays, "n_rays", 2, MAX_GRID)
        if rings and rays and not size:
            central = rays // 2 if layout.median_dim else 1
            size = check_count(rings * rays + central, "n_rings × n_rays", maximum=MAX_GRID)
        if size:
            grid_shape(layout, size, rings, rays)
        return cls(layout, center, size, rings, rays)

    def grid_size(self, effective_rows: float) -> int:
        """Return N: as given, or else the effective number of rows."""
        least = max(MIN_POINTS, 2 * (self.n_rings or 0), self.n_rays or 0)
        return self.n_grid or max(min(round(effective_rows), _LARGEST_DEFAULT_GRID), least)

    def fit(self, vectors: Floats, weights: Floats) -> Fit:
        """Transport weighted responses to a grid around their own centre."""
        size = self.grid_size(effective_size(weights))
        grid = make_grid(self.layout.in_order()[0], size, self.n_rings, self.n_rays)
        return Fit.of(self.layout, self.center, vectors, grid, weights)


def levels_at(recipe: Recipe, y: Points, weights: Floats, new: Points) -> Floats:
    """Fit, and return the plain levels of new points."""
    return QuantileRegions(recipe.fit(y.vectors, weights), y).level(new)


def median_at(recipe: Recipe, vectors: Floats, weights: Floats) -> Floats:
    """Fit, and return the vectors of the median."""
    fit = recipe.fit(vectors, weights)
    return fit.ranking.frame.invert(fit.median)


def run(
    function: Callable[..., T], tasks: Iterable[tuple[Any, ...]], count: int, n_jobs: int | None
) -> Iterator[T]:
    """Yield ``function(*task)`` in order, through joblib.

    The tasks are made in the calling thread, where a user's weight function is safe to call, and
    a batch at a time, which bounds the memory.
    """
    from joblib import Parallel, delayed, effective_n_jobs

    tasks = iter(tasks)
    with Progress("Local fits", count) as bar, Parallel(n_jobs) as parallel:
        while batch := list(islice(tasks, _BATCH * effective_n_jobs(n_jobs))):
            yield from parallel(delayed(function)(*task) for task in batch)
            bar.advance(len(batch))
