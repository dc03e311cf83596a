"""Ways to lay spaces of one and two dimensions out on the page, and the choice of one."""

from typing import Any

import numpy as np

from ..._base import as_numbers, check_choice
from ..._geometry import Angle, DecInc, Kind, LatLon, Manifold, Points, check_points, frechet_mean
from .axial import Hemisphere
from .coordinates import angle_chart, coordinate_axes
from .dial import Dial
from .polar import Polar, starts_at_zero
from .rail import Rail, Ruler
from .ring import Ring
from .sphere import Azimuthal, Mollweide, Net
from .square import Square, cut_at_seams
from .view import View

__all__ = [
    "Dial",
    "Mollweide",
    "Net",
    "Polar",
    "Rail",
    "Ring",
    "Ruler",
    "Square",
    "View",
    "angle_chart",
    "choose_view",
    "coordinate_axes",
    "cut_at_seams",
    "read_center",
    "views_of",
]

_DIALS = "polar", "compass", "clock"
_VIEWS: dict[tuple[Kind, ...], tuple[str, ...]] = {
    (Kind.CIRCLE,): _DIALS,
    (Kind.LINE,): ("line",),
    (Kind.CIRCLE, Kind.CIRCLE): ("square", "ring", "matrix"),
    (Kind.CIRCLE, Kind.LINE): (*_DIALS, "square", "matrix"),
    (Kind.LINE, Kind.LINE): ("square", "matrix"),
    (Kind.SPHERE,): ("globe", "disc", "mollweide", "net", "matrix"),
    (Kind.PROJECTIVE,): ("net", "disc", "globe", "matrix"),
}

# Data within this many degrees of the centre get a globe that is zoomed in on them.
_ZOOM_BELOW = 35


def views_of(manifold: Manifold) -> tuple[str, ...]:
    """Return the names of a space's views."""
    if manifold.dim > 2:
        return ("matrix",)
    return _VIEWS[tuple(sorted(factor.kind for factor in manifold.factors))]


def choose_view(
    data: Points,
    view: str | None = None,
    center: Any = None,
    radius: Any = None,
    median: Points | None = None,
) -> View:
    """Return the named view of complete rows, or the one that suits them and hides none.

    `median` is what ``center="median"`` stands for, by default the Fréchet mean.
    """
    views = views_of(data.manifold)
    if view is not None:
        check_choice(view, f"On {data.manifold}, view", views)
    chosen = read_center(center, data, median)
    if radius is not None and ("globe" not in views or view == "mollweide"):
        raise ValueError('radius is for the views "globe", "disc" and "net" of the sphere.')
    if "globe" in views:
        shown = _sphere_view(data, view, chosen, radius, median)
        shown.fitted = view is None and radius is None and shown.back is None
        return shown
    if "line" in views:
        return Ruler(data)
    if views == _DIALS:
        return Dial(data, view or _dial_for(data))
    if view in _DIALS or (view is None and "polar" in views and starts_at_zero(data)):
        return Polar(data, view or _dial_for(data))
    if view == "ring":
        return Ring(data, _middle(data, median) if chosen is None else chosen)
    return Square(data, chosen)


def _dial_for(data: Points) -> str:
    angle = next((chart for chart in data.charts if isinstance(chart, Angle)), None)
    if angle is None:
        return "polar"
    if angle.dial:
        return "compass" if angle.dial == "compass" else "clock"
    return "clock" if angle.units in ("hours", "") and angle.zero is None else "polar"


def _sphere_view(
    data: Points, view: str | None, chosen: Points | None, radius: Any, median: Points | None
) -> View:
    chart, axial = data.charts[0], data.manifold.factors[0].signless
    facing = _middle(data, median) if chosen is None else chosen
    reach = np.degrees(data.manifold.distance(data.vectors, facing.vectors).max(initial=0))
    if view is None:
        belt = median is not None and len(median) > 2
        is_map = radius is None and not axial and (belt or isinstance(chart, LatLon))
        near = reach < (_ZOOM_BELOW if axial else 90)
        whole = "mollweide" if is_map else "disc"
        view = "net" if isinstance(chart, DecInc) else "globe" if near else whole
    if view == "mollweide":
        return Mollweide(data, None if chosen is None else chosen.vectors[0])
    widest = 180 if view == "disc" and not axial else 90
    if radius is not None:
        radius = as_numbers(radius, "radius")
        if radius.size != 1 or not 0 < radius.item() <= widest:
            raise ValueError(f"radius must be one angle in degrees, above 0 and at most {widest}.")
        radius = radius.item()
    elif view == "globe" and 1e-6 < reach < _ZOOM_BELOW:
        radius = 1.3 * reach
    shown = (
        Net(data, radius or widest)
        if view == "net"
        else Azimuthal(data, facing.vectors[0], radius or widest, equal_area=view == "disc")
    )
    return Hemisphere(data.manifold, shown) if axial else shown


def read_center(center: Any, data: Points, median: Points | None = None) -> Points | None:
    """Return the point that the `center` argument stands for, if any."""
    if center is None:
        return None
    if isinstance(center, str):
        check_choice(center, "center, if not one point,", ("median",))
        return _middle(data, median)
    if len(check_points(center, "center", data.manifold)) != 1 or center.missing.any():
        raise ValueError('center must be "median" or one complete point.')
    return center


def _middle(data: Points, median: Points | None) -> Points:
    points = data if median is None else median
    if median is not None and len(median) > 2 and data.manifold == Manifold([2]):
        # A belt has no middle, so the eye goes above its point that is nearest the data's mean.
        nearest = median.vectors[np.argmax(median.vectors @ data.vectors.sum(axis=0))]
        return data.with_vectors(data.manifold.normalize(nearest + np.array([0, 0, 0.4])))
    return data.with_vectors(frechet_mean(data.manifold, points.vectors))
