import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import stats

import rmquantile as rq
from rmquantile.distributions import BivariateSine, Mixture, Uniform

QUICK = {"n_resamples": 199, "rng": 0}


@pytest.mark.parametrize(
    ("dims", "kappa", "sizes", "scores"),
    [
        ((1,), 0.3, (8, 8), "adaptive"),
        ((2,), 10, (5, 30), "adaptive"),
        ((2, 1), 2, (8, 8), "adaptive"),
        ((1,) * 5, 1, (8, 8), "ranks"),
    ],
)
def test_the_level_is_exact(fisher, assert_level, dims, kappa, sizes, scores):
    law = fisher(dims, kappa)

    def trial(rng):
        a, b = (law.rvs(n, rng) for n in sizes)
        return rq.two_sample_test(a, b, n_resamples=19, rng=rng, scores=scores)

    assert_level(trial)


def test_the_level_holds_on_sorted_rounded_rows(fisher, recorded, assert_level):
    def trial(rng):
        a, b = (recorded(fisher((2,)).rvs(20, rng), 45) for _ in range(2))
        return rq.two_sample_test(a, b, n_resamples=19, rng=rng)

    assert_level(trial, exact=False)


@pytest.mark.parametrize(
    ("dims", "sizes", "shift"),
    [((1,) * 7, (10, 10), 1.3), ((1,) * 20, (30, 10), 1.3), ((2,), (5, 5), [np.pi, 0])],
)
def test_samples_that_do_not_overlap_differ(cloud, dims, sizes, shift):
    rng, manifold = np.random.default_rng(0), rq.Manifold(dims)
    for against in ["any", "location"] * 2:
        a, b = cloud(manifold, sizes[0], 0.1, rng), cloud(manifold, sizes[1], 0.1, rng, shift)
        assert rq.two_sample_test(a, b, against, rng=rng).pvalue < 0.01


@pytest.mark.parametrize("against", ["any", "location"])
def test_a_gap_across_a_thin_direction_is_found(against):
    rng = np.random.default_rng(0)
    for _ in range(5):
        speed = rng.normal(size=10) + np.repeat([0, 40], 5)
        y = rq.product(rq.circle(rng.normal(0, 0.1, 10), "radians"), rq.real(speed))
        assert rq.two_sample_test(y[:5], y[5:], against).pvalue < 0.01


def test_mass_that_moves_between_modes_is_found(cloud):
    rng, torus = np.random.default_rng(0), rq.Manifold((1, 1))

    def draw(share):
        return cloud(torus, 80, 0.25, rng, 2.5 * (rng.random((80, 1)) < share))

    results = [rq.two_sample_test(draw(0.55), draw(0.36), **QUICK) for _ in range(100)]
    assert np.mean([result.pvalue <= 0.05 for result in results]) > 0.45


@pytest.mark.parametrize("scores", ["adaptive", "ranks"])
def test_every_space_can_be_compared(cloud, space, scores):
    rng = np.random.default_rng(0)
    a, b, c = (cloud(space, 40, 0.2, rng, shift) for shift in (0, 0, 0.2))
    assert rq.two_sample_test(a, b, scores=scores, **QUICK).pvalue > 0.02
    result = rq.two_sample_test(a, c, scores=scores, **QUICK)
    assert max(result.pvalue, result.differences.pvalue["location"]) <= 0.02
    assert "apart" in result.summary()


def test_the_null_law_of_ranks_is_free_of_the_data(fisher):
    first, second = (
        rq.two_sample_test(*(law.rvs(n, rng=n) for n in (20, 25)), scores="ranks", **QUICK)
        for law in (fisher((2,), 0.1), fisher((2,), 300, 2))
    )
    # The first resamples are the data's own orbit.
    np.testing.assert_array_equal(first.null_distribution[3:], second.null_distribution[3:])
    assert first.statistic != second.statistic


def test_pairs_of_many_groups_can_survive_their_correction(cloud):
    rng, circle = np.random.default_rng(0), rq.Manifold((1,))
    groups = np.repeat(np.arange(34), [12, 12, *[1] * 32])
    y = cloud(circle, len(groups), 0.1, rng, 2.0 * (groups == 0)[:, None])
    table = rq.k_sample_test(y, groups, rng=0).pairwise()
    assert len(table) / 10_000 > 0.05 > table.pvalue_corrected[0]


