"""How the spread about the centre grows or falls along the covariates."""

from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from .._base import Bools, Floats, Ints, group_sums
from .pairs import Pairs
from .ruler import Ruler

# Beyond this many spreads of a covariate, few rows could show that the growth goes on.
_FARTHEST = 3.0
# A term is shrunk by the share of its χ² that this much for each coefficient explains. One
# covariate among p needs more, by the second number times log p.
_CHANCE, _SEARCHED = 2.0, 1.5
# That a class has the common spread weighs as so many rows, since a few say little about theirs.
_CLASS_PRIOR = 10.0
# The log of the factor stays within this: a thousandfold either way.
_MOST_CHANGE = 7.0
# Each sweep is a Newton step for each covariate in turn.
_SWEEPS, _SETTLED = 12, 0.02
# A curve is known at so many even places, which resolve its sharpest shape.
_KNOTS = 129
# The prior chances of an exponential, of a power, of a dip or a bump, and of a step.
_PRIORS = (0.4, 0.45, 0.1, 0.05)


@dataclass(frozen=True, eq=False)
class Spread:
    """A factor whose log is a sum of terms, one for each covariate and each with a mean of 0.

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

    @classmethod
    def of(cls, pairs: Pairs, distances: Floats) -> "Spread":
        """Fit by Huber's equations: a capped distance / factor has one mean everywhere."""
        ruler, count = pairs.ruler, len(pairs.ruler.widths)
        columns = [_columns(ruler, pairs.places, k) for k in range(count)]
        fitters = [
            _Curve(x[:, 0]) if ruler.continuous[k] else _Plane(x, _CLASS_PRIOR * ruler.discrete[k])
            for k, x in enumerate(columns)
        ]
        terms, logs = list(cls.none(ruler).terms), np.zeros((count, len(pairs)))
        scores = _scores(distances, pairs.manifold.dim)
        for _ in range(_SWEEPS):
            before = logs.copy()
            for k, fitter in enumerate(fitters):
                terms[k], fitted = fitter(logs[k], scores, pairs.units, _SEARCHED * np.log(count))
                if fitted.any() or logs[k].any():
                    logs[k] = fitted
                    scores = _scores(distances * np.exp(-logs.sum(axis=0)), pairs.manifold.dim)
            if np.abs(logs - before).max() < _SETTLED:
                break
        return cls(ruler, tuple(terms))

    def with_coefficients(self, coefficients: Floats) -> "Spread":
        """Return the spread whose terms, end to end, are these numbers."""
        ends = np.cumsum([len(term) for term in self.terms])
        return replace(self, terms=tuple(np.split(coefficients, ends[:-1])))

    @property
    def covariates(self) -> Bools:
        """Whether it changes along each covariate."""
        return np.array([term.any() for term in self.terms])

    def __call__(self, places: Floats) -> Floats:
        """Return the factor at each place."""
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


def _columns(ruler: Ruler, places: Floats, covariate: int) -> Floats:
    return ruler.embed(places, ruler.alone(covariate)).clip(-_FARTHEST, _FARTHEST)


def _scores(ratios: Floats, dim: int) -> Floats:
    """Return by how much each row asks the log of its factor to grow.

    A normal law seldom passes the cap, and a stray counts as if it lay there.
    """
    cap = (1 + 1.5 / dim**0.5) * np.median(ratios)
    capped, gain = np.minimum(ratios, cap), np.mean(ratios * (ratios < cap))
    return (capped - capped.mean()) / gain if gain > 0 else 0 * ratios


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
        shapes = _shapes()[0] - (_shapes()[0] @ counts / len(x))[:, None]
        self._shapes = shapes / np.sqrt(shapes**2 @ counts + 1e-9)[:, None]

    def __call__(
        self, logs: Floats, scores: Floats, units: Ints, searched: float
    ) -> tuple[Floats, Floats]:
        """Return the term after a Newton step from `logs`, and its value at each row."""
        sizes = self._shapes @ np.bincount(self._knots, logs + scores, _KNOTS)
        likeliest = self._shapes[np.argmax(sizes**2), self._knots, None]
        squares = sizes**2 / _variance(scores, units, likeliest)
        chances = _shapes()[1] * np.exp((squares - squares.max()) / 2)
        # This is the χ² of one shape that would be as strong evidence as all of them are.
        evidence = squares.max() + 2 * np.log(chances.sum())
        if evidence <= _CHANCE + searched:
            return np.zeros(2 + _KNOTS), 0 * logs
        curve = chances / chances.sum() * sizes @ self._shapes
        curve *= 1 - (_CHANCE + searched) / evidence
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
