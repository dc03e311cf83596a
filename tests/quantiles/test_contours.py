"""Contours, against `level` and against areas counted on a lattice."""

from dataclasses import replace

import numpy as np
import pytest

import rmquantile as rq
from rmquantile.distributions import paper_model


def turns(curve):
    """Return how often a closed curve winds round each circle of the torus."""
    angles = np.unwrap(np.arctan2(curve.vectors[:, 1::2], curve.vectors[:, ::2]), axis=0)
    return np.round((angles[-1] - angles[0]) / (2 * np.pi))


@pytest.mark.parametrize(
    ("name", "regions"), [("S2", "caps"), ("Sa", "strips"), ("T3", "caps"), ("Tb", "strips")]
)
def test_contours_are_closed_ordered_and_on_their_level(name, regions):
    q = rq.quantiles(paper_model(name).rvs(400, 0), regions)
    for level in (0.005, 0.3, 0.9, 0.99):
        curves = q.contour(level)
        assert curves
        for curve in curves:
            np.testing.assert_array_equal(curve.vectors[0], curve.vectors[-1])
            np.testing.assert_allclose(q.level(curve), level, atol=1e-6)
            assert q.manifold.distance(curve.vectors[1:], curve.vectors[:-1]).max() < 0.3


@pytest.mark.parametrize("mirror", [1, -1])
@pytest.mark.parametrize("kappa", [10, 1e8])
def test_on_the_sphere_the_contour_encloses_the_region_on_its_left(fisher, kappa, mirror):
    q = rq.quantiles(rq.sphere(fisher(300, 0, kappa).vectors * [mirror, 1, 1]))
    (curve,) = q.contour(0.8)
    x, y, _ = curve.vectors.T
    box = np.abs(curve.vectors[:, :2]).max()
    probes = np.random.default_rng(0).uniform(-box, box, (20_000, 2))
    lifted = np.column_stack([probes, np.sqrt(1 - (probes**2).sum(axis=1))])
    area = q.contains(rq.sphere(lifted), 0.8).mean() * 4 * box**2
    assert (x[:-1] @ y[1:] - x[1:] @ y[:-1]) / 2 == pytest.approx(area, rel=0.02)


@pytest.mark.parametrize("scales", [(10, 25), (25, 10), (-10, 25), (25, -10)])
def test_on_the_torus_the_contour_encloses_the_region_on_its_left(scales):
    angles = np.random.default_rng(0).normal(size=(400, 2)) * scales
    q = rq.quantiles(rq.torus(angles, units="degrees"))
    (curve,) = q.contour(0.7)
    x, y = curve.coordinates.T
    area = q.contains(curve.with_vectors(q.manifold.lattice(40_000)), 0.7).mean() * 360**2
    assert (x[:-1] @ y[1:] - x[1:] @ y[:-1]) / 2 == pytest.approx(area, rel=0.03)


@pytest.mark.parametrize("level", [0.001, 0.5])
def test_a_strip_has_two_edges_that_wind_round_in_opposite_senses(level):
    q = rq.quantiles(paper_model("Ta").rvs(500, 0), "strips")
    assert sorted(turns(curve).tolist() for curve in q.contour(level)) == [[0, -1], [0, 1]]


@pytest.mark.parametrize("sense", [1, -1])
def test_arcs_on_the_circle_hold_what_contains_does(sense):
    rng = np.random.default_rng(0)
    angles = sense * (rng.normal(0, 6, 400) + rng.choice([0, 0, 110], 400)) % 360
    q = rq.quantiles(rq.circle(angles, units="degrees"))
    arcs = np.array([arc.coordinates for arc in q.contour(0.95)])
    assert len(arcs) >= 2
    probes = np.arange(0.05, 360, 0.1)
    inside = ((probes[:, None] - arcs[:, 0]) % 360 < (arcs[:, 1] - arcs[:, 0]) % 360).any(axis=1)
    assert np.mean(inside != q.contains(rq.circle(probes, units="degrees"), 0.95)) < 0.002


def test_calibrated_contours_bound_the_calibrated_regions(fisher):
    q = rq.quantiles(fisher(100, 0)).calibrate(fisher(49, 1))
    (curve,) = q.contour(0.9)
    for shift, expected in ((1e-4, True), (-1e-4, False)):
        moved = q.manifold.normalize(curve.vectors + shift * q.median.vectors)
        assert np.mean(q.contains(rq.sphere(moved), 0.9) == expected) > 0.98
    assert q.contour(0.99) == q.contour(1) == []


def test_there_are_no_curves_above_two_dimensions(fisher):
    with pytest.raises(ValueError, match="S³ has 3"):
        rq.quantiles(fisher(20, 0, p=3)).contour(0.5)


@pytest.mark.parametrize("step", [10, 30, 45])
@pytest.mark.parametrize("space", ["circle", "torus", "sphere"])
def test_the_steps_between_rounded_values_are_not_empty_space(space, step):
    make = {
        "circle": lambda a: rq.circle(a[:, 0], units="degrees"),
        "torus": lambda a: rq.torus(a, units="degrees"),
        "sphere": lambda a: rq.latlon(*a.clip(-90, 90).T),
    }[space]
    angles = np.random.default_rng(0).normal(0, 30, (6000, 2))
    q = rq.quantiles(make(np.round(angles / step) * step))
    # Rounded data cannot place a boundary within a cell.
    slack = 0.02 + np.unique(q.data.columns, axis=0, return_counts=True)[1].max() / 6000 / 2
    for level in (0.5, 0.9):
        assert len(q.contour(level)) == 1
        assert q.contains(make(angles), level).mean() == pytest.approx(level, abs=slack)


def test_clockwise_angles_give_the_same_arcs_and_signs():
    plain = rq.circle(np.random.default_rng(0).gamma(3, 9, 41), units="degrees")
    compass = rq.Points.from_parts([replace(plain.charts[0], clockwise=True)], [plain.columns])
    q, other = rq.quantiles(plain), rq.quantiles(compass)
    np.testing.assert_allclose(other.signs, q.signs)
    np.testing.assert_allclose(other.contour(0.5)[0].coordinates, q.contour(0.5)[0].coordinates)


@pytest.mark.parametrize(
    ("name", "regions"), [("S2", "caps"), ("Sa", "strips"), ("T3", "caps"), ("S1", "bands")]
)
def test_rough_contours_are_near_their_level(name, regions):
    q = rq.quantiles(paper_model(name).rvs(200, 0), regions)
    for level, curves in zip((0.5, 0.9), q._contours([0.5, 0.9], rough=True), strict=True):
        misses = np.concatenate([q.level(curve) for curve in curves]) - level
        assert np.abs(misses).mean() < 0.02
