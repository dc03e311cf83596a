"""Plots. Views and scenes are plain geometry; matplotlib is imported when one is painted."""

from . import points as points
from . import regression as regression
from . import results as results
from .api import plot
from .axis import Axis
from .figures import entries, grid_of
from .groups import NO_LABEL
from .regions import FILL_STRENGTH
from .scene import Mark, Scene
from .sheet import Sheet
from .views import choose_view

__all__ = [
    "FILL_STRENGTH",
    "NO_LABEL",
    "Axis",
    "Mark",
    "Scene",
    "Sheet",
    "choose_view",
    "entries",
    "grid_of",
    "plot",
    "points",
    "regression",
    "results",
]
