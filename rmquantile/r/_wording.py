"""The package's own words, with the R package's names and R's syntax."""

import re
from typing import Any

import numpy as np

import rmquantile

from .. import distributions
from .._base import Message

_PHRASES = {
    r"\bNone\b": "NULL",
    r"\bTrue\b": "TRUE",
    r"\bFalse\b": "FALSE",
    r", or pickle it": ", or use saveRDS()",
    r"y\.factor\(0, 1\)": "rmq_factor(y, 1:2)",
    r"(?<=\w)=(?=[^\s=.]|$)": " = ",
    r"(?<=\w)=(?= )": " =",
    r"(?<== )\((?=[-\d])": "c(",
    r"(?<=\()\[([-\d][^][]*)\]": r"c(\1)",
    r"(?<=\()\[(?=[A-Z])(.*)\]": r"list(\1)",
}
_METHODS = ("level", "contains", "cdf", "ppf", "contour", "calibrate", "pairwise", "at", "sweep")
_TYPES = {
    **dict.fromkeys(("ndarray", "float", "int"), "numbers"),
    **dict.fromkeys(("dict", "list"), "a list"),
    "str": "text",
    "bool": "logical",
    "DataFrame": "a data frame",
    "NoneType": "NULL",
}


def r_name(name: str) -> str:
    """Return the R function for a Python function or class: VonMises is rmq_von_mises."""
    return "rmq_" + re.sub(r"(?<=[a-z])(?=[A-Z])", "_", name).lower()


def in_r_terms(text: str) -> str:
    """Reword a `Message`. Any other text may hold the user's words anywhere, and stays as it is."""
    return text.worded(_reword, _show) if isinstance(text, Message) else text


def _reword(template: str) -> str:
    for pattern, replacement in _PHRASES.items():
        template = re.sub(pattern, replacement, template)
    makers = [name for name in distributions.__all__ if name not in ("Distribution", "FitError")]
    functions = [name for name in rmquantile.__all__ if name.islower() and name != "plot"]
    names = rf"\b(?:{'|'.join(makers)})\b|\.?\b(?:{'|'.join([*functions, *_METHODS])})(?=\()"
    return re.sub(names, lambda found: r_name(found[0].lstrip(".")), template)


def _show(value: Any, as_code: bool) -> Any:
    if isinstance(value, type):
        return _TYPES.get(value.__name__) or _reword(value.__name__)
    if isinstance(value, Message) or not as_code:
        return in_r_terms(value)
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, list | tuple):
        return f"c({', '.join(_show(item, True) for item in value)})"
    if value is None or isinstance(value, bool):
        return _reword(repr(value))
    return "NA" if isinstance(value, float) and np.isnan(value) else in_r_terms(repr(value))
