"""The centre θ of the data, and Step 1 of §3.2, which finds its image F(θ): the grid's pole."""

from typing import Any

import numpy as np

from .._base import Floats, Nearby, check_choice, group_means, group_sums, taper, tree_cells
from .._geometry import Factor, Manifold, Points, check_points
from .frame import Frame, find_frame
from .layout import Layout
from .ranking import plan_onto

Center = str | Floats

# F(θ) is a mean over this many cells for each corner of a simplex, so that they surround θ.
_NEIGHBOURS = 4


def check_center(center: Any, like: Points | Manifold) -> Center:
    """Return "median", "mean", "mode" or the vector of one point."""
    if isinstance(center, str):
        return check_choice(center, "center", ("median", "mean", "mode"))
    point = check_points(center, "center", like)
    if len(point) != 1 or point.missing.any():
        raise ValueError(
            'center must be "median", "mean", "mode" or one point without missing values.'
        )
    return point.vectors[0]


def is_median(center: Center) -> bool:
    """Return whether the centre is the default, which has no Step 1."""
    return isinstance(center, str) and center == "median"


def read_center(saved: Any, manifold: Manifold) -> Center:
    """Return a centre that was saved as a word or as a list of numbers."""
    if not isinstance(saved, str):
        saved = Points.on(manifold, manifold.normalize(np.array(saved, dtype=float)))
    return check_center(saved, manifold)


def centered_frame(layout: Layout, vectors: Floats, shares: Floats, center: Center) -> Frame:
    """Return the frame of distinct points whose pole is that of a standard grid.

    For the median that is the Fréchet mean itself. The map moves mass by zero on average, so the
    seam where ranks wrap then falls opposite the data. For any other θ it is F(θ).
    """
    frame = frame_at_center(layout, vectors, shares, center)
    if is_median(center) or "pole" not in layout.roles:
        return frame
    return _step_one(layout, frame, frame.apply(vectors), shares)


def frame_at_center(layout: Layout, vectors: Floats, shares: Floats, center: Center) -> Frame:
    """Return the frame of distinct points whose pole is θ itself."""
    theta = _theta(layout, vectors, shares, center)
    return find_frame(layout.manifold, vectors, shares, pole=theta, roles=layout.roles)


def _theta(layout: Layout, vectors: Floats, shares: Floats, center: Center) -> Floats:
    manifold = layout.manifold
    if not isinstance(center, str):
        return center
    if center == "median" and manifold.dim == 1:
        return _image_of_median(manifold, vectors, shares)
    if center == "mode":
        return _mode(manifold, vectors, shares)
    return np.concatenate(
        [
            _axis(factor, vectors[:, s], shares)
            if role == "equator"
            else factor.mean(vectors[:, s], shares)
            for role, factor, s in zip(layout.roles, manifold.factors, manifold.slices, strict=True)
        ]
    )


def _image_of_median(manifold: Manifold, vectors: Floats, shares: Floats) -> Floats:
    """Return F(m) for the circle's median m: the mean of the angles, cut open opposite m.

    An optimal map of the circle moves mass by zero on average, which fixes it.
    """
    frame = find_frame(manifold, vectors, shares)
    median = frame.invert(manifold.factors[0].median(frame.apply(vectors), shares))
    # Rows just opposite the median lie half on each side of the cut.
    inside = manifold.distance(median, vectors) < np.pi - 1e-9
    return manifold.exp(median, shares[inside] @ manifold.log(median, vectors[inside]))


def _axis(factor: Factor, vectors: Floats, shares: Floats) -> Floats:
    """Return the eigenvector of the scatter matrix whose eigenvalue stands furthest apart.

    For axes it is that of the least eigenvalue: the normal of their girdle, whole or partial.
    """
    values, axes = np.linalg.eigh((vectors.T * shares) @ vectors)
    least = factor.signless or values[1] - values[0] >= values[-1] - values[-2]
    axis = axes[:, 0] if least else axes[:, -1]
    return axis if shares @ (vectors @ axis) ** 3 >= 0 else -axis


def _mode(manifold: Manifold, vectors: Floats, shares: Floats) -> Floats:
    """Find the smallest ball that holds a share n^(-1/3) of the mass, and climb from there."""
    frame = find_frame(manifold, vectors, shares)
    points = frame.apply(vectors)
    cells, masses = _coarsen(manifold, points, shares, 512)
    costs = manifold.cost_matrix(cells, cells)
    order = np.argsort(costs, axis=1)
    enough = (masses[order].cumsum(axis=1) >= (shares @ shares) ** (1 / 3) / 2).argmax(axis=1)
    reach = np.take_along_axis(costs, order, axis=1)[np.arange(len(cells)), enough]
    best = np.lexsort((-masses, reach.round(14)))[0]
    mode = cells[best]
    for _ in range(20):
        pull = shares * np.exp(-manifold.cost(mode, points) / max(reach[best], 1e-18))
        if pull.any():
            mode = manifold.normalize(pull / pull.sum() @ manifold.aligned(points, mode))
    return frame.invert(mode)


def _step_one(layout: Layout, frame: Frame, points: Floats, shares: Floats) -> Frame:
    """Turn the frame from θ to F(θ), read off a coarse transport to evenly spread points."""
    manifold = layout.manifold
    count = 2 ** round(np.log2(max(4 * len(points) ** 0.5, 64)))
    cells, masses = _coarsen(manifold, manifold.bounded(points), shares, count)
    lattice = manifold.lattice(count)
    rows, columns, mass = plan_onto(manifold, cells, masses, lattice)
    images = group_means(rows, mass, manifold.aligned(lattice[columns], cells[rows]))
    theta = layout.pole
    distances, nearest, radius = Nearby(manifold.embed(cells)).around(
        manifold.embed(theta[None]), _NEIGHBOURS * (manifold.dim + 1)
    )
    pull = (masses[nearest] * taper(distances, radius))[0]
    # Where the images cancel, as those of a single point do, θ itself remains.
    image = manifold.normalize(pull @ images[nearest[0]] / pull.sum() + theta / count)
    turned = np.equal(layout.roles, "pole")[manifold.column_factors]
    return frame.turned_to(manifold, np.where(turned, image, theta))


def _coarsen(
    manifold: Manifold, points: Floats, shares: Floats, count: int
) -> tuple[Floats, Floats]:
    """Replace the points by the centroids and masses of `count` cells of a k-d tree."""
    if len(points) <= count:
        return points, shares
    cells = tree_cells(points, count)
    return manifold.centroids(cells, shares, points), group_sums(cells, shares)
