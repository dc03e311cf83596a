"""Mixtures and products of distributions."""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from .._base import Floats, Message, check_weights
from .._geometry import Points, check_points, complete_rows, product
from ._common import Distribution, show
from ._sine import BivariateSine


class Mixture(Distribution):
    """A finite mixture, such as (3.5) and (3.6). Draws are in the first component's coordinates.

    Parameters
    ----------
    components : sequence of Distribution
        Distributions on one space.
    weights : array_like, optional
        Their shares, which are scaled to add up to 1; equal by default.

    Examples
    --------
    >>> from rmquantile.distributions import Mixture, Uniform, VonMisesFisher
    >>> Mixture([VonMisesFisher([0, 0, 1], 20), Uniform(2)], weights=[4, 1])
    Mixture([VonMisesFisher(mu=(0, 0, 1), kappa=20), Uniform(S²)], weights=(0.8, 0.2))
    """

    def __init__(self, components: Iterable[Distribution], weights: Any = None) -> None:
        self.components = _distributions(components, Message("component of a Mixture"))
        super().__init__(self.components[0]._like)
        for component in self.components:
            check_points(component._like, "A component", self._like)
        count = len(self.components)
        shares = np.ones(count) if weights is None else check_weights(weights, "weights", count)
        if np.isnan(shares).any():
            raise ValueError("weights has missing values.")
        self.weights = shares / shares.sum()

    def _sample(self, n: int, rng: np.random.Generator) -> Floats:
        labels = rng.choice(len(self.weights), size=n, p=self.weights)
        vectors = np.empty((n, self.manifold.width))
        for k, component in enumerate(self.components):
            vectors[labels == k] = component._sample(int(np.sum(labels == k)), rng)
        return vectors

    def _logpdf(self, vectors: Floats) -> Floats:
        pairs = zip(self.weights, self.components, strict=True)
        return np.logaddexp.reduce([np.log(w) + part._logpdf(vectors) for w, part in pairs if w])

    def __repr__(self) -> str:
        return Message(f"Mixture({list(self.components)}, weights={show(self.weights)})")


class Product(Distribution):
    """Independent distributions side by side, on the product of their spaces.

    Parameters
    ----------
    *factors : Distribution

    Examples
    --------
    >>> import rmquantile as rq
    >>> from rmquantile.distributions import Product, VonMises, VonMisesFisher
    >>> model = Product(VonMisesFisher(rq.latlon(50, 0), 20), VonMises(14, 2, units="hours"))
    >>> model.rvs(10, rng=0)
    <10 points on S² × S¹: lat, lon, angle>
    """

    def __init__(self, *factors: Distribution) -> None:
        self.factors = _distributions(factors, Message("factor of a Product"))
        super().__init__(product(*(factor._like for factor in self.factors)))

    def _sample(self, n: int, rng: np.random.Generator) -> Floats:
        return np.hstack([factor._sample(n, rng) for factor in self.factors])

    def _logpdf(self, vectors: Floats) -> Floats:
        ends = np.cumsum([factor.manifold.width for factor in self.factors])
        pairs = zip(self.factors, np.split(vectors, ends[:-1], axis=1), strict=True)
        return np.sum([factor._logpdf(part) for factor, part in pairs], axis=0)

    def __repr__(self) -> str:
        return Message(f"Product({', '.join(map(repr, self.factors))})")


class ProductFamily:
    """A family of products: independent factors, each fitted by its own family.

    Parameters
    ----------
    *families : family or Distribution
        One for each factor of the space, in order; `BivariateSine` takes two circles. A
        distribution, such as ``Uniform(1)``, is kept as it is.

    Examples
    --------
    >>> import rmquantile as rq
    >>> from rmquantile.distributions import ProductFamily, Uniform, VonMises
    >>> y = rq.torus([[23, 4], [0.5, 11], [1, 15], [3.5, 20]], units="hours")
    >>> ProductFamily(VonMises, Uniform(1)).fit(y)
    Product(VonMises(mu=0.9772, kappa=6.023), Uniform(S¹))
    """

    def __init__(self, *families: Any) -> None:
        self.families = families
        if not families or not all(
            isinstance(f, Distribution) or hasattr(f, "fit") for f in families
        ):
            raise TypeError(
                Message(
                    "ProductFamily takes families that have a fit, such as VonMises, and "
                    "distributions to keep as they are, such as Uniform(1)."
                )
            )

    def fit(self, points: Points, *, nan_policy: str = "raise", weights: Any = None) -> Product:
        """Return the product of the factors' maximum-likelihood fits, or raise a `FitError`."""
        inputs: dict[str, Any] = {"points": check_points(points, "points")}
        if weights is not None:
            inputs["weights"] = check_weights(weights, "weights", len(points), points.index)
        keep = complete_rows(nan_policy, **inputs)
        # Users' own families need not take weights unless there are some.
        options = {} if weights is None else {"weights": inputs["weights"][keep]}
        if (wanted := _factor_count(self)) != len(points.manifold.factors):
            raise ValueError(
                f"{self} cannot be fitted on {points.manifold}: it covers {wanted} factors, "
                f"and the space has {len(points.manifold.factors)}."
            )
        return Product(*self._fit_factors(points[keep], options))

    def _fit_factors(self, points: Points, options: dict[str, Any]) -> Iterator[Distribution]:
        end = 0
        for family in self.families:
            start, end = end, end + _factor_count(family)
            part = points.factor(*range(start, end))
            if isinstance(family, Distribution):
                check_points(part, f"The factor for {family}", family.manifold)
                yield family
            else:
                yield family.fit(part, **options)

    def __repr__(self) -> str:
        names = (getattr(family, "__name__", None) or repr(family) for family in self.families)
        return Message(f"ProductFamily({', '.join(names)})")


def _factor_count(family: Any) -> int:
    if isinstance(family, ProductFamily):
        return sum(map(_factor_count, family.families))
    if isinstance(family, Distribution):
        return len(family.manifold.factors)
    return 2 if family is BivariateSine else 1


def _distributions(values: Any, role: str) -> tuple[Distribution, ...]:
    parts = tuple(values) if isinstance(values, Iterable) else (values,)
    if not parts or not all(isinstance(part, Distribution) for part in parts):
        raise TypeError(
            Message(
                "Each {role} must be a distribution with its parameters, such as "
                "VonMisesFisher([0, 0, 1], 10), and there must be at least one. "
                "To fit independent factors, use ProductFamily.",
                role=role,
            )
        )
    return parts
