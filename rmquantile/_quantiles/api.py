"""`quantiles`, and its result."""

from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np

from .._base import Floats, Ints, Seed, Summary, realign, summarize
from .._geometry import Points, check_points, complete_rows, describe_point
from .._ranking import (
    MIN_POINTS,
    Frame,
    Grid,
    Layout,
    Ranking,
    check_center,
    make_grid,
    read_center,
)
from .._storage import Archive, File, points_entry, reads, write
from .._transport import Plan
from .fit import Fit, two_steps
from .regions import Regions

if TYPE_CHECKING:
    from pandas import DataFrame

_SUMMARY_LEVELS = (0.25, 0.5, 0.75, 0.9, 0.95)
_AREA_POINTS = 20_000


def quantiles(
    y: Points,
    regions: Any = "caps",
    *,
    center: Any = "mean",
    n_rings: int | None = None,
    n_rays: int | None = None,
    rng: Seed = None,
    nan_policy: str = "raise",
) -> "Quantiles":
    """Find the ranks, signs, median and quantile regions of a sample (§3.2).

    The n observations are matched one to one, at least total cost d² / 2, to a grid of
    n = n₀ + n_rings · n_rays points. Ring r of the grid encloses the uniform mass
    r / (n_rings + 1), and the observations matched to it have rank r.

    Parameters
    ----------
    y : Points
        At least three points.
    regions : {"caps", "strips"} or sequence of str
        Caps nest around a point. Strips nest around the equator of the first factor, or around
        one angle of it if it is a circle. A sequence gives each factor one of the roles
        "pole", "equator" and "free" (§2.3).
    center : {"mean", "mode"} or Points
        What the regions nest around: the Fréchet mean, the densest place, or one given point.
        For an equator it is the pole of that equator, and "mean" stands for the data's axis of
        symmetry.
    n_rings, n_rays : int, optional
        The shape of the grid. Either follows from the other, and by default both suit n.
    rng : int or numpy.random.Generator, optional
        Deals out the ranks and signs among tied rows. Nothing else is random.
    nan_policy : {"raise", "omit"}
        With "omit", rows with missing values are left out, and get NaN in the results.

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
    keep = complete_rows(nan_policy, y=check_points(y, "y"))
    n = int(keep.sum())
    if n < MIN_POINTS:
        raise ValueError(f"y has too few points: {n} complete rows, and {MIN_POINTS} are needed.")
    layout, generator = Layout.of(y.manifold, regions), np.random.default_rng(rng)
    theta = check_center(center, y.manifold)
    grid = make_grid(layout.in_order()[0], n, n_rings, n_rays)
    fit = two_steps(layout, theta, y.vectors[keep], grid)
    dealt = fit.ranking.deal(generator)
    inverse = fit.ranking.inverse
    fit = replace(fit, ranking=replace(fit.ranking, plan=_whole(inverse, dealt)))
    return Quantiles(fit, y, inverse, dealt)


def _whole(distinct: Ints, dealt: Ints) -> Plan:
    """Return the plan that sends each row, whole, from its distinct point to its grid point."""
    n = len(dealt)
    rows = np.empty_like(distinct)
    rows[dealt] = distinct
    return Plan(rows, np.arange(n), np.full(n, 1 / n))


class Quantiles(Regions):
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

    def __init__(self, fit: Fit, data: Points, distinct: Ints, dealt: Ints) -> None:
        super().__init__(fit, data)
        self._keep, self._distinct, self._dealt = ~data.missing, distinct, dealt

    @property
    def ranks(self) -> np.ndarray:
        """Each row's ring, or 0 at the centre (Definition 3.1); floats if rows were omitted."""
        return realign(self._keep, self._fit.grid.ranks[self._dealt])

    @property
    def signs(self) -> Floats:
        """The unit direction in which each row's ray leaves the centre, or 0 for rank 0 (3.3).

        A circle has one column, positive towards larger angles. A sphere has one for each
        Cartesian coordinate.
        """
        signs = self._fit.frame.turn_back(self._fit.grid.signs[self._dealt])
        manifold, pole = self.manifold, self.pole.vectors[0]
        parts = [
            sense * signs[:, s] @ [[-pole[s][1]], [pole[s][0]]] if p == 1 else signs[:, s]
            for p, s, sense in zip(manifold.dims, manifold.slices, self._senses(), strict=True)
        ]
        return realign(self._keep, np.hstack(parts) + 0.0)

    @property
    def levels(self) -> Floats:
        """Each row's level, rank / (n_rings + 1). Tied rows share the mean of theirs."""
        return realign(self._keep, self._calibrated(self._fit.levels)[self._distinct])

    @property
    def images(self) -> Points:
        """Each row's grid point, F(y). Tied rows share one point, at their common level."""
        return self._points(realign(self._keep, self._fit.images[self._distinct]))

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
        return pd.DataFrame(dict(reversed(table.items())))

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
        fit, n, median = self._fit, len(self._dealt), self.median
        rows = f"{n:,}"
        rows += f", on {len(fit.points):,} distinct points" if len(fit.points) < n else ""
        rows += f" ({len(self.data) - n:,} omitted)" if n < len(self.data) else ""
        facts = {
            "Rows": rows,
            "Regions": str(fit.layout),
            "Grid": f"{self.n_rings:,} rings of {self.n_rays:,} points, "
            f"and {self.n_center:,} at the centre",
            "Median": describe_point(median) if len(median) == 1 else f"{len(median):,} points",
        }
        if "equator" in self.roles:
            facts["Pole"] = describe_point(self.pole)
        if self.n_held_out:
            facts["Levels"] = f"conformal, from {self.n_held_out:,} held-out points"
        lattice = fit.grid.layout.manifold.lattice(_AREA_POINTS)
        everywhere = self._calibrated(self._function.smooth(lattice))
        levels = self.levels
        table = [
            (f"{level:g}", f"{np.sum(levels <= level):,}", _percent(np.mean(everywhere <= level)))
            for level in _SUMMARY_LEVELS
        ]
        heading = ("Level", "Rows inside", "Share of the space")
        return summarize(f"Quantile regions on {self.manifold}", facts, heading, *table)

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
        header = {
            "data": self.data.describe(),
            "roles": self.roles,
            "center": np.asarray(self._fit.center).tolist(),
            "n_rings": self.n_rings,
            "n_rays": self.n_rays,
        }
        arrays = {
            **points_entry("data", self.data),
            "frame": self._fit.frame.axes,
            "points": self._fit.points,
            "distinct": self._distinct,
            "grid": self._fit.grid.vectors,
            "dealt": self._dealt,
            "held_out": self._held_out,
        }
        write(path, "quantiles", header, arrays)


