"""The sphere on the page: a globe, an equal-area disc, the Mollweide map and the geologists' net.

Latitude is measured from the plane of the first two axes, and longitude from the first axis.
"""

from dataclasses import replace

import numpy as np

from ..._base import Bools, Floats
from ..._geometry import DecInc, LatLon, Manifold, Points, StrikeDip
from ..axis import Axis, number
from ..colors import GUIDE
from ..scene import Layer, Mark, Scene, joined, text
from .coordinates import degrees
from .square import cut_at_seams
from .view import View, along_geodesics, circle, unframed

_LABEL_GAP = 0.25


class _SphereView(View):
    manifold = Manifold((2,))

    def __init__(self, like: Points) -> None:
        self._chart = like.charts[0]

    def _titles(self) -> tuple[str, ...]:
        """Return the names of the longitude and the latitude, if the data had any."""
        chart = self._chart
        return tuple(chart.names[k] for k in chart.order[::-1]) if isinstance(chart, LatLon) else ()

    def _caption(self) -> str:
        names = ", ".join(self._chart.names) if self._titles() else ""
        return f"poles to planes ({names})" if isinstance(self._chart, StrikeDip) else names

    def _latitude(self, lat: float) -> str:
        if isinstance(self._chart, StrikeDip):
            return f"dip {number(90 - abs(lat))}°"
        if isinstance(self._chart, DecInc):
            return f"I {number(lat)}°"
        return f"{number(abs(lat))}°{'S' if lat < 0 else 'N'}"

    def _longitude(self, lon: float) -> str:
        signed = getattr(self._chart, "signed", True)
        lon = round((lon + 180) % 360 - 180 if signed else lon % 360, 9)
        if isinstance(self._chart, DecInc):
            return f"D {number(lon)}°"
        return f"{number(abs(lon))}°" + ("" if lon == -180 else "W" if lon < 0 else "E")

    def _with_guides(self, scene: Scene, guides: list[Floats]) -> Scene:
        scene.marks += [
            Mark("lines", joined(guides), Layer.GUIDE, GUIDE, 0.5),
            Mark("lines", self.outline(), Layer.CURVE, size=0.8),
        ]
        return scene


class Azimuthal(_SphereView):
    """The cap of some radius in degrees about a centre, as the unit disc, with north up.

    It is seen from far away, as a globe is, or else by Lambert's equal-area projection.
    """

    def __init__(self, like: Points, center: Floats, radius: float, equal_area: bool) -> None:
        super().__init__(like)
        self._lon, self._lat = to_lon_lat(center[None])[0]
        east = from_lon_lat(self._lon + 90, 0)[0]
        self._axes = np.array([east, np.cross(center, east), center])
        # The antipode has no one place, so the edge stays just short of it.
        self._radius, self._equal_area = np.radians(min(radius, 179.0)), equal_area

    def visible(self, vectors: Floats) -> Bools:
        return self.manifold.distance(vectors, self._axes[2]) <= self._radius + 1e-12

    def project(self, vectors: Floats) -> Floats:
        local = vectors @ self._axes.T
        if not self._equal_area:
            return local[:, :2] / np.sin(self._radius)
        half_cosines = np.sqrt(np.maximum(1 + local[:, 2:], 1e-30) / 2)
        return local[:, :2] / (2 * half_cosines * np.sin(self._radius / 2))

    def unproject(self, xy: Floats) -> Floats:
        lengths = np.linalg.norm(xy, axis=1, keepdims=True)
        fold = 2 if self._equal_area else 1
        angles = fold * np.arcsin(np.minimum(lengths, 1) * np.sin(self._radius / fold))
        across = np.sin(angles) * xy / np.maximum(lengths, 1e-300)
        return np.hstack([across, np.cos(angles)]) @ self._axes

    def outline(self) -> Floats:
        return circle()

    def scene(self) -> Scene:
        radius = np.degrees(self._radius)
        south, north = max(self._lat - radius, -90), min(self._lat + radius, 90)
        polar = abs(self._lat) + radius >= 90
        sine = 1 if polar else np.sin(self._radius) / np.cos(np.radians(self._lat))
        reach = 180 if polar else np.degrees(np.arcsin(sine))
        west, east = self._lon - reach, self._lon + reach
        axis = Axis(0, 1, angle=degrees())
        lats = axis.ticks((-radius + self._lat, radius + self._lat), 12 if radius > 90 else 6)
        lats = lats[np.abs(lats) < 90]
        lons = axis.ticks((west, east - 1e-6), 12 if polar and radius <= 90 else 6)
        parallels = [self.lines(from_lon_lat(np.linspace(west, east, 361), lat)) for lat in lats]
        meridians = [self.lines(from_lon_lat(lon, np.linspace(south, north, 61))) for lon in lons]
        scene = unframed(1.3, 1.16, self._caption())
        names = [*map(self._longitude, lons), *map(self._latitude, lats)]
        if radius > 90:
            places = [from_lon_lat(lons, 0), from_lon_lat(self._lon, lats)]
            labels = _inner_labels(self, np.vstack(places), names)
            scene.marks += [replace(mark, layer=Layer.GUIDE) for mark in labels]
        else:
            # Around a pole the rim belongs to the meridians.
            left = None if polar and abs(self._lat) > 90 - radius / 2 else (-1, 0)
            sides = [*[(0, -1)] * len(lons), *[left] * len(lats)]
            scene.marks += _rim_labels(meridians + parallels, names, sides)
        return self._with_guides(scene, [part for line in parallels + meridians for part in line])


