"""The one entry point of the R package: run a call, and answer in plain values."""

import io
import os
import re
import warnings
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

import rmquantile

from .. import distributions
from .._base import Message, RowError, check_count
from .._geometry import Points
from .._inference import TestResult
from .._regions import Regions
from .._regression import Covariates, QuantileRegression
from .._storage import load
from ._adapters import FUNCTIONS, METHODS
from ._angles import in_one_frame
from ._callbacks import as_null
from ._covariates import read_covariates, read_for_function
from ._inbound import Parts, from_parts
from ._outbound import key_of, to_parts
from ._parts import RValue, plain
from ._wording import in_r_terms

# R keeps no pointers. It can rebuild any result, and the latest few are kept here to spare that.
_KEPT = 4
_recent: dict[str, Any] = {}

_PROCESS = os.getpid()
# The interpreter's own message, which names a function that R's users never see.
_UNKNOWN_ARGUMENT = re.compile(r"[\w.]+\(\) got an unexpected keyword argument '(\w+)'.*")
_SINCE_DESIGNS = ("design", "n_units", "caution", "effect", "units")
# An effect does not depend on the resamples, so one is enough to measure it again.
_ONE = {"type": "double", "values": 1.0}
_COVARIATES = ("x", "x0", "at")


def call(request: dict[str, Any], subset: Parts | None = None) -> Any:
    """Run a request, and return its ``value`` or its ``error``, with its ``warnings``.

    A request has the ``name`` of a function or method, its ``arguments`` by name, any ``dots``,
    and for a method its ``receiver``. If its rows are a `subset` of a table, errors count there.
    """
    answer: dict[str, Any] = {}
    with warnings.catch_warnings(record=True) as caught:
        # Setting a filter also forgets which warnings were shown before.
        warnings.simplefilter("default", UserWarning)
        try:
            result = _run(request)
            parts = to_parts(result)
            answer["key"] = _remember(result, parts)
            answer["value"] = plain(parts)
        except Exception as error:
            answer["error"] = plain(to_parts(_condition(error, subset)))
    answer["warnings"] = tuple(_worded(warning.message) for warning in caught)
    return answer


def _run(request: dict[str, Any]) -> Any:
    name, receiver = request["name"], _value(request["receiver"], "The first argument")
    arguments = _arguments(request, receiver)
    dots = [_value(parts, "Each argument") for parts in request["dots"]]
    if name not in ("independence_test", "joined", "converted"):
        among = dict(_points_among({"the fit": receiver, **arguments}))
        free = {key: among.pop(key) for key in list(among) if among[key] is arguments.get(key)}
        arguments |= in_one_frame(free, among)
    if receiver is None:
        function = FUNCTIONS.get(name) or getattr(rmquantile, name, None)
        return (function or getattr(distributions, name))(*dots, **arguments)
    if name in METHODS:
        return METHODS[name](receiver, **arguments)
    if not hasattr(type(receiver), name) and not hasattr(receiver, name):
        raise TypeError(
            Message(
                "{owner} has no {name}.",
                owner=receiver if isinstance(receiver, type) else "This result",
                name=name,
            )
        )
    member = getattr(receiver, name)
    return member(**arguments) if callable(member) else member


def _arguments(request: dict[str, Any], receiver: Any) -> dict[str, Any]:
    given = dict(request["arguments"])
    arguments = {key: _value(given[key], key) for key in given if key not in _COVARIATES}
    model = arguments.get("what", receiver)
    for key in given.keys() - arguments.keys():
        if isinstance(model, QuantileRegression) and isinstance(model.x, Covariates):
            arguments[key] = read_covariates(given[key], key, model)
        elif isinstance(model, QuantileRegression) or callable(arguments.get("weights")):
            arguments[key] = read_for_function(given[key], key)
        else:
            arguments[key] = read_covariates(given[key], key, None)
    if "rng" in arguments:
        arguments["rng"] = check_count(arguments["rng"], "rng", 0)
    if "null" in arguments:
        arguments["null"] = as_null(arguments["null"])
    if "n_jobs" in arguments and (os.getpid() != _PROCESS or _holds_function(given.get("null"))):
        # A child of mclapply would wait for its parent's workers, and R functions run on R's own
        # thread only. No result depends on the number of workers.
        arguments["n_jobs"] = 1
    return arguments


