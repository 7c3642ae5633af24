import re
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from hwnet.base import files
from hwnet.base.errors import InputError
from hwnet.cli import display, options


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
    out: Annotated[
        Path, typer.Option("--out", "-o", metavar="NAME.sllp", help="The file to write.")
    ],
    target: Annotated[
        str | None, typer.Option(metavar="COLUMN", help="The column to predict.")
    ] = None,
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
    test: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Judge on this table instead of held-out rows."),
    ] = None,
    group: Annotated[
        str | None, typer.Option(metavar="COLUMN", help="Hold out whole groups, such as speakers.")
    ] = None,
    time: Annotated[
        str | None, typer.Option(metavar="COLUMN", help="Hold out the latest rows by this column.")
    ] = None,
    positive: Annotated[
        str | None, typer.Option(metavar="CLASS", help="The class that is an alarm.")
    ] = None,
    recall: Annotated[
        float | None, typer.Option(metavar="R", help="The share of positive rows to find.")
    ] = None,
    false_alarms: Annotated[
        float | None, typer.Option(metavar="F", help="The share of other rows that may alarm.")
    ] = None,
    reject: Annotated[
        float | None,
        typer.Option(metavar="R", help="The share of least certain rows not to accept."),
    ] = None,
    one_class: Annotated[
        bool, typer.Option("--one-class", help="Learn from normal rows alone, to detect anomalies.")
    ] = False,
) -> None:
    """Train a classifier or a regressor on a labelled table.

    Accuracy is measured on held-out rows with a model trained on the rest. The model that is
    saved is then trained on all rows, unless the held-out ones have set a rate.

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

    if one_class:
        others = positive, recall, reject, task, output_bits, max_synapses, class_weight, shape
        if any(option is not None for option in others) or method not in (None, Method.vote):
            raise InputError(
                "--one-class trains a committee, and takes no other method or task, --positive, "
                "--recall, --reject, --max-synapses, --class-weight or --image-shape"
            )
    elif target is None:
        raise InputError("give --target COLUMN, or --one-class if all rows are normal")

    from hwnet.base.names import located
    from hwnet.cli import training_report
    from hwnet.kinds.classifier.formats.samples import read_labelled, read_test
    from hwnet.kinds.classifier.formats.sllp import sllp_bytes
    from hwnet.kinds.classifier.training import Settings, assessment, study
    from hwnet.kinds.classifier.training.detection import as_normal
    from hwnet.kinds.classifier.training.holdout import held_out
    from hwnet.kinds.classifier.training.operating import OperatingPoint

    sizes = bits, max_synapses, seed, max_luts, lut_size
    settings = Settings(method, *sizes, input_types, class_weight, shape, output_bits)
    point = OperatingPoint(positive, recall, None if one_class else false_alarms, reject)
    if settings.method != Method.vote and (sweep or lut_size != 6):
        raise InputError("--sweep and --lut-size apply only to --method vote")
    if sweep and (one_class or point or task == Task.regression):
        raise InputError("--sweep draws a plain classifier's accuracy; leave it out")
    if point and task == Task.regression:
        raise InputError("a regressor has no classes, so it takes no --positive or --reject")
    data = read_labelled(
        table,
        target,
        encoding=encoding,
        sheet=sheet,
        ignore=ignore or (),
        categorical=categorical or (),
        keep=keep or (),
        drop_incomplete=drop_incomplete,
        task="one-class" if one_class else task,
        group=group,
        time=time,
    )
    tested = read_test(test, target, data, encoding, drop_incomplete, one_class) if test else None
    judging = study.Judging(holdout, tested, group, time)
    with located(table):
        if sweep and not (held := held_out(data, holdout, seed)).any():
            raise InputError("--sweep needs held-out rows; raise --holdout")
        if one_class:
            found = study.study_normal(as_normal(data), settings, false_alarms, judging)
        else:
            found = study.study_classes(data, settings, point, judging)
        budget = max_luts or found.training.budget or 1
        points = assessment.sweep(data, settings, held, budget) if sweep else []
    files.write_file(out, sllp_bytes(found.training.model))
    if sweep:
        files.write_file(out.with_suffix(".sweep.svg"), assessment.sweep_svg(points, lut_size))
    if as_json:
        display.print_json(training_report.report_json(found, points))
    else:
        training_report.print_report(found, settings, points, out, bool(holdout))
