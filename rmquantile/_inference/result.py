"""The result that every test returns."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple

import numpy as np

from .._base import Floats, Summary, check_level, draw, summarize
from .combination import SMALLEST_PVALUE
from .designs import Design
from .estimates import Effect, write_interval
from .resampling import Outcome, from_resamples

if TYPE_CHECKING:
    import pandas as pd


#: A report calls a p-value notable up to this, and says so if none can be.
NOTABLE = 0.05


class ConfidenceInterval(NamedTuple):
    """The two ends of an interval, named as in SciPy."""

    low: float
    high: float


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
    method : {"permutation", "reflection", "cyclic shifts", "simulation", "bootstrap", "limit law"}
        Where the null distribution came from.
    null_distribution : ndarray
        The statistic of each resample; under the limit law, a sample from that law.
    title, null_hypothesis : str
        The test, and what it tests, in words.
    n, n_dropped : int
        The rows used, and those that ``nan_policy="omit"`` left out.
    design : str
        What the independent units are, in words.
    n_units : int
        Their number: rows, pairs, blocks, clusters, or stretches of a series.
    caution : str
        Says so if rows that were taken as independent do not look it; else empty.
    effect, units : str
        The name of the `estimate`, and its unit. They are empty if there is none.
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
    Effect     mean resultant length 0.944 (95%: ...)
    Assumes    that the rows are independent
    """

    # Keeps pytest from collecting this class in users' test files.
    __test__: ClassVar[bool] = False

    statistic: float
    pvalue: float
    method: str
    null_distribution: Floats
    n_units: int = 0
    title: str = field(kw_only=True)
    null_hypothesis: str = field(kw_only=True)
    n: int = field(kw_only=True)
    n_dropped: int = field(kw_only=True)
    approximation: str = field(kw_only=True, default="")
    fitted: Any = field(kw_only=True, default=None)
    design: str = field(kw_only=True, default="")
    caution: str = field(kw_only=True, default="")
    effect: str = field(kw_only=True, default="")
    units: str = field(kw_only=True, default="")
    #: Measures the effect, which is done when it is first asked for.
    _measure: Callable[[], Effect] | None = field(kw_only=True, default=None)

    @property
    def estimate(self) -> float:
        """The size of the `effect`, in `units`; NaN if the test has none."""
        return self._effect.estimate if self._effect else np.nan

    def confidence_interval(self, level: float = 0.95) -> ConfidenceInterval:
        """Return the interval for the `estimate`, as ``(low, high)``.

        It allows for the design. An angle's interval holds when the true angle is 0 too, and its
        upper limit says how far apart the centres could still be: the bound of an equivalence test.

        Examples
        --------
        >>> import numpy as np
        >>> import rmquantile as rq
        >>> a = rq.circle([6.1, 6.8, 6.4, 7.3, 6.9, 7.7, 7.1], units="hours")
        >>> b = rq.circle([8.2, 9.3, 8.8, 8.1, 9.6, 9.0, 8.5], units="hours")
        >>> result = rq.two_sample_test(a, b, against="location", rng=0)
        >>> round(result.estimate, 1), np.round(result.confidence_interval(0.95), 1)
        (1.9, array([1. , 2.7]))
        """
        limit = check_level(level)
        return ConfidenceInterval(*(self._effect.interval(limit) if self._effect else [np.nan] * 2))

    @property
    def least_pvalue(self) -> float:
        """The p-value that the most extreme rearrangement of these rows would get."""
        if self.method == "limit law":
            return SMALLEST_PVALUE
        values = np.sort(np.append(self.null_distribution, self.statistic))
        return from_resamples(values[-1], values[:-1], self.method).pvalue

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
        row = {name: getattr(self, name) for name in (*names, "n_units", "effect", "estimate")}
        return pd.DataFrame([{"test": self.title, **row, **self.confidence_interval()._asdict()}])

    def plot(self, *args: Any, **options: Any) -> Any:
        """Draw the statistic in its null distribution."""
        return draw(self, *args, **options)

    def __repr__(self) -> str:
        return str(summarize(self.title, self._facts()))

    def _facts(self) -> dict[str, str]:
        resamples = f", {self.n_resamples:,} resample{'s' * (self.n_resamples > 1)}" * bool(
            self.n_resamples
        )
        reason = self.approximation or "the sample is large enough for the limit law"
        least, plain = self.least_pvalue, Design.of_rows(0).describe(self.n)
        facts = {
            "Null": self.null_hypothesis,
            "Fitted": "" if self.fitted is None else repr(self.fitted),
            "Rows": f"{self.n:,}" + (f" ({self.n_dropped:,} dropped)" if self.n_dropped else ""),
            "Design": self.design * (self.design != plain),
            "Statistic": f"{self.statistic:.4g}",
            "p-value": f"{describe_pvalue(self.pvalue)} ({self.method}{resamples})",
            "Limit": f"too few rearrangements: the least possible p is {least:.3g}"
            * (bool(least > NOTABLE)),
            "Level": "exact" if self.exact else f"approximate: {reason}",
            **self._findings(),
            "Assumes": "that the rows are independent" * (self.design in (plain, "")),
            "Caution": self.caution,
        }
        return {name: text for name, text in facts.items() if text}

    def _findings(self) -> dict[str, str]:
        if not self._effect:
            return {}
        size = write_interval(self.units, self.estimate, *self.confidence_interval())
        return {"Effect": f"{self.effect} {size}"}

    @cached_property
    def _effect(self) -> Effect | None:
        return self._measure() if self._measure else None


def reported(outcome: Outcome, design: Design, approximation: str = "") -> dict[str, Any]:
    """Return the fields of a result that follow from an outcome and the used rows' design."""
    n_units = outcome.n_units or len(design.keys)
    return outcome._asdict() | {
        "n": len(design.keys),
        "n_units": n_units,
        "design": design.describe(n_units),
        "approximation": approximation or design.approximation,
    }
