"""Local-linear regression on a manifold: a plane around each cell of the covariates."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from .._base import Bools, Floats, Ints, Nearby, inverse_permutation, tree_order
from .._geometry import Manifold, frechet_mean
from .pairs import DENSE_CELLS, Cells, Pairs
from .ruler import IGNORED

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
# Held-out loss is least at a too narrow bandwidth rather often. So each degree of freedom is also
# charged this many rows' loss: a slope then needs t > 2, and the best bandwidth is a fifth wider.
_CHARGE = 2.0
# So many rows tell the loss between neighbours to within about 5%.
_ROWS_COMPARED = 1000
# Cells too many for one matrix go in blocks of this size, each with the cells of every fold that
# are nearest its own. Along one covariate so many reach four bandwidths; more need up to the last.
_BLOCK, _NEAREST, _MOST_NEAREST = 128, 8, 32
# The blocks may hold so many numbers in all.
_MOST_NUMBERS = 32_000_000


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


class _Block:
    """Some cells, `own`, and those `around` them that their planes rest on."""

    def __init__(
        self, pairs: Pairs, cells: Cells, means: Floats, radii: Floats, own: Ints, around: Ints
    ) -> None:
        self.own, self.around, self._ruler = own, around, pairs.ruler
        self._used, self._weights = np.flatnonzero(radii < IGNORED), cells.weights[around]
        self._together = cells.folds[own, None] == cells.folds[around]
        self._squares = [
            pairs.ruler.squares(cells.places[own], cells.places[around], only)
            for only in np.where(np.eye(len(radii)), 1, IGNORED)[self._used]
        ]
        self.bases = self._rough_centers(pairs.manifold, means[around], radii, len(means))
        self._tangents = pairs.manifold.log_matrix(self.bases, means[around])
        #: The tangent from each base to its own cell's mean.
        self.observed = self._tangents[:, np.arange(len(own)), np.searchsorted(around, own)].T

    def _rough_centers(self, manifold: Manifold, means: Floats, radii: Floats, n: int) -> Floats:
        """Tangents are taken at a rough centre from other folds, so they wrap round far from it."""
        if not len(self._used):
            return np.tile(frechet_mean(manifold, means, self._weights), (len(self.own), 1))
        squares = self._distances(radii) + np.where(self._together, np.inf, 0)
        most = round(n**0.5 / 2) if n <= DENSE_CELLS else _NEAREST
        count = max(min(most, int((~self._together).sum(axis=1).min())), 1)
        near = np.argsort(squares.round(9), axis=1, kind="stable")[:, :count]
        aligned = manifold.aligned(means[near], means[near[:, :1]])
        classes = self._ruler.spreads * _OTHER_CLASS
        apart = self._distances(np.where(self._ruler.discrete, classes, IGNORED))
        apart = np.take_along_axis(apart, near, axis=1)
        shares = self._weights[near] * np.exp(apart.min(axis=1, keepdims=True) - apart)
        shares /= shares.sum(axis=1, keepdims=True)
        return manifold.normalize(np.einsum("ak,akw->aw", shares, aligned))

    def fit(
        self, radii: Floats, features: Floats, ridges: Floats, held_out: bool
    ) -> tuple[Floats, Floats, Floats]:
        """Return each cell's coefficients, its intercept's variance, and its window's widening."""
        discrete, squares, size = self._ruler.discrete, self._distances(radii), len(ridges)
        if held_out:
            squares[self._together] = np.inf
        last = min(_CELLS_PER_COEFFICIENT * size, int(np.isfinite(squares).sum(axis=1).min())) - 1
        widening = steadying = _widening(squares, last)
        if discrete.any():
            # A window widens within its category, and its slopes are no shakier for that.
            apart = self._distances(np.where(discrete, radii, IGNORED))
            steadying = _widening(squares - apart, last)
            squares += apart * (widening[:, None] - 1)
            squares -= (squares.min(axis=1) - 2 * widening).clip(0)[:, None]
        squares /= widening[:, None]
        # The floor keeps clear of subnormal numbers, which are slow.
        kernel = np.exp(-np.minimum(squares, 200, out=squares), out=squares)
        origin = np.median(features[self.own], axis=0)
        design = np.column_stack([np.ones(len(self.around)), features[self.around] - origin])
        weighted = design * self._weights[:, None]
        moments = kernel @ (weighted[:, :, None] * design[:, None, :]).reshape(len(design), -1)
        sums = np.stack([(kernel * tangents) @ weighted for tangents in self._tangents], axis=2)
        # This moves the origin of each cell's design to the cell itself.
        shift = np.tile(np.eye(size), (len(self.own), 1, 1))
        shift[:, 1:, 0] = origin - features[self.own]
        moments = shift @ moments.reshape(-1, size, size) @ shift.mT
        inverses = np.linalg.inv(moments + steadying[:, None, None] * np.diag(ridges))
        return inverses @ (shift @ sums), inverses[:, 0, 0], widening

    def _distances(self, radii: Floats) -> Floats:
        total = np.zeros(self._together.shape)
        for k, squares in zip(self._used, self._squares, strict=True):
            total += squares / radii[k] ** 2 if radii[k] < IGNORED else 0
        return total


