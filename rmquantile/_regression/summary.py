"""The text that describes a regression."""

from itertools import compress

import numpy as np

from .._base import Floats, Summary, summarize
from .._geometry import Points
from .estimator import Estimator
from .pairs import Pairs
from .ruler import IGNORED
from .tuning import importances
from .weights import Nearness


def describe(estimator: Estimator, pairs: Pairs | None, n_omitted: int, n_held_out: int) -> Summary:
    """Describe the fit, its weights, and how much each covariate matters."""
    weights, movement, recipe = estimator.weights, estimator.movement, estimator.recipe
    facts = {
        "Rows": f"{len(estimator.y):,}" + (f" ({n_omitted:,} omitted)" if n_omitted else ""),
        "Regions": str(recipe.layout),
        "Weights": weights.name,
        "Trend": "followed" if movement and movement.trend.moves else "none",
    }
    if movement and isinstance(weights, Nearness) and movement.widens.any():
        names = compress(weights.like.names, movement.widens)
        facts["Spread"] = f"rescaled along {', '.join(names)}"
    table: list[tuple[str, ...]] = []
    if pairs and isinstance(weights, Nearness):
        facts["Weights"] += ", chosen by cross-validation" if weights.tuned else ""
        typical = np.median(weights.typical_sizes)
        facts["Neighbours"] = f"{typical:,.0f} effective rows at a typical x"
        facts["Grid"] = f"{recipe.grid_size(float(typical)):,} points there"
        losses = importances(weights, pairs, movement, recipe.layout)
        columns = {
            "Covariate": weights.like.names,
            "Space": weights.like.kinds,
            "Loss without it": [f"{loss:+.1%}" for loss in losses],
        }
        if movement and movement.trend.moves:
            columns["Trend's bandwidth"] = [
                "on a log scale"
                if movement.trend.logged and k in weights.ruler.logarithms and text != "ignored"
                else text
                for k, text in enumerate(_in_own_units(weights, movement.trend.radii))
            ]
        if weights.bandwidth is not None:
            columns["Bandwidth"] = [f"{h:.3g}" if h < IGNORED else "ignored" for h in weights.radii]
            columns["In its own units"] = _in_own_units(weights, weights.radii)
        table = [tuple(columns), *zip(*columns.values(), strict=True)]
    if n_held_out:
        facts["Levels"] = f"conformal, from {n_held_out:,} held-out pairs"
    return summarize(f"Quantile regression on {recipe.layout.manifold}", facts, *table)


def _in_own_units(weights: Nearness, radii: Floats) -> list[str]:
    texts, x = [], weights.like
    for part, kind, radius, unit in zip(x.parts, x.kinds, radii, weights.ruler.units, strict=True):
        own = radius * (part.charts[0].per_radian if isinstance(part, Points) else unit)
        text = f"{own:.4g}" + " days" * (kind in ("time", "duration"))
        if kind == "category":
            text = "separate" if radius < np.pi / 2 else "shared"
        texts.append(text if radius < IGNORED else "ignored")
    return texts
