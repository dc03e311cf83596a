"""Levels, images and quantiles of new points, and conformal calibration."""

import numpy as np
import pytest
from scipy.optimize import linprog
from scipy.stats import kstest

import rmquantile as rq
from rmquantile._ranking import ranking
from rmquantile.distributions import paper_model

CASES = [((1,), "caps"), ((2,), "caps"), ((2,), "strips"), ((1, 1), "caps"), ((2, 1), "strips")]


@pytest.mark.parametrize(("dims", "regions"), CASES)
@pytest.mark.parametrize("tied", [False, True])
def test_a_rows_level_is_that_of_its_place_and_close_to_its_ranks(lopsided, dims, regions, tied):
    y = lopsided(dims, 400, 0)
    y = y[np.random.default_rng(0).integers(400, size=800)] if tied else y
    q = rq.quantiles(y, regions)
    beside = y.with_vectors(y.manifold.normalize(y.vectors + 1e-9))
    np.testing.assert_allclose(q.level(y), q.level(beside), atol=1e-3)
    assert np.abs(q.level(y) - q.levels).mean() < (0.1 if regions == "caps" else 0.2)
    # Two observations can share an image: at the centre, or as the mean image of tied rows.
    assert np.isclose(q.ppf(q.images).vectors, y.vectors).all(axis=1).mean() > 0.95


def simplex(manifold, source, target, source_weights):
    """Solve with HiGHS, whose path and potentials have nothing in common with ours."""
    from scipy.sparse import eye, kron, vstack

    n, m = len(source), len(target)
    margins = vstack([kron(eye(n), np.ones((1, m))), kron(np.ones((1, n)), eye(m))])
    masses = np.concatenate([source_weights / source_weights.sum(), np.full(m, 1 / m)])
    costs = manifold.cost_matrix(source, target).ravel()
    plan = linprog(1e6 * costs, A_eq=margins, b_eq=masses).x.reshape(n, m)
    rows, columns = np.nonzero(plan > 1e-12)
    nothing = np.full(n, np.nan), np.full(m, np.nan)
    return rq.Transport(np.nan, nothing, rows, columns, plan[rows, columns])


@pytest.mark.parametrize("step", [1e-9, 10])
def test_levels_do_not_depend_on_the_solver(lopsided, monkeypatch, step):
    degrees = np.degrees(lopsided((1, 1), 340, 0).coordinates)
    y = rq.torus(np.round(degrees[:40] / step) * step, units="degrees")
    new = rq.torus(degrees[40:], units="degrees")
    ours = rq.quantiles(y).level(new)
    monkeypatch.setattr(ranking, "solve", simplex)
    np.testing.assert_allclose(rq.quantiles(y).level(new), ours, atol=1e-8)


@pytest.mark.parametrize(("dims", "regions"), CASES)
def test_level_is_continuous_through_observations_and_empty_space(lopsided, dims, regions):
    y = lopsided(dims, 60, 1)
    q, manifold = rq.quantiles(y, regions), y.manifold
    for start, end in zip(y.vectors[:4], manifold.uniform(4, 0), strict=True):
        # A jump would survive any magnification of the steepest step.
        times = np.linspace(-0.1, 1, 1101)
        for _ in range(4):
            path = manifold.exp(start, times[:, None] * manifold.log(start, end))
            steps = np.abs(np.diff(q.level(y.with_vectors(path))))
            times = np.linspace(times[steps.argmax()], times[steps.argmax() + 1], 101)
        assert steps.max() < 1e-4


@pytest.mark.parametrize("n", [30, 1000])
@pytest.mark.parametrize("kappa", [50, 1e6])
def test_level_keeps_growing_away_from_the_data(fisher, n, kappa):
    y = fisher(n, 0, kappa)
    edge = 90 - np.degrees(np.arccos(y.vectors[:, 2].min()))
    q = rq.quantiles(y)
    for lon in (0, 100, 230):
        levels = q.level(rq.latlon(np.linspace(edge, -30, 60), np.full(60, lon)))
        assert np.all(np.diff(levels) > 0)
        assert 0.999 < levels[-1] < 1


