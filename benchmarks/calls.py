"""Every public call, in Python and in R, and the spaces that `functions.py` times them on."""

from typing import NamedTuple


class Space(NamedTuple):
    """Its name in `shapes`, the code that makes points of their columns `v`, and a family."""

    shape: str
    python: str
    r: str
    family: tuple[str, str] | None = None


_VON_MISES, _FISHER = ("D.VonMises", "rmq_von_mises"), ("D.VonMisesFisher", "rmq_von_mises_fisher")
_SPHERE = "rq.sphere(v)", "rmq_sphere(v)"
_TORUS = "rq.torus(v, 'radians')", "rmq_torus(v, 'radians')"
SPACES = {
    "sphere": Space("S²", *_SPHERE, _FISHER),
    "circle": Space(
        "S¹", "rq.circle(v[:, 0], 'radians')", "rmq_circle(v[, 1], 'radians')", _VON_MISES
    ),
    "rounded": Space(
        "S¹",
        "rq.compass(np.degrees(v[:, 0]).round(-1))",
        "rmq_compass(round(v[, 1] * 180 / pi, -1))",
        _VON_MISES,
    ),
    "torus": Space("T²", *_TORUS, ("D.BivariateSine", "rmq_bivariate_sine")),
    "axes": Space(
        "RP²",
        "rq.sphere(v, axial=True)",
        "rmq_sphere(v, axial = TRUE)",
        ("D.Bingham", "rmq_bingham"),
    ),
    "cylinder": Space(
        "S¹ × R",
        "rq.product(rq.circle(v[:, 0], 'radians'), rq.real(v[:, 1]))",
        "rmq_product(rmq_circle(v[, 1], 'radians'), rmq_real(v[, 2]))",
    ),
    "rotations": Space(
        "SO(3)",
        "rq.rotations(v, scalar_first=False)",
        "rmq_rotations(v, scalar_first = FALSE)",
        ("D.IsotropicRotation", "rmq_isotropic_rotation"),
    ),
    "6-torus": Space("T⁶", *_TORUS),
    "20-sphere": Space("S²⁰", *_SPHERE, _FISHER),
}

# Variables that no call is timed for. `y` has n rows, and `a` and `b` are its halves.
PYTHON_SETUP = """
rows = np.arange(1, len(y) + 1)
half, g, block, site = len(y) // 2, rows % 3, (rows - 1) // 3, (rows - 1) // 6 * 3 + rows % 3
a, b, other, kind = y[:half], y[half : 2 * half], y[::-1], np.where(rows % 2, "odd", "even")
seconds = (x * 1e9).astype("datetime64[s]")
dates, clock = seconds.astype("datetime64[D]").astype(str), [t[11:] for t in seconds.astype(str)]
letters = np.array(["N", "NE", "SSW"])[g]
"""
R_SETUP = """
rows <- seq_along(y); half <- length(y) %/% 2; g <- rows %% 3; block <- (rows - 1) %/% 3;
site <- (rows - 1) %/% 6 * 3 + g; a <- y[1:half]; b <- y[half + 1:half]; other <- rev(y);
kind <- ifelse(rows %% 2, "odd", "even"); seconds <- .POSIXct(floor(x * 1e9), "UTC");
dates <- format(seconds, "%F"); clock <- format(seconds, "%T");
letters <- c("N", "NE", "SSW")[g + 1]
"""


class Call(NamedTuple):
    """A call may use what earlier ones made. `spaces` lists those that have it, if not all do."""

    python: str | None
    r: str
    spaces: tuple[str, ...] = tuple(SPACES)


_ONCE = ("sphere",)
_FLAT = ("sphere", "circle", "rounded", "torus", "axes", "cylinder")
_COMPACT = tuple(name for name in SPACES if name != "cylinder")
_FITTED = tuple(name for name, space in SPACES.items() if space.family)
_ROUND = ("sphere", "circle", "rounded", "axes", "20-sphere")


def _alike(name, arguments, spaces=tuple(SPACES), keep=""):
    """Return a call whose arguments differ between the languages only in spelling."""
    in_r = arguments.replace("True", "TRUE").replace("[0]", "[1]")
    keep += " = " * bool(keep)
    return Call(f"{keep}rq.{name}({arguments})", f"{keep}rmq_{name}({in_r})", spaces)


