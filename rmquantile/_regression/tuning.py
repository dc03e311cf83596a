"""Choosing the weights, and whether to follow the trend, by held-out loss."""

from dataclasses import replace

import numpy as np

from .._base import Floats
from .._ranking import Layout, find_frame
from .movement import Movement, moving_part
from .pairs import Pairs
from .ruler import IGNORED
from .search import widest
from .shape import tune_kernel, tune_nearest
from .trend import Trend
from .weights import Kernel, Nearest, Nearness

# More rows than this would change no choice but the bandwidths' scale, whose rate is known.
_ROWS_TUNED = 20_000
# The loss of a whole model takes so many held-out rows, each against so many draws from among so
# many other rows. Its differences then have a standard error of about 1%.
_ROWS_SCORED, _DRAWS, _ROWS_DRAWN = 400, 32, 4000
# A trend through several modes must lower the loss by this many standard errors.
_ERRORS_GAINED = 2
# A low power of the distance makes strays count little, and a sharp mode much.
_POWER = 0.25


def tune(
    weights: Nearness, pairs: Pairs, layout: Layout, trend: bool | None, seed: int
) -> tuple[Nearness, Movement | None]:
    """Return the weights, tuned if they are to be, and the movement if it is to be followed."""
    some = pairs.thinned(_ROWS_TUNED)
    found = None if trend is False else Trend.tuned(moving_part(some, layout)[0], trend is True)
    if found is None:
        return _tuned(weights, some, len(pairs), layout, seed), None
    movement = Movement.of(some, layout, found.radii, found.weights)
    carried = _tuned(weights, movement.residuals(), len(pairs), layout, seed)
    # Among several modes a centre means little, unless the regions show that it does.
    if trend is None and not found.has_one_mode():
        plain = _tuned(weights, some, len(pairs), layout, seed)
        losses = held_out_loss(carried, movement.residuals(), some) - held_out_loss(
            plain, some, some
        )
        if losses.mean() > -_ERRORS_GAINED * losses.std() / len(losses) ** 0.5:
            return plain, None
    if some is not pairs:
        radii = _narrowed(found.radii, some, len(pairs))
        moving = moving_part(pairs, layout)[0]
        rough = Trend(moving, radii, np.ones(len(pairs)))
        movement = Movement.of(pairs, layout, radii, rough.robustness(found(moving.places)))
    return carried, movement


def importances(
    weights: Nearness, pairs: Pairs, movement: Movement | None, layout: Layout
) -> Floats:
    """Return by what share the held-out loss grows when each covariate is ignored."""
    some = pairs.thinned(_ROWS_TUNED)

    def loss(weights: Nearness, ignored: int | None) -> float:
        residuals = some
        if movement:
            radii = movement.trend.radii.copy()
            radii[[] if ignored is None else ignored] = IGNORED
            robustness = movement.trend.weights[pairs.positions[some.rows]]
            residuals = Movement.of(some, layout, radii, robustness).residuals()
        return float(held_out_loss(weights, residuals, some).mean())

    used = np.minimum(weights.radii, movement.trend.radii if movement else IGNORED) < IGNORED
    whole = loss(weights, None)
    return np.array(
        [
            loss(weights.without(k), k) / (whole + 1e-300) - 1 if u and whole else 0
            for k, u in enumerate(used)
        ]
    )


def held_out_loss(weights: Nearness, pairs: Pairs, original: Pairs) -> Floats:
    """Return E ρ(y, Y) − E ρ(Y, Y′) / 2 for some rows y, with ρ = ∜d and Y, Y′ drawn by weight.

    This energy score is least for the true law, and carrying by an isometry does not change it. So
    it compares models with and without a trend. Real factors take their scale from `original`.
    """
    manifold, pairs = pairs.manifold, pairs.thinned(_ROWS_DRAWN)
    y = pairs.y / (find_frame(manifold, original.y).scale if manifold.real_columns.size else 1)
    rows = np.linspace(0, len(pairs) - 1, min(_ROWS_SCORED, len(pairs)), dtype=np.int64)
    squares = pairs.ruler.squares(pairs.places[rows], pairs.places, weights.radii)
    squares[pairs.units[rows, None] == pairs.units] = np.inf
    ends = weights.weigh(squares, np.full(len(pairs), len(weights.places) / len(pairs))).cumsum(
        axis=1
    )
    # Row i takes its draws from the stretch (i, i + 1) of one long distribution function.
    ends = ends / ends[:, -1:] + np.arange(len(rows))[:, None]
    marks = np.random.default_rng(0).random((len(rows), _DRAWS)) + np.arange(len(rows))[:, None]
    draws = y[np.searchsorted(ends.ravel(), marks) % len(pairs)]
    misses, spreads = (
        manifold.distance(draws, z) ** _POWER for z in (y[rows, None], np.roll(draws, 1, axis=1))
    )
    return (misses - spreads / 2).mean(axis=1)


def _tuned(weights: Nearness, some: Pairs, n: int, layout: Layout, seed: int) -> Nearness:
    if not weights.tuned:
        return weights
    rng = np.random.default_rng(seed)
    if isinstance(weights, Nearest):
        k = tune_nearest(weights, some, layout, rng).k
        rate = 1 if k == len(some) else 4 / (4 + some.ruler.manifold.dim)
        return replace(weights, k=round(k * (n / len(some)) ** rate))
    assert isinstance(weights, Kernel)
    return replace(weights, radii=_narrowed(tune_kernel(weights, some, layout, rng).radii, some, n))


def _narrowed(radii: Floats, some: Pairs, n: int) -> Floats:
    """Scale the bandwidths of some pairs to n pairs: the best ones fall as n^(−1 / (4 + dim))."""
    local = radii < widest(some.ruler)
    dim = np.sum(some.ruler.manifold.dims, where=local)
    return np.where(local, radii * (len(some) / n) ** (1 / (4 + dim)), radii)
