"""Text that can be put in R's terms, and shown on any console, with users' own words left alone."""

import re
import sys
from collections.abc import Callable
from string import Formatter
from typing import Any, Self
from unicodedata import name, normalize

_PLAIN = {"×": "x", "°": " deg", "−": "-", "–": "-", "±": "+/-", "≤": "<=", "≥": ">=", "√": "sqrt"}
_POWER = re.compile("[⁰¹²³⁴⁵⁶⁷⁸⁹]+")


class Message(str):
    """Text that names functions or arguments, which R spells in its own way.

    The template is the package's, and is all that R rewords. Whatever may be the user's goes in a
    field, as for `str.format`. A class in a field stands for its name. Plain strings are never
    reworded, also where + joins one to a message.
    """

    template: str
    fields: dict[str, Any]

    def __new__(cls, template: str, /, **fields: Any) -> Self:
        message = super().__new__(cls, _fill(template, fields, str, _as_in_python))
        message.template, message.fields = template, fields
        return message

    def __add__(self, other: str) -> "Message":
        return Message("{first}{second}", first=self, second=other)

    def __radd__(self, other: str) -> "Message":
        return Message("{first}{second}", first=other, second=self)

    def __getnewargs_ex__(self) -> tuple[tuple[str], dict[str, Any]]:
        return (self.template,), self.fields

    def worded(self, reword: Callable[[str], str], show: Callable[[Any, bool], Any]) -> str:
        """Apply `reword` to the template, and ``show(value, as_code)`` to each field."""
        return _fill(self.template, self.fields, reword, show)


def _as_in_python(value: Any, as_code: bool) -> Any:
    if isinstance(value, type):
        return value.__name__
    return repr(value) if as_code else value


def _fill(
    template: str,
    fields: dict[str, Any],
    reword: Callable[[str], str],
    show: Callable[[Any, bool], Any],
) -> str:
    pieces = []
    for literal, key, spec, conversion in Formatter().parse(template):
        pieces.append(reword(literal))
        if key in fields:
            pieces.append(format(show(fields[key], conversion == "r"), spec or ""))
        elif key is not None:  # {rows}, which a RowError fills
            pieces.append(f"{{{key}}}")
    return "".join(pieces)


def printable(text: str) -> str:
    """Spell out what the console's encoding lacks: S² may become S^2, and κ kappa."""
    encoding = getattr(sys.stdout, "encoding", None) or "utf-8"

    def shown(piece: str) -> bool:
        return all(letter.encode(encoding, "ignore") for letter in piece)

    text = _POWER.sub(lambda m: m[0] if shown(m[0]) else "^" + normalize("NFKC", m[0]), text)
    return "".join(c if c.isascii() or shown(c) else _spelt(c) for c in text)


def _spelt(letter: str) -> str:
    if name(letter, "").startswith("GREEK SMALL LETTER"):
        return name(letter).split()[3].lower()
    return _PLAIN.get(letter) or letter.encode("ascii", "backslashreplace").decode()
