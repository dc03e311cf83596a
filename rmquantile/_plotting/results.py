"""The plots of tests: the statistic in its null distribution, and a comparison's samples."""

from typing import Any

import numpy as np

from .._base import check_choice, draw
from .._inference import ComparisonResult, TestResult
from .axis import Axis, number
from .colors import DATA, GROUPS, tint
from .figures import show, show_in_view, show_matrix, side_by_side
from .groups import Group, among, check_kind, group_matrix, rows_of, show_groups, split
from .images import images_scene
from .marks import sampled
from .matrix import needs_matrix
from .points import read_confidence, with_fits
from .regions import Style
from .scene import Layer, Mark, Scene, joined
from .views import choose_view, read_center, views_of

_BINS = 40
_IMAGES = "Images{} under the transport\nto an even grid (not the data)"
# So many images fill a page, and take half a second to find: in two dimensions, and in more.
_MOST_IMAGES = 30_000, 5000


@draw.register
def plot_test(result: TestResult, *, ax: Any = None, legend: bool = True) -> Any:
    """Draw the statistic in its null distribution."""
    return show(null_scene(result), ax, legend)


@draw.register
def plot_comparison(
    result: ComparisonResult,
    *,
    ax: Any = None,
    panel: str = "data",
    view: str | None = None,
    center: Any = None,
    radius: float | None = None,
    legend: bool = True,
    columns: Any = None,
    levels: Any = (),
    confidence: Any = None,
    kind: str = "overlay",
    fill: bool = False,
    colors: Any = None,
) -> Any:
    """Draw the samples with their centres; or their images, the null distribution, or "both"."""
    if check_choice(panel, "panel", ("data", "images", "null", "both")) == "null":
        return plot_test(result, ax=ax, legend=legend)
    groups = groups_of(result, colors)
    if panel == "data":
        check_kind(kind, len(groups))
        sure, style = read_confidence(confidence, True), Style.of(levels, fill)
        centers = list(result.centers.values()) if sure else None
        design = result._comparison.design
        return show_groups(
            result.data,
            with_fits(result.data, groups, centers, style),
            sure,
            style,
            kind=kind,
            ax=ax,
            view=view,
            center=center,
            radius=radius,
            legend=legend,
            columns=columns,
            key_title=f"p = {result.pvalue:.2g}" + f", by {design.noun}" * bool(design.declared),
        )
    matrix = needs_matrix(result.data, view, columns)
    rows, numbers = rows_of(groups)
    some = rows[sampled(numbers, _MOST_IMAGES[result.data.manifold.dim > 2])]
    whole, groups = len(some) == len(rows), among(groups, some)
    by_row = result.images if whole else result._images_among(some)
    images, title = by_row[some], _IMAGES.format("" if whole else f" of {len(some):,} rows")
    where, null_ax = side_by_side(ax, 2) if panel == "both" else (ax, None)
    if matrix:
        scenes, key = group_matrix(by_row, groups, read_center(center, images), columns)
        where = show_matrix(scenes, where, key if legend else [], title)
    else:
        middle = read_center("median", result.data[~result.data.missing])
        # Images cover the whole sphere, and their pattern is about the centre of the data.
        name = "disc" if view is None and "disc" in views_of(images.manifold) else view
        where = show_in_view(
            images.manifold,
            lambda: choose_view(images, name, center, radius, middle),
            lambda shown, scene: images_scene(by_row, groups, result.pvalue, shown, scene),
            where,
            legend,
            title,
        )
    if null_ax is None:
        return where
    both = np.empty(2, dtype=object)
    both[0], both[1] = where, plot_test(result, ax=null_ax, legend=legend)
    return both


def null_scene(result: TestResult) -> Scene:
    """Return a histogram of the null distribution, whose tail beyond the statistic is dark."""
    null, statistic = result.null_distribution, result.statistic
    finite = null[np.isfinite(null)]
    span = Axis.over(finite if len(finite) else np.zeros(1), "", margin=1e-9)
    width = span.high - span.low
    # A statistic far out would squeeze the histogram into a line, so it is pointed to instead.
    far = not statistic <= span.high + 2 * width
    place = span.high + width / 2 if far else statistic
    # The statistic lies on an edge, so that no bar is partly in the tail.
    step = width / _BINS
    first, last = np.floor((span.low - place) / step), np.ceil((span.high - place) / step)
    edges = place + step * np.arange(first, last + 1)
    heights = np.histogram(finite, edges)[0] / (max(len(null), 1) * step)
    top = 1.4 * (heights.max() or 1)
    bars = [
        np.array([(a, 0), (b, 0), (b, h), (a, h), (a, 0)])
        for a, b, h in zip(edges[:-1], edges[1:], heights, strict=True)
    ]
    tail = int(np.clip(-first, 0, len(bars)))
    color = GROUPS[5]
    seen = "observed: " + number(float(f"{statistic:.3g}")) + ", off the scale" * far
    seen += f", p = {result.pvalue:.2g}"
    marks = [
        Mark(
            "area",
            joined(bars[:tail]),
            Layer.FILL,
            tint(DATA, 0.45),
            label=f"null ({result.method})",
        ),
        Mark("area", joined(bars[tail:]), Layer.FILL, tint(color, 0.6)),
        Mark("points", np.array([(place, top / 20)]), Layer.CURVE, color, 8, "arrow", label=seen)
        if far
        else Mark(
            "lines", np.array([(place, 0), (place, top / 1.4)]), Layer.CURVE, color, 1.6, label=seen
        ),
    ]
    x = Axis.over(np.append(edges, place), "statistic")
    return Scene(
        x, Axis(0, top, "density"), framed=True, aspect=0.8, marks=marks, key_place="upper center"
    )


def groups_of(result: ComparisonResult, colors: Any = None) -> list[Group]:
    """Return the samples that were tested."""
    order = {label: k for k, label in enumerate(result._comparison.samples)}
    return split(np.array([order.get(label, -1) for label in result.groups]), list(order), colors)
