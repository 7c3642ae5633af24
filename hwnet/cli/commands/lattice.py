from pathlib import Path
from typing import Annotated, Literal, Unpack

import typer

import hwnet
from hwnet.base.errors import InputError
from hwnet.cli import display, options, shares
from hwnet.cli.options import argument, flag, output
from hwnet.kinds.reading import Reading


def lattice(
    source: Annotated[Path, argument("SOURCE", "A context or a rule set.")],
    out: Annotated[
        Path | None,
        output(
            "FILE",
            "Also write the diagram as .svg, .pdf or .tex (TikZ), a table of the concepts as "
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
        bool, flag("--stability", "Add each concept's stability to the table.")
    ] = False,
    budget: options.Budget = None,
    as_json: options.Json = False,
    **reading: Unpack[Reading],
) -> None:
    """Count the concepts and Hasse edges of a context or rule set, and draw its lattice.

    \b
    Example:
      hwnet lattice examples/animals.rules -o animals.svg
    """
    from hwnet.api.sources import as_source
    from hwnet.kinds.closure.analysis import diagram
    from hwnet.kinds.closure.analysis.diagram.scene import MOST_CONCEPTS, TooLargeToDraw
    from hwnet.kinds.closure.analysis.hasse import TooManyConcepts
    from hwnet.kinds.closure.analysis.lattice import output_format

    support = shares.support(min_support)
    if stability and not out:
        raise InputError("--stability adds a column to the table of concepts; add -o FILE.csv")
    draws = out is not None and output_format(out, stability) in diagram.PICTURES
    # Nobody should wait for a lattice that then cannot be drawn.
    stops_for_drawing = draws and max_concepts is None and method != "paper"
    try:
        found = hwnet.concept_lattice(
            as_source(source, reading, out),
            method=method,
            min_support=support,
            max_concepts=MOST_CONCEPTS if stops_for_drawing else max_concepts,
            threads=threads,
            budget=budget,
        )
    except TooManyConcepts:
        if stops_for_drawing:
            raise TooLargeToDraw from None
        raise
    if out:
        found.save(out, stability=stability)

    if as_json:
        display.print_json(found.as_json())
    else:
        for name in ("objects", "attributes", "concepts", "edges"):
            print(f"{name + ':':<12}{found.as_json()[name]}")
        if found.min_support:
            print(f"{'support:':<12}at least {found.min_support}")
