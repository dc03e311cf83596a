"""Seeded degenerate problems against POT. Any wrong answer stops the run and names its seed.

To run with Numba's bounds checks, set NUMBA_BOUNDSCHECK=1 and NUMBA_CACHE_DIR to a new folder.
"""

import argparse
import sys
import time
from pathlib import Path

from common import header, row

from rmquantile._transport import solve
from rmquantile._transport.sparse import entry, paths, refine

sys.path.append(str(Path(__file__).parents[1] / "tests" / "transport"))
from hard_cases import assert_optimal, random_problem

# These thresholds send a small problem by the route of a far larger one.
LOWERED = [
    (entry, {"_FEW_UNITS": 0}),
    (refine, {"_ROUNDED_POINTS": 0.3, "_MANY_ROWS": 0}),
    (paths, {"_FEW_ROWS": 0, "_HALVED": 0, "_ROOM": 1}),
]
USUAL = [(module, {name: getattr(module, name) for name in low}) for module, low in LOWERED]


def run(seeds, low, high):
    slowest = 0.0
    for seed in seeds:
        problem = random_problem(seed, low, high)
        for module, thresholds in USUAL if seed % 4 < 2 else LOWERED:
            vars(module).update(thresholds)
        try:
            start = time.perf_counter()
            result = solve(*problem)
            slowest = max(slowest, time.perf_counter() - start)
            assert_optimal(result, *problem)
        except (AssertionError, RuntimeError, IndexError) as error:
            raise SystemExit(f"Wrong: random_problem({seed}, {low}, {high})") from error
    row(f"{low} to {high:,}", f"{len(seeds):,}", f"{slowest:.2f} s")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--small", type=int, default=100_000)
    parser.add_argument("--middling", type=int, default=500)
    parser.add_argument("--first-seed", type=int, default=0)
    options = parser.parse_args()
    first = options.first_seed
    # POT must not be its own judge, so even the smallest problems go to the package's solvers.
    sys.modules[solve.__module__].DENSE_PAIRS = 0
    for seed in range(20):
        solve(*random_problem(seed, 100, 600))  # compiles
    header("Points on a side", "Problems, all right", "Slowest")
    run(range(first, first + options.small), 1, 90)
    run(range(first, first + options.middling), 300, 1500)
