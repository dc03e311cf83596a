from functools import partial
from itertools import combinations

import numpy as np
import pytest
from scipy import stats

import rmquantile as rq
from rmquantile._inference import resampling
from rmquantile._inference.arrangements import permute
from rmquantile._inference.orbits import Orbits
from rmquantile._inference.resampling import (
    GroupSums,
    Resampling,
    from_resamples,
)


def test_the_pvalue_counts_ties_and_the_data():
    null = np.array([0.1, 0.3 - 1e-15, 0.7, 0.2])
    assert from_resamples(0.3, null, "permutation").pvalue == 3 / 5
    assert from_resamples(9, null, "permutation").pvalue == 1 / 5


def test_permutations_agree_with_enumeration():
    table = np.array([[0.0], [1], [3], [7], [8]])
    pool = np.array([0, 1, 1, 2, 3, 4, 4, 4])
    outcome = Resampling.of(40_000, 0, None).permute_groups(
        table, [pool[:5], pool[5:]], lambda sums, _: sums[:, 0, 0]
    )
    every = [table[list(rows)].sum() for rows in combinations(pool, 3)]
    assert outcome.pvalue == pytest.approx(np.mean(np.array(every) >= 24), abs=0.003)
    assert outcome.null_distribution.var() == pytest.approx(np.var(every), rel=0.03)


def test_small_groups_are_drawn_from_a_large_pool_without_replacement():
    sums = GroupSums(np.eye(1500), np.split(np.arange(1500), [40, 70]))
    counts = sums.permuted(50, np.random.default_rng(0))
    assert np.isin(counts, (0, 1)).all()
    assert (counts.sum(axis=2) == [30, 40, 1430]).all()


def test_a_few_rows_are_picked_evenly_and_in_any_order():
    picks = permute(np.arange(50), 3, 100_000, np.random.default_rng(0))
    pairs = np.bincount(50 * picks[:, 0] + picks[:, 2], minlength=2500).reshape(50, 50)
    assert not pairs.diagonal().any()
    assert stats.chisquare(pairs[~np.eye(50, dtype=bool)]).pvalue > 0.01


@pytest.mark.parametrize(("sizes", "count"), [((5, 5), 252), ((2, 3, 3), 560), ((1, 9), 10)])
def test_few_arrangements_are_all_used_whatever_the_seed(fisher, sizes, count):
    y, groups = fisher((2,)).rvs(sum(sizes), rng=0), np.repeat(np.arange(len(sizes)), sizes)
    first, second = (rq.k_sample_test(y, groups, rng=seed) for seed in (1, 2))
    assert (first.n_resamples, first.pvalue) == (count - 1, second.pvalue)
    sampled = rq.k_sample_test(y, groups, n_resamples=40_000, rng=0)
    assert first.pvalue == pytest.approx(sampled.pvalue, abs=0.01)


def test_seeds_move_no_statistic_and_pvalues_by_monte_carlo_error_alone(fisher, recorded):
    law = fisher((1,), 1)
    y = rq.circle(np.repeat(np.arange(6) * 45, [2, 4, 3, 1, 1, 1]), "degrees")
    for test, *given in [
        (rq.uniformity_test, y),
        (rq.symmetry_test, y, rq.circle(50, "degrees")),
        (rq.goodness_of_fit_test, y, law),
        (rq.two_sample_test, y, recorded(law.rvs(30, rng=0), 10)),
        (rq.two_sample_test, y, recorded(fisher((1,), 3).rvs(30, rng=0), 45), "spread"),
    ]:
        results = [test(*given, rng=seed) for seed in range(8)]
        assert len({result.statistic for result in results}) == 1
        pvalues = np.array([result.pvalue for result in results])
        count = np.mean([result.n_resamples for result in results])
        assert pvalues.std() <= 3 * np.sqrt(pvalues.mean() * (1 - pvalues.mean()) / count)


