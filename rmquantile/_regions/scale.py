"""Turning scores into probabilities."""

import numpy as np

from .._base import Floats, weighted_quantiles

# They are evenly spread on the logistic scale, and more of them change no level by a point.
_KNOTS = 81
# A level's logit passes that of the last knot by less than this, so that it never rounds to 1.
_LONGEST_TAIL = 20


def logit(p: Floats) -> Floats:
    """Return log(p / (1 − p)), which stays finite at 0 and 1."""
    return np.log((p + 1e-100) / (1 - p + 1e-16))


class ProbabilityScale:
    """An increasing, continuous map that takes the i-th smallest of n scores to i / (n + 1).

    Its logit is linear between the knots, and has the slope `rate` outside them. The largest score
    may be a stray's, so on the way to it the scores' density falls as exp(−rate · score), and the
    level makes almost all of its last step early. The `ignored` largest scores get no knot.
    """

    def __init__(
        self, scores: Floats, weights: Floats, size: float, rate: float, ignored: int = 0
    ) -> None:
        n, self._rate = max(round(size), 2), rate
        ranks = np.round((n + 1) / (1 + float(n) ** np.linspace(1, -1, _KNOTS)))
        ranks = np.unique(ranks.clip(1, max(n - ignored, 1)))
        self.levels = ranks / (n + 1)
        # The slope keeps the knots apart where scores are tied.
        self.knots = weighted_quantiles(scores, weights, (ranks - 0.5) / n) + 1e-6 * self.levels

    def __call__(self, scores: Floats) -> Floats:
        """Return the levels."""
        logits, last = self.logits(scores), logit(self.levels[-1])
        beyond = (logits - last).clip(0)
        logits = np.minimum(logits, last) + _LONGEST_TAIL * beyond / (beyond + _LONGEST_TAIL)
        return np.exp(-np.logaddexp(0, -logits))

    def logits(self, scores: Floats) -> Floats:
        """Return the logits of the levels, continued by straight lines at both ends."""
        x, knots, logits = self._rate * scores, self._rate * self.knots, logit(self.levels)
        inner = x.clip(knots[0], knots[-1])
        if len(knots) > 1:
            before, gap = knots[-2], knots[-1] - knots[-2] + 1e-100
            hurried = before + gap * np.expm1(-(inner - before).clip(0)) / np.expm1(-gap)
            return np.interp(np.where(inner > before, hurried, inner), knots, logits) + (x - inner)
        return logits[0] + (x - inner)
