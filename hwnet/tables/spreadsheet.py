"""Results as tables for a spreadsheet, in which every name stays text."""

import csv
import io
import json
import re
from collections.abc import Iterable, Sequence
from functools import lru_cache

SEPARATORS = {".csv": ",", ".tsv": "\t"}

# A spreadsheet runs a cell that starts like a formula, unless an apostrophe stands in front.
_FORMULA = re.compile(r"'*(?![+-][0-9.]+\Z)[=+@-]")


def guarded(text: str) -> str:
    """The text as a cell that no spreadsheet runs. Every reader of tables undoes this."""
    return f"'{text}" if _FORMULA.match(text) else text


def unguarded(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell


def listed(names: Iterable[str]) -> str:
    """Names with commas between them. One that could be misread is quoted as in JSON.

    >>> print(listed(["owl", "size >= 5, adult", ""]))
    owl, "size >= 5, adult", ""
    """
    return ", ".join(map(_spelt, names))


@lru_cache(1 << 17)
def _spelt(name: str) -> str:
    if not name.isprintable():
        return json.dumps(name)
    is_plain = name and name == name.strip() and "," not in name and '"' not in name
    return name if is_plain else json.dumps(name, ensure_ascii=False)


def table_text(header: Sequence[str], rows: Iterable[Iterable[object]], separator: str) -> str:
    """A cell is a number, None for nothing, or a tuple of names."""
    text = io.StringIO()
    text.write(separator.join(header) + "\n")
    # Quotes keep a cell whole also where the spreadsheet expects another separator.
    writer = csv.writer(
        text, delimiter=separator, quoting=csv.QUOTE_NONNUMERIC, lineterminator="\n"
    )
    for row in rows:
        writer.writerow(guarded(listed(cell)) if isinstance(cell, tuple) else cell for cell in row)
    return text.getvalue()
