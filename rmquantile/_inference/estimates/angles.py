"""The angle between two centres, between a centre and a given point, and within blocks."""

from dataclasses import replace

import numpy as np

from ..._base import Floats, Ints
from ..._geometry import Manifold, Points
from ..._ranking import Frame
from ..designs import Design
from ..pool import from_tangents, half_steps
from .effects import Errors, Length
from .fit import CenterFit
from .ruler import Ruler

_SMALL = 1e-4
# On a curved factor, steps at places farther from the pole than this share of its diameter cannot
# be set side by side.
_COMPARABLE = 1 / 3


def angle_between(
    fits: tuple[CenterFit, CenterFit],
    rows: tuple[Ints, Ints],
    design: Design,
    scaling: Frame,
    ruler: Ruler,
) -> Length:
    """Return the distance between the centres of two groups, which have these `rows` in the design.

    `scaling` gives the real factors their common scale.
    """
    manifold = fits[0].manifold
    (here, own), (there, other) = (_located(fit, scaling) for fit in fits)
    step = manifold.log(here, there)
    # The reflection that swaps the centres carries the second's errors to the first, and negates.
    small = _SMALL / (np.abs(other).max() + 1e-100)
    moved = manifold.reflect(manifold.exp(there, small * other), manifold.exp(here, step / 2))
    per_column = ruler.per_factor[manifold.column_factors]
    shares = own * per_column, manifold.log(here, moved) / small * per_column
    places = (group[fit.order] for group, fit in zip(rows, fits, strict=True))
    errors = Errors.of(design, *zip(places, shares, strict=True))
    return _length(step * per_column, errors, list(fits), ruler)


def angle_to(fit: CenterFit, point: Floats, design: Design, scaling: Frame, ruler: Ruler) -> Length:
    """Return the distance from a centre to a point that has no error."""
    manifold, (here, shares) = fit.manifold, _located(fit, scaling)
    per_column = ruler.per_factor[manifold.column_factors]
    step = manifold.log(manifold.aligned(scaling.apply(fit.estimate), here), scaling.apply(point))
    return _length(
        step * per_column, Errors.of(design, (fit.order, shares * per_column)), [fit], ruler
    )


def angle_within(
    manifold: Manifold, sides: list[Floats], sets: tuple[Ints, Ints], ruler: Ruler
) -> Length:
    """Return the length of the centre of the steps between two groups, one step for each set.

    The points are in the frame of the pooled rows, to whose pole each step is carried.
    """
    if sets[0].max() < 0:
        return Length(np.nan, np.zeros(1), Errors(np.zeros((1, 1)), 0), _top(manifold, ruler))
    first, second = (
        manifold.centroids(own[own >= 0], np.ones(len(own))[own >= 0], points[own >= 0])
        for points, own in zip(sides, sets, strict=True)
    )
    steps = from_tangents(manifold, 2 * half_steps(manifold, first, second))
    design = Design.of_rows(len(steps))
    fit = CenterFit(Points.on(manifold, steps), "ranks", design)
    angle = angle_to(fit, manifold.pole, design, Frame(np.eye(manifold.width)), ruler)
    middles = manifold.exp(first, manifold.log(first, second) / 2)
    scatter = np.median(manifold.factor_distances(middles, manifold.pole), axis=0)
    if np.any((scatter > _COMPARABLE * manifold.diameters) & (np.array(manifold.dims) > 1)):
        return replace(angle, doubt=1)
    return angle


def _located(fit: CenterFit, scaling: Frame) -> tuple[Floats, Floats]:
    """Return a centre, and each row's share of its error as a tangent vector there."""
    manifold, frame = fit.manifold, fit.frame
    shares = np.zeros((len(fit.influence), manifold.width))
    shares[:, manifold.pole == 0] = fit.influence
    center = scaling.apply(frame.invert(manifold.pole))
    return center, frame.turn_back(shares) * frame.scale / scaling.scale


def _length(step: Floats, errors: Errors, fits: list[CenterFit], ruler: Ruler) -> Length:
    # Few units cannot reject a far place whatever they show, and that alone is no doubt.
    doubts = [fit.doubts.max() * (fit.doubts.max() > 2.0 ** (2 - fit.units.count)) for fit in fits]
    margin = sum(fit.hidden for fit in fits) * ruler.per_factor.max()
    top = _top(fits[0].manifold, ruler)
    return Length(float(np.linalg.norm(step)), step, errors, top, max(doubts), margin)


def _top(manifold: Manifold, ruler: Ruler) -> float:
    return float(np.linalg.norm(manifold.diameters * ruler.per_factor))
