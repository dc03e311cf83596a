"""Reading the rounding step off a column of coordinates."""

import numpy as np

from .._base import Floats

# Single precision, which some files use, blurs a value by this share of its range.
_BLUR = 2e-7
# A step is believed if unrounded values would fit it this rarely.
_CHANCE, _CHANCE_IF_TIED = 1e-5, 0.02
_PARTS_OF_A_TURN = np.array([*range(4, 361), 400, 640, 720, 1440, 3600, 6400, 21600], dtype=float)
_CUSTOMARY_PARTS = np.array([4, 6, 8, 12, 16, 18, 24, 36, 72], dtype=float)
_FIRST_LOOK = 16
#: A value within this share of a step from a lattice stands for that site.
NEAR = 0.125
# Even lattices that values may only be near: compass points, months, hours, weeks and so on.
_NEAR_PARTS = np.array([8, 12, 16, 24, 32, 36, 52], dtype=float)
# A site may have two codes, as a day has in leap years and others. Fewer sites may be clusters.
_CODES, _NEAR_SITES = 2, 6
_MANY = 1000
# Real values this close, as a share of their range, are one: 0.1 + 0.2 and 0.3.
_SAME_VALUE = 1e-12
# Printing may move a converted value off its lattice by this share of a step.
_PRINTED = 0.12
# The share of a column's rows that shows its step. Angles' steps are often coarse, and need more.
_NEARLY_ALL, _NEARLY_ALL_ANGLES = 0.9, 0.98


def rounding_step(values: Floats, period: float | None) -> tuple[float, float]:
    """Return (step, origin) of the coarsest lattice that the values lie on; step 0 if none.

    Candidates are decimal steps and whole fractions of the period, up to a quarter. Values may
    miss the lattice by their last printed digit, as multiples of 10° do in radians, and
    tied values may miss it by a little more, as the middles of the months do.
    """
    values = values[~np.isnan(values)]
    # Many values within the blur of one site are a very tight sample, and show no lattice.
    tight = len(values) and np.ptp(values) <= 2 * _BLUR * (period or 1.0)
    if tight and len(np.unique(values)) > _CODES:
        return 0.0, 0.0
    step, origin = _exact_step(values, period)
    if period:
        step, origin = max((step, origin), _common_step(values, period), key=lambda pair: pair[0])
    return (period and _near_step(values, period, step)) or (step, origin)


def _common_step(values: Floats, period: float) -> tuple[float, float]:
    """Return the lattice of the tied values, if the few others are only finer readings."""
    if len(np.unique(values[:_MANY])) > min(len(values), _MANY) / 2:
        return 0.0, 0.0
    sites, counts = np.unique(values, return_counts=True)
    common = counts >= max(_fewest(counts, _NEARLY_ALL_ANGLES), 2)
    if common.all() or common.sum() <= 3 or counts @ common < _NEARLY_ALL_ANGLES * len(values):
        return 0.0, 0.0
    return _exact_step(np.repeat(sites[common], counts[common]), period)


def _exact_step(values: Floats, period: float | None) -> tuple[float, float]:
    blur = _BLUR * (period or 1.0)
    digit = _last_digit(values, blur)
    if period is None or len(values) == 0:
        return digit, 0.0
    steps = np.concatenate([period / _PARTS_OF_A_TURN, digit * np.array([2, 2.5, 5, 10, 25, 50])])
    steps = steps[(steps > digit) & (steps <= period / 4)]
    origin = values.min()
    misfit = _misfit(values[:_FIRST_LOOK] - origin, steps[:, None]).max(axis=1)
    steps = np.sort(steps[misfit <= digit + blur])[::-1]
    offsets = np.unique(values) - origin if len(steps) else values
    if len(steps):
        # No step is wider than a gap, or so near the last digit that these few values fit by luck.
        gaps = np.diff(offsets)[np.diff(offsets) > blur]
        narrow = steps <= gaps.min(initial=period) + 2 * (digit + blur)
        steps = steps[narrow & (((2 * blur + digit) / steps).clip(max=1) ** len(gaps) < _CHANCE)]
    for step in steps:
        worst = _misfit(offsets, step).max()
        sites = len(np.unique(np.round(offsets / step)))
        chance = min((2 * max(worst, blur) + digit) / step, 1.0) ** (sites - 1)
        # Two values at one site show that the recording was finer than this step.
        separate = sites == 1 + np.count_nonzero(np.diff(offsets) > blur)
        if worst <= digit + blur and sites >= 3 and separate and chance < _CHANCE:
            return float(step), float(origin % step)
    customary = _step_of_ties(values, period, blur + digit * (digit < period / 3600))
    return (customary, 0.0) if customary > digit else _skipping_step(values, period, digit)


def _skipping_step(values: Floats, period: float, digit: float) -> tuple[float, float]:
    """Return the lattice of many rows that skip values between theirs, as even degrees do."""
    sites = np.unique(np.round(values / digit)) if digit else values[:0]
    if 3 <= len(sites) <= len(values) / 2:
        gaps = np.diff(sites)
        step = float(gaps.min() * digit)
        even = not np.any(gaps % gaps.min()) and _misfit(np.array(period / step), 1) < 1e-6
        if even and step <= period / 4 and gaps.min() ** -len(values) < _CHANCE:
            return step, float(sites[0] * digit % step)
    return digit, 0.0


