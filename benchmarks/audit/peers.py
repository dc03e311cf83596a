"""The tests in use today, vectorised so that the audit can afford them. Each takes vectors."""

import numpy as np
from scipy import special, stats
from scipy.spatial.distance import cdist

PERMUTATIONS = 199
#: MMD-FUSE takes this many bandwidths for each of its two kernels. Its authors take ten.
BANDWIDTHS = 5


def monte_carlo(values):
    """Return the p-value of the first value among the rest."""
    return np.mean(values >= values[0] - 1e-6 * abs(values[0]))


def orders(n, rng):
    """Return the rows' own order, and then random ones."""
    rows = np.tile(np.arange(n), (PERMUTATIONS + 1, 1))
    rows[1:] = rng.permuted(rows[1:], axis=1)
    return rows


def whitened(x):
    """Return an orthonormal basis of the centred columns."""
    basis, values, _ = np.linalg.svd(x - x.mean(axis=0), full_matrices=False)
    return basis[:, values > 1e-7 * values[0]]


def two_sample_statistics(x, y, rng, circle=False):
    """Return each omnibus statistic of the data, followed by those of shared permutations."""
    pooled, m, n = np.vstack([x, y]), len(x), len(y)
    first = orders(m + n, rng) < m
    contrasts = np.where(first, 1 / m, -1 / n)
    distances = cdist(pooled, pooled)
    values = {
        "energy": -np.sum(contrasts @ distances * contrasts, axis=1) * m * n / (m + n),
        "MANOVA": np.sum((contrasts @ whitened(pooled)) ** 2, axis=1),
        "kernel": _mmd_fuse(distances.astype(np.float32), first.astype(np.float32), m, n),
    }
    if circle:
        values["U²"] = _watson_u2(np.arctan2(pooled[:, 1], pooled[:, 0]), contrasts) * m * n
        values["U²"] /= m + n
    return values


def _mmd_fuse(distances, first, m, n):
    """Biggs, Schrab and Gretton's soft maximum of normalised MMDs, Gaussian and Laplace."""
    apart = distances[distances > 0]
    low, high = np.quantile(apart, [0.05, 0.95]) if len(apart) else (1, 1)
    mmds = []
    for bandwidth in np.linspace(low / 2, 2 * high, BANDWIDTHS, dtype=np.float32):
        scaled = distances / bandwidth
        for exponent in scaled, scaled**2 / 2:
            kernel = np.exp(-np.minimum(exponent, 30))
            np.fill_diagonal(kernel, 0)
            totals = kernel.sum(axis=0)
            within = np.sum(first @ kernel * first, axis=1)
            across = first @ totals - within
            rest = totals.sum() - within - 2 * across
            mmd = within / (m * (m - 1)) + rest / (n * (n - 1)) - 2 * across / (m * n)
            mmds.append(mmd / np.sqrt(np.mean(kernel**2)))
    return special.logsumexp(np.sqrt(min(m, n) * (min(m, n) - 1)) * np.array(mmds, float), axis=0)


def _watson_u2(angles, contrasts):
    _, ties = np.unique(angles.round(9), return_counts=True)
    gaps = np.cumsum(contrasts[:, np.argsort(angles)], axis=1)[:, np.cumsum(ties) - 1]
    shares = ties / ties.sum()
    return gaps**2 @ shares - (gaps @ shares) ** 2


def independence_statistics(x, y, rng):
    """Return n times the squared distance covariance, Pillai's trace, and Gaussian HSIC."""
    rows = orders(len(x), rng)
    distances = [cdist(side, side) for side in (x, y)]
    kernels = [np.exp(-((d / np.median(d[d > 0] if d.any() else 1)) ** 2)) for d in distances]
    return {
        "distance covariance": _permuted_products(*distances, rows) / len(x),
        "MANOVA": np.sum((whitened(x).T @ whitened(y)[rows]) ** 2, axis=(1, 2)),
        "kernel": _permuted_products(*kernels, rows),
    }


def _permuted_products(a, b, rows):
    a = a - a.mean(axis=0) - a.mean(axis=1, keepdims=True) + a.mean()
    a, b = a.astype(np.float32), b.astype(np.float32)
    return np.array([np.vdot(a, b.take(order, 0).take(order, 1)) for order in rows], float)


def watson_f(x, y):
    """Watson's F for a common mean direction, which assumes one large concentration."""
    n, p = len(x) + len(y), x.shape[1] - 1
    first, second, pooled = (np.linalg.norm(s.sum(axis=0)) for s in (x, y, np.vstack([x, y])))
    return stats.f.sf((n - 2) * (first + second - pooled) / (n - first - second), p, p * (n - 2))


def wallraff(x, y):
    """Wallraff's rank-sum test of the distances from each sample's own mean direction."""
    cosines = [s @ s.sum(axis=0) / np.linalg.norm(s.sum(axis=0)) for s in (x, y)]
    ranks, m, n = stats.rankdata(np.concatenate(cosines)), len(x), len(y)
    between = (ranks[:m].mean() - ranks.mean()) ** 2 * m * (m + n - 1) / n
    return special.chdtrc(1, between / ranks.var())


def uniformity_statistics(samples):
    """Return Rayleigh's and Bingham's statistics of each of a stack of samples, up to scale."""
    scatter = samples.mT @ samples
    return {
        "Rayleigh": np.sum(samples.sum(axis=1) ** 2, axis=1),
        "Bingham": np.sum(scatter**2, axis=(1, 2)),
    }


def check():
    """Make sure that the statistics are those of the published packages."""
    import dcor
    from pycircstat2 import hypothesis

    rng = np.random.default_rng(0)
    angles = [
        np.sort(rng.vonmises(mean, kappa, 40) % (2 * np.pi)) for mean, kappa in [(0, 3), (1, 5)]
    ]
    x, y = (np.column_stack([np.cos(a), np.sin(a)]) for a in angles)
    own = two_sample_statistics(x, y, rng, circle=True)
    pairs = [
        (own["energy"][0], dcor.homogeneity.energy_test_statistic(x, y)),
        (own["U²"][0], hypothesis.watson_u2_test(angles).U2),
        (
            independence_statistics(x, y, rng)["distance covariance"][0],
            40 * dcor.distance_covariance_sqr(x, y),
        ),
    ]
    np.testing.assert_allclose(*zip(*pairs, strict=True), rtol=1e-3)
