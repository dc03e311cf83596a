"""The plots of tests: the statistic in its null distribution, and where samples differ."""

from dataclasses import replace
from typing import Any

import numpy as np

from .._base import Floats, Ints, Nearby, check_choice, draw
from .._geometry import Manifold, Points
from .._inference import ComparisonResult, TestResult
from .axis import Axis, number
from .colors import DATA, GROUPS, tint
from .figures import show, show_in_view, show_matrix, side_by_side
from .groups import Group, among, check_kind, group_dots, group_matrix, rows_of, show_groups, split
from .isolines import areas_above
from .marks import hemisphere_key, sampled, without_inner_labels
from .matrix import needs_matrix
from .points import read_confidence, with_fits
from .regions import FILL_STRENGTH, Style
from .scene import Layer, Mark, Scene, joined
from .views import Rail, Ring, Ruler, View, choose_view, read_center, views_of

_BINS = 40
# Places are shaded where a sample's smoothed share is this many standard errors too high, and
# only if the test rejects, so that equal samples are seldom shaded at all.
_EXCESS, _REJECTS = 2.0, 0.05
_NODES = 600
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
            key_title=f"p = {result.pvalue:.2g}",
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


def images_scene(
    images: Points, groups: list[Group], pvalue: float, view: View, scene: Scene | None = None
) -> Scene:
    """Return the samples' images, with the places shaded where one sample is over-represented."""
    scene = without_inner_labels(scene or view.scene())
    rows, numbers = rows_of(groups)
    points = images[rows]
    marks = group_dots(view, images, groups)
    if isinstance(view, Rail):
        # Images are evenly spaced, so each sample's pattern shows best on a track of its own.
        for k, group in enumerate(groups):
            xy = np.vstack(view.copies(view.project(images.vectors[group.rows])))
            marks[k] = replace(marks[k], xy=view.beside(xy, view.track(k, len(groups))))
    scene.marks += marks + hemisphere_key(view, points.vectors)
    if pvalue > _REJECTS or isinstance(view, Ring | Ruler):
        return scene
    outline = view.outline()
    x, y = (np.linspace(ends.min(), ends.max(), 101) for ends in outline.T)
    xy = np.column_stack([values.ravel() for values in np.meshgrid(x, y)])
    margins = _depth_inside(outline, xy)
    for sheet in filter(None, (view, view.back)):
        scores = excess(points.manifold, points.vectors, numbers, sheet.unproject(xy))
        for k, (group, own) in enumerate(zip(groups, scores.T, strict=True)):
            rivals = np.delete(scores, k, axis=1).max(axis=1)
            field = np.minimum(own - np.maximum(rivals, _EXCESS), 100 * margins)
            if rings := areas_above(x, y, field.reshape(len(y), len(x))):
                area = Mark("area", joined(rings), Layer.FILL, tint(group.color, FILL_STRENGTH))
                label = f"excess of {group.label}"
                scene.marks.append(replace(area, label=label, series=group.label))
    return scene


def excess(manifold: Manifold, images: Floats, numbers: Ints, places: Floats) -> Floats:
    """Return each sample's kernel sum at each place, in standard units of its permutation law."""
    from scipy.spatial.distance import cdist

    # The images of a real factor are uniform on an interval, which is put back on [-π, π].
    real = manifold.real_columns
    origin, scale = np.zeros(manifold.width), np.ones(manifold.width)
    origin[real], scale[real] = (
        images[:, real].mean(axis=0),
        np.ptp(images[:, real], axis=0) / (2 * np.pi),
    )
    images, places = (manifold.embed((v - origin) / scale) for v in (images, places))
    n, nodes, cells = len(images), images, np.arange(len(images))
    if n > _NODES:
        nodes = manifold.embed(manifold.lattice(_NODES))
        cells = Nearby(nodes).nearest(images)[1][:, 0]
    counts = np.zeros((len(nodes), numbers.max() + 1))
    np.add.at(counts, (cells, numbers), 1)
    totals, shares = counts.sum(axis=1), counts.sum(axis=0) / n
    sharpness = np.clip(n**0.5 / (len(manifold.factors) + 1), 2, 25)
    kernel = np.exp(-sharpness * cdist(places, nodes, "sqeuclidean") / 2)
    kernel -= (kernel @ totals / n)[:, None]
    variances = np.outer(kernel**2 @ totals, shares * (1 - shares)) * n / (n - 1)
    return kernel @ counts / np.sqrt(variances + 1e-300)


def _depth_inside(outline: Floats, xy: Floats) -> Floats:
    """Return each place's distance inside a convex outline, as a share of the outline's size."""
    corners = outline[:: 1 + len(outline) // 100]
    sides = np.diff(corners, axis=0)
    inward = sides[:, ::-1] * (-1, 1) / np.linalg.norm(sides, axis=1, keepdims=True)
    depths = xy @ inward.T - np.einsum("ij,ij->i", corners[:-1], inward)
    return depths.min(axis=1) / np.ptp(outline, axis=0).max() + 1e-9
