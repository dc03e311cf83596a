"""Categories beside a trend, and above all those with few rows."""

import numpy as np
import pandas as pd
import pytest

import rmquantile as rq


def degrees(angles):
    return rq.circle((np.asarray(angles) + 180) % 360 - 180, units="degrees")


@pytest.mark.parametrize("form", [lambda rare: np.where(rare, "b", "a"), np.float64])
@pytest.mark.parametrize("seed", range(3))
def test_a_rare_category_keeps_its_own_centre(form, seed):
    rng = np.random.default_rng(seed)
    u, rare = rng.random(300), np.arange(300) >= 295
    truth, z = 100 * u + 150 * rare, form(rare)
    m = rq.quantile_regression(degrees(truth + rng.normal(0, 5, 300)), (u, z))
    errors = degrees(m.median((u[rare], z[rare])).coordinates - truth[rare]).coordinates
    assert np.abs(errors).max() < 15


def test_a_category_that_is_the_cluster_is_refused():
    site = np.repeat(list("abcd"), 30)
    y = degrees(np.repeat([0, 40, 80, 120], 30) + np.random.default_rng(0).normal(0, 5, 120))
    with pytest.raises(ValueError, match="covariate site lies in a single cluster"):
        rq.quantile_regression(y, pd.DataFrame({"site": site}), clusters=site)
    m = rq.quantile_regression(y, pd.DataFrame({"site": site}), clusters=np.arange(120) // 10)
    assert m.median(["d"]).coordinates == pytest.approx(120, abs=4)


def rare_site(rows, others, offset, seed):
    """Return a fit with a slope and sites, the rare site's covariates, and its centres there."""
    rng = np.random.default_rng(seed)
    u, site = rng.random(200), np.append([3] * rows, rng.integers(others, size=200 - rows))
    truth, names = 50 * u + np.array([0, 15, -20, offset])[site], np.array(list("abcd"))[site]
    m = rq.quantile_regression(degrees(truth + rng.normal(0, 5, 200)), (u, names))
    return m, (u[:rows], names[:rows]), truth[:rows]


@pytest.mark.parametrize(
    ("rows", "others", "offset"), [(1, 3, 60), (2, 3, 60), (2, 1, 60), (1, 1, 0)]
)
@pytest.mark.parametrize("seed", range(3))
def test_a_category_of_one_or_two_rows_gets_its_own_centre(rows, others, offset, seed):
    m, x, truth = rare_site(rows, others, offset, seed)
    np.testing.assert_allclose(m.median(x).coordinates, truth, atol=15)


@pytest.mark.parametrize("seed", range(3))
def test_a_lone_row_that_may_be_a_stray_or_an_effect_is_refused(seed):
    rare = np.arange(200) == 7
    y = degrees(25 + 60 * rare + np.random.default_rng(seed).normal(0, 5, 200))
    m = rq.quantile_regression(y, np.where(rare, "b", "a"))
    with pytest.raises(ValueError, match="category of x0 has very few rows"):
        m.at("b")
    with pytest.raises(rq.RowError, match="category of x in row 1 has very few rows"):
        m.median(["a", "b"])
    np.testing.assert_allclose(m.median(["a", "b"], far="omit").coordinates, [25, np.nan], atol=2)


@pytest.mark.parametrize(
    ("n", "others", "rows", "slope", "offset"),
    [(60, 1, 2, 300, 60), (200, 3, 3, 600, 120), (200, 3, 5, 300, 60), (300, 20, 2, 600, 60)],
)
@pytest.mark.parametrize("space", ["circle", "sphere", "axes"])
def test_a_small_category_takes_the_slope_of_the_others(n, others, rows, slope, offset, space):
    rng = np.random.default_rng(0)
    u, site = rng.random(n), np.append([others] * rows, rng.integers(others, size=n - rows))
    offsets, names = np.append(rng.normal(0, 30, others), offset), site.astype(str).astype(object)

    def draw(u, site, sd):
        along, across = rng.normal(0, sd, (2, len(u)))
        along += slope * u + offsets[site]
        if space == "axes":
            return rq.decinc(along / 2 % 360, across / 2, axial=True)
        return degrees(along) if space == "circle" else rq.latlon(across, along % 360)

    m = rq.quantile_regression(draw(u, site, 5), (u, "site " + names))
    # These lie up to 24° or 48° from the category's own rows.
    at = (u[:rows] + np.array([[-0.08], [0], [0.08]])).ravel().clip(0, 1)
    found = m.median((at, [f"site {others}"] * len(at)), far="omit").vectors
    errors = m.manifold.distance(found, draw(at, [others] * len(at), 0).vectors)
    assert np.count_nonzero(~np.isnan(errors)) > rows
    assert np.degrees(np.nanmax(errors)) < 15


@pytest.mark.parametrize(("count", "rows"), [(20, 10), (8, 12), (30, 6)])
@pytest.mark.parametrize(("slope", "scatter"), [(360, 30), (600, 30), (600, 1000)])
def test_many_small_categories_follow_a_steep_common_slope(count, rows, slope, scatter):
    rng = np.random.default_rng(0)
    offsets, names = rng.normal(0, scatter, count), np.char.add("s", np.arange(count).astype(str))
    u, site = rng.random(count * rows), np.repeat(np.arange(count), rows)
    m = rq.quantile_regression(degrees(slope * u + rng.normal(offsets[site], 5)), (u, names[site]))
    u, site = np.tile(np.linspace(0, 1, 11), count), np.repeat(np.arange(count), 11)
    found = m.median((u, names[site]), far="omit").coordinates
    assert np.isfinite(found).mean() > 0.7
    assert np.nanmax(np.abs(degrees(found - slope * u - offsets[site]).coordinates)) < 12


@pytest.mark.parametrize("scatter", [0, 40])
def test_a_straight_trend_bridges_the_gaps_between_the_rows_of_small_categories(scatter):
    rng = np.random.default_rng(0)
    offsets, names = rng.normal(0, scatter, 20), np.char.add("s", np.arange(20).astype(str))

    def draw(rows):
        u, site = rng.random(20 * rows), np.repeat(np.arange(20), rows)
        return degrees(90 * u + rng.normal(offsets[site], 5)), (u, names[site])

    m = rq.quantile_regression(*draw(8))
    assert m.contains(*draw(200), 0.9).mean() == pytest.approx(0.9, abs=0.05)
    with pytest.raises(ValueError, match="no data near"):
        m.at((1.5, "s0"))


@pytest.mark.parametrize("count", [6, 12, 30])
@pytest.mark.parametrize("seed", range(3))
def test_noisy_categories_all_round_the_circle_keep_their_own_centres(count, seed):
    centers, names = np.arange(count) * 360 / count, np.char.add("s", np.arange(count).astype(str))
    y = degrees(np.random.default_rng(seed).normal(centers.repeat(10), 25))
    found = rq.quantile_regression(y, names.repeat(10)).median(names).coordinates
    assert np.abs(degrees(found - centers).coordinates).max() < 30


@pytest.mark.parametrize(("scatter", "limit"), [(12, 2.5), (60, 4.5)])
def test_two_factors_add_up_however_far_apart_their_classes_lie(scatter, limit):
    rng = np.random.default_rng(0)
    u, (a, b) = rng.random(300), rng.integers(6, size=(2, 300))
    truth = 60 * u + rng.normal(0, scatter, 6)[a] + rng.normal(0, scatter, 6)[b]
    x = u, np.array(list("abcdef"))[a], np.array(list("uvwxyz"))[b]
    found = rq.quantile_regression(degrees(rng.normal(truth, 8)), x).median(x).coordinates
    assert np.sqrt(np.mean(degrees(found - truth).coordinates ** 2)) < limit


def test_large_categories_keep_their_own_slopes_beside_a_small_one():
    rng = np.random.default_rng(0)
    u, site = rng.random(300), np.append([2] * 3, rng.integers(2, size=297))
    y = degrees(np.array([100, -100, 0])[site] * u + rng.normal(0, 5, 300))
    m = rq.quantile_regression(y, (u, np.array(list("abc"))[site]))
    found = m.median(([0.05, 0.95, 0.05, 0.95], list("aabb"))).coordinates
    np.testing.assert_allclose(found, [5, 95, -5, -95], atol=4)


@pytest.mark.parametrize("wild", [False, True])
@pytest.mark.parametrize("seed", range(3))
def test_a_small_category_bends_with_the_others(seed, wild):
    rng = np.random.default_rng(seed)
    u, site = rng.random(300), np.append([3] * 3, rng.integers(3, size=297))
    u[:3] = 0.2, 0.45, 0.8
    y = degrees(80 * np.sin(2 * np.pi * u) + 30 * site + rng.normal(0, 4, 300))
    u[-1] = 9999 if wild else u[-1]
    m, at = rq.quantile_regression(y, (u, np.array(list("abcd"))[site])), np.array([0.1, 0.3, 0.9])
    found = m.median((at, ["d"] * 3)).coordinates
    np.testing.assert_allclose(found, 80 * np.sin(2 * np.pi * at) + 90, atol=12)


@pytest.mark.parametrize("own", [(0.13, 0.78), (0.02, 0.99), (0.28, 0.78)])
@pytest.mark.parametrize("seed", range(2))
def test_two_rows_far_apart_on_a_wave_show_their_category(own, seed):
    rng = np.random.default_rng(seed)
    u, rare = np.append(own, rng.random(498)), np.arange(500) < 2
    truth, names = 23 * np.sin(2 * np.pi * u) + 45 * rare, np.where(rare, "b", "a")
    m = rq.quantile_regression(degrees(truth + rng.normal(0, 5, 500)), (u, names))
    np.testing.assert_allclose(m.median((u[:2], names[:2])).coordinates, truth[:2], atol=15)
