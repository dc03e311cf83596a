"""`quantiles`, and its result."""

from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from .._base import Floats, Ints, Seed, realign
from .._geometry import Points
from .._ranking import Layout, check_center, make_grid
from .._regions import check_sample, fitted_rows, read_calibration, relative_weights, save_regions
from .._storage import Archive, File, reads
from .fit import Fit
from .regions import QuantileRegions
from .saving import fit_entries, read_fit, whole_plan

if TYPE_CHECKING:
    from pandas import DataFrame


def quantiles(
    y: Points,
    regions: Any = "caps",
    *,
    center: Any = "median",
    n_rings: int | None = None,
    n_rays: int | None = None,
    rng: Seed = None,
    nan_policy: str = "raise",
    weights: ArrayLike | None = None,
) -> "Quantiles":
    """Find the ranks, signs, median and quantile regions of a sample (§3.2).

    The n observations are matched one to one, at least total cost d² / 2, to a grid of
    n = n₀ + n_rings · n_rays points. Ring r of the grid encloses the uniform mass
    r / (n_rings + 1), and the observations matched to it have rank r.

    Parameters
    ----------
    y : Points
        At least three points.
    regions : {"caps", "strips", "bands"} or sequence of str
        Caps nest around a point. Strips nest around the equator of the first factor, or around
        one angle of it if it is a circle. Bands nest around the caps' contour of level ½ (2.9). A
        sequence gives each factor one of the roles "pole", "equator" and "free" (§2.3).
    center : {"median", "mean", "mode"} or Points
        What the regions nest around: the median, which strays hardly move; the Fréchet mean, as in
        the paper; the densest place; or one given point. For an equator it is the pole of that
        equator, and "median" and "mean" stand for the data's axis of symmetry.
    n_rings, n_rays : int, optional
        The shape of the grid. Either follows from the other, and by default both suit n.
    rng : int or numpy.random.Generator, optional
        Deals out the ranks and signs among tied rows. Nothing else is random.
    nan_policy : {"raise", "omit"}
        With "omit", rows with a missing point or weight are left out, and get NaN in the results.
    weights : array_like, optional
        A sampling weight for each row. For a table of frequencies, ``y.repeat(counts)`` also tells
        how many observations there are. Rows of weight zero get NaN in the results.

    Returns
    -------
    Quantiles

    Examples
    --------
    >>> import rmquantile as rq
    >>> q = rq.quantiles(rq.circle([350, 355, 0, 10, 15], units="degrees"))
    >>> q.ranks, q.median
    (array([2, 1, 0, 1, 2]), <1 point on S¹: angle = 0>)
    """
    given = check_sample(y, weights, nan_policy)
    layout, generator = Layout.of(y.manifold, regions), np.random.default_rng(rng)
    theta = check_center(center, y)
    rows, masses = y[fitted_rows(y, given)], relative_weights(y, given)
    grid = make_grid(layout.in_order()[0], len(rows), n_rings, n_rays)
    fit = Fit.of(layout, theta, rows, grid, masses)
    if masses is not None:
        return Quantiles(fit, y, given, None)
    dealt = fit.ranking.deal(generator)
    ranking = replace(fit.ranking, plan=whole_plan(fit.ranking.inverse, dealt))
    return Quantiles(replace(fit, ranking=ranking), y, given, dealt)


