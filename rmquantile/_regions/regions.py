"""Nested regions, and all that they say about places."""

from abc import ABC, abstractmethod
from copy import copy
from functools import cached_property
from typing import Any, Self

import numpy as np

from .._base import (
    Bools,
    Floats,
    Message,
    Summary,
    check_level,
    draw,
    effective_size,
    one_blas_thread,
    printable,
    realign,
    summarize,
)
from .._geometry import Manifold, Points, check_points, complete_rows
from .._ranking import Frame
from .conformal import Conformal
from .cross_validation import even_points
from .level import LevelFunction
from .rows import fitted_rows

_SUMMARY_LEVELS = (0.25, 0.5, 0.75, 0.9, 0.95)
# The most measure a share of 0.1% to within a quarter of itself. A small sample's regions are rough
# themselves, and get so many points times √n / dim.
_MOST_POINTS, _POINTS, _FEWEST_POINTS = 20_000, 800, 500


class Regions(ABC):
    """Nested regions: the places whose level is at most a given probability.

    `quantiles` and `QuantileRegression.at` return regions that run from the centre outwards, and
    `density_regions` ones that take the densest places first.

    Attributes
    ----------
    data : Points
        The rows that the regions were fitted to.
    weights : ndarray or None
        Their weights, if any were given.

    Examples
    --------
    >>> import numpy as np
    >>> import rmquantile as rq
    >>> y = rq.circle(np.arange(-50, 51), units="degrees")
    >>> regions = rq.quantiles(y)
    >>> regions.contains(rq.circle([0, 20, 40, 180], units="degrees"), 0.5)
    array([ True,  True, False, False])
    """

    def __init__(
        self, data: Points, weights: Floats | None, frame: Frame, conformal: Conformal | None = None
    ) -> None:
        self.data, self.weights = data, weights
        self._frame, self._conformal = frame, conformal
        self._held_out = data.vectors[:0]

    @property
    def manifold(self) -> Manifold:
        """The space."""
        return self.data.manifold

    @property
    def n_held_out(self) -> int:
        """The number of points that calibrate the levels, or 0."""
        return len(self._conformal.held_out) if self._conformal else 0

    @one_blas_thread
    def level(self, new: Points, *, nan_policy: str = "raise") -> Floats:
        """Return the level of each point: the probability of the smallest region that holds it.

        Levels of new draws are close to uniform on [0, 1]. The function is continuous, and tends
        to 1 in empty space. A row of the fit gets the level of its place, so a stray has a high
        one. With ``nan_policy="omit"`` a row with missing values gets NaN.

        Examples
        --------
        >>> import numpy as np
        >>> import rmquantile as rq
        >>> q = rq.quantiles(rq.circle(np.arange(-50, 51), units="degrees"))
        >>> q.level(rq.circle([10.5, -35.5, 180], units="degrees")).round(1)
        array([0.2, 0.7, 1. ])
        """
        keep, points = self._enter(new, "new", nan_policy)
        return realign(keep, self._calibrated(self._function(points)))

    def contains(self, new: Points, level: float, *, nan_policy: str = "raise") -> Bools:
        """Return whether each point lies in the region of this probability: ``level(new) ≤ level``.

        An omitted row lies in no region.

        Examples
        --------
        >>> import numpy as np
        >>> import rmquantile as rq
        >>> q = rq.quantiles(rq.circle(np.arange(-50, 51), units="degrees"))
        >>> q.contains(rq.circle([30, 90], units="degrees"), 0.9)
        array([ True, False])
        """
        limit = check_level(level)
        return self.level(new, nan_policy=nan_policy) <= limit

    def contour(self, level: float) -> list[Points]:
        """Return the boundary of the region of this probability, in pieces, largest first.

        In two dimensions each piece is an ordered closed curve, whose last point repeats its
        first. The region lies to its left, seen from outside the sphere or with the first
        coordinate running to the right. For axes that holds until the curve first crosses to the
        opposite side, where left and right change places. In one dimension each piece is the two
        ends of an arc that runs towards larger values. A region that is empty or the whole space
        has no pieces.

        Examples
        --------
        >>> import numpy as np
        >>> import rmquantile as rq
        >>> q = rq.quantiles(rq.circle(np.arange(-50, 51), units="degrees"))
        >>> [arc.coordinates.round(-1) for arc in q.contour(0.8)]
        [array([-40.,  40.])]
        """
        return self._contours([check_level(level)])[0]

    def _contours(self, levels: list[float], rough: bool = False) -> list[list[Points]]:
        """Trace several levels, which takes little longer than one."""
        if self.manifold.dim > 2:
            raise ValueError(
                Message(
                    "Contours are curves in one or two dimensions, and {manifold} has "
                    "{dim}. Use contains() or level(), or fit a part: y.factor(0, 1).",
                    manifold=self.manifold,
                    dim=self.manifold.dim,
                )
            )
        if self._conformal:
            levels = list(map(self._conformal.plain_level, levels))
        found = self._function.boundaries(levels, rough)
        return [list(map(self._oriented, pieces)) for pieces in found]

    def calibrate(self, held_out: Points, *, nan_policy: str = "raise") -> Self:
        """Return a copy with split-conformal levels, whose coverage holds in finite samples.

        If the m held-out points played no part in the fit, and are exchangeable with a new draw,
        the region of level τ holds that draw with probability ⌈τ(m + 1)⌉ / (m + 1), or more if
        there are ties. So for τ above m / (m + 1) the region is the whole space.

        Examples
        --------
        >>> import numpy as np
        >>> import rmquantile as rq
        >>> y = rq.circle(np.random.default_rng(0).vonmises(0, 8, 400), units="radians")
        >>> q = rq.quantiles(y[:200]).calibrate(y[200:])
        >>> int(q.contains(y[200:], 0.9).sum())
        181
        """
        keep, points = self._enter(held_out, "held_out", nan_policy)
        if not keep.any():
            raise ValueError("held_out has no complete rows.")
        conformal = Conformal(np.sort(self._function(points)))
        calibrated = copy(self)
        calibrated._conformal = conformal
        calibrated._held_out = held_out.vectors[keep]
        return calibrated

    @one_blas_thread
    def summary(self) -> Summary:
        """Return a text that describes the fit, and the size of some regions.

        Examples
        --------
        >>> import rmquantile as rq
        >>> print(rq.quantiles(rq.circle([350, 355, 0, 10, 15], units="degrees")).summary())
        Quantile regions on S¹
        <BLANKLINE>
        Rows     5
        Regions  caps
        Grid     2 rings of 2 points, and 1 at the centre
        Median   angle = 0
        ...
        """
        used = fitted_rows(self.data, self.weights)
        rows = self.data[used]
        count = f"{len(rows):,}"
        distinct = len(self.manifold.ties(rows.vectors).counts)
        count += f", on {distinct:,} distinct points" if distinct < len(rows) else ""
        count += f" ({len(used) - len(rows):,} omitted)" if len(rows) < len(used) else ""
        facts = {"Rows": count}
        weights = None if self.weights is None else self.weights[used] / self.weights[used].max()
        if weights is not None:
            facts["Weights"] = f"{effective_size(weights):,.0f} effective rows"
        facts |= self._facts()
        if self.n_held_out:
            facts["Levels"] = f"conformal, from {self.n_held_out:,} held-out points"
        if self.manifold.real_columns.size:
            facts["Space"] = "each real factor from its least to its greatest value"
        everywhere = self._calibrated(self._function(self._everywhere(rows)))
        levels, least = self.level(rows), max(1 / len(everywhere), 0.001)
        table = [
            ("Level", "Rows inside" if weights is None else "Weight inside", "Share of the space")
        ]
        for level in _SUMMARY_LEVELS:
            inside = levels <= level
            held = (
                f"{inside.sum():,}"
                if weights is None
                else f"{weights @ inside / weights.sum():.1%}"
            )
            share = np.mean(everywhere <= level)
            table.append(
                (f"{level:g}", held, f"{share:.1%}" if share >= least else f"< {least:.1%}")
            )
        return summarize(f"{self._title} on {self.manifold}", facts, *table)

    def plot(self, *args: Any, **options: Any) -> Any:
        """Draw the data and some contours; the arguments are those of `plot`."""
        return draw(self, *args, **options)

    def __repr__(self) -> str:
        calibrated = f", calibrated on {self.n_held_out:,}" if self._conformal else ""
        return printable(
            f"<{type(self).__name__} of {len(self.data):,} points on {self.manifold}"
            f"{self._details()}{calibrated}>"
        )

    _title: str

    @abstractmethod
    def _level_function(self) -> LevelFunction:
        """Build the level function, which is done when it is first needed."""

    @abstractmethod
    def _facts(self) -> dict[str, str]:
        """Return the summary's own lines."""

    def _details(self) -> str:
        return ""

    @cached_property
    @one_blas_thread
    def _function(self) -> LevelFunction:
        return self._level_function()

    def _enter(self, points: Points, name: str, nan_policy: str) -> tuple[Bools, Floats]:
        """Check points, and return which are complete, and those in the frame."""
        keep = complete_rows(nan_policy, **{name: check_points(points, name, self.data)})
        return keep, self._frame.apply(points.vectors[keep])

    def _everywhere(self, rows: Points) -> Floats:
        """Return points of the frame that fill the space evenly."""
        manifold = self._function.manifold
        count = _POINTS * len(rows) ** 0.5 / manifold.dim
        points = even_points(manifold, int(np.clip(count, _FEWEST_POINTS, _MOST_POINTS))).copy()
        real = manifold.real_columns
        values = self._frame.apply(rows.vectors)[:, real]
        points[:, real] = (
            values.min(axis=0) + np.ptp(values, axis=0) * (points[:, real] / np.pi + 1) / 2
        )
        return points

    def _oriented(self, piece: Floats) -> Points:
        """Bring a piece of a boundary back from the frame, and keep the region on its left."""
        axes, vectors = self._frame.axes, self._frame.invert(piece)
        mirrored = np.linalg.det(axes) * np.prod(self._senses) < 0
        if len(self.manifold.factors) == 2 < self.manifold.width:
            # Exchanging a circle with the other factor mirrors the plane, but not the axes.
            mirrored ^= not axes[self.manifold.slices[0], self._function.manifold.slices[0]].any()
        # So does showing an axis by its other end.
        mirrored ^= not np.array_equal(self.manifold.canonical(vectors[0]), vectors[0])
        return self.data.with_vectors(vectors[::-1] if mirrored else vectors)

    @cached_property
    def _senses(self) -> list[int]:
        """Return −1 for each circle whose angles run clockwise, and 1 for other factors."""
        return [-1 if getattr(chart, "clockwise", False) else 1 for chart in self.data.charts]

    def _points(self, in_frame: Floats) -> Points:
        return self.data.with_vectors(self._frame.invert(in_frame))

    def _calibrated(self, levels: Floats) -> Floats:
        return self._conformal(levels) if self._conformal else levels
