"""What a call costs from R beside Python, and beside clue's Hungarian method.

Run it as: scripts/r.sh run PYTHON PYTHON benchmarks/r.py
"""

import subprocess
import time
from pathlib import Path

import numpy as np
from common import arguments, header, row, seconds

import rmquantile as rq


class R:
    """An R process that times one expression at a time, so the two languages can take turns."""

    def __init__(self, cpu=False):
        command = ["Rscript", Path(__file__).with_suffix(".R"), *["cpu"] * cpu]
        self.process = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, bufsize=1
        )

    def __call__(self, code):
        print(code, file=self.process.stdin)
        return float(self.process.stdout.readline())

    def close(self):
        self.process.communicate()


def draw(r, n):
    r(f"y <- rmq_rvs(rmq_paper_model('S3'), {n}, rng = 1)")
    return rq.distributions.paper_model("S3").rvs(n, rng=1)


def in_turns(r, code, function, budget):
    """Return the median seconds in Python and in R, after a first call in each if it is short."""
    times, began = [], time.perf_counter()
    while len(times) < 3 or time.perf_counter() - began < budget:
        times.append((seconds(function, budget=1e-9), r(code)))
    return np.median(times[len(times) > 3 :], axis=0)


def with_fields(y):
    """R's result is a list, so its fields are filled at once; Python's are when they are read."""
    q = rq.quantiles(y, rng=1)
    return q.ranks, q.signs, q.levels, q.images.coordinates, q.median.coordinates


def overhead(r):
    header("Call", "n", "Python", "R", "R − Python", "R / Python")
    for n in (50, 4001, 100_000):
        y = draw(r, n)
        a, b = y[: n // 2], y[n // 2 :]
        r(f"{{a <- y[seq_len({n // 2})]; b <- y[-seq_len({n // 2})]}}")
        calls = {
            "quantiles": ("rmq_quantiles(y, rng = 1)", lambda y=y: rq.quantiles(y, rng=1)),
            "quantiles, fields read": ("rmq_quantiles(y, rng = 1)", lambda y=y: with_fields(y)),
            "two_sample_test": (
                "rmq_two_sample_test(a, b, rng = 1)",
                lambda a=a, b=b: rq.two_sample_test(a, b, rng=1),
            ),
        }
        if n > 10_000:
            del calls["quantiles, fields read"]
        for name, (code, function) in calls.items():
            python, from_r = 1000 * in_turns(r, code, function, budget=1 if n == 50 else 5)
            times = (f"{ms:,.1f} ms" for ms in (python, from_r, from_r - python))
            row(name, f"{n:,}", *times, f"{from_r / python:.2f}")


def start(_):
    times = []
    for _ in range(3):
        fresh = R()
        times.append(fresh("start()"))
        fresh.close()
    print(f"\nFrom library() to the first result, n = 30: {np.median(times):.1f} s")


def clue(r, limit=30):
    header("n", "rmq_quantiles", "clue::solve_LSAP, twice", "Ratio")
    for n in (201, 501, 2001):
        draw(r, n)
        ours = np.median([r("q <- rmq_quantiles(y)") for _ in range(9)])
        theirs = r(f"within_seconds({limit}, with_clue(y, q))")
        over = "over " * (theirs >= limit)
        row(
            f"{n:,}",
            f"{1000 * ours:.0f} ms",
            f"{over}{theirs:.1f} s",
            f"{over}{theirs / ours:,.0f}",
        )


if __name__ == "__main__":
    parts = {part.__name__: part for part in (start, overhead, clue)}
    chosen = arguments(__doc__, parts).parts
    r = R()
    r("start()")
    # Compile the solver on both sides before anything is timed.
    rq.quantiles(draw(r, 1000))
    r("rmq_quantiles(y)")
    for name in chosen:
        parts[name](r)
    r.close()
