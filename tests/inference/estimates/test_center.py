import warnings

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import optimize, stats
from scipy.spatial.transform import Rotation

import rmquantile as rq
from rmquantile._inference.flips import flip_pvalues, whitened

KINDS = ["ranks", "mean", "median"]


def degrees(values, **options):
    return rq.circle(values, "degrees", **options)


def test_the_mean_and_the_median_are_the_classical_ones(fisher):
    y = fisher((2,), 5).rvs(41, rng=0)
    mean = stats.directional_stats(y.vectors).mean_direction
    np.testing.assert_allclose(rq.center(y, "mean").estimate.vectors[0], mean)
    best = optimize.minimize(
        lambda v: np.arccos(y.vectors @ v / np.linalg.norm(v)).sum(),
        mean,
        method="Nelder-Mead",
        options={"xatol": 1e-9, "fatol": 1e-12},
    ).x
    median = rq.center(y, "median").estimate.vectors[0]
    np.testing.assert_allclose(median, best / np.linalg.norm(best), atol=1e-4)
    rounded = [350, 0, 0, 10, 10, 10, 20, 20, 30, 30, 40, 200, 10]
    assert rq.center(degrees(rounded), "median").estimate.coordinates == pytest.approx(10)


def test_on_a_line_the_centre_and_its_interval_are_those_of_wilcoxons_test():
    x = np.random.default_rng(0).standard_t(3, 40)
    c = rq.center(rq.real(x))
    averages = np.sort((x + x[:, None])[np.triu_indices(40)] / 2)
    assert c.estimate.coordinates == pytest.approx(np.median(averages), abs=0.01)
    for end in c.contour(0.95)[0].coordinates:
        assert stats.wilcoxon(x - end).pvalue == pytest.approx(0.05, abs=0.006)


@pytest.mark.parametrize(("units", "dim"), [(8, 1), (10, 2), (12, 5), (9, 30)])
def test_three_moments_give_the_law_of_all_reflections(units, dim):
    rng = np.random.default_rng(units)
    signs = 1 - 2 * (np.arange(2**units)[:, None] >> np.arange(units) & 1)
    sums = rng.standard_normal((units, dim))
    forms = np.sum((signs @ whitened(sums, dim)) ** 2, axis=1)
    exact = stats.rankdata(-forms.round(10)) / len(forms)
    tail = exact < 0.2
    np.testing.assert_allclose(
        flip_pvalues(signs[tail, :, None] * sums, dim), exact[tail], atol=0.025
    )


@pytest.mark.parametrize("kind", KINDS)
def test_regions_cover_the_centre(space, cloud, kind):
    rng, pole = np.random.default_rng(0), rq.Points.on(space, space.pole)
    levels = [rq.center(cloud(space, 14, 0.15, rng), kind).level(pole)[0] for _ in range(100)]
    for level in 0.5, 0.9:
        low, high = stats.binom.interval(0.999, 100, level)
        assert low <= np.sum(np.less_equal(levels, level)) <= high


def test_the_radius_is_the_farthest_reach_of_the_region(space, cloud):
    rng = np.random.default_rng(1)
    compact = [k for k, factor in enumerate(space.factors) if factor.compact]
    y = cloud(space, 40, np.linspace(0.2, 0.1, space.dim), rng).factor(*compact)
    c, manifold = rq.center(y), y.manifold
    places = cloud(manifold, 6000, 0.05, rng).vectors
    places = y.with_vectors(manifold.carry(places, manifold.pole, c.estimate.vectors[0]))
    per_radian = [chart.per_radian for chart in y.charts]
    reach = np.linalg.norm(
        manifold.factor_distances(places.vectors, c.estimate.vectors) * per_radian, axis=1
    )
    assert 0.85 < reach[c.contains(places, 0.95)].max() / c.radius(0.95) < 1.03


def test_a_contour_has_its_level_and_the_region_on_its_left(fisher):
    # Ranks jump, and in a small sample so does the level.
    for n, error in (25, 0.005), (30_000, 0.002):
        c = rq.center(fisher((2,), 8).rvs(n, rng=n))
        (curve,) = c.contour(0.9)
        steps = c.manifold.log(c.estimate.vectors, curve.vectors[::6])
        inside, outside = (
            c.level(curve.with_vectors(c.manifold.exp(c.estimate.vectors, share * steps)))
            for share in (0.998, 1.002)
        )
        assert inside.max() < 0.9 + error
        assert outside.min() > 0.9 - error
        assert np.all(np.cross(curve.vectors[:-1], curve.vectors[1:]) @ c.estimate.vectors[0] > 0)


