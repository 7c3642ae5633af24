"""What the text in a table's cell stands for: a cross, a number, or nothing."""

import math
import re
import shlex
import unicodedata
from collections.abc import Iterable
from typing import Literal

from hwnet.base.errors import warn

DecimalMark = Literal[".", ","]

MISSING = frozenset(["", "?", "na", "n/a", "#n/a", "nan", "null"])
"""In lower case."""

_CROSSES = {"x", "×", "✓", "✔", "1", "true", "t", "yes", "y", "wahr", "vrai"}
_BLANKS = {"", ".", "-", "0", "false", "f", "no", "n", "falsch", "faux"}
_LETTER_FAMILIES = ({"x"}, {"y", "n"}, {"t", "f"})
_ZERO_OR_ONE = re.compile(r"([01])(?:[.,]0+)?(?:e[+-]?0+)?")


def is_gap_among_words(cell: str) -> bool:
    """`Na` is sodium and `Nan` a name. Published contexts count `?` as a value of its own."""
    return cell.casefold() in MISSING and cell not in ("?", "Na", "Nan")


def folded(text: str) -> str:
    """The same for texts that differ only in case, kinds of space, width or a last period."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split()).rstrip(".")


def lookalikes(values: Iterable[str]) -> tuple[str, str] | None:
    """The first two values that only a slip of typing may have set apart."""
    spellings: dict[str, str] = {}
    for value in values:
        first = spellings.setdefault(folded(value), value)
        # Codes of one letter often differ only in case.
        if first != value and len(folded(value)) > 1:
            return first, value
    return None


def warn_of_lookalikes(values: Iterable[str], place: str) -> None:
    if pair := lookalikes(values):
        warn(f"{place} holds both {pair[0][:40]!r} and {pair[1][:40]!r}, which count as different")


def _plain_mark(cell: str) -> str:
    mark = unicodedata.normalize("NFKC", cell).strip().casefold()
    return match[1] if (match := _ZERO_OR_ONE.fullmatch(mark)) else mark


def is_mark(cell: str) -> bool:
    mark = _plain_mark(cell)
    return mark in _CROSSES or mark in _BLANKS


def not_a_mark(column: str) -> str:
    """The end of the message about a cell of this column, with options that can be pasted."""
    nominal, skip = (shlex.quote(f"{column}={scale}") for scale in ("nominal", "skip"))
    return (
        "which is neither a cross (X, 1, true, yes) nor a blank (empty, ., 0, false, no); "
        f"--scale {skip} leaves the column out, --scale {nominal} makes attributes of its values, "
        "and --scale nominal does so for all columns"
    )


class Marks(dict[str, bool]):
    """Maps the cells of one cross table to Booleans; any other cell is a KeyError.

    Letters of two families, such as x and y, are values of a many-valued table.
    """

    def __init__(self) -> None:
        self._letters: set[str] = set()

    def __missing__(self, cell: str) -> bool:
        mark = _plain_mark(cell)
        if not is_mark(mark):
            raise KeyError(cell)
        if len(mark) == 1 and mark.isalpha():
            if not any(self._letters | {mark} <= family for family in _LETTER_FAMILIES):
                raise KeyError(cell)
            self._letters.add(mark)
        self[cell] = mark in _CROSSES
        return self[cell]


def _number_pattern(decimal: str, thousands: str) -> re.Pattern[str]:
    whole = rf"(?:[0-9]+|[1-9][0-9]{{0,2}}([{thousands} '’])[0-9]{{3}}(?:\1[0-9]{{3}})*)"
    return re.compile(
        rf"[+-]?(?:{whole}(?:[{decimal}][0-9]*)?|[{decimal}][0-9]+)(?:[eE][+-]?[0-9]+)?"
    )


_NUMBERS: dict[DecimalMark, re.Pattern[str]] = {
    ".": _number_pattern(".", ","),
    ",": _number_pattern(",", "."),
}


def decimal_marks(cell: str) -> list[DecimalMark]:
    """The marks with which the cell is a number: both for `7` and `1,234`, and none for a word."""
    is_missing = cell.casefold() in MISSING
    return [] if is_missing else [mark for mark in _NUMBERS if number(cell, mark) is not None]


def is_number(cell: str) -> bool:
    return bool(decimal_marks(cell.strip()))


def number(cell: str, decimal: DecimalMark = ".") -> float | None:
    """The cell's finite value, NaN if it is missing, and None if it is no number.

    >>> number("1,234.5"), number("1.234,5", ","), number("1,5"), number("?")
    (1234.5, 1234.5, None, nan)
    """
    if not cell.isascii():
        cell = re.sub(r"[\s\d．，]", lambda match: unicodedata.normalize("NFKC", match[0]), cell)
        cell = cell.replace("−", "-")
    match = _NUMBERS[decimal].fullmatch(cell)
    if not match:
        return math.nan if cell.casefold() in MISSING else None
    value = float((cell.replace(match[1], "") if match[1] else cell).replace(",", "."))
    return value if math.isfinite(value) else None
