"""The labels that pandas gives rows, by which the inputs of one call are matched."""

from typing import TYPE_CHECKING, Any, TypeAlias, TypeVar

if TYPE_CHECKING:
    import pandas as pd

Index: TypeAlias = "pd.Index | None"
T = TypeVar("T")


def index_of(values: Any) -> Index:
    """Return the row labels of pandas data or of points made from them; None for other values."""
    index = getattr(values, "index", None)
    return index if hasattr(index, "get_indexer") else None


def aligned(values: T, index: Index, name: str) -> T:
    """Return `values` in the order of `index`, if they have its labels in another order.

    Any other rows are matched by position, as those of a lagged series or of two subsets are.
    """
    own = index_of(values)
    if index is None or own is None or len(own) != len(index):
        return values
    named = set(own.names) - {None}
    if 1 < own.nlevels == index.nlevels == len(named) and named == set(index.names):
        own = own.reorder_levels(index.names)
    if own.equals(index):
        return values
    if own.nlevels != index.nlevels or not (own.isin(index).all() and index.isin(own).all()):
        return values
    if not own.is_unique:
        raise ValueError(
            f"{name} has the same row labels as the other input in another order, and labels such "
            f"as {own[own.duplicated()].tolist()[0]!r} repeat, so the rows cannot be matched. Take "
            "both from one table, or give that table an index without repeats."
        )
    rows: Any = getattr(values, "iloc", values)
    return rows[own.get_indexer(index)]


def positions(rows: Any, index: Index) -> Any:
    """Look the labels of a pandas Index up in `index`. Any other `rows` are positions already."""
    if index is None or not hasattr(rows, "get_indexer"):
        return rows
    if not index.is_unique:
        raise IndexError("The points' row labels repeat, so choose rows by a mask or by position.")
    found = index.get_indexer(rows)
    if (found < 0).any():
        raise IndexError(
            f"No row has the label {rows[found < 0].tolist()[0]!r}. For positions, pass an array."
        )
    return found


def on_one_index(inputs: dict[str, Any]) -> tuple[list[Any], Index]:
    """Return named inputs in the order of the first that has row labels, and those labels."""
    index = next((own for own in map(index_of, inputs.values()) if own is not None), None)
    return [aligned(values, index, name) for name, values in inputs.items()], index
