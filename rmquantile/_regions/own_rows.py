"""Scoring the place of a row without that row."""

import numpy as np

from .._base import Floats, Ints, Nearby, group_means, taper

# A place is a row's own while its distance is under this share of that to the third nearest, so two
# close rows share one. Further out lie most new draws on a surface, and all in many dimensions.
_REACH, _NEIGHBOURS = 0.4, 3


class OwnRows:
    """Takes back, at each row and smoothly around it, what its score `gains` from itself.

    Attributes
    ----------
    from_others : ndarray
        What the other rows' places add to each row's left-out score, as they do to a new draw's.
    """

    def __init__(self, places: Floats, sources: Ints, gains: Floats) -> None:
        _, firsts, values, counts = np.unique(
            sources, return_index=True, return_inverse=True, return_counts=True
        )
        self._search = Nearby(places[firsts])
        gains = group_means(values, np.ones(len(gains)), gains)
        # A tied row that is left out lies on its twins. Any other is near a row whose gain, without
        # it, would be an ordinary one.
        others = gains
        if len(firsts) > 1:
            distances, _, radius = self._search.around(places[firsts], _NEIGHBOURS)
            near = taper(distances[:, 1], _REACH * radius[:, 0])
            others = np.where(counts > 1, gains, near * np.median(gains))
        self._gains, self.from_others = gains + others * (counts == 1), others[values]

    def __call__(self, places: Floats) -> Floats:
        """Return what is added to the score: Shepard's interpolation, faded out at the reach."""
        distances, rows, radius = self._search.around(places, _NEIGHBOURS - 1)
        near = taper(distances, _REACH * radius)
        weights = near / (distances**2 + 1e-100)
        return near[:, 0] * np.sum(weights * self._gains[rows], axis=1) / weights.sum(axis=1)