# Results keep what they have worked out, so rows that would share such work each start from a fit.
CALLS = {
    "`circle`, `torus`, `sphere`, `rotations`, …": Call("{points}", "{points}"),
    "`latlon`": _alike("latlon", "90 * x, 360 * x", _ONCE),
    "`decinc`": _alike("decinc", "360 * x, 90 * x", _ONCE),
    "`planes`": _alike("planes", "360 * x, 90 * x", _ONCE),
    "`compass` of text": _alike("compass", "letters", _ONCE),
    "`time_of_day` of text": _alike("time_of_day", "clock", _ONCE),
    "`time_of_year` of text": _alike("time_of_year", "dates", _ONCE),
    "the largest data set": Call("rq.datasets.winds()", "rmq_winds()", _ONCE),
    "`repeat`, `antipodes`": Call(
        "y.repeat(g).antipodes()", "rmq_antipodes(rmq_repeat(y, g))", _FLAT
    ),
    "`frechet_mean`": Call("y.frechet_mean()", "rmq_frechet_mean(y)"),
    "`transport`": _alike("transport", "y, even"),
    "`transport`, weights": _alike("transport", "y, even, x"),
    "`describe` of 3 groups": _alike("describe", "y, g"),
    "`center`, `summary`": Call("c = rq.center(y); c.summary()", "k = rmq_center(y); summary(k)"),
    "`quantiles`": _alike("quantiles", "y", keep="q"),
    "its `level`": Call("q.level(even)", "rmq_level(q, even)"),
    "its `cdf`, `ppf`": Call("q.ppf(q.cdf(even))", "rmq_ppf(q, rmq_cdf(q, even))"),
    "its `calibrate`": Call("q.calibrate(b)", "rmq_calibrate(q, b)"),
    "its `contour`": Call("q.contour(0.9)", "rmq_contour(q, 0.9)", _FLAT),
    "its `to_frame`": Call("q.to_frame()", "as.data.frame(q)"),
    "its `save`, `load`": Call("q.save(file); rq.load(file)", "rmq_save(q, file); rmq_load(file)"),
    "`quantiles`, `summary`": Call("rq.quantiles(y).summary()", "summary(rmq_quantiles(y))"),
    "`quantiles`, weights": _alike("quantiles", "y, weights=x"),
    "`density_regions`, `summary`": Call(
        "d = rq.density_regions(y); d.summary()", "d = rmq_density_regions(y); summary(d)"
    ),
    "`two_sample_test`": _alike("two_sample_test", "a, b"),
    "for location, `summary`": Call(
        "rq.two_sample_test(a, b, 'location').summary()",
        "summary(rmq_two_sample_test(a, b, 'location'))",
    ),
    "for spread, `summary`": Call(
        "rq.two_sample_test(a, b, 'spread').summary()",
        "summary(rmq_two_sample_test(a, b, 'spread'))",
    ),
    "paired": _alike("two_sample_test", "a, b, paired=True"),
    "`k_sample_test`": _alike("k_sample_test", "y, g", keep="t"),
    "its `summary`": Call("t.summary()", "summary(t)"),
    "its `pairwise`": Call("t.pairwise()", "rmq_pairwise(t)"),
    "with blocks": _alike("k_sample_test", "y, g, blocks=block"),
    "with clusters": _alike("k_sample_test", "y, g, clusters=site"),
    "`independence_test`": _alike("independence_test", "y, x"),
    "of series": _alike("independence_test", "y, other, serial=True"),
    "`center_test`": _alike("center_test", "y, y[0]"),
    "`uniformity_test`": _alike("uniformity_test", "y", _COMPACT),
    "`symmetry_test`": _alike("symmetry_test", "y, y[0]", _ROUND),
    "a family's `fit`": Call("f = {family}.fit(y)", "f = rmq_fit({family}, y)", _FITTED),
    "its `rvs`, `pdf`": Call("f.pdf(f.rvs(len(y)))", "rmq_pdf(f, rmq_rvs(f, length(y)))", _FITTED),
    "a mixture's `rvs`": Call(
        "D.paper_model('S3').rvs(len(y))", "rmq_rvs(rmq_paper_model('S3'), length(y))", _ONCE
    ),
    "`goodness_of_fit_test` to a law": _alike("goodness_of_fit_test", "y, f", _FITTED),
    "to a family": _alike("goodness_of_fit_test", "y, {family}", _FITTED),
    "`quantile_regression`": _alike("quantile_regression", "y, x", keep="m"),
    "its `at`": Call("m.at(0.5)", "rmq_at(m, 0.5)"),
    "its `median` at 5 places": Call("m.median(x[:5])", "rmq_median(m, x[1:5])"),
    "its `level` of n / 2 pairs": Call("m.level(a, x[:half])", "rmq_level(m, a, x[1:half])"),
    "its own `summary`": Call("m.summary()", "summary(m)"),
    "its own `save`, `load`": Call(
        "m.save(file); rq.load(file)", "rmq_save(m, file); rmq_load(file)"
    ),
    "with a category": Call(
        "rq.quantile_regression(y, (x, kind))", "rmq_quantile_regression(y, list(x, kind))"
    ),
    "`plot` of groups": Call("rq.plot(y, groups=g)", "plot(y, groups = g)", _FLAT),
    "`plot` of quantiles": Call("rq.quantiles(y).plot()", "plot(rmq_quantiles(y))", _FLAT),
    "`plot` of a regression": Call("m.plot()", "plot(m)", _FLAT[:4]),
    "`plot` of a test": Call("t.plot(panel='null')", "plot(t, panel = 'null')", _ONCE),
    "`autoplot` of groups": Call(None, "ggplot2::autoplot(y, groups = g)", _FLAT),
    "`tidy`, `glance` of a test": Call(None, "tidy(t); glance(t)"),
    "`augment` of quantiles": Call(None, "augment(q)"),
    "`mean`, `median`": Call(None, "mean(y); median(y)"),
}


