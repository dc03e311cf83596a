"""The multiscale sparse solver. Importing it loads Numba."""

from .entry import solve_sparse

__all__ = ["solve_sparse"]
