from functools import partial

import numpy as np
import pytest
from scipy.stats import ortho_group

import rmquantile as rq
from rmquantile._inference.grain import Grain
from rmquantile._inference.hidden import Hidden


def rejected(draw, runs, against="shape"):
    rng = np.random.default_rng(0)
    tests = (rq.two_sample_test(*draw(rng), against, n_resamples=39, rng=rng) for _ in range(runs))
    return np.mean([test.pvalue <= 0.05 for test in tests])


def whole_degrees(rng, n, root):
    """Draw a normal sample with the covariance rootᵀ root, at any place in a cell."""
    angles = rng.normal(size=(n, len(root))) @ root + rng.random(len(root))
    return rq.torus(angles.round(), "degrees", resolution=1)


def test_the_bias_is_the_mean_change_that_small_errors_make():
    rng, softness = np.random.default_rng(0), 0.7
    steps, root = rng.normal(size=(1, 6, 3)), rng.normal(size=(3, 3)) / 1e3

    def softened(steps):
        return steps / np.sqrt(np.sum(steps**2, axis=2, keepdims=True) + softness)

    def mean(steps):
        return softened(steps).mT @ softened(steps) / 6

    change = sum(mean(steps + e) + mean(steps - e) - 2 * mean(steps) for e in root) / 2
    u = softened(steps)
    bias, trace = Grain(softness, root.T @ root, 0).bias(u, 1 - np.sum(u**2, axis=2), np.eye(3))
    np.testing.assert_allclose(bias, change, atol=1e-10)
    assert trace[0] == pytest.approx(np.trace(change[0]), abs=1e-10)


@pytest.mark.parametrize("widths", [(1, 0.15, 0.15), (1.5, 0.6), (0.4, 0.2)])
def test_steps_wider_than_the_thin_axes_make_no_difference_in_shape(widths):
    def draw(rng):
        root = np.diag(widths) @ ortho_group.rvs(len(widths), random_state=rng)
        return whole_degrees(rng, 60, root), whole_degrees(rng, 60, 5 * root)

    assert rejected(draw, 80) < 0.1


@pytest.mark.parametrize(("sd", "n"), [(0.15, 100), (0.3, 100), (0.5, 1500)])
def test_the_place_in_a_cell_makes_no_difference_in_spread(sd, n):
    def draw(rng):
        return [whole_degrees(rng, n, sd * np.eye(1)) for _ in range(2)]

    assert rejected(draw, 60, "spread") < 0.1


@pytest.mark.parametrize("sds", [(0.1, 1), (0.05, 0.5), (0.3, 0.6)])
def test_a_mode_within_one_cell_makes_no_difference_in_location(sds):
    def draw(rng):
        angles = [rng.normal(0.3, sd, 600).round() for sd in sds]
        return [rq.circle(own, "degrees", resolution=1) for own in angles]

    assert rejected(draw, 40, "location") < 0.1
    report = rq.two_sample_test(*draw(np.random.default_rng(0)), "location", rng=0).summary()
    assert "narrower than its step" in report


@pytest.mark.parametrize(
    ("against", "shift", "sd"), [("location", 1.5, 0.2), ("spread", 0, 1.5), ("spread", -0.3, 0.7)]
)
def test_differences_beyond_a_cell_are_seen(against, shift, sd):
    def draw(rng):
        angles = rng.normal(0.3, 0.2, 50), rng.normal(0.3 + shift, sd, 50)
        return [rq.circle(own.round(), "degrees", resolution=1) for own in angles]

    assert rejected(draw, 10, against) == 1


def test_samples_that_spill_into_both_neighbouring_cells_hide_no_shift():
    a, b = (rq.compass([315, 0, 45]).repeat(counts) for counts in ([5, 42, 3], [1, 26, 23]))
    assert rq.two_sample_test(a, b, "location", rng=0).pvalue < 0.001