def _near_step(values: Floats, period: float, exact: float) -> tuple[float, float] | None:
    """Return an even lattice, far coarser than the `exact` one, that tied values stay close to."""
    if len(np.unique(values[:_MANY])) > _NEAR_PARTS[-1] * _CODES:
        return None
    sites = np.unique(values % period)
    if not 0 < len(sites) <= min(len(values) / 2, _NEAR_PARTS[-1] * _CODES):
        return None
    for step in period / _NEAR_PARTS[period / _NEAR_PARTS * 2 * NEAR > exact]:
        phase = np.angle(np.exp(2j * np.pi * sites / step).sum()) / (2 * np.pi)
        places = sites / step - phase
        worst = _misfit(places, 1).max()
        codes = np.unique(np.round(places) % round(period / step), return_counts=True)[1]
        chance = (2 * worst + exact / step) ** (len(codes) - 1)
        if (
            worst < NEAR
            and codes.max() <= _CODES
            and len(codes) >= _NEAR_SITES
            and chance < _CHANCE
        ):
            return float(step), float(phase % 1 * step)
    return None


def real_step(values: Floats) -> tuple[float, float]:
    """Return (step, origin) for a real column, by a rule that no unit or origin changes.

    The step is the least gap between values, if they all lie on its lattice: nearly and beyond
    chance, as knots do when printed in m/s, or exactly and with ties. It is also enough if nearly
    all rows lie on one beyond chance, so that a value with one more digit changes nothing.
    """
    sites, counts = np.unique(values[~np.isnan(values)], return_counts=True)
    fewest, found = _fewest(counts, _NEARLY_ALL), (0.0, 0.0)
    for some in (sites[counts >= fewest], sites):
        step, origin, worst, gaps = _fitted_lattice(some)
        misfit = _PRINTED**2 if worst < _PRINTED**2 else _PRINTED
        tied = some is sites and misfit < _PRINTED and counts.sum() >= max(len(sites) + 1, 5)
        # Where nearly all rows are tied, that they were rounded needs no proof, only the step.
        chance = (2 * misfit) ** (gaps - 1) / (_CHANCE_IF_TIED if fewest > 1 else _CHANCE)
        # All the values measure the same step better, but cannot make it finer.
        if worst < misfit and (tied or chance < 1) and step > found[0] * (1 - _PRINTED):
            found = step, origin
    return found


def _fewest(counts: np.ndarray, share: float) -> int:
    """Return the least count among the commonest values that hold this share of the rows."""
    heavy = np.sort(counts)[::-1]
    return int(heavy[heavy.cumsum() >= share * counts.sum()].max(initial=0))


def _fitted_lattice(sites: Floats) -> tuple[float, float, float, int]:
    """Return the step and origin for sorted values, the worst misfit in steps, and the gaps."""
    gaps = np.diff(sites)
    gaps = gaps[gaps > _SAME_VALUE * gaps.sum()]
    if len(gaps) == 0:
        return 0.0, 0.0, np.inf, 0
    offsets = np.append(0, gaps.cumsum())
    numbers = np.append(0, np.round(gaps / np.mean(gaps[gaps < 1.5 * gaps.min()])).cumsum())
    step = offsets[-1] / numbers[-1]
    misfits = offsets / step - numbers
    if np.abs(misfits).max() >= _PRINTED**2:
        # The two ends were printed too, so the line goes through all the values.
        step, start = np.polyfit(numbers, offsets, 1)
        misfits = (offsets - start) / step - numbers
    return float(step), float(sites[0] % step), float(np.ptp(misfits) / 2), len(gaps)


def _step_of_ties(values: Floats, period: float, tolerance: float) -> float:
    """Return the coarsest customary step that divides tied values; 0 if there is none.

    Concentrated data fill too few cells for the lattice to be beyond chance. But values that
    repeat, and are all multiples of 10° or 45°, were rounded.
    """
    sites = np.unique(values)
    if len(values) < max(len(sites) + 1, 5):
        return 0.0
    # One value alone is no evidence for a step as coarse as 60° or 90°.
    steps = period / _CUSTOMARY_PARTS[0 if len(sites) > 1 else 2 :]
    return next((float(s) for s in steps if _misfit(sites, s).max() <= tolerance), 0.0)


def _last_digit(values: Floats, blur: float) -> float:
    """Return the largest power of ten, up to 1, that divides all values; 0 if none does."""
    for places in range(7):
        digit = 10.0**-places
        if digit < 10 * blur or len(values) == 0:
            break
        if all(_misfit(part, digit).max() <= blur for part in (values[:_FIRST_LOOK], values)):
            return digit
    return 0.0


def _misfit(values: Floats, step: float | Floats) -> Floats:
    return np.abs(values - step * np.round(values / step))
