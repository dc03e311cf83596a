"""Dependent draws of a scenario's law: made from normal numbers, which may be correlated."""

import numpy as np
from scenarios import log_uniform
from scipy import signal, special


def width(law):
    """Return how many normal numbers make one draw."""
    return law.manifold.width + 3


def from_normal(law, z):
    """Turn rows of standard normal numbers into draws of the law."""
    manifold, noise, (mode, stray, turn) = law.manifold, z[:, 3:], special.ndtr(z[:, :3].T)
    labels = np.searchsorted(law.masses.cumsum()[:-1], mode)
    labels[stray < law.strays] = -1
    vectors = manifold._each(lambda factor: factor.from_normal, noise)
    for k, own in [*enumerate(law.modes), *([(-1, law.clump)] if law.clump else [])]:
        if (rows := labels == k).any():
            own_noise = noise[rows]
            if own.shape == "skewed":
                own_noise[:, 0] = (
                    special.gammaincinv(2, special.ndtr(own_noise[:, 0])) - 2
                ) / 2**0.5
            vectors[rows] = own.placed(own_noise, np.pi * (2 * turn[rows] - 1))
    return vectors


def clustered(law, clusters, rho, rng):
    """Return normal numbers with the correlation `rho` within clusters."""
    shared = rng.standard_normal((clusters.max() + 1, width(law)))[clusters]
    return rho**0.5 * shared + (1 - rho) ** 0.5 * rng.standard_normal(shared.shape)


def serial(law, n, phi, rng):
    """Return a stationary autoregression of normal numbers."""
    noise = rng.standard_normal((n, width(law)))
    noise[1:] *= (1 - phi**2) ** 0.5
    return signal.lfilter([1], [1, -phi], noise, axis=0)


def draw_clusters(rng, count, limits):
    """Return the cluster of each row, for sizes that are log-uniform between the limits."""
    return np.repeat(np.arange(count), [round(log_uniform(rng, *limits)) for _ in range(count)])


def draw_limits(rng):
    """Draw the least and the greatest size of a cluster; half of the time 1 and 50."""
    return (1, 50) if rng.random() < 0.5 else tuple(sorted(log_uniform(rng, 1, 50) for _ in "ab"))