def test_the_radius_is_near_fishers_cone_and_far_smaller_with_strays(fisher):
    y = fisher((2,), 50).rvs(200, rng=2)
    clean = rq.describe(rq.decinc(*rq.decinc(0, 0).with_vectors(y.vectors).coordinates.T)).iloc[0]
    assert clean.radius == pytest.approx(clean.alpha95, rel=0.15)
    strays = rq.sphere(np.vstack([y.vectors, rq.Manifold([2]).uniform(20, 0)]))
    assert rq.describe(strays).radius.iloc[0] < 0.6 * rq.describe(strays).alpha95.iloc[0]


@pytest.mark.parametrize(
    "y",
    [
        degrees(np.random.default_rng(0).uniform(0, 360, 60)),
        degrees(np.random.default_rng(0).normal([0, 120, 240] * 20, 5)),
        rq.distributions.Watson(rq.decinc(0, 90, axial=True), -30).rvs(200, rng=0),
    ],
    ids=["uniform", "three modes", "girdle"],
)
def test_without_a_clear_centre_the_region_is_the_whole_space(y):
    c = rq.center(y)
    assert c.contour(0.95) == []
    assert c.contains(y.with_vectors(y.manifold.lattice(50)), 0.95).all()
    assert c.radius() == (90 if y.manifold.dim == 2 else 180)
    assert "no clear centre" in c.summary()


def test_five_rows_cannot_reach_95_percent():
    c = rq.center(degrees([3.1, 8.4, 12.2, 15.9, 21.3]))
    assert c.radius(0.95) == 180 > 15 > c.radius(0.9)
    assert "too few independent units" in c.summary()


def test_rounding_neither_ties_the_centre_to_the_lattice_nor_hides_a_cell():
    rng = np.random.default_rng(0)
    c = rq.center(degrees(np.round(rng.normal(13, 8, 20_000), -1)))
    assert c.estimate.coordinates == pytest.approx(13, abs=0.2)
    one_cell = rq.center(degrees([40] * 200, resolution=10))
    assert one_cell.contains(degrees([35.5, 44.5, 47], resolution=0), 0.95).tolist() == [
        True,
        True,
        False,
    ]


@settings(max_examples=15, deadline=None, derandomize=True)
@given(st.integers(0, 2**32), st.sampled_from(KINDS))
def test_the_centre_turns_with_the_rows_and_ignores_their_order(seed, kind):
    rng = np.random.default_rng(seed)
    vectors = stats.vonmises_fisher([0, 0, 1], 10).rvs(int(rng.integers(8, 60)), random_state=rng)
    turn = Rotation.random(random_state=rng)
    c, turned = (
        rq.center(rq.sphere(v), kind) for v in (vectors, turn.apply(rng.permutation(vectors)))
    )
    np.testing.assert_allclose(
        turn.apply(c.estimate.vectors.copy()), turned.estimate.vectors, atol=1e-6
    )
    assert turned.radius() == pytest.approx(c.radius(), rel=0.02)


def test_lengths_are_in_the_units_of_the_data():
    hours = np.random.default_rng(0).normal(7, 1, 30)
    radius = rq.center(rq.circle(hours, "hours")).radius()
    assert rq.center(degrees(15 * hours)).radius() == pytest.approx(15 * radius)
    assert rq.center(degrees(7.5 * hours, axial=True)).radius() == pytest.approx(7.5 * radius)
    assert rq.center(rq.real(1e6 * hours)).radius() == pytest.approx(1e6 * radius, rel=0.03)


def test_copies_in_a_cluster_add_nothing(fisher):
    y, copies = fisher((2,), 20).rvs(12, rng=0), np.arange(1, 13)
    alone = rq.center(y)
    clustered = rq.center(y.repeat(copies), clusters=np.repeat(np.arange(12), copies))
    np.testing.assert_allclose(clustered.estimate.vectors, alone.estimate.vectors, atol=1e-3)
    assert clustered.radius() == pytest.approx(alone.radius(), rel=0.03)
    assert clustered.n_units == 12


def test_whole_weights_move_the_centre_as_repeats_do(fisher):
    y, counts = fisher((1, 2), 5).rvs(20, rng=0), np.arange(20) % 4
    with warnings.catch_warnings(action="error"):
        repeated = rq.center(y.repeat(counts)).estimate
    np.testing.assert_allclose(
        rq.center(y, weights=counts).estimate.vectors, repeated.vectors, atol=1e-4
    )