def _percent(share: np.floating) -> str:
    return f"{share:.1%}" if share >= 0.001 else "< 0.1%"


@reads("quantiles")
def _read(archive: Archive) -> Quantiles:
    data, header = archive.points("data"), archive.header
    manifold, vectors = data.manifold, data.vectors[~data.missing]
    n, width = vectors.shape
    rings, rays = header["n_rings"], header["n_rays"]
    whole = type(rings) is type(rays) is int
    archive.require(whole and rings > 0 and rays > 1 and rings * rays <= n, "the grid's shape")
    layout = Layout.of(manifold, header["roles"])
    standard = layout.in_order()[0]
    grid = Grid(standard, rings, rays, archive.vectors("grid", standard.manifold, n))
    archive.require(np.allclose(standard.level(grid.vectors), grid.levels, atol=1e-6), "grid")
    axes = archive.floats("frame", width, width)
    archive.require(abs(axes).max() < 2 and np.allclose(axes @ axes.T, np.eye(width)), "frame")
    points = archive.vectors("points", standard.manifold)
    distinct, dealt = archive.indices("distinct", n, len(points)), archive.indices("dealt", n, n)
    archive.require(len(np.unique(distinct)) == len(points), "distinct")
    archive.require(np.allclose(points[distinct], vectors @ axes), "points")
    archive.require(len(np.unique(dealt)) == n, "dealt")
    center = read_center(header["center"], manifold)
    fit = Fit(
        layout, center, grid, Ranking(Frame(axes), points, distinct, _whole(distinct, dealt)), n
    )
    result = Quantiles(fit, data, distinct, dealt)
    held_out = archive.vectors("held_out", manifold)
    return result.calibrate(data.with_vectors(held_out)) if len(held_out) else result
