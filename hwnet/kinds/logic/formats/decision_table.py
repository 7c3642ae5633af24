"""Decision tables: delimited text whose header gives each column a type."""

import csv
import io
import re
from collections.abc import Sequence
from dataclasses import replace
from functools import cache, partial
from itertools import chain, islice, repeat

from hwnet.base.errors import InputError, did_you_mean
from hwnet.base.files import PathLike
from hwnet.base.names import excerpt, located
from hwnet.base.text import read_normalised
from hwnet.base.variable import Variable, spell, whole_number
from hwnet.kinds.logic.definition import limits
from hwnet.kinds.logic.definition.table import MATCHED, RULE, Cell, DecisionTable, Row, heading_of
from hwnet.kinds.logic.formats import out_columns
from hwnet.tables import grid
from hwnet.tables.delimited import Delimited
from hwnet.tables.records import WORKBOOKS, Sheet, format_of, read_records
from hwnet.tables.spreadsheet import guarded
from hwnet.tables.typed_headings import HEADING, SEPARATORS

SUFFIXES = (".csv", ".tsv", *WORKBOOKS)

_WITH_CODES = re.compile(r"(.*?):\s*out\s*:(.*)", re.IGNORECASE | re.DOTALL)


def read_decision_table(path: PathLike, encoding: str, sheet: Sheet) -> DecisionTable:
    if format_of(path) in WORKBOOKS or sheet is not None:
        return _table(read_records(path, encoding, sheet), path)
    return parse_decision_table(read_normalised(path, encoding), path)


def parse_decision_table(text: str, path: PathLike) -> DecisionTable:
    return _table(Delimited(text, path, SEPARATORS), path)


def parse_stored_table(text: str, path: PathLike) -> DecisionTable:
    """That of a build folder, whose words keep the codes with which its core was built."""
    return _table(Delimited(text, path, SEPARATORS), path, stored=True)


def _table(given: grid.Records, path: PathLike, stored: bool = False) -> DecisionTable:
    """An error's column counts cells."""
    # The types tell the header from any title above it.
    top = list(islice(given.rows(), grid.SAMPLE_ROWS))
    start = next((i for i, row in enumerate(top) if any(map(HEADING.search, row.cells))), 0)
    below = list(islice(given.rows(), start, start + limits.TABLE_ROWS.most + 2))
    limits.TABLE_ROWS.check(len(below) - 1, path)
    table = grid.Grid(grid.Listed(below, True, given.separator), path)
    with located(path, table.header_line):
        limits.TABLE_COLUMNS.check(len(table.columns))
        headings = list(table.columns)
        inputs, results = _header(headings)
    for above in top[:start]:
        if _is_a_rule(above, top[start], inputs):
            cause = f"this row stands above the headings in line {table.header_line}; move it below"
            raise InputError(cause, path, above.line)

    readers = {place: cache(partial(_cell, variable)) for place, variable in inputs.items()}
    records, boxes, ranges = [], [], 0
    for line, unstripped in table.rows():
        cells = [cell.strip() for cell in unstripped]
        records.append(grid.Row(line, cells))
        ranges += sum(1 + cells[place].count("|") for place in inputs)
        limits.TABLE_RANGES.check(ranges, path, line)
        box = []
        for place, read in readers.items():
            try:
                box.append(read(cells[place]))
            except InputError as error:
                raise InputError(error.cause, path, line, place + 1) from None
        boxes.append(tuple(box))
    if not records:
        raise InputError("the table has no row below its header", path, table.header_line)

    codes, undeclared = {}, []
    for place, declared in results.items():
        with located(path):
            column = out_columns.read(declared, place, records, stored)
        results[place] = result = replace(column.variable, line=table.header_line)
        codes[place] = column.codes
        if not column.is_settled:
            undeclared.append(result)
        elif result.words:
            headings[place] = heading_of(result)
        for record, code in zip(records, column.codes, strict=True):
            if result.words:
                record.cells[place] = result.words[code]
            elif whole_number(record.cells[place]) is None:
                record.cells[place] = str(code)
    rows = tuple(
        Row(box, tuple(values[index] for values in codes.values()), line, _one_line(cells))
        for index, (box, (line, cells)) in enumerate(zip(boxes, records, strict=True))
    )
    return DecisionTable(
        tuple(replace(variable, line=table.header_line) for variable in inputs.values()),
        tuple(results.values()),
        rows,
        _as_csv([grid.Row(table.header_line, headings), *records]),
        tuple(undeclared),
    )


