"""Points and curves of a space, as marks in a view."""

from dataclasses import replace
from typing import Any

import numpy as np

from .._base import Floats
from .._geometry import Ties, merge_ties
from .colors import DATA, tint
from .scene import Layer, Mark, Scene, joined
from .views import Dial, View

_FEW_TIES = 0.7
_LARGEST_DOT = 6.0


def dot_style(count: int) -> dict[str, Any]:
    """Return a size and opacity at which this many points show both clusters and strays."""
    return {
        "size": _by_count(count, (4.5, 2.5, 1.5, 1.0)),
        "alpha": _by_count(count, (0.9, 0.75, 0.5, 0.13)),
    }


def grey(count: int) -> str:
    """Return a grey for this many points, which is light enough for curves to stand out on."""
    return tint(DATA, _by_count(count, (1, 0.8, 0.75, 1)))


def _by_count(count: int, values: tuple[float, ...]) -> float:
    return float(np.interp(np.log(count + 1), np.log((80, 1000, 10_000, 200_000)), values))


def dots(view: View, vectors: Floats, layer: Layer = Layer.DATA, **style: Any) -> list[Mark]:
    """Return the visible points. Those of a net's upper hemisphere are hollow."""
    style = {"color": grey(len(vectors)), "style": "circle", **dot_style(len(vectors)), **style}
    seen = view.visible(vectors)
    marks = [Mark("points", np.vstack(view.copies(view.project(vectors[seen]))), layer, **style)]
    if view.back is not None:
        behind = view.back.project(vectors[~seen & view.back.visible(vectors)])
        marks.append(replace(marks[0], xy=behind, hollow=True, label=""))
    return marks


def counted_dots(view: View, vectors: Floats, **style: Any) -> list[Mark]:
    """Return `dots` whose area grows with the number of rows on them, if many rows are tied."""
    return [
        m
        for rows, look in _by_ties(view.manifold.ties(vectors))
        for m in dots(view, vectors[rows], **look | style)
    ]


def tied_points(xy: Floats, **style: Any) -> list[Mark]:
    """Return the like of `counted_dots` for places on the page."""
    return [
        Mark("points", xy[rows], Layer.DATA, style="circle", **look | style)
        for rows, look in _by_ties(
            merge_ties((xy - xy.min(axis=0)) / (np.ptp(xy, axis=0) + 1e-300))
        )
    ]


def _by_ties(ties: Ties) -> list[tuple[Any, dict[str, Any]]]:
    """Return sets of rows, each with the look of its dots."""
    _, counts, inverse = ties
    n = len(inverse)
    if len(counts) >= _FEW_TIES * n:
        return [(slice(None), {"color": grey(n), **dot_style(n)})]
    largest = min(dot_style(len(counts))["size"] * counts.max() ** 0.5, _LARGEST_DOT)
    # Sizes come in a few steps, so that each can be one mark.
    sizes = np.maximum(np.round(2 * largest * np.sqrt(counts / counts.max())) / 2, 1)[inverse]
    look = {"color": grey(len(counts)), "alpha": 1}
    return [(sizes == size, {**look, "size": float(size)}) for size in np.unique(sizes)]


def curves(
    view: View, pieces: list[Floats], layer: Layer = Layer.CURVE, **style: Any
) -> list[Mark]:
    """Return lines along geodesics. Those of a net's upper hemisphere are dashed."""

    def cut(sheet: View) -> Floats:
        return joined([part for piece in pieces for part in sheet.lines(piece)])

    marks = [Mark("lines", cut(view), layer, **style)]
    if view.back is not None:
        marks.append(replace(marks[0], xy=cut(view.back), style="dashed", label=""))
    return marks


def rose(view: Dial, vectors: Floats, weights: Floats | None = None) -> list[Mark]:
    """Return a rose diagram."""
    petals = joined(view.rose(vectors, weights))
    return [
        Mark("area", petals, Layer.FILL, tint(DATA, 0.3)),
        Mark("lines", petals, Layer.GUIDE, DATA, 0.4),
    ]


def without_inner_labels(scene: Scene) -> Scene:
    """Return the scene without the labels that points all over the picture would cover."""
    scene.marks = [m for m in scene.marks if m.kind != "text" or m.layer == Layer.TEXT]
    return scene


def hemisphere_key(view: View, vectors: Floats) -> list[Mark]:
    """Return the legend's entries for a net that shows any point of the upper hemisphere."""
    if view.back is None or (vectors[:, 2] >= 0).all():
        return []
    key = Mark("points", np.empty((0, 2)), Layer.TEXT, DATA, 4.5, "circle")
    return [replace(key, label="down"), replace(key, label="up", hollow=True)]
