"""Conversion between rpy2's objects and this package's.

Nothing here may load the R package or reticulate: inside rpy2, reticulate hangs at exit.
"""

import io
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from .._base import Measured
from .._geometry import Points, circle, sphere, torus
from .._storage import load
from ._angles import restate
from ._inbound import from_parts
from ._outbound import key_of, to_parts
from ._parts import RValue, plain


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
    try:
        parts = _shared()["take_apart"](value)
    except ri.embedded.RRuntimeError as error:
        raise TypeError(str(error).removeprefix("Error: ").strip()) from None
    result = from_parts(_to_python(parts), "value")
    if "rmq_model" in value.rclass or ("rmq_points" in value.rclass and units is None):
        return result
    columns = result if isinstance(result, list) else [result]
    is_table = np.ndim(result.numbers if isinstance(result, Measured) else 0) == 2
    if any(isinstance(column, Points | Measured) for column in columns) and not is_table:
        return restate(columns, units, None)
    if units == "vectors":
        return sphere(result)
    return torus(result, units) if is_table or np.ndim(result) == 2 else circle(result, units)


def to_r(value: Any) -> Any:
    """Convert a result to an R object, the same as the R package would return.

    A test becomes an ``htest``, and a pandas table a ``data.frame``. Fits and points become those
    of the R package. Row numbers start at 1, and NaN becomes NA.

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
    return ro.default_converter.rpy2py(_shared()["put_together"](_to_rpy2(plain(parts))))


@cache
def _shared() -> Any:
    """Return the functions of parts.R."""
    import rpy2.rinterface as ri

    functions = ri.baseenv["new.env"](parent=ri.baseenv)
    ri.baseenv["sys.source"](str(Path(__file__).with_name("parts.R")), functions)
    functions["lend_fields"]()
    return functions


def _to_python(piece: Any) -> Any:
    """Convert the lists and bare vectors of parts.R as reticulate does."""
    import rpy2.rinterface as ri

    if piece.typeof == ri.RTYPES.NILSXP:
        return None
    attributes = tuple(piece.list_attrs())
    if piece.typeof == ri.RTYPES.VECSXP:
        items = [_to_python(item) for item in piece]
        return dict(zip(piece.names, items, strict=True)) if "names" in attributes else items
    if "dim" in attributes:
        return np.array(piece.memoryview()) if len(piece) else np.empty(0)
    return piece[0] if len(piece) == 1 else list(piece)


def _to_rpy2(piece: Any) -> Any:
    """Convert the result of `plain` as reticulate does."""
    import rpy2.rinterface as ri

    if piece is None:
        return ri.NULL
    if isinstance(piece, dict):
        return ri.baseenv["names<-"](_to_rpy2(tuple(piece.values())), ri.StrSexpVector(list(piece)))
    if isinstance(piece, tuple):
        return ri.ListSexpVector([_to_rpy2(item) for item in piece])
    if isinstance(piece, bytearray):
        return ri.ByteSexpVector(bytes(piece))
    array = np.asarray(piece)
    kinds: Any = {"b": ri.BoolSexpVector, "i": ri.IntSexpVector, "f": ri.FloatSexpVector}
    value = kinds.get(array.dtype.kind, ri.StrSexpVector)(array.ravel(order="F").tolist())
    return ri.baseenv["dim<-"](value, ri.IntSexpVector(array.shape)) if array.ndim > 1 else value
