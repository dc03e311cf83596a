"""The result of a quantile regression."""

from copy import copy
from functools import cached_property
from typing import Any, Self

import numpy as np

from .._base import Bools, Floats, Summary, check_level, draw
from .._geometry import Manifold, Points, check_points
from .._quantiles import QuantileRegions
from .._ranking import MIN_POINTS
from .._regions import Conformal
from .._storage import File
from .anchors import Anchors
from .covariates import Covariates
from .local import Recipe, median_at, run
from .pairs import levels_of_pairs
from .saving import save
from .sites import NO_DATA, find_sites
from .summary import describe, weights_name
from .weights import Custom, Neighbours, Window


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
    >>> rq.quantile_regression(rq.circle(x, units="degrees"), x, "knn", k=21)
    <QuantileRegression of 100 points on S¹ given x: caps, 21 nearest neighbours>
    """

    def __init__(
        self,
        y: Points,
        x: Any,
        keep: Bools,
        weights: Neighbours | Custom,
        recipe: Recipe,
        held_out: tuple[Points, Any] | None = None,
    ) -> None:
        self.y, self.x = y, x
        self._responses, self._weights, self._recipe = y[keep], weights, recipe
        self._held_out = held_out

    @property
    def manifold(self) -> Manifold:
        """The space of the response."""
        return self.y.manifold

    @property
    def roles(self) -> tuple[str, ...]:
        """The role of each factor of the response: "pole", "equator" or "free"."""
        return self._recipe.layout.roles

    @property
    def bandwidth(self) -> Floats | None:
        """Each covariate's bandwidth, in standard deviations or radians; None if there is none."""
        return copy(getattr(self._weights, "bandwidth", None))

    @property
    def k(self) -> int | None:
        """The number of neighbours, or None for other weights."""
        return getattr(self._weights, "k", None)

    @property
    def n_held_out(self) -> int:
        """The number of pairs that calibrate the levels, or 0."""
        return len(self._held_out[0]) if self._held_out else 0

    def at(self, x0: Any) -> QuantileRegions:
        """Return the regions of the response at one value of the covariates (§4.2).

        The result has ``median``, ``level``, ``contains``, ``cdf``, ``ppf``, ``contour`` and
        ``plot``. Its ``data`` and ``weights`` are the rows near `x0`.

        Examples
        --------
        >>> import numpy as np
        >>> import rmquantile as rq
        >>> x = np.arange(100)
        >>> m = rq.quantile_regression(rq.circle(x, units="degrees"), x, "knn", k=21)
        >>> m.at(40).median
        <1 point on S¹: angle = 40>
        """
        if isinstance(self._weights, Custom):
            window = self._weights.window(x0)
        else:
            row = Covariates.read(x0, "x0", self.x)
            if len(row) != 1 or row.missing.any():
                raise ValueError(
                    "x0 must be one value of the covariates, with nothing missing. "
                    "For several, use sweep()."
                )
            place = self._weights.ruler.places(row)
            if not self._weights.supported(place)[0]:
                raise ValueError(NO_DATA.format("x0"))
            window = self._weights.window(place[0])
        if len(window.rows) < MIN_POINTS:
            raise ValueError(NO_DATA.format("x0"))
        vectors = self._responses.vectors[window.rows]
        return self._regions(self._recipe.fit(vectors, window.weights), window)

    def sweep(
        self, x: Any, *, nan_policy: str = "raise", far: str = "raise", n_jobs: int | None = None
    ) -> list[QuantileRegions | None]:
        """Return `at` for each row of `x`; None for an omitted row.

        Examples
        --------
        >>> import numpy as np
        >>> import rmquantile as rq
        >>> x = np.arange(100)
        >>> m = rq.quantile_regression(rq.circle(x, units="degrees"), x, "knn", k=21)
        >>> [len(regions.data) for regions in m.sweep([20, 50])]
        [21, 21]
        """
        sites = find_sites(self._weights, self._read(x), nan_policy, far)
        windows, which = list(sites.windows()), sites.which
        tasks = ((self._responses.vectors[w.rows], w.weights) for w in windows)
        fits = run(self._recipe.fit, tasks, len(sites.values), n_jobs)
        found = [self._regions(fit, window) for fit, window in zip(fits, windows, strict=True)]
        return [found[k] if k >= 0 else None for k in which]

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
        >>> m = rq.quantile_regression(rq.circle(x, units="degrees"), x, "knn", k=21)
        >>> m.median([20, 50]).coordinates.round(6)
        array([20., 50.])
        """
        sites = find_sites(self._weights, self._read(x), nan_policy, far)
        windows, which = sites.windows(), sites.which
        tasks = ((self._recipe, self._responses.vectors[w.rows], w.weights) for w in windows)
        medians = list(run(median_at, tasks, len(sites.values), n_jobs))
        if self._recipe.layout.median_dim:
            return [self.y.with_vectors(medians[k]) if k >= 0 else None for k in which]
        return self.y.with_vectors(np.vstack([*medians, [np.nan] * self.manifold.width])[which])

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

        Levels are interpolated between fits at no more than 200 fixed values of the covariates,
        so that many pairs cost little more than a few. With ``exact=True``, and always with a
        weight function, each distinct x gets its own fit, and the result is ``at(x).level(y)``.

        Examples
        --------
        >>> import numpy as np
        >>> import rmquantile as rq
        >>> x = np.arange(100)
        >>> m = rq.quantile_regression(rq.circle(x, units="degrees"), x, "knn", k=21)
        >>> m.level(rq.circle([25, 25], units="degrees"), [20, 80], exact=True).round(1)
        array([0.5, 1. ])
        """
        levels = self._plain_levels(y, self._read(x), exact, nan_policy, far, n_jobs)
        return self._conformal(levels) if self._conformal else levels

    def contains(self, y: Points, x: Any, level: float, **options: Any) -> Bools:
        """Return whether each response lies in its region of this probability.

        The options are those of `level`. An omitted row lies in no region.

        Examples
        --------
        >>> import numpy as np
        >>> import rmquantile as rq
        >>> x = np.arange(100)
        >>> m = rq.quantile_regression(rq.circle(x, units="degrees"), x, "knn", k=21)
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
        rows = self._read(x)
        levels = self._plain_levels(y, rows, False, nan_policy, far, n_jobs)
        used = ~np.isnan(levels)
        if not used.any():
            raise ValueError("There are no complete held-out rows near the data.")
        calibrated = copy(self)
        calibrated._held_out = y[used], rows[used] if isinstance(rows, Covariates) else None
        calibrated._conformal = Conformal(np.sort(levels[used]))
        return calibrated

    def summary(self) -> Summary:
        """Return a text that describes the fit and its weights.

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
        n = len(self._responses)
        return describe(self.x, n, len(self.y) - n, self._weights, self._recipe, self.n_held_out)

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
        if isinstance(self._weights, Custom):
            raise TypeError(
                "A model with a weight function cannot be saved, since a file holds no code. "
                "Keep its data and fit it again, which costs nothing, or pickle it."
            )
        save(path, self.y, self.x, self._weights, self._recipe, self._held_out)

    def plot(self, *args: Any, **options: Any) -> Any:
        """Draw the regions along the covariates; the arguments are those of `plot`."""
        return draw(self, *args, **options)

    def __repr__(self) -> str:
        given = f" given {', '.join(self.x.names)}" if isinstance(self.x, Covariates) else ""
        calibrated = f", calibrated on {self.n_held_out:,}" if self._held_out else ""
        return (
            f"<QuantileRegression of {len(self._responses):,} points on {self.manifold}{given}: "
            f"{self._recipe.layout}, {weights_name(self._weights)}{calibrated}>"
        )

    @cached_property
    def _conformal(self) -> Conformal | None:
        """The calibration. That of a loaded model is rebuilt here, when it is first needed."""
        if self._held_out is None:
            return None
        levels = self._plain_levels(*self._held_out, False, "raise", "omit", None)
        return Conformal(np.sort(levels[~np.isnan(levels)]))

    @cached_property
    def _anchors(self) -> Anchors:
        assert isinstance(self._weights, Neighbours)
        return Anchors(self._weights)

    def _regions(self, fit: Any, window: Window) -> QuantileRegions:
        shares = window.weights / window.weights.sum()
        return QuantileRegions(fit, self._responses[window.rows], shares, self._conformal)

    def _read(self, x: Any) -> Any:
        return x if isinstance(self._weights, Custom) else Covariates.read(x, "x", self.x)

    def _plain_levels(
        self, y: Points, x: Any, exact: bool, nan_policy: str, far: str, n_jobs: int | None
    ) -> Floats:
        sites = find_sites(self._weights, x, nan_policy, far, check_points(y, "y", self.manifold))
        anchors = None if exact or isinstance(self._weights, Custom) else self._anchors
        return levels_of_pairs(self._recipe, self._responses, sites, y, anchors, n_jobs)
