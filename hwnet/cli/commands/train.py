from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from hwnet.base import files
from hwnet.base.errors import InputError
from hwnet.cli import display, options

if TYPE_CHECKING:
    from hwnet.kinds.classifier.training.assessment import Accuracy, Point

_MOST_CLASSES_LISTED = 30


class Method(StrEnum):
    gradient = "gradient"
    merge = "merge"
    eliminate = "eliminate"
    vote = "vote"


class ClassWeight(StrEnum):
    balanced = "balanced"


def train(
    table: Annotated[Path, typer.Argument(metavar="TABLE", help="A CSV file with a header.")],
    target: Annotated[str, typer.Option(metavar="COLUMN", help="The column of class labels.")],
    out: Annotated[
        Path, typer.Option("--out", "-o", metavar="NAME.sllp", help="The file to write.")
    ],
    method: Annotated[
        Method | None, typer.Option(help="The trainer: gradient, or vote with --max-luts.")
    ] = None,
    bits: Annotated[int, typer.Option(min=1, max=16, help="The width of each feature's code.")] = 6,
    max_synapses: Annotated[
        int | None,
        typer.Option(
            min=1,
            help="The most synapses. Without it gradient takes 50 a class and at least 500, and "
            "merge and eliminate as many as they need.",
        ),
    ] = None,
    seed: options.Seed = 0,
    holdout: Annotated[
        float,
        typer.Option(min=0, max=0.9, help="The share of rows that measure accuracy; 0 skips that."),
    ] = 0.2,
    ignore: Annotated[
        list[str] | None,
        typer.Option(metavar="COLUMN", help="A column to leave out. May be repeated."),
    ] = None,
    categorical: Annotated[
        list[str] | None,
        typer.Option(metavar="COLUMN", help="Read its numbers as categories. May be repeated."),
    ] = None,
    keep: Annotated[
        list[str] | None,
        typer.Option(
            metavar="COLUMN",
            help="Take it as it is written, even if it looks like row numbers or holds two "
            "spellings of a word. May be repeated.",
        ),
    ] = None,
    drop_incomplete: Annotated[
        bool, typer.Option("--drop-incomplete", help="Leave out rows that lack a number or label.")
    ] = False,
    encoding: options.Encoding = "utf-8",
    sheet: options.Sheet = None,
    as_json: options.Json = False,
    max_luts: Annotated[
        int | None,
        typer.Option(
            min=1,
            help="The most LUTs of the comb core. It implies --method vote, which otherwise takes "
            "70 a class and at least 200.",
        ),
    ] = None,
    lut_size: Annotated[int, typer.Option(metavar="6|4", help="The inputs of a LUT.")] = 6,
    input_types: Annotated[
        list[str] | None,
        typer.Option(
            "--input",
            metavar="[COLUMN=]TYPE",
            help="The core takes all numeric columns, or this one, as raw integers of a type such "
            "as s12 or u8. May be repeated.",
        ),
    ] = None,
    class_weight: Annotated[
        ClassWeight | None, typer.Option(help="Let every class count the same, however rare.")
    ] = None,
    sweep: Annotated[
        bool,
        typer.Option("--sweep", help="Also draw accuracy against LUTs, as NAME.sweep.svg."),
    ] = False,
) -> None:
    """Train a dendritic classifier on a labelled table.

    Accuracy is measured on held-out rows with a model trained on the rest. The model that is
    saved is then trained on all rows.

    \b
    Example:
      hwnet train examples/pumps.csv --target state --max-synapses 24 -o pumps.sllp
      hwnet train examples/pumps.csv --target state --max-luts 60 -o pumps.sllp
    """
    if out.suffix.lower() != ".sllp":
        raise InputError("a classifier's name must end in .sllp", out)

    from hwnet.base.names import located
    from hwnet.kinds.classifier import training
    from hwnet.kinds.classifier.formats.samples import read_labelled
    from hwnet.kinds.classifier.formats.sllp import sllp_bytes
    from hwnet.kinds.classifier.training import assessment
    from hwnet.kinds.classifier.training.area import estimated_luts
    from hwnet.kinds.classifier.training.holdout import held_out_rows

    settings = training.Settings(
        method, bits, max_synapses, seed, max_luts, lut_size, input_types, class_weight
    )
    votes = settings.method == Method.vote
    if not votes and (sweep or lut_size != 6):
        raise InputError("--sweep and --lut-size need --max-luts or --method vote")
    data = read_labelled(
        table,
        target,
        encoding=encoding,
        sheet=sheet,
        ignore=ignore or (),
        categorical=categorical or (),
        keep=keep or (),
        drop_incomplete=drop_incomplete,
    )
    held = held_out_rows(data.values, data.labels, holdout, seed)
    if sweep and not held.any():
        raise InputError("--sweep needs held-out rows; raise --holdout", table)
    with located(table):
        model = training.train(data, settings)
        points = assessment.sweep(data, settings, held) if sweep else []
        budget = settings.budget(len(data.classes))
        held_out = next((point.accuracy for point in points if point.budget == budget), None)
        if held.any() and not held_out:
            _, held_out = assessment.trial(data, settings, held)
    trained = assessment.accuracy(model, data)
    luts = estimated_luts(model, lut_size) if votes else None
    files.write_file(out, sllp_bytes(model))
    if sweep:
        files.write_file(out.with_suffix(".sweep.svg"), assessment.sweep_svg(points, lut_size))

    if as_json:
        display.print_json(
            {
                "rows": len(held),
                "held_out_rows": int(held.sum()),
                "held_out_accuracy": held_out and held_out.overall,
                "training_accuracy": trained.overall,
                "held_out_recall": held_out and held_out.recall,
                "training_recall": trained.recall,
                "inputs": model.features,
                "classes": model.classes,
                "bits": model.bits,
                "dendrites": model.dendrites,
                "synapses": model.synapses,
                "estimated_luts": luts,
                "sweep": [
                    {"max_luts": b, "estimated_luts": n, "held_out_accuracy": measured.overall}
                    for b, n, measured in points
                ],
            }
        )
        return
    if held_out is None:
        print("held-out accuracy: not measured" + (", too few distinct rows" if holdout else ""))
    else:
        print(f"held-out accuracy: {held_out.overall:.1%} on {held.sum():,} rows")
    print(f"training accuracy: {trained.overall:.1%} on all {len(held):,} rows")
    _print_recall("held-out" if held_out else "training", held_out or trained)
    if sweep:
        _print_sweep(points, out.with_suffix(".sweep.svg"))
    if votes:
        print(f"estimated size: {luts:,} LUT{lut_size} of at most {budget:,}")
    print(f"{out}: {model}")


def _print_recall(rows: str, accuracy: "Accuracy") -> None:
    from hwnet.kinds.classifier.definition.intervals import on_one_line

    recall = {name: share for name, share in accuracy.recall.items() if share is not None}
    worst = sorted(recall, key=recall.__getitem__)[:_MOST_CLASSES_LISTED]
    print(
        f"{rows} recall, the lowest {len(worst)}:"
        if len(worst) < len(recall)
        else f"{rows} recall:"
    )
    for name in accuracy.recall:
        if name in worst or len(accuracy.recall) <= _MOST_CLASSES_LISTED:
            share = f"{recall[name]:.1%}" if name in recall else "no rows"
            print(f"  {share:>7}  {on_one_line(name)}")


def _print_sweep(points: "list[Point]", plot: Path) -> None:
    print(f"{plot}:", "   budget  estimated LUTs  held-out accuracy", sep="\n")
    for budget, luts, accuracy in points:
        print(f"  {budget:7,}  {luts:14,}  {accuracy.overall:17.1%}")
