"""Samples compared: one transport of the pooled rows, and the result that says how they differ."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from itertools import combinations
from typing import TYPE_CHECKING

import numpy as np

from .._base import Floats, Ints, Summary, check_choice, progress, summarize
from .._geometry import Points, describe_point
from .named import Location, Scatter, aligned, robust_center
from .omnibus import any_difference
from .ranks import Ranks
from .resampling import Outcome, Resampling
from .result import TestResult, describe_pvalue

if TYPE_CHECKING:
    import pandas as pd

NULLS = {
    "any": "the samples have one distribution",
    "location": "the samples have one centre",
    "spread": "the samples have one spread",
    "shape": "the samples have one shape",
}
# The report describes a difference whose p-value is at most this.
_NOTABLE = 0.05
_CORRECTIONS = (
    "holm",
    "bonferroni",
    "sidak",
    "holm-sidak",
    "simes-hochberg",
    "hommel",
    "fdr_bh",
    "fdr_by",
    "fdr_tsbh",
    "fdr_tsbky",
)


class Comparison:
    """Labelled samples of one space, with the transports that their tests share."""

    def __init__(self, samples: Mapping[Hashable, Points], resampling: Resampling) -> None:
        self.samples, self.resampling = samples, resampling
        self.manifold = next(iter(samples.values())).manifold
        ends = np.cumsum([len(sample) for sample in samples.values()])
        self._groups = np.split(np.arange(ends[-1]), ends[:-1])
        self._outcomes: dict[str, Outcome] = {}

    @cached_property
    def vectors(self) -> Floats:
        """The samples one after another."""
        return np.vstack([sample.vectors for sample in self.samples.values()])

    @cached_property
    def ranking(self) -> Ranks:
        """The pooled rows, matched to the lattice."""
        return Ranks(self.manifold, self.vectors)

    def obstacle(self, against: str) -> str:
        """Say why this difference cannot be tested; empty if it can."""
        if against == "shape" and self.manifold.dim == 1:
            return 'The circle has no shape to test. Use against="spread" or "any".'
        label = min(self.samples, key=lambda label: len(self.samples[label]))
        if against in ("spread", "shape") and len(self.samples[label]) < 2:
            return f"Sample {label!r} has too few points: one point has no {against}."
        return ""

    def test(self, against: str) -> Outcome:
        """Run one of the four tests, once."""
        if reason := self.obstacle(against):
            raise ValueError(reason)
        if against not in self._outcomes:
            if against == "any":
                scores = self.ranking.scores().standardized()
                outcome = any_difference(scores, self._groups, self.resampling)
            elif against == "location":
                outcome = self._location.test(self.resampling)
            else:
                outcome = Scatter(against, self._aligned, self._groups).test(self.resampling)
            self._outcomes[against] = outcome
        return self._outcomes[against]

    def pair(self, first: Hashable, second: Hashable) -> "Comparison":
        """Return the comparison of two of the samples, without the rest."""
        return Comparison(
            {label: self.samples[label] for label in (first, second)}, self.resampling
        )

    @cached_property
    def _location(self) -> Location:
        return Location(self.ranking, self.vectors, self._groups)

    @cached_property
    def _aligned(self) -> Ranks:
        if not self._location.is_shifted():
            return self.ranking
        vectors = aligned(list(self.samples.values()), self.resampling.generator())
        return Ranks(self.manifold, vectors)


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
        vectors = np.full(self.data.vectors.shape, np.nan)
        comparison = self._comparison
        vectors[self._rows] = comparison.ranking.images(comparison.resampling.generator())
        return self.data.with_vectors(vectors)

    @property
    def differences(self) -> "pd.DataFrame":
        """The tests of location, spread and shape, one in each row; run when first asked for.

        Their p-values are not corrected for there being three.
        """
        import pandas as pd

        rows = {name: outcome[:3] for name, outcome in self._named().items()}
        frame = pd.DataFrame.from_dict(rows, "index", columns=["statistic", "pvalue", "method"])
        return frame.rename_axis("against")

    def pairwise(self, correction: str = "holm") -> "pd.DataFrame":
        """Run the same test on every pair of samples, and correct for their number.

        Parameters
        ----------
        correction : str
            A method of ``statsmodels.stats.multitest.multipletests``, such as "holm",
            "bonferroni" or "fdr_bh".

        Returns
        -------
        DataFrame
            One row for each pair, with the columns first, second, statistic, pvalue,
            pvalue_corrected and method.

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
        from statsmodels.stats.multitest import multipletests

        check_choice(correction, "correction", _CORRECTIONS)
        pairs = list(combinations(self._comparison.samples, 2))
        rows = [
            (*pair, *self._comparison.pair(*pair).test(self.against)[:3])
            for pair in progress(pairs, "Pairs", len(pairs))
        ]
        frame = pd.DataFrame(rows, columns=["first", "second", "statistic", "pvalue", "method"])
        frame.insert(4, "pvalue_corrected", multipletests(frame["pvalue"], method=correction)[1])
        return frame

    def summary(self) -> Summary:
        """Return the report as text, with each sample's size, centre and spread."""
        rows = [
            (
                str(label),
                f"{len(sample):,}",
                describe_point(self.data.with_vectors(center)),
                f"{spread:.3g}°",
            )
            for (label, sample), center, spread in zip(
                self._comparison.samples.items(), self._centers, self._spreads, strict=True
            )
        ]
        heading = ("Sample", "Rows", "Centre", "Median distance")
        return summarize(self.title, self._facts(), heading, *rows)

    def _named(self) -> dict[str, Outcome]:
        names = [name for name in list(NULLS)[1:] if not self._comparison.obstacle(name)]
        return {name: self._comparison.test(name) for name in names}

    @cached_property
    def _centers(self) -> Floats:
        samples = self._comparison.samples.values()
        return np.array([robust_center(sample.manifold, sample.vectors) for sample in samples])

    @cached_property
    def _spreads(self) -> Floats:
        pairs = zip(self._comparison.samples.values(), self._centers, strict=True)
        return np.degrees([np.median(y.manifold.distance(y.vectors, c)) for y, c in pairs])

    def _findings(self) -> dict[str, str]:
        labels, named = list(self._comparison.samples), self._named()
        gaps = np.degrees([self.data.manifold.distance(c, self._centers) for c in self._centers])
        first, second = np.unravel_index(gaps.argmax(), gaps.shape)
        wide, tight = self._spreads.argmax(), self._spreads.argmin()
        details = {
            "location": f"the centres of {labels[first]} and {labels[second]} are "
            f"{gaps.max():.3g}° apart",
            "spread": f"the median distance from the centre is {self._spreads[wide]:.3g}° in "
            f"{labels[wide]} and {self._spreads[tight]:.3g}° in {labels[tight]}",
            "shape": "the samples are elongated differently",
        }
        findings = {
            name.capitalize(): f"p = {describe_pvalue(outcome.pvalue)}"
            + (f": {details[name]}" if max(outcome.pvalue, self.pvalue) <= _NOTABLE else "")
            for name, outcome in named.items()
        }
        if self.pvalue <= _NOTABLE < min(outcome.pvalue for outcome in named.values()):
            findings["Other"] = "the samples differ in another way, such as skewness or modes"
        return findings
