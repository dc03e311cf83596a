"""The text that describes a regression."""

from typing import Any

import numpy as np

from .._base import Summary, summarize
from .._geometry import Points
from .covariates import Covariates
from .local import Recipe
from .weights import Custom, Neighbours


def describe(
    x: Any, n: int, n_omitted: int, weights: Neighbours | Custom, recipe: Recipe, n_held_out: int
) -> Summary:
    """Describe the fit of `n` rows, and its weights."""
    facts = {
        "Rows": f"{n:,}" + (f" ({n_omitted:,} omitted)" if n_omitted else ""),
        "Regions": str(recipe.layout),
        "Weights": weights_name(weights),
    }
    table: list[tuple[str, ...]] = []
    if isinstance(weights, Neighbours):
        facts["Weights"] += ", chosen by cross-validation" if weights.tuned else ""
        sizes = np.sort([weights.window(place).size for place in weights.samples])
        typical = sizes[len(sizes) // 2]
        facts["Neighbours"] = f"{typical:,.0f} effective rows at a typical x"
        facts["Grid"] = f"{recipe.grid_size(typical):,} points there"
        table = _covariate_table(x, weights)
    if n_held_out:
        facts["Levels"] = f"conformal, from {n_held_out:,} held-out pairs"
    return summarize(f"Quantile regression on {recipe.layout.manifold}", facts, *table)


def weights_name(weights: Neighbours | Custom) -> str:
    """Name the kind of weights."""
    if isinstance(weights, Custom):
        return "a weight function"
    return f"{weights.k:,} nearest neighbours" if weights.k else "kernel"


def _covariate_table(x: Covariates, weights: Neighbours) -> list[tuple[str, ...]]:
    """List the covariates, with their bandwidths also in their own units."""
    if weights.bandwidth is None:
        return [("Covariate", "Space"), *zip(x.names, x.kinds, strict=True)]
    table: list[tuple[str, ...]] = [("Covariate", "Space", "Bandwidth", "In its own units")]
    for name, kind, part, h, unit in zip(
        x.names, x.kinds, x.parts, weights.bandwidth, weights.ruler.units, strict=True
    ):
        own = h * (part.charts[0].per_radian if isinstance(part, Points) else unit)
        table.append((name, kind, f"{h:.3g}", f"{own:.4g}"))
    return table
