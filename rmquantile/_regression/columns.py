"""One covariate's column: numbers, times, durations or categories."""

from typing import Any

import numpy as np

from .._base import Floats, RowError, as_numbers, check_length, read_labels
from .._geometry import Points

#: Each category takes a column of its own in every distance.
MAX_CATEGORIES = 50
#: Times and durations are measured in this.
DAY = np.timedelta64(1, "D")
EPOCH = np.datetime64(0, "us")

_KINDS = {
    **dict.fromkeys(("categorical", "boolean", "string"), "category"),
    **dict.fromkeys(("datetime64", "datetime", "date"), "time"),
    **dict.fromkeys(("timedelta64", "timedelta"), "duration"),
}


def kind_of(column: Any) -> str:
    """Return "real", "time", "duration", "category" or the space of points."""
    if isinstance(column, Points):
        return str(column.manifold)
    if getattr(getattr(column, "dtype", None), "kind", None) in ("f", "i", "u"):
        return "real"
    from pandas.api.types import infer_dtype

    return _KINDS.get(infer_dtype(column), "real")


def read_column(values: Any, name: str, like: Any = None) -> Any:
    """Return Points, floats, NumPy's times or durations, or a pandas Categorical of text.

    `like` is the fit's column, whose categories the result gets.
    """
    if isinstance(values, Points):
        return values
    check_length(values, name)
    kind, wanted = kind_of(values), None if like is None else kind_of(like)
    if wanted == "category":
        return _known_categories(values, name, like)
    if kind == "real" and wanted not in ("time", "duration"):
        return as_numbers(values, name)
    import pandas as pd

    if kind == "time" or (wanted == "time" and (kind == "category" or pd.isna(values).all())):
        times = pd.to_datetime(pd.Series(values), utc=True, format="ISO8601")
        return times.dt.tz_localize(None).to_numpy("datetime64[us]")
    if kind == "duration" or (wanted == "duration" and pd.isna(values).all()):
        return pd.to_timedelta(pd.Series(values)).to_numpy("timedelta64[us]")
    return (
        _categories(values, name) if kind == "category" and not wanted else as_numbers(values, name)
    )


def as_vectors(column: Any) -> Floats:
    """Return the numbers that stand for a column. Each category is an axis of a sphere."""
    kind = kind_of(column)
    if kind == "category":
        axes = np.eye(max(len(column.categories), 2))
        return np.vstack([axes, np.nan * axes[0]])[column.codes]
    if kind in ("time", "duration"):
        return ((column - EPOCH if kind == "time" else column) / DAY)[:, None]
    return column[:, None] if kind == "real" else column.vectors


def _labelled(values: Any, name: str) -> tuple[np.ndarray, list[str]]:
    codes, labels = read_labels(values, name)
    # The category 2 is the same whether it comes as an integer, a float or a level of R's.
    whole = (int(v) if isinstance(v, float) and v.is_integer() else v for v in labels)
    return codes, list(map(str, whole))


def _categories(values: Any, name: str) -> Any:
    import pandas as pd

    codes, labels = _labelled(values, name)
    if pd.api.types.infer_dtype(values) == "string":
        numbers = pd.to_numeric(pd.Series(labels).str.replace(",", "."), errors="coerce")
        if numbers.notna().mean() > 0.5:
            # Numbers that were read as text are far more common than numerals as labels.
            as_numbers(values, name)
    alone = len(labels) == np.count_nonzero(codes >= 0)
    if alone or len(labels) > MAX_CATEGORIES:
        fault = "one row for each value" if alone else f"more than {MAX_CATEGORIES} categories"
        raise ValueError(
            f"{name} has {fault}, such as {labels[0]!r}. Identifiers say nothing about new rows, "
            "so leave them out or pass them as clusters=. Convert dates or numbers from text first."
        )
    return pd.Categorical.from_codes(codes, labels)


def _known_categories(values: Any, name: str, like: Any) -> Any:
    import pandas as pd

    codes, labels = _labelled(values, name)
    known = np.append(like.categories.get_indexer(labels), -1)[codes]
    if len(unseen := np.flatnonzero((known < 0) & (codes >= 0))):
        raise RowError(
            f"{name} has the category {labels[codes[unseen[0]]]!r} in {{rows}}, which the fit "
            f"never saw. It knows {', '.join(map(repr, like.categories))}.",
            unseen,
        )
    return pd.Categorical.from_codes(known, like.categories)
