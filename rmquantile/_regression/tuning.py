"""Choosing the weights, and whether to follow the trend, by held-out loss."""

from dataclasses import replace

import numpy as np

from .._base import Floats, Ints
from .._ranking import Layout
from .detail import check_detail
from .dilation import dilate
from .movement import Movement, moving_part
from .pairs import Pairs, column_scales, evenly
from .ruler import IGNORED
from .search import widest
from .shape import tune_kernel, tune_nearest
from .weights import Kernel, Nearest, Nearness

# More rows than this would change no choice but the bandwidths' scale, whose rate is known.
_ROWS_TUNED = 20_000
# The loss of a whole model takes so many held-out rows, each against so many draws from among so
# many other rows. Its differences then have a standard error of about 1%.
_ROWS_SCORED, _DRAWS, _ROWS_DRAWN = 400, 32, 4000
# A difference of losses under this many standard errors is chance.
_ERRORS_GAINED = 2
# Windows of so many times the rows give two modes regions that are about a quarter smaller.
_POOLING = 2.5
# Of so many draws, these nearest lie in a row's own mode. The very nearest is too noisy to count.
# With a quarter of the draws, their luck would be half of the variance of a difference.
_WIDTH_DRAWS, _NEAREST_DRAWS = 256, slice(5, 30)
# A lesser mode of under this share of the rows hardly shows in a 90% region.
_FEW_STRAYS = 0.03
# If the centres in a window are typically this share of a row's distance from its own, the median
# of a window at the edge is off by over a third of a standard deviation.
_LAGGING = 0.6
# The widths that count are those of a region of this level. Beyond it lie the strays.
_LEVEL = 0.9
# A low power of the distance makes strays count little, and a sharp mode much.
_POWER = 0.25


def tune(
    weights: Nearness, pairs: Pairs, layout: Layout, trend: bool | None, seed: int
) -> tuple[Nearness, Movement | None]:
    """Return the weights, tuned if they are to be, and the movement if it is to be followed."""
    some = pairs.thinned(_ROWS_TUNED)
    if trend is False:
        return _tuned(weights, some, len(pairs), layout, seed), None
    # Given weights say themselves how fast the spread may change.
    movement = Movement.tuned(some, layout, forced=trend is True, spreading=weights.tuned)
    changes = movement.trend.moves or movement.widens.any()
    if changes and (trend or movement.trend.has_one_mode()):
        carried = _tuned(weights, movement.residuals, len(pairs), layout, seed)
        if not trend and _may_smear(movement, carried):
            plain = _tuned(weights, some, len(pairs), layout, seed, carried)
            needed = movement if _would_lag(plain, movement) else None
            both = _mode_widths(carried, some, movement), _mode_widths(plain, some, needed)
            if _errors_wider(*both) > _ERRORS_GAINED:
                if not needed:
                    return plain, None
                carried = plain
    else:
        # The centre of several modes means little, and one of them may be the better guide. Either
        # is followed only if the regions show that it helps.
        plain = _tuned(weights, some, len(pairs), layout, seed)
        options = [movement] if changes else []
        options += filter(None, [movement.along_a_mode(layout, plain.radii)])
        if len(options) > 1 and _errors_wider(*(_mode_widths(plain, some, o) for o in options)) > 0:
            options.reverse()
        if options:
            movement = options[0]
            carried = _tuned(weights, movement.residuals, len(pairs), layout, seed, plain)
        if not (options and _gains(some, plain, carried, movement)):
            # Windows in other covariates may follow a cycle that the centre does not.
            if not changes or len(plain.radii) == 1 or plain.radii.min() >= IGNORED:
                check_detail(pairs, pairs, weights.like.names)
            return plain, None
    if some is not pairs:
        found = movement.trend
        radii, moving = _narrowed(found.radii, some, len(pairs)), moving_part(pairs, layout)[0]
        centers, widths = found(moving.places)
        distances = moving.manifold.distance(centers, moving.y) / widths
        movement = Movement.of(
            pairs,
            layout,
            radii,
            found.weights_at(distances),
            found.logged,
            movement.spreads,
        )
    check_detail(pairs, movement.residuals, weights.like.names)
    return carried, movement


def importances(
    weights: Nearness, pairs: Pairs, movement: Movement | None, layout: Layout
) -> Floats:
    """Return by what share the held-out loss grows when each covariate is ignored."""
    some = pairs.thinned(_ROWS_TUNED)

    def loss(weights: Nearness, ignored: int | None) -> float:
        reduced = movement
        if movement and (ignored is not None or some is not pairs):
            radii, spreads = movement.trend.radii.copy(), list(movement.spreads)
            if ignored is not None:
                radii[ignored], spreads = IGNORED, [spread.without(ignored) for spread in spreads]
            kept = movement.trend.weights[pairs.positions[some.rows]]
            reduced = Movement.of(some, layout, radii, kept, movement.trend.logged, spreads)
        return float(held_out_loss(weights, some, reduced).mean())

    used = weights.radii < IGNORED
    if movement:
        used |= (movement.trend.radii < IGNORED) | movement.widens
    whole = loss(weights, None)
    return np.array(
        [
            loss(weights.without(k), k) / (whole + 1e-300) - 1 if u and whole else 0
            for k, u in enumerate(used)
        ]
    )


def held_out_loss(weights: Nearness, pairs: Pairs, movement: Movement | None) -> Floats:
    """Return E ρ(y, Y) − E ρ(Y, Y′) / 2 for some rows y, with ρ = ∜d and Y, Y′ drawn by weight.

    This energy score is least for the true law, and carrying by an isometry does not change it.
    """
    y, draws = _responses(pairs, movement, *_held_out_draws(weights, pairs, _DRAWS))
    misses, spreads = (
        pairs.manifold.distance(draws, z) ** _POWER for z in (y, np.roll(draws, 1, axis=1))
    )
    return (misses - spreads / 2).mean(axis=1)


