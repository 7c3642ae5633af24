"""Tables as people lay them out, in text or in a sheet: finding the header and the rows."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple, Protocol

from hwnet.base import limits
from hwnet.base.errors import InputError, LimitError, warn
from hwnet.base.files import PathLike
from hwnet.base.names import excerpt
from hwnet.tables import cells

SAMPLE_ROWS = 100
_MOST_TITLE_ROWS = 10
_ALWAYS_UNPACKED = 1 << 25

Shortcut = Callable[[int, str], bool]
"""Is offered each line with its number, and says whether it has dealt with it as a whole row."""


class Row(NamedTuple):
    line: int
    cells: list[str]


class Records(Protocol):
    """The rows of a file that are not empty, from its very first."""

    separator: str
    """Empty where the file is no delimited text."""
    has_schema: bool
    """The first row is the header, beyond doubt."""
    starts_with_quote: bool
    stored_numbers: frozenset[str]
    """The cells that the file holds as numbers and not as text. Their point is a decimal point."""
    nominal: tuple[str, ...]
    """The columns that the file declares to hold categories."""
    margin: int
    """How many empty columns of a sheet stand before the first cell of each row."""

    def rows(self, shortcut: Shortcut | None = None) -> Iterator[Row]: ...


@dataclass
class Listed:
    """Records that a library has cut into cells."""

    listed: list[Row]
    has_schema: bool = False
    separator: str = ""
    starts_with_quote: bool = False
    stored_numbers: frozenset[str] = frozenset()
    nominal: tuple[str, ...] = ()
    margin: int = 0

    def rows(self, shortcut: Shortcut | None = None) -> Iterator[Row]:
        return (row for row in self.listed if self.has_schema or any(map(str.strip, row.cells)))


def refuse_expansion(unpacked: int, packed: int, path: PathLike) -> None:
    """Real tables do not shrink a hundredfold, and a small file must not fill the memory."""
    limits.FILE_BYTES.check(unpacked, path)
    if unpacked > max(_ALWAYS_UNPACKED, 100 * packed):
        cause = f"these {packed:,} bytes unpack to a far larger table; if that is meant, use CSV"
        raise LimitError(cause, path)


class Grid:
    """A header and its rows. A column without a name is left out if empty, or else put first."""

    def __init__(self, records: Records, path: PathLike) -> None:
        self.records = records
        self.path = path
        self.separator = records.separator
        sample = list(islice(records.rows(), SAMPLE_ROWS))
        if not sample:
            raise InputError("the table is empty", path)
        start = 0 if records.has_schema else self._header_place(sample)
        self.header_line, header = sample[start]
        below = [row.cells for row in sample[start + 1 :]]
        if self._lacks_corner(header, below):
            header = ["", *header]
        self._places = _places(header, below)
        self._width = max(self._places) + 1
        self._is_plain = self._places == list(range(self._width))
        self.columns = [header[place].strip() for place in self._places]
        for name, count in Counter(self.columns).items():
            if count > 1:
                raise InputError(
                    f"{count} columns are named {excerpt(name)}; the table's first row must give "
                    "each column its own name",
                    path,
                    self.header_line,
                )

    def rows(self, shortcut: Shortcut | None = None) -> Iterator[Row]:
        """The rows below the header that are not empty, with a cell, unstripped, per column."""

        def below_header(line: int, text: str) -> bool:
            return line > self.header_line and shortcut is not None and shortcut(line, text)

        for line, row in self.records.rows(below_header if shortcut and self._is_plain else None):
            if line <= self.header_line:
                continue
            if len(row) != self._width or not self._is_plain:
                self._check_shape(line, row)
                row = [row[place] for place in self._places]
            yield Row(line, row)

    def _check_shape(self, line: int, row: list[str]) -> None:
        if len(row) < self._width:
            cause = f"this row has only {len(row)} of the header's {self._width} cells"
            raise InputError(cause, self.path, line)
        for index in sorted(set(range(len(row))).difference(self._places)):
            if row[index].strip():
                quoting = self.separator and f", and quote cells that hold {self.separator!r}"
                raise InputError(
                    f"column {index + 1} holds {excerpt(row[index].strip())} but has no name in "
                    f"the header (line {self.header_line}); name every column but the first in "
                    f"one row{quoting}",
                    self.path,
                    line,
                )

    def _header_place(self, sample: list[Row]) -> int:
        start = _preamble_length(sample) or _wide_title_length(sample)
        header = sample[start]
        if start and all(cells.number(name.strip()) is not None for name in header.cells):
            if header.cells[0].strip():
                cause = "this row holds numbers, and no row above it names all of its columns"
                raise InputError(cause, self.path, header.line)
        elif any(_filled(row.cells) > 1 for row in sample[:start]):
            warn(f"{self.path}:{header.line}: this is taken as the header; lines above are skipped")
        return start

    def _lacks_corner(self, header: list[str], below: list[list[str]]) -> bool:
        """Whether the rows start with names that the header passes over, as R writes them."""
        first = [row[0].strip() for row in below]
        if (
            {len(row) for row in below} != {len(header) + 1}
            or not all(map(str.strip, header + first))
            or not any(row[-1].strip() for row in below)
            or len(set(first)) < len(first)
        ):
            return False
        if self.records.starts_with_quote:
            return True
        # Other numbers may be what stands before a decimal comma.
        counts = len(first) > 2 and first == [str(at + 1) for at in range(len(first))]
        if counts or not any(map(cells.is_number, first)):
            warn(
                f"{self.path}:{self.header_line}: the header is one cell short, so the first "
                "column is taken as the names of the rows"
            )
            return True
        return False


def _places(header: list[str], below: list[list[str]]) -> list[int]:
    """Where the table's columns stand in a row."""
    named = [place for place, name in enumerate(header) if name.strip()]
    if named[0] > 0:
        return [0, *named]
    for place, name in enumerate(header):
        if not name.strip() and below and all(len(row) == len(header) for row in below):
            column = {row[place].strip() for row in below}
            if "" not in column and len(column) == len(below) > 1:
                return [place, *named]
    return named


