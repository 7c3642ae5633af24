"""What calamine, which reads the values of a workbook, does not tell about its sheets.

It gives errors and uncalculated formulas as empty cells, knows no merges in .ods, and allocates the
whole rectangle around a sheet's cells, so the size must be known first.
"""

import io
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache
from itertools import product
from posixpath import join
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat
from zipfile import ZipFile

import xlrd

from hwnet.base import limits
from hwnet.base.files import PathLike

_UNCALCULATED = "a formula that was never calculated; recalculate the workbook and save it"
_PERCENT_FORMAT = re.compile(r'(?:"[^"]*"|\\.|[^"\\%])*%')
_SHOWN_ERROR = re.compile(r"#[A-Z/0]+[!?]|#N/A|Err:\d+")
# The record by which xlwt signs a file. It stores an empty text as every formula's result.
_WRITTEN_BY_XLWT = b"\x5c\x00\x70\x00None "


@dataclass
class Survey:
    """Rows and columns count from 0."""

    rows: set[int] = field(default_factory=set)
    columns: set[int] = field(default_factory=set)
    cells: int = 0
    characters: int = 0
    merges: list[tuple[range, range]] = field(default_factory=list)
    percentages: set[tuple[int, int]] = field(default_factory=set)
    """The row and column of each cell that shows a hundred times its number."""
    fault: tuple[int, int, str] | None = None
    """The row and column of the first cell without a value, and what it holds."""

    def add(self, row: int, column: int, characters: int, fault: str = "") -> None:
        self.rows.add(row)
        self.columns.add(column)
        self.cells += 1
        self.characters += characters
        if fault and not self.fault:
            self.fault = row, column, fault


def survey_xls(content: bytes) -> dict[str, Survey]:
    book = xlrd.open_workbook(
        file_contents=content, formatting_info=True, ragged_rows=True, logfile=io.StringIO()
    )
    lacks_results = _WRITTEN_BY_XLWT in content
    percent = {key for key, form in book.format_map.items() if _is_percent(form.format_str)}
    percent_styles = {style.xf_index for style in book.xf_list if style.format_key in percent}
    surveys = {}
    for sheet in book:
        survey = surveys[sheet.name] = Survey()
        survey.merges = [(range(*merge[:2]), range(*merge[2:])) for merge in sheet.merged_cells]
        for row, cells in enumerate(sheet):
            for column, cell in enumerate(cells):
                if cell.ctype == xlrd.XL_CELL_ERROR:
                    survey.add(row, column, 0, _error(xlrd.error_text_from_code[cell.value]))
                elif cell.value != "":
                    survey.add(row, column, len(str(cell.value)))
                    if cell.xf_index in percent_styles:
                        survey.percentages.add((row, column))
                elif cell.ctype == xlrd.XL_CELL_TEXT:
                    survey.add(row, column, 0, _UNCALCULATED if lacks_results else "")
    return surveys


def survey_xlsx(archive: ZipFile, name: str) -> Survey:
    parts = {
        link.get("Id"): join("xl", link.attrib["Target"]).lstrip("/")
        for link in _elements(archive, "xl/_rels/workbook.xml.rels", "Relationship")
    }
    part, is_stale = "", False
    for entry in _elements(archive, "xl/workbook.xml", "sheet", "calcPr"):
        # Libraries that cannot calculate store 0, and ask the spreadsheet to do it.
        is_stale |= entry.get("fullCalcOnLoad") in ("1", "true")
        if entry.get("name") == name:
            part = next(parts[link] for key, link in entry.items() if key.endswith(":id"))
    lengths = [
        sum(map(len, text.itertext()))
        for strings in archive.namelist()
        if strings.lower() == "xl/sharedstrings.xml"
        for text in _elements(archive, strings, "si")
    ]
    survey, row, percent_styles = Survey(), -1, _percent_styles(archive)
    for element in _elements(archive, part, "row", "mergeCell"):
        if element.tag == "mergeCell":
            corners = element.attrib["ref"].split(":")
            (top, left), (bottom, right) = _place(corners[0]), _place(corners[-1])
            survey.merges.append((range(top, bottom + 1), range(left, right + 1)))
            continue
        row, column = int(element.get("r", row + 2)) - 1, -1
        for cell in element:
            row, column = _place(cell.attrib["r"]) if "r" in cell.attrib else (row, column + 1)
            kind, value = cell.get("t"), cell.findtext("v")
            has_result = bool(value or kind in ("str", "inlineStr")) and len(cell) > 1
            if kind == "e":
                survey.add(row, column, 0, _error(value or ""))
            elif cell.find("f") is not None and (not has_result or (is_stale and value == "0")):
                survey.add(row, column, 0, _UNCALCULATED)
            elif len(cell):
                survey.add(row, column, lengths[int(value)] if kind == "s" and value else 0)
                if cell.get("s") in percent_styles:
                    survey.percentages.add((row, column))
    return survey


