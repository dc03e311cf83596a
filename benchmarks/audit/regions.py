"""The audit of medians and regions, on random scenarios. Each figure is the worse the larger."""

from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
from report import Measure, audit, header, row
from scenarios import SHAPES, Law, Recording, draw_size, draw_space, log_uniform
from scipy.stats import spearmanr, vonmises_fisher

import rmquantile as rq
from rmquantile._quantiles import fit_of
from rmquantile.distributions import Watson

#: The sizes at which the level function starts to gather rows, and changes its folds and its sums.
SWITCHES = (32, 100, 256, 500)
LEVELS = np.array([0.5, 0.9])
NO_GIRDLE = SHAPES[:3]
#: A row is far if it is this many times as far from every other as a mode's typical radius.
FAR = 8


def repeats(n, effort, work=1200):
    """Return fewer repeats for larger samples, which vary less."""
    return effort * int(np.clip(work / n, 3, 40))


def name(manifold, n, law, recording=""):
    return ", ".join(filter(None, map(str, (manifold, f"n = {n}", law, recording))))


def geodesic_median(manifold, vectors):
    """Run Weiszfeld's steps from the best of some rows."""
    some = vectors[:100]
    median = some[np.sqrt(manifold.cost_matrix(some, vectors)).sum(axis=1).argmin()]
    for step in range(60):
        tangents = manifold.log(median, vectors)
        distances = manifold.distance(median, vectors)
        weights = 1 / np.maximum(distances, np.median(distances) / (2 + step) ** 2 + 1e-15)
        median = manifold.normalize(manifold.exp(median, weights @ tangents / weights.sum()))
    return median


def radius(mode):
    return (mode.manifold.dim / mode.kappa) ** 0.5


def circle(rng, effort):
    """Count the distinct values by which the median, or an arc's end, misses the classical one."""
    manifold, n, recording = (
        rq.Manifold((1,)),
        draw_size(rng, switches=SWITCHES),
        Recording.draw(rng),
    )
    law, misses = Law.draw(rng, manifold, modes=1, kappas=(2, 1e4)), []
    for _ in range(repeats(n, effort, 400)):
        y = recording(manifold, law.sample(n, rng))
        q, z = rq.quantiles(y), y.vectors @ [1, 1j]
        best = z[np.abs(np.angle(z[:, None] / z)).sum(axis=1).argmin()]
        angles = np.angle(z / best)
        found, wanted = [q.median.vectors[0]], [0.5]
        # The 90% arc of a law with strays runs into empty space, and is not one arc.
        for level in LEVELS[: 1 if law.strays or n < 20 else 2]:
            arcs = q.contour(level)
            ends = np.vstack([arc.vectors for arc in arcs])
            order = np.argsort(np.angle(ends @ [1, 1j] / best))
            found += [ends[order[0]], ends[order[-1]]]
            wanted += [(1 - level) / 2, (1 + level) / 2]
        ends = np.sort(
            [
                np.angle(np.array(found) @ [1, 1j] / best),
                np.quantile(angles, wanted, method="weibull"),
            ],
            axis=0,
        )
        values = np.unique(angles.round(9))
        misses.append(
            ((values > ends[0, :, None] + 1e-8) & (values < ends[1, :, None] - 1e-8))
            .sum(axis=1)
            .max()
        )
    return name(manifold, n, law, recording), np.mean(misses)


def median_error(rng, effort):
    manifold, n = draw_space(rng), draw_size(rng, switches=SWITCHES)
    law = Law.draw(rng, manifold, modes=1, shapes=SHAPES[:2], strays=rng.uniform(0, 0.2))
    errors = []
    for _ in range(repeats(n, effort, 3000)):
        y = Recording()(manifold, law.sample(n, rng))
        both = np.array([rq.quantiles(y).median.vectors[0], geodesic_median(manifold, y.vectors)])
        errors.append(manifold.distance(both, law.modes[0].center))
    return name(manifold, n, law), np.divide(*np.mean(errors, axis=0))


