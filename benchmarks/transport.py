"""`transport` beside POT with its cost matrix, warm, from 20 to 10,000 points."""

import numpy as np
from common import arguments, header, pot_cost, row, seconds
from shapes import FILES, SEEDS, grid_for, real, simulated, uneven

import rmquantile as rq


def compare(name, y, n_grid=None, weights=None):
    grid, costs = grid_for(y, n_grid), {}

    def ours():
        costs["ours"] = rq.transport(y, grid, weights).cost

    def theirs():
        costs["theirs"] = pot_cost(y.manifold, y.vectors, grid.vectors, weights)

    ours()
    # Short timings take turns, so that a change in the machine's load falls on both.
    turns = [(seconds(ours, 0.1), seconds(theirs, 0.05)) for _ in range(1 + 4 * (len(y) <= 500))]
    fast, slow = np.median(turns, axis=0)
    if abs(costs["ours"] - costs["theirs"]) > 1e-9:
        raise RuntimeError(f"The costs differ for {name}: {costs}")
    times = (
        f"{1000 * time:,.2f}" if time < 0.01 else f"{1000 * time:,.0f}" for time in (fast, slow)
    )
    row(name, y.manifold, f"{len(y):,}", *times, f"{slow / fast:.1f}")


def paper_size(folder):
    for space in ("S²", "T²"):
        for shape in ("uniform", "one mode", "five modes", "ridge", "needle"):
            compare(shape, simulated(shape, space, 4001))
    for name in FILES if folder else ():
        compare(name, real(name, folder, None if name == "winds" else 4001))


def other_factors(_):
    for space in ("RP²", "S¹ × R", "SO(3)"):
        for shape in ("uniform", "one mode", "five modes", "ridge", "needle"):
            compare(shape, simulated(shape, space, 4001))


def dimensions(_):
    for space in ("S¹", "S⁴", "S⁵", "T⁶", "S²⁰", "T²⁰"):
        compare("one mode", simulated("one mode", space, 4001))
    compare("five modes", simulated("five modes", "S⁵", 4001))


def small(_):
    for space in ("S¹", "S²", "T²", "S⁵"):
        for n in (20, 100, 160, 200, 500):
            compare("one mode", simulated("one mode", space, n))
    for n in (160, 200, 500):
        compare("uniform", simulated("uniform", "S²", n))


def weighted(_):
    for space, n, m in (("S²", 600, 2001), ("T²", 2000, 2001), ("S²", 4001, 3000)):
        for seed in SEEDS:
            compare(f"weighted, to {m:,}", simulated("five modes", space, n, seed), m, uneven(n))


def ten_thousand(_):
    compare("one mode", simulated("one mode", "S²", 10_000))
    compare("five modes", simulated("five modes", "T²", 10_000))


if __name__ == "__main__":
    parts = {
        f.__name__: f
        for f in (paper_size, other_factors, dimensions, small, weighted, ten_thousand)
    }
    options = arguments(__doc__, parts)
    pot_cost(rq.Manifold((1,)), np.eye(2), np.eye(2))  # keeps POT's import out of its timings
    for part in options.parts:
        header("Data", "Space", "n", "rmquantile, ms", "POT, ms", "Ratio")
        parts[part](options.data)
