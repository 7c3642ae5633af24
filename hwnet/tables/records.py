"""The rows of any file that holds a table."""

import re

from hwnet.base.errors import InputError
from hwnet.base.files import PathLike, as_path, os_errors_as_input
from hwnet.base.text import read_normalised
from hwnet.tables.data_sets import read_arff, read_parquet
from hwnet.tables.delimited import Delimited
from hwnet.tables.grid import Records

Sheet = str | int | None
"""A sheet's name, or its number from 1."""

WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")
TABLES = (".csv", ".tsv", *WORKBOOKS, ".arff", ".parquet")

_OFTEN_MISNAMED = (".csv", ".tsv", ".cxt", ".ctx")
_SIGNATURES = {
    ".xlsx": re.compile(rb"PK\x03\x04"),
    ".cex": re.compile(rb"(?:\xef\xbb\xbf)?\s*(?:<\?xml[^>]*>\s*)?<ConceptualSystem"),
}


def format_of(path: PathLike) -> str:
    """The extension, or the right one where the content plainly belies it."""
    file = as_path(path)
    suffix = file.suffix.lower()
    with os_errors_as_input("read", path):
        if suffix in _OFTEN_MISNAMED and file.is_file():
            with file.open("rb") as stream:
                start = stream.read(256)
            return next((kind for kind, sign in _SIGNATURES.items() if sign.match(start)), suffix)
    return suffix


def read_records(path: PathLike, encoding: str, sheet: Sheet, percent: bool = False) -> Records:
    """A file of no other kind is taken as delimited text.

    With `percent`, a workbook's cell that shows 80% reads so, and not as the 0.8 that it stores.
    """
    suffix = format_of(path)
    if suffix in WORKBOOKS:
        from hwnet.tables.workbook import read_sheet

        return read_sheet(path, sheet, percent)
    if sheet is not None:
        raise InputError(f"--sheet applies only to workbooks: {', '.join(WORKBOOKS)}", path)
    if suffix in (".cxt", ".ctx", ".cex", ".slf", ".con"):
        raise InputError("this is a context, not a table; `hwnet convert` makes a .csv of it", path)
    if suffix == ".arff":
        return read_arff(path, encoding)
    if suffix == ".parquet":
        return read_parquet(path)
    return Delimited(read_normalised(path, encoding), path)
