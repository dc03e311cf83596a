"""What must not change a ranking, on the spaces whose points have several forms."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation
from scipy.stats import ortho_group, spearmanr

import rmquantile as rq
from rmquantile._ranking import Layout, find_frame, make_grid, rank

sizes = st.sampled_from([5, 31, 200])


def levels(y, regions="caps"):
    layout = Layout.of(y.manifold, regions)
    grid = make_grid(layout, len(y))
    ranking = rank(
        y.manifold, y.vectors, grid.vectors, frame_of=lambda *s: find_frame(y.manifold, *s)
    )
    np.testing.assert_allclose(
        y.manifold.canonical(ranking.frame.invert(ranking.points))[ranking.inverse],
        y.vectors,
        1e-7,
        1e-9,
    )
    return ranking.average(grid.levels)[ranking.inverse]


@given(sizes, st.sampled_from([2, 4]), st.sampled_from(["caps", "strips"]), st.integers(0))
def test_signs_and_turns_of_axes(n, p, regions, seed):
    rng = np.random.default_rng(seed)
    v = rq.Manifold((p,)).normalize(rng.standard_normal((n, p + 1)) * np.geomspace(1, 5, p + 1))
    other = rng.choice([-1, 1], (n, 1)) * v @ ortho_group.rvs(p + 1, random_state=rng)
    np.testing.assert_allclose(*(levels(rq.sphere(u, axial=True), regions) for u in (v, other)))


@given(sizes, st.sampled_from([0.01, 0.4, 2]), st.integers(0))
def test_turning_rotations_from_the_left_and_the_right(n, spread, seed):
    rng = np.random.default_rng(seed)
    r = Rotation.from_rotvec(spread * rng.standard_normal((n, 3)))
    turned = Rotation.random(rng=rng) * r * Rotation.random(rng=rng)
    np.testing.assert_allclose(levels(rq.rotations(r)), levels(rq.rotations(turned.as_matrix())))


@given(sizes, st.sampled_from([1e-20, -1.8, 1e15]), st.booleans(), st.integers(0))
def test_unit_and_origin_of_a_real_factor(n, unit, rounded, seed):
    rng = np.random.default_rng(seed)
    angles, speeds = rng.normal(0, 40, n), rng.gamma(2, 3, n)
    wind = rq.circle(angles.round(-1) if rounded else angles, "degrees")
    speeds = speeds.round() if rounded else speeds
    forms = (rq.product(wind, rq.real(s)) for s in (speeds, unit * (speeds + 32)))
    np.testing.assert_allclose(*map(levels, forms))


@pytest.mark.parametrize("sd", [0.01, 1, 40])
@pytest.mark.parametrize("stray", [0, 1e30])
def test_neither_a_direction_nor_a_real_factor_swamps_the_other(sd, stray):
    z = np.random.default_rng(0).standard_normal((2, 1000))
    # Where one factor swamps the other, levels follow it, and the other's residual.
    z[1] = 0.8 * z[0] + 0.6 * z[1]
    y = rq.product(rq.circle(sd * z[0], "degrees"), rq.real(np.append(z[1, 1:2] + stray, z[1, 1:])))
    found = levels(y)
    assert abs(spearmanr(found, abs(z[0]))[0] - spearmanr(found, abs(z[1]))[0]) < 0.1


def test_a_real_factor_alone_has_its_ordinary_ranks():
    values = np.random.default_rng(0).standard_cauchy(501) ** 3
    np.testing.assert_allclose(levels(rq.real(values)), abs(values.argsort().argsort() - 250) / 251)
