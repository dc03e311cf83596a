"""The rpy2 bridge against a real R, and our circle results against R's circular package."""

import doctest
import os
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import rmquantile as rq
from rmquantile.r import from_r, to_r

pytestmark = pytest.mark.skipif("R_HOME" not in os.environ, reason="scripts/r.sh test runs these")

CONVENTIONS = [
    "units = 'radians'",
    "units = 'degrees', template = 'geographics'",
    "units = 'hours', template = 'clock24'",
    "units = 'degrees', zero = 2, rotation = 'counter'",
]


@pytest.fixture(scope="module")
def r():
    from rpy2.robjects import r

    r("suppressMessages(library(circular))")
    yield r
    assert not r("isNamespaceLoaded('reticulate')")[0]


def sample(r, convention, n=41, kappa=4):
    return r(
        f"set.seed(1); x <- rvonmises({n}, circular(1), {kappa}, control.circular = "
        f"list({convention})); x"
    )


def radians(r, code):
    """Let R bring angles to radians, counter-clockwise from the first axis."""
    standard = f"conversion.circular({code}, 'radians', zero = 0, rotation = 'counter')"
    return np.array(r(f"as.numeric({standard})"))


def unit(angles):
    return np.column_stack([np.cos(angles), np.sin(angles)])


@pytest.mark.parametrize("convention", CONVENTIONS)
def test_circular_objects_point_where_circular_says(r, convention):
    x = sample(r, convention)
    y = from_r(x)
    assert_allclose(y.vectors, unit(radians(r, "x")), atol=1e-12)
    assert_array_equal(from_r(to_r(y)).vectors, y.vectors)
    r.assign("back", to_r(y.with_vectors(y.vectors)).rx2("coordinates"))
    assert_allclose(unit(radians(r, "back")), y.vectors, atol=1e-12)


@pytest.mark.parametrize("convention", CONVENTIONS)
def test_regions_about_circulars_median_end_at_its_quartiles(r, convention):
    y = from_r(sample(r, convention, n=399))
    median, quartiles = from_r(r("median(x)")), from_r(r("quantile(x, c(0.25, 0.75), type = 1)"))
    q = rq.quantiles(y, center=median, n_rings=199)
    # The two cut the circle in different places, which may move a quantile by one observation.
    assert q.level(median) <= 0.0051
    rows = y.manifold.cost_matrix(quartiles.vectors, y.vectors).argmin(axis=1)
    assert_allclose(q.levels[rows], 0.5, atol=0.0051)


def test_von_mises_fit_and_density_match_circulars(r):
    y = from_r(sample(r, CONVENTIONS[0]))
    fitted = rq.distributions.VonMises.fit(y)
    assert_allclose(fitted.mu.vectors, unit(radians(r, "mean(x)")))
    assert r(f"A1({fitted.kappa!r})")[0] == pytest.approx(r("rho.circular(x)")[0])
    assert_allclose(fitted.pdf(y), list(r(f"dvonmises(x, mean(x), {fitted.kappa!r})")))


def test_verdicts_on_the_pigeons_match_circulars(r):
    """Birds with cut olfactory nerves ("on") scatter, and the other two groups head home."""
    r("data(pigeons); headings <- split(pigeons$bearing, pigeons$treatment)")
    for group in ("c", "on", "v1"):
        r(f"{group}_birds <- circular(headings${group}, units = 'degrees')")
        ours = rq.uniformity_test(from_r(r[f"{group}_birds"]), rng=0).pvalue
        theirs = r(f"rayleigh.test({group}_birds)$p.value")[0]
        assert (ours < 0.01) == (theirs < 0.01) == (group != "on")
    for group in ("on", "v1"):
        ours = rq.two_sample_test(from_r(r["c_birds"]), from_r(r[f"{group}_birds"]), rng=0).pvalue
        # 0.268 is the 1% point of Watson's U².
        theirs = r(f"watson.two.test(c_birds, {group}_birds)$statistic")[0]
        assert (ours < 0.01) == (theirs > 0.268) == (group == "on")


def test_matrices_and_data_frames_become_points_and_every_na_is_missing(r):
    y = from_r(r("data.frame(a = c(1L, NA, 3L), b = c(4.5, 5, NA), c = NA)"), "hours")
    assert y.names == ("a", "b", "c")
    assert_array_equal(y.columns, [[1, 4.5, np.nan], [np.nan, 5, np.nan], [3, np.nan, np.nan]])
    vectors = from_r(r("rbind(c(0, 0.6, 0.8), c(1, 0, 0))"), "vectors").vectors
    assert_allclose(vectors, [[0, 0.6, 0.8], [1, 0, 0]])
    mixed = r("data.frame(a = circular(90, units = 'degrees', template = 'geographics'), b = 90)")
    assert_allclose(from_r(mixed, "degrees").vectors, [[1, 0, 0, 1]], atol=1e-15)


