"""Many-valued tables as DataFrames of strings."""

import re
from contextlib import suppress

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from hwnet.base import limits
from hwnet.base.errors import InputError, warn
from hwnet.base.files import PathLike
from hwnet.base.names import excerpt
from hwnet.tables.grid import Grid
from hwnet.tables.numbers import numbers
from hwnet.tables.records import Sheet, read_records

_TOTAL = re.compile(
    r"(?:(?:grand |sub)?totals?|sum|average|mean|summe|gesamt(?:summe|ergebnis)?):?", re.IGNORECASE
)


def read_table(
    path: PathLike, encoding: str = "utf-8", sheet: Sheet = None, percent: bool = False
) -> pd.DataFrame:
    """The cells as stripped strings, empty where missing, indexed by their line in the file.

    A first column without a header is named "". `attrs` holds the `path`, the `separator`, the
    columns that the file declares `nominal`, and the test whether a cell `is_stored` as a number.
    """
    return frame_of(Grid(read_records(path, encoding, sheet, percent), path))


def frame_of(table: Grid) -> pd.DataFrame:
    path = table.path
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
    frame.attrs.update(
        path=str(path),
        separator=table.separator,
        nominal=table.records.nominal,
        is_stored=table.records.stored_numbers.__contains__,  # pandas would keep copying a set
    )
    return frame if table.records.has_schema else _without_totals(frame)


def _without_totals(frame: pd.DataFrame) -> pd.DataFrame:
    """Last rows such as `Total` are left out if their numbers bear that out, and else refused."""
    end = len(frame)
    while end > 1 and _summary_label(frame, end - 1):
        end -= 1
    if end == len(frame):
        return frame
    measures = []
    for name in frame.columns:
        with suppress(InputError):
            measures.append(numbers(frame, name))
    for row in range(end, len(frame)):
        place = frame.attrs["path"], int(frame.index[row])
        label = excerpt(_summary_label(frame, row))
        given = [column for column in measures if not np.isnan(column[row])]
        agreeing = sum(_sums_up(column[row], column[:end]) for column in given)
        if 2 * agreeing <= len(given) and frame.iloc[row].map(bool).sum() > 1:
            cause = f"this row says {label}; delete it, or move it up if it is data like the others"
            raise InputError(cause, *place)
        warn("{}:{}: the row {} sums up the others, and is left out".format(*place, label))
    return frame.iloc[:end]


def _summary_label(frame: pd.DataFrame, row: int) -> str:
    for name, cell in frame.iloc[row].items():
        if _TOTAL.fullmatch(cell) and (frame[name] == cell).sum() == 1:
            return str(cell)
    return ""


def _sums_up(value: float, column: NDArray[np.float64]) -> bool:
    total, count = np.nansum(column), max(1, int(np.count_nonzero(~np.isnan(column))))
    return bool(np.isclose(value, [total, total / count], rtol=0.005).any())
