"""Contexts in tables: cross tables, and many-valued tables through their scales."""

import csv
import io
import re
import shlex
from collections.abc import Sequence
from itertools import islice

import numpy as np

from hwnet.base import bits, limits, names
from hwnet.base.errors import InputError, warn
from hwnet.base.files import PathLike
from hwnet.kinds.closure.definition import scaling
from hwnet.kinds.closure.definition.context import Context
from hwnet.kinds.closure.definition.scales import Scale, Scales, parse_scales
from hwnet.kinds.reading import ScaleOption
from hwnet.tables import cells
from hwnet.tables.grid import SAMPLE_ROWS, Grid
from hwnet.tables.spreadsheet import guarded, unguarded

_MOST_SPELLINGS = 6
_HEADERS_OF_NAMES = ("", "name", "names", "object", "objects")
_HEADERS_OF_REMARKS = re.compile(
    r"(?:remark|note|comment|description)s?|bemerkung(?:en)?|kommentare?|remarques?", re.IGNORECASE
)


def table_context(table: Grid, option: ScaleOption | None) -> Context:
    if option:
        return _scaled(table, parse_scales(option, table.columns))
    if scales := _text_columns(table):
        return _scaled(table, scales)
    return _cross_table(table)


def _text_columns(table: Grid) -> Scales:
    """Scales for names or remarks among the crosses, if no other column holds text."""
    sample = [row.cells for row in islice(table.rows(), SAMPLE_ROWS)]
    columns = dict(zip(table.columns, zip(*sample, strict=True), strict=False))
    texts = [name for name, column in columns.items() if not all(map(cells.is_mark, set(column)))]
    head = table.columns[0]
    remarks = [name for name in texts if name != head and _HEADERS_OF_REMARKS.fullmatch(name)]
    others = [name for name in texts if name not in remarks]
    if len(others) > 1 or (head == "" and others not in ([], [head])):
        return {}
    scales: Scales = dict.fromkeys(remarks, Scale("skip"))
    if others and others != [head]:
        column = [cell.strip() for cell in columns[others[0]]]
        is_value = (cells.is_mark(cell) or cells.number(cell) is not None for cell in column)
        if any(is_value) or len(set(column)) < len(column):
            return {}
        scales[others[0]] = _as_names(others[0], table.path)
    for name in remarks:
        option = shlex.quote(f"{name}=skip")
        warn(f"{table.path}: column {name!r} is left out; --scale {option} confirms that")
    return scales


def _as_names(column: str, path: PathLike) -> Scale:
    if column.casefold() not in (*_HEADERS_OF_NAMES, "id"):
        warn(
            f"{path}: column {column!r} is taken as the objects' names; --scale "
            f"{shlex.quote(f'{column}=names')} confirms that, and another scale makes attributes "
            "of it"
        )
    return Scale("names")


def _cross_table(table: Grid) -> Context:
    path = table.path
    limits.ATTRIBUTES.check(len(table.columns) - 1, path, table.header_line)
    body = _Body(table)
    for line, row in table.rows(body.take_plain_line):
        body.take_row(line, row)
    if not body.lines:
        warn(f"{path}: the table has a header but no rows")
    attributes = table.columns
    if not attributes[0] or _are_names(body.first_cells):
        objects = _object_names(body.first_cells, body.lines, path)
        return Context.from_rows(body.other_cells(), objects, attributes[1:])
    limits.ATTRIBUTES.check(len(attributes), path, table.header_line)
    masks = bits.to_masks(body.other_cells())
    for index, cell in enumerate(body.first_cells):
        try:
            masks[index] = masks[index] << 1 | body.marks[cell]
        except KeyError:
            option = shlex.quote(f"{table.columns[0]}=names")
            advice = f"; --scale {option} says that it holds the objects' names"
            raise _many_valued(table.columns[0], cell, path, body.lines[index], advice) from None
    return Context.from_rows(
        bits.from_masks(masks, len(attributes)), names.numbered_objects(len(masks)), attributes
    )


