"""Running random cells, running the worst ones again, and printing those first."""

import argparse
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import scenarios
from joblib import Parallel, delayed

sys.path.append(str(Path(__file__).parents[1]))
from common import header, row

RERUN = 10
RERUN_EFFORT = 5
# Where a scenario is rightly refused, another is drawn: coarse steps leave a real factor constant
# or too few values to show the step, or a group has too few blocks, or lies opposite another.
REFUSALS = ("is constant", "so few distinct", "were recorded", "too few blocks", "so far apart")


@dataclass(frozen=True)
class Measure:
    """A figure of a random scenario, of which more is worse.

    ``cell(rng, effort)`` draws its scenario from `rng` first, so that it is the same at any
    effort. It returns a description and the figure, from repeats in proportion to `effort`.
    """

    title: str
    cell: Callable
    cells: int
    limit: float
    #: Sums up, in a line, the third value that the cells return when they first run.
    summary: Callable | None = None


def audit(description, measures, extras=None):
    """Run the measures that the command line asks for. `extras` take the folder of real data."""
    parts = [*measures, *(extras or {})]
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--parts", nargs="+", choices=parts, default=parts)
    parser.add_argument("--spaces", nargs="+", choices=scenarios.SPACES, default=scenarios.kinds)
    parser.add_argument("--scale", type=float, default=1, help="multiplies the number of cells")
    parser.add_argument("--worst", type=int, default=3, help="how many cells to print")
    parser.add_argument("--quick", action="store_true", help="do not run the worst cells again")
    parser.add_argument("--jobs", type=int, default=-1)
    parser.add_argument("--data", type=Path, help="a folder with the larger real data sets")
    options = parser.parse_args()
    header("Measure", "Cells", "Limit", "Median", "Beyond the limit", "Worst cells")
    for name in options.parts:
        if name in measures:
            _report(name, measures[name], options)
    for name in options.parts:
        if name not in measures:
            extras[name](options.data)


def _cell(cell, kinds, seed, effort):
    scenarios.kinds = kinds
    try:
        return cell(np.random.default_rng(seed), effort)
    except ValueError as error:
        if not any(cause in str(error) for cause in REFUSALS):
            raise
        return _cell(cell, kinds, [*seed, 1], effort)


def _report(name, measure, options):
    def run(numbers, effort):
        seeds = ([options.seed, *name.encode(), k] for k in numbers)
        tasks = (delayed(_cell)(measure.cell, options.spaces, seed, effort) for seed in seeds)
        return dict(zip(numbers, Parallel(options.jobs)(tasks), strict=True))

    def worst_first():
        return sorted(cells, key=lambda k: -cells[k][1])

    cells, again = run(range(round(options.scale * measure.cells)), 1), set()
    summary = measure.summary and measure.summary([cell[2] for cell in cells.values()])
    # The worst of many cells is partly noise, so none is reported before it has run again.
    shown = min(RERUN, len(cells) // 4)
    while not options.quick and (pending := [k for k in worst_first()[:shown] if k not in again]):
        cells |= run(pending, RERUN_EFFORT)
        again |= set(pending)
        shown = options.worst
    values = np.array([cell[1] for cell in cells.values()])
    worst = "<br>".join(f"{cells[k][1]:.3g}: {cells[k][0]}" for k in worst_first()[: options.worst])
    beyond = np.sum(values > measure.limit)
    row(measure.title, len(cells), f"{measure.limit:g}", f"{np.median(values):.3g}", beyond, worst)
    if summary:
        row("", "", "", "", "", summary)
