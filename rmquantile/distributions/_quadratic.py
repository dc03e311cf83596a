"""The law on a sphere with density ∝ exp(−Σ λ_i x_i²), for rates λ ≥ 0 of which one is 0.

But for the sampler, each function takes many laws, one in each row.
"""

import numpy as np

from .._base import Floats

#: The relative error of a fit.
PRECISION = 1e-10
# The integrals are this much more accurate than the fit that rests on them.
_MARGIN = 0.01
_MOST_ITERATIONS = 500
# Nothing needs the saddle point to be exact, and these many of Newton's steps come close.
_SADDLE_STEPS = 4


def saddle_point(rates: Floats) -> Floats:
    """Return about the s > 0 with Σ 1 / (2(s + λ_i)) = 1. The sum's reciprocal is nearly linear."""
    saddle = np.full((len(rates), 1), 0.5)
    for _ in range(_SADDLE_STEPS):
        terms = 0.5 / (saddle + rates)
        total = terms.sum(axis=1, keepdims=True)
        saddle += total * (total - 1) / (2 * np.sum(terms**2, axis=1, keepdims=True))
    return saddle


def integrals(rates: Floats, tolerance: float = 1e-15) -> tuple[Floats, Floats]:
    """Return the logarithm of ∫ exp(−Σ λ_i x_i²) over the sphere, and each mean of x_i².

    With q coordinates, the integral is 2π^(q/2) times the inverse Laplace transform at 1 of
    Π (s + λ_i)^(−1/2). The trapezoid rule takes that along the parabola s = ŝ + iy − y² / 2q,
    which passes through the saddle point and is flat enough to keep clear of every −λ_i.
    """
    q, saddle = rates.shape[1], saddle_point(rates)
    scales = saddle + rates
    # Neighbours with equal rates, as in Watson's law, share their terms.
    starts = np.flatnonzero(np.append(True, np.diff(rates).any(axis=0)))
    counts, distinct = np.diff(starts, append=q), scales[:, starts]
    # The integrand is followed until it has fallen by e^−decay, with steps that err by as little.
    decay, width = -np.log(tolerance * _MARGIN), np.sum(0.5 / scales**2, axis=1) ** -0.5
    step = np.minimum(saddle[:, 0], 2 * width).min(initial=q) * 2 * np.pi / decay
    y = np.arange(step / 2, (2 * q * decay) ** 0.5, step)
    shifts = 1j * y - y * y / (2 * q)
    real, imaginary = 1 + shifts.real / distinct[..., None], y / distinct[..., None]
    moduli = real**2 + imaginary**2
    logs = counts @ np.log(moduli) / 2 + 1j * (counts @ np.arctan2(imaginary, real))
    terms = np.exp(shifts - logs / 2) * (1 + 1j * y / q)
    total = terms.real.sum(axis=1)
    squares = np.sum((real * terms.real[:, None] + imaginary * terms.imag[:, None]) / moduli, 2)
    at_saddle = saddle[:, 0] - np.log(scales).sum(axis=1) / 2
    log_integral = q / 2 * np.log(np.pi) + at_saddle + np.log(2 * total * step / np.pi)
    return log_integral, np.repeat(squares / (2 * distinct * total[:, None]), counts, axis=1)


def rates_for(squares: Floats, tolerance: float) -> Floats:
    """Return the rates under which the x_i² have these means: the maximum-likelihood ones.

    A mean is nearly 1 / (2(ŝ + λ_i)), which gives each step.
    """
    rates, rows = 0.5 / squares, np.arange(len(squares))
    rates -= rates.min(axis=1, keepdims=True)
    for _ in range(_MOST_ITERATIONS):
        found = integrals(rates[rows], tolerance)[1]
        moved = rates[rows] + 0.5 / squares[rows] - 0.5 / found
        rates[rows] = moved - moved.min(axis=1, keepdims=True)
        rows = rows[np.abs(found / squares[rows] - 1).max(axis=1) > tolerance]
        if not len(rows):
            break
    return rates


def sample(rates: Floats, n: int, rng: np.random.Generator) -> Floats:
    """Draw by rejection from the directions of a normal law with the variances 1 / (ŝ + λ_i).

    With t = Σ λ_i x_i², the ratio of the densities is e^−t (ŝ + t)^(q/2), largest at ŝ + t = q/2.
    """
    half, saddle = len(rates) / 2, saddle_point(rates[None])[0]
    kept = [np.empty((0, len(rates)))]
    while (missing := n - sum(map(len, kept))) > 0:
        x = rng.standard_normal((missing + 16, len(rates))) / np.sqrt(saddle + rates)
        x /= np.linalg.norm(x, axis=1, keepdims=True)
        u = (saddle + x**2 @ rates) / half
        kept.append(x[rng.exponential(size=len(x)) > half * (u - 1 - np.log(u))])
    return np.vstack(kept)[:n]