def test_center_test_agrees_with_the_region_and_rejects_the_far_side(space, cloud):
    rng = np.random.default_rng(3)
    y = cloud(space, 20, 0.1, rng)
    c = rq.center(y)
    for place in cloud(space, 4, 0.03, rng):
        assert rq.center_test(y, place, rng=0).pvalue == pytest.approx(
            1 - c.level(place)[0], abs=0.04
        )
    far = np.zeros(space.width)
    far[1] = space.diameters[0]
    opposite = y.with_vectors(space.exp(space.pole, far))
    assert rq.center_test(y, opposite, rng=0).pvalue < 0.01
    assert not c.contains(opposite, 0.99)


def test_center_test_is_the_sign_flip_test_of_the_sines():
    angles = np.array([0.3, -0.1, 0.5, 0.9, 0.2, -0.4, 0.7, 0.15, 0.6])
    peer = stats.permutation_test((np.sin(angles),), np.mean, permutation_type="samples")
    result = rq.center_test(rq.circle(angles, "radians", resolution=0), degrees(0), "mean")
    assert result.pvalue == pytest.approx(peer.pvalue)
    assert result.estimate == pytest.approx(stats.circmean(angles))


def test_the_lean_towards_a_direction_is_the_v_test(assert_level):
    angles = np.random.default_rng(0).vonmises(0.5, 0.12, 900)
    u = np.sqrt(2 * 900) * np.cos(angles - 0.3).mean()
    y, home = rq.circle(angles, "radians"), rq.circle(0.3, "radians")
    assert rq.uniformity_test(y, toward=home).pvalue == pytest.approx(stats.norm.sf(u), rel=0.1)
    assert rq.uniformity_test(y, toward=home.antipodes()).pvalue > 0.9
    axes = rq.decinc(0, 90, axial=True)
    assert_level(
        lambda rng: rq.uniformity_test(
            axes.with_vectors(axes.manifold.uniform(12, rng)), toward=axes, n_resamples=39, rng=rng
        ),
        200,
    )


def test_describe_has_scipys_columns():
    rng = np.random.default_rng(0)
    table = pd.DataFrame(
        {"hour": rng.vonmises(1, 3, 61) * 12 / np.pi % 24, "ward": list("ab" * 30 + "a")}
    )
    ours = rq.describe(rq.circle(table.hour, "hours"), table.ward)
    for ward, rows in table.groupby("ward"):
        own, radians = ours.loc[ward], rows.hour * np.pi / 12
        assert own["n"] == len(rows)
        assert own["mean"] == pytest.approx(stats.circmean(rows.hour, 24))
        assert own["sd"] == pytest.approx(stats.circstd(rows.hour, 24))
        assert own["resultant"] == pytest.approx(1 - stats.circvar(rows.hour, 24))
        assert own["kappa"] == pytest.approx(stats.vonmises.fit(radians, fscale=1)[0])
        c = rq.center(rq.circle(rows.hour, "hours"))
        assert (own["center"], own["radius"]) == pytest.approx(
            (c.estimate.coordinates[0], c.radius())
        )
    vectors = stats.vonmises_fisher([0, 1, 0, 0], 7).rvs(50, random_state=rng)
    assert rq.describe(rq.sphere(vectors)).kappa.iloc[0] == pytest.approx(
        stats.vonmises_fisher.fit(vectors)[1]
    )


def test_describe_serves_every_space_and_groups_of_one_row(space, cloud):
    y = cloud(space, 21, 0.2, np.random.default_rng(0))
    table = rq.describe(y, ["many"] * 20 + ["one"])
    assert table.n.tolist() == [20, 1]
    assert table.loc["many"].notna().all()
    np.testing.assert_allclose(table.filter(regex="^mean").loc["one"], y.columns[-1], atol=1e-9)


def test_rows_that_balance_have_no_mean():
    assert np.isnan(rq.describe(degrees([10, 130, 250]))["mean"].iloc[0])
    assert rq.describe(rq.sphere(np.eye(3), axial=True)).filter(regex="^mean").isna().all(axis=None)


def test_two_opposite_rows_leave_the_whole_circle():
    c = rq.center(degrees([20, 200]))
    assert c.radius() == 180
    assert c.contains(degrees(np.arange(360)), 0.95).all()


