"""Nested quantile regions of a weighted sample, and all that they say about new points."""

from copy import copy
from functools import cached_property
from typing import Any, Self

import numpy as np

from .._base import Bools, Floats, check_level, draw, realign
from .._geometry import Manifold, Points, check_points, complete_rows
from .._regions import Conformal
from .contours import Mesh
from .fit import Fit
from .level import LevelFunction


class Regions:
    """Nested quantile regions, ordered from the centre outwards.

    `quantiles` returns these for a sample, and `QuantileRegression.at` for the response at one
    value of the covariates. They are not highest-density regions.

    Attributes
    ----------
    data : Points
        The rows that the regions were fitted to.
    weights : ndarray or None
        Their weights, if they are not all equal.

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
        self,
        fit: Fit,
        data: Points,
        weights: Floats | None = None,
        conformal: Conformal | None = None,
    ) -> None:
        self._fit, self._conformal = fit, conformal
        self.data, self.weights = data, weights
        self._held_out = data.vectors[:0]

    @property
    def manifold(self) -> Manifold:
        """The space."""
        return self.data.manifold

    @property
    def roles(self) -> tuple[str, ...]:
        """The role of each factor: "pole", "equator" or "free"."""
        return self._fit.layout.roles

    @property
    def n_rings(self) -> int:
        """The number of rings of the grid, n_R."""
        return self._fit.grid.n_rings

    @property
    def n_rays(self) -> int:
        """The number of grid points on each ring, n_S."""
        return self._fit.grid.n_rays

    @property
    def n_center(self) -> int:
        """The number of grid points at the centre, n₀."""
        return self._fit.grid.n_center

    @property
    def n_held_out(self) -> int:
        """The number of points that calibrate the levels, or 0."""
        return len(self._conformal.held_out) if self._conformal else 0

    @property
    def pole(self) -> Points:
        """The pole F(θ) of the grid, from which the levels of images are measured."""
        return self._points(self._fit.grid.layout.pole)

    @property
    def median(self) -> Points:
        """One point for caps; otherwise the observations of rank 0, in order along their curve."""
        return self._points(self._fit.median)

    def level(self, new: Points, *, nan_policy: str = "raise") -> Floats:
        """Return the level of each point: the probability of the smallest region that holds it.

        Levels of new draws are close to uniform on [0, 1]. The function is continuous, equals
        ``levels`` at the observations, and tends to 1 in empty space. With ``nan_policy="omit"``
        a row with missing values gets NaN.

        Examples
        --------
        >>> import numpy as np
        >>> import rmquantile as rq
        >>> q = rq.quantiles(rq.circle(np.arange(-50, 51), units="degrees"))
        >>> q.level(rq.circle([10.5, -35.5, 180], units="degrees")).round(1)
        array([0.2, 0.7, 1. ])
        """
        keep, points = self._enter(new, "new", nan_policy)
        return realign(keep, self._calibrated(self._function.levels(points)))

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

    def cdf(self, new: Points, *, nan_policy: str = "raise") -> Points:
        """Return the distribution function F of §3.1, which spreads new draws uniformly.

        It is continuous, and equals ``images`` at the observations. Calibration leaves it alone.

        Examples
        --------
        >>> import numpy as np
        >>> import rmquantile as rq
        >>> q = rq.quantiles(rq.circle(np.arange(-50, 51), units="degrees"))
        >>> q.cdf(rq.circle([25], units="degrees")).coordinates.round(-1)
        array([90.])
        """
        keep, points = self._enter(new, "new", nan_policy)
        return self._points(realign(keep, self._function.images(points)))

    def ppf(self, u: Points, *, nan_policy: str = "raise") -> Points:
        """Return the quantile function Q of §3.1: the observation whose image is nearest to `u`.

        Like the empirical quantiles of a line, it is a step function. `u` holds points of the same
        space, not probabilities; for the quantiles of one probability, see `contour`.

        Examples
        --------
        >>> import numpy as np
        >>> import rmquantile as rq
        >>> q = rq.quantiles(rq.circle(np.arange(-50, 51), units="degrees"))
        >>> q.ppf(rq.circle([0, 89], units="degrees")).coordinates.round()
        array([ 0., 25.])
        """
        if not isinstance(u, Points):
            raise TypeError(
                "u must be points of the same space. For the quantiles of a probability, "
                "use contour()."
            )
        keep, images = self._enter(u, "u", nan_policy)
        return self._points(realign(keep, self._fit.quantiles_at(images)))

    def contour(self, level: float) -> list[Points]:
        """Return the boundary of the region of this probability, in pieces, largest first.

        On the sphere and the 2-torus each piece is an ordered closed curve, whose last point
        repeats its first. The region lies to its left, seen from outside the sphere or with the
        first angle running to the right. On the circle each piece is the two ends of an arc that
        runs towards larger angles. A region that is empty or the whole space has no pieces.

        Examples
        --------
        >>> import numpy as np
        >>> import rmquantile as rq
        >>> q = rq.quantiles(rq.circle(np.arange(-50, 51), units="degrees"))
        >>> [arc.coordinates.round(-1) for arc in q.contour(0.8)]
        [array([-40.,  40.])]
        """
        limit = check_level(level)
        if self.manifold.dim > 2:
            raise ValueError(
                f"Contours are curves in one or two dimensions, and {self.manifold} has "
                f"{self.manifold.dim}. Use contains() or level(), or fit a part: y.factor(0, 1)."
            )
        if self._conformal:
            limit = self._conformal.plain_level(limit)
        pieces = self._mesh.boundary(limit) if 0 < limit < 1 else []
        mirrored = np.linalg.det(self._fit.frame.axes) * np.prod(self._senses()) < 0
        if self.manifold.dims == (1, 1):
            # Exchanging the two circles mirrors the torus, and leaves the determinant alone.
            mirrored ^= not self._fit.frame.axes[:2, :2].any()
        return [self._points(piece[::-1] if mirrored else piece) for piece in pieces]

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
        conformal = Conformal(np.sort(self._function.levels(points)))
        calibrated = copy(self)
        calibrated._conformal = conformal
        calibrated._held_out = held_out.vectors[keep]
        return calibrated

    def plot(self, *args: Any, **options: Any) -> Any:
        """Draw the data, the median and some contours; the arguments are those of `plot`."""
        return draw(self, *args, **options)

    def __repr__(self) -> str:
        calibrated = f", calibrated on {self.n_held_out:,}" if self._conformal else ""
        return (
            f"<{type(self).__name__} of {len(self.data):,} points on {self.manifold}: "
            f"{self._fit.layout}, {self.n_rings:,} rings of {self.n_rays:,}{calibrated}>"
        )

    @cached_property
    def _function(self) -> LevelFunction:
        return LevelFunction(self._fit)

    @cached_property
    def _mesh(self) -> Mesh:
        return Mesh(self._function)

    def _enter(self, points: Points, name: str, nan_policy: str) -> tuple[Bools, Floats]:
        """Check points, and return which are complete, and those in the frame."""
        keep = complete_rows(nan_policy, **{name: check_points(points, name, self.manifold)})
        return keep, self._fit.frame.apply(points.vectors[keep])

    def _senses(self) -> list[int]:
        """Return −1 for each circle whose angles run clockwise, and 1 for other factors."""
        return [-1 if getattr(chart, "clockwise", False) else 1 for chart in self.data.charts]

    def _points(self, in_frame: Floats) -> Points:
        return self.data.with_vectors(self._fit.frame.invert(in_frame))

    def _calibrated(self, levels: Floats) -> Floats:
        return self._conformal(levels) if self._conformal else levels
