"""POT's dense solver, for problems so small that setting up the sparse one takes longer."""

import numpy as np

from .._base import Floats
from .._geometry import Manifold
from .pot import emd
from .result import NOT_OPTIMAL, Transport

# POT's potentials carry the rounding error of an artificial cost that grows with the size.
_TOLERANCE = 1e-11
_CRUMB = 1e-12


def solve_dense(
    manifold: Manifold, x: Floats, y: Floats, a: np.ndarray | None, b: np.ndarray | None
) -> Transport:
    """Solve on the full cost matrix, and check the potentials against all of it."""
    costs = manifold.cost_matrix(x, y)
    # POT's tolerances are absolute, so tiny costs have to be scaled up.
    scale = costs.max() or 1.0
    costs /= scale
    shares = _shares(a, len(x)), _shares(b, len(y))
    plan, log = emd(*shares, costs)
    u, v = log["u"] - log["u"][0], log["v"] + log["u"][0]
    costs -= u[:, None]
    costs -= v
    lost = np.concatenate([plan.sum(axis=1) - shares[0], plan.sum(axis=0) - shares[1]])
    error = max(-costs.min(), np.vdot(plan, costs), np.abs(lost).max())
    if log["result_code"] != 1 or not error <= _TOLERANCE:
        raise RuntimeError(NOT_OPTIMAL)
    # Masses such as 1/3 and 1/6 do not cancel exactly, and leave crumbs on other arcs.
    crumb = _CRUMB * (1 if a is b is None else np.minimum.outer(*shares))
    entries = (plan > crumb).ravel().nonzero()[0]
    rows, columns = np.divmod(entries, len(y))
    return Transport(scale * log["cost"], (scale * u, scale * v), rows, columns, plan.take(entries))


def _shares(weights: np.ndarray | None, n: int) -> Floats:
    if weights is None:
        return np.full(n, 1 / n)
    shares = weights / weights.max()
    return shares / shares.sum()
