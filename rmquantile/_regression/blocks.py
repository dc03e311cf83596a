"""The kernel-weighted sums around cells, from which their planes are solved."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from .._base import Floats, Ints, Nearby, tree_order
from .._geometry import Manifold, frechet_mean
from .pairs import DENSE_CELLS, Cells, Pairs
from .ruler import IGNORED, Squares

# A window widens until, for each coefficient, this many cells lie within √2 bandwidths.
_CELLS_PER_COEFFICIENT = 2
# In spreads, a bandwidth at which rows of another category count for next to nothing.
_OTHER_CLASS = 0.5
# In a stratum, a rough centre is an average over this share of a bandwidth.
_ROUGH = 0.5
# The squared distance to another stratum, whose cells so count only if a cell's own has none.
_OTHER_STRATUM = 1e8
#: Cells too many for one matrix go in blocks of this size, each with the cells of every fold that
#: are nearest its own. Along one covariate so many reach four bandwidths.
BLOCK, NEAREST = 128, 8


class Sums(NamedTuple):
    """For each cell, sums over the cells around it, with z = (1, their offset from it)."""

    #: Σ K w z zᵀ, and Σ K w z tᵀ for the tangents t.
    moments: Floats
    products: Floats
    #: By how much the squared bandwidth grew, and how much of that was to reach enough rows.
    widening: Floats
    steadying: Floats
    #: The kernel of a cell that lies far from all others is scaled up. Times this, it is not.
    nearness: Floats
    #: For the errors of the planes: Σ K² w z zᵀ, and Σ K w z u² for u in bandwidths.
    squared_moments: Floats
    curvatures: Floats


class Block:
    """Some cells, `own`, and those `around` them that their planes rest on.

    Tangents are taken at a rough centre, so they wrap round far from it. If the block is to be
    `held_out`, that centre comes from the other folds.
    """

    def __init__(
        self,
        pairs: Pairs,
        cells: Cells,
        means: Floats,
        radii: Floats,
        members: tuple[Ints, Ints],
        held_out: bool,
    ) -> None:
        own, around = self.own, self.around = members
        self._ruler, self._weights = pairs.ruler, cells.weights[around]
        self._used = (radii < IGNORED) & ~pairs.ruler.stratifying(radii)
        self._together = cells.folds[own, None] == cells.folds[around]
        self._foreign = cells.strata[own, None] != cells.strata[around]
        self._stratified = bool(cells.strata.any())
        self._squares = Squares(pairs.ruler, cells.places[own], cells.places[around])
        self.bases = self._rough_centers(pairs.manifold, means[around], radii, len(means), held_out)
        self._tangents, self._sources, self._multipliers = pairs.manifold.log_matrix(
            self.bases, means[around]
        )

    @property
    def partners(self) -> Ints:
        """The nearest cell that each plane rests on; if it can be, one of its own stratum."""
        return self.around[self._nearest]

    def _rough_centers(
        self, manifold: Manifold, means: Floats, radii: Floats, n: int, held_out: bool
    ) -> Floats:
        if not (self._used.any() or self._stratified):
            return np.tile(frechet_mean(manifold, means, self._weights), (len(self.own), 1))
        squares, left_out = self._distances(radii).round(9), self._together & held_out
        squares += _OTHER_STRATUM * self._foreign
        squares[left_out] = np.inf
        most = round(n**0.5 / 2) if n <= DENSE_CELLS else NEAREST
        count = max(min(most, int((~left_out).sum(axis=1).min())), 1)
        # The trace settles ties by position.
        squares += 1e-13 * np.arange(len(means))
        near = np.argpartition(squares, count - 1, axis=1)[:, :count]
        near = np.take_along_axis(near, np.take_along_axis(squares, near, 1).argsort(axis=1), 1)
        shares, self._nearest = self._weights[near], near[:, 0]
        if self._ruler.discrete[self._used].any():
            classes = self._ruler.spreads * _OTHER_CLASS
            apart = self._distances(np.where(self._ruler.discrete, classes, IGNORED))
            apart = np.take_along_axis(apart, near, axis=1)
            shares = shares * np.exp(apart.min(axis=1, keepdims=True) - apart)
        if self._stratified:
            # A stratum's few cells may lie so far apart that their average means nothing.
            gaps = np.take_along_axis(squares, near, axis=1)
            shares = shares * np.exp(((gaps[:, :1] - gaps) / _ROUGH**2).clip(-200))
        aligned = manifold.aligned(means[near], means[near[:, :1]])
        shares = shares / shares.sum(axis=1, keepdims=True)
        return manifold.normalize(np.einsum("ak,akw->aw", shares, aligned))

    def unroll(self, manifold: Manifold, features: Floats, slopes: Floats) -> None:
        """Follow a stratum's tangents round each circle, as often as these slopes expect.

        On a sphere, where geodesics meet again, no plane holds past the antipode.
        """
        features = features[self.around]
        for factor, s in zip(manifold.factors, manifold.slices, strict=True):
            if factor.compact and factor.dim == 1:
                angles, turn = self._tangents[self._sources[s.start]], 2 * factor.diameter
                rates = np.einsum("aqw,aw->aq", slopes[self.own][..., s], self._multipliers[:, s])
                # The slope leads on from the nearest cell.
                misses = rates @ features.T - angles
                misses -= np.take_along_axis(misses, self._nearest[:, None], axis=1)
                angles += turn * np.rint(misses / turn)

    def sums(self, radii: Floats, features: Floats, held_out: bool, errors: bool) -> Sums:
        """Return the sums for these bandwidths; the last two are empty without `errors`."""
        size = features.shape[1] + 1
        kernel, *scales = self._kernel(radii, size, held_out)
        origin = np.sort(features[self.own], axis=0)[len(self.own) // 2]
        design = np.column_stack([np.ones(len(self.around)), features[self.around] - origin])
        weighted = design * self._weights[:, None]
        outer = (weighted[:, :, None] * design[:, None, :]).reshape(len(design), -1)
        # This moves the origin of each cell's design to the cell itself.
        shift = np.tile(np.eye(size), (len(self.own), 1, 1))
        shift[:, 1:, 0] = origin - features[self.own]

        def moments(kernel: Floats) -> Floats:
            return shift @ (kernel @ outer).reshape(-1, size, size) @ shift.mT

        def products(values: list[Floats]) -> Floats:
            return shift @ np.stack([(kernel * column) @ weighted for column in values], axis=2)

        extras = np.empty((2, len(self.own), 0))
        if errors:
            squares = self._distances(np.where(self._ruler.discrete, IGNORED, radii))
            extras = moments(kernel * kernel), products([squares])  # type: ignore[assignment]
        tangents = products(self._tangents)[..., self._sources] * self._multipliers[:, None]
        return Sums(moments(kernel), tangents, *scales, *extras)

    def _kernel(self, radii: Floats, size: int, held_out: bool) -> tuple[Floats, ...]:
        discrete, squares = self._ruler.discrete, self._distances(radii)
        left = len(self.around)
        if held_out:
            squares[self._together] = np.inf
            left -= int(self._together.sum(axis=1).max())
        last = min(_CELLS_PER_COEFFICIENT * size, left) - 1
        widening = steadying = _widening(squares, last)
        if classed := discrete[self._used].any():
            # A window widens within its category, and its slopes are no shakier for that.
            apart = self._distances(np.where(discrete, radii, IGNORED))
            steadying = _widening(squares - apart, last)
            squares += apart * (widening[:, None] - 1)
        squares /= -widening[:, None]
        if self._stratified:
            squares -= _OTHER_STRATUM * self._foreign
        lifts = np.zeros(len(squares))
        if classed or self._stratified:
            lifts = (squares.max(axis=1) + 2).clip(max=0)
            squares -= lifts[:, None]
        # The floor keeps clear of subnormal numbers, which are slow.
        kernel = np.exp(np.maximum(squares, -200, out=squares), out=squares)
        return kernel, widening, steadying, np.exp(lifts.clip(-200))

    def _distances(self, radii: Floats) -> Floats:
        return self._squares(np.where(self._used, radii, IGNORED))


def _widening(squares: Floats, last: int) -> Floats:
    """Return by how much each squared bandwidth must grow, for its window to reach this cell."""
    widening, short = np.ones(len(squares)), np.count_nonzero(squares <= 2, axis=1) <= last
    widening[short] = np.partition(squares[short], last, axis=1)[:, last] / 2
    return widening


def in_blocks(places: Floats, folds: Ints, nearest: int) -> Iterator[tuple[Ints, Ints]]:
    """Yield groups of neighbouring cells, each with the cells around it in rising order."""
    if len(places) <= DENSE_CELLS:
        yield np.arange(len(places)), np.arange(len(places))
        return
    members = (np.flatnonzero(folds == fold) for fold in np.unique(folds))
    near = np.hstack(
        [m[Nearby(places[m]).nearest(places, min(nearest, len(m)))[1]] for m in members]
    )
    count = 1 << (len(places) // BLOCK).bit_length()
    for own in np.array_split(tree_order(places, count), count):
        yield own, np.union1d(own, near[own])
