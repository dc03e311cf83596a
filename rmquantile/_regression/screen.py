"""A quick look at the residuals, which spares most covariates a search for their bandwidth."""

from collections.abc import Iterator
from functools import cached_property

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
    scores = np.zeros(len(radii))
    # What the covariates in use leave would show beside any other.
    beside = max(screen.pattern(used) + _BESIDE, _PATTERN) if used.any() else np.inf
    for k in np.flatnonzero(among):
        alone = np.arange(len(radii)) == k
        scores[k] = screen.pattern(alone) - _PATTERN
        if not used[k]:
            scores[k] = max(
                scores[k],
                screen.slope(alone, used) - _SLOPE,
                screen.slope(alone, used, 2) - _PATTERN,
            )
            if used.any():
                scores[k] = max(scores[k], screen.pattern(alone | used) - beside)
            scores[k] -= _SEARCHED * np.log(len(radii))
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
        self._residuals = centered = residuals - residuals.mean(axis=0)
        self._features = ruler.embed(pairs.places, ruler.spreads)
        self._centered = self._features.clip(-_FARTHEST, _FARTHEST)
        self._centered -= self._centered.mean(axis=0)
        self._owners = ruler.manifold.embedded_factors
        self._covariance = covariance = (centered.T @ centered).astype(np.float64) / len(centered)
        self.variance = np.trace(covariance)
        self._dimensions = self.variance**2 / (np.sum(covariance**2) + 1e-300)

    @cached_property
    def _main_axis(self) -> Floats:
        return np.linalg.eigh(self._covariance)[1][:, -1]

    def _gaps(self, a: Ints, b: Ints) -> Floats:
        return np.linalg.norm(self._residuals[a] - self._residuals[b], axis=1)

    @cached_property
    def _usual_gap(self) -> float:
        """Half of all pairs of rows have residuals that are closer than this."""
        rows = np.random.default_rng(0).integers(len(self._residuals), size=(2, _PAIRS))
        return float(np.median(self._gaps(*rows))) * (1 - 1e-6)

    def slope(self, covariates: Bools, given: Bools, power: int = 1) -> float:
        """Return the normal score of a linear fit on a power of some covariates, given others."""
        own, others = (self._centered[:, chosen[self._owners]] for chosen in (covariates, given))
        own = own**power - np.mean(own**power, axis=0)
        if given.any():
            own = own - others @ np.linalg.lstsq(others.T @ others, others.T @ own, 1e-9)[0]
        sizes, axes = np.linalg.eigh(own.T @ own)
        kept = sizes > 1e-9 * len(own)
        parts = (axes[:, kept] / sizes[kept] ** 0.5).T @ (own.T @ self._residuals)
        return self._score(np.sum(parts**2), kept.sum()) if kept.any() else -np.inf

    def product(self, covariates: Bools) -> tuple[Ints, float]:
        """Return the two covariates whose product shows most, and by how much it beats chance."""
        owners = self._owners[covariates[self._owners]]
        features = self._centered[:, covariates[self._owners]]
        weighted = features * (self._residuals @ self._main_axis)[:, None]
        scores = np.abs(weighted.T @ features) / np.sqrt(weighted.T**2 @ features**2 + 1e-300)
        scores[owners[:, None] >= owners] = 0
        best = np.unravel_index(scores.round(6).argmax(), scores.shape)
        return owners[list(best)], scores[best] - _chance(np.sum(owners[:, None] < owners))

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
        sums, counts, best = self._residuals[order], np.ones(len(order)), -np.inf
        while len(sums) > 4:
            # An odd group is left in the middle of the data, and not at an end.
            starts = np.arange(0, len(sums), 2)
            starts[len(starts) // 2 + 1 :] -= len(sums) % 2
            sums, counts = np.add.reduceat(sums, starts), np.add.reduceat(counts, starts)
            explained = np.einsum("ij,ij->i", sums, sums) @ (1 / counts)
            best = max(best, self._score(explained, len(sums) - 1))
        return best

    def _score(self, explained: float, contrasts: int) -> float:
        """By Wilson and Hilferty, the cube root of a χ² is nearly normal."""
        variance = 2 / (9 * contrasts * self._dimensions)
        ratio = explained / (contrasts * self.variance)
        return float((ratio ** (1 / 3) - 1 + variance) / variance**0.5)
