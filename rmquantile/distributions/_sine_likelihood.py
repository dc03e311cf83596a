"""The sine model's normalising constant, and the maximum of its likelihood.

For a given centre the model is an exponential family, with natural parameters (κ₁, κ₂, λ) and
statistics T = (cos a, cos b, sin a sin b). A sample enters only through nine moments. The
functions take many samples or parameters at once, one in each row.
"""

import numpy as np

from .._base import Floats, Message
from ._common import FitError

# Above this, the variance of a cosine is lost to rounding.
MAX_PARAMETER = 1e6
# A fit climbs from a lattice of centres, with this many in half a turn of each angle.
_STARTS = 5
# The marginal density of an angle is followed until it has fallen by e^-40.
_DECAY = 40
_MOST_STEPS = 500
# The places of T among the nine moments.
_T = ..., [0, 2, 1], [2, 0, 1]


def bessel_terms(r: Floats) -> tuple[Floats, Floats]:
    """Return log I₀(r) and I₁(r) / (r I₀(r)), for r ≥ 0."""
    from scipy.special import i0e, i1e

    r = np.maximum(r, 1e-100)
    scaled = i0e(r)
    return r + np.log(scaled), i1e(r) / (r * scaled)


def cumulants(natural: Floats) -> tuple[Floats, Floats, Floats]:
    """Return the log of the normalising integral, and the mean and covariance of T.

    Given a, the angle b is von Mises and integrates in closed form. What is left is even and
    periodic in a, so the midpoint rule converges geometrically once it resolves the peak.
    """
    first, second, dependence = natural.T
    # The log marginal is concave in cos a, so it falls at least as fast as it does at its pole.
    slope = np.abs(first) - dependence**2 * bessel_terms(np.abs(second))[1]
    reach = np.arccos(1 - _DECAY / np.maximum(slope, _DECAY / 2))
    counts = 12 + (5 * np.sqrt(np.hypot(first, dependence)) * reach / np.pi).astype(int)
    # The nodes of all rows follow one another.
    starts, rows = counts.cumsum() - counts, np.repeat(np.arange(len(counts)), counts)
    a = (np.arange(len(rows)) - starts[rows] + 0.5) * (reach / counts)[rows]
    first, second, dependence = natural.T[:, rows]
    cosine, sine = np.copysign(1, first) * np.cos(a), np.sin(a)
    r = np.maximum(np.sqrt(second**2 + (dependence * sine) ** 2), 1e-100)
    log_bessel, ratio = bessel_terms(r)
    exponent = first * cosine + log_bessel
    peak = np.maximum.reduceat(exponent, starts)
    weights = np.exp(exponent - peak[rows])
    total = np.add.reduceat(weights, starts)

    def expected(values: Floats) -> Floats:
        return np.add.reduceat(values * weights, starts, axis=-1) / total

    # Given a, (cos b, sin b) has mean length A = r · ratio, and variances A′ along that mean
    # and ratio across it.
    length, along = r * ratio, np.array([second / r, dependence * sine**2 / r])
    given = np.vstack([cosine, length * along])
    mean = expected(given)
    given -= mean[:, rows]
    terms = given[:, None] * given
    terms[1:, 1:] += along[:, None] * along * (1 - 2 * ratio - length**2)
    terms[[1, 2], [1, 2]] += ratio, ratio * sine**2
    return peak + np.log(4 * np.pi * total * reach / counts), mean.T, expected(terms).T


def products(vectors: Floats) -> Floats:
    """Return (cos, sin, 1) of one angle ⊗ those of the other, whose means are the moments."""
    first, second = (np.insert(pair, 2, 1, axis=1) for pair in np.hsplit(vectors, 2))
    return (first[:, :, None] * second[:, None]).reshape(len(vectors), 9)


def coefficients(points: Floats) -> Floats:
    """Return the factor of each of the `products` in the log density at (μ₁, μ₂, κ₁, κ₂, λ)."""
    centred = np.zeros((len(points), 3, 3))
    centred[_T] = points[:, 2:]
    return _centred(centred, -points[:, :2]).reshape(-1, 9)


def maximise(vectors: Floats, shares: Floats) -> tuple[Floats, Floats]:
    """Return the centre, in radians, and the natural parameters of greatest likelihood."""
    moments = (shares @ products(vectors)).reshape(3, 3)
    starts = _starts(moments)
    heights, peaks = climb(np.tile(moments, (len(starts), 1, 1)), starts, 0)
    if np.isnan(best := peaks[heights.argmax()]).any():
        raise FitError(
            Message(
                "BivariateSine cannot be fitted: a parameter passes {max_parameter:g}. The points "
                "are (nearly) equal in one angle, or lie on a line, or there are too few distinct "
                "ones.",
                max_parameter=MAX_PARAMETER,
            )
        )
    # Half a turn of one angle changes the signs of its κ and of λ, and leaves the law as it is.
    signs = np.where(best[2:4] < 0, -1, 1)
    return best[:2] + np.pi * (signs < 0), best[2:] * np.append(signs, signs.prod())