def median_in_a_mode(rng, effort):
    """Return the share of the nearest mode's draws that are nearer its centre than the median."""
    manifold, n = draw_space(rng), draw_size(rng, 30, switches=SWITCHES)
    count, kappas = rng.integers(2, 5), (300 * manifold.dim, 3e4)
    law = Law.draw(rng, manifold, modes=count, kappas=kappas, shapes=SHAPES[:2], strays=0)
    law, depths = replace(law, masses=np.full(count, 1 / count)), []
    radii = [manifold.distance(mode.sample(500, rng), mode.center) for mode in law.modes]
    centers = np.array([mode.center for mode in law.modes])
    for _ in range(repeats(n, effort)):
        median = rq.quantiles(Recording()(manifold, law.sample(n, rng))).median.vectors
        depths.append(np.mean(radii < manifold.distance(centers, median)[:, None], axis=1).min())
    return name(manifold, n, law), np.mean(depths)


def false_splits(rng, effort):
    manifold, n, recording = draw_space(rng), draw_size(rng, switches=SWITCHES), Recording.draw(rng)
    law = Law.draw(rng, manifold, modes=1)
    samples = (recording(manifold, law.sample(n, rng)) for _ in range(repeats(n, effort)))
    share = np.mean([bool(fit_of(rq.quantiles(y)).modes) for y in samples])
    return name(manifold, n, law, recording), share, share


def strays_inside(rng, effort):
    manifold, n, recording = (
        draw_space(rng),
        draw_size(rng, 20, switches=SWITCHES),
        Recording.draw(rng),
    )
    kappas = (100 * manifold.dim, 1e4)
    law = Law.draw(
        rng, manifold, modes=1, kappas=kappas, shapes=NO_GIRDLE, strays=rng.uniform(0.02, 0.2)
    )
    mode, inside = law.modes[0], [False]
    for _ in range(repeats(n, effort, 400)):
        vectors, labels = law.labelled(n, rng)
        y = recording(manifold, vectors)
        reach = FAR * radius(mode) + np.radians(recording.step) * manifold.dim**0.5
        far = (labels < 0) & (manifold.distance(vectors, mode.center) > reach)
        inside += list(rq.quantiles(y).contains(y[far], 0.5))
    return name(manifold, n, law, recording), np.mean(inside)


def far_row(method, rng, effort):
    manifold, n = draw_space(rng), draw_size(rng, 20, switches=SWITCHES)
    law = Law.draw(rng, manifold, kappas=(300 * manifold.dim, 3e4), shapes=NO_GIRDLE, strays=0)
    reach, missed = FAR * max(map(radius, law.modes)), []
    for _ in range(repeats(n, effort, 400)):
        (clean, labels), places = law.labelled(n - 1, rng), manifold.uniform(200, rng)
        # A mode that gave a handful of rows would be more far rows.
        few = np.bincount(labels)[labels] < 5
        clean[few] = law.modes[np.bincount(labels).argmax()].sample(few.sum(), rng)
        gaps = np.sqrt(2 * manifold.cost_matrix(places, clean).min(axis=1))
        y = Recording()(manifold, np.vstack([places[np.argmax(gaps > reach)], clean]))
        missed.append(method(y).level(y[0])[0] <= 0.95)
    return name(manifold, n, law), np.mean(missed)


def median_level(rng, effort):
    manifold, n, recording = draw_space(rng), draw_size(rng, switches=SWITCHES), Recording.draw(rng)
    law = Law.draw(rng, manifold)
    fits = (rq.quantiles(recording(manifold, law.sample(n, rng))) for _ in range(3 * effort))
    return name(manifold, n, law, recording), max(q.level(q.median)[0] for q in fits)


def coverage(method, n, count, rng, effort, own_rows=False):
    """Return the larger miss at 0.5 and 0.9 in points, less the mass of the heaviest cell."""
    manifold, recording = draw_space(rng), Recording.draw(rng)
    n, law, covered = n or draw_size(rng, 20, switches=SWITCHES), Law.draw(rng, manifold), []
    draws = recording(manifold, law.sample(4000, rng))
    cell = np.unique(draws.vectors.round(9), axis=0, return_counts=True)[1].max() / len(draws)
    for _ in range(count * effort if count else repeats(n, effort, 600)):
        y = recording(manifold, law.sample(n, rng))
        new = y if own_rows else recording(manifold, law.sample(min(2 * n + 50, 2000), rng))
        covered.append(np.mean(method(y).level(new)[:, None] <= LEVELS, axis=0))
    means = np.mean(covered, axis=0)
    text = f"{name(manifold, n, law, recording)} ({means[0]:.3f}, {means[1]:.3f})"
    return text, 100 * max(np.abs(means - LEVELS).max() - cell, 0)


