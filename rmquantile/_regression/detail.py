"""Refusing cycles that are finer than a trend can follow."""

from functools import cache

import numpy as np

from .._base import Floats, Message, group_sums
from .._geometry import frechet_mean
from .._ranking import find_frame
from .pairs import Pairs

# A cycle makes the residuals' correlation fall below minus this, and then rise above it. Rows that
# merely depend on their neighbours do not. It must also be so many standard errors.
_CORRELATION, _ERRORS = 0.15, 4.5
# Lags go up to so many usual gaps, or this share of the values: a longer cycle is followed.
_LAGS, _SHARE_OF_VALUES = 32, 0.002
# A cycle with under this share of the responses' variance is a ripple, such as any fit leaves.
_RIPPLE = 0.01
# A stretch of so many usual gaps is looked at, in so many principal directions of so many rows.
_LONGEST, _DIRECTIONS, _ROWS = 1 << 17, 3, 5000
# Residuals count as at most so many times their median length, so that strays hide no cycle.
_CAP = 3.0


def check_detail(pairs: Pairs, residuals: Pairs, names: tuple[str, ...]) -> None:
    """Raise if the residuals still run in cycles along a real covariate."""
    covariates, left = pairs.ruler.manifold, cache(lambda: _offsets(pairs, residuals.y))
    for column in covariates.real_columns:
        rows, steps, lags = _stretch(pairs.places[:, column])
        swing = _swing(steps, left()[rows], lags) if len(rows) > _LAGS else 0
        if swing and swing * np.sum(left() ** 2) > _RIPPLE * np.sum(_offsets(pairs, pairs.y) ** 2):
            raise ValueError(
                Message(
                    "The response runs in cycles along {name} that are too fine to follow: the "
                    "limit is about 2,000 cycles, with a dozen rows in each. Give the phase of the "
                    "cycle as a direction among the covariates, or pass trend=False to average "
                    "over it.",
                    name=names[covariates.column_factors[column]],
                )
            )


def _stretch(values: Floats) -> tuple[np.ndarray, np.ndarray, int]:
    """Return rows from the middle of the values, their places in usual gaps, and the last lag."""
    order = np.argsort(values, kind="stable")
    gaps = np.diff(values[order])
    if (count := np.count_nonzero(gaps)) < _LAGS:
        return order[:0], order[:0], 0
    lags = max(_LAGS, round(count * _SHARE_OF_VALUES))
    places = np.append(0, np.minimum(gaps / np.median(gaps[gaps > 0]), lags + 1).cumsum())
    steps = np.round(places - places[len(places) // 2]).astype(np.int64)
    inside = np.abs(steps) < _LONGEST // 2
    return order[inside], steps[inside] - steps[inside][0], lags


def _offsets(pairs: Pairs, y: Floats) -> Floats:
    """Return capped tangents from the mean, in their principal directions."""
    manifold, every = pairs.manifold, len(y) // _ROWS + 1
    if manifold.real_columns.size:
        y = y / find_frame(manifold, pairs.thinned(_ROWS).y).scale
    tangents = manifold.log(frechet_mean(manifold, y[::every]), y)
    lengths = np.linalg.norm(tangents, axis=1, keepdims=True) + 1e-300
    tangents *= np.minimum(_CAP * np.median(lengths) / lengths, 1)
    axes = np.linalg.eigh(tangents[::every].T @ tangents[::every])[1]
    return tangents @ axes[:, -_DIRECTIONS:]


def _swing(steps: np.ndarray, offsets: Floats, lags: int) -> float:
    """Return how far the correlation falls below zero and then rises above it; 0 if by chance."""
    from scipy.fft import irfft, next_fast_len, rfft

    offsets = offsets - offsets.mean(axis=0)
    ones, size = np.ones(len(steps)), next_fast_len(steps[-1] + lags + 1, real=True)
    counts = group_sums(steps, ones)
    series = np.column_stack([counts > 0, counts, group_sums(steps, ones, offsets)])
    products = irfft(np.abs(rfft(series, size, axis=0)) ** 2, size, axis=0)[1 : lags + 1]
    places, rows = np.maximum(products[:, :2].T, 1)
    correlations = products[:, 2:].sum(axis=1) / rows / (np.sum(offsets**2) / len(steps) + 1e-300)
    correlations[np.abs(correlations) < np.maximum(_CORRELATION, _ERRORS / places**0.5)] = 0
    return float(np.minimum(-np.minimum.accumulate(correlations), correlations).max().clip(0))