@pytest.mark.parametrize(
    ("mean", "kappa", "dependence", "expected"),
    [
        (0.5, 8, 0, {"location"}),
        (0, 30, 0, {"spread"}),
        (0, 15, 12, {"shape"}),
        (2, 30, 0, {"location", "spread"}),
    ],
)
def test_the_result_names_the_difference(mean, kappa, dependence, expected):
    a = BivariateSine([0, 0], 8, units="radians").rvs(140, rng=1)
    b = BivariateSine([mean, 0], kappa, dependence, units="radians").rvs(140, rng=2)
    result = rq.two_sample_test(a, b, **QUICK)
    assert result.pvalue <= 0.01
    assert set(result.differences.query("pvalue <= 0.01").index) == expected
    for name in expected:
        assert result.differences.pvalue[name] == rq.two_sample_test(a, b, name, **QUICK).pvalue


def test_the_report_gives_the_size_of_a_difference():
    a = rq.circle(np.linspace(-10, 10, 21), "degrees")
    b = rq.circle(np.linspace(40, 120, 21) / 15, "hours")
    report = repr(rq.two_sample_test(a, b, **QUICK))
    assert "a and b lie 80° (95%: " in report
    assert float(report.split("a is ")[1].split()[0]) == pytest.approx(1 / 4, rel=0.03)
    assert "rows are independent" in report


def test_modes_with_equal_moments_are_found_and_not_misnamed(fisher):
    a, b = (
        Mixture([fisher((1,), 80, start + k * np.pi / 3) for k in range(6)]).rvs(200, rng=1)
        for start in (0, np.pi / 6)
    )
    result = rq.two_sample_test(a, b, **QUICK)
    assert result.pvalue == 0.005
    assert "differ in another way" in repr(result)


@pytest.mark.parametrize("sizes", [(6, 14), (10, 100), (30, 30)])
def test_opposite_directions_differ_in_location(fisher, sizes):
    a, b = fisher((2,), 20).rvs(sizes[0], rng=1), fisher((2,), 20, np.pi).rvs(sizes[1], rng=2)
    assert rq.two_sample_test(a, b, "location", **QUICK).pvalue <= 0.01


@pytest.mark.parametrize("against", ["any", "location", "spread", "shape"])
def test_the_limit_law_takes_over_and_agrees_with_permutations(fisher, against):
    a, b = fisher((2,)).rvs(400, rng=1), fisher((2,), 10.5, 0.02).rvs(600, rng=2)
    limit = rq.two_sample_test(a, b, against)
    simulated = rq.two_sample_test(a, b, against, n_resamples=2999, rng=0)
    assert (limit.method, limit.exact, simulated.method) == ("limit law", False, "permutation")
    assert limit.pvalue == pytest.approx(simulated.pvalue, abs=0.03)
    for level in 0.05, 0.25:
        beyond = simulated.null_distribution > np.quantile(limit.null_distribution, 1 - level)
        assert beyond.mean() == pytest.approx(level, rel=0.25)


def test_the_limit_law_reaches_below_simulation_but_not_zero(fisher):
    a, b = fisher((1,)).rvs(2000, rng=1), fisher((1,), 10, 2).rvs(2000, rng=2)
    assert 0 < rq.two_sample_test(a, b).pvalue < 1e-100


def test_rare_values_keep_the_permutation_law_and_agree_with_fisher():
    a, b = rq.circle([0] * 596 + [90] * 4, "degrees"), rq.circle([0] * 600, "degrees")
    result = rq.two_sample_test(a, b, rng=0)
    assert result.method == "permutation"
    assert result.pvalue == pytest.approx(stats.fisher_exact([[596, 4], [600, 0]]).pvalue, abs=0.01)


@pytest.mark.parametrize("against", ["any", "location", "spread", "shape"])
def test_equal_points_give_one(against):
    y = rq.latlon([10] * 15, [33] * 15)
    assert rq.two_sample_test(y[:5], y[5:], against, **QUICK).pvalue == 1
    labels = np.arange(15)
    assert rq.k_sample_test(y, labels < 5, against, clusters=labels, **QUICK).pvalue == 1
    assert rq.k_sample_test(y, [1, 2, 3] * 5, against, **QUICK).pvalue == 1


@pytest.fixture
def three(fisher):
    parts = [fisher((2,), 10, turn).rvs(15, rng=k).vectors for k, turn in enumerate([0, 0, 1])]
    return rq.sphere(np.vstack(parts)), ["x"] * 15 + ["y"] * 15 + ["z"] * 15


def test_pairwise_is_holm_on_the_two_sample_tests(three):
    y, labels = three
    table = rq.k_sample_test(y, labels, **QUICK).pairwise()
    assert table[["first", "second"]].sum(axis=1).tolist() == ["xy", "xz", "yz"]
    pairs = (y[:15], y[15:30]), (y[:15], y[30:]), (y[15:30], y[30:])
    assert table.pvalue.tolist() == [rq.two_sample_test(*pair, **QUICK).pvalue for pair in pairs]
    assert table.pvalue_corrected.tolist() == pytest.approx([table.pvalue[0], 0.015, 0.015])


