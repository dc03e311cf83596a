"""How often each test rejects a true null. With --store, finished runs are kept and not redone."""

import argparse
import json
import zlib
from pathlib import Path

import numpy as np
from common import header, row
from scipy import stats

import rmquantile as rq
from rmquantile._inference.comparison import Comparison
from rmquantile._inference.independence import any_dependence, point_scores
from rmquantile._inference.omnibus import any_difference
from rmquantile._inference.ranks import Ranks
from rmquantile._inference.resampling import Resampling
from rmquantile.distributions import (
    BivariateSine,
    Mixture,
    Product,
    ProductFamily,
    Uniform,
    VonMises,
    VonMisesFisher,
)

SPACES = {"S¹": (1,), "S²": (2,), "S⁵": (5,), "T²": (1, 1), "T⁵": (1,) * 5, "S² × S¹": (2, 1)}
# With 99 resamples, 5% and 1% are both attainable levels.
RESAMPLES = 99
CHUNK = 250

# (space, data, group sizes, rounding step in degrees)
CELLS = [
    ("S¹", "concentrated", (8, 8), 45),
    ("S¹", "multimodal", (30, 30), 0),
    ("S¹", "diffuse", (200, 200), 10),
    ("S¹", "concentrated", (10, 300), 45),
    ("S²", "diffuse", (8, 8), 0),
    ("S²", "concentrated", (30, 30), 45),
    ("S²", "multimodal", (200, 200), 0),
    ("S²", "concentrated", (10, 300), 0),
    ("S⁵", "multimodal", (8, 8), 0),
    ("S⁵", "concentrated", (30, 30), 0),
    ("T²", "diffuse", (30, 30), 10),
    ("T²", "concentrated", (200, 200), 45),
    ("T²", "multimodal", (10, 300), 0),
    ("T⁵", "diffuse", (8, 8), 0),
    ("T⁵", "concentrated", (30, 30), 45),
    ("S² × S¹", "multimodal", (8, 8), 45),
    ("S² × S¹", "concentrated", (30, 30), 0),
]
EXACT = ["any", "3 samples", "location", "independence", "uniformity", "fit", "symmetry"]

# (space, κ of 20 points, κ of 100 points, the shift in radians)
NAMED = [
    (space, *case)
    for space in ("S¹", "S²", "T²")
    for case in [(10, 50, 0), (50, 10, 0), (5, 1, 0), (10, 10, 0.3), (10, 10, 1.5), (1, 1, 1.5)]
]

# (space, rows, rounding step in degrees, family)
FAMILIES = [
    ("S¹", 15, 0, "von Mises"),
    ("S¹", 100, 45, "von Mises"),
    ("S¹", 1000, 10, "von Mises"),
    ("S²", 50, 0, "Fisher"),
    ("S²", 50, 0, "SciPy's Fisher"),
    ("T²", 60, 0, "sine"),
    ("S² × S¹", 60, 10, "product"),
]


def center(p, turn=0.0):
    """Return a direction that lies on no rounding lattice."""
    first, second = np.linalg.qr(np.sin(np.arange(1.0, 2 * p + 3) ** 2).reshape(-1, 2))[0].T
    return rq.Points.on(rq.Manifold((p,)), np.cos(turn) * first + np.sin(turn) * second)


def fisher(dims, kappa, turn=0.0):
    return Product(*(VonMisesFisher(center(p, turn), kappa) for p in dims))


def law(dims, data):
    if data == "multimodal":
        return Mixture([fisher(dims, 15, turn) for turn in (0, 1.9, 4)], [0.45, 0.35, 0.2])
    return fisher(dims, 10 if data == "concentrated" else 0.7)


def symmetric_law(dims, data):
    """Return `law`, but with its modes on the axis."""
    if data == "multimodal":
        return Mixture([fisher(dims, 15, turn) for turn in (0, np.pi)], [0.6, 0.4])
    return law(dims, data)


def recorded(y, step, sort=True):
    """Write points down in rounded degrees, and read them back without saying the step."""
    if not step:
        return y
    factors = []
    for p, s in zip(y.manifold.dims, y.manifold.slices, strict=True):
        v = y.vectors[:, s]
        angles = [np.arcsin(v[:, -1]), np.arctan2(v[:, 1], v[:, 0])]
        lat, lon = np.round(np.degrees(angles) / step) * step
        factors.append(rq.circle(lon, "degrees") if p == 1 else rq.latlon(lat, lon))
    y = rq.product(*factors)
    return y[np.lexsort(y.columns.T)] if sort else y


