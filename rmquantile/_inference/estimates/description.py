"""The table of classical and robust summaries that a study starts with."""

from typing import TYPE_CHECKING, Any

import numpy as np

from ..._base import Floats, check_weights, effective_size, read_labels
from ..._geometry import (
    Factor,
    Line,
    Manifold,
    Points,
    Projective,
    Rotations,
    Sphere,
    check_points,
    complete_rows,
)
from ..._regions import fitted_rows
from ...distributions import FitError, IsotropicRotation, VonMisesFisher, Watson
from ..designs import Design, read_design
from ..likeness import check_independent
from .center import Center
from .roots import NO_LEAD, center_of

if TYPE_CHECKING:
    import pandas as pd

MAX_GROUPS = 1000


def describe(
    y: Points,
    groups: Any = None,
    weights: Any = None,
    *,
    clusters: Any = None,
    serial: bool = False,
    nan_policy: str = "raise",
) -> "pd.DataFrame":
    """Summarise a sample, or each group of it, in the coordinates and units that it came in.

    Parameters
    ----------
    y : Points
    groups : array_like, optional
        Each row's label.
    weights, clusters, serial, nan_policy
        As in `center`. The design matters to the centre and its radius alone.

    Returns
    -------
    DataFrame
        One row for each group. A name gets the coordinate's or the factor's as a suffix where
        there are several, as in ``mean_dec``.

        - ``n``: the rows used.
        - ``mean``: the mean direction, or the principal axis. It is missing if the rows balance.
        - ``resultant``: the mean resultant length R. Axes in the plane have that of their doubled
          angles. For other axes and rotations it is the mean of each row's nearer end.
        - ``sd``: the circular standard deviation √(−2 ln R), in the data's units. A real factor has
          its ordinary one.
        - ``kappa``: the maximum-likelihood κ of the von Mises–Fisher law; of Watson's for axes
          beyond the plane, and of `IsotropicRotation`. It ignores rounding.
        - ``k``, ``alpha95``: on S², Fisher's (n − 1) / (n − nR) and his cone of confidence.
        - ``median``: the point of least mean distance.
        - ``center``, ``radius``: the estimate of `center`, and its radius at 95%.

    Examples
    --------
    >>> import rmquantile as rq
    >>> sites = rq.datasets.palaeomagnetic_sites().dropna(subset="polarity")
    >>> table = rq.describe(rq.decinc(sites.dec, sites.inc), sites.polarity)
    >>> table.loc[["normal", "reversed"], ["n", "mean_dec", "mean_inc", "alpha95"]].round(1)
               n  mean_dec  mean_inc  alpha95
    polarity
    normal    75      16.3     -80.8      3.3
    reversed  46     186.8      77.7      4.1
    """
    import pandas as pd

    design = read_design(len(check_points(y, "y")), y.index, clusters=clusters, serial=serial)
    inputs: dict[str, Any] = {"y": y, **design.inputs}
    labels: list[Any] = ["all"]
    codes = np.zeros(len(y), dtype=np.int64)
    if groups is not None:
        codes, labels = read_labels(groups, "groups", y.index)
        inputs["groups"] = codes < 0
    if len(labels) > MAX_GROUPS:
        raise ValueError(f"groups has {len(labels):,} labels, and the limit is {MAX_GROUPS:,}.")
    if weights is not None:
        inputs["weights"] = weights = check_weights(weights, "weights", len(y), y.index)
    used = complete_rows(nan_policy, **inputs) & fitted_rows(y, weights)
    if not used.any():
        raise ValueError("y has too few points: it needs at least one complete row.")
    design.take(used).check()
    members = [np.flatnonzero(used & (codes == code)) for code in range(len(labels))]
    check_independent(design, [y[rows] for rows in members])
    table = [
        _describe(y[rows], None if weights is None else weights[rows], design.take(rows))
        if len(rows)
        else {"n": 0}
        for rows in members
    ]
    name = getattr(groups, "name", None)
    index = pd.Index(labels, name=name if isinstance(name, str) and name else "group")
    return pd.DataFrame(table, index=index, columns=list(max(table, key=len)))


def _describe(y: Points, weights: Floats | None, design: Design) -> dict[str, float]:
    center = Center(y, weights, "ranks", design)
    shares = np.ones(len(y)) if weights is None else weights / weights.max()
    mean, median = (center_of(y, kind, shares) for kind in ("mean", "median"))
    spreads: dict[str, float] = {}
    for k, chart in enumerate(y.charts):
        own = _spread(y.factor(k), shares / shares.sum())
        suffix = f"_{chart.names[0]}" * (len(y.charts) > 1)
        spreads |= {name + suffix: value for name, value in own.items()}
    return {
        "n": len(y),
        **_coordinates("mean", y.with_vectors(mean)),
        **spreads,
        **_coordinates("median", y.with_vectors(median)),
        **_coordinates("center", center.estimate),
        "radius": center.radius(),
    }


def _coordinates(name: str, point: Points) -> dict[str, float]:
    names = [name] if len(point.names) == 1 else [f"{name}_{own}" for own in point.names]
    return dict(zip(names, point.columns[0], strict=True))


def _spread(y: Points, shares: Floats) -> dict[str, float]:
    """Return the classical measures of one factor's spread."""
    (factor,), (chart,), n = y.manifold.factors, y.charts, effective_size(shares)
    ends = factor.aligned(y.vectors, factor.mean_direction(y.vectors, shares))
    # This is 1 − R² for unit vectors, without the cancellation.
    variance = float(shares @ np.sum((ends - shares @ ends) ** 2, axis=1))
    if factor == Line():
        return {"sd": (variance * n / (n - 1)) ** 0.5 if n > 1 else np.nan}
    length = float(np.linalg.norm(shares @ ends))
    with np.errstate(divide="ignore"):
        squared = (
            -np.log1p(-variance) if variance < 0.5 else -2 * np.log(length * (length > NO_LEAD))
        )
    spread = {
        "resultant": length,
        "sd": float(np.sqrt(squared + 0.0)) * factor.stretch * chart.per_radian,
        "kappa": _kappa(factor, y.vectors, shares) if n > 1 else np.nan,
    }
    if factor != Sphere(2):
        return spread
    if n == 1:
        return spread | {"k": np.nan, "alpha95": np.nan}
    deficit = variance / (1 + length)
    depth = deficit / max(length, 1e-300) * (20 ** (1 / max(n - 1, 0.01)) - 1)
    cone = 2 * np.arcsin((depth / 2) ** 0.5) if depth <= 1 else np.pi
    k = (1 - 1 / n) / deficit if deficit > 1e-30 else np.inf
    return spread | {"k": k, "alpha95": cone * chart.per_radian}


def _kappa(factor: Factor, vectors: Floats, shares: Floats) -> float:
    families: dict[type, Any] = {Projective: Watson, Rotations: IsotropicRotation}
    family = families.get(type(factor))
    points = Points.on(Manifold([factor if family else factor.dim]), vectors)
    try:
        return (family or VonMisesFisher).fit(points, weights=shares).kappa
    except FitError:
        return np.inf
