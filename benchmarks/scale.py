"""Time and memory up to a million points, and the cost of starting, each in a fresh process."""

import os
import resource
import subprocess
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from itertools import product
from multiprocessing import get_context

from common import arguments, header, pot_cost, row, seconds
from shapes import grid_for, real, simulated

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
    for n in (30_000, 100_000, 300_000, 1_000_000):
        jobs.append(("`quantiles`, one mode, S²", "ours", simulated, "one mode", "S²", n))
    for name in ("proteins", "winds", "arginines") if folder else ():
        jobs.append((f"`quantiles`, {name}", "ours", real, name, folder))
    _table(jobs)


def other_factors(folder):
    jobs = [("POT, one mode, S²", "POT", simulated, "one mode", "S²", 10_000)]
    for space, n in product(("RP²", "S¹ × R", "SO(3)"), (30_000, 100_000, 300_000)):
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


def start(_):
    def run(code, cache, budget):
        environment = os.environ | {"NUMBA_CACHE_DIR": cache}
        command = [sys.executable, "-c", code]
        return seconds(lambda: subprocess.run(command, env=environment, check=True), budget)

    fit = "import rmquantile as rq; rq.quantiles(rq.sphere(rq.Manifold((2,)).uniform({}, 0)))"
    header("A new process", "Seconds", "Multiple of `import scipy.stats`")
    with tempfile.TemporaryDirectory() as cache:
        reference = run("import scipy.stats", cache, 2)
        for label, code, budget in [
            ("`import rmquantile`", "import rmquantile", 1),
            ("first result, n = 30", fit.format(30), 0.01),
            ("first result, n = 4,001, compiling", fit.format(4001), 0.01),
            ("first result, n = 4,001, compiled before", fit.format(4001), 2),
        ]:
            time = run(code, cache, budget)
            row(label, f"{time:.2f}", f"{time / reference:.1f}")


if __name__ == "__main__":
    parts = {"large": large, "other_factors": other_factors, "start": start}
    options = arguments(__doc__, parts)
    for part in options.parts:
        parts[part](options.data)