def _holds_function(parts: Parts | None) -> bool:
    if parts is not None and parts.get("type") == "list":
        return any(map(_holds_function, parts["values"]))
    return parts is not None and parts.get("type") == "closure"


def _points_among(arguments: dict[str, Any]) -> Iterator[tuple[str, Points]]:
    """Yield the points that each argument is or speaks of, other than covariates."""
    for name, value in arguments.items():
        if name in _COVARIATES or isinstance(value, type | distributions.Uniform):
            continue
        if isinstance(value, Points):
            yield name, value
        elif isinstance(value, Regions | QuantileRegression):
            yield name, value.data if isinstance(value, Regions) else value.y
        elif name == "components" and isinstance(value, list):
            yield from _points_among({f"component {k}": part for k, part in enumerate(value, 1)})
        elif name == "options" and isinstance(value, dict):
            yield from _points_among(value)
        elif hasattr(value, "rvs") and isinstance(draw := value.rvs(1, rng=0), Points):
            yield name, draw


def _value(parts: Parts | None, name: str) -> Any:
    """Rebuild an argument.

    A result comes as a ``key``, with its ``saved`` form or the ``request`` that made it. If that
    made a list of results, ``item`` says which one this is.
    """
    if parts is None or "key" not in parts:
        return from_parts(parts, name)
    result = _recent.pop(parts["key"], None)
    if result is None:
        if not (parts["saved"] or parts["request"]):
            raise ValueError("This result was made in Python, and only its fields came with it.")
        if parts.get("fields"):
            result = _restore_test(from_parts(parts["fields"], name), parts["request"])
        else:
            result = load(io.BytesIO(parts["saved"])) if parts["saved"] else _run(parts["request"])
    _keep(parts["key"], result)
    return result[parts["item"] - 1] if parts["item"] else result


def _restore_test(fields: dict[str, Any], request: dict[str, Any]) -> TestResult:
    """Rebuild a test from its htest, which it must agree with. The request gives the rest."""
    outcome = {
        "statistic": float(fields["statistic"]),
        "pvalue": float(fields["p.value"]),
        "method": fields["calibration"],
        "null_distribution": np.atleast_1d(fields["null_distribution"]),
        "title": fields["method"],
        **{name: fields[name] for name in ("null_hypothesis", "approximation", "n", "n_dropped")},
    }
    arguments = dict(request["arguments"])
    is_current = "design" in fields
    if is_current:
        outcome |= {name: fields[name] for name in _SINCE_DESIGNS}
    if "against" not in arguments:
        again = {**request, "arguments": arguments | {"n_resamples": _ONE}}
        measure = (lambda: _run(again)._effect) if "estimate" in fields else None
        return TestResult(**outcome, fitted=fields.get("fitted"), _measure=measure)
    # An earlier version took samples that this one refuses for a named difference.
    against = from_parts((arguments.get if is_current else arguments.pop)("against"), "against")
    return replace(_run({**request, "arguments": arguments}), against=against, **outcome)


def _remember(result: Any, parts: Any) -> str | None:
    """Keep a result, or a list of them, and return its key."""
    attributes = parts.attributes if isinstance(parts, RValue) else {}
    is_sweep = isinstance(result, list) and any(isinstance(item, Regions) for item in result)
    if not is_sweep and "rmq_result" not in attributes.get("class", ()):
        return None
    key = key_of(attributes.get("saved"))
    _keep(key, result)
    return key


def _keep(key: str, result: Any) -> None:
    _recent[key] = result
    for old in list(_recent)[:-_KEPT]:
        del _recent[old]


def _worded(condition: Any) -> str:
    message = next(iter(condition.args), None)
    if isinstance(message, Message):
        return in_r_terms(message)
    if unknown := _UNKNOWN_ARGUMENT.fullmatch(str(condition)):
        return f"unused argument ({unknown[1]})"
    return str(condition) or type(condition).__name__


def _condition(error: Exception, subset: Parts | None) -> dict[str, Any]:
    if isinstance(error, RowError):
        numbers = np.atleast_1d(subset["values"] if subset else []).astype(np.int64)
        rows = numbers[error.rows] if error.rows.max() < len(numbers) else error.rows + 1
        message = RowError(in_r_terms(error.template), rows).message()
        return {"message": message, "class": "rmq_row_error", "rows": rows}
    kind = "rmq_fit_error" if isinstance(error, distributions.FitError) else None
    return {"message": _worded(error), "class": kind}
