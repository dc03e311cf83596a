"""What every view does: place points, and cut curves and regions to what can be seen."""

from abc import ABC, abstractmethod

import numpy as np

from ..._base import Bools, Floats
from ..._geometry import Manifold
from ..axis import Axis
from ..scene import Scene

_STEP = np.radians(0.5)
# These find where a step leaves the picture to within 10⁻⁷ of it.
_ROUNDS, _SECTIONS = 4, 64


class View(ABC):
    """A way to lay a space out on the page. Its methods take `Points.vectors`."""

    manifold: Manifold
    #: A second sheet, laid over this one, for what this one hides.
    back: "View | None" = None
    #: Whether left and right are exchanged, as on a sphere seen from inside.
    mirrored = False
    #: Whether it was chosen by default, to hide none of the first plot's rows.
    fitted = False

    @abstractmethod
    def project(self, vectors: Floats) -> Floats:
        """Return each point's place on the page, whether or not it is visible."""

    @abstractmethod
    def unproject(self, xy: Floats) -> Floats:
        """Return the point seen at each place; off the picture, a point on its edge."""

    @abstractmethod
    def outline(self) -> Floats:
        """Return the edge of the picture, anticlockwise."""

    @abstractmethod
    def scene(self) -> Scene:
        """Return the empty picture, with its guide lines and their labels."""

    def visible(self, vectors: Floats) -> Bools:
        """Return which points can be seen."""
        return np.ones(len(vectors), dtype=bool)

    def copies(self, xy: Floats) -> list[Floats]:
        """Return the places that show the same points: both ends, for axes in the plane."""
        return [xy]

    def lines(self, curve: Floats) -> list[Floats]:
        """Join the points by geodesics, and return the visible pieces."""
        curve = along_geodesics(self.manifold, curve)
        seen = self.visible(curve)
        changes = np.flatnonzero(seen[1:] != seen[:-1])
        inner, outer = curve[changes + ~seen[changes]], curve[changes + seen[changes]]
        each = np.arange(len(changes))
        for _ in range(_ROUNDS if len(changes) else 0):
            steps = self.manifold.normalize(np.linspace(inner, outer, _SECTIONS + 1))
            shown = self.visible(steps[1:-1].reshape(-1, curve.shape[1])).reshape(-1, len(each))
            last = shown.cumprod(axis=0).sum(axis=0)
            inner, outer = steps[last, each], steps[last + 1, each]
        pieces = split_at(self.project(curve), changes, self.project(inner), self.project(inner))
        return pieces[int(not seen[0]) :: 2]

    def area(self, boundary: list[Floats], holds_middle: bool) -> list[Floats]:
        """Return the rings that enclose the visible part of a region; holes run clockwise.

        The closed curves of `boundary` have the region on their left. `holds_middle` says whether
        the region holds `self.middle()`, which decides when none of them is in sight.
        """
        rings, loose, outline = [], [], self.outline()
        same = 1e-12 * np.ptp(outline, axis=0)
        for curve in boundary:
            pieces = self.lines(curve[::-1] if self.mirrored else curve)
            if pieces and (np.abs(pieces[0][0] - pieces[-1][-1]) <= same).all():
                if len(pieces) == 1:
                    rings.append(pieces.pop())
                else:
                    pieces[0] = np.vstack([pieces.pop(), pieces[0]])
            loose += pieces
        if loose:
            return rings + _close_along(outline, loose)
        only_holes = sum(map(signed_area, rings)) < 0 if rings else holds_middle
        return [*rings, outline] if only_holes else rings

    def middle(self) -> Floats:
        """Return the point in the middle of the picture, as one row."""
        return self.unproject(self.outline()[:-1].mean(axis=0, keepdims=True))


def along_geodesics(manifold: Manifold, curve: Floats) -> Floats:
    """Add points to a curve, until its steps are too short to show as corners."""
    # A real factor is straight on the page, in any unit.
    curved = [factor.compact for factor in manifold.factors]
    lengths = np.linalg.norm(manifold.factor_distances(curve[:-1], curve[1:])[:, curved], axis=1)
    counts = np.maximum(np.ceil(lengths / _STEP), 1).astype(int)
    starts = np.repeat(np.arange(len(counts)), counts)
    fractions = (np.arange(len(starts)) - (counts.cumsum() - counts)[starts]) / counts[starts]
    steps = manifold.log(curve[:-1], curve[1:])[starts] * fractions[:, None]
    return np.vstack([manifold.exp(curve[starts], steps), curve[-1:]])


def split_at(xy: Floats, steps: np.ndarray, ends: Floats, starts: Floats) -> list[Floats]:
    """Break a line within some of its steps, where it stops at `ends` and goes on from `starts`."""
    parts = np.split(xy, steps + 1)
    return [
        np.vstack([starts[max(k - 1, 0) : k], part, ends[k : k + 1]])
        for k, part in enumerate(parts)
    ]


def signed_area(ring: Floats) -> float:
    """Return the area inside a ring, negative if it runs clockwise."""
    x, y = (ring - ring[0]).T
    return float(x @ np.roll(y, -1) - y @ np.roll(x, -1)) / 2


def circle(count: int = 360) -> Floats:
    """Return the unit circle as a closed, anticlockwise line."""
    angles = np.linspace(0, 2 * np.pi, count + 1)
    return np.column_stack([np.cos(angles), np.sin(angles)])


def unframed(width: float, height: float, x_title: str = "", y_title: str = "") -> Scene:
    """Return an empty scene without ticks, at equal scales, with these half-lengths."""
    return Scene(
        Axis(-width, width, x_title), Axis(-height, height, y_title), False, height / width
    )


def _close_along(outline: Floats, pieces: list[Floats]) -> list[Floats]:
    """Lead each piece anticlockwise along the convex outline, to the next piece that starts."""
    corners = outline[:-1]
    middle, extent = corners.mean(axis=0), np.ptp(corners, axis=0)

    def bearing(xy: Floats) -> Floats:
        return np.arctan2(*((xy - middle) / extent).T[::-1])

    around, starts = bearing(corners), bearing(np.array([piece[0] for piece in pieces]))
    rings, unused = [], set(range(len(pieces)))
    while unused:
        k, parts = min(unused), []
        while k in unused:
            unused.remove(k)
            end = bearing(pieces[k][-1])
            gaps, ahead = (starts - end) % (2 * np.pi), (around - end) % (2 * np.pi)
            parts += [pieces[k], corners[np.argsort(ahead)[: np.sum(ahead < gaps.min())]]]
            k = int(gaps.argmin())
        rings.append(np.vstack([*parts, parts[0][:1]]))
    return rings
