"""Opening a saved regression."""

from dataclasses import replace

from .._geometry import check_points, complete_rows
from .._ranking import Layout, read_center
from .._storage import Archive, reads
from .api import build_estimator, build_nearness, check_bandwidth, usable_rows
from .covariates import Covariates
from .local import Recipe
from .model import QuantileRegression
from .movement import Movement
from .pairs import Pairs
from .ruler import Ruler
from .saving import read_pairs
from .spread import Spread


@reads("regression")
def _read(archive: Archive) -> QuantileRegression:
    """Build the model from its data and its tuning, with the checks of a new one."""
    header, (y, x) = archive.header, read_pairs(archive, "")
    layout, center = (
        Layout.of(y.manifold, header["roles"]),
        read_center(header["center"], y.manifold),
    )
    recipe = Recipe.of(layout, center, header["n_grid"], header["n_rings"], header["n_rays"])
    archive.require((header["bandwidth"] is None) != (header["k"] is None), "the tuning")
    keep = usable_rows(y, x.missing, None, "omit")
    n, count = int(keep.sum()), len(x.parts)
    nearness = build_nearness(y, x, keep, header["bandwidth"], header["k"], header["tuned"] is True)
    # Format 1 has no trend, and measures nearest neighbours in plain standard deviations.
    radii = archive.floats("radii", count) if "radii" in archive else header["bandwidth"] or 1
    nearness = replace(nearness, radii=check_bandwidth(radii, count))
    pairs = Pairs.of(
        y[keep],
        nearness.ruler,
        nearness.places,
        archive.indices("units", n, n) if "units" in archive else None,
    )
    archive.require(pairs.units.max() > 0, "units")
    movement = None
    if "trend_bandwidth" in archive:
        robustness = archive.floats("robustness", n)
        archive.require(1e-9 < robustness.min() <= robustness.max() <= 1, "robustness")
        radii = check_bandwidth(archive.floats("trend_bandwidth", count), count)
        spreads = _read_spreads(archive, pairs.ruler, layout)
        movement = Movement.of(
            pairs, layout, radii, robustness[pairs.rows], header.get("logged") is True, spreads
        )
    estimator = build_estimator(y[keep], nearness, movement, header.get("anchored") is True, recipe)
    held_out = None
    if "held_out_y" in header:
        new, at = read_pairs(archive, "held_out_")
        complete_rows("raise", y=check_points(new, "held_out_y", y.manifold), x=at.missing)
        held_out = new, Covariates.read(at, "held_out_x", x)
    return QuantileRegression(y, x, estimator, pairs, held_out)


def _read_spreads(archive: Archive, ruler: Ruler, layout: Layout) -> list[Spread]:
    even = Spread.none(ruler)
    if "spread" not in archive:
        return [even]
    numbers, size = archive.floats("spread", None), len(even.coefficients)
    archive.require(len(numbers) in (size, size * (1 + layout.roles.count("pole"))), "spread")
    return list(map(even.with_coefficients, numbers.reshape(-1, size)))
