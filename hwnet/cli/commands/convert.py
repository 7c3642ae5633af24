"""`hwnet convert`: between formats, between contexts and rules, and from tree ensembles."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Unpack

import typer

from hwnet.base.names import counted
from hwnet.cli import display, options
from hwnet.cli.options import argument, flag, option
from hwnet.kinds.reading import Reading

if TYPE_CHECKING:
    from hwnet.kinds.classifier.trees.importing import Imported


def convert(
    source: Annotated[
        Path,
        argument(
            "SOURCE",
            "A source of any kind; or a tree ensemble as .onnx, XGBoost's .json "
            "or .ubj, or LightGBM's .txt.",
        ),
    ],
    out: Annotated[
        Path,
        argument(
            "OUT", "A .cxt, .ctx, .csv, .tsv, .dat, .json, .tex, .rules, .logic or .sllp file."
        ),
    ],
    reduce: Annotated[
        bool,
        flag(
            "--reduce",
            "Drop a context's reducible objects and attributes; "
            "from rules to rules, write their canonical basis.",
        ),
    ] = False,
    write_pairs: Annotated[
        bool, flag("--write-pairs", "Write a context's .json as conexp-clj reads it today.")
    ] = False,
    cause_effect: Annotated[
        bool, flag("--cause-effect", "Make a .logic program of a cause-and-effect matrix.")
    ] = False,
    budget: options.Budget = None,
    as_json: options.Json = False,
    input_types: Annotated[
        list[str] | None,
        typer.Option(
            "--input",
            metavar="[COLUMN=]TYPE",
            help="The core takes all of the trees' numeric columns, or this one, as raw integers "
            "of a type such as s12 or u8. May be repeated.",
        ),
    ] = None,
    leaf_bits: Annotated[
        int | None,
        typer.Option(
            min=1,
            max=16,
            help="The width of a leaf. Without it 8: fewer if they lose nothing, and more if "
            "that keeps 99.5% of the labels on --table.",
        ),
    ] = None,
    table: Annotated[
        Path | None, option("FILE", "Rows on which to measure agreement with the trees.")
    ] = None,
    ignore: Annotated[
        list[str] | None, option("COLUMN", "A column that the trees do not read. May be repeated.")
    ] = None,
    missing: Annotated[
        str | None,
        option(
            "NUMBER|nan|none",
            "The number that stood for a gap when the trees were trained, such as -999, or 0 "
            "for a sparse matrix; nan if none did; none if no value is ever missing.",
        ),
    ] = None,
    max_luts: Annotated[
        int | None,
        typer.Option(
            min=1, help="Prune the trees, or train anew on their answers, to fit so many LUTs."
        ),
    ] = None,
    lut_size: Annotated[int, option("6|4", "The inputs of a LUT.")] = 6,
    **reading: Unpack[Reading],
) -> None:
    """Write a source in another format.

    Rules become their smallest context, and a context becomes its canonical basis, where the
    format asks for it. A tree ensemble becomes a classifier or a regressor.

    \b
    Example:
      hwnet convert examples/animals.rules animals.cxt
    """
    from hwnet.api.converting import TreeOptions, convert_source, program_of_matrix
    from hwnet.kinds.registry import kind_of

    trees = TreeOptions(input_types, leaf_bits, table, ignore or (), max_luts, lut_size, missing)
    given = program_of_matrix(source, out, reading) if cause_effect else source
    result, imported = convert_source(given, out, reduce, budget, write_pairs, trees, reading)
    counts = kind_of(result).counts(result)
    if as_json:
        display.print_json({"file": str(out), **counts, **(_facts(imported) if imported else {})})
    else:
        print(
            f"{out}:",
            ", ".join(f"{count:,} {unit.replace('_', ' ')}" for unit, count in counts.items()),
        )
        if imported:
            _print_cost(imported, max_luts, lut_size)


def _facts(imported: "Imported") -> dict[str, object]:
    _, trees, leaf_bits, rows, agreement, luts, judge, *_ = imported
    return {
        "trees": trees,
        "leaf_bits": leaf_bits,
        "rows": rows,
        "judge": judge,
        "agreement": agreement if judge else None,
        "agreement_with_own_reading": None if judge else agreement,
        "estimated_luts": luts,
        "max_error": imported.max_error,
        "measured_error": imported.measured_error,
    }


def _print_cost(imported: "Imported", max_luts: int | None, lut_size: int) -> None:
    _, trees, bits, rows, agreement, luts, judge, *_ = imported
    if bits:
        print(f"{counted(trees, 'tree')} with leaves of {counted(bits, 'bit')}")
    else:
        print("one tree, exactly" if trees else "a committee, trained on the original's answers")
    if imported.max_error is not None:
        print(imported.error_text)
    if agreement is not None:
        print(f"agreement with {imported.compared_with}: {agreement:.2%} on {rows:,} rows")
    if not judge:
        print("the original was not asked: that needs its library, in a release as new as the file")
    elif bits and agreement is None and imported.max_error is None:
        print("agreement with the original: not measured; give rows with --table")
    if luts is not None:
        print(f"estimated size: {luts:,} LUT{lut_size} of at most {max_luts:,}")
