"""A quick look at the residuals, which spares most covariates a search for their bandwidth."""

from collections.abc import Iterator
from functools import cached_property, lru_cache
from typing import Any

import numpy as np

from .._base import Bools, Floats, Ints, tree_order
from .pairs import Pairs
from .ruler import IGNORED

# In normal scores, what a slope must show, and what a bend or one of the scales must. An idle
# covariate passes now and then, and is then turned away by the held-out loss.
_SLOPE, _PATTERN = 1.65, 2.1
# Among p covariates each must show more, by this times log p, so that few idle ones pass in all.
_SEARCHED = 0.3
# A pattern beside the covariates in use must be this much clearer than along them alone.
_BESIDE = 1.0
# Features stop at this many spreads, so that no wild value decides a slope.
_FARTHEST = 4.0
# So many principal directions hold most of what residuals in many columns could show.
_DIRECTIONS = 24
# So many pairs of rows place the median of their distances to within a point or two.
_PAIRS = 2000


def suspects(
    pairs: Pairs, radii: Floats, residuals: Floats, among: Bools
) -> Iterator[tuple[Ints, float]]:
    """Yield the covariates along which the residuals have a slope or a pattern, clearest first.

    Each comes with its normal score, less what it had to reach. A pattern may show only beside the
    covariates in use. Covariates may matter only jointly, so a pair and then all come last.
    """
    screen, used = _Screen(pairs, residuals), radii < IGNORED
    if not screen.variance:
        return
    scores = np.maximum(screen.slopes(used, 1) - _SLOPE, screen.slopes(used, 2) - _PATTERN)
    scores[used | ~among] = -np.inf
    # What the covariates in use leave would show beside any other.
    beside = max(screen.pattern(used) + _BESIDE, _PATTERN) if used.any() else np.inf
    for k in np.flatnonzero(among):
        alone = np.arange(len(radii)) == k
        scores[k] = max(scores[k], screen.pattern(alone) - _PATTERN)
        if used.any() and not used[k]:
            scores[k] = max(scores[k], screen.pattern(alone | used) - beside)
    scores -= _SEARCHED * np.log(len(radii)) * ~used
    for k in np.argsort(-scores.round(6), kind="stable")[: np.count_nonzero(scores > 0)]:
        yield np.array([k]), scores[k]
    if (found := screen.within_classes(used)) and found[1] > 0:
        yield found
    if np.count_nonzero(~used) > 1:
        pair, score = screen.product(~used)
        if score > 0:
            yield pair, score
    if len(radii) > 1 and not used.any() and (score := screen.pattern(~used) - _PATTERN) > 0:
        yield np.arange(len(radii)), score


def _chance(count: int) -> float:
    """Return what the best of so many normal scores must show. Theirs is about √(2 log count)."""
    return _SLOPE / 2 + np.sqrt(2 * np.log(count + 1))


