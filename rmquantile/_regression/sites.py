"""The values of the covariates at which a model answers, and its reasons to refuse the others."""

from typing import Any

import numpy as np

from .._base import Bools, Ints, Message, RowError, check_choice
from .._geometry import Points, complete_rows
from .classes import RareClasses
from .estimator import Estimator
from .pairs import Pairs
from .weights import Nearness

_NO_DATA = "There are no data near {}, so nothing can be said about the response there."
_TOO_RARE = (
    "The category of {} has very few rows, and they lie far from the other categories'. They may "
    "be strays, or the category may differ: add rows, or merge it with another."
)


class Sites:
    """Turns covariates into the sites of an estimator's weights."""

    def __init__(self, estimator: Estimator, pairs: Pairs | None) -> None:
        self._weights = weights = estimator.weights
        # With given weights, how far a class borrows is the user's choice.
        tuned = isinstance(weights, Nearness) and weights.tuned
        self._rare = RareClasses(estimator, pairs) if pairs and tuned else None

    def one(self, x0: Any) -> Any:
        """Return an array of the one site."""
        sites, _ = self._weights.sites(self._weights.read_one(x0), np.ones(1, dtype=bool))
        for reason, refused in self._refusals(sites).items():
            if refused[0]:
                raise ValueError(reason.format("x0"))
        return sites

    def many(
        self, x: Any, missing: Bools, nan_policy: str, far: str, **others: Points
    ) -> tuple[Any, Ints]:
        """Return the distinct sites that are answered, and each row's; −1 if it has none."""
        check_choice(far, "far", ("raise", "omit"))
        keep = complete_rows(nan_policy, **others, x=missing)
        sites, inverse = self._weights.sites(x, keep)
        near = np.ones(len(sites), dtype=bool)
        for reason, refused in self._refusals(sites).items():
            if far == "raise" and refused.any():
                advice = Message(' Pass far="omit" to leave such rows out.')
                rows = np.flatnonzero(keep)[refused[inverse]]
                raise RowError(reason.format("x in {rows}") + advice, rows)
            near &= ~refused
        which = np.full(len(keep), -1)
        which[keep] = np.where(near, near.cumsum() - 1, -1)[inverse]
        return sites[near], which

    def _refusals(self, sites: Any) -> dict[str, Bools]:
        far = ~self._weights.supported(sites)
        if not self._rare:
            return {_NO_DATA: far}
        far[far] = ~self._rare.covered(sites[far])
        return {_NO_DATA: far, _TOO_RARE: self._rare.contradicted(sites)}
