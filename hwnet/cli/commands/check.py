from typing import Annotated

import typer

import hwnet
from hwnet.base.errors import InputError, ToolError
from hwnet.cli import options, queries
from hwnet.cli.display import notice, print_json


def check(
    source: options.Source,
    time_limit: Annotated[
        float, typer.Option(metavar="SECONDS", help="After this long, the verdict is unknown.")
    ] = 600,
    first_match: options.FirstMatch = False,
    as_json: options.Json = False,
    encoding: options.Encoding = "utf-8",
    sheet: options.Sheet = None,
) -> None:
    """Decide a program's properties, and warn of idle rules and inputs, and of a table's gaps.

    \b
    Example:
      hwnet check examples/interlock.logic
    """
    from hwnet.base.names import located
    from hwnet.kinds.registry import read_source

    read = read_source(source, encoding, first_match=first_match, sheet=sheet)
    with located(source):
        findings = hwnet.check(read, time_limit=time_limit)
    for warning in findings.warnings:
        place = f"{source}:{warning['line']}" if "line" in warning else source
        notice(f"warning: {place}: {warning['message']}")
    if as_json:
        print_json(findings.as_json())
    else:
        flags = queries.reading_flags(first_match=first_match, encoding=encoding, sheet=sheet)
        for assumption in findings.assumptions:
            print(f"Assumed: {assumption.removeprefix('assume').lstrip()}")
        for entry in findings.properties:
            print(f"{entry['verdict'].capitalize()}: {entry['name']}: {entry['text']}")
            if "input" in entry:
                print(" ", queries.run_command(source, flags, read.arguments(entry["input"])))
        for warning in findings.warnings:
            if "input" in warning:
                print("No row covers this input:")
                print(" ", queries.run_command(source, flags, read.arguments(warning["input"])))
        warnings = f"{len(findings.warnings):,} warning{'s' * (len(findings.warnings) != 1)}"
        properties = "" if findings.properties else "there is no property; "
        print(f"Verdict: {findings.verdict} ({properties}{warnings})")
    if findings.verdict == "unknown":
        raise ToolError(findings.reason)
    if findings.verdict == "nothing to check":
        raise InputError("nothing to check; state a property, as in `never door and valve`", source)
    raise typer.Exit(0 if findings else 1)
