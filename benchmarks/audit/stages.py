"""What each stage of the level function contributes: the same random cells, with and without it."""

import argparse
from contextlib import ExitStack
from unittest.mock import patch

import numpy as np
import regions
from report import header, row
from scenarios import Law, Recording, draw_size, log_uniform

import rmquantile as rq

PLANES = [rq.Manifold((2,)), rq.Manifold((1, 1))]


def area(rng, effort, **kind):
    """Return the 90% region's share of the space, in percent."""
    manifold = PLANES[rng.integers(2)]
    law = Law.draw(rng, manifold, kappas=(5, 200), strays=0, **kind)
    y = Recording()(manifold, law.sample(draw_size(rng, 30), rng))
    return "", 100 * rq.quantiles(y).contains(y.with_vectors(manifold.lattice(20_000)), 0.9).mean()


def replicates(rng, effort):
    manifold = PLANES[rng.integers(2)]
    law = Law.draw(rng, manifold)
    twins = np.repeat(law.sample(draw_size(rng, 30, 300), rng), rng.integers(2, 9), axis=0)
    y = Recording()(manifold, manifold.normalize(twins + rng.normal(0, 1e-6, twins.shape)))
    return "", 100 * rq.quantiles(y).contains(y.with_vectors(law.sample(1000, rng)), 0.9).mean()


def rounded(rng, effort):
    manifold, step = PLANES[1], float(rng.choice([10, 22.5, 45]))
    kappa = (np.radians(step) * log_uniform(rng, 0.4, 1.5)) ** -2
    law = Law.draw(rng, manifold, modes=1, kappas=(kappa, kappa), shapes=["round"], strays=0)
    q = rq.quantiles(Recording("steps", step)(manifold, law.sample(draw_size(rng, 100), rng)))
    return "", 100 * abs(q.contains(q.data.with_vectors(law.sample(1000, rng)), 0.5).mean() - 0.5)


def diffuse(rng, effort):
    manifold = rq.Manifold([(1,), (2,), (1, 1)][rng.integers(3)])
    y = Recording()(manifold, manifold.uniform(1030, rng))
    return "", 100 * rq.quantiles(y[:30]).contains(y[30:], 0.5).mean()


#: Each stage: the values that switch it off, and a figure that it is there for.
STAGES = {
    "The metric": (
        {"_regions.metric._STEPS": 0},
        "share of the space at 0.9, elongated modes, %",
        lambda rng, effort: area(rng, effort, modes=1, shapes=["elongated"]),
    ),
    "Emptiness": (
        {"_quantiles.scores._EMPTY": 1e300},
        "share of the space at 0.9, three modes, %",
        lambda rng, effort: area(rng, effort, modes=3),
    ),
    "Remoteness": (
        {"_quantiles.landscape._REMOTE": 1e300},
        "share of far strays in the 50% region",
        regions.strays_inside,
    ),
    "The bend": (
        {"_quantiles.scores._ROWS_TO_TRUST": 1e300},
        "1 − correlation with the ranks",
        regions.agreement,
    ),
    "Smoothing the bend": (
        {"_quantiles.landscape._PASSES": 0},
        "sharpest turn of the 90% contour, °",
        lambda rng, effort: regions.contour_shape(rq.quantiles, rng, effort),
    ),
    "Near twins": (
        {"_regions.sample._MOST_SEARCHED": 0},
        "coverage at 0.9 with replicates, %",
        replicates,
    ),
    "Cells": (
        {"_regions.sample._MOST_IN_CELLS": 0},
        "miss at 0.5 after coarse rounding, points",
        rounded,
    ),
    "The blend with area": (
        {"_regions.cross_validation._NEGLIGIBLE": 2},
        "coverage at 0.5, 30 uniform rows, %",
        diffuse,
    ),
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--cells", type=int, default=60)
    options = parser.parse_args()
    header("Stage", "Figure, mean over the cells", "With", "Without")
    for stage, (changes, figure, cell) in STAGES.items():
        means = []
        for values in ({}, changes):
            with ExitStack() as stack:
                for name, value in values.items():
                    stack.enter_context(patch(f"rmquantile.{name}", value))
                seeds = (np.random.default_rng([options.seed, k]) for k in range(options.cells))
                means.append(np.mean([cell(rng, 1)[1] for rng in seeds]))
        row(stage, figure, *(f"{mean:.3g}" for mean in means))
