"""The moving centre: robust local-linear regression on a manifold."""

from dataclasses import dataclass
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np

from .._base import Bools, Floats, Ints, Nearby, by_block, taper
from .._geometry import Manifold, frechet_mean
from .local import is_one_mode, stray_distance
from .pairs import Pairs
from .ruler import IGNORED
from .search import search, widest

# A slope's prior weight, in rows. It steadies a window of few rows, and no other notices it.
_RIDGE = 0.1
# That of a class's effect, which rests on the class's own rows even if all count as strays.
_CLASS_RIDGE = 1e-5
# A window widens until, for each coefficient, this many cells lie within √2 bandwidths.
_CELLS_PER_COEFFICIENT = 2
# In spreads, a bandwidth at which rows of another category count for next to nothing.
_OTHER_CLASS = 0.5
# Beyond this many columns, as with many categories, a covariate gets no slopes.
_MOST_SLOPES = 16
# Even a stray keeps this weight, so that a peak which a first fit missed can be found again.
_LEAST_WEIGHT = 1e-3
# The weights are renewed, at most this often, until under this share of them changes much.
_PASSES, _SETTLED = 3, 0.01
# Held-out loss is least at a too narrow bandwidth rather often. So each degree of freedom is also
# charged this many rows' loss: a slope then needs t > 2, and the best bandwidth is a fifth wider.
_CHARGE = 2.0
# So many rows, each with so many neighbours, tell one mode from several.
_ROWS_COMPARED, _NEIGHBOURS, _CLOSEST = 1000, 39, 5
# Half the cost between neighbours estimates the least loss. Under this share of ours, it is news.
_EXPLAINED = 0.6
# A fifth of strays seldom make up this share of those neighbours.
_MOST_STRAYS = 0.35


class Planes(NamedTuple):
    """Around each cell, the centre is exp(base, coefficients[0] + offset @ coefficients[1:])."""

    bases: Floats
    features: Floats
    coefficients: Floats
    #: The trace of the hat matrix, and the share of the rows whose windows had to widen.
    freedom: float
    widened: float

    def at(self, manifold: Manifold, cells: Ints, features: Floats) -> Floats:
        """Evaluate the given cells' planes at these features."""
        own = self.coefficients[cells]
        slope = np.einsum("...q,...qw->...w", features - self.features[cells], own[..., 1:, :])
        return manifold.normalize(manifold.exp(self.bases[cells], own[..., 0, :] + slope))


