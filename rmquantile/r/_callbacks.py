"""A null distribution or a family that the user wrote in R."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from .._base import Seed
from .._geometry import Points, check_points
from ._angles import in_one_frame


@dataclass(frozen=True)
class Sampler:
    """An R function of the number of draws. R's generator is seeded from `rng` for each call."""

    function: Callable[..., Any]
    name: str = "that of the given sampler"

    def rvs(self, size: int, rng: Seed = None) -> Points:
        seed = int(np.random.default_rng(rng).integers(2**31))
        return check_points(self.function(size, seed=seed), "The result of the null's sampler")

    def __repr__(self) -> str:
        return "a sampler"


@dataclass(frozen=True)
class Family:
    """An R function from points to a distribution or a sampler."""

    function: Callable[..., Any]
    name: str = "that the given function fits"

    def fit(self, points: Points) -> Any:
        fitted = as_null(self.function(points, seed=0))
        if hasattr(fitted, "rvs"):
            in_one_frame({}, {"y": points, "the fitted null": fitted.rvs(1, rng=0)})
        return fitted


def as_null(value: Any) -> Any:
    """Read ``function(size)``, ``list(rvs = )`` or ``list(fit = )``; leave the rest alone."""
    if isinstance(value, dict) and callable(value.get("fit")):
        return Family(value["fit"])
    function = value.get("rvs") if isinstance(value, dict) else value
    return Sampler(function) if callable(function) and not isinstance(function, type) else value
