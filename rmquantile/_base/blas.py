"""Keeping linear algebra on one thread.

Our products of matrices are many and small. BLAS's threads wait for each other after every one, so
beside one busy core a call would take thirty times as long.
"""

from collections.abc import Callable
from functools import cache, wraps
from threading import current_thread, main_thread
from typing import Any, ParamSpec, TypeVar

P = ParamSpec("P")
T = TypeVar("T")


def one_blas_thread(function: Callable[P, T]) -> Callable[P, T]:
    """Make a function run with BLAS on one thread, and restore the user's setting afterwards."""

    @wraps(function)
    def limited(*args: P.args, **kwargs: P.kwargs) -> T:
        # The limit is the whole process's, so overlapping calls would restore each other's.
        if current_thread() is not main_thread():
            return function(*args, **kwargs)
        with _libraries().limit(limits=1, user_api="blas"):
            return function(*args, **kwargs)

    return limited


@cache
def _libraries() -> Any:
    # SciPy brings its own BLAS, and only libraries that are loaded are found.
    import scipy.linalg  # noqa: F401
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()
