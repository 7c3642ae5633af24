"""Decision tables: delimited text whose header gives each column a type."""

import csv
import io
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache
from itertools import chain, islice, repeat

from hwnet.base.errors import InputError, did_you_mean
from hwnet.base.files import PathLike
from hwnet.base.names import excerpt, located
from hwnet.base.numbers import whole_number
from hwnet.base.text import read_normalised
from hwnet.base.variable import QUOTED, Variable
from hwnet.kinds.logic.definition import limits
from hwnet.kinds.logic.definition.table import MATCHED, RULE, Cell, DecisionTable, Row, heading_of
from hwnet.kinds.logic.formats import out_columns, retyped
from hwnet.kinds.logic.formats.cells import read_cell
from hwnet.kinds.logic.formats.commas import Commas
from hwnet.kinds.logic.formats.proposal import proposed_header
from hwnet.tables import grid
from hwnet.tables.delimited import Delimited
from hwnet.tables.records import WORKBOOKS, Sheet, format_of, read_records
from hwnet.tables.spreadsheet import guarded
from hwnet.tables.typed_headings import HEADING, SEPARATORS

SUFFIXES = (".csv", ".tsv", *WORKBOOKS)

_ROWS_ABOVE_BARS = 10
_TYPED_OUT = re.compile(r"(.*?):\s*out\s*:(.*)", re.IGNORECASE | re.DOTALL)
_NAME_AND_KIND = re.compile(rf'(.*):((?:{QUOTED}|[^:"])*)', re.DOTALL)


def read_decision_table(path: PathLike, encoding: str, sheet: Sheet) -> DecisionTable:
    if format_of(path) in WORKBOOKS or sheet is not None:
        return _table(read_records(path, encoding, sheet, percent=True), path)
    return parse_decision_table(read_normalised(path, encoding), path)


def parse_decision_table(text: str, path: PathLike) -> DecisionTable:
    records, barred = Delimited(text, path, SEPARATORS), Delimited(text, path, ("|",))
    # Bars part the cells only where nothing else does, as they also join values.
    is_barred = not _parts_a_header(records) and _parts_a_header(barred)
    return _table(barred if is_barred else records, path)


def _parts_a_header(records: grid.Records) -> bool:
    with suppress(InputError):
        top = list(islice(records.rows(), _ROWS_ABOVE_BARS))
        if any(counts := [*map(_headings_in, top)]):
            return max(counts) > 1
        return any(len(row.cells) > 1 and ":" not in row.cells[0] for row in top[:1])
    return False


def _headings_in(row: grid.Row) -> int:
    return sum(bool(HEADING.search(cell)) for cell in row.cells)


def parse_stored_table(text: str, path: PathLike) -> DecisionTable:
    """That of a build folder, whose words keep the codes with which its core was built."""
    return _table(Delimited(text, path, SEPARATORS), path, stored=True)


def _table(given: grid.Records, path: PathLike, stored: bool = False) -> DecisionTable:
    """An error's column counts cells, or is that of the sheet."""
    top = list(islice(given.rows(), grid.SAMPLE_ROWS))
    # The types tell the header from any title above it.
    if any(counts := [*map(_headings_in, top)]):
        start = counts.index(max(counts))
    else:
        start = [row.line for row in top].index(grid.Grid(given, path).header_line) if top else 0
    below = list(islice(given.rows(), start, start + limits.TABLE_ROWS.most + 2))
    limits.TABLE_ROWS.check(len(below) - 1, path)
    # A header is repeated on each printed page, and by a merge of two rows.
    below[1:] = (row for row in below[1:] if row.cells != below[0].cells)
    if below and _untyped_place(below) is not None:
        raise _untyped(below, given, path)
    try:
        return _typed_table(top[:start], below, given.separator, path, stored)
    except InputError as error:
        column = error.column and error.column + given.margin
        raise type(error)(error.cause, error.path, error.line, column) from None


