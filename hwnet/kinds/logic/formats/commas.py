"""Whether a comma between two digits parts a list, marks decimals or groups thousands."""

import re
from collections.abc import Iterable

from hwnet.base.errors import InputError
from hwnet.base.names import excerpt
from hwnet.base.variable import Variable
from hwnet.kinds.logic.definition.table import Cell
from hwnet.kinds.logic.formats.cells import read_cell

_COMMA = re.compile(r"(?<=\d),(?=\d)")
_POINT = re.compile(r"\d\.\d")
_TWO_MARKS = re.compile(r"\d[.,]\d+[.,]\d|[xb]", re.IGNORECASE)
_GROUPED = r"(?<![\d,])(?<!\d\.)[1-9]\d{{0,2}}(?:{}\d{{3}})+(?![\d]|[.,]\d)"
_COMMA_GROUPS, _POINT_GROUPS = (re.compile(_GROUPED.format(mark)) for mark in (",", r"\."))
_LEADING_ZERO = re.compile(r"\d,0\d")


class Commas:
    """What one table's separator and cells show. Where that leaves a doubt, a cell is refused."""

    def __init__(
        self,
        separator: str | None,
        inputs: Iterable[tuple[Variable, str]],
        results: Iterable[tuple[Variable, str]],
    ) -> None:
        """`inputs` and `results` are the distinct cells, each with its column."""
        self.separator = separator
        tests, values = ([c for c in cells if c[0].has_decimals] for cells in (inputs, results))
        self.has_points = any(
            _POINT.search(_POINT_GROUPS.sub("", text)) for _, text in tests + values
        )
        self.has_commas = any(_is_ungrouped(text) for _, text in values) or any(
            self._is_surely_decimal(*cell) for cell in tests
        )

    def settled(self, variable: Variable, text: str) -> str:
        """An input's cell with `.` for decimals and `|` for lists."""
        if variable.words or variable.notation == "ipv4":
            return text
        self.refuse_grouping_points(variable, text)
        if not _COMMA.search(text):
            return text
        listed, decimal, grouped = (_COMMA.sub(mark, text) for mark in ("|", ".", ""))
        could_group = _COMMA_GROUPS.search(text) and _cell(variable, grouped)
        could_be_decimal = not _TWO_MARKS.search(text)
        if variable.has_decimals:
            if self._is_surely_decimal(variable, text) or (self.has_commas and not self.has_points):
                return decimal
            if self.separator == "," or self.has_points:
                could_be_decimal = bool(_cell(variable, decimal))
        elif not self.has_commas:
            is_plain_list = self.separator == "," and _is_a_fair_list(variable, text)
            could_be_decimal = not is_plain_list and bool(_cell(variable, decimal))
        if not (could_group or could_be_decimal or _LEADING_ZERO.search(text)):
            return listed
        could_list = _cell(variable, listed) and not _LEADING_ZERO.search(text)
        if could_be_decimal and not (could_list or could_group):
            return decimal
        one = f"{grouped} without grouping" if could_group else f"{decimal} for a decimal"
        raise InputError(
            f"the comma in {excerpt(text)} could part a list or belong to a number; "
            f"write {listed[:40]} for a list, or {one[-60:]}"
        )

    def refuse_grouping_points(self, variable: Variable, text: str) -> None:
        """Where commas mark decimals, 1.500 may be 1500."""
        may_group = self.has_commas or (self.separator == ";" and not self.has_points)
        whole = _POINT_GROUPS.sub(lambda number: number[0].replace(".", ""), text)
        if may_group and variable.has_decimals and whole != text and _cell(variable, whole):
            raise InputError(
                f"the point in {excerpt(text)} could group thousands; leave it out, or for a "
                "decimal add a 0 at its end"
            )

    def _is_surely_decimal(self, variable: Variable, text: str) -> bool:
        if not _is_ungrouped(text) or not _cell(variable, _COMMA.sub(".", text)):
            return False
        # Files have semicolons where numbers have commas.
        is_compared = self.separator == ";" and text.startswith(("<", ">", "≤", "≥", "="))
        has_other_separator = "|" in text or ", " in text
        return is_compared or has_other_separator or not _is_a_fair_list(variable, text)


def _is_ungrouped(text: str) -> bool:
    return bool(_COMMA.search(text)) and not _COMMA_GROUPS.search(text)


def _is_a_fair_list(variable: Variable, text: str) -> bool:
    """Nobody lists 5 beside <80, or writes 05."""
    if _LEADING_ZERO.search(text) or not (whole := _cell(variable, text)):
        return False
    members = [_cell(variable, member) for member in text.split(",")]
    # In `not(1,5)` the members cannot be read one by one.
    return not all(members) or _size(whole) == sum(map(_size, members))


def _size(cell: Cell) -> int:
    return sum(high + 1 - low for low, high in cell)


def _cell(variable: Variable, text: str) -> Cell:
    """Empty if the text is no cell."""
    try:
        return read_cell(variable, text)
    except InputError:
        return ()
