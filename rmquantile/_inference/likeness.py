"""Noticing that successive rows are alike, when they were said to be independent."""

import warnings
from collections.abc import Sequence
from inspect import currentframe
from itertools import takewhile
from pathlib import Path
from traceback import walk_stack

import numpy as np

from .._base import Floats, Message
from .._geometry import Points
from .designs import Design
from .pool import midranks

# So many pairs of successive rows are set beside this many times as many random pairs.
_PAIRS, _RANDOM = 1000, 4
# Successive rows are "far more alike" if they are the nearer pair this much more often than half
# of the time, and by this many standard errors.
_EXCESS, _ERRORS = 0.07, 4.5
# A column is sorted, perhaps within parts, if this share of its changes go one way.
_ONE_WAY = 0.8

_NOTE = (
    "successive rows are far more alike than chance, so they may not be independent. If they are "
    "a series, pass serial=True; if they come in clusters, pass clusters="
)


def check_independent(design: Design, *variables: Sequence[Points]) -> str:
    """Warn if every variable's successive rows are alike in its samples, and return the text."""
    if not all(_are_alike(design.in_sequence(samples)) for samples in variables):
        return ""
    note = _NOTE + f" in place of {design.declared}=" * bool(design.declared)
    # The warning points at the first caller outside the package.
    files = (frame.f_code.co_filename for frame, _ in walk_stack(currentframe()))
    inside = takewhile(lambda file: file.startswith(str(Path(__file__).parents[1])), files)
    warnings.warn(
        UserWarning(Message(f"{note[0].upper()}{note[1:]}.")), stacklevel=1 + len(list(inside))
    )
    return Message(note)


def _are_alike(samples: Sequence[Points]) -> bool:
    nearness = np.concatenate([[], *map(_nearness, samples)])
    if len(nearness) < 2:
        return False
    # A rank has the variance 1/12. The random pairs and the shared rows add about half as much.
    return bool(nearness.mean() - 0.5 > max(_EXCESS, _ERRORS * (1.5 / 12 / len(nearness)) ** 0.5))


def _nearness(y: Points) -> Floats:
    """Return how often a random pair is farther apart than each pair of successive rows."""
    manifold, vectors = y.manifold, y.vectors
    changes = np.diff(y.columns, axis=0)
    up, down = np.sum(changes > 0, axis=0), np.sum(changes < 0, axis=0)
    if len(y) < 3 or np.any(np.maximum(up, down) > _ONE_WAY * (up + down)):
        return np.zeros(0)
    runs = np.append(True, changes.any(axis=1))
    if not runs.all() and len(manifold.ties(vectors[runs]).counts) == runs.sum():
        # Equal rows were only put together, as from a table of frequencies.
        vectors = vectors[runs]
    n, rng = len(vectors), np.random.default_rng(0)
    if n < 3:
        return np.zeros(0)
    rows = np.linspace(0, n - 2, min(n - 1, _PAIRS), dtype=int)
    first = rng.integers(n, size=max(_RANDOM * len(rows), 200))
    second = (first + rng.integers(1, n, len(first))) % n
    distances = manifold.factor_distances(
        vectors[np.append(rows, first)], vectors[np.append(rows + 1, second)]
    )
    scales = distances.mean(axis=0) + 1e-300
    ranks = midranks(np.sum((distances / scales) ** 2, axis=1).round(9))
    return 0.5 + ranks[len(rows) :].mean() - ranks[: len(rows)]
