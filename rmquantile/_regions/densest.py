"""The level function of density regions: the sparsity, over neighbourhoods of the best size."""

from functools import cached_property

import numpy as np

from .._base import Floats, Ints, Nearby, evenly_by_weight, weighted_quantiles
from .._geometry import Manifold
from .._ranking import Frame
from .contours import Landmarks
from .cross_validation import CrossValidated, ScoreFunction
from .metric import Metric
from .sample import Part, Sample, embedded
from .scale import ProbabilityScale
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
    """The logit of a place's sparsity among those of the rows, each of which is left out in turn.

    On that scale fits whose metrics differ can be compared.
    """

    def __init__(self, metric: Metric, sample: Sample, mass: float, rate: float) -> None:
        self.metric, self._sample = metric, sample
        self._nodes = Nodes(metric, sample.whole, mass, _SEARCHED)
        rows, masses = evenly_by_weight(sample.shares, _ROWS_JUDGED)
        sparsity = self._left_out(rows)
        self.usual = float(masses @ sparsity)
        self._scale = ProbabilityScale(
            sparsity, masses, min(sample.size, len(rows)), rate, ignored=1
        )

    def __call__(self, points: Floats) -> Floats:
        return self._scale.logits(self._nodes.around(self.metric(points)).sparsity)

    def left_out(self, rows: Ints) -> Floats:
        """Score points of the sample as if they were new."""
        return self._scale.logits(self._left_out(rows))

    def _left_out(self, rows: Ints) -> Floats:
        return self._nodes.around(self.metric(self._sample.trials[rows]), rows).sparsity


class DensityLevel(CrossValidated):
    """The probability that a new draw falls where the sample is denser."""

    def __init__(self, manifold: Manifold, frame: Frame, sample: Sample) -> None:
        metric = Metric.of(manifold, sample.whole)
        self.mass = mass = _best_mass(manifold, sample, metric)
        # A normal law's logit rises about 3 √dim times as fast as its sparsity.
        rate = 3 * manifold.dim**0.5
        whole = Sparsity(metric, sample, mass, rate)
        self._sample, self._spacing = sample, float(np.exp(whole.usual))

        def refit(part: Part, held: Ints) -> ScoreFunction:
            # Leaving out a whole fold would thin the neighbourhoods, so only the metric does so.
            own = Metric.of(manifold, part, metric)
            score = whole if own is metric else Sparsity(own, sample, mass, rate)
            return lambda points: np.append(score.left_out(held), score(points[len(held) :]))

        super().__init__(manifold, frame, sample, whole, refit, rate=1)

    @cached_property
    def densest(self) -> int:
        """The number of the sample's point that has the lowest level."""
        levels = self(self._sample.points)
        return int(np.argmax(levels <= levels.min() * (1 + 1e-9)))

    def landmarks(self) -> Landmarks:
        points, shares = self._sample.whole[:2]
        return Landmarks(points, shares, self._spacing, points[self.densest])


def _best_mass(manifold: Manifold, sample: Sample, metric: Metric) -> float:
    """Return the mass of a neighbourhood whose regions are smallest, for the rows that they hold.

    Sizes that differ by less than 1 / √n of themselves are equal but for chance. Of those the
    largest mass is taken, since its contours are the smoothest.
    """
    masses = [min(max(sample.size ** (1 / 3), _FEWEST) / sample.size, 1)]
    while masses[-1] < 1:
        masses.append(min(_GROWTH * masses[-1], 1))
    probes, volumes = _probes(manifold, sample)
    rows, weights = evenly_by_weight(sample.shares, _ROWS_JUDGED)
    probes, places, losses = metric(probes), metric(sample.trials[rows]), []
    for mass in masses:
        nodes = Nodes(metric, sample.whole, mass, _SEARCHED_TO_JUDGE)
        limits = weighted_quantiles(nodes.around(places, rows).sparsity, weights, _LEVELS_JUDGED)
        inside = nodes.around(probes).sparsity[:, None] <= limits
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
