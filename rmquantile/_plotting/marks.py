"""Points and curves of a space, as marks in a view."""

import warnings
from dataclasses import replace
from typing import Any

import numpy as np

from .._base import Bools, Floats, Ints
from .._geometry import Ties, merge_ties
from .colors import DATA, tint
from .scene import Layer, Mark, Scene, joined
from .views import Dial, Polar, Rail, Square, View

#: Some rows, and the fields of the marks that show them.
Rows = tuple[Ints, dict[str, Any]]

_ROUND: dict[str, Any] = {"style": "circle"}
_FEW_TIES = 0.7
_LARGEST_DOT = 6.0
# The share of a dial's radius that a rose takes, and that stays free without one, where stacks
# would run into each other.
_ROSE, _HUB = 0.62, 0.35
# A sample keeps so many rows of each class, unless those are more like a scale than like groups.
_RARE, _MOST_CLASSES = 50, 100


def sampled(classes: Ints, count: int) -> Bools:
    """Choose about `count` rows at random, and more of the rare classes."""
    sizes = np.bincount(classes)
    rare = _RARE / sizes[classes] if len(sizes) <= _MOST_CLASSES else 0
    return np.random.default_rng(0).random(len(classes)) < np.maximum(count / len(classes), rare)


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


def symbol(color: str, label: str = "", layer: Layer = Layer.DATA, **look: Any) -> Mark:
    """Return a mark for points, with none in it yet."""
    return Mark("points", np.empty((0, 2)), layer, color, label=label, **_ROUND | look)


def dots(view: View, vectors: Floats, layer: Layer = Layer.DATA, **style: Any) -> list[Mark]:
    """Return points that are no rows of the data, each in its own place."""
    look = {"color": grey(len(vectors)), **dot_style(len(vectors)), **style}
    marks = _seen(view, vectors, view.project(vectors), np.arange(len(vectors)), layer, look)
    return [replace(mark, rows=None) for mark in marks]


def row_dots(view: View, vectors: Floats, sets: list[Rows], rose: bool = True) -> list[Mark]:
    """Return sets of rows. In one dimension they stack, and may leave room for a `rose`."""
    used = np.concatenate([rows for rows, _ in sets])
    polar = isinstance(view, Polar)
    if (polar or view.fitted) and (beyond := np.sum(~view.visible(vectors[used]))):
        message = (
            f"The earlier plot's range leaves out {beyond:,} of these {len(used):,} rows. Draw the "
            "widest sample first, or all in one plot as groups, or leave those rows out."
        )
        if polar:
            raise ValueError(message)
        warnings.warn(message, stacklevel=2)
    xy = np.empty((len(vectors), 2))
    if isinstance(view, Rail):
        taken = (_ROSE if rose else _HUB) * isinstance(view, Dial)
        xy[used] = view.stacked(vectors[used], sets[0][1]["size"], taken)
    else:
        xy[used] = view.project(vectors[used])
    return [m for rows, look in sets for m in _seen(view, vectors, xy, rows, Layer.DATA, look)]


def _seen(
    view: View, vectors: Floats, xy: Floats, rows: Ints, layer: Layer, look: dict[str, Any]
) -> list[Mark]:
    """Return the visible rows. Those of a net's upper hemisphere are hollow."""
    # A square's axes clip its rows, which show again if the user widens them.
    seen = view.visible(vectors[rows]) | isinstance(view, Square)
    copies = view.copies(xy[rows[seen]])
    front = np.tile(rows[seen], len(copies))
    marks = [Mark("points", np.vstack(copies), layer, rows=front, **_ROUND | look)]
    if view.back is not None:
        behind = rows[~seen & view.back.visible(vectors[rows])]
        places = view.back.project(vectors[behind])
        marks.append(replace(marks[0], xy=places, rows=behind, hollow=True, label=""))
    return marks


def counted_dots(view: View, vectors: Floats, rows: Ints, **style: Any) -> list[Mark]:
    """Return rows so that their ties show: by stacks, or else by the area of a dot."""
    if isinstance(view, Rail):
        sets = [(rows, {"color": DATA, **dot_style(len(rows))})]
    else:
        colors = style["colors"][0][rows] if "colors" in style else None
        parts = by_ties(view.manifold.ties(vectors[rows]), colors) or _alike(len(rows))
        sets = [(rows[part], look) for part, look in parts]
    return row_dots(view, vectors, [(part, look | style) for part, look in sets])


def tied_points(xy: Floats, rows: Ints, **style: Any) -> list[Mark]:
    """Return the like of `counted_dots` for rows at these places on the page."""
    ties = merge_ties((xy - xy.min(axis=0)) / (np.ptp(xy, axis=0) + 1e-300))
    return [
        Mark("points", xy[part], Layer.DATA, style="circle", rows=rows[part], **look | style)
        for part, look in by_ties(ties) or _alike(len(rows))
    ]


def _alike(count: int) -> list[tuple[Any, dict[str, Any]]]:
    return [(slice(None), {"color": grey(count), **dot_style(count)})]


def by_ties(
    ties: Ties, colors: Ints | None = None, largest: float | None = None
) -> list[tuple[Any, dict[str, Any]]]:
    """Return sets of rows with the looks of their dots, the largest first; none for few ties."""
    _, counts, inverse = ties
    if len(counts) >= _FEW_TIES * len(inverse):
        return []
    largest = largest or min(dot_style(len(counts))["size"] * counts.max() ** 0.5, _LARGEST_DOT)
    covered = counts[inverse] if colors is None else _nested_counts(inverse, colors)
    # Sizes come in a few steps, so that each can be one mark.
    sizes = np.maximum(np.round(2 * largest * np.sqrt(covered / counts.max())) / 2, 1)
    look = {"color": grey(len(counts)), "alpha": 1}
    return [(sizes == size, {**look, "size": float(size)}) for size in np.unique(sizes)[::-1]]


def _nested_counts(places: Ints, colors: Ints) -> Ints:
    """Count for each row those at its place that have its colour or a rarer one.

    Dots of these areas, one inside the other, show each colour in proportion to its rows.
    """
    _, first, inverse, counts = np.unique(
        places * (colors.max() + 1) + colors,
        return_index=True,
        return_inverse=True,
        return_counts=True,
    )
    order = np.lexsort((counts, places[first]))
    totals = np.bincount(places)
    nested = np.empty_like(counts)
    nested[order] = counts[order].cumsum() - (totals.cumsum() - totals)[places[first][order]]
    return nested[inverse]


def curves(
    view: View, pieces: list[Floats], layer: Layer = Layer.CURVE, **style: Any
) -> list[Mark]:
    """Return lines along geodesics. Solid ones are dashed in a net's upper hemisphere."""

    def cut(sheet: View) -> Floats:
        return joined([part for piece in pieces for part in sheet.lines(piece)])

    marks = [Mark("lines", cut(view), layer, **style)]
    if view.back is not None:
        dashes = "dashed" if marks[0].style == "solid" else marks[0].style
        marks.append(replace(marks[0], xy=cut(view.back), style=dashes, label=""))
    return marks


def rose(view: View, vectors: Floats, weights: Floats | None = None) -> list[Mark]:
    """Return a rose diagram, if the view is a dial."""
    if not isinstance(view, Dial):
        return []
    petals = _ROSE * joined(view.rose(vectors, weights))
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
