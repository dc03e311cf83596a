"""Colours that readers with any common colour blindness can tell apart."""

import re
from collections.abc import Mapping
from itertools import cycle, islice
from typing import Any

import numpy as np

from .._base import Floats, index_of

INK = "#222222"
PAPER = "#ffffff"
DATA = "#6e6e6e"
GUIDE = "#cfcfcf"

#: Seven colours of Okabe and Ito's palette. Groups differ in their symbols too.
GROUPS = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#000000")
SYMBOLS = ("circle", "triangle", "square", "diamond", "wedge")

# Lightness rises all along, so the order survives in grey.
_RAMP = ("#1b1a7a", "#7a1fa2", "#cc4778", "#f5a02e")
_HEX = re.compile("#[0-9a-f]{6}([0-9a-f]{2})?", re.IGNORECASE)


def read_colors(colors: Any) -> list[str] | None:
    """Turn one matplotlib colour, or several, into "#rrggbb", or "#rrggbbaa" if not opaque."""
    if colors is None:
        return None
    if isinstance(colors, Mapping):
        raise TypeError("Colours are matched by name only to groups. Give one colour, or a list.")
    listed = [colors] if isinstance(colors, str) else list(colors)
    # R sends these, and has no matplotlib.
    if all(isinstance(c, str) and _HEX.fullmatch(c) for c in listed):
        return [c.lower() if c[7:].lower() != "ff" else c[:7].lower() for c in listed]
    from matplotlib.colors import to_rgba_array

    try:
        table = to_rgba_array(colors if isinstance(colors, np.ndarray | tuple) else listed)
    except ValueError as error:
        raise ValueError(f"{error} To colour rows by a label, pass it as groups=.") from None
    digits = np.round(255 * table).astype(np.uint8).tobytes().hex(" ", 4)
    return ["#" + color.removesuffix("ff") for color in digits.split()]


def group_colors(colors: Any, labels: list[Any]) -> list[str]:
    """Return a colour for each group: the usual ones, or those given in order or by name."""
    index = index_of(colors)
    if isinstance(colors, Mapping) or (index is not None and set(labels) <= set(index)):
        named = {str(name): color for name, color in colors.items()}
        if lacking := [str(label) for label in labels if str(label) not in named]:
            raise ValueError(
                f"colors has names, and none is that of the group {lacking[0]!r}. Name a colour "
                "for each group, or give them in order without names."
            )
        colors = [named[str(label)] for label in labels]
    palette = read_colors(colors)
    if palette is not None and len(palette) not in (1, len(labels)):
        each = f", or one for each of {len(labels)} groups" if labels[1:] else ""
        raise ValueError(f"With centres or regions, give one colour{each}.")
    return list(islice(cycle(palette or GROUPS), len(labels)))


def ramp(count: int) -> list[str]:
    """Return colours for ordered things, from dark to light."""
    anchors = np.array([to_rgb(color) for color in _RAMP])
    steps = np.linspace(0, len(anchors) - 1, count) if count != 1 else np.array([1.0])
    channels = [np.interp(steps, np.arange(len(anchors)), channel) for channel in anchors.T]
    return [_to_hex(rgb) for rgb in np.column_stack(channels)]


def tint(color: str, strength: float) -> str:
    """Return a colour thinned with white, and as opaque as before."""
    return _to_hex(1 - strength * (1 - to_rgb(color))) + color[7:]


def to_rgb(color: str) -> Floats:
    """Turn "#rrggbb" into three numbers from 0 to 1."""
    return np.array(list(bytes.fromhex(color[1:7]))) / 255


def _to_hex(rgb: Floats) -> str:
    return "#" + bytes(np.round(255 * rgb).astype(np.uint8)).hex()