@pytest.mark.parametrize("replicates", [1, 2, 5])
def test_regions_leave_out_the_gap_between_modes_also_with_near_twins(fisher, replicates):
    rng = np.random.default_rng(0)

    def draw(n):
        vectors = fisher(n, rng, kappa=200).vectors
        return np.where(rng.random((n, 1)) < 0.5, vectors, np.roll(vectors, 1, axis=1))

    coverages = []
    for _ in range(4):
        twins = np.repeat(draw(200), replicates, axis=0)
        q = rq.quantiles(rq.sphere(twins + rng.normal(0, 1e-5, twins.shape)))
        assert q.level(rq.latlon([45], [0])) > 0.99
        # The smallest region that holds 90% takes 2.3% of the sphere.
        assert q.contains(rq.sphere(q.manifold.lattice(4000)), 0.9).mean() < 0.05
        coverages.append(q.contains(rq.sphere(draw(2000)), 0.9).mean())
    assert np.mean(coverages) == pytest.approx(0.9, abs=0.035)


def test_coverage_of_new_draws_at_4000():
    misses = []
    for seed, name in enumerate(["S1", "S3", "T2", "T3", "Tb"]):
        y = paper_model(name).rvs(44_000, seed)
        levels = rq.quantiles(y[:4000], "strips" if name == "Tb" else "caps").level(y[4000:])
        assert np.mean(levels <= 0.5) == pytest.approx(0.5, abs=0.02)
        assert np.mean(levels <= 0.9) == pytest.approx(0.9, abs=0.02)
        misses.append([np.mean(levels > 0.99) / 0.01, np.mean(levels > 0.999) / 0.001])
    assert np.all(np.abs(np.log2(np.mean(misses, axis=0))) < 1)


@pytest.mark.parametrize("name", ["S1", "T3"])
def test_average_coverage_of_new_draws_at_30(name):
    rng, model = np.random.default_rng(0), paper_model(name)
    levels = np.array(
        [rq.quantiles(model.rvs(30, rng)).level(model.rvs(200, rng)) for _ in range(40)]
    )
    assert np.mean(levels <= 0.5) == pytest.approx(0.5, abs=0.05)
    assert np.mean(levels <= 0.9) == pytest.approx(0.9, abs=0.05)


def test_cdf_spreads_new_draws_evenly_and_ppf_undoes_it(fisher):
    q, new = rq.quantiles(fisher(1000, 0)), fisher(3000, 1)
    images = q.cdf(new)
    np.testing.assert_allclose(
        (1 - images.vectors @ q.pole.vectors[0]) / 2, q.level(new), atol=1e-9
    )
    for heights in images.vectors.T:
        assert kstest(heights, "uniform", (-1, 2)).statistic < 0.05
    assert np.median(q.manifold.distance(q.ppf(images).vectors, new.vectors)) < 0.04


@pytest.mark.parametrize("step", [1e-9, 30])
@pytest.mark.parametrize(("level", "needed"), [(0.5, 10), (0.87, 18), (0.95, 19), (0.96, 20)])
def test_conformal_coverage_is_exact_over_the_choice_of_the_new_point(step, level, needed):
    """Given 20 exchangeable points, each is equally likely to be the new one."""
    angles = np.degrees(np.random.default_rng(0).vonmises(0, 2, 40))
    y = rq.circle(np.round(angles / step) * step, units="degrees")
    q, pool = rq.quantiles(y[:20]), y[20:]
    others = ~np.eye(20, dtype=bool)
    covered = sum(q.calibrate(pool[others[k]]).contains(pool[k], level)[0] for k in range(20))
    assert covered >= needed if step == 30 else covered == needed


