"""The moving centre: robust local-linear regression on a manifold."""

from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from .._base import Floats, Nearby, by_block, taper
from .local import is_one_mode, stray_distance
from .pairs import Pairs
from .planes import LocalLinear, Planes
from .ruler import IGNORED
from .search import search, widest

# Even a stray keeps this weight, so that a peak which a first fit missed can be found again.
_LEAST_WEIGHT = 1e-3
# The weights are renewed, at most this often, until under this share of them changes much.
_PASSES, _SETTLED = 3, 0.01
# So many rows, each with so many neighbours, tell one mode from several.
_ROWS_COMPARED, _NEIGHBOURS, _CLOSEST = 1000, 39, 5
# A fifth of strays seldom make up this share of those neighbours.
_MOST_STRAYS = 0.35


@dataclass(frozen=True, eq=False)
class Trend:
    """The centre of `pairs` as a function of the place, from a robustness weight for each pair."""

    pairs: Pairs
    radii: Floats
    weights: Floats

    @classmethod
    def tuned(cls, pairs: Pairs, forced: bool) -> "Trend | None":
        """Choose the bandwidths, and weigh down strays. None means that the centre stays put."""
        weights = np.ones(len(pairs))
        for _ in range(_PASSES):
            radii = search(pairs.ruler, partial(LocalLinear, pairs, weights))
            trend = cls(pairs, radii, weights)
            before, weights = weights, trend.robustness(trend.held_out_centers)
            if np.mean(np.abs(weights - before) > 0.5) < _SETTLED:
                break
        if (radii >= IGNORED).all():
            return cls(pairs, widest(pairs.ruler), weights) if forced else None
        return cls(pairs, radii, weights)

    def __call__(self, places: Floats) -> Floats:
        """Return the centre at each place."""
        return by_block(self._blend, places, "Centres")

    @cached_property
    def held_out_centers(self) -> Floats:
        """Each pair's centre, from the other folds. About these, rows scatter as new ones will."""
        return self._fit.held_out_centers(self.radii)

    def has_one_mode(self) -> bool:
        """Return whether the responses form one mode around their centres.

        If a centre runs between modes, many rows are far closer to their neighbours than to it. In
        one mode two rows are √2 times as far apart as each is from the centre. If it changes from
        one mode to another, more rows than strays can explain are far from it there.
        """
        manifold, y, centers = self.pairs.manifold, self.pairs.y, self.held_out_centers
        distances = manifold.distance(centers, y)
        rows, others = self.pairs.neighbours(self.radii, _NEIGHBOURS, _ROWS_COMPARED)
        far = np.quantile(np.mean(self.weights[others] < 0.1, axis=1), 0.95)
        others = others[:, :_CLOSEST]
        carried = manifold.carry(y[others], centers[others], centers[rows, None])
        close = np.quantile(manifold.distance(y[rows, None], carried), 0.2)
        expected = 2**0.5 * 0.375 ** (1 / manifold.dim) * np.median(distances)
        return (
            far < _MOST_STRAYS
            and close >= expected / 2
            and is_one_mode(distances, np.ones(len(y)), manifold.dim)
        )

    def robustness(self, centers: Floats) -> Floats:
        """Return Tukey's biweight of each pair's distance from its centre, which ends at strays."""
        manifold = self.pairs.manifold
        distances = manifold.distance(centers, self.pairs.y)
        end = stray_distance(float(np.median(distances)), manifold.dim)
        return np.maximum(taper(distances, end), _LEAST_WEIGHT)

    @cached_property
    def _fit(self) -> LocalLinear:
        return LocalLinear(self.pairs, self.weights, self.radii, fitted=True)

    @cached_property
    def _planes(self) -> tuple[Planes, Nearby]:
        places = self.pairs.ruler.embed(self._fit.cells.places, self.radii)
        return self._fit.fit(self.radii, held_out=False), Nearby(places)

    def _blend(self, places: Floats) -> Floats:
        """Average the planes of the cells around each place."""
        (planes, cells), manifold = self._planes, self.pairs.manifold
        distances, near, radius = cells.around(self.pairs.ruler.embed(places, self.radii), 8)
        centers = planes.at(manifold, near, self._fit.features(places, self.radii)[:, None])
        shares = taper(distances, radius) / (distances / radius + 0.1) ** 2
        shares /= shares.sum(axis=1, keepdims=True)
        return manifold.normalize(
            np.einsum("ik,ikw->iw", shares, manifold.aligned(centers, centers[:, :1]))
        )
