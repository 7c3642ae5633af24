"""`hwnet.convert`."""

import os
from collections.abc import Sequence
from typing import Any, NamedTuple, Unpack

from hwnet.api.sources import as_source
from hwnet.base.errors import InputError
from hwnet.base.files import PathLike, as_path, origin_of, refuse_overwriting
from hwnet.base.names import located
from hwnet.kinds import formats
from hwnet.kinds.classifier.classifier import Classifier
from hwnet.kinds.classifier.features.types import InputTypes
from hwnet.kinds.classifier.trees.gaps import Missing
from hwnet.kinds.classifier.trees.importing import Imported, Importer, announced
from hwnet.kinds.classifier.trees.reading import is_foreign_model, read_ensemble
from hwnet.kinds.reading import Reading, takes_reading
from hwnet.kinds.registry import kind_of
from hwnet.tables.records import Sheet


class TreeOptions(NamedTuple):
    input_type: InputTypes | None = None
    leaf_bits: int | None = None
    table: object = None
    ignore: Sequence[str] = ()
    max_luts: int | None = None
    lut_size: int = 6
    missing: Missing = None


@takes_reading
def convert(
    source: object,
    out: PathLike,
    *,
    reduce: bool = False,
    budget: int | None = None,
    write_pairs: bool = False,
    cause_effect: bool = False,
    input_type: InputTypes | None = None,
    leaf_bits: int | None = None,
    table: object = None,
    ignore: Sequence[str] = (),
    max_luts: int | None = None,
    lut_size: int = 6,
    missing: Missing = None,
    **reading: Unpack[Reading],
) -> Any:
    """Write a source in the format that the extension of `out` names.

    Where the format asks for it, a context becomes its canonical basis, and rules become their
    smallest context. A tree ensemble becomes a classifier, in a `.sllp` file.

    Parameters
    ----------
    source : Context, Rules, Classifier, tree ensemble or path
        What to write. A tree ensemble is any model that `Classifier.from_trees` takes.
    out : path
        The file.
    reduce : bool, default False
        Drop a context's reducible objects and attributes; of rules, write the canonical basis.
    budget : int, optional
        The most rows of a context that is made from rules; 5,000 by default.
    write_pairs : bool, default False
        Write a context's `.json` as pairs, the form that conexp-clj reads.
    cause_effect : bool, default False
        The path is a cause-and-effect matrix, and `out` its `.logic` program.
    input_type, leaf_bits, missing : optional
        For a tree ensemble, as in `Classifier.from_trees`.
    table : path, DataFrame or array-like, optional
        Rows on which a tree ensemble's agreement with the original is measured.
    ignore : sequence of str
        Columns of the table's file that the model does not read, if it has no names for its own.
    max_luts : int, optional
        Prune a tree ensemble, or train a committee on its answers to `table`, until the `comb`
        core is estimated to fit so many LUTs.
    lut_size : {6, 4}, default 6
        The inputs of such a LUT.
    encoding, scale, sheet, pairs, drop_non_horn, part_of, first_match
        How a path is read, as for `read`. `encoding` and `sheet` also hold for `table`.

    Returns
    -------
    Context, Rules, Classifier or Logic
        What was written.

    Examples
    --------
    >>> import hwnet
    >>> hwnet.convert("examples/shapes.cxt", "shapes.rules")
    <Rules: 11 rules on 7 attributes>
    """
    trees = TreeOptions(input_type, leaf_bits, table, ignore, max_luts, lut_size, missing)
    source = program_of_matrix(source, out, reading) if cause_effect else source
    result, imported = convert_source(source, out, reduce, budget, write_pairs, trees, reading)
    if imported:
        announced(imported)
    return result


def program_of_matrix(given: object, out: PathLike, reading: Reading) -> object:
    from hwnet.kinds.logic.formats.cause_effect import read_cause_effect

    path = origin_of(given)
    if path is None or as_path(out).suffix.lower() != ".logic" or _has_reading_options(reading):
        raise InputError(
            "--cause-effect makes a .logic file of a CSV file or a workbook, and reads that with "
            "no options but --sheet and --encoding"
        )
    refuse_overwriting(out, given)
    return read_cause_effect(path, reading["encoding"], reading["sheet"])


def _has_reading_options(reading: Reading) -> bool:
    return any(value for name, value in reading.items() if name not in ("encoding", "sheet"))


def convert_source(
    given: object,
    out: PathLike,
    reduce: bool,
    budget: int | None,
    write_pairs: bool,
    trees: TreeOptions,
    reading: Reading,
) -> tuple[object, Imported | None]:
    """What was written and, of a tree ensemble, what the import cost."""
    suffix = formats.written_suffix(out)  # a wrong one is refused before any long work
    refuse_overwriting(out, given, trees.table)
    imported = None
    if _takes_trees(given, out, trees):
        if _has_reading_options(reading):
            raise InputError(
                "--scale, --pairs, --drop-non-horn, --part-of and --first-match "
                "do not apply to trees"
            )
        imported = import_trees(given, trees, reading["encoding"], reading["sheet"])
    source = Classifier(**vars(imported.model)) if imported else as_source(given, reading, out)
    with located(origin_of(given)):
        result = kind_of(source).converted(source, suffix, reduce, budget)
    formats.write(result, out, pairs=write_pairs)
    return result, imported


def _takes_trees(source: object, out: PathLike, options: TreeOptions) -> bool:
    """Whether a tree ensemble is to be imported. Its options are refused for anything else."""
    if is_foreign_model(source):
        if formats.written_suffix(out) == ".sllp":
            return True
        # Contexts and rules have these two extensions as well.
        if not str(source).lower().endswith((".json", ".txt")):
            raise InputError("a tree ensemble becomes a classifier, whose name ends in .sllp", out)
    given = options.input_type, options.leaf_bits, options.table, options.max_luts, options.missing
    if any(option is not None for option in given) or options.ignore or options.lut_size != 6:
        raise InputError(
            "--input, --leaf-bits, --table, --ignore, --missing, --max-luts and --lut-size apply "
            "only to a tree ensemble on its way to a .sllp file"
        )
    return False


def import_trees(
    source: object, options: TreeOptions, encoding: str = "utf-8", sheet: Sheet = None
) -> Imported:
    table, path = options.table, None
    if options.lut_size != 6 and options.max_luts is None:
        raise InputError("--lut-size needs --max-luts")
    if table is None and options.max_luts is not None:
        raise InputError("--max-luts needs --table: rows on which to follow the original")
    ensemble = read_ensemble(source, table)
    if ensemble.regresses and options.max_luts is not None:
        raise InputError(
            "--max-luts does not shrink a regressor; give fewer --leaf-bits, or use "
            "`hwnet train --task regression --max-luts N`"
        )
    if isinstance(table, str | os.PathLike):
        # pandas is slow to import.
        from hwnet.kinds.classifier.formats.tree_rows import read_tree_rows

        path = as_path(table)
        ensemble, table = read_tree_rows(path, ensemble, options.ignore, encoding, sheet)
    elif options.ignore:
        raise InputError("--ignore needs a file for --table")
    with located(path or origin_of(source)):
        importer = Importer(ensemble, options.input_type, table, options.missing)
    if options.max_luts is None:
        return importer.imported(options.leaf_bits)
    from hwnet.kinds.classifier.training.shrinking import within_budget

    fitting = within_budget(importer, options.leaf_bits, options.max_luts, options.lut_size)
    return fitting._replace(judge=importer.judge)
