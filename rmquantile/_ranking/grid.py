"""The structured grid of §3.2: rings crossed by rays, and n₀ points on the central set."""

from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any

import numpy as np

from .._base import Floats, Ints, check_count, kronecker
from .layout import Layout

MIN_POINTS = 3


@dataclass(frozen=True, eq=False)
class Grid:
    """n = n₀ + n_rings · n_rays points in standard position: the centre, then ring by ring."""

    layout: Layout
    n_rings: int
    n_rays: int
    vectors: Floats

    def __len__(self) -> int:
        return len(self.vectors)

    @property
    def n_center(self) -> int:
        """The number n₀ of points on the central set."""
        return len(self) - self.n_rings * self.n_rays

    @cached_property
    def ranks(self) -> Ints:
        """Each point's ring, from 1 to n_rings, or 0 at the centre."""
        return np.repeat(
            np.arange(self.n_rings + 1), [self.n_center] + [self.n_rays] * self.n_rings
        )

    @cached_property
    def levels(self) -> Floats:
        """The uniform mass inside each point's ring: rank / (n_rings + 1)."""
        return self.ranks / (self.n_rings + 1)

    @cached_property
    def signs(self) -> Floats:
        """The unit direction of each point's ray, as wide as `vectors`; 0 at the centre."""
        rays = self.layout.signs(self.vectors[-self.n_rays :])
        center = np.zeros((self.n_center, rays.shape[1]))
        return np.vstack([center, np.tile(rays, (self.n_rings, 1))])


def make_grid(layout: Layout, n: int, n_rings: Any = None, n_rays: Any = None) -> Grid:
    """Return the grid of `n` points; counts that are not given are chosen to suit `n`."""
    build = _remembered if n <= 10_000 else _build
    return build(layout, n, *grid_shape(layout, n, n_rings, n_rays))


def grid_shape(layout: Layout, n: int, n_rings: Any = None, n_rays: Any = None) -> tuple[int, int]:
    """Return (n_rings, n_rays), which leave few points over for caps, and a curve for strips."""
    rings = None if n_rings is None else check_count(n_rings, "n_rings", 1, n // 2)
    rays = None if n_rays is None else check_count(n_rays, "n_rays", 2, n)
    if rings and rays:
        if not 0 <= n - rings * rays <= max(rings, rays):
            raise ValueError(
                f"n_rings × n_rays must be the {n:,} points of the grid, less a few for its "
                f"centre, but it is {rings * rays:,}. Give only one of the two, and the other fits."
            )
        return rings, rays

    dim = layout.manifold.dim
    if dim == 1 and not rings:
        rays = rays or 2
    # These make cells about as long as they are wide. Past three dimensions that would leave too
    # few rings to tell levels apart.
    ideal = (n / (10 if layout.median_dim else 2.5)) ** 0.5 if dim <= 2 else n ** (1 / 3)
    ideal = rings or (n / rays if rays else max(ideal, 1))
    # Footnote 8: the central set is filled as densely as the space, but no more than a contour.
    central = int(min(n ** (layout.median_dim / dim), n / (2 * ideal + 1)))
    outer = n - (central if layout.median_dim else 0)
    if rays:
        return max(outer // rays, 1), rays
    if not rings:
        near = range(max(round(0.85 * ideal), 1), round(1.2 * ideal) + 1)
        rings = min(near, key=lambda count: (max(outer % count, 1), abs(count - ideal)))
    rays = max(outer // rings, 2)
    # The two sides of a strip, or of a circle, get equally many rays.
    two_sided = layout.median_dim == dim - 1
    return rings, rays - rays % 2 if two_sided else rays


def _build(layout: Layout, n: int, n_rings: int, n_rays: int) -> Grid:
    n_center = n - n_rings * n_rays
    rays = np.tile(_rays(layout, n_rays), (n_rings, 1))
    levels = np.repeat(np.arange(1, n_rings + 1) / (n_rings + 1), n_rays)
    vectors = np.vstack([_central_points(layout, n_center), layout.slide(rays, levels)])
    vectors.flags.writeable = False
    return Grid(layout, n_rings, n_rays, vectors)


_remembered = lru_cache(maxsize=32)(_build)


def _rays(layout: Layout, count: int) -> Floats:
    """Return one point on each ray. In two dimensions they are equispaced along a contour.

    A contour has a face for each constrained factor, on which that factor's τ_j is the largest.
    The first coordinate of an evenly spread set runs through all the faces on one side and then
    on the other, and what is left of it is the first coordinate within the face.
    """
    manifold, faces = layout.manifold, layout.constrained
    cube = kronecker(count, max(manifold.dim - 1, 1))
    turns, along = np.divmod(cube[:, 0] * 2 * len(faces), 1)
    sides, numbers = np.divmod(turns.astype(int), len(faces))
    # Neighbouring faces run in opposite senses, as the sides of a square do.
    reverse = (sides + numbers) % 2 == 1
    firsts = np.cumsum([0, *manifold.dims])
    rays = np.empty((count, manifold.dim))
    for number, k in enumerate(faces):
        rows = numbers == number
        if manifold.factors[k].has_sides(layout.roles[k]):
            edge, cube[rows, 0] = 1 - sides[rows], np.where(reverse, 1 - along, along)[rows]
        else:
            edge, cube[rows, 0] = 1, (sides + along)[rows] / 2
        rays[rows] = np.insert(cube[rows, : manifold.dim - 1], firsts[k], edge, axis=1)
    # Halving every τ_j keeps the ray, and stays clear of the antipodes, where rays meet.
    for k in faces:
        factor, role, first = manifold.factors[k], layout.roles[k], rays[:, firsts[k]]
        center = factor.cube_center(role)
        outwards = first - 0.5 if factor.has_sides(role) else (1 - 2 * center) * first
        rays[:, firsts[k]] = center + outwards / 2
    return manifold.from_unit_cube(rays)


def _central_points(layout: Layout, count: int) -> Floats:
    """Spread points over M₀; in order along it, if it is a curve."""
    manifold = layout.manifold
    coordinates = iter(kronecker(count, max(layout.median_dim, 1)).T)
    points = np.tile(layout.pole, (count, 1))
    for role, factor, s in zip(layout.roles, manifold.factors, manifold.slices, strict=True):
        if role != "pole":
            cube = np.column_stack(
                [next(coordinates) for _ in range(factor.dim - (role != "free"))]
            )
            on = factor.from_unit_cube if role == "free" else factor.equator
            points[:, s] = on(cube)
    return points
