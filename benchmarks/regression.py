"""`quantile_regression`: speed beside POT, real data, and memory."""

import resource
import subprocess
import sys
import time
from copy import deepcopy

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from common import arguments, header, pot_cost, row, seconds

import rmquantile as rq
from rmquantile.distributions import regression_model

PAPERS_GRID = {"n_grid": 2001, "n_rings": 20, "n_rays": 100}
#: Each makes points from columns of degrees, of which the first moves.
SPACES = {
    "S¹": lambda a: rq.circle(a[:, 0], "degrees"),
    "S²": lambda a: rq.latlon(a[:, 1], a[:, 0]),
    "T²": lambda a: rq.torus(a[:, :2], "degrees"),
    "RP²": lambda a: rq.decinc(a[:, 0] % 360, a[:, 1], axial=True),
    "S¹ × R": lambda a: rq.product(rq.circle(a[:, 0], "degrees"), rq.real(a[:, 1])),
    "SO(3)": lambda a: rq.rotations(a[:, :3], euler="ZYX", units="degrees"),
    "T⁶": lambda a: rq.torus(a[:, :6], "degrees"),
}


def drifting(x, rng, sweep=1.0):
    """Draw von Mises–Fisher points at longitude sweep · x, with κ = 10 + 30x, and their levels."""
    kappa, level, turn = 10 + 30 * x, rng.random(len(x)), rng.uniform(0, 2 * np.pi, len(x))
    height = 1 + np.log1p(level * np.expm1(-2 * kappa)) / kappa
    across = np.sqrt(1 - height**2)
    plane = (height + 1j * across * np.cos(turn)) * np.exp(1j * sweep * x)
    return rq.sphere(np.column_stack([plane.real, plane.imag, across * np.sin(turn)])), level


def pot_seconds(local):
    """Time the two steps of §4.2 as dense solves, on the rows that have weight."""
    grids = (
        local.manifold.uniform(2001, 0),
        local._fit.ranking.frame.invert(local._fit.grid.vectors),
    )
    start = time.perf_counter()
    for grid in grids:
        pot_cost(local.manifold, local.data.vectors, grid, local.weights)
    return time.perf_counter() - start


def speed(_):
    header("Model", "Weights", "Rows", "One x", "Ratio", "100 x", "Ratio", "On 2 workers", "Ratio")
    for name, options in (
        ("SS1", {"bandwidth": np.pi / 10}),
        ("TS1", {"bandwidth": np.pi / 10}),
        ("SR", {"weights": "knn", "k": 2001}),
        ("TR1", {"weights": "knn", "k": 2001}),
    ):
        x, y = regression_model(name).rvs(10_000, 0)
        m = rq.quantile_regression(y, x, **options, **PAPERS_GRID, center="mean", trend=False)
        x = x[:100]
        m.median(x[:8], n_jobs=2)
        # POT's sweep is 100 separate problems, so a few of them give its time.
        some = m.sweep(x[:4])
        theirs = np.mean([pot_seconds(local) for local in some])
        one = seconds(lambda m=m, x=x: [m.at(x[k]) for k in range(4)], 0.4) / 4
        cells = [f"{1000 * one:.0f} ms", f"{theirs / one:.0f}"]
        for n_jobs in (1, 2):
            sweep = seconds(lambda m=m, x=x, n_jobs=n_jobs: m.sweep(x, n_jobs=n_jobs), 0.1)
            cells += [f"{sweep:.1f} s", f"{100 * theirs / sweep:.0f}"]
        rows = np.mean([len(local.data) for local in some])
        row(name, options.get("weights", "kernel"), f"{rows:,.0f}", *cells)


def costs(_):
    header("Model", "One fit", "With a `level`", "Tuning", "In fits", "10,000 pairs", "In fits")
    for name in ("SR", "SS1", "TS1"):
        x, y = regression_model(name).rvs(20_000, 0)
        tuning = seconds(lambda x=x, y=y: rq.quantile_regression(y[:10_000], x[:10_000]), 0.5)
        m = rq.quantile_regression(y[:10_000], x[:10_000])
        m.at(x[0])
        one = seconds(lambda m=m, x=x: [m.at(x[k]) for k in range(8)], 0.3) / 8
        whole = seconds(lambda m=m, x=x, y=y: [m.at(x[k]).level(y[k]) for k in range(8)], 0.3) / 8
        pairs = seconds(lambda m=m, x=x, y=y: m.level(y[10_000:], x[10_000:], far="omit"), 0.1)
        fits = (f"{1000 * value:.0f} ms" for value in (one, whole, tuning))
        row(name, *fits, f"{tuning / one:.0f}", f"{pairs:.1f} s", f"{pairs / one:.0f}")


def small_sample(space, count, modes, rng, n=500):
    """Draw rows whose centre follows up to two of some covariates, and whose spread follows one."""
    x = rng.random((n, count))
    noise = rng.normal(0, 4, (n, 6)) * 3 ** x[:, :1]
    path = 40 * np.sin(6 * x[:, 0]) + 30 * x[:, 1:2].sum(axis=1)
    noise[:, 0] += np.where(rng.random(n) < 0.4 * (modes - 1), 120 - path, path)
    return SPACES[space](noise), x


