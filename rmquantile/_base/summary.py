"""Plain-text summaries."""

from collections.abc import Callable, Sequence
from typing import Any, Self

from .text import printable


class Summary(str):
    """Text that shows itself as it is, at a prompt and in a notebook."""

    _parts: tuple[str, dict[str, str], tuple[Sequence[str], ...]]

    def __new__(cls, title: str, facts: dict[str, str], table: tuple[Sequence[str], ...]) -> Self:
        summary = super().__new__(cls, _lay_out(title, facts, table))
        summary._parts = title, facts, table
        return summary

    def __getnewargs__(self) -> Any:
        return self._parts

    def worded(self, reword: Callable[[str], str]) -> str:
        """Lay the summary out again, with a function applied to each of its entries."""
        title, facts, table = self._parts
        facts = {reword(name): reword(value) for name, value in facts.items()}
        return _lay_out(reword(title), facts, [list(map(reword, row)) for row in table])

    def __str__(self) -> str:
        return self.worded(printable)

    __repr__ = __str__


def summarize(title: str, facts: dict[str, str], *table: Sequence[str]) -> Summary:
    """Lay out a title, named facts, and a table whose first row is its heading."""
    return Summary(title, facts, table)


def _lay_out(title: str, facts: dict[str, str], table: Sequence[Sequence[str]]) -> str:
    width = max(map(len, facts))
    lines = [title, "", *(f"{name:<{width}}  {value}" for name, value in facts.items())]
    if table:
        widths = [max(map(len, column)) for column in zip(*table, strict=True)]
        rows = (zip(row, widths, strict=True) for row in table)
        lines += ["", *("  ".join(cell.rjust(size) for cell, size in row) for row in rows)]
    return "\n".join(lines)
