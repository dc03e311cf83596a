"""Responses with several even modes that move."""

import numpy as np
import pytest

import rmquantile as rq
from rmquantile._regression.local import Local

AT = np.linspace(0.5, 9.5, 7)
SPACES = {
    "circle": lambda a, b: rq.compass(a % 360),
    "sphere": lambda a, b: rq.latlon(b, (a + 180) % 360 - 180),
    "torus": lambda a, b: rq.torus(np.column_stack([a, b]) % 360, "degrees"),
}


def bands(x, rng, count=2, space="circle"):
    noise, modes = rng.normal(0, 10, (2, len(x))), rng.integers(count, size=len(x))
    return SPACES[space](40 + 8 * x + 360 / count * modes + noise[0], noise[1])


def size(model):
    """Return the mean share of the space in the 90% regions."""
    anywhere = model.y.with_vectors(model.manifold.uniform(2000, 0))
    return np.mean([regions.contains(anywhere, 0.9).mean() for regions in model.sweep(AT)])


@pytest.mark.parametrize("seed", range(12))
def test_opposite_modes_get_no_false_trend(seed):
    rng = np.random.default_rng(seed)
    x = rng.uniform(0, 10, 500)
    y = bands(x, rng)
    m = rq.quantile_regression(y, x)
    assert size(m) < 1.05 * size(rq.quantile_regression(y, x, trend=False))
    for at, regions in zip(AT, m.sweep(AT), strict=True):
        offsets = (regions.data.coordinates - 40 - 8 * at + 90) % 180 - 90
        assert offsets.std() < 16


@pytest.mark.parametrize("count", [2, 3])
@pytest.mark.parametrize("space", SPACES)
def test_modes_that_move_together_are_as_tight_as_modes_at_rest(space, count):
    rng, ratios, covered = np.random.default_rng(0), [], []
    for x in rng.uniform(0, 10, (4, 500)):
        m = rq.quantile_regression(bands(x, rng, count, space), x)
        at_rest = rq.quantile_regression(bands(0 * x, rng, count, space), x)
        ratios.append(size(m) / size(at_rest))
        covered.append(m.contains(bands(x, rng, count, space), x, 0.9).mean())
    assert np.median(ratios) < 1.2
    assert np.mean(covered) == pytest.approx(0.9, abs=0.035)


def test_a_mode_is_followed_through_more_rows_than_are_tuned_and_is_saved(tmp_path):
    rng = np.random.default_rng(0)
    x = rng.uniform(0, 10, 25_000)
    m = rq.quantile_regression(y := bands(x, rng), x)
    offsets = (m.at(9).data.coordinates - 112 + 90) % 180 - 90
    assert m.trend
    assert offsets.std() == pytest.approx(10, abs=0.5)
    m.save(tmp_path / "m.npz")
    assert rq.load(tmp_path / "m.npz").level(y[:50], x[:50]) == pytest.approx(
        m.level(y[:50], x[:50])
    )


def test_the_branches_of_a_fork_are_not_moved_towards_its_middle():
    rng = np.random.default_rng(0)
    recipe = rq.quantile_regression(bands(AT.repeat(9), rng), AT.repeat(9))._estimator.recipe
    middle, moved = rq.compass([180]).vectors[0], 0
    for gap in np.linspace(40, 70, 30):
        y = rq.compass(180 + gap * np.resize([-1, 1], 100) + rng.normal(0, 10, 100))
        medians = [recipe.median(Local(y, np.ones(100), centre)) for centre in (None, middle)]
        moved += not np.allclose(*medians)
    assert moved <= 1


def lesser_mode(x, rng, share=0.4):
    """Return a mode that widens, and 90° from it another, whose share grows from nothing."""
    second = rng.random(len(x)) < share * x / 10
    return rq.compass(rng.normal(90 + 90 * second, 3 * 2 ** (x / 10)))


def test_a_stretch_does_not_smear_a_lesser_mode():
    rng, sizes = np.random.default_rng(0), []
    for x in rng.uniform(0, 10, (8, 300)):
        y = lesser_mode(x, rng)
        sizes.append([size(rq.quantile_regression(y, x, trend=trend)) for trend in (None, False)])
    assert np.divide(*np.mean(sizes, axis=0)) < 1.05


def test_windows_are_not_moved_towards_the_centre_of_all_modes():
    rng, x = np.random.default_rng(0), np.arange(0.0, 11, 2).repeat(100)
    y = lesser_mode(x, rng, share=0.9)
    tuned, plain = (rq.quantile_regression(y, x, trend=trend) for trend in (None, False))
    assert tuned.median([0, 2, 10]).coordinates == pytest.approx(
        plain.median([0, 2, 10]).coordinates
    )


def test_scattered_strays_are_no_reason_to_drop_a_trend():
    rng, followed = np.random.default_rng(0), 0
    for x in rng.uniform(0, 10, (20, 600)):
        y = np.where(rng.random(600) < 0.14, rng.uniform(0, 360, 600), rng.normal(90 + 2 * x, 5))
        followed += rq.quantile_regression(rq.compass(y), x).trend
    assert followed >= 19


@pytest.mark.parametrize("space", SPACES)
def test_the_median_of_a_fork_lies_on_a_branch(space):
    rng, at, astray = np.random.default_rng(0), np.linspace(0.1, 9.9, 50), []
    branches = np.array([SPACES[space](180 + slope * at, 0 * at).vectors for slope in (-9, 9)])
    for x in rng.uniform(0, 10, (5, 500)):
        noise = rng.normal(0, 10, (2, 500))
        y = SPACES[space](180 + rng.choice([-9, 9], 500) * x + noise[0], noise[1])
        medians = rq.quantile_regression(y, x).median(at).vectors
        astray.append(y.manifold.distance(medians, branches).min(axis=0) > np.radians(25))
    assert np.mean(astray) < 0.04
