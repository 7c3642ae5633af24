"""The numbers in a DataFrame's column of text, as people in any country write them."""

import re
from collections import Counter
from collections.abc import Callable, Iterable
from contextlib import suppress

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from hwnet.base.errors import InputError
from hwnet.tables import cells

_MARKS: tuple[cells.DecimalMark, ...] = (".", ",")
_NOT_PLAIN = re.compile(r"[^0-9eE.+-]")
_THOUSANDS = re.compile(r"[+-]?[1-9][0-9]{0,2}\.[0-9]{3}")
_WHOLE = re.compile(r"-?[1-9][0-9]*")
_DASHES = frozenset(["-", "--", "---", "–", "—", "−"])
_QUANTITY = re.compile(
    r"(?P<sign>[+−-]?)(?P<before>[A-Z]{0,2}[$€£¥₹]|(?:USD|EUR|GBP|CHF)(?=\s))?\s?"
    r"(?P<number>[+−-]?[\d.,](?:[\d.,'’\s]{0,30}\d)?(?:[eE][+-]?\d+)?)"
    r"\s?(?P<after>[%‰$€£¥₹]|°\s?[CF]?|[℃℉]|[^\W\d_]{1,5}[²³]?(?:/[^\W\d_]{1,4}[²³]?)?)?"
)
_MEASURE = re.compile(r"\W*\d+(?:[.,]\d+\s?|\s)[^\d\s.,]|.*[$€£¥₹°%]")


