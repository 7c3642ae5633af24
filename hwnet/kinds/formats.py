"""Users' files, a module per format, told apart by their extensions."""

from collections.abc import Callable
from functools import partial
from typing import Any

from hwnet.base import names
from hwnet.base.errors import InputError
from hwnet.base.files import PathLike, as_path, write_file
from hwnet.base.text import read_normalised
from hwnet.kinds.classifier.classifier import Classifier
from hwnet.kinds.classifier.formats import sllp
from hwnet.kinds.closure.definition.context import Context
from hwnet.kinds.closure.definition.rules import Rules
from hwnet.kinds.closure.definition.scales import ScaleOption
from hwnet.kinds.closure.formats import (
    conexp_json,
    contexts,
    cross_table,
    cxt,
    dimacs,
    fimi,
    latex_tables,
    obo,
    rules,
    taxonomy,
)
from hwnet.kinds.logic.definition.program import Logic
from hwnet.kinds.logic.definition.table import DecisionTable
from hwnet.kinds.logic.formats import decision_table
from hwnet.kinds.source import Source
from hwnet.tables.grid import Grid
from hwnet.tables.records import TABLES, Sheet, format_of, read_records


def _text_bytes(source: Logic | DecisionTable) -> bytes:
    return source.text.encode()


_WRITERS: dict[str, dict[type, Callable[[Any], bytes]]] = {
    ".cxt": {Context: cxt.cxt_bytes},
    ".ctx": {Context: cxt.cxt_bytes},
    ".csv": {
        Context: partial(cross_table.cross_table_bytes, separator=","),
        DecisionTable: _text_bytes,
    },
    ".tsv": {Context: partial(cross_table.cross_table_bytes, separator="\t")},
    ".dat": {Context: fimi.fimi_bytes},
    ".tex": {Context: latex_tables.cross_table_bytes},
    ".json": {Context: conexp_json.json_bytes, Rules: conexp_json.json_bytes},
    ".rules": {Rules: rules.rules_bytes},
    ".logic": {Logic: _text_bytes},
    ".sllp": {Classifier: sllp.sllp_bytes},
}
_KIND_NAMES = {
    Context: "a context",
    Rules: "rules",
    Classifier: "a classifier",
    Logic: "a program",
    DecisionTable: "a decision table",
}


