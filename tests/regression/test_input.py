"""Missing values, places without data, bad arguments, and saved files."""

import io
import json
import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import rmquantile as rq

X = np.linspace(0, 5, 200)
Y = rq.circle(20 * X + np.random.default_rng(0).normal(0, 10, 200), units="degrees")
KEPT = Path(__file__).with_name("regression-format-1.npz")


def fit(x=X, **options):
    return rq.quantile_regression(Y, x, **options)


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: rq.quantile_regression(X, X), TypeError, "y must be points"),
        (lambda: rq.quantile_regression(Y[:2], X[:2]), ValueError, "too few points"),
        (lambda: fit(X[:-1]), ValueError, "same number of rows"),
        (lambda: fit((X, X[:-1])), ValueError, "differ in their numbers of rows"),
        (lambda: fit([X, X]), ValueError, "one row for each observation"),
        (lambda: fit(np.empty((200, 0))), ValueError, "1 to 50 covariates"),
        (lambda: fit(["1,5"] * 200), ValueError, "holds text"),
        (lambda: fit(np.append(X[1:], np.inf)), ValueError, "infinite values in row 199"),
        (lambda: fit(weights="gauss"), ValueError, '"kernel", "knn"'),
        (lambda: fit(weights="knn", k=201), ValueError, "k must be at most 200"),
        (lambda: fit(trend="yes"), TypeError, "True, False or None"),
        (lambda: fit(trend=True, center=Y[0]), ValueError, "center is a fixed point"),
        (lambda: fit(clusters=[1, 2]), ValueError, "clusters has 2"),
        (lambda: fit(clusters=["a"] * 200), ValueError, "single cluster"),
        (
            lambda: fit(clusters=[None, *range(199)]),
            ValueError,
            "clusters has missing values in row 0",
        ),
        (lambda: fit(clusters=X, serial=True), ValueError, "cannot be combined"),
        (lambda: fit(k=20), ValueError, 'k goes with weights="knn"'),
        (lambda: fit(weights="knn", bandwidth=1), ValueError, "bandwidth goes with"),
        (lambda: fit(bandwidth=0), ValueError, "positive"),
        (lambda: fit(bandwidth=np.nan), ValueError, "positive"),
        (lambda: fit(bandwidth=[1, 2]), ValueError, "one for each"),
        (lambda: fit(n_grid=100, n_rings=20, n_rays=100), ValueError, "n_rings × n_rays"),
        (lambda: fit(n_grid=10**9), ValueError, "n_grid must be at most"),
        (lambda: fit().at([1, 2]), ValueError, "one value"),
        (lambda: fit().at(np.nan), ValueError, "nothing missing"),
        (lambda: fit().at([[1, 2]]), ValueError, "covariates of the fit"),
        (lambda: fit(Y).at(30), ValueError, r"\(S¹\), but it has \(real\)"),
        (lambda: fit().level(Y[:3], X[:2]), ValueError, "same number of rows"),
        (lambda: fit().level(rq.latlon([0], [0]), [1]), ValueError, "another space"),
        (lambda: fit().contains(Y, X, 90), ValueError, "write 0.9"),
        (lambda: fit().median(X, far="ignore"), ValueError, "far must be"),
        (lambda: fit(weights=lambda x0, x: [1, 2]).at(1), ValueError, "each of the 200 rows"),
        (lambda: fit(weights=lambda x0, x: x - x0).at(1), ValueError, "negative"),
        (lambda: fit(weights=lambda x0, x: x == x0).at(9), ValueError, "no data near"),
        (lambda: fit(weights=lambda x0, x: x).save(io.BytesIO()), TypeError, "holds no code"),
    ],
)
def test_bad_input_is_refused_by_name(call, error, message):
    with pytest.raises(error, match=message):
        call()


@pytest.mark.parametrize(
    "options", [{}, {"bandwidth": 0.05}, {"weights": "knn"}, {"weights": "knn", "k": 150}]
)
def test_a_gap_or_a_place_beyond_the_data_gets_no_region(options):
    m = fit(np.where(X < 2.5, X, X + 20), **options)
    for x0 in (-8, 12, 40, 1e300):
        with pytest.raises(ValueError, match="no data near x0"):
            m.at(x0)
    with pytest.raises(rq.RowError, match="no data near x in rows 1, 3"):
        m.level(Y[:4], [1, 12, 24, 40])
    levels = m.level(Y[:4], [1, 12, 24, 40], far="omit")
    np.testing.assert_array_equal(np.isnan(levels), [False, True, False, True])
    np.testing.assert_array_equal(m.median([12, 1], far="omit").missing, [True, False])
    assert m.sweep([12], far="omit") == [None]
    assert np.isnan(m.level(Y[0], [12], far="omit")).all()


@pytest.mark.parametrize("weights", ["kernel", "knn"])
def test_every_training_row_counts_as_near(weights):
    x = np.append(X[1:], -999)
    assert not fit(x, weights=weights).median(x).missing.any()
    assert not fit(x, bandwidth=1e-4).median(x[::-40]).missing.any()


