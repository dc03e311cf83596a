"""The audit of regression, on random scenarios. Each figure is the worse the larger."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from report import Measure, audit
from scenarios import draw_size, log_uniform

import rmquantile as rq

SPACES = [(1,), (1,), (2,), (1, 1)]
#: The centre's path in widths of the noise, for t in [0, 1].
TRENDS = {
    "flat": lambda t, size: 0 * t,
    "line": lambda t, size: size * (2 * t - 1),
    "bend": lambda t, size: size * (2 * t - 1) ** 2,
    "wave": lambda t, size: size * np.sin(2 * np.pi * t),
    "cycles": lambda t, size: size * np.sin(8 * np.pi * t),
}
LAWS = ("uniform", "normal", "skewed", "tied", "wild")
LEVELS = np.array([0.5, 0.9])
PLACES = np.array([0, 0.1, 0.3, 0.5, 0.7, 0.9, 1])


@dataclass(frozen=True)
class Scenario:
    """A normal law about a moving centre. The first covariate matters; a second may too."""

    manifold: rq.Manifold
    n: int
    trend: str
    size: float
    sd: float
    widening: float
    law: str
    second: bool
    idle: int
    strays: float
    #: The share of a second mode, which moves the other way.
    other_mode: float = 0
    #: Whether that share grows along the first covariate.
    growing: bool = False

    @classmethod
    def draw(cls, rng, n, **given):
        trends = [name for name in TRENDS if n >= 200 or name != "cycles"]
        drawn = cls(
            rq.Manifold(SPACES[rng.integers(len(SPACES))]),
            n,
            str(rng.choice(trends)),
            log_uniform(rng, 1, 8),
            np.radians(log_uniform(rng, 2, 10)),
            float(rng.choice([1, 1, 1.5, 2])),
            str(rng.choice(LAWS)),
            rng.random() < 0.2,
            int(rng.choice([0, 0, 1, 2, 4])),
            rng.uniform(0, 0.15) * (rng.random() < 0.3),
        )
        return replace(drawn, **given)

    def covariates(self, t, rng):
        """Return a table whose first column is an increasing function of t."""
        first = np.round(7 * t) / 7 if self.law == "tied" else t
        return np.column_stack([first, rng.random((len(t), self.second + self.idle))])

    def times(self, n, rng):
        t = {"normal": rng.beta(3, 3, n), "skewed": rng.beta(1, 3, n)}.get(self.law, rng.random(n))
        return np.sort(t)

    def tangents(self, x):
        """Return the centre, in angles from the pole."""
        path = self.sd * TRENDS[self.trend](x[:, 0], self.size)
        path += self.second * self.sd * 4 * (x[:, 1 % x.shape[1]] - 0.5)
        return np.outer(path, np.eye(self.manifold.dim)[0])

    def points(self, angles):
        if self.manifold.dims == (2,):
            return rq.latlon(*np.degrees(angles[:, ::-1].T).clip([[-90], [-720]], [[90], [720]]))
        return rq.torus((angles + np.pi) % (2 * np.pi) - np.pi, "radians")

    def width(self, x):
        return self.sd * self.widening ** x[:, :1]

    def angles(self, x, rng):
        centers = self.tangents(x)
        flipped = rng.random((len(x), 1)) < self.other_mode * (2 * x[:, :1] if self.growing else 1)
        angles = np.where(flipped, 1.5 - centers, centers) + self.width(x) * rng.normal(
            size=centers.shape
        )
        limits = np.array([np.pi, np.pi / 2 if self.manifold.dims == (2,) else np.pi])[
            : self.manifold.dim
        ]
        return np.where(
            rng.random((len(x), 1)) < self.strays,
            rng.uniform(-limits, limits, angles.shape),
            angles,
        )

    def sample(self, rng):
        x = self.covariates(self.times(self.n, rng), rng)
        angles = self.angles(x, rng)
        if self.law == "wild":
            x[rng.integers(self.n), 0] = 9999
        return angles, x

    def places(self, x, shares=PLACES):
        """Return rows of x at these quantiles of the first covariate, edges included."""
        tame = x[x[:, 0] <= 1]
        return tame[(shares * (len(tame) - 1)).astype(int)]

    def __str__(self):
        parts = [
            self.manifold,
            f"n = {self.n}",
            f"{self.trend} of {self.size:.1f} sd",
            f"{self.law} x",
        ]
        parts += [f"sd × {self.widening:g}"] * (self.widening > 1) + [
            "a second slope"
        ] * self.second
        parts += [f"{self.idle} idle"] * bool(self.idle) + [f"{self.strays:.0%} strays"] * bool(
            self.strays
        )
        return ", ".join(
            map(
                str,
                parts
                + [f"{self.other_mode:.0%} in a {'growing ' * self.growing}second mode"]
                * bool(self.other_mode),
            )
        )


def fits(scenario, rng, effort, work=1500):
    for _ in range(effort * int(np.clip(work / scenario.n, 1, 6))):
        angles, x = scenario.sample(rng)
        yield rq.quantile_regression(scenario.points(angles), x), angles, x


def coverage_error(scenario, model, x, rng):
    errors = []
    for place, regions in zip(at := scenario.places(x), model.sweep(at), strict=True):
        levels = regions.level(scenario.points(scenario.angles(np.tile(place, (4000, 1)), rng)))
        errors.append(np.abs(np.mean(levels[:, None] <= LEVELS, axis=0) - LEVELS))
    return 100 * np.mean(errors)


def coverage(n, rng, effort):
    scenario = Scenario.draw(rng, n)
    return str(scenario), np.mean(
        [coverage_error(scenario, m, x, rng) for m, _, x in fits(scenario, rng, effort, 900)]
    )


def area(n, rng, effort):
    scenario, ratios = Scenario.draw(rng, n, strays=0), []
    dim = scenario.manifold.dim
    true = 2 * 1.6449 if dim == 1 else 2 * np.pi * np.log(10)
    for model, _, x in fits(scenario, rng, effort, 900):
        at = scenario.places(x, np.linspace(0.05, 0.95, 5))
        for place, regions in zip(at[:, None], model.sweep(at), strict=True):
            box = scenario.tangents(place) + scenario.width(place) * rng.uniform(-5, 5, (6000, dim))
            ratios.append(regions.contains(scenario.points(box), 0.9).mean() * 10**dim / true)
    return str(scenario), np.mean(ratios)


def local_linear_errors(scenario, angles, x, at):
    """Return the mean square error of a local-linear mean at each of many bandwidths.

    It knows which covariates matter, that a second one is linear, and how to unwrap the angles.
    """
    used, errors = 1 + scenario.second, []
    design = np.concatenate(
        [np.ones((len(at), len(x), 1)), x[:, :used] - at[:, None, :used]], axis=2
    )
    for h in np.geomspace(0.005, 4, 20):
        kernel = np.exp(-np.minimum((design[:, :, 1] / h) ** 2, 600)) * (x[:, 0] <= 1)
        weighted = (design * kernel[:, :, None]).mT
        found = np.linalg.solve(weighted @ design + 1e-9 * np.eye(used + 1), weighted @ angles)[
            :, 0
        ]
        errors.append(np.mean(np.sum((found - scenario.tangents(at)) ** 2, axis=1)))
    return errors


def curve_error(scenario, model, at):
    truth = scenario.points(scenario.tangents(at)).vectors
    return np.mean(scenario.manifold.distance(model.median(at).vectors, truth) ** 2)


def median_curve(strays, rng, effort):
    scenario = Scenario.draw(rng, draw_size(rng, 30, 10_000), strays=strays, idle=0)
    ours, theirs = [], []
    for model, angles, x in fits(scenario, rng, effort, 3000):
        at = scenario.places(x, np.linspace(0, 1, 40))
        ours.append(curve_error(scenario, model, at))
        theirs.append(local_linear_errors(scenario, angles, x, at))
    return str(scenario), (np.mean(ours) / np.mean(theirs, axis=0).min()) ** 0.5


def idle(rng, effort):
    scenario, errors = Scenario.draw(rng, draw_size(rng, 30, 10_000), idle=2), []
    for model, angles, x in fits(scenario, rng, effort, 2000):
        at = scenario.places(x, np.linspace(0, 1, 40))
        alone = rq.quantile_regression(scenario.points(angles), x[:, :-2])
        errors.append([curve_error(scenario, model, at), curve_error(scenario, alone, at[:, :-2])])
    return str(scenario), np.divide(*np.mean(errors, axis=0)) ** 0.5


def no_trend(rng, effort):
    """Return the regions' size at 0.5 and 0.9 over that of trend=False, at equal coverage."""
    kind = (
        {"trend": "flat", "second": False}
        if rng.random() < 0.3
        else {"other_mode": rng.uniform(0.3, 0.5), "growing": rng.random() < 0.4}
    )
    scenario, sizes = Scenario.draw(rng, draw_size(rng, 100, 3000), idle=0, **kind), []
    for model, _, x in fits(scenario, rng, effort, 600):
        at = np.repeat(scenario.places(x), 4000, axis=0)
        new, anywhere = (
            scenario.points(s.angles(at, rng)) for s in (scenario, replace(scenario, strays=1))
        )
        for m in (model, rq.quantile_regression(model.y, x, trend=False)):
            both = m.level(
                new.with_vectors(np.vstack([new.vectors, anywhere.vectors])),
                np.vstack([at, at]),
                exact=True,
            )
            sizes.append(np.mean(both[len(at) :, None] <= np.quantile(both[: len(at)], LEVELS)))
    return str(scenario), np.divide(*np.reshape(sizes, (-1, 2)).mean(axis=0))


