"""Centres of rows with several distant modes."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

import rmquantile as rq


def modes(manifold, centers, masses, sd, n, rng):
    noise = sd * rng.standard_normal((n, manifold.width))
    vectors = np.asarray(centers)[rng.choice(len(masses), n, p=masses)] + noise
    return rq.Points.on(manifold, manifold.normalize(vectors))


def dispersion(y, places, kind):
    """Return the mean distance, or Jaeckel's dispersion of the chords, by brute force."""
    distances = np.sort(y.manifold.distance(places[:, None], y.vectors))
    if kind == "median":
        return distances.mean(axis=1)
    ranks = (np.arange(len(y)) + 0.5) / len(y)
    chords = np.sin(distances / y.manifold.diameters * np.pi / 2)
    return chords @ ranks ** (1 / y.manifold.dim)


def misses(draw, n, runs):
    rng = np.random.default_rng(0)
    truth = rq.center(draw(30_000, rng)).estimate
    return sum(not rq.center(draw(n, rng)).contains(truth, 0.95)[0] for _ in range(runs))


@settings(max_examples=30, deadline=None, derandomize=True)
@given(st.integers(0, 2**32), st.sampled_from(["ranks", "median"]))
def test_no_place_has_a_lower_dispersion_than_the_centre(seed, kind):
    rng = np.random.default_rng(seed)
    spaces = rq.circle(0, "degrees"), rq.decinc(0, 0), rq.decinc(0, 0, axial=True)
    manifold = spaces[rng.integers(3)].manifold
    y = modes(manifold, manifold.uniform(3, rng), rng.dirichlet([3] * 3), 0.02, 90, rng)
    own = dispersion(y, rq.center(y, kind).estimate.vectors, kind)
    assert own < 1.002 * dispersion(y, manifold.lattice(3000), kind).min()


def test_one_of_three_equal_modes_is_not_called_the_centre():
    manifold, angles = rq.decinc(0, 0, axial=True).manifold, np.radians([0, 60, 120])
    centers = np.column_stack([np.cos(angles), np.sin(angles), [0, 0, 0]])
    assert (
        misses(lambda n, rng: modes(manifold, centers, [0.36, 0.34, 0.3], 0.06, n, rng), 600, 30)
        < 4
    )


def test_a_far_mode_in_many_dimensions_leaves_the_coverage_as_it_is():
    manifold = rq.Manifold([20])
    count = misses(
        lambda n, rng: modes(manifold, np.eye(21)[:2], [0.77, 0.23], 0.02, n, rng), 71, 150
    )
    assert count <= stats.binom.ppf(0.99, 150, 0.05)


@pytest.mark.parametrize("dim", [2, 3, 5])
def test_the_radius_follows_the_valley_between_two_tight_modes(dim):
    manifold, rng = rq.Manifold([dim]), np.random.default_rng(dim)
    centers = manifold.uniform(1, rng)[0] + 0.5 * manifold.uniform(2, rng)
    y = modes(manifold, manifold.normalize(centers), [0.62, 0.38], 0.003, 80, rng)
    c, (a, b) = rq.center(y), manifold.normalize(centers)
    way = manifold.exp(a, np.linspace(0, 1, 400)[:, None] * manifold.log(a, b))
    inside = way[c.contains(y.with_vectors(way), 0.95)]
    assert c.radius() > 0.95 * manifold.distance(inside, c.estimate.vectors).max()


@pytest.mark.parametrize("seed", range(12))
def test_the_radius_and_the_contour_hold_the_region_of_three_modes(seed):
    rng = np.random.default_rng(seed)
    angles = rng.normal(np.repeat([0, 60, 180], rng.integers(10, 60, 3)), 2)
    c, places = rq.center(rq.circle(rng.permutation(angles), "degrees")), np.arange(0, 360, 0.5)
    inside = places[c.contains(rq.circle(places, "degrees"), 0.95)]
    assert np.abs((inside - c.estimate.coordinates + 180) % 360 - 180).max() <= c.radius() + 1


def test_the_radius_reaches_the_corner_that_points_towards_strays():
    manifold, rng = rq.Manifold([3]), np.random.default_rng(0)
    y = modes(manifold, np.eye(4)[:1], [1], 0.03, 12, rng)
    y = y.with_vectors(np.vstack([y.vectors[2:], [[0, 1, 0, 0], [0, 0.8, 0.6, 0]]]))
    c = rq.center(y)
    places = modes(manifold, c.estimate.vectors, [1], c.radius() / 2, 20_000, rng)
    reach = manifold.distance(places.vectors[c.contains(places, 0.95)], c.estimate.vectors).max()
    assert reach < 1.1 * c.radius()


@pytest.mark.parametrize("seed", range(6))
def test_the_radius_reaches_the_centres_of_resamples_among_tight_modes(seed):
    manifold, rng = rq.Manifold([2] * 5), np.random.default_rng(seed)
    y = modes(manifold, manifold.pole + manifold.uniform(3, rng), [0.45, 0.3, 0.25], 0.01, 200, rng)
    c = rq.center(y)
    others = [rq.center(y[rng.integers(200, size=200)]).estimate.vectors[0] for _ in range(25)]
    inside = np.array(others)[c.contains(y.with_vectors(np.array(others)), 0.95)]
    assert len(inside) > 5
    assert manifold.distance(inside, c.estimate.vectors).max() < 1.03 * c.radius()
