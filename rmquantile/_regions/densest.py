"""The level function of density regions: the sparsity, over neighbourhoods of the best size."""

import numpy as np

from .._base import Floats, Nearby, evenly_by_weight, weighted_quantiles
from .._geometry import Manifold
from .._ranking import Frame
from .contours import Landmarks
from .cross_validation import CrossValidated, folds
from .metric import Metric
from .sample import Part, Sample, embedded
from .sparsity import Nodes

# The smallest neighbourhood holds ∛n rows and at least three, and the next is this much larger.
_FEWEST, _GROWTH = 3, 3.0
# So many held-out rows and probes tell apart regions whose sizes differ by a few percent.
_ROWS_JUDGED, _PROBES = 2000, 3000
_LEVELS_JUDGED = (0.5, 0.7, 0.8, 0.9)
# A probe's volume is a power of the distance to this neighbour among the probes. The power is the
# dimension, but beyond this one a single probe would outweigh all the rest.
_TERRITORY, _LARGEST_POWER = 6, 4
# Each node puts a slight corner in the contours, and with this many none shows.
_SEARCHED, _SEARCHED_TO_JUDGE = 64, 24


class Sparsity:
    """The sparsity from neighbourhoods of a given mass, less its mean at the rows.

    Taking off that mean lets fits whose metrics differ be compared.
    """

    def __init__(self, metric: Metric, part: Part, mass: float, whole: "Sparsity | None") -> None:
        self.metric, self._nodes = metric, Nodes(metric, part, mass, _SEARCHED)
        self.mean: float = 0
        if whole and len(part.points) > _ROWS_JUDGED:
            self.mean = whole.mean
        else:
            rows, masses = evenly_by_weight(part.shares, 2 * _ROWS_JUDGED)
            self.mean = float(masses @ self(part.points[rows]))

    def __call__(self, points: Floats) -> Floats:
        return self._nodes.around(self.metric(points)).sparsity - self.mean


class DensityLevel(CrossValidated):
    """The probability that a new draw falls where the sample is denser."""

    def __init__(self, manifold: Manifold, frame: Frame, sample: Sample) -> None:
        metric = Metric.of(manifold, sample.whole)
        self.mass = mass = _best_mass(manifold, sample, metric)
        self._sample, score = sample, Sparsity(metric, sample.whole, mass, None)

        self._spacing = float(np.exp(score.mean))

        def refit(part: Part) -> Sparsity:
            return Sparsity(Metric.of(manifold, part, metric), part, mass, score)

        # A normal law's logit rises about 3 √dim times as fast as the log of its sparsity.
        super().__init__(manifold, frame, sample, score, refit, rate=3 * manifold.dim**0.5)

    def densest(self) -> Floats:
        """Return the point of the sample that has the lowest level."""
        levels = self(self._sample.points)
        return self._sample.points[np.argmax(levels <= levels.min() * (1 + 1e-9))]

    def landmarks(self) -> Landmarks:
        points, shares = self._sample.whole[:2]
        return Landmarks(points, shares, self._spacing, self.densest())


def _best_mass(manifold: Manifold, sample: Sample, metric: Metric) -> float:
    """Return the mass of a neighbourhood whose regions are smallest, for the rows that they hold.

    Sizes that differ by less than 1 / √n of themselves are equal but for chance. Of those the
    largest mass is taken, since its contours are the smoothest.
    """
    masses = [min(max(sample.size ** (1 / 3), _FEWEST) / sample.size, 1)]
    while masses[-1] < 1:
        masses.append(min(_GROWTH * masses[-1], 1))
    probes, volumes = _probes(manifold, sample)
    splits = list(folds(sample, _ROWS_JUDGED))
    shares = np.array_split(metric(probes), len(splits))
    weights = sample.shares[np.concatenate([held for _, held in splits])]
    losses = []
    for mass in masses:
        at_rows, at_probes = [], []
        for (part, held), places in zip(splits, shares, strict=True):
            nodes = Nodes(metric, part, mass, _SEARCHED_TO_JUDGE)
            at_rows.append(nodes.around(metric(sample.trials[held])).sparsity)
            at_probes.append(nodes.around(places).sparsity)
        limits = weighted_quantiles(np.concatenate(at_rows), weights, _LEVELS_JUDGED)
        inside = np.concatenate(at_probes)[:, None] <= limits
        losses.append(np.log(volumes @ inside + volumes.min()).mean())
    return masses[np.flatnonzero(losses <= np.min(losses) + sample.size**-0.5)[-1]]


def _probes(manifold: Manifold, sample: Sample) -> tuple[Floats, Floats]:
    """Return places at every distance from the rows, and the volume that each stands for."""
    rng = np.random.default_rng(0)
    origins = sample.points[rng.choice(len(sample.points), _PROBES, p=sample.shares)]
    search = Nearby(embedded(manifold, sample.points))
    spacing = search.nearest(embedded(manifold, origins), min(_FEWEST, len(sample.points)))[0][
        :, -1
    ]
    shortest = np.clip(spacing, 1e-9, 1)
    lengths = shortest * (np.pi / shortest) ** rng.random(_PROBES) ** 2
    towards = manifold.log(origins, manifold.uniform(_PROBES, rng))
    probes = manifold.exp(origins, towards * (lengths / np.linalg.norm(towards, axis=1))[:, None])
    places = embedded(manifold, probes)
    radii = Nearby(places).nearest(places, _TERRITORY)[0][:, -1]
    return probes, radii ** min(manifold.dim, _LARGEST_POWER)
