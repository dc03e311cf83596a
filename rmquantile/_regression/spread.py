"""How the spread about the centre grows or falls along the covariates."""

from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from .._base import Bools, Floats, Ints, group_sums, inverse_permutation
from .local import nearest_fifth, stray_distance
from .pairs import Pairs
from .ruler import Ruler

# Beyond this many spreads of a covariate, few rows could show that the growth goes on.
_FARTHEST = 3.0
# A term is shrunk by the share of its χ² that this much for each coefficient explains. One
# covariate among p needs more, by the second number times log p.
_CHANCE, _SEARCHED = 2.0, 1.5
# That a class has the common spread weighs as so many rows, since a few say little about theirs.
_CLASS_PRIOR = 10.0
# The log of a spread stays within this: a thousandfold either way.
_MOST_CHANGE = 7.0
# Each sweep is a Newton step for each covariate in turn.
_SWEEPS, _SETTLED = 12, 0.02
# Strays are sought in groups of at least so many rows. A fit is repeated without them, at most so
# often in all, unless they are under this share of the rows.
_GROUP, _ROUNDS, _FEW_STRAYS = 24, 3, 0.01
# A curve is known at so many even places, which resolve its sharpest shape.
_KNOTS = 129
# The prior chances of an exponential, of a power, of a dip or a bump, and of a step.
_PRIORS = (0.4, 0.45, 0.1, 0.05)


@dataclass(frozen=True, eq=False)
class Spread:
    """A ratio whose log is a sum of terms, one for each covariate and each with a mean of 0.

    A real covariate's term is a curve: its two ends, and then its values at even places between
    them. Any other's is linear: an intercept, and then a slope for each column.
    """

    ruler: Ruler
    terms: tuple[Floats, ...]

    @classmethod
    def none(cls, ruler: Ruler) -> "Spread":
        """Return the spread that is the same everywhere."""
        sizes = np.where(ruler.continuous, 2 + _KNOTS, 1 + ruler.widths)
        return cls(ruler, tuple(map(np.zeros, sizes)))

    @property
    def coefficients(self) -> Floats:
        """The terms, end to end."""
        return np.concatenate(self.terms)

    def with_coefficients(self, coefficients: Floats) -> "Spread":
        """Return the spread that has these instead."""
        ends = np.cumsum([len(term) for term in self.terms])
        return replace(self, terms=tuple(np.split(coefficients, ends[:-1])))

    @property
    def covariates(self) -> Bools:
        """Whether it changes along each covariate."""
        return np.array([term.any() for term in self.terms])

    def __call__(self, places: Floats) -> Floats:
        """Return the ratio at each place."""
        logs = np.zeros(len(places))
        for k in np.flatnonzero(self.covariates).tolist():
            x, term = _columns(self.ruler, places, k), self.terms[k]
            if self.ruler.continuous[k]:
                logs += np.interp(x[:, 0], np.linspace(term[0], term[1], _KNOTS), term[2:])
            else:
                logs += term[0] + x @ term[1:]
        return np.exp(logs.clip(-_MOST_CHANGE, _MOST_CHANGE))

    def without(self, covariate: int) -> "Spread":
        """Return the spread that ignores one covariate."""
        return replace(self, terms=tuple(t * (k != covariate) for k, t in enumerate(self.terms)))


