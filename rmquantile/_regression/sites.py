"""The distinct values among many rows of covariates, at each of which one fit is enough."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from .._base import Ints, RowError, check_choice
from .._geometry import Points, complete_rows
from .._ranking import MIN_POINTS
from .covariates import Covariates
from .weights import Custom, Neighbours, Window, missing_rows, rows_of

NO_DATA = "There are no data near {}, so nothing can be said about the response there."


class Sites(NamedTuple):
    """Row i is at ``values[which[i]]``, or is left out if `which[i]` is −1."""

    weights: Neighbours | Custom
    #: Places, or the windows themselves if the weights are a function.
    values: Any
    which: Ints

    def windows(self) -> Iterator[Window]:
        """Yield the window at each site."""
        return (v if isinstance(v, Window) else self.weights.window(v) for v in self.values)


def find_sites(
    weights: Neighbours | Custom, x: Any, nan_policy: str, far: str, y: Points | None = None
) -> Sites:
    """Return the sites of the complete rows that have data near them."""
    check_choice(far, "far", ("raise", "omit"))
    inputs: dict[str, Any] = {} if y is None else {"y": y}
    inputs["x"] = x.missing if isinstance(x, Covariates) else missing_rows(x)
    keep = complete_rows(nan_policy, **inputs)
    values: Any
    if isinstance(weights, Custom):
        kept = (value for value, complete in zip(rows_of(x), keep, strict=True) if complete)
        values, inverse = weights.distinct_windows(kept)
        near = np.array([len(window.rows) >= MIN_POINTS for window in values], dtype=bool)
        values = [window for window, usable in zip(values, near, strict=True) if usable]
    else:
        values, inverse = np.unique(weights.ruler.places(x[keep]), axis=0, return_inverse=True)
        near = weights.supported(values)
        values = values[near]
    if far == "raise" and not near.all():
        advice = ' Pass far="omit" to leave such rows out.'
        raise RowError(NO_DATA.format("x in {rows}") + advice, np.flatnonzero(keep)[~near[inverse]])
    which = np.full(len(keep), -1)
    which[keep] = np.where(near, near.cumsum() - 1, -1)[inverse]
    return Sites(weights, values, which)
