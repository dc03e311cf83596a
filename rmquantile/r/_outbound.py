"""Python values become R values.

A value leaves as a scalar, an array, a list of strings, or an `RValue` for R to put together,
whose ``values`` are a tuple if it is to be an R list.
"""

import hashlib
import inspect
import io
import uuid
from functools import singledispatch
from typing import Any

import numpy as np

from .._base import Summary
from .._geometry import Manifold, Points
from .._inference import Center, ComparisonResult, TestResult
from .._quantiles import QuantileRegions, Quantiles
from .._regions import Regions
from .._regression import Covariates, QuantileRegression
from .._transport import Transport
from ..distributions import Distribution, ProductFamily, RegressionModel
from ._callbacks import Sampler
from ._columns import column_parts
from ._parts import LARGEST_INTEGER, RValue
from ._wording import in_r_terms

_CONFIDENCE = 0.95
_WORDED = ("null_hypothesis", "design", "caution")


def r_object(values: Any, **attributes: Any) -> RValue:
    """Give attributes to a value in parts; ``class_`` stands for ``class``."""
    return RValue(values, {key.rstrip("_"): to_parts(value) for key, value in attributes.items()})


def r_list(fields: dict[str, Any], **attributes: Any) -> RValue:
    """Describe a named R list."""
    return r_object(tuple(map(to_parts, fields.values())), names=list(fields), **attributes)


def r_table(columns: dict[str, Any], n_rows: int) -> RValue:
    """Describe an R data frame."""
    # This is how R stores the row names 1 to n.
    automatic = RValue(np.array([np.nan, -n_rows]), mode="integer")
    return r_list(columns, class_="data.frame", **{"row.names": automatic})


@singledispatch
def to_parts(value: Any) -> Any:
    """Take a value apart for R."""
    if value is None or isinstance(value, bool | float | bytearray | RValue):
        return value
    if hasattr(value, "reset_index") and hasattr(value, "columns"):
        table = value.reset_index(drop=value.index.dtype.kind == "i" and not value.index.name)
        return r_table({str(name): column_parts(table[name]) for name in table}, len(table))
    if hasattr(value, "to_frame"):
        return column_parts(value)
    raise TypeError(f"{type(value).__name__} has no counterpart in R.")


@to_parts.register
def _text(value: str) -> str:
    return str(value)


@to_parts.register
def _integer(value: int) -> int | float:
    return value if abs(value) <= LARGEST_INTEGER else float(value)


@to_parts.register
def _scalar(value: np.generic) -> Any:
    return to_parts(value.item())


@to_parts.register
def _array(value: np.ndarray) -> Any:
    if value.ndim == 1 and value.dtype.kind in "OMm":
        return column_parts(value)
    fits = value.dtype.kind in "iu" and np.abs(value).max(initial=0) <= LARGEST_INTEGER
    kind = np.int32 if fits else float if value.dtype.kind in "iu" else value.dtype
    return np.asarray(value, dtype=kind)


@to_parts.register(list)
@to_parts.register(tuple)
def _sequence(value: Any) -> Any:
    if value and all(isinstance(item, str) for item in value):
        return list(value)
    return r_object(tuple(map(to_parts, value)))


@to_parts.register
def _mapping(value: dict) -> Any:
    return r_list(value)


@to_parts.register
def _manifold(value: Manifold) -> Any:
    return to_parts(np.array(value.dims))


@to_parts.register
def _transport(value: Transport) -> Any:
    plan = {"source": value.rows + 1, "target": value.columns + 1, "mass": value.mass}
    fields = {
        "cost": value.cost,
        "plan": r_table(plan, len(value.mass)),
        "potentials": dict(zip("uv", value.potentials, strict=True)),
    }
    return r_list(fields, class_="rmq_transport")


def _model(value: Any, family: str, parameters: dict[str, Any], kind: str) -> Any:
    """A model lives in R as the arguments that make it again."""
    description = in_r_terms(repr(value))
    return r_list({"family": family, **parameters}, class_=[kind, "rmq_model"], text=description)


@to_parts.register
def _distribution(value: Distribution) -> Any:
    names = [name for name in inspect.signature(type(value)).parameters if name != "units"]
    parameters = {name: getattr(value, name) for name in names}
    return _model(value, type(value).__name__, parameters, "rmq_distribution")


