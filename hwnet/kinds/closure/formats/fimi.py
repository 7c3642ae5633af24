"""FIMI `.dat` transactions: a line for each object, with the numbers of its attributes."""

import re

import numpy as np

from hwnet.base import bits, limits, names
from hwnet.base.errors import InputError, warn
from hwnet.base.files import PathLike
from hwnet.kinds.closure.definition.context import Context

_ITEM = re.compile(r"0|[1-9][0-9]{0,17}")
_FAULT = re.compile(r"[^0-9 \t]|[0-9]{19}")
_COMMENT_MARKS = ("#", "%", "@")
_LINES_PER_BLOCK = 1000


def parse_fimi(text: str, path: PathLike) -> Context:
    lines = text.split("\n")
    numbers = [n for n, line in enumerate(lines) if not line.lstrip().startswith(_COMMENT_MARKS)]
    while numbers and not lines[numbers[-1]].strip():
        numbers.pop()
    if not numbers:
        raise InputError("the file holds no transactions", path)
    limits.OBJECTS.check(len(numbers), path)
    items = np.zeros(0, np.int64)
    blocks = []
    for start in range(0, len(numbers), _LINES_PER_BLOCK):
        block = numbers[start : start + _LINES_PER_BLOCK]
        values = _values(lines, block, path)
        is_item = values >= 0
        found = np.unique(values[is_item])
        items = np.union1d(items, found)
        limits.ATTRIBUTES.check(len(items), path)
        limits.CELLS.check(len(items) * len(numbers), path)
        crosses = np.zeros((len(block), len(found)), np.bool_)
        crosses[np.cumsum(~is_item)[is_item], np.searchsorted(found, values[is_item])] = True
        blocks.append((found, bits.pack(crosses)))
    rows = np.concatenate([_widened(packed, found, items) for found, packed in blocks])
    if len(empty := np.flatnonzero(~rows.any(axis=1))):
        warn(f"{path}:{numbers[empty[0]] + 1}: an empty line is an object without attributes")
    return Context.from_rows(rows, names.numbered_objects(len(rows)), map(str, items.tolist()))


def _values(lines: list[str], block: list[int], path: PathLike) -> bits.Integers:
    """The items of the lines, with -1 after each line."""
    text = " -1 ".join(lines[number] for number in block) + " -1"
    if len(text.encode("ascii", "replace").translate(None, b"0123456789 \t")) == len(block):
        values = np.fromstring(text, np.int64, sep=" ")
        if values.max() < 10**18:
            return values
    number, fault = next((n, found) for n in block if (found := _FAULT.search(lines[n])))
    cause = f"expected item numbers parted by spaces, not {names.excerpt(lines[number].strip())}"
    raise InputError(cause, path, number + 1, fault.start() + 1)


def _widened(packed: bits.Words, found: bits.Integers, items: bits.Integers) -> bits.Words:
    if len(found) == len(items):
        return packed
    crosses = np.zeros((len(packed), len(items)), np.bool_)
    crosses[:, np.searchsorted(items, found)] = bits.unpack(packed, len(found))
    return bits.pack(crosses)


def fimi_bytes(context: Context) -> bytes:
    """Attributes named by numbers keep them; otherwise the first is 1."""
    incidence = context.incidence
    if not incidence.any():
        raise InputError("a .dat file cannot hold a context without crosses; write .cxt instead")
    items = np.array(context.attributes, object)
    if not all(map(_ITEM.fullmatch, context.attributes)):
        items[:] = [str(number) for number in range(1, len(items) + 1)]
    for index in np.flatnonzero(~incidence.any(axis=0)):
        name = names.excerpt(context.attributes[index])
        raise InputError(f"a .dat file cannot hold {name}, which no object has; write .cxt instead")
    if not incidence[-1].any():
        raise InputError(
            "a .dat file cannot end with an object without crosses; write .cxt instead"
        )
    lines = [" ".join(items[row].tolist()) for row in incidence]
    return "\n".join([*lines, ""]).encode()
