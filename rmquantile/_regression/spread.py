"""How the spread about the centre grows or falls along the covariates."""

from dataclasses import dataclass

import numpy as np

from .._base import Bools, Floats, Ints, group_sums
from .pairs import Pairs
from .ruler import Ruler
from .trend import Trend

# Beyond this many spreads of a covariate, few rows could show that the growth goes on.
_FARTHEST = 3.0
# Coefficients are shrunk by the share of their χ² that this much for each of them explains.
# A square needs more, since it does most where rows are fewest.
_CHANCE, _BENT = 2.0, 5.0
# That a class has the common spread weighs as so many rows, since a few say little about theirs.
_CLASS_PRIOR = 10.0
# One covariate among p needs a χ² that is larger by this times log p.
_SEARCHED = 1.5
# The log of the factor stays within this: a thousandfold either way.
_MOST_CHANGE = 7.0
# Each sweep is a Newton step, of at most 1 in the log, for each covariate in turn.
_SWEEPS, _SETTLED = 12, 0.01


@dataclass(frozen=True, eq=False)
class Spread:
    """A factor exp(coefficients · features), which is 1 at the middle of the covariates.

    The features are the covariates, and the squares of real ones. The rest is left to the weights.
    """

    ruler: Ruler
    coefficients: Floats

    @classmethod
    def none(cls, ruler: Ruler) -> "Spread":
        """Return the spread that is the same everywhere."""
        return cls(ruler, np.zeros(1 + len(_owners(ruler))))

    @classmethod
    def of(cls, trend: Trend) -> "Spread":
        """Fit by Huber's equations: a capped distance / factor has one mean everywhere."""
        pairs = trend.pairs
        # Each factor counts in its own median, so that all of them show the change.
        parts = pairs.manifold.factor_distances(trend.held_out_centers, pairs.y)
        parts *= np.sqrt(pairs.manifold.dims) / (np.median(parts, axis=0) + 1e-9)
        distances = np.linalg.norm(parts, axis=1) / trend.held_out_scatter
        ruler, features = pairs.ruler, _features(pairs.ruler, pairs.places)
        middle = features.mean(axis=0)
        features, slopes, tilts = features - middle, np.zeros(len(middle)), np.eye(len(middle))
        owners, linear = _owners(ruler), np.arange(len(middle)) < ruler.widths.sum()
        for square in np.flatnonzero(~linear):
            # A square should hold nothing of its own covariate, since each is shrunk alone.
            own = np.argmax(owners == owners[square])
            tilts[own, square] = -np.linalg.lstsq(features[:, [own]], features[:, square])[0][0]
        features = features @ tilts
        blocks = [
            (linear & (owners == k), _CHANCE, _CLASS_PRIOR * is_class)
            for k, is_class in enumerate(ruler.discrete)
        ]
        blocks += [(np.arange(len(middle)) == k, _BENT, 0) for k in np.flatnonzero(~linear)]
        for _ in range(_SWEEPS):
            before = slopes.copy()
            for columns, *rules in blocks:
                ratios = distances * np.exp(-features @ slopes)
                slopes[columns] = _step(
                    pairs, features[:, columns], slopes[columns], ratios, *rules
                )
            if np.abs(slopes - before).max() < _SETTLED:
                break
        slopes = tilts @ slopes
        return cls(ruler, np.append(-middle @ slopes, slopes))

    @property
    def covariates(self) -> Bools:
        """Whether it changes along each covariate."""
        return np.bincount(_owners(self.ruler), self.coefficients[1:] != 0) > 0

    def __call__(self, places: Floats) -> Floats:
        """Return the factor at each place."""
        slopes = self.coefficients[1:]
        if not slopes.any():
            return np.ones(len(places))
        logs = self.coefficients[0] + _features(self.ruler, places) @ slopes
        return np.exp(logs.clip(-_MOST_CHANGE, _MOST_CHANGE))

    def without(self, covariate: int, places: Floats) -> "Spread":
        """Return the spread that ignores one covariate, and is on average the same at `places`."""
        lost = self.coefficients[1:] * (_owners(self.ruler) == covariate)
        shift = _features(self.ruler, places).mean(axis=0) @ lost
        return Spread(self.ruler, self.coefficients + np.append(shift, -lost))


def _features(ruler: Ruler, places: Floats) -> Floats:
    linear = ruler.embed(places, ruler.spreads).clip(-_FARTHEST, _FARTHEST)
    return np.hstack([linear, linear[:, _squared(ruler)] ** 2])


def _squared(ruler: Ruler) -> Bools:
    return ((ruler.widths == 1) & ~ruler.discrete)[ruler.manifold.embedded_factors]


def _owners(ruler: Ruler) -> Ints:
    """Return the covariate of each feature."""
    owners = ruler.manifold.embedded_factors
    return np.append(owners, owners[_squared(ruler)])


def _step(
    pairs: Pairs, features: Floats, slopes: Floats, ratios: Floats, chance: float, prior: float
) -> Floats:
    """Return one covariate's slopes after a Newton step, shrunk towards zero.

    A normal law seldom passes the cap, and a stray counts as if it lay there.
    """
    cap = (1 + 1.5 / pairs.manifold.dim**0.5) * np.median(ratios)
    scores, gain = np.minimum(ratios, cap), np.mean(ratios * (ratios < cap))
    sizes, axes = np.linalg.eigh(features.T @ features)
    kept = sizes > 1e-9 * len(features)
    if not (gain > 0 and kept.any()):
        return np.zeros_like(slopes)
    # In these coordinates, independent rows give each coefficient the variance of a score.
    basis = axes[:, kept] / (sizes[kept] + prior) ** 0.5
    whitened, scores = features @ basis, (scores - scores.mean()) / gain
    step = basis @ (whitened.T @ scores - prior * basis.T @ slopes)
    slopes = slopes + step / max(np.abs(step).max(), 1)
    shared = np.sum(group_sums(pairs.units, scores, whitened) ** 2)
    chance += _SEARCHED * np.log(len(pairs.ruler.widths)) / kept.sum()
    chance *= max(kept.sum() * scores.var(), shared)
    return slopes * max(1 - chance / (np.sum((features @ slopes) ** 2) + 1e-300), 0)
