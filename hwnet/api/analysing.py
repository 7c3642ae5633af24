"""`hwnet.concept_lattice` and `hwnet.implications`."""

from typing import TYPE_CHECKING, Unpack

from hwnet.api.sources import as_closure, as_context
from hwnet.base.errors import InputError
from hwnet.base.files import PathLike, as_path, origin_of, write_file
from hwnet.base.names import located
from hwnet.kinds.closure.analysis import lattice
from hwnet.kinds.closure.analysis.implications import Implication, find_implications
from hwnet.kinds.closure.analysis.smallest_context import smallest_context
from hwnet.kinds.closure.definition.context import Context
from hwnet.kinds.closure.formats.latex_tables import implications_text
from hwnet.kinds.reading import Reading, takes_reading
from hwnet.tables import spreadsheet

if TYPE_CHECKING:
    import pandas


@takes_reading
def concept_lattice(
    context: object,
    *,
    method: lattice.Method = "auto",
    min_support: float = 0,
    max_concepts: int | None = None,
    threads: int | None = None,
    budget: int | None = None,
    **reading: Unpack[Reading],
) -> lattice.Lattice:
    """All concepts of a context with their Hasse edges, the same whatever the method and threads.

    Parameters
    ----------
    context : Context, Rules or path
        The cross table. Rules stand for their smallest context.
    method : {"auto", "fast", "paper"}, default "auto"
        The compiled kernel, or the published steps of PIRA. "auto" is "fast", except that small
        lattices do not wait for it to start.
    min_support : int or float, default 0
        Keep only the concepts with at least this many objects; a float is a share of them.
    max_concepts : int, optional
        Raise a `LimitError` for a larger lattice; by default 5,000,000.
    threads : int, optional
        By default, one for each core.
    budget : int, optional
        The most rows of a context that is made from rules; 5,000 by default.
    encoding, scale, sheet, pairs, drop_non_horn, part_of, first_match
        How a path is read, as for `read`.

    Returns
    -------
    Lattice

    Examples
    --------
    >>> import hwnet
    >>> hwnet.concept_lattice("examples/shapes.cxt", min_support=0.3)
    <Lattice of 15 concepts and 22 edges, minimum support 3>
    """
    source = as_closure(context, reading, "nothing else has a concept lattice")
    table = source if isinstance(source, Context) else smallest_context(source, budget)
    return lattice.concept_lattice(table, method, min_support, max_concepts, threads)


@takes_reading
def implications(
    context: object,
    out: PathLike | None = None,
    *,
    min_support: float = 0,
    min_confidence: float = 1.0,
    **reading: Unpack[Reading],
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
    encoding, scale, sheet, pairs, drop_non_horn, part_of, first_match
        How a path is read, as for `read`.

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
    source = as_context(context, reading, "only a context has objects to count", out)
    with located(origin_of(context)):
        found = find_implications(source, min_support, min_confidence)
    if out is not None and suffix in spreadsheet.SEPARATORS:
        separator = spreadsheet.SEPARATORS[suffix]
        write_file(out, spreadsheet.table_text(Implication._fields, found, separator))
    elif out is not None:
        write_file(out, implications_text(found))
    frame = pandas.DataFrame(found, columns=Implication._fields)
    return frame.astype({"support": "int64", "confidence": "float64"})
