"""Local-linear regression on a manifold: a plane around each cell of the covariates."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from .._base import Bools, Floats, Ints, inverse_permutation, weighted_quantiles
from .._geometry import Manifold
from .blocks import BLOCK, NEAREST, Block, Sums, in_blocks
from .pairs import Pairs
from .ruler import IGNORED, MOST_SLOPES, STRAIGHT
from .strata import Lenders, common_slopes

# The prior weight of a slope or a bend, in rows. It steadies a window of few rows, and no other.
_RIDGE = 0.1
# That of a class's effect, which rests on the class's own rows even if all count as strays.
_CLASS_RIDGE = 1e-5
# Past so many spreads a value is not squared, since a wild one's square would swamp the sums.
_FARTHEST = 10.0
# Held-out loss is least at a too narrow bandwidth rather often. So each degree of freedom is also
# charged this many rows' loss: a slope then needs t > 2, and the best bandwidth is a fifth wider.
_CHARGE = 2.0
# At such a bandwidth, a typical centre's squared bias is about this share of its variance.
_BIAS_SHARE = 0.5
# A plane misses u² by ½ within a trend. Less means that the bandwidth is wider than the data.
_LEAST_MISS = 0.25
# So many rows tell the loss between neighbours to within about 5%.
_ROWS_COMPARED = 1000
# With more covariates a block needs more cells around it, up to so many of each fold.
_MOST_NEAREST = 32
# The blocks may hold so many numbers in all.
_MOST_NUMBERS = 32_000_000


class Errors(NamedTuple):
    """The errors of planes, in units of a row's own scatter.

    A plane is biased by the curvature that it leaves out: by as much as it would miss u², the
    squared distance from its cell in bandwidths, times a `curvature` that suits the bandwidths.
    """

    covariances: Floats
    fits_of_squares: Floats
    curvature: float

    def at(self, cells: Ints, offsets: Floats, squares: Floats) -> Floats:
        """Return the mean square error of these cells' planes, at offsets with these u²."""
        z = np.column_stack([np.ones(len(cells)), offsets])
        variances = np.einsum("ip,ipq,iq->i", z, self.covariances[cells], z)
        misses = np.einsum("ip,ip->i", z, self.fits_of_squares[cells]) - squares
        return variances.clip(0) + (self.curvature * misses) ** 2


class Planes(NamedTuple):
    """Around each cell, the centre is exp(base, coefficients[0] + offset @ coefficients[1:])."""

    bases: Floats
    features: Floats
    coefficients: Floats
    #: The trace of the hat matrix, and the share of the rows whose windows had to widen.
    freedom: float
    widened: float
    errors: Errors | None

    def at(self, manifold: Manifold, cells: Ints, features: Floats) -> Floats:
        """Evaluate the given cells' planes at these features."""
        own = self.coefficients[cells]
        slope = np.einsum("...q,...qw->...w", features - self.features[cells], own[..., 1:, :])
        return manifold.normalize(manifold.exp(self.bases[cells], own[..., 0, :] + slope))