def even_modes(rng, effort):
    """Return the 90% regions' size over that of trend=False, at equal coverage."""
    space = Scenario.draw(rng, draw_size(rng, 200, 3000), trend="flat", strays=0)
    count, sweep = rng.choice([2, 2, 3, 4]), np.radians(log_uniform(rng, 30, 300))
    gap, kind = 2 * np.pi / rng.choice([count, 4]), rng.choice(["parallel", "parallel", "forking"])
    sizes = []

    def draw(x):
        mode = rng.integers(count, size=len(x))
        path = sweep * x + gap * mode if kind == "parallel" else gap * mode * x
        angles = space.sd * rng.normal(size=(len(x), space.manifold.dim))
        return space.points(angles + np.outer(path, np.eye(space.manifold.dim)[0]))

    for x in rng.random((2 * effort, space.n)):
        y, at = draw(x), np.linspace(0.05, 0.95, 7).repeat(2000)
        both = np.vstack([draw(at).vectors, space.manifold.uniform(len(at), rng)])
        for trend in None, False:
            model = rq.quantile_regression(y, x, trend=trend)
            new, anywhere = np.split(model.level(y.with_vectors(both), np.tile(at, 2)), 2)
            sizes.append(np.mean(anywhere <= np.quantile(new, 0.9)))
    name = f"{space.manifold}, n = {space.n}, {count} {kind} modes, sd {np.degrees(space.sd):.0f}°"
    return name, np.divide(*np.reshape(sizes, (-1, 2)).mean(axis=0))


