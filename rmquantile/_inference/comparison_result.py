"""The result of a test of samples, which also says how they differ."""

from collections.abc import Hashable
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from .._base import Floats, Ints, Summary, check_correction, corrected, summarize
from .._geometry import Points, describe_point
from .comparison import FEWEST, NULLS, Comparison
from .designs import read_design
from .estimates import Center
from .resampling import Outcome
from .result import TestResult, describe_pvalue

if TYPE_CHECKING:
    import pandas as pd

# The report describes a difference whose p-value is at most this.
_NOTABLE = 0.05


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
        vectors[self._rows] = comparison.pool.images(comparison.resampling.generator())
        return self.data.with_vectors(vectors)

    @cached_property
    def centers(self) -> dict[Hashable, Center]:
        """Each sample's `center`."""
        samples = self._comparison.samples.items()
        return {label: Center(y, None, "ranks", read_design(y)) for label, y in samples}

    @property
    def rounding(self) -> str:
        """Says so if some sample was rounded further, to the lattice of another; else empty."""
        note = self._comparison.lattice.note
        return note and f"compared on the coarsest lattice: steps of {note}"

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
            "bonferroni" or "fdr_bh", or of R's ``p.adjust``, such as "BH" or "none".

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

        correction = check_correction(correction)
        rows = [(a, b, *outcome[:3]) for a, b, outcome in self._comparison.pairs(self.against)]
        frame = pd.DataFrame(rows, columns=["first", "second", "statistic", "pvalue", "method"])
        frame.insert(4, "pvalue_corrected", corrected(frame["pvalue"], correction))
        return frame

    def summary(self) -> Summary:
        """Return the report as text, with each sample's size, centre and spread."""
        rows = [
            (
                str(label),
                f"{len(sample):,}",
                describe_point(self.data.with_vectors(self._comparison.pool.frame.invert(center))),
                self._length(spread),
            )
            for (label, sample), (center, spread) in zip(
                self._comparison.samples.items(), self._described, strict=True
            )
        ]
        heading = ("Sample", "Rows", "Centre", "Median distance")
        return summarize(self.title, self._facts(), heading, *rows)

    def _named(self) -> dict[str, Outcome]:
        names = [name for name in list(NULLS)[1:] if not self._comparison.obstacle(name)]
        own = Outcome(self.statistic, self.pvalue, self.method, self.null_distribution)
        return {
            name: own if name == self.against else self._comparison.test(name) for name in names
        }

    @cached_property
    def _described(self) -> list[tuple[Floats, float]]:
        return [self._comparison.center_and_spread(y) for y in self._comparison.samples.values()]

    def _length(self, distance: float) -> str:
        """A real factor is scaled to the directions beside it, so the length has no unit."""
        if self.data.manifold.real_columns.size:
            return f"{distance:.3g} scaled units"
        return f"{np.degrees(distance):.3g}°"

    def _findings(self) -> dict[str, str]:
        labels, named = list(self._comparison.samples), self._named()
        centers, spreads = map(np.array, zip(*self._described, strict=True))
        gaps = np.array([self.data.manifold.distance(c, centers) for c in centers])
        first, second = np.unravel_index(gaps.argmax(), gaps.shape)
        wide, tight = spreads.argmax(), spreads.argmin()
        details = {
            "location": f"the centres of {labels[first]} and {labels[second]} are "
            f"{self._length(gaps.max())} apart",
            "spread": f"the median distance from the centre is {self._length(spreads[wide])} in "
            f"{labels[wide]} and {self._length(spreads[tight])} in {labels[tight]}",
            "shape": "the samples are elongated differently",
        }
        findings = {
            name.capitalize(): f"p = {describe_pvalue(outcome.pvalue)}"
            + (f": {details[name]}" if max(outcome.pvalue, self.pvalue) <= _NOTABLE else "")
            for name, outcome in named.items()
        }
        if self.rounding:
            findings = {"Rounding": self.rounding, **findings}
        if not named:
            findings["Other"] = f"naming the difference takes {FEWEST} rows in each sample"
        elif self.pvalue <= _NOTABLE < min(outcome.pvalue for outcome in named.values()):
            findings["Other"] = "the samples differ in another way, such as skewness or modes"
        return findings
