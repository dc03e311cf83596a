"""A fitted centre: its place, its frame, and the pulls that test every other place."""

from dataclasses import replace

import numpy as np

from ..._base import Floats, oblique
from ..._geometry import Points
from ..._ranking import Frame, origin_and_scale
from ..designs import Design
from ..rounding import is_rounded
from .cells import Slack, spread_in_cells
from .field import Field
from .give import Give
from .pulls import Pulls
from .roots import roots
from .sides import Sides


class CenterFit:
    """The centre of complete rows. It is the pole of the `frame`, but for rounding."""

    def __init__(self, y: Points, kind: str, design: Design, weights: Floats | None = None) -> None:
        self.manifold = manifold = y.manifold
        given = np.ones(len(y)) if weights is None else weights
        # The order depends on the values and the design alone.
        self.order = np.lexsort([given, design.keys, y.vectors.round(9) @ oblique(manifold.width)])
        y, given, design = y[self.order], given[self.order], design.take(self.order)
        origin, scale = origin_and_scale(manifold, y.vectors, given / given.sum())
        scaling = Frame(np.eye(manifold.width), None, origin, scale)
        pulls = Pulls(manifold, scaling.apply(spread_in_cells(y)), given, kind)

        root, rival = roots(pulls)
        self.units = units = design.units(lambda: pulls(root[None])[:, 0]).weighted(given)
        points = pulls.points
        if is_rounded(y) and _unequal(units.weights):
            # Unequal rows do not balance in a cell, so each is halved between mirrored places.
            points = np.vstack([points, scaling.apply(spread_in_cells(y, mirrored=True))])
            units = replace(
                units, index=np.tile(units.index, 2), weights=np.tile(units.weights / 2, 2)
            )
        if len(points) > len(y) or _unequal(units.weights / given):
            root, rival = roots(Pulls(manifold, points, units.weights, kind))
        self.estimate = scaling.invert(root)
        if kind != "ranks" and np.any(y.resolution):
            recorded = Pulls(manifold, scaling.apply(y.vectors), self.units.weights, kind)
            self.estimate = scaling.invert(roots(recorded)[0])

        origin = scaling.invert(root) * ~np.isfinite(manifold.diameters)[manifold.column_factors]
        self.frame = Frame(scaling.axes, None, origin, scale).turned_to(manifold, root)
        #: The next best place where the pulls balance; the pole in factors that have none.
        self.rival = self.frame.apply(scaling.invert(rival))
        framed = Pulls(manifold, self.frame.apply(scaling.invert(points)), units.weights, kind)
        self.field = Field(framed, units, Slack.of(y, self.frame, self.estimate))
        self.sides, self.give = Sides(self.field, self.rival), Give(self.field)

    @property
    def influence(self) -> Floats:
        """Each row's share of the centre's error, in the frame's tangent coordinates."""
        return self.give.influence.reshape(-1, len(self.order), self.manifold.dim).sum(axis=0)

    @property
    def hidden(self) -> Floats:
        """The steps from the estimate by which rounding alone could have moved the centre."""
        return self.field.slack.widths[:, None] * self.field.slack.steps


def _unequal(values: Floats) -> bool:
    return bool(np.ptp(values) > 1e-9 * values.max())