def fisher_fits(method, n, count, rng, effort):
    """Draw κ, and return it with regions of that Fisher law on S²."""
    kappa = log_uniform(rng, 2, 1e4)
    law = vonmises_fisher([0, 0, 1], kappa)
    return kappa, (method(rq.sphere(law.rvs(n, random_state=rng))) for _ in range(count * effort))


def area(method, n, count, rng, effort):
    kappa, fits = fisher_fits(method, n, count, rng, effort)
    true = -np.log1p(0.9 * np.expm1(-2 * kappa)) / kappa / 2
    # Even probes of a cap that is ten times as large.
    cap, steps = min(10 * true, 1), np.arange(2000) + 0.5
    probes = rq.latlon(np.degrees(np.arcsin(1 - cap * steps / 1000)), steps * 222.49224 % 360)
    return f"κ = {kappa:.3g}", np.mean([q.contains(probes, 0.9).mean() for q in fits]) * cap / true


def other_area(method, n, count, rng, effort):
    """Return the same for a Watson cluster of axes, or a normal law on the cylinder."""
    kappa, steps = log_uniform(rng, 8, 1e4), np.arange(2000) + 0.5
    if rng.random() < 0.5:
        law = Watson([0, 0, 1], kappa)
        true = np.quantile(1 - law.rvs(100_000, rng).vectors[:, 2], 0.9)
        cap, samples = min(10 * true, 1), (law.rvs(n, rng) for _ in range(count * effort))
        plunges = np.degrees(np.arcsin(1 - cap * steps / 2000))
        probes, ratio = rq.decinc(steps * 222.49224 % 360, plunges, axial=True), cap / true
    else:

        def cylinder(z):
            return rq.product(rq.circle(z[0] / kappa**0.5, "radians"), rq.real(50 + 7 * z[1]))

        samples = (cylinder(rng.standard_normal((2, n))) for _ in range(count * effort))
        z, ratio = np.sqrt(10 * np.log(100) * steps / 2000) * np.exp(2.39996j * steps), 10
        probes = cylinder([z.real, z.imag])
    inside = np.mean([method(y).contains(probes, 0.9).mean() for y in samples])
    return f"{probes.manifold}, κ = {kappa:.3g}", inside * ratio


def negative_speeds(method, rng, effort):
    """Return the percentage of the 90% region's area below zero, for Weibull speeds."""
    n, shape, kappa = draw_size(rng, 20), rng.uniform(1, 2.5), log_uniform(rng, 0.5, 100)
    angles, speeds = np.meshgrid(np.arange(-179, 180, 2), np.arange(-2, 5, 0.025) + 0.0125)
    probes, shares = rq.product(rq.circle(angles.ravel(), "degrees"), rq.real(speeds.ravel())), []
    for _ in range(3 * effort):
        y = rq.product(
            rq.circle(rng.vonmises(0, kappa, n), "radians"), rq.real(rng.weibull(shape, n))
        )
        shares.append(np.mean(speeds.ravel()[method(y).contains(probes, 0.9)] < 0))
    return f"n = {n}, shape {shape:.2g}, κ = {kappa:.2g}", 100 * np.mean(shares)


def contour_shape(method, rng, effort):
    """Return the mean, over samples, of the sharpest turn in degrees; 180 for a second piece."""
    n = draw_size(rng, 30)
    kappa, fits = fisher_fits(method, n, 4, rng, effort)
    turns = []
    for curves in (q.contour(0.9) for q in fits):
        z = (curves[0].vectors[:, :2] / (1 + curves[0].vectors[:, 2:])) @ [1, 1j]
        lengths = np.append(0, np.abs(np.diff(z)).cumsum())
        sides = np.diff(np.interp(np.linspace(0, lengths[-1], 61), lengths, z))
        turns.append(
            np.abs(np.angle(sides / np.roll(sides, 1), deg=True)).max() if len(curves) == 1 else 180
        )
    return f"n = {n}, κ = {kappa:.3g}", np.mean(turns)


