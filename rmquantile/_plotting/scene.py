"""A picture as plain numbers and colours, which matplotlib and R both paint."""

from dataclasses import dataclass, field
from enum import IntEnum

import numpy as np

from .._base import Floats, Ints
from .axis import Axis
from .colors import INK

#: One of several panels has room for so many steps between its ticks.
FEW_TICKS = 4
#: In a crowd, up to so many colours take turns, of which the last has this share of the rows.
FEW_COLORS, _LAST_TURN = 8, 1 / 128


class Layer(IntEnum):
    """What covers what."""

    SURFACE = 0
    FILL = 1
    GUIDE = 2
    DATA = 3
    CURVE = 4
    MEDIAN = 5
    TEXT = 6


@dataclass(frozen=True, eq=False)
class Mark:
    """Something to draw in one colour.

    Attributes
    ----------
    kind : {"points", "lines", "area", "text", "image"}
    xy : ndarray
        Two columns. Rows of NaN part the lines, or the closed rings of an area, whose holes run
        clockwise. An image has its lower left and upper right corners here.
    color : str
        "#rrggbb", or "#rrggbbaa", whose opacity then holds instead of `alpha`, or thins an area.
    size : float
        In printer's points: a symbol's diameter, a line's width or a text's height.
    style : str
        "solid", "dashed" or "dotted" for lines, and one of `SYMBOLS`, "star" or "arrow" for points.
        In the legend, a "capped" line stands for an error bar.
    hollow, rim
        Whether symbols are outlines, and a colour for their edge, or for a line, in place of
        `color`.
    label : str
        The entry in the legend, if any. Marks with no rows may have one.
    series : str
        The group or level that the colour stands for, which ggplot2 maps to a scale.
    rows, colors
        For the data: which row each point is, and if all rows have their own colours, each one's
        place in a list of them.
    texts, anchors
        For text: each row's string, and the point of its box that lies at xy, from (0, 0) at the
        lower left to (1, 1).
    pixels : ndarray
        For an image: rows of RGBA values from 0 to 1, bottom row first.
    """

    kind: str
    xy: Floats
    layer: Layer
    color: str = INK
    size: float = 1.0
    style: str = "solid"
    alpha: float = 1.0
    hollow: bool = False
    rim: str = ""
    label: str = ""
    series: str = ""
    rows: Ints | None = None
    colors: tuple[Ints, list[str]] | None = None
    texts: tuple[str, ...] = ()
    anchors: Floats | None = None
    pixels: Floats | None = None

    @property
    def opacity(self) -> float:
        """From 0 to 1."""
        if not self.color[7:]:
            return self.alpha
        return int(self.color[7:], 16) / 255 * (self.alpha if self.kind == "area" else 1)

    @property
    def row_colors(self) -> tuple[Ints, list[str]]:
        """Where rows have their own colours: each point's place in a list of "#rrggbbaa"."""
        assert self.colors is not None
        codes, palette = self.colors
        usual = f"{round(255 * self.alpha):02x}"
        return codes[self.rows], [(color + usual)[:9] for color in palette]


@dataclass(eq=False)
class Scene:
    """One panel: its marks, to be painted in order of layer, between two axes.

    The axes have ticks and a box if `framed`; otherwise they only give limits and titles.
    `aspect` is the panel's height over its width. `key` is the legend, which lies to the "right" of
    the panel, or inside it at the "upper center".
    """

    x: Axis
    y: Axis
    framed: bool
    aspect: float
    marks: list[Mark] = field(default_factory=list)
    title: str = ""
    key: list[Mark] = field(default_factory=list)
    key_title: str = ""
    key_place: str = "right"
    most_ticks: int = 6


def in_turns(rows: Ints, count: int) -> list[Ints]:
    """Split rows into ever shorter turns, so that the last colour covers little of the rest."""
    return np.split(rows, (len(rows) * (1 - np.geomspace(1, _LAST_TURN, count)[1:])).astype(int))


def joined(pieces: list[Floats]) -> Floats:
    """Put lines or rings into one array, with a row of NaN between them."""
    gap = np.full((1, 2), np.nan)
    return np.vstack([gap[:0], *(part for piece in pieces for part in (gap, piece))])[1:]


def text(xy: Floats, texts: list[str], outward: Floats, size: float = 8.5) -> Mark:
    """Return labels that extend from `xy` in the given directions; (0, 0) centres one."""
    reach = np.maximum(np.abs(outward).max(axis=1, keepdims=True, initial=0), 1e-12)
    anchors = 0.5 - 0.5 * np.round(outward / reach)
    return Mark("text", xy, Layer.TEXT, size=size, texts=tuple(texts), anchors=anchors)
