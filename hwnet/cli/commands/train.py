import re
from collections.abc import Sequence
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from hwnet.base import files
from hwnet.base.errors import InputError
from hwnet.cli import display, options

if TYPE_CHECKING:
    from hwnet.base.bits import Booleans
    from hwnet.kinds.classifier.training import Settings
    from hwnet.kinds.classifier.training.assessment import Accuracy, Errors
    from hwnet.kinds.classifier.training.outcome import Point, Training

_MOST_CLASSES_LISTED = 30


class Method(StrEnum):
    gradient = "gradient"
    merge = "merge"
    eliminate = "eliminate"
    vote = "vote"


class Task(StrEnum):
    classification = "classification"
    regression = "regression"


class ClassWeight(StrEnum):
    balanced = "balanced"


def train(
    table: Annotated[Path, typer.Argument(metavar="TABLE", help="A CSV file with a header.")],
    target: Annotated[str, typer.Option(metavar="COLUMN", help="The column to predict.")],
    out: Annotated[
        Path, typer.Option("--out", "-o", metavar="NAME.sllp", help="The file to write.")
    ],
    method: Annotated[
        Method | None, typer.Option(help="The trainer: vote, or gradient with --max-synapses.")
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
            help="The most LUTs of the comb core, as Yosys counts them. Without it vote takes the "
            "smallest size that is as accurate as any.",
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
    image_shape: Annotated[
        str | None,
        typer.Option(
            metavar="HxW[xC]",
            help="The features are the pixels of such an image, row by row. Training then also "
            "learns from warped copies.",
        ),
    ] = None,
    task: Annotated[
        Task | None, typer.Option(help="Whether the target is a class, as usual, or a quantity.")
    ] = None,
    output_bits: Annotated[
        int | None,
        typer.Option(min=1, max=24, help="The width of a regressor's value, which saturates."),
    ] = None,
) -> None:
    """Train a classifier or a regressor on a labelled table.

    Accuracy is measured on held-out rows with a model trained on the rest. The model that is
    saved is then trained on all rows.

    \b
    Example:
      hwnet train examples/pumps.csv --target state -o pumps.sllp
      hwnet train examples/pumps.csv --target state --max-synapses 24 -o pumps.sllp
      hwnet train examples/pumps.csv --target state --max-luts 60 -o pumps.sllp
    """
    if out.suffix.lower() != ".sllp":
        raise InputError("a classifier's name must end in .sllp", out)
    if image_shape is not None and not re.fullmatch(r"\d{1,5}([xX×,]\d{1,5}){1,2}", image_shape):
        raise InputError(f"--image-shape is like 28x28 or 32x32x3, not {image_shape!r}")
    shape = tuple(map(int, re.findall(r"\d+", image_shape))) if image_shape else None

    from hwnet.base.names import located
    from hwnet.kinds.classifier import training
    from hwnet.kinds.classifier.formats.samples import read_labelled
    from hwnet.kinds.classifier.formats.sllp import sllp_bytes
    from hwnet.kinds.classifier.training import assessment
    from hwnet.kinds.classifier.training.holdout import held_out_rows

    settings = training.Settings(
        method,
        bits,
        max_synapses,
        seed,
        max_luts,
        lut_size,
        input_types,
        class_weight,
        shape,
        output_bits,
    )
    votes = settings.method == Method.vote
    if not votes and (sweep or lut_size != 6):
        raise InputError("--sweep and --lut-size apply only to --method vote")
    if sweep and task == Task.regression:
        raise InputError("--sweep draws a classifier's accuracy; leave it out")
    data = read_labelled(
        table,
        target,
        encoding=encoding,
        sheet=sheet,
        ignore=ignore or (),
        categorical=categorical or (),
        keep=keep or (),
        drop_incomplete=drop_incomplete,
        task=task,
    )
    held = held_out_rows(data.values, data.labels, holdout, seed)
    if sweep and not held.any():
        raise InputError("--sweep needs held-out rows; raise --holdout", table)
    with located(table):
        outcome = training.train(data, settings)
        model, budget, luts, is_measured, curve, _ = outcome
        if model.readout:
            tried = assessment.trial(data, settings, held)[0].model if held.any() else None
            errors = tried and assessment.errors(tried, data.only(~held), data.only(held))
            fitted = assessment.errors(model, data, data)
            files.write_file(out, sllp_bytes(model))
            if as_json:
                return display.print_json(_regressor_json(outcome, held, errors, fitted))
            _print_errors(held, errors, fitted)
            return _print_size(outcome, settings, out)
        points = assessment.sweep(data, settings, held, max_luts or budget or 1) if sweep else []
        held_out = assessment.trial(data, settings, held)[1] if held.any() else None
    trained = assessment.accuracy(model, data)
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
                "luts_measured": is_measured,
                "curve": _points_json(curve),
                "sweep": _points_json(points),
            }
        )
        return None
    if held_out is None:
        print("held-out accuracy: not measured" + (", too few distinct rows" if holdout else ""))
    else:
        print(f"held-out accuracy: {held_out.overall:.1%} on {held.sum():,} rows")
    print(f"training accuracy: {trained.overall:.1%} on all {len(held):,} rows")
    _print_recall("held-out" if held_out else "training", held_out or trained)
    if sweep:
        _print_points(f"{out.with_suffix('.sweep.svg')}:", points)
    elif len(curve) > 1:
        _print_points("short trials of each size, which --max-luts can ask for:", curve, budget)
    return _print_size(outcome, settings, out)


