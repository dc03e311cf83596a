"""What quantile and density regions must both get right."""

import io

import numpy as np
import pandas as pd
import pytest
from scipy.stats import ortho_group, vonmises_fisher

import rmquantile as rq
from rmquantile.distributions import Mixture, VonMises, VonMisesFisher, paper_model

pytestmark = pytest.mark.parametrize("method", [rq.quantiles, rq.density_regions])

SPHERE = rq.sphere(rq.Manifold((2,)).lattice(8000))
CIRCLE = rq.circle(np.arange(0.3, 360, 0.5), units="degrees")


def test_a_sample_screens_itself(method):
    sites = rq.datasets.palaeomagnetic_sites().query("polarity == 'normal'")
    y = rq.decinc(np.append(sites.dec, 100), np.append(sites.inc, 60))
    regions = method(y)
    assert regions.level(rq.decinc([100, 100], [60, 65])).min() > 0.98
    assert regions.contains(y, 0.9).mean() == pytest.approx(0.9, abs=0.05)


@pytest.mark.parametrize("p", [1, 2, 10])
def test_one_far_row_among_twenty_is_outside_the_95_percent_region(method, p):
    for seed in range(5):
        clean = vonmises_fisher(np.eye(p + 1)[0], 100 * p).rvs(19, random_state=seed)
        y = rq.sphere(np.vstack([clean, np.eye(p + 1)[1]]))
        assert method(y).level(y[-1]) > 0.95


@pytest.mark.parametrize(
    "y",
    [
        rq.circle(np.arange(1, 13), 12).repeat([28, 27, 30, 26, 24, 22, 20, 21, 23, 25, 26, 28]),
        rq.circle([3, 58, 121, 184, 238, 302], units="degrees"),
        rq.sphere(rq.Manifold((2,)).lattice(40)),
    ],
    ids=["months", "six angles", "lattice"],
)
def test_regions_of_even_data_take_their_share_of_the_space(method, y):
    regions, everywhere = method(y), CIRCLE if y.manifold.dim == 1 else SPHERE
    # Six rows cannot rule out a density that is highest between them.
    for level in (0.25, 0.75) if len(y) > 6 or method is rq.quantiles else (0.25,):
        assert regions.contains(everywhere, level).mean() == pytest.approx(level, abs=0.08)
        assert regions.contour(level)


@pytest.mark.parametrize("sizes", [(10, 10, 10), (17, 7, 6), (46, 46, 7)])
def test_far_clusters_leave_the_sphere_empty(method, sizes):
    noise = np.radians(0.2) * np.random.default_rng(0).normal(size=(sum(sizes), 3))
    y = rq.sphere(SPHERE.manifold.normalize(np.repeat(np.eye(3), sizes, axis=0) + noise))
    regions = method(y)
    assert regions.contains(SPHERE, 0.9).mean() < 0.01
    assert regions.contains(y, 0.9).mean() > 0.8


def test_five_tight_rows_do_not_claim_the_sphere(method):
    regions = method(VonMisesFisher([0, 0, 1], 1000).rvs(5, 0))
    assert regions.contains(SPHERE, 0.95).mean() < 0.02


def test_empty_space_is_outermost_in_six_dimensions(method):
    rng = np.random.default_rng(0)
    wells = rng.choice([-60, 60, 180], (12, 6))
    y = rq.torus(wells[rng.integers(12, size=3000)] + rng.normal(0, 8, (3000, 6)), "degrees")
    places = y.manifold.uniform(1000, rng)
    empty = y.manifold.cost_matrix(places, y.vectors).min(axis=1) > np.radians(25) ** 2 / 2
    assert method(y).level(y.with_vectors(places[empty])).min() > 0.95


@pytest.mark.parametrize(("p", "kappa"), [(1, 0), (2, 0), (60, 200)])
def test_coverage_at_30_on_uniform_data_and_in_sixty_dimensions(method, p, kappa):
    law, rng = VonMisesFisher(np.eye(p + 1)[0], kappa), np.random.default_rng(0)
    levels = np.array([method(law.rvs(30, rng)).level(law.rvs(200, rng)) for _ in range(25)])
    assert np.mean(levels <= 0.5) == pytest.approx(0.5, abs=0.06)
    assert np.mean(levels <= 0.9) == pytest.approx(0.9, abs=0.05)


def test_a_weak_mode_of_30_rows_is_not_covered_as_if_it_were_uniform(method):
    law, rng = VonMisesFisher([0, 1], 0.5), np.random.default_rng(0)
    levels = np.array([method(law.rvs(30, rng)).level(law.rvs(200, rng)) for _ in range(200)])
    assert np.mean(levels <= 0.5) == pytest.approx(0.5, abs=0.04)


def test_the_region_of_one_mode_is_about_the_true_cap(method):
    fits = [method(VonMisesFisher([0, 0, 1], 20).rvs(300, seed)) for seed in range(5)]
    area = np.mean([regions.contains(SPHERE, 0.9).mean() for regions in fits])
    assert area == pytest.approx(np.log(10) / 20 / 2, rel=0.1)
    assert [len(regions.contour(0.9)) for regions in fits] == [1] * 5


def test_the_summary_counts_the_rows_that_contains_holds(method):
    y = paper_model("T2").rvs(200, 0)
    regions = method(y)
    for line in regions.summary().splitlines()[-5:]:
        level, rows, _ = line.split()
        assert int(rows) == regions.contains(y, float(level)).sum()


