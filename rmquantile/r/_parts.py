"""The plain pieces in which a value leaves for R, where parts.R puts them together."""

from dataclasses import dataclass, field
from typing import Any

LARGEST_INTEGER = 2**31 - 1


@dataclass
class RValue:
    """An R value with attributes.

    Floats may stand for another `mode`, or for positions in `labels`, with NaN for NA. The mode
    "sealed" is that of points.
    """

    values: Any
    attributes: dict[str, Any] = field(default_factory=dict)
    mode: str | None = None
    labels: list[str] | None = None


def plain(parts: Any) -> Any:
    """Turn each `RValue` into a dict, which reaches R as a list."""
    if isinstance(parts, RValue):
        attributes = {key: plain(value) for key, value in parts.attributes.items()}
        return {**vars(parts), "values": plain(parts.values), "attributes": attributes}
    return tuple(map(plain, parts)) if isinstance(parts, tuple) else parts
