"""The numbers that "Coming from other packages" calls the same as a peer's.

Those of pycircstat2 0.1.15 and PmagPy 4.5.2 were recorded from the calls named beside them. R's
circular is compared in tests/r/test_bridge.py and in the R package's tests.
"""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import stats

import rmquantile as rq
from rmquantile.distributions import VonMises

DEC, INC = np.array([[12, 55], [350, 62], [5, 48], [20, 66], [341, 51], [190, -58]]).T


@pytest.mark.parametrize(
    ("angles", "circ_mean", "circ_r", "circ_std", "circ_median"),
    [
        ([350, 355, 0, 10, 40, 75, 200], 16.2341499, 0.60274468, 57.6534256, 0),
        ([350, 355, 0, 10, 41, 75, 200, 20], 17.1313670, 0.65131496, 53.0573731, 5),
    ],
)
def test_pycircstat2(angles, circ_mean, circ_r, circ_std, circ_median):
    y = rq.circle(angles, "degrees")
    row = rq.describe(y).iloc[0]
    assert_allclose(row[["mean", "resultant", "sd"]], [circ_mean, circ_r, circ_std])
    assert_allclose(row["median"], circ_median, atol=1e-6)


def test_pmagpy():
    y = rq.decinc(DEC, INC)
    fisher_mean = {"mean_dec": 0.65031314, "mean_inc": 57.180912, "k": 50.936695}
    fisher_mean |= {"alpha95": 10.822757, "resultant": 4.92147115 / 5}
    assert_allclose(rq.describe(y[:5]).iloc[0][list(fisher_mean)], list(fisher_mean.values()))
    axes = rq.describe(rq.decinc(DEC, INC, axial=True)).iloc[0]
    assert_allclose(axes[["mean_trend", "mean_plunge"]], [2.2632859, 57.368433])  # doprinc
    assert_allclose(y.vectors[0], [0.56104242, 0.11925325, 0.81915204])  # dir2cart
    assert_allclose(np.degrees(y.manifold.distance(*y.vectors[:2])), 13.359765)  # angle
    assert_allclose(y.antipodes().coordinates[-1], [10, 58])  # do_flip


def test_scipys_von_mises_fit():
    angles = np.random.default_rng(0).vonmises(1, 3, 40)
    kappa, mu, _ = stats.vonmises.fit(angles, fscale=1)
    fitted = VonMises.fit(rq.circle(angles, "radians"))
    assert_allclose([fitted.mu.coordinates[0], fitted.kappa], [mu, kappa])
