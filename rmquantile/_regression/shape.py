"""Choosing the weights: how far from x the responses still have the same law.

The other folds' weights give a probability to each of many fixed regions, and the loss is the Brier
score of those forecasts. For nested regions that is the quantile loss summed over all levels. It
charges for a region's size and for its misses, and needs no transport.
"""

from dataclasses import replace
from functools import partial

import numpy as np

from .._base import Floats, group_sums, weighted_quantiles
from .._ranking import Layout, frame_at_center
from .pairs import Pairs
from .ruler import Squares
from .search import Search
from .weights import Kernel, Nearest, Nearness, fewest_rows

_BALLS, _RINGS = 96, 64
# As for the trend, each degree of freedom is charged this many rows' loss, beyond what it costs.
_CHARGE = 0.5
# A covariate must gain this many rows' loss. Chance seldom gains as much.
_ENTRY = 1.0


class Brier:
    """The held-out Brier score of weights, on cells that are gathered for some radii."""

    def __init__(
        self, pairs: Pairs, hits: np.ndarray, weights: Nearness, radii: Floats, fitted: bool
    ) -> None:
        self._hits, self._weights = hits, weights
        self._cells = cells = pairs.cells(radii, np.ones(len(pairs)), fitted)
        self._counts = group_sums(cells.of, np.ones(len(pairs)), hits)
        self._apart = np.where(cells.folds[:, None] == cells.folds, np.inf, 0)
        self._squares = Squares(pairs.ruler, cells.places, cells.places)
        # A search comes back to bandwidths that it has tried.
        self._losses: dict[bytes, tuple[float, bool]] = {}
        # A window of √n rows still tends to hold ever more of them.
        self._fewest = max(fewest_rows(len(pairs)), len(pairs) ** 0.5)

    def __call__(self, radii: Floats) -> float:
        loss, filled = self._remembered(radii)
        return loss if filled else np.inf

    def of_rows(self, radii: Floats) -> float:
        return self._remembered(radii)[0]

    def residuals(self, radii: Floats) -> Floats:
        chances = self._chances(self._weights, self._squares(radii) + self._apart)[0]
        return self._hits - chances.astype(np.float32)[self._cells.of]

    def share_left(self, radii: Floats, finer: Floats) -> float:
        # A window of √n rows spans many cells, so none of its bandwidths needs finer ones.
        return 1.0

    def of(self, weights: Nearness) -> float:
        """Return the loss of other weights."""
        return self._loss(weights, self._squares(weights.radii) + self._apart)

    def _remembered(self, radii: Floats) -> tuple[float, bool]:
        """Return the loss, and whether most windows hold enough rows."""
        if (key := radii.tobytes()) not in self._losses:
            squares, sizes = self._squares(radii) + self._apart, self._cells.weights
            filled = sizes @ ((squares <= 1) @ sizes >= self._fewest) >= sizes.sum() / 2
            self._losses[key] = self._loss(self._weights, squares), filled
        return self._losses[key]

    def _chances(self, weights: Nearness, squares: Floats) -> tuple[Floats, Floats]:
        """Return each cell's forecasts, and the weight of its window."""
        matrix = weights.weigh(squares, self._cells.weights)
        totals = matrix @ self._cells.weights
        return matrix @ self._counts / totals[:, None], totals

    def _loss(self, weights: Nearness, squares: Floats) -> float:
        sizes, (chances, totals) = self._cells.weights, self._chances(weights, squares)
        loss = self._counts.sum() + np.vdot(chances, sizes[:, None] * chances - 2 * self._counts)
        return float(loss * (1 + _CHARGE * np.sum(sizes / (totals + sizes)) / sizes.sum()))


def tune_kernel(
    weights: Kernel, pairs: Pairs, layout: Layout, rng: np.random.Generator, start: Floats | None
) -> Kernel:
    """Return the kernel with the best bandwidth for each covariate, searching from any `start`."""
    hits = _hits(pairs.y, layout, rng)
    search = Search(pairs, _ENTRY, start)
    search.run(partial(Brier, pairs, hits, weights))
    return replace(weights, radii=search.radii)


def tune_nearest(
    weights: Nearest, pairs: Pairs, layout: Layout, rng: np.random.Generator
) -> Nearest:
    """Return the best k among n, n / √2, n / 2, …, √n; of equally good ones, the largest."""
    loss, n = Brier(pairs, _hits(pairs.y, layout, rng), weights, weights.radii, False), len(pairs)
    counts = n * 2 ** (-np.arange(int(2 * np.log2(n / max(fewest_rows(n), n**0.5))) + 1) / 2)
    options = [replace(weights, k=round(count)) for count in counts]
    losses = np.array([loss.of(option) for option in options])
    return options[np.argmax(losses <= losses.min() * (1 + 1e-6))]


def _hits(y: Floats, layout: Layout, rng: np.random.Generator) -> np.ndarray:
    """Return which responses lie in some balls, and in the layout's regions around their centre.

    A ball runs from one random response through another. Balls see any change of the law, but
    faintly if it is across a thin belt, which is where the regions see it best.
    """
    distinct, counts, inverse = layout.manifold.ties(y)
    shares = counts / len(y)
    points = frame_at_center(layout, distinct, shares, "mean").apply(distinct)
    offsets = layout.manifold.embed(layout.manifold.bounded(points))
    offsets -= shares @ offsets
    sizes = np.einsum("ij,ij->i", offsets, offsets)
    picks = inverse[rng.integers(len(y), size=(2, _BALLS))]
    middles, edges = offsets[picks]
    limits = sizes[picks[1]] - 2 * np.einsum("ij,ij->i", edges, middles) + 1e-10 * sizes.mean()
    levels = layout.level(points)
    rings = weighted_quantiles(levels, shares, (np.arange(_RINGS) + 0.5) / _RINGS) * (1 + 1e-9)
    inside = [sizes[:, None] - 2 * offsets @ middles.T <= limits, levels[:, None] <= rings]
    return np.hstack(inside, dtype=np.float32)[inverse]
