"""The level function of density regions: the sparsity, over neighbourhoods of the best size."""

from functools import cached_property, partial

import numpy as np

from .._base import Floats, Ints, Nearby, by_block, evenly_by_weight, in_threads, weighted_quantiles
from .._geometry import Manifold
from .._ranking import Frame
from .contours import Landmarks
from .cross_validation import CrossValidated
from .folds import Folds
from .metric import Metric
from .rounded import drawn_in
from .sample import Sample, embedded
from .sparsity import Nodes

# The smallest neighbourhood holds ∛n rows and at least three, and the next is this much larger.
_FEWEST, _GROWTH = 3, 3.0
# A neighbourhood's radius grows at most as its mass does, which is on a curve. If it grows this
# many times more for most rows, it has bridged the empty space between modes.
_BRIDGE = 1.5
# So many held-out rows and probes tell apart regions whose sizes differ by a few percent.
_ROWS_JUDGED, _PROBES = 2000, 3000
# Neighbourhoods are judged among so many rows, which hold ten of a mode that has a thousandth.
_ROWS_SEARCHED = 10_000
# A smaller sample cannot tell sizes apart so finely, and gets two probes for each row, or these.
_FEWEST_PROBES = 1000
_LEVELS_JUDGED = (0.5, 0.7, 0.8, 0.9)
# Only these see a small mode. Each is judged too if so many rows lie beyond it.
_OUTER_LEVELS, _ROWS_BEYOND = (0.95, 0.99), 10
# A probe's volume is a power of the distance to this neighbour among the probes. The power is the
# dimension, but beyond this one a single probe would outweigh all the rest.
_TERRITORY, _LARGEST_POWER = 6, 4
# Each node puts a slight corner in the contours, and with this many none shows.
_SEARCHED, _SEARCHED_TO_JUDGE = 64, 24
# Among more than a few nodes, this slack halves a search in six dimensions. It misses only a rare
# node at the rim, where weights are least, and raises levels by 0.02 points on average.
_SLACK, _FEW_NODES = 0.5, 1000
# Leaving rows out changes their order too little to move the densest beyond so many.
_LIKELIEST = 500


class Sparsity:
    """The score of density regions."""

    def __init__(self, folds: Folds, sample: Sample, mass: float) -> None:
        self.metric, self._stretched = folds.metric, folds.sparsities(mass)
        self._sample, self._nodes = sample, Nodes(self.metric, sample, mass, _SEARCHED)

    def __call__(self, points: Floats, places: Floats) -> Floats:
        return self._nodes.sparsity(places)

    def left_out(self, rows: Ints, places: Floats) -> Floats:
        sample, scores = self._sample, _roughly(self._nodes, places, rows)
        if (full := sample.full[rows]).any():
            recorded, tied = scores.copy(), rows[full]
            recorded[full] = _roughly(self._nodes, self.metric(sample.recorded[tied]), tied)
            shares = sample.shares[rows] / sample.shares[rows].sum()
            scores = drawn_in(scores, recorded, shares, sample.sources[rows])
        return scores + self._stretched[rows]


class DensityLevel(CrossValidated):
    """The probability that a new draw falls where the sample is denser."""

    def __init__(self, manifold: Manifold, frame: Frame, sample: Sample) -> None:
        self._sample, folds = sample, Folds(manifold, sample)
        self.mass = _best_mass(manifold, sample, folds.metric)
        # A normal law's logit rises about 3 √dim times as fast as its sparsity.
        rate = 3 * manifold.dim**0.5
        super().__init__(manifold, frame, sample, Sparsity(folds, sample, self.mass), rate)

    @cached_property
    def densest(self) -> int:
        """The number of the sample's point that has the lowest level, among the likeliest."""
        rows = np.sort(self._by_score[:_LIKELIEST])
        levels = self(self._sample.points[rows])
        return int(rows[np.argmax(levels <= levels.min() * (1 + 1e-9))])

    def landmarks(self) -> Landmarks:
        points, shares = self._sample.points, self._sample.shares
        # The middle knot is the rows' usual sparsity.
        spacing = float(np.exp(np.median(self._scale.knots)))
        return Landmarks(points, shares, spacing, points[self.densest])


