"""The level and the power of the tests on pairs, blocks, clusters and series."""

import warnings
from dataclasses import replace
from functools import partial

import numpy as np
from departures import Difference, direction, draw_recording, moved, sized
from dependence import clustered, draw_clusters, draw_limits, from_normal, serial, width
from levels import APPROXIMATE, BAND, EXACT, Given, cell, draw_compact_space, overall, rejected
from report import Measure, audit
from scenarios import Law, Mode, draw_size, draw_space, log_uniform
from scipy import stats

import rmquantile as rq

warnings.filterwarnings("ignore", "Successive rows")
RUNS = 150
OF_GROUPS = ["any", "any", "location", "location", "spread", "shape"]
OF_ONE = ["independence", "uniformity", "centre", "symmetry", "fit"]


def draw_question(rng, questions):
    """Draw a question, and a law for which its null holds."""
    question = str(rng.choice(questions))
    compact = question in ("uniformity", "symmetry")
    manifold = draw_compact_space(rng) if compact else draw_space(rng)
    if question == "shape" and manifold.dim == 1:
        return draw_question(rng, questions)
    if question == "uniformity":
        return question, replace(Law.draw(rng, manifold, modes=1), strays=1, clump=None)
    if question in ("centre", "symmetry"):
        law = Law.draw(rng, manifold, modes=1, shapes=["round"], kappas=(2, 1e4))
        return question, law.clean() if manifold.real_columns.size else replace(law, clump=None)
    return question, Law.draw(rng, manifold)


def ask(question, law, recording, normal, groups, rng, **design):
    """Run a test on a true null. ``normal(rng)`` draws the rows' dependent normal numbers."""
    options = {"n_resamples": APPROXIMATE, "rng": rng, **design}
    y, center = recording(law.manifold, from_normal(law, normal(rng))), law.modes[0].center
    if question == "independence":
        other = recording(law.manifold, from_normal(law, normal(rng)))
        return rq.independence_test(y, other, **options)
    if question == "uniformity":
        return rq.uniformity_test(y, **options)
    if question == "fit":
        return rq.goodness_of_fit_test(y, Given(law), **options)
    if question in ("centre", "symmetry"):
        test = rq.center_test if question == "centre" else rq.symmetry_test
        return test(y, y.with_vectors(center), **options)
    try:
        return rq.k_sample_test(y, groups, question, **options)
    except ValueError as error:
        # Few units can fall into opposite modes, where shapes are not compared, or into few cells.
        if "so far apart" not in str(error) and "so few distinct" not in str(error):
            raise
        return ask(question, law, recording, normal, groups, rng, **design)


def blocks(rng, effort, questions=("any", "location"), largest=12):
    """Pairs, or unequal and incomplete blocks, whose own places differ."""
    question, law = draw_question(rng, questions)
    count, k = draw_size(rng, 6, 60), int(rng.choice([2, 2, 3, 6]))
    recording, rho = draw_recording(rng, law), rng.uniform(0, 0.99)
    labels = draw_clusters(rng, count, (2, 2) if k == 2 and rng.random() < 0.7 else (2, largest))
    groups = (np.arange(len(labels)) + (labels % 3 == 0)) % k

    def trial(rng):
        y = recording(law.manifold, from_normal(law, clustered(law, labels, rho, rng)))
        return rq.k_sample_test(y, groups, question, blocks=labels, n_resamples=EXACT, rng=rng)

    about = f"{question}; {law.manifold}, {k} groups, {len(labels)} rows in {count} blocks, {law}"
    return cell(f"{about}, {recording}", rejected(trial, rng, effort))


def clusters(questions, mixed=False):
    def run(rng, effort):
        question, law = draw_question(rng, questions)
        counts = [draw_size(rng, 6, 15)] * int(rng.choice([2, 2, 2, 4]))
        counts[0] *= 5 if len(counts) == 2 and rng.random() < 0.25 else 1
        counts = counts if question in OF_GROUPS and not mixed else [draw_size(rng, 6, 40)]
        # One time in four, the groups differ in the sizes of their clusters.
        limits, apart = [draw_limits(rng) for _ in counts], rng.random() < 0.25
        limits, k = limits if apart else limits[:1] * len(counts), int(rng.choice([2, 2, 4]))
        recording, rho = draw_recording(rng, law, 1), rng.uniform(0, 0.95)

        def trial(rng):
            parts = [draw_clusters(rng, *own) for own in zip(counts, limits, strict=True)]
            groups = np.repeat(np.arange(len(parts)), [len(part) for part in parts])
            labels = np.concatenate(parts) + np.cumsum([0, *counts])[groups]
            if mixed:
                # Each cluster has its own mixture of groups, and at least one row of each.
                shares = rng.dirichlet(np.ones(k), counts[0]).cumsum(axis=1)[labels, :-1]
                groups = np.sum(rng.random((len(labels), 1)) > shares, axis=1)
                groups = np.append(groups, np.repeat(np.arange(k), counts[0]))
                labels = np.append(labels, np.tile(np.arange(counts[0]), k))
            normal = lambda rng: clustered(law, labels, rho, rng)  # noqa: E731
            return ask(question, law, recording, normal, groups, rng, clusters=labels)

        sizes = " and ".join(f"{low:.0f} to {high:.0f}" for low, high in dict.fromkeys(limits))
        about = f"{' + '.join(map(str, counts))} clusters of {sizes}, ρ = {rho:.2f}"
        about = f"{question}; {law.manifold}, {about}, {law}, {recording}"
        return cell(about, rejected(trial, rng, effort, RUNS))

    return run


