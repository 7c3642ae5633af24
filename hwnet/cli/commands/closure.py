"""`hwnet closure`: one query in software."""

from typing import Annotated, Unpack

from hwnet.base.names import located
from hwnet.cli import display, options
from hwnet.cli.options import argument, flag
from hwnet.kinds.reading import Reading


def closure(
    source: options.Source,
    attributes: Annotated[
        list[str] | None, argument("[ATTRIBUTE]...", "What is given; none asks what always holds.")
    ] = None,
    explain: Annotated[
        bool, flag("--explain", "Show the rules or the objects behind the answer.")
    ] = False,
    as_json: options.Json = False,
    **reading: Unpack[Reading],
) -> None:
    """Print everything that follows from some attributes.

    \b
    Example:
      hwnet closure examples/animals.rules donkey fowl --explain
    """
    from hwnet.api.sources import as_closure
    from hwnet.kinds.closure.answer import answer

    operator = as_closure(source, reading, "use `hwnet predict` or `hwnet run`")
    with located(source):
        result, lines = answer(operator, attributes or [], explain)
    if as_json:
        display.print_json(result)
    else:
        print(*lines, sep="\n")
