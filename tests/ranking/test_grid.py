"""Roles and grids, against the formulas of §2.3 and §3.2."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import kstest

from rmquantile import Manifold
from rmquantile._geometry import AxialCircle, Line, Projective, Rotations
from rmquantile._ranking import Layout, make_grid

LAYOUTS = [
    Layout.of(Manifold(dims), regions)
    for dims, regions in [
        ((1,), "caps"),
        ((2,), "caps"),
        ((2,), "strips"),
        ((4,), "strips"),
        ((1, 1), "caps"),
        ((1, 1), ["free", "pole"]),
        ((1, 1, 1), ["pole", "free", "pole"]),
        ((2, 1), "caps"),
        ((2, 2), ["pole", "free"]),
        ((3, 2, 1), ["equator", "pole", "free"]),
        ((Projective(2),), "caps"),
        ((Projective(2),), "strips"),
        ((Rotations(),), "caps"),
        ((Rotations(),), "strips"),
        ((1, Line()), "caps"),
        ((Line(), Projective(2), AxialCircle(), Line()), ["free", "pole", "pole", "pole"]),
    ]
]
every_layout = pytest.mark.parametrize("layout", LAYOUTS, ids=lambda x: f"{x.manifold} {x}")


@every_layout
def test_level_of_uniform_points_is_uniform(layout):
    assert kstest(layout.level(layout.manifold.uniform(5000, 0)), "uniform").pvalue > 0.001


def test_levels_match_the_papers_squares_caps_and_strips():
    a, b = 0.4 * np.pi, -0.7 * np.pi
    on_torus = np.array([[np.cos(a), np.sin(a), np.cos(b), np.sin(b)]])
    on_sphere = np.array([[0.6, 0.0, 0.8]])
    assert Layout.of(Manifold((1, 1))).level(on_torus) == pytest.approx(0.49)
    assert Layout.of(Manifold((1, 1)), "strips").level(on_torus) == pytest.approx(0.4)
    assert Layout.of(Manifold((2,))).level(on_sphere) == pytest.approx(0.2)
    assert Layout.of(Manifold((2,)), "strips").level(on_sphere) == pytest.approx(0.6)


@given(st.sampled_from(LAYOUTS), st.integers(3, 3000))
def test_any_number_of_points_lies_on_its_rings(layout, n):
    grid = make_grid(layout, n)
    assert len(grid.vectors) == n
    assert 0 <= grid.n_center <= max(grid.n_rings, grid.n_rays)
    np.testing.assert_allclose(layout.level(grid.vectors), grid.levels, atol=1e-7)
    outer = slice(grid.n_center, None)
    np.testing.assert_allclose(layout.signs(grid.vectors[outer]), grid.signs[outer], atol=1e-7)


@every_layout
def test_a_large_grid_has_the_moments_of_the_uniform(layout):
    manifold = layout.manifold
    grid, draws = (
        manifold.embed(v) for v in (make_grid(layout, 20_011).vectors, manifold.uniform(10**5, 0))
    )
    sizes = np.maximum(draws.std(axis=0), 1)
    np.testing.assert_allclose((grid.mean(axis=0) - draws.mean(axis=0)) / sizes, 0, atol=0.025)
    np.testing.assert_allclose(np.cov((grid / sizes).T), np.cov((draws / sizes).T), atol=0.025)


def test_the_papers_grids_can_be_had():
    caps, strips = LAYOUTS[1:3]
    assert (make_grid(caps, 4001).n_rings, make_grid(caps, 4001).n_rays) == (40, 100)
    assert make_grid(caps, 121, n_rings=3).n_rays == 40
    assert make_grid(caps, 121, n_rays=40).n_rings == 3
    assert make_grid(strips, 4001, 20, 198).n_center == 41
    assert make_grid(strips, 2024, 20, 100).n_center == 24


def test_the_median_curve_of_strips_grows_like_the_square_root():
    counts = np.array([make_grid(LAYOUTS[2], n).n_center for n in (400, 40_000)])
    assert np.all(np.abs(counts / [20, 200] - 1.2) < 0.3)


@pytest.mark.parametrize("layout", [LAYOUTS[1], LAYOUTS[4]], ids=["S2", "T2"])
def test_rays_are_equispaced_in_two_dimensions(layout):
    ring = make_grid(layout, 121, 3, 40).vectors[41:81]
    gaps = layout.manifold.distance(ring, np.roll(ring, 1, axis=0))
    # Four of the gaps on a square cut its corners.
    assert np.count_nonzero(~np.isclose(gaps, np.median(gaps))) <= 4