class SpreadFitter:
    """Fits spreads at the places of some pairs.

    The covariates that are `known` to move the centre were not searched for among idle ones.
    """

    def __init__(self, pairs: Pairs, known: Bools) -> None:
        self._candidates = np.where(known, 1, len(known))
        self._ruler, self._units, ruler = pairs.ruler, pairs.units, pairs.ruler
        columns = (_columns(ruler, pairs.places, k) for k in range(len(ruler.widths)))
        self._terms = [
            _Curve(x[:, 0]) if ruler.continuous[k] else _Plane(x, _CLASS_PRIOR * ruler.discrete[k])
            for k, x in enumerate(columns)
        ]

    def __call__(self, distances: Floats, dim: int, among: int = 1) -> Spread:
        """Solve Huber's equations on the rows that are no strays.

        Strays that grow more frequent along a covariate would pass for a growing spread. But they
        can be told from it only once a fit has shown which rows to compare. The distances are in
        `dim` dimensions, and this is one `among` so many such fits.
        """
        kept = np.ones(len(distances), dtype=bool)
        searched = _SEARCHED * np.log(among * self._candidates)
        for _ in range(_ROUNDS):
            spread, logs = self._solved(distances, kept, dim, searched)
            strays = kept & (logs.any() and _strays(distances, logs, dim))
            if strays.mean() < _FEW_STRAYS:
                break
            kept &= ~strays
        return spread

    def _solved(
        self, distances: Floats, kept: Bools, dim: int, searched: Floats
    ) -> tuple[Spread, Floats]:
        """Return the spread over which capped distances have one mean everywhere, and its logs."""
        terms = list(Spread.none(self._ruler).terms)
        logs, scores = np.zeros((len(terms), len(distances))), _scores(distances, kept, dim)
        for _ in range(_SWEEPS):
            before = logs.copy()
            for k, step in enumerate(self._terms):
                terms[k], fitted = step(logs[k], scores, self._units, searched[k])
                if fitted.any() or logs[k].any():
                    logs[k] = fitted
                    scores = _scores(distances * np.exp(-logs.sum(axis=0)), kept, dim)
            if np.abs(logs - before).max() < _SETTLED:
                break
        return Spread(self._ruler, tuple(terms)), logs.sum(axis=0)


