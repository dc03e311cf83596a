"""The result of a test of samples, which also says how they differ."""

from collections.abc import Hashable
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from .._base import Ints, Summary, check_correction, corrected, summarize
from .._geometry import Points, describe_point
from .comparison import NULLS, Comparison
from .designs import FEWEST
from .estimates import Center, Contrasts, Effect, write_interval, write_radius
from .pool import Pool
from .resampling import Outcome
from .result import NOTABLE, TestResult, describe_pvalue

if TYPE_CHECKING:
    import pandas as pd

#: The effect that goes with each difference.
EFFECTS = {"any": "location", "location": "location", "spread": "spread", "shape": ""}
_SIZES = ["estimate", "low", "high"]


@dataclass(frozen=True, eq=False, repr=False)
class ComparisonResult(TestResult):
    """The result of a two-sample or k-sample test, which also says how the samples differ.

    Attributes
    ----------
    against : str
        The difference that was tested.
    data : Points
        All rows of the input; for two samples, those of `a` and then those of `b`.
    groups : ndarray
        Each row's label: "a" and "b" for two samples, and None for a dropped row.

    Examples
    --------
    >>> import rmquantile as rq
    >>> from rmquantile.distributions import VonMisesFisher
    >>> tight = VonMisesFisher(rq.latlon(50, 10), kappa=40).rvs(60, rng=1)
    >>> wide = VonMisesFisher(rq.latlon(50, 10), kappa=10).rvs(60, rng=2)
    >>> result = rq.two_sample_test(tight, wide, rng=0)
    >>> result.differences.query("pvalue < 0.01").index.tolist()
    ['spread']
    """

    against: str = field(kw_only=True)
    data: Points = field(kw_only=True)
    _comparison: Comparison = field(kw_only=True)
    _contrasts: Contrasts = field(kw_only=True)
    #: The rows of `data` that make up the samples, one sample after another.
    _rows: Ints = field(kw_only=True)

    @cached_property
    def groups(self) -> np.ndarray:
        samples = self._comparison.samples
        labels = np.fromiter(samples, dtype=object)
        groups = np.full(len(self.data), None)
        groups[self._rows] = np.repeat(labels, [len(sample) for sample in samples.values()])
        return groups

    @cached_property
    def images(self) -> Points:
        """Each row's image under the transport of the pooled rows; NaN for a dropped row."""
        return self._images_among(self._rows)

    def _images_among(self, rows: Ints) -> Points:
        """Return the images under the transport of these rows of `data` alone."""
        vectors, comparison = np.full(self.data.vectors.shape, np.nan), self._comparison
        chosen, pool = np.isin(self._rows, rows), comparison.pool
        if not chosen.all():
            pool = Pool(pool.manifold, np.vstack(comparison.lattice.vectors)[chosen])
        vectors[self._rows[chosen]] = pool.images(comparison.resampling.generator())
        return self.data.with_vectors(vectors)

    @cached_property
    def centers(self) -> dict[Hashable, Center]:
        """Each sample's `center`, under the test's design."""
        return dict(zip(self._comparison.samples, self._contrasts.centers, strict=True))

    @property
    def rounding(self) -> str:
        """Says so if some sample was rounded further, to the lattice of another; else empty."""
        note = self._comparison.lattice.note
        return note and f"compared on the coarsest lattice: steps of {note}"

    @property
    def differences(self) -> "pd.DataFrame":
        """The tests of location, spread and shape, one in each row; run when first asked for.

        Their p-values are not corrected for there being three. Beside them are the angle between
        centres and the ratio of spreads, with the two ends of their 95% intervals.
        """
        import pandas as pd

        rows = {name: [*o[:3], *_sizes(self._effect_of(name))] for name, o in self._named().items()}
        columns = ["statistic", "pvalue", "method", *_SIZES]
        frame = pd.DataFrame.from_dict(rows, "index", columns=columns)
        return frame.rename_axis("against")

    def pairwise(self, correction: str = "holm") -> "pd.DataFrame":
        """Run the same test on every pair of samples, and correct for their number.

        Parameters
        ----------
        correction : str
            A method of ``statsmodels.stats.multitest.multipletests``, such as "holm",
            "bonferroni" or "fdr_bh", or of R's ``p.adjust``, such as "BH" or "none".

        Returns
        -------
        DataFrame
            One row for each pair, with the columns first, second, statistic, pvalue,
            pvalue_corrected and method. The pair's own effect is in estimate, with its 95%
            interval, which is not corrected, in low and high. Groups that share no block get NaN.

        Examples
        --------
        >>> import rmquantile as rq
        >>> hours = [1, 2, 2.5, 3, 3.5, 4, 1.5, 2.2, 2.8, 3.2, 3.8, 5, 9, 10, 11, 11.5, 12, 13]
        >>> wards = ["A"] * 6 + ["B"] * 6 + ["C"] * 6
        >>> result = rq.k_sample_test(rq.circle(hours, units="hours"), wards, "location", rng=0)
        >>> result.pairwise().query("pvalue_corrected < 0.05")[["first", "second"]]
          first second
        1     A      C
        2     B      C
        """
        import pandas as pd

        correction = check_correction(correction)
        labels, contrasts = list(self._comparison.samples), self._contrasts
        measure = {"location": contrasts.angle, "spread": contrasts.ratio}.get(
            EFFECTS[self.against]
        )
        rows = [
            (labels[a], labels[b], *outcome[:3], *_sizes(measure(a, b) if measure else None))
            for a, b, outcome in self._comparison.pairs(self.against)
        ]
        columns = ["first", "second", "statistic", "pvalue", "method", *_SIZES]
        frame = pd.DataFrame(rows, columns=columns)
        frame.insert(4, "pvalue_corrected", np.nan)
        tested = frame["pvalue"].notna()
        frame.loc[tested, "pvalue_corrected"] = corrected(frame["pvalue"][tested], correction)
        return frame

    def summary(self) -> Summary:
        """Return the report as text, with each sample's size, centre and spread."""
        units, spreads = self._contrasts.ruler.units, self._contrasts.spreads
        rows = [
            (
                str(label),
                f"{center.n:,}",
                describe_point(self.data.with_vectors(center.estimate.vectors)),
                write_radius(center, 0.95),
                write_interval(units, spread.size),
            )
            for (label, center), spread in zip(self.centers.items(), spreads, strict=True)
        ]
        heading = ("Sample", "Rows", "Centre", "95% radius", "Spread")
        return summarize(self.title, self._facts(), heading, *rows)

    def _named(self) -> dict[str, Outcome]:
        names = [name for name in list(NULLS)[1:] if not self._comparison.obstacle(name)]
        own = Outcome(self.statistic, self.pvalue, self.method, self.null_distribution)
        return {
            name: own if name == self.against else self._comparison.test(name) for name in names
        }

    @cached_property
    def _effect(self) -> Effect | None:
        return self._effect_of(EFFECTS[self.against])

    def _effect_of(self, name: str) -> Effect | None:
        return getattr(self._contrasts, name) if name in ("location", "spread") else None

    def _findings(self) -> dict[str, str]:
        labels, named, contrasts = list(self._comparison.samples), self._named(), self._contrasts
        (first, second), (wide, tight) = contrasts.location.pair, contrasts.spread.pair
        angle = write_interval(contrasts.ruler.units, *_sizes(contrasts.location))
        ratio, scope = write_interval("", *_sizes(contrasts.spread)), self._comparison.design.scope
        details = {
            "location": f"{labels[first]} and {labels[second]} lie {angle} apart{scope}",
            "spread": f"{labels[wide]} is {ratio} times as wide as {labels[tight]}"
            * bool(np.isfinite(contrasts.spread.estimate)),
            "shape": "the samples are elongated differently"
            * ("shape" in named and max(named["shape"].pvalue, self.pvalue) <= NOTABLE),
        }
        coarse = "a sample is narrower than its step, which hides small differences"
        notes = [self.rounding, coarse * bool(named and self._comparison.hidden.pairs.max() > 0.7)]
        findings = {"Rounding": "; ".join(filter(None, notes))}
        for name, detail in details.items():
            pvalue = f"p = {describe_pvalue(named[name].pvalue)}" if name in named else ""
            findings[name.capitalize()] = ": ".join(filter(None, [pvalue, detail]))
        if not named:
            noun = self._comparison.design.noun
            findings["Other"] = f"naming the difference takes {FEWEST} {noun} in each sample"
        elif self.pvalue <= NOTABLE < min(outcome.pvalue for outcome in named.values()):
            findings["Other"] = "the samples differ in another way, such as skewness or modes"
        return findings


def _sizes(effect: Effect | None) -> list[float]:
    return [effect.estimate, *effect.interval(0.95)] if effect else [np.nan] * 3
