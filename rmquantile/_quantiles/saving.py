"""The entries of saved quantiles, which fix their ranks and signs."""

from typing import Any

import numpy as np

from .._base import Floats, Ints, effective_size
from .._geometry import Manifold, Points
from .._ranking import Frame, Grid, Layout, Ranking, read_center
from .._regions import fitted_rows, read_sample, relative_weights
from .._storage import Archive
from .._transport import Plan
from .fit import Fit


def fit_entries(fit: Fit, dealt: Ints | None) -> tuple[dict[str, Any], dict[str, Any]]:
    """Return the header and the arrays of a fit."""
    header = {
        "roles": fit.layout.regions,
        "center": np.asarray(fit.center).tolist(),
        "n_rings": fit.grid.n_rings,
        "n_rays": fit.grid.n_rays,
    }
    ranking = fit.ranking
    arrays: dict[str, Any] = {
        "frame": ranking.frame.axes,
        "points": ranking.points,
        "distinct": ranking.inverse,
        "grid": fit.grid.vectors,
    }
    if fit.manifold.real_columns.size:
        arrays |= {"origin": ranking.frame.origin, "scale": ranking.frame.scale}
    return header, arrays | (ranking.plan._asdict() if dealt is None else {"dealt": dealt})


def read_fit(archive: Archive) -> tuple[Fit, Points, Floats | None, Ints | None]:
    """Return the fit, the data, their weights, and each row's own grid point if it has one."""
    (data, weights), header = read_sample(archive), archive.header
    vectors, masses = data.vectors[fitted_rows(data, weights)], relative_weights(data, weights)
    n = len(vectors)
    layout = Layout.of(data.manifold, header["roles"])
    grid = _read_grid(archive, layout.in_order()[0], n)
    frame = _read_frame(archive, grid.layout.manifold)
    points = archive.vectors("points", grid.layout.manifold)
    distinct = archive.indices("distinct", n, len(points))
    archive.require(len(np.unique(distinct)) == len(points), "distinct")
    placed = grid.layout.manifold.aligned(frame.apply(vectors), points[distinct])
    archive.require(np.allclose(points[distinct], placed), "points")
    dealt = None
    if masses is None:
        dealt = archive.indices("dealt", n, n)
        archive.require(len(np.unique(dealt)) == n, "dealt")
        plan = whole_plan(distinct, dealt)
    else:
        plan = _read_plan(archive, np.bincount(distinct, masses) / masses.sum(), n)
    center = read_center(header["center"], data.manifold)
    size = n if masses is None else effective_size(masses)
    ranking = Ranking(frame, points, distinct, plan)
    return Fit(layout, center, grid, ranking, size, data), data, weights, dealt


def whole_plan(distinct: Ints, dealt: Ints) -> Plan:
    """Return the plan that sends each row, whole, from its distinct point to its grid point."""
    n = len(dealt)
    rows = np.empty_like(distinct)
    rows[dealt] = distinct
    return Plan(rows, np.arange(n), np.full(n, 1 / n))


def _read_frame(archive: Archive, manifold: Manifold) -> Frame:
    width = manifold.width
    axes = archive.floats("frame", width, width)
    archive.require(abs(axes).max() < 2 and np.allclose(axes @ axes.T, np.eye(width)), "frame")
    if not manifold.real_columns.size:
        return Frame(axes, manifold)
    origin, scale = archive.floats("origin", width), archive.floats("scale", width)
    archive.require(scale.min() > 0, "scale")
    return Frame(axes, manifold, origin, scale)


def _read_grid(archive: Archive, layout: Layout, n: int) -> Grid:
    rings, rays = archive.header["n_rings"], archive.header["n_rays"]
    whole = type(rings) is type(rays) is int
    archive.require(whole and rings > 0 and rays > 1 and rings * rays <= n, "the grid's shape")
    grid = Grid(layout, rings, rays, archive.vectors("grid", layout.manifold, n))
    archive.require(np.allclose(layout.level(grid.vectors), grid.levels, atol=1e-6), "grid")
    return grid


def _read_plan(archive: Archive, shares: Floats, n: int) -> Plan:
    mass = archive.floats("mass", None)
    rows = archive.indices("rows", len(mass), len(shares))
    columns = archive.indices("columns", len(mass), n)
    sent, taken = np.bincount(rows, mass, len(shares)), np.bincount(columns, mass, n)
    archive.require(mass.min() > 0 and sent.min() > 0, "mass")
    archive.require(np.allclose(sent, shares) and np.allclose(n * taken, 1), "mass")
    return Plan(rows, columns, mass)
