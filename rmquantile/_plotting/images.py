"""The images of samples, shaded where one sample has more than its share."""

from dataclasses import replace

import numpy as np

from .._base import Floats, Ints, Nearby
from .._geometry import Manifold, Points
from .colors import tint
from .groups import Group, group_dots, rows_of
from .isolines import areas_above
from .marks import hemisphere_key, without_inner_labels
from .regions import FILL_STRENGTH
from .scene import Layer, Mark, Scene, joined
from .views import Rail, Ring, Ruler, View

# Places are shaded where a sample's smoothed share is this many standard errors too high, and
# only if the test rejects, so that equal samples are seldom shaded at all.
_EXCESS, _REJECTS = 2.0, 0.05
_NODES = 600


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
