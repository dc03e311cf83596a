"""Tests that independent units have sums of mean zero, by changing their signs at random."""

from functools import partial

import numpy as np

from .._base import Floats
from .combination import LimitLaw, Moments
from .resampling import Outcome, Resampling, from_limit, from_resamples

#: Units beyond this many are merged. The test stays valid, and loses next to no power.
MOST_UNITS = 100
# The limit law needs every part to be spread over this many units' worth.
_LIMIT_UNITS = 25
# A unit that spans a direction alone has the leverage 1, and must not outweigh all the others.
_MOST_LEVERAGE = 0.5


def flip_test(sums: Floats, weights: Floats, resampling: Resampling, beyond: float = 0) -> Outcome:
    """Test the parts Σ_j weights[j, part] · (Σ_u ± sums[u, j])², of which each is εᵀKε.

    `beyond` is other evidence, as −log p, which adds to the data's statistic.
    """
    rooted = (sums[:, w > 0] * np.sqrt(w[w > 0]) for w in weights.T)
    kernels = np.reshape([part @ part.T for part in rooted], (-1, len(sums), len(sums)))
    kernels /= np.einsum("pii->p", kernels)[:, None, None] + 1e-300
    apart = kernels * (1 - np.eye(len(sums)))
    squares, cubes = np.sum(apart**2, axis=(1, 2)), np.sum(apart @ apart * apart, axis=(1, 2))
    moments = Moments.of(np.einsum("pii->p", kernels), 2 * squares, squares, cubes)
    shares = np.einsum("pii->pi", kernels)[moments.varies]
    if resampling.allows_limit and 0 < np.sum(shares**2, axis=1).max(initial=0) < 1 / _LIMIT_UNITS:
        varying = apart[moments.varies].reshape(len(shares), -1)
        observed = float(moments.combine(kernels.sum(axis=(1, 2))[None])[0])
        return from_limit(observed + beyond, LimitLaw(varying @ varying.T))
    # Each K is R Rᵀ, for a root with no more columns than its rank.
    values, axes = np.linalg.eigh(kernels)
    parts, columns = np.nonzero(values > 1e-12)
    roots = axes[parts, :, columns].T * np.sqrt(values[parts, columns])
    statistic = partial(_combined, moments, roots, np.eye(len(kernels))[parts])
    return resample_signs(statistic, len(roots), len(parts), resampling, beyond)


def unskewed(sums: Floats) -> Floats:
    """Draw each column's total towards 0, by as much as its skewness inflates Student's t.

    Units that lack a skewed score's rare large values are both off centre and too much alike.
    Hall's (1992) cubic t + a t² + a² t³ / 3 + a / 2, with a = skewness / 3√n, undoes that.
    """
    n, errors = len(sums), sums.std(axis=0) / len(sums) ** 0.5 + 1e-100
    t = sums.mean(axis=0) / errors
    a = np.sum((sums / errors - t) ** 3, axis=0) / (3 * n**3)
    kept = np.clip(1 + a * t + (a * t) ** 2 / 3 + a * t / (2 * t * t + 1e-100), 0, 1)
    return sums - (1 - kept) * t * errors


def one_sided_flip_test(sums: Floats, resampling: Resampling) -> Outcome:
    """Test Σ_u ± sums[u], of which only a high value speaks against the null."""
    # A last unit of 0 lets all the others change sign.
    scaled = np.append(sums, 0) / (np.linalg.norm(sums) + 1e-300)
    return resample_signs(partial(np.inner, scaled), len(scaled), 1, resampling)


def resample_signs(
    statistic: partial[Floats], count: int, width: int, resampling: Resampling, beyond: float = 0
) -> Outcome:
    """Compare the statistic of `count` plus signs with that of other signs: all, if they are few.

    It is the same for ε and −ε, so the last sign stays.
    """
    observed = float(statistic(np.ones((1, count)))[0]) + beyond
    judge = partial(from_resamples, observed, method="reflection")
    if resampling.n_resamples is None and 2 ** (count - 1) <= resampling.default + 1:
        signs = np.arange(1, 2 ** (count - 1))[:, None] >> np.arange(count) & 1
        return judge(statistic(1.0 - 2 * signs))
    return resampling.simulate(partial(_flipped, statistic, count), count + width, judge)


def whitened(sums: Floats, dim: int) -> Floats:
    """Return R, for the kernel K = R Rᵀ = W X (XᵀX + λ)⁻¹ Xᵀ W of the sums X.

    εᵀKε is Hotelling's statistic about zero. The ridge λ is (dim / units)² of the mean variance:
    nothing where the units are many, and enough where they cannot span the space. A unit of the
    leverage h is shrunk by its own part in XᵀX, which under a skewed law leaves the sum off centre.
    The weights W = 1 / (1 − h) undo that. It matters in many dimensions only, so h counts with
    the share 1 − 2 / dim, and up to two the statistic is the classical one.
    """
    if sums.shape[-1] > sums.shape[-2]:
        sums = np.asarray(np.linalg.qr(sums.mT, "r")).mT
    gram = sums.mT @ sums
    ridge = np.einsum("...ii->...", gram) * max(dim / sums.shape[-2] ** 2, 1e-12) + 1e-300
    gram += ridge[..., None, None] * np.eye(gram.shape[-1])
    root = (np.linalg.inv(np.linalg.cholesky(gram)) @ sums.mT).mT
    leverages = np.minimum(np.einsum("...j,...j->...", root, root), _MOST_LEVERAGE)[..., None]
    return root / (1 - leverages * max(1 - 2 / dim, 0))


def flip_pvalues(sums: Floats, dim: int) -> Floats:
    """Return the p-value of each table of sums, from three exact moments of εᵀKε.

    The law is the beta on [0, top] with those moments or, if it is more skewed, a shifted gamma.
    """
    from scipy.special import betainc, gammaincc

    root = whitened(sums, dim)
    gram, dot = root.mT @ root, partial(np.einsum, "...j,...j->...")
    statistic = np.sum(root.sum(axis=-2) ** 2, axis=-1)
    own, own_squared = dot(root, root), dot((gram @ root.mT).mT, root)
    mean = own.sum(axis=-1)
    variance = 2 * (dot(gram, gram).sum(axis=-1) - dot(own, own))
    third = 8 * (dot(gram @ gram, gram).sum(axis=-1) + dot(own, 2 * own**2 - 3 * own_squared))
    with np.errstate(all="ignore"):
        # For a beta law, each moment about 0 over the one before is top · (a + k) / (a + b + k).
        second = mean + variance / mean
        last = (third + 3 * mean * variance + mean**3) / (mean * second)
        bend = 2 * second - mean - last
        total = np.maximum(2 * (last - second) / bend, 1e-6)
        top = total * (second - mean) + second
        a = total * mean / top
        by_beta = betainc(total - a, a, np.clip(1 - statistic / top, 0, 1))
        scale = np.maximum(third / (2 * variance), variance / mean)
        shape = variance / scale**2
        by_gamma = gammaincc(shape, np.maximum(shape + (statistic - mean) / scale, 0))
    return np.where(variance > 1e-8 * mean**2, np.where(bend > 1e-9 * mean, by_beta, by_gamma), 1)


def _combined(moments: Moments, roots: Floats, parts: Floats, signs: Floats) -> Floats:
    return moments.combine((signs @ roots) ** 2 @ parts)


def _flipped(statistic: partial[Floats], n: int, count: int, rng: np.random.Generator) -> Floats:
    return statistic(1.0 - 2 * rng.integers(2, size=(count, n), dtype=bool))