class Net(Azimuthal):
    """The equal-area net, from above with north up: the lower hemisphere, and the upper behind."""

    def __init__(self, like: Points, radius: float = 90, down: bool = True) -> None:
        super().__init__(like, np.array([0, 0, 1.0]), radius, equal_area=True)
        self._axes = np.array([[0, 1, 0], [1, 0, 0], [0, 0, 1.0 if down else -1.0]])
        self.mirrored = down
        self.back = (
            Net(like, radius, down=False)
            if down and not like.manifold.factors[0].signless
            else None
        )

    def scene(self) -> Scene:
        radius = np.degrees(self._radius)
        plunges = Axis(0, 1, angle=degrees()).ticks((90 - radius + 1e-6, 90 - 1e-6), 3)
        # A zoomed net must not pass for a whole one, so its rim is named too.
        plunges = np.append(plunges, 90 - radius) if radius < 90 else plunges
        places = self.project(from_lon_lat(135, plunges))
        dips = 90 - plunges if isinstance(self._chart, StrikeDip) else plunges
        rings = [circle() * np.hypot(*place) for place in places]
        compass = circle(36)[:-1, ::-1]
        cross = [np.array([end, -end]) for end in compass[[0, 9]]]
        ticks = [np.array([end, end * (0.975 if k % 9 else 0.95)]) for k, end in enumerate(compass)]
        scene = unframed(1.24, 1.16, self._caption())
        scene.marks += [
            Mark("lines", joined(ticks), Layer.CURVE, size=0.6),
            text(1.03 * compass[::9], ["N", "90°", "180°", "270°"], compass[::9]),
            text(places, [f"{dip:.4g}°" for dip in dips], 0 * places, 7),
        ]
        return self._with_guides(scene, rings + cross)