def _preamble_length(sample: list[Row]) -> int:
    """How many rows stand above the header: a title, or the details of an export."""
    extents = [_extent(row.cells) for row in sample]
    for index, row in enumerate(sample):
        full = _filled(row.cells) >= max(extents) - 1 and extents[index] == max(extents)
        if full or _filled(row.cells) > 2:
            break
    else:
        return 0
    # The widest row may be a faulty one, and the rows above it the table.
    table_width = Counter(len(row.cells) for row in sample[index:]).most_common(1)[0][0]
    alone = index == len(sample) - 1 or len(row.cells) != table_width
    set_apart = index > 0 and row.line > sample[index - 1].line + 1
    titles = all(_filled(above.cells) == 1 for above in sample[:index])
    notes = all(extent <= 2 for extent in extents[:index]) and (set_apart or extents[index] > 3)
    return index if (titles or notes) and not (alone and index > 1) else 0


def _wide_title_length(sample: list[Row]) -> int:
    """How many rows a title takes that holds separators itself, or 0.

    The header below it must show two of three signs: an empty line above it, another width than
    the title's, and only words over a column of numbers.
    """
    for index in range(1, min(len(sample) - 1, _MOST_TITLE_ROWS + 1)):
        header, below = sample[index], sample[index + 1 :]
        width = len(header.cells)
        if any(len(row.cells) != width for row in below) or _filled(header.cells) < width - 1:
            continue
        if any(cells.is_number(cell) for cell in header.cells):
            continue
        set_apart = header.line > sample[index - 1].line + 1
        other_width = all(_extent(row.cells) != _extent(header.cells) for row in sample[:index])
        over_numbers = any(
            name.strip().casefold() not in cells.MISSING
            and all(cells.is_number(row.cells[column]) for row in below)
            for column, name in enumerate(header.cells)
        )
        if set_apart + other_width + over_numbers >= 2:
            return index
    return 0


def _filled(row: list[str]) -> int:
    return sum(bool(cell.strip()) for cell in row)


def _extent(row: list[str]) -> int:
    """The number of cells up to the last filled one."""
    return next(index for index in range(len(row), 0, -1) if row[index - 1].strip())