class Quantiles(QuantileRegions):
    """The ranks, signs and quantile regions of a sample, as `quantiles` returns them.

    `ranks`, `signs`, `levels` and `images` have one row for each row of `data`. For new points
    see `level`, `contains`, `cdf`, `ppf`, `contour` and `calibrate`.

    Examples
    --------
    >>> import rmquantile as rq
    >>> q = rq.quantiles(rq.circle([350, 355, 0, 10, 15], units="degrees"))
    >>> q
    <Quantiles of 5 points on S¹: caps, 2 rings of 2>
    >>> q.levels.round(2), q.signs[:, 0].round()
    (array([0.67, 0.33, 0.  , 0.33, 0.67]), array([-1., -1.,  0.,  1.,  1.]))
    """

    def __init__(self, fit: Fit, data: Points, weights: Floats | None, dealt: Ints | None) -> None:
        super().__init__(fit, data, weights)
        #: Each fitted row's own grid point; None if unequal weights split the rows.
        self._dealt = dealt
        self._keep, self._distinct = fitted_rows(data, weights), fit.ranking.inverse

    @property
    def ranks(self) -> np.ndarray:
        """Each row's ring, or 0 at the centre (Definition 3.1); floats if rows were omitted.

        A weighted row goes to several rings, and gets the one nearest to their mean.
        """
        return realign(self._keep, self._ranks)

    @property
    def signs(self) -> Floats:
        """The unit direction in which each row's ray leaves the centre, or 0 for rank 0 (3.3).

        A circle or a real factor has one column, positive towards larger values. Any other factor
        has one for each column of its `vectors`, in which the sign is a tangent at the `pole`.
        """
        signs, pole = self._signs, self._frame.invert(self._fit.grid.layout.pole)
        shown = self.pole.vectors[0]
        parts = []
        for k, (factor, s) in enumerate(
            zip(self.manifold.factors, self.manifold.slices, strict=True)
        ):
            # The pole of axes may be shown by its other end, where tangents are reversed.
            reverse = factor.signless and shown[s] @ pole[s] < 0
            parts.append(
                self._along(k) if factor.dim == 1 else -signs[:, s] if reverse else signs[:, s]
            )
        return realign(self._keep, np.hstack(parts) + 0.0)

    @property
    def tangent_signs(self) -> Floats:
        """The signs in an orthonormal basis, with as many columns as the space has dimensions.

        A circle's column is that of `signs`. A sphere's columns are the data's principal axes
        across the pole, widest first. An equator's signs lie along its pole, in its first column.
        """
        axes, parts = self._frame.axes, []
        for k, (factor, s) in enumerate(
            zip(self.manifold.factors, self.manifold.slices, strict=True)
        ):
            # The factor's own axes are the frame's columns that are not zero in its rows.
            own = axes[s][:, axes[s].any(axis=0)]
            across = own[:, :-1] if self.roles[k] == "equator" else own[:, 1:]
            parts.append(self._along(k) if factor.dim == 1 else self._signs[:, s] @ across)
        return realign(self._keep, np.hstack(parts) + 0.0)

    @property
    def levels(self) -> Floats:
        """The level of each row's rank, rank / (n_rings + 1). Tied rows share the mean of theirs.

        For bands it is ``|2τ − 1|`` of that level τ. `level` gives that of the row's place.
        """
        levels = self._fit.layout.folded(self._fit.levels)
        return realign(self._keep, self._calibrated(levels)[self._distinct])

    @property
    def images(self) -> Points:
        """Each row's grid point, F(y). Tied rows share one point, at their common level."""
        return self._points(realign(self._keep, self._fit.images[self._distinct]))

    @cached_property
    def _signs(self) -> Floats:
        """The signs of the fitted rows, as tangent vectors in the data's own axes."""
        grid = self._fit.grid
        if self._dealt is not None:
            return self._frame.turn_back(grid.signs[self._dealt])
        signs = grid.layout.signs(self._fit.images[self._distinct]) * (self._ranks > 0)[:, None]
        return self._frame.turn_back(signs)

    def _along(self, k: int) -> Floats:
        """Return the signs in a factor of one dimension, as a column."""
        factor, s = self.manifold.factors[k], self.manifold.slices[k]
        if not factor.compact:
            return self._signs[:, s]
        x, y = self._frame.axes[s] @ self._fit.grid.layout.pole
        return self._senses[k] * self._signs[:, s] @ [[-y], [x]]

    @cached_property
    def _ranks(self) -> Ints:
        if self._dealt is not None:
            return self._fit.grid.ranks[self._dealt]
        return np.round(self._fit.levels * (self.n_rings + 1)).astype(np.int64)[self._distinct]

    def to_frame(self) -> "DataFrame":
        """Return a pandas table of each row's coordinates, rank, level, sign and image.

        Examples
        --------
        >>> import rmquantile as rq
        >>> rq.quantiles(rq.circle([20, 30, 40], units="degrees")).to_frame().round(1)
           angle  rank  level  sign_1  image_angle
        0   20.0     1    0.5    -1.0        300.0
        1   30.0     0    0.0     0.0         30.0
        2   40.0     1    0.5     1.0        120.0
        """
        import pandas as pd

        names = self.data.names
        signs = self.signs
        columns = [
            *zip(names, self.data.columns.T, strict=True),
            ("rank", pd.array(self.ranks, dtype="Int64")),
            ("level", self.levels),
            *((f"sign_{k + 1}", column) for k, column in enumerate(signs.T)),
            *zip((f"image_{name}" for name in names), self.images.columns.T, strict=True),
        ]
        table = {}
        # The data's own columns give way where a name would occur twice.
        for name, values in reversed(columns):
            while name in table:
                name += "_"
            table[name] = values
        return pd.DataFrame(dict(reversed(table.items())), self.data.row_labels)

    def save(self, path: File) -> None:
        """Write the result, with its data, to a path or a binary file that `load` can read.

        The name is used as given; ``.npz`` is the fitting suffix. If writing fails, an earlier
        file of that name stays whole.

        Examples
        --------
        >>> import pathlib, tempfile
        >>> import rmquantile as rq
        >>> q = rq.quantiles(rq.circle([350, 355, 0, 10, 15], units="degrees"))
        >>> with tempfile.TemporaryDirectory() as folder:
        ...     q.save(pathlib.Path(folder, "winds.npz"))
        ...     rq.load(pathlib.Path(folder, "winds.npz")).ranks
        array([2, 1, 0, 1, 2])
        """
        save_regions(self, path, "quantiles", *fit_entries(self._fit, self._dealt))


@reads("quantiles")
def _read(archive: Archive) -> Quantiles:
    return read_calibration(archive, Quantiles(*read_fit(archive)))