def read(
    path: PathLike,
    *,
    encoding: str = "utf-8",
    scale: ScaleOption | None = None,
    drop_non_horn: bool = False,
    sheet: Sheet = None,
    pairs: bool = False,
    part_of: bool = False,
    first_match: bool = False,
) -> Source:
    """Read a source from a file, whose extension tells the format.

    Parameters
    ----------
    path : path
        The file.
    encoding : str, default "utf-8"
        That of a text file.
    scale : str, list of str, dict or path, optional
        Makes a context of a many-valued table: a scale such as `"nominal"` for all columns,
        `"COLUMN=SCALE"` for one, a list of these, a dictionary from columns to scales, or a
        `.toml` file of scales.
    drop_non_horn : bool, default False
        Leave out the clauses of a DIMACS file that are not Horn clauses.
    sheet : str or int, optional
        A workbook's sheet, by its name or its number from 1. Needed if several hold a table.
    pairs : bool, default False
        The table lists a context's crosses: an object and an attribute in each row.
    part_of : bool, default False
        In an OBO file, a term also implies what it is part of.
    first_match : bool, default False
        The table is a decision table, whose first fitting row wins.

    Returns
    -------
    Context, Rules, Classifier, Logic or DecisionTable

    Examples
    --------
    >>> import hwnet
    >>> hwnet.read("examples/pumps.csv", scale=["quantiles:2", "kind=nominal", "state=skip"])
    <Context of 240 objects × 8 attributes>
    """
    parsers: dict[str, Callable[[str, PathLike], Source]] = {
        ".json": conexp_json.parse_json,
        ".logic": _parse_program,
        ".rules": rules.parse_rules,
        ".txt": taxonomy.parse_rules_or_paths,
        ".paths": taxonomy.parse_paths,
        ".obo": partial(obo.parse_obo, part_of=part_of),
        **dict.fromkeys(dimacs.SUFFIXES, partial(dimacs.parse_dimacs, drop=drop_non_horn)),
    }
    suffix = format_of(path)
    with names.located(path):
        if suffix not in (known := (*contexts.SUFFIXES, *parsers, ".sllp")):
            raise InputError(f"the extension must be one of {', '.join(known)}")
        for option, given in (("scale", scale), ("sheet", sheet is not None), ("pairs", pairs)):
            if given and suffix not in TABLES and (option, suffix) != ("sheet", ".cex"):
                raise InputError(f"--{option} applies only to tables: {', '.join(TABLES)}")
        if part_of and suffix != ".obo":
            raise InputError("--part-of applies only to .obo files")
        if first_match:
            if scale or pairs or suffix not in decision_table.SUFFIXES:
                raise InputError(
                    f"--first-match reads a decision table ({', '.join(decision_table.SUFFIXES)}), "
                    "without --scale or --pairs"
                )
            return decision_table.read_decision_table(path, encoding, sheet)
        if suffix in TABLES and not (scale or pairs):
            with decision_table.suggested(path, encoding):
                table = Grid(read_records(path, encoding, sheet), path)
                decision_table.refuse_as_another_table(table.columns, path, table.header_line)
                return taxonomy.parse_parent_table(table) or cross_table.table_context(table, None)
        if suffix in contexts.SUFFIXES:
            return contexts.read_context(path, suffix, encoding, scale, sheet, pairs)
        if suffix == ".sllp":
            return sllp.read_sllp(path)
        return parsers[suffix](read_normalised(path, encoding), path)


def _parse_program(text: str, path: PathLike) -> Logic:
    from hwnet.kinds.logic.formats.program import parse_program  # only this format needs lark

    return parse_program(text, path)


def write(source: Source, path: PathLike, *, pairs: bool = False) -> None:
    """Write a source as it is, in the format that the extension names.

    Parameters
    ----------
    source : Context, Rules, Classifier, Logic or DecisionTable
        The format must hold this kind; `convert` goes between kinds.
    path : path
        The file. After an error, what was there before is intact.
    pairs : bool, default False
        Write a context's `.json` as pairs, the form that conexp-clj reads.

    Returns
    -------
    None

    Examples
    --------
    >>> import hwnet
    >>> hwnet.write(hwnet.Context([[1, 0], [1, 1]]), "small.cxt")
    """
    writers = _writers(path)
    if pairs:
        if as_path(path).suffix.lower() != ".json" or not isinstance(source, Context):
            raise InputError("only a context is written as pairs, and only in a .json file", path)
        writers = {Context: conexp_json.pairs_bytes}
    kind = _kind(source)
    with names.located(path):
        if kind not in writers:
            fitting = ", ".join(suffix for suffix, kinds in _WRITERS.items() if kind in kinds)
            raise InputError(f"this format cannot hold {_KIND_NAMES[kind]}; use {fitting}")
        write_file(path, writers[kind](source))


def kinds_written(path: PathLike) -> set[type]:
    """The kinds of source that `write` can put at this path."""
    return set(_writers(path))


def _writers(path: PathLike) -> dict[type, Callable[[Any], bytes]]:
    suffix = as_path(path).suffix.lower()
    if suffix not in _WRITERS:
        raise InputError(f"the extension must be one of {', '.join(_WRITERS)}", path)
    return _WRITERS[suffix]


def _kind(source: Source) -> type:
    for kind in _KIND_NAMES:
        if isinstance(source, kind):
            return kind
    raise InputError(f"expected a source, such as a context or rules, not {type(source).__name__}")
