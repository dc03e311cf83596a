"""The hook through which results reach the plotting layer, which lies above them."""

from functools import singledispatch
from typing import Any

from .text import Message


@singledispatch
def draw(result: object, *args: Any, **options: Any) -> Any:
    """Draw a result; the plotting layer registers one function for each type."""
    raise TypeError(Message("There is no plot for {kind}.", kind=type(result)))
