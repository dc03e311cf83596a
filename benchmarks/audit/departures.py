"""Random departures from a null hypothesis, each sized so that the best peer has power near 0.6."""

from dataclasses import dataclass, replace

import numpy as np
from scenarios import STEPS, Law, Q, Recording, draw_size, draw_space

POWER = 0.6
DIFFERENCES = (
    "moves",
    "one mode moves",
    "widens",
    "one mode widens",
    "turns",
    "gains mass",
    "strays",
)
DEPENDENCES = ("linear", "one coordinate", "spread", "parabola", "wave", "modes")


def draw_recording(rng, law, sds=2):
    """Draw a recording whose step is at most so many sd of the law's first mode."""
    recording = Recording.draw(rng)
    return (
        recording if np.radians(recording.step) < sds / law.modes[0].kappa ** 0.5 else Recording()
    )


def draw_coarse(rng, law):
    """Draw steps of one to five sd of the law's first mode; None if its space has no such steps."""
    sd = np.degrees(law.modes[0].kappa ** -0.5)
    steps = [step for step in STEPS if sd < step < 5 * sd]
    angular = all(f.dim <= 2 or f == Q for f in law.manifold.factors)
    return Recording("steps", float(rng.choice(steps))) if steps and angular else None


def draw_sizes(rng, low=5, high=150):
    """Draw two sizes: equal, or one time in three 1 : 10, in either order."""
    if rng.random() < 2 / 3:
        return (draw_size(rng, low, high),) * 2
    small = draw_size(rng, low, max(high // 5, low))
    return tuple(rng.permutation([small, 10 * small]).tolist())


def sized(power, rng):
    """Return the size in (0, 1] at which ``power(size, rng)`` is near 0.6, or None if none is.

    `power` makes one trial, and returns whether each peer rejects.
    """

    def best(size, trials):
        return np.mean([power(size, rng) for _ in range(trials)], axis=0).max()

    if best(1, 10) < POWER:
        return None
    low, high = 0.0, 1.0
    for trials in 6, 8, 12, 16, 24:
        middle = (low + high) / 2
        low, high = (low, middle) if best(middle, trials) > POWER else (middle, high)
    return (low + high) / 2


def moved(mode, step):
    """Return the mode carried along a tangent vector at its centre, with its axes."""
    manifold, center = mode.manifold, mode.center
    end = manifold.exp(center, step)
    # Reflecting about the midpoint carries tangent vectors along the geodesic, and negates them.
    middle, tangents = manifold.exp(center, step / 2), mode.axes[: manifold.dim]
    images = manifold.exp(middle, -manifold.log(middle, manifold.exp(center, 0.1 * tangents)))
    tangents = -10 * manifold.log(end, images)
    normals = np.linalg.svd(tangents)[2][manifold.dim :]
    return replace(mode, center=end, axes=np.vstack([tangents, normals]))


def turned(mode, angle):
    """Return the mode turned about its centre, in the plane of its first two axes."""
    axes = mode.axes.copy()
    axes[:2] = (
        np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]]) @ axes[:2]
    )
    return replace(mode, axes=axes)


def direction(mode, rng):
    """Return a random unit tangent vector at the mode's centre."""
    step = rng.standard_normal(mode.manifold.dim) @ mode.axes[: mode.manifold.dim]
    return step / np.linalg.norm(step)


@dataclass(frozen=True, eq=False)
class Difference:
    """Two laws that differ in one way, by a size from 0 to 1."""

    law: Law
    kind: str
    sizes: tuple[int, int]
    recording: Recording
    steps: list
    sign: int

    @classmethod
    def draw(cls, rng):
        law = Law.draw(rng, draw_space(rng))
        several, round_ = len(law.modes) > 1, law.modes[0].shape == "round"
        kinds = [
            kind
            for kind in DIFFERENCES
            if (several or not ("one mode" in kind or kind == "gains mass"))
            and not (kind == "turns" and (round_ or law.manifold.dim == 1))
        ]
        steps = [direction(mode, rng) for mode in law.modes]
        kind, sign = str(rng.choice(kinds)), rng.choice([-1, 1])
        return cls(law, kind, draw_sizes(rng), draw_recording(rng, law), steps, sign)

    def other(self, size):
        law, modes, size = self.law, list(self.law.modes), size**2
        if self.kind == "strays":
            return replace(law, strays=law.strays + 0.7 * size)
        if self.kind == "gains mass":
            return replace(law, masses=(1 - size) * law.masses + size * np.eye(len(modes))[0])
        for k in range(len(modes) if self.kind in ("moves", "widens") else 1):
            if "moves" in self.kind:
                reach = min(8 / modes[0].kappa ** 0.5, 3)
                modes[k] = moved(modes[k], size * reach * self.steps[k])
            elif "widens" in self.kind:
                modes[k] = replace(modes[k], kappa=modes[k].kappa * 100.0 ** (self.sign * size))
            else:
                modes[k] = turned(modes[k], size * np.pi / 2)
        return replace(law, modes=tuple(modes))

    def sample(self, size, rng):
        laws = self.law, self.other(size)
        both = np.vstack([law.sample(n, rng) for law, n in zip(laws, self.sizes, strict=True)])
        points = self.recording(self.law.manifold, both)
        return points[: self.sizes[0]], points[self.sizes[0] :]

    def __str__(self):
        sizes = " + ".join(map(str, self.sizes))
        return f"{self.kind}; {self.law.manifold}, {sizes}, {self.law}, {self.recording}"


