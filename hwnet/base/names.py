"""What every reader checks about the names that it finds, and where it reports a fault."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager

from hwnet.base import limits
from hwnet.base.errors import InputError, warn
from hwnet.base.files import PathLike

_BREAKS_A_LINE = re.compile(r"[\x00-\x08\n-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff]")

_ESCAPE = re.compile(r"\\(u[0-9a-fA-F]{4}|U000[0-9a-fA-F]{5}|U0010[0-9a-fA-F]{4}|.)")
UNESCAPED = {'"': '"', "\\": "\\", "n": "\n", "r": "\r", "t": "\t"}


@contextmanager
def located(path: PathLike | None, line: int | None = None) -> Iterator[None]:
    """Give the place to errors from code that does not know it."""
    try:
        yield
    except InputError as error:
        if error.path is None:  # in place, as a subclass may have another constructor
            InputError.__init__(error, error.cause, path, error.line or line, error.column)
        raise


def check_size(objects: int, attributes: int) -> None:
    limits.OBJECTS.check(objects)
    limits.ATTRIBUTES.check(attributes)
    limits.CELLS.check(objects * attributes)


def numbered_objects(count: int) -> list[str]:
    """Names for objects that the file leaves without, as `Context` gives them."""
    return [f"g{index}" for index in range(count)]


def warn_of_repeated_objects(objects: Sequence[str], path: PathLike) -> None:
    if len(set(objects)) == len(objects):
        return
    repeated = [(name, count) for name, count in Counter(objects).items() if count > 1]
    name, count = repeated[0]
    others = f" (and {len(repeated) - 1:,} more names repeat)" if len(repeated) > 1 else ""
    warn(f"{path}: {count:,} objects are named {name!r}{others}; every row is kept")


def refuse_repeated_attributes(named_lines: Iterable[tuple[str, int]], path: PathLike) -> None:
    seen = set()
    for name, line in named_lines:
        if name in seen:
            raise InputError(f"two attributes are named {name!r}; rename one", path, line)
        seen.add(name)


def fits_a_line(name: str) -> bool:
    """Whether the name comes back from a line of text whose padding is stripped."""
    return (
        bool(name)
        and name == name.strip()
        and not _BREAKS_A_LINE.search(name)
        and unicodedata.is_normalized("NFC", name)
    )


def excerpt(text: str) -> str:
    """Some of a user's text, quoted, short enough for a message."""
    return repr(text if len(text) <= 40 else text[:39] + "…")


def counted(count: int, noun: str) -> str:
    return f"1 {noun}" if count == 1 else f"{count:,} {noun}s"


def unquote(quoted: str, column: int) -> str:
    def character(escape: re.Match[str]) -> str:
        code = escape[1]
        if len(code) > 1:
            return chr(int(code[1:], 16))
        if code not in UNESCAPED:
            raise InputError(
                f"unknown escape {escape[0]}; write \\\\ for a backslash",
                column=column + 1 + escape.start(),
            )
        return UNESCAPED[code]

    return _ESCAPE.sub(character, quoted[1:-1])
