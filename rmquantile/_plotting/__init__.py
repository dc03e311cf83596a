"""Plots. Views and scenes are plain geometry; matplotlib is imported when one is painted."""

from . import regression as regression
from . import results as results
from .api import plot
from .axis import Axis
from .figures import entries
from .scene import Mark, Scene
from .sheet import Sheet

__all__ = ["Axis", "Mark", "Scene", "Sheet", "entries", "plot", "regression", "results"]