def agreement(rng, effort):
    """Return 1 − the rank correlation of `level` with the ranks' levels, in a large sample."""
    manifold = rq.Manifold([(2,), (1, 1)][rng.integers(2)])
    law = Law.draw(rng, manifold, strays=0)
    fits = (rq.quantiles(Recording()(manifold, law.sample(2000, rng))) for _ in range(effort))
    return name(manifold, 2000, law), np.mean(
        [1 - spearmanr(q.levels, q.level(q.data))[0] for q in fits]
    )


def proteins(folder):
    if folder is None:
        return
    header("20,000 rows", "Regions", "Share of the space at 0.9", "Coverage of the other rows")
    for file in ("protein_top8000_phipsi", "protein_top8000_arg_t6"):
        table = (
            pd.read_csv(folder / f"{file}.csv").filter(like="_deg").sample(frac=1, random_state=0)
        )
        y = rq.torus(table[:45_000], units="degrees")
        everywhere = y.with_vectors(y.manifold.lattice(100_000))
        for method in METHODS:
            regions = method(y[:20_000])
            shares = (regions.contains(points, 0.9).mean() for points in (everywhere, y[20_000:]))
            row(y.manifold, method.__name__, *(f"{share:.2%}" for share in shares))


METHODS = [rq.quantiles, rq.density_regions]
MEASURES = {
    "circle": Measure(
        "Circle: values between our median or arc's end and the classical", circle, 100, 1
    ),
    "error": Measure("Median's error over the geodesic median's", median_error, 100, 1.5),
    "modes": Measure(
        "Share of its mode that is more central than the median", median_in_a_mode, 100, 0.5
    ),
    "splits": Measure(
        "Share of samples of one mode that are split",
        false_splits,
        400,
        0.1,
        lambda shares: f"mean {np.mean(shares):.3f}",
    ),
    "strays": Measure("Share of far strays in the 50% region", strays_inside, 60, 0),
    "level": Measure("Highest level of the median", median_level, 200, 0.15),
    "agreement": Measure(
        "1 − correlation of `level` with the ranks, n = 2,000", agreement, 30, 0.1
    ),
}
for key, method in zip(("", "density-"), METHODS, strict=True):
    for part, title, cell, cells, limit in (
        ("far", "share of lone far rows at 0.95 or less", partial(far_row, method), 60, 0),
        (
            "own",
            "own rows inside, miss in points",
            partial(coverage, method, 0, 0, own_rows=True),
            60,
            10,
        ),
        ("small", "coverage at n = 30, miss in points", partial(coverage, method, 30, 40), 60, 5),
        (
            "large",
            "coverage at n = 1,000, miss in points",
            partial(coverage, method, 1000, 5),
            60,
            2,
        ),
        ("area30", "area over the true one's, n = 30", partial(area, method, 30, 100), 8, 1.25),
        ("area300", "area over the true one's, n = 300", partial(area, method, 300, 20), 8, 1.1),
        (
            "other30",
            "area over the true one's on RP² and S¹ × R, n = 30",
            partial(other_area, method, 30, 60),
            8,
            1.25,
        ),
        (
            "other300",
            "area over the true one's on RP² and S¹ × R, n = 300",
            partial(other_area, method, 300, 15),
            8,
            1.1,
        ),
        ("speeds", "area at negative speeds, %", partial(negative_speeds, method), 20, 5),
        (
            "shape",
            "sharpest turn of a contour of 60 sides, °",
            partial(contour_shape, method),
            12,
            30,
        ),
    ):
        MEASURES[key + part] = Measure(f"`{method.__name__}`: {title}", cell, cells, limit)

if __name__ == "__main__":
    audit(__doc__, MEASURES, {"proteins": proteins})
