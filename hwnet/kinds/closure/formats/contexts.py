"""Contexts in any of their formats."""

from collections.abc import Callable

from hwnet.base.errors import InputError
from hwnet.base.files import PathLike
from hwnet.base.text import read_normalised
from hwnet.kinds.closure.definition.context import Context
from hwnet.kinds.closure.definition.scales import ScaleOption
from hwnet.kinds.closure.formats import cex, colibri, cross_table, cxt, fimi, galicia
from hwnet.kinds.closure.formats.pairs import pair_list
from hwnet.tables.grid import Grid
from hwnet.tables.records import TABLES, Sheet, read_records

_PARSERS: dict[str, Callable[[str, PathLike], Context]] = {
    ".cxt": cxt.parse_cxt,
    ".ctx": cxt.parse_cxt,
    ".dat": fimi.parse_fimi,
    ".slf": galicia.parse_slf,
    ".con": colibri.parse_con,
}
SUFFIXES = (*_PARSERS, ".cex", *TABLES)


def read_context(
    path: PathLike, suffix: str, encoding: str, scale: ScaleOption | None, sheet: Sheet, pairs: bool
) -> Context:
    if suffix in _PARSERS:
        return _PARSERS[suffix](read_normalised(path, encoding), path)
    if suffix == ".cex":
        return cex.read_cex(path, encoding, sheet)
    if pairs and scale:
        raise InputError("a list of pairs has no values to scale; give --pairs or --scale")
    records = read_records(path, encoding, sheet)
    if pairs:
        return pair_list(records, path)
    return cross_table.table_context(Grid(records, path), scale)
