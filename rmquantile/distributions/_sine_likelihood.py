"""The sine model's normalising constant, and the maximum of its likelihood.

For a given centre the model is an exponential family, with natural parameters (κ₁, κ₂, λ) and
statistics T = (cos a, cos b, sin a sin b). A sample enters only through nine moments.
"""

import numpy as np

from .._base import Floats, Message
from ._common import FitError

# Above this, the variance of a cosine is lost to rounding.
MAX_PARAMETER = 1e6
_HALF_TURN = np.linspace(0, np.pi, 24, endpoint=False)


def bessel_terms(r: Floats) -> tuple[Floats, Floats]:
    """Return log I₀(r) and I₁(r) / (r I₀(r)), for r ≥ 0."""
    from scipy.special import i0e, i1e

    r = np.maximum(r, 1e-100)
    scaled = i0e(r)
    return r + np.log(scaled), i1e(r) / (r * scaled)


def cumulants(natural: Floats) -> tuple[float, Floats, Floats]:
    """Return the log of the normalising integral, and the mean and covariance of T.

    Given a, the angle b is von Mises and integrates in closed form. What is left is even and
    periodic in a, so the midpoint rule converges geometrically once it resolves the peak.
    """
    first, second, dependence = natural
    nodes = 12 + int(5 * np.sqrt(np.hypot(first, dependence)))
    a = (np.arange(nodes) + 0.5) * (np.pi / nodes)
    cosine, sine = np.cos(a), np.sin(a)
    r = np.maximum(np.hypot(second, dependence * sine), 1e-100)
    log_bessel, ratio = bessel_terms(r)
    exponent = first * cosine + log_bessel
    peak = exponent.max()
    weights = np.exp(exponent - peak)
    total = weights.sum()
    weights /= total

    # Given a, (cos b, sin b) has mean length A = r · ratio, and variances A′ along that mean
    # and ratio across it.
    length = r * ratio
    along = np.array([np.zeros(nodes), second / r, dependence * sine**2 / r])
    given = length * along
    given[0] = cosine
    mean = given @ weights
    given -= mean[:, None]
    covariance = (given * weights) @ given.T
    covariance += (along * (weights * (1 - 2 * ratio - length**2))) @ along.T
    covariance += np.diag([0, weights @ ratio, weights @ (ratio * sine**2)])
    return float(peak + np.log(4 * np.pi**2 * total / nodes)), mean, covariance


def maximise(vectors: Floats, shares: Floats) -> tuple[Floats, Floats]:
    """Return the centre, in radians, and the natural parameters of greatest likelihood."""
    ones = np.ones((len(vectors), 1))
    moments = (np.hstack([vectors[:, :2], ones]).T * shares) @ np.hstack([vectors[:, 2:], ones])
    _, best = max((_climb(moments, start) for start in _starts(moments)), key=lambda top: top[0])
    # Half a turn of one angle changes the signs of its κ and of λ, and leaves the law as it is.
    signs = np.where(best[2:4] < 0, -1, 1)
    return best[:2] + np.pi * (signs < 0), best[2:] * np.append(signs, signs.prod())


def _centred(moments: Floats, first: Floats, second: Floats) -> Floats:
    """Return the means of (cos a, sin a, 1) ⊗ (cos b, sin b, 1), for each centre."""

    def turn(angle: Floats) -> Floats:
        matrices = np.zeros((*np.shape(angle), 3, 3))
        matrices[..., 0, 0] = matrices[..., 1, 1] = np.cos(angle)
        matrices[..., 0, 1] = np.sin(angle)
        matrices[..., 1, 0] = -matrices[..., 0, 1]
        matrices[..., 2, 2] = 1
        return matrices

    return turn(first) @ moments @ turn(-second)


def _statistics(centred: Floats) -> Floats:
    return centred[..., [0, 2, 1], [2, 0, 1]]


