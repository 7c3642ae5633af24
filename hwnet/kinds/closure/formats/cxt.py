"""Burmeister's `.cxt` format: `B`, a title, two counts, the names, and rows of `X` and `.`."""

import re
from itertools import takewhile

import numpy as np

from hwnet.base import bits, limits, names
from hwnet.base.errors import InputError
from hwnet.base.files import PathLike
from hwnet.kinds.closure.definition.context import Context

_HEADER = re.compile(r"\s*[Bb][^\S\n]*\n")
_COUNTS = re.compile(r"[^\S\n]*([0-9]{1,30})\s+([0-9]{1,30})[^\S\n]*(?:\n|\Z)")
_TITLE = re.compile(r".*\n(?:[^\S\n]*\n)*")
_CELLS_PER_BLOCK = 1 << 20


def parse_cxt(text: str, path: PathLike) -> Context:
    counts = _counts(text, path)
    height, width = map(int, counts.groups())
    height_line, width_line = (text.count("\n", 0, counts.start(group)) + 1 for group in (1, 2))
    limits.OBJECTS.check(height, path, height_line)
    limits.ATTRIBUTES.check(width, path, width_line)
    limits.CELLS.check(height * width, path, width_line)

    lines = [line.strip() for line in text.split("\n")]
    expected = height + width + (height if width else 0)
    body = _body(lines, width_line, expected)
    if len(body) != expected:
        cause = _count_mismatch(height, width, expected, [lines[index] for index in body])
        raise InputError(cause, path, height_line)
    objects = [lines[index] for index in body[:height]]
    attributes = [(lines[index], index + 1) for index in body[height : height + width]]
    rows = np.zeros((height, bits.word_count(width)), np.uint64)
    block = max(1, _CELLS_PER_BLOCK // max(1, width))
    for start in range(0, height if width else 0, block):
        first = height + width + start
        rows[start : start + block] = _rows(lines, body[first : first + block], width, path)
    names.refuse_repeated_attributes(attributes, path)
    names.warn_of_repeated_objects(objects, path)
    return Context.from_rows(rows, objects, [name for name, _ in attributes])


def _counts(text: str, path: PathLike) -> re.Match[str]:
    header = _HEADER.match(text)
    if not header:
        raise InputError("a .cxt file starts with a line that holds only 'B'", path, 1)
    title = _TITLE.match(text, header.end())
    starts = [title.end(), header.end()] if title else [header.end()]
    readings = [counts for start in starts if (counts := _COUNTS.match(text, start))]
    if not readings:
        raise InputError(
            "expected the number of objects and the number of attributes, each on a line",
            path,
            header.group().count("\n") + 2,
        )
    # A title may be a number, or absent. The two counts are then the pair that stands together.
    return min(readings, key=lambda counts: counts.group().strip().count("\n"))


def _body(lines: list[str], start: int, expected: int) -> list[int]:
    """The indices of the lines with names and rows. Empty ones count only as names, if needed."""
    filled = [index for index in range(start, len(lines)) if lines[index]]
    if 0 < len(filled) < expected and not lines[start] and filled[-1] - start == expected:
        return list(range(start + 1, filled[-1] + 1))
    return filled


def _count_mismatch(height: int, width: int, expected: int, body: list[str]) -> str:
    cause = (
        f"{height:,} objects and {width:,} attributes need {expected:,} lines of names and rows, "
        f"but there are {len(body):,}"
    )
    rows = list(takewhile(lambda line: not line.strip("Xx."), reversed(body)))
    if rows:
        cause += f"; the file ends in {len(rows):,} rows of {len(rows[-1]):,} cells"
    return cause


def _rows(lines: list[str], indices: list[int], width: int, path: PathLike) -> bits.Words:
    for index in indices:
        if len(lines[index]) != width:
            raise InputError(
                f"expected a row of {width:,} cells, but {names.excerpt(lines[index])} "
                f"has {len(lines[index]):,}",
                path,
                index + 1,
            )
    octets = "".join(lines[index] for index in indices).encode("ascii", "replace")
    cells = np.frombuffer(octets, np.uint8).reshape(len(indices), width)
    crosses = (cells == ord("X")) | (cells == ord("x"))
    valid = crosses | (cells == ord("."))
    if not valid.all():
        row, column = map(int, np.argwhere(~valid)[0])
        raise InputError(
            f"cell {column + 1} is {lines[indices[row]][column]!r}; a cell is 'X' or '.'",
            path,
            indices[row] + 1,
        )
    return bits.pack(crosses)


def cxt_can_hold(context: Context) -> bool:
    return all(map(names.fits_a_line, context.objects + context.attributes))


def cxt_bytes(context: Context) -> bytes:
    all_names = context.objects + context.attributes
    for name in all_names:
        if not names.fits_a_line(name):
            raise InputError(f"a .cxt file cannot hold the name {name!r}; write .json instead")
    height, width = len(context.objects), len(context.attributes)
    cells = np.full((height, width + 1), ord("\n"), np.uint8)
    cells[:, :width] = np.where(context.incidence, np.uint8(ord("X")), np.uint8(ord(".")))
    head = "\n".join(["B", "", str(height), str(width), "", *all_names, ""])
    return head.encode() + cells.tobytes()
