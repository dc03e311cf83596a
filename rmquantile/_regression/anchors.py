"""Scoring many pairs (y, x) from fits at a fixed set of covariate values, the anchors."""

import numpy as np

from .._base import Floats, Ints, Nearby, oblique
from .weights import Neighbours

MOST_ANCHORS = 200
# Anchors are added until every row is within this share of a window's radius from one.
_COVER = 0.35
_MOST_CANDIDATES = 20_000


class Anchors:
    """Rows of the covariates that cover them evenly. They depend on the fit alone, not on queries.

    Attributes
    ----------
    places : ndarray
    """

    def __init__(self, neighbours: Neighbours) -> None:
        self._neighbours = neighbours
        candidates = neighbours.distinct[0]
        turned = neighbours.ruler.embed(candidates)
        order = np.argsort(turned @ oblique(turned.shape[1]))
        count = min(len(order), _MOST_CANDIDATES)
        candidates = candidates[order[np.linspace(0, len(order) - 1, count, dtype=int)]]
        usable = neighbours.supported(candidates)
        self.places = _farthest_first(
            neighbours, candidates[usable] if usable.any() else candidates
        )
        self._tree = Nearby(neighbours.in_windows(self.places))

    def blend(self, places: Floats) -> tuple[Ints, Floats]:
        """Return, for each place, its nearest anchors and shares that vary continuously.

        The shares fall with the inverse of the distance, which in one dimension is nearly linear
        interpolation. An anchor a whole window further away than the nearest has none.
        """
        k = min(self._neighbours.ruler.manifold.dim + 1, 4)
        distances, anchors, radius = self._tree.around(self._neighbours.in_windows(places), k)
        limit = distances[:, :1] + 1
        radius = np.minimum(radius, limit) if len(self.places) > k else limit
        shares = np.maximum(1 / (distances + 1e-100) - 1 / (radius * (1 + 1e-9) + 2e-100), 0)
        shares[shares < 1e-9 * shares[:, :1]] = 0
        return anchors, shares / shares.sum(axis=1, keepdims=True)


def _farthest_first(neighbours: Neighbours, candidates: Floats) -> Floats:
    chosen: list[int] = []
    gaps = np.full(len(candidates), np.inf)
    while len(chosen) < MOST_ANCHORS and gaps.max() > _COVER**2:
        # The tolerance keeps rounding error from choosing among the sites of a lattice.
        chosen.append(int(np.argmax(gaps >= gaps.max() * (1 - 1e-9))))
        place = candidates[chosen[-1]]
        edge = neighbours.squared_radius(neighbours.squares(place, neighbours.places))
        gaps = np.minimum(gaps, neighbours.squares(place, candidates) / (edge + 1e-24))
    return candidates[chosen]