@dataclass(frozen=True, eq=False)
class Dependence:
    """Two variables with fixed laws, whose rows are paired by a noisy function of each."""

    laws: tuple[Law, Law]
    kind: str
    n: int
    recording: Recording
    #: The number of real columns that stand for the second variable; 0 if it is points.
    columns: int
    mixing: np.ndarray

    @classmethod
    def draw(cls, rng):
        laws = tuple(Law.draw(rng, draw_space(rng)) for _ in range(2))
        kinds = DEPENDENCES[: None if all(len(law.modes) > 1 for law in laws) else -1]
        columns = int(rng.choice([0, 0, 0, 1, 1, 3, 20]))
        shape = laws[0].manifold.dim, columns or laws[1].manifold.dim
        mixing = np.linalg.svd(rng.standard_normal(shape), full_matrices=False)
        recording = draw_recording(rng, max(laws, key=lambda law: law.modes[0].kappa))
        kind, n = str(rng.choice(kinds)), draw_size(rng, 10, 150)
        return cls(laws, kind, n, recording, columns, mixing[0] @ mixing[2])

    def sample(self, size, rng):
        from scipy.optimize import linear_sum_assignment

        x, first = _with_residuals(self.laws[0], self.n, rng)
        if self.columns:
            y = rng.standard_normal((self.n, self.columns))
            second = y, y[:, 0]
        else:
            y, second = _with_residuals(self.laws[1], self.n, rng)
        u, v = self._keys(*first, *second)
        u, v = (keys / (keys.std(axis=0) + 1e-12) for keys in (u, v))
        u = size * u + np.sqrt(1 - size**2) * rng.standard_normal(u.shape)
        y = y[linear_sum_assignment(u @ v.T, maximize=True)[1]]
        a = self.recording(self.laws[0].manifold, x)
        return a, y if self.columns else self.recording(self.laws[1].manifold, y)

    def _keys(self, x, x_modes, y, y_modes):
        """Return the functions of each side that the pairing makes alike."""
        if self.kind == "linear":
            return x @ self.mixing, y
        keys = {
            "one coordinate": (x[:, 0], y[:, -1]),
            "spread": (np.linalg.norm(x, axis=1), np.linalg.norm(y, axis=1)),
            "parabola": (np.abs(x[:, 0]), y[:, -1]),
            "wave": (np.sin(3 * x[:, 0]), y[:, -1]),
            "modes": (x_modes, y_modes),
        }
        return (1.0 * key[:, None] for key in keys[self.kind])

    def __str__(self):
        second = (
            f"{self.columns} real" if self.columns else f"{self.laws[1].manifold}, {self.laws[1]}"
        )
        first = f"{self.laws[0].manifold}, {self.laws[0]}"
        return f"{self.kind}; {self.n} rows; {first}; {second}; {self.recording}"


def _with_residuals(law, n, rng):
    """Return draws, with their standardised coordinates in their own modes, and those modes."""
    vectors, labels = law.labelled(n, rng)
    residuals = rng.standard_normal((n, law.manifold.dim))
    for k, mode in enumerate(law.modes):
        tangents = law.manifold.log(mode.center, vectors[labels == k])
        own = tangents @ mode.axes[: law.manifold.dim].T
        residuals[labels == k] = own / (np.sqrt(np.mean(own**2, axis=0)) + 1e-12) if len(own) else 0
    return vectors, (residuals, labels)
