"""Ranks, signs and levels of the observations."""

import numpy as np
import ot
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import chi2_contingency, chisquare, ortho_group

import rmquantile as rq

SPACES = [(1,), (2,), (3,), (1, 1), (1, 1, 1), (2, 1), (2, 2)]


@pytest.mark.parametrize("dims", SPACES)
@pytest.mark.parametrize("regions", ["caps", "strips"])
def test_the_matching_costs_what_pots_does(lopsided, dims, regions):
    y = lopsided(dims, 101, 0)
    images = rq.quantiles(y, regions).images.vectors
    costs = y.manifold.cost_matrix(y.vectors, images)
    assert np.diag(costs).mean() == pytest.approx(ot.emd2([], [], costs), abs=1e-9)


def test_levels_approach_the_von_mises_fisher_closed_form(fisher):
    errors = []
    for n in (251, 4001):
        y = fisher(n, 0)
        exact = np.expm1(10 * (y.vectors[:, 2] - 1)) / np.expm1(-20)
        errors.append(np.abs(rq.quantiles(y).levels - exact).mean())
    assert errors[1] < 0.03
    assert errors[1] < errors[0] / 2


def test_strips_follow_a_belt_wherever_it_lies():
    rng = np.random.default_rng(0)
    lat = np.clip(rng.normal(0, 12, 1000), -89, 89)
    turn = ortho_group.rvs(3, random_state=1)
    q = rq.quantiles(rq.sphere(rq.latlon(lat, rng.uniform(0, 360, 1000)).vectors @ turn), "strips")
    assert abs(q.pole.vectors[0] @ turn[2]) > 0.999
    assert np.abs(q.levels - np.argsort(np.argsort(np.abs(lat))) / 1000).mean() < 0.08
    assert np.abs(q.median.vectors @ turn[2]).max() < 0.15
    assert np.mean(np.sign(q.signs @ turn[2]) == np.sign(lat)) > 0.9


def test_on_an_arc_the_papers_ranks_count_outwards_from_the_mean():
    angles = np.random.default_rng(0).gamma(2, 10, 101)
    q = rq.quantiles(rq.circle(angles, units="degrees"), center="mean")
    steps = np.argsort(np.argsort(angles))
    steps -= steps[q.ranks == 0]
    # The pole is the image of the mean, and ranks wrap round from the long side to the short.
    np.testing.assert_array_equal(q.ranks * q.signs[:, 0].round(), (steps + 50) % 101 - 50)
    assert abs(q.median.coordinates[0] - angles.mean()) < 1.5


def test_the_median_follows_the_chosen_center(fisher):
    side = np.roll(fisher(300, 1, kappa=30).vectors, 1, axis=1)
    y = rq.sphere(np.vstack([fisher(700, 0, kappa=60).vectors, side]))
    assert rq.quantiles(y, center="mode").median.vectors[0, 2] > np.cos(0.08)
    assert rq.quantiles(y, center=rq.sphere([[1, 0, 0]])).median.vectors[0, 0] > np.cos(0.08)
    assert rq.quantiles(y, center="mean").median.vectors[0, 2] < np.cos(0.15)


@pytest.mark.parametrize("law", ["needle", "uniform", "two modes", "lopsided"])
def test_ranks_and_signs_have_the_law_of_proposition_3_3(fisher, lopsided, law):
    """Two rows' ranks are a draw without replacement, and a rank is independent of its ray."""
    rng = np.random.default_rng(0)
    draw = {
        "needle": lambda: fisher(12, rng, kappa=1e6),
        "uniform": lambda: rq.Points.on(rq.Manifold((1, 1)), rq.Manifold((1, 1)).uniform(12, rng)),
        "two modes": lambda: rq.sphere(fisher(12, rng).vectors * rng.choice([-1, 1], (12, 1))),
        "lopsided": lambda: lopsided((1, 1), 12, rng),
    }[law]
    pairs, rays = np.zeros((3, 3)), np.zeros((3, 4))
    for _ in range(270):
        q = rq.quantiles(draw(), n_rings=3, n_rays=4)
        distinct, ray = np.unique(q.signs.round(6), axis=0, return_inverse=True)
        assert len(distinct) == 4
        assert len(set(zip(q.ranks, ray, strict=True))) == 12
        pairs[q.ranks[0] - 1, q.ranks[-1] - 1] += 1
        rays[q.ranks[0] - 1, ray[0]] += 1
    assert chisquare(pairs.ravel(), 270 * (16 - 4 * np.eye(3)).ravel() / 132).pvalue > 0.001
    assert chisquare(rays.sum(axis=0)).pvalue > 0.001
    assert chi2_contingency(rays).pvalue > 0.001