def series(questions):
    def run(rng, effort):
        question, law = draw_question(rng, questions)
        n, phi = draw_size(rng, 300, 1000), rng.choice([0.9, rng.uniform(0, 0.9)])
        recording, spell = draw_recording(rng, law, 1), draw_size(rng, 1, 100)
        two = question in OF_GROUPS and rng.random() < 0.5

        def trial(rng):
            groups = rng.permutation(n // spell + 1).repeat(spell)[:n] % 2
            normal = lambda rng: np.vstack([serial(law, n, phi, rng) for _ in range(1 + two)])  # noqa: E731
            groups = np.arange(2 * n) // n if two else groups
            return ask(question, law, recording, normal, groups, rng, serial=True)

        layout = "two series" if two else f"spells of {spell}" if question in OF_GROUPS else "one"
        about = f"{question}; {law.manifold}, {layout}, {n} rows, φ = {phi:.2f}, {law}, {recording}"
        return cell(about, rejected(trial, rng, effort, RUNS))

    return run


def shortfall(about, trial, rng, effort):
    """Return how much more often the best peer rejects. ``trial`` gives ours last, if asked."""
    size = sized(
        lambda size, rng: trial(size, rng, False), np.random.default_rng(rng.integers(2**32))
    )
    if size is None:
        return None
    *peers, ours = np.mean([trial(size, rng, True) for _ in range(RUNS * effort)], axis=0)
    return f"{ours:.2f} against {max(peers):.2f}; {about}", max(peers) - ours, max(peers) - ours


def hotelling(differences):
    """Return the p-value of Hotelling's test that the columns have mean 0."""
    basis, values, _ = np.linalg.svd(differences, full_matrices=False)
    n, p = len(basis), np.sum(values > 1e-9 * values[0])
    share = np.sum(basis[:, :p].sum(axis=0) ** 2) / n
    return stats.beta.sf(share, p / 2, (n - p) / 2) if n > p else 1


def paired_power(rng, effort, drift=False):
    """Subjects are tight or anywhere. One rotation moves them all, or they drift towards one place.

    The peers are Hotelling's tests on the differences of the vectors, on the steps in each factor's
    own coordinates at the subjects' centre, and on the steps' rotation vectors.
    """
    manifold = rq.Manifold([(1,), (1,), (2,), (2,), (1, 1), (3,), (2, 1)][rng.integers(7)])
    n, anywhere = draw_size(rng, 8, 100), rng.random() < 0.5
    shape = str(rng.choice(["round", "elongated"])) if manifold.dim > 1 else "round"
    noise = Mode.draw(rng, manifold, log_uniform(rng, 2, 1e3), shape)
    subjects = replace(noise, kappa=noise.kappa * log_uniform(rng, 0.1, 10), shape="round")
    end = 2 * direction(noise, rng) / noise.kappa**0.5

    def trial(size, rng, ours):
        places = manifold.uniform(n, rng) if anywhere else subjects.sample(n, rng)
        a, b = (manifold.carry(noise.sample(n, rng), noise.center, places) for _ in "ab")
        if drift:
            b = manifold.normalize(b + size * end)
        else:
            b = manifold.carry(b, noise.center, manifold.exp(noise.center, size * end))
        planes = [
            (i, j)
            for s in manifold.slices
            for j in range(s.start, s.stop)
            for i in range(s.start, j)
        ]
        wedges = np.column_stack([a[:, i] * b[:, j] - a[:, j] * b[:, i] for i, j in planes])
        tangents = manifold.log(noise.center, b) - manifold.log(noise.center, a)
        pvalues = [hotelling(b - a), hotelling(wedges), 1 if anywhere else hotelling(tangents)]
        if ours:
            a, b = (rq.Points.on(manifold, side) for side in (a, b))
            test = rq.two_sample_test(a, b, "location", paired=True, n_resamples=399, rng=rng)
            pvalues.append(test.pvalue)
        return np.less_equal(pvalues, 0.05)

    about = f"{manifold}, {n} pairs{' anywhere' * anywhere}, {shape}, κ = {noise.kappa:.2g}"
    return shortfall(about, trial, rng, effort) or paired_power(rng, effort, drift)


def cluster_power(rng, effort):
    """One mode moves. The peer is the same test on each cluster's mean."""
    against, manifold = str(rng.choice(["any", "location"])), draw_space(rng)
    law = Law.draw(rng, manifold, modes=1, shapes=["round", "elongated", "skewed"], strays=0)
    count, limits, rho = draw_size(rng, 6, 25), draw_limits(rng), rng.uniform(0, 0.95)
    mode = law.modes[0]
    step = direction(mode, rng) * min(4 / mode.kappa**0.5, 1.5)

    def trial(size, rng, ours):
        labels = draw_clusters(rng, 2 * count, limits)
        z, second = clustered(law, labels, rho, rng), labels >= count
        vectors = from_normal(law, z)
        vectors[second] = from_normal(replace(law, modes=(moved(mode, size * step),)), z[second])
        means = manifold.centroids(labels, np.ones(len(labels)), vectors)
        options = {"against": against, "n_resamples": APPROXIMATE, "rng": rng}
        tests = [
            rq.k_sample_test(
                rq.Points.on(manifold, means), np.arange(2 * count) >= count, **options
            )
        ]
        if ours:
            tests.append(
                rq.k_sample_test(
                    rq.Points.on(manifold, vectors), second, clusters=labels, **options
                )
            )
        return [test.pvalue <= 0.05 for test in tests]

    about = f"{count} + {count} clusters of {limits[0]:.0f} to {limits[1]:.0f}, ρ = {rho:.2f}"
    about = f"{against}; {manifold}, {about}, {law}"
    return shortfall(about, trial, rng, effort) or cluster_power(rng, effort)


def series_power(rng, effort):
    """The rows are independent. The peer is the same test without the design."""
    question = str(rng.choice(["any", "any", "location", "spread", "independence", "centre"]))
    n, difference = draw_size(rng, 300, 450), Difference.draw(rng)
    if question != "any":
        law = Law.draw(rng, difference.law.manifold, modes=1, shapes=["round", "elongated"]).clean()
        kind = "widens" if question == "spread" else "moves"
        difference = replace(difference, law=law, kind=kind, steps=[direction(law.modes[0], rng)])
    law, manifold = difference.law, difference.law.manifold

    def trial(size, rng, ours):
        z, noise = rng.standard_normal((2, n, width(law)))
        a, b = law.sample(n, rng), difference.other(size / 2).sample(n, rng)
        if question == "independence":
            a, b = (
                from_normal(law, z),
                from_normal(law, size / 3 * z + (1 - size**2 / 9) ** 0.5 * noise),
            )
        a, b, center = (rq.Points.on(manifold, v) for v in (a, b, law.modes[0].center))
        test = {
            "independence": lambda **options: rq.independence_test(a, b, **options),
            "centre": lambda **options: rq.center_test(b, center, **options),
        }.get(question, lambda **options: rq.two_sample_test(a, b, question, **options))
        designs = (False, True) if ours else (False,)
        return [test(serial=s, n_resamples=APPROXIMATE, rng=rng).pvalue <= 0.05 for s in designs]

    about = f"{question}; {manifold}, {n} rows, {law}" + f", {difference.kind}" * (
        question == "any"
    )
    return shortfall(about, trial, rng, effort) or series_power(rng, effort)


MEASURES = {
    "blocks": Measure("Pairs and blocks: rejected", blocks, 16, BAND[200], overall),
    "blocks-scatter": Measure(
        "The same for spread and shape",
        partial(blocks, questions=("spread", "shape"), largest=60),
        16,
        0.075,
        overall,
    ),
    "nested": Measure("Clusters within groups", clusters(OF_GROUPS), 30, 0.075, overall),
    "mixed": Measure("Clusters across groups", clusters(OF_GROUPS, True), 20, 0.075, overall),
    "clusters": Measure("Clusters, other tests", clusters(OF_ONE), 20, 0.075, overall),
    "spells": Measure("Series in groups", series(OF_GROUPS), 20, 0.08, overall),
    "series": Measure("Series, other tests", series(OF_ONE), 15, 0.08, overall),
    "paired-power": Measure("Pairs: power lost", paired_power, 24, 0.1, overall),
    "paired-drift": Measure(
        "The same for a drift", partial(paired_power, drift=True), 10, 0.1, overall
    ),
    "cluster-power": Measure("Clusters: power lost", cluster_power, 16, 0.05, overall),
    "series-power": Measure("Series: power lost", series_power, 12, 0.1, overall),
}

if __name__ == "__main__":
    audit(__doc__, MEASURES)