class _Screen:
    """Compares the part of the residuals that some contrasts explain with its χ² law."""

    def __init__(self, pairs: Pairs, residuals: Floats) -> None:
        self._pairs, ruler = pairs, pairs.ruler
        centered = residuals - residuals.mean(axis=0)
        variances, axes = np.linalg.eigh((centered.T @ centered).astype(np.float64) / len(centered))
        variances, self._residuals = variances[-_DIRECTIONS:], centered @ axes[:, -_DIRECTIONS:]
        self.variance = variances.sum()
        self._dimensions = self.variance**2 / (variances @ variances + 1e-300)
        self._features = ruler.embed(pairs.places, ruler.spreads)
        self._centered = self._features.clip(-_FARTHEST, _FARTHEST)
        self._centered -= self._centered.mean(axis=0)
        self._owners = ruler.owners

    def _gaps(self, a: Ints, b: Ints) -> Floats:
        return np.linalg.norm(self._residuals[a] - self._residuals[b], axis=1)

    @cached_property
    def _usual_gap(self) -> float:
        """Half of all pairs of rows have residuals that are closer than this."""
        rows = np.random.default_rng(0).integers(len(self._residuals), size=(2, _PAIRS))
        return float(np.median(self._gaps(*rows))) * (1 - 1e-6)

    def slopes(self, given: Bools, power: int) -> Floats:
        """Return the normal score of a linear fit on a power of each covariate, given others."""
        own, others = self._centered**power, self._centered[:, given[self._owners]]
        own = own - own.mean(axis=0)
        if given.any():
            own -= others @ np.linalg.lstsq(others.T @ others, others.T @ own, 1e-9)[0]
        products, scores = own.T @ self._residuals, np.full(len(given), -np.inf)
        for width in np.unique(self._pairs.ruler.widths):
            alike = self._pairs.ruler.widths == width
            columns = np.flatnonzero(alike[self._owners]).reshape(-1, width)
            sizes, axes = np.linalg.eigh(own.T[columns] @ own.T[columns].mT)
            kept = sizes > 1e-9 * len(own)
            parts = np.sum((axes.mT @ products[columns]) ** 2, axis=2) / np.where(
                kept, sizes, np.inf
            )
            scores[alike] = self._score(parts.sum(axis=1), np.maximum(kept.sum(axis=1), 1))
        return scores

    def product(self, covariates: Bools) -> tuple[Ints, float]:
        """Return the two covariates whose product shows most, and by how much it beats chance."""
        owners = self._owners[covariates[self._owners]]
        features = self._centered[:, covariates[self._owners]]
        weighted = features * self._residuals[:, -1:]
        scores = np.abs(weighted.T @ features) / np.sqrt(weighted.T**2 @ features**2 + 1e-300)
        scores[owners[:, None] >= owners] = 0
        best = np.unravel_index(scores.round(6).argmax(), scores.shape)
        return owners[list(best)], scores[best] - _chance(int(np.sum(owners[:, None] < owners)))

    def within_classes(self, used: Bools) -> tuple[Ints, float] | None:
        """Return the like for a category and a number, from rows of one class that lie close.

        A steep slope that starts from another place in each class shows in neither alone. This is
        a sign test, since many residuals then wrap round.
        """
        ruler, places, scores = self._pairs.ruler, self._pairs.places, {}
        for k in np.flatnonzero(ruler.splitting).tolist():
            classes = ruler.classes(places, k)
            for j in np.flatnonzero(~ruler.discrete & ~(used & used[k])).tolist():
                values = self._features[:, np.argmax(self._owners == j)]
                order = np.lexsort((values, classes))
                same = np.flatnonzero(np.diff(classes[order]) == 0)
                close = same[np.argsort(np.diff(values[order])[same], kind="stable")]
                close = close[: len(close) // 3]
                alike = self._gaps(order[close], order[close + 1]) < self._usual_gap
                scores[k, j] = (2 * alike.sum() - len(close)) / max(len(close), 1) ** 0.5
        if not scores:
            return None
        pair = np.array(max(scores, key=scores.__getitem__))
        return pair[~used[pair]], max(scores.values()) - _chance(len(scores))

    def pattern(self, covariates: Bools) -> float:
        """Return the greatest normal score of the means of 2, 4, 8, … neighbouring rows."""
        order = tree_order(self._features[:, covariates[self._owners]], len(self._features))
        starts, ends, levels = _groups(len(order))
        running = np.zeros((len(order) + 1, self._residuals.shape[1]))
        np.cumsum(self._residuals.take(order, axis=0), axis=0, out=running[1:])
        sums = running.take(ends, axis=0) - running.take(starts, axis=0)
        explained: Any = np.bincount(levels, np.einsum("ij,ij->i", sums, sums) / (ends - starts))
        return float(self._score(explained, np.bincount(levels) - 1).max(initial=-np.inf))

    def _score(self, explained: Floats, contrasts: Ints) -> Floats:
        """By Wilson and Hilferty, the cube root of a χ² is nearly normal."""
        variance = 2 / (9 * contrasts * self._dimensions)
        ratio = explained / (contrasts * self.variance)
        return (ratio ** (1 / 3) - 1 + variance) / variance**0.5


@lru_cache(maxsize=1)
def _groups(n: int) -> Ints:
    """Return the start and the end of each group of 2, 4, 8, … of n rows, and its size's number."""
    edges, found = np.arange(n + 1), [np.empty((3, 0), dtype=np.int64)]
    while (count := len(edges) - 1) > 4:
        # An odd group is left in the middle of the data, and not at an end.
        starts = np.arange(0, count, 2)
        starts[len(starts) // 2 + 1 :] -= count % 2
        edges = np.append(edges[starts], n)
        found.append(np.stack([edges[:-1], edges[1:], np.full(len(starts), len(found) - 1)]))
    return np.hstack(found)
