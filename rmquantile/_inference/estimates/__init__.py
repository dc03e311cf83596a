"""Estimates with their uncertainty: centres, effects, and the table that describes a sample."""

from .center import Center, center
from .description import MAX_GROUPS, describe

__all__ = ["MAX_GROUPS", "Center", "center", "describe"]
