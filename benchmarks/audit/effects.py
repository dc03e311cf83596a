"""How often the 95% intervals of effects miss the true size, on random scenarios and designs."""

import warnings
from dataclasses import replace
from functools import partial

import numpy as np
from centers import true_center
from departures import direction, draw_coarse, draw_recording, draw_sizes
from dependence import clustered, draw_clusters, draw_limits, from_normal, serial, width
from levels import overall, scaled
from report import Measure, audit
from scenarios import Law, draw_size, draw_space, log_uniform
from scipy.optimize import brentq
from scipy.spatial.distance import pdist, squareform

import rmquantile as rq

warnings.filterwarnings("ignore", "Successive rows")
RUNS = 200
# One resample: the audit looks at the interval alone.
QUICK = {"n_resamples": 1, "rng": 0}
SHAPES = ["round", "elongated", "skewed"]


def draw_design(rng, law):
    """Return a description, and a function that draws normal numbers, groups and a design."""
    kind, rho = rng.choice(["rows"] * 3 + ["blocks", "clusters", "serial"]), rng.uniform(0, 0.9)
    if kind == "rows":
        groups = np.repeat([0, 1], sizes := draw_sizes(rng))
        draw = lambda rng: (rng.standard_normal((len(groups), width(law))), groups, {})  # noqa: E731
        return f"{sizes[0]} + {sizes[1]} rows", draw
    if kind == "serial":
        n = draw_size(rng, 300, 1000)
        draw = lambda rng: (serial(law, 2 * n, rho, rng), np.arange(2 * n) // n, {"serial": True})  # noqa: E731
        return f"series of {n}, φ = {rho:.2f}", draw
    count, limits = draw_size(rng, 6, 30), (2, 2) if kind == "blocks" else draw_limits(rng)

    def draw(rng, count=count):
        labels = draw_clusters(rng, count * (1 + (kind == "clusters")), limits)
        groups = labels >= count if kind == "clusters" else np.arange(len(labels)) % 2
        return clustered(law, labels, rho, rng), groups.astype(int), {str(kind): labels}

    return f"{count} {kind}, ρ = {rho:.2f}", draw


def draw_steps(rng, law, coarse):
    return draw_coarse(rng, law) if coarse else draw_recording(rng, law, 1)


def misses(about, trial, truth, rng, effort):
    intervals = []
    while len(intervals) < RUNS * effort:
        try:
            intervals.append(trial(rng).confidence_interval())
        except ValueError as error:
            if "so few distinct" not in str(error):
                raise
    low, high = np.transpose(intervals)
    share = np.mean((low > truth + 1e-9) | (high < truth - 1e-9))
    return about, share, share


def angle(rng, effort, coarse=False):
    """The second group is the first one moved; one time in three, not at all."""
    manifold = draw_space(rng)
    # A real factor is scaled by the data, and so only an angle of 0 is known beforehand.
    null = rng.random() < 1 / 3 or manifold.real_columns.size
    law = Law.draw(rng, manifold, modes=1, shapes=SHAPES)
    (about, draw), recording = draw_design(rng, law), draw_steps(rng, law, coarse)
    if not recording:
        return angle(rng, effort, coarse)
    center = true_center(law, np.random.default_rng(0)).estimate.vectors[0]
    length = 0 if null else min(log_uniform(rng, 0.1, 10) / law.modes[0].kappa ** 0.5, 1.4)
    end = manifold.exp(law.modes[0].center, length * direction(law.modes[0], rng))
    there = manifold.carry(center, law.modes[0].center, end)

    def trial(rng, recording=recording, **size):
        z, groups, design = draw(rng, **size)
        vectors = from_normal(law, z)
        vectors[groups == 1] = manifold.carry(vectors[groups == 1], law.modes[0].center, end)
        return rq.k_sample_test(recording(manifold, vectors), groups, **QUICK, **design)

    # The true angle goes into the units of the record.
    per_factor = trial(rng)._contrasts.ruler.per_factor
    truth = np.linalg.norm(manifold.factor_distances(center, there) * per_factor)
    if "blocks" in about and not null:
        # Within blocks the effect is the typical step, and rows off the path move less far.
        exact = lambda manifold, vectors: recording(manifold, vectors[:9]).with_vectors(vectors)  # noqa: E731
        truth = trial(np.random.default_rng(0), exact, count=100_000 // manifold.dim).estimate
    return misses(
        f"angle {length:.2g}; {manifold}, {about}, {law}, {recording}", trial, truth, rng, effort
    )


def typical_distance(law, rng):
    """Solve E d² / (d² + s²) = ½ on new pairs of draws."""
    squares = law.manifold.distance(law.sample(100_000, rng), law.sample(100_000, rng)) ** 2
    return brentq(lambda s: np.mean(squares / (squares + s * s)) - 0.5, 1e-9, 1e3)


def ratio(rng, effort, coarse=False):
    manifold = draw_space(rng)
    law = Law.draw(rng, manifold, modes=1, shapes=SHAPES)
    null = rng.random() < 1 / 3 or manifold.real_columns.size
    other = law if null else scaled(law, log_uniform(rng, 1, 4))
    (about, draw), recording = draw_design(rng, law), draw_steps(rng, other, coarse)
    if not recording:
        return ratio(rng, effort, coarse)
    first, second = (typical_distance(own, np.random.default_rng(0)) for own in (law, other))

    def trial(rng):
        z, groups, design = draw(rng)
        vectors = np.where(groups[:, None], from_normal(other, z), from_normal(law, z))
        return rq.k_sample_test(recording(manifold, vectors), groups, "spread", **QUICK, **design)

    about = f"ratio {first / second:.2g}; {manifold}, {about}, {law}, {recording}"
    return misses(about, trial, first / second, rng, effort)


def true_dependence(a, b):
    """Return Fisher and Lee's correlation of two circles, or else the distance correlation."""
    if a.manifold.width == b.manifold.width == 2 == a.manifold.dim + b.manifold.dim:
        angles = [np.arctan2(y.vectors[:, 1], y.vectors[:, 0]) for y in (a, b)]
        f, g = (np.sin(t - np.roll(t, 1)) for t in angles)
        return f @ g / np.sqrt((f @ f) * (g @ g))
    tables = []
    for y in a, b:
        d = squareform(pdist(y.manifold.embed(y.vectors[:3000])))
        d = (
            d
            - (d.sum(0) + d.sum(1, keepdims=True)) / (len(d) - 2)
            + d.sum() / (len(d) - 1) / (len(d) - 2)
        )
        tables.append(d * (1 - np.eye(len(d))))
    f, g = tables
    return max(np.vdot(f, g) / np.sqrt(np.vdot(f, f) * np.vdot(g, g)), 0) ** 0.5


def dependence(rng, effort):
    while (
        manifold := rq.Manifold([1]) if rng.random() < 0.4 else draw_space(rng)
    ).real_columns.size:
        pass
    law = Law.draw(rng, manifold)
    other = replace(law, modes=tuple(replace(mode, kappa=mode.kappa * 2) for mode in law.modes))
    tie, n = rng.uniform(0, 0.95) * (rng.random() < 2 / 3), draw_size(rng, 10, 500)
    kind, rho = rng.choice(["rows", "rows", "clusters", "serial"]), rng.uniform(0, 0.9)
    count, limits, n = draw_size(rng, 12, 40), draw_limits(rng), max(n, 300 * (kind == "serial"))

    def points(z, noise):
        sides = from_normal(law, z), from_normal(other, tie * z + (1 - tie**2) ** 0.5 * noise)
        return [rq.Points.on(manifold, side) for side in sides]

    def trial(rng):
        labels = draw_clusters(rng, count, limits)
        normal, design = {
            "rows": (lambda: rng.standard_normal((n, width(law))), {}),
            "clusters": (lambda: clustered(law, labels, rho, rng), {"clusters": labels}),
            "serial": (lambda: serial(law, n, rho, rng), {"serial": True}),
        }[kind]
        return rq.independence_test(*points(normal(), normal()), **QUICK, **design)

    many = np.random.default_rng(0).standard_normal((2, 400_000 // manifold.dim, width(law)))
    truth = true_dependence(*points(*many)) if tie else 0
    size = f"{count} clusters, ρ = {rho:.2f}" if kind == "clusters" else f"{n} {kind}"
    return misses(f"coefficient {truth:.2f}; {manifold}, {size}, {law}", trial, truth, rng, effort)


MEASURES = {
    "angle": Measure("Angle between centres: misses", angle, 36, 0.07, overall),
    "ratio": Measure("Ratio of spreads: misses", ratio, 30, 0.07, overall),
    "coarse-angle": Measure("Coarse steps: angle", partial(angle, coarse=True), 20, 0.07, overall),
    "coarse-ratio": Measure("Coarse steps: ratio", partial(ratio, coarse=True), 20, 0.07, overall),
    "dependence": Measure("Dependence: misses", dependence, 24, 0.07, overall),
}

if __name__ == "__main__":
    audit(__doc__, MEASURES)
