"""`hwnet implications`: what holds in a context, and how often."""

from pathlib import Path
from typing import Annotated, Unpack

import typer

import hwnet
from hwnet.cli import display, options, shares
from hwnet.cli.options import argument, output
from hwnet.kinds.reading import Reading


def implications(
    context: Annotated[Path, argument("CONTEXT", "A context or a table.")],
    out: Annotated[
        Path | None, output("FILE", "Write them as .csv, .tsv or .tex, and print counts.")
    ] = None,
    min_support: Annotated[
        str,
        typer.Option(
            metavar="S",
            show_default=False,
            help="Keep the rules that at least this many objects (5) or this share of them "
            "(10% or 0.1) bear out.",
        ),
    ] = "0",
    min_confidence: Annotated[
        str,
        typer.Option(
            metavar="C",
            show_default=False,
            help="Add the rules with exceptions that hold for at least this share (80% or 0.8).",
        ),
    ] = "1",
    as_json: options.Json = False,
    **reading: Unpack[Reading],
) -> None:
    """List a context's implications and association rules, with support and confidence.

    \b
    Example:
      hwnet implications examples/shapes.cxt --min-support 2 --min-confidence 80% -o rules.csv
    """
    from hwnet.kinds.closure.formats.rule_syntax import spell_all

    support, confidence = shares.support(min_support), shares.confidence(min_confidence)
    found = hwnet.implications(
        context, out, min_support=support, min_confidence=confidence, **reading
    )
    exact = int((found["confidence"] == 1).sum())
    counts = {"exact": exact, "partial": len(found) - exact}
    if as_json:
        listing = {"file": str(out)} if out else {"implications": found.to_dict("records")}
        display.print_json({**counts, **listing})
    elif out:
        print(f"{out}: {exact:,} exact and {counts['partial']:,} partial implications")
    else:
        print("support  confidence  implication")
        for premise, conclusion, count, share in found.itertuples(index=False):
            percent = "100%" if share == 1 else f"{min(share, 0.999):.1%}"
            rule = f"{spell_all(premise)} -> {spell_all(conclusion)}".lstrip()
            print(f"{count:>7}  {percent:>10}  {rule}")
