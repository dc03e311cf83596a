"""The median and the regions of separate modes, and of one mode that only looks like several."""

import numpy as np
import pytest
from scipy.stats import norm

import rmquantile as rq
from rmquantile._quantiles import fit_of


def degrees(angles):
    return rq.circle(angles, units="degrees")


def wrapped(angles):
    return (angles + 180) % 360 - 180


@pytest.mark.parametrize("make", [degrees, rq.real])
@pytest.mark.parametrize("centers", [[0, 70], [-90, 90], [-120, -40, 40, 120]])
@pytest.mark.parametrize("step", [1e-6, 10])
def test_the_median_of_even_modes_is_that_of_one_of_them(make, centers, step):
    rng = np.random.default_rng(0)
    for _ in range(5):
        values = np.round((rng.choice(centers, 400) + rng.normal(0, 10, 400)) / step) * step
        median = rq.quantiles(make(values)).median.coordinates
        assert np.abs(wrapped(median - np.array(centers))).min() < 4


@pytest.mark.parametrize("count", [2, 3, 4])
@pytest.mark.parametrize("make", [lambda a: rq.torus(a, "degrees"), lambda a: rq.latlon(*a.T)])
def test_modes_around_an_empty_middle_have_their_median_in_one(count, make):
    rng, turns = np.random.default_rng(count), np.arange(count) * 2 * np.pi / count
    centers = 30 * np.column_stack([np.cos(turns), np.sin(turns)])
    y = make(rng.choice(centers, 1500) + rng.normal(0, 5, (1500, 2)))
    q = rq.quantiles(y)
    assert np.linalg.norm(wrapped(q.median.coordinates - centers), axis=1).min() < 1.5
    nearest = np.argsort(y.manifold.distance(y.vectors, q.median.vectors))[:30]
    assert q.level(y[nearest]).max() < 0.15


def test_a_regression_on_a_fork_follows_a_branch():
    rng, sites = np.random.default_rng(0), np.linspace(3, 10, 50)
    x = rng.uniform(0, 10, 500)
    y = degrees(180 + rng.choice([-9, 9], 500) * x + rng.normal(0, 10, 500))
    offsets = wrapped(rq.quantile_regression(y, x).median(sites).coordinates - 180)
    assert np.abs(np.abs(offsets) - 9 * sites).max() < 15


@pytest.mark.parametrize(
    "draw",
    [
        lambda rng, n: rng.exponential(20, n),
        lambda rng, n: rng.uniform(-40, 40, n),
        lambda rng, n: rng.normal(0, 10, n) + 120 * (rng.random(n) < 0.15),
        lambda rng, n: np.round(rng.normal(13, 30, n) / 45) * 45,
        lambda rng, n: np.round(rng.normal(3, 15, n) / (s := rng.choice([1, 5, 10], n))) * s,
    ],
    ids=["skewed", "flat", "strays", "rounded", "heaped"],
)
def test_one_mode_keeps_the_classical_median(draw):
    rng, moved = np.random.default_rng(0), []
    for n in [11, 31, 101, 501] * 25:
        angles = draw(rng, n)
        moved += [wrapped(rq.quantiles(degrees(angles)).median.coordinates - np.median(angles))]
    assert np.mean(np.abs(moved) > 1e-6) <= 0.04


def test_regions_of_opposite_modes_are_nearly_as_short_as_can_be():
    rng = np.random.default_rng(0)
    q = rq.quantiles(degrees(rng.choice([0, 180], 2000) + rng.normal(0, 10, 2000)))
    length = 360 * q.contains(degrees(np.arange(0, 360, 0.1)), 0.9).mean()
    assert length == pytest.approx(4 * 10 * norm.ppf(0.95), rel=0.12)


def test_regions_of_a_few_rows_from_three_modes_hold_their_levels():
    rng, levels, covered = np.random.default_rng(0), [0.25, 0.5, 0.9], []
    for _ in range(150):
        y = degrees(rng.choice([0, 120, 240], 230) + rng.normal(0, 5, 230))
        covered += [np.mean(rq.quantiles(y[:30]).level(y[30:])[:, None] <= levels, axis=0)]
    np.testing.assert_allclose(np.mean(covered, axis=0), levels, atol=0.03)


@pytest.mark.parametrize("seed", range(5))
def test_the_mode_depends_on_neither_zero_nor_sense_nor_order(seed):
    rng = np.random.default_rng(seed)
    angles = np.tile([0, 90, 180, 270], 20) + rng.normal(0, 5, 80)
    q, other = rq.quantiles(degrees(angles)), rq.quantiles(degrees(77 - angles[::-1]))
    assert wrapped(q.median.coordinates + other.median.coordinates - 77) == pytest.approx(
        0, abs=1e-6
    )
    np.testing.assert_allclose(q.level(q.data), other.level(other.data)[::-1], atol=1e-6)


@pytest.mark.parametrize(
    "counts",
    [[0, 11, 77, 8, 0, 14, 83, 7], [0, 3, 14, 3, 0, 3, 14, 3], [0, 35, 430, 35, 30, 440, 30, 0]],
)
def test_peaks_on_a_coarse_lattice_are_modes(counts):
    sites, peaks = degrees(45 * np.arange(8)), np.argsort(counts)[-2:]
    q = rq.quantiles(sites.repeat(counts))
    assert round(q.median.coordinates.item(), 6) in 45 * peaks
    assert q.level(sites[peaks]).max() < 0.6


def test_a_full_cell_opposite_the_median_is_not_the_outermost_place():
    sites = degrees(45 * np.arange(8))
    levels = rq.quantiles(sites.repeat([0, 4, 30, 3, 0, 33, 100, 30])).level(sites)
    assert levels[2] == pytest.approx(1 - 30 / 200, abs=0.01)


@pytest.mark.parametrize(
    ("centers", "sd", "step"),
    [([[0, 0], [30, 0]], [3, 25], 1e-6), ([[0, 0], [0, 60], [60, 0], [60, 60]], [6, 6], 10)],
    ids=["side by side", "rounded"],
)
def test_long_or_rounded_modes_hold_the_median(centers, sd, step):
    rng = np.random.default_rng(0)
    for _ in range(5):
        angles = np.round(rng.normal(rng.choice(centers, 400), sd) / step) * step
        median = rq.quantiles(rq.torus(angles, "degrees")).median.coordinates
        assert np.linalg.norm(wrapped(median - centers) / sd, axis=1).min() < 1


def test_the_median_of_conjugate_faults_lies_amid_one_set():
    faults = rq.datasets.faults()
    y, north = rq.planes(faults.strike, faults.dip), faults.strike.between(145, 325).to_numpy()
    own = np.vstack([rq.center(y[s], kind="median").estimate.vectors for s in (north, ~north)])
    assert np.degrees(y.manifold.distance(own, rq.quantiles(y).median.vectors)).min() < 3


@pytest.mark.parametrize("step", [5, 22.5, 45])
def test_one_mode_across_the_corner_of_four_cells_is_not_split(step):
    angles = np.random.default_rng(0).normal(0.5, 0.15, (200, 2)).round() * step
    for y in (rq.latlon(*angles.T), rq.product(degrees(angles[:, 0]), rq.real(angles[:, 1]))):
        assert not fit_of(rq.quantiles(y)).modes


def test_the_median_of_a_few_full_cells_is_not_in_a_clump_of_strays():
    y = rq.latlon([40, 40, -30, -30, -35], [10, 5, -55, -60, -55]).repeat([758, 744, 270, 113, 1])
    assert rq.quantiles(y).median.coordinates[0, 0] == pytest.approx(40, abs=1)
