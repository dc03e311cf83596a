"""Choosing the bandwidths or k by leaving out each row in turn.

Around a point a of the response's space, the weights give each level τ a ball of radius r(τ). The
loss (1 − τ) · r + (d(y, a) − r)₊ of a held-out y charges for the ball's size and for its misses,
and is least in expectation only at the right conditional coverage. Summed over τ it is the Brier
score of the events "y lies in this ball", which needs no transport. Rows are gathered into cells of
the covariates, so that the score of all rows has a closed form whose cost does not grow with n.
"""

from collections.abc import Callable
from functools import cache, cached_property
from typing import TypeVar

import numpy as np

from .._base import Floats, Ints, tree_cells, weighted_quantiles
from .._ranking import Layout, frame_at_center
from .ruler import Ruler
from .weights import fewest_rows, kernel

_CELLS = 512
_BALLS = 128
_RINGS = 64
_BLOCK = 20_000
# A gain within rounding error is none.
_BETTER = 1 - 1e-6

T = TypeVar("T")
Score = Callable[[Floats], float]


class HeldOutLoss:
    """The leave-one-out Brier score of any weights between cells of the covariates."""

    def __init__(
        self, ruler: Ruler, places: Floats, y: Floats, layout: Layout, rng: np.random.Generator
    ) -> None:
        distinct, _, inverse = ruler.manifold.ties(places)
        cells = tree_cells(ruler.embed(distinct), _CELLS)[inverse]
        self.counts = np.bincount(cells).astype(np.float64)
        centers = ruler.manifold.centroids(cells, np.ones(len(cells)), places)
        #: Each covariate's squared distances between the cells.
        self.squares = np.array(ruler.squares(centers[:, None], centers), dtype=np.float32)
        self._hits = _count_hits(cells, y, layout, rng)
        self._fewest = max(fewest_rows(len(y)), len(y) ** 0.5)
        #: How many rows to leave out around each. Few or heavily tied covariates get no gap.
        self.gap = 0.1 * len(y) ** 0.8 if len(distinct) > _CELLS else 0.0

    @cached_property
    def ranks(self) -> Floats:
        """For each two cells, the rows nearer to the first than the second is, and as near."""
        squares = self.squares.sum(axis=0)
        ranks = np.empty((2, *squares.shape))
        for cell, distances in enumerate(squares):
            order = np.argsort(distances)
            ordered, reached = distances[order], np.append(0, self.counts[order].cumsum())
            ranks[0, cell, order] = reached[np.searchsorted(ordered, ordered * (1 - 1e-5))]
            ranks[1, cell, order] = reached[np.searchsorted(ordered, ordered * (1 + 1e-5), "right")]
        return ranks

    def holds(self, weights: Floats, rows: float) -> bool:
        """Return whether the windows of most rows hold this many."""
        return bool(self.counts @ ((weights > 0) @ self.counts >= rows) >= self.counts.sum() / 2)

    def __call__(self, weights: Floats) -> float:
        """Return the mean loss, or infinity if most rows would have too few neighbours."""
        counts, hits = self.counts, self._hits
        if not self.holds(weights, self._fewest):
            return np.inf
        # One row's worth of the marginal law stands in where a row has no neighbours.
        totals = weights @ counts + 1
        chances = (weights @ hits + hits.sum(axis=0) / counts.sum()) / totals[:, None]
        squares = (hits * (1 - 2 * chances) + counts[:, None] * chances**2).sum(axis=1)
        # Leaving out a row of weight w enlarges its error by total / (total − w).
        return float(squares @ (totals / (totals - weights.diagonal())) ** 2 / counts.sum())


