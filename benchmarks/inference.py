"""The tests' speed and memory, and their results on real data."""

import resource
import subprocess
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context

import numpy as np
import pandas as pd
from audit.scenarios import Recording
from common import arguments, header, row, seconds
from scipy import special, stats

import rmquantile as rq
from rmquantile.distributions import (
    Bingham,
    BivariateSine,
    IsotropicRotation,
    VonMises,
    VonMisesFisher,
    Watson,
)

FISHER = VonMisesFisher(rq.latlon(50, 10), 10)


def two_samples(_):
    import dcor

    header("Rows", "Permutations", "Energy test", "rmquantile, with a new seed", "Ratio")
    rng = np.random.default_rng(0)
    for n, count in (100, 999), (100, 9999), (2000, 199):
        a, b = FISHER.rvs(n, rng), FISHER.rvs(n, rng)
        ours = partial(rq.two_sample_test, a, b, n_resamples=count, rng=rng)
        ours()
        energy = partial(dcor.homogeneity.energy_test, a.vectors, b.vectors, num_resamples=count)
        peer, own = seconds(energy), seconds(ours)
        row(
            f"{n:,} + {n:,}",
            f"{count:,}",
            f"{peer:.2f} s",
            f"{1000 * own:.0f} ms",
            f"{peer / own:.0f}",
        )


def one_sample(_):
    header("Test on 10,000 rows", "Seconds")
    sine = BivariateSine([1, 2], (3, 5), 2, units="radians")
    y, angles = FISHER.rvs(10_000, rng=0), sine.rvs(10_000, rng=0)
    rounded = rq.latlon(*(np.round(y.coordinates.T / 10) * 10))
    fit = rq.goodness_of_fit_test
    cases = {
        "uniformity, S²": (rq.uniformity_test, y),
        "symmetry, S²": (rq.symmetry_test, y, FISHER.mu),
        "symmetry, S², 10° steps": (rq.symmetry_test, rounded, FISHER.mu),
        "independence, S² and T²": (rq.independence_test, y, angles),
        "fit, given Fisher": (fit, y, FISHER),
        "fit, Fisher family": (fit, y, VonMisesFisher),
        "fit, Fisher family, 10° steps": (fit, rounded, VonMisesFisher),
        "fit, sine family, T²": (fit, angles, BivariateSine),
    }
    for name, case in cases.items():
        row(name, f"{seconds(partial(*case), 0.5):.2f}")


def families(_):
    """Time the test of each family where a third of the rows are strays, so that all refits run."""
    unit = seconds(partial(subprocess.run, [sys.executable, "-c", "import scipy.stats"]), 2)
    rng, axis = np.random.default_rng(0), rq.decinc(10, 20, axial=True)
    turn = rq.rotations([30, 60, 90], euler="ZXZ", units="degrees")
    header("Family, in imports", "45 rows", "In 10° steps", "480 rows", "In 10° steps")
    for family, law in [
        (VonMises, VonMises(60, 10, units="degrees")),
        (VonMisesFisher, FISHER),
        (BivariateSine, BivariateSine([60, 120], 5, 3, units="degrees")),
        (Watson, Watson(axis, 8)),
        (Bingham, Watson(axis, 8)),
        (IsotropicRotation, IsotropicRotation(turn, 20)),
    ]:
        costs = []
        for n in 45, 480:
            y = law.rvs(n, rng)
            strays = np.arange(n)[:, None] % 3 == 0
            y = y.with_vectors(np.where(strays, y.manifold.uniform(n, rng), y.vectors))
            for sample in y, Recording("steps", 10)(y.manifold, y.vectors):
                test = partial(rq.goodness_of_fit_test, sample, family, rng=rng)
                costs.append(np.median([seconds(test, 1e-9) for _ in range(3)]) / unit)
        row(f"{family.__name__}, {law.manifold}", *(f"{cost:.2f}" for cost in costs))


def large_test():
    a, b = FISHER.rvs(50_000, rng=0), FISHER.rvs(50_000, rng=1)
    start = time.perf_counter()
    rq.two_sample_test(a, b)
    return time.perf_counter() - start, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss


def memory(_):
    header("Rows", "Seconds", "Peak memory of the process")
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        elapsed, kibibytes = pool.submit(large_test).result()
    row("50,000 + 50,000", f"{elapsed:.1f}", f"{kibibytes * 1024 / 1e9:.2f} GB")


def report(name, result):
    row(name, f"{result.n:,}", f"{result.pvalue:.2g}", result.method)


