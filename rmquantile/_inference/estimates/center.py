"""The centre of a sample, with its confidence regions."""

from collections.abc import Hashable
from functools import cached_property
from typing import TYPE_CHECKING, Any, NoReturn

import numpy as np

from ..._base import (
    Floats,
    Message,
    Summary,
    check_choice,
    check_level,
    check_weights,
    printable,
    summarize,
)
from ..._geometry import Points, check_points, complete_rows, describe_point
from ..._regions import Regions, fitted_rows
from ..designs import Design, read_design
from ..likeness import check_independent
from .confidence import ConfidenceLevel
from .fit import CenterFit
from .pulls import KINDS
from .ruler import Ruler, write_interval

if TYPE_CHECKING:
    import pandas as pd

_SUMMARY_LEVELS = (0.9, 0.95, 0.99)
# The summary mentions rounding that hides this share of a standard error.
_NOTICED = 0.5
_NAMES = {"ranks": "Centre", "mean": "Mean", "median": "Median"}


class Center(Regions):
    """The centre of a sample, and the confidence regions around it. `center` makes it.

    The region of a level holds the places that `center_test` does not reject, on the side of the
    data. A place's ``level`` is 1 − p, and ``contains``, ``contour`` and ``plot`` follow from that.

    Attributes
    ----------
    estimate : Points
        The centre, as one point.
    kind : {"ranks", "mean", "median"}
    n, n_units : int
        The rows used, and the independent units that they make: rows, clusters or stretches.
    units : str
        The unit of `radius`.

    Examples
    --------
    >>> import rmquantile as rq
    >>> c = rq.center(rq.circle([341, 348, 352, 357, 3, 8, 12, 19], units="degrees"))
    >>> c.contains(rq.circle([5, 40, 180], units="degrees"), 0.95)
    array([ True, False, False])
    """

    def __init__(
        self, data: Points, weights: Floats | None, kind: str, design: Design, note: str = ""
    ) -> None:
        used = fitted_rows(data, weights) & ~design.missing
        self._design, self._note = design.take(used), note
        self._fit = CenterFit(
            data[used], kind, self._design, None if weights is None else weights[used]
        )
        super().__init__(data, weights, self._fit.frame)
        self._ruler = Ruler.of(data, self._frame.scale)
        self.estimate, self.kind = data.with_vectors(self._fit.estimate), kind
        self.n, self.n_units, self.units = int(used.sum()), self._fit.units.count, self._ruler.units

    def radius(self, level: float = 0.95) -> float:
        """Return the farthest reach of the confidence region from the estimate, in `units`.

        If the region is the whole space, that is the greatest distance in it: 180° on a sphere.

        Examples
        --------
        >>> import rmquantile as rq
        >>> hours = [6.2, 6.9, 7.1, 7.4, 7.6, 7.9, 8.1, 8.8, 15.3]
        >>> round(rq.center(rq.circle(hours, units="hours")).radius(0.9), 2)
        0.75
        """
        if (limit := check_level(level)) >= self._confidence.ceiling:
            return self._ruler.greatest(self.manifold)
        return self._confidence.reach.radius(limit)

    def calibrate(self, held_out: Points, *, nan_policy: str = "raise") -> NoReturn:
        """Refuse: a confidence region is not meant to hold new rows."""
        raise TypeError(
            Message(
                "A confidence region holds the centre, not new rows, and cannot be calibrated on "
                "them. For regions that hold rows, use quantiles() or density_regions()."
            )
        )

    def summary(self) -> Summary:
        """Return a text with the estimate, the design, and the radius at three levels."""
        table = [(f"{level:g}", write_radius(self, level)) for level in _SUMMARY_LEVELS]
        title = f"{_NAMES[self.kind]} with confidence regions on {self.manifold}"
        return summarize(title, self._facts(), ("Level", "Radius"), *table)

    def to_frame(self) -> "pd.DataFrame":
        """Return one row, with the estimate's coordinates and the radius at 95%."""
        frame = self.estimate.to_frame()
        own: dict[Hashable, Any] = {"radius": self.radius(), "n": self.n, "n_units": self.n_units}
        for name, value in own.items():
            frame.insert(frame.shape[1], name, value, allow_duplicates=True)
        return frame

    def __repr__(self) -> str:
        return printable(
            f"<{_NAMES[self.kind]} of {self.n:,} points on {self.manifold}: "
            f"{describe_point(self.estimate)}; 95% radius {write_radius(self, 0.95)}>"
        )

    def _level_function(self) -> ConfidenceLevel:
        return self._confidence

    @cached_property
    def _confidence(self) -> ConfidenceLevel:
        return ConfidenceLevel(self._fit, self._ruler.per_factor)

    def _facts(self) -> dict[str, str]:
        omitted = len(self.data) - self.n
        facts = {
            "Rows": f"{self.n:,}" + f" ({omitted:,} omitted)" * bool(omitted),
            "Design": self._design.describe(self.n_units),
            _NAMES[self.kind]: describe_point(self.estimate),
        }
        if (
            np.abs(self._fit.hidden).max(initial=0)
            > _NOTICED * np.trace(self._fit.give.covariance) ** 0.5
        ):
            steps = ", ".join(f"{step:.4g}" for step in np.atleast_1d(self.data.resolution)[:6])
            facts["Rounding"] = (
                f"steps of {steps} widen the region; if they are wrong, give resolution="
            )
        ceiling, doubts = self._confidence.ceiling, self._fit.sides.doubts
        if ceiling <= max(_SUMMARY_LEVELS):
            names = ", ".join(self.data.charts[int(doubts.argmax())].names)
            few = self._fit.sides.too_few
            reason = "too few independent units" if few else "no clear centre"
            reason += f" in {names}" * (len(doubts) > 1 and not few)
            facts["Limit"] = f"{reason}: from {ceiling:.1%} on, the region is the whole space"
        return facts | ({"Caution": self._note} if self._note else {})