def looks_numeric(frame: pd.DataFrame, column: str) -> bool:
    """Whether most of the cells that are not missing are numbers, bare or with a unit.

    The others are then faults, which `numbers` reports, and not categories.
    """
    if column in frame.attrs.get("nominal", ()):
        return False
    present = _present(frame[column].iloc[:: max(1, len(frame) // 1000)]) or _present(frame[column])
    bare = sum(map(cells.is_number, present))
    if 2 * bare > len(present):
        return True
    units = Counter(split[0] for cell in present if (split := _split_unit(cell)))
    # Codes such as 1st and 2nd, or 4a and 4b, have several endings too, but no space or decimals.
    are_measures = len(units) == 1 or any(map(_MEASURE.match, present))
    return are_measures and 2 * (bare + units.total()) > len(present)


def unit_of(frame: pd.DataFrame, column: str) -> str:
    """The unit, such as % or $, that `numbers` takes off the column's cells, or ""."""
    return _unit(pd.unique(frame[column].to_numpy(object)))


def numbers(frame: pd.DataFrame, column: str) -> NDArray[np.float64]:
    """A column of stripped text as finite numbers, with NaN where a value is missing.

    The decimal mark is the one that the column, or else the rest of the table, leaves no doubt of.
    """
    codes, uniques = pd.factorize(frame[column].to_numpy(object))
    written: list[str] = uniques.tolist()
    is_stored: Callable[[str], bool] = frame.attrs.get("is_stored", frozenset().__contains__)

    def fault(position: int, cause: str) -> InputError:
        line = int(frame.index[np.argmax(codes == position)])
        message = f"column {column!r} holds {written[position][:40]!r}, {cause}"
        return InputError(message, frame.attrs.get("path"), line)

    values = _plain_numbers(written, is_stored)
    if values is None:
        values = _local_numbers(frame, written, is_stored, fault)
    large: dict[float, str] = {}
    for position in np.flatnonzero(np.abs(values) >= 2**53).tolist():
        cell = written[position]
        if _WHOLE.fullmatch(cell) and large.setdefault(values[position], cell) != cell:
            cause = f"which has too many digits to be told from {large[values[position]]}"
            raise fault(position, f"{cause}; subtract a constant, or leave the column out")
    return np.asarray(values[codes])


def _plain_numbers(
    written: list[str], is_stored: Callable[[str], bool]
) -> NDArray[np.float64] | None:
    """The quick way, for a column that only has decimal points beyond doubt."""
    dotted = [cell for cell in written if "." in cell and not is_stored(cell)]
    if not _NOT_PLAIN.search("".join(written)) and not (
        dotted and all(map(_THOUSANDS.fullmatch, dotted))
    ):
        with suppress(ValueError):
            plain = np.array([float(cell or "nan") for cell in written])
            return None if np.isinf(plain).any() else plain
    return None


def _local_numbers(
    frame: pd.DataFrame,
    written: list[str],
    is_stored: Callable[[str], bool],
    fault: Callable[[int, str], InputError],
) -> NDArray[np.float64]:
    """Numbers as some country writes them, perhaps with a unit."""
    distinct = ["" if cell in _DASHES else cell for cell in written]
    if unit := _unit(distinct):
        for position, cell in enumerate(distinct):
            if (split := _split_unit(cell)) and split[0] == unit:
                distinct[position] = split[1]
            elif _present([cell]) and cells.number(cell) != 0:
                raise fault(position, f"but its other numbers are in {unit}")
    readings = {
        mark: [
            cells.number(number, "." if is_stored(cell) else mark)
            for cell, number in zip(written, distinct, strict=True)
        ]
        for mark in _MARKS
    }
    complete = {mark: np.array(read, float) for mark, read in readings.items() if None not in read}
    if not complete:
        for position, pair in enumerate(zip(*readings.values(), strict=True)):
            if pair == (None, None):
                raise fault(position, "which is not a number")
        position = max(read.index(None) for read in readings.values())
        raise fault(position, "but other numbers in it have the other decimal mark")
    values, *other = complete.values()
    if other and (differ := (values != other[0]) & ~np.isnan(values)).any():
        position = int(np.argmax(differ))
        shown = _decimal_marks(frame, is_stored)
        separator = frame.attrs.get("separator")
        # Spreadsheets part cells with semicolons where the comma is the decimal mark.
        usual: cells.DecimalMark = "," if separator == ";" else "."
        is_usual = separator != "" and usual in distinct[position]
        if not shown and is_usual and not _mixes_whole_and_padded(distinct):
            shown = {usual}
        if len(shown) != 1:
            raise fault(
                position,
                f"which may be {values[position]:.15g} or {other[0][position]:.15g}; save it "
                "without thousands separators, or with more or fewer than three decimals",
            )
        values = complete[shown.pop()]
    return values


def _present(column: Iterable[str]) -> list[str]:
    return [cell for cell in column if cell.casefold() not in cells.MISSING and cell not in _DASHES]


def _split_unit(cell: str) -> tuple[str, str] | None:
    """The unit and the number of a cell like `-$38` or `38 °C`."""
    match = _QUANTITY.fullmatch(cell)
    if not match or bool(match["before"]) == bool(match["after"]):
        return None
    number = match["sign"] + match["number"]
    return (match["before"] or match["after"], number) if cells.is_number(number) else None


def _unit(distinct: Iterable[str]) -> str:
    """The unit that most of the cells have."""
    present = _present(distinct)
    units = Counter(split[0] for cell in present if (split := _split_unit(cell)))
    others = sum(cells.number(cell) != 0 for cell in present)
    return next((unit for unit, count in units.items() if 2 * count > others), "")


def _mixes_whole_and_padded(distinct: list[str]) -> bool:
    """As 900 and 2.500 do. A program that pads decimals with zeros would write 900.000."""
    whole = any(cell.isdecimal() and len(cell) == 3 for cell in distinct)
    return whole and any(cell.endswith("0") and not cell.isdecimal() for cell in distinct)


def _decimal_marks(frame: pd.DataFrame, is_stored: Callable[[str], bool]) -> set[cells.DecimalMark]:
    """The decimal marks of those texts in the table that are a number in only one way."""
    shown: set[cells.DecimalMark] = set()
    for cell in pd.unique(frame.iloc[:: max(1, len(frame) // 1000)].to_numpy(object).ravel()):
        _, number = _split_unit(cell) or ("", cell)
        if len(marks := cells.decimal_marks(number)) == 1 and not is_stored(cell):
            shown.update(marks)
    return shown
