"""A sample's own rows, and rounded draws, lie inside its regions at the stated rates."""

import numpy as np
import pytest
from matplotlib.path import Path

import rmquantile as rq

LEVELS = np.array([0.5, 0.9])
METHODS = [rq.quantiles, rq.density_regions]


def unit(vectors):
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def cloud(widths, axial=False):
    def draw(n, rng):
        noise = rng.normal(0, widths, (n, len(widths)))
        return rq.sphere(unit(np.column_stack([np.ones(n), noise])), axial=axial)

    return draw


def girdle(n, rng):
    return rq.latlon(rng.normal(0, 2, n), rng.uniform(0, 360, n))


def bend(n, rng):
    along = rng.uniform(-60, 60, n)
    return rq.torus(np.column_stack([along, along**2 / 90 + rng.normal(0, 2, n)]), "degrees")


def inside(levels):
    return np.mean(np.ravel(levels)[:, None] <= LEVELS, axis=0)


@pytest.mark.parametrize(
    ("method", "draw", "n", "runs"),
    [
        *((method, cloud(np.full(60, 0.01)), 256, 8) for method in METHODS),
        *((method, cloud(np.geomspace(0.2, 0.02, 20), axial=True), 21, 40) for method in METHODS),
        (rq.density_regions, girdle, 33, 40),
        # Rows lie nearly at right angles to the median, where the loss is flat.
        *((rq.quantiles, cloud(np.full(60, 0.6), axial), 30, 40) for axial in (False, True)),
    ],
)
def test_own_rows_and_new_draws_are_inside_at_the_stated_rate(method, draw, n, runs):
    rng = np.random.default_rng(0)
    fits = [method(draw(n, rng)) for _ in range(runs)]
    np.testing.assert_allclose(inside([f.level(f.data) for f in fits]), LEVELS, atol=0.06)
    np.testing.assert_allclose(inside([f.level(draw(300, rng)) for f in fits]), LEVELS, atol=0.06)


def test_a_metric_fitted_to_few_rows_in_many_dimensions_leaves_no_region_too_large():
    rng, draw = np.random.default_rng(0), cloud(np.append(0.5, np.full(19, 0.03)))
    fits = (rq.density_regions(draw(30, rng)) for _ in range(120))
    np.testing.assert_allclose(inside([f.level(draw(200, rng)) for f in fits]), LEVELS, atol=0.05)


@pytest.mark.parametrize("method", METHODS)
def test_a_row_that_is_off_in_a_thin_direction_does_not_hide_in_the_metric(method):
    for seed in range(5):
        vectors = cloud(np.geomspace(0.2, 0.005, 8))(30, np.random.default_rng(seed)).vectors.copy()
        vectors[0, -1] = 0.4
        y = rq.sphere(unit(vectors))
        assert method(y).level(y[0]) > 0.93


@pytest.mark.parametrize("seed", range(4))
def test_each_row_lies_on_its_own_side_of_the_contours(seed):
    y = bend(33, np.random.default_rng(seed))
    regions = rq.density_regions(y)
    for level in LEVELS:
        curves = [Path((c.coordinates + 180) % 360 - 180) for c in regions.contour(level)]
        around = sum(c.contains_points((y.coordinates + 180) % 360 - 180) for c in curves)
        clear = np.abs(regions.level(y) - level) > 0.01
        np.testing.assert_array_equal(around[clear] % 2, regions.contains(y, level)[clear])


def test_the_level_is_continuous_through_a_rows_own_place():
    y = bend(33, np.random.default_rng(0))
    regions, manifold = rq.density_regions(y), y.manifold
    for start, end in zip(y.vectors[:6], y.vectors[6:], strict=False):
        times = np.linspace(-0.1, 1.1, 1201)
        for _ in range(4):
            path = manifold.exp(start, times[:, None] * manifold.log(start, end))
            steps = np.abs(np.diff(regions.level(y.with_vectors(path))))
            times = np.linspace(times[steps.argmax()], times[steps.argmax() + 1], 101)
        assert steps.max() < 1e-4


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("sizes", [(31, 20, 11, 21), (21, 21, 21, 21), (6, 5, 5, 5), (5, 5, 5, 5)])
def test_a_lone_row_between_tight_modes_is_outermost_even_if_it_halves_them(method, sizes):
    for seed in range(5):
        modes = np.repeat([-70, -30, 30, 80], sizes)
        noise = np.random.default_rng(seed).normal(0, 0.7, len(modes))
        y = rq.circle(np.append(0.1, modes + noise), "degrees")
        assert method(y).level(y[0]) > 0.95


def test_rounded_draws_in_six_dimensions_are_covered_to_within_a_cell():
    rng = np.random.default_rng(0)

    def draw(n):
        return rq.torus(np.round(rng.normal(0, 2.4, (n, 6)) / 5) * 5, "degrees", resolution=5)

    new = draw(3000)
    cell = np.unique(new.coordinates, axis=0, return_counts=True)[1].max() / len(new)
    for method in METHODS:
        levels = [method(draw(1000)).level(new) for _ in range(3)]
        np.testing.assert_allclose(inside(levels), LEVELS, atol=cell + 0.02)


def test_a_band_that_is_one_cell_wide_is_covered_to_within_a_cell():
    rng = np.random.default_rng(0)

    def draw(n):
        along = rng.integers(24, size=n) * 15
        return rq.torus(np.column_stack([along, along]), "degrees", resolution=15)

    levels = [rq.density_regions(draw(1000)).level(draw(2000)) for _ in range(5)]
    np.testing.assert_allclose(inside(levels), LEVELS, atol=1 / 24 + 0.02)


@pytest.mark.parametrize("method", METHODS)
def test_small_modes_that_hold_most_rows_are_not_taken_for_replicates(method):
    rng = np.random.default_rng(0)
    centers = np.repeat(rng.uniform(0, 360, (4, 6)), [24, 12, 12, 12], axis=0)
    y = rq.torus(np.vstack([np.zeros(6), rng.normal(centers, 0.5)]), "degrees")
    assert method(y).level(y[0]) > 0.95


@pytest.mark.parametrize("share", [0.1, 0.2, 0.3])
def test_levels_grow_outwards_from_an_atom_at_the_centre(share):
    rng = np.random.default_rng(0)

    def draw(n):
        angles = rng.normal(0, 8, (n, 2)) * (np.arange(n) >= share * n)[:, None]
        return rq.latlon(*angles.T)

    q, out = rq.quantiles(draw(200)), np.array([0.01, 0.5, 2, 10, 20])
    true = share + (1 - share) * (1 - np.exp(-(out**2) / 128))
    np.testing.assert_allclose(q.level(rq.latlon(out, 0 * out)), true, atol=0.12)
    assert q.level(rq.latlon([0], [0])) < share
    np.testing.assert_allclose(inside(q.level(draw(2000))), LEVELS, atol=0.06)


@pytest.mark.parametrize("seed", range(10))
def test_a_heavy_row_is_no_spike_and_arcs_agree_with_contains(seed):
    rng = np.random.default_rng(seed)
    angles, weights = rng.normal(0, 8, 100), rng.lognormal(0, 1, 100)
    regions = rq.density_regions(rq.circle(angles, "degrees"), weights=weights)
    around = rq.circle(angles[weights.argmax()] + np.array([-0.1, 0, 0.1]), "degrees")
    assert np.ptp(regions.level(around)) < 0.15
    within = regions.contains(rq.circle(np.linspace(-40, 40, 20_001), "degrees"), 0.5)
    assert len(regions.contour(0.5)) == np.sum(np.diff(within * 1) == 1)
