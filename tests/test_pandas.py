"""Rows keep their pandas labels, and inputs with the same labels are matched by them."""

import io
from datetime import timedelta, timezone

import numpy as np
import pandas as pd
import pytest

import rmquantile as rq
from rmquantile.distributions import Product, VonMises


@pytest.fixture
def table():
    rng = np.random.default_rng(0)
    group, x = np.repeat(["a", "b"], 40), rng.random(80)
    columns = {
        "phi": 60 * (group == "b") + 90 * x + rng.normal(0, 15, 80),
        "psi": rng.normal(-100, 20, 80),
        "lat": rng.normal(40, 5, 80),
        "group": group,
        "x": x,
        "w": rng.integers(1, 9, 80),
        "site": np.arange(80) // 4,
    }
    return pd.DataFrame(columns, index=[f"r{k}" for k in rng.permutation(80)])


def phi(table):
    return rq.circle(table.phi, "degrees")


def regression(y, x, **options):
    return rq.quantile_regression(y, x, bandwidth=0.5, trend=False, **options)


# Each takes the points from one table, and the rest from another with the same rows.
CALLS = {
    "groups": lambda a, b: rq.k_sample_test(phi(a), b.group, rng=0).statistic,
    "columns": lambda a, b: rq.independence_test(phi(a), b[["x", "w"]], rng=0).statistic,
    "points": lambda a, b: rq.independence_test(phi(a), rq.real(b.x), rng=0).statistic,
    "latlon": lambda a, b: rq.latlon(a.lat, b.phi).vectors,
    "product": lambda a, b: rq.product(phi(a), rq.real(b.x)).vectors,
    "mask": lambda a, b: phi(a)[b.group == "a"].coordinates,
    "repeat": lambda a, b: phi(a).repeat(b.w).coordinates,
    "antipodes": lambda a, b: phi(a).antipodes(b.group == "a").coordinates,
    "mean": lambda a, b: phi(a).frechet_mean(b.w).coordinates,
    "quantiles": lambda a, b: rq.quantiles(phi(a), weights=b.w).levels,
    "density": lambda a, b: rq.density_regions(phi(a), weights=b.w).level(phi(a)),
    "transport": lambda a, b: rq.transport(phi(a), phi(a)[:9], source_weights=b.w).cost,
    "fit": lambda a, b: VonMises.fit(phi(a), weights=b.w).kappa,
    "covariate": lambda a, b: regression(phi(a), b.x).median([0.2, 0.8]).coordinates,
    "covariates": lambda a, b: regression(phi(a), (b.x, a.w)).median([[0.2, 3]]).coordinates,
    "levels": lambda a, b: regression(phi(a), a.x).level(phi(a), b.x),
    "clusters": lambda a, b: rq.quantile_regression(phi(a), a.x, clusters=b.site).bandwidth,
}


@pytest.mark.parametrize("call", CALLS.values(), ids=CALLS)
def test_the_same_labels_in_another_order_are_aligned(table, call):
    expected = call(table, table)
    np.testing.assert_allclose(call(table, table.sample(frac=1, random_state=1)), expected)


def test_other_labels_are_matched_by_position(table):
    lagged = rq.latlon(table.lat[:-1], table.phi[1:])
    np.testing.assert_array_equal(lagged.coordinates, np.c_[table.lat[:-1], table.phi[1:]])
    fresh = table.group.reset_index(drop=True)
    expected = rq.k_sample_test(phi(table), table.group.to_numpy(), rng=0).statistic
    assert rq.k_sample_test(phi(table), fresh, rng=0).statistic == expected


@pytest.mark.parametrize("rows", [np.roll(np.arange(80), 30), slice(None, None, -1)])
def test_points_that_were_reordered_on_purpose_stay_so_and_keep_their_labels(table, rows):
    moved, bare = phi(table)[rows], rq.circle(table.phi.to_numpy(), "degrees")[rows]
    for call in (
        lambda y: rq.independence_test(rq.real(table.x), y, rng=0),
        lambda y: rq.independence_test(y.antipodes()[:], table.x, rng=0),
        lambda y: rq.k_sample_test(rq.product(y, rq.real(table.x)), table.group, rng=0),
    ):
        assert call(moved).statistic == call(bare).statistic
    pd.testing.assert_index_equal(rq.quantiles(moved).to_frame().index, table.index[rows])


def test_repeated_labels_serve_in_one_order_and_are_refused_in_another(table):
    table = table.set_index("site")
    assert rq.k_sample_test(phi(table), table.group, rng=0).pvalue < 0.001
    with pytest.raises(ValueError, match=r"groups has the same row labels .* 19 repeat"):
        rq.k_sample_test(phi(table), table.group[::-1])