def _mode_widths(weights: Nearness, pairs: Pairs, movement: Movement | None) -> Floats:
    """Return the distance from some held-out rows to their nearest draws.

    In one dimension that is about 1 / density, whose mean over a region's rows is its size. A log
    density would let a narrower main mode pay for a far wider lesser one, and the energy score is
    mostly the distance between modes.
    """
    manifold, (rows, picks) = pairs.manifold, _held_out_draws(weights, pairs, _WIDTH_DRAWS)
    # A stretch hardly changes which draws are nearest, so only those need it.
    standard = movement.residuals.y if movement else pairs.y
    points = manifold.embed(standard / column_scales(manifold, pairs.y))
    offsets = points[picks] - points[rows, None]
    nearest = np.argsort(np.einsum("ijk,ijk->ij", offsets, offsets), axis=1)[:, _NEAREST_DRAWS]
    picks = np.take_along_axis(picks, nearest, axis=1)
    return manifold.distance(*_responses(pairs, movement, rows, picks)).mean(axis=1)


def _held_out_draws(weights: Nearness, pairs: Pairs, count: int) -> tuple[Ints, Ints]:
    """Return some pairs, and for each `count` draws from the others by their weight there."""
    drawn, rows = evenly(len(pairs), _ROWS_DRAWN), evenly(len(pairs), _ROWS_SCORED)
    squares = pairs.ruler.squares(pairs.places[rows], pairs.places[drawn], weights.radii)
    squares[pairs.units[rows, None] == pairs.units[drawn]] = np.inf
    ends = weights.weigh(squares, np.full(len(drawn), len(weights.places) / len(drawn))).cumsum(
        axis=1
    )
    # Row i takes its draws from the stretch (i, i + 1) of one long distribution function.
    ends = ends / ends[:, -1:] + np.arange(len(rows))[:, None]
    marks = np.random.default_rng(0).random((len(rows), count)) + np.arange(len(rows))[:, None]
    return rows, drawn[np.searchsorted(ends.ravel(), marks) % len(drawn)]


def _responses(
    pairs: Pairs, movement: Movement | None, rows: Ints, draws: Ints
) -> tuple[Floats, Floats]:
    """Return the responses of some pairs, and those of each one's draws as if at its place."""
    manifold, picks = pairs.manifold, np.column_stack([rows, draws])
    y, scale = pairs.y[picks], column_scales(manifold, pairs.y)
    if movement:
        y = dilate(
            manifold, movement.residuals.y[picks], movement.common, movement.widths[rows, None]
        )
    return y[:, :1] / scale, y[:, 1:] / scale


def _errors_wider(widths: Floats, others: Floats) -> float:
    """Return by how many standard errors some widths exceed the same rows' others.

    Both have one cap. Among strays, caps of their own would differ much by chance.
    """
    cap = np.quantile([widths, others], _LEVEL)
    excess = np.minimum(widths, cap) - np.minimum(others, cap)
    return float(excess.mean() / (excess.std() / len(excess) ** 0.5 + 1e-12))


def _would_lag(weights: Nearness, movement: Movement) -> bool:
    """Return whether the centre moves so far within these windows that the median needs it."""
    trend, (rows, draws) = movement.trend, _held_out_draws(weights, movement.pairs, _DRAWS)
    centers = trend.held_out_centers
    moves = trend.pairs.manifold.distance(centers[rows, None], centers[draws])
    return bool(np.median(moves) > _LAGGING * np.median(trend.distances))


def _may_smear(movement: Movement, carried: Nearness) -> bool:
    """Return whether a movement that suits the main mode may be smearing a lesser one.

    Its rows would have passed for strays, or for a growing spread that leaves the shape changing.
    """
    return bool(movement.trend.strays.mean() > _FEW_STRAYS or carried.radii.min() < IGNORED)


def _gains(pairs: Pairs, plain: Nearness, carried: Nearness, movement: Movement) -> bool:
    """Return whether following a movement gives the narrower modes to held-out rows.

    Within chance, it wins only if its windows hold many more rows, which outline modes better.
    """
    pools = np.median(carried.typical_sizes) >= _POOLING * np.median(plain.typical_sizes)
    errors = _errors_wider(_mode_widths(carried, pairs, movement), _mode_widths(plain, pairs, None))
    return errors < (_ERRORS_GAINED if pools else -_ERRORS_GAINED)


def _tuned(
    weights: Nearness, some: Pairs, n: int, layout: Layout, seed: int, like: Nearness | None = None
) -> Nearness:
    """Tune weights for n pairs on some of them, starting from any that are `like` the result."""
    if not weights.tuned:
        return weights
    rng = np.random.default_rng(seed)
    if isinstance(weights, Nearest):
        k = tune_nearest(weights, some, layout, rng).k
        rate = 1 if k == len(some) else 4 / (4 + some.ruler.manifold.dim)
        return replace(weights, k=round(k * (n / len(some)) ** rate))
    assert isinstance(weights, Kernel)
    found = tune_kernel(weights, some, layout, rng, like.radii if like else None)
    return replace(weights, radii=_narrowed(found.radii, some, n))


def _narrowed(radii: Floats, some: Pairs, n: int) -> Floats:
    """Scale the bandwidths of some pairs to n pairs: the best ones fall as n^(−1 / (4 + dim))."""
    local = radii < widest(some.ruler)
    dim = np.sum(some.ruler.manifold.dims, where=local)
    return np.where(local, radii * (len(some) / n) ** (1 / (4 + dim)), radii)
