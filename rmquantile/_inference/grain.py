"""What rounding does to the directions between rows, and so to a group's shape.

It makes a tight group rounder than a wide one of the same shape, and turns short steps s towards
the lattice. So their directions are softened to u = s / √(‖s‖² + c), which makes uuᵀ smooth over a
cell. Sheppard's correction then takes out the rounding errors, but for those of a coordinate in
which the rows fill only a cell or two. What these can do to a shape is allowed as a slack.
"""

from typing import NamedTuple

import numpy as np

from .._base import Floats
from .._geometry import Points
from .hidden import SMALL, fading
from .pool import Pool, half_steps
from .strata import Stack

# A group's cell is averaged over about this many edges, of cells at different rows.
_EDGES = 24
# A group's scale is the mean of this share of its squared steps, the least. Pairs with a stray are
# not among them, and unlike a median it does not jump from one step of the lattice to the next.
# For normal rows in the plane it is about half of the mean of all.
_KEPT, _LEAST = 0.7, 0.5
# Errors that add the share ν to the scale bias a shape by about √(n ν) standard errors at most.
# They are ignored if n ν is below this.
_NEGLIGIBLE = 0.05
# In the tightest group c is the square of a cell's longest edge. In the others it is the same share
# of their scale, up to this, beyond which strays would count for too much.
_SOFTEST = 8
# A coordinate with an sd of s steps is correlated with its rounding error, by up to
# 2 s exp(−2π² s²) over that sd. This is the root mean square where rows fill one cell or two.
_TILT = 0.1


class Grain(NamedTuple):
    """The rounding of one group's half steps, in the tangent space at the pole."""

    #: The constant c, and the covariance M of a half step's error.
    softness: float
    errors: Floats
    #: The typical distance that remains between the mean of uuᵀ and that of exact rows.
    slack: float
    #: The sum of the cell's squared edges, each times the share that is hidden along it.
    hidden: float = 0

    def bias(self, along: Floats, lost: Floats, axes: Floats) -> tuple[Floats, Floats]:
        """Return ½ tr(M ∇²) of uuᵀ and of ‖u‖², averaged over the second axis.

        `along` holds u on the `axes`, and `lost` is 1 − ‖u‖², which is c / (‖s‖² + c).
        """
        errors, weights = axes.T @ self.errors @ axes, lost / (self.softness * lost.shape[1])
        bends = 4 * np.sum(along @ errors * along, axis=2) - np.trace(self.errors)
        turned = errors @ (along.mT * weights[:, None] @ along)
        matrices = errors * weights.sum(axis=1)[:, None, None] - 2 * (turned + turned.mT)
        matrices += along.mT * (weights * bends)[:, None] @ along
        return matrices, -np.sum(weights * lost * bends, axis=1)


def grains(pool: Pool, stacks: list[Stack], y: Points, hidden: Floats) -> list[Grain | None]:
    """Return the grain of each stack's group; None if the lattice of `y` is too fine to matter."""
    if not np.any(y.resolution):
        return [None] * len(stacks)
    cells = {
        group: _Cells.of(pool, y, [s for s in stacks if s.group == group], hidden[group])
        for group in {stack.group for stack in stacks}
    }
    coarsest = max(own.edge / max(own.scale, own.edge / _SOFTEST) for own in cells.values())
    if coarsest / 6 * sum(stack.places.size for stack in stacks) < _NEGLIGIBLE:
        return [None] * len(stacks)
    return [cells[stack.group].grain(coarsest) for stack in stacks]


class _Cells(NamedTuple):
    """A group beside its rounding cells. All are squared lengths, of half steps."""

    errors: Floats
    #: The longest edge of a cell, and the sum of those along which the rows' places are hidden.
    edge: float
    hidden: float
    scale: float
    #: From 0 to 1, how near the rows are to lying within one cell in some oblique direction.
    thin: float

    @classmethod
    def of(cls, pool: Pool, y: Points, stacks: list[Stack], shares: Floats) -> "_Cells":
        manifold, moves = pool.manifold, np.eye(len(y.names))[np.flatnonzero(y.resolution)]
        places = np.sort(np.concatenate([stack.places.ravel() for stack in stacks]))
        count = 1 + _EDGES // len(moves)
        chosen = places[(2 * np.arange(count) + 1) * len(places) // (2 * count)]
        rows = pool.frame.invert(pool.points[chosen]).repeat(len(moves), axis=0)
        ends = (y.shifted(rows, np.tile(half * moves, (count, 1))) for half in (0.5, -0.5))
        edges = half_steps(manifold, *map(pool.frame.apply, ends))
        # A uniform error has a twelfth of its range's square as its variance, and a step has two.
        errors, edges = edges.T @ edges / (6 * count), edges.reshape(count, len(moves), -1)

        # The first block of pairs is a random sample of them.
        blocks = (half_steps(manifold, *next(stack.pairs(pool.points))) for stack in stacks)
        steps = np.vstack([block.reshape(-1, manifold.dim) for block in blocks])
        squares = np.sum(steps**2, axis=1)
        kept = np.argsort(squares)[: 1 + int(_KEPT * len(squares))]
        hidden = np.sum(edges**2, axis=2) @ shares[np.flatnonzero(y.resolution)]
        gaps = steps[kept] @ np.linalg.pinv(edges, SMALL)
        thinnest = np.linalg.eigvalsh(gaps.mT @ gaps / (2 * _LEAST * len(kept)))[:, 0]
        return cls(
            errors,
            6 * float(np.linalg.norm(errors, 2)) + 1e-300,
            float(np.median(hidden)),
            squares[kept].mean(),
            float(fading(np.median(thinnest))),
        )

    def grain(self, coarsest: float) -> Grain:
        """Return the grain, where the tightest group has this ratio of `edge` to `scale`."""
        softness, mean = max(coarsest * self.scale, self.edge), self.scale / _LEAST
        # Rows that nearly all lie in one cell show less than the errors would add.
        shown = min(mean / (np.trace(self.errors) + 1e-300), 1)
        # Beside the tilt, the variance of a hidden coordinate, or of a thin oblique direction, may
        # be off by a twelfth of a squared step.
        squares = self.hidden + self.thin * self.edge
        slack = np.hypot(2 * _TILT * np.sqrt(self.hidden * mean), squares / 6)
        return Grain(softness, self.errors * shown, float(slack / (mean + softness)), self.hidden)
