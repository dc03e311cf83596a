"""Corrections of p-values for their number."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .arrays import Floats
from .checks import check_choice

# The names of R's p.adjust that statsmodels lacks.
_NAMES_IN_R = {"hochberg": "simes-hochberg", "bh": "fdr_bh", "fdr": "fdr_bh", "by": "fdr_by"}


def check_correction(correction: Any) -> str:
    """Return statsmodels' name for one of its or R's corrections, or "none"."""
    from statsmodels.stats.multitest import multitest_alias

    name = correction.lower() if isinstance(correction, str) else correction
    name = check_choice(name, "correction", [*multitest_alias, *_NAMES_IN_R, "none"])
    return _NAMES_IN_R.get(name, name)


def corrected(pvalues: ArrayLike, correction: str) -> Floats:
    """Apply a correction that `check_correction` returned."""
    from statsmodels.stats.multitest import multipletests

    plain = np.asarray(pvalues, dtype=np.float64)
    if correction == "holm":
        # statsmodels runs the garbage collector for this one, which takes longer than the tests.
        order = plain.argsort()
        steps = np.maximum.accumulate(plain[order] * np.arange(len(plain), 0, -1))
        return np.minimum(steps, 1)[order.argsort()]
    return plain if correction == "none" else multipletests(plain, method=correction)[1]
