"""Where a rare class may borrow the others' answer, and whether its own rows contradict that.

Cross-validation sees a class's effect only if some of its rows predict the others. Where it sees
none and the rows still lie far out, they may be strays or the class may differ: no answer holds.
"""

from dataclasses import replace

import numpy as np

from .._base import Bools, Floats, weighted_quantiles
from .._geometry import frechet_mean
from .estimator import Estimator
from .local import stray_distance
from .pairs import Pairs, column_scales
from .ruler import IGNORED, RARE, STRAIGHT
from .weights import Nearness

# So many of a class's rows are asked about, and half of them must be strays.
_ROWS_ASKED = 4
# A row lies in a mode if this share of the other classes' rows are near it.
_MODE = 0.02


class RareClasses:
    """Asks about a class when a site first lies in it, since that costs a few windows."""

    def __init__(self, estimator: Estimator, pairs: Pairs) -> None:
        self._estimator, self._pairs = estimator, pairs
        self._verdicts: dict[tuple[int, int], bool] = {}

    def covered(self, sites: Floats) -> Bools:
        """Return which sites lie in a rare category, on a straight trend that other rows are near.

        A few rows leave wide gaps. A straight line bridges them, and a curve may do anything there.
        """
        weights, movement = self._estimator.weights, self._estimator.movement
        assert isinstance(weights, Nearness)
        ruler, categories = weights.ruler, np.equal(weights.like.kinds, "category")
        rare = np.zeros(len(sites), dtype=bool)
        for k in np.flatnonzero(categories).tolist():
            rare |= ruler.class_sizes[k][ruler.classes(sites, k)] < RARE
        radii = movement.trend.radii if movement else weights.radii
        if not rare.any() or np.any((radii < STRAIGHT * ruler.spreads) & ~ruler.discrete):
            return np.zeros_like(rare)
        reach = np.where(categories, IGNORED, weights.reach)
        return rare & replace(weights, reach=reach).supported(sites)

    def contradicted(self, sites: Floats) -> Bools:
        """Return which sites lie in a rare class whose rows are far from their answer."""
        ruler, found = self._pairs.ruler, np.zeros(len(sites), dtype=bool)
        for k, sizes in ruler.class_sizes.items():
            classes = ruler.classes(sites, k)
            # Too few other rows would not show what is far.
            rare = (sizes < RARE) & (sizes.sum() - sizes >= RARE)
            for number in np.unique(classes[rare[classes]]):
                if (k, number) not in self._verdicts:
                    own = np.flatnonzero(ruler.classes(self._pairs.places, k) == number)
                    asked = own[:: -(-len(own) // _ROWS_ASKED)]
                    strays = sum(self._is_stray(pair, len(own)) for pair in asked)
                    self._verdicts[k, number] = 2 * strays >= len(asked)
                found[classes == number] |= self._verdicts[k, number]
        return found

    def _is_stray(self, pair: int, class_size: int) -> bool:
        """Say whether a row is far from the bulk of its own window, and from any other mode."""
        local, weights, _ = self._estimator.local(self._pairs.places[pair], exact=False)
        manifold, y = local.manifold, self._estimator.y.vectors[self._pairs.rows[pair]]
        scale = column_scales(manifold, local.vectors)
        y, rows, core = y / scale, local.vectors / scale, np.ones(len(local), dtype=bool)
        # The second centre is that of the nearer half, which the class's own rows do not pull.
        for _ in range(2):
            center = frechet_mean(manifold, rows[core], weights[core])
            distances = manifold.distance(center, rows)
            median = float(weighted_quantiles(distances, weights, 0.5))
            core = distances <= max(median, distances.min())
        far = stray_distance(median, manifold.dim)
        company = np.sum(manifold.distance(y, rows) <= far / 2) - class_size
        return bool(manifold.distance(center, y) > far and company < _MODE * len(rows))
