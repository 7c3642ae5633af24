import typer

import hwnet
from hwnet.cli import options
from hwnet.cli.display import print_json
from hwnet.cli.queries import printable


def status(folder: options.BuildFolder, as_json: options.Json = False) -> None:
    """Exit 0 if verify passed and prove proved on exactly these files. It runs no tool.

    \b
    Example:
      hwnet status out
    """
    found = hwnet.status(folder)
    if as_json:
        print_json(found.as_json())
    else:
        lines = [f"{heading}: {text}" for heading, text in found.summary.items()] if found else []
        lines += (f"Problem: {problem}" for problem in found.problems)
        print(*map(printable, lines), f"Verdict: {found.verdict}", sep="\n")
    raise typer.Exit(0 if found else 1)
