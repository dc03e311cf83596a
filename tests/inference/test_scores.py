"""The parts of the statistic, against their definitions."""

from itertools import combinations, permutations

import numpy as np
import pytest
from scipy import stats
from scipy.spatial.distance import cdist

import rmquantile as rq
from rmquantile._inference import scores as module
from rmquantile._inference.combination import LimitLaw, Moments
from rmquantile._inference.means import Welch
from rmquantile._inference.omnibus import _own_terms_and_moments, permutation_moments
from rmquantile._inference.one_sample import degree_for
from rmquantile._inference.scatter import PairMeans
from rmquantile._inference.scores import PARTS, Scores
from rmquantile._inference.strata import Stack

RNG = np.random.default_rng(0)


def kernel(scores, part):
    return scores.table * scores.weights[:, PARTS.index(part)] @ scores.table.T


def centered(matrix):
    return matrix - matrix.mean(axis=0) - matrix.mean(axis=1, keepdims=True) + matrix.mean()


def assert_proportional(first, second, tolerance):
    gap = first / np.linalg.norm(first) - second / np.linalg.norm(second)
    assert np.linalg.norm(gap) < tolerance


def test_a_small_sample_gets_the_kernels_of_the_manual(monkeypatch):
    monkeypatch.setattr(module, "_NEGLIGIBLE", 0)
    x = RNG.normal(size=(30, 3))
    scores, d = Scores.of(x, np.arange(30)), cdist(x, x)
    s = np.sort(d)[:, 1:6].mean(axis=1) + np.quantile(d[d > 0], 0.02) / 10
    x -= x.mean(axis=0)
    assert_proportional(kernel(scores, "linear"), x @ np.linalg.pinv(x), 1e-8)
    assert_proportional(kernel(scores, "energy"), centered(-d), 1e-8)
    local = centered(np.exp(-d / np.sqrt(np.outer(s, s))))
    assert_proportional(kernel(scores, "local"), local, 1e-8)
    ridge = np.linalg.eigvalsh(local)[-10] * np.eye(30)
    assert_proportional(kernel(scores, "detail"), np.linalg.solve(local + ridge, local), 1e-8)
    assert_proportional(kernel(scores, "sparsity"), centered(np.outer(*[np.log(s)] * 2)), 1e-8)


def test_landmarks_come_close_to_the_whole_energy_kernel():
    x = np.sort(RNG.normal(size=(2500, 1)), axis=0) * [1, 0] + RNG.normal(size=(2500, 2)) * [0, 1]
    assert_proportional(
        kernel(Scores.of(x, np.arange(2500)), "energy"), centered(-cdist(x, x)), 0.1
    )


def test_the_permutation_moments_are_those_of_all_permutations():
    a, b = (Scores.of(RNG.exponential(size=(7, width)), np.arange(7)) for width in (2, 3))
    moments = permutation_moments(a.spectrum, b.spectrum, 7)
    orders = np.array(list(permutations(range(7))))
    for k, part in enumerate(PARTS):
        moved = kernel(b, part)[orders[:, :, None], orders[:, None]]
        forms = np.sum(kernel(a, part) * moved, axis=(1, 2)) / 49
        assert (moments.mean[k], moments.variance[k]) == pytest.approx((forms.mean(), forms.var()))


def test_the_moments_of_unequal_groups_are_those_of_all_arrangements():
    scores = Scores.of(RNG.exponential(size=(12, 2)), np.arange(12))
    own, moments = _own_terms_and_moments(scores, np.array([3, 9]))
    rows = np.array(list(combinations(range(12), 3)))
    forms = scores.table[rows].sum(axis=1) ** 2 @ scores.weights * (1 / 3 + 1 / 9) / 12
    forms -= own[rows].sum(axis=1) * (1 / 3 - 1 / 9)
    np.testing.assert_allclose([moments.mean, moments.variance], [forms.mean(0), forms.var(0)])


def test_parts_are_combined_by_the_mean_of_their_reciprocal_pvalues():
    df, forms = np.array([4.0, 30]), np.array([[9.0, 50], [2, 20]])
    expected = np.log(np.mean(1 / stats.chi2.sf(forms, df), axis=1))
    np.testing.assert_allclose(
        Moments(df, 2 * df, df, df * np.inf).combine(forms), expected, atol=0.02
    )


def test_a_squared_correlation_gets_its_beta_law():
    law, forms = stats.beta(1.5, 8), np.array([[0.1], [0.4], [0.6]])
    moments = Moments(*np.array([[law.mean()], [law.var()], [3], [1]]))
    np.testing.assert_allclose(moments.combine(forms), -law.logsf(forms[:, 0]), rtol=0.02)


@pytest.mark.parametrize("parts", [1, 4])
def test_the_limit_law_of_equal_parts_is_that_of_one(parts):
    law = LimitLaw(np.ones((parts, parts)))
    for statistic in 1, 3, 20:
        assert law.tail(statistic, law.draws()) == pytest.approx(np.exp(-statistic), rel=0.1)


def test_one_score_and_two_groups_give_welchs_test():
    a, b = RNG.normal(0, 3, 6), RNG.normal(2, 1, 20)
    welch = Welch(1)
    table = welch.table(np.append(a, b)[:, None] - np.append(a, b).mean())
    found = welch.surprise(np.add.reduceat(table, [0, 6])[None], np.array([6, 20]))
    assert np.exp(-found[0]) == pytest.approx(stats.ttest_ind(a, b, equal_var=False).pvalue)


def test_a_mean_over_pairs_knows_its_variance():
    x = RNG.normal(size=(4000, 6))
    h = (x[:, :, None] - x[:, None]) ** 2 / 2
    stack = Stack(0, list(range(4000)), np.zeros((4000, 6, 1)), 5)
    means = PairMeans.of(stack, h.sum(axis=2) / 5, np.sum(h**2, axis=2) / 5)
    # The mean is the sample variance, whose own variance is 2 / (n − 1).
    np.testing.assert_allclose(means.mean[:, 0], x.var(axis=1, ddof=1))
    assert np.mean(means.rows + means.pairs) / 6 == pytest.approx(2 / 5, rel=0.1)


@pytest.mark.parametrize("dims", [(1,), (2,), (1, 1), (5,)])
def test_the_degree_of_the_harmonics_grows_with_the_sample(dims):
    degrees = [degree_for(rq.Manifold(dims).factors, 10**k) for k in range(1, 8)]
    assert degrees == sorted(degrees)
    assert degrees[-1] > degrees[0]