def _percent_styles(archive: ZipFile) -> set[str]:
    formats, styles = {"9", "10"}, set()  # these two are built in
    for part in {"xl/styles.xml"}.intersection(archive.namelist()):
        for group in _elements(archive, part, "numFmts", "cellXfs"):
            for place, entry in enumerate(group):
                if _is_percent(entry.get("formatCode")):
                    formats.add(entry.attrib["numFmtId"])
                elif group.tag == "cellXfs" and entry.get("numFmtId") in formats:
                    styles.add(str(place))
    return styles


def _is_percent(number_format: str | None) -> bool:
    """A sign in quotes is only printed."""
    return bool(_PERCENT_FORMAT.match(number_format or ""))


def survey_ods(archive: ZipFile, path: PathLike) -> dict[str, Survey]:
    surveys, survey, row = {}, Survey(), 0
    for element in _elements(archive, "content.xml", "table", "table-row"):
        if element.tag == "table":
            surveys[element.get("table:name", "")] = survey
            survey, row = Survey(), 0
            continue
        rows, column = _span(element, row, "rows-repeated"), 0
        for cell in element:
            columns = _span(cell, column, "columns-repeated")
            merge = _span(cell, row, "rows-spanned"), _span(cell, column, "columns-spanned")
            if len(merge[0]) * len(merge[1]) > 1:
                survey.merges.append((max(merge[0], rows, key=len), merge[1]))
            has_value, is_formula = (
                "office:value-type" in cell.attrib,
                "table:formula" in cell.attrib,
            )
            if has_value or is_formula:
                shown, fault = "".join(cell.itertext()).strip(), ""
                is_error = is_formula and _SHOWN_ERROR.fullmatch(shown)
                if is_error or cell.get("calcext:value-type") == "error":
                    fault = _error(shown)
                elif not has_value and cell.find("p") is None:
                    fault = _UNCALCULATED
                copies = len(rows) * len(columns)
                survey.add(row, column, len(shown) * copies, fault)
                survey.cells += copies - 1
                # One cell of the file may stand for millions.
                limits.TABLE_CELLS.check(survey.cells, path)
                limits.OBJECTS.check(len(rows), path)
                limits.ATTRIBUTES.check(len(columns), path)
                survey.rows.update(rows)
                survey.columns.update(columns)
                if cell.get("office:value-type") == "percentage":
                    survey.percentages.update(product(rows, columns))
            column = columns.stop
        row = rows.stop
    return surveys


def _error(shown: str) -> str:
    return f"the error {shown[:20]}; correct it, or clear the cell"


def _span(element: Element, start: int, count: str) -> range:
    return range(start, start + int(element.get(f"table:number-{count}", 1)))


def _place(reference: str) -> tuple[int, int]:
    letters = reference.rstrip("0123456789")
    return int(reference[len(letters) :]) - 1, _column_number(letters) - 1


@cache
def _column_number(letters: str) -> int:
    return 26 * _column_number(letters[:-1]) + int(letters[-1], 36) - 9 if letters else 0


def _elements(archive: ZipFile, part: str, *tags: str) -> Iterator[Element]:
    """The elements with these tags, without prefixes. Each is emptied once it has been used."""
    builder, parser = TreeBuilder(), expat.ParserCreate()
    finished: list[Element] = []

    def end(tag: str) -> None:
        element = builder.end(tag)
        element.tag = tag.rpartition(":")[2]
        if element.tag in tags:
            finished.append(element)

    parser.StartElementHandler = builder.start
    parser.CharacterDataHandler = builder.data
    parser.EndElementHandler = end
    with archive.open(part) as stream:
        while block := stream.read(1 << 16):
            parser.Parse(block)
            for element in finished:
                yield element
                element.clear()
            finished.clear()
