"""The law on a sphere with density ∝ exp(−Σ λ_i x_i²), for rates λ ≥ 0 of which one is 0."""

import numpy as np

from .._base import Floats

# The integrand is followed until it has fallen by e^-40, with steps that err by about as little.
_DECAY = 40.0
_STEPS_TO_A_POLE = 6
_MOST_ITERATIONS = 500


def saddle_point(rates: Floats) -> float:
    """Return the s > 0 with Σ 1 / (2(s + λ_i)) = 1."""
    from scipy.optimize import brentq

    return brentq(lambda s: (0.5 / (s + rates)).sum() - 1, 0.49, len(rates) / 2 + 0.01)


def integrals(rates: Floats) -> tuple[float, Floats]:
    """Return the logarithm of ∫ exp(−Σ λ_i x_i²) over the sphere, and each mean of x_i².

    With q coordinates, the integral is 2π^(q/2) times the inverse Laplace transform at 1 of
    Π (s + λ_i)^(−1/2). The trapezoid rule takes that along the parabola s = ŝ + iy − y² / 2q,
    which passes through the saddle point and is flat enough to keep clear of every −λ_i.
    """
    q, saddle = len(rates), saddle_point(rates)
    distinct, inverse, counts = np.unique(rates, return_inverse=True, return_counts=True)
    width = (0.5 / (saddle + rates) ** 2).sum() ** -0.5
    step = min(saddle, 2 * width) / _STEPS_TO_A_POLE
    y = np.arange(step / 2, (2 * q * _DECAY) ** 0.5, step)
    shifts = 1j * y - y * y / (2 * q)
    ratios = 1 + shifts[:, None] / (saddle + distinct)
    terms = np.exp(shifts - np.log(ratios) @ counts / 2) * (1 + 1j * y / q)
    total = terms.real.sum()
    at_saddle = saddle - np.log(saddle + rates).sum() / 2
    squares = (terms @ (1 / ratios)).real / (2 * (saddle + distinct) * total)
    log_integral = q / 2 * np.log(np.pi) + at_saddle + np.log(2 * total * step / np.pi)
    return float(log_integral), squares[inverse]


def rates_for(squares: Floats) -> Floats:
    """Return the rates under which the x_i² have these means: the maximum-likelihood ones.

    A mean is nearly 1 / (2(ŝ + λ_i)), which gives each step.
    """
    rates = 0.5 / squares
    for _ in range(_MOST_ITERATIONS):
        rates -= rates.min()
        found = integrals(rates)[1]
        if np.abs(found / squares - 1).max() < 1e-10:
            break
        rates += 0.5 / squares - 0.5 / found
    return rates - rates.min()


def sample(rates: Floats, n: int, rng: np.random.Generator) -> Floats:
    """Draw by rejection from the directions of a normal law with the variances 1 / (ŝ + λ_i).

    With t = Σ λ_i x_i², the ratio of the densities is e^−t (ŝ + t)^(q/2), largest at ŝ + t = q/2.
    """
    half, saddle = len(rates) / 2, saddle_point(rates)
    kept = [np.empty((0, len(rates)))]
    while (missing := n - sum(map(len, kept))) > 0:
        x = rng.standard_normal((missing + 16, len(rates))) / np.sqrt(saddle + rates)
        x /= np.linalg.norm(x, axis=1, keepdims=True)
        u = (saddle + x**2 @ rates) / half
        kept.append(x[rng.exponential(size=len(x)) > half * (u - 1 - np.log(u))])
    return np.vstack(kept)[:n]
