"""Cells that a spreadsheet has given a type of its own: percentages and dates."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from fractions import Fraction

from hwnet.base.errors import InputError
from hwnet.base.names import excerpt
from hwnet.base.numbers import decimal_text
from hwnet.base.variable import Variable, spell
from hwnet.tables.grid import Row

_PERCENTAGE = re.compile(r"(?<!\w)(?<!(?<!\.)\.)(\d{1,20}(?:\.\d{1,20})?)\s?%")

_LEAST_IN_PERCENT = 25
_DECIMAL_COMMA = re.compile(r"(?<=\d),(?=\d+\s?%)")
_MONTH = "(?:jan|feb|m[aä]r|mrz|apr|ma[yi]|jun|jul|aug|sep|o[ck]t|nov|de[cz])[a-z]*"
_DATE = re.compile(
    r"\d{4}-\d\d-\d\d(?:[ T][\d:.]+)?|\d\d?([./])\d\d?\1\d\d(?:\d\d)?|\d\d?:\d\d:\d\d"
    rf"|\d\d?[-. ]+{_MONTH}(?:[-. ]+\d+)?|{_MONTH}[-. ]+\d+",
    re.IGNORECASE,
)


def undo(records: Sequence[Row], columns: Mapping[int, Variable | str]) -> None:
    """Percentages become plain numbers, and a date is refused unless it is a declared word."""
    for place, variable in columns.items():
        if not isinstance(variable, Variable):
            continue
        texts = dict.fromkeys(row.cells[place] for row in records)
        plain, rewritten = without_percent(variable, texts), {}
        for text in texts:
            try:
                if _DATE.fullmatch(text) and text not in variable.codes:
                    raise InputError(_date_fault(text))
                rewritten[text] = plain(text)
            except InputError as error:
                line = next(row.line for row in records if row.cells[place] == text)
                raise InputError(error.cause, None, line, place + 1) from None
        for row in records:
            row.cells[place] = rewritten[row.cells[place]]


def without_percent(variable: Variable, column: Iterable[str]) -> Callable[[str], str]:
    """Rewrites the cells of a column. Its type or name tells whether 80% is 80 or 0.8."""
    if variable.words:
        return str
    texts = (_DECIMAL_COMMA.sub(".", text) for text in set(column) if "%" in text)
    numbers = {Fraction(number) for text in texts for number in _PERCENTAGE.findall(text)}
    factor, is_sure = Fraction(1), True
    if variable.has_decimals and any(numbers) and not re.search("%|per ?cent", variable.name, re.I):
        # The type chooses, so a table and its queries agree. The cells must rule out the other.
        factor, other = Fraction(1), Fraction(1, 100)
        if max(map(variable.amount, (variable.low, variable.high))) < _LEAST_IN_PERCENT:
            factor, other = other, factor
        is_sure = not all(_is_value(variable, other * number) for number in numbers)

    def rewritten(text: str) -> str:
        if "%" not in text:
            return text
        text = _DECIMAL_COMMA.sub(".", text)
        if is_sure:
            return _PERCENTAGE.sub(lambda found: decimal_text(factor * Fraction(found[1])), text)
        raise InputError(
            f"in {excerpt(text)}, 100% could be 100 or 1 of {spell(variable.name)}; give the cells "
            "as plain numbers, or end the column's name in % if it counts percent"
        )

    return rewritten


def _is_value(variable: Variable, amount: Fraction) -> bool:
    raws = ((signed - variable.offset) / variable.scale for signed in (amount, -amount))
    return any(raw.denominator == 1 and variable.low <= raw <= variable.high for raw in raws)


def _date_fault(text: str) -> str:
    return (
        f"{excerpt(text)} is a date or a time, as a spreadsheet makes of 1-5 or 1.5; format the "
        "column as text, and type the cell again, a range as 1..5"
    )