def _print_size(outcome: "Training", settings: "Settings", out: Path) -> None:
    if settings.method == Method.vote:
        how = "size by Yosys" if outcome.is_measured else "estimated size"
        size = f"{how}: {outcome.luts:,} LUT{settings.lut_size}"
        print(f"{size} of at most {settings.max_luts:,}" if settings.max_luts else size)
    print(f"{out}: {outcome.model}")


def _print_errors(held: "Booleans", errors: "Errors | None", fitted: "Errors") -> None:
    if errors:
        print(
            f"held-out RMSE: {errors.rmse:.4g} on {held.sum():,} rows; "
            f"largest error {errors.largest:.4g}"
        )
        print(
            f"  ridge regression has {errors.of_ridge:.4g}, and the mean {errors.of_the_mean:.4g}"
        )
    else:
        print("held-out RMSE: not measured")
    print(f"training RMSE: {fitted.rmse:.4g} on all {len(held):,} rows")


def _regressor_json(
    outcome: "Training", held: "Booleans", errors: "Errors | None", fitted: "Errors"
) -> dict[str, object]:
    assert outcome.model.readout
    return {
        "rows": len(held),
        "held_out_rows": int(held.sum()),
        "held_out_rmse": errors and errors.rmse,
        "held_out_largest_error": errors and errors.largest,
        "ridge_rmse": errors and errors.of_ridge,
        "mean_rmse": errors and errors.of_the_mean,
        "training_rmse": fitted.rmse,
        "inputs": outcome.model.features,
        "output_bits": outcome.model.readout.bits,
        "value_scale": outcome.model.readout.scale,
        "value_offset": outcome.model.readout.offset,
        "estimated_luts": outcome.luts,
        "luts_measured": outcome.is_measured,
    }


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


def _print_points(title: str, points: "Sequence[Point]", chosen: int | None = None) -> None:
    print(title, "   budget     LUTs  held-out accuracy", sep="\n")
    for budget, luts, accuracy in points:
        print(f"  {budget:7,}  {luts:7,}  {accuracy:17.1%}{'  chosen' if budget == chosen else ''}")


def _points_json(points: "Sequence[Point]") -> list[dict[str, float]]:
    keys = "max_luts", "estimated_luts", "held_out_accuracy"
    return [dict(zip(keys, point, strict=True)) for point in points]