def real(folder):
    header("Question", "Rows", "p-value", "Method")
    sites = rq.datasets.palaeomagnetic_sites()
    normal, flipped = (sites[sites.polarity == name] for name in ("normal", "reversed"))
    a, b = rq.decinc(normal.dec, normal.inc), rq.decinc(flipped.dec - 180, -flipped.inc)
    for against in "location", "any":
        report(f"McMurdo reversal test, {against}", rq.two_sample_test(a, b, against, rng=0))
    winds()
    proteins()
    if folder:
        small_studies(folder)
        craters(pd.read_csv(folder / "craters_rhea.csv"))
        sunspots(pd.read_csv(folder / "sunspot_births.csv"))


def small_studies(folder):
    ants, sites = (pd.read_csv(folder / f"{name}.csv") for name in ("ants", "pmag_two_groups"))
    y = rq.circle(ants.theta, "degrees")
    report("Ants, spread (Wallraff: 0.014)", rq.k_sample_test(y, ants.set, "spread", rng=0))
    y, name = rq.decinc(sites.dec, sites.inc), "PmagPy's two groups, location (Watson's F: 0.010)"
    report(name, rq.k_sample_test(y, sites["sample"], "location", rng=0))
    spokes = pd.read_csv(folder / "hippocampus_spokes.csv").sort_values(["spoke", "subject"])
    y = rq.product(*(rq.latlon(own.lat, own.lon) for _, own in spokes.groupby("spoke")))
    autism = spokes.groupby("subject").autism.first()
    for against in "location", "any":
        report(f"Hippocampi, {y.manifold}, {against}", rq.k_sample_test(y, autism, against, rng=0))


def winds():
    table = rq.datasets.winds().set_index("time").asfreq("h")
    jfk, lga = table.jfk_direction.to_numpy(float), table.lga_direction.to_numpy(float)

    def test(days):
        pair = (rq.circle(y, "degrees") for y in (jfk, np.roll(lga, 24 * days)))
        return rq.independence_test(*pair, serial=True, nan_policy="omit")

    report("Hourly winds, JFK and LGA, as a series", test(0))
    share = np.mean([test(days).pvalue <= 0.05 for days in range(30, 335)])
    row("The same, shifted by 30 to 334 days", "", f"{share:.1%} reject at 5%", "")


def proteins():
    table, rng = rq.datasets.proteins(), np.random.default_rng(0)
    y, chains = (
        rq.torus(table[["phi", "psi"]], "degrees"),
        pd.factorize(table.entry + table.chain)[0],
    )
    halves = (rng.permutation(chains.max() + 1)[chains] % 2 for _ in range(400))
    share = np.mean(
        [rq.k_sample_test(y, h, clusters=chains, rng=rng).pvalue <= 0.05 for h in halves]
    )
    row("400 random halves of the protein chains, as clusters", "", f"{share:.1%} reject at 5%", "")


def craters(table):
    header("Rhea's craters", "Rows", "rmquantile", *(f"Degree {k}" for k in range(1, 5)))
    size = table.diameter_km
    for name, keep in ("15 to 20 km", (size > 15) & (size < 20)), ("over 20 km", size > 20):
        lat, lon = table.lat_deg[keep].to_numpy(), table.lon_deg[keep].to_numpy()
        pvalues = [rq.uniformity_test(rq.latlon(lat, lon), rng=0).pvalue]
        for k in range(1, 5):
            waves = special.sph_harm_y(
                k, np.arange(-k, k + 1)[:, None], *np.radians([90 - lat, lon])
            )
            energy = 4 * np.pi * len(lat) * np.sum(np.abs(waves.mean(axis=1)) ** 2)
            pvalues.append(stats.chi2.sf(energy, 2 * k + 1))
        row(name, f"{len(lat):,}", *(f"{p:.2g}" for p in pvalues))


def sunspots(table):
    header("Cycle", "Rows", "Location", "Scatter", "rmquantile", "With years as clusters")
    for cycle in 22, 23:
        rows = table[table.cycle == cycle]
        y, pole = rq.latlon(rows.lat_deg, rows.lon_deg), rq.latlon(90, 0)
        own = (rq.symmetry_test(y, pole, clusters=c, rng=0) for c in (None, rows.date_utc.str[:4]))
        # On S², the published location and scatter tests are the first two harmonics of longitude.
        waves = [np.exp(1j * k * np.radians(rows.lon_deg)).mean() for k in (1, 2)]
        classical = [stats.chi2.sf(2 * len(rows) * abs(wave) ** 2, 2) for wave in waves]
        row(cycle, f"{len(rows):,}", *(f"{p:.2g}" for p in (*classical, *(r.pvalue for r in own))))


# Memory comes first, because a child process inherits its parent's peak.
PARTS = {
    "memory": memory,
    "two-samples": two_samples,
    "one-sample": one_sample,
    "families": families,
    "real": real,
}

if __name__ == "__main__":
    options = arguments(__doc__, list(PARTS))
    for part in options.parts:
        PARTS[part](options.data)
