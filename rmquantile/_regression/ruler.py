"""The space of the covariates, in which real ones count in standard deviations."""

from functools import cached_property

import numpy as np

from .._base import Bools, Floats, Ints
from .._geometry import Factor, Line, Manifold, Points, Sphere, frechet_mean
from .._ranking import find_frame
from .columns import as_vectors
from .covariates import Covariates
from .logarithms import Logarithm

#: A covariate with this radius or more plays no part in a distance.
IGNORED = 1000.0
#: A bandwidth of so many spreads or more asks for a straight line.
STRAIGHT = 2.0
#: A class of fewer rows cannot fill a window, and borrows from the others.
RARE = 20
#: Beyond this many columns, as with many categories, a covariate gets no slopes.
MOST_SLOPES = 16
#: Classes are wholly separate at this share of a spread. Any narrower, and rounding error decides.
SEPARATE = 1 / 16
# A class of fewer rows cannot show a slope of its own.
_SLOPED_ROWS = 10
# Classes may lie opposite each other if this share of the rows, more than strays can be, is further
# from their mean than this share of a factor's diameter.
_OUTER_ROWS, _FAR = 0.15, 1 / 3
# A value is wild if it is this many times as far from the median as nine tenths of the others are.
# A lognormal sample of a million has none.
_WILD = 50.0


