"""Reading the rounding step off a column of coordinates."""

from typing import NamedTuple

import numpy as np

from .._base import Floats

# Single precision, which some files use, blurs a value by this share of its range.
_BLUR = 2e-7
# A step is believed if unrounded values would fit it this rarely.
_CHANCE, _CHANCE_IF_TIED = 1e-5, 0.02
_PARTS_OF_A_TURN = np.array([*range(4, 361), 400, 640, 720, 1440, 3600, 6400, 21600], dtype=float)
_DIGITS_IN_A_STEP = np.array([2, 2.5, 5, 10, 25, 50])
_CUSTOMARY_PARTS = np.array([4, 6, 8, 12, 16, 18, 24, 36, 72], dtype=float)
#: Instruments and compass roses have at least this many steps in a turn. A coarser lattice may as
#: well be the few exact directions of an experiment.
FEWEST_USUAL_PARTS = 8
# So many values rule out nearly all steps, and spare a look at the others.
_FIRST_LOOK = 16
#: A value within this share of a step from a lattice stands for that site.
NEAR = 0.125
# A site may have two codes, as a day has in leap years and others. Fewer sites may be clusters.
_CODES, _NEAR_SITES = 2, 6
# Two values lie on the lattice of their own gap, and so show none.
_FEWEST_SITES = 3
# Among fewer rows, a tie is no sign of rounding.
_FEWEST_ROWS = 5
# Real values this close, as a share of their range, are one: 0.1 + 0.2 and 0.3.
_SAME_VALUE = 1e-12
# Printing may move a converted value off its lattice by this share of a step.
_PRINTED = 0.12
# The share of a column's rows that shows its step. Angles' steps are often coarse, and need more.
_NEARLY_ALL, _NEARLY_ALL_ANGLES = 0.9, 0.98


class Rounding(NamedTuple):
    """The lattice origin + k · step of a column; step 0 if it has none."""

    step: float
    origin: float = 0.0
    #: Whether the values are too few to tell this lattice from a finer one, or from none.
    guessed: bool = False


def rounding_step(values: Floats, period: float | None) -> Rounding:
    """Return the lattice that angles lie on; with no period, that of their last digit.

    It is the lattice that they fit beyond chance or, failing that, the customary one of tied
    values. A few rows may be finer than the rest.
    """
    sites, counts = np.unique(values[~np.isnan(values)], return_counts=True)
    blur = _BLUR * (period or 1.0)
    # Many values within the blur of one site are a very tight sample, and show no lattice.
    if len(sites) == 0 or (len(sites) > _CODES and sites[-1] - sites[0] <= 2 * blur):
        return Rounding(0.0)
    if period is None:
        return Rounding(_last_digit(sites, blur))
    found = _angle_lattice(sites, counts.sum(), period)
    if 2 * len(sites) <= counts.sum():
        common = counts >= _fewest(counts, _NEARLY_ALL_ANGLES)
        if _FEWEST_SITES < common.sum() < len(sites):
            coarser = _angle_lattice(sites[common], int(counts @ common), period)
            found = coarser if coarser.step > found.step else found
    return found


def _angle_lattice(sites: Floats, n_rows: int, period: float) -> Rounding:
    blur = _BLUR * period
    digit = _last_digit(sites, blur)
    sites = sites[np.diff(sites, prepend=-np.inf) > blur]
    step, origin = _beyond_chance(sites, n_rows, period, digit) or (0.0, 0.0)
    if not step and n_rows >= max(len(sites) + 1, _FEWEST_ROWS):
        step = _customary(sites, period, blur + digit * (digit < period / 3600))
    if step <= digit:
        return Rounding(digit)
    parts = round(period / step)
    filled = len(np.unique(np.round((sites - origin) / step) % parts))
    guessed = filled < (parts if parts < FEWEST_USUAL_PARTS else _FEWEST_SITES)
    return Rounding(step, origin, guessed)


