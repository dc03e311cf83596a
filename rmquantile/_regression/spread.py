"""How the spread about the centre grows or falls along the covariates."""

from dataclasses import dataclass

import numpy as np

from .._base import Bools, Floats, group_sums
from .pairs import Pairs
from .ruler import Ruler
from .trend import Trend

# Beyond this many spreads of a covariate, few rows could show that the growth goes on.
_FARTHEST = 3.0
# Coefficients are shrunk by the share of their χ² that this much for each of them explains.
_CHANCE = 2.0
# One covariate among p needs a χ² that is larger by this times log p.
_SEARCHED = 1.5
# The log of the factor stays within this: a thousandfold either way.
_MOST_CHANGE = 7.0
# Each sweep is a Newton step, of at most 1 in the log, for each covariate in turn.
_SWEEPS, _SETTLED = 12, 0.01


@dataclass(frozen=True, eq=False)
class Spread:
    """A factor exp(coefficients · features), which is 1 at the middle of the covariates.

    What is not log-linear about the spread is left to the weights.
    """

    ruler: Ruler
    coefficients: Floats

    @classmethod
    def none(cls, ruler: Ruler) -> "Spread":
        """Return the spread that is the same everywhere."""
        return cls(ruler, np.zeros(1 + ruler.widths.sum()))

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
        features, slopes = features - middle, np.zeros(len(middle))
        blocks = [ruler.manifold.embedded_factors == k for k in range(len(ruler.widths))]
        for _ in range(_SWEEPS):
            before = slopes.copy()
            for columns in blocks:
                ratios = distances * np.exp(-features @ slopes)
                slopes[columns] = _step(pairs, features[:, columns], slopes[columns], ratios)
            if np.abs(slopes - before).max() < _SETTLED:
                break
        return cls(ruler, np.append(-middle @ slopes, slopes))

    @property
    def covariates(self) -> Bools:
        """Whether it changes along each covariate."""
        return np.bincount(self.ruler.manifold.embedded_factors, self.coefficients[1:] != 0) > 0

    def __call__(self, places: Floats) -> Floats:
        """Return the factor at each place."""
        slopes = self.coefficients[1:]
        if not slopes.any():
            return np.ones(len(places))
        logs = self.coefficients[0] + _features(self.ruler, places) @ slopes
        return np.exp(logs.clip(-_MOST_CHANGE, _MOST_CHANGE))

    def without(self, covariate: int, places: Floats) -> "Spread":
        """Return the spread that ignores one covariate, and is on average the same at `places`."""
        lost = self.coefficients[1:] * (self.ruler.manifold.embedded_factors == covariate)
        shift = _features(self.ruler, places).mean(axis=0) @ lost
        return Spread(self.ruler, self.coefficients + np.append(shift, -lost))


def _features(ruler: Ruler, places: Floats) -> Floats:
    return ruler.embed(places, ruler.spreads).clip(-_FARTHEST, _FARTHEST)


def _step(pairs: Pairs, features: Floats, slopes: Floats, ratios: Floats) -> Floats:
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
    basis = axes[:, kept] / sizes[kept] ** 0.5
    whitened, scores = features @ basis, (scores - scores.mean()) / gain
    step = basis @ (whitened.T @ scores)
    slopes = slopes + step / max(np.abs(step).max(), 1)
    shared = np.sum(group_sums(pairs.units, scores, whitened) ** 2)
    chance = max(kept.sum() * scores.var(), shared)
    chance *= _CHANCE + _SEARCHED * np.log(len(pairs.ruler.widths)) / kept.sum()
    return slopes * max(1 - chance / (np.sum((features @ slopes) ** 2) + 1e-300), 0)