def _starts(moments: Floats) -> list[Floats]:
    """Return up to four starting points, with centres that look promising.

    The likelihood has several peaks in the centre if the data are diffuse or bimodal. A lattice
    through the mean directions is searched for the highest peaks of a rough profile likelihood.
    """
    first = np.arctan2(moments[1, 2], moments[0, 2]) + _HALF_TURN
    second = np.arctan2(moments[2, 1], moments[2, 0]) + _HALF_TURN
    means = _statistics(_centred(moments, first[:, None], second))
    gaps = np.maximum(1 - means**2, 1 / MAX_PARAMETER)
    rough = -np.log(gaps) @ [1, 1, 2]
    around = np.pad(rough, 1, mode="wrap")
    highest = np.maximum(np.maximum(around[:-2], around[1:-1]), around[2:])
    peaks = rough >= np.maximum(np.maximum(highest[:, :-2], highest[:, 1:-1]), highest[:, 2:])
    peaks[0, 0] = True
    peaks &= rough >= rough.max() - min(rough.max() / 3, 1)
    order = np.argsort(-np.where(peaks, rough, -np.inf), axis=None, kind="stable")
    rows, columns = np.unravel_index(order[: min(peaks.sum(), 4)], rough.shape)
    # Each κ starts near its von Mises estimate, with independent angles.
    natural = (means * (2 - means**2) / gaps * [1, 1, 0])[rows, columns]
    return list(np.column_stack([first[rows], second[columns], natural]))


def _expand(moments: Floats, point: Floats) -> tuple[float, Floats, Floats]:
    """Return the mean log likelihood at (μ₁, μ₂, κ₁, κ₂, λ), its gradient and minus its Hessian."""
    natural = point[2:]
    centred = _centred(moments, point[0], point[1])
    (cos_cos, cos_sin, cos_a), (sin_cos, sin_sin, sin_a), (cos_b, sin_b, _) = centred.tolist()
    observed = np.array([cos_a, cos_b, sin_sin])
    log_integral, expected, covariance = cumulants(natural)
    # The derivatives of the observed statistics in μ₁ and μ₂.
    drift = np.array([[sin_a, 0, -cos_sin], [0, sin_b, -sin_cos]])
    curvature = np.empty((5, 5))
    curvature[0, 1] = curvature[1, 0] = -natural[2] * cos_cos
    curvature[[0, 1], [0, 1]] = natural[:2] * observed[:2] + natural[2] * sin_sin
    curvature[:2, 2:], curvature[2:, :2], curvature[2:, 2:] = -drift, -drift.T, covariance
    gradient = np.concatenate([drift @ natural, observed - expected])
    return natural @ observed - log_integral, gradient, curvature


def _climb(moments: Floats, point: Floats) -> tuple[float, Floats]:
    """Run Newton's method, with halved steps, to a peak; return its height and place."""
    value, gradient, curvature = _expand(moments, point)
    for _ in range(500):
        size = np.abs(point[2:]).max()
        if size > MAX_PARAMETER:
            break
        scale = 1 / np.sqrt(np.maximum(np.abs(curvature.diagonal()), 1e-14))
        heights, axes = np.linalg.eigh(curvature * np.outer(scale, scale))
        # Taking every curvature as downward makes the step an ascent, also beside a saddle.
        step = scale * (axes @ (scale * gradient @ axes / np.maximum(np.abs(heights), 1e-12)))
        step /= max(1, np.abs(step[:2]).max(), np.abs(step[2:]).max() / (4 + 4 * size))
        noise = 1e-14 * (10 + size)
        if gradient @ step < noise:
            return value, point
        while (trial := _expand(moments, point + step))[0] < value - noise:
            step /= 2
        point, (value, gradient, curvature) = point + step, trial
    raise FitError(
        Message(
            "BivariateSine cannot be fitted: a parameter passes {max_parameter:g}. The points are "
            "(nearly) equal in one angle, or lie on a line, or there are too few distinct ones.",
            max_parameter=MAX_PARAMETER,
        )
    )
