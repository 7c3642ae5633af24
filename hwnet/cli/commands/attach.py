from pathlib import Path
from typing import Annotated

import typer

import hwnet
from hwnet.cli import options
from hwnet.cli.display import print_json


def attach(
    host: Annotated[Path, typer.Argument(metavar="HOST.onnx", help="The model to extend.")],
    source: options.Source,
    out: Annotated[Path, typer.Option("--out", "-o", metavar="OUT.onnx", help="The new model.")],
    labels: Annotated[
        Path, typer.Option(metavar="FILE", help="The names of the score columns, one a line.")
    ],
    threshold: Annotated[float, typer.Option(help="The least score of a present label.")] = 0.5,
    scores: Annotated[
        str | None,
        typer.Option(metavar="OUTPUT", help="The host's output of scores, if several could be."),
    ] = None,
    ignore_unknown: Annotated[
        bool, typer.Option("--ignore-unknown", help="Skip labels that the source does not know.")
    ] = False,
    network: Annotated[
        str,
        typer.Option(
            metavar="auto|negative|positive|rules",
            help="auto takes negative, or rules if that exceeds the budget.",
        ),
    ] = "auto",
    budget: options.Budget = None,
    encoding: options.Encoding = "utf-8",
    scale: options.Scale = None,
    drop_non_horn: options.DropNonHorn = False,
    as_json: options.Json = False,
) -> None:
    """Append a source's closure to the scores of an ONNX model.

    \b
    Example:
      hwnet attach model.onnx examples/animals.rules -o safe.onnx --labels labels.txt
    """
    read = hwnet.read(source, encoding=encoding, scale=scale, drop_non_horn=drop_non_horn)
    model = hwnet.attach(
        host,
        read,
        labels,
        out,
        threshold=threshold,
        scores=scores,
        ignore_unknown=ignore_unknown,
        network=network,
        budget=budget,
        encoding=encoding,
    )
    outputs = [output.name for output in model.graph.output]
    if as_json:
        print_json({"outputs": outputs})
    else:
        print(f"Wrote {out} with the outputs {', '.join(outputs)}")
