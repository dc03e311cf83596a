"""Finding a bandwidth for each covariate, among many that do not matter."""

from collections.abc import Callable
from typing import Protocol

import numpy as np

from .._base import Floats
from .ruler import IGNORED, Ruler

# In spreads, or radians. A kernel this wide is nearly flat over any data.
_WIDEST = 16.0
# Classes are wholly separate at this share of a spread. Any narrower, and rounding error decides.
_SEPARATE = 1 / 16
# A gain within rounding error is none.
_BETTER = 1 - 1e-6
# Bandwidths are halved until the windows are too small, which this many halvings ensure.
_HALVINGS = 24
# If neighbouring rows promise a loss under this share of ours, there is finer detail to find.
_EXPLAINED = 0.75
# The factors by which the best of those are then varied. A finer one gains under 1% of the error.
_REFINEMENTS = (2.0, 2**0.5)


class Loss(Protocol):
    """The held-out loss of any bandwidths, on cells that suit some covariates."""

    def __call__(self, radii: Floats) -> float:
        """Return the loss of the cells, or infinity if most of their windows are too small."""

    def of_rows(self, radii: Floats) -> float:
        """Return the loss of the rows, which can be compared with that on other cells."""

    def share_left(self, radii: Floats, finer: Floats) -> float:
        """Return roughly what share of this loss the best of all `finer` bandwidths would leave."""


def widest(ruler: Ruler) -> Floats:
    """Return the widest bandwidths that a search tries."""
    return _WIDEST * ruler.spreads


def search(ruler: Ruler, loss_on: Callable[[Floats, bool], Loss]) -> Floats:
    """Add covariates one at a time, while that lowers the loss.

    Cells in all the covariates at once would be too coarse to show a narrow bandwidth in any one.
    """
    radii = np.full(len(ruler.spreads), IGNORED)
    least = loss_on(radii, False).of_rows(radii)
    while len(unused := np.flatnonzero(radii >= IGNORED)):
        trials = (_add(ruler, loss_on, radii, new) for new in unused[:, None])
        found, loss = min(trials, key=lambda trial: trial[1])
        if not loss < least * _BETTER and 1 < len(unused) == len(radii):
            # Covariates that matter only jointly show no gain singly.
            found, loss = _add(ruler, loss_on, radii, unused)
        if not loss < least * _BETTER:
            break
        radii, least = found, loss
    return radii


def _add(
    ruler: Ruler, loss_on: Callable[[Floats, bool], Loss], radii: Floats, new: np.ndarray
) -> tuple[Floats, float]:
    """Return the best bandwidths with some more covariates, and the loss of the rows."""
    radii, limits = radii.copy(), widest(ruler)
    floors = _SEPARATE * ruler.spreads * ruler.discrete
    radii[new] = ruler.spreads[new]
    loss, best, least = loss_on(radii, False), radii, np.inf
    for step in range(_HALVINGS):
        trial = radii.copy()
        # Between the widest bandwidth and a quarter of it, little changes.
        trial[new] = np.maximum(limits / 2 ** (step + (step > 0)), floors)[new]
        value = loss(trial)
        if value < least * _BETTER or step == 0:
            best, least = trial, value
        if value == np.inf or (trial <= floors)[new].all():
            break
    if len(new) == 1 and not ruler.discrete[new[0]]:
        best = _finer(loss_on, loss, best, trial, new[0])
    loss, used = loss_on(best, True), np.flatnonzero(best < IGNORED)
    least = loss(best)
    for factor in _REFINEMENTS:
        for k in used:
            for change in (factor, 1 / factor):
                while floors[k] <= (trial := best.copy())[k] * change <= limits[k]:
                    trial[k] *= change
                    if not (value := loss(trial)) < least * _BETTER:
                        break
                    best, least = trial, value
    if len(new) > 1:
        best = np.where(best < limits / 2, best, IGNORED)
    return best, loss.of_rows(best)


def _finer(
    loss_on: Callable[[Floats, bool], Loss], coarse: Loss, best: Floats, trial: Floats, k: int
) -> Floats:
    """Go on halving bandwidth k from `trial`, on cells of its own, while there is more to gain.

    Many cycles average out within the coarse cells, and under any bandwidth wider than a cycle.
    """
    if (share := coarse.share_left(best, trial)) >= _EXPLAINED:
        return best
    least, gaining = coarse.of_rows(best), False
    floor = share * least
    for _ in range(_HALVINGS):
        if not (gaining or floor < _EXPLAINED * least):
            break
        loss = loss_on(trial, True)
        if loss(trial) == np.inf:
            break
        if gaining := (value := loss.of_rows(trial)) < least * _BETTER:
            best, least = trial, value
        trial = trial.copy()
        trial[k] /= 2
    return best
