"""How much power the tests lose to the best peer, on random scenarios and the same samples."""

from dataclasses import replace

import numpy as np
import peers
from departures import Dependence, Difference, direction, draw_sizes, moved, sized
from levels import describe, draw_compact_space
from report import Measure, audit
from scenarios import Law, draw_size, draw_space, log_uniform
from scipy import special

import rmquantile as rq
from rmquantile.distributions import Mixture, Uniform, VonMisesFisher

RUNS = 60
OPTIONS = {"n_resamples": peers.PERMUTATIONS}


def powers(trial, rng, effort, runs=RUNS):
    """Return the share of trials that each test rejects. A trial gives their p-values by name."""
    trials = [trial(rng) for _ in range(runs * effort)]
    return {name: np.mean([t[name] <= 0.05 for t in trials]) for name in trials[0]}


def shortfall(about, found, rivals):
    best = max(rivals, key=found.get)
    about = f"{found['rmquantile']:.2f} against {found[best]:.2f} for {best}; {about}"
    return about, found[best] - found["rmquantile"], found


def means(cells):
    """Say each test's mean power, and where it does not run everywhere, ours in its cells."""
    parts = []
    for name in dict.fromkeys(name for cell in cells for name in cell):
        own, ours = np.mean([(c[name], c["rmquantile"]) for c in cells if name in c], axis=0)
        parts.append(
            f"{name} {own:.3f}" + f" (ours {ours:.3f})" * any(name not in c for c in cells)
        )
    return "Mean power: " + ", ".join(parts)


def against_peers(draw, rivals, ours):
    """Return a cell that draws scenarios until one can be sized by ``rivals(*sample, rng)``."""

    def run(rng, effort):
        size = None
        while size is None:
            scenario = draw(rng)

            def rejects(size, rng, scenario=scenario):
                return [p <= 0.05 for p in rivals(*scenario.sample(size, rng), rng).values()]

            size = sized(rejects, rng)

        def trial(rng):
            sample = scenario.sample(size, rng)
            return ours(*sample, rng, effort) | rivals(*sample, rng)

        found = powers(trial, rng, effort)
        return shortfall(scenario, found, [name for name in found if "rmquantile" not in name])

    return run


def embedded(*samples):
    """Return Euclidean coordinates for the peers, with real factors scaled as a user would."""
    manifold, vectors = samples[0].manifold, np.vstack([y.vectors for y in samples])
    real = manifold.real_columns
    vectors[:, real] = (vectors[:, real] - vectors[:, real].mean(axis=0)) / (
        vectors[:, real].std(axis=0) + 1e-12
    )
    return np.split(manifold.embed(vectors), np.cumsum([len(y) for y in samples])[:-1])


def pvalues(statistics):
    return {name: peers.monte_carlo(values) for name, values in statistics.items()}


def sample_peers(a, b, rng):
    circle = a.manifold.dim == 1 and not a.manifold.real_columns.size
    return pvalues(peers.two_sample_statistics(*embedded(a, b), rng, circle))


def independence_peers(a, b, rng):
    y = embedded(b)[0] if isinstance(b, rq.Points) else b
    return pvalues(peers.independence_statistics(embedded(a)[0], y, rng))


def both_scores(test):
    """The cells that run again are there for the default alone."""

    def run(a, b, rng, effort):
        found = {"rmquantile": test(a, b, rng=rng, **OPTIONS).pvalue}
        if effort == 1:
            found["rmquantile's ranks"] = test(a, b, scores="ranks", rng=rng, **OPTIONS).pvalue
        return found

    return run


def classical(against, strays, unequal=False):
    """Return a cell of Fisher data, beside Watson's F or Wallraff's test at its true 5% point."""
    name, peer = (
        ("Watson's F", peers.watson_f) if against == "location" else ("Wallraff", peers.wallraff)
    )

    def run(rng, effort):
        p = int(rng.choice([1, 1, 2, 2, 2, 3, 5, 9]))
        kappa, n = p * log_uniform(rng, 10, 1e3), draw_size(rng, 5, 30 if unequal else 100)
        sizes, sign = (n, 10 * n if unequal else n), rng.choice([-1, 1])
        share = rng.uniform(0.05, 0.2) * strays

        def laws(size):
            shift, ratio = (
                (size * 6 / kappa**0.5, 1) if against == "location" else (0, 100.0 ** (sign * size))
            )
            for angle, scale in (0, max(1, 1 / ratio)), (shift, max(1, ratio)):
                law = VonMisesFisher(
                    np.append([np.cos(angle), np.sin(angle)], np.zeros(p - 1)), kappa * scale
                )
                yield Mixture([law, Uniform([p])], [1 - share, share])

        def draws(size, count, rng):
            pairs = zip(laws(size), sizes, strict=True)
            return zip(
                *(law.rvs(count * m, rng).vectors.reshape(count, m, -1) for law, m in pairs),
                strict=True,
            )

        point = np.quantile([peer(x, y) for x, y in draws(0, 1000, rng)], 0.05) * (1 - 1e-9)
        size = sized(lambda s, rng: [peer(*next(draws(s**2, 1, rng))) <= point], rng) or 1
        manifold, samples = rq.Manifold([p]), draws(size**2, 2 * RUNS * effort, rng)

        def trial(rng):
            x, y = next(samples)
            a, b = rq.Points.on(manifold, x), rq.Points.on(manifold, y)
            ours = rq.two_sample_test(a, b, against, rng=rng, **OPTIONS).pvalue
            return {"rmquantile": ours, name: float(peer(x, y) > point)}

        about = f"{manifold}, {describe(sizes)}, κ = {kappa:.2g}" + f", {share:.0%} strays" * strays
        return shortfall(about, powers(trial, rng, effort, 2 * RUNS), [name])

    return run


