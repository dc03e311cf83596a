"""The result that every test returns."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, ClassVar

from .._base import Floats, Summary, draw, summarize
from .combination import SMALLEST_PVALUE

if TYPE_CHECKING:
    import pandas as pd


def describe_pvalue(pvalue: float) -> str:
    """Write a p-value for a report."""
    return f"{pvalue:.3g}" + " or less" * (pvalue <= SMALLEST_PVALUE)


@dataclass(frozen=True, eq=False, repr=False)
class TestResult:
    """The result of a test. Printed, it gives a short report.

    Attributes
    ----------
    statistic : float
        Large values speak against the null hypothesis.
    pvalue : float
        In (0, 1]. From resamples it is (1 + count) / (1 + resamples), counting ties.
    method : {"permutation", "simulation", "bootstrap", "limit law"}
        Where the null distribution came from.
    null_distribution : ndarray
        The statistic of each resample; under the limit law, a sample from that law.
    title, null_hypothesis : str
        The test, and what it tests, in words.
    n, n_dropped : int
        The rows used, and those that ``nan_policy="omit"`` left out.
    approximation : str
        What makes the level approximate; empty if it is exact.
    fitted : object or None
        In a test of fit to a family, the fitted distribution.

    Examples
    --------
    >>> import rmquantile as rq
    >>> print(rq.uniformity_test(rq.circle([1, 1.5, 2, 2.5, 3, 23], units="hours"), rng=0))
    Test of uniformity on S¹
    <BLANKLINE>
    Null       the distribution is uniform
    Rows       6
    Statistic  ...
    p-value    0.00... (simulation, 9,999 resamples)
    Level      exact
    Assumes    that the rows are independent
    """

    # Keeps pytest from collecting this class in users' test files.
    __test__: ClassVar[bool] = False

    statistic: float
    pvalue: float
    method: str
    null_distribution: Floats
    title: str = field(kw_only=True)
    null_hypothesis: str = field(kw_only=True)
    n: int = field(kw_only=True)
    n_dropped: int = field(kw_only=True)
    approximation: str = field(kw_only=True, default="")
    fitted: Any = field(kw_only=True, default=None)

    @property
    def exact(self) -> bool:
        """Whether the level holds exactly at this sample size."""
        return self.method != "limit law" and not self.approximation

    @property
    def n_resamples(self) -> int:
        """The number of resamples behind the p-value; 0 for the limit law."""
        return 0 if self.method == "limit law" else len(self.null_distribution)

    def summary(self) -> Summary:
        """Return the report as text."""
        return summarize(self.title, self._facts())

    def to_frame(self) -> "pd.DataFrame":
        """Return the result as one row, so that the results of many tests can be stacked."""
        import pandas as pd

        names = ("statistic", "pvalue", "method", "n_resamples", "exact", "n", "n_dropped")
        return pd.DataFrame([{"test": self.title, **{name: getattr(self, name) for name in names}}])

    def plot(self, *args: Any, **options: Any) -> Any:
        """Draw the statistic in its null distribution."""
        return draw(self, *args, **options)

    def __repr__(self) -> str:
        return str(summarize(self.title, self._facts()))

    def _facts(self) -> dict[str, str]:
        resamples = f", {self.n_resamples:,} resamples" if self.n_resamples else ""
        reason = self.approximation or "the sample is large enough for the limit law"
        return {
            "Null": self.null_hypothesis,
            **({} if self.fitted is None else {"Fitted": repr(self.fitted)}),
            "Rows": f"{self.n:,}" + (f" ({self.n_dropped:,} dropped)" if self.n_dropped else ""),
            "Statistic": f"{self.statistic:.4g}",
            "p-value": f"{describe_pvalue(self.pvalue)} ({self.method}{resamples})",
            "Level": "exact" if self.exact else f"approximate: {reason}",
            **self._findings(),
            "Assumes": "that the rows are independent",
        }

    def _findings(self) -> dict[str, str]:
        return {}