def test_results_go_back_into_the_table(table):
    part = table[table.group == "b"].copy()
    q = rq.quantiles(phi(part))
    table["rank"] = q.to_frame()["rank"]
    np.testing.assert_array_equal(table["rank"][40:], q.ranks)
    assert table["rank"][:40].isna().all()
    pd.testing.assert_frame_equal(
        rq.torus(part[["phi", "psi"]], "degrees")[5:].to_frame()[["psi"]], part[["psi"]][5:]
    )
    medians = regression(phi(part), part.x).median(part.x[:3])
    assert list(medians.to_frame().index) == list(part.index[:3])


def test_the_same_columns_in_another_order_are_refused(table):
    y, swapped = (rq.torus(table[names], "degrees") for names in (["phi", "psi"], ["psi", "phi"]))
    law = Product(*(VonMises.fit(y.factor(k)) for k in (0, 1)))
    calls = [
        rq.quantiles(y).level,
        rq.density_regions(y).calibrate,
        law.logpdf,
        lambda other: rq.quantiles(y, center=other[0]),
        lambda other: rq.two_sample_test(y, other),
        lambda other: rq.goodness_of_fit_test(other, law),
        lambda other: rq.transport(y, other),
        lambda other: regression(y, table.x).level(other, table.x),
    ]
    for call in calls:
        with pytest.raises(ValueError, match=r"has the columns \(p.i.*same order"):
            call(swapped)
    with pytest.raises(ValueError, match="same order"):
        rq.quantiles(y).level(rq.torus(table[["psi", "phi"]].iloc[0], "degrees"))
    model = regression(rq.circle(table.lat, "degrees"), y)  # covariates are matched by name
    np.testing.assert_array_equal(model.median(swapped[:4]).vectors, model.median(y[:4]).vectors)


def test_forms_with_their_own_order_of_columns_go_together():
    table = rq.datasets.drill_rotations().dropna()[:30]
    first = rq.rotations(table[list("wxyz")], scalar_first=True)
    last = rq.rotations(table[list("xyzw")], scalar_first=False)
    assert rq.transport(first, last).cost == pytest.approx(0, abs=1e-12)


STAMPS = pd.date_range("2024-03-30", periods=4, tz="Europe/Oslo")
INDEXES = [
    pd.Index([7, 3, 5, 1], name="id"),
    pd.Index(["b", None, "é", "b"]),
    pd.Index([1, None, 3, 4], dtype="Int64"),
    pd.CategoricalIndex(list("abab")),
    pd.MultiIndex.from_arrays([list("aabb"), STAMPS], names=["site", "time"]),
    STAMPS.tz_localize(None),
    STAMPS.tz_convert(timezone(timedelta(hours=2))),
    STAMPS - STAMPS[0],
    pd.period_range("2024-01", periods=4, freq="M"),
]


@pytest.mark.parametrize("index", INDEXES, ids=lambda index: str(index.dtype))
def test_a_saved_fit_keeps_the_labels(index):
    file = io.BytesIO()
    rq.quantiles(rq.circle(pd.Series([1, 2, 4, 8], index), "degrees")).save(file)
    found = rq.load(file).to_frame().index
    assert found.names == index.names
    assert [None if pd.isna(v) is True else v for v in found] == [
        None if pd.isna(v) is True else v for v in index
    ]


def test_an_index_chooses_rows_by_label(table):
    for own in table, table.set_axis(np.random.default_rng(0).permutation(80)):
        labels = own.index[own.group == "a"]
        np.testing.assert_array_equal(phi(own)[labels].vectors, phi(own.loc[labels]).vectors)
    with pytest.raises(IndexError, match="No row has the label 0"):
        phi(table)[pd.Index([0])]
    with pytest.raises(IndexError, match="labels repeat"):
        phi(table.set_index("site"))[pd.Index([0])]


def test_levels_of_an_index_are_matched_by_name(table):
    table.index = pd.MultiIndex.from_product([range(8), range(10)], names=["site", "visit"])
    groups = table.group.swaplevel().sort_index()
    pd.testing.assert_frame_equal(
        rq.describe(phi(table), groups), rq.describe(phi(table), table.group)
    )


def test_columns_in_the_wrong_place_are_refused(table):
    with pytest.raises(TypeError, match="list of columns"):
        rq.torus([table.phi, table.psi], "degrees")
    for make, names in {
        rq.latlon: ("Longitude", "site_lat"),
        rq.decinc: ("inc", "dec"),
        rq.planes: ("dip", "strike"),
    }.items():
        with pytest.raises(ValueError, match="names say that they are swapped"):
            make(*map(table.lat.rename, names))
    assert len(rq.planes(*map(table.lat.rename, ("dip_direction", "dip")))) == 80
    with pytest.raises(TypeError, match="clusters must be labels"):
        rq.center(phi(table), clusters=phi(table))
    with pytest.raises(ValueError, match="True or False, not values such as 0"):
        phi(table).antipodes([0, 1] * 40)
