"""Nested regions as a level function on a space."""

from .conformal import Conformal

__all__ = ["Conformal"]
