from pathlib import Path
from typing import Annotated, Unpack

import hwnet
from hwnet.base.files import refuse_overwriting
from hwnet.cli import changes, options, queries, traces, verdicts
from hwnet.cli.display import print_json
from hwnet.cli.options import argument, flag, option
from hwnet.kinds.reading import Reading


def diff(
    old: Annotated[Path, argument("OLD", "A source.")],
    new: Annotated[Path, argument("NEW", "Another of the same kind.")],
    ignore: Annotated[
        list[str] | None, option("OUTPUT", "Leave this output out. May be repeated.")
    ] = None,
    by_name: Annotated[
        bool, flag("--by-name", "Let fields stand at other places in a core's ports.")
    ] = False,
    every_change: Annotated[
        bool, flag("--all", "List every change of decision between two tables.")
    ] = False,
    trace: traces.File = None,
    time_limit: options.TimeLimit = 600,
    as_json: options.Json = False,
    **reading: Unpack[Reading],
) -> None:
    """Prove that two sources give the same outputs, or show an input on which they do not.

    \b
    Example:
      hwnet diff old.csv new.csv --first-match --ignore rule
    """
    refuse_overwriting(trace, old, new)
    before, after = (hwnet.read(path, **reading) for path in (old, new))
    comparison = hwnet.diff(
        before, after, ignore=ignore or (), by_name=by_name, all=every_change, time_limit=time_limit
    )
    saved = traces.save(trace, comparison.counterexample)
    if as_json:
        print_json(comparison.as_json())
    else:
        for note in comparison.notes:
            print(f"Note: {note}")
        if comparison.changes is not None:
            print(*changes.lines(comparison.changes), sep="\n")
        if not comparison.changes and (found := comparison.counterexample):
            for name in found["old"] | found["new"]:
                was, now = (
                    queries.shown(name, found[side], found.get(f"{side}_words", {}))
                    for side in ("old", "new")
                )
                if was != now:
                    print(f"{queries.printable(name)}: was {was}, is {now}")
            flags = queries.as_flags(reading, hwnet.read)
            if "held" in found:
                replays = (traces.replay_line(path, flags, saved) for path in (old, new))
                print(*traces.lines(found), *dict.fromkeys(replays), sep="\n")
            else:
                for source, path in ((before, old), (after, new)):
                    print(queries.run_command(source, path, flags, found["input"]))
        if comparison.verdict == "different" and comparison.reason:
            print(f"Reason: {comparison.reason}")
        print(f"Verdict: {comparison.verdict}")
    verdicts.exit_by(comparison)