def write_radius(center: Center, level: float) -> str:
    """Write a radius with its unit, for a report."""
    whole = level >= center._confidence.ceiling
    return "the whole space" if whole else write_interval(center.units, center.radius(level))


def center(
    y: Points,
    kind: str = "ranks",
    *,
    weights: Any = None,
    clusters: Any = None,
    serial: bool = False,
    nan_policy: str = "raise",
) -> Center:
    """Estimate the centre of a sample, with confidence regions that assume no model.

    Each row pulls at the centre in its own direction, and the estimate is where the pulls balance.
    On a product, each factor has its own centre, and the region is joint. With no clear centre, or
    too few rows for the level, the region is the whole space.

    Parameters
    ----------
    y : Points
    kind : {"ranks", "mean", "median"}
        With "ranks", a row's pull grows with the rank of its distance: nearly as precise as the
        mean on clean data, and little moved by strays. "mean" is the mean direction or principal
        axis, and "median" the point of least mean distance.
    weights : array_like, optional
        Sampling weights. For a table of frequencies, use ``y.repeat(counts)``.
    clusters : array_like, optional
        Each row's cluster. Rows of one cluster may be dependent. The more alike they are, the
        less a large cluster outweighs a small one.
    serial : bool
        Whether the rows are a stationary series, in order and equally spaced.
    nan_policy : {"raise", "omit"}
        What to do with rows that have a missing value.

    Returns
    -------
    Center

    Examples
    --------
    >>> import rmquantile as rq
    >>> sites = rq.datasets.palaeomagnetic_sites().query("polarity == 'normal'")
    >>> c = rq.center(rq.decinc(sites.dec, sites.inc))
    >>> c.estimate.coordinates.round(), round(c.radius(0.95))
    (array([[ 13., -82.]]), 4)
    """
    check_points(y, "y")
    check_choice(kind, "kind", KINDS)
    design = read_design(len(y), y.index, clusters=clusters, serial=serial)
    inputs: dict[str, Any] = {"y": y, **design.inputs}
    if weights is not None:
        inputs["weights"] = weights = check_weights(weights, "weights", len(y), y.index)
    used = complete_rows(nan_policy, **inputs) & fitted_rows(y, weights)
    if not np.any(used):
        raise ValueError("y has too few points: it needs at least one complete row.")
    design.take(used).check()
    return Center(y, weights, kind, design, check_independent(design, [y[used]]))
