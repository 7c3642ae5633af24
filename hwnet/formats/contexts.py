"""Contexts in any of their formats."""

from collections.abc import Callable

from hwnet.errors import InputError
from hwnet.fca.context import Context
from hwnet.fca.scales import ScaleOption
from hwnet.files import PathLike
from hwnet.formats import cex, colibri, cross_table, cxt, fimi, galicia
from hwnet.formats.grid import Grid
from hwnet.formats.pairs import pair_list
from hwnet.formats.records import TABLES, Sheet, read_records
from hwnet.formats.text import read_normalised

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
