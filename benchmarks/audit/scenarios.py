"""Random scenarios: a space, a size, a law, and a way of recording its draws."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.spatial.transform import Rotation

import rmquantile as rq
from rmquantile._geometry import AxialCircle, Line, Projective, Rotations

A, P, Q, R = AxialCircle(), Projective(2), Rotations(), Line()
#: Spaces of one or two dimensions, of three to ten, and of more, with their shares of the draws.
SHARES = (0.5, 0.4, 0.1)
SPACES = {
    "spheres": (
        [(1,), (1,), (2,), (2,), (1, 1)],
        [(3,), (5,), (9,), (1,) * 3, (1,) * 6, (2, 1), (2, 2), (2, 1, 1)],
        [(20,), (60,), (1,) * 20, (2,) * 8],
    ),
    "others": (
        [(A,), (P,), (P,), (1, R), (1, R), (A, 1)],
        [(Q,), (Q,), (Projective(5),), (P, P), (2, R), (P, A, R), (Q, R, R, R), (Q, Q)],
        [(Projective(20),), (Projective(60),), (Q,) * 6, (2, R) * 5],
    ),
}
#: The kinds of space to draw from. The audit's --spaces sets them.
kinds = list(SPACES)
SHAPES = ("round", "elongated", "skewed", "girdle")
STEPS = (1, 2, 5, 10, 22.5, 45)


def log_uniform(rng, low, high):
    return float(np.exp(rng.uniform(np.log(low), np.log(high))))


def draw_space(rng):
    group = rng.choice(len(SHARES), p=SHARES)
    spaces = [space for kind in kinds for space in SPACES[kind][group]]
    return rq.Manifold(spaces[rng.integers(len(spaces))])


def draw_size(rng, low=5, high=2000, switches=()):
    """Draw a size: log-uniform, or one time in five beside a size at which a method switches."""
    if switches and rng.random() < 0.2:
        return int(rng.choice(switches) + rng.integers(-1, 2))
    return round(log_uniform(rng, low, high))


@dataclass(frozen=True, eq=False)
class Mode:
    """A projected normal law, with the sd 1 / √κ along its widest axis."""

    manifold: rq.Manifold
    center: np.ndarray
    kappa: float
    shape: str
    #: Orthonormal rows: the tangent axes at the centre, and then the normal ones.
    axes: np.ndarray
    #: The sd along each axis, over the widest.
    widths: np.ndarray

    @classmethod
    def draw(cls, rng, manifold, kappa, shape):
        center = manifold.uniform(1, rng)[0]
        tangents = manifold.log(center, manifold.uniform(2 * manifold.width, rng))
        widths = np.ones(manifold.width)
        if shape == "elongated":
            widths[1 : manifold.dim] = log_uniform(rng, 0.1, 0.5) ** rng.uniform(
                0.5, 1, manifold.dim - 1
            )
        return cls(manifold, center, kappa, shape, np.linalg.svd(tangents)[2], widths)

    def sample(self, n, rng):
        noise = rng.standard_normal((n, self.manifold.width))
        if self.shape == "skewed":
            noise[:, 0] = (rng.gamma(2, size=n) - 2) / 2**0.5
        return self.placed(noise, rng.uniform(-np.pi, np.pi, n * (self.shape == "girdle")))

    def placed(self, noise, along):
        """Make draws from noise of variance 1, and for a girdle from the angles `along` it."""
        centers = self.center
        if self.shape == "girdle":
            centers = self.manifold.exp(self.center, along[:, None] * self.axes[0])
        stretch = np.array([f.stretch for f in self.manifold.factors])[self.manifold.column_factors]
        offsets = noise * self.widths @ self.axes / self.kappa**0.5
        return self.manifold.normalize(centers + offsets / stretch)


@dataclass(frozen=True, eq=False)
class Law:
    """Modes of unequal mass, and a share of strays: in a `clump`, or scattered if that is None."""

    modes: tuple[Mode, ...]
    masses: np.ndarray
    strays: float
    clump: Mode | None

    @classmethod
    def draw(cls, rng, manifold, *, modes=None, kappas=(0.5, 1e4), shapes=SHAPES, strays=None):
        """Draw whatever is not given. Half the laws have one mode, and half no strays."""
        count = modes or rng.choice(4, p=[0.5, 0.2, 0.2, 0.1]) + 1
        shapes = [s for s in shapes if manifold.dim > 1 or s in ("round", "skewed")]
        kappa = log_uniform(rng, *kappas)
        spread = [1] + [log_uniform(rng, 0.3, 3) for _ in range(count - 1)]
        parts = [Mode.draw(rng, manifold, kappa * s, str(rng.choice(shapes))) for s in spread]
        strays = rng.uniform(0, 0.2) * (rng.random() < 0.5) if strays is None else strays
        clump = Mode.draw(rng, manifold, kappa, "round") if rng.random() < 0.5 else None
        return cls(tuple(parts), rng.dirichlet(np.full(count, 3)), strays, clump)

    @property
    def manifold(self):
        return self.modes[0].manifold

    def clean(self):
        return replace(self, strays=0)

    def labelled(self, n, rng):
        """Return draws as vectors, and the mode of each; a stray has −1."""
        labels = rng.choice(len(self.modes), n, p=self.masses)
        labels[rng.random(n) < self.strays] = -1
        vectors = self.clump.sample(n, rng) if self.clump else self.manifold.uniform(n, rng)
        for k, mode in enumerate(self.modes):
            vectors[labels == k] = mode.sample(np.sum(labels == k), rng)
        return vectors, labels

    def sample(self, n, rng):
        return self.labelled(n, rng)[0]

    def __str__(self):
        text = f"{' + '.join(mode.shape for mode in self.modes)}, κ = {self.modes[0].kappa:.2g}"
        kind = "clumped" if self.clump else "scattered"
        return text + (f", {self.strays:.0%} {kind}" if self.strays else "")


@dataclass(frozen=True)
class Recording:
    """How draws are written down: "exact", "float32", "printed" radians, or in "steps" of degrees.

    Spheres above S² have no angles, and are printed as unit vectors. Rotations in steps are Euler
    angles, and a real factor has the steps of radians.
    """

    kind: str = "exact"
    step: float = 0

    @classmethod
    def draw(cls, rng):
        kind = str(rng.choice(["exact", "steps", "float32", "printed"], p=[0.4, 0.4, 0.1, 0.1]))
        return cls(kind, float(rng.choice(STEPS)) if kind == "steps" else 0)

    def __call__(self, manifold, vectors):
        """Return points as a user would make them from the record."""
        pairs = zip(manifold.factors, manifold.slices, strict=True)
        return rq.product(*(self._factor(factor, vectors[:, s]) for factor, s in pairs))

    def _factor(self, factor, vectors):
        if factor == R:
            return rq.real(
                np.radians(self._degrees(vectors)) if self.step else self._written(vectors)
            )
        if factor == Q and self.step:
            angles = Rotation.from_quat(vectors).as_euler("ZXZ")
            return rq.rotations(self._degrees(angles), euler="ZXZ", units="degrees")
        if factor == Q:
            return rq.rotations(self._written(vectors), scalar_first=False)
        if factor.dim > 2:
            return rq.sphere(
                vectors.round(4) if self.step else self._written(vectors), axial=factor.signless
            )
        azimuth = np.arctan2(vectors[:, 1], vectors[:, 0])
        if factor.dim == 2:
            up, around = (
                self._degrees(np.arcsin(vectors[:, 2])).clip(-90, 90),
                self._degrees(azimuth),
            )
            return rq.decinc(around, up, axial=True) if factor.signless else rq.latlon(up, around)
        axial = factor == A
        if self.step:
            return rq.circle(self._degrees(azimuth) / (1 + axial), "degrees", axial=axial)
        return rq.circle(self._written(azimuth / (1 + axial)), "radians", axial=axial)

    def _degrees(self, radians):
        degrees = np.degrees(radians)
        return np.round(degrees / self.step) * self.step if self.step else self._written(degrees)

    def _written(self, values):
        if self.kind == "printed":
            return values.round(4)
        return values.astype(np.float32) if self.kind == "float32" else values

    def __str__(self):
        return f"steps of {self.step:g}°" if self.step else self.kind
