"""Plain-text summaries."""

from collections.abc import Sequence


class Summary(str):
    """Text that shows itself as it is, at a prompt and in a notebook."""

    def __repr__(self) -> str:
        return str(self)


def summarize(title: str, facts: dict[str, str], *table: Sequence[str]) -> Summary:
    """Lay out a title, named facts, and a table whose first row is its heading."""
    width = max(map(len, facts))
    lines = [title, "", *(f"{name:<{width}}  {value}" for name, value in facts.items())]
    if table:
        widths = [max(map(len, column)) for column in zip(*table, strict=True)]
        rows = (zip(row, widths, strict=True) for row in table)
        lines += ["", *("  ".join(cell.rjust(size) for cell, size in row) for row in rows)]
    return Summary("\n".join(lines))