def _untyped_place(rows: Sequence[grid.Row]) -> int | None:
    """The first column may have no heading at all, as where it numbers the rows."""
    for place, heading in enumerate(rows[0].cells):
        is_used = heading.strip() or (not place and any(row.cells[0].strip() for row in rows))
        if is_used and ":" not in heading:
            return place
    return None


def _untyped(rows: Sequence[grid.Row], given: grid.Records, path: PathLike) -> InputError:
    """The line that is proposed has been tried."""
    (line, header), body, separator = rows[0], rows[1:], given.separator
    limits.TABLE_COLUMNS.check(sum(map(bool, header)), path, line)
    trials: list[tuple[str, list[str]]] = []
    for commas in (False,) if separator == "," else (True, False):
        proposal = proposed_header(header, [row.cells for row in body], commas)
        try:
            _typed_table([], [grid.Row(line, proposal), *body], separator, path, stored=False)
        except InputError as error:
            trials.append((f"mend line {error.line} ({error.cause}), and ", proposal))
            if "comma" not in error.cause:
                continue
        else:
            trials.insert(0, ("", proposal))
        break
    (first, proposal), pasted = trials[0], io.StringIO()
    csv.writer(pasted, delimiter=separator or "\t", lineterminator="").writerow(proposal)
    place = _untyped_place(rows) or 0
    return InputError(
        f"the heading {excerpt(header[place])} has no type; {first}check the widths, words and "
        f"outputs of this header, which fits the cells: `{pasted.getvalue()}`",
        path,
        line,
        given.margin + place + 1,
    )


def _typed_table(
    titles: Sequence[grid.Row], below: list[grid.Row], separator: str, path: PathLike, stored: bool
) -> DecisionTable:
    table = grid.Grid(grid.Listed(below, True, separator), path)
    with located(path, table.header_line):
        limits.TABLE_COLUMNS.check(len(table.columns))
        headings = list(table.columns)
        inputs, results, notes = _header(headings)
    for above in titles:
        if _is_a_rule(above, below[0], inputs, notes):
            cause = f"this row stands above the headings in line {table.header_line}; move it below"
            raise InputError(cause, path, above.line)

    records, ranges = [], 0
    for line, unstripped in table.rows():
        cells = [cell.strip() for cell in unstripped]
        if any(cells[place] for place in (*inputs, *results)):
            records.append(grid.Row(line, cells))
            ranges += sum(1 + cells[place].count("|") + cells[place].count(",") for place in inputs)
            limits.TABLE_RANGES.check(ranges, path, line)
    if not records:
        raise InputError("the table has no row below its header", path, table.header_line)
    with located(path):
        retyped.undo(records, {**inputs, **results})
        boxes = _boxes(records, inputs, results, separator)

    codes, outputs, undeclared = {}, [], []
    for place, declared in results.items():
        with located(path):
            column = out_columns.read(declared, place, records, stored)
        outputs.append(result := replace(column.variable, line=table.header_line))
        codes[place] = column.codes
        if not column.is_settled:
            undeclared.append(result)
        elif result.words:
            headings[place] = heading_of(result)
        for record, code in zip(records, column.codes, strict=True):
            if result.words:
                record.cells[place] = result.words[code]
            elif whole_number(record.cells[place]) is None:
                record.cells[place] = result.text(code)
    rows = tuple(
        Row(
            box,
            tuple(values[index] for values in codes.values()),
            line,
            _one_line([cell for place, cell in enumerate(cells) if place not in notes]),
            "; ".join(" ".join(cells[place].split()) for place in notes if cells[place]),
        )
        for index, (box, (line, cells)) in enumerate(zip(boxes, records, strict=True))
    )
    return DecisionTable(
        tuple(replace(variable, line=table.header_line) for variable in inputs.values()),
        tuple(outputs),
        rows,
        _as_csv([grid.Row(table.header_line, headings), *records]),
        tuple(undeclared),
    )


