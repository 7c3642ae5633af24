from pathlib import Path
from typing import Annotated

import typer

from hwnet.base import files
from hwnet.base.errors import InputError
from hwnet.cli import options


def antichain(
    context: Annotated[Path, typer.Argument(metavar="CONTEXT", help="A formal context.")],
    out: Annotated[
        Path, typer.Option("--out", "-o", metavar="NAME.sllp", help="The file to write.")
    ],
    scale: options.Scale = None,
    sheet: options.Sheet = None,
    pairs: options.Pairs = False,
    encoding: options.Encoding = "utf-8",
) -> None:
    """Make PIRA's antichain neuron: a classifier that accepts the sets under no maximal row.

    \b
    Example:
      hwnet antichain examples/shapes.cxt -o novel.sllp
      hwnet build novel.sllp -o out
    """
    from hwnet.kinds import formats
    from hwnet.kinds.classifier.antichain import antichain_classifier
    from hwnet.kinds.classifier.formats.sllp import sllp_bytes
    from hwnet.kinds.closure.definition.context import Context

    if out.suffix.lower() != ".sllp":
        raise InputError("a classifier's name must end in .sllp", out)
    files.refuse_overwriting(out, context, *(scale or ()))
    source = formats.read(context, encoding=encoding, scale=scale, sheet=sheet, pairs=pairs)
    if not isinstance(source, Context):
        raise InputError("not a context; `hwnet convert` makes one from rules", context)
    classifier = antichain_classifier(source)
    files.write_file(out, sllp_bytes(classifier))
    print(f"{out}: {classifier}")