@pytest.mark.parametrize("weights", ["kernel", "knn"])
def test_thin_tails_and_the_steps_between_doses_count_as_near(weights):
    rng = np.random.default_rng(0)
    x = rng.normal(size=2000)
    m = rq.quantile_regression(rq.circle(rng.vonmises(x, 20), units="radians"), x, weights)
    assert len(m.at(x.max()).data) >= 20
    local = fit(np.round(X), weights=weights).at(2.5)
    assert 40 < local.median.coordinates[0] < 60


def test_ordinary_rows_of_many_covariates_count_as_near():
    x = np.random.default_rng(0).normal(size=(240, 15))
    assert not fit(x[:200], weights="knn", k=30).median(x[200:], far="omit").missing.any()


def test_a_constant_covariate_gives_all_rows_equal_weight():
    m = fit(np.full(200, 7))
    np.testing.assert_allclose(m.at(7).weights, 1 / 200)
    with pytest.raises(ValueError, match="no data near"):
        m.at(7.5)


@pytest.mark.parametrize(
    "weights", ["kernel", lambda x0, x: (abs(x - x0) < 1).fillna(False).to_numpy(bool)]
)
def test_missing_rows_are_named_or_omitted_in_line(weights):
    angles, x = Y.coordinates.copy(), pd.Series(X, dtype="Float64")
    angles[60], x[70] = np.nan, pd.NA
    y, keep = rq.circle(angles, units="degrees"), ~np.isin(np.arange(200), [60, 70])
    with pytest.raises(rq.RowError, match="y has missing values in row 60"):
        rq.quantile_regression(y, x, weights)
    m = rq.quantile_regression(y, x, weights, nan_policy="omit")
    clean = rq.quantile_regression(y[keep], x[keep], weights)
    rows = [59, 60, 70, 71]
    levels = m.level(y[rows], x[rows], nan_policy="omit")
    np.testing.assert_array_equal(levels[[0, 3]], clean.level(y[[59, 71]], x[[59, 71]]))
    assert np.isnan(levels[1:3]).all()
    assert "198 (2 omitted)" in m.summary()


def test_no_queries_give_no_answers():
    m = fit()
    assert len(m.level(Y[:0], [])) == len(m.median([])) == len(m.sweep([])) == 0


def test_the_summary_gives_bandwidths_in_the_covariates_own_units():
    x = rq.circle(X * 4, units="hours"), pd.Series(X, name="speed")
    lines = fit(x, bandwidth=[np.pi / 4, 2]).summary().splitlines()
    assert lines[-2].split()[-2:] == ["0.785", "3"]
    assert lines[-1].split()[-2:] == ["2", f"{2 * X.std():.4g}"]


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"clusters": [None, *np.arange(199) // 9]},
        {"trend": False},
        {"weights": "knn", "center": Y[0], "n_grid": 301},
    ],
)
def test_saving_and_pickling_keep_every_answer(tmp_path, options):
    x = rq.circle(np.round(X * 4), units="hours"), np.where(np.arange(200) == 5, np.nan, X)
    new = x[0][100:104], X[100:104]
    m = fit(x, nan_policy="omit", **options).calibrate(Y[101:105], new)
    m.save(tmp_path / "model.npz")
    for copy in (rq.load(tmp_path / "model.npz"), pickle.loads(pickle.dumps(m))):
        np.testing.assert_array_equal(copy.level(Y[104:108], new), m.level(Y[104:108], new))
        assert copy.summary() == m.summary()


def test_a_file_of_the_first_format_still_opens():
    m = rq.load(KEPT)
    assert (m.x.names, m.k, m.n_held_out) == (("hour", "speed"), 5, 2)
    local = m.at((rq.circle(4, units="hours"), 4))
    np.testing.assert_array_equal(local.data.coordinates, [20, 30, 40, 50, 60])


def test_a_file_with_a_trend_and_no_spread_still_opens():
    m = rq.load(KEPT.with_name("regression-format-2.npz"))
    np.testing.assert_allclose(m.median([5, 30]).coordinates, [15, 90], atol=1.5)


@pytest.mark.parametrize(
    "changes",
    [
        {"k": 10**9},
        {"k": None},
        {"bandwidth": [-1]},
        {"n_grid": 10**12},
        {"labels": ["", "", ""]},
        {"x1": np.zeros(3)},
        {"held_out_x1": np.full(2, np.nan)},
    ],
    ids=str,
)
def test_an_altered_file_is_refused(changes):
    with np.load(KEPT) as content:
        arrays = dict(content)
    header = json.loads(arrays["header"].tobytes())
    for name, value in changes.items():
        (arrays if isinstance(value, np.ndarray) else header)[name] = value
    file = io.BytesIO()
    np.savez(file, **arrays | {"header": np.frombuffer(json.dumps(header).encode(), np.uint8)})
    with pytest.raises(ValueError, match="damaged"):
        rq.load(file)