def agreement(rng, effort):
    scenario = Scenario.draw(rng, draw_size(rng, 30, 100_000), other_mode=rng.choice([0, 0.5]))
    model, _, x = next(fits(scenario, rng, 1))
    at = scenario.places(x, np.linspace(0, 1, 6 * effort))
    new = scenario.points(scenario.angles(at, rng))
    singly = [model.at(at[k]).level(new[k])[0] for k in range(len(at))]
    return str(scenario), np.abs(model.level(new, at) - singly).max()


def small_category(rng, effort):
    """Return the median's largest error wherever such a category is answered, on average."""
    n, rows, slope = rng.choice([60, 200, 500]), rng.integers(2, 6), log_uniform(rng, 100, 600)
    others, wavy = rng.choice([1, 3, n // 20]), rng.random() < 0.3
    offsets = np.append(rng.normal(0, 30, others), rng.uniform(0, 180))
    names, errors = np.char.add("site ", np.arange(others + 1).astype(str)), []

    def points(u, site, noise=0):
        path = np.sin(2 * np.pi * u) / 5 if wavy else u
        return rq.circle((offsets[site] + slope * path + noise) % 360, "degrees")

    for _ in range(2 * effort):
        u, site = rng.random(n), np.append([others] * rows, rng.integers(others, size=n - rows))
        model = rq.quantile_regression(points(u, site, rng.normal(0, 5, n)), (u, names[site]))
        at = np.append(u[:rows], np.linspace(0, 1, 21))
        found = model.median((at, [names[-1]] * len(at)), far="omit")
        misses = found.manifold.distance(found.vectors, points(at, others).vectors)
        # A category that is refused altogether counts as the worst miss.
        errors.append(180 if found.missing.all() else np.degrees(np.nanmax(misses)))
    shape = f"a wave of {slope / 5:.0f}°" if wavy else f"a line of {slope:.0f}°"
    return f"n = {n}, {rows} rows beside {others} categories, {shape}", np.mean(errors)


def many_categories(rng, effort):
    """Return the median's largest error in any of many small categories, on average."""
    count, rows, slope = rng.integers(5, 31), rng.integers(6, 21), log_uniform(rng, 100, 600)
    scatter, wavy = rng.choice([30, 180]), rng.random() < 0.3
    names, errors = np.char.add("site ", np.arange(count).astype(str)), []

    def draw(u, offsets, sd):
        path, site = np.sin(2 * np.pi * u) / 5 if wavy else u, np.arange(len(u)) % count
        angles = rng.normal(offsets[site] + slope * path, sd)
        return rq.circle(angles % 360, "degrees"), (u, names[site])

    for offsets in rng.normal(0, scatter, (2 * effort, count)):
        model = rq.quantile_regression(*draw(rng.random(count * rows), offsets, 5))
        truth, at = draw(np.linspace(0, 1, 11).repeat(count), offsets, 0)
        misses = truth.manifold.distance(model.median(at, far="omit").vectors, truth.vectors)
        errors.append(np.degrees(np.nanmax(misses)))
    shape = f"a wave of {slope / 5:.0f}°" if wavy else f"a line of {slope:.0f}°"
    return f"{count} categories of {rows} rows, {shape}", np.mean(errors)


def narrow_end(rng, effort):
    """Return how far the mean coverage of the 50% region is off, where the spread is least."""
    n, ratio, power = draw_size(rng, 200, 3000), log_uniform(rng, 3, 25), rng.choice([0.5, 1, 2])
    slope, least, covered = rng.choice([0, 60]), rng.choice([0, 1, rng.random()]), []

    def draw(x):
        growth = (ratio ** (1 / power) - 1) * np.abs(x - least) / max(least, 1 - least)
        sd = 20 / ratio * (1 + growth) ** power
        return rq.circle(rng.normal(slope * x, sd) % 360, "degrees"), x

    for x in rng.random((8 * effort, n)):
        new = draw(np.full(2000, x[np.abs(x - least).argsort()[n // 50]]))
        covered.append(rq.quantile_regression(*draw(x)).contains(*new, 0.5).mean())
    name = f"n = {n}, sd × {ratio:.0f} as the power {power:g} of the distance from {least:.1f}"
    return name, 100 * abs(np.mean(covered) - 0.5)


MEASURES = {
    "coverage300": Measure(
        "Mean error of coverage at n = 300, in points", partial(coverage, 300), 40, 5
    ),
    "coverage10000": Measure("The same at n = 10,000", partial(coverage, 10_000), 20, 2.5),
    "narrow": Measure(
        "Bias of 50% coverage where the spread is least, in points", narrow_end, 16, 10
    ),
    "area300": Measure("Area over the true one's at n = 300", partial(area, 300), 40, 1.3),
    "area2000": Measure("The same at n = 2,000", partial(area, 2000), 30, 1.15),
    "curve": Measure(
        "Error of the median over the best local-linear mean's", partial(median_curve, 0), 40, 1.4
    ),
    "strays": Measure("The same with 10% strays", partial(median_curve, 0.1), 20, 1),
    "idle": Measure("Error with two idle covariates over that without", idle, 30, 1.25),
    "modes": Measure(
        "Size of regions over that of `trend=False`: no trend, or two modes", no_trend, 24, 1.05
    ),
    "even": Measure("The same at 0.9, for two to four even modes that move", even_modes, 24, 1.05),
    "category": Measure(
        "Largest error in a category of 2 to 5 rows, in degrees (noise 5°)", small_category, 40, 30
    ),
    "categories": Measure(
        "The same in any of 5 to 30 categories of 6 to 20 rows", many_categories, 24, 30
    ),
    "agreement": Measure("Largest difference of `level` from `at(x).level`", agreement, 16, 0.1),
}

if __name__ == "__main__":
    audit(__doc__, MEASURES)