def test_a_calibrated_99_percent_region_is_small(fisher):
    everywhere = rq.sphere(rq.Manifold((2,)).lattice(3000))
    for seed in range(6):
        y = fisher(400, seed, kappa=50)
        plain = rq.quantiles(y[:200])
        q = plain.calibrate(y[200:])
        # The true region takes 4.6% of the sphere.
        assert 0.025 < q.contains(everywhere, 0.99).mean() < 0.12
    assert (plain.n_held_out, q.n_held_out) == (0, 200)


def test_many_points_get_the_levels_that_they_get_in_small_groups():
    law = rq.distributions.paper_model("S3")
    q = rq.quantiles(law.rvs(300, rng=0))
    new = q.data.with_vectors(np.vstack([law.rvs(25_000, rng=1).vectors, q.data.vectors]))
    parts = [q.level(new[start : start + 5000]) for start in range(0, len(new), 5000)]
    np.testing.assert_allclose(q.level(new), np.concatenate(parts), rtol=0, atol=1e-12)
    np.testing.assert_allclose(q.level(new)[25_000:], q.level(q.data), rtol=0, atol=1e-12)


def test_the_inner_regions_of_a_small_girdle_cover_new_draws():
    rng, inside = np.random.default_rng(0), []
    for _ in range(300):
        y = rq.latlon(rng.normal(0, 2, 230), rng.uniform(-180, 180, 230))
        inside.append(rq.quantiles(y[:30]).contains(y[30:], 0.25).mean())
    assert np.mean(inside) == pytest.approx(0.25, abs=0.035)


def test_the_inner_regions_cover_new_draws_whichever_of_three_modes_has_most_rows():
    rng, inside = np.random.default_rng(0), []
    modes = np.array([[0, 0, 0], [70, 0, 20], [20, 70, 50]])
    for _ in range(300):
        y = rq.torus(modes[rng.integers(3, size=230)] + rng.normal(0, 1, (230, 3)), "degrees")
        inside.append(np.mean(rq.quantiles(y[:30]).level(y[30:])[:, None] <= [0.25, 0.5], axis=0))
    np.testing.assert_allclose(np.mean(inside, axis=0), [0.25, 0.5], atol=0.03)


@pytest.mark.parametrize(("dim", "width", "n", "runs"), [(20, 0.27, 30, 60), (2, 0.26, 150, 40)])
def test_half_of_a_girdle_lies_in_its_50_percent_region(dim, width, n, runs):
    rng, covered = np.random.default_rng(0), []
    for _ in range(runs):
        along, vectors = (
            rng.uniform(0, 2 * np.pi, n + 300),
            rng.normal(0, width, (n + 300, dim + 1)),
        )
        vectors[:, :2] += np.column_stack([np.cos(along), np.sin(along)])
        y = rq.sphere(vectors / np.linalg.norm(vectors, axis=1, keepdims=True))
        covered += [rq.quantiles(y[:n]).contains(y[n:], 0.5).mean()]
    assert np.mean(covered) == pytest.approx(0.5, abs=0.05)


@pytest.mark.parametrize("latitude", [0, 40])
def test_levels_follow_the_ranks_across_a_thin_girdle(latitude):
    rng = np.random.default_rng(0)
    y = rq.latlon(rng.normal(latitude, 0.5, 4000), rng.uniform(0, 360, 4000))
    q = rq.quantiles(y[:2000])
    assert np.corrcoef(q.levels, q.level(q.data))[0, 1] > 0.9
    assert q.contains(y[2000:], 0.5).mean() == pytest.approx(0.5, abs=0.04)


def test_half_of_a_thin_slanted_line_on_a_torus_lies_in_its_50_percent_region():
    rng, covered = np.random.default_rng(0), []
    for _ in range(40):
        angles = rng.uniform(-45, 45, (330, 1)) * np.linspace(0.3, 1, 4)
        y = rq.torus(angles + rng.normal(0, 0.2, (330, 4)), "degrees")
        covered += [rq.quantiles(y[:30]).contains(y[30:], 0.5).mean()]
    assert np.mean(covered) == pytest.approx(0.5, abs=0.05)
