"""Telling the rows of one mode from the others', all along the covariates."""

import numpy as np

from .._base import Bools, Floats, Nearby
from .pairs import Pairs, evenly

# So many rows are linked, each to so many others: enough to keep a mode in one piece.
_ROWS, _LINKS = 2000, 15
# The sparsest rows are not linked, so that tails and strays bridge no gap.
_DENSE_SHARE = 0.85
# Of rows close in the covariates, this share of the pairs lie in one mode, even among four.
_CLOSE_SHARE = 0.2
# A bandwidth of the covariates counts as so many times the distance of those pairs.
_ASPECT = 2.0
# What holds more than this share of the rows is the only mode.
_NEARLY_ALL = 0.85


def largest_mode(pairs: Pairs, radii: Floats) -> Bools | None:
    """Return the rows of the largest connected band of (x, y), or None if there is only one.

    Within the `radii` of the covariates, the responses have about one law.
    """
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    manifold, some = pairs.manifold, evenly(len(pairs), _ROWS)
    if len(pairs) < 4 * _LINKS:
        return None
    rows, others = pairs.neighbours(radii, _LINKS, _ROWS)
    close = np.quantile(manifold.distance(pairs.y[rows, None], pairs.y[others]), _CLOSE_SHARE)
    points = np.hstack(
        [pairs.ruler.embed(pairs.places, radii) * _ASPECT * close, manifold.embed(pairs.y)]
    )
    sparsities = Nearby(points[some]).nearest(points[some], _LINKS)[0][:, -1]
    dense = points[some[sparsities <= np.quantile(sparsities, _DENSE_SHARE)]]
    search = Nearby(dense)
    ends = search.nearest(dense, _LINKS)[1].ravel()
    links = coo_array(
        (np.ones(len(ends)), (np.arange(len(ends)) // _LINKS, ends)), [len(dense)] * 2
    )
    bands = connected_components(links, directed=False)[1][search.nearest(points)[1][:, 0]]
    inside = bands == np.bincount(bands).argmax()
    return inside if inside.mean() <= _NEARLY_ALL else None
