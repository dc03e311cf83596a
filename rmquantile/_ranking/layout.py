"""The nested regions of the uniform distribution (§2.3), about each factor's standard pole."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from .._base import Floats, check_choice
from .._geometry import Batch, Manifold

KINDS = ("caps", "strips", "bands")
ROLES = ("pole", "equator", "free")


@dataclass(frozen=True)
class Layout:
    """A space with one role for each factor, in standard position: poles on the first axes."""

    manifold: Manifold
    roles: tuple[str, ...]
    #: Whether the regions nest around the contour of level ½. The grid is the same.
    bands: bool = False

    @classmethod
    def of(cls, manifold: Manifold, regions: Any = "caps") -> "Layout":
        """Read the `regions` argument: "caps", "strips", "bands" or one role for each factor."""
        count = len(manifold.factors)
        if isinstance(regions, str) and not (count == 1 and regions in ROLES):
            if check_choice(regions, "regions", KINDS) != "strips":
                return cls(manifold, ("pole",) * count, bands=regions == "bands")
            regions = ["equator"] + ["free"] * (count - 1)
        roles = [check_choice(role, "Each role in regions", ROLES) for role in np.ravel(regions)]
        if len(roles) != count:
            raise ValueError(
                f"regions needs one role for each factor of {manifold}: {count}, not {len(roles)}."
            )
        if set(roles) == {"free"}:
            raise ValueError('regions needs at least one factor with a "pole" or an "equator".')
        # The equator of a torus is a pole of one of its circles (§2.3.4 b).
        pairs = zip(map(str, roles), manifold.dims, strict=True)
        return cls(manifold, tuple("pole" if (r, p) == ("equator", 1) else r for r, p in pairs))

    def __str__(self) -> str:
        names = [name for name in KINDS if self == Layout.of(self.manifold, name)]
        return names[0] if names else " × ".join(self.roles)

    @property
    def regions(self) -> str | tuple[str, ...]:
        """The argument from which `of` makes this layout again."""
        return "bands" if self.bands else self.roles

    def in_order(self) -> tuple["Layout", Floats]:
        """Return the layout with its factors sorted, and the matrix that sorts vectors likewise."""
        factors, columns = self.manifold.factors, self.manifold.column_factors
        keys = [(ROLES.index(r), -f.dim, str(f)) for r, f in zip(self.roles, factors, strict=True)]
        order = sorted(range(len(factors)), key=keys.__getitem__)
        sorting = np.eye(len(columns))[:, np.argsort(np.argsort(order)[columns], kind="stable")]
        manifold = Manifold(factors[k] for k in order)
        return Layout(manifold, tuple(self.roles[k] for k in order)), sorting

    @property
    def pole(self) -> Floats:
        """The point with each factor at its standard pole."""
        return self.manifold.pole

    @property
    def constrained(self) -> list[int]:
        """The factors that are not free."""
        return [k for k, role in enumerate(self.roles) if role != "free"]

    @property
    def median_dim(self) -> int:
        """The dimension of the central set M₀: 0 for caps."""
        pairs = zip(self.roles, self.manifold.dims, strict=True)
        return sum({"pole": 0, "equator": p - 1, "free": p}[role] for role, p in pairs)

    def depths(self, vectors: Floats) -> Floats:
        """Return τ_j: the uniform mass nearer to each constrained factor's pole or equator."""
        depths = np.empty((len(vectors), len(self.roles)))
        for batch, role in self._batches:
            depths[:, batch.members] = batch.factor.depth(batch.take(vectors), role)
        return depths[:, self.constrained]

    def level(self, vectors: Floats) -> Floats:
        """Return (max τ_j)^m over the m constrained factors, which is uniform on [0, 1]."""
        return self.depths(vectors).max(axis=1) ** len(self.constrained)

    def folded(self, levels: Floats) -> Floats:
        """Return |2τ − 1| for bands (2.9), and otherwise the levels τ themselves."""
        return np.abs(2 * levels - 1) if self.bands else levels

    def slide(self, vectors: Floats, levels: Floats) -> Floats:
        """Move each point along its ray, on which the τ_j keep their ratios, to a new level."""
        depths = np.maximum(self.depths(vectors), 1e-300)
        depths /= depths.max(axis=1, keepdims=True)
        depths *= levels[:, None] ** (1 / len(self.constrained))
        moved = vectors.copy()
        for batch, role in self._batches:
            wanted = depths[:, np.searchsorted(self.constrained, batch.members)]
            batch.put(moved, batch.factor.at_depth(batch.take(vectors), wanted, role))
        return moved

    def signs(self, vectors: Floats) -> Floats:
        """Return the unit vector, normal to M₀, in which each point's ray leaves it (3.3)."""
        signs = np.zeros_like(vectors)
        for batch, role in self._batches:
            factor, part = batch.factor, batch.take(vectors)
            batch.put(signs, factor.depth(part, role)[..., None] * factor.outward(part, role))
        return signs / np.maximum(np.linalg.norm(signs, axis=1, keepdims=True), 1e-300)

    @cached_property
    def _batches(self) -> list[tuple[Batch, str]]:
        """The constrained factors, in sets of equal ones with one role."""
        pairs = ((b, self.roles[b.members[0]]) for b in self.manifold.batches_by(self.roles))
        return [(batch, role) for batch, role in pairs if role != "free"]
