"""The public `transport`: checks, missing rows, and the call of the solver."""

from functools import partial

import numpy as np
from numpy.typing import ArrayLike

from .._base import Ints
from .._geometry import Points, check_points, weighted_rows
from .result import Potentials, Transport
from .solve import solve


def transport(
    source: Points,
    target: Points,
    source_weights: ArrayLike | None = None,
    target_weights: ArrayLike | None = None,
    *,
    nan_policy: str = "raise",
) -> Transport:
    """Move one set of points onto another at the least total cost d² / 2, exactly.

    This is problem (3.1) of Hallin and Liu, or (4.4) with weights; d is geodesic distance in
    radians, and a real factor counts as it is given. The potentials are checked against every
    pair before the result is returned, and memory is linear in the number of points.

    Parameters
    ----------
    source, target : Points
        Points of one space. Their numbers may differ, and points may repeat.
    source_weights, target_weights : array_like, optional
        The mass of each point; equal by default. Each side's mass is scaled to 1.
    nan_policy : {"raise", "omit"}
        With "omit", rows with a missing point or weight keep their place and move no mass.

    Returns
    -------
    Transport
        The ``cost``, the sparse ``plan`` and the ``potentials``.

    Examples
    --------
    >>> import rmquantile as rq
    >>> a = rq.circle([350, 100], units="degrees")
    >>> b = rq.circle([90, 10], units="degrees")
    >>> rq.transport(a, b).plan.toarray()
    array([[0. , 0.5],
           [0.5, 0. ]])
    """
    manifold = check_points(source, "source").manifold
    check_points(target, "target", source)
    in_source, a = weighted_rows(source, "source", source_weights, "source_weights", nan_policy)
    in_target, b = weighted_rows(target, "target", target_weights, "target_weights", nan_policy)
    x, y = source.vectors[in_source], target.vectors[in_target]
    result = solve(manifold, x, y, a, b)
    if len(x) == len(source) and len(y) == len(target):
        return result
    shape = len(source), len(target)
    kept = np.arange(shape[0])[in_source], np.arange(shape[1])[in_target]
    entries = kept[0][result.rows], kept[1][result.columns], result.mass
    return Transport(result.cost, partial(_with_gaps, result, kept, shape), *entries, shape)


def _with_gaps(result: Transport, kept: tuple[Ints, Ints], shape: tuple[int, int]) -> Potentials:
    u, v = (np.full(size, np.nan) for size in shape)
    u[kept[0]], v[kept[1]] = result.potentials
    return u, v
