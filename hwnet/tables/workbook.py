"""A sheet of a workbook, from Excel or LibreOffice."""

import io
import struct
import unicodedata
import zipfile
import zlib
from collections.abc import Callable
from functools import cache, partial
from xml.parsers.expat import ExpatError

import python_calamine as calamine
import xlrd

from hwnet.base import limits
from hwnet.base.errors import InputError, LimitError, did_you_mean
from hwnet.base.files import PathLike, read_bytes
from hwnet.base.names import excerpt
from hwnet.tables import cells
from hwnet.tables.grid import Listed, Row, refuse_expansion
from hwnet.tables.sheet_survey import Survey, survey_ods, survey_xls, survey_xlsx
from hwnet.tables.spreadsheet import unguarded

_SMALL_SHEET = 1_000_000
_DAMAGE = (
    *(calamine.CalamineError, xlrd.XLRDError, xlrd.compdoc.CompDocError, struct.error),
    *(zipfile.BadZipFile, zlib.error, ExpatError),
    *(LookupError, ValueError, RuntimeError, EOFError, AssertionError, StopIteration),
)


def read_sheet(path: PathLike, wanted: str | int | None, percent: bool) -> Listed:
    content = read_bytes(path)
    if not content:
        raise InputError("the file is empty", path)
    if "EncryptedPackage".encode("utf-16-le") in content:
        raise InputError("the workbook has a password; save a copy without", path)
    try:
        survey_of = _surveys(content, path)
        book = calamine.CalamineWorkbook.from_filelike(io.BytesIO(content))
        name = _chosen(book, survey_of, wanted, path)
        survey = survey_of(name)
        _check_size(name, survey, len(content), path)
        if survey.fault:
            raise _cell_fault(*survey.fault, path)
        sheet = book.get_sheet_by_name(name)
        top, left = sheet.start or (0, 0)
        values = dict(enumerate(sheet.to_python(), top))
    except InputError:
        raise
    except _DAMAGE as error:
        cause = (
            f"cannot read this as a workbook ({str(error)[:100]}); save it anew, without a password"
        )
        raise InputError(" ".join(cause.split()), path) from None
    rows = {at: list(map(_text, row)) for at, row in values.items() if at in survey.rows}
    stored: set[str] = set()
    texts: set[str] = set()
    for at, row in rows.items():
        for column, (value, text) in enumerate(zip(values[at], row, strict=True), left):
            if not isinstance(value, float):
                texts.add(text)
            elif percent and (at, column) in survey.percentages:
                row[column - left] = f"{_text(100 * value)}%"
            elif 2**53 <= abs(value) <= 2**64 and value != float(f"{value:.12g}"):
                cause = "a whole number with more digits than a workbook keeps; store it as text"
                raise _cell_fault(at, column, cause, path)
            elif "." in text:
                stored.add(text)
    _refuse_twofold_numbers(stored, texts, path)
    _spread_merges(rows, survey.merges, left)
    listed = [Row(at + 1, row) for at, row in rows.items()]
    return Listed(listed, stored_numbers=frozenset(stored), margin=left)


def _surveys(content: bytes, path: PathLike) -> Callable[[str], Survey]:
    if content.startswith(b"PK"):
        archive = zipfile.ZipFile(io.BytesIO(content))
        refuse_expansion(sum(part.file_size for part in archive.infolist()), len(content), path)
        if "content.xml" not in archive.namelist():
            return cache(partial(survey_xlsx, archive))
        surveys = survey_ods(archive, path)
    else:
        surveys = survey_xls(content)
    # Of these two formats, calamine loads every sheet on opening.
    for name, survey in surveys.items():
        _check_size(name, survey, len(content), path)
    return surveys.__getitem__


def _check_size(name: str, survey: Survey, file_size: int, path: PathLike) -> None:
    refuse_expansion(survey.characters + 16 * survey.cells, file_size, path)
    if not survey.cells:
        return
    rows, columns = survey.rows, survey.columns
    area = (max(rows) - min(rows) + 1) * (max(columns) - min(columns) + 1)
    if area > max(_SMALL_SHEET, min(4 * len(rows) * len(columns), 500 * survey.cells)):
        raise LimitError(
            f"the sheet {excerpt(name)} is nearly empty, but reaches to "
            f"{xlrd.cellname(max(rows), max(columns))}; delete the cells outside the table",
            path,
        )
    limits.TABLE_CELLS.check(area, path)


def _chosen(
    book: calamine.CalamineWorkbook,
    survey_of: Callable[[str], Survey],
    wanted: str | int | None,
    path: PathLike,
) -> str:
    known = book.sheet_names
    if wanted is None:
        shown = {
            about.name: survey_of(about.name)
            for about in book.sheets_metadata
            if about.visible == calamine.SheetVisibleEnum.Visible
            and about.typ == calamine.SheetTypeEnum.WorkSheet
        }
        filled = [name for name in shown if shown[name].cells]
        # A sheet of one row or column, such as a cover note, is passed over if it can be.
        tables = [
            name for name in filled if min(len(shown[name].rows), len(shown[name].columns)) > 1
        ]
        if not filled:
            raise InputError("every sheet of the workbook is empty", path)
        first, *others = tables or filled
        if others:
            listing = ", ".join(map(excerpt, [first, *others][:10]))
            raise InputError(f"the sheets {listing} each hold a table; add --sheet NAME", path)
        return first
    if isinstance(wanted, str) and wanted in known:
        return wanted
    if str(wanted) in map(str, range(1, len(known) + 1)):
        return known[int(wanted) - 1]
    hint = did_you_mean(str(wanted), known)
    listing = f"; the sheets, from 1, are {', '.join(map(excerpt, known[:10]))}"
    raise InputError(f"there is no sheet {wanted!r}{hint or listing}", path)


def _cell_fault(row: int, column: int, holding: str, path: PathLike) -> InputError:
    return InputError(
        f"cell {xlrd.cellname(row, column)} holds {holding}", path, row + 1, column + 1
    )


def _text(value: object) -> str:
    if isinstance(value, bool):
        return "TRUE" if value else "FALSE"
    if isinstance(value, float):
        is_whole = value.is_integer() and abs(value) < 2**53
        # Past 15 digits, which a spreadsheet shows, a fraction is only the noise of rounding.
        return str(int(value)) if is_whole else f"{value:.15g}"
    return unguarded(unicodedata.normalize("NFC", str(value)))


def _refuse_twofold_numbers(stored: set[str], texts: set[str], path: PathLike) -> None:
    """Later steps know a stored number by its spelling, so no text may spell another one alike."""
    twofold = [text for text in stored & texts if cells.number(text, ",") is not None]
    if twofold and any(cells.decimal_marks(text) == [","] for text in texts):
        cause = f"{min(twofold)} is a number in one cell and text in another; store all as numbers"
        raise InputError(cause, path)


def _spread_merges(
    rows: dict[int, list[str]], merges: list[tuple[range, range]], left: int
) -> None:
    """A merged cell holds for all that it covers, unless it is a title above the table."""
    start = next((at for at, row in rows.items() if sum(map(bool, row)) > 1), 0)
    height = max(rows, default=0) + 1
    for merged_rows, merged_columns in merges:
        first = rows.get(merged_rows.start, [])
        places = range(len(first))[merged_columns.start - left : merged_columns.stop - left]
        if merged_rows.start >= start and merged_columns.start >= left and places:
            for at in filter(rows.__contains__, merged_rows[:height]):
                rows[at][places.start : places.stop] = [first[places.start]] * len(places)