def _boxes(
    records: Sequence[grid.Row],
    inputs: Mapping[int, Variable],
    results: Mapping[int, Variable | str],
    separator: str | None,
) -> list[tuple[Cell, ...]]:
    """Each row's input cells. Their texts are rewritten so that no comma is in doubt."""

    def distinct(columns: Mapping[int, Variable | str]) -> Iterator[tuple[Variable, str]]:
        for place, column in columns.items():
            if isinstance(column, Variable):
                yield from ((column, text) for text in {row.cells[place] for row in records})

    commas = Commas(separator, distinct(inputs), distinct(results))

    @cache
    def read(place: int, text: str) -> tuple[str, Cell]:
        settled = commas.settled(inputs[place], text)
        return settled, read_cell(inputs[place], settled)

    boxes = []
    for line, cells in records:
        box = []
        try:
            for place in inputs:
                cells[place], cell = read(place, cells[place])
                box.append(cell)
            for place, result in results.items():
                if isinstance(result, Variable):
                    commas.refuse_grouping_points(result, cells[place])
        except InputError as error:
            raise InputError(error.cause, None, line, place + 1) from None
        boxes.append(tuple(box))
    return boxes


def _is_a_rule(
    row: grid.Row, header: grid.Row, inputs: dict[int, Variable], notes: list[int]
) -> bool:
    """And not a title. Sorting a whole sheet leaves rules above the header."""
    cells = zip(header.cells, chain(row.cells, repeat("")), strict=False)
    texts = [text.strip() for heading, text in cells if heading.strip()]
    try:
        for place, text in enumerate(texts):
            if place in inputs:
                read_cell(inputs[place], text)
            elif not text and place not in notes:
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


def _header(
    columns: Sequence[str],
) -> tuple[dict[int, Variable], dict[int, Variable | str], list[int]]:
    """The inputs, the `out` columns and the notes, by place. An `out` without a type is a name."""
    inputs, names, notes = {}, set(), []
    results: dict[int, Variable | str] = {}
    for place, heading in enumerate(columns):
        typed_out = _TYPED_OUT.fullmatch(heading)
        parted = typed_out or _NAME_AND_KIND.fullmatch(heading)
        name, kind = (part.strip() for part in parted.groups()) if parted else ("", "")
        try:
            if not typed_out and kind.lower() == "note":
                notes.append(place)
                continue
            if not name or not name.isprintable():
                raise InputError(
                    f"the heading {excerpt(heading)} must be name:TYPE, name:out or name:note, "
                    "as in port:u16"
                )
            limits.NAME_LENGTH.check(len(name))
            if name in names:
                raise InputError(f"two columns are named {name!r}")
            if name in (MATCHED, RULE):
                raise InputError(f"every table has an output {name!r}; rename this column")
            names.add(name)
            if typed_out:
                results[place] = _typed(name, kind)
            elif kind.lower() == "out":
                results[place] = name
            else:
                inputs[place] = _typed(name, kind)
                # In `DE|EU=5`, the first word has lost its code.
                if any("|" in word and f'"{word}"' not in kind for word in inputs[place].words):
                    raise InputError("give every word a code, as in DE=1|EU=2, or give none")
        except InputError as error:
            raise type(error)(error.cause, column=place + 1) from None
    if not inputs:
        raise InputError("no column is an input; give one a type, as in port:u16")
    return inputs, results, notes


def _typed(name: str, kind: str) -> Variable:
    if kind.lower() == "ipv4":
        return Variable(name, 32, notation="ipv4")
    if kind.isalnum() and (hint := did_you_mean(kind, ["ipv4", "out", "note"])):
        raise InputError(f"{excerpt(kind)} is no type, and neither out nor note{hint}")
    return Variable.of_type(name, kind)


def _one_line(cells: Sequence[str]) -> str:
    separator = "; " if any("," in cell for cell in cells) else ", "
    return separator.join(" ".join(cell.split()) or "*" for cell in cells)
