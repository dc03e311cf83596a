"""How often the tests reject true nulls at 5%, on random scenarios."""

from dataclasses import replace

import numpy as np
from departures import direction, draw_coarse, draw_recording, draw_sizes, turned
from report import Measure, audit
from scenarios import STEPS, Law, Recording, draw_size, draw_space, log_uniform
from scipy import stats

import rmquantile as rq
from rmquantile import distributions as laws
from rmquantile._inference.copies import LARGE

RUNS = 200
#: With 39 resamples an exact test rejects exactly 5%. The others get more, as they do in use.
EXACT, APPROXIMATE = 39, 99


def rejected(trial, rng, effort, runs=RUNS):
    return np.mean([trial(rng).pvalue <= 0.05 for _ in range(runs * effort)])


def cell(description, share):
    return description, share, share


def overall(shares):
    return f"Mean {np.mean(shares):.4f}"


def draw_compact_space(rng):
    while (manifold := draw_space(rng)).real_columns.size:
        pass
    return manifold


def draw_groups(rng, low):
    """Draw two sizes or, one time in four, those of 3 to 100 groups."""
    if rng.random() < 0.75:
        return draw_sizes(rng, low)
    count = round(log_uniform(rng, 3, 100))
    return tuple(draw_size(rng, low, max(400 // count, low + 1)) for _ in range(count))


def describe(sizes):
    if len(sizes) == 2:
        return f"{sizes[0]} + {sizes[1]}"
    return f"{len(sizes)} groups of {min(sizes)} to {max(sizes)}"


def compare(recording, manifold, samples, against, count, rng, **options):
    y = recording(manifold, np.vstack(samples))
    groups = np.repeat(np.arange(len(samples)), [len(sample) for sample in samples])
    return rq.k_sample_test(y, groups, against, n_resamples=count, rng=rng, **options)


def samples(rng, effort):
    law, sizes = Law.draw(rng, draw_space(rng)), draw_groups(rng, 2)
    recording, scores = Recording.draw(rng), "ranks" if rng.random() < 0.2 else "adaptive"

    def trial(rng):
        drawn = [law.sample(n, rng) for n in sizes]
        return compare(recording, law.manifold, drawn, "any", EXACT, rng, scores=scores)

    about = f"{scores}; {law.manifold}, {describe(sizes)}, {law}, {recording}"
    return cell(about, rejected(trial, rng, effort))


def independence(rng, effort):
    first, second = (Law.draw(rng, draw_space(rng)) for _ in range(2))
    n, recording = draw_size(rng, 5, 150), Recording.draw(rng)

    def trial(rng):
        a, b = (recording(law.manifold, law.sample(n, rng)) for law in (first, second))
        return rq.independence_test(a, b, n_resamples=EXACT, rng=rng)

    about = f"{first.manifold} and {second.manifold}, {n} rows, {recording}"
    return cell(about, rejected(trial, rng, effort))


def uniformity(rng, effort):
    manifold, recording = draw_compact_space(rng), Recording.draw(rng)
    n = draw_size(rng, 5, 2000, switches=[LARGE])

    def trial(rng):
        y = recording(manifold, manifold.uniform(n, rng))
        return rq.uniformity_test(y, n_resamples=EXACT if n < LARGE else None, rng=rng)

    return cell(f"{manifold}, {n} rows, {recording}", rejected(trial, rng, effort, RUNS // 2))


def symmetry(rng, effort):
    manifold, n = draw_compact_space(rng), draw_size(rng, 5, 700, switches=[LARGE])
    law = Law.draw(rng, manifold, modes=1, shapes=["round"])
    law = replace(law, clump=None)
    recording, axis = draw_recording(rng, law), rq.Points.on(manifold, law.modes[0].center)

    def trial(rng):
        y = recording(manifold, law.sample(n, rng))
        return rq.symmetry_test(y, axis, n_resamples=EXACT if n < LARGE else None, rng=rng)

    return cell(
        f"{manifold}, {n} rows, {law}, {recording}", rejected(trial, rng, effort, RUNS // 2)
    )


class Given:
    """A scenario's law, as the null of a test of fit."""

    def __init__(self, law):
        self.law = law

    def rvs(self, size, rng):
        return rq.Points.on(self.law.manifold, self.law.sample(size, rng))


def fit(rng, effort):
    law, n = Law.draw(rng, draw_space(rng)), draw_size(rng, 5, 600, switches=[LARGE])
    recording = draw_recording(rng, law)

    def trial(rng):
        y = recording(law.manifold, law.sample(n, rng))
        return rq.goodness_of_fit_test(
            y, Given(law), n_resamples=EXACT if n < LARGE else None, rng=rng
        )

    about = f"{law.manifold}, {n} rows, {law}, {recording}"
    return cell(about, rejected(trial, rng, effort, RUNS // 4))


def family(rng, effort):
    dims = [(1,), (1,), (2,), (2,), (9,), (20,), (2, 1), (1, 1)][rng.integers(8)]
    manifold, kappa = rq.Manifold(dims), log_uniform(rng, 0.5, 1e3) * max(dims)
    if dims == (1, 1):
        kind = laws.BivariateSine
        law = kind(rng.uniform(0, 6, 2), min(kappa, 100), min(kappa, 100) / 2, units="radians")
    else:
        centers = [rq.sphere(rq.Manifold([p]).uniform(1, rng)) for p in dims]
        law = laws.Product(*(laws.VonMisesFisher(center, kappa) for center in centers))
        kind = laws.ProductFamily(*[laws.VonMisesFisher] * len(dims))
    n, recording = draw_size(rng, 8, 1000), Recording.draw(rng)
    recording = recording if np.radians(recording.step) < 2.5 / kappa**0.5 else Recording()

    def trial(rng):
        y = recording(manifold, law.rvs(n, rng).vectors)
        return rq.goodness_of_fit_test(y, kind, n_resamples=EXACT, rng=rng)

    about = f"{manifold}, {n} rows, κ = {kappa:.2g}, {recording}"
    return cell(about, rejected(trial, rng, effort, RUNS // 4))


def named(against, variants, coarse=False):
    """Return a cell in which ``variants(rng, manifold, count)`` draws each group's sampler.

    A step is at most one sd of the tightest group, or if it is `coarse`, from one to five.
    """

    def run(rng, effort):
        while (manifold := draw_space(rng)).dim == 1 and against == "shape":
            pass
        sizes = draw_groups(rng, 5)
        if rng.random() < 0.2:
            law = Law.draw(rng, manifold)
            about, tightest, samplers = f"one law: {law}", law, [law.sample] * len(sizes)
        else:
            about, tightest, samplers = variants(rng, manifold, len(sizes))
        recording = draw_recording(rng, tightest, 1)
        if coarse and not (recording := draw_coarse(rng, tightest)):
            return run(rng, effort)

        def trial(rng):
            drawn = [sampler(n, rng) for sampler, n in zip(samplers, sizes, strict=True)]
            try:
                return compare(recording, manifold, drawn, against, APPROXIMATE, rng)
            except ValueError as error:
                # Small groups can fall into opposite modes, where shapes are not compared.
                if "so far apart" not in str(error):
                    raise
                return trial(rng)

        about = f"{manifold}, {describe(sizes)}, {about}, {recording}"
        return cell(about, rejected(trial, rng, effort))

    return run


def scaled(law, ratio):
    """Return the law with the sd of its one mode divided by `ratio`."""
    return replace(law, modes=(replace(law.modes[0], kappa=law.modes[0].kappa * ratio**2),))


def one_center(rng, manifold, count):
    """Symmetric laws about one centre, with any spreads, shapes and shares of scattered strays."""
    first = Law.draw(rng, manifold, modes=1, shapes=["round", "elongated"], kappas=(0.5, 1e3))
    first, parts = replace(first, clump=None), []
    if manifold.real_columns.size:
        first = first.clean()
    for _ in range(count):
        law = scaled(first, log_uniform(rng, 1, 10))
        mode = turned(law.modes[0], rng.uniform(0, np.pi)) if manifold.dim > 1 else law.modes[0]
        parts.append(replace(law, modes=(mode,), strays=first.strays * rng.random()))
    kappas = ", ".join(f"{law.modes[0].kappa:.2g}" for law in parts[:2])
    tightest = max(parts, key=lambda law: law.modes[0].kappa)
    return (
        f"{first.modes[0].shape}, κ = {kappas}, {first.strays:.0%} strays",
        tightest,
        [law.sample for law in parts],
    )


def mirrored(law, about):
    return lambda n, rng: law.manifold.reflect(law.sample(n, rng), about)


def one_spread(rng, manifold, count):
    """Copies of any law, moved anywhere; those of a single tight mode are turned as well."""
    law = Law.draw(rng, manifold)
    parts = [law] * count
    if len(law.modes) == 1 and manifold.dim > 1 and not manifold.real_columns.size:
        mode = law.modes[0]
        if mode.kappa > 30 and mode.shape != "girdle" and not law.strays:
            parts = [replace(law, modes=(turned(mode, rng.uniform(0, np.pi)),)) for _ in parts]
    return f"moved: {law}", law, list(map(mirrored, parts, manifold.uniform(count, rng)))


def one_shape(rng, manifold, count):
    """Copies of a tight mode, scaled up to five times and carried along geodesics."""
    shapes, least = ["round", "elongated", "skewed"], 10 * manifold.dim
    law = Law.draw(rng, manifold, modes=1, shapes=shapes, kappas=(least, 1e4), strays=0)
    mode, reach = law.modes[0], 0.6 if count == 2 else 0.1
    parts = [scaled(law, log_uniform(rng, 1, 5)) for _ in range(count)]
    steps = [rng.uniform(0, reach) * direction(mode, rng) for _ in parts]
    steps[0] *= 0
    middles = [manifold.exp(mode.center, step) for step in steps]
    tightest = max(parts, key=lambda law: law.modes[0].kappa)
    return f"scaled and moved: {law}", tightest, list(map(mirrored, parts, middles))


def lattices(rng, effort):
    """One law, with each sample recorded in its own way."""
    manifold = rq.Manifold([(1,), (1,), (2,), (1, 1)][rng.integers(4)])
    coarse = Recording("steps", float(rng.choice(STEPS[2:])))
    while (other := Recording.draw(rng)).step > coarse.step:
        pass
    law = Law.draw(
        rng, manifold, kappas=(0.5, np.radians(coarse.step) ** -2), shapes=["round", "skewed"]
    )
    sizes = draw_sizes(rng, 10, 1000)

    def trial(rng):
        a, b = (
            r(manifold, law.sample(n, rng)) for r, n in zip((coarse, other), sizes, strict=True)
        )
        return rq.two_sample_test(a, b, n_resamples=EXACT, rng=rng)

    about = f"{manifold}, {describe(sizes)}, {law}, {coarse} and {other}"
    return cell(about, rejected(trial, rng, effort, RUNS // 2))


def limits(rng, effort):
    """The share of resamples that the limit law puts beyond 5%, at the sizes where it starts."""
    while True:
        law = Law.draw(rng, draw_space(rng))
        manifold, recording = law.manifold, draw_recording(rng, law)
        y = recording(manifold, law.sample(1000, rng))
        other = Law.draw(rng, draw_space(rng))
        x = recording(other.manifold, other.sample(1000, rng))
        name = str(
            rng.choice(
                [
                    "any",
                    "any",
                    "five groups",
                    "many groups",
                    "location",
                    "spread",
                    "shape",
                    *["independence"] * 3,
                ]
            )
        )
        groups = np.arange(1000) % 5
        if name == "many groups":
            count = draw_size(rng, 30, 1000)
            sizes = np.ceil(rng.uniform(rng.random(), 1, count) * 700 / count**0.5).astype(int)
            y, labels = (
                recording(manifold, law.sample(sizes.sum(), rng)),
                np.arange(count).repeat(sizes),
            )
            test = lambda **options: rq.k_sample_test(y, labels, **options)  # noqa: B023, E731
        elif name == "independence":
            rows = slice(rng.choice([250, 500, 1000]))
            test = lambda **options: rq.independence_test(y[rows], x[rows], **options)  # noqa: B023, E731
        elif name != "shape" or manifold.dim > 1:
            labels, against = (groups, "any") if name == "five groups" else (groups > 0, name)
            test = lambda **options: rq.k_sample_test(y, labels, against, **options)  # noqa: B023, E731
        else:
            continue
        if (limit := test(rng=rng)).method == "limit law":
            break
    null = test(n_resamples=2000 * effort, rng=rng).null_distribution
    five, one = (np.mean(null >= np.quantile(limit.null_distribution, q)) for q in (0.95, 0.99))
    return f"{name}; {manifold}, {law}, {recording}", five, (five, one)


def both_levels(shares):
    five, one = np.transpose(shares)
    return f"Mean {five.mean():.4f}; at 1%, mean {one.mean():.4f} and largest {one.max():.4f}"


#: An exact test stays below this in 999 of 1,000 cells, when they have been run again.
BAND = {runs: stats.binom.ppf(0.999, 5 * runs, 0.05) / (5 * runs) for runs in (200, 100, 50)}

MEASURES = {
    "samples": Measure("Any difference", samples, 24, BAND[200], overall),
    "independence": Measure("Independence", independence, 12, BAND[200], overall),
    "uniformity": Measure("Uniformity", uniformity, 16, BAND[100], overall),
    "fit": Measure("Fit to a distribution", fit, 12, BAND[50], overall),
    "symmetry": Measure("Symmetry", symmetry, 16, 0.08, overall),
    "family": Measure("Fit to a family", family, 16, 0.08, overall),
    "location": Measure("Location", named("location", one_center), 40, 0.08, overall),
    "spread": Measure("Spread", named("spread", one_spread), 40, 0.08, overall),
    "shape": Measure("Shape", named("shape", one_shape), 24, 0.08, overall),
    **{
        f"coarse-{name}": Measure(
            f"Coarse steps: {name}", named(name, variants, True), 20, 0.08, overall
        )
        for name, variants in [
            ("location", one_center),
            ("spread", one_spread),
            ("shape", one_shape),
        ]
    },
    "lattices": Measure("Two recordings", lattices, 24, 0.08, overall),
    "limits": Measure("Limit laws", limits, 40, 0.065, both_levels),
}

if __name__ == "__main__":
    audit(__doc__, MEASURES)
