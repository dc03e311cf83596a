"""Tests of location, spread and shape, each built to ignore the other two differences."""

from collections.abc import Sequence

import numpy as np

from .._base import Floats, Ints
from .._geometry import Manifold, Points
from .._ranking import Frame
from .images import fisher_quantiles, poles, shape_features
from .laws import ChiSquare, membership
from .omnibus import limit_holds
from .ranks import CONCENTRATED, Ranks
from .resampling import GroupSums, Outcome, Resampling
from .rounding import spread
from .scores import MOST_PAIRED, Scores

# Centres are aligned if the location test's limit law gives less than this. A smaller shift is
# removed well enough by taking each group's scatter about its own mean score.
_SHIFTED = 0.01
# A group's covariance is drawn towards the pooled one, as if by this many rows for each column.
_PRIOR_ROWS = 0.5
# Beyond κ = 8p the scores hardly differ from normal scores.
_MOST = 8


class Pairs:
    """The entries of a scatter matrix that are kept: the diagonal, and a leading block."""

    def __init__(self, size: int, block: int) -> None:
        first, second = np.triu_indices(size)
        kept = (first == second) | (second < block)
        self.size, self.block = size, block
        self.first, self.second = first[kept], second[kept]

    def products(self, values: Floats) -> Floats:
        """Return the entries of xxᵀ for each x along the last axis."""
        return values[..., self.first] * values[..., self.second]

    def scatter(self, sums: Floats, sizes: Ints) -> tuple[Floats, Floats]:
        """Turn groups' sums of [x, xxᵀ, ...] into their means and their scatter about those."""
        means = sums[..., : self.size] / sizes[:, None]
        products = sums[..., self.size : self.size + len(self.first)]
        return means, products - sizes[:, None] * self.products(means)

    def matrices(self, entries: Floats) -> Floats:
        """Lay entries out as symmetric matrices."""
        matrices = np.zeros((*entries.shape[:-1], self.size, self.size))
        matrices[..., self.first, self.second] = matrices[..., self.second, self.first] = entries
        return matrices


class Location:
    """A Wald test that the groups' mean scores point the same way.

    Under the null the mean of group g is R_g δ, where δ is the error of the pooled direction and
    R_g the group's mean resultant length. The statistic is min_δ Σ_g n_g ‖mean_g − R_g δ‖², in the
    metric of each group's own covariance. A mean score is like the sine of the group's angle to
    the pole, and so fades at wide angles. It is therefore stretched from sine to chord, as in the
    likelihood ratio, and a negative mean cosine adds its squared standard score.
    """

    def __init__(self, ranking: Ranks, vectors: Floats, groups: list[Ints]) -> None:
        manifold, index = ranking.manifold, ranking.index
        table = ranking.carry(_moved(ranking))
        points = np.zeros_like(table)
        points[index] = ranking.frame.apply(vectors)
        # A diffuse point's moved image is the point itself, but for the lattice's coarseness.
        diffuse = np.repeat(np.less(ranking.resultants, CONCENTRATED), np.add(manifold.dims, 1))
        table = np.delete(np.where(diffuse, points, table), poles(manifold), axis=1)
        deviations = table[index].std(axis=0)
        varies = deviations > 1e-7
        table = (table - table[index].mean(axis=0))[:, varies] / deviations[varies]

        self._pairs = Pairs(table.shape[1], MOST_PAIRED)
        self._table = np.hstack([table, self._pairs.products(table), points])
        self._rows = [index[rows] for rows in groups]
        self._factor = _factors(manifold)[varies]
        self._manifold = manifold

        scores = Scores(table, index, {"location": table.shape[1]}).standardized()
        self._law = ChiSquare(scores.table.shape[1] * (len(groups) - 1))
        self._limit = self._law if _limit_holds(ranking, scores, groups) else None

    def test(self, resampling: Resampling) -> Outcome:
        """Calibrate the statistic; exactly, when the groups have one distribution."""
        cost = 4 * self._pairs.size**2
        return resampling.permute_groups(
            self._table, self._rows, self._statistic, extra_cost=cost, limit=self._limit
        )

    def is_shifted(self) -> bool:
        """Return whether the centres differ beyond doubt."""
        sums = GroupSums(self._table, self._rows)
        return self._law.sf(float(self._statistic(sums.observed, sums.sizes)[0])) < _SHIFTED

    def _statistic(self, sums: Floats, sizes: Ints) -> Floats:
        manifold = self._manifold
        resultants = sums[..., -manifold.width :] / sizes[:, None]
        lengths = np.sqrt(resultants**2 @ membership(np.add(manifold.dims, 1))) + 1e-3
        cosines = resultants[..., poles(manifold)]
        means, scatter = self._pairs.scatter(sums, sizes)
        means *= np.sqrt(2 / (1 + np.maximum(cosines / lengths, 0)))[..., self._factor]
        prior = _PRIOR_ROWS * (self._pairs.size + 1)
        precision = np.linalg.inv(self._pairs.matrices(scatter) + prior * np.eye(self._pairs.size))
        precision *= (sizes * (sizes - 1 + prior))[:, None, None]
        slopes = lengths[..., self._factor]
        pulls = np.einsum("bgij,bgj->bgi", precision, means)
        pull = np.einsum("bgi,bgi->bi", slopes, pulls)
        information = np.einsum("bgi,bgij,bgj->bij", slopes, precision, slopes)
        error = np.linalg.solve(information, pull[..., None])[..., 0]
        wald = np.einsum("bgi,bgi->b", means, pulls) - np.einsum("bi,bi->b", pull, error)
        variances = (np.maximum(1 - lengths**2, 0) + 1 / sizes[:, None]) / np.add(manifold.dims, 1)
        away = np.minimum(cosines, 0) ** 2 / variances
        return np.maximum(wald, 0) + away.sum(axis=2) @ sizes


