from pathlib import Path
from typing import Annotated, Unpack

import hwnet
from hwnet.base.errors import InputError
from hwnet.cli.options import argument, output
from hwnet.kinds.reading import Reading


def antichain(
    context: Annotated[Path, argument("CONTEXT", "A formal context.")],
    out: Annotated[Path, output("NAME.sllp", "The file to write.")],
    **reading: Unpack[Reading],
) -> None:
    """Make PIRA's antichain neuron: a classifier that accepts the sets under no maximal row.

    \b
    Example:
      hwnet antichain examples/shapes.cxt -o novel.sllp
      hwnet build novel.sllp -o out
    """
    from hwnet.api.sources import as_context
    from hwnet.kinds.classifier.antichain import antichain_classifier

    if out.suffix.lower() != ".sllp":
        raise InputError("a classifier's name must end in .sllp", out)
    source = as_context(context, reading, "`hwnet convert` makes one from rules", out)
    classifier = antichain_classifier(source)
    hwnet.write(classifier, out)
    print(f"{out}: {classifier}")
