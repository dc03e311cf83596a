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
# So many principal directions hold most of what residuals in many columns could show.
_DIRECTIONS = 24
# So many pairs of rows place the median of their distances to within a point or two.
_PAIRS = 2000
# So many numbers are added up at a time, which the processor's cache holds.
_AT_ONCE = 100_000


class Screen:
    """Looks at one set of residuals after another, at the places of some pairs."""

    def __init__(self, pairs: Pairs) -> None:
        self.ruler, self.places = pairs.ruler, pairs.places
        self.features = pairs.ruler.embed(pairs.places, pairs.ruler.spreads)
        self.centered = self.features.clip(-_FARTHEST, _FARTHEST)
        self.centered -= self.centered.mean(axis=0)
        self._orders: dict[bytes, Ints] = {}

    def order(self, covariates: Bools) -> Ints:
        """Return an order of the rows that keeps neighbours in these covariates together."""
        if (key := covariates.tobytes()) not in self._orders:
            features = self.features[:, covariates[self.ruler.owners]]
            # Sorting is several times as quick, and gives the tree's order of distinct numbers.
            order = np.argsort(features[:, 0])
            plain = features.shape[1] == 1 and np.diff(features[order, 0]).all()
            self._orders[key] = order if plain else tree_order(features, len(features))
        return self._orders[key]

    def suspects(
        self, radii: Floats, residuals: Floats, among: Bools
    ) -> Iterator[tuple[Ints, float]]:
        """Yield the covariates along which the residuals have a slope or a pattern, clearest first.

        Each comes with its normal score, less what it had to reach. A pattern may show only beside
        the covariates in use. Covariates may matter only jointly, so a pair and then all come last.
        """
        look, used = _Residuals(self, residuals), radii < IGNORED
        if not look.variance:
            return
        scores = np.maximum(look.slopes(used, 1) - _SLOPE, look.slopes(used, 2) - _PATTERN)
        alone, new = np.eye(len(radii), dtype=bool), among & ~used
        scores[~new] = -np.inf
        scores[among] = np.maximum(scores[among], look.patterns(alone[among]) - _PATTERN)
        if used.any() and new.any():
            # What the covariates in use leave would show beside any other.
            found = look.patterns(np.vstack([used, alone[new] | used]))
            scores[new] = np.maximum(scores[new], found[1:] - max(found[0] + _BESIDE, _PATTERN))
        scores -= _SEARCHED * np.log(len(radii)) * ~used
        for k in np.argsort(-scores.round(6), kind="stable")[: np.count_nonzero(scores > 0)]:
            yield np.array([k]), scores[k]
        if (classed := look.within_classes(used)) and classed[1] > 0:
            yield classed
        if np.count_nonzero(~used) > 1 and (joint := look.product(~used))[1] > 0:
            yield joint
        if (
            len(radii) > 1
            and not used.any()
            and (score := look.patterns(~used[None])[0]) > _PATTERN
        ):
            yield np.arange(len(radii)), score - _PATTERN


def _chance(count: int) -> float:
    """Return what the best of so many normal scores must show. Theirs is about √(2 log count)."""
    return _SLOPE / 2 + np.sqrt(2 * np.log(count + 1))


class _Residuals:
    """Compares the part of the residuals that some contrasts explain with its χ² law."""

    def __init__(self, screen: Screen, residuals: Floats) -> None:
        self._screen, self._ruler = screen, screen.ruler
        self._centered, self._owners = screen.centered, screen.ruler.owners
        centered = residuals - residuals.mean(axis=0)
        variances, axes = np.linalg.eigh((centered.T @ centered).astype(np.float64) / len(centered))
        variances, self._residuals = variances[-_DIRECTIONS:], centered @ axes[:, -_DIRECTIONS:]
        self.variance = variances.sum()
        self._dimensions = self.variance**2 / (variances @ variances + 1e-300)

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
        for width in np.unique(self._ruler.widths):
            alike = self._ruler.widths == width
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
        ruler, places, scores = self._ruler, self._screen.places, {}
        for k in np.flatnonzero(ruler.splitting).tolist():
            classes = ruler.classes(places, k)
            for j in np.flatnonzero(~ruler.discrete & ~(used & used[k])).tolist():
                values = self._screen.features[:, np.argmax(self._owners == j)]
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

    def patterns(self, sets: Bools) -> Floats:
        """Return for each set of covariates the top score of the means of 2, 4, 8, … neighbours."""
        orders, step = [*map(self._screen.order, sets)], _AT_ONCE // self._residuals.size + 1
        return np.concatenate(
            [self._patterns(np.transpose(orders[k : k + step])) for k in range(0, len(sets), step)]
        )

    def _patterns(self, orders: Ints) -> Floats:
        sums, sizes = self._residuals.take(orders, axis=0), np.ones(len(orders))
        explained, contrasts = [], []
        while len(sums) > 4:
            sums, sizes = _paired(sums), _paired(sizes)
            explained.append((1 / sizes) @ np.einsum("ikj,ikj->ik", sums, sums))
            contrasts.append(len(sums) - 1)
        table = np.reshape(explained, (-1, orders.shape[1])).T
        return self._score(table, np.array(contrasts)).max(axis=1, initial=-np.inf)

    def _score(self, explained: Floats, contrasts: Ints) -> Floats:
        """By Wilson and Hilferty, the cube root of a χ² is nearly normal."""
        variance = 2 / (9 * contrasts * self._dimensions)
        ratio = explained / (contrasts * self.variance)
        return (ratio ** (1 / 3) - 1 + variance) / variance**0.5


def _paired(rows: Floats) -> Floats:
    """Add up neighbouring rows in twos. An odd one is left in the middle, and not at an end."""
    if len(rows) % 2 == 0:
        return rows[::2] + rows[1::2]
    odd = (len(rows) + 1) // 4 * 2
    return np.concatenate([_paired(rows[:odd]), rows[odd : odd + 1], _paired(rows[odd + 1 :])])
