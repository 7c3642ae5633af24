"""Delimited text as spreadsheets save it: finding the separator, and cutting lines into cells."""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, islice

from hwnet.base.errors import InputError
from hwnet.base.files import PathLike
from hwnet.tables.grid import SAMPLE_ROWS, Row, Shortcut
from hwnet.tables.spreadsheet import unguarded

# On a tie the earlier wins: commas are common inside the cells of the other two.
_SEPARATORS = ("\t", ";", ",", "|")
_SEPARATOR_LINE = re.compile(r'"?sep=([^\w\n"])"?[,;\t]*\n', re.IGNORECASE)
# R parts cells with spaces unless it is told otherwise, and quotes the header.
_SPACED_HEADER = re.compile(r'"[^"\n]*"(?: "[^"\n]*")+\n')


class Delimited:
    has_schema = False
    margin = 0
    stored_numbers: frozenset[str] = frozenset()
    nominal: tuple[str, ...] = ()

    def __init__(
        self, text: str, path: PathLike, separators: tuple[str, ...] = _SEPARATORS
    ) -> None:
        self._text = text
        # Spreadsheets may save a million empty rows below the table.
        self._end = len(text.rstrip(" \n,;\t"))
        self._path = path
        self._has_apostrophes = "'" in text
        self.starts_with_quote = text.startswith('"')
        stated = _SEPARATOR_LINE.match(text)
        self._first_line = 2 if stated else 1
        if stated or _SPACED_HEADER.match(text):
            self.separator = stated[1] if stated else " "
        else:
            self.separator = max(separators, key=self._regularity)

    def rows(self, shortcut: Shortcut | None = None) -> Iterator[Row]:
        return self._records(self.separator, shortcut)

    def _records(self, separator: str, shortcut: Shortcut | None = None) -> Iterator[Row]:
        lines = islice(_lines(self._text, self._end), self._first_line - 1, None)
        line = self._first_line
        for text in lines:
            if text.isspace() or (shortcut and shortcut(line, text)):
                line += 1
                continue
            # A quoted cell may go on into the following lines.
            record = chain([text], lines)
            reader = csv.reader(record, delimiter=separator, skipinitialspace=True, strict=True)
            try:
                row = next(reader)
            except csv.Error as error:
                cause = f"a quote is misplaced or never closed, or a cell is too long ({error})"
                raise InputError(cause, self._path, line) from None
            if any(map(str.strip, row)):
                yield Row(line, list(map(unguarded, row)) if self._has_apostrophes else row)
            line += reader.line_num

    def _sample(self, separator: str) -> list[Row]:
        sample: list[Row] = []
        # A bad quote speaks against this separator, and is reported if it is chosen even so.
        with suppress(InputError):
            sample.extend(islice(self._records(separator), SAMPLE_ROWS))
        return sample

    def _regularity(self, separator: str) -> int:
        """How many of the first rows this separator cuts into the same number of cells."""
        widths = Counter(len(row.cells) for row in self._sample(separator))
        return max((count for width, count in widths.items() if width > 1), default=0)


def _lines(text: str, last: int) -> Iterator[str]:
    """The lines that start before `last`."""
    # StringIO would hold a second copy, at four bytes a character.
    start = 0
    while start < last:
        end = text.find("\n", start) + 1 or len(text)
        yield text[start:end]
        start = end