class Scatter:
    """A test that the groups' scores have one spread, or one shape, about their own means.

    The scores are points of the space. Spread is each factor's trace of their covariance, 1 − R²,
    which turning a group does not change. Shape is the covariance across the poles, when every
    factor of every group is scaled to the pooled trace.
    """

    def __init__(self, against: str, ranking: Ranks, groups: list[Ints]) -> None:
        manifold, moved = ranking.manifold, _moved(ranking)
        values = np.hstack([np.delete(moved, poles(manifold), axis=1), moved[:, poles(manifold)]])
        values -= values.mean(axis=0)
        factors = np.append(_factors(manifold), np.arange(len(manifold.dims)))
        self._pairs = pairs = Pairs(manifold.width, min(manifold.dim, MOST_PAIRED))
        self._table = ranking.carry(np.hstack([values, pairs.products(values)]))
        self._rows = [ranking.index[rows] for rows in groups]
        self._rescale = against == "shape"

        # Traces and features are linear in the entries, so each is a matrix.
        units = pairs.matrices(np.eye(len(pairs.first)))
        counted = manifold.dim if self._rescale else manifold.width
        diagonals = units.diagonal(axis1=1, axis2=2)[:, :counted]
        traces = diagonals @ np.eye(len(manifold.dims))[factors[:counted]]
        leading = units[:, : pairs.block, : pairs.block]
        features = shape_features(manifold, leading) if self._rescale else traces
        products = self._table[:, pairs.size :]
        pooled = (products @ traces)[ranking.index].mean(axis=0)
        self._relative_spreads = (traces / np.maximum(pooled, 1e-12))[:, factors]
        scores = Scores(products @ features, ranking.index, {against: features.shape[1]})
        self._features = features @ scores.whitening()[1]
        law = ChiSquare(self._features.shape[1] * (len(groups) - 1))
        self._limit = law if _limit_holds(ranking, scores.standardized(), groups) else None
        self._key = None if ranking.tied else (against, manifold, ranking.concentrations(_MOST))

    def test(self, resampling: Resampling) -> Outcome:
        """Calibrate the statistic by permuting the scores."""
        return resampling.permute_groups(
            self._table, self._rows, self._statistic, key=self._key, limit=self._limit
        )

    def _statistic(self, sums: Floats, sizes: Ints) -> Floats:
        dfs = sizes - 1
        covariances = self._pairs.scatter(sums, sizes)[1] / dfs[:, None]
        if self._rescale:
            spreads = np.maximum(covariances @ self._relative_spreads, 1e-12)
            covariances /= np.sqrt(self._pairs.products(spreads))
        values = covariances @ self._features
        values -= (dfs @ values / dfs.sum())[:, None]
        return np.einsum("bgd,bgd,g->b", values, values, dfs)


def aligned(samples: Sequence[Points], rng: np.random.Generator) -> Floats:
    """Turn each sample by the least rotation that takes its centre to a common one.

    Rounded points are spread over their cells first, since turned lattices would not coincide.
    """
    manifold = samples[0].manifold
    groups = [spread(sample, rng).vectors for sample in samples]
    centers = [robust_center(manifold, vectors) for vectors in groups]
    common = manifold.normalize(np.array([len(vectors) for vectors in groups]) @ centers)
    frame = Frame(np.eye(manifold.width)).turned_to(manifold, common)
    return np.vstack(
        [
            frame.turned_to(manifold, frame.apply(center)).apply(vectors)
            for vectors, center in zip(groups, centers, strict=True)
        ]
    )


def robust_center(manifold: Manifold, vectors: Floats) -> Floats:
    """Return a mean direction in which points far beyond the median distance count for less."""
    center = manifold.normalize(vectors.mean(axis=0))
    columns = membership(np.add(manifold.dims, 1))
    for _ in range(4):
        squares = (vectors - center) ** 2 @ columns
        weights = (1e-30 + squares + 2 * np.median(squares, axis=0)) ** -0.5
        center = manifold.normalize(np.sum(weights @ columns.T * vectors, axis=0))
    return center


def _limit_holds(ranking: Ranks, scores: Scores, groups: list[Ints]) -> bool:
    """The limit laws of the named tests also need each group to have a clear mean direction."""
    directed = min(ranking.resultants) ** 2 * min(map(len, groups)) >= 8
    return directed and limit_holds(scores, groups)


def _moved(ranking: Ranks) -> Floats:
    manifold = ranking.manifold
    return fisher_quantiles(manifold, manifold.lattice(ranking.n), ranking.concentrations(_MOST))


def _factors(manifold: Manifold) -> Ints:
    """Return the factor that each tangent coordinate belongs to."""
    return np.repeat(np.arange(len(manifold.dims)), manifold.dims)