def _beyond_chance(
    sites: Floats, n_rows: int, period: float, digit: float
) -> tuple[float, float] | None:
    """Return the step and origin that unrounded values would fit most rarely, if rarely enough.

    k values fall within a band of width w about a lattice with chance about (w / step)^(k − 1).
    The band may be one printed digit wide, as for multiples of 10° in radians; or, where most rows
    are tied, NEAR to either side, as for the middles of the months. Where tied rows skip the
    digits between neighbouring sites, as even degrees do, every row counts among the k.
    """
    if len(sites) < _FEWEST_SITES:
        return None
    blur, tied = _BLUR * period, 2 * len(sites) <= n_rows
    steps = np.concatenate([period / _PARTS_OF_A_TURN, digit * _DIGITS_IN_A_STEP])
    steps, printed = steps[(steps > digit) & (steps <= period / 4)], digit + 2 * blur
    for some in (sites[:: len(sites) // _FIRST_LOOK + 1], sites):
        numbers = np.round((some - sites[0]) / steps[:, None])
        misses = some - sites[0] - numbers * steps[:, None]
        widths = np.ptp(misses, axis=1)
        fit = widths <= np.maximum(printed, 2 * NEAR * steps * tied)
        steps, numbers, misses, widths = steps[fit], numbers[fit], misses[fit], widths[fit]
    strides = np.diff(numbers, axis=1)
    filled = 1 + np.count_nonzero(strides, axis=1)
    near = tied & (filled >= _NEAR_SITES) & (numbers[:, _CODES:] > numbers[:, :-_CODES]).all(axis=1)
    exact = widths <= 2 * blur
    skips = tied & exact & (strides == 1).any(axis=1)
    chances = (np.where(skips, n_rows, filled) - 1) * np.log((widths * ~exact + printed) / steps)
    chances[~(near | ((widths <= printed) & (filled == len(sites))))] = 0
    # That tied rows were rounded needs no proof, only the step.
    chances[chances > np.log(np.where(skips & (digit > 0), _CHANCE_IF_TIED, _CHANCE))] = 0
    if chances.min(initial=0) == 0:
        return None
    k = chances.argmin()
    middle = 0.0 if exact[k] else (misses[k].min() + misses[k].max()) / 2
    return float(steps[k]), float((sites[0] + middle) % steps[k])


def real_step(values: Floats) -> Rounding:
    """Return the lattice of a real column, by a rule that no unit or origin changes.

    The step is the least gap between values, if they all lie on its lattice: nearly and beyond
    chance, as knots do when printed in m/s, or exactly and with ties. It is also enough if nearly
    all rows lie on one beyond chance, so that a value with one more digit changes nothing.
    """
    sites, counts = np.unique(values[~np.isnan(values)], return_counts=True)
    fewest, found = _fewest(counts, _NEARLY_ALL), (0.0, 0.0)
    for some in (sites[counts >= fewest], sites):
        step, origin, worst, gaps = _fitted_lattice(some)
        misfit = _PRINTED**2 if worst < _PRINTED**2 else _PRINTED
        tied = (
            some is sites
            and misfit < _PRINTED
            and counts.sum() >= max(len(sites) + 1, _FEWEST_ROWS)
        )
        # Where nearly all rows are tied, that they were rounded needs no proof, only the step.
        chance = (2 * misfit) ** (gaps - 1) / (_CHANCE_IF_TIED if fewest > 1 else _CHANCE)
        # All the values measure the same step better, but cannot make it finer.
        if worst < misfit and (tied or chance < 1) and step > found[0] * (1 - _PRINTED):
            found = step, origin
    return Rounding(*found)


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


def _customary(sites: Floats, period: float, tolerance: float) -> float:
    """Return the coarsest customary step that divides tied values; 0 if there is none.

    Concentrated data fill too few cells for the lattice to be beyond chance. But values that
    repeat, and are all multiples of 10° or 45°, were rounded.
    """
    # One value alone is no evidence for an unusually coarse step.
    steps = period / _CUSTOMARY_PARTS[(_CUSTOMARY_PARTS >= FEWEST_USUAL_PARTS) | (len(sites) > 1)]
    return next((float(s) for s in steps if _misfit(sites, s).max() <= tolerance), 0.0)


def _last_digit(values: Floats, blur: float) -> float:
    """Return the largest power of ten, up to 1, that divides all values; 0 if none does."""
    for places in range(7):
        digit = 10.0**-places
        if digit < 10 * blur:
            break
        if all(_misfit(part, digit).max() <= blur for part in (values[:_FIRST_LOOK], values)):
            return digit
    return 0.0


def _misfit(values: Floats, step: float | Floats) -> Floats:
    return np.abs(values - step * np.round(values / step))
