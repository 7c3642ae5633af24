from pathlib import Path
from typing import Annotated, Any

import typer

import hwnet
from hwnet.base.errors import ToolError
from hwnet.cli import options, queries
from hwnet.cli.display import print_json


def diff(
    old: Annotated[Path, typer.Argument(metavar="OLD", help="A source.")],
    new: Annotated[Path, typer.Argument(metavar="NEW", help="Another of the same kind.")],
    ignore: Annotated[
        list[str] | None,
        typer.Option(metavar="OUTPUT", help="Leave this output out. May be repeated."),
    ] = None,
    by_name: Annotated[
        bool, typer.Option("--by-name", help="Let fields stand at other places in a core's ports.")
    ] = False,
    time_limit: Annotated[
        float, typer.Option(metavar="SECONDS", help="After this long, the verdict is unknown.")
    ] = 600,
    first_match: options.FirstMatch = False,
    as_json: options.Json = False,
    encoding: options.Encoding = "utf-8",
    scale: options.Scale = None,
    drop_non_horn: options.DropNonHorn = False,
    sheet: options.Sheet = None,
    pairs: options.Pairs = False,
    part_of: options.PartOf = False,
) -> None:
    """Prove that two sources give the same outputs, or show an input on which they do not.

    \b
    Example:
      hwnet diff old.csv new.csv --first-match --ignore rule
    """
    from hwnet.kinds.registry import read_source, subject_of

    reading: dict[str, Any] = {"first_match": first_match, "encoding": encoding, "scale": scale}
    reading |= {"drop_non_horn": drop_non_horn, "sheet": sheet, "pairs": pairs, "part_of": part_of}
    before, after = (read_source(path, **reading) for path in (old, new))
    comparison = hwnet.diff(
        before, after, ignore=ignore or (), by_name=by_name, time_limit=time_limit
    )
    if as_json:
        print_json(comparison.as_json())
    else:
        for note in comparison.notes:
            print(f"Note: {note}")
        if found := comparison.counterexample:
            for name in found["old"] | found["new"]:
                was, now = (
                    queries.shown(name, found[side], found.get(f"{side}_words", {}))
                    for side in ("old", "new")
                )
                if was != now:
                    print(f"{queries.printable(name)}: was {was}, is {now}")
            flags = queries.reading_flags(**reading)
            for path, source in ((old, before), (new, after)):
                arguments = subject_of(source).arguments(found["input"])
                print(" ", queries.run_command(path, flags, arguments))
        if comparison.verdict == "different" and comparison.reason:
            print(f"Reason: {comparison.reason}")
        print(f"Verdict: {comparison.verdict}")
    if comparison.verdict == "unknown":
        raise ToolError(comparison.reason)
    raise typer.Exit(0 if comparison else 1)
