"""What R's generics `mean`, `median` and `quantile` give for points."""

from typing import Any

import numpy as np

from .._base import check_levels
from .._geometry import Points, complete_rows, wrap
from .._inference import center_of
from .._quantiles import quantiles


def mean(points: Points) -> Points:
    """Return the mean of `describe`. A factor whose rows balance has none."""
    return points.with_vectors(center_of(points, "mean"))


def median(points: Points) -> Points:
    """Return the median of `describe`."""
    return points.with_vectors(center_of(points, "median"))


def quantile(points: Points, probs: Any) -> Any:
    """Return a circle's quantiles, counted from opposite its median; elsewhere, contours."""
    levels = check_levels(probs, "probs")
    complete_rows("raise", x=points)
    if points.manifold.dim > 1:
        return list(map(quantiles(points, rng=0).contour, levels))
    chart, values = points.charts[0], points.columns[:, 0]
    if chart.factor.compact:
        # Unit vectors in the plane have no angle of their own.
        plain = points if len(chart.names) == 1 else Points.on(points.manifold, points.vectors)
        chart, middle = plain.charts[0], median(plain).columns[0, 0]
        values = middle + wrap(plain.columns[:, 0] - middle, chart.cycle or 0, signed=True)
    return points.with_vectors(chart.to_vectors(np.quantile(values, levels)[:, None]))
