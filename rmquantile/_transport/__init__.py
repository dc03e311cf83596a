"""Exact optimal transport on products of factors."""

from .api import transport
from .plans import Plan
from .result import Transport
from .solve import solve

__all__ = ["Plan", "Transport", "solve", "transport"]
