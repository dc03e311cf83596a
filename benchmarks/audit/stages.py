"""What each stage of the level function contributes: the same random cells, with and without it."""

import argparse
from contextlib import ExitStack
from dataclasses import replace
from unittest.mock import patch

import numpy as np
import regions
from report import header, row
from scenarios import Law, Mode, Recording, draw_size, draw_space, log_uniform

import rmquantile as rq

PLANES = [rq.Manifold((2,)), rq.Manifold((1, 1))]


def modes(rng, effort):
    """Return the 90% region's share of the space, in percent."""
    manifold = PLANES[rng.integers(2)]
    law = Law.draw(rng, manifold, kappas=(5, 200), strays=0, modes=3)
    y = Recording()(manifold, law.sample(draw_size(rng, 30), rng))
    return "", 100 * rq.quantiles(y).contains(y.with_vectors(manifold.lattice(20_000)), 0.9).mean()


def thin(rng, effort):
    """Return the 90% region's area over the true one's, for two angles of unequal spread."""
    widths = 20 * np.array([1, log_uniform(rng, 0.02, 0.5)])
    q = rq.quantiles(rq.torus(rng.normal(0, widths, (draw_size(rng, 30), 2)), "degrees"))
    box = 8 * np.array([20, (20 * widths[1]) ** 0.5])
    inside = q.contains(rq.torus(rng.uniform(-box, box, (20_000, 2)), "degrees"), 0.9).mean()
    return "", inside * 4 * box.prod() / (np.pi * widths.prod() * 2 * np.log(10))


def clump(rng, effort):
    manifold = draw_space(rng)
    law = Law.draw(rng, manifold, modes=1, kappas=(1e3, 1e4), shapes=["round"], strays=0.2)
    law = replace(law, clump=Mode.draw(rng, manifold, 1e3, "round"))
    vectors, labels = law.labelled(draw_size(rng, 100), rng)
    y = Recording()(manifold, vectors)
    return "", 100 * rq.quantiles(y).contains(y[labels < 0], 0.7).mean()


def own_rows(rng, effort):
    manifold = draw_space(rng)
    y = Recording()(manifold, Law.draw(rng, manifold).sample(draw_size(rng, 20, 200), rng))
    return "", 100 * rq.density_regions(y).contains(y, 0.5).mean()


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
    return "", 100 * abs(rq.quantiles(y[:30]).contains(y[30:], 0.5).mean() - 0.5)


def rivals(rng, effort):
    manifold, inside = rq.Manifold([(2,), (1, 1), (2, 1)][rng.integers(3)]), []
    law = Law.draw(rng, manifold, kappas=(200, 1e4), shapes=regions.NO_GIRDLE, modes=3)
    for _ in range(10):
        y = Recording()(manifold, law.sample(330, rng))
        inside.append(rq.quantiles(y[:30]).contains(y[30:], 0.25).mean())
    return "", 100 * np.mean(inside)


#: Each stage: the values that switch it off, and a figure that it is there for.
STAGES = {
    "The metric": (
        {"_regions.metric._STEPS": 0},
        "area over the true one's at 0.9, angles of unequal spread",
        thin,
    ),
    "Emptiness": (
        {"_quantiles.landscape.EMPTY": 1e300},
        "share of the space at 0.9, three modes, %",
        modes,
    ),
    "Remoteness": (
        {"_quantiles.landscape._REMOTE": 1e300},
        "share of a far clump of 20% in the 70% region, %",
        clump,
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
    "A row's own place": (
        {"_regions.cross_validation._HARMLESS": 1},
        "own rows in the 50% density region, %",
        own_rows,
    ),
    "Rival clusters": (
        {"_quantiles.luck.WINDOW": 1e300},
        "coverage at 0.25, 30 rows of three modes, %",
        rivals,
    ),
    "Near twins": (
        {"_regions.sample._MOST_SEARCHED": 0},
        "coverage at 0.9 with replicates, %",
        replicates,
    ),
    "Cells": (
        {"_regions.sample._MOST_COPIES": 0},
        "miss at 0.5 after coarse rounding, points",
        rounded,
    ),
    "The blend with area": (
        {"_regions.cross_validation._NEGLIGIBLE": 2},
        "miss at 0.5, 30 uniform rows, points",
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
