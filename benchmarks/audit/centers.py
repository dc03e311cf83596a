"""How often 95% regions for the centre cover it, and how large they are, on random scenarios."""

from dataclasses import replace

import numpy as np
from departures import draw_recording
from report import Measure, audit
from scenarios import Law, Recording, draw_size, draw_space, log_uniform
from scipy import stats

import rmquantile as rq

RUNS = 300


def symmetric_law(rng, manifold, kappas=(0.5, 1e4)):
    """One round or elongated mode, with any strays scattered."""
    law = Law.draw(rng, manifold, modes=1, shapes=["round", "elongated"], kappas=kappas)
    return law.clean() if manifold.real_columns.size else replace(law, clump=None)


def true_center(law, rng):
    """In many dimensions even a small error of the truth would show, so the draws are many."""
    return rq.center(rq.Points.on(law.manifold, law.sample(200_000, rng)))


def coverage(law, truth, n, recording, rng, effort):
    """Return the share of regions that cover, and of those that are the whole space."""
    manifold, hits, whole = law.manifold, [], []
    for _ in range(RUNS * effort):
        c = rq.center(recording(manifold, law.sample(n, rng)))
        hits.append(c.contains(c.data.with_vectors(truth), 0.95)[0])
        whole.append(c._confidence.ceiling <= 0.95)
    about = f"{manifold}, {n} rows, {law}, {recording}"
    return (
        about + f", whole space in {np.mean(whole):.0%}" * any(whole),
        np.mean(hits),
        np.mean(whole),
    )


def symmetric(rng, effort):
    law, n = symmetric_law(rng, draw_space(rng)), draw_size(rng, 8)
    recording = Recording(str(rng.choice(["exact", "float32"])))
    about, covered, whole = coverage(law, law.modes[0].center, n, recording, rng, effort)
    # A region that is the whole space must cover, so only the other runs can cover too often.
    return f"{covered:.1%}; {about}", max(0.95 - covered, covered - 0.95 - whole) * 100, covered


def skewed(rng, effort):
    manifold, n = draw_space(rng), draw_size(rng, 30, 1000)
    shapes = ["skewed", "skewed", "round", "elongated"]
    law = Law.draw(rng, manifold, modes=None if rng.random() < 0.3 else 1, shapes=shapes)
    recording = draw_recording(rng, law, 10)
    truth = true_center(law, np.random.default_rng(0)).estimate.vectors
    about, covered, _ = coverage(law, truth, n, recording, rng, effort)
    return about, 1 - covered, covered


def beyond_radius(rng, effort):
    """Tight modes far apart give regions that are bent slivers, whose far end is hard to find."""
    manifold, n = draw_space(rng), draw_size(rng, 30, 600)
    shapes = ["skewed", "round", "elongated"]
    law = Law.draw(rng, manifold, modes=rng.integers(1, 5), shapes=shapes, kappas=(30, 1e4))
    truth, beyond = true_center(law, np.random.default_rng(0)).estimate.vectors[0], []
    for _ in range(RUNS // 3 * effort):
        c = rq.center(rq.Points.on(manifold, law.sample(n, rng)))
        beyond.append(c._confidence.reach.lengths(c._frame.apply(truth)) > c.radius(0.95))
    return f"{manifold}, {n} rows, {law}", np.mean(beyond)


def cone(vectors):
    """Return Fisher's α95 in radians."""
    n, length = len(vectors), np.linalg.norm(vectors.sum(axis=0))
    return np.arccos(max(1 - (n - length) / length * (20 ** (1 / (n - 1)) - 1), -1))


def equal_area_radius(c):
    """Return the radius of the cap that is as large as the region, from its contour."""
    if not (pieces := c.contour(0.95)):
        return np.pi
    center, edge = c.estimate.vectors[0], pieces[0].vectors
    a, b = edge[:-1], edge[1:]
    triangles = np.arctan2(np.cross(a, b) @ center, 1 + np.sum(a * b, 1) + (a + b) @ center)
    return np.arccos(1 - abs(triangles.sum()) / np.pi)


def size(sizes, strays):
    def cell(rng, effort):
        n, kappa = draw_size(rng, *sizes), log_uniform(rng, *((30, 1e4) if strays else (5, 1e4)))
        law, ratios = stats.vonmises_fisher([0, 0, 1], kappa), []
        for _ in range(100 * effort):
            vectors = law.rvs(n, random_state=rng)
            vectors[: round(strays * n)] = rq.Manifold([2]).uniform(round(strays * n), rng)
            vectors = rng.permutation(vectors)
            ratios.append(equal_area_radius(rq.center(rq.sphere(vectors))) / cone(vectors))
        return f"{n} rows, κ = {kappa:.2g}", np.median(ratios)

    return cell


def span(values):
    return f"Coverage from {np.min(values):.1%} to {np.max(values):.1%}, mean {np.mean(values):.1%}"


MEASURES = {
    "symmetric": Measure("Symmetric laws: points from 95%", symmetric, 40, 2, span),
    "skewed": Measure("Skewed or rounded laws: misses", skewed, 40, 0.09, span),
    "radius": Measure("One to four tight modes: beyond the radius", beyond_radius, 40, 0.09),
    "ten": Measure("Radius over α95, 10 rows", size((10, 10), 0), 8, 1.2),
    "twenty": Measure("The same from 20 rows", size((20, 500), 0), 12, 1.1),
    "strays": Measure("The same with 10% strays", size((20, 500), 0.1), 12, 0.6),
}

if __name__ == "__main__":
    audit(__doc__, MEASURES)