class LocalLinear:
    """Weighted least squares on the tangent vectors between the mean responses of cells.

    Cells are gathered for `radii`, and serve any bandwidths in the same covariates. The kernel is
    exp(−u²). If it is `held_out`, as a `Loss` is, each cell is predicted from the other folds.
    """

    def __init__(
        self, pairs: Pairs, weights: Floats, radii: Floats, fitted: bool, held_out: bool = True
    ) -> None:
        self._pairs, self._weights, manifold, ruler = pairs, weights, pairs.manifold, pairs.ruler
        self._held_out, self._stratifying = held_out, ruler.stratifying(radii)
        used = int(np.sum(radii < IGNORED))
        nearest = min(NEAREST << max(used - 1, 0), _MOST_NEAREST)
        # A block has about so many cells around it, each with a tangent and some distances.
        room = _MOST_NUMBERS // (BLOCK * nearest // NEAREST * 2 * (manifold.width + used))
        self.cells = cells = pairs.cells(radii, weights, fitted, room, stratified=True)
        self._means = means = manifold.centroids(cells.of, weights, pairs.y)
        self._within = weights @ manifold.cost(means[cells.of], pairs.y)
        groups = in_blocks(ruler.embed(cells.places, ruler.apart(radii)), cells.folds, nearest)
        self._blocks = [Block(pairs, cells, means, radii, group, held_out) for group in groups]
        self._positions = inverse_permutation(np.concatenate([b.own for b in self._blocks]))
        self._bases = self._joined([block.bases for block in self._blocks])
        lending = cells.strata.any() and self._sloped(radii).any()
        self._lenders = Lenders(cells, self._shared_places(radii)) if lending else None
        if self._lenders:
            features = ruler.embed(
                cells.places, np.where(self._sloped(radii), ruler.spreads, IGNORED)
            )
            slopes = common_slopes(manifold, cells, means, features, self._bases)
            for block in self._blocks:
                block.unroll(manifold, features, slopes)
        self._planes: dict[bytes, Planes] = {}

    def __call__(self, radii: Floats) -> float:
        planes, manifold = self._remembered(radii), self._pairs.manifold
        costs = manifold.cost(manifold.exp(planes.bases, planes.coefficients[:, 0]), self._means)
        loss = (self.cells.weights @ costs + self._within) * self._surcharge(planes)
        return np.inf if planes.widened > 0.5 else float(loss)

    def of_rows(self, radii: Floats) -> float:
        pairs, planes = self._pairs, self._remembered(radii)
        costs = pairs.manifold.cost(self.centers(planes, radii), pairs.y)
        return float(self._weights @ costs) * self._surcharge(planes)

    def residuals(self, radii: Floats) -> Floats:
        manifold, centers = self._pairs.manifold, self.held_out_centers(radii)
        common = centers[len(centers) // 2]
        carried = manifold.carry(self._pairs.y, centers, common)
        return self._weights[:, None] * manifold.log(common, carried)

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
        return self.centers(self._remembered(radii), radii)

    def centers(self, planes: Planes, radii: Floats) -> Floats:
        """Return each row's centre, on the plane of its cell."""
        pairs = self._pairs
        return planes.at(pairs.manifold, self.cells.of, self.features(pairs.places, radii))

    def features(self, places: Floats, radii: Floats) -> Floats:
        """Return the columns that get a slope, in bandwidths or, if less, in spreads."""
        ruler = self._pairs.ruler
        scales = np.where(self._sloped(radii), np.minimum(radii, ruler.spreads), IGNORED)
        features = ruler.embed(places, scales)
        return np.column_stack([features, self._squared(features, radii) ** 2 / 2])

    def _owners(self, radii: Floats) -> Ints:
        """Return the covariate of each feature but the squares."""
        owners = self._pairs.ruler.owners
        return owners[self._sloped(radii)[owners]]

    def _bent(self, radii: Floats) -> Ints:
        """Return which features come squared too: a stratum reaches far from its few rows."""
        ruler = self._pairs.ruler
        bent = ruler.continuous & (radii < STRAIGHT * ruler.spreads)
        return np.flatnonzero(bent[self._owners(radii)] & self._stratifying.any())

    def _sloped(self, radii: Floats) -> Bools:
        return (radii < IGNORED) & (self._pairs.ruler.widths <= MOST_SLOPES) & ~self._stratifying

    def _squared(self, features: Floats, radii: Floats) -> Floats:
        bent = self._bent(radii)
        limits = _FARTHEST * np.maximum(self._pairs.ruler.spreads / radii, 1)
        limits = limits[self._owners(radii)[bent]]
        return features[:, bent].clip(-limits, limits)

    def _ridges(self, radii: Floats, features: Floats) -> Floats:
        """Return each cell's prior precision, for its intercept and its own slopes and bends."""
        discrete, bent = self._pairs.ruler.discrete[self._owners(radii)], self._bent(radii)
        ridges = np.concatenate(
            [[0], np.where(discrete, _CLASS_RIDGE, _RIDGE), [_RIDGE] * len(bent)]
        )
        if not len(bent):
            return np.diag(ridges)
        # At u, the slope of a u + b u² / 2 is a + b u.
        local = np.tile(np.eye(len(ridges)), (len(features), 1, 1))
        local[:, 1 + bent, 1 + len(discrete) + np.arange(len(bent))] = self._squared(
            features, radii
        )
        return local.mT * ridges @ local

    def _remembered(self, radii: Floats) -> Planes:
        """A search comes back to bandwidths that it has tried."""
        if (key := radii.tobytes()) not in self._planes:
            self._planes[key] = self.fit(radii, errors=False)
        return self._planes[key]

    def fit(self, radii: Floats, errors: bool) -> Planes:
        """Solve for the planes, and if asked for their errors."""
        features, weights = self.features(self.cells.places, radii), self.cells.weights
        found = (block.sums(radii, features, self._held_out, errors) for block in self._blocks)
        sums = Sums(*map(self._joined, zip(*found, strict=True)))
        priors, pulls = self._priors(radii, features, sums)
        inverses: Any = np.linalg.inv(sums.moments + priors)
        # Where a cell's own fold is left out, this is the share of its own that it would have had.
        odds = weights * inverses[:, 0, 0]
        planes = Planes(
            self._bases,
            features,
            inverses @ (sums.products + pulls),
            np.sum(odds / (1 + odds)),
            weights @ (sums.widening > 1) / weights.sum(),
            _errors(sums, priors, inverses, weights) if errors else None,
        )
        return self._bridged(planes, radii) if self._held_out else planes

    def _bridged(self, planes: Planes, radii: Floats) -> Planes:
        """Predict a cell that is far from its stratum's others along another stratum's curve.

        No slope or bend reaches over many bandwidths. A small stratum's rows could not predict
        each other by those, and its effect would go unseen.
        """
        if not self._lenders:
            return planes
        manifold, partners = self._pairs.manifold, self._joined([b.partners for b in self._blocks])
        far, beside = self._lenders.bridges(self._shared_places(radii), partners)
        ends, starts = planes.at(manifold, beside, planes.features[np.array([far, partners[far]])])
        centers = manifold.carry(self._means[partners[far]], starts, ends)
        planes.coefficients[far, 0] = manifold.log(planes.bases[far], centers)
        return planes

    def _priors(self, radii: Floats, features: Floats, sums: Sums) -> tuple[Floats, Floats]:
        """Return each plane's prior precision, and its product with the prior mean.

        The mean is zero, or the other strata's slope. Their rows also count as the stratum's own
        would, as far as the kernel reaches from one class to another.
        """
        priors = sums.steadying[:, None, None] * self._ridges(radii, features)
        pulls = np.zeros_like(sums.products)
        if self._lenders and pulls.shape[1] > 1:
            moments, products = self._lenders.pooled(
                self._pairs.manifold, self._bases, sums, self._shared_places(radii)
            )
            slopes = np.linalg.solve(moments + priors[:, 1:, 1:] * _RIDGE, products)
            reach = np.exp(-((np.pi / 2 / radii[self._stratifying].min()) ** 2))
            priors[:, 1:, 1:] += reach * moments
            pulls[:, 1:] = priors[:, 1:, 1:] @ slopes
        return priors, pulls

    def _shared_places(self, radii: Floats) -> Floats:
        ruler = self._pairs.ruler
        return ruler.embed(self.cells.places, np.where(self._stratifying, IGNORED, radii))

    def _joined(self, parts: Sequence[np.ndarray]) -> np.ndarray:
        return parts[0] if len(parts) == 1 else np.concatenate(parts)[self._positions]


def _errors(sums: Sums, priors: Floats, inverses: Floats, weights: Floats) -> Errors:
    covariances = inverses @ (sums.squared_moments + priors) @ inverses
    fits = (inverses @ sums.curvatures)[:, :, 0]
    variance = weighted_quantiles(covariances[:, 0, 0], weights, 0.5)
    miss = weighted_quantiles(np.abs(fits[:, 0]), weights, 0.5)
    return Errors(covariances, fits, (_BIAS_SHARE * variance) ** 0.5 / max(miss, _LEAST_MISS))