@to_parts.register
def _product_family(value: ProductFamily) -> Any:
    return _model(value, "ProductFamily", {"families": value.families}, "rmq_product_family")


@to_parts.register
def _family(value: type) -> Any:
    return r_list({"family": value.__name__}, class_="rmq_family")


@to_parts.register
def _regression_model(value: RegressionModel) -> Any:
    return _model(value, "regression_model", {"name": value.name}, "rmq_regression_model")


@to_parts.register
def _sampler(value: Sampler) -> None:
    """A fitted R function has nothing to show."""


@to_parts.register
def _test(value: TestResult) -> Any:
    """An htest. The tests of differences and of pairs stay with the engine until asked for."""
    shared = ("null_distribution", "n_resamples", "exact", "approximation")
    fields = {
        "statistic": r_object(float(value.statistic), names=["T"]),
        "parameter": r_object(value.n, names=["n"]),
        "p.value": value.pvalue,
        "method": value.title,
        "data.name": f"{value.n + value.n_dropped:,} rows",
        "calibration": value.method,
        **{name: getattr(value, name) for name in (*shared, "n", "n_dropped", "fitted")},
        **{name: getattr(value, name) for name in ("n_units", "least_pvalue", "effect", "units")},
        **{name: in_r_terms(getattr(value, name)) for name in _WORDED},
    }
    if value.effect:
        fields["estimate"] = r_object(float(value.estimate), names=[value.effect])
        ends = np.array(value.confidence_interval(_CONFIDENCE), dtype=float)
        fields["conf.int"] = r_object(ends, **{"conf.level": _CONFIDENCE})
    if isinstance(value, ComparisonResult):
        fields["rounding"] = value.rounding
    kinds = ["rmq_comparison"] * hasattr(value, "pairwise")
    return r_list(fields, class_=[*kinds, "rmq_test", "htest", "rmq_result"])


@to_parts.register
def _summary(value: Summary) -> Any:
    return r_object(value.worded(in_r_terms), class_="rmq_summary")


def public_fields(result: Any) -> dict[str, Any]:
    """Return everything public about a result but its methods."""
    values = ((name, getattr(result, name)) for name in dir(result) if not name.startswith("_"))
    return {name: value for name, value in values if not callable(value)}


def _fit(value: Any, fields: dict[str, Any], classes: list[str]) -> Any:
    text = repr(value)[1:-1].replace("QuantileRegression", "Quantile regression", 1)
    return r_list(fields, class_=[*classes, "rmq_result"], text=text, saved=_saved(value))


def key_of(saved: bytearray | None) -> str:
    """Return the name under which the engine keeps a result. Equal fits get equal names."""
    return hashlib.sha256(saved).hexdigest() if saved else uuid.uuid4().hex


def _saved(value: Any) -> bytearray | None:
    """Return the versioned file that `load` reads, which unlike a pointer survives saveRDS."""
    has_function = isinstance(value, QuantileRegression) and not isinstance(value.x, Covariates)
    if has_function or not hasattr(value, "save"):
        return None
    file = io.BytesIO()
    value.save(file)
    return bytearray(file.getbuffer())


@to_parts.register
def _regions(value: Regions) -> Any:
    fields = public_fields(value)
    if isinstance(value, Center):
        return _fit(value, fields, ["rmq_center", "rmq_regions"])
    if not isinstance(value, QuantileRegions):
        return _fit(value, fields, ["rmq_density_regions", "rmq_regions"])
    if not isinstance(value, Quantiles):
        return _fit(value, fields, ["rmq_regions"])
    fields["ranks"] = RValue(fields["ranks"].astype(float), mode="integer")
    return _fit(value, fields, ["rmq_quantiles", "rmq_regions"])


@to_parts.register
def _covariates(value: Covariates) -> Any:
    return r_object(tuple(map(_covariate, value.parts)), names=value.names)


def _covariate(part: Any) -> Any:
    return to_parts(part) if isinstance(part, Points) else column_parts(part)


@to_parts.register
def _regression(value: QuantileRegression) -> Any:
    return _fit(value, public_fields(value), ["rmq_quantile_regression"])
