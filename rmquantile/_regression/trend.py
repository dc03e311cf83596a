"""The moving centre: robust local-linear regression on a manifold."""

from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np

from .._base import Bools, Floats, Nearby, by_block, oblique, taper
from .._geometry import Manifold
from .dilation import dilatable
from .local import close_pairs, is_hollow, is_one_mode, stray_distance
from .pairs import Pairs
from .planes import LocalLinear, Planes
from .ruler import IGNORED
from .search import Search, widest
from .spread import Spread, SpreadFitter

# Even a stray keeps this weight, so that a peak which a first fit missed can be found again.
_LEAST_WEIGHT = 1e-3
# Under one row of a normal law in a thousand weighs less than this.
_STRAY_WEIGHT = 0.1
# The weights are renewed, at most this often, until under this share of them changes much.
_PASSES, _SETTLED = 3, 0.01
# Real factors are rescaled to the directions' scatter, until the log of the change is under this.
# No scatter counts as less than the given share of the greatest.
_EVEN, _LEAST_SCATTER = 0.4, 0.05
# Where the spread varies by more than this ratio, the error of an unweighted centre hides the least
# of it. It is then fitted again, about the weighted centre.
_UNEVEN = 4.0
# So many rows, each with so many neighbours, tell one mode from several.
_ROWS_COMPARED, _NEIGHBOURS, _CLOSEST = 1000, 39, 5
# Carrying by a true centre, with its error, does not move neighbours so many times further apart.
_SMEARED = 1.25
# A spread is wide if it is this many times the usual one.
_WIDE = 1.5
# A fifth of strays seldom make up this share of those neighbours.
_MOST_STRAYS = 0.35
# A covariate must gain this many rows' loss, beyond the charge for its degrees of freedom.
_ENTRY = 1.0
# The planes of so many cells blend into a smooth curve.
_PLANES_BLENDED = 8


