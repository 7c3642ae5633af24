"""Tables that declare their columns: Weka's ARFF, and Parquet."""

import csv
import io
import re
import unicodedata
from importlib import import_module
from itertools import pairwise
from types import ModuleType

from hwnet.base import limits
from hwnet.base.errors import InputError, ToolError, warn
from hwnet.base.files import PathLike, read_bytes
from hwnet.base.names import excerpt
from hwnet.base.text import read_normalised
from hwnet.tables import cells
from hwnet.tables.grid import Listed, Row, refuse_expansion

_ARFF_TOKEN = re.compile(r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+"|%.*|[{},]|[^\s{},%]+""")
_PLAIN_ROW = re.compile(r"""[^\s{}%'"]+""")
_NUMERIC = ("integer", "real", "numeric")


def _library(name: str, kind: str) -> ModuleType:
    try:
        return import_module(name)
    except ImportError:
        install = 'pip install ".[tables]"'
        raise ToolError(f"reading {kind} needs an extra; in hwnet's clone, run {install}") from None


def read_arff(path: PathLike, encoding: str) -> Listed:
    """The library knows less of Weka's syntax than files use, so it gets each line respelt."""
    arff = _library("arff", "ARFF")
    lines = read_normalised(path, encoding).split("\n")
    kinds: list[tuple[str, str]] = []
    start, numbers, is_weighted = 0, [], False
    for line, text in enumerate(lines, 1):
        if start and _PLAIN_ROW.fullmatch(text):
            numbers.append(line)
            continue
        tokens = [token for token in _ARFF_TOKEN.findall(text) if token[0] != "%"]
        keyword = tokens[0].lower() if tokens else ""
        if start and tokens:
            numbers.append(line)
            if len(tokens) > 3 and tokens[-3::2] == ["{", "}"]:
                is_weighted |= cells.number(tokens[-2]) != 1
                tokens = tokens[: -4 if tokens[-4] == "," else -3]
            text = " ".join(tokens) if keyword == "{" else _with_commas(tokens)
        elif keyword == "@attribute" and len(tokens) > 2:
            name, kind = tokens[1], tokens[2].lower()
            if kind not in (*_NUMERIC, "{", "string", "date"):
                raise InputError(f"{name} is of the type {kind!r}, not single values", path, line)
            kinds.append((re.sub(r"\\(.)", r"\1", name[1:-1]) if name[0] in "'\"" else name, kind))
            # The library would cut the decimals off an `integer`, so numbers come as their text.
            values = f"{{{_with_commas(tokens[3:-1])}}}" if kind == "{" else "string"
            text = f"@attribute a{line} {values}"
        elif keyword == "@relation":
            text = "@relation r"
        elif keyword == "@data" and len(tokens) == 1:
            start, text = line, keyword
        elif tokens:
            cause = f"not valid ARFF: expected @attribute NAME TYPE or @data, not {excerpt(text)}"
            raise InputError(cause, path, line)
        else:
            text = ""
        lines[line - 1] = text
    limits.TABLE_CELLS.check(len(numbers) * len(kinds), path)
    try:
        data = arff.load(lines)["data"]
    except (arff.ArffException, ValueError, IndexError, csv.Error) as error:
        # The library's own text fails to print if the row holds a %.
        fault = re.sub(r"(?<=.)(?=[A-Z])", " ", type(error).__name__).lower()
        line = min(getattr(error, "line", 0), len(lines))
        cause = f"{fault} in {excerpt(lines[line - 1])}" if line > 0 else fault
        raise InputError(f"not valid ARFF: {cause}", path, line if line > 0 else None) from None
    if is_weighted:
        warn(f"{path}: the rows have weights, which are not used; each row counts once")
    rows = [Row(start, [name for name, _ in kinds])]
    rows += (Row(at, [cell or "" for cell in row]) for at, row in zip(numbers, data, strict=True))
    numeric = [at for at, (_, kind) in enumerate(kinds) if kind in _NUMERIC]
    stored = frozenset(row.cells[at] for row in rows[1:] for at in numeric)
    nominal = tuple(name for name, kind in kinds if kind == "{")
    return Listed(rows, has_schema=True, stored_numbers=stored, nominal=nominal)


def _with_commas(tokens: list[str]) -> str:
    """Weka also takes spaces and tabs between values."""
    pairs = pairwise([",", *tokens])
    return "".join(token if "," in (before, token) else f",{token}" for before, token in pairs)


def read_parquet(path: PathLike) -> Listed:
    """Rows are numbered as in a sheet, where the header is the first."""
    arrow, parquet = _library("pyarrow", "Parquet"), _library("pyarrow.parquet", "Parquet")
    content = read_bytes(path)
    try:
        file = parquet.ParquetFile(io.BytesIO(content))
        about, schema = file.metadata, file.schema_arrow
        for column in schema:
            if arrow.types.is_nested(column.type):
                raise InputError(
                    f"column {column.name!r} holds {column.type}, not single values", path
                )
        groups = map(about.row_group, range(about.num_row_groups))
        chunks = [group.column(at) for group in groups for at in range(about.num_columns)]
        limits.OBJECTS.check(about.num_rows, path)
        limits.TABLE_CELLS.check(about.num_rows * about.num_columns, path)
        # A run of equal cells takes next to no bytes, even unpacked.
        unpacked = sum(chunk.total_uncompressed_size for chunk in chunks)
        refuse_expansion(
            unpacked + about.num_rows * (16 + 2 * about.num_columns), len(content), path
        )
        # A long text that many cells share must stay one text.
        shared = {chunk.path_in_schema for chunk in chunks if chunk.has_dictionary_page}
        table = parquet.ParquetFile(io.BytesIO(content), read_dictionary=list(shared)).read()
        # pandas stores the names of the rows last.
        index = (schema.pandas_metadata or {}).get("index_columns", [])
        columns, stored = [], set()
        for place in sorted(range(len(schema)), key=lambda at: schema.names[at] not in index):
            name, kind = schema.names[place], schema.types[place]
            column = ["" if name == "__index_level_0__" else unicodedata.normalize("NFC", name)]
            for chunk in table.column(place).chunks:
                coded = chunk.dictionary_encode()
                texts = coded.dictionary.cast(arrow.large_string()).to_pylist()
                texts = [*(unicodedata.normalize("NFC", text or "") for text in texts), ""]
                codes = coded.indices.cast(arrow.int64()).fill_null(-1).to_pylist()
                column += map(texts.__getitem__, codes)
                if arrow.types.is_floating(kind) or arrow.types.is_decimal(kind):
                    stored.update(texts)
            columns.append(column)
    except (arrow.ArrowException, OSError) as error:
        raise InputError(f"cannot read this as Parquet: {error}".splitlines()[0], path) from None
    # Parquet itself keeps the categories of pandas only where they are text.
    described = (schema.pandas_metadata or {}).get("columns", [])
    nominal = [
        column["field_name"] for column in described if column["pandas_type"] == "categorical"
    ]
    rows = [Row(line, list(row)) for line, row in enumerate(zip(*columns, strict=True), 1)]
    return Listed(rows, has_schema=True, stored_numbers=frozenset(stored), nominal=tuple(nominal))
