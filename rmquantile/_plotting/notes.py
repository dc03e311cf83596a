"""A note in a panel, which says whose regions tell little, and why."""

import numpy as np
from numpy.typing import ArrayLike

from .scene import Layer, Mark, Scene, text
from .views import Dial, Mollweide, Polar, Rail, View

_MOST_NAMED = 4
# The labels at the lower left of a round cylinder or a map end above this height.
_BELOW_LABELS = -0.95
# As shares of a panel: where a note may start, and about how far it reaches.
_CORNERS, _EXTENT = np.array([(0.01, 0.01), (0.01, 0.99), (0.99, 0.01), (0.99, 0.99)]), (0.4, 0.25)


def note(scene: Scene, view: View, reasons: dict[str, list[str]], named: bool) -> Mark:
    """Write each reason with its groups, clear of the rows and of the labels around a circle."""
    lines = []
    for reason, labels in reasons.items():
        names = ", ".join(labels) if len(labels) <= _MOST_NAMED else f"{len(labels)} groups"
        lines.append(reason + f": {names}" * named)
    place, outward = _free_place(scene, view)
    return text(np.array([place], dtype=float), ["\n".join(lines)], np.array([outward]), 7.5)


def _free_place(scene: Scene, view: View) -> tuple[ArrayLike, ArrayLike]:
    """Return where a note starts, and the direction in which it extends."""
    if isinstance(view, Dial):
        # The hub is free of rows. The note takes the half that the rose and the rays leave.
        heights = sum(m.xy[:, 1].sum() for m in scene.marks if m.kind == "points")
        return (0, 0), (0, -np.sign(heights))
    low, high = np.array([(axis.low, axis.high) for axis in (scene.x, scene.y)]).T
    if isinstance(view, Polar | Mollweide):
        return (low[0] + _CORNERS[0, 0] * (high - low)[0], _BELOW_LABELS), (1, -1)
    drawn = [m.xy for m in scene.marks if m.kind == "points" or m.layer == Layer.CURVE]
    shares = (np.vstack([np.empty((0, 2)), *drawn]) - low) / (high - low)
    # The lower edge of a line's panel holds its tracks.
    corners = _CORNERS[1::2] if isinstance(view, Rail) else _CORNERS
    covered = (np.abs(shares - corners[:, None]) < _EXTENT).all(axis=2).sum(axis=1)
    corner = corners[covered.argmin()]
    return low + corner * (high - low), np.sign(0.5 - corner)
