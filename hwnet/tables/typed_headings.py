"""Headings such as `port:u16`, which tell a decision table from any other table."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import islice

from hwnet.base.errors import InputError
from hwnet.base.files import PathLike
from hwnet.base.text import read_normalised
from hwnet.tables.delimited import Delimited
from hwnet.tables.grid import Row

# `|` joins the values of a cell, so it cannot part the cells.
SEPARATORS = ("\t", ";", ",")
HEADING = re.compile(
    r":\s*(?:[us][0-9]+(?:\s*[*+-][-+0-9., ]+)?|bool|ipv4|note|out(?:\s*:.*)?|[^:|]+\|[^:]+)\s*$",
    re.IGNORECASE | re.DOTALL,
)


def refuse_as_another_table(headings: Sequence[str], path: PathLike, line: int) -> None:
    """With cells of 0 and 1, a decision table would even pass for a context."""
    if any(headings) and all(map(HEADING.search, filter(None, headings))):
        raise InputError(
            "these headings are those of a decision table; add --first-match, "
            "with build, run, check, diff or convert",
            path,
            line,
        ) from None


@contextmanager
def suggested(path: PathLike, encoding: str) -> Iterator[None]:
    """Where a decision table fails to read as something else, the advice is the missing option."""
    try:
        yield
    except InputError:
        top: list[Row] = []
        with suppress(InputError):
            top += islice(Delimited(read_normalised(path, encoding), path, SEPARATORS).rows(), 10)
        for line, cells in top:
            refuse_as_another_table(cells, path, line)
        raise