@pytest.mark.parametrize(
    ("code", "units", "message"),
    [
        ("c(1, 2)", None, "need units"),
        ("c('1', '2,5', NA)", "hours", "holds text"),
        ("factor(c(10, 20))", "hours", "is a factor"),
        ("circular(1)", "degrees", "contradicts"),
        ("sum", None, "cannot be converted"),
    ],
)
def test_bad_input_is_named(r, code, units, message):
    with pytest.raises((TypeError, ValueError), match=message):
        from_r(r(code), units)


def test_results_become_htests_and_data_frames(r):
    y = rq.circle([350, 355, np.nan, 0, 10, 15], "degrees")
    result = rq.uniformity_test(y, nan_policy="omit", n_resamples=99, rng=0)
    r.assign("result", to_r(result))
    assert r("inherits(result, 'htest')")[0]
    assert r("result$p.value")[0] == result.pvalue
    assert f"p-value = {result.pvalue:g}" in " ".join(r("capture.output(result)"))
    r.assign("table", to_r(rq.quantiles(y, nan_policy="omit").to_frame()))
    expected = "data.frame(angle = c(350, 355, NA, 0, 10, 15), rank = c(2L, 1L, NA, 0L, 1L, 2L))"
    assert r(f"identical(table[1:2], {expected})")[0]


def test_fits_pass_between_the_languages_as_npz_and_as_rds(r, tmp_path):
    q = rq.quantiles(from_r(sample(r, CONVENTIONS[1])))
    q.save(tmp_path / "python.npz")
    r["saveRDS"](to_r(q), str(tmp_path / "python.rds"))
    script = """
        library(rmquantile)
        q <- rmq_load("python.npz")
        stopifnot(identical(predict(readRDS("python.rds")), predict(q)))
        q <- rmq_calibrate(q, q$data[1:9])
        rmq_save(q, "r.npz")
        saveRDS(q, "r.rds")
    """
    subprocess.run(["Rscript", "-e", script.strip()], cwd=tmp_path, check=True, timeout=120)
    expected = q.calibrate(q.data[:9])
    for fit in (rq.load(tmp_path / "r.npz"), from_r(r["readRDS"](str(tmp_path / "r.rds")))):
        assert_array_equal(fit.levels, expected.levels)
        assert_array_equal(fit.median.coordinates, q.median.coordinates)


@pytest.mark.parametrize("function", [from_r, to_r])
def test_the_examples_that_need_r(r, function):
    text = function.__doc__.replace("# doctest: +SKIP", "")
    example = doctest.DocTestParser().get_doctest(text, {"from_r": from_r, "to_r": to_r}, "", "", 0)
    failed, attempted = doctest.DocTestRunner().run(example)
    assert (failed, attempted > 2) == (0, True)


def test_the_manuals_example_runs(r, tmp_path, monkeypatch, capsys):
    page = (Path(__file__).parents[2] / "docs" / "r-setup.md").read_text(encoding="utf-8")
    monkeypatch.chdir(tmp_path)
    exec(page.split("```python")[1].split("```")[0], {})
    assert "p-value" in capsys.readouterr().out
    assert len(from_r(r["readRDS"]("fit.rds")).ranks) == 4


def test_a_tables_missing_text_categories_and_dates_become_na(r):
    stamps = pd.to_datetime(["2024-07-01 06:30", None]).tz_localize("Europe/Oslo")
    columns = {
        "text": ["nan", None],
        "kind": pd.Categorical(["b", None], ["b", "a"], ordered=True),
        "time": stamps,
        "day": [stamps[0].date(), None],
        "span": pd.to_timedelta([36, None], unit="h"),
        "flag": pd.array([True, None]),
    }
    expected = r("""data.frame(
        text = c("nan", NA), kind = ordered(c("b", NA), c("b", "a")),
        time = as.POSIXct(c("2024-07-01 06:30", NA), tz = "Europe/Oslo"),
        day = as.Date(c("2024-07-01", NA)), span = as.difftime(c(1.5, NA), units = "days"),
        flag = c(TRUE, NA))""")
    assert r["identical"](to_r(pd.DataFrame(columns)), expected)[0]
    assert r["identical"](to_r(pd.Series(columns["text"])), expected.rx2("text"))[0]


def test_units_come_from_r(r):
    angles = r('units::set_units(c(0.5, 1) * pi, "rad")')
    np.testing.assert_allclose(from_r(angles, "degrees").coordinates, [90, 180])
