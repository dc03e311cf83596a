"""Finding a bandwidth for each covariate, among many that do not matter."""

from collections.abc import Callable
from typing import Protocol, TypeVar

import numpy as np

from .._base import Bools, Floats, Ints
from .pairs import Pairs
from .ruler import IGNORED, SEPARATE, Ruler
from .screen import Screen

# In spreads, or radians. A kernel this wide is nearly flat over any data.
_WIDEST = 16.0
# A gain within rounding error is none.
_BETTER = 1 - 1e-6
# Bandwidths are halved until the windows are too small, which this many halvings ensure.
_HALVINGS = 24
# If neighbouring rows promise a loss under this share of ours, there is finer detail to find.
_EXPLAINED = 0.75
# A covariate that was turned away is tried again once another is in, or its score is this much up.
_CLEARER = 1.0
# The best of those is then varied by this factor. A finer one gains under 1% of the error, and so
# does one under 2 from so many spreads on.
_STEP, _FLAT = 2**0.5, 2.5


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


L = TypeVar("L", bound=Loss)


def widest(ruler: Ruler) -> Floats:
    """Return the widest bandwidths that a search tries."""
    return _WIDEST * ruler.spreads


class Search:
    """Adds covariates one at a time, while each lowers the loss by that of `entry` rows.

    Cells in all the covariates at once would be too coarse to show a narrow bandwidth in any one.
    Only those are tried along which the residuals show a pattern, the clearest first. Another run,
    on a loss that has changed, goes on from the `radii` of the last.
    """

    def __init__(self, pairs: Pairs, entry: float, start: Floats | None = None) -> None:
        self._ruler, self._screen, count = pairs.ruler, Screen(pairs), len(pairs.ruler.spreads)
        self.radii = np.full(count, IGNORED) if start is None else start
        # The best of many idle covariates gains more by chance than one does.
        self._worth = min(max(1 - entry * (1 + np.log(count) / 2) / len(pairs), 0.5), _BETTER)
        self._turned_away: dict[bytes, float] = {}

    def run(self, loss_on: Callable[[Floats, bool], L]) -> L:
        """Improve the `radii`, and return the loss on cells that suit them."""
        ruler, loss = self._ruler, loss_on(self.radii, True)
        self.radii = _refined(ruler, loss, self.radii, np.flatnonzero(self.radii < IGNORED))
        scanned = np.zeros(len(self.radii), dtype=bool)
        while not scanned.all() and (better := self._add(loss_on, loss, scanned)):
            loss = better
        if scanned.any() and len(used := np.flatnonzero(self.radii < IGNORED)) > 1:
            self.radii = _refined(ruler, loss, self.radii, used)
        return self._drop(loss_on, loss)

    def _add(self, loss_on: Callable[[Floats, bool], L], loss: L, scanned: Bools) -> L | None:
        """Take the first suspect that gains, mark it as `scanned`, and return the new loss."""
        ruler, radii, least = self._ruler, self.radii, loss.of_rows(self.radii)
        for new, score in self._screen.suspects(radii, loss.residuals(radii), ~scanned):
            if score < self._turned_away.get(new.tobytes(), -np.inf) + _CLEARER:
                continue
            worth = self._worth if radii[new[0]] >= IGNORED else _BETTER
            # Half of the gain must show on the coarse cells of a scan.
            if (best := _scan(ruler, loss_on, radii, new, worth**0.5)) is not None:
                # Strata have few rows each, which changes what the other bandwidths should be.
                varied = np.flatnonzero(best < IGNORED) if ruler.stratifying(best).any() else new
                best = _refined(ruler, finer := loss_on(best, True), best, varied)
                if finer.of_rows(best) < least * worth:
                    self.radii, scanned[new], self._turned_away = best, True, {}
                    return finer
            self._turned_away[new.tobytes()] = score
        return None

    def _drop(self, loss_on: Callable[[Floats, bool], L], loss: L) -> L:
        """Covariates that came in together, or on another loss, may not be needed."""
        ruler = self._ruler
        doubtful = (self.radii < IGNORED) & ((self.radii >= ruler.spreads) | ruler.discrete)
        for k in np.flatnonzero(doubtful):
            without = np.where(np.arange(len(self.radii)) == k, IGNORED, self.radii)
            most = loss.of_rows(self.radii) / self._worth
            # These cells' rough centres still know the covariate, so they can only speak for it.
            if not ruler.stratifying(self.radii)[k] and loss.of_rows(without) > most:
                continue
            if (fewer := loss_on(without, True)).of_rows(without) <= most:
                self.radii, loss = without, fewer
        return loss


def _scan(
    ruler: Ruler, loss_on: Callable[[Floats, bool], Loss], radii: Floats, new: Ints, worth: float
) -> Floats | None:
    """Return roughly the best bandwidths for some covariates.

    The result is None unless their loss is under the share `worth` of that of `radii`.
    """
    start, limits = radii.copy(), widest(ruler)
    floors = SEPARATE * ruler.spreads * ruler.discrete
    start[new] = ruler.spreads[new]
    loss, best, least = loss_on(start, False), start, np.inf
    # Strata share their slopes in full, until there is a bandwidth at which to compare them.
    shared = np.intersect1d(new, np.flatnonzero(ruler.stratifying(start)))
    for step in range(_HALVINGS):
        trial = start.copy()
        # Between the widest bandwidth and a quarter of it, little changes.
        trial[new] = np.maximum(limits / 2 ** (step + (step > 0)), floors)[new]
        trial[shared] = limits[shared]
        value = loss(trial)
        if value < least * _BETTER or step == 0:
            best, least = trial, value
        if value == np.inf or (trial <= floors)[np.setdiff1d(new, shared)].all():
            break
    if ruler.discrete[new].any():
        return best
    finer = _finer(loss_on, loss, best, trial, new[0]) if len(new) == 1 else best
    return None if finer is best and np.inf > loss(radii) * worth <= least else finer


def _refined(ruler: Ruler, loss: Loss, best: Floats, covariates: Ints) -> Floats:
    """Vary each of some bandwidths, while that lowers the loss."""
    floors, limits = SEPARATE * ruler.spreads * ruler.discrete, widest(ruler)
    least = loss(best) if len(covariates) else np.inf
    for k in covariates:
        for sense in (1, -1):
            while True:
                trial = best.copy()
                trial[k] *= (2 if best[k] > _FLAT * ruler.spreads[k] else _STEP) ** sense
                if not (floors[k] <= trial[k] <= limits[k] and loss(trial) < least * _BETTER):
                    break
                best, least = trial, loss(trial)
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