def _centred(moments: Floats, centres: Floats) -> Floats:
    """Return the means of (cos a, sin a, 1) ⊗ (cos b, sin b, 1), for each centre."""
    turns = np.zeros((len(centres), 2, 3, 3))
    turns[..., 0, 0] = turns[..., 1, 1] = np.cos(centres)
    turns[..., 0, 1] = np.sin(centres)
    turns[..., 1, 0] = -turns[..., 0, 1]
    turns[..., 2, 2] = 1
    return turns[:, 0] @ moments @ turns[:, 1].mT


def _starts(moments: Floats) -> Floats:
    """Return starting points on a lattice of centres through the mean directions.

    The likelihood has several peaks in the centre if the data are few, diffuse or bimodal.
    """
    through = np.arctan2([moments[1, 2], moments[2, 1]], [moments[0, 2], moments[2, 0]])
    centres = through + np.indices((_STARTS, _STARTS)).reshape(2, -1).T * np.pi / _STARTS
    means = _centred(moments, centres)[_T]
    # Each κ starts near its von Mises estimate, with independent angles.
    natural = means * (2 - means**2) / np.maximum(1 - means**2, 1 / MAX_PARAMETER) * [1, 1, 0]
    return np.hstack([centres, natural])


def _expand(moments: Floats, points: Floats) -> tuple[Floats, Floats, Floats]:
    """Return the mean log likelihood at (μ₁, μ₂, κ₁, κ₂, λ), its gradient and minus its Hessian."""
    natural, centred = points[:, 2:], _centred(moments, points[:, :2])
    (cos_cos, cos_sin, _), (sin_cos, _, sin_a), (_, sin_b, _) = centred.transpose(1, 2, 0)
    observed, zero = centred[_T], np.zeros(len(points))
    log_integral, expected, covariance = cumulants(natural)
    # The derivatives of the observed statistics in μ₁ and μ₂.
    drift = np.array([[sin_a, zero, -cos_sin], [zero, sin_b, -sin_cos]]).transpose(2, 0, 1)
    terms, curvature = natural * observed, np.empty((len(points), 5, 5))
    curvature[:, 0, 1] = curvature[:, 1, 0] = -natural[:, 2] * cos_cos
    curvature[:, [0, 1], [0, 1]] = terms[:, :2] + terms[:, 2:]
    curvature[:, :2, 2:], curvature[:, 2:, :2], curvature[:, 2:, 2:] = -drift, -drift.mT, covariance
    gradient = np.hstack([np.einsum("bij,bj->bi", drift, natural), observed - expected])
    return terms.sum(axis=1) - log_integral, gradient, curvature


def _ascent(points: Floats, gradient: Floats, curvature: Floats) -> Floats:
    """Return Newton's step, cut to a radian in the centre and a few times the other parameters."""
    scale = 1 / np.sqrt(np.maximum(np.abs(np.einsum("bii->bi", curvature)), 1e-14))
    heights, axes = np.linalg.eigh(curvature * scale[:, None] * scale[:, :, None])
    # Taking every curvature as downward makes the step an ascent, also beside a saddle.
    along = np.einsum("bi,bij->bj", scale * gradient, axes) / np.maximum(np.abs(heights), 1e-12)
    step = scale * np.einsum("bij,bj->bi", axes, along)
    limits = np.where(np.arange(5) < 2, 1, 4 + 4 * _size(points)[:, None])
    return step / np.abs(step / limits).max(axis=1, keepdims=True).clip(1)


def _size(points: Floats) -> Floats:
    return np.abs(points[:, 2:]).max(axis=1)


def climb(moments: Floats, starts: Floats, tolerance: float) -> tuple[Floats, Floats]:
    """Run Newton's method, with halved steps, to peaks; return their heights and places.

    The place is NaN where the likelihood still rises at the limit of the parameters.
    """
    points, steps, peaks = starts.copy(), np.zeros(starts.shape), np.full(starts.shape, np.nan)
    heights, rows = np.full(len(starts), -np.inf), np.arange(len(starts))
    for _ in range(_MOST_STEPS):
        trials = points[rows] + steps[rows]
        values, gradient, curvature = _expand(moments[rows], trials)
        noise = 1e-14 * (10 + _size(trials))
        rose = values >= heights[rows] - noise
        steps[rows] /= 2
        moved, gradient = rows[rose], gradient[rose]
        points[moved], heights[moved] = trials[rose], values[rose]
        steps[moved] = _ascent(trials[rose], gradient, curvature[rose])
        settled = np.sum(gradient * steps[moved], axis=1) < noise[rose] + tolerance**2
        ended = moved[settled & (_size(points[moved]) <= MAX_PARAMETER)]
        peaks[ended] = points[ended]
        rows = rows[np.isnan(peaks[rows, 0]) & (_size(points[rows]) <= MAX_PARAMETER)]
        if not len(rows):
            break
    return heights, peaks
