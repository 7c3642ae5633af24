"""Writing ranges of raw integers as a cell, in words and units."""

import re

from hwnet.base.variable import Variable
from hwnet.kinds.logic.definition.regions import without
from hwnet.kinds.logic.definition.table import Cell


def cell_text(variable: Variable, cell: Cell, whole: Cell) -> str:
    """As a table would say it, of an input that takes the values in `whole`.

    >>> cell_text(Variable.of_type("t", "u8*0.5"), ((0, 2), (8, 255)), ((0, 255),))
    'not(1.5..3.5)'
    """

    def members(ranges: Cell) -> list[str]:
        if variable.words:
            codes = (code for low, high in ranges for code in range(low, high + 1))
            return [_word_text(variable.text(code)) for code in codes]
        return [_range_text(variable, low, high) for low, high in ranges]

    inside, outside = members(cell), members(without(whole, cell))
    is_shorter = len(outside) < len(inside) and not (variable.words and len(inside) < 4)
    return f"not({'|'.join(outside)})" if is_shorter else "|".join(inside)


def _word_text(word: str) -> str:
    is_plain = re.fullmatch(r"\w[\w -]*", word) and word.lower() != "any"
    return word if is_plain else f'"{word}"'


def _range_text(variable: Variable, low: int, high: int) -> str:
    size = high - low + 1
    if size == 1:
        return ("false", "true")[low] if variable.notation == "bit" else variable.text(low)
    if variable.notation == "ipv4" and size.bit_count() == 1 and low % size == 0:
        return f"{variable.text(low)}/{variable.width + 1 - size.bit_length()}"
    return "..".join(map(variable.text, sorted((low, high), key=variable.amount)))
