"""Finding a bandwidth for each covariate, among many that do not matter."""

from collections.abc import Callable
from typing import Protocol

import numpy as np

from .._base import Floats, Ints
from .pairs import Pairs
from .ruler import IGNORED, SEPARATE, Ruler
from .screen import suspects

# In spreads, or radians. A kernel this wide is nearly flat over any data.
_WIDEST = 16.0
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

    def residuals(self, radii: Floats) -> Floats:
        """Return a vector for each row, whose mean is zero everywhere if nothing is missed."""

    def share_left(self, radii: Floats, finer: Floats) -> float:
        """Return roughly what share of this loss the best of all `finer` bandwidths would leave."""


def widest(ruler: Ruler) -> Floats:
    """Return the widest bandwidths that a search tries."""
    return _WIDEST * ruler.spreads


def search(
    pairs: Pairs, loss_on: Callable[[Floats, bool], Loss], entry: float, start: Floats | None = None
) -> Floats:
    """Add covariates one at a time, while each lowers the loss by that of `entry` rows.

    Cells in all the covariates at once would be too coarse to show a narrow bandwidth in any one.
    Only those are tried along which the residuals show a pattern, the clearest first.
    """
    ruler, worth = pairs.ruler, min(1 - entry / max(len(pairs), 2 * entry), _BETTER)
    radii = np.full(len(ruler.spreads), IGNORED) if start is None else start
    loss, scanned = loss_on(radii, True), np.zeros(len(radii), dtype=bool)
    radii = _refined(ruler, loss, radii, np.flatnonzero(radii < IGNORED))
    while not scanned.all():
        least = loss.of_rows(radii)
        for new in suspects(pairs, radii, loss.residuals(radii), ~scanned):
            found, finer = _add(ruler, loss_on, radii, new)
            if finer.of_rows(found) < least * (worth if radii[new[0]] >= IGNORED else _BETTER):
                radii, loss, scanned[new] = found, finer, True
                break
        else:
            break
    if np.count_nonzero(radii < IGNORED) > 1:
        radii = _refined(ruler, loss, radii, np.flatnonzero(radii < IGNORED))
    # Covariates that came in together, or on other weights, may not be needed. Narrow ones are.
    for k in np.flatnonzero((radii < IGNORED) & ((radii >= ruler.spreads) | ruler.discrete)):
        without = np.where(np.arange(len(radii)) == k, IGNORED, radii)
        fewer = loss_on(without, True) if ruler.stratifying(radii)[k] else loss
        if fewer.of_rows(without) * worth <= loss.of_rows(radii):
            radii, loss = without, fewer
    return radii


def _add(
    ruler: Ruler, loss_on: Callable[[Floats, bool], Loss], radii: Floats, new: Ints
) -> tuple[Floats, Loss]:
    """Return the best bandwidths for some more covariates, and the loss on cells that suit them."""
    radii, limits = radii.copy(), widest(ruler)
    floors = SEPARATE * ruler.spreads * ruler.discrete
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
    loss = loss_on(best, True)
    return _refined(ruler, loss, best, new), loss


def _refined(ruler: Ruler, loss: Loss, best: Floats, covariates: Ints) -> Floats:
    """Vary each of some bandwidths, while that lowers the loss."""
    floors, limits = SEPARATE * ruler.spreads * ruler.discrete, widest(ruler)
    least = loss(best) if len(covariates) else np.inf
    for factor in _REFINEMENTS:
        for k in covariates:
            for change in (factor, 1 / factor):
                while floors[k] <= (trial := best.copy())[k] * change <= limits[k]:
                    trial[k] *= change
                    if not (value := loss(trial)) < least * _BETTER:
                        break
                    best, least = trial, value
    return best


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