class LocalLinear:
    """Weighted least squares on the tangent vectors between the mean responses of cells.

    Cells are gathered for `radii`, and serve any bandwidths in the same covariates. The kernel is
    exp(−u²). As a `Loss`, each cell is predicted from the other folds.
    """

    def __init__(self, pairs: Pairs, weights: Floats, radii: Floats, fitted: bool) -> None:
        self._pairs, self._weights, manifold = pairs, weights, pairs.manifold
        self.cells = cells = pairs.cells(radii, weights, fitted)
        self._used = np.flatnonzero(radii < IGNORED)
        self._squares = [
            pairs.ruler.squares(cells.places, cells.places, only)
            for only in np.where(np.eye(len(radii)), 1, IGNORED)[self._used]
        ]
        self._means = manifold.centroids(cells.of, weights, pairs.y)
        self._within = 2 * weights @ manifold.cost(self._means[cells.of], pairs.y)
        # Tangents are taken at a rough centre from other folds, so they wrap round far from it.
        squares = self._distances(radii) + np.where(cells.together, np.inf, 0)
        if len(self._used):
            count = max(
                min(round(len(squares) ** 0.5 / 2), int((~cells.together).sum(axis=1).min())), 1
            )
            near = np.argsort(squares.round(9), axis=1, kind="stable")[:, :count]
            around = manifold.aligned(self._means[near], self._means[near[:, :1]])
            classes = pairs.ruler.spreads * _OTHER_CLASS
            apart = self._distances(np.where(pairs.ruler.discrete, classes, IGNORED))
            apart = np.take_along_axis(apart, near, axis=1)
            shares = cells.weights[near] * np.exp(apart.min(axis=1, keepdims=True) - apart)
            shares /= shares.sum(axis=1, keepdims=True)
            self._bases = manifold.normalize(np.einsum("ak,akw->aw", shares, around))
        else:
            self._bases = np.tile(
                frechet_mean(manifold, self._means, cells.weights), (len(squares), 1)
            )
        self._tangents = manifold.log_matrix(self._bases, self._means)
        self._own = np.einsum("waa->aw", self._tangents)

    def __call__(self, radii: Floats) -> float:
        planes = self.fit(radii, held_out=True)
        errors = np.sum((planes.coefficients[:, 0] - self._own) ** 2, axis=1)
        loss = (self.cells.weights @ errors + self._within) * self._surcharge(planes)
        return np.inf if planes.widened > 0.5 else float(loss)

    def of_rows(self, radii: Floats) -> float:
        pairs, planes = self._pairs, self.fit(radii, held_out=True)
        costs = pairs.manifold.cost(self._centers(planes, radii), pairs.y)
        return float(self._weights @ costs) * self._surcharge(planes)

    def misses_detail(self, radii: Floats) -> bool:
        pairs = self._pairs
        rows, others = pairs.neighbours(radii, 2, _ROWS_COMPARED)
        weights = self._weights[rows, None] * self._weights[others]
        between = np.average(
            pairs.manifold.cost(pairs.y[rows, None], pairs.y[others]), weights=weights
        )
        return bool(between / 2 < _EXPLAINED * self.of_rows(radii) / self._weights.sum())

    def _surcharge(self, planes: Planes) -> float:
        return 1 + _CHARGE * planes.freedom / len(self._pairs)

    def held_out_centers(self, radii: Floats) -> Floats:
        """Return each row's centre, as the other folds predict it."""
        return self._centers(self.fit(radii, held_out=True), radii)

    def _centers(self, planes: Planes, radii: Floats) -> Floats:
        pairs = self._pairs
        return planes.at(pairs.manifold, self.cells.of, self.features(pairs.places, radii))

    def features(self, places: Floats, radii: Floats) -> Floats:
        """Return the columns that get a slope, in bandwidths or, if less, in spreads."""
        ruler = self._pairs.ruler
        scales = np.where(self._sloped(radii), np.minimum(radii, ruler.spreads), IGNORED)
        return ruler.embed(places, scales)

    def _sloped(self, radii: Floats) -> Bools:
        widths = np.bincount(self._pairs.ruler.manifold.embedded_factors)
        return (radii < IGNORED) & (widths <= _MOST_SLOPES)

    def _ridges(self, radii: Floats) -> Floats:
        """Return the prior weight of the intercept and of each slope."""
        ruler = self._pairs.ruler
        owners = ruler.manifold.embedded_factors
        discrete = ruler.discrete[owners[self._sloped(radii)[owners]]]
        return np.append(0, np.where(discrete, _CLASS_RIDGE, _RIDGE))

    def fit(self, radii: Floats, held_out: bool) -> Planes:
        """Solve for the planes, from all cells or from those of the other folds."""
        cells, ruler, squares = self.cells, self._pairs.ruler, self._distances(radii)
        features = self.features(cells.places, radii)
        design = np.column_stack([np.ones(len(squares)), features])
        size = design.shape[1]
        if held_out:
            squares[cells.together] = np.inf
        last = min(_CELLS_PER_COEFFICIENT * size, int(np.isfinite(squares).sum(axis=1).min())) - 1
        widening = steadying = _widening(squares, last)
        if ruler.discrete.any():
            # A window widens within its category, and its slopes are no shakier for that.
            apart = self._distances(np.where(ruler.discrete, radii, IGNORED))
            steadying = _widening(squares - apart, last)
            squares += apart * (widening[:, None] - 1)
            squares -= (squares.min(axis=1) - 2 * widening).clip(0)[:, None]
        squares /= widening[:, None]
        # The floor keeps clear of subnormal numbers, which are slow.
        kernel = np.exp(-np.minimum(squares, 200, out=squares), out=squares)
        weighted = design * cells.weights[:, None]
        moments = kernel @ (weighted[:, :, None] * design[:, None, :]).reshape(len(design), -1)
        sums = np.stack([(kernel * tangents) @ weighted for tangents in self._tangents], axis=2)
        # This moves the origin of each cell's design to the cell itself.
        shift = np.tile(np.eye(size), (len(design), 1, 1))
        shift[:, 1:, 0] = -features
        moments = shift @ moments.reshape(-1, size, size) @ shift.mT
        moments += steadying[:, None, None] * np.diag(self._ridges(radii))
        inverses = np.linalg.inv(moments)
        # Where a cell's own fold is left out, this is the share of its own that it would have had.
        odds = cells.weights * inverses[:, 0, 0]
        freedom, widened = (
            np.sum(odds / (1 + odds)),
            np.average(widening > 1, weights=cells.weights),
        )
        return Planes(self._bases, features, inverses @ (shift @ sums), freedom, widened)

    def _distances(self, radii: Floats) -> Floats:
        total = np.zeros(self.cells.together.shape)
        for k, squares in zip(self._used, self._squares, strict=True):
            total += squares / radii[k] ** 2 if radii[k] < IGNORED else 0
        return total


def _widening(squares: Floats, last: int) -> Floats:
    """Return by how much each squared bandwidth must grow, for its window to reach this cell."""
    return np.maximum(np.partition(squares, last, axis=1)[:, last] / 2, 1)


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
