"""A centre with its confidence regions, or the reason why it has none."""

from dataclasses import replace
from typing import Any

import numpy as np

from .._inference import Center
from .colors import INK
from .marks import curves, dots
from .regions import areas, holds_everything
from .scene import Layer, Mark, joined
from .views import Dial, Rail, Ring, View

_CONFIDENCE_OPACITY = 0.4
# Half the length of an error bar's caps, in radii of a dial.
_CAP = 0.025
# In printer's points: a panel's usual width, and the smallest symbol of a centre.
_PANEL, _LEAST_CENTER = 250, 4.5


def center_marks(
    center: Center, look: dict[str, Any], view: View, levels: list[float], first: int, count: int
) -> list[Mark]:
    """Return a centre with error bars, or in two dimensions with dotted, shaded regions."""
    marks = dots(view, center.estimate.vectors, Layer.MEDIAN, **look)
    if not isinstance(view, Rail):
        for level in levels:
            edge = [piece.vectors for piece in center.contour(level)]
            marks += curves(view, edge, size=1.1, style="dotted", rim=INK)
            if edge and not isinstance(view, Ring):
                shades = areas(center, view, level, edge, alpha=_CONFIDENCE_OPACITY)
                marks = [replace(shade, layer=Layer.CURVE) for shade in shades] + marks
        return _clear_of(marks, view)
    places = marks[0].xy
    marks = [replace(marks[0], xy=view.beside(places, view.track(first, count)), size=6)]
    if isinstance(view, Dial) and not is_unclear(center, levels):
        rays = joined([np.array([(0, 0), place]) for place in marks[0].xy])
        marks.append(Mark("lines", rays, Layer.GUIDE, size=0.9))
    for k, level in enumerate(levels, first):
        arcs = [arc for ends in center.contour(level) for arc in view.arcs(ends.vectors)]
        offset = view.track(k, count)
        across = offset + _CAP * np.array([[-1], [1]])
        caps = [view.beside(arc[[end, end]], across) for arc in arcs for end in (0, -1)]
        arcs = arcs or [view.outline()] * holds_everything(center, level)
        bars = joined([view.beside(arc, offset) for arc in arcs] + caps)
        marks.append(Mark("lines", bars, Layer.CURVE, size=1.1))
    return marks


def _clear_of(marks: list[Mark], view: View) -> list[Mark]:
    """Shrink a centre that would hide its confidence region, unless that is too small to see."""
    edge = np.vstack([np.empty((0, 2)), *(mark.xy for mark in marks if mark.kind == "lines")])
    if not len(edge):
        return marks
    extent = (np.nanmax(edge, axis=0) - np.nanmin(edge, axis=0)) / np.ptp(view.outline(), axis=0)
    size = _PANEL * extent.min() / 3
    if size < _LEAST_CENTER / 2:
        return marks
    return [
        replace(m, size=float(np.clip(size, _LEAST_CENTER, m.size))) if m.kind == "points" else m
        for m in marks
    ]


def is_unclear(center: Center, confidence: list[float]) -> bool:
    """Return whether the confidence region is the whole space."""
    level = max(confidence, default=0)
    return holds_everything(center, level) and not center.contour(level)


def unclear_reason(center: Center) -> str:
    """Say why a confidence region is the whole space."""
    if not center._fit.sides.too_few:
        return "no clear\ncentre"
    return "too few\n" + ("rows" if center.n_units == center.n else "units")
