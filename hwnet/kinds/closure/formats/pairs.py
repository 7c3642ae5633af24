"""Contexts as lists of their crosses: a row for each object and one of its attributes."""

from array import array
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import dropwhile

import numpy as np

from hwnet.base import bits, names
from hwnet.base.errors import InputError
from hwnet.base.files import PathLike
from hwnet.kinds.closure.definition.context import Context
from hwnet.tables.cells import warn_of_lookalikes
from hwnet.tables.grid import Records

_HEADERS = ("object", "attribute")


def pair_list(records: Records, path: PathLike) -> Context:
    rows = ((line, [cell.strip() for cell in row]) for line, row in records.rows())
    pairs = list(dropwhile(lambda row: sum(map(bool, row[1])) == 1, rows))  # a title
    if not pairs:
        raise InputError("no row has both an object and an attribute", path)
    first_line, first = pairs[0]
    header = [cell.casefold().removesuffix("s") for cell in first]
    places = [header.index(name) for name in _HEADERS if name in header]
    has_header = len(places) == 2
    found = []
    for line, row in pairs[has_header or records.has_schema :]:
        pair = [cell for at, cell in enumerate(row) if cell and (at in places or not has_header)]
        if len(pair) != 2:
            advice = "; among more columns, head these two object and attribute" if pair[2:] else ""
            cause = f"with --pairs a row has an object and an attribute, not {len(pair)} cell(s)"
            raise InputError(cause + advice, path, line)
        found.append(pair[::-1] if has_header and places[0] > places[1] else pair)
    if len(found) == len(pairs) > 1 and not any(
        name == found[0][0] or attribute == found[0][1] for name, attribute in found[1:]
    ):
        cause = "this row may be a header or a pair; make the first row object,attribute"
        raise InputError(cause, path, first_line)
    context = context_of_pairs(found)
    for known in (context.objects, context.attributes):
        warn_of_lookalikes(known, str(path))
    return context


def context_of_pairs(
    pairs: Iterable[Sequence[str]],
    objects: Sequence[str] | None = None,
    attributes: Sequence[str] | None = None,
) -> Context:
    """Names that are not given come in the order in which the pairs first have them."""
    rows, columns = _Numbers("objects", objects), _Numbers("attributes", attributes)
    places = array("q")
    for name, attribute in pairs:
        places.extend((rows[name], columns[attribute]))
    names.check_size(len(rows), len(columns))
    row, column = np.array(places, np.int64).reshape(-1, 2).T
    packed = np.zeros((len(rows), bits.word_count(len(columns))), np.uint64)
    np.bitwise_or.at(packed, (row, column >> 6), np.uint64(1) << (column & 63).astype(np.uint64))
    return Context.from_rows(packed, rows, columns)


class _Numbers(dict[str, int]):
    def __init__(self, kind: str, declared: Sequence[str] | None) -> None:
        super().__init__((name, number) for number, name in enumerate(declared or ()))
        self._kind, self._is_declared = kind, declared is not None
        if declared and len(self) < len(declared):
            name, count = Counter(declared).most_common(1)[0]
            raise InputError(f"{count} {kind} are named {name!r}, and pairs cannot tell them apart")

    def __missing__(self, name: str) -> int:
        if self._is_declared:
            raise InputError(f'a pair has {names.excerpt(name)}, which "{self._kind}" lacks')
        self[name] = len(self)
        return self[name]
