"""Designs: independent rows, pairs and blocks, clusters, and series."""

from .arguments import read_design
from .design import FEWEST, Design

__all__ = ["FEWEST", "Design", "read_design"]
