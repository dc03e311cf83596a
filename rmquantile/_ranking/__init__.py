"""The one map behind quantiles, tests and regression: the frame, the grid and the ranking."""

from .center import Center, centered_frame, check_center, frame_at_center, is_median, read_center
from .frame import Frame, find_frame
from .grid import MIN_POINTS, Grid, grid_shape, make_grid
from .layout import Layout
from .ranking import Ranking, rank
from .scaling import origin_and_scale

__all__ = [
    "MIN_POINTS",
    "Center",
    "Frame",
    "Grid",
    "Layout",
    "Ranking",
    "centered_frame",
    "check_center",
    "find_frame",
    "frame_at_center",
    "grid_shape",
    "is_median",
    "make_grid",
    "origin_and_scale",
    "rank",
    "read_center",
]
