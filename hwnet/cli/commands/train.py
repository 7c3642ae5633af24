import warnings
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from hwnet import files
from hwnet.cli import display, options
from hwnet.errors import HwnetWarning, InputError

if TYPE_CHECKING:
    from hwnet.bits import Booleans
    from hwnet.dendritic.classifier import Classifier


class Method(StrEnum):
    gradient = "gradient"
    merge = "merge"
    eliminate = "eliminate"


def train(
    table: Annotated[Path, typer.Argument(metavar="TABLE", help="A CSV file with a header.")],
    target: Annotated[str, typer.Option(metavar="COLUMN", help="The column of class labels.")],
    out: Annotated[
        Path, typer.Option("--out", "-o", metavar="NAME.sllp", help="The file to write.")
    ],
    method: Annotated[Method, typer.Option(help="The trainer.")] = Method.gradient,
    bits: Annotated[int, typer.Option(min=1, max=16, help="The width of each feature's code.")] = 6,
    max_synapses: Annotated[
        int | None,
        typer.Option(
            min=1,
            help="The most synapses. Without it gradient takes 50 a class and at least 500, and "
            "the other methods as many as they need.",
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
    drop_incomplete: Annotated[
        bool, typer.Option("--drop-incomplete", help="Leave out rows that lack a number or label.")
    ] = False,
    encoding: options.Encoding = "utf-8",
    as_json: options.Json = False,
) -> None:
    """Train a dendritic classifier on a labelled table.

    Accuracy is measured on held-out rows with a model trained on the rest. The model that is
    saved is then trained on all rows.

    \b
    Example:
      hwnet train examples/pumps.csv --target state --max-synapses 24 -o pumps.sllp
    """
    if out.suffix.lower() != ".sllp":
        raise InputError("a classifier's name must end in .sllp", out)

    from hwnet.formats.samples import read_labelled
    from hwnet.formats.sllp import sllp_bytes

    data = read_labelled(
        table,
        target,
        encoding=encoding,
        ignore=ignore or (),
        categorical=categorical or (),
        drop_incomplete=drop_incomplete,
    )

    from hwnet.dendritic import training
    from hwnet.dendritic.training.holdout import held_out_rows

    def fitted(rows: "slice | Booleans") -> "Classifier":
        try:
            return training.train(
                data.values[rows],
                data.labels[rows],
                data.features,
                data.classes,
                indicators=data.indicators,
                method=method,
                bits=bits,
                max_synapses=max_synapses,
                seed=seed,
            )
        except InputError as error:
            raise type(error)(error.cause, table) from None

    model = fitted(slice(None))
    held = held_out_rows(data.labels, holdout, seed)
    held_out_accuracy = None
    if held.any():
        # Its warnings would repeat those of the saved model.
        with warnings.catch_warnings(action="ignore", category=HwnetWarning):
            trial = fitted(~held)
        held_out_accuracy = (trial.decide(data.values[held]).label == data.labels[held]).mean()
    training_accuracy = (model.decide(data.values).label == data.labels).mean()
    files.write_file(out, sllp_bytes(model))

    if as_json:
        display.print_json(
            {
                "rows": len(held),
                "held_out_rows": int(held.sum()),
                "held_out_accuracy": held_out_accuracy,
                "training_accuracy": training_accuracy,
                "inputs": model.features,
                "classes": model.classes,
                "bits": model.bits,
                "dendrites": model.dendrites,
                "synapses": model.synapses,
            }
        )
        return
    if held_out_accuracy is None:
        print("held-out accuracy: not measured" + (", too few rows" if holdout else ""))
    else:
        print(f"held-out accuracy: {held_out_accuracy:.1%} on {held.sum():,} rows")
    print(f"training accuracy: {training_accuracy:.1%} on all {len(held):,} rows")
    print(f"{out}: {model}")