def _figure(python, r, spaces=_FLAT):
    """Return a call that draws a figure and writes it as a PNG."""
    in_python = python and f"np.ravel({python})[0].figure.savefig(file, format='png')"
    return Call(in_python, f"png(file); {r}; dev.off()", spaces)


# A transport of 100,000 rows on T⁶ takes minutes, and S²⁰ has too many coordinates for a page.
_RANKED, _DRAWN = (*_FLAT, "rotations"), (*_FLAT, "rotations", "6-torus")
_GGPLOT = "print(ggplot2::autoplot({}))"
_COLOUR = "y, ggplot2::aes(colour = factor(g))"
FIGURES = {
    "rows": _figure("rq.plot(y)", "plot(y)", _DRAWN),
    "groups": _figure("rq.plot(y, groups=g)", "plot(y, groups = g)", _DRAWN),
    "groups with `levels`": _figure(
        "rq.plot(y, groups=g, levels=[0.5, 0.9])", "plot(y, groups = g, levels = c(0.5, 0.9))"
    ),
    "ggplot2, colours": _figure(None, _GGPLOT.format(_COLOUR), _DRAWN),
    "ggplot2, centres": _figure(None, _GGPLOT.format(f"{_COLOUR}, confidence = 0.95"), _DRAWN),
    "(`quantiles`)": _alike("quantiles", "y", _RANKED, keep="q"),
    "their regions": _figure("q.plot(fill=True)", "plot(q, fill = TRUE)"),
    "their rows by level": _figure("q.plot(data='level')", "plot(q, data = 'level')", _RANKED),
    "the same in ggplot2": _figure(None, _GGPLOT.format("q, data = 'level'"), _RANKED),
    "density regions, with their fit": _figure(
        "rq.density_regions(y).plot()", "plot(rmq_density_regions(y))", _DRAWN
    ),
    "(`k_sample_test`)": _alike("k_sample_test", "y, g", _RANKED, keep="t"),
    "its images": _figure("t.plot(panel='images')", "plot(t, panel = 'images')", _RANKED),
    "(`quantile_regression`)": _alike("quantile_regression", "y, x", _FLAT, keep="m"),
    "its bands or tube": _figure("m.plot()", "plot(m)"),
}