def small(_):
    """Print the median and the slowest space for calls on 500 rows, in imports of scipy.stats."""
    command = [sys.executable, "-c", "import scipy.stats"]
    unit = seconds(lambda: subprocess.run(command, check=True), 2)
    header("Modes", "Covariates", "Fit", "`at`", "`level`", "`median`", "`summary`", "`plot`")
    plt.switch_backend("agg")
    for space in ("S²", "T⁶"):  # loads the solver
        y, x = small_sample(space, 1, 2, np.random.default_rng(0), 3000)
        rq.quantile_regression(y, x).level(y, x)
    for modes, count in ((1, 1), (1, 3), (1, 6), (1, 50), (2, 1), (2, 6), (2, 50)):
        samples = (small_sample(space, count, modes, np.random.default_rng(0)) for space in SPACES)
        times = [np.median([call_times(*pair) for _ in range(3)], axis=0) for pair in samples]
        row(modes, count, *map(usual_and_slowest, np.transpose(times) / unit))
    print(f"\nOne import took {1000 * unit:.0f} ms.")


def call_times(y, x):
    """Time a fit, and each call as the first on a new fit; NaN where there is no plot."""
    calls = [lambda m: m.at(x[0]), lambda m: m.level(y, x), lambda m: m.median(x)]
    calls.append(lambda m: m.summary())
    if y.manifold.dim <= 2 and x.shape[1] == 1:
        calls.append(lambda m: m.plot())
    start = time.perf_counter()
    fitted = rq.quantile_regression(y, x)
    times = [time.perf_counter() - start]
    for call in calls:
        m = deepcopy(fitted)
        start = time.perf_counter()
        call(m)
        times.append(time.perf_counter() - start)
    plt.close("all")
    return [*times, np.nan][:6]


def usual_and_slowest(times):
    if np.isnan(times).all():
        return ""
    return (
        f"{np.nanmedian(times):.2f}, {np.nanmax(times):.2f} ({list(SPACES)[np.nanargmax(times)]})"
    )


def wide(_):
    """Time fits on S² with 50 covariates, of which two matter."""
    header("Rows", "Tuning", "500 pairs")
    for n in (5000, 100_000):
        y, x = small_sample("S²", 50, 1, np.random.default_rng(0), n)
        start = time.perf_counter()
        m = rq.quantile_regression(y, x)
        middle = time.perf_counter()
        m.level(y[:500], x[:500])
        row(f"{n:,}", f"{middle - start:.1f} s", f"{time.perf_counter() - middle:.1f} s")


def held_out(name, y, covariates, folds, anywhere, regions="caps"):
    """Score each fold's responses, and as many uniform points at the same x, from the others."""
    found = []
    for fold in np.unique(folds):
        out = folds == fold
        m = rq.quantile_regression(y[~out], covariates(~out), regions=regions, serial=True)
        q = rq.quantiles(y[~out], regions)
        both = y.with_vectors(np.vstack([y[out].vectors, anywhere[out].vectors]))
        inside = m.contains(both, covariates(np.tile(np.flatnonzero(out), 2)), 0.9, far="omit")
        found.append([part.reshape(2, -1).mean(axis=1) for part in (inside, q.contains(both, 0.9))])
    (covered, size), (plain_covered, plain_size) = np.mean(found, axis=0)
    shares = covered, size, plain_covered, plain_size, 1 - size / plain_size
    row(name, *(f"{share:.1%}" for share in shares))


def real(folder):
    header("Data", "Covered", "Share of the space", "Unconditional", "Its share", "Smaller by")
    rng = np.random.default_rng(0)
    winds = rq.datasets.winds().dropna(subset=["jfk_direction", "jfk_speed"])
    hour = rq.circle(winds.hour, units="hours")
    held_out(
        "JFK wind, given hour and speed",
        rq.circle(winds.jfk_direction, units="degrees"),
        lambda rows: (hour[rows], winds.jfk_speed.iloc[rows]),
        winds.time.dt.day_of_year.to_numpy() // 7 % 3,
        rq.circle(10 * rng.integers(36, size=len(winds)), units="degrees"),
    )
    if folder:
        spots = pd.read_csv(folder / "sunspot_births.csv", parse_dates=["date_utc"])
        # The first and the last cycle of the catalogue are incomplete.
        spots = spots[spots.cycle.between(spots.cycle.min(), spots.cycle.max(), "neither")]
        dates = spots.groupby("cycle").date_utc
        start, end = dates.transform("min"), dates.transform("max")
        phase = ((spots.date_utc - start) / (end - start)).to_numpy()
        y = rq.latlon(spots.lat_deg, spots.lon_deg)
        anywhere = y.with_vectors(y.manifold.uniform(len(y), rng))
        folds = spots.cycle.to_numpy() % 3
        held_out("Sunspots, given the phase", y, phase.__getitem__, folds, anywhere, "strips")


def memory(_):
    header("Fit", "Tuning", "One x", "Rows there", "10,000 pairs", "Peak memory so far")
    rng = np.random.default_rng(0)
    x = rng.random(1_000_000)
    y, new = drifting(x, rng)[0], drifting(x[:10_000], rng)[0]
    rq.quantile_regression(y[:3000], x[:3000]).level(new[:3], x[:3])  # compiles
    for label, trend in (("default", None), ("`trend=False`", False)):
        times = [time.perf_counter()]
        m = rq.quantile_regression(y, x, trend=trend)
        times.append(time.perf_counter())
        rows = len(m.at(0.5).data)
        times.append(time.perf_counter())
        m.level(new, x[:10_000])
        tuning, one, pairs = (f"{t:.1f} s" for t in np.diff([*times, time.perf_counter()]))
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
        row(label, tuning, one, f"{rows:,}", pairs, f"{peak:.2f} GB")
    theirs = seconds(lambda: pot_cost(y.manifold, new.vectors, y.manifold.lattice(len(new))), 0.1)
    print(f"\nPOT took {theirs:.1f} s to transport those 10,000 responses to a lattice.")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (memory, speed, costs, small, wide, real)}
    options = arguments(__doc__, parts)
    for part in options.parts:
        parts[part](options.data)