def cell_trial(space, data, sizes, step):
    dims = SPACES[space]
    model, symmetric, axis = (
        law(dims, data),
        symmetric_law(dims, data),
        rq.product(*map(center, dims)),
    )

    def trial(rng):
        options = {"n_resamples": RESAMPLES, "rng": rng}
        a, b = (recorded(model.rvs(n, rng), step) for n in sizes)
        resampling = Resampling.of(RESAMPLES, rng, None)
        # These are the public tests' own steps, called so that they share one transport.
        pair = Comparison({"a": a, "b": b}, resampling)
        names = [name for name in ("any", "location", "spread", "shape") if not pair.obstacle(name)]
        pvalues = {name: pair.test(name).pvalue for name in names}
        groups = [np.arange(len(a)), *np.array_split(len(a) + rng.permutation(len(b)), 2)]
        scores = pair.ranking.scores().standardized()
        pvalues["3 samples"] = any_difference(scores, groups, resampling).pvalue
        other = recorded(law((1,), data).rvs(sum(sizes), rng), step, sort=False)
        sides = pair.ranking, Ranks(other.manifold, other.vectors)
        pvalues["independence"] = any_dependence(*map(point_scores, sides), resampling).pvalue

        flat, even = (recorded(m.rvs(len(a), rng), step) for m in (Uniform(dims), symmetric))
        pvalues["uniformity"] = rq.uniformity_test(flat, **options).pvalue
        pvalues["fit"] = rq.goodness_of_fit_test(a, model, **options).pvalue
        pvalues["symmetry"] = rq.symmetry_test(even, axis, **options).pvalue
        return pvalues

    return trial


def named_trial(space, first, second, shift):
    dims = SPACES[space]
    few, many = fisher(dims, first, shift), fisher(dims, second)
    names = ["spread" if shift else "location", *["shape"] * (space != "S¹")]

    def trial(rng):
        samples = {"a": few.rvs(20, rng), "b": many.rvs(100, rng)}
        pair = Comparison(samples, Resampling.of(RESAMPLES, rng, None))
        return {name: pair.test(name).pvalue for name in names}

    return trial


def family_trial(space, n, step, name):
    family = {
        "von Mises": VonMises,
        "Fisher": VonMisesFisher,
        "SciPy's Fisher": stats.vonmises_fisher,
        "sine": BivariateSine,
        "product": ProductFamily(VonMisesFisher, VonMises),
    }[name]
    sine = BivariateSine([0.4, 2], (3, 5), 2, units="radians")
    model = sine if name == "sine" else fisher(SPACES[space], 5)
    resamples = 39 if n < 500 else None

    def trial(rng):
        y = recorded(model.rvs(n, rng), step)
        return {"fit": rq.goodness_of_fit_test(y, family, n_resamples=resamples, rng=rng).pvalue}

    return trial


def pvalues(make_trial, cell, runs, store):
    """Return each test's p-values in a cell. Every chunk of runs has its own seed and file."""
    trial, results = make_trial(*cell), []
    for start in range(0, runs, CHUNK):
        seed, count = zlib.crc32(repr(cell).encode()), min(CHUNK, runs - start)
        file = store and store / f"{seed}-{start}-{count}.json"
        if file and file.exists():
            results += json.loads(file.read_text())
            continue
        rng = np.random.default_rng([seed, start])
        results += [trial(rng) for _ in range(count)]
        if file:
            file.write_text(json.dumps(results[start:]))
    return {test: np.array([result[test] for result in results]) for test in results[0]}


def percent(values, level):
    return f"{100 * np.mean(values <= level + 1e-12):.1f}"


def cells(runs, store):
    tests, levels = [*EXACT, "spread", "shape"], (0.05, 0.01)
    # All the checks of exact tests together raise a false alarm 5% of the time at most.
    confidence = 1 - 0.05 / (len(CELLS) * len(EXACT) * len(levels))
    bands = {
        level: np.divide(stats.binom.interval(confidence, runs, level), runs) for level in levels
    }
    print("\nBands:", {level: band.tolist() for level, band in bands.items()})
    header("Space", "Data", "Sizes", "Step", *tests)
    outside = []
    for cell in CELLS:
        space, data, sizes, step = cell
        found = pvalues(cell_trial, cell, runs, store)
        rates = (
            " / ".join(percent(found[t], a) for a in levels) if t in found else "" for t in tests
        )
        row(space, data, " + ".join(map(str, sizes)), f"{step}°" if step else "", *rates)
        for test in EXACT:
            for level, (low, high) in bands.items():
                rate = np.mean(found[test] <= level + 1e-12)
                if rate > high or (rate < low and not step):
                    outside.append((cell, test, level, float(rate)))
    print("\nOutside the bands:", outside or "none")


def named(runs, store):
    tests = ("location", "spread", "shape")
    header("Space", "κ of 20", "κ of 100", "Shift", *tests)
    for cell in NAMED:
        found = pvalues(named_trial, cell, runs // 2, store)
        row(*cell, *(percent(found[test], 0.05) if test in found else "" for test in tests))


def families(runs, store):
    header("Space", "Rows", "Step", "Family", "Rejected at 5%")
    for cell in FAMILIES:
        row(*cell, percent(pvalues(family_trial, cell, runs // 4, store)["fit"], 0.05))


def main():
    parts = {"cells": cells, "named": named, "families": families}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--parts", nargs="+", choices=parts, default=list(parts))
    parser.add_argument("--runs", type=int, default=2000)
    parser.add_argument("--store", type=Path, help="an existing folder for finished runs")
    options = parser.parse_args()
    for part in options.parts:
        parts[part](options.runs, options.store)


if __name__ == "__main__":
    main()