@pytest.mark.parametrize("kind", KINDS)
def test_weighted_rounded_rows_have_the_mirror_image_of_their_mirror_image(kind):
    angles, weights = np.array([45, 90, 90, 90, 90, 90, 135, 135]), [1, 1, 1, 1, 1, 6, 1, 2]
    c, mirrored = (rq.center(degrees(a), kind, weights=weights) for a in (angles, 180 - angles))
    assert c.estimate.coordinates + mirrored.estimate.coordinates == pytest.approx(180)
    assert c.radius() == pytest.approx(mirrored.radius(), rel=0.01)
    one_cell = rq.center(degrees([90] * 8, resolution=45), kind, weights=weights)
    assert one_cell.estimate.coordinates == pytest.approx(90)
    assert one_cell.contains(degrees([70, 110, 150], resolution=0), 0.95).tolist() == [
        True,
        True,
        False,
    ]


@pytest.mark.parametrize("resolution", [None, 10])
def test_equal_rows_at_a_pole_are_their_own_centre(resolution):
    c = rq.center(rq.decinc([3, 17, 21, 38, 44, 52, 69], [90] * 7, resolution=resolution))
    assert c.estimate.coordinates[0, 1] == pytest.approx(90, abs=1e-3)
    assert c.radius() < (resolution or 1)


@pytest.mark.parametrize("resolution", [None, [1, 45]])
def test_a_constant_column_has_the_step_beside_it_unless_one_is_given(resolution):
    y = rq.decinc([12, 21, 14, 33, 25, 11, 22, 37], [0] * 8, resolution=resolution)
    c, places = rq.center(y), y.with_vectors(y.manifold.lattice(40_000))
    reach = y.manifold.distance(places.vectors[c.contains(places, 0.95)], c.estimate.vectors).max()
    assert c.radius() == pytest.approx(np.degrees(reach), abs=1.5)
    assert (c.radius() > 22.5) == ("Rounding" in c.summary()) == bool(resolution)


def test_a_rounded_factor_beside_an_exact_one_is_not_tied_to_its_lattice():
    rng = np.random.default_rng(0)
    angles = degrees(np.round(rng.normal(13, 8, 20_000), -1))
    c = rq.center(rq.product(angles, rq.real(rng.normal(size=20_000))))
    assert c.estimate.coordinates[0, 0] == pytest.approx(13, abs=0.2)
    np.testing.assert_allclose(c.level(c.contour(0.9)[0][::12]), 0.9, atol=0.005)


def test_modes_that_each_fill_one_cell_widen_the_region_by_what_they_hide():
    rng = np.random.default_rng(0)
    exact = rng.normal(rng.choice([12, 52, 82], 3000), 0.1)
    c = rq.center(degrees(np.round(exact / 5) * 5, resolution=5))
    assert c.contains(rq.center(degrees(exact)).estimate, 0.95)
    assert c.radius() < 4


@pytest.mark.parametrize("offset", [0, 0.25, 0.5, 0.75])
def test_a_skewed_mode_of_half_a_step_is_covered_wherever_it_lies_in_its_cell(offset):
    exact = 10 * (offset + 0.3 * np.random.default_rng(0).gamma(2, size=20_000))
    c = rq.center(degrees(np.round(exact, -1), resolution=10))
    assert c.contains(rq.center(degrees(exact)).estimate, 0.95)


def test_strays_beside_a_narrow_mode_in_one_coordinate_do_not_blur_it():
    rng = np.random.default_rng(0)
    exact = rng.normal([12.5, 0], 1, (2000, 2)) + np.outer(rng.random(2000) < 0.15, [20, 90])
    c = rq.center(rq.latlon(*np.round(exact, -1).T, resolution=10))
    assert c.contains(rq.center(rq.latlon(*exact.T)).estimate, 0.95)


@pytest.mark.parametrize("far", [10, 14, 18])
def test_no_place_between_two_modes_is_accepted_beyond_the_radius(far):
    rng = np.random.default_rng(0)
    angles = np.append(rng.normal(348, 2, 60 - far), rng.normal(201, 2, far))
    c, grid = rq.center(rq.circle(angles, "degrees")), np.arange(0, 360, 0.5)
    inside = grid[c.contains(rq.circle(grid, "degrees"), 0.95)]
    assert np.abs((inside - c.estimate.coordinates[0] + 180) % 360 - 180).max() < 1.01 * c.radius()


def test_the_radius_reaches_across_the_gap_between_modes_of_one_factor():
    rng = np.random.default_rng(0)
    angles = rng.normal(0, 0.3, (400, 4))
    angles[rng.permutation(400)[:117], 2] += 40
    c = rq.center(rq.torus(angles, "degrees"))
    places = c.estimate.coordinates + np.outer(np.linspace(-40, 40, 161), [0, 0, 1, 0])
    inside = places[c.contains(rq.torus(places, "degrees"), 0.95)]
    assert 15 < np.abs(inside - c.estimate.coordinates).max() < 1.01 * c.radius()
