"""Conversion between rpy2's objects and this package's.

Nothing here may load the R package or reticulate: inside rpy2, reticulate hangs at exit.
"""

import io
from typing import Any

import numpy as np

from .._base import Floats
from .._geometry import Points, circle, sphere, torus
from .._storage import load
from ._angles import restate
from ._inbound import Parts, from_parts
from ._outbound import RValue, key_of, to_parts


def from_r(value: Any, units: str | float | None = None) -> Any:
    """Convert an R object, as rpy2 holds it, to points or to a fit.

    Parameters
    ----------
    value : rpy2 object
        A ``circular`` object, whose units, zero, rotation and modulo are kept; a vector, matrix
        or data frame; or points, a distribution or a fit made by the R package. Every NA is
        missing.
    units : {"degrees", "radians", "hours", "vectors"} or float, optional
        Needed for plain numbers. Each column is an angle in these units, or with "vectors" each
        row is a unit vector.

    Examples
    --------
    >>> from rpy2.robjects import r  # doctest: +SKIP
    >>> code = "circular::circular(c(350, 20), units = 'degrees', template = 'geographics')"
    >>> from_r(r(code))  # doctest: +SKIP
    <2 points on S¹: angle>
    >>> from_r(r("cbind(phi = -60, psi = c(140, NA))"), units="degrees")  # doctest: +SKIP
    <2 points on T²: phi, psi>
    """
    import rpy2.rinterface as ri

    if not isinstance(value, ri.Sexp):
        raise TypeError(f"value must be an R object from rpy2, not {type(value).__name__}.")
    if "rmq_result" in value.rclass:
        if "saved" not in value.list_attrs():
            raise TypeError(
                "Of the R package's results, only fits that it can save open in Python."
            )
        return load(io.BytesIO(bytes(value.do_slot("saved"))))
    result = from_parts(_take_apart(value), "value")
    if "rmq_model" in value.rclass or ("rmq_points" in value.rclass and units is None):
        return result
    columns = result if isinstance(result, list) else [result]
    if any(isinstance(column, Points) for column in columns):
        return restate(result, units, None)
    if units == "vectors":
        return sphere(result)
    return torus(result, units) if np.ndim(result) == 2 else circle(result, units)


def to_r(value: Any) -> Any:
    """Convert a result to an R object, the same as the R package would return.

    A test becomes an ``htest``, and a pandas table a ``data.frame``. A fit or points become a list
    of plain fields, which the R package accepts. Row numbers start at 1, and NaN becomes NA.

    Examples
    --------
    >>> import rmquantile as rq
    >>> q = rq.quantiles(rq.circle([350, 355, 0, 10, 15], units="degrees"))
    >>> list(to_r(q.to_frame()).rx2("rank"))  # doctest: +SKIP
    [2, 1, 0, 1, 2]
    """
    import rpy2.robjects as ro

    parts = to_parts(value)
    if isinstance(parts, RValue) and parts.attributes.get("saved"):
        parts.attributes["key"] = key_of(parts.attributes["saved"])
    return ro.default_converter.rpy2py(_put_together(parts))


def _take_apart(value: Any) -> Parts | None:
    import rpy2.rinterface as ri

    base = ri.baseenv
    kind = base["typeof"](value)[0]
    if kind == "NULL":
        return None
    if "rmq_points" in value.rclass:
        fields = dict(zip(value.do_slot("names"), base["unclass"](value), strict=True))
        numbers = {name: _numbers(fields[name]) for name in ("vectors", "coordinates")}
        return {"type": "points", "charts": fields["charts"][0], **numbers}
    values: Any
    if kind == "list":
        values = [_take_apart(item) for item in base["unclass"](value)]
    elif kind == "character":
        values = [None if item is ri.NA_Character else item for item in base["c"](value)]
    elif kind in ("double", "integer", "logical"):
        values = _numbers(value)
    else:
        raise TypeError(f"An R value of type {kind} cannot be converted.")
    parts = {"type": kind, "values": values}
    for name in ("class", "names", "dim", "levels", "circularp"):
        if name in value.list_attrs():
            attribute = value.do_slot(name)
            parts[name] = _take_apart(attribute) if name == "circularp" else list(attribute)
    if kind != "list" and len(parts.get("dim", ())) == 2:
        parts["names"] = list(base["as.character"](base["colnames"](value)))
    return parts


def _numbers(value: Any) -> Floats:
    import rpy2.rinterface as ri

    numbers = np.array(ri.baseenv["as.double"](value).memoryview())
    # R's NA is a signalling NaN, which NumPy would warn of.
    return np.where(np.isnan(numbers), np.nan, numbers)


def _put_together(parts: Any) -> Any:
    import rpy2.rinterface as ri

    if parts is None:
        return ri.NULL
    if isinstance(parts, tuple):
        return ri.ListSexpVector([_put_together(item) for item in parts])
    if isinstance(parts, bytearray):
        return ri.ByteSexpVector(bytes(parts))
    if isinstance(parts, RValue):
        value = _put_together(parts.values)
        if parts.mode:
            value = ri.baseenv["as.vector"](value, parts.mode)
        return ri.baseenv["attributes<-"](value, _named(parts.attributes))
    array = np.asarray(parts)
    kinds: Any = {"b": ri.BoolSexpVector, "i": ri.IntSexpVector, "f": ri.FloatSexpVector}
    value = kinds.get(array.dtype.kind, ri.StrSexpVector)(array.ravel(order="F").tolist())
    if array.dtype.kind == "f":
        value = ri.baseenv["replace"](value, ri.baseenv["is.nan"](value), ri.NA_Real)
    return ri.baseenv["dim<-"](value, ri.IntSexpVector(array.shape)) if array.ndim > 1 else value


def _named(attributes: dict[str, Any]) -> Any:
    import rpy2.rinterface as ri

    values = _put_together(tuple(attributes.values()))
    return ri.baseenv["names<-"](values, ri.StrSexpVector(list(attributes)))