def uniformity(rng, effort):
    """A share of the rows comes from a law, or from that and its mirror image."""
    size = None
    while size is None:
        manifold, n = draw_compact_space(rng), draw_size(rng, 10, 300)
        law = Law.draw(rng, manifold, kappas=(0.5, 100), strays=0)
        sign = -1 if rng.random() < 0.25 else 1
        null = peers.uniformity_statistics(
            manifold.embed(manifold.uniform(499 * n, rng)).reshape(499, n, -1)
        )

        def sample(size, rng, law=law, n=n, sign=sign):
            drawn = law.sample(n, rng) * np.where(rng.random((n, 1)) < 0.5, sign, 1)
            chosen = rng.random((n, 1)) < size
            return rq.Points.on(law.manifold, np.where(chosen, drawn, law.manifold.uniform(n, rng)))

        def rivals(y, null=null):
            own = peers.uniformity_statistics(y.manifold.embed(y.vectors)[None])
            return pvalues({name: np.append(own[name], null[name]) for name in null})

        size = sized(lambda s, rng: [p <= 0.05 for p in rivals(sample(s, rng)).values()], rng)

    def trial(rng):
        y = sample(size, rng)
        return {"rmquantile": rq.uniformity_test(y, rng=rng, **OPTIONS).pvalue} | rivals(y)

    about = f"{manifold}, {n} rows, {size:.0%} from {law}" + ", mirrored" * (sign < 0)
    return shortfall(about, powers(trial, rng, effort), list(null))


def apart(rng, effort):
    """The largest p-value of samples that lie farther apart than either is wide."""
    manifold = draw_space(rng)
    law = Law.draw(
        rng,
        manifold,
        modes=1,
        shapes=["round", "elongated", "skewed"],
        kappas=(30 * manifold.dim, 1e4),
        strays=0,
    )
    sizes = [(5, 5), (3, 12), (2, 30), draw_sizes(rng, 5, 30)][rng.integers(4)]
    mode = law.modes[0]
    gap = min(log_uniform(rng, 12, 100) * (manifold.dim / mode.kappa) ** 0.5, np.pi)
    other = replace(law, modes=(moved(mode, gap * direction(mode, rng)),))
    worst = 0
    for _ in range(3 * effort):
        x, y = law.sample(sizes[0], rng), other.sample(sizes[1], rng)
        widths = [manifold.cost_matrix(*pair) for pair in [(x, x), (y, y), (x, y)]]
        if max(widths[0].max(), widths[1].max()) < widths[2].min():
            a, b = rq.Points.on(manifold, x), rq.Points.on(manifold, y)
            for against in ["any", "location"][: 1 + (min(sizes) >= 5)]:
                worst = max(worst, rq.two_sample_test(a, b, against, rng=rng).pvalue)
    least = (1 + (sizes[0] == sizes[1])) / special.comb(sum(sizes), sizes[0])
    return f"{manifold}, {describe(sizes)}, {law}; the least possible is {least:.2g}", worst


MEASURES = {
    "any": Measure(
        "Any difference",
        against_peers(Difference.draw, sample_peers, both_scores(rq.two_sample_test)),
        60,
        0.15,
        means,
    ),
    "independence": Measure(
        "Independence",
        against_peers(Dependence.draw, independence_peers, both_scores(rq.independence_test)),
        40,
        0.15,
        means,
    ),
    "location": Measure("Location, equal sizes", classical("location", False), 16, 0.1, means),
    "location-unequal": Measure(
        "Location, 1 : 10", classical("location", False, True), 12, 0.1, means
    ),
    "location-strays": Measure("Location, strays", classical("location", True), 12, 0, means),
    "spread": Measure("Spread, equal sizes", classical("spread", False), 16, 0.1, means),
    "spread-unequal": Measure("Spread, 1 : 10", classical("spread", False, True), 12, 0.1, means),
    "spread-strays": Measure("Spread, strays", classical("spread", True), 12, 0, means),
    "uniformity": Measure("Uniformity", uniformity, 40, 0.25, means),
    "apart": Measure("Samples apart: largest p-value", apart, 60, 0.01),
}

if __name__ == "__main__":
    audit(__doc__, MEASURES)