class Mollweide(_SphereView):
    """Mollweide's equal-area map of the whole sphere, about a central meridian."""

    def __init__(self, like: Points, center: Floats | None = None) -> None:
        super().__init__(like)
        chart = degrees(signed=getattr(self._chart, "signed", True))
        self._lons = Axis.around(chart, None if center is None else to_lon_lat(center[None])[0, 0])
        self._middle = self._lons.low + 180

    def project(self, vectors: Floats) -> Floats:
        return self._flatten(self._lon_lat(vectors))

    def unproject(self, xy: Floats) -> Floats:
        theta = np.arcsin(xy[:, 1].clip(-1, 1))
        lat = np.degrees(np.arcsin(((2 * theta + np.sin(2 * theta)) / np.pi).clip(-1, 1)))
        return from_lon_lat(self._middle + 90 * (xy[:, 0] / np.cos(theta)).clip(-2, 2), lat)

    def lines(self, curve: Floats) -> list[Floats]:
        lon_lat = self._lon_lat(along_geodesics(self.manifold, curve))
        return [self._flatten(part) for part in cut_at_seams(lon_lat, self._lons, Axis(-90, 90))]

    def outline(self) -> Floats:
        return circle() * (2, 1)

    def scene(self) -> Scene:
        def line(lon: Floats | float, lat: Floats | float) -> Floats:
            return self._flatten(np.column_stack(np.broadcast_arrays(lon, lat)))

        lats, lons = np.arange(-60.0, 61, 30), self._lons.ticks()
        lons = lons[np.abs(lons - self._middle) < 170]
        guides = [line(np.array([self._lons.low, self._lons.high]), lat) for lat in lats]
        guides += [line(lon, 90 * np.sin(np.linspace(-np.pi, np.pi, 181) / 2)) for lon in lons]
        left = line(self._lons.low, lats)
        scene = unframed(2.3, 1.08, *self._titles())
        scene.marks += [
            text(left * 1.02, [*map(self._latitude, lats)], np.sign(left), 7.5),
            text(
                line(lons, -1.5), [*map(self._longitude, lons)], np.tile((0, -1), (len(lons), 1)), 7
            ),
        ]
        return self._with_guides(scene, guides)

    def _lon_lat(self, vectors: Floats) -> Floats:
        lon, lat = to_lon_lat(vectors).T
        return np.column_stack([self._lons.place(lon), lat])

    def _flatten(self, lon_lat: Floats) -> Floats:
        # Mollweide's angle solves 2θ + sin 2θ = π sin(lat); here it is read from a fine table.
        table = np.linspace(-np.pi / 2, np.pi / 2, 4001)
        lats = np.degrees(np.arcsin(((2 * table + np.sin(2 * table)) / np.pi).clip(-1, 1)))
        theta = np.interp(lon_lat[:, 1], lats, table)
        return np.column_stack([(lon_lat[:, 0] - self._middle) / 90 * np.cos(theta), np.sin(theta)])


def from_lon_lat(lon: Floats | float, lat: Floats | float) -> Floats:
    """Turn degrees into rows of unit vectors."""
    a, b = np.radians(np.broadcast_arrays(lon, lat))
    return np.column_stack([np.cos(b) * np.cos(a), np.cos(b) * np.sin(a), np.sin(b)])


def to_lon_lat(vectors: Floats) -> Floats:
    """Turn unit vectors into degrees."""
    x, y, z = vectors.T
    return np.degrees(np.column_stack([np.arctan2(y, x), np.arctan2(z, np.hypot(x, y))]))


def _rim_labels(
    lines: list[list[Floats]], names: list[str], sides: list[tuple[int, int] | None]
) -> list[Mark]:
    """Name each line outside the rim, where it leaves nearest its side; or else on the line."""
    outer, inner = [], []
    for pieces, name, side in zip(lines, names, sides, strict=True):
        if not pieces:
            continue
        points = np.vstack(pieces)
        ends = np.vstack([piece[[0, -1]] for piece in pieces])
        ends = ends[np.hypot(*ends.T) > 1 - 1e-6]
        if side and len(ends):
            outer.append((ends[np.argmax(ends @ side)], name))
        else:
            inner.append((points[np.argmax(points @ (0.26, -0.97))], name))
    # The parallels come last, and have the first claim to a place.
    rim, rim_names = _uncrowded(outer[::-1])
    places, inner_names = _uncrowded([pair for pair in inner if np.hypot(*pair[0]) < 0.93])
    return [text(1.03 * rim, rim_names, rim, 7.5), text(places, inner_names, 0 * places, 7)]


def _inner_labels(view: View, vectors: Floats, names: list[str]) -> list[Mark]:
    pairs = zip(view.project(vectors), names, strict=True)
    places, kept = _uncrowded([pair for pair in pairs if np.hypot(*pair[0]) < 0.93])
    return [text(places, kept, 0 * places, 7)]


def _uncrowded(labels: list[tuple[Floats, str]]) -> tuple[Floats, list[str]]:
    """Drop each label that would touch an earlier one."""
    places = np.empty((0, 2))
    names: list[str] = []
    for place, name in labels:
        if np.all(np.hypot(*((places - place) * (0.7, 1.2)).T) > _LABEL_GAP):
            places, names = np.vstack([places, place]), [*names, name]
    return places, names
