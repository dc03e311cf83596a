import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import integrate, stats

from rmquantile import Manifold, latlon
from rmquantile._geometry import AxialCircle, Line, cap_angle, cap_mass

manifolds = st.lists(st.integers(1, 5), min_size=1, max_size=4).map(tuple).map(Manifold)


def test_distance_is_the_haversine_formula():
    rng = np.random.default_rng(0)
    lat, lon = rng.uniform(-1.5, 1.5, (2, 50)), rng.uniform(-3, 3, (2, 50))
    half = np.sin(np.diff([lat, lon], axis=1)[:, 0] / 2) ** 2
    expected = 2 * np.arcsin(np.sqrt(half[0] + np.cos(lat).prod(axis=0) * half[1]))
    a, b = (latlon(np.degrees(lat[k]), np.degrees(lon[k])).vectors for k in range(2))
    np.testing.assert_allclose(Manifold((2,)).distance(a, b), expected, rtol=1e-12)


@pytest.mark.parametrize("angle", [1e-12, 1e-7, np.pi - 1e-7, np.pi - 1e-12])
def test_distance_keeps_its_digits_at_both_ends(angle):
    x, y = np.array([[1.0, 0, 0]]), np.array([[np.cos(angle), np.sin(angle), 0]])
    sphere = Manifold((2,))
    assert sphere.distance(x, y)[0] == pytest.approx(angle, rel=1e-14, abs=0)
    assert sphere.cost_matrix(x, y)[0, 0] == pytest.approx(angle**2 / 2, rel=1e-14, abs=0)


@given(manifolds, st.sampled_from([1, -1]), st.sampled_from([0, 1e-15, 1e-9, 1]), st.integers(0))
def test_exp_undoes_log_also_at_antipodes(manifold, sign, spread, seed):
    rng = np.random.default_rng(seed)
    x = manifold.uniform(20, rng)
    y = manifold.normalize(sign * x + spread * rng.standard_normal(x.shape))
    v = manifold.log(x, y)
    np.testing.assert_allclose(manifold.exp(x, v), y, rtol=0, atol=1e-14)
    np.testing.assert_allclose(np.linalg.norm(v, axis=1), manifold.distance(x, y), atol=1e-14)
    for s in manifold.slices:
        np.testing.assert_allclose((x[:, s] * v[:, s]).sum(axis=1), 0, atol=1e-14)


@given(manifolds)
def test_the_cost_matrix_holds_every_pair(manifold):
    x, y = manifold.uniform(4, 0), manifold.uniform(6, 1)
    np.testing.assert_allclose(manifold.cost_matrix(x, y), manifold.cost(x[:, None], y))


@pytest.mark.parametrize("p", [1, 2, 3, 6])
def test_cap_mass_is_the_integral_of_the_sine(p):
    area = [integrate.quad(lambda t: np.sin(t) ** (p - 1), 0, end)[0] for end in (0.8, np.pi)]
    assert cap_mass(p, 0.8) == pytest.approx(area[0] / area[1])
    assert cap_angle(p, area[0] / area[1]) == pytest.approx(0.8)


@pytest.mark.parametrize("dims", [(1,), (2,), (4,), (1, 1), (2, 1, 1)], ids=str)
def test_the_lattice_is_more_even_than_a_random_sample(dims):
    manifold = Manifold(dims)
    angles = manifold.factor_distances(manifold.lattice(2000), manifold.uniform(1, 0))
    for p, column in zip(dims, angles.T, strict=True):
        assert stats.kstest(cap_mass(p, column), "uniform").pvalue > 0.9


def test_spaces_have_readable_names():
    assert [str(Manifold(d)) for d in [(2,) * 168, (AxialCircle(), 1, Line())]] == [
        "(S²)¹⁶⁸",
        "RP¹ × S¹ × R",
    ]
    assert [str(Manifold(d)) for d in [(1,), (1, 1, 2), (12, 1)]] == ["S¹", "T² × S²", "S¹² × S¹"]