@pytest.mark.parametrize(
    "convert",
    [
        np.array,
        pl.Series,
        lambda labels: pd.Series(labels, dtype="string", index=range(45, 0, -1)),
        lambda labels: pd.Categorical(labels, ["z", "unused", "y", "x"]),
        lambda labels: pd.DataFrame({"site": labels}),
        lambda labels: [{"x": 2.5, "y": "one", "z": -1}[label] for label in labels],
    ],
)
def test_labels_of_any_kind_give_one_result(three, convert):
    y, labels = three
    expected = rq.k_sample_test(y, labels, **QUICK).statistic
    assert rq.k_sample_test(y, convert(labels), **QUICK).statistic == pytest.approx(expected)


@pytest.mark.parametrize("gap", [None, np.nan, pd.NA, " "])
def test_omitted_rows_are_counted_and_the_rest_stay_aligned(three, gap):
    y, labels = three
    vectors = y.vectors.copy()
    vectors[3], labels[20] = np.nan, gap
    with pytest.raises(rq.RowError, match="groups has missing values in row 20"):
        rq.k_sample_test(y, labels)
    result = rq.k_sample_test(rq.sphere(vectors), labels, nan_policy="omit", **QUICK)
    rest = np.delete(np.arange(45), [3, 20])
    clean = rq.k_sample_test(y[rest], [labels[row] for row in rest], **QUICK)
    assert (result.n, result.n_dropped) == (43, 2)
    assert "43 (2 dropped)" in repr(result)
    assert result.statistic == pytest.approx(clean.statistic)
    assert result.groups.tolist() == [labels[row] if row in rest else None for row in range(45)]
    assert np.flatnonzero(result.images.missing).tolist() == [3, 20]
    np.testing.assert_allclose(result.images.vectors[rest], clean.images.vectors, atol=1e-9)


@pytest.mark.parametrize("step", [1e-9, 45])
def test_images_are_an_optimal_matching_to_an_even_grid(fisher, recorded, step):
    a, b = (recorded(fisher((2,), 3).rvs(n, rng=n), step) for n in (40, 50))
    result = rq.two_sample_test(a, b, **QUICK)
    y, images = result.data, result.images
    own = y.manifold.cost(y.vectors, images.vectors).mean()
    assert own == pytest.approx(rq.transport(y, images).cost)
    np.testing.assert_allclose(images.vectors.T @ images.vectors / 90, np.eye(3) / 3, atol=0.01)


def test_a_result_pickles_and_makes_tables(three):
    result = rq.k_sample_test(*three, **QUICK)
    copy = pickle.loads(pickle.dumps(result))
    assert copy.summary() == result.summary()
    frame = result.to_frame().iloc[0]
    assert (frame.pvalue, frame.n, frame.n_resamples, frame.exact) == (0.005, 45, 199, True)


Y = Uniform([1]).rvs(6, rng=0)
GAPPY = rq.circle([1, 2, 3, np.nan], "hours")


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: rq.two_sample_test(Y, Y[:0]), "Sample 'b' is empty"),
        (lambda: rq.two_sample_test(Y, Uniform([2]).rvs(5)), "b is from another space"),
        (lambda: rq.two_sample_test(Y, [1, 2, 3]), "b must be points"),
        (lambda: rq.two_sample_test(GAPPY, Y), "a has missing values in row 3"),
        (lambda: rq.two_sample_test(Y, Y, "mean"), "against must be one of"),
        (lambda: rq.two_sample_test(Y, Y, "shape"), "circle has no shape"),
        (lambda: rq.two_sample_test(Y, Y[:4], "spread"), "takes 5, and it has 4"),
        (lambda: rq.two_sample_test(Y, Y, scores="normal"), "scores must be one of"),
        (lambda: rq.two_sample_test(Y, Y, "location", scores="ranks"), "has its own"),
        (lambda: rq.k_sample_test(Y, ["x"] * 6), "a single group, 'x'"),
        (lambda: rq.k_sample_test(Y, [1, 2] * 2), "y has 6 and groups has 4"),
        (lambda: rq.k_sample_test(Y, range(6)), "6 different labels in 6 rows"),
        (lambda: rq.k_sample_test(Y, None), "groups must be one column"),
        (lambda: rq.k_sample_test(GAPPY, [1, 1, 2, 3], nan_policy="omit"), "Sample 3 is empty"),
        (lambda: rq.k_sample_test(Y, [1, 2] * 3).pairwise("tukey"), "correction must be one of"),
    ],
)
def test_bad_input_names_its_cause(call, message):
    with pytest.raises((ValueError, TypeError), match=message):
        call()
