"""Seeded transport problems of the kinds that break solvers, and an independent judge.

The tests run a few hundred of them; benchmarks/stress.py runs as many as it is asked for.
"""

import numpy as np
import ot

from rmquantile import Manifold
from rmquantile._geometry import AxialCircle, Line, Projective, Rotations

SPACES = [(p,) for p in range(1, 6)] + [(1,) * p for p in range(2, 8)] + [(2, 1), (1, 3), (2, 2, 1)]
SPACES += [(Projective(2),), (Projective(5),), (Rotations(),), (Line(),), (1, Line())]
SPACES += [(Line(), Projective(2), AxialCircle(), Line()), (Rotations(), 2, Projective(2))]


def blob(manifold, n, rng, spread=0.3):
    center = manifold.uniform(1, rng)
    return manifold.normalize(center + spread * rng.standard_normal((n, manifold.width)))


def repeats(manifold, n, rng, distinct):
    return manifold.uniform(distinct, rng)[rng.integers(distinct, size=n)]


def jittered(manifold, vectors, rng, spread):
    return manifold.normalize(vectors + spread * rng.standard_normal(vectors.shape))


def curve(manifold, n, rng):
    ends = manifold.uniform(2, rng)
    return manifold.exp(ends[0], rng.uniform(-2, 2, (n, 1)) * manifold.log(ends[0], ends[1]))


def lattice(manifold, n, rng):
    """Points of a coarse regular grid: many equal costs, exact antipodes and cut loci."""
    steps = rng.choice([2, 4, 8, 36])
    return manifold.from_unit_cube(rng.integers(steps + 1, size=(n, manifold.dim)) / steps)


def right_angles(manifold, n, rng):
    """Points near the coordinate axes, where the nearer end of an axis is about to change."""
    axes = np.hstack([np.eye(f.width)[rng.integers(f.width, size=n)] for f in manifold.factors])
    return jittered(manifold, axes * rng.choice([-1, 1], (n, 1)), rng, 10 ** rng.uniform(-16, -1))


SHAPES = {
    "uniform": lambda m, n, rng: m.uniform(n, rng),
    "blob": blob,
    "needle": lambda m, n, rng: blob(m, n, rng, 10 ** rng.uniform(-9, -3)),
    "needle in a cloud": lambda m, n, rng: np.vstack(
        [blob(m, n // 2, rng, 1e-6), m.uniform(n - n // 2, rng)]
    ),
    "curve": curve,
    "one point": lambda m, n, rng: repeats(m, n, rng, 1),
    "heavy ties": lambda m, n, rng: repeats(m, n, rng, 7),
    "pairs": lambda m, n, rng: repeats(m, n, rng, n),
    "near twins": lambda m, n, rng: jittered(m, repeats(m, n, rng, 1 + n // 20), rng, 1e-12),
    "two poles": lambda m, n, rng: m.uniform(1, rng) * rng.choice([-1.0, 1.0], (n, 1)),
    "lattice": lattice,
    "right angles": right_angles,
}

WEIGHTS = {
    "equal": lambda n, rng: None,
    "counts": lambda n, rng: rng.integers(1, 4, n).astype(float),
    "smooth": lambda n, rng: np.exp(-rng.random(n)),
    "ten decades": lambda n, rng: 10 ** rng.uniform(-10, 0, n),
    "zeros": lambda n, rng: np.append(rng.random(n - 1) * (rng.random(n - 1) < 0.5), 1e-3),
    "tiny": lambda n, rng: np.append(rng.choice([1e-300, 1e-17, 1.0], n - 1), 1.0),
}


def random_problem(seed, low, high):
    """Return (manifold, x, y, a, b), with from `low` to `high` points on each side."""
    rng = np.random.default_rng(seed)
    manifold = Manifold(
        SPACES[rng.integers(len(SPACES))] if rng.random() < 0.6 else [(2,), (1, 1)][seed % 2]
    )
    n, m = rng.integers(low, high + 1, 2)
    m = n if rng.random() < 0.6 else m
    x, y = (SHAPES[rng.choice(list(SHAPES))](manifold, k, rng) for k in (n, m))
    if rng.random() < 0.2:  # the target is the source itself, or its antipodes, exactly or nearly
        y = rng.choice([-1, 1]) * x[np.arange(m) % n]
        y = jittered(manifold, y, rng, rng.choice([0, 1e-12, 1e-7]))
    weighted = rng.random() < 0.5
    a, b = (WEIGHTS[rng.choice(list(WEIGHTS)) if weighted else "equal"](k, rng) for k in (n, m))
    return manifold, x, y, a, b


def all_costs(manifold, x, y):
    """Every pair's cost, from the sine and cosine of its angle. The package uses chords."""
    total = 0.0
    for factor, s in zip(manifold.factors, manifold.slices, strict=True):
        if factor == Line():
            total = total + (x[:, s] - y[:, s].T) ** 2 / 2
            continue
        cosines = x[:, s] @ y[:, s].T
        squares = sum((y[:, k] - cosines * x[:, [k]]) ** 2 for k in range(s.start, s.stop))
        angles = np.arctan2(np.sqrt(squares), cosines)
        if isinstance(factor, Projective):
            angles = np.arctan2(np.sqrt(squares), abs(cosines)) * (1 + (factor == Rotations()))
        total = total + angles**2 / 2
    return total


def assert_optimal(result, manifold, x, y, a=None, b=None):
    """Compare with POT, and check the masses and the potentials on the full cost matrix."""
    costs = all_costs(manifold, x, y)
    a, b = (np.ones(len(side)) if w is None else w for side, w in ((x, a), (y, b)))
    a, b = a / a.sum(), b / b.sum()
    _, log = ot.emd(a, b, costs, numItermax=2**62, log=True)
    assert log["result_code"] == 1
    assert abs(result.cost - log["cost"]) <= 1e-10
    plan, (u, v) = result.plan.toarray(), result.potentials
    assert result.mass.min() > 0
    assert np.abs(plan.sum(axis=1) - a).max() <= 1e-12
    assert np.abs(plan.sum(axis=0) - b).max() <= 1e-12
    assert abs((plan * costs).sum() - result.cost) <= 1e-11
    assert (u[:, None] + v - costs).max() <= 1e-10
    assert abs(a @ u + b @ v - result.cost) <= 1e-10
