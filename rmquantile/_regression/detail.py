"""Refusing cycles that are finer than a trend can follow."""

from functools import cache

import numpy as np

from .._base import Floats, Ints, Message, group_sums
from .._geometry import Manifold, frechet_mean
from .pairs import Pairs, column_scales

# A cycle makes the residuals' correlation fall below minus this, and then rise above it. Rows that
# merely depend on their neighbours do not. It must also be so many standard errors.
_CORRELATION, _ERRORS = 0.15, 4.5
# Lags go up to so many usual gaps, or this share of the values: a longer cycle is followed.
_LAGS, _SHARE_OF_VALUES = 32, 0.002
# A cycle with under this share of the responses' variance is a ripple, such as any fit leaves.
_RIPPLE = 0.01
# A trend follows a cycle if it leaves under this share of its variance: half of its height.
_LOST = 0.25
# A stretch of so many usual gaps is looked at, in so many principal directions of so many rows.
_LONGEST, _DIRECTIONS, _ROWS = 1 << 17, 3, 5000
# Residuals count as at most so many times their median length, so that strays hide no cycle.
_CAP = 3.0


def check_detail(pairs: Pairs, residuals: Pairs, names: tuple[str, ...]) -> None:
    """Raise if the residuals still run in cycles along a real covariate."""
    covariates = pairs.ruler.manifold
    scaled = cache(lambda: _scaled(pairs, residuals))
    offsets = cache(lambda: _offsets(pairs.manifold, scaled()[1]))
    for column in covariates.real_columns:
        rows, steps, lags = _stretch(pairs.places[:, column])
        variance, lag = _cycle(steps, offsets()[rows], lags) if len(rows) > _LAGS else (0, 0)
        if not variance:
            continue
        y, left = (vectors[rows] for vectors in scaled())
        if _is_lost(pairs.manifold, y, left, steps, lag, variance):
            raise ValueError(
                Message(
                    "The response runs in cycles along {name} that are too fine to follow: the "
                    "limit is about 2,000 cycles, with ten rows in each. Add the cycle's phase as "
                    "a direction, or whatever else repeats, to the covariates; or pass trend=False "
                    "to average over it.",
                    name=names[covariates.column_factors[column]],
                )
            )


def _stretch(values: Floats) -> tuple[Ints, Ints, int]:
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


def _scaled(pairs: Pairs, residuals: Pairs) -> tuple[Floats, Floats]:
    scale = column_scales(pairs.manifold, pairs.thinned(_ROWS).y)
    return pairs.y / scale, residuals.y / scale


def _offsets(manifold: Manifold, y: Floats) -> Floats:
    """Return capped tangents from the mean, in their principal directions."""
    every = len(y) // _ROWS + 1
    tangents = manifold.log(frechet_mean(manifold, y[::every]), y)
    lengths = np.linalg.norm(tangents, axis=1, keepdims=True) + 1e-300
    tangents *= np.minimum(_CAP * np.median(lengths) / lengths, 1)
    axes = np.linalg.eigh(tangents[::every].T @ tangents[::every])[1]
    return tangents @ axes[:, -_DIRECTIONS:]


def _cycle(steps: Ints, offsets: Floats, lags: int) -> tuple[float, int]:
    """Return the variance of a cycle in the offsets, or 0, and the lag of its first trough."""
    from scipy.fft import irfft, next_fast_len, rfft

    offsets = offsets - offsets.mean(axis=0)
    ones, size = np.ones(len(steps)), next_fast_len(steps[-1] + lags + 1, real=True)
    counts = group_sums(steps, ones)
    series = np.column_stack([counts > 0, counts, group_sums(steps, ones, offsets)])
    products = irfft(np.abs(rfft(series, size, axis=0)) ** 2, size, axis=0)[1 : lags + 1]
    places, rows = np.maximum(products[:, :2].T, 1)
    variance = np.sum(offsets**2) / len(steps)
    covariances = products[:, 2:].sum(axis=1) / rows
    covariances[
        np.abs(covariances) < variance * np.maximum(_CORRELATION, _ERRORS / places**0.5)
    ] = 0
    troughs = np.minimum.accumulate(covariances)
    lag = int(np.argmax((troughs < 0) & (np.diff(covariances, append=np.inf) > 0))) + 1
    # Rows that take turns, two or three at a time, are a mixture rather than a curve.
    return float(np.minimum(-troughs, covariances).max().clip(0)) * (covariances[0] >= 0), lag


def _is_lost(
    manifold: Manifold, y: Floats, residuals: Floats, steps: Ints, lag: int, variance: float
) -> bool:
    """Return whether a cycle of this variance is no ripple, and most of the responses' own cycle.

    A cycle of variance V adds 2V to the mean cost between rows that are half of it apart.
    """
    later = np.searchsorted(steps, steps + lag).clip(max=len(steps) - 1)
    rows = np.flatnonzero(steps[later] == steps + lag)
    before, after = (manifold.cost(z[rows], z[later[rows]]).mean() for z in (y, residuals))
    whole = np.sum(_offsets(manifold, y) ** 2) / len(y)
    return bool(variance > max(_RIPPLE * whole, _LOST * (variance + (before - after) / 2)))
