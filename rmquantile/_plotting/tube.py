"""Regions in two dimensions as a row of slices across one covariate, seen from the side."""

from dataclasses import replace

import numpy as np

from .._base import Floats
from .._quantiles import QuantileRegions
from .axis import Axis
from .colors import DATA, INK
from .regions import Style, regions_scene
from .scene import Layer, Mark, Scene, joined, text
from .views import View

# Takes a slice, scaled to [-1, 1]², to the page: its width is foreshortened, and rises.
_OBLIQUE = np.array([[0.6, 0.3], [0.0, 1.0]])
_GAP = 1.35
_FLOOR = -1.62


def tube_scene(
    x: Axis, fits: list[tuple[float, QuantileRegions]], view: View, style: Style
) -> Scene:
    """Return a slice for each fit, at its value of the covariate, and the path of the median."""
    places = np.array([place for place, _ in fits])
    length = _GAP * (len(places) - 1)
    offsets = (places - places[0]) * length / (np.ptp(places) or 1)
    outline, empty = view.outline(), view.scene()
    low, high = outline.min(axis=0), outline.max(axis=0)

    def on_page(xy: Floats, offset: float) -> Floats:
        return (2 * (xy - low) / (high - low) - 1) @ _OBLIQUE + (offset, 0)

    guides = [mark for mark in empty.marks if mark.kind == "lines" and mark.layer == Layer.GUIDE]
    guides.append(Mark("lines", outline, Layer.CURVE, DATA, 0.7))
    marks, path, style = [], [], replace(style, rough=True)
    for offset, (_, regions) in zip(offsets, fits, strict=True):
        for mark in regions_scene(regions, view, style, replace(empty, marks=[*guides])).marks:
            thinner = 0.75 if mark.label or mark.layer == Layer.MEDIAN else 1
            marks.append(replace(mark, xy=on_page(mark.xy, offset), size=thinner * mark.size))
        median = regions.median.vectors
        if style.median and len(median) == 1 and view.visible(median)[0]:
            path.append(on_page(view.project(median), offset))
    marks.append(Mark("lines", np.reshape(path, (-1, 2)), Layer.CURVE, INK, 0.7, "dashed"))

    feet = np.column_stack([offsets, np.full(len(offsets), _FLOOR)])
    ruler = [np.array([(-0.6, _FLOOR), (length + 0.6, _FLOOR)])]
    ruler += [np.array([foot, foot - (0, 0.07)]) for foot in feet]
    down = np.tile((0, -1), (len(feet), 1))
    marks += [
        Mark("lines", joined(ruler), Layer.CURVE, size=0.8),
        text(feet - (0, 0.12), [*map(x.label, places)], down, 9),
    ]
    title = empty.x.title
    if empty.framed:
        title = f"up: {empty.y.title}\nacross: {empty.x.title}"
        for k, axis in enumerate((empty.x, empty.y)):
            ticks = axis.ticks(most=4) if k else axis.ticks(most=2)[1:]
            xy = np.tile(low, (len(ticks), 1))
            xy[:, k] = ticks
            outward = np.tile((-1, 0) if k else (0, -1), (len(ticks), 1))
            marks.append(
                text(on_page(xy, 0) + 0.05 * outward, [*map(axis.label, ticks)], outward, 7)
            )
    across, up = Axis(-1.05, length + 0.7, x.title), Axis(_FLOOR - 0.35, 1.4, title)
    return Scene(across, up, False, (up.high - up.low) / (across.high - across.low), marks)
