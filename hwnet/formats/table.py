"""Many-valued tables in delimited text, as DataFrames of strings, and the numbers in them."""

import re
from contextlib import suppress

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from hwnet import limits
from hwnet.errors import InputError, warn
from hwnet.fca import cells
from hwnet.files import PathLike
from hwnet.formats.delimited import Delimited
from hwnet.formats.names import excerpt
from hwnet.formats.text import read_normalised

_MARKS: tuple[cells.DecimalMark, ...] = (".", ",")
_NOT_PLAIN = re.compile(r"[^0-9eE.+-]")
_TOTAL = re.compile(r"(?:grand )?totals?:?|sum|summe|gesamt", re.IGNORECASE)


def read_table(path: PathLike, encoding: str = "utf-8") -> pd.DataFrame:
    """The cells as stripped strings, empty where missing, indexed by their line in the file.

    A first column without a header is named "". `attrs` holds the `path` and the `separator`.
    """
    table = Delimited(read_normalised(path, encoding), path)
    limits.ATTRIBUTES.check(len(table.columns), path, table.header_line)
    lines: list[int] = []
    rows: list[list[str]] = []
    shared: dict[str, str] = {}
    for line, row in table.rows():
        lines.append(line)
        limits.OBJECTS.check(len(lines), path, line)
        limits.TABLE_CELLS.check(len(lines) * len(row), path, line)
        rows.append([shared.setdefault(cell, cell) for cell in map(str.strip, row)])
    if not rows:
        raise InputError("the table has a header but no rows", path, table.header_line)
    frame = pd.DataFrame(rows, pd.Index(lines, name="line"), table.columns, dtype=object)
    frame.attrs.update(path=str(path), separator=table.separator)
    for name, cell in zip(table.columns, rows[-1], strict=True):
        if _TOTAL.fullmatch(cell) and (frame[name] == cell).sum() == 1:
            warn(f"{path}:{lines[-1]}: this row is read as data; remove it if it holds totals")
            break
    return frame


def looks_numeric(frame: pd.DataFrame, column: str) -> bool:
    """Whether most of the cells that are not missing are numbers.

    The others are then faults, which `numbers` reports, and not categories.
    """
    values = frame[column].iloc[:: max(1, len(frame) // 1000)]
    present = [cell for cell in values if cell.casefold() not in cells.MISSING]
    if not present:
        present = [cell for cell in frame[column] if cell.casefold() not in cells.MISSING]
    numeric = sum(any(cells.number(cell, mark) is not None for mark in _MARKS) for cell in present)
    return 2 * numeric > len(present)


def numbers(frame: pd.DataFrame, column: str) -> NDArray[np.float64]:
    """A column of `read_table`'s as finite numbers, with NaN where a value is missing.

    The decimal mark is the one that the column, or else the rest of the table, leaves no doubt of.
    """
    codes, uniques = pd.factorize(frame[column].to_numpy(object))
    distinct: list[str] = uniques.tolist()
    if frame.attrs.get("separator") != ";" and not _NOT_PLAIN.search("".join(distinct)):
        with suppress(ValueError):
            plain = np.array([float(cell or "nan") for cell in distinct])
            if not np.isinf(plain).any():
                return np.asarray(plain[codes])

    def fault(position: int, cause: str) -> InputError:
        line = int(frame.index[np.argmax(codes == position)])
        message = f"column {column!r} holds {excerpt(distinct[position])}, {cause}"
        return InputError(message, frame.attrs.get("path"), line)

    readings = {mark: [cells.number(cell, mark) for cell in distinct] for mark in _MARKS}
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
        mark = _decimal_mark(frame, distinct[position])
        if mark is None:
            raise fault(
                position,
                f"which may be {values[position]:.15g} or {other[0][position]:.15g}; save it "
                "without thousands separators, or with more or fewer than three decimals",
            )
        values = complete[mark]
    return np.asarray(values[codes])


def _decimal_mark(frame: pd.DataFrame, doubtful: str) -> cells.DecimalMark | None:
    """The table's decimal mark, for a column of numbers like 1,234 or 1.234."""
    shown = set()
    for cell in pd.unique(frame.iloc[:1000].to_numpy(object).ravel()):
        marks = [mark for mark in _MARKS if cells.number(cell, mark) is not None]
        if len(marks) == 1:
            shown.add(marks[0])
    if len(shown) == 1:
        return shown.pop()
    # Spreadsheets part cells with semicolons where the comma is the decimal mark.
    usual: cells.DecimalMark = "," if frame.attrs.get("separator") == ";" else "."
    return usual if usual in doubtful and not shown else None
