"""A note in a panel, which says whose regions tell little, and why."""

import numpy as np

from .scene import Layer, Mark, Scene, text
from .views import Dial, Mollweide, Polar, View

_MOST_NAMED = 4
# The labels at the lower left of a round cylinder or a map end above this height.
_BELOW_LABELS = -0.95


def note(scene: Scene, view: View, reasons: dict[str, list[str]], named: bool) -> Mark:
    """Write each reason with its groups, clear of the labels around a circle."""
    lines = []
    for reason, labels in reasons.items():
        names = ", ".join(labels) if len(labels) <= _MOST_NAMED else f"{len(labels)} groups"
        lines.append(reason + f": {names}" * named)
    x, y = (axis.low + 0.01 * (axis.high - axis.low) for axis in (scene.x, scene.y))
    place, outward = (x, y), (1.0, 1.0)
    if isinstance(view, Polar | Mollweide):
        place, outward = (x, _BELOW_LABELS), (1, -1)
    elif isinstance(view, Dial):
        # The hub is free of rows. The note takes the half that the rays to the centres leave.
        rays = [m.xy[:, 1] for m in scene.marks if m.series and m.layer == Layer.GUIDE]
        place, outward = (0, 0), (0, -np.sign(sum(map(np.nansum, rays))))
    return text(np.array([place], dtype=float), ["\n".join(lines)], np.array([outward]), 7.5)
