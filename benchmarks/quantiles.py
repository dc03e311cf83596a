"""The speed of `quantiles` beside two POT solves, and of small samples beside an import."""

import subprocess
import sys

import numpy as np
import pandas as pd
from common import arguments, header, pot_cost, row, seconds
from shapes import SPACES, simulated

import rmquantile as rq
from rmquantile._geometry import Projective
from rmquantile.distributions import paper_model

SPACES |= {"S⁶⁰": (60,), "RP²⁰": (Projective(20),), "RP⁶⁰": (Projective(60),)}


def populations(folder):
    """Return, by name, a large shuffled sample."""
    found = {
        "one mode, S²": paper_model("S1").rvs(100_000, 0),
        "three modes, T²": paper_model("T3").rvs(4001, 0),
    }
    if folder:
        table = pd.read_csv(folder / "protein_top8000_phipsi.csv").sample(frac=1, random_state=0)
        found["proteins, T²"] = rq.torus(table[["phi_deg", "psi_deg"]], units="degrees")
    return found


def against_pot(name, y):
    """Time the whole call, and the paper's two steps as two dense solves."""
    q = rq.quantiles(y)
    ours = seconds(lambda: rq.quantiles(y), 0.3)
    with_levels = seconds(lambda: rq.quantiles(y).level(y[:1]), 0.3)
    grids = y.manifold.uniform(len(y), 0), q.images.vectors
    theirs = seconds(lambda: [pot_cost(y.manifold, y.vectors, grid) for grid in grids], 0.3)
    times = (f"{1000 * time:,.1f} ms" for time in (ours, with_levels, theirs))
    row(name, f"{len(y):,}", *times, f"{theirs / ours:.1f}")


def speed(samples):
    header("Data", "n", "`quantiles`", "with a first `level`", "Two POT solves", "Ratio")
    y = samples["one mode, S²"]
    for n in (30, 200, 1000):
        against_pot("one mode, S²", y[:n])
    for name in ("one mode, S²", "three modes, T²", "proteins, T²"):
        if name in samples:
            against_pot(name, samples[name][:4001])
    comets = rq.datasets.comets()[["perihelion", "node"]]
    against_pot("comets, T²", rq.torus(comets, units="degrees"))

    header("n", "`quantiles`", "A first `level` of a million new points", "A later one")
    new = paper_model("S1").rvs(1_000_000, 1)
    for n in (4001, 100_000):
        fits = []
        fitting = seconds(lambda n=n, fits=fits: fits.append(rq.quantiles(y[:n])), 0.1)
        scoring = [seconds(lambda fits=fits: fits[-1].level(new), 0.1) for _ in range(2)]
        row(f"{n:,}", *(f"{time:.2f} s" for time in (fitting, *scoring)))


def small_samples():
    """Time whole calls, each with its fit, and print the range over the spaces."""
    calls = [
        ("`quantiles` with its summary", 30, lambda y: rq.quantiles(y).summary()),
        ("`quantiles`, `calibrate`", 500, lambda y: rq.quantiles(y).calibrate(y)),
        ("`quantiles`, `contour`", 500, lambda y: rq.quantiles(y).contour(0.9)),
        ("`density_regions`, `calibrate`", 500, lambda y: rq.density_regions(y).calibrate(y)),
        ("`density_regions`, `contour`", 500, lambda y: rq.density_regions(y).contour(0.9)),
    ]
    command = [sys.executable, "-c", "import scipy.stats"]
    one_import = seconds(lambda: subprocess.run(command, check=True), 2)
    header("Calls", "n", "Least, in imports", "Median", "Most", "Slowest on")
    for label, n, call in calls:
        times = {}
        for name in SPACES:
            y = simulated("two modes", name, n)
            if y.manifold.dim <= 2 or "contour" not in label:
                call(y)
                times[name] = seconds(lambda call=call, y=y: call(y), 0.2) / one_import
        ratios = np.quantile(list(times.values()), [0, 0.5, 1])
        row(label, n, *(f"{ratio:.3f}" for ratio in ratios), max(times, key=times.get))
    print(f"\nAn import takes {1000 * one_import:.0f} ms.")


if __name__ == "__main__":
    speed(populations(arguments(__doc__).data))
    small_samples()
