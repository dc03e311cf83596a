"""The angle between two centres, and between a centre and a given point."""

import numpy as np

from ..._base import Floats, Ints
from ..._ranking import Frame
from ..designs import Design
from .effects import Errors, Length
from .fit import CenterFit
from .ruler import Ruler

_SMALL = 1e-4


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


def _located(fit: CenterFit, scaling: Frame) -> tuple[Floats, Floats]:
    """Return a centre, and each row's share of its error as a tangent vector there."""
    manifold, frame = fit.manifold, fit.frame
    shares = np.zeros((len(fit.influence), manifold.width))
    shares[:, manifold.pole == 0] = fit.influence
    center = scaling.apply(frame.invert(manifold.pole))
    return center, frame.turn_back(shares) * frame.scale / scaling.scale


def _length(step: Floats, errors: Errors, fits: list[CenterFit], ruler: Ruler) -> Length:
    doubts = [fit.sides.doubts.max() * (not fit.sides.too_few) for fit in fits]
    margin = hidden_length(fits, ruler)
    top = ruler.greatest(fits[0].manifold)
    return Length(float(np.linalg.norm(step)), step, errors, top, max(doubts), margin)


def hidden_length(fits: list[CenterFit], ruler: Ruler) -> float:
    """Return how much of a distance between these centres rounding may hide."""
    return float(sum(np.linalg.norm(fit.hidden) for fit in fits) * ruler.per_factor.max())
