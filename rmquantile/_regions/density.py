"""`density_regions`, and its result."""

import numpy as np
from numpy.typing import ArrayLike

from .._base import Floats, oblique
from .._geometry import Points, describe_point
from .._ranking import Layout, find_frame
from .._storage import Archive, File, reads
from .densest import DensityLevel
from .regions import Regions
from .rows import check_sample, fitted_rows, relative_weights
from .sample import Sample
from .saving import read_calibration, read_sample, save_regions


def density_regions(
    y: Points, *, weights: ArrayLike | None = None, nan_policy: str = "raise"
) -> "DensityRegions":
    """Find the smallest regions that hold each probability: the densest places come first.

    A place's sparsity is the mean log distance to its nearest rows, and its level is the chance
    that a new draw falls in a less sparse place. Cross-validation chooses the number of rows. The
    regions have no centre, and give no ranks or signs; for those, see `quantiles`.

    Parameters
    ----------
    y : Points
        At least three points.
    weights : array_like, optional
        A sampling weight for each row.
    nan_policy : {"raise", "omit"}
        With "omit", rows with a missing point or weight are left out.

    Returns
    -------
    DensityRegions

    Examples
    --------
    >>> import rmquantile as rq
    >>> y = rq.torus(rq.datasets.proteins()[["phi", "psi"]], units="degrees")
    >>> d = rq.density_regions(y)
    >>> d.contains(rq.torus([[-63, -42], [-120, 135], [60, -120]], units="degrees"), 0.9)
    array([ True,  True, False])
    """
    return DensityRegions(y, check_sample(y, weights, nan_policy))


class DensityRegions(Regions):
    """Highest-density regions, as `density_regions` returns them.

    Examples
    --------
    >>> import rmquantile as rq
    >>> d = rq.density_regions(rq.circle([5, 7, 8, 10, 13, 178, 180, 181, 184, 186], "degrees"))
    >>> d, len(d.contour(0.8))
    (<DensityRegions of 10 points on S¹>, 2)
    """

    _title = "Density regions"
    _function: DensityLevel

    def __init__(self, data: Points, weights: Floats | None) -> None:
        layout, sorting = Layout.of(data.manifold).in_order()
        points, rows, inverse = layout.manifold.ties(
            data.vectors[fitted_rows(data, weights)] @ sorting
        )
        totals = np.bincount(inverse, relative_weights(data, weights))
        frame = find_frame(layout.manifold, points, totals)
        points = frame.apply(points)
        order = np.argsort(points @ oblique(points.shape[1]))
        super().__init__(data, weights, frame.after(sorting))
        self._sorted, self._distinct = layout.manifold, points[order]
        self._sample = Sample.of(
            self._sorted,
            data,
            self._frame,
            self._distinct,
            totals[order] / totals.sum(),
            rows[order],
        )

    @property
    def mode(self) -> Points:
        """The densest place among the rows; of a large sample, among 25,000 of them."""
        return self._points(self._distinct[self._sample.sources[self._function.densest]])

    def save(self, path: File) -> None:
        """Write the result, with its data, to a path or a binary file that `load` can read.

        Examples
        --------
        >>> import io
        >>> import rmquantile as rq
        >>> file = io.BytesIO()
        >>> rq.density_regions(rq.circle([350, 355, 0, 10, 15], units="degrees")).save(file)
        >>> rq.load(file)
        <DensityRegions of 5 points on S¹>
        """
        save_regions(self, path, "density", {}, {})

    def _level_function(self) -> DensityLevel:
        return DensityLevel(self._sorted, self._frame, self._sample)

    def _facts(self) -> dict[str, str]:
        return {
            "Neighbours": f"{self._function.mass * self._sample.size:,.0f} rows",
            "Mode": describe_point(self.mode),
        }


@reads("density")
def _read(archive: Archive) -> DensityRegions:
    return read_calibration(archive, DensityRegions(*read_sample(archive)))
