"""What the benchmarks share: the clock, the peer, the real data and the tables."""

import argparse
import time
from pathlib import Path

import numpy as np

from rmquantile._transport.first_use import allowance

# Times are those of the compiled solver, even where it has never run before.
allowance.end()


def arguments(description, parts=()):
    """Parse the optional folder of real data, and the parts to run (all by default)."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--data", type=Path, help="a folder with the larger real data sets")
    if parts:
        parser.add_argument("--parts", nargs="+", choices=parts, default=list(parts))
    return parser.parse_args()


def seconds(function, budget=1.0):
    """Return the median time of a call, repeated for about `budget` seconds (at least once)."""
    times = []
    while sum(times) < budget:
        start = time.perf_counter()
        function()
        times.append(time.perf_counter() - start)
    return float(np.median(times))


def pot_cost(manifold, x, y, a=None, b=None):
    """Solve as a script would today: a cost matrix from arccos, and POT with its cap lifted."""
    import ot

    pairs = zip(manifold.factors, manifold.slices, strict=True)
    costs = sum(_distances(factor, x[:, s], y[:, s]) ** 2 for factor, s in pairs) / 2
    a = np.ones(len(x)) if a is None else a
    b = np.ones(len(y)) if b is None else b
    _, log = ot.emd(a / a.sum(), b / b.sum(), costs, numItermax=2**62, log=True)
    if log["result_code"] != 1:
        raise RuntimeError(log["warning"])
    return log["cost"]


def _distances(factor, x, y):
    if not factor.compact:
        return x - y.T
    angles = np.arccos(np.clip(abs(x @ y.T) if factor.signless else x @ y.T, -1, 1))
    return angles if factor.stretch == 1 else factor.stretch * angles


def header(*names):
    """Start a Markdown table."""
    print()
    row(*names)
    print("|" + "---|" * len(names))


def row(*cells):
    """Print one row of a Markdown table."""
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)