def _widening(squares: Floats, last: int) -> Floats:
    """Return by how much each squared bandwidth must grow, for its window to reach this cell."""
    return np.maximum(np.partition(squares, last, axis=1)[:, last] / 2, 1)


def _in_blocks(places: Floats, folds: Ints, nearest: int) -> Iterator[tuple[Ints, Ints]]:
    """Yield groups of neighbouring cells, each with the cells around it in rising order."""
    if len(places) <= DENSE_CELLS:
        yield np.arange(len(places)), np.arange(len(places))
        return
    members = (np.flatnonzero(folds == fold) for fold in np.unique(folds))
    near = np.hstack(
        [m[Nearby(places[m]).nearest(places, min(nearest, len(m)))[1]] for m in members]
    )
    count = 1 << (len(places) // _BLOCK).bit_length()
    for own in np.array_split(tree_order(places, count), count):
        yield own, np.union1d(own, near[own])


class LocalLinear:
    """Weighted least squares on the tangent vectors between the mean responses of cells.

    Cells are gathered for `radii`, and serve any bandwidths in the same covariates. The kernel is
    exp(−u²). As a `Loss`, each cell is predicted from the other folds.
    """

    def __init__(self, pairs: Pairs, weights: Floats, radii: Floats, fitted: bool) -> None:
        self._pairs, self._weights, manifold = pairs, weights, pairs.manifold
        used = int(np.sum(radii < IGNORED))
        nearest = min(_NEAREST << max(used - 1, 0), _MOST_NEAREST)
        # A block has about so many cells around it, each with a tangent and some distances.
        room = _MOST_NUMBERS // (_BLOCK * nearest // _NEAREST * 2 * (manifold.width + used))
        self.cells = cells = pairs.cells(radii, weights, fitted, room)
        means = manifold.centroids(cells.of, weights, pairs.y)
        self._within = 2 * weights @ manifold.cost(means[cells.of], pairs.y)
        groups = _in_blocks(pairs.ruler.embed(cells.places, radii), cells.folds, nearest)
        self._blocks = [_Block(pairs, cells, means, radii, *group) for group in groups]
        self._positions = inverse_permutation(np.concatenate([b.own for b in self._blocks]))
        self._bases = self._joined([block.bases for block in self._blocks])
        self._observed = self._joined([block.observed for block in self._blocks])

    def __call__(self, radii: Floats) -> float:
        planes = self.fit(radii, held_out=True)
        errors = np.sum((planes.coefficients[:, 0] - self._observed) ** 2, axis=1)
        loss = (self.cells.weights @ errors + self._within) * self._surcharge(planes)
        return np.inf if planes.widened > 0.5 else float(loss)

    def of_rows(self, radii: Floats) -> float:
        pairs, planes = self._pairs, self.fit(radii, held_out=True)
        costs = pairs.manifold.cost(self._centers(planes, radii), pairs.y)
        return float(self._weights @ costs) * self._surcharge(planes)

    def share_left(self, radii: Floats, finer: Floats) -> float:
        """Compare neighbours, between which no trend shows, with any two rows' residuals.

        The loss itself would not do: on a wide law, two rows are little further apart than one is
        from the centre. Rows that leave together may agree for reasons of their own.
        """
        pairs, weights, manifold = self._pairs, self._weights, self._pairs.manifold
        rows, near = pairs.neighbours(finer, 2, _ROWS_COMPARED)
        centers, far = (
            self.held_out_centers(radii),
            near[np.random.default_rng(0).permutation(len(rows))],
        )
        carried = manifold.carry(pairs.y[far], centers[far], centers[rows, None])
        costs = []
        for others, y in (near, pairs.y[near]), (far, carried):
            shares = weights[rows, None] * weights[others]
            shares *= pairs.units[rows, None] != pairs.units[others]
            total = np.sum(shares * manifold.cost(pairs.y[rows, None], y))
            costs.append(total / shares.sum() if shares.any() else np.inf)
        return float(costs[0] / costs[1]) if 0 < costs[1] < np.inf else 1.0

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
        features, ridges = self.features(self.cells.places, radii), self._ridges(radii)
        found = (block.fit(radii, features, ridges, held_out) for block in self._blocks)
        coefficients, variances, widening = map(self._joined, zip(*found, strict=True))
        # Where a cell's own fold is left out, this is the share of its own that it would have had.
        odds = self.cells.weights * variances
        widened = np.average(widening > 1, weights=self.cells.weights)
        return Planes(self._bases, features, coefficients, np.sum(odds / (1 + odds)), widened)

    def _joined(self, parts: Sequence[Floats]) -> Floats:
        return np.concatenate(parts)[self._positions]
