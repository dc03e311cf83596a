import numpy as np
import pytest
from statsmodels.stats.multitest import multipletests

from rmquantile._base import check_correction, corrected

# R's p.adjust(c(0.01, 0.03, 0.04), method).
IN_R = {
    "none": [0.01, 0.03, 0.04],
    "holm": [0.03, 0.06, 0.06],
    "hochberg": [0.03, 0.04, 0.04],
    "bonf": [0.03, 0.09, 0.12],
    "BH": [0.03, 0.04, 0.04],
    "fdr": [0.03, 0.04, 0.04],
    "fdr_i": [0.03, 0.04, 0.04],
    "BY": [0.055, 0.22 / 3, 0.22 / 3],
}


@pytest.mark.parametrize("name", IN_R)
def test_the_names_of_statsmodels_and_of_r(name):
    np.testing.assert_allclose(corrected([0.01, 0.03, 0.04], check_correction(name)), IN_R[name])


def test_holm_agrees_with_statsmodels_on_unsorted_and_tied_values():
    pvalues = (np.random.default_rng(0).random(40) ** 6).round(3)
    np.testing.assert_allclose(corrected(pvalues, "holm"), multipletests(pvalues, method="holm")[1])