def test_signs_point_from_the_pole_to_the_images(lopsided):
    q = rq.quantiles(lopsided((2,), 60, 0), n_rings=4)
    towards = q.manifold.log(q.pole.vectors, q.images.vectors)
    np.testing.assert_allclose(q.signs, q.manifold.normalize(towards), atol=1e-9)
    q = rq.quantiles(lopsided((1, 1), 60, 0), n_rings=4)
    towards = (q.images.coordinates - q.pole.coordinates + np.pi) % (2 * np.pi) - np.pi
    np.testing.assert_allclose(q.signs * np.hypot(*towards.T)[:, None], towards, atol=1e-9)


@settings(max_examples=20)
@given(
    st.sampled_from(SPACES),
    st.sampled_from(["caps", "strips"]),
    st.sampled_from(["median", "mean", "mode"]),
    st.integers(8, 150),
    st.integers(0, 1000),
)
def test_isometries_and_row_order_change_nothing(lopsided, dims, regions, center, n, seed):
    rng = np.random.default_rng(seed)
    y = lopsided(dims, n + 20, rng)
    parts = [y.vectors[:, s] for s in y.manifold.slices]
    parts = [part @ ortho_group.rvs(part.shape[1], random_state=rng) for part in parts]
    if regions == "caps" and len(set(dims)) == 1:
        parts.reverse()
    moved, rows = y.with_vectors(np.hstack(parts)), rng.permutation(n)
    q, other = (rq.quantiles(z, regions, center=center) for z in (y[:n], moved[rows]))
    np.testing.assert_array_equal(other.ranks, q.ranks[rows])
    np.testing.assert_allclose(other.level(moved[n:]), q.level(y[n:]), atol=1e-6)


@pytest.mark.parametrize("regions", ["caps", "strips"])
def test_the_order_of_unlike_factors_changes_nothing(lopsided, regions):
    y = lopsided((2, 1), 80, 0)
    q = rq.quantiles(y, regions)
    other = rq.quantiles(y.factor(1, 0), q.roles[::-1])
    np.testing.assert_array_equal(other.ranks, q.ranks)
    np.testing.assert_allclose(other.signs, np.roll(q.signs, 1, axis=1), atol=1e-9)
    assert other.manifold.distance(other.median.vectors, q.median.factor(1, 0).vectors).max() < 1e-9


@pytest.mark.parametrize("step", [1e-9, 1, 10, 45])
def test_units_zero_sense_and_column_order_leave_levels_unchanged(lopsided, step):
    degrees = np.round(np.degrees(lopsided((1, 1), 400, 3).coordinates) / step) * step
    rows = np.random.default_rng(0).permutation(400)
    hours = (123 - degrees[rows, ::-1]) / 15
    q = rq.quantiles(rq.torus(degrees, units="degrees"))
    np.testing.assert_allclose(rq.quantiles(rq.torus(hours, units="hours")).levels, q.levels[rows])


def test_tied_rows_share_a_level_and_are_dealt_ranks_at_random():
    angles = np.repeat([0, 45, 90, 135, 315], [20, 9, 4, 1, 7])
    y = rq.circle(angles, units="degrees")
    first, again, other = (rq.quantiles(y, rng=seed) for seed in (0, 0, 1))
    np.testing.assert_array_equal(first.ranks, again.ranks)
    assert np.any(first.ranks != other.ranks)
    np.testing.assert_array_equal(np.bincount(other.ranks), [1] + [2] * 20)
    for angle in set(angles):
        tied = angles == angle
        np.testing.assert_allclose(first.levels[tied], other.ranks[tied].mean() / 21)
        assert len(set(first.images.coordinates[tied])) == 1