def _is_a_rule(row: grid.Row, header: grid.Row, inputs: dict[int, Variable]) -> bool:
    """And not a title. Sorting a whole sheet leaves rules above the header."""
    cells = zip(header.cells, chain(row.cells, repeat("")), strict=False)
    texts = [text.strip() for heading, text in cells if heading.strip()]
    try:
        for place, text in enumerate(texts):
            if place in inputs:
                _cell(inputs[place], text)
            elif not text:
                return False
    except InputError:
        return False
    return any(text for place, text in enumerate(texts) if place in inputs)


def _as_csv(records: Sequence[grid.Row]) -> str:
    """Each row stays on its line, and no cell becomes a formula in a spreadsheet."""
    text, last = io.StringIO(), 0
    for line, cells in records:
        text.write("\n" * (line - last - 1))
        csv.writer(text, lineterminator="\n").writerow(
            guarded(cell.replace("\n", " ")) for cell in cells
        )
        last = line
    return text.getvalue()


def _header(columns: Sequence[str]) -> tuple[dict[int, Variable], dict[int, Variable]]:
    """The inputs, and the `out` columns with any words that they declare, by their places."""
    inputs, results, names = {}, {}, set()
    for place, heading in enumerate(columns):
        if coded := _WITH_CODES.fullmatch(heading):
            name, kind = coded[1].strip(), "out"
        else:
            name, _, kind = (part.strip() for part in heading.rpartition(":"))
        try:
            if not name or not name.isprintable():
                raise InputError(
                    f"the heading {excerpt(heading)} must be name:TYPE, name:ipv4 or name:out, "
                    "as in port:u16"
                )
            limits.NAME_LENGTH.check(len(name))
            if name in names:
                raise InputError(f"two columns are named {name!r}")
            if name in (MATCHED, RULE):
                raise InputError(f"every table has an output {name!r}; rename this column")
            names.add(name)
            if kind.lower() == "out":
                results[place] = out_columns.declared(name, coded[2]) if coded else Variable(name)
            elif kind.lower() == "ipv4":
                inputs[place] = Variable(name, 32, notation="ipv4")
            else:
                inputs[place] = _typed(name, kind)
        except InputError as error:
            raise type(error)(error.cause, column=place + 1) from None
    if not inputs:
        raise InputError("no column is an input; give one a type, as in port:u16")
    return inputs, results


def _typed(name: str, kind: str) -> Variable:
    if hint := did_you_mean(kind, ["ipv4", "out"]):
        raise InputError(f"{excerpt(kind)} is none of uN, sN, ipv4 and out{hint}")
    return Variable.of_type(name, kind)


def _cell(variable: Variable, text: str) -> Cell:
    parts = text.split("|") if text else ["*"]
    merged: list[tuple[int, int]] = []
    for low, high in sorted(_range(variable, part.strip()) for part in parts):
        if merged and low <= merged[-1][1] + 1:
            merged[-1] = merged[-1][0], max(merged[-1][1], high)
        else:
            merged.append((low, high))
    return tuple(merged)


def _range(variable: Variable, text: str) -> tuple[int, int]:
    if text == "*":
        return variable.low, variable.high
    if variable.notation == "ipv4" and "/" in text:
        return _prefix(variable, text)
    first, dots, last = text.partition("..")
    if not dots and ("-" in text[1:] or ":" in text):
        raise InputError(
            f"{excerpt(text)} is no value of {spell(variable.name)}; a range is LO..HI"
        )
    low, high = variable.value(first), variable.value(last if dots else first)
    if low > high:
        raise InputError(f"the range {excerpt(text)} is empty; the low end comes first")
    return low, high


def _prefix(variable: Variable, text: str) -> tuple[int, int]:
    address, _, digits = text.partition("/")
    length = whole_number(digits.strip())
    if length is None or not 0 <= length <= variable.width:
        raise InputError(f"the prefix {excerpt(text)} must end in a length from /0 to /32")
    low, hosts = variable.value(address), (1 << variable.width - length) - 1
    if low & hosts:
        network = f"{variable.text(low & ~hosts)}/{length}"
        raise InputError(
            f"{excerpt(text)} has bits set beyond its prefix; write {network} for the network, "
            f"or {variable.text(low)} for the host"
        )
    return low, low | hosts


def _one_line(cells: Sequence[str]) -> str:
    return ", ".join(" ".join(cell.split()) or "*" for cell in cells)
