from typing import Unpack

import hwnet
from hwnet.base.errors import InputError
from hwnet.base.files import refuse_overwriting
from hwnet.base.names import counted, located
from hwnet.cli import options, queries, traces, verdicts
from hwnet.cli.display import notice, print_json
from hwnet.kinds.reading import Reading


def check(
    source: options.Source,
    trace: traces.File = None,
    time_limit: options.TimeLimit = 600,
    as_json: options.Json = False,
    **reading: Unpack[Reading],
) -> None:
    """Decide a program's properties, and warn of idle rules and inputs, and of a table's gaps.

    \b
    Example:
      hwnet check examples/interlock.logic
    """
    refuse_overwriting(trace, source)
    read = hwnet.read(source, **reading)
    with located(source):
        findings = hwnet.check(read, time_limit=time_limit)
    for warning in findings.warnings:
        place = f"{source}:{warning['line']}" if "line" in warning else source
        notice(f"warning: {place}: {warning['message']}")
    saved = traces.save(trace, findings.counterexample)
    if as_json:
        print_json(findings.as_json())
    else:
        flags = queries.as_flags(reading, hwnet.read)
        for assumption in findings.assumptions:
            print(f"Assumed: {assumption.removeprefix('assume').lstrip()}")
        for entry in findings.properties:
            print(f"{entry['verdict'].capitalize()}: {entry['name']}: {entry['text']}")
            if "input" in entry:
                print(queries.run_command(read, source, flags, entry["input"]))
            if "held" in entry:
                print(*traces.lines(entry), sep="\n")
                if (findings.counterexample or {})["held"] is entry["held"]:
                    print(traces.replay_line(source, flags, saved))
        for warning in findings.warnings:
            if "input" in warning:
                print("No row covers this input:")
                print(queries.run_command(read, source, flags, warning["input"]))
        warnings = counted(len(findings.warnings), "warning")
        properties = "" if findings.properties else "there is no property; "
        print(f"Verdict: {findings.verdict} ({properties}{warnings})")
    if findings.verdict == "nothing to check":
        raise InputError("nothing to check; state a property, as in `never door and valve`", source)
    verdicts.exit_by(findings)