def _count_hits(cells: Ints, y: Floats, layout: Layout, rng: np.random.Generator) -> Floats:
    """Count each cell's responses in balls, and in the layout's regions around the pooled centre.

    A ball runs from one random response through another. Balls see any change of the law, but
    faintly if it is across a thin belt, which is where the regions see it best.
    """
    from scipy.sparse import csr_array

    distinct, counts, inverse = layout.manifold.ties(y)
    shares = counts / len(y)
    points = frame_at_center(layout, distinct, shares, "mean").apply(distinct)
    offsets = layout.manifold.embed(layout.manifold.bounded(points))
    offsets -= shares @ offsets
    sizes = np.einsum("ij,ij->i", offsets, offsets)
    # This order, and so the balls, depends on neither the rows' order nor the coordinates.
    order = np.argsort(sizes, kind="stable")
    picks = order[np.searchsorted(counts[order].cumsum(), len(y) * rng.random((2, _BALLS)))]
    middles, edges = offsets[picks]
    limits = sizes[picks[1]] - 2 * np.einsum("ij,ij->i", edges, middles) + 1e-10 * sizes.mean()
    levels = layout.level(points)
    rings = weighted_quantiles(levels, shares, (np.arange(_RINGS) + 0.5) / _RINGS) * (1 + 1e-9)
    hits = np.zeros((cells.max() + 1, _BALLS + _RINGS))
    for start in range(0, len(y), _BLOCK):
        rows, among = inverse[start : start + _BLOCK], cells[start : start + _BLOCK]
        in_balls = sizes[rows, None] - 2 * offsets[rows] @ middles.T <= limits
        inside = np.hstack([in_balls, levels[rows, None] <= rings], dtype=np.float32)
        members = np.ones(len(rows), dtype=np.float32), (among, np.arange(len(rows)))
        hits += csr_array(members, shape=(len(hits), len(rows))) @ inside
    return hits


def tune(loss: HeldOutLoss, search: Callable[[HeldOutLoss, Score], tuple[T, Floats]]) -> T:
    """Run `search_bandwidth` or `search_k`, at first with a gap around each held-out row.

    Rows that are close in time are often close in x and in y too, which would lure the loss to
    tiny windows. The gap prevents that. If the best window is still hardly wider than the gap, the
    response really does change that fast, and the search is repeated without one.
    """
    outside = loss.ranks[1] > loss.gap
    best, weights = search(loss, lambda weights: loss(weights * outside))
    return best if loss.holds(weights, 3 * loss.gap) else search(loss, loss)[0]


def search_bandwidth(loss: HeldOutLoss, score: Score) -> tuple[Floats, Floats]:
    """Return a bandwidth for each covariate, and the weights between cells.

    The best common bandwidth starts a search along one covariate at a time.
    """
    count = len(loss.squares)
    widest = 4 * max(float(loss.squares.sum(axis=0).max()) ** 0.5, 1e-3)

    def candidate(steps: tuple[int, ...]) -> tuple[Floats, Floats]:
        bandwidth = widest * 2 ** (-np.array(steps) / 8)
        squares = np.tensordot((bandwidth**-2).astype(np.float32), loss.squares, 1)
        return bandwidth, kernel(squares).astype(np.float64)

    @cache
    def value(steps: tuple[int, ...]) -> float:
        return score(candidate(steps)[1])

    steps = np.full(count, _scan(lambda step: value((step,) * count), range(0, 400, 8)))
    moves = np.unique(np.vstack([np.ones(count, dtype=int), np.eye(count, dtype=int)]), axis=0)
    for stride in (8, 4, 2):
        for _ in range(4):
            before = steps
            for move in (*(stride * moves), *(-stride * moves)):
                trial = np.maximum(steps + move, 0)
                if value(tuple(trial)) < value(tuple(steps)) * _BETTER:
                    steps = trial
            if steps is before:
                break
    return candidate(tuple(steps))


def search_k(loss: HeldOutLoss, score: Score) -> tuple[int, Floats]:
    """Return the best k among n, n / 2^(1/3), n / 2^(2/3), ..., and the weights between cells."""
    n, (nearer, as_near) = int(loss.counts.sum()), loss.ranks
    smallest = max(fewest_rows(n), n**0.5)

    def candidate(step: int) -> tuple[int, Floats]:
        k = round(n * 2 ** (-step / 3))
        weights = ((k - nearer) / (as_near - nearer)).clip(0, 1)
        return k, weights / weights.diagonal()[:, None]

    steps = range(int(3 * np.log2(n / smallest)) + 1)
    return candidate(_scan(lambda step: score(candidate(step)[1]), steps))


def _scan(value: Callable[[int], float], steps: range) -> int:
    """Narrow the windows until they hold too few rows; of equally good ones, keep the widest."""
    best, least = steps[0], np.inf
    for step in steps:
        found = value(step)
        if found == np.inf:
            break
        if found < least * _BETTER:
            best, least = step, found
    return best
