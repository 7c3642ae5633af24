"""Contexts in CSV and TSV: cross tables, and many-valued tables through their scales."""

import csv
import io
import re
from collections.abc import Sequence

import numpy as np

from hwnet import bits, limits
from hwnet.errors import InputError, warn
from hwnet.fca import cells, scaling
from hwnet.fca.context import Context
from hwnet.files import PathLike
from hwnet.formats import names
from hwnet.formats.delimited import Delimited

_HEADERS_OF_NAMES = ("", "name", "names", "object", "objects", "id")
# A spreadsheet runs a cell that starts like a formula, unless an apostrophe stands in front.
_FORMULA = re.compile(r"'*(?![+-][0-9.]+\Z)[=+@-]")


def parse_cross_table(text: str, path: PathLike) -> Context:
    table = Delimited(text, path)
    limits.ATTRIBUTES.check(len(table.columns) - 1, path, table.header_line)
    most_rows = min(limits.OBJECTS.most, limits.CELLS.most // max(1, len(table.columns) - 1))
    marks = cells.Marks()
    lines: list[int] = []
    first: list[str] = []
    packed = bytearray()
    for line, row in table.rows():
        lines.append(line)
        if len(lines) > most_rows:
            limits.OBJECTS.check(len(lines), path, line)
            limits.CELLS.check(len(lines) * (len(row) - 1), path, line)
        first.append(row[0].strip())
        try:
            crosses = np.frombuffer(bytes(map(marks.__getitem__, row[1:])), np.uint8)
        except KeyError as error:
            column = table.columns[row.index(error.args[0], 1)]
            raise _many_valued(column, error.args[0], path, line) from None
        packed += np.packbits(crosses, bitorder="little").data
    attributes = list(map(_unguarded, table.columns))
    octets = -(-(len(attributes) - 1) // 8)
    rows = np.zeros((len(lines), 8 * bits.word_count(len(attributes) - 1)), np.uint8)
    rows[:, :octets] = np.frombuffer(packed, np.uint8).reshape(len(lines), octets)
    if not attributes[0] or _are_names(first):
        objects = list(map(_unguarded, first))
        names.warn_of_repeated_objects(objects, path)
        return Context.from_rows(rows.view(np.uint64), objects, attributes[1:])
    masks = bits.to_masks(rows.view(np.uint64))
    for index, cell in enumerate(first):
        try:
            masks[index] = masks[index] << 1 | marks[cell]
        except KeyError:
            advice = "; if it holds the objects' names, empty its header cell"
            raise _many_valued(attributes[0], cell, path, lines[index], advice) from None
    limits.ATTRIBUTES.check(len(attributes), path, table.header_line)
    return Context.from_rows(
        bits.from_masks(masks, len(attributes)), names.numbered_objects(len(masks)), attributes
    )


def _many_valued(column: str, cell: str, path: PathLike, line: int, more: str = "") -> InputError:
    cause = f"column {column!r} holds {names.excerpt(cell.strip())}, {cells.NOT_A_MARK}{more}"
    return InputError(cause, path, line)


def _are_names(column: Sequence[str]) -> bool:
    if len(set(column)) < len(column):
        return False
    return any(not cells.is_mark(cell) and cell.casefold() not in cells.MISSING for cell in column)


def read_scaled(path: PathLike, encoding: str, option: scaling.ScaleOption) -> Context:
    from hwnet.formats import table

    frame = table.read_table(path, encoding)
    scales = scaling.parse_scales(option, list(frame.columns))
    head = frame.columns[0]
    if head not in scales and scaling.Scale("names") not in scales.values():
        first = frame[head].tolist()
        usual = head.casefold() in _HEADERS_OF_NAMES
        # Measurements are often distinct too.
        if not head or (_are_names(first) and (usual or not table.looks_numeric(frame, head))):
            scales[head] = scaling.Scale("names")
            if not usual:
                warn(
                    f"{path}: column {head!r} is taken as the objects' names; --scale "
                    f"{head}=names confirms that, and another scale makes attributes of it"
                )
    context = scaling.scaled_context(
        frame, scales, names.numbered_objects(len(frame)), table.numbers
    )
    names.warn_of_repeated_objects(context.objects, path)
    return context


def cross_table_bytes(context: Context, separator: str) -> bytes:
    if not context.attributes:
        raise InputError("a table cannot hold a context without attributes; write .cxt instead")
    for name in context.objects + context.attributes:
        if name != name.strip() or not names.fits_a_line(name.replace("\n", " ")):
            raise InputError(f"a table cannot hold the name {name!r}; write .json instead")
    header = io.StringIO()
    writer = csv.writer(header, delimiter=separator, quoting=csv.QUOTE_ALL, lineterminator="\n")
    writer.writerow(["", *map(_guarded, context.attributes)])
    lines = [header.getvalue().encode()]
    row = np.full(2 * len(context.attributes), ord(separator), np.uint8)
    for name, crosses in zip(context.objects, context.incidence, strict=True):
        row[1::2] = crosses.view(np.uint8) + ord("0")
        quoted = _guarded(name).replace('"', '""')
        lines.append(b'"%b"%b\n' % (quoted.encode(), row.tobytes()))
    return b"".join(lines)


def _guarded(name: str) -> str:
    return f"'{name}" if _FORMULA.match(name) else name


def _unguarded(cell: str) -> str:
    return cell.removeprefix("'") if _FORMULA.match(cell) else cell
