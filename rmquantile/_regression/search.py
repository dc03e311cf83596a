"""Finding a bandwidth for each covariate, among many that do not matter."""

from collections.abc import Callable
from typing import Protocol

import numpy as np

from .._base import Floats
from .ruler import IGNORED, Ruler

# In spreads, or radians. A kernel this wide is nearly flat over any data.
_WIDEST = 16.0
# A gain within rounding error is none.
_BETTER = 1 - 1e-6
# Bandwidths are halved until the windows are too small, which this many halvings ensure.
_HALVINGS = 24
# The factors by which the best of those are then varied. A finer one gains under 1% of the error.
_REFINEMENTS = (2.0, 2**0.5)


class Loss(Protocol):
    """The held-out loss of any bandwidths, on cells that suit some covariates."""

    def __call__(self, radii: Floats) -> float:
        """Return the loss of the cells, or infinity if most of their windows are too small."""

    def by_row(self, radii: Floats) -> Floats:
        """Return each row's loss, which can be compared with that on other cells."""


def widest(ruler: Ruler) -> Floats:
    """Return the widest bandwidths that a search tries."""
    return _WIDEST * ruler.spreads


def search(
    ruler: Ruler, loss_on: Callable[[Floats], Loss], units: np.ndarray, doubt: float
) -> Floats:
    """Add covariates one at a time, while that gains more than `doubt` standard errors.

    Cells in all the covariates at once would be too coarse to show a narrow bandwidth in any one.
    """
    radii = np.full(len(ruler.spreads), IGNORED)
    least = loss_on(radii).by_row(radii)
    while len(unused := np.flatnonzero(radii >= IGNORED)):
        # Covariates that matter only jointly show no gain singly.
        jointly = [unused] if 1 < len(unused) == len(radii) else []
        trials = [_add(ruler, loss_on, radii, new) for new in [*unused[:, None], *jointly]]
        found, losses = min(trials, key=lambda trial: trial[1].sum())
        gains = np.bincount(units, least - losses)
        if not gains.sum() > doubt * gains.std() * len(gains) ** 0.5 + (1 - _BETTER) * least.sum():
            break
        radii, least = found, losses
    return radii


def _add(
    ruler: Ruler, loss_on: Callable[[Floats], Loss], radii: Floats, new: np.ndarray
) -> tuple[Floats, Floats]:
    """Return the best bandwidths with some more covariates, and their loss by row."""
    radii, limits = radii.copy(), widest(ruler)
    radii[new] = ruler.spreads[new]
    loss, best, least = (
        loss_on(np.minimum(radii, np.where(radii < IGNORED, ruler.spreads, IGNORED))),
        radii,
        np.inf,
    )
    for step in range(_HALVINGS):
        trial = radii.copy()
        # Between the widest bandwidth and a quarter of it, little changes.
        trial[new] = limits[new] / 2 ** (step + (step > 0))
        value = loss(trial)
        if value < least * _BETTER or step == 0:
            best, least = trial, value
        if value == np.inf:
            break
    used = np.flatnonzero(best < IGNORED)
    for factor in _REFINEMENTS[len(used) == 1 :]:
        for k in used:
            for change in (factor, 1 / factor):
                while (trial := best.copy())[k] * change <= limits[k]:
                    trial[k] *= change
                    if not (value := loss(trial)) < least * _BETTER:
                        break
                    best, least = trial, value
    if len(new) > 1:
        best = np.where(best < limits / 2, best, IGNORED)
    return best, loss.by_row(best)
