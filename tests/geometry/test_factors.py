"""Every kind of factor, against SciPy's rotations, closed forms and searches."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from scipy.spatial.transform import Rotation

import rmquantile as rq
from rmquantile import Manifold
from rmquantile._geometry import AxialCircle, Line, Projective, Rotations, Sphere, frechet_mean

FACTORS = [Sphere(1), Sphere(2), AxialCircle(), Projective(2), Projective(3), Rotations(), Line()]
manifolds = st.lists(st.sampled_from(FACTORS), min_size=1, max_size=5).map(Manifold)
SO3 = Manifold([Rotations()])


def negated(manifold, vectors, rng):
    signs = [rng.choice([-1, 1], len(vectors)) ** int(f.signless) for f in manifold.factors]
    return vectors * np.column_stack(signs)[:, manifold.column_factors]


def test_distances_and_logarithms_of_rotations_are_scipys():
    a, b = Rotation.random(50, rng=0), Rotation.random(50, rng=1)
    np.testing.assert_allclose(SO3.distance(a.as_quat(), b.as_quat()), (a.inv() * b).magnitude())
    logs = SO3.log(np.array([0.0, 0, 0, 1]), b.as_quat())
    np.testing.assert_allclose(logs[:, :3], b.as_rotvec(), atol=1e-14)


def test_uniform_rotations_have_the_angles_of_haar_measure():
    for vectors in (SO3.uniform(3000, 0), SO3.lattice(3000)):
        angles = (Rotation.random(rng=2) * Rotation.from_quat(vectors)).magnitude()
        assert stats.kstest(angles, lambda t: (t - np.sin(t)) / np.pi).pvalue > 0.01


@given(manifolds, st.integers(0))
def test_geodesics_and_costs_agree_and_ignore_signs(manifold, seed):
    rng = np.random.default_rng(seed)
    x, y = manifold.uniform(9, rng), manifold.uniform(9, rng)
    v, distances = manifold.log(x, negated(manifold, y, rng)), manifold.distance(x, y)
    np.testing.assert_allclose(np.linalg.norm(v, axis=1), distances)
    np.testing.assert_allclose(manifold.distance(manifold.exp(x, v), y), 0, atol=1e-13)
    np.testing.assert_allclose(manifold.distance(manifold.exp(x, v / 3), y), distances * 2 / 3)
    opposite = manifold.distance(manifold.exp(x, -v), manifold.reflect(y, x))
    np.testing.assert_allclose(opposite, 0, atol=1e-13)
    costs = manifold.cost_matrix(x, negated(manifold, np.vstack([x, y]), rng))
    np.testing.assert_allclose(costs, manifold.cost(x[:, None], np.vstack([x, y])), atol=1e-13)


@given(manifolds, st.integers(0))
def test_the_embedding_keeps_short_distances_and_leads_with_tangents(manifold, seed):
    rng, embed = np.random.default_rng(seed), manifold.embed
    x = np.vstack([manifold.pole, manifold.uniform(9, rng)])
    y = negated(manifold, manifold.normalize(x + 1e-5 * rng.standard_normal(x.shape)), rng)
    squares = (embed(x) - embed(y)) ** 2
    by_factor = [np.bincount(manifold.embedded_factors, row) for row in squares]
    np.testing.assert_allclose(by_factor, manifold.factor_distances(x, y) ** 2, rtol=1e-6)
    tangent = manifold.log(x[0], y[0])[manifold.pole == 0]
    np.testing.assert_allclose(embed(y[0])[: manifold.dim], tangent, rtol=1e-6)


def test_the_embedding_of_wide_axes_is_narrow_and_keeps_the_sines_of_distances():
    manifold = Manifold([Projective(500)])
    x, y = np.split(manifold.uniform(200, 0), 2)
    y = manifold.exp(x, np.linspace(0.01, 1, 100)[:, None] * manifold.log(x, y))
    chords = np.linalg.norm(manifold.embed(x) - manifold.embed(-y), axis=1)
    # A sketch of 256 random columns errs by about √(2 / 256) of a distance.
    assert np.sqrt(np.mean((chords / np.sin(manifold.distance(x, y)) - 1) ** 2)) < 0.1
    assert len(manifold.embedded_factors) < 2 * manifold.width


@given(manifolds, st.integers(0), st.sampled_from([1e-30, 1, 1e30]))
def test_ties_ignore_signs_and_units(manifold, seed, unit):
    rng = np.random.default_rng(seed)
    labels = rng.integers(6, size=30)
    vectors = negated(manifold, manifold.uniform(6, rng)[labels], rng)
    vectors[:, manifold.real_columns] *= unit
    distinct, _, inverse = manifold.ties(vectors)
    assert np.array_equal(inverse[:, None] == inverse, labels[:, None] == labels)
    assert manifold.distance(distinct[inverse], vectors).max() < 1e-14


@pytest.mark.parametrize("factor", [Projective(2), Rotations()], ids=str)
@pytest.mark.parametrize("spread", [0.05, 0.5, 1])
def test_no_point_of_a_fine_lattice_beats_the_mean_of_axes(factor, spread):
    manifold, rng = Manifold([factor]), np.random.default_rng(0)
    for n in (3, 10, 60) * 3:
        y = manifold.uniform(1, rng) + spread * rng.standard_normal((n, factor.width))
        y, weights = negated(manifold, manifold.normalize(y), rng), rng.random(n)
        best = (manifold.cost_matrix(manifold.lattice(20_000), y) @ weights).min()
        assert manifold.cost(frechet_mean(manifold, y, weights), y) @ weights <= best * 1.005


def test_carrying_is_the_isometry_between_two_points_and_all_logs_agree_with_single_ones():
    manifold = rq.product(
        rq.latlon(0, 0), rq.decinc(0, 0, axial=True), rq.circle(0, "degrees"), rq.real([1.0])
    ).manifold
    (start, end), points = manifold.uniform(2, 0), manifold.uniform(30, 1)
    carried = manifold.carry(np.vstack([start, points]), start, end)
    np.testing.assert_allclose(manifold.distance(carried[0], end), 0, atol=1e-9)
    np.testing.assert_allclose(
        manifold.cost_matrix(carried[1:], carried[1:]),
        manifold.cost_matrix(points, points),
        atol=1e-9,
    )
    singly = manifold.log(points[:5, None], points)
    matrices, sources, multipliers = manifold.log_matrix(points[:5], points)
    together = np.stack(matrices, axis=2)[..., sources] * multipliers[:, None]
    np.testing.assert_allclose(together, singly, atol=1e-9)