class _Body:
    """The rows so far. The first column stays text until it is known whether it holds names."""

    def __init__(self, table: Grid) -> None:
        self.marks = cells.Marks()
        self.lines: list[int] = []
        self.first_cells: list[str] = []
        self._table = table
        self._width = len(table.columns) - 1
        self._most_rows = min(limits.OBJECTS.most, limits.CELLS.most // max(1, self._width))
        self._packed = bytearray()
        self._replacements: list[tuple[bytes, bytes]] = []
        separator = re.escape(table.separator or ",")
        self._first_cell = re.compile(f'(?:"([^"]*+)"|([^"{separator}]*+))(?={separator})')

    def take_row(self, line: int, row: list[str]) -> None:
        try:
            crosses = bytes(map(self.marks.__getitem__, row[1:]))
        except KeyError as error:
            column = self._table.columns[row.index(error.args[0], 1)]
            could_be_pairs = self._width == 1 and all(self._table.columns)
            advice = (
                "; --pairs reads a list of objects and their attributes" if could_be_pairs else ""
            )
            raise _many_valued(column, error.args[0], self._table.path, line, advice) from None
        self._add(line, row[0].strip(), crosses)
        if len(self._replacements) < len(self.marks) <= _MOST_SPELLINGS:
            self._replacements = [
                ((self._table.separator + mark).encode(), bytes([self.marks[mark]]))
                for mark in sorted(self.marks, key=len, reverse=True)
            ]

    def take_plain_line(self, line: int, text: str) -> bool:
        """Read a row of marks that have been seen before, without making a string of each."""
        first = self._first_cell.match(text)
        name = first and (first[1] or first[2] or "").strip()
        if not first or not name or text.count(self._table.separator, first.end()) != self._width:
            return False
        crosses = text[first.end() :].removesuffix("\n").encode()
        for spelling, cross in self._replacements:
            crosses = crosses.replace(spelling, cross)
        # Each separator has given at least one byte, so anything unknown leaves a trace.
        if len(crosses) != self._width or crosses.translate(None, b"\0\1"):
            return False
        self._add(line, unguarded(name), crosses)
        return True

    def _add(self, line: int, first_cell: str, crosses: bytes) -> None:
        self.lines.append(line)
        if len(self.lines) > self._most_rows:
            limits.OBJECTS.check(len(self.lines), self._table.path, line)
            limits.CELLS.check(len(self.lines) * self._width, self._table.path, line)
        self.first_cells.append(first_cell)
        self._packed += np.packbits(np.frombuffer(crosses, np.uint8), bitorder="little").data

    def other_cells(self) -> bits.Words:
        shape = len(self.lines), -(-self._width // 8)
        octets = np.zeros((shape[0], 8 * bits.word_count(self._width)), np.uint8)
        octets[:, : shape[1]] = np.frombuffer(self._packed, np.uint8).reshape(shape)
        return octets.view(np.uint64)


def _many_valued(column: str, cell: str, path: PathLike, line: int, more: str = "") -> InputError:
    cause = (
        f"column {column!r} holds {names.excerpt(cell.strip())}, {cells.not_a_mark(column)}{more}"
    )
    return InputError(cause, path, line)


def _are_names(column: Sequence[str]) -> bool:
    if len(set(column)) < len(column):
        return False
    return any(not cells.is_mark(cell) and cell.casefold() not in cells.MISSING for cell in column)


def _object_names(given: list[str], lines: Sequence[int], path: PathLike) -> Sequence[str]:
    if not any(given):
        return names.numbered_objects(len(given))
    if "" in given:
        cause = "this row has no name; name it, or delete it if it is no object, such as units"
        raise InputError(cause, path, lines[given.index("")])
    names.warn_of_repeated_objects(given, path)
    return given


def _scaled(grid: Grid, scales: Scales) -> Context:
    from hwnet.tables import frames as table
    from hwnet.tables.numbers import looks_numeric, numbers

    frame, path = table.frame_of(grid), grid.path
    head = grid.columns[0]
    if len(grid.columns) == 2 and any((frame[name] == name).any() for name in filter(None, frame)):
        cause = "the header looks like one of the rows; rename it, or read the rows with --pairs"
        raise InputError(cause, path, grid.header_line)
    if Scale("names") not in scales.values():
        # Measurements are often distinct too, but they would have a scale.
        is_label = head.casefold() in (*_HEADERS_OF_NAMES, "id") or None not in scales
        candidates = [head] if is_label or not looks_numeric(frame, head) else []
        if None not in scales:  # a scale for all columns makes attributes of any but the first
            candidates += (name for name in grid.columns if name.casefold() in _HEADERS_OF_NAMES)
        for name in candidates:
            if name not in scales and (not name or _are_names(frame[name].tolist())):
                is_sure = name == head and None not in scales
                scales[name] = Scale("names") if is_sure else _as_names(name, path)
                break
    for name in filter(_HEADERS_OF_REMARKS.fullmatch, grid.columns):
        if None in scales and name not in scales:
            option = shlex.quote(f"{name}=skip")
            warn(
                f"{path}: column {name!r} is scaled like the others; --scale {option} leaves it out"
            )
    scaled = scaling.scale_table(frame, scales, names.numbered_objects(len(frame)), numbers)
    objects = _object_names(scaled.objects, frame.index.tolist(), path)
    return Context.from_rows(scaled.rows, objects, scaled.attributes)


def cross_table_bytes(context: Context, separator: str) -> bytes:
    if not context.attributes:
        raise InputError("a table cannot hold a context without attributes; write .cxt instead")
    for name in context.objects + context.attributes:
        if name != name.strip() or not names.fits_a_line(name.replace("\n", " ")):
            raise InputError(f"a table cannot hold the name {name!r}; write .json instead")
    header = io.StringIO()
    writer = csv.writer(header, delimiter=separator, quoting=csv.QUOTE_ALL, lineterminator="\n")
    writer.writerow(["", *map(guarded, context.attributes)])
    lines = [header.getvalue().encode()]
    row = np.full(2 * len(context.attributes), ord(separator), np.uint8)
    for name, crosses in zip(context.objects, context.incidence, strict=True):
        row[1::2] = crosses.view(np.uint8) + ord("0")
        quoted = guarded(name).replace('"', '""')
        lines.append(b'"%b"%b\n' % (quoted.encode(), row.tobytes()))
    return b"".join(lines)