@pytest.mark.parametrize(("shift", "n"), [(0.1, 15), (0.9, 12), (0.2, 1000)])
def test_a_paired_shift_within_a_step_is_unbiased_and_covered(shift, n):
    rng, found = np.random.default_rng(0), []
    for hours in rng.normal(12, 3, (30, n)):
        a, b = (rq.circle((hours + h).round(), "hours", resolution=1) for h in (0, shift))
        test = rq.two_sample_test(a, b, "location", paired=True, n_resamples=1, rng=0)
        found.append([test.estimate, *test.confidence_interval()])
    estimates, low, high = np.transpose(found)
    assert estimates.mean() == pytest.approx(shift, abs=0.5 * (shift * (1 - shift) / n) ** 0.5)
    assert np.mean((low <= shift) & (shift <= high)) >= 0.9


@pytest.mark.parametrize("sds", [(0.45, 0.45), (0.55, 1.1), (0.3, 0.6)])
def test_the_ratio_of_spreads_is_that_of_the_unrounded_rows(sds):
    rng, found = np.random.default_rng(0), []
    for _ in range(20):
        a, b = (whole_degrees(rng, 400, sd * np.eye(1)) for sd in sds)
        test = rq.two_sample_test(a, b, "spread", n_resamples=1, rng=0)
        found.append([test.estimate, *test.confidence_interval()])
    (estimates, low, high), ratio = np.transpose(found), sds[0] / sds[1]
    assert np.median(estimates) == pytest.approx(ratio, rel=0.25)
    assert np.mean((low <= ratio) & (ratio <= high)) >= 0.85
    assert np.median(high) < 2 * ratio


def test_a_turn_shows_through_steps_as_wide_as_the_samples():
    root = np.array([[1, 0.2], [0, 0.2]])
    assert (
        rejected(lambda rng: [whole_degrees(rng, 40, r) for r in (root, root[:, ::-1])], 10) > 0.8
    )


def test_shapes_of_five_rows_hold_their_level():
    def draw(rng):
        return [rq.torus(rng.normal(size=(5, 6)), "degrees") for _ in range(2)]

    assert rejected(draw, 400) < 0.08


@pytest.mark.parametrize("counts", [[0, 1, 9, 9, 0], [1, 2, 15, 2, 0]])
def test_equal_counts_hide_as_much_in_either_sense(counts):
    def statistic(sense):
        cells = rq.circle(sense * np.arange(5) * 30, "degrees", resolution=30)
        a, b = cells.repeat(counts), cells.repeat([12, 9, 2, 0, 0])
        return rq.two_sample_test(a, b, "location", rng=0).statistic

    assert statistic(1) == pytest.approx(statistic(-1))


@pytest.mark.parametrize(("n", "sd"), [(30, 1.5), (30, 5), (100, 3), (1000, 5)])
def test_the_ripples_of_a_wide_sample_hide_next_to_nothing(n, sd):
    rng = np.random.default_rng(0)
    y = whole_degrees(rng, 40 * n, sd * np.eye(1))
    assert np.array(Hidden.of(y, np.arange(40).repeat(n))).mean(axis=1).max() < 0.15


@pytest.mark.parametrize(("against", "shift", "sd"), [("location", 1.2, 3), ("spread", 0, 4)])
def test_fine_steps_cost_no_power(against, shift, sd):
    def draw(resolution, rng):
        angles = rng.normal(0, 3, 100), rng.normal(shift, sd, 100)
        return [rq.circle(own.round(), "degrees", resolution=resolution) for own in angles]

    assert rejected(partial(draw, 1), 40, against) >= rejected(partial(draw, 0), 40, against) - 0.08


@pytest.mark.parametrize(
    ("a", "b", "differ"),
    [
        ((0, 45, 5), (0, 5, 45), True),
        ((10, 40, 0), (0, 40, 10), True),
        ((0, 500, 0), (0, 260, 240), False),
        ((0, 500, 0), (245, 255, 0), False),
    ],
)
def test_one_centre_explains_only_means_in_one_half_of_a_cell(a, b, differ):
    samples = [rq.compass(np.repeat([315, 0, 45], counts), resolution=45) for counts in (a, b)]
    assert (rq.two_sample_test(*samples, "location", rng=0).pvalue < 0.05) == differ