def test_stopping_early_changes_no_decision_at_five_percent():
    def uniform(count, rng):
        return rng.random(count)

    for statistic in 0.5, 0.9, 0.945, 0.95, 0.955, 0.999:
        judge = partial(from_resamples, statistic, method="simulation")
        early, full = (
            Resampling(count, 0, None).simulate(uniform, 1000, judge) for count in (None, 9999)
        )
        reached = np.flatnonzero(full.null_distribution >= statistic - 2e-5 * (1 + statistic))
        assert (early.pvalue <= 0.05) == (full.pvalue <= 0.05)
        assert early.pvalue == (501 / (reached[500] + 1) if len(reached) > 500 else full.pvalue)


def test_workers_do_not_change_a_result(fisher, monkeypatch):
    monkeypatch.setattr(resampling, "_BATCH", 5000)
    model = fisher((2,))
    a, b = model.rvs(20, rng=1), model.rvs(20, rng=2)
    for test, *given in [
        (rq.two_sample_test, a, b, "any"),
        (rq.two_sample_test, a, b, "location"),
        (rq.two_sample_test, a, b, "shape"),
        (rq.independence_test, a, b),
        (rq.uniformity_test, a),
        (rq.symmetry_test, a, [0, 0, 1]),
        (rq.goodness_of_fit_test, a, rq.distributions.VonMisesFisher),
    ]:
        alone = test(*given, n_resamples=120, rng=0)
        shared = test(*given, n_resamples=120, rng=0, n_jobs=2)
        np.testing.assert_allclose(shared.null_distribution, alone.null_distribution, atol=1e-10)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"n_resamples": 0}, "n_resamples must be at least 1"),
        ({"n_resamples": 10**9}, "n_resamples must be at most 1,000,000"),
        ({"n_resamples": 9.5}, "n_resamples must be a whole number"),
        ({"n_jobs": 0}, "n_jobs must be"),
    ],
)
def test_bad_options_are_refused(options, message):
    with pytest.raises((ValueError, TypeError), match=message):
        rq.uniformity_test(rq.circle([1, 2, 3], "hours"), **options)


@pytest.mark.parametrize("n", [24, 29])
def test_an_orbit_holds_the_sums_of_permutations_that_move_whole_slots(n):
    sides = [(np.eye(n), np.arange(n))] * 2
    orbits = Orbits(*sides, 4, np.random.default_rng(0))
    own, drawn = orbits.own(), orbits.draw(4000, np.random.default_rng(1))
    np.testing.assert_array_equal(own[0], np.eye(n))
    # With the mates, and with them alone, the data make a group.
    np.testing.assert_array_equal(own[1] @ own[2], own[3])
    for member, mate in zip(drawn, own, strict=True):
        np.testing.assert_array_equal(member[0], drawn[0, 0] @ mate)
        np.testing.assert_array_equal(member[0] @ member[0].T, np.eye(n))
        np.testing.assert_allclose(member.mean(axis=0), 1 / n, atol=0.015)


@pytest.mark.parametrize(("first", "second"), [(8, 4), (22, 25)], ids=["rare rows", "orbits"])
def test_two_values_get_the_hypergeometric_law(first, second):
    counts = [300 - first, first], [700 - second, second]
    table, groups = np.array([[0.0], [1]]), [np.repeat([0, 1], own) for own in counts]
    pvalues = [
        Resampling(1999, seed, None).permute_groups(table, groups, lambda s, _: s[:, 0, 0]).pvalue
        for seed in range(20)
    ]
    expected = stats.hypergeom.sf(first - 1, 1000, first + second, 300)
    assert np.mean(pvalues) == pytest.approx(expected + 1 / 2000, rel=0.15)
    assert np.std(pvalues) < 1.5 * np.sqrt(expected / 2000)


def test_the_data_rank_evenly_among_the_members_of_two_orbits():
    rng, rows = np.random.default_rng(0), np.arange(50)
    table = rng.standard_cauchy((50, 1))
    ranks = [
        Resampling(15, seed, None)
        .permute_groups(table, np.split(rng.permutation(rows), [20]), lambda s, _: s[:, 0, 0])
        .pvalue
        for seed in range(800)
    ]
    assert stats.chisquare(np.bincount(np.rint(16 * np.array(ranks)).astype(int))[1:]).pvalue > 0.01
