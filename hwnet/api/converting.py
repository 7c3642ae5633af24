"""`hwnet.convert`."""

from typing import Any

from hwnet import formats
from hwnet.api.sources import as_source
from hwnet.fca.smallest_context import DEFAULT_BUDGET
from hwnet.files import PathLike
from hwnet.formats.conversion import converted


def convert(
    source: Any, out: PathLike, *, reduce: bool = False, budget: int | None = None
) -> formats.Source:
    """Write a source in the format that the extension of `out` names, and return what was written.

    Where the format asks for it, a context becomes its canonical basis, and rules become their
    smallest context, of at most `budget` rows.
    """
    result = converted(as_source(source), out, reduce, budget or DEFAULT_BUDGET)
    formats.write(result, out)
    return result
