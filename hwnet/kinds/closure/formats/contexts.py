"""Contexts and rules in any of their formats."""

from collections.abc import Callable
from functools import partial

from hwnet.base.errors import InputError
from hwnet.base.files import PathLike
from hwnet.base.text import read_normalised
from hwnet.kinds.closure.definition.context import Context
from hwnet.kinds.closure.definition.rules import Rules
from hwnet.kinds.closure.formats import cex, colibri, cxt, dimacs, fimi, galicia, obo, taxonomy
from hwnet.kinds.closure.formats.conexp_json import parse_json
from hwnet.kinds.closure.formats.cross_table import table_context
from hwnet.kinds.closure.formats.pairs import pair_list
from hwnet.kinds.closure.formats.rules import parse_rules
from hwnet.kinds.reading import Reading
from hwnet.tables import typed_headings
from hwnet.tables.grid import Grid
from hwnet.tables.records import TABLES, format_of, read_records

SUFFIXES = (".cxt", ".ctx", ".dat", ".slf", ".con", ".cex", *TABLES)
"""Those of contexts. A `.json` file may hold either, and a table may be a taxonomy."""
RULE_SUFFIXES = (".json", ".rules", ".txt", ".paths", ".obo", *dimacs.SUFFIXES)


def read_closure(path: PathLike, reading: Reading) -> Context | Rules:
    suffix, encoding = format_of(path), reading["encoding"]
    if suffix in TABLES:
        return _read_table(path, reading)
    if suffix == ".cex":
        return cex.read_cex(path, encoding, reading["sheet"])
    parse_dimacs = partial(dimacs.parse_dimacs, drop=reading["drop_non_horn"])
    parsers: dict[str, Callable[[str, PathLike], Context | Rules]] = {
        ".cxt": cxt.parse_cxt,
        ".ctx": cxt.parse_cxt,
        ".dat": fimi.parse_fimi,
        ".slf": galicia.parse_slf,
        ".con": colibri.parse_con,
        ".json": parse_json,
        ".rules": parse_rules,
        ".txt": taxonomy.parse_rules_or_paths,
        ".paths": taxonomy.parse_paths,
        ".obo": partial(obo.parse_obo, part_of=reading["part_of"]),
        **dict.fromkeys(dimacs.SUFFIXES, parse_dimacs),
    }
    return parsers[suffix](read_normalised(path, encoding), path)


def _read_table(path: PathLike, reading: Reading) -> Context | Rules:
    records = partial(read_records, path, reading["encoding"], reading["sheet"])
    if reading["pairs"]:
        if reading["scale"]:
            raise InputError("a list of pairs has no values to scale; give --pairs or --scale")
        return pair_list(records(), path)
    if reading["scale"]:
        return table_context(Grid(records(), path), reading["scale"])
    with typed_headings.suggested(path, reading["encoding"]):
        table = Grid(records(), path)
        typed_headings.refuse_as_another_table(table.columns, path, table.header_line)
        return taxonomy.parse_parent_table(table) or table_context(table, None)