@dataclass(frozen=True, eq=False)
class Trend:
    """The centre of `pairs` as a function of the place, from a robustness weight for each pair.

    If it is `logged`, its pairs have the skewed covariates on their log scales. A row also weighs
    as 1 / `spread`², so that the centre is surest where the regions are narrowest.
    """

    pairs: Pairs
    radii: Floats
    weights: Floats
    logged: bool
    spread: Spread
    #: The cells on which a search found the radii, if it has just done so.
    searched: LocalLinear | None = None

    @classmethod
    def tuned(cls, pairs: Pairs, forced: bool, spreading: bool) -> "Trend":
        """Choose the bandwidths, and weigh down strays. Unless `forced`, all may be ignored.

        Skewed covariates go on their log scales, if the held-out rows then lie closer. The spread
        is fitted if it may be `spreading`.
        """
        plain = cls._searched(pairs, forced, spreading, logged=False)
        if not pairs.ruler.logarithms:
            return plain
        logged = cls._searched(pairs.logged(), forced, spreading, logged=True)
        distances = np.array([plain.distances, logged.distances])
        far = stray_distance(np.median(distances, axis=1).min(), pairs.manifold.dim)
        before, after = np.mean(np.minimum(distances, far) ** 2, axis=1)
        return logged if after < before * (1 - _ENTRY / len(pairs)) else plain

    @classmethod
    def _searched(cls, pairs: Pairs, forced: bool, spreading: bool, logged: bool) -> "Trend":
        weights, search, manifold = np.ones(len(pairs)), Search(pairs, _ENTRY), pairs.manifold
        balanced = pairs
        for left in reversed(range(_PASSES)):
            loss = search.run(partial(LocalLinear, balanced, weights))
            centers = loss.held_out_centers(search.radii)
            excess = _excess(manifold, centers, balanced.y)
            renewed = robustness(
                manifold.distance(centers / excess, balanced.y / excess), manifold.dim
            )
            changed = np.mean(np.abs(renewed - weights) > 0.5)
            if not left or (changed < _SETTLED and np.ptp(np.log(excess)) < _EVEN):
                break
            balanced, weights = replace(balanced, y=balanced.y / excess), renewed
        # A row that the others could not foresee, as in a thin tail, is no stray. It is kept out of
        # the tuning, but it is the best witness of the centre at its own place.
        trend = cls(balanced, search.radii, weights, logged, Spread.none(pairs.ruler), loss)
        weights = robustness(trend.distances / trend.held_out_widths, manifold.dim)
        radii = widest(pairs.ruler) if forced and not trend.moves else trend.radii
        spread = trend._fitted_spread() if spreading else trend.spread
        trend = cls(pairs, radii, weights, logged, spread)
        if trend._spreads.max() > _UNEVEN * trend._spreads.min():
            return replace(trend, spread=trend._fitted_spread())
        return trend

    @classmethod
    def along(cls, pairs: Pairs, mode: Bools, start: Floats) -> "Trend":
        """Follow the rows of one `mode`, searching from the bandwidths `start`."""
        search, weights = Search(pairs, _ENTRY, start), np.maximum(mode, _LEAST_WEIGHT)
        loss = search.run(partial(LocalLinear, pairs, weights))
        first = cls(pairs, search.radii, weights, False, Spread.none(pairs.ruler), loss)
        weights = first.weights_at(first.distances / first.held_out_widths)
        return replace(first, weights=weights, searched=None)

    def weights_at(self, distances: Floats) -> Floats:
        """Return the robustness at these standard distances, on the scale of the followed rows."""
        counted = self.weights > _LEAST_WEIGHT
        usual = np.median((self.distances / self.held_out_widths)[counted])
        return robustness(distances, self.pairs.manifold.dim, usual)

    def _fitted_spread(self) -> Spread:
        """Each factor counts in its own median, so that all of them show the change."""
        pairs = self.pairs
        parts = dilatable(pairs.manifold, pairs.y, self.held_out_centers)
        parts *= np.sqrt(pairs.manifold.dims) / (np.median(parts, axis=0) + 1e-9)
        distances = np.linalg.norm(parts, axis=1) / self.held_out_widths * self._spreads
        return SpreadFitter(pairs, self.radii < IGNORED)(distances, pairs.manifold.dim)

    def factor_spreads(self) -> tuple[Spread, ...]:
        """Return each factor's spread: the common one, unless the factor departs from it."""
        manifold = self.pairs.manifold
        if (count := len(manifold.factors)) == 1:
            return ()
        parts = dilatable(manifold, self.pairs.y, self.held_out_centers).T
        fit, parts = SpreadFitter(self.pairs, self.radii < IGNORED), parts / self.held_out_widths
        return tuple(
            fit(part * self._spreads, dim)
            if fit(part, dim, count).covariates.any()
            else self.spread
            for part, dim in zip(parts, manifold.dims, strict=True)
        )

    def scaled(self, places: Floats) -> Floats:
        """Return places on the scales of this trend."""
        return self.pairs.ruler.logged(places) if self.logged else places

    @property
    def moves(self) -> bool:
        """Whether the centre depends on any covariate."""
        return bool(self.radii.min() < IGNORED)

    @property
    def strays(self) -> Bools:
        """Which pairs count for next to nothing in the centre."""
        return self.weights < _STRAY_WEIGHT

    def __call__(self, places: Floats) -> tuple[Floats, Floats]:
        """Return the centre at each place, and the width: the spread, and the centre's error."""
        found = by_block(self._blend, self.scaled(places), "Centres")
        return found[:, 1:], found[:, 0]

    @property
    def held_out_centers(self) -> Floats:
        """Each pair's centre, from the other folds, which its own row did not pull."""
        return self._held_out[0]

    @cached_property
    def held_out_widths(self) -> Floats:
        """Each pair's width about that centre."""
        return self._widths(self._spreads, self._held_out[1])

    @cached_property
    def distances(self) -> Floats:
        """Each pair's distance from that centre."""
        return self.pairs.manifold.distance(self.held_out_centers, self.pairs.y)

    def has_one_mode(self) -> bool:
        """Return whether the responses form one mode around their centres.

        If a centre runs between modes, many rows are far closer to their neighbours than to it. In
        one mode two rows are √2 times as far apart as each is from the centre. If it changes from
        one mode to another, more rows than strays can explain are far from it there; or it crosses
        between them with a wide spread, and few rows are near it.
        """
        manifold, y, centers = self.pairs.manifold, self.pairs.y, self.held_out_centers
        distances, wide = self.distances, self._spreads > _WIDE * np.median(self._spreads)
        ratios = (distances / self._spreads)[wide]
        if len(ratios) > _NEIGHBOURS and is_hollow(ratios, np.ones(len(ratios)), manifold.dim):
            return False
        # Modes that move while the centre stays may pass for a changing spread.
        widening = np.where(self.spread.covariates, self.pairs.ruler.spreads, IGNORED)
        radii = self.radii if self.moves else widening
        rows, others = self.pairs.neighbours(radii, _NEIGHBOURS, _ROWS_COMPARED)
        far = np.quantile(self.strays[others].mean(axis=1), 0.95)
        others = others[:, :_CLOSEST]
        carried = manifold.carry(y[others], centers[others], centers[rows, None])
        # A centre that is mere noise smears the modes, which the rows as they lie still show.
        close, plain = (
            np.quantile(manifold.distance(y[rows, None], z), 0.2) for z in (carried, y[others])
        )
        return bool(
            far < _MOST_STRAYS
            and close <= _SMEARED * plain
            and min(close, plain) >= close_pairs(np.median(distances), manifold.dim) / 2
            and is_one_mode(distances, np.ones(len(y)), manifold.dim)
        )

    @cached_property
    def _held_out(self) -> tuple[Floats, Floats]:
        weights = self.weights / self._spreads**2
        fit = self.searched or LocalLinear(self.pairs, weights, self.radii, fitted=True)
        planes, cells = fit.fit(self.radii, errors=True), np.arange(len(fit.cells.places))
        assert planes.errors is not None
        errors = planes.errors.at(cells, np.zeros_like(planes.features), np.zeros(len(cells)))
        return fit.centers(planes, self.radii), errors[fit.cells.of]

    @cached_property
    def _spreads(self) -> Floats:
        return self.spread(self.pairs.places)

    def _widths(self, spreads: Floats, errors: Floats) -> Floats:
        """Return √(spread² + error). But no centre is further off than two rows are apart."""
        return np.sqrt(spreads**2 + np.minimum(errors, self._most_variance - 1))

    @cached_property
    def _most_variance(self) -> float:
        y = self.pairs.thinned(_ROWS_COMPARED).y
        apart = self.pairs.manifold.distance(y, y[np.argsort(oblique(len(y)))])
        return max(float(np.median(apart) / (np.median(self.distances) + 1e-12)) ** 2, 2)

    @cached_property
    def _planes(self) -> tuple[LocalLinear, Planes, Nearby | None]:
        fit = LocalLinear(
            self.pairs, self.weights / self._spreads**2, self.radii, fitted=True, held_out=False
        )
        cells = Nearby(self._embedded(fit.cells.places)) if self.moves else None
        return fit, fit.fit(self.radii, errors=True), cells

    def _embedded(self, places: Floats) -> Floats:
        return self.pairs.ruler.embed(places, self.pairs.ruler.apart(self.radii))

    def _blend(self, places: Floats) -> Floats:
        """Average the planes of the cells around each place. The first column is the width."""
        (fit, planes, cells), manifold, ruler = self._planes, self.pairs.manifold, self.pairs.ruler
        near, shares = np.zeros((len(places), 1), dtype=np.int64), np.ones((len(places), 1))
        if cells:
            distances, near, radius = cells.around(self._embedded(places), _PLANES_BLENDED)
            shares = taper(distances, radius) / (distances / radius + 0.1) ** 2
            # Where cells are few, as in a small class, the radius is many bandwidths.
            shares *= np.exp(distances[:, :1] ** 2 - distances**2)
            shares /= shares.sum(axis=1, keepdims=True)
        features = fit.features(places, self.radii)
        centers = planes.at(manifold, near, features[:, None])
        centers = np.einsum("ik,ikw->iw", shares, manifold.aligned(centers, centers[:, :1]))
        curved = np.where(ruler.discrete, IGNORED, self.radii)
        here, there = ruler.embed(places, curved), ruler.embed(fit.cells.places, curved)
        assert planes.errors is not None
        errors = [
            planes.errors.at(k, features - planes.features[k], np.sum((here - there[k]) ** 2, 1))
            for k in near.T
        ]
        widths = self._widths(self.spread(places)[:, None], np.transpose(errors))
        return np.column_stack([np.prod(widths**shares, axis=1), manifold.normalize(centers)])


def _excess(manifold: Manifold, centers: Floats, y: Floats) -> Floats:
    """Return by what to divide each column, so that no real factor's noise drowns the others."""
    excess, real = np.ones(manifold.width), manifold.real_columns
    if real.size and len(manifold.factors) > 1:
        scatters = np.median(manifold.factor_distances(centers, y), axis=0) / np.sqrt(manifold.dims)
        scatters = np.maximum(scatters, _LEAST_SCATTER * scatters.max() + 1e-12)
        compact = np.isfinite(manifold.diameters)
        usual = scatters[compact if compact.any() else ~compact].mean()
        excess[real] = scatters[manifold.column_factors[real]] / usual
    return excess


def robustness(distances: Floats, dim: int, median: float | None = None) -> Floats:
    """Return Tukey's biweight of each pair's distance from its centre, which ends at strays."""
    end = stray_distance(float(np.median(distances)) if median is None else median, dim)
    return np.maximum(taper(distances, end), _LEAST_WEIGHT)