@pytest.mark.parametrize("step", [None, 20])
@pytest.mark.parametrize("law", [VonMises(40, 3, "degrees"), paper_model("T2")], ids=["S1", "T2"])
def test_whole_weights_agree_with_repeated_rows(method, law, step):
    y, new = law.rvs(600, 0), law.rvs(500, 1)
    counts = np.where(y.vectors[:, 1] > 0.3, 4, 1)
    if step:
        angles = np.degrees(np.arctan2(y.vectors[:, 1::2], y.vectors[:, ::2])) % 360
        cells, counts = np.unique(np.round(angles / step) * step, axis=0, return_counts=True)
        y = rq.torus(cells, "degrees")
    weighted = method(y, weights=counts).level(new)
    assert np.abs(weighted - method(y.repeat(counts)).level(new)).mean() < 0.035
    assert np.abs(weighted - method(y).level(new)).mean() > 0.06
    np.testing.assert_allclose(method(y, weights=counts * 1e-7).level(new), weighted, atol=1e-5)


def test_sampling_weights_restore_the_populations_coverage(method):
    parts = [VonMisesFisher(rq.latlon(lat, 0), 30) for lat in (0, 40)]
    rng, new, levels = np.random.default_rng(0), Mixture(parts, [9, 1]).rvs(4000, 2), []
    for _ in range(4):
        y = rq.sphere(np.vstack([part.rvs(500, rng).vectors for part in parts]))
        levels = np.append(levels, method(y, weights=np.repeat([9, 1], 500)).level(new))
    assert np.mean(levels <= 0.5) == pytest.approx(0.5, abs=0.04)
    assert np.mean(levels <= 0.9) == pytest.approx(0.9, abs=0.03)


def test_rows_of_weight_zero_or_missing_stay_in_line(method):
    y = paper_model("S1").rvs(50, 0)
    weights = pd.array([0, None, 0, *range(1, 48)], dtype="Int64")
    full, part = method(y, weights=weights, nan_policy="omit"), method(y[3:], weights=weights[3:])
    np.testing.assert_array_equal(full.level(y), part.level(y))
    assert "47 (3 omitted)" in full.summary()
    if method is rq.quantiles:
        np.testing.assert_array_equal(full.ranks, [*[np.nan] * 3, *part.ranks])


@pytest.mark.parametrize("n", [20, 400])
def test_weights_of_any_range_give_sound_levels(method, n):
    y = paper_model("S1").rvs(n, 0)
    regions = method(y, weights=np.geomspace(1e-200, 1e200, n))
    assert regions.level(y[-1]) < 0.9 < regions.level(y.with_vectors(-y.vectors[-1]))


@pytest.mark.parametrize(
    ("weights", "message"),
    [
        ([1, -1, 1, 1, -2], "negative in rows 1, 4"),
        ([1, 1, np.nan, 1, 1], "weights has missing values in row 2"),
        ([0] * 5, "no positive value"),
        ([1] * 4, "each of the 5 rows"),
        ([1, 1, 0, 0, 0], "2 complete rows of positive weight"),
    ],
)
def test_bad_weights_are_refused_by_name(method, weights, message):
    with pytest.raises(ValueError, match=message):
        method(CIRCLE[:5], weights=weights)


def test_isometries_row_order_and_saving_change_no_level(method):
    y, turn = paper_model("S3").rvs(350, 0), ortho_group.rvs(3, random_state=0)
    regions, file = method(y[:300]).calibrate(y[300:]), io.BytesIO()
    moved = rq.sphere(y.vectors @ turn)
    other = method(moved[:300][::-1]).calibrate(moved[300:])
    np.testing.assert_allclose(other.level(moved[:300]), regions.level(y[:300]), atol=1e-9)
    regions.save(file)
    np.testing.assert_array_equal(rq.load(file).level(y), regions.level(y))


def test_units_zero_sense_and_column_order_of_rounded_rows_change_no_level(method):
    angles = np.degrees(paper_model("T2").rvs(450, 0).coordinates)
    angles[:400] = np.round(angles[:400] / 15) * 15
    hours = (120 - angles[:, ::-1]) / 15
    ours = method(rq.torus(angles[:400], "degrees")).level(rq.torus(angles[400:], "degrees"))
    other = method(rq.torus(hours[:400], "hours")).level(rq.torus(hours[400:], "hours"))
    np.testing.assert_allclose(other, ours, atol=1e-6)


@pytest.mark.parametrize("p", [1, 2])
def test_an_atom_is_not_empty_space(method, p):
    cloud = VonMisesFisher(np.eye(p + 1)[0], 10).rvs(300, 0).vectors
    y = rq.sphere(np.vstack([np.tile(np.eye(p + 1)[1], (200, 1)), cloud]))
    regions = method(y)
    assert regions.level(y[0]) < (0.4 if method is rq.density_regions else 0.9)
    assert regions.contains(y, 0.95).mean() > 0.9


@pytest.mark.parametrize(("step", "spread"), [(1, 3), (1e-9, 0), (1e-9, 1e-5)])
def test_weights_leave_coverage_alone_however_the_columns_are_recorded(method, step, spread):
    rng, levels = np.random.default_rng(0), []

    def draw(n):
        lat = np.round(rng.normal(40, spread / 2 or 10, n) / step) * step
        return rq.latlon(lat, rng.normal(30, spread, n))

    for _ in range(8):
        levels.append(method(draw(150), weights=rng.uniform(0.3, 2, 150)).level(draw(500)))
    assert np.mean(np.less_equal(levels, 0.5)) == pytest.approx(0.5, abs=0.08)
    assert np.mean(np.less_equal(levels, 0.9)) == pytest.approx(0.9, abs=0.04)
