from pathlib import Path
from typing import Annotated, Literal

import typer

from hwnet.base.errors import InputError
from hwnet.base.files import refuse_overwriting
from hwnet.cli import display, options, shares


def lattice(
    source: Annotated[Path, typer.Argument(metavar="SOURCE", help="A context or a rule set.")],
    out: Annotated[
        Path | None,
        typer.Option(
            "--out",
            "-o",
            metavar="FILE",
            help="Also write the diagram as .svg, .pdf or .tex (TikZ), a table of the concepts as "
            ".csv or .tsv, or the lattice as .dot or .json.",
        ),
    ] = None,
    min_support: Annotated[
        str,
        typer.Option(
            metavar="N",
            show_default=False,
            help="Keep the concepts with at least this many objects (2500) or this share of them "
            "(80% or 0.8).",
        ),
    ] = "0",
    max_concepts: Annotated[
        int | None,
        typer.Option(min=1, metavar="N", help="Refuse a larger lattice.  [default: 5000000]"),
    ] = None,
    method: Annotated[
        Literal["auto", "fast", "paper"],
        typer.Option(
            help="The compiled kernel, or PIRA's published steps. The result is the same."
        ),
    ] = "auto",
    threads: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="Cores to use.  [default: all]")
    ] = None,
    stability: Annotated[
        bool, typer.Option("--stability", help="Add each concept's stability to the table.")
    ] = False,
    budget: options.Budget = None,
    scale: options.Scale = None,
    sheet: options.Sheet = None,
    pairs: options.Pairs = False,
    drop_non_horn: options.DropNonHorn = False,
    part_of: options.PartOf = False,
    encoding: options.Encoding = "utf-8",
    as_json: options.Json = False,
) -> None:
    """Count the concepts and Hasse edges of a context or rule set, and draw its lattice.

    \b
    Example:
      hwnet lattice examples/animals.rules -o animals.svg
    """
    from hwnet.kinds import formats
    from hwnet.kinds.closure.analysis import diagram
    from hwnet.kinds.closure.analysis.diagram.scene import MOST_CONCEPTS, TooLargeToDraw
    from hwnet.kinds.closure.analysis.hasse import TooManyConcepts
    from hwnet.kinds.closure.analysis.lattice import concept_lattice, output_format
    from hwnet.kinds.closure.analysis.smallest_context import DEFAULT_BUDGET, smallest_context
    from hwnet.kinds.closure.definition.context import Context
    from hwnet.kinds.closure.definition.rules import Rules

    support = shares.support(min_support)
    if stability and not out:
        raise InputError("--stability adds a column to the table of concepts; add -o FILE.csv")
    draws = out is not None and output_format(out, stability) in diagram.PICTURES
    refuse_overwriting(out, source, *(scale or ()))
    context = formats.read(
        source,
        encoding=encoding,
        scale=scale,
        sheet=sheet,
        pairs=pairs,
        drop_non_horn=drop_non_horn,
        part_of=part_of,
    )
    if isinstance(context, Rules):
        context = smallest_context(context, budget or DEFAULT_BUDGET)
    if not isinstance(context, Context):
        raise InputError("this source has no concept lattice; give a context or rules", source)

    # Nobody should wait for a lattice that then cannot be drawn.
    stops_for_drawing = draws and max_concepts is None and method != "paper"
    try:
        found = concept_lattice(
            context,
            method=method,
            min_support=support,
            max_concepts=MOST_CONCEPTS if stops_for_drawing else max_concepts,
            threads=threads,
        )
    except TooManyConcepts:
        if stops_for_drawing:
            raise TooLargeToDraw from None
        raise
    if out:
        found.save(out, stability=stability)

    counts = {
        "objects": len(context.objects),
        "attributes": len(context.attributes),
        "concepts": len(found),
        "edges": len(found.edges),
    }
    if as_json:
        display.print_json({**counts, "min_support": found.min_support})
    else:
        for name, count in counts.items():
            print(f"{name + ':':<12}{count}")
        if found.min_support:
            print(f"{'support:':<12}at least {found.min_support}")
