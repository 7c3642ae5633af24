"""`hwnet.implications`."""

from typing import TYPE_CHECKING, Any

from hwnet.base.errors import InputError
from hwnet.base.files import PathLike, as_path, refuse_overwriting, write_file
from hwnet.kinds.closure.analysis.implications import Implication, find_implications
from hwnet.kinds.closure.definition.context import Context
from hwnet.kinds.closure.formats.latex_tables import implications_text
from hwnet.kinds.registry import as_source
from hwnet.tables import spreadsheet

if TYPE_CHECKING:
    import pandas


def implications(
    context: Any,
    out: PathLike | None = None,
    *,
    min_support: float = 0,
    min_confidence: float = 1.0,
) -> "pandas.DataFrame":
    """The implications of a context, with their support and confidence.

    Those of confidence 1 are the canonical basis. Below 1, the Luxenburger basis is added: a rule
    for each edge of the lattice, from which all other association rules follow.

    Parameters
    ----------
    context : Context or path
        The cross table.
    out : path, optional
        Also write them, as `.csv`, `.tsv` or `.tex`.
    min_support : int or float, default 0
        Keep the rules that at least this many objects bear out; a float is a share of them.
    min_confidence : float, default 1.0
        Keep the rules that hold for at least this share of the objects with their premise.

    Returns
    -------
    pandas.DataFrame
        The columns `premise` and `conclusion`, as tuples of names, `support`, in objects, and
        `confidence`. The surest rules come first, and of these the most frequent.

    Examples
    --------
    >>> import hwnet
    >>> hwnet.implications("examples/shapes.cxt", min_support=4).iloc[0].tolist()[:2]
    [('equal sides',), ('mirror symmetry',)]
    """
    import pandas

    suffix = None if out is None else as_path(out).suffix.lower()
    if suffix not in (None, *spreadsheet.SEPARATORS, ".tex"):
        cause = "implications can be written as .csv, .tsv or .tex; `convert` writes .rules"
        raise InputError(cause, out)
    refuse_overwriting(out, context)
    source = as_source(context)
    if not isinstance(source, Context):
        raise InputError("only a context has objects to count; give a context or a table")
    found = find_implications(source, min_support, min_confidence)
    if out is not None and suffix in spreadsheet.SEPARATORS:
        separator = spreadsheet.SEPARATORS[suffix]
        write_file(out, spreadsheet.table_text(Implication._fields, found, separator))
    elif out is not None:
        write_file(out, implications_text(found))
    frame = pandas.DataFrame(found, columns=Implication._fields)
    return frame.astype({"support": "int64", "confidence": "float64"})
