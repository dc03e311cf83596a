"""The test of independence of two stationary series, by shifting one of them around a ring."""

import numpy as np

from ..._base import Floats, Ints
from ..omnibus import crossed_forms, paired_weights
from ..resampling import Outcome, Resampling, from_forms
from ..scores import Scores

# A longer series is shifted by several rows at a time. Shifts that are closer say nothing new.
_SHIFTS = 999
# Gaps can leave few rows facing each other. A shift counts if it leaves this share.
_OVERLAP = 0.25


def shifted_dependence(
    first: Scores, second: Scores, times: Ints, resampling: Resampling
) -> Outcome:
    """Compare the sums of products of the scores with those at all other evenly spaced shifts."""
    times = times - times.min()
    stride = max((int(times.max()) + 1) // ((resampling.n_resamples or _SHIFTS) + 1), 1)
    present = np.ones((len(times), 1))
    overlaps = _at_all_shifts(present, present, times, stride)[:, 0, 0]
    products = _at_all_shifts(first.rows, second.rows, times, stride)
    forms = crossed_forms(*paired_weights(first, second), products)
    kept = overlaps > _OVERLAP * len(times)
    return from_forms(forms[kept] / overlaps[kept, None], "cyclic shifts")


def _at_all_shifts(first: Floats, second: Floats, times: Ints, stride: int) -> Floats:
    """Return Σ_t g_t f_(t + k · stride)ᵀ for each k, by Fourier transforms. A gap counts as 0."""
    from scipy.fft import irfft, rfft

    count = int(times.max()) // stride + 1
    spectra = []
    for scores in first, second:
        series = np.zeros((count * stride, scores.shape[1]))
        series[times] = scores
        spectra.append(rfft(series.reshape(count, stride, scores.shape[1]), axis=0))
    return irfft(spectra[1].conj().mT @ spectra[0], count, axis=0)
