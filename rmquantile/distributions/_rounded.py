"""Maximum likelihood for rounded rows, each of which is known only to lie in its cell."""

from collections.abc import Callable
from functools import wraps
from typing import Any, TypeVar, cast

import numpy as np

from .._base import effective_size
from .._geometry import Points, angle_steps, cell_nodes, on_lattice, weighted_rows

Fit = TypeVar("Fit", bound=Callable[..., Any])

# Rounding is ignored if the variance within cells is a smaller share of the whole.
_NEGLIGIBLE = 1e-3
# A cell gets about this many nodes, and fewer if all cells together would have more than so many:
# where rows fill many cells, the density changes little within one.
_NODES, _ALL_NODES, _MOST_ORDER = 100, 15_000, 16
_ROUNDS, _SETTLED = 200, 1e-5


def allowing_for_rounding(fit: Fit) -> Fit:
    """Extend a family's weighted fit to rounded rows, by the EM algorithm.

    Each cell's weight is shared among nodes in it, in proportion to the last fit's density. One
    row's worth stays evenly spread, so that two neighbouring cells do not give κ = ∞.
    """

    @wraps(fit)
    def by_em(cls: type, points: Points, *, nan_policy: str = "raise", weights: Any = None) -> Any:
        model = fit(cls, points, nan_policy=nan_policy, weights=weights)
        columns = np.count_nonzero(angle_steps(points))
        if not columns:
            return model
        keep, given = weighted_rows(points, "points", weights, "weights", nan_policy)
        y, manifold = on_lattice(points[keep]), points.manifold
        given = np.ones(len(y)) if given is None else given
        # Whole weights stand for repeated rows.
        count = given.sum() if np.all(given % 1 == 0) else effective_size(given)
        _, firsts, cell_of = np.unique(manifold.ties(y.vectors).inverse, True, True)
        cells, shares = y[firsts], np.bincount(cell_of, given) / given.sum()

        nodes, masses = cell_nodes(cells, 2)
        within = shares @ np.sum(masses * manifold.cost(cells.vectors[:, None], nodes), axis=1)
        center = cells.frechet_mean(shares).vectors[0]
        if within < _NEGLIGIBLE * (shares @ manifold.cost(center, cells.vectors)):
            return model
        order = min(_NODES, _ALL_NODES / len(cells)) ** (1 / columns)
        nodes, masses = cell_nodes(cells, int(np.clip(order, 2, _MOST_ORDER)))
        places, even = y.with_vectors(nodes), 1 / max(count, 2)
        statistics, last = model._statistics(places.vectors), masses
        density = model.logpdf(places).reshape(masses.shape)
        for _ in range(_ROUNDS):
            inside = masses * np.exp(density - density.max(axis=1, keepdims=True))
            inside = (1 - even) * inside / inside.sum(axis=1, keepdims=True) + even * masses
            nodes_shares = (shares[:, None] * inside).ravel()
            if shares @ np.abs(inside - last).sum(axis=1) < _SETTLED:
                break
            (natural,) = model._naturals(nodes_shares[None] @ statistics, _SETTLED / 10)
            if np.isnan(natural).any():
                break
            last, density = inside, (statistics @ natural).reshape(masses.shape)
        return fit(cls, places, weights=nodes_shares)

    return cast(Fit, by_em)