def _roughly(nodes: Nodes, places: Floats, *without: Ints) -> Floats:
    """Return sparsities of which only the distribution matters."""
    slack = _SLACK if len(nodes.centers) > _FEW_NODES else 0
    return by_block(partial(nodes.sparsity, slack=slack), places, "Levels", *without)


def _best_mass(manifold: Manifold, sample: Sample, metric: Metric) -> float:
    """Return the mass of a neighbourhood whose regions are smallest, for the rows that they hold.

    Sizes that differ by less than 1 / √n of themselves are equal but for chance. Of those the
    largest mass is taken, since its contours are the smoothest. It is interpolated between the
    masses tried: otherwise the slightest change in the data could triple it.

    The best number of rows grows as a power of n, so a large sample takes the power from a part.
    Where there are contours to keep smooth, it grows from the part's at least as n^(4 / (4 + dim)),
    which is the best rate for a smooth density.
    """
    whole, sample = sample.size, sample.part(_ROWS_SEARCHED)
    masses = [min(max(sample.size ** (1 / 3), _FEWEST) / sample.size, 1)]
    while masses[-1] < 1:
        masses.append(min(_GROWTH * masses[-1], 1))
    probes, volumes = _probes(manifold, sample)
    rows, weights = evenly_by_weight(sample.shares, _ROWS_JUDGED)
    probes, places = metric(probes), metric(sample.trials[rows])
    levels = [*_LEVELS_JUDGED, *(p for p in _OUTER_LEVELS if (1 - p) * sample.size > _ROWS_BEYOND)]

    def judge(mass: float) -> tuple[float, Floats]:
        nodes = Nodes(metric, sample, mass, _SEARCHED_TO_JUDGE)
        left_out = _roughly(nodes, places, rows)
        inside = _roughly(nodes, probes)[:, None] <= weighted_quantiles(left_out, weights, levels)
        return np.log(volumes @ inside + volumes.min()).mean(), left_out - np.log(mass)

    many = len(sample.points) > _ROWS_JUDGED
    before = np.zeros(len(rows))
    losses: list[float] = []
    for loss, excess in in_threads(judge, masses, "Sizes") if many else map(judge, masses):
        # Past a bridge, places are ordered by the count in their mode, which is partly chance.
        if losses and weighted_quantiles(excess - before, weights, [0.5])[0] > np.log(_BRIDGE):
            break
        losses.append(loss)
        before = excess
    allowed = np.min(losses) + whole**-0.5
    last = np.flatnonzero(losses <= allowed)[-1]
    pair = slice(last, min(last + 2, len(losses)))
    log_mass = np.interp(allowed, losses[pair], np.log(masses[pair]))
    power = 1 + log_mass / np.log(sample.size) if log_mass else 1
    if manifold.dim <= 2:
        power = max(power, 4 / (4 + manifold.dim))
    return float(np.exp(log_mass) * (whole / sample.size) ** (power - 1))


def _probes(manifold: Manifold, sample: Sample) -> tuple[Floats, Floats]:
    """Return places at every distance from the rows, and the volume that each stands for."""
    rng = np.random.default_rng(0)
    count = int(np.clip(2 * len(sample.points), _FEWEST_PROBES, _PROBES))
    rows, places = (
        rng.choice(len(sample.points), count, p=sample.shares),
        embedded(manifold, sample.points),
    )
    origins, (drawn, again) = sample.points[rows], np.unique(rows, return_inverse=True)
    spacing = Nearby(places).nearest(places[drawn], min(_FEWEST, len(places)))[0][again, -1]
    shortest = np.clip(spacing, 1e-9, 1)
    lengths = shortest * (np.pi / shortest) ** rng.random(count) ** 2
    towards = manifold.log(origins, manifold.uniform(count, rng))
    probes = manifold.exp(origins, towards * (lengths / np.linalg.norm(towards, axis=1))[:, None])
    places = embedded(manifold, probes)
    radii = Nearby(places).nearest(places, _TERRITORY)[0][:, -1]
    return probes, radii ** min(manifold.dim, _LARGEST_POWER)
