"""Galicia's `.slf` files: two counts, the names, and rows of 0 and 1, each part under a heading."""

import numpy as np

from hwnet.base import bits, names
from hwnet.base.errors import InputError
from hwnet.base.files import PathLike
from hwnet.kinds.closure.definition.context import Context

_HEADINGS = ("[Lattice]", "[Objects]", "[Attributes]", "[relation]")

_Lines = list[tuple[str, int]]


def parse_slf(text: str, path: PathLike) -> Context:
    counts, objects, attributes, relation = _parts(text, path)
    height, width = len(objects), len(attributes)
    if [count for count, _ in counts] != [str(height), str(width)]:
        cause = f"the counts must be those of the names below, {height} and {width}"
        raise InputError(cause, path, counts[0][1] if counts else 1)
    names.check_size(height, width)
    if len(relation) != height and width:
        raise InputError(f"[relation] has {len(relation):,} rows for {height:,} objects", path)
    crosses = np.zeros((height, width), np.bool_)
    for index, (row, line) in enumerate(relation if width else []):
        cells = row.split()
        if len(cells) != width or not {*cells} <= {"0", "1"}:
            cause = f"expected {width:,} cells, each 0 or 1, not {names.excerpt(row)}"
            raise InputError(cause, path, line)
        crosses[index] = np.frombuffer("".join(cells).encode(), np.uint8) == ord("1")
    names.refuse_repeated_attributes(attributes, path)
    object_names = [name for name, _ in objects]
    names.warn_of_repeated_objects(object_names, path)
    return Context.from_rows(bits.pack(crosses), object_names, [name for name, _ in attributes])


def _parts(text: str, path: PathLike) -> list[_Lines]:
    """Under each heading, the lines that are not empty, with their numbers."""
    parts: list[_Lines] = []
    due = list(_HEADINGS)
    for number, line in enumerate(map(str.strip, text.split("\n")), 1):
        if due and line.casefold() == due[0].casefold():
            del due[0]
            parts.append([])
        elif line and not parts:
            raise InputError(f"a .slf file starts with {due[0]}", path, number)
        elif line:
            parts[-1].append((line, number))
    if due:
        raise InputError(f"the heading {due[0]} is missing", path)
    return parts