def _strays(distances: Floats, logs: Floats, dim: int) -> Bools:
    """Return the strays among all rows that also are strays among those of like spread.

    The scale of such a group is that of its nearest fifth, so that most of it may be strays.
    """
    n, ratios = len(distances), distances * np.exp(-logs)
    count = max(n // max(_GROUP, round(n**0.5)), 1)
    groups = inverse_permutation(np.argsort(logs.round(9), kind="stable")) * count // n
    sizes = np.bincount(groups)
    near = ratios[np.lexsort((ratios, groups))[sizes.cumsum() - sizes + sizes // 5]]
    limits = stray_distance(1, dim) * near / nearest_fifth(dim)
    return (ratios > limits[groups]) & (distances > stray_distance(np.median(distances), dim))


def _columns(ruler: Ruler, places: Floats, covariate: int) -> Floats:
    return ruler.embed(places, ruler.alone(covariate)).clip(-_FARTHEST, _FARTHEST)


def _scores(ratios: Floats, kept: Bools, dim: int) -> Floats:
    """Return by how much each row asks the log of its spread to grow.

    A normal law seldom passes the cap, and a row beyond it counts as if it lay there.
    """
    cap = (1 + 1.5 / dim**0.5) * np.median(ratios[kept])
    capped, gain = np.minimum(ratios, cap), np.mean(ratios * (ratios < cap), where=kept)
    return kept * (capped - capped.mean(where=kept)) / gain if gain > 0 else 0 * ratios


def _variance(scores: Floats, units: Ints, whitened: Floats) -> float:
    """Return that of the scores' products with orthonormal columns; more if a unit's rows agree."""
    shared = np.sum(group_sums(units, scores, whitened) ** 2) / max(whitened.shape[1], 1)
    return max(scores.var(), shared, 1e-12)


class _Plane:
    """Fits a term that is linear in some columns, with a `prior` weight in rows on no slope."""

    def __init__(self, x: Floats, prior: float) -> None:
        self._middle = x.mean(axis=0)
        self._x = x - self._middle
        sizes, axes = np.linalg.eigh(self._x.T @ self._x)
        kept = sizes > 1e-9 * len(x)
        self._basis = axes[:, kept] / (sizes[kept] + prior) ** 0.5

    def __call__(
        self, logs: Floats, scores: Floats, units: Ints, searched: float
    ) -> tuple[Floats, Floats]:
        """Return the term after a Newton step from `logs`, and its value at each row."""
        whitened = self._x @ self._basis
        slopes = self._basis @ (whitened.T @ (logs + scores))
        chance = (_CHANCE * whitened.shape[1] + searched) * _variance(scores, units, whitened)
        slopes *= max(1 - chance / (np.sum((self._x @ slopes) ** 2) + 1e-300), 0)
        return np.append(-self._middle @ slopes, slopes), self._x @ slopes


class _Curve:
    """Fits each of the `_shapes` alone, and averages them by their posterior chances."""

    def __init__(self, x: Floats) -> None:
        self._ends = x.min(), x.max()
        self._knots = np.rint((x - x.min()) / (np.ptp(x) or 1) * (_KNOTS - 1)).astype(np.int64)
        counts = np.bincount(self._knots, minlength=_KNOTS)
        # Less these means and over these norms, the shapes have a mean of 0 and a length of 1.
        sums, squares = _shapes()[0] @ counts, _shapes()[0] ** 2 @ counts
        self._means = sums / len(x)
        self._norms = np.sqrt((squares - sums * self._means).clip(0) + 1e-9)

    def __call__(
        self, logs: Floats, scores: Floats, units: Ints, searched: float
    ) -> tuple[Floats, Floats]:
        """Return the term after a Newton step from `logs`, and its value at each row."""
        (shapes, priors), flat = _shapes(), (np.zeros(2 + _KNOTS), 0 * logs)
        totals = np.bincount(self._knots, logs + scores, _KNOTS)
        sizes = (shapes @ totals - self._means * totals.sum()) / self._norms
        best = np.argmax(sizes**2)
        # The evidence below is at most this χ², which settles most idle covariates.
        if sizes[best] ** 2 * len(scores) <= (_CHANCE + searched) * (scores @ scores):
            return flat
        likeliest = (shapes[best, self._knots, None] - self._means[best]) / self._norms[best]
        squares = sizes**2 / _variance(scores, units, likeliest)
        chances = priors * np.exp((squares - squares.max()) / 2)
        # This is the χ² of one shape that would be as strong evidence as all of them are.
        evidence = squares.max() + 2 * np.log(chances.sum())
        if evidence <= _CHANCE + searched:
            return flat
        parts = chances / chances.sum() * sizes / self._norms
        # Shrinking by the share itself would halve a growth that is clear at three sd.
        kept = 1 - ((_CHANCE + searched) / evidence) ** 2
        curve = (parts @ shapes - parts @ self._means) * kept
        return np.append(self._ends, curve), curve[self._knots]


@cache
def _shapes() -> tuple[Floats, Floats]:
    """Return shapes of the log spread along t in [0, 1], and their prior chances.

    Beside t itself they are log |t − z|, so the spread is a power of the distance from z. With z
    beyond an end, that covers any straight line and its root. With z above the range it is a dip
    or a bump, and the angle of t − z is a step.
    """
    t, gaps = np.linspace(0, 1, _KNOTS), 0.5 ** np.arange(8)
    beyond = np.log(np.abs(t - np.append(-gaps, 1 + gaps)[:, None]))
    # The nearer z is to the range, the more places it needs. Each height is as likely as another.
    above = [np.log(t - (np.arange(0, 1, h / 2) + 1j * h)[:, None]) for h in gaps[2:7:2]]
    kinds = [[t[None]], [beyond], [z.real for z in above], [z.imag for z in above]]
    chances = [
        np.full(len(shapes), prior / len(kind) / len(shapes))
        for kind, prior in zip(kinds, _PRIORS, strict=True)
        for shapes in kind
    ]
    return np.vstack([shapes for kind in kinds for shapes in kind]), np.concatenate(chances)
