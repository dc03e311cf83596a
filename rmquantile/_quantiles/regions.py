"""Quantile regions of a weighted sample: its median, and the maps F and Q."""

from functools import cached_property

import numpy as np

from .._base import Floats, Message, one_blas_thread, realign
from .._geometry import Points, describe_point
from .._regions import Bands, Conformal, LevelFunction, Regions
from .fit import Fit
from .level import QuantileLevel


class QuantileRegions(Regions):
    """Regions that run from the centre outwards, as `QuantileRegression.at` returns them.

    Examples
    --------
    >>> import numpy as np
    >>> import rmquantile as rq
    >>> x = np.arange(100)
    >>> rq.quantile_regression(rq.circle(x, units="degrees"), x, "knn", k=21).at(40)
    <QuantileRegions of 21 points on S¹: caps, 10 rings of 2>
    """

    _title = "Quantile regions"

    def __init__(
        self,
        fit: Fit,
        data: Points,
        weights: Floats | None = None,
        conformal: Conformal | None = None,
    ) -> None:
        super().__init__(data, weights, fit.ranking.frame, conformal)
        self._fit = fit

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
    def pole(self) -> Points:
        """The pole of the grid, from which the levels of images are measured."""
        return self._points(self._fit.grid.layout.pole)

    @property
    def median(self) -> Points:
        """One point for caps; otherwise the observations of rank 0, in order along their curve."""
        return self._points(self._fit.median)

    @one_blas_thread
    def cdf(self, new: Points, *, nan_policy: str = "raise") -> Points:
        """Return the distribution function F of §3.1, which spreads new draws uniformly.

        At the observations it is close to ``images``. Calibration leaves it alone.

        Examples
        --------
        >>> import numpy as np
        >>> import rmquantile as rq
        >>> q = rq.quantiles(rq.circle(np.arange(-50, 51), units="degrees"))
        >>> q.cdf(rq.circle([25], units="degrees")).coordinates.round(-1)
        array([90.])
        """
        keep, points = self._enter(new, "new", nan_policy)
        return self._points(realign(keep, self._caps.images(points)))

    @one_blas_thread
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
                Message(
                    "u must be points of the same space. For the quantiles of a probability, "
                    "use contour()."
                )
            )
        keep, images = self._enter(u, "u", nan_policy)
        return self._points(realign(keep, self._fit.quantiles_at(images)))

    def _level_function(self) -> LevelFunction:
        fit = self._fit
        if not fit.layout.bands:
            return self._caps
        nearest = fit.manifold.cost(fit.ranking.points, fit.median).argmin()
        tied = np.count_nonzero(fit.ranking.inverse == nearest) > 1
        return Bands(self._caps, fit.ranking.shares[nearest] / 2 if tied else 0)

    @cached_property
    def _caps(self) -> QuantileLevel:
        return QuantileLevel(self._fit)

    def _details(self) -> str:
        return f": {self._fit.layout}, {self.n_rings:,} rings of {self.n_rays:,}"

    def _facts(self) -> dict[str, str]:
        median = self.median
        facts = {
            "Regions": str(self._fit.layout),
            "Grid": f"{self.n_rings:,} rings of {self.n_rays:,} points, "
            f"and {self.n_center:,} at the centre",
            "Median": describe_point(median) if len(median) == 1 else f"{len(median):,} points",
        }
        return facts | ({"Pole": describe_point(self.pole)} if "equator" in self.roles else {})


def fit_of(regions: QuantileRegions) -> Fit:
    """Return the grid and the plan behind regions, for the pictures of them."""
    return regions._fit
