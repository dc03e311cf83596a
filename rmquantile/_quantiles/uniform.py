"""Making scores uniform for new draws, by cross-validation."""

from collections.abc import Callable

import numpy as np

from .._base import Floats, Ints, Nearby, oblique, weighted_quantiles

#: Fits to other shares of the same points, and returns the scores of the given rows.
Refit = Callable[[Floats, Ints], Floats]

# Enough held-out scores to place the 99.9% contour to within a sixth of its miss rate.
_ENOUGH = 40_000
_LARGEST_REPLICATE = 16
_KNOTS = 41


class Twins:
    """Groups of points that are far closer together than chance would have, as replicates are.

    Attributes
    ----------
    groups : ndarray
        Each point's group, numbered from 0.
    size : float
        The effective number of rows, counting each group as one.
    """

    def __init__(self, points: Floats, shares: Floats, size: float, dim: int) -> None:
        self.groups, self.size = np.arange(len(points)), size
        # In a sample this large, a node of the landscape holds many times any group.
        if len(points) > _ENOUGH:
            return
        k = min(_LARGEST_REPLICATE, len(points) // 5) + 1
        distances, rows = Nearby(points).nearest(points, k)
        # Among independent points, either radius holds a second one time in twenty-five at most.
        close = distances <= (0.001 if dim == 1 else 0.05) * distances[:, -1:]
        first = np.where(close, rows, len(points)).min(axis=1)
        self.groups = np.unique(first, return_inverse=True)[1]
        masses = np.bincount(self.groups, shares)
        self.size = float(1 / (1 / size + masses @ masses - shares @ shares))


class UniformScale:
    """The increasing map that makes the scores of new draws uniform on [0, 1).

    Each fold of the points is scored by a fit to the others. The map is piecewise linear through
    quantiles of these scores, of which the i-th of n has level i / (n + 1). Past the largest, the
    miss rate falls off as an inverse square.
    """

    def __init__(self, refit: Refit, shares: Floats, twins: Twins, n_folds: int) -> None:
        n_folds = max(min(n_folds, twins.groups.max() + 1), len(shares) // _ENOUGH)
        # A heavily tied point is met again by new draws, so it gives up only some of its rows.
        spare = np.minimum(shares, min(3 / twins.size**0.75, 0.5))
        # Folds that were spread evenly over the data would move the fit less than chance does.
        folds = np.argsort(oblique(twins.groups.max() + 1))[twins.groups] % n_folds
        scores, weights = [], []
        for fold in range(n_folds):
            held = folds == fold
            scores.append(refit(shares - held * spare, np.flatnonzero(held)))
            weights.append(shares[held])
            if sum(map(len, scores)) >= _ENOUGH:
                break
        n = max(twins.size * sum(part.sum() for part in weights), 2)
        levels = 1 / (1 + n ** np.linspace(1, -1, _KNOTS))
        middles = (levels * (n + 1) - 0.5) / n
        knots = weighted_quantiles(np.concatenate(scores), np.concatenate(weights), middles)
        # The slope keeps the map strictly increasing where scores are tied.
        self._scores = np.append(0, knots + 1e-9 * levels)
        self._levels = np.append(0, levels)
        earlier = np.interp(1 - 5 * (1 - levels[-1]), self._levels, self._scores)
        self._decay = max((self._scores[-1] - earlier) / np.log(5), 1e-6)

    def __call__(self, scores: Floats) -> Floats:
        excess = np.maximum(scores - self._scores[-1], 0) / self._decay
        tail = (1 - self._levels[-1]) * (1 - (1 + excess / 2) ** -2)
        return np.interp(scores, self._scores, self._levels) + tail
