"""Colours that readers with any common colour blindness can tell apart."""

import re
from typing import Any

import numpy as np

from .._base import Floats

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
    listed = [colors] if isinstance(colors, str) else list(colors)
    # R sends these, and has no matplotlib.
    if all(isinstance(c, str) and _HEX.fullmatch(c) for c in listed):
        return [c.lower() if c[7:].lower() != "ff" else c[:7].lower() for c in listed]
    from matplotlib.colors import to_rgba_array

    try:
        table = to_rgba_array(colors if isinstance(colors, np.ndarray | tuple) else listed)
    except ValueError as error:
        raise ValueError(f"{error} To colour rows by a label, pass it as groups=.") from None
    return [
        "#" + (row if row[3] < 255 else row[:3]).tobytes().hex()
        for row in np.round(255 * table).astype(np.uint8)
    ]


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
