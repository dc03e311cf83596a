"""The time of every public call on every kind of space, and how soon it hears Ctrl-C.

With --r the same calls are timed from R; run it through scripts/r.sh, as r.py says.
"""

import argparse
import inspect
import signal
import subprocess
import sys
import tempfile
import time
import warnings
from collections import defaultdict
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
from calls import CALLS, FIGURES, PYTHON_SETUP, R_SETUP, SPACES
from common import header, row, seconds
from r import R
from shapes import simulated

import rmquantile as rq

# First passes at these sizes import and compile what the calls need.
WARM_UP = 21, 630


class Listener:
    """Measures the longest wait of a signal, which Ctrl-C would have to sit through too."""

    def __enter__(self):
        self.last, self.longest = time.perf_counter(), 0.0
        signal.signal(signal.SIGALRM, self.hear)
        signal.setitimer(signal.ITIMER_REAL, 0.05, 0.05)
        return self

    def __exit__(self, *_):
        signal.setitimer(signal.ITIMER_REAL, 0)

    def hear(self, *_):
        now = time.perf_counter()
        self.last, self.longest = now, max(self.longest, now - self.last)


def prepare(space, n, file, r):
    """Return Python's variables for two modes and a covariate that follows them, and set R's."""
    y = simulated("two modes", space.shape, n)
    x = (y.vectors[:, 0] + np.random.default_rng(0).normal(size=n)).argsort().argsort() / n
    v, even = y.columns, y.with_vectors(y.manifold.lattice(n)).columns
    if r:
        np.column_stack([x, v, even]).tofile(file)
        r(
            f"{{file <- '{file}';"
            f"all <- matrix(readBin(file, 0, {n + 2 * v.size}), {n}, byrow = TRUE);"
            f"x <- all[, 1]; v <- all[, -(1:{1 + v.shape[1]}), drop = FALSE]; even <- {space.r};"
            f"v <- all[, 1 + 1:{v.shape[1]}, drop = FALSE]; y <- {space.r};"
            f"{' '.join(R_SETUP.split())}}}"
        )
    names = {"rq": rq, "D": rq.distributions, "np": np, "x": x, "file": file}
    names["even"] = eval(space.python, names | {"v": even})
    names["v"] = v
    names["y"] = eval(space.python, names)
    exec(PYTHON_SETUP, names)
    return names


def measure(name, n, calls, file, r, clock):
    """Yield each call's seconds in Python and in R, and the longest wait of a signal."""
    space = SPACES[name]
    names, families = prepare(space, n, file, r), space.family or ("", "")
    for label, call in calls.items():
        if name not in call.spaces:
            continue
        times = [np.nan, np.nan]
        with Listener() as listener:
            if call.python:
                code, began = call.python.format(points=space.python, family=families[0]), clock()
                exec(code, names)
                times[0] = clock() - began
        plt.close("all")
        if r:
            times[1] = r("{" + call.r.format(points=space.r, family=families[1]) + "}")
        yield label, times, listener.longest


def check_coverage():
    """Stop if a public function is in no call."""
    code = " ".join(
        [call.python or "" for call in CALLS.values()] + [s.python for s in SPACES.values()]
    )
    functions = [name for name in rq.__all__ if inspect.isfunction(getattr(rq, name))]
    if lacking := [name for name in functions if f"rq.{name}(" not in code]:
        sys.exit(f"calls.py lacks {', '.join(lacking)}.")


def milliseconds(times):
    """Write the longest of some spaces' times, in each language that has any."""
    longest = 1000 * np.max(list(times), axis=0)
    return " / ".join("–" if np.isnan(t) else f"{t:,.{int(t < 9.5)}f}" for t in longest)


def report(times, calls, options, one_import):
    """Print a row for each call. `times` is by call, size and space."""
    small = [f"n = {n:,}" for n in options.sizes]
    large = [f"{options.spaces[0]}, n = {n:,}" for n in options.large]
    header("Call", *small, "Imports", "Slowest on", *large)
    for label in filter(times.__contains__, calls):
        own = times[label]
        small, large = (
            [milliseconds(own[n].values()) if own[n] else "" for n in sizes]
            for sizes in (options.sizes, options.large)
        )
        cells = [(np.nanmax(t), space) for n in options.sizes for space, t in own[n].items()]
        longest, space = max(cells)
        where = space * (len(calls[label].spaces) > 1)
        row(label, *small, f"{longest / one_import:.2f}", where, *large)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", type=int, nargs="+", default=[13, 170, 460])
    parser.add_argument("--spaces", nargs="+", choices=SPACES, default=list(SPACES))
    parser.add_argument(
        "--large", type=int, nargs="*", default=[23_000], help="sizes for the first space alone"
    )
    parser.add_argument("--r", action="store_true", help="time the calls from R too")
    parser.add_argument("--figures", action="store_true", help="time whole figures instead")
    parser.add_argument("--cpu", action="store_true", help="count CPU time, on a busy machine")
    parser.add_argument("--each", action="store_true", help="also list every time as it comes")
    options = parser.parse_args()
    check_coverage()
    calls = FIGURES if options.figures else CALLS
    warnings.simplefilter("ignore", UserWarning)
    plt.switch_backend("agg")
    one_import = seconds(
        lambda: subprocess.run([sys.executable, "-c", "import scipy.stats"], check=True), 2
    )
    r = R(options.cpu) if options.r else None
    if r:
        r("{start(); pdf(NULL); options(warn = -1)}")
    clock = time.process_time if options.cpu else time.perf_counter
    first, sizes = options.spaces[0], options.sizes + options.large
    cells = [(first, n) for n in WARM_UP]
    cells += [(space, n) for space in options.spaces for n in options.sizes]
    cells += [(first, n) for n in options.large]
    times, waits = defaultdict(lambda: defaultdict(dict)), {}
    with tempfile.TemporaryDirectory() as folder:
        file = str(Path(folder, "fit.npz"))
        for space, n in cells:
            for label, both, wait in measure(space, n, calls, file, r, clock):
                if n in sizes:
                    times[label][n][space], waits[label, n] = both, wait
                    if options.each:
                        print(label, space, n, milliseconds([both]), sep="\t", file=sys.stderr)
    if r:
        r.close()
    report(times, calls, options, one_import)
    label, n = max(waits, key=waits.get)
    print(f"\nAn import takes {1000 * one_import:.0f} ms.", end=" ")
    print(f"Ctrl-C waits at most {waits[label, n]:.1f} s: {label}, n = {n:,}.")


if __name__ == "__main__":
    main()