class Ruler:
    """Turns covariates into *places*: points of a product with one factor for each covariate.

    Attributes
    ----------
    manifold : Manifold
    units : ndarray
        For each covariate, its standard deviation if it is real, and otherwise 1.
    spreads : ndarray
        In those units, each covariate's standard deviation without its wild values; otherwise 1.
    discrete : ndarray
        Whether each covariate is a category, or a number with two values.
    """

    def __init__(self, x: Covariates, y: Points) -> None:
        self.manifold = manifold = Manifold(map(_factor, x.parts, x.kinds))
        self._x, self._y, self._origin = x, y, np.zeros(manifold.width)
        self.units, self.spreads = np.ones((2, len(x.parts)))
        self.discrete = np.array([kind == "category" for kind in x.kinds])
        for column, k in zip(
            manifold.real_columns, manifold.column_factors[manifold.real_columns], strict=True
        ):
            # Sorting makes the sums, down to their rounding, independent of the order of the rows.
            ordered = np.sort(x.table[:, column])
            self._origin[column] = median = ordered[len(ordered) // 2]
            offsets = ordered - median
            self.discrete[k] = np.count_nonzero(np.diff(ordered)) == 1
            # For a constant column, any other value is far away.
            self.units[k] = offsets.std() or 1e-9 * (abs(median) + 1)
            if offsets.any():
                tame = np.abs(offsets) <= _WILD * np.quantile(
                    np.abs(offsets[offsets != 0]), 0.9, method="lower"
                )
                self.spreads[k] = offsets[tame].std() / self.units[k]

    def places(self, x: Covariates) -> Floats:
        """Return the rows as points of `manifold`."""
        units = self.units[self.manifold.column_factors]
        return ((x.table - self._origin) / units).clip(-1e100, 1e100)

    def logged(self, places: Floats) -> Floats:
        """Return the places with each skewed real covariate on its log scale."""
        places = places.copy()
        for k, logarithm in self.logarithms.items():
            column = self.manifold.slices[k].start
            places[:, column] = logarithm(places[:, column])
        return places

    @cached_property
    def logarithms(self) -> dict[int, Logarithm]:
        """The log scale of each real covariate that is skewed."""
        places, columns = self.places(self._x), self.manifold.real_columns
        found = {
            k: Logarithm.of(
                places[:, column], -self._origin[column] / self.units[k], self.spreads[k]
            )
            for k, column in zip(
                self.manifold.column_factors[columns].tolist(), columns, strict=True
            )
            if not self.discrete[k]
        }
        return {k: logarithm for k, logarithm in found.items() if logarithm}

    def classes(self, places: Floats, covariate: int) -> Ints:
        """Number the places by their class in a discrete covariate; a number by the nearer one."""
        columns = self.manifold.slices[covariate]
        if self._x.kinds[covariate] == "category":
            return places[:, columns].argmax(axis=1)
        return (places[:, columns.start] > self._middles[columns.start]).astype(np.int64)

    def rare_classes(self, places: Floats) -> Ints:
        """Number the places by the rarest of their classes, or −1 if the fit has none so rare."""
        numbers, fewest = np.full(len(places), -1), np.full(len(places), RARE)
        for k, counts in self.class_sizes.items():
            classes = self.classes(places, k)
            rarer = counts[classes] < fewest
            numbers[rarer] = (classes * len(self.discrete) + k)[rarer]
            fewest = np.minimum(fewest, counts[classes])
        return numbers

    def stratifying(self, radii: Floats) -> Bools:
        """Return which covariates split a trend of these bandwidths into strata."""
        used = radii < IGNORED
        # With a column for each class, a fit that has no slopes needs no strata.
        return used & self.splitting & (np.any(used & ~self.discrete) | (self.widths > MOST_SLOPES))

    def strata(self, places: Floats, radii: Floats) -> Ints:
        """Number the places by their stratum."""
        numbers = np.zeros(len(places), dtype=np.int64)
        for k in np.flatnonzero(self.stratifying(radii)).tolist():
            joint = numbers * len(self.class_sizes[k]) + self.classes(places, k)
            numbers = np.unique(joint, return_inverse=True)[1]
        return numbers

    def apart(self, radii: Floats) -> Floats:
        """Return the radii, but such that strata lie far apart."""
        return np.where(self.stratifying(radii), SEPARATE * self.spreads, radii)

    @cached_property
    def widths(self) -> Ints:
        """How many columns each covariate has in `embed`."""
        return np.bincount(self.manifold.embedded_factors)

    @cached_property
    def owners(self) -> Ints:
        """The covariate of each of those columns."""
        return np.sort(self.manifold.embedded_factors)

    @cached_property
    def continuous(self) -> Bools:
        """Whether each covariate is real, and has more than two values."""
        return (self.widths == 1) & ~self.discrete

    def alone(self, covariate: int) -> Floats:
        """Return the radii that measure one covariate in its spread, and ignore the others."""
        return np.where(np.arange(len(self.spreads)) == covariate, self.spreads, IGNORED)

    @cached_property
    def splitting(self) -> Bools:
        """Whether each covariate's classes need heights of their own, and not a column each.

        They do if they are too small or too many, or so far apart that tangents would wrap round.
        """
        found, y = self.discrete & (self.widths > MOST_SLOPES), self._y
        for k, sizes in self.class_sizes.items():
            found[k] |= sizes.min() < _SLOPED_ROWS
        if (self.discrete & ~found).any():
            distances = y.manifold.factor_distances(frechet_mean(y.manifold, y.vectors), y.vectors)
            if np.mean(distances > _FAR * y.manifold.diameters, axis=0).max() > _OUTER_ROWS:
                return self.discrete
        return found

    @cached_property
    def _middles(self) -> Floats:
        places = self.places(self._x)
        return (places.min(axis=0) + places.max(axis=0)) / 2

    @cached_property
    def class_sizes(self) -> dict[int, Ints]:
        """For each discrete covariate, the rows of the fit in each of its classes."""
        return {
            k: np.bincount(self.classes(self.places(self._x), k), minlength=2)
            for k in np.flatnonzero(self.discrete).tolist()
        }

    def squares(self, a: Floats, b: Floats, radii: Floats) -> Floats:
        """Return the squared distance from each of places `a` to each of `b`, in these radii."""
        total = np.zeros((len(a), len(b)))
        for k in np.flatnonzero(radii < IGNORED):
            s = self.manifold.slices[k]
            total += (self.manifold.factors[k].distance_matrix(a[:, s], b[:, s]) / radii[k]) ** 2
        return total

    def embed(self, places: Floats, radii: Floats) -> Floats:
        """Return Euclidean coordinates in these radii, in which north plays no part."""
        factors, slices, parts = self.manifold.factors, self.manifold.slices, [places[:, :0]]
        for k in np.flatnonzero(radii < IGNORED).tolist():
            s = slices[k]
            parts.append(factors[k].embed(places[:, s] @ self._axes[s, s]) / radii[k])
        return np.hstack(parts)

    @cached_property
    def _axes(self) -> Floats:
        """Each covariate's own frame. Covariates keep their order, since bandwidths differ.

        Designs are often symmetric, as the hours of a day are. The responses then tilt the choice.
        """
        manifold, axes, y = self.manifold, np.eye(self.manifold.width), self._y
        points = find_frame(y.manifold, y.vectors).apply(y.vectors)
        squares = np.sum(y.manifold.offsets(points) ** 2, axis=1)
        tilts = 1 + np.sin(1 + squares / (squares.mean() + 1e-300)) / 2
        places = self.places(self._x)
        for factor, s, kind in zip(manifold.factors, manifold.slices, self._x.kinds, strict=True):
            if kind != "category":
                axes[s, s] = find_frame(Manifold([factor]), places[:, s], tilts).axes
        return axes


class Squares:
    """`Ruler.squares` between two fixed sets of places, for one set of radii after another."""

    def __init__(self, ruler: Ruler, a: Floats, b: Floats) -> None:
        self._ruler, self._places = ruler, (a, b)
        self._along: dict[int, Floats] = {}

    def __call__(self, radii: Floats) -> Floats:
        """Return a new matrix."""
        total = np.zeros([len(places) for places in self._places])
        for k in np.flatnonzero(radii < IGNORED).tolist():
            if k not in self._along:
                self._along[k] = self._ruler.squares(*self._places, self._ruler.alone(k))
            total += self._along[k] * (self._ruler.spreads[k] / radii[k]) ** 2
        return total


def _factor(part: object, kind: str) -> Factor:
    if isinstance(part, Points):
        return part.manifold.factors[0]
    return Sphere(as_vectors(part[:0]).shape[1] - 1) if kind == "category" else Line()  # type: ignore[index]
