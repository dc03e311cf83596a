"""The result of a quantile regression."""

from copy import copy
from functools import cached_property
from typing import Any, Self

import numpy as np

from .._base import Bools, Floats, Message, Summary, check_level, draw, one_blas_thread, printable
from .._geometry import Manifold, Points, check_points
from .._quantiles import QuantileRegions
from .._regions import Conformal
from .._storage import File
from .covariates import Covariates, aligned_covariates, covariates_index
from .estimator import Estimator
from .pairs import Pairs
from .saving import save_model
from .sites import Sites
from .summary import describe


class QuantileRegression:
    """Conditional quantile regions, as `quantile_regression` returns them.

    Methods take covariates in the form of the fit. Those for many rows share three options.
    ``nan_policy="omit"`` gives NaN to rows with missing values, and ``far="omit"`` to rows whose
    covariates have no data near them; by default both raise. `n_jobs` spreads the local fits over
    joblib's workers, and changes no result.

    Attributes
    ----------
    y : Points
        The responses, as given.
    x : Covariates
        The covariates, with ``.parts`` and ``.names``; as given, if the weights are a function.

    Examples
    --------
    >>> import numpy as np
    >>> import rmquantile as rq
    >>> x = np.arange(100)
    >>> rq.quantile_regression(rq.circle(x, units="degrees"), x, "knn", k=21, trend=False)
    <QuantileRegression of 100 points on S¹ given x: caps, 21 nearest neighbours>
    """

    def __init__(
        self,
        y: Points,
        x: Any,
        estimator: Estimator,
        pairs: Pairs | None = None,
        held_out: tuple[Points, Any] | None = None,
    ) -> None:
        self.y, self.x = y, x
        self._estimator, self._weights = estimator, estimator.weights
        self._layout, self._sites = estimator.recipe.layout, Sites(estimator, pairs)
        self._pairs, self._held_out = pairs, held_out

    @property
    def manifold(self) -> Manifold:
        """The space of the response."""
        return self.y.manifold

    @property
    def roles(self) -> tuple[str, ...]:
        """The role of each factor of the response: "pole", "equator" or "free"."""
        return self._layout.roles

    @property
    def bandwidth(self) -> Floats | None:
        """Each covariate's bandwidth in standard deviations or radians; 1000 if it is ignored."""
        return copy(self._weights.bandwidth)

    @property
    def k(self) -> int | None:
        """The number of neighbours, or None for other weights."""
        return self._weights.k

    @property
    def trend(self) -> bool:
        """Whether the responses are carried along a moving centre."""
        return self.trend_bandwidth is not None

    @property
    def trend_bandwidth(self) -> Floats | None:
        """The bandwidths of that centre, in the units of `bandwidth`; None if there is no trend.

        Where the summary says "on a log scale", they are standard deviations of the logarithm.
        """
        movement = self._estimator.movement
        return movement.trend.radii.copy() if movement and movement.trend.moves else None

    @property
    def n_held_out(self) -> int:
        """The number of pairs that calibrate the levels, or 0."""
        return len(self._held_out[0]) if self._held_out else 0

    @one_blas_thread
    def at(self, x0: Any) -> QuantileRegions:
        """Return the regions of the response at one value of the covariates (§4.2).

        The result has ``median``, ``level``, ``contains``, ``cdf``, ``ppf``, ``contour``,
        ``summary`` and ``plot``. Its ``data`` and ``weights`` are the rows near `x0`, carried there
        if the trend is followed.

        Examples
        --------
        >>> import numpy as np
        >>> import rmquantile as rq
        >>> x = np.arange(100)
        >>> m = rq.quantile_regression(rq.circle(x, "degrees"), x, "knn", k=21, trend=False)
        >>> m.at(40).median
        <1 point on S¹: angle = 40>
        """
        return self._estimator.regions(self._sites.one(x0), self._conformal, None)[0]

    def sweep(
        self, x: Any, *, nan_policy: str = "raise", far: str = "raise", n_jobs: int | None = None
    ) -> list[QuantileRegions | None]:
        """Return `at` for each row of `x`; None for an omitted row.

        Examples
        --------
        >>> import numpy as np
        >>> import rmquantile as rq
        >>> x = np.arange(100)
        >>> m = rq.quantile_regression(rq.circle(x, "degrees"), x, "knn", k=21, trend=False)
        >>> [len(regions.data) for regions in m.sweep([20, 50])]
        [21, 21]
        """
        sites, which = self._sites.many(*self._weights.read(x, "x"), nan_policy, far)
        found = self._estimator.regions(sites, self._conformal, n_jobs)
        return [found[k] if k >= 0 else None for k in which]

    @one_blas_thread
    def median(
        self, x: Any, *, nan_policy: str = "raise", far: str = "raise", n_jobs: int | None = None
    ) -> Any:
        """Return the median at each row of `x`.

        For caps the result is Points with a row for each row of `x`. For other regions each median
        is a set, and the result is a list of Points, with None for an omitted row.

        Examples
        --------
        >>> import numpy as np
        >>> import rmquantile as rq
        >>> x = np.arange(100)
        >>> m = rq.quantile_regression(rq.circle(x, "degrees"), x, "knn", k=21, trend=False)
        >>> m.median([20, 50]).coordinates.round(6)
        array([20., 50.])
        """
        if self._layout.median_dim:
            found = self.sweep(x, nan_policy=nan_policy, far=far, n_jobs=n_jobs)
            return [regions and regions.median for regions in found]
        sites, which = self._sites.many(*self._weights.read(x, "x"), nan_policy, far)
        vectors = self._estimator.medians(sites, n_jobs)
        rows = self.y.with_vectors(np.vstack([vectors, [np.nan] * self.manifold.width])[which])
        index = covariates_index(x)
        return rows.with_index(index) if index is not None and len(index) == len(rows) else rows

    def level(
        self,
        y: Points,
        x: Any,
        *,
        exact: bool = False,
        nan_policy: str = "raise",
        far: str = "raise",
        n_jobs: int | None = None,
    ) -> Floats:
        """Return the level of each response, given the covariates in its row.

        The result is ``at(x).level(y)``, and many pairs cost little more than a few. With a given
        bandwidth or k, or with ``trend=False``, it is that of a nearby x unless ``exact=True``.

        Examples
        --------
        >>> import numpy as np
        >>> import rmquantile as rq
        >>> x = np.arange(100)
        >>> m = rq.quantile_regression(rq.circle(x, "degrees"), x, "knn", k=21, trend=False)
        >>> m.level(rq.circle([25, 25], units="degrees"), [20, 80], exact=True).round(1)
        array([0.5, 1. ])
        """
        levels = self._plain_levels(y, *self._rows_beside(y, x), exact, nan_policy, far, n_jobs)
        return self._conformal(levels) if self._conformal else levels

    def contains(self, y: Points, x: Any, level: float, **options: Any) -> Bools:
        """Return whether each response lies in its region of this probability.

        The options are those of `level`. An omitted row lies in no region.

        Examples
        --------
        >>> import numpy as np
        >>> import rmquantile as rq
        >>> x = np.arange(100)
        >>> m = rq.quantile_regression(rq.circle(x, "degrees"), x, "knn", k=21, trend=False)
        >>> m.contains(rq.circle([25, 25], units="degrees"), [20, 80], 0.9)
        array([ True, False])
        """
        limit = check_level(level)
        return self.level(y, x, **options) <= limit

    def calibrate(
        self,
        y: Points,
        x: Any,
        *,
        nan_policy: str = "raise",
        far: str = "raise",
        n_jobs: int | None = None,
    ) -> Self:
        """Return a copy with split-conformal levels, from pairs that played no part in the fit.

        For a new pair that is exchangeable with the m held-out ones, `contains` at level τ is then
        true with probability ⌈τ(m + 1)⌉ / (m + 1) or more. That is on average over x, and not at
        each x. `at` and ``exact=True`` apply the same correction to their own levels.

        Examples
        --------
        >>> import numpy as np
        >>> import rmquantile as rq
        >>> x = np.random.default_rng(0).uniform(0, 10, 1200)
        >>> y = rq.circle(5 * x + np.random.default_rng(1).normal(0, 10, 1200), units="degrees")
        >>> m = rq.quantile_regression(y[:1000], x[:1000]).calibrate(y[1000:], x[1000:])
        >>> int(m.contains(y[1000:], x[1000:], 0.9).sum())
        181
        """
        rows, missing = self._rows_beside(y, x)
        levels = self._plain_levels(y, rows, missing, False, nan_policy, far, n_jobs)
        used = ~np.isnan(levels)
        if not used.any():
            raise ValueError("There are no complete held-out rows near the data.")
        calibrated = copy(self)
        calibrated._held_out = y[used], rows[used] if isinstance(rows, Covariates) else None
        calibrated._conformal = Conformal(np.sort(levels[used]))
        return calibrated

    def summary(self) -> Summary:
        """Return a text that describes the fit, and how much each covariate matters.

        Examples
        --------
        >>> import numpy as np
        >>> import rmquantile as rq
        >>> x = np.arange(100)
        >>> print(rq.quantile_regression(rq.circle(x, units="degrees"), x, "knn", k=21).summary())
        Quantile regression on S¹
        <BLANKLINE>
        Rows        100
        Regions     caps
        Weights     21 nearest neighbours
        ...
        """
        omitted = len(self.y) - len(self._estimator.y)
        return describe(self._estimator, self._pairs, omitted, self.n_held_out)

    def save(self, path: File) -> None:
        """Write the model, with its data, to a path or a binary file that `load` can read.

        A model with a weight function cannot be saved, since a file holds no code.

        Examples
        --------
        >>> import io
        >>> import numpy as np
        >>> import rmquantile as rq
        >>> x, file = np.arange(100), io.BytesIO()
        >>> rq.quantile_regression(rq.circle(x, units="degrees"), x, "knn", k=21).save(file)
        >>> rq.load(file).k
        21
        """
        if self._pairs is None:
            raise TypeError(
                Message(
                    "A model with a weight function cannot be saved, since a file holds no code. "
                    "Keep its data and fit it again, which costs nothing, or pickle it."
                )
            )
        save_model(path, self.y, self._estimator, self._pairs, self._held_out)

    def plot(self, *args: Any, **options: Any) -> Any:
        """Draw the regions along the covariates; the arguments are those of `plot`."""
        return draw(self, *args, **options)

    def __repr__(self) -> str:
        given = f" given {', '.join(self.x.names)}" if isinstance(self.x, Covariates) else ""
        calibrated = f", calibrated on {self.n_held_out:,}" if self._held_out else ""
        return printable(
            f"<QuantileRegression of {len(self._estimator.y):,} points on {self.manifold}{given}: "
            f"{self._layout}, {self._weights.name}{calibrated}>"
        )

    @cached_property
    def _conformal(self) -> Conformal | None:
        """The calibration. That of a loaded model is rebuilt here, when it is first needed."""
        if self._held_out is None:
            return None
        levels = self._plain_levels(
            *self._held_out, self._held_out[1].missing, False, "raise", "omit", None
        )
        return Conformal(np.sort(levels[~np.isnan(levels)]))

    def _rows_beside(self, y: Points, x: Any) -> tuple[Any, Bools]:
        """Check new responses, and return their covariates and which of those are missing."""
        return self._weights.read(aligned_covariates(x, check_points(y, "y", self.y).index), "x")

    @one_blas_thread
    def _plain_levels(
        self,
        y: Points,
        x: Any,
        missing: Bools,
        exact: bool,
        nan_policy: str,
        far: str,
        n_jobs: int | None,
    ) -> Floats:
        sites, which = self._sites.many(x, missing, nan_policy, far, y=y)
        used, levels = which >= 0, np.full(len(y), np.nan)
        levels[used] = self._estimator.levels(y[used], sites, which[used], exact, n_jobs)
        return levels
