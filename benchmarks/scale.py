"""Time and memory up to a million points, and the cost of starting, each in a fresh process."""

import os
import resource
import subprocess
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from itertools import product
from multiprocessing import get_context

import numpy as np
from common import arguments, header, pot_cost, row, seconds
from shapes import SEEDS, grid_for, real, simulated, uneven

import rmquantile as rq


def measure(task, sample, *arguments):
    """Return the rows, seconds and peak gigabytes of one warm call."""
    y = sample(*arguments)
    for warm_up in y[:200], y[:3000]:
        rq.quantiles(warm_up)
    grid = grid_for(y) if task == "POT" else None
    time = seconds(
        lambda: pot_cost(y.manifold, y.vectors, grid.vectors) if grid else rq.quantiles(y), 0.1
    )
    unit = 1e9 if sys.platform == "darwin" else 1e9 / 1024
    return len(y), time, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / unit


def large(folder):
    jobs = [("POT, one mode, S²", "POT", simulated, "one mode", "S²", 10_000)]
    for n in (30_000, 100_000, 1_000_000):
        jobs.append(("`quantiles`, one mode, S²", "ours", simulated, "one mode", "S²", n))
    jobs.append(("`quantiles`, five modes, S²", "ours", simulated, "five modes", "S²", 1_000_000))
    for name in ("proteins", "winds", "arginines") if folder else ():
        jobs.append((f"`quantiles`, {name}", "ours", real, name, folder))
    _table(jobs)


def other_factors(folder):
    jobs = [("POT, one mode, S²", "POT", simulated, "one mode", "S²", 10_000)]
    for space, n in product(("RP²", "S¹ × R", "SO(3)"), (30_000, 300_000)):
        jobs.append((f"`quantiles`, one mode, {space}", "ours", simulated, "one mode", space, n))
    if folder:
        jobs.append(("`quantiles`, hippocampus, (S²)¹⁶⁸", "ours", real, "hippocampus", folder))
    _table(jobs)


def _table(jobs):
    header("Call", "n", "Seconds", "Share of POT's time for 10,000", "Peak GB")
    reference = None
    for label, *job in jobs:
        with ProcessPoolExecutor(1, get_context("spawn")) as pool:
            n, time, memory = pool.submit(measure, *job).result()
        reference = reference or time
        row(label, f"{n:,}", f"{time:.2f}", f"{time / reference:.3f}", f"{memory:.2f}")


def growth(_):
    header("`transport` on S²", "n", "Seconds", "At ten times n", "Ratio")
    cases = [
        ("one mode, uneven weights", "one mode", 8000, uneven),
        ("five modes, uneven weights", "five modes", 8000, uneven),
        ("two modes", "two modes", 30_000, np.ones),
    ]
    for (label, shape, n, weigh), seed in product(cases, SEEDS):
        times = []
        for size in (1000, n, 10 * n):  # the first compiles
            y = simulated(shape, "S²", size, seed)
            times.append(seconds(partial(rq.transport, y, grid_for(y), weigh(size))))
        row(label, f"{n:,}", f"{times[1]:.3f}", f"{times[2]:.2f}", f"{times[2] / times[1]:.1f}")


def start(_):
    def run(code, cache, budget):
        environment = os.environ | {"NUMBA_CACHE_DIR": cache}
        command = [sys.executable, "-c", code]
        return seconds(lambda: subprocess.run(command, env=environment, check=True), budget)

    fit = "import rmquantile as rq; rq.quantiles(rq.sphere(rq.Manifold((2,)).uniform({}, 0)))"
    header("A new process", "Seconds", "Multiple of `import scipy.stats`")
    with tempfile.TemporaryDirectory() as folder:
        reference = run("import scipy.stats", folder, 2)
        # A row finds what earlier rows have left in a cache of the same name.
        for label, code, cache, budget in [
            ("`import rmquantile`", "import rmquantile", "a", 1),
            ("first result ever, n = 30", fit.format(30), "a", 0.01),
            ("first result ever, n = 1,000", fit.format(1000), "a", 0.01),
            ("first result ever, n = 4,001", fit.format(4001), "b", 0.01),
            ("the second, which compiles", fit.format(4001), "b", 0.01),
            ("any later one", fit.format(4001), "b", 2),
        ]:
            time = run(code, os.path.join(folder, cache), budget)
            row(label, f"{time:.2f}", f"{time / reference:.1f}")


if __name__ == "__main__":
    parts = {"large": large, "other_factors": other_factors, "growth": growth, "start": start}
    options = arguments(__doc__, parts)
    for part in options.parts:
        parts[part](options.data)
