"""The speed of centres and designs, and of tests on few rows or without a limit law."""

import subprocess
import sys
import warnings
from functools import partial

import numpy as np
from common import arguments, header, row, seconds

import rmquantile as rq
from rmquantile import distributions as laws

FISHER = laws.VonMisesFisher(rq.decinc(10, 50), 20)
RNG = np.random.default_rng(0)


def centers(_):
    from pmagpy import ipmag, pmag

    header("Work", "Peer", "Its time", "Ours", "Ratio")
    small, large = FISHER.rvs(100, RNG), FISHER.rvs(100_000, RNG)
    block = small.coordinates.tolist()
    for y, name, peer in [
        (small, "pmag.di_boot", partial(pmag.di_boot, block)),
        (
            small,
            "ipmag.mean_bootstrap_confidence",
            partial(ipmag.mean_bootstrap_confidence, di_block=block),
        ),
        (large, "quantiles", partial(rq.quantiles, large)),
    ]:
        theirs, ours = seconds(peer, 2), seconds(lambda y=y: rq.center(y).radius())
        row(
            f"centre and radius, {len(y):,} rows",
            name,
            f"{theirs:.2f} s",
            f"{ours:.3f} s",
            f"{theirs / ours:.1f}",
        )


def designs(_):
    header("Rows", "Design", "Greatest time over the plain test's", "In the test of")
    for n in 60, 700, 3000, 50_000:
        y, x, rows = FISHER.rvs(n, RNG), FISHER.rvs(n, RNG), np.arange(n)
        groups = rows * 2 // n
        tests = {
            name: partial(rq.k_sample_test, y, groups, name)
            for name in ("any", "location", "spread", "shape")
        }
        others = {
            "independence": partial(rq.independence_test, y, x),
            "uniformity": partial(rq.uniformity_test, y),
            "symmetry": partial(rq.symmetry_test, y, FISHER.mu),
            "fit": partial(rq.goodness_of_fit_test, y, FISHER),
            "the centre": partial(rq.center_test, y, FISHER.mu),
        }
        # Each call has a new seed, so resampling stops as early as it does on these rows.
        plain = {
            name: seconds(partial(test, rng=RNG), 0.2) for name, test in (tests | others).items()
        }
        for label, design, asked in [
            ("pairs", {"blocks": rows % (n // 2)}, tests),
            ("blocks of 10", {"blocks": rows % (n // 10)}, tests),
            ("clusters of 5 within groups", {"clusters": rows // 5}, tests | others),
            ("clusters of 10 across groups", {"clusters": rows % (n // 10)}, tests),
            ("a series", {"serial": True}, tests | others),
        ]:
            ratios = {
                name: seconds(partial(test, rng=RNG, **design), 0.2) / plain[name]
                for name, test in asked.items()
            }
            worst = max(ratios, key=ratios.get)
            row(f"{n:,}", label, f"{ratios[worst]:.1f}", worst)


def small(_):
    """Time each test where its null holds and where it fails, when it runs every resample."""
    unit = seconds(partial(subprocess.run, [sys.executable, "-c", "import scipy.stats"]), 3)
    spaces = [
        (laws.VonMises(1, 3, units="radians"), laws.VonMises),
        (FISHER, laws.VonMisesFisher),
        (laws.BivariateSine([1, 2], 5, 3, units="radians"), laws.BivariateSine),
        (laws.Watson(rq.decinc(10, 20, axial=True), 8), laws.Bingham),
        (laws.VonMisesFisher(rq.sphere(np.eye(10)[0]), 30), laws.VonMisesFisher),
    ]
    times = {}
    for law, family in spaces:
        for n in 12, 45, 190, 240, 480:
            for false in False, True:
                y, x, groups = law.rvs(n, RNG), law.rvs(n, RNG), np.arange(n) % 2
                mean, uniform = (
                    law.rvs(2000, RNG).frechet_mean(),
                    y.with_vectors(y.manifold.uniform(n, RNG)),
                )
                # Where the nulls fail, every other row is a stray.
                z = y.with_vectors(np.where(false * groups[:, None], uniform.vectors, y.vectors))
                calls = {
                    "two samples": partial(rq.k_sample_test, z, groups),
                    "their report": lambda rng, z=z, g=groups: repr(
                        rq.k_sample_test(z, g, rng=rng)
                    ),
                    "independence": partial(rq.independence_test, y, y if false else x),
                    "uniformity": partial(rq.uniformity_test, y if false else uniform),
                    "symmetry": partial(rq.symmetry_test, y, x[0] if false else mean),
                    "the centre": partial(rq.center_test, y, x[0] if false else mean),
                    "fit to a distribution": partial(rq.goodness_of_fit_test, z, law),
                    "fit to a family": partial(rq.goodness_of_fit_test, z, family),
                }
                for name, call in calls.items():
                    # One call alone may pay for an import, or meet other work.
                    timed = [seconds(partial(call, rng=RNG), 1e-9) for _ in range(3)]
                    cost = np.median(timed) / unit
                    times.setdefault(name, []).append((cost, f"{y.manifold}, {n} rows"))
    header("Test", "Median, in imports", "Worst", "There")
    for name, cases in times.items():
        row(
            name,
            f"{np.median([cost for cost, _ in cases]):.2f}",
            f"{max(cases)[0]:.2f}",
            max(cases)[1],
        )


def unlimited(_):
    n = 20_000
    y, rows = FISHER.rvs(n, RNG), np.arange(n)
    unit = seconds(partial(rq.transport, y, y.with_vectors(y.manifold.lattice(n))), 2)
    rare = rq.circle(np.where(RNG.random(n) < 0.001, 10 * RNG.integers(36, size=n), 90), "degrees")
    header("20,000 rows", "p-value", "Resamples", "Seconds", "Transports")
    for name, sample, groups in [
        ("500 groups", y, rows % 500),
        (
            "500 groups that differ",
            y,
            (np.argsort(np.argsort(y.vectors[:, 0] + RNG.normal(size=n))) // 40),
        ),
        ("rare tied values", rare, rows % 2),
    ]:
        result = rq.k_sample_test(sample, groups, rng=0)
        own = seconds(partial(rq.k_sample_test, sample, groups, rng=0), 0.1)
        row(
            name,
            f"{result.pvalue:.2g}",
            f"{result.n_resamples:,}",
            f"{own:.1f}",
            f"{own / unit:.1f}",
        )


PARTS = {"centers": centers, "designs": designs, "small": small, "unlimited": unlimited}

if __name__ == "__main__":
    warnings.simplefilter("ignore")
    options = arguments(__doc__, list(PARTS))
    for part in options.parts:
        PARTS[part](options.data)
